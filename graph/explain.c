#include "graph/explain.h"
#include "costs/latency.h"
#include "mfir/schema/block.h"

enum { RING = 4 * LP_MAX_WINDOW, MAX_EDGES = 40 };

/* The micro-ops that have passed some point, in order. */
typedef struct {
    uint64_t numbers[RING];
    uint64_t count;
} history;

typedef struct {
    uint64_t times[LP_STAGE_COUNT];
    uint32_t drain_cycles;
    bool issues, value_predicted;
} past_uop;

struct lp_explainer {
    lp_group *group;
    unsigned column;
    lp_graph_sink sink;
    past_uop past[RING];
    history slot_starts, slot_ends, taken, loads, stores, int_writes, fp_writes, block_ends;
    uint64_t last_issuer, last_store; /* Plus one; 0 for none. */
    uint64_t flows;
    uint32_t block_bytes;
    bool after_system;

    /* The node in hand. */
    const uint32_t *records;
    uint32_t position;
    const lp_weights *weights;
    uint32_t anchor_time; /* The previous commit, as recorded, */
    uint64_t anchor;      /* and as a cycle. */
    lp_sink_uop uop;
    lp_sink_edge edges[MAX_EDGES];
};

lp_explainer *lp_explainer_new(lp_group *group, unsigned column, const lp_graph_sink *sink)
{
    lp_explainer *self = LP_NEW(lp_explainer);
    self->group = group;
    self->column = column;
    self->sink = *sink;
    return self;
}

void lp_explainer_free(lp_explainer *explainer)
{
    free(explainer);
}

static uint32_t recorded_at(const lp_explainer *self, uint32_t position, lp_record_field field)
{
    return self->records[((size_t)position * LP_RECORD_VECTORS + field) * self->group->width +
                         self->column];
}

static uint32_t code_of(const lp_explainer *self, lp_record_field field)
{
    return recorded_at(self, self->position, field) & LP_CODE;
}

/* Recorded times wrap, but each is near the previous commit. */
static uint64_t cycle_of(const lp_explainer *self, lp_record_field field)
{
    uint32_t time = recorded_at(self, self->position, field) & ~(uint32_t)LP_CODE;
    return self->anchor + (uint64_t)(int64_t)((int32_t)(time - self->anchor_time) / LP_CYCLE);
}

static uint32_t waited(const lp_explainer *self, lp_wait wait)
{
    return lp_wait_log_find(&self->group->waits, self->position, wait)[self->column] / LP_CYCLE;
}

static void add_edge(lp_explainer *self, uint64_t source, lp_stage from, lp_stage to,
                     lp_edge_kind kind, uint64_t weight)
{
    self->edges[self->uop.edge_count++] = (lp_sink_edge){source, from, to, kind, (uint32_t)weight};
}

static void remember(history *list, uint64_t number)
{
    list->numbers[list->count++ % RING] = number;
}

/* The edge from `back` places back in a list, if there is such a place. */
static void add_edge_back(lp_explainer *self, const history *list, uint32_t back, lp_stage from,
                          lp_stage to, lp_edge_kind kind, uint32_t weight)
{
    if (back <= list->count && back <= LP_MAX_WINDOW)
        add_edge(self, list->numbers[(list->count - back) % RING], from, to, kind, weight);
}

/* The edge from the youngest older micro-op that reached `from` at the right cycle. */
static void add_edge_by_time(lp_explainer *self, lp_stage from, lp_stage to, lp_edge_kind kind,
                             uint32_t weight)
{
    uint64_t number = self->uop.number;
    for (uint64_t back = 1; back <= number && back < RING; back++) {
        const past_uop *older = &self->past[(number - back) % RING];
        if (older->times[from] + weight != self->uop.times[to]) continue;
        if (from == LP_STAGE_ISSUE && !older->issues) continue;
        add_edge(self, number - back, from, to, kind, weight);
        return;
    }
}

