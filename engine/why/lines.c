/* Patterns, gathered by source line. */
#include "base/hash.h"
#include "engine/why/findings.h"

enum { LEAST_INSTANCES = 8 };

void lp_add_to_sum(lp_pattern *sum, const lp_pattern *added)
{
    const int64_t warm = added->cycles - added->start_up_cycles;
    sum->cycles += warm;
    sum->instances += added->instances - (added->start_up_cycles > 0);
    sum->chained_cycles += added->chained_cycles;
    sum->wrong_path_mshr_cycles += LP_MIN(added->wrong_path_mshr_cycles, warm);
    sum->denormal_cycles += LP_MIN(added->denormal_cycles, warm);
    sum->serializing_cycles += LP_MIN(added->serializing_cycles, warm);
    for (size_t i = 0; i < LP_CAUSE_COUNT; i++) sum->by_cause[i] += added->by_cause[i];
}

static uint64_t line_key(const lp_why *why, int64_t instruction)
{
    lp_spot spot = lp_spot_of(why->code, instruction);
    return spot.file && spot.line ? lp_mix((uintptr_t)spot.file) + spot.line : spot.pc;
}

bool lp_on_same_line(const lp_why *why, int64_t instruction, int64_t other)
{
    return line_key(why, instruction) == line_key(why, other);
}

static int by_cycles(const void *a, const void *b)
{
    const lp_line_group *first = a, *second = b;
    if (first->sum.cycles != second->sum.cycles)
        return first->sum.cycles > second->sum.cycles ? -1 : 1;
    return first->top < second->top ? -1 : 1;
}

lp_line_groups lp_group_by_line(const lp_why *why, unsigned topics)
{
    lp_line_groups groups = {0};
    lp_map numbers = {0};
    for (size_t i = 0; i < why->patterns.count; i++) {
        const lp_pattern *pattern = &why->patterns.items[i];
        if (!(topics >> pattern->topic & 1) || pattern->cycles == pattern->start_up_cycles)
            continue;
        uint64_t *number = lp_map_at(&numbers, line_key(why, pattern->instruction));
        if (!*number) {
            LP_PUSH(groups, (lp_line_group){.top = pattern});
            *number = groups.count;
        }
        lp_add_to_sum(&groups.items[*number - 1].sum, pattern);
    }
    lp_map_free(&numbers);
    if (groups.count) qsort(groups.items, groups.count, sizeof *groups.items, by_cycles);
    return groups;
}

lp_line_group lp_rest_of(const lp_line_groups *lines, size_t *count)
{
    lp_line_group rest = {0};
    *count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        if (lines->items[i].has_finding) continue;
        if (!(*count)++) rest.top = lines->items[i].top;
        lp_add_to_sum(&rest.sum, &lines->items[i].sum);
    }
    return rest;
}

/* Inlined code counts for the function that it is part of. */
static uint64_t function_key(const lp_why *why, const lp_line_group *line)
{
    const int64_t instruction = line->top->instruction;
    return lp_present(instruction) ? lp_code_place(why->code, (uint32_t)instruction)->function_pc
                                   : 0;
}

lp_line_groups lp_lines_of_worst_function(const lp_why *why, const lp_line_groups *lines)
{
    lp_map cycles = {0};
    uint64_t worst = 0, most = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const uint64_t function = function_key(why, &lines->items[i]);
        const uint64_t sum = *lp_map_at(&cycles, function) += (uint64_t)lines->items[i].sum.cycles;
        if (sum <= most) continue;
        most = sum;
        worst = function;
    }
    lp_map_free(&cycles);
    lp_line_groups own = {0};
    for (size_t i = 0; i < lines->count; i++)
        if (function_key(why, &lines->items[i]) == worst) LP_PUSH(own, lines->items[i]);
    return own;
}

bool lp_costs(const lp_why *why, const lp_pattern *sum, int percent)
{
    int64_t warm = LP_MAX(why->cycles - why->cold_cycles, why->cycles / 4);
    return sum->instances >= LEAST_INSTANCES && sum->cycles * 100 >= warm * percent;
}

double lp_cause_percent(const lp_pattern *sum, lp_cause first, lp_cause last)
{
    int64_t part = 0, whole = 0;
    for (lp_cause cause = 0; cause < LP_CAUSE_COUNT; cause++) {
        whole += sum->by_cause[cause];
        if (cause >= first && cause <= last) part += sum->by_cause[cause];
    }
    return lp_percent(part, whole);
}
