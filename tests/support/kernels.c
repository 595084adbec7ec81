#include "tests/support/kernels.h"
#include "base/alloc.h"
#include "tests/support/test.h"
#include <string.h>

enum { CODE = 0x1000, DATA = 0x10000000, INSTRUCTION_BYTES = 4, CHAIN_REGISTER = 1 };
enum { ITERATIONS = 768, RANDOM_BRANCHES = 100000 };
static const double tolerance = 0.01;

/* From dispatch to issue, and from completion to commit. */
enum { ISSUE_STAGE = 1, COMMIT_STAGE = 1 };

typedef struct {
    lp_test_model model;
    lp_core_kind kind;
} subject;

/* `count` operations, `nops` fillers and the branch back. */
typedef struct {
    lp_op_class op_class;
    unsigned count, nops;
    bool dependent;
    uint64_t lines;    /* Accesses walk this many lines in a circle; 0 for a new line every time. */
    bool stores_first; /* Each iteration starts by storing the chain where it then loads. */
} loop;

static lp_machine machine_of(void **state)
{
    return lp_test_ideal_machine(((const subject *)*state)->kind);
}

static uint64_t cycles_of(void **state, const lp_machine *machine, lp_test_flows *flows)
{
    lp_scenario scenario = {.name = "kernel", .machine = *machine};
    uint64_t cycles = ((const subject *)*state)->model(flows, &scenario);
    lp_test_flows_free(flows);
    return cycles;
}

static uint32_t declare_next(lp_test_flows *flows, lp_op_class op_class, lp_reg dest, lp_reg source)
{
    uint64_t pc = CODE + (uint64_t)flows->code->count * INSTRUCTION_BYTES;
    return lp_test_declare(flows, pc, op_class, dest, source, LP_NO_REG);
}

static lp_test_flows loop_flows(loop body, uint64_t iterations)
{
    lp_test_flows flows = lp_test_flows_new();
    lp_reg dest = body.op_class == LP_OP_STORE ? LP_NO_REG : CHAIN_REGISTER;
    if (body.stores_first) declare_next(&flows, LP_OP_STORE, LP_NO_REG, CHAIN_REGISTER);
    for (unsigned i = 0; i < body.count; i++)
        declare_next(&flows, body.op_class, dest, body.dependent ? CHAIN_REGISTER : LP_NO_REG);
    for (unsigned i = 0; i < body.nops; i++) declare_next(&flows, LP_OP_NOP, LP_NO_REG, LP_NO_REG);
    uint32_t branch = declare_next(&flows, LP_OP_BRANCH, LP_NO_REG, LP_NO_REG);

    uint64_t accesses = 0;
    for (uint64_t i = 0; i < iterations; i++) {
        for (uint32_t id = 0; id < branch; id++) {
            uint64_t line = body.lines ? accesses % body.lines : accesses;
            lp_test_execute(&flows, id, 0, DATA + line * LP_LINE_BYTES);
            accesses += lp_code_at(flows.code, id)->access_count;
        }
        lp_test_execute(&flows, branch, LP_FLOW_TAKEN, CODE);
    }
    return flows;
}

static double iteration_cycles(void **state, const lp_machine *machine, loop body)
{
    lp_test_flows shorter = loop_flows(body, ITERATIONS);
    lp_test_flows longer = loop_flows(body, 2 * (uint64_t)ITERATIONS);
    return (double)(cycles_of(state, machine, &longer) - cycles_of(state, machine, &shorter)) /
           ITERATIONS;
}

#define assert_iteration(machine, body, expected) \
    assert_near(iteration_cycles(state, &(machine), (body)), (expected), tolerance)

static double dram_load_cycles(const lp_machine *machine)
{
    return machine->l1d_latency + machine->l2_latency + machine->llc_latency +
           machine->dram_latency;
}

static void each_dependent_add_takes_one_cycle(void **state)
{
    lp_machine machine = machine_of(state);
    loop adds = {LP_OP_INT_ALU, .count = 8, .dependent = true};
    assert_iteration(machine, adds, adds.count);
}

static void each_dependent_multiply_adds_its_latency(void **state)
{
    lp_machine machine = machine_of(state);
    loop multiplies = {LP_OP_INT_MUL, .count = 4, .dependent = true};
    for (uint32_t latency = 1; latency <= 8; latency++) {
        machine.latency[LP_OP_INT_MUL] = latency;
        assert_iteration(machine, multiplies, multiplies.count * latency);
    }
}

