#include "longpole/whatif.h"
#include "engine/breakdown.h"
#include "engine/verify.h"
#include "scenarios/shipped.h"
#include <string.h>

struct lp_whatif {
    lp_scenario_set *set;
    lp_answers *answers;
    lp_whatif_answer *summaries; /* One for each answer. */
};

static void drop_answers(lp_whatif *job)
{
    lp_answers_free(job->answers);
    free(job->summaries);
    *job = (lp_whatif){.set = job->set};
}

static lp_status derive(const lp_scenario *parent, const char *name, const char *settings,
                        lp_scenario *out, lp_error *err)
{
    lp_ini *ini;
    if (!settings) settings = "";
    lp_status status = lp_ini_parse(name, settings, strlen(settings), &ini, err);
    if (status != LP_OK) return status;
    lp_assignments assignments = {0};
    for (size_t s = 0; status == LP_OK && s < ini->sections.count; s++) {
        const lp_ini_section *section = &ini->sections.items[s];
        if (*section->kind)
            status = lp_fail(err, LP_BAD_INPUT,
                             "%s:%d: settings have no sections; write section.key = value", name,
                             section->line);
        for (size_t e = 0; e < section->entries.count; e++) {
            const lp_ini_entry *entry = &section->entries.items[e];
            LP_PUSH(assignments, lp_entry_assignment(name, entry->key, entry));
            assignments.items[assignments.count - 1].by_caller = true;
        }
    }
    if (status == LP_OK)
        status = lp_scenario_derive(parent, name, assignments.items, assignments.count, out, err);
    free(assignments.items);
    lp_ini_free(ini);
    return status;
}

lp_status lp_whatif_new(const char *machine, const char *settings, lp_whatif **out, lp_error *err)
{
    lp_scenario plain = {.name = LP_BASELINE}, baseline;
    lp_status status = lp_machine_load(machine, &plain.machine, err);
    if (status == LP_OK) status = derive(&plain, LP_BASELINE, settings, &baseline, err);
    if (status != LP_OK) return status;
    *out = LP_NEW(lp_whatif);
    (*out)->set = lp_scenario_set_new(&baseline);
    lp_scenario_release(&baseline);
    return LP_OK;
}

void lp_whatif_free(lp_whatif *job)
{
    if (!job) return;
    drop_answers(job);
    lp_scenario_set_free(job->set);
    free(job);
}

lp_status lp_whatif_add_scenario(lp_whatif *job, const char *name, const char *settings,
                                 lp_error *err)
{
    drop_answers(job);
    if (job->set->scenarios.count == LP_MAX_LANES)
        return lp_fail(err, LP_BAD_INPUT, "a job holds at most %d scenarios", LP_MAX_LANES);
    lp_scenario scenario;
    lp_status status = derive(job->set->scenarios.items, name, settings, &scenario, err);
    if (status == LP_OK) LP_PUSH(job->set->scenarios, scenario);
    return status;
}

lp_status lp_whatif_load_scenarios(lp_whatif *job, const char *name_or_path, lp_error *err)
{
    drop_answers(job);
    lp_ini *ini = NULL;
    lp_status status = lp_shipped_open(LP_SHIPPED_SCENARIOS, name_or_path, NULL, &ini, err);
    if (status == LP_OK) status = lp_scenario_set_add_file(job->set, ini, err);
    lp_ini_free(ini);
    return status;
}

size_t lp_whatif_scenario_count(const lp_whatif *job)
{
    return job->set->scenarios.count;
}

static lp_whatif_answer *summarize(const lp_answers *answers)
{
    lp_whatif_answer *summaries = LP_NEW_ARRAY(lp_whatif_answer, answers->count);
    for (size_t i = 0; i < answers->count; i++) {
        const lp_answer *answer = &answers->items[i];
        summaries[i] =
            (lp_whatif_answer){.name = answer->scenario->name,
                               .unanswerable = answer->unanswerable,
                               .instructions = answer->unanswerable ? 0 : answers->instructions,
                               .cycles = answer->figures.cycles,
                               .ipc = answer->ipc,
                               .seconds = answer->seconds,
                               .speedup = answer->speedup,
                               .simulated_cycles = answer->verified.cycles};
    }
    return summaries;
}

