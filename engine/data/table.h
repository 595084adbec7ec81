/* engine/data/table.h: rows of typed cells that can be written as CSV or JSON, or drawn.
 * Declare the columns, then append cells from left to right and row after row. Text is copied, and
 * made safe for wherever it is written. */
#ifndef LP_ENGINE_DATA_TABLE_H
#define LP_ENGINE_DATA_TABLE_H
#include "engine/data/json.h"
#include <stdio.h>

typedef enum { LP_PLAIN, LP_BOLD, LP_DIM, LP_GOOD, LP_BAD, LP_CAUTION, LP_ACCENT } lp_style;

/* How a cell looks to a person. CSV and JSON get the plain number or text, in full. */
typedef enum {
    LP_SHOW_TEXT,     /* Aligned left, and shortened if the terminal is too narrow. */
    LP_SHOW_NAME,     /* The same, but it loses its middle: memcmp…S:415 */
    LP_SHOW_FUNCTION, /* Such a name, after lp_brief_function(). */
    LP_SHOW_PROSE,    /* Wrapped, and not shortened. Only for the last column. */
    LP_SHOW_NUMBER,   /* 1,234,567, or 1.63 */
    LP_SHOW_PLAIN,    /* 1234567, for identifiers and line numbers */
    LP_SHOW_PERCENT,  /* 0.123 as 12.3% */
    LP_SHOW_CHANGE,   /* 0.123 as +12.3% */
    LP_SHOW_RATIO,    /* 1.23x */
    LP_SHOW_HEX,      /* 0x401a2c, in CSV and JSON too */
    LP_SHOW_BAR       /* A share from 0 to 1 as a bar. Never in CSV or JSON. */
} lp_show;

typedef struct {
    const char *key;     /* Its name in CSV and JSON. NULL leaves it out of them. */
    const char *heading; /* Its name for a person. NULL leaves it out of the aligned table. */
    lp_show show;
    int decimals; /* Of a real number in the aligned table. */
} lp_table_column;

typedef struct lp_table lp_table;

/* `columns` may be NULL, to add them one by one. Their names are copied. */
lp_table *lp_table_new(const lp_table_column *columns, size_t count);
#define LP_TABLE_OF(columns) lp_table_new((columns), LP_COUNT_OF(columns))
void lp_table_add_column(lp_table *table, lp_table_column column); /* Before the first cell. */
void lp_table_free(lp_table *table);                               /* Accepts NULL. */

void lp_cell_text(lp_table *table, const char *text); /* NULL is a null cell. */
void lp_cell_printf(lp_table *table, const char *format, ...) LP_PRINTF(2, 3);
void lp_cell_count(lp_table *table, uint64_t count);
void lp_cell_integer(lp_table *table, int64_t integer);
void lp_cell_real(lp_table *table, double real); /* NaN and infinity are null. */
void lp_cell_null(lp_table *table);
void lp_cell_style(lp_table *table, lp_style style); /* Of the cell appended last. */

/* Gives a finished table one more column for CSV and JSON, with this text, integer or null in every
 * row, unless it has one of that name. Drops a reference to the value. */
void lp_table_add_constant(lp_table *table, const char *key, json_t *value);

size_t lp_table_rows(const lp_table *table);
void lp_table_clear(lp_table *table); /* Drops the rows and keeps the columns. */

void lp_table_print_csv(const lp_table *table, bool with_header, FILE *file);
json_t *lp_table_json(const lp_table *table); /* A new array with an object for each row. */
json_t *lp_rows_json(lp_table *table);        /* The same, and frees the table. */
#endif