static void explain_fetch(lp_explainer *self, const lp_node *slot)
{
    static const lp_edge_kind redirects[] = {LP_EDGE_MEMORY_ORDER, LP_EDGE_VALUE_SQUASH,
                                             LP_EDGE_BTB, LP_EDGE_MISPREDICT};
    const lp_weights *weights = self->weights;
    uint64_t *times = self->uop.times;
    uint32_t code = code_of(self, LP_AT_FETCH) & LP_CAUSE;
    times[LP_STAGE_FETCH] = cycle_of(self, LP_AT_FETCH);
    times[LP_STAGE_PREDICT] = times[LP_STAGE_FETCH] - waited(self, LP_WAIT_ICACHE);
    add_edge_back(self, &self->slot_starts, weights->fetch_width, LP_STAGE_FETCH, LP_STAGE_PREDICT,
                  LP_EDGE_FETCH_WIDTH, 1);
    add_edge_back(self, &self->slot_starts, weights->window[LP_WINDOW_FETCH_QUEUE],
                  LP_STAGE_DISPATCH, LP_STAGE_PREDICT, LP_EDGE_FETCH_QUEUE, 0);
    if (slot->flags & LP_SLOT_TAKEN)
        add_edge_back(self, &self->taken, weights->taken_branches, LP_STAGE_FETCH, LP_STAGE_PREDICT,
                      LP_EDGE_TAKEN_BRANCH, 1);
    if (code == LP_FETCH_TAKEN && slot->flags & LP_SLOT_AFTER_TAKEN)
        add_edge_back(self, &self->slot_starts, 1, LP_STAGE_FETCH, LP_STAGE_PREDICT,
                      LP_EDGE_TAKEN_BRANCH, 1);
    else if (code == LP_FETCH_TAKEN && !(slot->flags & LP_SLOT_TAKEN))
        add_edge_by_time(self, LP_STAGE_FETCH, LP_STAGE_PREDICT, LP_EDGE_TAKEN_BRANCH, 1);
    if (code < LP_COUNT_OF(redirects))
        add_edge_by_time(self, code == LP_FETCH_BTB ? LP_STAGE_FETCH : LP_STAGE_COMPLETE,
                         LP_STAGE_PREDICT, redirects[code], waited(self, LP_WAIT_REDIRECT));
}

static void explain_store_queue(lp_explainer *self)
{
    uint32_t size = self->weights->window[LP_WINDOW_SQ];
    if (size > self->stores.count) return;
    uint64_t store = self->stores.numbers[(self->stores.count - size) % RING];
    if (self->uop.number - store < RING)
        add_edge(self, store, LP_STAGE_COMMIT, LP_STAGE_DISPATCH, LP_EDGE_SQ,
                 self->past[store % RING].drain_cycles);
    else if (code_of(self, LP_AT_DISPATCH) == LP_DISPATCH_SQ)
        add_edge_back(
            self, &self->slot_starts, 1, LP_STAGE_DISPATCH, LP_STAGE_DISPATCH, LP_EDGE_SQ,
            (uint32_t)(self->uop.times[LP_STAGE_DISPATCH] -
                       self->past[(self->uop.number - 1) % RING].times[LP_STAGE_DISPATCH]));
}

