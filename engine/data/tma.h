/* engine/data/tma.h: a top-down analysis as tables and as JSON. */
#ifndef LP_ENGINE_DATA_TMA_H
#define LP_ENGINE_DATA_TMA_H
#include "engine/data/table.h"
#include "engine/tma/tma.h"

/* tma_tables.c. `for_person` leaves out the rows and columns that are all but empty. */
lp_table *lp_tma_tree_table(const lp_tma_slots *slots, const lp_bottlenecks *found, unsigned levels,
                            bool for_person);
lp_table *lp_tma_matrix_table(const lp_tma *tma);
lp_table *lp_tma_moves_table(const lp_tma *tma);
lp_table *lp_tma_intervals_table(const lp_tma *tma);
lp_table *lp_tma_places_table(const lp_tma *tma, const lp_tma_places *places, lp_grouping by,
                              size_t rows);
lp_table *lp_tma_stacks_table(const lp_tma *tma, const lp_tma_places *places, lp_grouping by,
                              lp_tma_rank anchor, size_t rows);
lp_table *lp_tma_symptoms_table(const lp_tma *tma, size_t rows_each);

/* tma.c. Each returns a new value. The first has `leaders` instructions for each symptom. */
json_t *lp_tma_json(const lp_tma *tma, const lp_bottlenecks *found, size_t leaders);
json_t *lp_tma_places_json(const lp_tma_places *places, size_t rows);
#endif
