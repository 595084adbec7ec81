#include "base/parallel.h"
#include "engine/why/findings.h"

/* The studies read the flows forwards while the walk reads them backwards. */
typedef struct {
    lp_why *why;
    lp_causal_walk walk;
    int64_t last_commit;
    lp_timed *twin;
} passes;

static lp_status run_pass(void *context, size_t index, lp_error *err)
{
    passes *self = context;
    if (index == 1) return lp_studies_make(self->twin, &self->why->studies, err);
    lp_why_add_patterns(self->why, &self->walk, self->last_commit);
    return lp_timed_status(self->walk.timed, err);
}

lp_status lp_why_find(lp_timed *timed, lp_why **out, lp_error *err)
{
    const lp_timed_facts *facts = lp_timed_facts_of(timed);
    lp_why *why = LP_NEW(lp_why);
    why->code = facts->code;
    why->cycles = facts->end_cycle - facts->first_cycle;
    passes self = {.why = why, .walk = lp_walk_new(timed)};
    self.last_commit = lp_committed_before(self.walk.flows, facts->flow_count + 1);
    lp_status status = lp_timed_status(timed, err);
    if (status == LP_OK && !self.last_commit)
        status = lp_fail(err, LP_UNSUPPORTED,
                         "no instruction commits in this recording of the domain %s, so it has no "
                         "critical path; --flow and --symptom explain single flows",
                         facts->domain);
    if (status == LP_OK) status = lp_timed_open_twin(timed, &self.twin, err);
    if (status == LP_OK) status = lp_parallel_for(2, 0, run_pass, &self, err);
    lp_timed_close(self.twin);
    if (status == LP_OK) {
        lp_why_total_patterns(why);
        lp_why_add_findings(why, &self.walk);
        status = lp_timed_status(timed, err);
    }
    if (status == LP_OK)
        *out = why;
    else
        lp_why_free(why);
    return status;
}

void lp_why_free(lp_why *why)
{
    if (!why) return;
    for (size_t i = 0; i < why->findings.count; i++) lp_finding_release(&why->findings.items[i]);
    for (size_t i = 0; i < why->set_aside.count; i++) lp_finding_release(&why->set_aside.items[i]);
    lp_studies_release(&why->studies);
    free(why->findings.items);
    free(why->set_aside.items);
    free(why->patterns.items);
    free(why);
}
