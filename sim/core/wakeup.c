/* Wake-up. A micro-op waits on the list of one producer that has not issued. Once all have, the
 * cycle of its operands is known, and it waits on a timing wheel for that. */
#include "sim/core/core.h"

static void enlist(lp_dynamic_uop **list, lp_dynamic_uop *uop)
{
    uop->next = *list;
    uop->link = list;
    if (uop->next) uop->next->link = &uop->next;
    *list = uop;
}

static void delist(lp_dynamic_uop *uop)
{
    *uop->link = uop->next;
    if (uop->next) uop->next->link = uop->link;
    uop->link = NULL;
}

static void flip_ready_bit(lp_core *core, const lp_dynamic_uop *uop)
{
    uint64_t index = uop->number & core->uop_mask;
    core->scheduler.ready[index / LP_WORD_BITS] ^= UINT64_C(1) << index % LP_WORD_BITS;
}

void lp_withdraw(lp_core *core, lp_dynamic_uop *uop)
{
    if (uop->link) delist(uop);
    if (uop->state != LP_UOP_READY) return;
    flip_ready_bit(core, uop);
    core->scheduler.ready_count--;
    uop->state = LP_UOP_WAITING;
}

static void make_ready(lp_core *core, lp_dynamic_uop *uop)
{
    uop->state = LP_UOP_READY;
    flip_ready_bit(core, uop);
    core->scheduler.ready_count++;
}

static void await_due_cycle(lp_core *core, lp_dynamic_uop *uop)
{
    /* A squash in the middle of waking others would pull their lists away, so it takes the wheel,
     * which the issue stage turns again. */
    if (uop->due <= core->now && uop->state == LP_UOP_WAITING) {
        make_ready(core, uop);
        return;
    }
    uop->due = LP_MAX(uop->due, core->now);
    if (uop->due == core->now) core->scheduler.squash_due = true;
    enlist(&core->scheduler.wheel[uop->due % LP_WHEEL_CYCLES], uop);
}

void lp_await_completion(lp_core *core, lp_dynamic_uop *uop)
{
    await_due_cycle(core, uop);
}

void lp_await_producers(lp_core *core, lp_dynamic_uop *uop)
{
    for (unsigned i = 0; i < uop->producer_count; i++) {
        uint64_t number = uop->number - uop->producers[i];
        bool is_late = uop->late_producers >> i & 1;
        if (is_late ? !lp_uop_is_kept(core, number) : !lp_uop_in_flight(core, number)) continue;
        lp_dynamic_uop *producer = lp_uop_at(core, number);
        if (producer->state != LP_UOP_ISSUED) {
            enlist(&producer->waiters, uop);
            return;
        }
        uop->due = LP_MAX(uop->due,
                          producer->due + (is_late ? core->model.sourced.added[LP_EDGE_DATA] : 0));
    }
    await_due_cycle(core, uop);
}

void lp_wake_consumers(lp_core *core, lp_dynamic_uop *producer)
{
    while (producer->waiters) {
        lp_dynamic_uop *consumer = producer->waiters;
        delist(consumer);
        lp_await_producers(core, consumer);
    }
}

void lp_wakeup_stage(lp_core *core)
{
    lp_dynamic_uop **list = &core->scheduler.wheel[core->now % LP_WHEEL_CYCLES];
    lp_dynamic_uop *oldest_event = NULL;
    do {
        if (oldest_event) {
            delist(oldest_event);
            (oldest_event->state == LP_UOP_EXECUTING ? lp_finish_execution
                                                     : lp_squash_after)(core, oldest_event);
            oldest_event = NULL;
        }
        for (lp_dynamic_uop *uop = *list, *next; uop; uop = next) {
            next = uop->next;
            if (uop->due > core->now) continue; /* In a later turn of the wheel. */
            if (uop->state == LP_UOP_WAITING) {
                delist(uop);
                make_ready(core, uop);
            } else if (!oldest_event || uop->number < oldest_event->number) {
                oldest_event = uop;
            }
        }
    } while (oldest_event);
    core->scheduler.squash_due = false;
}

void lp_wakeup_look_ahead(lp_core *core)
{
    uint64_t cycle = core->now + 1;
    uint64_t limit = LP_MIN(core->next_cycle, core->now + LP_WHEEL_CYCLES);
    while (cycle < limit && !core->scheduler.wheel[cycle % LP_WHEEL_CYCLES]) cycle++;
    core->next_cycle = cycle;
}
