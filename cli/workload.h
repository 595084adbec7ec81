/* cli/workload.h: turning a command line's INPUT or PROGRAM into a thing to run. */
#ifndef LP_CLI_WORKLOAD_H
#define LP_CLI_WORKLOAD_H
#include "cli/baseline.h"
#include "cli/terminal.h"
#include "graph/graph.h"
#include "mfir/input.h"
#include "sim/guest/program.h"

/* Prints the warnings that it was recorded with. */
void lp_warn_of_recording(const lp_mfir_file *file);

/* With -j and LONGPOLE_SIMD. A pass shows `progress`, which may be NULL, and ends at a Ctrl-C that
 * has been caught. */
lp_graph_options lp_call_graph_options(const lp_call *call, lp_progress *progress);

lp_input lp_call_input(const lp_call *call);
/* Its standard output is moved to standard error if ours is to carry JSON, CSV or a recording. */
lp_program lp_call_program(const lp_call *call);

/* The flows of the call's region, from its INPUT or its PROGRAM, through lp_watch_source().
 * `machine` and `options` serve only a program. */
lp_status lp_call_open(const lp_call *call, const lp_machine *machine,
                       const lp_program_options *options, lp_source **out, lp_error *err);

/* Takes ownership of `source`. Reading the result shows progress towards `expected` instructions
 * (0 if unknown), and Ctrl-C ends it early, with a warning among its facts. */
lp_source *lp_watch_source(lp_source *source, uint64_t expected);
#endif
