/* longpole tma */
#include "engine/call/model.h"
#include "engine/call/projection.h"
#include "engine/commands/explain.h"

enum { SHOWN_PLACES = 20, SHOWN_LEADERS = 5 };

static const lp_option options[] = {
    {LP_OPTION("by", CHOICE, lp_tma_work, by, "function|pc|line|loop|time",
               "divide the slots among places, or over time")},
    {LP_OPTION("stacks", CHOICE, lp_tma_work, anchor, "commit|dispatch",
               "give cycle stacks anchored there; by PC, unless --by says otherwise"),
     .implied = "commit"},
    {LP_OPTION("symptoms", FLAG, lp_tma_work, symptoms, NULL,
               "list the instructions that suffer each symptom most")},
    {LP_OPTION("levels", COUNT, lp_tma_work, levels, "N", "show N levels of the tree in a table"),
     .fallback = "3", .min = 1, .max = LP_TMA_LEVELS},
    {LP_OPTION("top", COUNT, lp_tma_work, top, "N",
               "list N places (default: 20 in a table, and all in JSON and CSV)"),
     .min = 1},
    {LP_OPTION("intervals", COUNT, lp_tma_work, intervals, "N",
               "with --by time, divide the run into N"),
     .fallback = "20", .min = 1, .max = LP_TMA_MAX_INTERVALS},
    {LP_OPTION("window", COUNT, lp_tma_work, window, "CYCLES",
               "how long after a squash counts as near it, for the estimate by proximity"),
     .fallback = "50", .min = 1, .max = 1e6},
    {LP_OPTION("no-projection", FLAG, lp_tma_work, no_projection, NULL,
               "leave out the pass of the graph, and reattribute by the recording alone")},
    {0}};

static lp_status check(lp_call *call, lp_error *err)
{
    const lp_tma_work *own = call->own;
    if (own->by == LP_TMA_BY_TIME && lp_call_has(call, "stacks"))
        return lp_fail(
            err, LP_BAD_USAGE,
            "cycle stacks belong to places; use --by function, pc, line or loop with --stacks");
    if (own->symptoms && (lp_call_has(call, "by") || lp_call_has(call, "stacks")))
        return lp_fail(err, LP_BAD_USAGE,
                       "--symptoms is a table of its own; leave out --by and --stacks");
    return LP_OK;
}

static void find_places(const lp_call *call, lp_tma_work *own)
{
    const bool has_by = lp_call_has(call, "by"), has_stacks = lp_call_has(call, "stacks");
    own->has_places = own->by != LP_TMA_BY_TIME && (has_by || has_stacks);
    if (!own->has_places) return;
    if (!has_by) own->by = LP_BY_PC;
    own->rank = has_stacks ? LP_RANK_AT_COMMIT + own->anchor : LP_RANK_BY_SLOTS;
    own->places = lp_tma_places_of(own->tma, own->by, own->rank);
    own->rows = own->top                          ? own->top
                : call->format == LP_FORMAT_TABLE ? SHOWN_PLACES
                                                  : own->places.count;
}

static lp_status reattribute(lp_call *call, lp_error *err)
{
    lp_tma_work *own = call->own;
    const lp_projection asked = {own->file, own->tma->cycles, &own->bottlenecks,
                                 lp_tma_suspects(own->tma), NULL};
    lp_status status = lp_call_project(call, &asked, err);
    lp_tma_reattribute(own->tma, &own->bottlenecks);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_tma_work *own = call->own;
    const lp_tma_options asked = {own->intervals, own->window, lp_call_progress_of, call};
    /* A table of symptoms or of stacks has no reattributed slot in it. */
    const bool shows_slots =
        call->format == LP_FORMAT_JSON || (!own->symptoms && !lp_call_has(call, "stacks"));
    const bool projects = shows_slots && !own->no_projection;
    lp_call_watch_input(call);
    lp_status status = projects ? lp_call_load_baseline(call, err) : LP_OK;
    if (status == LP_OK) status = lp_call_open_timed(call, &own->file, err);
    if (status == LP_OK) status = lp_timed_open(own->file, &own->timed, err);
    lp_call_begin_phase(call, "counting", "flows", 0);
    if (status == LP_OK) status = lp_tma_run(own->timed, &asked, &own->tma, err);
    if (status == LP_OK && projects) status = reattribute(call, err);
    if (status == LP_OK) find_places(call, own);
    return status;
}

static size_t leader_count(const lp_tma_work *own)
{
    return own->top ? own->top : SHOWN_LEADERS;
}

static json_t *as_json(const lp_call *call)
{
    const lp_tma_work *own = call->own;
    json_t *root = lp_tma_json(own->tma, &own->bottlenecks, leader_count(own));
    if (own->has_places)
        json_object_set_new(root, "places", lp_tma_places_json(&own->places, own->rows));
    return root;
}

static lp_table *as_table(const lp_call *call)
{
    const lp_tma_work *own = call->own;
    const lp_tma *tma = own->tma;
    if (own->has_places)
        return own->rank == LP_RANK_BY_SLOTS
                   ? lp_tma_places_table(tma, &own->places, own->by, own->rows)
                   : lp_tma_stacks_table(tma, &own->places, own->by, own->rank, own->rows);
    if (own->by == LP_TMA_BY_TIME) return lp_tma_intervals_table(tma);
    if (own->symptoms) return lp_tma_symptoms_table(tma, leader_count(own));
    return lp_tma_tree_table(&tma->slots, &own->bottlenecks, (unsigned)own->levels, false);
}

static void release(void *work)
{
    lp_tma_work *own = work;
    lp_tma_places_free(&own->places);
    lp_bottlenecks_release(&own->bottlenecks);
    lp_tma_free(own->tma);
    lp_timed_close(own->timed);
    lp_mfir_close(own->file);
}

const lp_command lp_tma_command = {
    .name = "tma",
    .topic = LP_TOPIC_EXPLAIN,
    .summary = "top-down analysis: where every dispatch slot went",
    .description = "Counts each slot of a cycle-level recording or a pipeline log at three levels, "
                   "then divides the lost ones again by what fixing each cause would save. "
                   "A lost slot is charged to the instruction that caused its loss.",
    .examples = "longpole tma run.mfir\n"
                "longpole tma --by function run.mfir\n"
                "longpole tma --stacks --by line run.mfir\n"
                "longpole tma --by time --intervals 100 --format csv o3pipeview.txt",
    .takes = LP_TAKES_INPUT | LP_TAKES_MACHINE | LP_TAKES_THREADS | LP_TAKES_REPORT,
    .options = options,
    .size = sizeof(lp_tma_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
