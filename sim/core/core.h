/* sim/core/core.h: the state of one simulated core, which its stages share.
 *
 * Flows and slots are numbered in fetch order, wrong path included, and live in two rings. Cursors
 * divide the slots among the real queues:
 *
 *     committed --ROB-- dispatched --fetch queue-- fetched --FTQ-- ... --to replay-- supplied
 *
 * A squash moves cursors back. After a misprediction the ring is cut too, and its numbers are used
 * again. A flow's `end` is past its last slot, and a macro-fused slot belongs to the second of its
 * pair. Micro-op k of slot s has the number LP_SLOT_OPS * s + k, and 0 names none. */
#ifndef LP_SIM_CORE_CORE_H
#define LP_SIM_CORE_CORE_H
#include "costs/dependence.h"
#include "sim/core/memory.h"
#include "sim/core/recorder.h"
#include <assert.h>

#define LP_NEVER UINT64_MAX

typedef enum {
    LP_UOP_WAITING,   /* For a producer to issue, or for a cycle to come. */
    LP_UOP_READY,     /* For a port. */
    LP_UOP_VIOLATING, /* A load that passed its store, and is squashed once that has an address. */
    LP_UOP_EXECUTING, /* It has issued, and will ask for its write-back when it is due. */
    LP_UOP_ISSUED
} lp_uop_state;

/* Its registers' producers, then a store's address and data. */
enum { LP_MAX_PRODUCERS = LP_MAX_OP_SOURCES + 2 };

typedef struct lp_dynamic_uop lp_dynamic_uop;
struct lp_dynamic_uop {
    const lp_op *op;
    lp_flow *flow;
    uint64_t number, address;
    uint64_t due;   /* When it can issue, as far as is known; once issued, when it completes. */
    uint64_t store; /* The store that a load waits for, or 0. */
    uint64_t next_store; /* The first that is younger than a load. */
    uint32_t ports;
    bool is_covered, is_renamed; /* A load, by its store. */
    uint64_t overtaken;          /* The store that a violating load has passed. */
    lp_access_marks marks;
    /* It is on at most one list: that of a producer, or that of the cycle in which it is due. */
    lp_dynamic_uop *next, **link;
    lp_dynamic_uop *waiters;
    /* Distances back to other micro-ops. 0 is none. */
    uint16_t producers[LP_MAX_PRODUCERS];
    uint16_t replaced[LP_MAX_OP_DESTS]; /* What its destinations were mapped to before. */
    uint16_t recorded_cycles;
    uint8_t producer_count;
    uint8_t late_producers; /* Bit n: add.data holds for producer n. */
    bool is_from_source;    /* A load whose store `from` selects. */
    uint8_t state;          /* lp_uop_state */
    uint8_t value;          /* lp_value_outcome */
};

typedef struct {
    const lp_op *ops;
    const lp_weights *weights;
    uint64_t flow;    /* The one that it belongs to. */
    uint64_t decoded; /* The earliest cycle for its dispatch. */
    uint64_t complete;
    uint32_t squashed_behind; /* The ROB entries that a branch holds until it commits. */
    uint8_t op_count, unissued;
    bool ends_flow;
    bool gated; /* A branch past which dispatch is throttled. */
} lp_slot;

typedef struct {
    uint64_t first_slot, end_slot;
    uint64_t entered, ready;
    uint64_t switched; /* When the decoders have taken over. */
    bool continues;    /* It counts as one with the block before it. */
    bool decoded, after_taken;
    bool is_rest; /* Of that block's own line, which fetch had caught up with. */
} lp_fetch_block;

typedef struct {
    uint64_t address, address_uop, data_uop;
    uint64_t leaves; /* LP_NEVER until it commits. */
    uint32_t bytes;
    lp_access_marks marks;
    const lp_flow *flow;
    bool renamed, is_source;
} lp_sq_entry;

typedef struct {
    uint64_t next_flow; /* The first that is not in the FTQ yet. */
    uint64_t resumes;   /* The predictor is stopped until then. */
    uint64_t line;      /* Of the open block. */
    uint64_t next_gate; /* No gate at fetch before this slot is closed. */
    bool block_open, after_taken;
    lp_fetch_block *blocks;
    uint64_t block_mask, first_block, end_block;
    uint32_t passed_taken, blocks_read; /* In this cycle. */
    uint32_t block_slots; /* Fetched since the last block opened, or since its last gap. */
    uint32_t entry_slots; /* In the open entry of the micro-op cache. */
    uint64_t last_fetch;
    bool decoding; /* Fetch takes its slots from the decoders. */
} lp_front_end;

enum { LP_WHEEL_CYCLES = 1024, LP_STORE_FILTER = 4096, LP_WORD_BITS = 64 };

