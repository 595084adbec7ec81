/* mfir/compiler/compiler.h: the trace compiler, from Microtracer's records to MFIR, in one pass and
 * in memory that does not depend on the trace's length. To compile while simulating:
 *
 *     lp_compiler *compiler = lp_compiler_new(writer, &(lp_compiler_options){.source = source});
 *     mtrace_sink sink = lp_compiler_sink(compiler);
 *     mtrace_options options = {.domain_text = lp_shipped_domain("longpole"), .sink = &sink};
 *
 * Open the tracer, and give each batch to lp_compiler_add_flows() before simulating it. Then close
 * the tracer, free the compiler and finish the writer. */
#ifndef LP_MFIR_COMPILER_COMPILER_H
#define LP_MFIR_COMPILER_COMPILER_H
#include "longpole/microtracer.h"
#include "mfir/schema/source.h"
#include "mfir/writer.h"

typedef struct lp_compiler lp_compiler;

typedef struct {
    /* Where the simulator's flows come from, if that is one of our sources: events then name
     * instructions by their ids in its code. Otherwise the flows layer is built from the events. */
    const lp_source *source;
    /* Without a source: finds the places of instructions, if `locate` is set. It is taken over. */
    lp_locator locator;
} lp_compiler_options;

/* From the sink's `begin` to its `end`, only the compiler may use `writer`. */
lp_compiler *lp_compiler_new(lp_mfir_writer *writer, const lp_compiler_options *options);
void lp_compiler_free(lp_compiler *compiler); /* Accepts NULL. */

/* Its `end` finishes the flows layer and the timed layer. */
mtrace_sink lp_compiler_sink(lp_compiler *compiler);
/* Stores a batch of the source. The simulator's thread may call it while the sink is at work. */
lp_status lp_compiler_add_flows(lp_compiler *compiler, const lp_batch *batch, lp_error *err);

/* The text of configs/domains/NAME.ini, or NULL. */
const char *lp_shipped_domain(const char *name);
#endif
