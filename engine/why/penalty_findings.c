/* The findings about what a core charges extra for: denormal numbers, atomics, and accesses that
 * alias or are split. A recording shows the first two. The others look like any slow access, so
 * they are only suspected here, and the graph decides (remedies.c). */
#include "engine/why/findings.h"

enum { LINE_PERCENT = 3, LINES_A_KIND = 3 };

static int64_t denormal_cycles(const lp_pattern *sum)
{
    return sum->denormal_cycles;
}

static int64_t serializing_cycles(const lp_pattern *sum)
{
    return sum->serializing_cycles;
}

static int64_t access_cycles(const lp_pattern *sum)
{
    return (int64_t)((double)sum->cycles *
                     lp_cause_percent(sum, LP_CAUSE_LOAD, LP_CAUSE_DRAM_RETURN) / 100);
}

typedef struct {
    lp_finding_kind kind;
    int64_t (*cycles_of)(const lp_pattern *sum);
    const char *explanation, *action, *edit;
} penalty;

static const penalty penalties[] = {
    {LP_FOUND_DENORMAL, denormal_cycles,
     "An operand or the result is too near zero for the usual format, and the core needs extra "
     "steps for it.",
     "set flush-to-zero and denormals-are-zero, or keep these values away from zero",
     "remove = denormal, serialize"},
    {LP_FOUND_SERIALIZING, serializing_cycles,
     "It takes many cycles even when no other thread contends, and the next one cannot overlap it.",
     "do this less often, as by working on a private copy and publishing it once",
     "remove = serialize"},
    {LP_FOUND_ALIAS, access_cycles,
     "Such addresses share a set of the L1 cache, so stores push out each other's lines, and a "
     "load is mistaken for one that needs an earlier store.",
     "pad these rows or arrays, so that they are no multiple of 4 KiB apart", "remove = alias"},
    {LP_FOUND_SPLIT, access_cycles, "The cache serves each such access in two parts.",
     "align this data to the size of its accesses", "remove = split"}};

static void add_findings(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines,
                         const penalty *paid)
{
    for (size_t i = 0, added = 0; i < lines->count && added < LINES_A_KIND; i++) {
        const lp_line_group *line = &lines->items[i];
        const lp_pattern part = {.cycles = paid->cycles_of(&line->sum),
                                 .instances = line->sum.instances};
        if (!part.cycles || !lp_costs(why, &part, LINE_PERCENT)) continue;
        lp_text text = {0};
        lp_text_add(&text, paid->explanation);
        lp_finding *finding =
            lp_add_finding(why, walk, paid->kind, part.cycles, line->top->instruction, NULL, &text);
        lp_add_remedy_there(why, finding, LP_BY_PROGRAMMER, paid->action, paid->edit);
        added++;
    }
}

void lp_add_penalty_findings(lp_why *why, lp_causal_walk *walk)
{
    lp_line_groups lines =
        lp_group_by_line(why, 1U << LP_TIME_EXECUTE | 1U << LP_TIME_PORT | 1U << LP_TIME_MEMORY);
    for (size_t i = 0; i < LP_COUNT_OF(penalties); i++)
        add_findings(why, walk, &lines, &penalties[i]);
    free(lines.items);
}
