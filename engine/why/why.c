#include "base/parallel.h"
#include "engine/why/patterns.h"
#include <string.h>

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

/* The lane is made from the very text that the user is given. Returns 0 if there is none. */
static size_t add_scenario(lp_scenario_set *set, lp_finding *finding)
{
    lp_error refusal;
    lp_ini *ini = NULL;
    lp_status status =
        lp_ini_parse("its scenario", finding->scenario, strlen(finding->scenario), &ini, &refusal);
    if (status == LP_OK) status = lp_scenario_set_add_file(set, ini, &refusal);
    lp_ini_free(ini);
    if (status == LP_OK) return set->scenarios.count - 1;
    finding->no_speedup = lp_strdup(refusal.message);
    return 0;
}

lp_scenario_set *lp_why_fixes(lp_why *why, const lp_scenario *baseline)
{
    lp_scenario_set *set = lp_scenario_set_new(baseline);
    for (size_t i = 0; i < why->findings.count; i++)
        why->findings.items[i].fix = add_scenario(set, &why->findings.items[i]);
    return set;
}

void lp_why_take_answers(lp_why *why, const lp_answers *answers)
{
    for (size_t i = 0; !answers->interrupted && i < why->findings.count; i++) {
        lp_finding *finding = &why->findings.items[i];
        const lp_answer *answer = &answers->items[finding->fix];
        if (!finding->fix) continue;
        if (answer->unanswerable)
            finding->no_speedup = lp_strdup(answer->unanswerable);
        else
            finding->speedup = answer->speedup;
    }
}

lp_status lp_why_project(lp_why *why, lp_mfir_file *file, const lp_scenario *baseline,
                         const lp_graph_options *options, lp_error *err)
{
    if (!why->findings.count || !lp_mfir_facts(file)) return LP_OK;
    lp_scenario_set *set = lp_why_fixes(why, baseline);
    lp_answers *answers = NULL;
    lp_status status =
        lp_answer_whole(&(lp_workload){.recording = file}, set, options, &answers, err);
    if (status == LP_OK) lp_why_take_answers(why, answers);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    return status;
}

void lp_why_free(lp_why *why)
{
    if (!why) return;
    for (size_t i = 0; i < why->findings.count; i++) {
        lp_finding *finding = &why->findings.items[i];
        lp_chain_release(&finding->chain);
        free(finding->explanation);
        free(finding->scenario);
        free(finding->no_speedup);
    }
    lp_studies_release(&why->studies);
    free(why->findings.items);
    free(why->patterns.items);
    free(why);
}