static void explain_dispatch(lp_explainer *self, const lp_node *slot)
{
    const lp_weights *weights = self->weights;
    const struct {
        const history *holders;
        uint32_t needs;
        lp_window window;
        lp_edge_kind kind;
    } windows[] = {{&self->slot_ends, LP_NODE_OPENS_SLOT, LP_WINDOW_ROB, LP_EDGE_ROB},
                   {&self->loads, LP_SLOT_LOAD, LP_WINDOW_LQ, LP_EDGE_LQ},
                   {&self->int_writes, LP_SLOT_INT, LP_WINDOW_INT_REGS, LP_EDGE_REGISTERS},
                   {&self->fp_writes, LP_SLOT_FP, LP_WINDOW_FP_REGS, LP_EDGE_REGISTERS}};
    uint64_t number = self->uop.number;
    self->uop.times[LP_STAGE_DISPATCH] = cycle_of(self, LP_AT_DISPATCH);
    add_edge(self, number, LP_STAGE_FETCH, LP_STAGE_DISPATCH, LP_EDGE_DECODE,
             weights->decode_depth);
    add_edge_back(self, &self->slot_starts, weights->dispatch_width, LP_STAGE_DISPATCH,
                  LP_STAGE_DISPATCH, LP_EDGE_DISPATCH_WIDTH, 1);
    for (size_t i = 0; i < LP_COUNT_OF(windows); i++)
        if (slot->flags & windows[i].needs)
            add_edge_back(self, windows[i].holders, weights->window[windows[i].window],
                          LP_STAGE_COMMIT, LP_STAGE_DISPATCH, windows[i].kind, 0);
    if (slot->flags & LP_SLOT_STORE) explain_store_queue(self);
    if ((slot->flags & LP_SLOT_SYSTEM || self->after_system) && weights->serializes)
        add_edge_back(self, &self->slot_ends, 1, LP_STAGE_COMMIT, LP_STAGE_DISPATCH,
                      LP_EDGE_SERIALIZE, 0);
    self->after_system = slot->flags & LP_SLOT_SYSTEM;

    uint32_t code = code_of(self, LP_AT_DISPATCH);
    if (code == LP_DISPATCH_IQ)
        add_edge_by_time(self, LP_STAGE_ISSUE, LP_STAGE_DISPATCH, LP_EDGE_IQ, 0);
    if (code == LP_DISPATCH_THROTTLE)
        add_edge_by_time(self, LP_STAGE_COMPLETE, LP_STAGE_DISPATCH, LP_EDGE_THROTTLE, 0);
    if (code == LP_DISPATCH_RECOVERY)
        add_edge(self, number, LP_STAGE_FETCH, LP_STAGE_DISPATCH, LP_EDGE_RECOVERY,
                 weights->decode_depth + waited(self, LP_WAIT_RECOVERY));
}

static void explain_ready(lp_explainer *self, const lp_node *node)
{
    uint64_t number = self->uop.number;
    uint32_t for_bytes = waited(self, LP_WAIT_BYTES);
    add_edge(self, number, LP_STAGE_DISPATCH, LP_STAGE_READY,
             for_bytes ? LP_EDGE_BLOCK_FORMAT : LP_EDGE_PIPELINE, 1 + for_bytes);
    if (!(node->flags & LP_NODE_ISSUES)) return;
    if (self->weights->in_order && self->last_issuer)
        add_edge(self, self->last_issuer - 1, LP_STAGE_ISSUE, LP_STAGE_READY, LP_EDGE_IN_ORDER, 0);
    for (unsigned i = 0; self->weights->data_edges && i < node->producer_count; i++)
        if (!self->past[(number - node->producers[i]) % RING].value_predicted)
            add_edge(self, number - node->producers[i], LP_STAGE_COMPLETE, LP_STAGE_READY,
                     LP_EDGE_DATA, 0);
    if (!node->stores_back || !self->weights->store_edges) return;
    uint64_t store = number - node->store_distance;
    uint64_t address = store - !!(node->flags & LP_NODE_AFTER_SPLIT);
    for (uint64_t part = address; part <= store; part++)
        add_edge(self, part, LP_STAGE_COMPLETE, LP_STAGE_READY, LP_EDGE_STORE_FORWARD, 0);
    if (code_of(self, LP_AT_READY) == LP_READY_MEMORY_ORDER)
        add_edge(self, address, LP_STAGE_COMPLETE, LP_STAGE_READY, LP_EDGE_MEMORY_ORDER,
                 waited(self, LP_WAIT_MEMORY_ORDER));
}

