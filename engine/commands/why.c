/* longpole why: the findings of a timed recording, or the causal chain of one stall. */
#include "base/number.h"
#include "base/suggest.h"
#include "engine/call/model.h"
#include "engine/call/projection.h"
#include "engine/commands/explain.h"

static const lp_option options[] = {
    {LP_OPTION("symptom", TEXT, lp_why_work, symptom, "NAME",
               "explain its worst instance: iq_full, rob_full, rob_drain, data_cache_stall, "
               "fetch_starvation, operand_wait, dispatch_stall, commit_stall or execution")},
    {LP_OPTION("flow", COUNT, lp_why_work, flow, "ID", "explain this flow's longest wait")},
    {LP_OPTION("pc", TEXT, lp_why_work, pc, "ADDRESS", "explain this instruction's longest wait")},
    {LP_OPTION("cycle", COUNT, lp_why_work, cycle, "N", "explain what commit waits for then")},
    {LP_OPTION("all", FLAG, lp_why_work, all, NULL, "tell every finding, or every segment")},
    {LP_OPTION("no-projection", FLAG, lp_why_work, no_projection, NULL,
               "leave out the pass of the graph that projects each gain")},
    {0}};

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
    const lp_why_work *own = call->own;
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

static lp_status project(lp_call *call, lp_error *err)
{
    lp_why_work *own = call->own;
    const lp_scenario *baseline = &call->baseline.scenario;
    if (!call->machine && !call->baseline.is_of_input)
        lp_call_note(call, "%s names no machine, so gains are projected on %s; -c gives another",
                     call->input, baseline->machine.name);
    const lp_projection asked = {own->file, (uint64_t)own->why->cycles, &own->bottlenecks, 0,
                                 own->why};
    return lp_call_project(call, &asked, err);
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_why_work *own = call->own;
    lp_chain_seed seed;
    lp_status status = read_seed(call, &seed, err);
    if (status != LP_OK) return status;
    const bool is_seeded =
        lp_present(seed.flow) || lp_present(seed.cycle) || lp_present(seed.pc) || seed.symptom >= 0;
    const bool projects = !is_seeded && !own->no_projection;
    lp_call_watch_input(call);
    if (projects) status = lp_call_load_baseline(call, err);
    if (status == LP_OK) status = lp_call_open_timed(call, &own->file, err);
    if (status == LP_OK) status = lp_timed_open(own->file, &own->timed, err);
    if (status != LP_OK) return status;
    const uint64_t dropped = lp_timed_facts_of(own->timed)->dropped_events;
    if (dropped)
        lp_call_warn(call, "%s lacks %s events, so some causes may be wrong", call->input,
                     lp_grouped_text(dropped).text);
    if (is_seeded) return lp_chain_trace(own->timed, seed, &own->chain, err);
    status = lp_why_find(own->timed, &own->why, err);
    return status == LP_OK && projects ? project(call, err) : status;
}

static json_t *as_json(const lp_call *call)
{
    const lp_why_work *own = call->own;
    return own->why ? lp_why_json(own->why, &own->bottlenecks)
                    : lp_chain_json(&own->chain, lp_timed_facts_of(own->timed)->code);
}

static lp_table *as_table(const lp_call *call)
{
    const lp_why_work *own = call->own;
    return own->why ? lp_findings_table(own->why)
                    : lp_segments_table(&own->chain, lp_timed_facts_of(own->timed)->code);
}

static void release(void *work)
{
    lp_why_work *own = work;
    lp_chain_release(&own->chain);
    lp_bottlenecks_release(&own->bottlenecks);
    lp_why_free(own->why);
    lp_timed_close(own->timed);
    lp_mfir_close(own->file);
}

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
    .size = sizeof(lp_why_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
