#include "graph/wiring.h"
#include "costs/replay.h"
#include "graph/stores.h"
#include <string.h>

enum {
    MACRO_FUSION = 1 << 0,
    MICRO_FUSION = 1 << 1,
    MOVE_ELIMINATION = 1 << 2,
    ZEROING_IDIOMS = 1 << 3,
    STACK_ENGINE = 1 << 4,
    CRACKING = 1 << 5,
    BLOCKS = 1 << 6 /* Alone: a slot is then one node. */
};

/* What a wrong path changes, and its squash puts back. */
typedef struct {
    uint64_t nodes;                 /* So far, counting from beyond the reach of any distance. */
    uint64_t writers[LP_REG_COUNT]; /* The node that each register waits for. */
    uint64_t previous_pc;
    bool previous_taken;
} path_state;

struct lp_wiring {
    unsigned rules;
    const lp_code *code;
    lp_stores *stores;
    LP_ARRAY(bool) warmed; /* By static instruction. */
    path_state path;
};

/* One flow on its way into an array of nodes. */
typedef struct {
    lp_wiring *wiring;
    const lp_batch *flows;
    lp_cursor at;
    lp_node *next;       /* Where the next node goes. */
    lp_node *open_slot;  /* A slot of this flow that has room for a second node, or NULL. */
    uint32_t slot_flags; /* For the flow's first slot. */
} emitter;

unsigned lp_wiring_rules(const lp_machine *machine)
{
    if (machine->core_kind == LP_CORE_EDGE) return BLOCKS;
    return (machine->core_cracking ? CRACKING : 0) |
           (machine->core_macro_fusion ? MACRO_FUSION : 0) |
           (machine->core_micro_fusion ? MICRO_FUSION : 0) |
           (machine->core_move_elimination ? MOVE_ELIMINATION : 0) |
           (machine->core_zeroing_idioms ? ZEROING_IDIOMS : 0) |
           (machine->core_stack_engine ? STACK_ENGINE : 0);
}

lp_wiring *lp_wiring_new(unsigned rules, const lp_code *code)
{
    lp_wiring *wiring = LP_NEW(lp_wiring);
    wiring->rules = rules;
    wiring->code = code;
    wiring->stores = lp_stores_new();
    wiring->path.nodes = LP_MAX_DISTANCE + 1;
    wiring->path.previous_pc = UINT64_MAX;
    return wiring;
}

void lp_wiring_free(lp_wiring *wiring)
{
    if (!wiring) return;
    lp_stores_free(wiring->stores);
    free(wiring->warmed.items);
    free(wiring);
}

void lp_wired_tile_free(lp_wired_tile *tile)
{
    free(tile->nodes.items);
    free(tile->wrong_nodes.items);
    free(tile->forks.items);
}

static void read_sources(const path_state *path, lp_node *node, uint64_t number, const lp_uop *uop)
{
    for (unsigned i = 0; i < LP_MAX_SOURCES && node->producer_count < LP_MAX_SOURCES; i++) {
        uint64_t distance = number - path->writers[uop->sources[i]];
        /* A distance of 0 is the first half of this fused node. */
        if (distance && distance <= LP_MAX_DISTANCE)
            node->producers[node->producer_count++] = (uint16_t)distance;
    }
}

static void write_dests(path_state *path, const lp_uop *uop, uint64_t writer)
{
    for (unsigned i = 0; i < LP_MAX_DESTS; i++) path->writers[uop->dests[i]] = writer;
    path->writers[LP_NO_REG] = 0;
}

static void link_to_store(const emitter *out, lp_node *load, uint64_t number, uint32_t bytes)
{
    uint64_t address = out->flows->addresses[load->access];
    const lp_store *store;
    load->stores_back = (uint16_t)lp_stores_find(out->wiring->stores, address, bytes, &store);
    if (!load->stores_back) return;
    load->store_distance = (uint16_t)LP_MIN(number - store->last_node, (uint64_t)LP_MAX_DISTANCE);
    if (out->wiring->warmed.items[load->instruction]) load->flags |= LP_NODE_WARMED;
    if (store->split) load->flags |= LP_NODE_AFTER_SPLIT;
    if (address < store->address || address - store->address + bytes > store->bytes)
        load->flags |= LP_NODE_AFTER_PART;
}

