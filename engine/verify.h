/* engine/verify.h: checks the graph's answers by simulating their scenarios, in parallel.
 *
 *     lp_verifier_new(...);     before the graph's own pass, which must read
 *     lp_verifier_input(...)    in place of the user's input, or give
 *     lp_verifier_log(...)      to the guest as its record_log;
 *     lp_verify(...);           after it.
 *
 * So a pipe is read once, and a program's side effects happen once. */
#ifndef LP_ENGINE_VERIFY_H
#define LP_ENGINE_VERIFY_H
#include "mfir/input.h"
#include "sim/core/simulator.h"
#include "sim/guest/guest.h"

typedef struct {
    bool verified;
    lp_error obstacle; /* If not: why the simulator cannot express the scenario. */
    const char *mode;  /* "execution" or "trace". */
    uint64_t cycles;
    lp_sim_counters counters;
} lp_verdict;

typedef struct {
    unsigned threads; /* 0 for one on each processor. */
    /* The graph's count, or 0. A simulation that commits another number fails, since it did not
     * see the same execution. */
    uint64_t instructions;
    /* Called now and then, from one thread at a time. False fails with LP_INTERRUPTED. */
    bool (*progress)(void *context, size_t scenarios_done);
    void *progress_context;
} lp_verify_options;

typedef struct lp_verifier lp_verifier;

/* One of `program` and `input` is NULL. An input that is not a regular file is copied to a
 * temporary one. The strings in the arguments must outlive the verifier. */
lp_status lp_verifier_new(const lp_program *program, const lp_input *input, const lp_region *region,
                          lp_verifier **out, lp_error *err);
void lp_verifier_free(lp_verifier *verifier); /* Accepts NULL. */

const lp_input *lp_verifier_input(const lp_verifier *verifier);
const char *lp_verifier_log(const lp_verifier *verifier); /* NULL for an input. */

/* Fills one verdict for each scenario. Close the graph's source first, so that its log is whole. */
lp_status lp_verify(const lp_verifier *verifier, const lp_scenario *const *scenarios, size_t count,
                    const lp_verify_options *options, lp_verdict *verdicts, lp_error *err);

/* (graph - simulator) / simulator, for a scenario that was verified. */
static inline double lp_verdict_error(const lp_verdict *verdict, uint64_t graph_cycles)
{
    if (verdict->cycles == 0) return 0;
    return ((double)graph_cycles - (double)verdict->cycles) / (double)verdict->cycles;
}
#endif
