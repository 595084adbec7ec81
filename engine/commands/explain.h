/* engine/commands/explain.h: what the commands that explain a run are given and what they find, for
 * those who draw it. Each struct is the `own` of its command's calls. */
#ifndef LP_ENGINE_COMMANDS_EXPLAIN_H
#define LP_ENGINE_COMMANDS_EXPLAIN_H
#include "engine/call/call.h"
#include "engine/data/tma.h"
#include "engine/data/why.h"
#include "engine/sql/database.h"

enum { LP_TMA_BY_TIME = LP_BY_LOOP + 1 }; /* After the values of lp_grouping. */

typedef struct {
    unsigned by, anchor;
    bool symptoms, no_projection;
    uint64_t levels, top, intervals, window;

    lp_mfir_file *file;
    lp_timed *timed;
    lp_tma *tma;
    lp_bottlenecks bottlenecks;
    bool has_places; /* They were asked for. */
    lp_tma_rank rank;
    lp_tma_places places;
    size_t rows; /* Of those, to be listed. */
} lp_tma_work;

typedef struct {
    uint64_t flow, cycle;
    const char *pc, *symptom;
    bool all, no_projection;

    lp_mfir_file *file;
    lp_timed *timed;
    lp_why *why;    /* NULL when one stall was asked about, */
    lp_chain chain; /* and this is its chain. */
    lp_bottlenecks bottlenecks;
} lp_why_work;

typedef struct {
    lp_words modules;

    lp_mfir_file *file;
    lp_database database;
    bool wants_prompt; /* It has no query, and a person is there to type some. */
} lp_sql_work;

/* Runs statements, or a line that starts with a dot, and writes the rows as they come. In JSON, all
 * of them make one array. */
lp_status lp_sql_answer(const lp_call *call, const char *text, lp_error *err);
#endif
