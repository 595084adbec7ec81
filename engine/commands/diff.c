/* longpole diff: what has changed between two answers or recordings. */
#include "engine/commands/diff.h"
#include "base/text.h"
#include "engine/call/model.h"
#include "engine/data/answers.h"
#include "engine/data/diff.h"
#include "mfir/import/formats.h"
#include <string.h>

static const lp_option options[] = {
    {LP_OPTION("fail-above", SHARE, lp_diff_work, limit, "SHARE",
               "exit with status 3 if AFTER is slower by more than this")},
    {LP_OPTION(
         "top", COUNT, lp_diff_work, rows, "N",
         "list N causes, functions and lines (default: 8 in a table, and all in JSON and CSV)"),
     .min = 1},
    {0}};

static lp_status check(lp_call *call, lp_error *err)
{
    enum { TABLE_ROWS = 8 };
    lp_diff_work *own = call->own;
    if (!own->rows) own->rows = call->format == LP_FORMAT_TABLE ? TABLE_ROWS : SIZE_MAX;
    if (strcmp(call->operands.items[LP_BEFORE], "-") == 0 &&
        strcmp(call->operands.items[LP_AFTER], "-") == 0)
        return lp_fail(err, LP_BAD_USAGE, "only one side can come from standard input");
    return LP_OK;
}

/* Consumes nothing but the byte-order mark of an answer. */
static lp_status starts_as_json(lp_stream *stream, bool *is_json, lp_error *err)
{
    enum { LOOKED_AT_BYTES = 256 };
    lp_status status = lp_stream_fill(stream, LOOKED_AT_BYTES, err);
    if (status != LP_OK) return status;
    *stream->end = '\0';
    const char *text = (const char *)stream->at;
    const size_t mark = lp_byte_order_mark_length(text, lp_stream_available(stream));
    const char *first = text + mark + strspn(text + mark, " \t\r\n");
    /* A binary trace may start with any byte. */
    *is_json = *first == '{' && strlen(text) == lp_stream_available(stream);
    if (*is_json) stream->at += mark;
    return LP_OK;
}

static lp_status read_answer(lp_stream *stream, json_t **out, lp_error *err)
{
    enum { MOST_BYTES = 256 << 20 };
    lp_status status = lp_stream_fill(stream, MOST_BYTES, err);
    if (status != LP_OK) return status;
    json_error_t problem;
    *out = json_loadb((const char *)stream->at, lp_stream_available(stream), 0, &problem);
    return *out ? LP_OK
                : lp_fail(err, LP_BAD_INPUT,
                          "%s:%d: %s; give a whole answer, as `--format json` writes it",
                          stream->name, problem.line, problem.text);
}

static json_t *all_places(const lp_answers *answers, lp_grouping by)
{
    if (!(answers->source->facts.holds & LP_HOLDS_SYMBOLS)) return json_null();
    lp_breakdown places = lp_breakdown_of(answers, answers->items, by);
    json_t *rows =
        lp_rows_json(lp_places_table(&places, by, answers->items->figures.cycles, SIZE_MAX));
    lp_breakdown_free(&places);
    return rows;
}

/* What `whatif` would write, with every place, and with what a recording knows of its program. */
static json_t *answer_of_input(const lp_answers *answers)
{
    const lp_source_facts *facts = &answers->source->facts;
    json_t *root = lp_answers_json(answers);
    json_object_set_new(root, "functions", all_places(answers, LP_BY_FUNCTION));
    json_object_set_new(root, "lines", all_places(answers, LP_BY_LINE));
    json_object_set_new(root, "interrupted", json_boolean(facts->was_interrupted));
    if (strcmp(facts->format, "mfir") != 0 || (facts->holds & LP_HOLDS_PROGRAM) != LP_HOLDS_PROGRAM)
        return root;
    json_object_set_new(root, "repeatable", json_boolean(facts->repeatable));
    if (!facts->exited) json_object_set_new(root, "ending", json_string("stopped"));
    return root;
}

/* The call's input is this side for a while, whose stream has been peeked at. */
static lp_status model_input(lp_call *call, const char *path, json_t **out, lp_error *err)
{
    const lp_workload fresh = call->workload;
    const lp_graph_options graph = lp_call_tracing_options(call);
    lp_answers *answers = NULL;
    call->input = call->workload.input.path = path;
    call->meter = (lp_meter){0};
    lp_status status = lp_call_begin_passes(call, LP_NO_SCENARIOS, LP_ONE_PASS, err);
    if (status == LP_OK)
        status = lp_answer_whole(&call->workload, call->set, &graph, &answers, err);
    for (size_t i = 0; answers && i < answers->warnings.texts.count; i++)
        lp_call_warn(call, "%s: %s", path, answers->warnings.texts.items[i]);
    if (answers) *out = answer_of_input(answers);
    lp_answers_free(answers);
    lp_scenario_set_free(call->set);
    lp_baseline_release(&call->baseline);
    lp_workload_release(&call->workload);
    call->workload = fresh;
    call->baseline = (lp_baseline){0};
    call->set = NULL;
    call->input = NULL;
    call->ending = NULL;
    return status;
}

