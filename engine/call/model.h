/* engine/call/model.h: from a call's -c, --set, -s and workload to passes of the graph. */
#ifndef LP_ENGINE_CALL_MODEL_H
#define LP_ENGINE_CALL_MODEL_H
#include "engine/call/call.h"
#include "engine/stacks/call_tree.h"

/* The baseline for any input, which may be NULL, with its warnings given. Release *out even after a
 * failure. */
lp_status lp_call_baseline_for(lp_call *call, const lp_input *input, lp_baseline *out,
                               lp_error *err);
/* Fills `baseline`, for the call's own INPUT. Call it before that is opened. */
lp_status lp_call_load_baseline(lp_call *call, lp_error *err);
/* Fills `baseline` and `set`. `scenarios` is as -s names them, and NULL the usual questions. */
lp_status lp_call_load_scenarios(lp_call *call, const char *scenarios, lp_error *err);
/* Gives the warnings of a set that is about to be modelled, and fails if an output is one of its
 * files. */
lp_status lp_call_accept_set(lp_call *call, const lp_scenario_set *set, lp_error *err);

typedef enum { LP_ONE_PASS, LP_SEVERAL_PASSES } lp_pass_count;
/* Loads the scenarios, and readies the workload for those passes, and for --verify. */
lp_status lp_call_begin_passes(lp_call *call, const char *scenarios, lp_pass_count passes,
                               lp_error *err);
/* Begins a phase of passes over the region. */
void lp_call_begin_modelling(lp_call *call, const char *phase);

/* For passes that give progress and heed a cancel. The second is for those that need their critical
 * path even with --quick. */
lp_graph_options lp_call_graph_options(lp_call *call);
lp_graph_options lp_call_tracing_options(lp_call *call);

/* The baseline's path by call stack, with a node for each function and its warnings given. Fails
 * with LP_UNSUPPORTED for an input that has no stacks. On success the caller frees *out. */
lp_status lp_call_baseline_tree(lp_call *call, const lp_answers *answers, lp_call_tree *out,
                                lp_error *err);

/* Does what `which` asks, as a value of --verify, unless it is NULL. A cancel keeps the verdicts
 * reached so far. */
lp_status lp_call_verify(lp_call *call, const char *which, lp_answers *answers, lp_error *err);

/* The flows of the region, as lp_workload_open() gives them, through lp_call_watch(). */
lp_status lp_call_open_flows(lp_call *call, const lp_machine *machine, bool values, lp_source **out,
                             lp_error *err);
/* For a command whose counts are not scaled up to the whole run. */
void lp_call_tell_of_sample(const lp_call *call, const lp_source_facts *facts);
/* INPUT as a file with times, and its warnings given. */
lp_status lp_call_open_timed(lp_call *call, lp_mfir_file **out, lp_error *err);
void lp_call_warn_of_recording(lp_call *call, const lp_mfir_file *file);
#endif
