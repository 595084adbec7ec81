/* mfir/timed/scan/state.h: what the kinds of scan share. */
#ifndef LP_MFIR_TIMED_SCAN_STATE_H
#define LP_MFIR_TIMED_SCAN_STATE_H
#include "mfir/timed/columns.h"
#include "mfir/timed/scan.h"
#include "mfir/timed/scan/software.h"

#define LP_COUNT_COLUMN(...) +1
typedef struct {
    lp_cell cells[0 LP_INSTRUCTIONS_COLUMNS(LP_COUNT_COLUMN)]; /* The widest static table. */
} lp_static_row;
typedef LP_ARRAY(lp_static_row) lp_static_rows;

struct lp_tables {
    lp_mfir_file *file;
    const lp_code *code;
    lp_timed *timed;       /* NULL without the timed layer. */
    lp_software *software; /* NULL until a scan needs it. */
    struct {
        bool built;
        lp_static_rows rows; /* In the order of the table's key. */
    } statics[LP_TABLE_COUNT];
};

/* A kind of scan embeds this as its first member. */
struct lp_scan {
    /* Fills `row`, or sets `ended`. */
    lp_status (*next)(lp_scan *scan, lp_error *err);
    void (*release)(lp_scan *scan); /* May be NULL. */
    lp_tables *tables;
    lp_table_id table;
    lp_scan_plan plan;
    int64_t row_id;
    bool ended;
    lp_cell row[LP_MAX_VIEW_COLUMNS];
};

/* Each copies `common`, and gives it `next` and `release`. */
lp_scan *lp_scan_stored(const lp_scan *common);  /* Timed flows, squashes, requests. */
lp_scan *lp_scan_derived(const lp_scan *common); /* Events, edges, tenancies. */
lp_status lp_scan_functional(const lp_scan *common, lp_scan **out, lp_error *err);
lp_status lp_scan_static(const lp_scan *common, lp_scan **out, lp_error *err);

static inline bool lp_scan_wants(const lp_scan *scan, int column)
{
    return scan->plan.columns >> column & 1;
}

static inline bool lp_scan_bounds(const lp_scan *scan, int column)
{
    return scan->plan.bounded >> column & 1;
}

static inline lp_cell lp_number_cell(int64_t number)
{
    return (lp_cell){.number = number};
}

static inline lp_cell lp_text_cell(const char *text)
{
    return (lp_cell){.text = text};
}

/* Of a static instruction, which may be absent. */
lp_cell lp_pc_cell(const lp_code *code, int64_t instruction);
lp_cell lp_function_cell(const lp_code *code, int64_t instruction);
lp_cell lp_loop_cell(const lp_code *code, int64_t instruction);
#endif