/* Gives the micro-op's work to a node, and returns what it needs of its slot. */
static uint32_t rename_uop(emitter *out, lp_node *node, uint64_t number, const lp_uop *uop)
{
    path_state *path = &out->wiring->path;
    unsigned rules = out->wiring->rules;
    node->op_class = uop->op_class;
    node->extra_latency = uop->extra_latency;
    if (!lp_uop_accesses_memory(uop) && !(node->flags & LP_NODE_FUSED)) {
        bool moves = uop->flags & LP_UOP_ELIMINABLE && rules & MOVE_ELIMINATION;
        if (moves || (uop->flags & LP_UOP_ZEROING && rules & ZEROING_IDIOMS)) {
            write_dests(path, uop, moves ? path->writers[uop->sources[0]] : 0);
            return 0;
        }
    }
    if (uop->op_class == LP_OP_NOP) {
        node->flags &= ~LP_NODE_ISSUES;
        write_dests(path, uop, 0);
        return 0;
    }
    node->flags |= LP_NODE_ISSUES;
    read_sources(path, node, number, uop);
    write_dests(path, uop, number);
    if (uop->flags & LP_UOP_PREFETCH)
        node->flags |= LP_NODE_PREFETCH;
    else if (uop->op_class == LP_OP_LOAD)
        link_to_store(out, node, number, uop->access_bytes);
    return (uop->op_class == LP_OP_LOAD ? LP_SLOT_LOAD : 0) |
           (uop->op_class == LP_OP_STORE ? LP_SLOT_STORE : 0) |
           (uop->op_class == LP_OP_SYSTEM ? LP_SLOT_SYSTEM : 0) |
           (uop->flags & LP_UOP_WRITES_INT ? LP_SLOT_INT : 0) |
           (uop->flags & LP_UOP_WRITES_FP ? LP_SLOT_FP : 0);
}

static lp_node *slot_of(lp_node *node)
{
    return node->flags & LP_NODE_OPENS_SLOT ? node : node - 1;
}

/* Adds a node, in a slot of its own or in the open one. */
static lp_node *add_node(emitter *out, const lp_uop *uop)
{
    lp_node *node = out->next++, *open = out->open_slot;
    *node = (lp_node){.instruction = out->flows->instructions[out->at.flow],
                      .flow = (uint32_t)out->at.flow,
                      .access = (uint32_t)out->at.access,
                      .flags = LP_NODE_CLOSES_SLOT};
    out->wiring->path.nodes++;
    if (open && uop->flags & LP_UOP_FUSIBLE && out->wiring->rules & MICRO_FUSION &&
        !(lp_uop_accesses_memory(uop) && uop->op_class == open->op_class)) {
        open->flags &= ~LP_NODE_CLOSES_SLOT;
        out->open_slot = NULL;
    } else {
        node->flags |= LP_NODE_OPENS_SLOT | out->slot_flags;
        out->slot_flags = 0;
        out->open_slot = node;
    }
    return node;
}

static void emit_uop(emitter *out, const lp_instruction *instruction, unsigned index, bool fused)
{
    const lp_uop *uop = &instruction->uops[index];
    lp_node *node = fused ? out->next - 1 : add_node(out, uop), *slot = slot_of(node);
    uint64_t number = out->wiring->path.nodes - 1;
    if (fused) {
        node->flags |= LP_NODE_FUSED;
        node->instruction = out->flows->instructions[out->at.flow];
        if (out->slot_flags & LP_SLOT_BLOCK) slot->flags |= LP_SLOT_SECOND_BLOCK;
    }
    if (out->wiring->rules & CRACKING) {
        slot->flags |= rename_uop(out, node, number, uop);
    } else {
        lp_uop whole = lp_uncracked_uop(instruction, index);
        slot->flags |= rename_uop(out, node, number, &whole);
    }
    slot->slot_issues =
        !!(node->flags & LP_NODE_ISSUES) + (slot != node && slot->flags & LP_NODE_ISSUES);

    bool split = uop->op_class == LP_OP_STORE_DATA && index && uop[-1].op_class == LP_OP_STORE;
    bool whole = uop->op_class == LP_OP_STORE &&
                 (index + 1 == instruction->uop_count || uop[1].op_class != LP_OP_STORE_DATA);
    if (split || whole) {
        node->flags |= LP_NODE_ENDS_STORE;
        node->access -= split;
        lp_stores_add(out->wiring->stores, (lp_store){out->flows->addresses[node->access], number,
                                                      uop[-split].access_bytes, split});
    }
    out->at.access += lp_uop_accesses_memory(uop);
}

static bool is_plain_step(const lp_uop *uop)
{
    return !lp_uop_accesses_memory(uop) && uop->op_class != LP_OP_STORE_DATA;
}

/* Emits the flow at the cursor. `fused` merges it into the node before. */
static void emit_flow(emitter *out, const lp_instruction *instruction, bool fused)
{
    path_state *path = &out->wiring->path;
    bool taken = instruction->branch && out->flows->flags[out->at.flow] & LP_FLOW_TAKEN;
    out->open_slot = NULL;
    out->slot_flags = LP_SLOT_OPENS_FLOW;
    if (lp_starts_block(instruction->pc, path->previous_pc, path->previous_taken))
        out->slot_flags |= LP_SLOT_BLOCK | (path->previous_taken ? LP_SLOT_AFTER_TAKEN : 0);
    path->previous_pc = instruction->pc;
    path->previous_taken = taken;

    const lp_node *first = out->next;
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        const lp_uop *uop = &instruction->uops[i];
        bool only = i + 1 == instruction->uop_count && out->next == first;
        if (uop->flags & LP_UOP_STACK && out->wiring->rules & STACK_ENGINE && !only &&
            is_plain_step(uop))
            continue;
        emit_uop(out, instruction, i, fused);
    }
    if (instruction->branch) {
        out->next[-1].flags |= LP_NODE_BRANCH;
        if (taken) slot_of(out->next - 1)->flags |= LP_SLOT_TAKEN;
        out->at.branch++;
    }
    out->at.flow++;
}

