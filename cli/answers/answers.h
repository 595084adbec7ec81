/* cli/answers/answers.h: the answers of a pass as JSON, as CSV and as one screen. */
#ifndef LP_CLI_ANSWERS_ANSWERS_H
#define LP_CLI_ANSWERS_ANSWERS_H
#include "cli/question.h"
#include "engine/breakdown.h"

#define LP_PATHLESS_ASSUMPTION "fetch is taken to wait until they resolve"
extern const char *const lp_cache_names[LP_CACHE_COUNT];

/* Each returns a new value or table. */
json_t *lp_answers_json(const lp_answers *answers);
/* What any report of a pass starts with: the instructions, exit status, machine and warnings. */
json_t *lp_pass_json(const lp_answers *answers);
json_t *lp_settings_json(const lp_scenario *scenario);
json_t *lp_critical_path_json(const lp_lane_result *figures);
json_t *lp_axis_json(const lp_axis *axis);
lp_table *lp_answers_csv(const lp_answers *answers);

/* The first `rows` causes or places of a path. */
lp_table *lp_causes_table(const lp_lane_result *figures, size_t rows);
lp_table *lp_places_table(const lp_breakdown *places, lp_grouping by, uint64_t cycles, size_t rows);

lp_show lp_show_of_places(lp_grouping by); /* For a column of their names. */

/* Each appends one cell. */
void lp_cell_limit(lp_table *table, const lp_lane_result *figures); /* "loads from DRAM 42%" */
void lp_cell_change(lp_table *table, double share);                 /* Never -0.0%. */
void lp_cell_gain(lp_table *table, double speedup); /* Coloured, for LP_SHOW_CHANGE. */
/* "sort.c:88 in partition", as far as that is known; or else the instruction. */
void lp_cell_source(lp_table *table, const lp_hot_place *place, bool with_function);
/* A sparkline, with a gap for each NaN. */
void lp_cell_curve(lp_table *table, const lp_terminal *terminal, const double *speedups,
                   size_t count);
void lp_cell_line_number(lp_table *table, const lp_hot_place *place);

/* A line about the structure that was most often full, if that is worth saying. */
void lp_show_window(lp_report *report, const lp_answer *answer, uint64_t instructions);
/* The error of a verification, missing wrong paths, and why scenarios have no answer. */
void lp_show_footnotes(lp_report *report, const lp_answers *answers);
/* The whole report for a person, with at most `scenario_rows` scenarios. */
void lp_answers_show(lp_question *question, const lp_answers *answers, size_t scenario_rows);
#endif