typedef struct {
    lp_dynamic_uop *wheel[LP_WHEEL_CYCLES]; /* By due cycle, modulo its size. */
    uint64_t *ready;                        /* A bit for each micro-op of the ring. */
    uint32_t ready_count;
    bool squash_due;          /* In this cycle, after the wheel has turned. */
    uint64_t oldest_unissued; /* At most; it is brought up to date only for an in-order micro-op. */
    uint64_t dividers[LP_DIVIDER_COUNT][LP_MAX_PORTS]; /* When each is free. */
    uint64_t load_units[LP_LOAD_UNIT_COUNT];
    uint32_t waiting[LP_SCHEDULER_COUNT];
    lp_map writes;          /* By cycle: the results that are written back in it. */
    uint64_t written_until; /* No earlier cycle is in that map. */
} lp_scheduler;

typedef struct {
    lp_sq_entry *entries;
    uint64_t mask, first, uncommitted, end;
    uint64_t drained; /* When the last committed store leaves. */
    /* Stores in the queue by a hash of each word that they touch, to spare most loads a search. */
    uint16_t filter[LP_STORE_FILTER];
} lp_store_queue;

typedef struct {
    bool is_needed; /* The input has no wrong paths. */
    lp_dispatch_rate rate;
    uint64_t idle_slots; /* Since the misprediction that dispatch is waiting for. */
} lp_path_stand_in;

typedef struct lp_trace lp_trace;

typedef struct {
    lp_model model;
    const lp_machine *machine;
    lp_sim_counters counters;
    lp_trace *trace; /* NULL unless the run is recorded. */

    uint64_t now;
    uint64_t next_cycle; /* The first in which some stage may be able to act. */
    uint64_t last_commit, last_squash;
    uint64_t recovered; /* Dispatch waits until then. */
    lp_stall stall;
    lp_path_stand_in stand_in;

    lp_flow *flows;
    lp_slot *slots;
    lp_dynamic_uop *uops;
    uint64_t flow_mask, slot_mask, uop_mask;
    uint64_t committed_flows, supplied_flows;
    uint64_t committed, dispatched, fetched, supplied;
    uint64_t kept_uops; /* The ring keeps so many after their commit. */
    uint64_t lookahead; /* The most slots that may be supplied and not fetched. */

    uint64_t producers[LP_PLAN_REGS]; /* The rename table. */
    uint32_t held[LP_RESOURCE_COUNT]; /* Of each window. Of a width, in this cycle. */
    uint32_t squashed_entries;        /* Of the ROB, beside those. */

    lp_supply supply;
    lp_front_end front;
    lp_scheduler scheduler;
    lp_store_queue stores;
    lp_memory_system memory;
} lp_core;

static inline lp_flow *lp_flow_at(const lp_core *core, uint64_t number)
{
    return &core->flows[number & core->flow_mask];
}

static inline lp_slot *lp_slot_at(const lp_core *core, uint64_t number)
{
    return &core->slots[number & core->slot_mask];
}

static inline lp_dynamic_uop *lp_uop_at(const lp_core *core, uint64_t number)
{
    return &core->uops[number & core->uop_mask];
}

static inline lp_sq_entry *lp_store_at(const lp_core *core, uint64_t number)
{
    return &core->stores.entries[number & core->stores.mask];
}

static inline bool lp_uop_in_flight(const lp_core *core, uint64_t number)
{
    return number >= core->committed * LP_SLOT_OPS;
}

/* missing_path.c: call it for each cycle, with the slots that are empty until the next. */
void lp_note_missing_path(lp_core *core, uint64_t empty_slots);

/* Or else it committed so lately that an edited edge from it may still matter. */
static inline bool lp_uop_is_kept(const lp_core *core, uint64_t number)
{
    return number && number + core->kept_uops >= core->committed * LP_SLOT_OPS;
}

/* The slots of a cycle, for top-down analysis. */
static inline uint32_t lp_top_down_width(const lp_model *model)
{
    return LP_MIN(lp_model_capacity(model, LP_RESOURCE_DISPATCH_WIDTH), (uint32_t)LP_MAX_WINDOW);
}

#define LP_FOR_RESOURCES(id, set) \
    for (uint32_t rest_ = (set), id; rest_ && ((id) = 31 - __builtin_clz(rest_), 1); \
         rest_ ^= 1U << (id))

static inline bool lp_has_room(const lp_core *core, const lp_slot *slot, lp_resource_id id)
{
    uint32_t squashed = id == LP_RESOURCE_ROB ? core->squashed_entries : 0;
    return core->held[id] + squashed + lp_more_entries(slot->ops, id) < slot->weights->size[id];
}

/* The slot takes the widths and windows of a stage, or gives back the windows that a stage frees.
 */
static inline void lp_take_entries(lp_core *core, const lp_slot *slot, lp_stage stage)
{
    LP_FOR_RESOURCES (id, slot->ops->takes & lp_taken_at(stage)) {
        assert(lp_has_room(core, slot, id));
        core->held[id] += 1 + lp_more_entries(slot->ops, id);
    }
}

static inline void lp_free_entries(lp_core *core, const lp_slot *slot, uint32_t windows)
{
    LP_FOR_RESOURCES (id, slot->ops->takes & windows) {
        assert(core->held[id] > 0);
        core->held[id] -= 1 + lp_more_entries(slot->ops, id);
    }
}

