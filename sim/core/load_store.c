/* Loads and the store queue: forwarding, memory order, and stores leaving for the cache. */
#include "sim/core/trace.h"

enum { WORD_BYTES = 8 };

static uint64_t first_word(uint64_t address)
{
    return address / WORD_BYTES;
}

static uint64_t word_count(uint64_t address, uint32_t bytes)
{
    return (address % WORD_BYTES + bytes + WORD_BYTES - 1) / WORD_BYTES;
}

static void count_in_filter(lp_store_queue *queue, const lp_sq_entry *store, int change)
{
    for (uint64_t i = 0; i < word_count(store->address, store->bytes); i++)
        queue->filter[(first_word(store->address) + i) % LP_STORE_FILTER] += change;
}

static bool passes_filter(const lp_store_queue *queue, uint64_t address, uint32_t bytes)
{
    for (uint64_t i = 0; i < word_count(address, bytes); i++)
        if (queue->filter[(first_word(address) + i) % LP_STORE_FILTER]) return true;
    return false;
}

/* An access of unknown size still touches its first byte. One of unknown address touches none. */
static uint32_t bytes_of(const lp_dynamic_uop *uop)
{
    return uop->address ? LP_MAX(uop->op->access_bytes, 1) : 0;
}

/* The youngest store in the queue that overlaps the load, or 0. */
static uint64_t find_store(const lp_core *core, const lp_dynamic_uop *load)
{
    uint32_t bytes = bytes_of(load);
    if (!passes_filter(&core->stores, load->address, bytes)) return 0;
    for (uint64_t number = core->stores.end; number-- > core->stores.first;) {
        const lp_sq_entry *store = lp_store_at(core, number);
        if (store->address < load->address + bytes && load->address < store->address + store->bytes)
            return number;
    }
    return 0;
}

static void depend_on_store(const lp_core *core, lp_dynamic_uop *load)
{
    const lp_sq_entry *store = lp_store_at(core, load->store);
    lp_add_producer(core, load, store->address_uop);
    if (store->data_uop != store->address_uop) lp_add_producer(core, load, store->data_uop);
}

static const lp_weights *forwarding_weights(const lp_core *core, const lp_dynamic_uop *load)
{
    return lp_edge_weights(&core->model, load->flow->site->weights, load->is_from_source);
}

void lp_dispatch_access(lp_core *core, lp_dynamic_uop *uop)
{
    lp_store_queue *queue = &core->stores;
    if (lp_op_is(uop->op, LP_LOADS)) {
        uop->store = lp_op_is(uop->op, LP_PREFETCHES) ? 0 : find_store(core, uop);
        uop->is_from_source = uop->store && lp_store_at(core, uop->store)->is_source;
        if (!forwarding_weights(core, uop)->has[LP_EDGE_STORE_FORWARD]) uop->store = 0;
        uop->next_store = queue->end;
        const lp_sq_entry *store = lp_store_at(core, uop->store);
        uop->is_covered = store->address <= uop->address &&
                          uop->address + bytes_of(uop) <= store->address + store->bytes;
        uop->is_renamed = lp_op_is(uop->op, LP_RENAMED) && store->renamed &&
                          store->address == uop->address && uop->is_covered;
    } else if (lp_op_is(uop->op, LP_OPENS_STORE)) {
        lp_sq_entry *store = lp_store_at(core, queue->end++);
        *store = (lp_sq_entry){.address = uop->address,
                               .address_uop = uop->number,
                               .data_uop = uop->number,
                               .leaves = LP_NEVER,
                               .bytes = bytes_of(uop),
                               .flow = uop->flow};
        store->renamed = lp_op_is(uop->op, LP_RENAMED);
        store->is_source = uop->flow->is_source;
        count_in_filter(queue, store, 1);
    } else {
        lp_store_at(core, queue->end - 1)->data_uop = uop->number;
    }
    if (lp_op_is(uop->op, LP_CLOSES_STORE)) lp_store_at(core, queue->end - 1)->marks = uop->marks;
}

static bool is_complete(const lp_core *core, uint64_t number)
{
    const lp_dynamic_uop *uop = lp_uop_at(core, number);
    return !lp_uop_in_flight(core, number) ||
           (uop->state == LP_UOP_ISSUED && uop->due <= core->now);
}

