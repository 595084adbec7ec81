/* longpole sim */
#include "cli/destination.h"
#include "cli/simulation.h"
#include "cli/workload.h"
#include "scenarios/set.h"
#include <strings.h>

typedef struct {
    const char *scenario;
    uint64_t stuck_cycles;
} sim_options;

static const lp_option options[] = {
    {LP_OPTION("scenario", TEXT, sim_options, scenario, "NAME",
               "which scenario of -s to simulate, if it holds several")},
    LP_STUCK_OPTION(sim_options),
    {0}};

static lp_status fail_to_choose(const lp_call *call, const lp_scenario_set *set, lp_error *err)
{
    const char *wanted = ((const sim_options *)call->options)->scenario;
    lp_text names = {0};
    for (size_t i = 1; i < set->scenarios.count; i++)
        lp_text_printf(&names, "%s'%s'", i > 1 ? ", " : "", set->scenarios.items[i].name);
    if (wanted)
        lp_fail(err, LP_BAD_USAGE, "there is no scenario '%s'; --scenario takes one of %s", wanted,
                lp_text_string(&names));
    else
        lp_fail(err, LP_BAD_USAGE,
                "%s holds %zu scenarios, and sim runs one; use `longpole run --verify` for all, "
                "or --scenario with one of %s",
                call->scenarios, set->scenarios.count - 1, lp_text_string(&names));
    lp_text_free(&names);
    return LP_BAD_USAGE;
}

static const lp_scenario *find_scenario(const lp_scenario_set *set, const char *name)
{
    if (!name)
        return set->scenarios.count <= 2 ? &set->scenarios.items[set->scenarios.count - 1] : NULL;
    for (size_t i = 0; i < set->scenarios.count; i++)
        if (strcasecmp(set->scenarios.items[i].name, name) == 0) return &set->scenarios.items[i];
    return NULL;
}

static lp_status load_scenarios(const lp_call *call, lp_scenario_set **out, lp_error *err)
{
    lp_scenario baseline;
    lp_status status = lp_call_baseline(call, &baseline, err);
    if (status != LP_OK) return status;
    if (call->scenarios || ((const sim_options *)call->options)->scenario)
        status = lp_scenario_set_load(call->scenarios, &baseline, out, err);
    else
        *out = lp_scenario_set_new(&baseline);
    lp_scenario_release(&baseline);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const sim_options *chosen = call->options;
    lp_scenario_set *set = NULL;
    lp_report report = {0};
    lp_simulation simulation = {.stuck_cycles = chosen->stuck_cycles};
    lp_run_ending ending;
    lp_status status;
    if ((status = load_scenarios(call, &set, err)) != LP_OK) goto done;
    lp_warn_all(&set->warnings);
    simulation.scenario = find_scenario(set, chosen->scenario);
    if (!simulation.scenario) {
        status = fail_to_choose(call, set, err);
        goto done;
    }
    if ((status = lp_call_will_model(call, simulation.scenario, 1, err)) != LP_OK) goto done;
    if ((status = lp_report_open(call, &report, err)) != LP_OK) goto done;
    if ((status = lp_call_simulate(call, &simulation, err)) != LP_OK) goto done;
    ending = lp_ending_of(&simulation.facts);
    report.ending = &ending;
    lp_report_simulation(&report, &simulation);
done:
    lp_simulation_release(&simulation);
    lp_scenario_set_free(set);
    return lp_report_close(&report, status, err);
}

const lp_command lp_sim_command = {
    .name = "sim",
    .topic = LP_TOPIC_ASK,
    .summary = "simulate one machine cycle by cycle, and print its counters",
    .description =
        "A program's wrong paths are really executed, and then undone. A trace's are "
        "fetched where it holds them. Nothing is recorded: use `longpole record` for that.",
    .examples = "longpole sim --count 10M -- gzip -c FILE\n"
                "longpole sim -c skylake --set edit=ideal_branch run.mfir\n"
                "longpole sim -s ideas.ini --scenario 'bigger window' -- ./program",
    .takes = LP_TAKES_MACHINE | LP_TAKES_SCENARIOS | LP_TAKES_REGION | LP_TAKES_INPUT |
             LP_TAKES_PROGRAM | LP_TAKES_REPORT,
    .options = options,
    .options_size = sizeof(sim_options),
    .run = run,
};
