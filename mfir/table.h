/* mfir/table.h: what a table of an MFIR file looks like, to its writer and its readers.
 * A table has named columns of 64-bit integers, and is stored in chunks of rows. Each column of a
 * chunk is compressed by itself, beside its least and greatest value. */
#ifndef LP_MFIR_TABLE_H
#define LP_MFIR_TABLE_H
#include <stddef.h>
#include <stdint.h>

enum { LP_TABLE_CHUNK_ROWS = 1 << 15, LP_MAX_TABLE_COLUMNS = 64, LP_MAX_TABLES = 256 };

/* An absent value. It takes no more room than a zero, and is left out of ranges. */
#define LP_NULL_VALUE INT64_MIN

/* What is stored for a value. Choose what makes small numbers, or sequences that repeat. */
typedef enum {
    LP_CODING_PLAIN,    /* The value. */
    LP_CODING_DELTA,    /* Its difference from the last one in its column that is not null. */
    LP_CODING_RELATIVE, /* Its difference from the column `base` of its row, if that is not null. */
    LP_CODING_COUNT
} lp_coding;

typedef struct {
    const char *name;
    lp_coding coding;
    uint32_t base;          /* An earlier column, for LP_CODING_RELATIVE. */
    const char *dictionary; /* If not NULL, values are numbers of texts in this dictionary. */
} lp_column;

/* min > max when every value is null. */
typedef struct {
    int64_t min, max;
} lp_range;
#endif