static bool passes_own_store(lp_core *core, lp_dynamic_uop *load)
{
    if (load->store < core->stores.uncommitted) return true;
    const lp_sq_entry *store = lp_store_at(core, load->store);
    bool has_address = is_complete(core, store->address_uop);
    if (has_address && is_complete(core, store->data_uop)) return true;
    lp_withdraw(core, load);
    load->producer_count = 0;
    if (has_address || lp_meets_late_store(load->flow)) {
        depend_on_store(core, load);
    } else {
        load->state = LP_UOP_VIOLATING;
        load->overtaken = load->store;
        lp_add_producer(core, load, store->address_uop);
    }
    lp_await_producers(core, load);
    return false;
}

static bool passes_older_stores(lp_core *core, lp_dynamic_uop *load)
{
    for (uint64_t number = load->next_store; number-- > core->stores.uncommitted;) {
        uint64_t address_uop = lp_store_at(core, number)->address_uop;
        if (is_complete(core, address_uop) ||
            !lp_minds_store(&core->supply, load->flow, lp_store_at(core, number)->flow))
            continue;
        lp_withdraw(core, load);
        load->producer_count = 0;
        lp_add_producer(core, load, address_uop);
        lp_await_producers(core, load);
        return false;
    }
    return true;
}

/* False, with the load on its way to a squash, if an older store to its block has no address yet.
 */
static bool passes_its_block(lp_core *core, lp_dynamic_uop *load)
{
    for (uint64_t number = load->next_store; number-- > core->stores.uncommitted;) {
        const lp_sq_entry *store = lp_store_at(core, number);
        if (is_complete(core, store->address_uop) ||
            !lp_share_a_block(&core->supply, load->address, bytes_of(load), store->address,
                              store->bytes))
            continue;
        lp_withdraw(core, load);
        load->producer_count = 0;
        load->state = LP_UOP_VIOLATING;
        load->overtaken = number;
        lp_add_producer(core, load, store->address_uop);
        lp_await_producers(core, load);
        return false;
    }
    return true;
}

bool lp_load_may_issue(lp_core *core, lp_dynamic_uop *load)
{
    bool checks_blocks =
        lp_checks_blocks(&core->supply, load->flow) && !lp_op_is(load->op, LP_PREFETCHES);
    return (checks_blocks || passes_own_store(core, load)) &&
           (!lp_minds_older_stores(&core->supply, load->flow) || passes_older_stores(core, load)) &&
           (!checks_blocks || (passes_its_block(core, load) && passes_own_store(core, load)));
}

static bool is_forwarded(const lp_core *core, const lp_dynamic_uop *load)
{
    return load->flow->site->weights->posted_stores ? load->store != 0
                                                    : load->store >= core->stores.first;
}

/* A request cannot be taken back, so one that a squash may cancel is made only when it can start.
 */
bool lp_wrong_path_load_may_issue(lp_core *core, lp_dynamic_uop *load)
{
    const lp_weights *weights = load->flow->site->weights;
    if (is_forwarded(core, load) || weights->ideal_memory || !weights->has[LP_EDGE_MSHR])
        return true;
    uint64_t cycle = lp_memory_system_accepts(&core->memory, load->address, core->now);
    if (cycle == core->now) return true;
    lp_withdraw(core, load);
    load->due = cycle;
    load->producer_count = 0;
    lp_await_producers(core, load);
    return false;
}

static uint32_t forwarding_cycles(const lp_core *core, const lp_dynamic_uop *load)
{
    const lp_weights *weights = forwarding_weights(core, load);
    if (load->is_renamed) return weights->added[LP_EDGE_STORE_FORWARD];
    uint32_t cycles = weights->forward_latency + load->op->extra_latency +
                      (load->is_covered ? 0 : weights->forward_fail_penalty);
    return lp_shrink(cycles, weights->keep[LP_EDGE_L1D], load->flow->execution);
}

/* Holds the unit for `cycles` once it is free, and returns the wait. */
static uint64_t wait_for_unit(lp_core *core, lp_load_unit unit, uint32_t cycles)
{
    uint64_t start = LP_MAX(core->now, core->scheduler.load_units[unit]);
    core->scheduler.load_units[unit] = start + cycles;
    return start - core->now;
}

