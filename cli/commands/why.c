/* longpole why: the findings of a timed recording, or the causal chain of one stall. */
#include "cli/why/why.h"
#include "base/number.h"
#include "base/suggest.h"
#include "cli/workload.h"
#include "mfir/writer.h"

typedef struct {
    uint64_t flow, cycle;
    const char *pc, *symptom;
    bool all, no_projection;
} why_options;

static lp_status read_symptom(const char *word, int *symptom, lp_error *err)
{
    lp_text names = {0};
    for (int i = 0; i < LP_SEEN_COUNT; i++) {
        if (lp_same_name(word, lp_seen_terms[i].name)) *symptom = i;
        lp_text_printf(&names, "%s%s", i ? ", " : "", lp_seen_terms[i].name);
    }
    if (*symptom < 0)
        lp_fail(err, LP_BAD_USAGE, "--symptom %s is unknown; use one of %s", word, names.bytes);
    lp_text_free(&names);
    return *symptom < 0 ? LP_BAD_USAGE : LP_OK;
}

static lp_status read_seed(const lp_call *call, lp_chain_seed *seed, lp_error *err)
{
    const why_options *own = call->options;
    bool has_flow = lp_call_has(call, "flow"), has_cycle = lp_call_has(call, "cycle");
    if (has_flow + has_cycle + (own->pc != NULL) > 1 || (has_cycle && own->symptom))
        return lp_fail(err, LP_BAD_USAGE,
                       "give one of --flow, --pc and --cycle; --symptom may narrow the first two");
    uint64_t pc = (uint64_t)LP_ABSENT;
    if (own->pc && !lp_parse_count(own->pc, &pc))
        return lp_fail(err, LP_BAD_USAGE, "--pc %s is not an address such as 0x401a2c", own->pc);
    *seed = (lp_chain_seed){has_flow ? (int64_t)LP_MIN(own->flow, INT64_MAX) : LP_ABSENT,
                            has_cycle ? (int64_t)LP_MIN(own->cycle, INT64_MAX) : LP_ABSENT,
                            (int64_t)pc, -1};
    return own->symptom ? read_symptom(own->symptom, &seed->symptom, err) : LP_OK;
}

static lp_status explain_stall(const lp_call *call, lp_timed *timed, lp_chain_seed seed,
                               lp_report *report, lp_error *err)
{
    const why_options *own = call->options;
    const lp_code *code = lp_timed_facts_of(timed)->code;
    lp_chain chain;
    lp_status status = lp_chain_trace(timed, seed, &chain, err);
    if (status != LP_OK) return status;
    switch (report->format) {
    case LP_FORMAT_JSON: lp_report_json(report, lp_chain_json(&chain, code)); break;
    case LP_FORMAT_CSV: lp_report_table(report, lp_segments_table(&chain, code)); break;
    case LP_FORMAT_TABLE: lp_chain_show(report, &chain, code, own->all); break;
    }
    lp_chain_release(&chain);
    return LP_OK;
}

static lp_status project(const lp_call *call, lp_mfir_file *file, lp_why *why, lp_error *err)
{
    lp_scenario baseline;
    lp_status status = lp_call_recorded_baseline(call, file, &baseline, err);
    if (status == LP_UNSUPPORTED) {
        lp_warn("no gain is projected: %s", err->message);
        return LP_OK;
    }
    if (status != LP_OK) return status;
    if (!lp_call_has(call, "core") && !lp_mfir_property(file, LP_PROPERTY_MACHINE))
        lp_note("%s names no machine, so gains are projected on %s; -c gives another", call->input,
                baseline.machine.name);
    lp_progress progress = {.verb = "projecting", .unit = "instructions"};
    lp_graph_options options = lp_call_graph_options(call, &progress);
    status = lp_why_project(why, file, &baseline, &options, err);
    lp_progress_end(&progress);
    lp_scenario_release(&baseline);
    /* A recovered recording may have times for code that its flows do not reach. */
    if (status != LP_BAD_INPUT || !lp_mfir_facts(file)->warnings.texts.count) return status;
    lp_warn("no gain is projected: %s", err->message);
    return LP_OK;
}

