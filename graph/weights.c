#include "graph/weights.h"
#include "costs/latency.h"
#include "graph/node.h"

/* A calendar counts a cycle's issues in one byte. */
enum { MAX_ISSUE_WIDTH = 255 };

typedef struct {
    const lp_scenario *scenario;
    bool selected;
} view;

static double scale(view self, lp_edge_kind kind)
{
    return self.selected ? lp_scenario_scale(self.scenario, kind) : 1;
}

static uint32_t as_switch(bool on)
{
    return on ? UINT32_MAX : 0;
}

static uint32_t edited(view self, lp_edit edit)
{
    return as_switch(self.selected && lp_scenario_has(self.scenario, edit));
}

static uint32_t present(view self, lp_edge_kind kind)
{
    return as_switch(scale(self, kind) > 0);
}

static uint32_t scaled(view self, lp_edge_kind kind, uint32_t value)
{
    return (uint32_t)(value * scale(self, kind) + 0.5);
}

static uint32_t width(view self, lp_edge_kind kind, uint32_t value)
{
    return present(self, kind) ? value : LP_UNLIMITED;
}

static uint32_t entries(view self, lp_edge_kind kind, uint32_t value)
{
    return present(self, kind) ? LP_MIN(value, (uint32_t)LP_MAX_WINDOW) : LP_MAX_WINDOW;
}

static uint32_t spare_registers(uint32_t physical, uint32_t architectural)
{
    return physical > architectural ? physical - architectural : 1;
}

static uint32_t keep(view self, lp_edge_kind kind)
{
    bool faster = edited(self, LP_EDIT_FASTER);
    return scaled(self, kind, faster ? lp_faster_keep(&self.scenario->machine) : LP_KEEP_ALL);
}

static void set_windows(lp_weights *weights, view self, uint32_t int_registers,
                        uint32_t fp_registers)
{
    const lp_machine *machine = &self.scenario->machine;
    uint32_t *window = weights->window;
    window[LP_WINDOW_FTQ] = machine->core_ftq;
    window[LP_WINDOW_FETCH_QUEUE] = entries(self, LP_EDGE_FETCH_QUEUE, machine->core_fetch_queue);
    window[LP_WINDOW_ROB] = entries(self, LP_EDGE_ROB, machine->core_rob);
    window[LP_WINDOW_LQ] = entries(self, LP_EDGE_LQ, machine->core_lq);
    window[LP_WINDOW_SQ] = entries(self, LP_EDGE_SQ, machine->core_sq);
    window[LP_WINDOW_INT_REGS] =
        entries(self, LP_EDGE_REGISTERS, spare_registers(machine->core_int_regs, int_registers));
    window[LP_WINDOW_FP_REGS] =
        entries(self, LP_EDGE_REGISTERS, spare_registers(machine->core_fp_regs, fp_registers));
    window[LP_WINDOW_THROTTLE] = machine->wp_throttle_limit + 1;
    window[LP_WINDOW_BLOCKS] = 1;
    weights->iq = entries(self, LP_EDGE_IQ, machine->core_iq);
}

static void set_latencies(lp_weights *weights, view self)
{
    const lp_machine *machine = &self.scenario->machine;
    for (unsigned op = 0; op < LP_OP_CLASS_COUNT; op++) {
        weights->latency[op] = op == LP_OP_LOAD ? machine->l1d_latency : machine->latency[op];
        weights->keep[op] = keep(self, lp_execution_edge(op));
        weights->ports[op] = machine->ports[op];
        weights->port_count[op] =
            width(self, LP_EDGE_PORT, (uint32_t)__builtin_popcount(machine->ports[op]));
    }
    static const lp_edge_kind levels[] = {LP_EDGE_L1D, LP_EDGE_L2, LP_EDGE_LLC, LP_EDGE_DRAM};
    for (unsigned level = 0; level < LP_LEVEL_COUNT; level++)
        weights->level_keep[level] = keep(self, levels[level]);
    weights->tlb_keep = scaled(self, LP_EDGE_TLB, LP_KEEP_ALL);
    weights->icache_keep = scaled(self, LP_EDGE_ICACHE, LP_KEEP_ALL);
    weights->recovery_keep = scaled(self, LP_EDGE_RECOVERY, LP_KEEP_ALL);
    weights->decode_depth =
        scaled(self, LP_EDGE_DECODE, machine->core_decode_depth + machine->l1i_latency);
    weights->branch_penalty = scaled(self, LP_EDGE_MISPREDICT, machine->branch_penalty);
    weights->value_penalty = scaled(self, LP_EDGE_VALUE_SQUASH, machine->branch_penalty);
    weights->btb_penalty = scaled(self, LP_EDGE_BTB, machine->branch_btb_miss_penalty);
    weights->forward_latency = scaled(self, LP_EDGE_STORE_FORWARD, machine->core_forward_latency);
    weights->forward_fail_penalty =
        scaled(self, LP_EDGE_STORE_FORWARD, machine->core_forward_fail_penalty);
}