static void explain_execution(lp_explainer *self, const lp_node *node)
{
    static const lp_edge_kind sources[] = {LP_EDGE_L1D, LP_EDGE_L2, LP_EDGE_LLC, LP_EDGE_DRAM,
                                           LP_EDGE_STORE_FORWARD};
    uint64_t number = self->uop.number, *times = self->uop.times;
    times[LP_STAGE_READY] = cycle_of(self, LP_AT_READY);
    times[LP_STAGE_ISSUE] = cycle_of(self, LP_AT_ISSUE);
    times[LP_STAGE_COMPLETE] = cycle_of(self, LP_AT_COMPLETE);
    explain_ready(self, node);
    add_edge(self, number, LP_STAGE_READY, LP_STAGE_ISSUE,
             waited(self, LP_WAIT_DIVIDER) ? LP_EDGE_DIVIDER : LP_EDGE_PORT,
             times[LP_STAGE_ISSUE] - times[LP_STAGE_READY]);
    lp_op_class op = node->op_class;
    if (op == LP_OP_LOAD) {
        add_edge(self, number, LP_STAGE_ISSUE, LP_STAGE_COMPLETE,
                 sources[code_of(self, LP_AT_COMPLETE) & LP_CAUSE],
                 times[LP_STAGE_COMPLETE] - times[LP_STAGE_ISSUE]);
        return;
    }
    uint32_t cycles =
        lp_shrink(self->weights->latency[op] + node->extra_latency, self->weights->keep[op],
                  self->group->tile->ordinals.items[lp_node_last_flow(node)]);
    add_edge(self, number, LP_STAGE_ISSUE, LP_STAGE_COMPLETE, lp_execution_edge(op),
             node->flags & LP_NODE_ISSUES ? cycles : 0);
}

static void anchor_at_commit(lp_explainer *self)
{
    self->anchor = self->uop.times[LP_STAGE_COMMIT] = cycle_of(self, LP_AT_COMMIT);
    self->anchor_time = recorded_at(self, self->position, LP_AT_COMMIT) & ~(uint32_t)LP_CODE;
}

static void explain_commit(lp_explainer *self, const lp_node *node)
{
    uint64_t *times = self->uop.times;
    add_edge(self, self->uop.number, LP_STAGE_COMPLETE, LP_STAGE_COMMIT, LP_EDGE_PIPELINE, 1);
    times[LP_STAGE_COMMIT] = LP_MAX(self->anchor, times[LP_STAGE_COMPLETE] + 1);
    if (!(node->flags & LP_NODE_CLOSES_SLOT)) return;
    add_edge_back(self, &self->slot_ends, self->weights->commit_width, LP_STAGE_COMMIT,
                  LP_STAGE_COMMIT, LP_EDGE_COMMIT_WIDTH, 1);
    anchor_at_commit(self);
}

/* An EDGE core's edges between blocks, and into a block's commit. */
static void explain_block(lp_explainer *self, const lp_node *node)
{
    lp_block_place place = lp_block_place_of(lp_code_at(self->group->code, node->instruction));
    uint64_t number = self->uop.number;
    if (place.opens && self->block_bytes) {
        uint32_t per_cycle = self->weights->block_fetch_bytes;
        remember(&self->block_ends, number - 1);
        add_edge(self, number - 1, LP_STAGE_FETCH, LP_STAGE_PREDICT, LP_EDGE_FETCH_WIDTH,
                 (self->block_bytes + per_cycle - 1) / per_cycle);
        add_edge_back(self, &self->block_ends, self->weights->window[LP_WINDOW_BLOCKS],
                      LP_STAGE_COMMIT, LP_STAGE_PREDICT, LP_EDGE_ROB, 0);
        add_edge(self, number - 1, LP_STAGE_COMMIT, LP_STAGE_COMMIT, LP_EDGE_COMMIT_WIDTH,
                 waited(self, LP_WAIT_BLOCK_WRITES));
    }
    if (place.opens) self->block_bytes = place.block_bytes;
    if (place.output)
        add_edge(self, number, LP_STAGE_COMPLETE, LP_STAGE_COMMIT, LP_EDGE_PIPELINE, 1);
    anchor_at_commit(self);
}

static void explain_order(lp_explainer *self)
{
    uint64_t number = self->uop.number;
    const uint64_t *times = self->uop.times;
    add_edge(self, number, LP_STAGE_PREDICT, LP_STAGE_FETCH, LP_EDGE_ICACHE,
             times[LP_STAGE_FETCH] - times[LP_STAGE_PREDICT]);
    if (!number) return;
    add_edge(self, number - 1, LP_STAGE_FETCH, LP_STAGE_PREDICT, LP_EDGE_ORDER, 0);
    add_edge(self, number - 1, LP_STAGE_DISPATCH, LP_STAGE_DISPATCH, LP_EDGE_ORDER, 0);
    add_edge(self, number - 1, LP_STAGE_COMMIT, LP_STAGE_COMMIT, LP_EDGE_ORDER, 0);
}

