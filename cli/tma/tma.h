/* cli/tma/tma.h: a top-down analysis as tables, as JSON and as one screen. */
#ifndef LP_CLI_TMA_TMA_H
#define LP_CLI_TMA_TMA_H
#include "cli/report.h"
#include "engine/tma/tma.h"

/* tables.c. `for_person` leaves out the rows and columns that are all but empty. */
lp_table *lp_tma_tree_table(const lp_tma_slots *slots, unsigned levels, bool for_person);
lp_table *lp_tma_matrix_table(const lp_tma *tma);
lp_table *lp_tma_moves_table(const lp_tma *tma);
lp_table *lp_tma_intervals_table(const lp_tma *tma);
lp_table *lp_tma_places_table(const lp_tma *tma, const lp_tma_places *places, lp_grouping by,
                              size_t rows);
lp_table *lp_tma_stacks_table(const lp_tma *tma, const lp_tma_places *places, lp_grouping by,
                              lp_tma_rank anchor, size_t rows);
lp_table *lp_tma_symptoms_table(const lp_tma *tma, size_t rows_each);

/* data.c. Each returns a new value. The first has `leaders` instructions for each symptom. */
json_t *lp_tma_json(const lp_tma *tma, size_t leaders);
json_t *lp_tma_places_json(const lp_tma_places *places, size_t rows);

/* screen.c */
void lp_tma_introduce(lp_report *report, const char *name, const lp_tma *tma);
void lp_tma_show(lp_report *report, const lp_tma *tma, unsigned levels);
#endif