/* What a load loses through where it lies: across two lines, or beside a store. */
static uint64_t address_delays(lp_core *core, const lp_dynamic_uop *load, bool forwarded)
{
    const lp_weights *weights = load->flow->site->weights;
    uint64_t cycles = 0;
    if (load->marks.flags & LP_SPLITS_LINE && weights->split_penalty)
        cycles += wait_for_unit(core, LP_SPLIT_UNIT, 1) + weights->split_penalty;
    if (!forwarded && load->marks.alias_back &&
        load->next_store >= core->stores.first + load->marks.alias_back)
        cycles += weights->alias_penalty;
    if (forwarded && weights->forward_fail_blocks && !load->is_covered)
        cycles += wait_for_unit(core, LP_FAILED_FORWARD_UNIT, forwarding_cycles(core, load));
    return cycles;
}

/* Settles when the load completes, and whether that is by forwarding or by waiting for its line. */
static uint64_t load_completion(lp_core *core, const lp_dynamic_uop *load, const lp_reply *reply,
                                lp_load_source *source)
{
    const lp_flow *flow = load->flow;
    uint32_t hit_cycles =
        flow->site->weights->latency[load->op->latency_row] + load->op->extra_latency;
    if (lp_op_is(load->op, LP_PREFETCHES))
        return core->now + lp_flow_latency(flow, LP_EDGE_L1D, hit_cycles);
    const bool is_ideal = flow->site->weights->ideal_memory;
    if (!is_ideal && core->machine->l1d_model == LP_MODEL_RECORDED && load->recorded_cycles) {
        hit_cycles = load->recorded_cycles;
    } else if ((!is_ideal || load->is_renamed) && is_forwarded(core, load)) {
        *source = LP_LOAD_FORWARDED;
        return core->now + forwarding_cycles(core, load);
    }
    uint64_t hit = reply->translated + lp_flow_latency(flow, LP_EDGE_L1D, hit_cycles);
    if (reply->arrival > hit) *source = LP_LOAD_WAITED;
    return LP_MAX(hit, reply->arrival);
}

uint64_t lp_issue_load(lp_core *core, lp_dynamic_uop *load)
{
    lp_demand demand = lp_flow_demand(load->flow, LP_ACCESS_LOAD, load->address, core->now);
    lp_reply reply = lp_memory_system_access(&core->memory, &demand);
    lp_load_source source = LP_LOAD_HIT;
    uint64_t complete = load_completion(core, load, &reply, &source);
    complete = lp_write_back(core, load,
                             complete + address_delays(core, load, source == LP_LOAD_FORWARDED));
    if (load->flow->depth) {
        core->counters.wrong_path_loads++;
        core->counters.wrong_path_misses += reply.level != LP_LEVEL_L1;
    } else {
        core->counters.forwarded_loads += source == LP_LOAD_FORWARDED;
    }
    LP_TRACE(core, lp_trace_load(core, load, &reply, source, complete));
    return complete;
}

void lp_commit_store(lp_core *core)
{
    lp_sq_entry *store = lp_store_at(core, core->stores.uncommitted++);
    lp_demand demand = lp_flow_demand(store->flow, LP_ACCESS_STORE, store->address, core->now);
    lp_reply reply = lp_memory_system_access(&core->memory, &demand);
    store->leaves = core->now + 1;
    if (demand.weights->has[LP_EDGE_STORE_DRAIN])
        store->leaves = LP_MAX(reply.translated + 1, reply.arrival);
    uint32_t gap = demand.weights->drain_gap[(store->marks.flags & LP_SECOND_IN_LINE) != 0];
    uint32_t conflict = store->marks.rivals >= demand.weights->conflict_lines
                            ? demand.weights->conflict_penalty
                            : 0;
    if (conflict || (store->marks.flags & LP_SPLITS_LINE && demand.weights->split_penalty)) gap = 1;
    if (gap) store->leaves = LP_MAX(store->leaves, core->stores.drained + gap);
    if (store->marks.flags & LP_SPLITS_LINE) store->leaves += demand.weights->split_drain;
    if (store->marks.flags & LP_SPLITS_PAGE) store->leaves += demand.weights->page_split_penalty;
    store->leaves += conflict;
    store->leaves = core->stores.drained = LP_MAX(store->leaves, core->stores.drained);
    LP_TRACE(core, lp_trace_store(core, store, &reply));
}

void lp_drain_stores(lp_core *core)
{
    lp_store_queue *queue = &core->stores;
    while (queue->first < queue->uncommitted &&
           lp_store_at(core, queue->first)->leaves <= core->now) {
        count_in_filter(queue, lp_store_at(core, queue->first++), -1);
        core->held[LP_RESOURCE_SQ]--;
    }
}

void lp_cancel_store(lp_core *core)
{
    count_in_filter(&core->stores, lp_store_at(core, --core->stores.end), -1);
}