static inline void lp_count_waiting(lp_core *core, const lp_op *op, uint32_t change)
{
    for (lp_scheduler_id id = 0; id < LP_SCHEDULER_COUNT; id++)
        core->scheduler.waiting[id] += lp_enters_scheduler(core->model.weights, op, id) * change;
}

/* The last of a stage's widths and windows that has no room for the slot, or LP_RESOURCE_COUNT. */
static inline lp_resource_id lp_find_full(const lp_core *core, const lp_slot *slot, lp_stage stage)
{
    LP_FOR_RESOURCES (id, slot->ops->takes & lp_taken_at(stage)) {
        if (!lp_has_room(core, slot, id)) return id;
    }
    return LP_RESOURCE_COUNT;
}

/* A stage that waits for a known cycle says so, since cycles in which none can act are skipped. */
static inline void lp_core_wake_at(lp_core *core, uint64_t cycle)
{
    if (cycle < core->next_cycle) core->next_cycle = cycle;
}

/* True if `cycle` has come. Otherwise the core will look again when it has. */
static inline bool lp_core_reached(lp_core *core, uint64_t cycle)
{
    if (cycle > core->now) lp_core_wake_at(core, cycle);
    return cycle <= core->now;
}

static inline uint32_t lp_flow_latency(const lp_flow *flow, lp_edge_kind kind, uint32_t cycles)
{
    return lp_weigh(flow->site->weights, kind, cycles, flow->execution);
}

static inline lp_demand lp_flow_demand(const lp_flow *flow, lp_access_kind kind, uint64_t address,
                                       uint64_t cycle)
{
    return (lp_demand){{kind, flow->depth > 0, flow->site->instruction->pc, address, flow->number},
                       flow->site->weights,
                       flow->execution,
                       cycle};
}

/* simulator.c. `recorder` may be NULL. */
lp_status lp_simulate_feed(lp_feed *feed, const lp_scenario *scenario,
                           const lp_sim_options *options, const lp_recorder *recorder,
                           lp_sim_counters *out, lp_error *err);

/* supply.c: appends a flow, or a fused pair, to the rings. False if the path has no more. */
bool lp_supply_flow(lp_core *core);

/* The stages, each in the file of its name. The front end's return whether they did anything. */
bool lp_predict_stage(lp_core *core);
bool lp_fetch_stage(lp_core *core);
void lp_dispatch_stage(lp_core *core);
void lp_issue_stage(lp_core *core);
void lp_commit_stage(lp_core *core);

/* throttle.c */
bool lp_is_gated(const lp_core *core, const lp_flow *flow);
bool lp_gate_stops_dispatch(lp_core *core, const lp_slot *slot);
bool lp_gate_stops_predictor(lp_core *core);

/* issue.c: the first cycle from `cycle` on in which one more result can be written back. */
uint64_t lp_write_back(lp_core *core, const lp_dynamic_uop *uop, uint64_t cycle);
void lp_finish_execution(lp_core *core, lp_dynamic_uop *uop);

/* wakeup.c: acts on the micro-ops that are due in this cycle. */
void lp_wakeup_stage(lp_core *core);
/* Makes it wait for its producers, and be ready no earlier than its `due`. */
void lp_await_producers(lp_core *core, lp_dynamic_uop *uop);
void lp_wake_consumers(lp_core *core, lp_dynamic_uop *producer);
/* Has lp_squash_after() called for an issued micro-op when it completes. */
void lp_await_completion(lp_core *core, lp_dynamic_uop *uop);
void lp_withdraw(lp_core *core, lp_dynamic_uop *uop); /* From the ready set, or from its list. */
/* Lowers next_cycle to the first in which a micro-op may be due. */
void lp_wakeup_look_ahead(lp_core *core);

static inline void lp_add_producer(const lp_core *core, lp_dynamic_uop *uop, uint64_t producer)
{
    uop->late_producers &= (1U << uop->producer_count) - 1;
    if (lp_uop_in_flight(core, producer))
        uop->producers[uop->producer_count++] = (uint16_t)(uop->number - producer);
}

/* load_store.c */
void lp_dispatch_access(lp_core *core, lp_dynamic_uop *uop);
/* For a ready load. False, with the load waiting again, if its store is not complete. */
bool lp_load_may_issue(lp_core *core, lp_dynamic_uop *load);
bool lp_wrong_path_load_may_issue(lp_core *core, lp_dynamic_uop *load); /* Likewise. */
uint64_t lp_issue_load(lp_core *core, lp_dynamic_uop *load); /* Returns when it completes. */
void lp_commit_store(lp_core *core);
void lp_drain_stores(lp_core *core);
void lp_cancel_store(lp_core *core); /* The youngest. */

/* squash.c: for a mispredicted branch or value that completes, or a violating load, now. */
void lp_squash_after(lp_core *core, lp_dynamic_uop *cause);

/* dump.c */
lp_status lp_core_fail_stuck(const lp_core *core, lp_error *err);
#endif
