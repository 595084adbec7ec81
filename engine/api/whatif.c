#include "longpole/whatif.h"
#include "engine/baseline.h"
#include "engine/breakdown.h"
#include "engine/verify.h"
#include "scenarios/shipped.h"
#include <string.h>

/* A scenario's settings, or a file of scenarios. */
typedef struct {
    lp_ini *ini;
    bool is_file;
} addition;

/* It keeps what it was told, since a recording may bring another baseline to derive that from. */
struct lp_whatif {
    bool names_machine, allows_plugins;
    lp_ini *settings;
    LP_ARRAY(addition) additions;

    lp_scenario_set *set;
    lp_scenario_set *recorded_set; /* The same on the machine of the last input, or NULL. */
    lp_answers *answers;
    lp_whatif_answer *summaries; /* One for each answer. */
};

static void drop_answers(lp_whatif *job)
{
    lp_answers_free(job->answers);
    lp_scenario_set_free(job->recorded_set);
    free(job->summaries);
    job->answers = NULL;
    job->recorded_set = NULL;
    job->summaries = NULL;
}

/* The caller frees *out, even after a failure. Its origin is the name. */
static lp_status parse_settings(const char *name, const char *settings, lp_ini **out, lp_error *err)
{
    if (!settings) settings = "";
    lp_status status = lp_ini_parse(name, settings, strlen(settings), out, err);
    for (size_t s = 0; status == LP_OK && s < (*out)->sections.count; s++)
        if (*(*out)->sections.items[s].kind)
            status = lp_fail(err, LP_BAD_INPUT,
                             "%s:%d: settings have no sections; write section.key = value", name,
                             (*out)->sections.items[s].line);
    return status;
}

static lp_assignments assignments_of(const lp_ini *settings)
{
    lp_assignments assignments = {0};
    for (size_t e = 0; settings->sections.count && e < settings->sections.items->entries.count;
         e++) {
        const lp_ini_entry *entry = &settings->sections.items->entries.items[e];
        LP_PUSH(assignments, lp_entry_assignment(settings->origin, entry->key, entry));
        assignments.items[e].by_caller = true;
    }
    return assignments;
}

static lp_status add_to(lp_scenario_set *set, addition added, lp_error *err)
{
    if (added.is_file) return lp_scenario_set_add_file(set, added.ini, err);
    lp_assignments settings = assignments_of(added.ini);
    lp_status status =
        lp_scenario_set_add(set, added.ini->origin, settings.items, settings.count, err);
    free(settings.items);
    return status;
}

/* With an input, *out stays NULL unless that has a machine of its own. */
static lp_status build_set(const lp_whatif *job, const char *machine, const lp_input *input,
                           lp_scenario_set **out, lp_error *err)
{
    const lp_machine_choice choice = {.machine = machine,
                                      .allow_plugins = job->allows_plugins,
                                      .settings = assignments_of(job->settings)};
    lp_baseline baseline;
    lp_status status = lp_baseline_load(&choice, input, &baseline, err);
    if (status == LP_OK && (!input || baseline.is_of_input)) {
        *out = lp_scenario_set_new(&baseline.scenario);
        lp_names_add_all(&(*out)->warnings, &baseline.warnings);
        for (size_t i = 0; status == LP_OK && i < job->additions.count; i++)
            status = add_to(*out, job->additions.items[i], err);
    }
    lp_baseline_release(&baseline);
    free(choice.settings.items);
    return status;
}

static lp_status new_job(const char *machine, const char *settings, bool allows_plugins,
                         lp_whatif **out, lp_error *err)
{
    lp_whatif *job = LP_NEW(lp_whatif);
    *job = (lp_whatif){.names_machine = machine != NULL, .allows_plugins = allows_plugins};
    lp_status status = parse_settings(LP_BASELINE, settings, &job->settings, err);
    if (status == LP_OK) status = build_set(job, machine, NULL, &job->set, err);
    if (status == LP_OK)
        *out = job;
    else
        lp_whatif_free(job);
    return status;
}

lp_status lp_whatif_new(const char *machine, const char *settings, lp_whatif **out, lp_error *err)
{
    return new_job(machine, settings, false, out, err);
}

lp_status lp_whatif_new_with_plugins(const char *machine, const char *settings, lp_whatif **out,
                                     lp_error *err)
{
    return new_job(machine, settings, true, out, err);
}

void lp_whatif_free(lp_whatif *job)
{
    if (!job) return;
    drop_answers(job);
    lp_scenario_set_free(job->set);
    for (size_t i = 0; i < job->additions.count; i++) lp_ini_free(job->additions.items[i].ini);
    free(job->additions.items);
    lp_ini_free(job->settings);
    free(job);
}

/* `status` is that of reading it. A failure leaves the job's scenarios as they were. */
static lp_status add(lp_whatif *job, addition added, lp_status status, lp_error *err)
{
    lp_scenario_set *set = job->set;
    const size_t scenarios = set->scenarios.count, sweeps = set->sweeps.count;
    drop_answers(job);
    if (status == LP_OK) status = add_to(set, added, err);
    if (status == LP_OK) {
        LP_PUSH(job->additions, added);
        return LP_OK;
    }
    while (set->scenarios.count > scenarios)
        lp_scenario_release(&set->scenarios.items[--set->scenarios.count]);
    while (set->sweeps.count > sweeps)
        lp_sweep_release(&set->sweeps.items[--set->sweeps.count].sweep);
    lp_ini_free(added.ini);
    return status;
}

lp_status lp_whatif_add_scenario(lp_whatif *job, const char *name, const char *settings,
                                 lp_error *err)
{
    addition added = {0};
    lp_status status = parse_settings(name, settings, &added.ini, err);
    return add(job, added, status, err);
}

lp_status lp_whatif_load_scenarios(lp_whatif *job, const char *name_or_path, lp_error *err)
{
    addition added = {.is_file = true};
    lp_status status = lp_shipped_open(LP_SHIPPED_SCENARIOS, name_or_path, NULL, &added.ini, err);
    return add(job, added, status, err);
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
                               .simulated_cycles = answer->verified.cycles,
                               .cycles_margin = answer->cycles_margin,
                               .speedup_margin = answer->speedup_margin};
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
                                  .count = options.count,
                                  .warm_lines = options.cold ? 0 : LP_WARM_LINES};
    workload.program.repeatable = options.repeatable || lp_repeatable_by_default();
    workload.program.variant = options.variant;
    workload.exact = options.exact;
    workload.program.stop = options.stop;
    lp_graph_options graph = {.threads = options.threads, .simd = getenv("LONGPOLE_SIMD")};
    lp_verify_options checks = {.threads = options.threads};

    lp_status status = options.verify ? lp_verify_parse(options.verify, &checks, err) : LP_OK;
    if (status == LP_OK && options.verify) status = lp_workload_keep(&workload, err);
    lp_stream *peeked = NULL;
    workload.input.peeked = &peeked;
    const lp_input input = lp_workload_input(&workload);
    if (status == LP_OK && input.path && !job->names_machine)
        status = build_set(job, NULL, &input, &job->recorded_set, err);
    lp_scenario_set *set = job->recorded_set ? job->recorded_set : job->set;
    lp_workload_set_baseline(&workload, &set->scenarios.items->machine);
    lp_names bases = {0};
    lp_warn_of_bases(set, &bases, &set->warnings);
    lp_names_free(&bases);
    if (status == LP_OK) status = lp_answer_workload(&workload, set, &graph, &job->answers, err);
    if (status == LP_OK && options.verify)
        status = lp_verify(&workload, job->answers, &checks, err);
    lp_stream_close(peeked);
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
