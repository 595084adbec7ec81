#include "scenarios/where.h"
#include "tests/graph/run.h"
#include <stdio.h>

enum { PROGRAM_LENGTH = 1500, FIRST_PC = 0x400000, REGISTERS = 12, MAX_DEPTH = 40 };

static uint32_t below(uint64_t *seed, uint32_t bound)
{
    return (uint32_t)(lp_test_random(seed) % bound);
}

static uint32_t between(uint64_t *seed, uint32_t low, uint32_t high)
{
    return low + below(seed, high - low + 1);
}

static uint64_t pc_of(uint32_t id)
{
    return FIRST_PC + 4 * (uint64_t)id;
}

static lp_uop random_uop(uint64_t *seed, lp_op_class op_class)
{
    lp_uop uop = {.op_class = op_class,
                  .flags = op_class >= LP_OP_FP_ADD ? LP_UOP_WRITES_FP : LP_UOP_WRITES_INT,
                  .access_bytes = 1 << between(seed, 1, 4),
                  .dests = {between(seed, 1, REGISTERS)}};
    for (uint32_t i = below(seed, 10) ? below(seed, 3) : LP_MAX_SOURCES; i--;)
        uop.sources[i] = between(seed, 1, REGISTERS);
    if (op_class == LP_OP_STORE || op_class == LP_OP_STORE_DATA || op_class == LP_OP_BRANCH)
        uop.flags = uop.dests[0] = 0;
    return uop;
}

static void declare_random(lp_test_flows *flows, uint64_t *seed, uint32_t id)
{
    static const uint8_t marks[] = {LP_UOP_ELIMINABLE, LP_UOP_ZEROING, LP_UOP_STACK, 0, 0, 0};
    static const uint8_t branches[] = {LP_BRANCH_CONDITIONAL, LP_BRANCH_CONDITIONAL,
                                       LP_BRANCH_CONDITIONAL, LP_BRANCH_CALL, LP_BRANCH_RETURN};
    lp_uop uops[2] = {random_uop(seed, LP_OP_INT_ALU), random_uop(seed, LP_OP_INT_ALU)};
    lp_instruction instruction = {.pc = pc_of(id), .length = 4, .uops = uops, .uop_count = 1};
    uint32_t draw = below(seed, 100);
    if (id && lp_code_at(flows->code, id - 1)->flags & LP_INSTRUCTION_FUSES_WITH_NEXT) {
        uops[0] = (lp_uop){.op_class = LP_OP_BRANCH};
        instruction.branch = LP_BRANCH_CONDITIONAL;
        instruction.direct_target = pc_of(below(seed, PROGRAM_LENGTH - 1));
    } else if (draw < 8 || id == PROGRAM_LENGTH - 1) {
        uops[0] = random_uop(seed, LP_OP_BRANCH);
        instruction.branch =
            id == PROGRAM_LENGTH - 1 ? LP_BRANCH_JUMP : branches[below(seed, sizeof branches)];
        if (instruction.branch != LP_BRANCH_RETURN)
            instruction.direct_target = pc_of(below(seed, PROGRAM_LENGTH - 1));
    } else if (draw < 38) {
        uops[0] = random_uop(seed, LP_OP_LOAD);
        instruction.uop_count = between(seed, 1, 2);
    } else if (draw < 50) {
        uops[0] = random_uop(seed, LP_OP_STORE);
        uops[1] = random_uop(seed, LP_OP_STORE_DATA);
        instruction.uop_count = between(seed, 1, 2);
    } else if (draw < 62) {
        lp_op_class op_class = below(seed, LP_OP_CLASS_COUNT);
        if (op_class < LP_OP_BRANCH || op_class > LP_OP_STORE_DATA)
            uops[0] = random_uop(seed, op_class);
    } else {
        uops[0].flags |= marks[below(seed, sizeof marks)];
    }
    uops[1].flags |= LP_UOP_FUSIBLE;
    lp_uop *last = &uops[instruction.uop_count - 1];
    if (last->op_class == LP_OP_INT_ALU && !(last->flags & ~(LP_UOP_WRITES_INT | LP_UOP_FUSIBLE)) &&
        id < PROGRAM_LENGTH - 2 && !below(seed, 3))
        instruction.flags = LP_INSTRUCTION_FUSES_WITH_NEXT;
    lp_code_add(flows->code, &instruction);
}

typedef struct {
    uint32_t id, depth, returns[MAX_DEPTH];
    uint64_t steps;
} walker;

static uint64_t random_address(uint64_t *seed, const walker *at)
{
    switch (at->id % 8) {
    case 0: return 0x10000000 + 8 * (uint64_t)below(seed, 1 << 20);
    case 1: return 0x20000000 + 8 * (uint64_t)below(seed, 1 << 13);
    case 2: return 0x30000000 + at->steps / 4 * 8;
    default: return 0x7ff00000 + 4 * (uint64_t)below(seed, 64);
    }
}

