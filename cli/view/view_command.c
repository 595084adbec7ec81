/* longpole view: one or two timed traces, or two lanes of the graph, in the terminal. */
#include "base/file.h"
#include "base/number.h"
#include "base/suggest.h"
#include "cli/command_line.h"
#include "cli/view/session.h"
#include "engine/answerable.h"
#include "engine/call/model.h"
#include "engine/lane_recording.h"
#include "mfir/writer.h"
#include "scenarios/set.h"
#include <string.h>

enum { EXIT_SIGNALLED = 128 };

typedef struct {
    lp_words lanes, commands;
} view_options;

static double cycle_ps_of(const lp_machine *machine)
{
    return 1000 / machine->core_frequency;
}

static double clock_of(const lp_call *call, const lp_mfir_file *file, const lp_machine *machine)
{
    const char *stated = lp_mfir_property(file, LP_PROPERTY_CYCLE_PS);
    double cycle_ps;
    if (stated && !call->machine && !call->settings.count && lp_parse_real(stated, &cycle_ps) &&
        cycle_ps > 0)
        return cycle_ps;
    return cycle_ps_of(machine);
}

static lp_status open_traces(lp_call *call, lp_view_trace *traces[2], lp_error *err)
{
    if (call->scenarios || lp_call_has_region(call))
        return lp_fail(err, LP_BAD_USAGE, "-s and a region apply to the graph; add --lane");
    const bool paired = call->operands.count > 0;
    const char *paths[2] = {call->input, paired ? call->operands.items[0] : ""};
    const bool same_name = strcmp(lp_path_name(paths[0]), lp_path_name(paths[1])) == 0;
    lp_status status = LP_OK;
    for (int i = 0; i <= paired && status == LP_OK; i++) {
        const lp_input input = {.path = paths[i], .format = call->from, .peeked = &call->peeked};
        lp_mfir_file *file = NULL;
        lp_baseline baseline;
        status = lp_call_baseline_for(call, &input, &baseline, err);
        if (status == LP_OK) status = lp_input_open_timed(&input, &file, err);
        if (status == LP_OK)
            status = lp_view_trace_open(file, same_name ? paths[i] : lp_path_name(paths[i]),
                                        clock_of(call, file, &baseline.scenario.machine), paired,
                                        &traces[i], err);
        lp_baseline_release(&baseline);
    }
    return status;
}

/* A lane is a scenario's name, or settings such as "core.rob=768;edit=ideal_branch". */
static lp_status find_lane(lp_scenario_set *set, const char *name, size_t *index, lp_error *err)
{
    lp_suggestion nearest = {.wanted = name};
    for (*index = 0; *index < set->scenarios.count; ++*index) {
        if (lp_same_name(set->scenarios.items[*index].name, name)) return LP_OK;
        lp_suggest(&nearest, set->scenarios.items[*index].name);
    }
    if (!strchr(name, '='))
        return lp_fail(err, LP_BAD_USAGE,
                       "--lane %s is neither a scenario nor KEY=VALUE; the nearest is \"%s\"", name,
                       nearest.name);
    lp_assignments settings = {0};
    char *text = lp_strdup(name), *rest = text;
    for (char *value; (value = strsep(&rest, "; "));) {
        const char *key = strsep(&value, "=");
        if (*key) LP_PUSH(settings, (lp_assignment){key, value ? value : "", "--lane", 0, true});
    }
    lp_status status = lp_scenario_set_add(set, name, settings.items, settings.count, err);
    free(settings.items);
    free(text);
    return status;
}

