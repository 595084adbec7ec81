/* engine/call/destination.h: the files that a command writes. Every one is opened here, and none
 * may replace what the command reads. What the command line shows is refused before any work; the
 * rest is found by a watch (base/claim.h), at the latest when the output is complete. */
#ifndef LP_ENGINE_CALL_DESTINATION_H
#define LP_ENGINE_CALL_DESTINATION_H
#include "engine/call/call.h"

/* For the start and the end of a run. The first starts to watch -o and the other outputs, before
 * anything is read. The second tells of the earlier outputs that were kept. */
lp_status lp_call_claim_outputs(lp_call *call, lp_error *err);
void lp_call_release_outputs(lp_call *call);

lp_status lp_call_open_output(const lp_call *call, const char *path, lp_output_mode mode,
                              lp_output **out, lp_error *err);
/* The same for what `record` or `export` makes. Binary data is not sent to a terminal. */
lp_status lp_product_open(const lp_call *call, const char *path, lp_output_mode mode, bool binary,
                          lp_output **out, lp_error *err);
/* Makes a recording private if its flows hold what a program's loads read. `facts` may be NULL. */
void lp_product_protect(lp_output *output, const lp_source_facts *facts);

/* For a file that is replaced by other means: fails if the command line shows it to be an input. */
lp_status lp_call_will_replace(const lp_call *call, const char *path, lp_error *err);

/* The watch sees nothing of a program that is stopped, replayed or run elsewhere. The first is for
 * such a one, which starts in `folder`, and the second for a file that it is known to have read. */
void lp_call_doubt_outputs(const lp_call *call, const char *folder, char *const *argv);
void lp_call_has_read(const lp_call *call, const char *input);
/* Before a commit: doubts the outputs if the call's own program was stopped. */
void lp_call_heed_ending(const lp_call *call);

/* These spare a command long work that would end in a refusal. The first fails if an output has
 * been read by now, and the second if one is this file, which is going to be. */
lp_status lp_call_check_outputs(const lp_call *call, lp_error *err);
lp_status lp_call_will_read(const lp_call *call, const char *input, lp_error *err);
/* The same for the plug-ins of scenarios, which are loaded only when the work begins. */
lp_status lp_call_will_model(const lp_call *call, const lp_scenario *scenarios, size_t count,
                             lp_error *err);
#endif
