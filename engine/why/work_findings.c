/* The findings of a run that does not stall, and is slow all the same: a dependence chain, a busy
 * port, taken branches, or a width that is used up. */
#include "base/number.h"
#include "engine/why/findings.h"

/* Percentages. A topic with the first of the cycles is worth a lane, and a line with the second of
 * its topic's is named. */
enum { TOPIC_PERCENT = 5, LINE_PERCENT = 5 };

/* A finding at the first of `lines`, with a first sentence that counts the `events` in them. NULL
 * if they cost too little. */
static lp_finding *add_at_lines(lp_why *why, lp_causal_walk *walk, lp_finding_kind kind,
                                const lp_line_groups *lines, const char *events, const char *advice)
{
    size_t count;
    const lp_line_group all = lp_rest_of(lines, &count);
    if (!lp_costs(why, &all.sum, TOPIC_PERCENT)) return NULL;
    lp_text text = {0};
    lp_text_printf(&text, "%s %s, for %.1f cycles each. %s",
                   lp_grouped_text((uint64_t)all.sum.instances).text, events,
                   (double)all.sum.cycles / (double)all.sum.instances, advice);
    lp_finding *finding =
        lp_add_finding(why, walk, kind, all.sum.cycles, all.top->instruction, NULL, &text);
    for (size_t i = 1;
         i < count && lp_percent(lines->items[i].sum.cycles, all.sum.cycles) >= LINE_PERCENT; i++)
        lp_add_place(finding, lines->items[i].top->instruction);
    lp_add_last_resort(finding, "lift all such limits together, since another is just as tight",
                       "remove = data, port, taken_branch, bubble, fetch_width, dispatch_width, "
                       "commit_width");
    return finding;
}

/* Of the micro-op that was held up longest there. It may be absent. */
static int64_t class_of(lp_causal_walk *walk, const lp_line_group *line)
{
    const int64_t flow = line->top->worst.blamed;
    return flow > 0 ? LP_FLOW(walk->flows, flow, op_class) : LP_ABSENT;
}

static void add_chain(lp_why *why, lp_causal_walk *walk)
{
    lp_line_groups all = lp_group_by_line(why, 1U << LP_TIME_EXECUTE);
    for (size_t i = 0; i < all.count; i++) { /* Those have a finding of their own. */
        lp_pattern *sum = &all.items[i].sum;
        sum->cycles -= LP_MIN(sum->by_cause[LP_CAUSE_SLOW_FORWARD] + sum->denormal_cycles +
                                  sum->serializing_cycles,
                              sum->cycles);
    }
    lp_line_groups lines = lp_lines_of_worst_function(why, &all);
    size_t count;
    const lp_pattern sum = lp_rest_of(&lines, &count).sum;
    const bool through_memory = lp_cause_percent(&sum, LP_CAUSE_FORWARD, LP_CAUSE_FORWARD) >= 25;
    const char *advice =
        through_memory ? "The chain runs through memory, from a store to a load of the same place."
        : lp_cause_percent(&sum, LP_CAUSE_LOAD, LP_CAUSE_LOAD) >= 50
            ? "Most of that is loads that hit, each of which needs the one before for its address."
            : "Their latencies add up, however many ports are free.";
    lp_finding *finding =
        add_at_lines(why, walk, LP_FOUND_CHAIN, &lines, "operations run one after another", advice);
    if (finding) {
        lp_add_remedy_among(
            why, finding, LP_BY_PROGRAMMER,
            through_memory ? "break this chain, or keep its value in a register"
                           : "break this chain, as with several accumulators or two items at once",
            through_memory ? "remove = data, store_forward" : "remove = data");
        const int64_t op_class = class_of(walk, lines.items);
        if (op_class >= LP_OP_FP_ADD && op_class <= LP_OP_FP_FMA)
            lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                                "vectorize it too, which at best frees its ports and its slots",
                                "remove = data, port, fetch_width, dispatch_width, commit_width");
        lp_add_remedy_there(why, finding, LP_BY_ARCHITECT, "halve these latencies",
                            "edit = faster\nfaster.by = 50%");
    }
    free(all.items);
    free(lines.items);
}

static void add_port(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines)
{
    const lp_line_group *top = lines->items;
    const bool stores = lp_cause_percent(&top->sum, LP_CAUSE_STORE, LP_CAUSE_STORE) >= 50;
    lp_finding *finding =
        add_at_lines(why, walk, LP_FOUND_PORT, lines, "operations are ready and wait their turn",
                     stores ? "Stores enter the cache more slowly than the program makes them."
                            : "The ports that can run them are taken by older ones.");
    if (!finding) return;
    lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                        stores ? "write with fewer and wider stores"
                               : "use fewer such operations, or ones that other ports can run",
                        stores ? "remove = store_rate, port" : "remove = port");
    const int64_t op_class = class_of(walk, top);
    if (stores || op_class <= LP_OP_NOP || op_class >= LP_OP_CLASS_COUNT) return;
    char *keys = lp_format("units.%s = 2x", lp_op_class_name((lp_op_class)op_class));
    lp_add_remedy(finding, LP_BY_ARCHITECT, "double the ports of this class", keys);
    free(keys);
}

static void add_taken_branches(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines)
{
    lp_finding *finding =
        add_at_lines(why, walk, LP_FOUND_TAKEN_BRANCHES, lines, "taken branches hold up fetch",
                     "They are predicted right, but the front end follows only so many a cycle.");
    if (!finding) return;
    lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER,
                        "inline these calls, unroll this loop, or let the usual case fall through",
                        "remove = taken_branch, bubble");
    lp_add_remedy(finding, LP_BY_ARCHITECT, "follow twice the taken branches a cycle",
                  "core.taken_branches = 2x");
}

static void add_fetch_width(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines)
{
    lp_finding *finding =
        add_at_lines(why, walk, LP_FOUND_FETCH_WIDTH, lines, "groups are fetched one after another",
                     "The back end could take more than fetch and decode give it.");
    if (finding)
        lp_add_remedy(finding, LP_BY_ARCHITECT, "double the width of the front end",
                      "core.fetch_width = 2x\ncore.fetch_blocks = 2x\ncore.decode_width = 2x");
}

/* Where fetch is as wide as dispatch, the walk may meet either limit, and only the graph can tell a
 * full core from a starved one. Until it has, the finding has the cycles that no other could. */
static void add_width(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines)
{
    lp_finding *finding =
        add_at_lines(why, walk, LP_FOUND_WIDTH, lines, "full groups follow one another",
                     "Here the core runs at its full width, which only fewer instructions or a "
                     "wider core can help.");
    if (!finding) return;
    finding->cycles = LP_MIN(finding->cycles, why->by_topic[LP_TIME_WIDTH]);
    lp_add_remedy(finding, LP_BY_ARCHITECT, "double the width", "core.scaled_width = 2x");
}

void lp_add_work_findings(lp_why *why, lp_causal_walk *walk)
{
    static const struct {
        unsigned topics;
        void (*add)(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines);
    } limits[] = {{1U << LP_TIME_PORT, add_port},
                  {1U << LP_TIME_TAKEN, add_taken_branches},
                  {1U << LP_TIME_FRONT_END, add_fetch_width},
                  {1U << LP_TIME_WIDTH | 1U << LP_TIME_FRONT_END | 1U << LP_TIME_TAKEN, add_width}};
    add_chain(why, walk);
    for (size_t i = 0; i < LP_COUNT_OF(limits); i++) {
        lp_line_groups lines = lp_group_by_line(why, limits[i].topics);
        if (lines.count) limits[i].add(why, walk, &lines);
        free(lines.items);
    }
}
