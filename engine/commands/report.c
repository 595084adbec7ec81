/* longpole report: every analysis of one execution, as one page. */
#include "engine/data/answers.h"
#include "engine/report_page/report_page.h"
#include <string.h>

typedef struct {
    bool no_source;

    lp_report_contents contents;
    json_t *data; /* NULL for CSV. */
} report_work;

static const lp_option options[] = {{LP_OPTION("no-source", FLAG, report_work, no_source, NULL,
                                               "quote no source code in the page")},
                                    {0}};

static void tell_of_gaps(const lp_call *call, const lp_report_contents *contents)
{
    static const struct {
        const char *part, *words;
    } parts[] = {{"scenarios", "scenarios"},
                 {"timed", "findings or top-down analysis"},
                 {"fixes", "gains for its findings"},
                 {"character", "characterization"},
                 {"sweeps", "sweeps"},
                 {"verification", "complete verification"}};
    for (size_t i = 0; i < LP_COUNT_OF(parts); i++) {
        const char *reason = json_string_value(json_object_get(contents->gaps, parts[i].part));
        if (reason) lp_call_note(call, "the report has no %s: %s", parts[i].words, reason);
    }
}

static lp_status json_with_sources(const lp_call *call, const lp_report_contents *contents,
                                   json_t **out, lp_error *err)
{
    lp_input input = lp_workload_input(&call->workload);
    input.watch = NULL; /* What was found before a cancel is still written. */
    lp_mfir_file *functional = NULL;
    lp_status status = LP_OK;
    if (!contents->recording &&
        strcmp(contents->scenarios.answers->source->facts.format, "mfir") == 0)
        status = lp_input_open_file(&input, &functional, err);
    lp_quoting quoting = {.trust = {.is_live = call->program != NULL,
                                    .recording = functional ? functional : contents->recording,
                                    .folders = call->sources.items,
                                    .folder_count = call->sources.count}};
    if (status == LP_OK) status = lp_report_contents_json(call, contents, &quoting, out, err);
    const size_t withheld = quoting.withheld.texts.count;
    if (withheld)
        lp_call_note(
            call,
            "%s%s not quoted: the input does not show that this is the source it was recorded "
            "from. If it is, name its folder with --source DIR",
            quoting.withheld.texts.items[0], withheld > 1 ? " and other files are" : " is");
    lp_names_free(&quoting.withheld);
    lp_mfir_close(functional);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    report_work *own = call->own;
    const lp_report_contents *contents = &own->contents;
    lp_status status = lp_report_contents_gather(call, &own->contents, err);
    if (status != LP_OK) return status;
    if (!contents->scenarios.answers && !contents->tma)
        return lp_fail(err, LP_UNSUPPORTED, "%s has no instructions to report on", call->input);
    if (!contents->scenarios.answers && call->format == LP_FORMAT_CSV)
        return lp_fail(err, LP_UNSUPPORTED, "%s has no flows to model", call->input);
    tell_of_gaps(call, contents);
    if (call->format == LP_FORMAT_CSV) return LP_OK;
    return own->no_source ? lp_report_contents_json(call, contents, NULL, &own->data, err)
                          : json_with_sources(call, contents, &own->data, err);
}

static json_t *as_json(const lp_call *call)
{
    return json_incref(((report_work *)call->own)->data);
}

static lp_table *as_table(const lp_call *call)
{
    return lp_answers_csv(((report_work *)call->own)->contents.scenarios.answers);
}

static void release(void *work)
{
    report_work *own = work;
    json_decref(own->data);
    lp_report_contents_release(&own->contents);
}

const lp_command lp_report_command = {
    .name = "report",
    .topic = LP_TOPIC_EXPLAIN,
    .summary = "put findings, scenarios and annotated source on one HTML page",
    .description =
        "The page is one file that works offline. A program or a cycle-level recording fills all "
        "of it. A functional recording or a trace without times has no findings, top-down tree "
        "or timeline. A recording is modelled on its own machine, unless -c names "
        "another.\n"
        "Without -s, it asks the usual questions and sweeps the main resources. --format json "
        "writes the page's data in its place, and --format csv the scenarios.",
    .examples = "longpole report -o run.html run.mfir\n"
                "longpole report --verify -o xz.html --skip 20M --count 1M -- xz -c data.tar",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_VERIFY | LP_TAKES_MODEL | LP_TAKES_REGION |
             LP_TAKES_WORKLOAD | LP_TAKES_FORMAT | LP_NEEDS_OUTPUT | LP_MAKES_PAGE |
             LP_QUOTES_SOURCE,
    .options = options,
    .size = sizeof(report_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
