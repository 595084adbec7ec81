/* longpole tma */
#include "cli/tma/tma.h"
#include "cli/answers/answers.h"
#include "cli/workload.h"

enum { BY_TIME = LP_BY_LOOP + 1 }; /* After the values of lp_grouping. */
enum { SHOWN_PLACES = 20, SHOWN_LEADERS = 5 };

typedef struct {
    unsigned by, anchor;
    bool symptoms;
    uint64_t levels, top, intervals, window;
} tma_options;

static const lp_option options[] = {
    {LP_OPTION("by", CHOICE, tma_options, by, "function|pc|line|loop|time",
               "divide the slots among places, or over time")},
    {LP_OPTION("stacks", CHOICE, tma_options, anchor, "commit|dispatch",
               "give cycle stacks anchored there; by PC, unless --by says otherwise"),
     .implied = "commit"},
    {LP_OPTION("symptoms", FLAG, tma_options, symptoms, NULL,
               "list the instructions that suffer each symptom most")},
    {LP_OPTION("levels", COUNT, tma_options, levels, "N", "show N levels of the tree in a table"),
     .fallback = "3", .min = 1, .max = LP_TMA_LEVELS},
    {LP_OPTION("top", COUNT, tma_options, top, "N",
               "list N places (default: 20 in a table, and all in JSON and CSV)"),
     .min = 1},
    {LP_OPTION("intervals", COUNT, tma_options, intervals, "N",
               "with --by time, divide the run into N"),
     .fallback = "20", .min = 1, .max = LP_TMA_MAX_INTERVALS},
    {LP_OPTION("window", COUNT, tma_options, window, "CYCLES",
               "how long after a squash counts as near it, for the estimate by proximity"),
     .fallback = "50", .min = 1, .max = 1e6},
    {0}};

static size_t leader_count(const tma_options *own)
{
    return own->top ? own->top : SHOWN_LEADERS;
}

static void report_places(const lp_call *call, lp_report *report, const lp_tma *tma)
{
    const tma_options *own = call->options;
    lp_grouping by = lp_call_has(call, "by") ? own->by : LP_BY_PC;
    lp_tma_rank rank =
        lp_call_has(call, "stacks") ? LP_RANK_AT_COMMIT + own->anchor : LP_RANK_BY_SLOTS;
    lp_tma_places places = lp_tma_places_of(tma, by, rank);
    size_t rows = own->top                          ? own->top
                  : call->format == LP_FORMAT_TABLE ? SHOWN_PLACES
                                                    : places.count;
    if (call->format == LP_FORMAT_JSON) {
        json_t *root = lp_tma_json(tma, leader_count(own));
        json_object_set_new(root, "places", lp_tma_places_json(&places, rows));
        lp_report_json(report, root);
    } else {
        lp_report_block(report, rank == LP_RANK_BY_SLOTS
                                    ? lp_tma_places_table(tma, &places, by, rows)
                                    : lp_tma_stacks_table(tma, &places, by, rank, rows));
        if (rows < places.count)
            lp_report_line(report, LP_DIM, "%zu more; --top N lists them", places.count - rows);
    }
    lp_tma_places_free(&places);
}

static void write_report(const lp_call *call, lp_report *report, const lp_tma *tma)
{
    const tma_options *own = call->options;
    lp_tma_introduce(report, call->input, tma);
    if (own->by != BY_TIME && (lp_call_has(call, "by") || lp_call_has(call, "stacks")))
        report_places(call, report, tma);
    else if (call->format == LP_FORMAT_JSON)
        lp_report_json(report, lp_tma_json(tma, leader_count(own)));
    else if (own->by == BY_TIME)
        lp_report_block(report, lp_tma_intervals_table(tma));
    else if (own->symptoms)
        lp_report_block(report, lp_tma_symptoms_table(tma, leader_count(own)));
    else if (call->format == LP_FORMAT_CSV)
        lp_report_table(report, lp_tma_tree_table(&tma->slots, (unsigned)own->levels, false));
    else
        lp_tma_show(report, tma, (unsigned)own->levels);
}

static lp_status check_options(const lp_call *call, lp_error *err)
{
    const tma_options *own = call->options;
    if (own->by == BY_TIME && lp_call_has(call, "stacks"))
        return lp_fail(
            err, LP_BAD_USAGE,
            "cycle stacks belong to places; use --by function, pc, line or loop with --stacks");
    if (own->symptoms && (lp_call_has(call, "by") || lp_call_has(call, "stacks")))
        return lp_fail(err, LP_BAD_USAGE,
                       "--symptoms is a table of its own; leave out --by and --stacks");
    return LP_OK;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const tma_options *own = call->options;
    const lp_input input = lp_call_input(call);
    lp_report report = {0};
    lp_mfir_file *file = NULL;
    lp_timed *timed = NULL;
    lp_tma *tma = NULL;
    lp_status status = check_options(call, err);
    if (status == LP_OK) status = lp_report_open(call, &report, err);
    if (status == LP_OK) status = lp_input_open_timed(&input, &file, err);
    if (status == LP_OK) status = lp_timed_open(file, &timed, err);
    if (status == LP_OK)
        status = lp_tma_run(timed, &(lp_tma_options){own->intervals, own->window}, &tma, err);
    if (status == LP_OK) {
        lp_warn_of_recording(file);
        write_report(call, &report, tma);
    }
    lp_tma_free(tma);
    lp_timed_close(timed);
    lp_mfir_close(file);
    return lp_report_close(&report, status, err);
}

const lp_command lp_tma_command = {
    .name = "tma",
    .topic = LP_TOPIC_EXPLAIN,
    .summary = "top-down analysis: where every dispatch slot went",
    .description =
        "Counts each slot of a cycle-level recording or a pipeline log at three levels, "
        "then moves to bad speculation what a wrong path cost the front and the back end. "
        "A lost slot is charged to the instruction that caused its loss.",
    .examples = "longpole tma run.mfir\n"
                "longpole tma --by function run.mfir\n"
                "longpole tma --stacks --by line run.mfir\n"
                "longpole tma --by time --intervals 100 --format csv o3pipeview.txt",
    .takes = LP_TAKES_INPUT | LP_TAKES_REPORT,
    .options = options,
    .options_size = sizeof(tma_options),
    .run = run,
};
