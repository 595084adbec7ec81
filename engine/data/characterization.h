/* engine/data/characterization.h: a workload's characterization as tables and as JSON. */
#ifndef LP_ENGINE_DATA_CHARACTERIZATION_H
#define LP_ENGINE_DATA_CHARACTERIZATION_H
#include "engine/characterize/characterize.h"
#include "engine/data/table.h"

typedef struct {
    lp_characterization *characterization;
    lp_source *source; /* At its end, and kept for its code and facts. */
} lp_characterized;

json_t *lp_characterization_json(const lp_characterized *about);
/* The single figures alone, one to a row. */
lp_table *lp_figures_table(const lp_characterization *characterization);

lp_table *lp_mix_table(const lp_characterized *about);
lp_table *lp_miss_table(const lp_characterized *about);
lp_table *lp_reuse_table(const lp_characterized *about);
lp_table *lp_ilp_table(const lp_characterized *about);
lp_table *lp_phase_table(const lp_characterized *about);
lp_table *lp_roofline_table(const lp_characterized *about);
lp_table *lp_cross_check_table(const lp_characterized *about);
char lp_phase_letter(size_t phase);
#endif