static void independent_multiplies_share_their_ports(void **state)
{
    lp_machine machine = machine_of(state);
    loop multiplies = {LP_OP_INT_MUL, .count = 12};
    for (uint32_t ports = 1; ports <= 3; ports++) {
        machine.ports[LP_OP_INT_MUL] = (1U << ports) - 1;
        assert_iteration(machine, multiplies, (double)multiplies.count / ports);
    }
}

static void a_divide_holds_its_unit_for_its_interval(void **state)
{
    lp_machine machine = machine_of(state);
    loop divides = {LP_OP_INT_DIV, .count = 2};
    assert_iteration(machine, divides, divides.count * machine.latency[LP_OP_INT_DIV]);
    machine.interval_int_div = 6;
    assert_iteration(machine, divides, divides.count * machine.interval_int_div);
    machine.ports[LP_OP_INT_DIV] = 0x3;
    assert_iteration(machine, divides, divides.count * machine.interval_int_div / 2.0);
}

static void the_narrowest_stage_bounds_a_loop(void **state)
{
    loop adds = {LP_OP_INT_ALU, .count = 13};
    for (unsigned stage = 0; stage < 4; stage++) {
        for (uint32_t width = 1; width <= 6; width++) {
            lp_machine machine = machine_of(state);
            uint32_t *widths[] = {&machine.core_fetch_width, &machine.core_dispatch_width,
                                  &machine.core_issue_width, &machine.core_commit_width};
            *widths[stage] = width;
            assert_iteration(machine, adds, (adds.count + 1.0) / width);
        }
    }
}

static void a_short_loop_is_bound_by_taken_branches(void **state)
{
    lp_machine machine = machine_of(state);
    loop add = {LP_OP_INT_ALU, .count = 1};
    for (machine.core_taken_branches = 1; machine.core_taken_branches <= 3;
         machine.core_taken_branches++)
        assert_iteration(machine, add, 1.0 / machine.core_taken_branches);
}

/* A circle of twice a cache's lines never hits in it, with LRU replacement. */
static void a_pointer_chase_pays_every_level_down_to_its_data(void **state)
{
    lp_machine machine = machine_of(state);
    loop chase = {LP_OP_LOAD, .count = 2, .dependent = true, .lines = 8};
    double cycles = machine.l1d_latency;
    assert_iteration(machine, chase, chase.count * cycles);
    chase.lines = 2 * machine.l1d_size / LP_LINE_BYTES;
    cycles += machine.l2_latency;
    assert_iteration(machine, chase, chase.count * cycles);
    chase.lines = 2 * machine.l2_size / LP_LINE_BYTES;
    cycles += machine.llc_latency;
    assert_iteration(machine, chase, chase.count * cycles);
    chase.lines = 0;
    assert_iteration(machine, chase, chase.count * dram_load_cycles(&machine));
}

static void parallel_misses_are_bound_by_mshrs(void **state)
{
    lp_machine machine = machine_of(state);
    loop loads = {LP_OP_LOAD, .count = 2};
    for (machine.l1d_mshrs = 1; machine.l1d_mshrs <= 16; machine.l1d_mshrs *= 4)
        assert_iteration(machine, loads,
                         loads.count * dram_load_cycles(&machine) / machine.l1d_mshrs);
}

/* An entry is held from a load's dispatch to its commit. */
static double entry_cycles(const lp_machine *machine)
{
    return ISSUE_STAGE + dram_load_cycles(machine) + COMMIT_STAGE;
}

static void parallel_misses_are_bound_by_the_rob(void **state)
{
    lp_machine machine = machine_of(state);
    loop load = {LP_OP_LOAD, .count = 1, .nops = 14};
    uint32_t slots = load.count + load.nops + 1;
    for (uint32_t misses = 1; misses <= 8; misses *= 2) {
        machine.core_rob = misses * slots;
        assert_iteration(machine, load, entry_cycles(&machine) / misses);
    }
}

static void parallel_misses_are_bound_by_the_load_queue(void **state)
{
    lp_machine machine = machine_of(state);
    machine.core_lq = 6;
    loop load = {LP_OP_LOAD, .count = 1};
    assert_iteration(machine, load, entry_cycles(&machine) / machine.core_lq);
}

static void parallel_misses_are_bound_by_physical_registers(void **state)
{
    lp_machine machine = machine_of(state);
    machine.core_int_regs = 48;
    loop load = {LP_OP_LOAD, .count = 1};
    assert_iteration(machine, load, entry_cycles(&machine) / machine.core_int_regs);
}

static void parallel_misses_are_bound_by_dram_bandwidth(void **state)
{
    lp_machine machine = machine_of(state);
    machine.dram_bandwidth = 5;
    loop load = {LP_OP_LOAD, .count = 1};
    assert_iteration(machine, load, LP_LINE_BYTES / machine.dram_bandwidth);
}