static void write_findings(const lp_call *call, const lp_why *why, lp_report *report)
{
    const why_options *own = call->options;
    switch (report->format) {
    case LP_FORMAT_JSON: lp_report_json(report, lp_why_json(why)); break;
    case LP_FORMAT_CSV: lp_report_table(report, lp_findings_table(why)); break;
    case LP_FORMAT_TABLE:
        lp_report_heading(report, "%s: %s instructions in %s cycles, IPC %.2f", call->input,
                          lp_rounded_text((uint64_t)why->studies.instructions).text,
                          lp_rounded_text((uint64_t)why->cycles).text,
                          (double)why->studies.instructions / (double)LP_MAX(why->cycles, 1));
        lp_why_show(report, why, own->all);
        break;
    }
}

static lp_status explain_run(const lp_call *call, lp_mfir_file *file, lp_timed *timed,
                             lp_report *report, lp_error *err)
{
    const why_options *own = call->options;
    lp_why *why = NULL;
    lp_status status = lp_why_find(timed, &why, err);
    if (status == LP_OK && why->findings.count && !own->no_projection)
        status = project(call, file, why, err);
    if (status == LP_OK) write_findings(call, why, report);
    lp_why_free(why);
    return status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    const lp_input input = lp_call_input(call);
    lp_report report = {0};
    lp_mfir_file *file = NULL;
    lp_timed *timed = NULL;
    lp_chain_seed seed;
    lp_status status = read_seed(call, &seed, err);
    if (status == LP_OK) status = lp_report_open(call, &report, err);
    if (status == LP_OK) status = lp_input_open_timed(&input, &file, err);
    if (status == LP_OK) status = lp_timed_open(file, &timed, err);
    if (status == LP_OK) {
        lp_warn_of_recording(file);
        uint64_t dropped = lp_timed_facts_of(timed)->dropped_events;
        if (dropped)
            lp_warn("%s lacks %s events, so some causes may be wrong", call->input,
                    lp_grouped_text(dropped).text);
        bool seeded = lp_present(seed.flow) || lp_present(seed.cycle) || lp_present(seed.pc) ||
                      seed.symptom >= 0;
        status = seeded ? explain_stall(call, timed, seed, &report, err)
                        : explain_run(call, file, timed, &report, err);
    }
    lp_timed_close(timed);
    lp_mfir_close(file);
    return lp_report_close(&report, status, err);
}

static const lp_option options[] = {
    {LP_OPTION("symptom", TEXT, why_options, symptom, "NAME",
               "explain its worst instance: iq_full, rob_full, rob_drain, data_cache_stall, "
               "fetch_starvation, operand_wait, dispatch_stall, commit_stall or execution")},
    {LP_OPTION("flow", COUNT, why_options, flow, "ID", "explain this flow's longest wait")},
    {LP_OPTION("pc", TEXT, why_options, pc, "ADDRESS", "explain this instruction's longest wait")},
    {LP_OPTION("cycle", COUNT, why_options, cycle, "N", "explain what commit waits for then")},
    {LP_OPTION("all", FLAG, why_options, all, NULL, "tell every finding, or every segment")},
    {LP_OPTION("no-projection", FLAG, why_options, no_projection, NULL,
               "leave out the pass of the graph that projects each gain")},
    {0}};

const lp_command lp_why_command = {
    .name = "why",
    .topic = LP_TOPIC_EXPLAIN,
    .summary = "follow stalls back to their causes and source lines",
    .description = "Walks back through a cycle-level recording along whatever arrived last, and "
                   "reports what costs most, where, and what fixing it would gain. Gains are "
                   "projected on the recording's own machine, unless -c names another.",
    .examples = "longpole why run.mfir\n"
                "longpole why --symptom rob_drain run.mfir\n"
                "longpole why --pc 0x401a2c run.mfir",
    .takes = LP_TAKES_INPUT | LP_TAKES_MACHINE | LP_TAKES_THREADS | LP_TAKES_REPORT,
    .options = options,
    .options_size = sizeof(why_options),
    .run = run};