/* Stores leave in order, so each place in the list names the store that its entry waited for. */
static void remember_store(lp_explainer *self, past_uop *store)
{
    store->drain_cycles = LP_MAX(waited(self, LP_WAIT_DRAIN), 1U);
    const past_uop *older = &self->past[(self->last_store - 1) % RING];
    if (!self->last_store || self->uop.number - self->last_store >= RING - 1 ||
        older->times[LP_STAGE_COMMIT] + older->drain_cycles <=
            store->times[LP_STAGE_COMMIT] + store->drain_cycles)
        self->last_store = self->uop.number + 1;
    remember(&self->stores, self->last_store - 1);
}

static void remember_node(lp_explainer *self, const lp_node *node, const lp_node *slot)
{
    uint64_t number = self->uop.number;
    const uint8_t *values = self->group->lanes[self->column].costs.values;
    past_uop *past = &self->past[number % RING];
    *past = (past_uop){.issues = node->flags & LP_NODE_ISSUES,
                       .value_predicted = values && node->op_class == LP_OP_LOAD &&
                                          values[node->access] & LP_COST_VALUE_RIGHT};
    memcpy(past->times, self->uop.times, sizeof past->times);
    if (past->issues) self->last_issuer = number + 1;
    if (node == slot) remember(&self->slot_starts, number);
    if (node->flags & LP_SLOT_TAKEN) remember(&self->taken, number);
    if (!(node->flags & LP_NODE_CLOSES_SLOT)) return;
    remember(&self->slot_ends, number);
    if (slot->flags & LP_SLOT_LOAD) remember(&self->loads, number);
    if (slot->flags & LP_SLOT_INT) remember(&self->int_writes, number);
    if (slot->flags & LP_SLOT_FP) remember(&self->fp_writes, number);
    if ((slot->flags | node->flags) & LP_NODE_ENDS_STORE) remember_store(self, past);
}

static void explain_node(lp_explainer *self, const lp_node *node)
{
    const lp_node *slot = node - !(node->flags & LP_NODE_OPENS_SLOT);
    const lp_node *last = node + !(node->flags & LP_NODE_CLOSES_SLOT);
    self->weights = lp_lane_weights(&self->group->lanes[self->column], lp_node_last_flow(last));
    self->flows += !!(node->flags & LP_SLOT_OPENS_FLOW) + !!(node->flags & LP_NODE_FUSED);
    self->uop.number = self->group->wired->first_number + self->position;
    self->uop.flow = self->flows - 1;
    self->uop.instruction = node->instruction;
    self->uop.op_class = node->op_class;
    self->uop.edges = self->edges;
    self->uop.edge_count = 0;
    if (node == slot) {
        explain_fetch(self, slot);
        explain_dispatch(self, slot);
    } else {
        self->uop.times[LP_STAGE_PREDICT] = self->uop.times[LP_STAGE_FETCH];
    }
    explain_order(self);
    explain_execution(self, node);
    if (self->group->blocks)
        explain_block(self, node);
    else
        explain_commit(self, node);
    self->sink.receive(self->sink.context, &self->uop);
    remember_node(self, node, slot);
}

void lp_explain_tile(lp_explainer *explainer, const uint32_t *records)
{
    const lp_wired_tile *tile = explainer->group->wired;
    explainer->records = records;
    /* A rebase may have shifted the records since the last tile. */
    uint64_t base = explainer->group->lanes[explainer->column].base;
    explainer->anchor_time = (uint32_t)(explainer->anchor - base) << LP_CODE_BITS;
    for (size_t position = tile->history; position < tile->nodes.count; position++) {
        explainer->position = (uint32_t)position;
        explain_node(explainer, &tile->nodes.items[position]);
    }
}
