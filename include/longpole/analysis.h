/* longpole/analysis.h: the interface of analysis modules. A module scans the tables of a recording
 * and gives rows of its own, which `longpole sql --module FILE.so` offers as one more table.
 * It links nothing of Longpole's, and defines one object:
 *
 *     const lp_analysis longpole_analysis = {.version = LP_ANALYSIS_VERSION, ...};
 *
 * Everything happens on one thread. docs/sql.md has the tables and an example. */
#ifndef LONGPOLE_ANALYSIS_H
#define LONGPOLE_ANALYSIS_H
#include "status.h"
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LP_ANALYSIS_VERSION = 1, LP_ANALYSIS_MAX_COLUMNS = 32 };

typedef enum { LP_DATUM_NULL, LP_DATUM_INTEGER, LP_DATUM_REAL, LP_DATUM_TEXT } lp_datum_type;

/* Only the field of its type counts; in what Longpole gives, the others are 0. */
typedef struct {
    lp_datum_type type;
    int64_t integer;
    double real;
    const char *text;
} lp_datum;

typedef struct {
    const char *table;
    const char *const *columns; /* Ends with NULL. No other column is decoded. */
    /* NULL, or a column of numbers: only the rows where it is from `min` to `max` are given. */
    const char *bounded;
    int64_t min, max;
} lp_analysis_scan;

/* `row` has a datum for each column asked for, and lasts for the call. A failure ends the scan. */
typedef lp_status lp_row_visitor(void *context, const lp_datum *row, lp_error *err);

typedef struct lp_analysis_host lp_analysis_host;
struct lp_analysis_host {
    /* Visits rows in the table's order. A visitor may start other scans. */
    lp_status (*scan)(lp_analysis_host *host, const lp_analysis_scan *scan, lp_row_visitor *visit,
                      void *context, lp_error *err);
    /* Copies a row, with a datum for each of the module's columns, into its table. */
    lp_status (*emit)(lp_analysis_host *host, const lp_datum *row, lp_error *err);
};

typedef struct {
    uint32_t version;           /* LP_ANALYSIS_VERSION */
    const char *table;          /* The name of the table that it makes. */
    const char *const *columns; /* Ends with NULL. */
    /* Called once. A failure of its own puts a message in *err. */
    lp_status (*run)(lp_analysis_host *host, lp_error *err);
} lp_analysis;

LP_API extern const lp_analysis longpole_analysis;

#ifdef __cplusplus
}
#endif
#endif
