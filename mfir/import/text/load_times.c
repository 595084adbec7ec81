#include "mfir/import/text/load_times.h"
#include "base/alloc.h"
#include <assert.h>

/* A wait of this length may be for a port, or for a turn to commit, and so proves nothing. */
enum { CONTENTION_CYCLES = 2, SLOWEST_HIT_CYCLES = 10 };

static lp_awaited_op *op_at(lp_load_times *times, uint64_t number)
{
    return &times->ops[number % LP_LOAD_LOOKAHEAD];
}

static void note_least(int64_t *least_plus_one, int64_t cycles)
{
    if (!*least_plus_one || cycles < *least_plus_one) *least_plus_one = cycles + 1;
}

static size_t find_producers(lp_load_times *times, const lp_operation *operation,
                             lp_awaited_op **producers)
{
    const lp_registers *read[] = {&operation->sources, &operation->data};
    size_t count = 0;
    for (size_t list = 0; list < LP_COUNT_OF(read); list++)
        for (unsigned i = 0; i < read[list]->count; i++) {
            const uint64_t writer = times->writers[read[list]->items[i]];
            if (writer > times->taken) producers[count++] = op_at(times, writer);
        }
    return count;
}

/* Of several loads, one that could have hit explains the wait. Otherwise each may be the cause. */
static void bound_producers(lp_awaited_op *const *producers, size_t count, lp_stage_times consumer)
{
    int64_t otherwise_ready = consumer.dispatch, last_load = LP_ABSENT;
    for (size_t i = 0; i < count; i++) {
        otherwise_ready =
            LP_MAX(otherwise_ready, producers[i]->is_load ? LP_ABSENT : producers[i]->at.complete);
        last_load = LP_MAX(last_load, producers[i]->is_load ? producers[i]->at.issue : LP_ABSENT);
    }
    const bool waited = consumer.issue > otherwise_ready + CONTENTION_CYCLES;
    for (size_t i = 0; i < count; i++) {
        lp_awaited_op *load = producers[i];
        if (!load->is_load || consumer.issue <= load->at.issue || consumer.issue > load->first_use)
            continue;
        const bool is_cause = waited && (load->at.issue == last_load ||
                                         consumer.issue > last_load + SLOWEST_HIT_CYCLES);
        load->held_consumer =
            is_cause || (load->held_consumer && consumer.issue == load->first_use);
        load->first_use = consumer.issue;
    }
}

void lp_load_times_add(lp_load_times *times, const lp_operation *operation, lp_stage_times at)
{
    assert(times->added - times->taken < LP_LOAD_LOOKAHEAD);
    lp_awaited_op *op = op_at(times, ++times->added);
    *op = (lp_awaited_op){.at = at, .first_use = INT64_MAX};
    if (!lp_present(at.commit)) return;
    op->is_load = operation->op_class == LP_OP_LOAD && lp_present(at.issue);
    op->held_commit = at.commit > times->last_commit + CONTENTION_CYCLES;
    times->last_commit = at.commit;
    if (!op->is_load && lp_present(at.complete) && at.complete <= at.commit)
        note_least(&times->commit_cycles, at.commit - at.complete);
    lp_awaited_op *producers[2 * LP_MAX_LISTED_REGISTERS];
    if (lp_present(at.issue))
        bound_producers(producers, find_producers(times, operation, producers), at);
    /* A stepped base register does not wait for the data. */
    for (unsigned i = 0; i < operation->dests.count; i++) {
        const lp_reg written = operation->dests.items[i];
        times->writers[written] = written == operation->updated_base ? 0 : times->added;
    }
    times->writers[operation->updated_base] = 0;
}

lp_load_time lp_load_times_take(lp_load_times *times)
{
    assert(times->taken < times->added);
    const lp_awaited_op *load = op_at(times, ++times->taken);
    if (!load->is_load) return (lp_load_time){LP_ABSENT, 0};
    const int64_t issue = load->at.issue,
                  by_commit = load->at.commit - LP_MAX(times->commit_cycles - 1, 0);
    const int64_t bound = LP_MAX(LP_MIN(load->first_use, by_commit), issue + 1);
    const int64_t stated = LP_MIN(load->at.complete, bound);
    int64_t arrival = bound;
    if (load->held_commit || (load->held_consumer && load->first_use <= by_commit)) {
        note_least(&times->hit_cycles, bound - issue);
    } else if (stated > issue + SLOWEST_HIT_CYCLES) {
        arrival = stated; /* Other cores than gem5 give the time of the data. */
    } else {
        const int64_t hit = times->hit_cycles ? times->hit_cycles - 1 : SLOWEST_HIT_CYCLES;
        return (lp_load_time){LP_MIN(bound, issue + LP_MIN(hit, SLOWEST_HIT_CYCLES)), 0};
    }
    return (lp_load_time){arrival, (uint16_t)LP_MIN(arrival - issue, UINT16_MAX)};
}
