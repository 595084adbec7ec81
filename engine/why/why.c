#include "engine/answers.h"
#include "engine/why/patterns.h"
#include <string.h>

lp_status lp_why_find(lp_timed *timed, lp_why **out, lp_error *err)
{
    lp_walk walk = lp_walk_new(timed);
    lp_why *why = LP_NEW(lp_why);
    why->code = walk.facts->code;
    why->cycles = walk.facts->end_cycle - walk.facts->first_cycle;
    lp_status status = lp_studies_make(timed, &why->studies, err);
    if (status == LP_OK && !why->studies.instructions)
        status = lp_fail(err, LP_UNSUPPORTED,
                         "no instruction commits in this recording of the domain %s, so it has no "
                         "critical path; --flow and --symptom explain single flows",
                         walk.facts->domain);
    if (status == LP_OK) {
        lp_why_add_patterns(why, &walk,
                            lp_committed_before(walk.flows, walk.facts->flow_count + 1));
        lp_why_add_findings(why, &walk);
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

static void take_answer(lp_finding *finding, const lp_answer *answer)
{
    if (answer->unanswerable)
        finding->no_speedup = lp_strdup(answer->unanswerable);
    else
        finding->speedup = answer->speedup;
}

lp_status lp_why_project(lp_why *why, lp_mfir_file *file, const lp_scenario *baseline,
                         const lp_graph_options *options, lp_error *err)
{
    if (!why->findings.count || !lp_mfir_facts(file)) return LP_OK;
    lp_scenario_set *set = lp_scenario_set_new(baseline);
    size_t *lanes = LP_NEW_ARRAY(size_t, why->findings.count);
    for (size_t i = 0; i < why->findings.count; i++)
        lanes[i] = add_scenario(set, &why->findings.items[i]);
    lp_source *source = NULL;
    lp_answers *answers = NULL;
    lp_status status = lp_mfir_open_flows(file, &source, err);
    if (status == LP_OK) status = lp_answer_source(source, set, options, &answers, err);
    for (size_t i = 0; status == LP_OK && !answers->interrupted && i < why->findings.count; i++)
        if (lanes[i]) take_answer(&why->findings.items[i], &answers->items[lanes[i]]);
    lp_answers_free(answers);
    lp_scenario_set_free(set);
    free(lanes);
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
