/* cli/baseline.h: the machine that a command line asks about. */
#ifndef LP_CLI_BASELINE_H
#define LP_CLI_BASELINE_H
#include "cli/command.h"
#include "mfir/file.h"
#include "scenarios/scenario.h"

/* The machine of -c with every --set, which may name edits too. Release it with
 * lp_scenario_release(). */
lp_status lp_call_baseline(const lp_call *call, lp_scenario *out, lp_error *err);
/* The same, with what lp_machine_convert() could not map. */
lp_status lp_call_converted(const lp_call *call, lp_names *unmapped, lp_scenario *out,
                            lp_error *err);
/* The same, but without -c it is the machine that made the recording, if that names one. Fails
 * with LP_UNSUPPORTED rather than load a plug-in on a recording's word. */
lp_status lp_call_recorded_baseline(const lp_call *call, const lp_mfir_file *file, lp_scenario *out,
                                    lp_error *err);
#endif