static lp_status run(lp_whatif *job, lp_workload workload, const lp_whatif_options *given,
                     lp_error *err)
{
    drop_answers(job);
    lp_whatif_options options = {0};
    if (given && !given->size)
        return lp_fail(err, LP_BAD_USAGE, "set the options' size to sizeof(lp_whatif_options)");
    if (given) memcpy(&options, given, LP_MIN(given->size, sizeof options));
    workload.region = (lp_region){.skip = options.skip,
                                  .start_at = options.start_at,
                                  .warmup = options.warmup,
                                  .count = options.count};
    workload.program.repeatable = options.repeatable || lp_repeatable_by_default();
    workload.program.variant = options.variant;
    workload.program.stop = options.stop;
    lp_graph_options graph = {.threads = options.threads, .simd = getenv("LONGPOLE_SIMD")};
    lp_verify_options checks = {.threads = options.threads};

    lp_status status = options.verify ? lp_verify_parse(options.verify, &checks, err) : LP_OK;
    if (status == LP_OK && options.verify) status = lp_workload_keep(&workload, err);
    if (status == LP_OK)
        status = lp_answer_workload(&workload, job->set, &graph, &job->answers, err);
    if (status == LP_OK && options.verify)
        status = lp_verify(&workload, job->answers, &checks, err);
    lp_workload_release(&workload);
    if (status == LP_OK)
        job->summaries = summarize(job->answers);
    else
        drop_answers(job);
    return status;
}

lp_status lp_whatif_run_program(lp_whatif *job, char *const *argv, const lp_whatif_options *options,
                                lp_error *err)
{
    if (!argv || !*argv) return lp_fail(err, LP_BAD_USAGE, "no program was given");
    return run(job, (lp_workload){.program.argv = argv}, options, err);
}

lp_status lp_whatif_run_input(lp_whatif *job, const char *path, const lp_whatif_options *options,
                              lp_error *err)
{
    if (!path) return lp_fail(err, LP_BAD_USAGE, "no input was given");
    return run(job, (lp_workload){.input.path = path}, options, err);
}

const lp_whatif_answer *lp_whatif_answer_at(const lp_whatif *job, size_t scenario)
{
    return job->answers && scenario < job->answers->count ? &job->summaries[scenario] : NULL;
}

const char *lp_whatif_warning_at(const lp_whatif *job, size_t index)
{
    const lp_answers *answers = job->answers;
    return answers && index < answers->warnings.texts.count ? answers->warnings.texts.items[index]
                                                            : NULL;
}

int lp_whatif_exit_status(const lp_whatif *job)
{
    return job->answers && job->answers->ending.exited ? job->answers->ending.exit_status : -1;
}

const char *lp_whatif_ending(const lp_whatif *job)
{
    return job->answers ? lp_ending_name(&job->answers->ending) : NULL;
}

void lp_whatif_visit_path(const lp_whatif *job, size_t scenario, lp_whatif_grouping by,
                          void (*visit)(void *context, const char *name, uint64_t cycles),
                          void *context)
{
    static const lp_grouping groupings[] = {[LP_WHATIF_BY_FUNCTION] = LP_BY_FUNCTION,
                                            [LP_WHATIF_BY_PC] = LP_BY_PC,
                                            [LP_WHATIF_BY_LINE] = LP_BY_LINE,
                                            [LP_WHATIF_BY_LOOP] = LP_BY_LOOP};
    const lp_whatif_answer *summary = lp_whatif_answer_at(job, scenario);
    if (!summary || summary->unanswerable || (size_t)by >= LP_COUNT_OF(groupings)) return;
    const lp_answer *answer = &job->answers->items[scenario];
    if (by == LP_WHATIF_BY_KIND) {
        lp_edge_kind order[LP_EDGE_KIND_COUNT];
        lp_rank_kinds(&answer->figures, order);
        for (size_t i = 0; i < LP_EDGE_KIND_COUNT && answer->figures.by_kind[order[i]]; i++)
            visit(context, lp_edge_kind_name(order[i]), answer->figures.by_kind[order[i]]);
        return;
    }
    lp_breakdown places = lp_breakdown_of(job->answers, answer, groupings[by]);
    for (size_t i = 0; i < places.count; i++)
        visit(context, places.items[i].name, places.items[i].cycles);
    lp_breakdown_free(&places);
}
