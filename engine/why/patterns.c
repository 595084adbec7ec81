#include "engine/why/patterns.h"
#include "base/file.h"
#include "base/text.h"
#include "engine/why/chain_walk.h"
#include "engine/why/findings.h"

typedef struct {
    lp_why *why;
    lp_causal_walk *walk;
    uint32_t *numbers; /* By instruction, from the absent one, and topic: a pattern, from 1. */
    /* The latest miss, for as long as the walk follows data from it. */
    uint32_t miss_pattern;
    int64_t miss_cycles; /* 0 once they have been counted as chained. */
} collector;

static lp_pattern *pattern_of(collector *self, int64_t instruction, lp_time_topic topic)
{
    size_t site = lp_present(instruction) ? (size_t)instruction + 1 : 0;
    uint32_t *number = &self->numbers[site * LP_TIME_COUNT + topic];
    if (!*number) {
        LP_PUSH(self->why->patterns, (lp_pattern){.topic = topic, .instruction = instruction});
        *number = (uint32_t)self->why->patterns.count;
    }
    return &self->why->patterns.items[*number - 1];
}

/* A miss that gives another its address starts a chain, and counts for it if they share a line. */
static void note_miss(collector *self, lp_pattern *pattern, int64_t cycles)
{
    lp_pattern *patterns = self->why->patterns.items;
    lp_pattern *fed = self->miss_pattern ? &patterns[self->miss_pattern - 1] : NULL;
    const bool counts = fed && lp_on_same_line(self->why, fed->instruction, pattern->instruction);
    if (fed) fed->chained_cycles += self->miss_cycles;
    if (counts) pattern->chained_cycles += cycles;
    self->miss_pattern = (uint32_t)(pattern - patterns) + 1;
    self->miss_cycles = counts ? 0 : cycles;
}

/* The time of a denormal number is a micro-op that the machine adds to the multiply or divide. */
static void note_execution(const collector *self, lp_pattern *pattern, const lp_segment *segment)
{
    const int64_t op_class = LP_FLOW(self->walk->flows, segment->flow, op_class);
    const bool is_denormal = lp_present(segment->instruction) &&
                             lp_code_at(self->why->code, (uint32_t)segment->instruction)->flags &
                                 LP_INSTRUCTION_DENORMAL;
    if (is_denormal && (op_class == LP_OP_SYSTEM || op_class == LP_OP_VEC_ALU))
        pattern->denormal_cycles += segment->end - segment->begin;
    else if (op_class == LP_OP_SYSTEM || op_class == LP_OP_ATOMIC)
        pattern->serializing_cycles += segment->end - segment->begin;
}

/* Takes all the step's segments that have the topic of segment `first`: one instance. */
static void add_instance(collector *self, size_t first, lp_position from)
{
    const lp_causal_walk *walk = self->walk;
    const lp_segment *lead = &walk->segments[first];
    lp_time_topic topic = lp_topic_of(lead->cause);
    lp_pattern *pattern = pattern_of(self, lead->instruction, topic);
    int64_t cycles = 0;
    for (const lp_segment *segment = lead; segment < walk->segments + walk->count; segment++) {
        if (segment != lead && lp_topic_of(segment->cause) != topic) continue;
        cycles += segment->end - segment->begin;
        pattern->by_cause[segment->cause] += segment->end - segment->begin;
        if (segment->cause == LP_CAUSE_EXECUTE) note_execution(self, pattern, segment);
        if (lp_present(segment->blocker) &&
            LP_FLOW(walk->flows, segment->blocker, marks) & LP_MARK_WRONG_PATH)
            pattern->wrong_path_mshr_cycles += segment->end - segment->begin;
    }
    pattern->cycles += cycles;
    pattern->instances++;
    if (topic == LP_TIME_MEMORY) note_miss(self, pattern, cycles);
    if (pattern->earliest.cycles >= pattern->worst.cycles) pattern->worst = pattern->earliest;
    pattern->earliest = (lp_instance){cycles, lead->flow, from.flow, from.cycle, (int)from.stage};
}

static void add_step(collector *self, lp_position from)
{
    unsigned topics = 0;
    for (size_t i = 0; i < self->walk->count; i++) {
        unsigned topic = 1u << lp_topic_of(self->walk->segments[i].cause);
        if (!(topics & topic)) add_instance(self, i, from);
        topics |= topic;
    }
    if (!self->walk->followed_data) self->miss_pattern = 0;
}

