#include "engine/slack.h"
#include "graph/explicit.h"

enum { WINDOWS = 8, WINDOW_UOPS = 8192 };

typedef struct {
    lp_explicit *graphs[WINDOWS];
    uint64_t first_flows[WINDOWS];
    size_t count;
} windows;

typedef struct {
    uint32_t id;
    uint64_t slack;
} execution;

typedef LP_ARRAY(execution) executions;

static windows spread_windows(uint64_t instructions)
{
    windows spread = {.count = LP_MIN(LP_MAX(instructions / WINDOW_UOPS, 1), (uint64_t)WINDOWS)};
    for (size_t w = 0; w < spread.count; w++) {
        uint64_t stretch = instructions / spread.count;
        spread.first_flows[w] = w * stretch + (stretch - LP_MIN(stretch, WINDOW_UOPS)) / 2;
        spread.graphs[w] = lp_explicit_new(spread.first_flows[w], WINDOW_UOPS);
    }
    return spread;
}

static void receive(void *context, const lp_sink_uop *uop)
{
    const windows *spread = context;
    size_t w = spread->count - 1;
    while (w && uop->flow < spread->first_flows[w]) w--;
    lp_graph_sink sink = lp_explicit_sink(spread->graphs[w]);
    sink.receive(sink.context, uop);
}

static void restart(void *context)
{
    const windows *spread = context;
    for (size_t w = 0; w < spread->count; w++) {
        lp_graph_sink sink = lp_explicit_sink(spread->graphs[w]);
        sink.restart(sink.context);
    }
}

/* An instruction's slack is that of its tightest micro-op. */
static lp_status add_executions(const lp_explicit *graph, size_t rob, executions *all,
                                lp_error *err)
{
    size_t count = lp_explicit_count(graph);
    uint64_t *slack = NULL;
    if (!count) return LP_OK;
    lp_status status = lp_explicit_slack(graph, &slack, err);
    if (status != LP_OK) return status;
    /* The last micro-ops of a window have lost their consumers, and would seem to have time. */
    if (lp_explicit_full(graph)) count -= LP_MIN(rob, count / 2);
    for (size_t i = 0; i < count; i++) {
        const lp_sink_uop *uop = lp_explicit_uop(graph, i);
        if (!i || uop->flow != lp_explicit_uop(graph, i - 1)->flow)
            LP_PUSH(*all, (execution){uop->instruction, slack[i]});
        execution *last = &all->items[all->count - 1];
        last->slack = LP_MIN(last->slack, slack[i]);
    }
    free(slack);
    return LP_OK;
}

static int by_instruction_and_slack(const void *a, const void *b)
{
    const execution *first = a, *second = b;
    if (first->id != second->id) return first->id < second->id ? -1 : 1;
    return (first->slack > second->slack) - (first->slack < second->slack);
}

static int by_executions(const void *a, const void *b)
{
    const lp_instruction_slack *first = a, *second = b;
    if (first->executions != second->executions)
        return first->executions > second->executions ? -1 : 1;
    return first->id < second->id ? -1 : 1;
}

static lp_slack summarize(executions *all)
{
    lp_slack slack = {.executions = all->count};
    if (!all->count) return slack;
    qsort(all->items, all->count, sizeof *all->items, by_instruction_and_slack);
    for (size_t begin = 0, end = 0; begin < all->count; begin = end) {
        const execution *run = &all->items[begin];
        lp_instruction_slack row = {.id = run->id, .least = run->slack};
        for (; end < all->count && all->items[end].id == row.id; end++)
            row.critical += !all->items[end].slack;
        row.executions = end - begin;
        row.median = run[row.executions / 2].slack;
        row.most = run[row.executions - 1].slack;
        LP_PUSH(slack.instructions, row);
    }
    qsort(slack.instructions.items, slack.instructions.count, sizeof(lp_instruction_slack),
          by_executions);
    return slack;
}

lp_status lp_measure_slack(lp_workload *workload, const lp_answers *first,
                           const lp_graph_options *options, lp_slack *slack, lp_error *err)
{
    const lp_scenario *baseline = first->items->scenario;
    windows spread = spread_windows(lp_timed_instructions(first->graph));
    lp_graph_options observed = *options;
    observed.sink = &(lp_graph_sink){.receive = receive, .context = &spread, .restart = restart};
    observed.sink_lane = 0;
    lp_scenario_set *set = lp_scenario_set_new(baseline);
    lp_answers *answers = NULL;
    lp_status status = lp_answer_whole(workload, set, &observed, &answers, err);
    lp_answers_free(answers);
    lp_scenario_set_free(set);

    executions all = {0};
    for (size_t w = 0; w < spread.count; w++) {
        if (status == LP_OK)
            status = add_executions(spread.graphs[w], baseline->machine.core_rob, &all, err);
        lp_explicit_free(spread.graphs[w]);
    }
    if (status == LP_OK) *slack = summarize(&all);
    free(all.items);
    return status;
}