static lp_status require_trace(lp_stream *stream, lp_error *err)
{
    const lp_trace_format *format;
    lp_error cause;
    const lp_status status = lp_trace_format_choose(stream, NULL, &format, &cause);
    if (status == LP_OK) return LP_OK;
    lp_cut_at(cause.message, "; --from"); /* This command has no such option. */
    return lp_fail(err, status,
                   "%s; give a recording, a trace, or an answer just as `--format json` writes it",
                   cause.message);
}

static lp_status load_side(lp_call *call, const char *path, lp_diff_side *side, lp_error *err)
{
    json_t *root = NULL;
    bool is_json = false;
    lp_status status = lp_stream_open(path, &call->peeked, err);
    if (status == LP_OK) status = starts_as_json(call->peeked, &is_json, err);
    if (status == LP_OK)
        status = is_json ? read_answer(call->peeked, &root, err) : require_trace(call->peeked, err);
    if (status == LP_OK && !is_json) status = model_input(call, path, &root, err);
    if (status == LP_OK)
        status =
            lp_diff_side_read(strcmp(path, "-") == 0 ? "standard input" : path, root, side, err);
    if (status == LP_OK && is_json &&
        (call->machine || call->settings.count || lp_call_has_region(call)))
        lp_call_warn(call, "%s is an answer already, so -c, --set and a region do not change it",
                     side->name);
    json_decref(root);
    lp_stream_close(call->peeked);
    call->peeked = NULL;
    return status;
}

/* A program that fails early looks fast, and must not pass for that. */
static void apply_gate(lp_call *call, lp_diff_work *own)
{
    const double rounding = 1e-12;
    const lp_diff *diff = &own->diff;
    const bool is_slower = diff->change > own->limit + rounding;
    own->verdict = is_slower            ? LP_GATE_FAILED
                   : diff->incomparable ? LP_GATE_UNDECIDED
                                        : LP_GATE_PASSED;
    call->result.exit_status = is_slower ? LP_EXIT_ABOVE_LIMIT : diff->incomparable != NULL;
    if (diff->low < own->limit && own->limit < diff->high)
        lp_call_warn(call,
                     "the limit of %g%% lies within the 95%% interval, from %+.1f%% to %+.1f%%, so "
                     "another sample might give another verdict",
                     100 * own->limit, 100 * diff->low, 100 * diff->high);
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_diff_work *own = call->own;
    for (int side = LP_BEFORE; side <= LP_AFTER; side++) {
        lp_status status = load_side(call, call->operands.items[side], &own->diff.sides[side], err);
        if (status != LP_OK) return status;
    }
    lp_diff_compare(&own->diff);
    lp_call_warn_all(call, &own->diff.warnings);
    if (lp_call_has(call, "fail-above")) apply_gate(call, own);
    return LP_OK;
}

static json_t *as_json(const lp_call *call)
{
    static const char *const verdicts[] = {[LP_GATE_PASSED] = "passed",
                                           [LP_GATE_FAILED] = "failed",
                                           [LP_GATE_UNDECIDED] = "undecided"};
    const lp_diff_work *own = call->own;
    json_t *root = lp_diff_json(&own->diff, own->rows);
    json_object_set_new(root, "fail_above", own->verdict ? json_real(own->limit) : json_null());
    json_object_set_new(root, "gate", lp_json_text(verdicts[own->verdict]));
    return root;
}

static lp_table *as_table(const lp_call *call)
{
    const lp_diff_work *own = call->own;
    return lp_diff_csv(&own->diff, own->rows);
}

static void release(void *own)
{
    lp_diff_release(&((lp_diff_work *)own)->diff);
}

const lp_command lp_diff_command = {
    .name = "diff",
    .topic = LP_TOPIC_ASK,
    .summary = "compare two answers or recordings by cause, function and line",
    .description = "Each side is the JSON of run, whatif, path, report or sim, or else a recording "
                   "or a trace, which is modelled "
                   "on its own machine unless -c names another. The baselines are compared, with "
                   "95% intervals where a side was sampled.\n"
                   "--fail-above makes it a gate. The exit status is then 3 if AFTER is slower by "
                   "more than that, and otherwise 1 if "
                   "a side was interrupted, or failed where the other did not.",
    .examples = "longpole diff before.mfir after.mfir\n"
                "longpole diff --fail-above 2% before.json after.json",
    .takes = LP_TAKES_MACHINE | LP_TAKES_THREADS | LP_TAKES_REGION | LP_TAKES_REPORT,
    .operands = "BEFORE AFTER",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .size = sizeof(lp_diff_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