/* An EDGE core's limits count blocks, bytes and writes, in place of those that count slots. */
static void set_block_limits(lp_weights *weights, view self)
{
    const lp_machine *machine = &self.scenario->machine;
    weights->block_format = machine->edge_format;
    weights->block_fetch_bytes = width(self, LP_EDGE_FETCH_WIDTH, machine->edge_fetch_bytes);
    weights->block_writes = weights->commit_width;
    weights->block_keep = scaled(self, LP_EDGE_BLOCK_FORMAT, LP_KEEP_ALL);
    weights->window[LP_WINDOW_BLOCKS] = entries(self, LP_EDGE_ROB, machine->edge_blocks);
    weights->fetch_width = weights->dispatch_width = weights->commit_width = LP_UNLIMITED;
    for (lp_window window = LP_WINDOW_FETCH_QUEUE; window <= LP_WINDOW_FP_REGS; window++)
        weights->window[window] = LP_MAX_WINDOW;
    weights->iq = LP_MAX_WINDOW;
    weights->throttles = 0;
}

lp_weights lp_weights_of(const lp_scenario *scenario, bool selected, uint32_t int_registers,
                         uint32_t fp_registers)
{
    view self = {scenario, selected};
    const lp_machine *machine = &scenario->machine;
    lp_weights weights = {
        .fetch_width = width(self, LP_EDGE_FETCH_WIDTH, machine->core_fetch_width),
        .dispatch_width = width(self, LP_EDGE_DISPATCH_WIDTH, machine->core_dispatch_width),
        .issue_width = present(self, LP_EDGE_PORT) ? machine->core_issue_width : MAX_ISSUE_WIDTH,
        .commit_width = width(self, LP_EDGE_COMMIT_WIDTH, machine->core_commit_width),
        .taken_branches = width(self, LP_EDGE_TAKEN_BRANCH, machine->core_taken_branches),
        .squash_width = machine->core_squash_width,
        .data_edges = present(self, LP_EDGE_DATA),
        .store_edges = present(self, LP_EDGE_STORE_FORWARD),
        .memory_order = present(self, LP_EDGE_MEMORY_ORDER),
        .in_order =
            as_switch(machine->core_kind == LP_CORE_INORDER) & present(self, LP_EDGE_IN_ORDER),
        .serializes = present(self, LP_EDGE_SERIALIZE),
        .limits_ports = present(self, LP_EDGE_PORT),
        .limits_dividers = present(self, LP_EDGE_DIVIDER),
        .limits_mshrs = present(self, LP_EDGE_MSHR),
        .limits_dram = present(self, LP_EDGE_DRAM_QUEUE),
        .stores_wait = present(self, LP_EDGE_STORE_DRAIN),
        .ideal_fetch = edited(self, LP_EDIT_IDEAL_FETCH) | ~present(self, LP_EDGE_ICACHE),
        .ideal_branch = edited(self, LP_EDIT_IDEAL_BRANCH),
        .ideal_memory = edited(self, LP_EDIT_IDEAL_MEMORY),
        .wrong_path = ~edited(self, LP_EDIT_NO_WRONG_PATH),
        .ras_fix = edited(self, LP_EDIT_RAS_FIX),
        .throttles = edited(self, LP_EDIT_WP_THROTTLE) & present(self, LP_EDGE_THROTTLE)};
    set_windows(&weights, self, int_registers, fp_registers);
    set_latencies(&weights, self);
    if (machine->core_kind == LP_CORE_EDGE) set_block_limits(&weights, self);
    return weights;
}
