/* cli/characterization.h: a workload's characterization, for a person or a script. */
#ifndef LP_CLI_CHARACTERIZATION_H
#define LP_CLI_CHARACTERIZATION_H
#include "cli/report.h"
#include "engine/characterize/characterize.h"

json_t *lp_characterization_json(const lp_characterization *characterization,
                                 const lp_source *source);
/* CSV gets the single figures alone, one to a row. */
void lp_report_characterization(lp_report *report, const lp_characterization *characterization,
                                const lp_machine *machine, const lp_source *source);
#endif