/* Executes one instruction. Returns where the other way leads, if it had one, or else 0. */
static uint32_t step(lp_test_flows *flows, uint64_t *seed, walker *at, uint8_t flags)
{
    const lp_instruction *instruction = lp_code_at(flows->code, at->id);
    uint32_t next = at->id + 1, target = (uint32_t)(instruction->direct_target - FIRST_PC) / 4;
    uint32_t other = 0;
    bool taken = instruction->branch;
    if (instruction->branch == LP_BRANCH_CONDITIONAL) {
        taken = below(seed, 16) < (at->id % 4 ? 1 : 8);
        other = taken ? next : target;
    } else if (instruction->branch == LP_BRANCH_CALL && at->depth < MAX_DEPTH) {
        at->returns[at->depth++] = next;
    } else if (instruction->branch == LP_BRANCH_RETURN) {
        target = at->depth ? at->returns[--at->depth] : below(seed, PROGRAM_LENGTH);
    }
    if (taken) next = target;
    lp_test_execute(flows, at->id, flags | (taken ? LP_FLOW_TAKEN : 0),
                    instruction->branch ? pc_of(next) : random_address(seed, at));
    at->id = next;
    at->steps++;
    return other;
}

lp_test_flows random_flows(uint64_t seed, size_t count)
{
    lp_test_flows flows = lp_test_flows_new();
    for (uint32_t id = 0; id < PROGRAM_LENGTH; id++) declare_random(&flows, &seed, id);
    walker correct = {0};
    for (size_t i = 0; i < count; i++) {
        /* Now and then it jumps, so that it cannot be caught in a small loop. */
        if (!below(&seed, 400)) correct.id = below(&seed, PROGRAM_LENGTH);
        uint32_t other = step(&flows, &seed, &correct, 0);
        if (!other || !below(&seed, 4)) continue;
        walker wrong = correct;
        wrong.id = other;
        for (uint32_t left = below(&seed, 60); left--;)
            step(&flows, &seed, &wrong, LP_FLOW_WRONG_PATH);
    }
    return flows;
}

static void randomize_core(lp_machine *machine, uint64_t *seed)
{
    uint32_t *widths[] = {&machine->core_fetch_width, &machine->core_dispatch_width,
                          &machine->core_issue_width, &machine->core_commit_width};
    for (size_t i = 0; i < LP_COUNT_OF(widths); i++) *widths[i] = between(seed, 1, 8);
    uint32_t *windows[] = {&machine->core_fetch_queue, &machine->core_rob,    &machine->core_iq,
                           &machine->core_lq,          &machine->core_sq,     &machine->core_ftq,
                           &machine->core_int_regs,    &machine->core_fp_regs};
    for (size_t i = 0; i < LP_COUNT_OF(windows); i++)
        *windows[i] = between(seed, 2, below(seed, 4) ? 250 : 12);
    machine->core_kind = below(seed, 4) ? LP_CORE_OOO : LP_CORE_INORDER;
    machine->core_taken_branches = between(seed, 1, 2);
    machine->core_squash_width = 1 << below(seed, 6);
    machine->core_micro_fusion = below(seed, 8);
    machine->core_macro_fusion = machine->core_move_elimination = below(seed, 8);
    machine->core_cracking = below(seed, 8);
    machine->branch_penalty = below(seed, 15);
    machine->branch_ras_repair = below(seed, 3);
    machine->wp_throttle_gate = below(seed, 3);
    machine->wp_throttle_limit = below(seed, 20);
    machine->value_predict_share = 0.5;
    machine->interval_int_div = machine->interval_fp_div = 0;
    for (unsigned op = LP_OP_INT_ALU; op < LP_OP_CLASS_COUNT; op++) {
        machine->latency[op] = below(seed, op == LP_OP_INT_DIV ? 30 : 5);
        machine->ports[op] = 1U << below(seed, 6) | below(seed, 64);
    }
}