static lp_status open_lane(lp_call *call, lp_mfir_file *input, const lp_scenario *lane,
                           lp_view_trace **out, lp_error *err)
{
    const lp_source_facts *facts = lp_mfir_facts(input);
    char *lack = facts ? lp_why_unanswerable(lane, facts->holds) : NULL;
    lp_status status = lack ? lp_fail(err, LP_UNSUPPORTED, "%s: %s", lane->name, lack) : LP_OK;
    free(lack);
    lp_mfir_file *file = NULL;
    if (status == LP_OK)
        status =
            lp_lane_record(input, &call->region, lane, lp_call_graph_options(call), &file, err);
    if (status == LP_OK && lp_call_is_cancelled(call)) {
        lp_mfir_close(file);
        status = lp_fail(err, LP_INTERRUPTED, "interrupted");
    }
    if (status != LP_OK) return status;
    return lp_view_trace_open(file, lane->name, cycle_ps_of(&lane->machine), true, out, err);
}

static lp_status open_lanes(lp_call *call, lp_view_trace *traces[2], lp_error *err)
{
    const lp_words *lanes = &((const view_options *)call->own)->lanes;
    if (lanes->count > 2 || call->operands.count)
        return lp_fail(err, LP_BAD_USAGE, "give one INPUT with one or two --lane");
    lp_mfir_file *file = NULL;
    size_t chosen[2] = {0};
    lp_status status = lp_call_load_scenarios(call, call->scenarios, err);
    if (status == LP_OK) status = lp_input_open_file(&call->workload.input, &file, err);
    lp_call_begin_modelling(call, "modelling");
    for (size_t i = 0; i < lanes->count && status == LP_OK; i++)
        status = find_lane(call->set, lanes->items[i], &chosen[i + 2 - lanes->count], err);
    if (status == LP_OK) status = lp_call_accept_set(call, call->set, err);
    for (size_t i = 0; i < 2 && status == LP_OK; i++)
        status = open_lane(call, file, &call->set->scenarios.items[chosen[i]], &traces[i], err);
    lp_call_end_phases(call);
    lp_mfir_close(file);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const view_options *own = call->own;
    lp_view_trace *traces[2] = {0};
    lp_status status = lp_session_check(err);
    if (status == LP_OK) status = (own->lanes.count ? open_lanes : open_traces)(call, traces, err);
    if (status != LP_OK) {
        lp_view_trace_close(traces[0]);
        return status;
    }
    lp_text keys = {0};
    for (size_t i = 0; i < own->commands.count; i++)
        lp_text_printf(&keys, ":%s\r", own->commands.items[i]);
    lp_viewer *view = lp_view_new(traces[0], traces[1]);
    lp_view_allow_sources(view, call->sources.items, call->sources.count);
    int signal_number = 0;
    status = lp_session_run(view, lp_text_string(&keys), &signal_number, err);
    if (signal_number) call->result.exit_status = EXIT_SIGNALLED + signal_number;
    lp_view_free(view);
    lp_text_free(&keys);
    return status;
}

static const lp_option options[] = {
    {LP_OPTION("lane", LIST, view_options, lanes, "SCENARIO",
               "show this lane of the graph beside the baseline, or beside a second --lane; a "
               "scenario's name, or KEY=VALUE")},
    {LP_OPTION("do", LIST, view_options, commands, "COMMAND",
               "start with this command of the : prompt")},
    {0}};

const lp_command lp_view_command = {
    .name = "view",
    .topic = LP_TOPIC_EXPLAIN,
    .summary = "browse a pipeline in the terminal, with its critical path",
    .description = "Shows the events of a timed trace by resource or by transaction. Two traces "
                   "are kept in step by committed instruction. Press ? for the keys.\n"
                   "With --lane, the two traces are lanes of the graph, and INPUT needs no timed "
                   "events. The scenario and region options apply only then.",
    .examples = "longpole view run.mfir\n"
                "longpole view --do 'worst rob_full' run.mfir\n"
                "longpole view before.mfir after.mfir\n"
                "longpole view --lane core.rob=768 run.mfir",
    .takes = LP_TAKES_INPUT | LP_TAKES_MODEL | LP_TAKES_REGION | LP_QUOTES_SOURCE,
    .operands = "[INPUT]",
    .max_operands = 1,
    .options = options,
    .size = sizeof(view_options),
    .run = run};