/* An entry is held from a store's dispatch until the line that it asks for at commit arrives. */
static void store_misses_are_bound_by_the_store_queue(void **state)
{
    lp_machine machine = machine_of(state);
    machine.core_sq = 4;
    loop store = {LP_OP_STORE, .count = 1};
    assert_iteration(machine, store,
                     (entry_cycles(&machine) + machine.latency[LP_OP_STORE]) / machine.core_sq);
}

static void a_chain_through_memory_pays_the_store_and_the_forwarding(void **state)
{
    lp_machine machine = machine_of(state);
    machine.core_forward_latency = 7;
    loop reload = {LP_OP_LOAD, .count = 1, .lines = 1, .stores_first = true};
    assert_iteration(machine, reload, machine.latency[LP_OP_STORE] + machine.core_forward_latency);
}

/* The system micro-op and then the branch each pass through an empty back end. */
static void a_system_instruction_drains_the_pipeline(void **state)
{
    lp_machine machine = machine_of(state);
    machine.latency[LP_OP_SYSTEM] = 25;
    loop call = {LP_OP_SYSTEM, .count = 1};
    assert_iteration(machine, call,
                     2 * (ISSUE_STAGE + COMMIT_STAGE) + machine.latency[LP_OP_SYSTEM] +
                         machine.latency[LP_OP_BRANCH]);
}

/* A branch that goes either way at random: to itself, or on to a branch that always goes back. */
static lp_test_flows coin_flows(uint64_t tosses)
{
    lp_test_flows flows = lp_test_flows_new();
    uint32_t coin = declare_next(&flows, LP_OP_BRANCH, LP_NO_REG, LP_NO_REG);
    uint32_t back = declare_next(&flows, LP_OP_BRANCH, LP_NO_REG, LP_NO_REG);
    uint64_t seed = 1;
    for (uint64_t i = 0; i < tosses; i++) {
        bool taken = lp_test_random(&seed) & 1;
        lp_test_execute(&flows, coin, taken ? LP_FLOW_TAKEN : 0,
                        taken ? CODE : CODE + INSTRUCTION_BYTES);
        if (!taken) lp_test_execute(&flows, back, LP_FLOW_TAKEN, CODE);
    }
    return flows;
}

/* The machine is so wide that the branches between two mispredictions take no time. */
static void half_of_all_random_branches_refill_the_pipeline(void **state)
{
    lp_machine machine = machine_of(state);
    strcpy(machine.branch_predictor.name, "bimodal");
    machine.core_fetch_width = machine.core_dispatch_width = machine.core_issue_width =
        machine.core_commit_width = machine.core_taken_branches = LP_MAX_PORTS;
    machine.ports[LP_OP_BRANCH] = (1U << LP_MAX_PORTS) - 1;
    double refill = machine.branch_penalty + machine.core_decode_depth + ISSUE_STAGE +
                    machine.latency[LP_OP_BRANCH];
    lp_test_flows flows = coin_flows(RANDOM_BRANCHES);
    assert_near(cycles_of(state, &machine, &flows), refill * RANDOM_BRANCHES / 2, tolerance);
}

static int run_group(const char *name, subject *tested)
{
#define KERNEL(test) cmocka_unit_test_prestate(test, tested)
    const struct CMUnitTest tests[] = {
        KERNEL(each_dependent_add_takes_one_cycle),
        KERNEL(each_dependent_multiply_adds_its_latency),
        KERNEL(independent_multiplies_share_their_ports),
        KERNEL(a_divide_holds_its_unit_for_its_interval),
        KERNEL(the_narrowest_stage_bounds_a_loop),
        KERNEL(a_short_loop_is_bound_by_taken_branches),
        KERNEL(a_pointer_chase_pays_every_level_down_to_its_data),
        KERNEL(parallel_misses_are_bound_by_mshrs),
        KERNEL(parallel_misses_are_bound_by_the_rob),
        KERNEL(parallel_misses_are_bound_by_the_load_queue),
        KERNEL(parallel_misses_are_bound_by_physical_registers),
        KERNEL(parallel_misses_are_bound_by_dram_bandwidth),
        KERNEL(store_misses_are_bound_by_the_store_queue),
        KERNEL(a_chain_through_memory_pays_the_store_and_the_forwarding),
        KERNEL(a_system_instruction_drains_the_pipeline),
        KERNEL(half_of_all_random_branches_refill_the_pipeline),
    };
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

int lp_test_run_kernels(lp_test_model model)
{
    subject out_of_order = {model, LP_CORE_OOO}, in_order = {model, LP_CORE_INORDER};
    return run_group("out of order", &out_of_order) + run_group("in order", &in_order);
}
