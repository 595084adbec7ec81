/* engine/data/answers.h: the answers of a pass as JSON and as tables. Each function that returns
 * one returns a new one. */
#ifndef LP_ENGINE_DATA_ANSWERS_H
#define LP_ENGINE_DATA_ANSWERS_H
#include "engine/breakdown.h"
#include "engine/data/table.h"

#define LP_PATHLESS_ASSUMPTION "fetch is taken to wait until they resolve"
extern const char *const lp_cache_names[LP_CACHE_COUNT];

/* A load that finds its prefetched line still on the way waits as a miss does, and counts as one.
 * The tags alone would show no misses beside a path that is full of them. */
static inline uint64_t lp_misses_of(const lp_lane_result *figures, lp_cache_id cache)
{
    return figures->counts.caches[cache].misses + figures->late_prefetches[cache];
}

/* answers.c */
json_t *lp_answers_json(const lp_answers *answers); /* stored_answers.h reads it back. */
/* What any report of a pass starts with: the instructions, exit status, machine and warnings. */
json_t *lp_pass_json(const lp_answers *answers);
json_t *lp_settings_json(const lp_scenario *scenario);
json_t *lp_critical_path_json(const lp_lane_result *figures);
json_t *lp_axis_json(const lp_axis *axis);
lp_table *lp_answers_csv(const lp_answers *answers);

/* best_of_sweep.c. The answer that stands for a sweep: the weakest machine of those that equal its
 * fastest. 0, the baseline, if it has no answer. */
size_t lp_best_of_sweep(const lp_answers *answers, const lp_set_sweep *placed);

/* path_tables.c. The first `rows` causes or places of a path. */
lp_table *lp_causes_table(const lp_answers *answers, const lp_answer *answer, size_t rows,
                          bool shows_margins);
lp_table *lp_places_table(const lp_breakdown *places, lp_grouping by, uint64_t cycles, size_t rows);

/* cells.c */
lp_show lp_show_of_places(lp_grouping by); /* For a column of their names. */
/* Each appends one cell. */
void lp_cell_limit(lp_table *table, const lp_lane_result *figures); /* "loads from DRAM 42%" */
void lp_cell_change(lp_table *table, double share);                 /* Never -0.0%. */
void lp_cell_gain(lp_table *table, double speedup); /* Coloured, for LP_SHOW_CHANGE. */
/* "sort.c:88 in partition", as far as that is known; or else the instruction. */
void lp_cell_source(lp_table *table, const lp_hot_place *place, bool with_function);
/* "gzip+0x430e": the file, and the address that objdump gives. It is empty when unknown. */
void lp_cell_file_address(lp_table *table, const lp_hot_place *place);
/* Whether any of the first places has such an address that is not its PC. */
bool lp_has_moved_code(const lp_breakdown *places, size_t rows);
void lp_cell_line_number(lp_table *table, const lp_hot_place *place);
void lp_cell_sampled(lp_table *table, uint64_t instructions); /* Null for 0. */
/* Appends two cells, for the ends of an interval. They are null if the margin is NaN. */
void lp_cell_interval(lp_table *table, double value, double margin);

/* answers.c. Adds one interval to a row's `confidence_95`, unless the margin is NaN. */
void lp_json_add_interval(json_t *row, const char *key, double value, double margin);
/* Adds `confidence_95` to an answer's row, if it comes from a sample. */
void lp_json_set_confidence(json_t *row, const lp_answers *answers, const lp_answer *answer);
#endif