/* A value is one of the words, or else a number in the range. */
static const struct {
    const char *key, *words[3];
    uint32_t low, high;
} mechanisms[] = {{"core.fetch_blocks", {0}, 1, 2},
                  {"core.fetch_gap", {0}, 1, 2},
                  {"core.uop_cache", {"64", "512", "2048"}, 0, 0},
                  {"core.decode_width", {0}, 1, 5},
                  {"core.decode_switch", {0}, 1, 4},
                  {"core.iq_int", {"20%", "50%", "70%"}, 0, 0},
                  {"core.iq_fp", {"0%", "0%", "10%"}, 0, 0},
                  {"core.iq_memory", {"10%", "30%", "50%"}, 0, 0},
                  {"core.port_binding", {"on", "on", "on"}, 0, 0},
                  {"core.writeback_width", {0}, 1, 6},
                  {"core.recovery_delay", {0}, 1, 12},
                  {"core.memory_wait", {0}, 1, 15},
                  {"core.forward_fail_blocks", {"on", "on", "on"}, 0, 0},
                  {"core.split_penalty", {0}, 1, 8},
                  {"core.page_split_penalty", {0}, 1, 30},
                  {"core.alias_penalty", {0}, 1, 8},
                  {"core.store_drain", {"single", "paired", "paired"}, 0, 0},
                  {"branch.btb_l0", {"8", "16", "64"}, 0, 0},
                  {"branch.btb_l1", {"32", "64", "512"}, 0, 0},
                  {"branch.btb_l1_bubble", {0}, 1, 2},
                  {"branch.btb_bubble", {0}, 1, 4},
                  {"branch.call_bubble", {0}, 1, 3},
                  {"core.conflict_penalty", {0}, 1, 30},
                  {"branch.indirect_bubble", {0}, 1, 4},
                  {"l1d.prefetch_queue", {0}, 1, 8},
                  {"l2.prefetcher", {"stream", "stream", "stride"}, 0, 0},
                  {"l2.prefetch_queue", {0}, 2, 32},
                  {"l2.prefetch_across_pages", {"off", "off", "off"}, 0, 0},
                  {"l2.adjacent_line", {"on", "on", "on"}, 0, 0},
                  {"l2.bandwidth", {0}, 8, 64},
                  {"llc.bandwidth", {0}, 4, 32},
                  {"tlb.placement", {"random", "random", "random"}, 0, 0},
                  {"tlb.walkers", {0}, 1, 4},
                  {"tlb.host_page", {"4KiB", "2MiB", "2MiB"}, 0, 0},
                  {"dram.refresh", {0}, 100, 400},
                  {"dram.turnaround", {0}, 5, 40},
                  {"core.fetch_across_lines", {"on", "on", "on"}, 0, 0},
                  {"core.fetch_buffer", {"on", "on", "on"}, 0, 0},
                  {"l1i.latency", {0}, 1, 3},
                  {"core.hold_squashed", {"on", "on", "on"}, 0, 0},
                  {"core.commit_delay", {0}, 1, 4},
                  {"core.micro_ops", {"whole_stores", "whole", "whole"}, 0, 0},
                  {"core.branch_chain", {"on", "on", "on"}, 0, 0},
                  {"core.posted_stores", {"on", "on", "on"}, 0, 0},
                  {"core.store_sets", {"1", "16", "16"}, 0, 0},
                  {"core.store_set_period", {0}, 100, 2000},
                  {"tlb.first_walk", {0}, 10, 200},
                  {"dram.in_order_bus", {"on", "on", "on"}, 0, 0}};

void randomize_mechanisms(lp_machine *machine, uint64_t seed, uint64_t chosen)
{
    for (size_t i = 0; i < LP_COUNT_OF(mechanisms); i++) {
        char number[16];
        snprintf(number, sizeof number, "%u",
                 between(&seed, mechanisms[i].low, mechanisms[i].high));
        const char *word = mechanisms[i].words[below(&seed, 3)];
        lp_error err;
        if (chosen >> i & 1)
            assert_ok(lp_machine_set(machine, mechanisms[i].key, word ? word : number, &err), &err);
    }
}

lp_scenario random_scenario(uint64_t seed)
{
    static const char *const predictors[] = {"bimodal", "gshare"};
    lp_scenario scenario = {.name = "random"};
    lp_machine *machine = &scenario.machine;
    lp_error err;
    assert_ok(lp_machine_load("generic", machine, &err), &err);
    assert_ok(lp_machine_set(machine, "branch.predictor", predictors[below(&seed, 2)], &err), &err);
    randomize_core(machine, &seed);
    machine->l1i_size = 2048;
    machine->l1d_size = 4096 << below(&seed, 2);
    machine->l2_size = 32768;
    machine->llc_size = 262144;
    machine->l1d_ways = 4;
    machine->l1d_mshrs = between(&seed, 1, 16);
    machine->l2_mshrs = between(&seed, 4, 40);
    machine->dram_bandwidth = between(&seed, 2, 80);
    while (!below(&seed, 2)) scenario.edits |= 1U << below(&seed, LP_EDIT_FUSE);
    if (!below(&seed, 4))
        assert_ok(lp_where_parse(&(lp_assignment){.key = "where", .value = "pc:0x400?[0-7]*"},
                                 &scenario.where, &err),
                  &err);
    return scenario;
}