static int by_cycles(const void *a, const void *b)
{
    const lp_pattern *first = a, *second = b;
    if (first->cycles != second->cycles) return first->cycles > second->cycles ? -1 : 1;
    if (first->topic != second->topic) return first->topic < second->topic ? -1 : 1;
    return first->instruction < second->instruction ? -1 : 1;
}

static bool warms_up(lp_time_topic topic)
{
    return topic == LP_TIME_ICACHE || topic == LP_TIME_BTB || topic == LP_TIME_BRANCH ||
           topic == LP_TIME_MEMORY;
}

void lp_why_add_patterns(lp_why *why, lp_causal_walk *walk, int64_t last)
{
    collector self = {why, walk,
                      .numbers = LP_NEW_ARRAY(uint32_t, (why->code->count + 1ul) * LP_TIME_COUNT)};
    lp_position from = {last, walk->facts->end_cycle, LP_WALK_COMMIT};
    int64_t steps = 0, passed = 0;
    for (lp_walk_from(walk, from, walk->facts->first_cycle); lp_walk_step(walk); from = walk->at) {
        add_step(&self, from);
        if (lp_present(from.flow)) passed = LP_MAX(passed, walk->facts->flow_count - from.flow + 1);
        if (!lp_timed_goes_on(walk->timed, "searching", passed, ++steps)) break;
    }
    free(self.numbers);
    if (why->patterns.count)
        qsort(why->patterns.items, why->patterns.count, sizeof(lp_pattern), by_cycles);
}

static bool began_in_first_run(const lp_why *why, const lp_pattern *pattern)
{
    if (!lp_present(pattern->instruction)) return false;
    return pattern->earliest.blamed - why->studies.first_flows[pattern->instruction] <
           lp_code_at(why->code, (uint32_t)pattern->instruction)->uop_count;
}

static bool is_in_loader(const lp_why *why, const lp_pattern *pattern)
{
    if (!lp_present(pattern->instruction)) return false;
    const char *module = lp_code_place(why->code, (uint32_t)pattern->instruction)->module;
    return module && (lp_starts_with(lp_path_name(module), "ld-linux") ||
                      lp_starts_with(lp_path_name(module), "ld-musl"));
}

void lp_why_total_patterns(lp_why *why)
{
    for (size_t i = 0; i < why->patterns.count; i++) {
        lp_pattern *pattern = &why->patterns.items[i];
        bool loads = is_in_loader(why, pattern);
        if (loads)
            pattern->start_up_cycles = pattern->cycles;
        else if (began_in_first_run(why, pattern))
            pattern->start_up_cycles = pattern->earliest.cycles;
        else if (pattern->earliest.cycles >= pattern->worst.cycles)
            pattern->worst = pattern->earliest;
        why->by_topic[pattern->topic] += pattern->cycles;
        if (loads || warms_up(pattern->topic)) why->cold_cycles += pattern->start_up_cycles;
    }
}

static lp_seen symptom_at(lp_walk_stage stage, const lp_pattern *pattern)
{
    if (stage <= LP_WALK_DISPATCH) return LP_SEEN_FETCH_STARVATION;
    if (stage == LP_WALK_ISSUE) return LP_SEEN_OPERAND_WAIT;
    bool is_access = pattern->topic == LP_TIME_MEMORY || pattern->by_cause[LP_CAUSE_SLOW_FORWARD];
    return is_access ? LP_SEEN_DATA_CACHE_STALL : LP_SEEN_EXECUTION;
}

lp_chain lp_pattern_worst_chain(const lp_pattern *pattern, lp_causal_walk *walk)
{
    if (!pattern->worst.cycles) return (lp_chain){0};
    lp_position from = {pattern->worst.flow, pattern->worst.end,
                        (lp_walk_stage)pattern->worst.stage};
    lp_walk_from(walk, from, walk->facts->first_cycle);
    lp_walk_step(walk);
    lp_chain chain =
        lp_chain_new(walk, symptom_at(from.stage, pattern), from.flow, walk->at.cycle, from.cycle);
    lp_chain_add_step(&chain, walk);
    return chain;
}
