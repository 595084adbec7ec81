/* engine/data/profile.h: a profile as tables. */
#ifndef LP_ENGINE_DATA_PROFILE_H
#define LP_ENGINE_DATA_PROFILE_H
#include "engine/data/table.h"
#include "tracer/host/view.h"

/* Each leaves out the rows that have less than `least_share` of the samples. */
lp_table *lp_profile_tree_table(const lp_profile *profile, double least_share);
lp_table *lp_profile_flat_table(const lp_profile *profile, double least_share);
lp_table *lp_profile_change_table(const lp_profile *before, const lp_profile *after,
                                  double least_share);

char *lp_alarm_text(const lp_alarm *alarm); /* The caller frees it. */
#endif
