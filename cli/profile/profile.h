/* cli/profile/profile.h: a profile as tables. */
#ifndef LP_CLI_PROFILE_PROFILE_H
#define LP_CLI_PROFILE_PROFILE_H
#include "cli/report.h"
#include "tracer/host/view.h"

/* Each leaves out the rows that have less than `least_share` of the samples. */
lp_table *lp_profile_tree_table(const lp_profile *profile, double least_share);
lp_table *lp_profile_flat_table(const lp_profile *profile, double least_share);
lp_table *lp_profile_change_table(const lp_profile *before, const lp_profile *after,
                                  double least_share);

/* What was sampled, what was lost, and the alarms. */
void lp_report_profile_facts(lp_report *report, const lp_profile *profile);
char *lp_alarm_text(const lp_alarm *alarm); /* The caller frees it. */
#endif
