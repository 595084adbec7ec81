/* scenarios/set.h: the scenarios of one pass. The first is the baseline, and the rest keep the
 * order of their file. */
#ifndef LP_SCENARIOS_SET_H
#define LP_SCENARIOS_SET_H
#include "base/names.h"
#include "scenarios/sweep.h"

#define LP_DEFAULT_SCENARIOS "default"
#define LP_NO_SCENARIOS "none"
#define LP_BASELINE "baseline"

/* Its points are the scenarios from `first` on, in the order of lp_sweep_point(). */
typedef struct {
    lp_sweep sweep;
    size_t first, count;
} lp_set_sweep;

typedef struct {
    LP_ARRAY(lp_scenario) scenarios;
    LP_ARRAY(lp_set_sweep) sweeps;
    lp_names warnings;
} lp_scenario_set;

/* A set that holds only a copy of the baseline. The caller owns it. */
lp_scenario_set *lp_scenario_set_new(const lp_scenario *baseline);
void lp_scenario_set_free(lp_scenario_set *set); /* Accepts NULL. */

/* A new set from a shipped set or a file; NULL stands for the default. The caller owns *out. */
lp_status lp_scenario_set_load(const char *name_or_path, const lp_scenario *baseline,
                               lp_scenario_set **out, lp_error *err);

/* Each adds scenarios that derive from the baseline. After a failure, some may have been added. */
lp_status lp_scenario_set_add(lp_scenario_set *set, const char *name,
                              const lp_assignment *assignments, size_t count, lp_error *err);
/* A [scenario] or a [sweep], which may be part of another kind of file. */
lp_status lp_scenario_set_add_section(lp_scenario_set *set, const char *origin,
                                      const lp_ini_section *section, lp_error *err);
lp_status lp_scenario_set_add_file(lp_scenario_set *set, const lp_ini *ini, lp_error *err);

/* Fails unless a scenario file may hold a section of this kind. */
lp_status lp_scenario_section_check(const char *origin, const lp_ini_section *section,
                                    lp_error *err);
#endif