static bool on_wrong_path(const emitter *out)
{
    return out->at.flow < out->flows->count && out->flows->flags[out->at.flow] & LP_FLOW_WRONG_PATH;
}

/* Emits a flow, and its partner if they fuse. Returns the last of them. */
static const lp_instruction *emit_flows(emitter *out)
{
    const lp_code *code = out->wiring->code;
    const lp_instruction *first = lp_code_at(code, out->flows->instructions[out->at.flow]);
    bool wrong = on_wrong_path(out);
    emit_flow(out, first, false);
    if (!(first->flags & LP_INSTRUCTION_FUSES_WITH_NEXT && out->wiring->rules & MACRO_FUSION) ||
        first->branch || out->at.flow == out->flows->count || on_wrong_path(out) != wrong)
        return first;
    const lp_instruction *second = lp_code_at(code, out->flows->instructions[out->at.flow]);
    if (second->pc != first->pc + first->length || second->uop_count != 1 ||
        out->next[-1].op_class == LP_OP_LOAD || out->next[-1].flags & LP_NODE_ENDS_STORE)
        return first;
    emit_flow(out, second, true);
    return second;
}

static void wire_wrong_path(emitter *correct, uint64_t fall_through, lp_wired_tile *tile,
                            lp_fork *fork)
{
    lp_wiring *wiring = correct->wiring;
    path_state saved = wiring->path;
    uint64_t mark = lp_stores_mark(wiring->stores);
    uint32_t first = correct->flows->instructions[correct->at.flow];
    wiring->path.previous_taken = lp_code_at(wiring->code, first)->pc != fall_through;
    wiring->path.previous_pc = UINT64_MAX;
    emitter out = *correct;
    fork->first_node = (uint32_t)tile->wrong_nodes.count;
    while (on_wrong_path(&out)) {
        LP_RESERVE(tile->wrong_nodes, tile->wrong_nodes.count + LP_MAX_UOPS);
        out.next = tile->wrong_nodes.items + tile->wrong_nodes.count;
        emit_flows(&out);
        tile->wrong_nodes.count = (size_t)(out.next - tile->wrong_nodes.items);
    }
    fork->node_count = (uint32_t)tile->wrong_nodes.count - fork->first_node;
    for (size_t i = fork->first_node; i < tile->wrong_nodes.count; i++) {
        const lp_node *node = &tile->wrong_nodes.items[i];
        fork->slot_count += node->flags & LP_NODE_OPENS_SLOT;
        fork->divides |= node->op_class == LP_OP_INT_DIV || node->op_class == LP_OP_FP_DIV;
    }
    fork->first_flow = (uint32_t)correct->at.flow;
    fork->first_access = (uint32_t)correct->at.access;
    fork->end_flow = (uint32_t)out.at.flow;
    fork->end_access = (uint32_t)out.at.access;
    correct->at = out.at;
    lp_stores_undo(wiring->stores, mark);
    wiring->path = saved;
}

static void keep_history(const lp_wired_tile *previous, lp_wired_tile *tile)
{
    size_t kept = lp_wired_overlap(previous), dropped = previous->nodes.count - kept;
    LP_RESERVE(tile->nodes, (size_t)LP_OVERLAP + LP_TILE_UOPS + (size_t)2 * LP_MAX_UOPS);
    if (kept) memcpy(tile->nodes.items, previous->nodes.items + dropped, kept * sizeof(lp_node));
    tile->nodes.count = tile->history = kept;
    tile->first_number = previous->first_number + dropped;
    tile->wrong_nodes.count = tile->forks.count = 0;
}

static void warm_up(lp_wiring *wiring, const lp_batch *flows)
{
    for (size_t flow = 0; flow < flows->count; flow++)
        wiring->warmed.items[flows->instructions[flow]] |=
            !(flows->flags[flow] & LP_FLOW_WRONG_PATH);
    wiring->path.previous_pc = UINT64_MAX;
}

void lp_wiring_run(lp_wiring *wiring, const lp_tile *tile, const lp_wired_tile *previous,
                   lp_wired_tile *out)
{
    keep_history(previous, out);
    LP_RESERVE(wiring->warmed, (size_t)wiring->code->count);
    if (tile->flows.warmup) {
        warm_up(wiring, &tile->flows);
        return;
    }
    emitter correct = {.wiring = wiring, .flows = &tile->flows};
    correct.next = out->nodes.items + out->nodes.count;
    while (correct.at.flow < tile->flows.count) {
        lp_fork fork = {0};
        const lp_instruction *last = on_wrong_path(&correct) ? NULL : emit_flows(&correct);
        bool branches = last && last->branch;
        if (branches) fork.target = tile->flows.targets[correct.at.branch - 1];
        if (on_wrong_path(&correct))
            wire_wrong_path(&correct, last ? last->pc + last->length : 0, out, &fork);
        if (branches) LP_PUSH(out->forks, fork);
    }
    out->nodes.count = (size_t)(correct.next - out->nodes.items);
}
