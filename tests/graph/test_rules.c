/* Programs of a few instructions, timed on paper. On the ideal machine the first ones are fetched
 * at 0, dispatch at 5 and issue at 6. A divide takes 20, a load from DRAM 144, and commit 1. After
 * a misprediction, the next instruction issues 10 + 6 cycles after the branch completes. */
#include "graph/explicit.h"
#include "tests/graph/run.h"

enum { FIRST_ISSUE = 6, DIVIDE = 20, MISS = 144, REFILL = 16, COMMIT = 1 };
enum {
    CODE = 0x1000,
    LINE = 0x100000,
    OTHER_LINE = 0x200000,
    R1 = 1,
    R2,
    WRONG = LP_FLOW_WRONG_PATH
};

typedef struct {
    lp_test_flows flows;
    lp_scenario scenario;
} program;

static int set_up(void **state)
{
    program *self = *state = LP_NEW(program);
    self->flows = lp_test_flows_new();
    self->scenario = (lp_scenario){.name = "paper",
                                   .machine = lp_test_ideal_machine(LP_CORE_OOO),
                                   .edits = 1 << LP_EDIT_IDEAL_FETCH};
    self->scenario.machine.branch_predictor = (lp_module){"recorded"};
    return 0;
}

static int tear_down(void **state)
{
    program *self = *state;
    lp_test_flows_free(&self->flows);
    free(self);
    return 0;
}

static uint64_t next_pc(const program *self)
{
    return CODE + 4 * (uint64_t)self->flows.code->count;
}

static void add(program *self, lp_op_class op_class, lp_reg dest, lp_reg source, uint8_t flags,
                uint64_t address)
{
    uint64_t pc = next_pc(self);
    uint32_t id = lp_test_declare(&self->flows, pc, op_class, dest, source, LP_NO_REG);
    lp_test_execute(&self->flows, id, flags, op_class == LP_OP_BRANCH ? pc + 4 : address);
}

static void add_instruction(program *self, const lp_uop *uops, uint8_t count, uint8_t flags)
{
    lp_instruction instruction = {
        .pc = next_pc(self), .length = 4, .uops = uops, .uop_count = count, .flags = flags};
    lp_test_execute(&self->flows, lp_code_add(self->flows.code, &instruction), 0, LINE);
}

/* Returns when it completes. */
static uint64_t add_slow_misprediction(program *self)
{
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    add(self, LP_OP_BRANCH, LP_NO_REG, R1, LP_FLOW_MISPREDICTED, 0);
    return FIRST_ISSUE + DIVIDE + 1;
}

static lp_lane_result assert_cycles(const program *self, uint64_t expected)
{
    lp_lane_result result = run_lane(&self->flows, &self->scenario);
    assert_int_equal(result.cycles, expected);
    assert_int_equal(run_in_order(&self->flows, &self->scenario).cycles, expected);
    assert_int_equal(simulated_cycles(&self->flows, &self->scenario), expected);
    return result;
}

static void assert_cycles_with(program self, lp_edit edit, uint64_t expected)
{
    self.scenario.edits |= 1U << edit;
    assert_cycles(&self, expected);
}

static void assert_cycles_scaled(program self, lp_edge_kind kind, double scale, uint64_t expected)
{
    self.scenario.scaled_edges = 1ULL << kind;
    self.scenario.edge_scale[kind] = scale;
    assert_cycles(&self, expected);
}

static void a_wrong_path_load_is_a_prefetch_that_throttling_loses(void **state)
{
    program *self = *state;
    uint64_t resolved = add_slow_misprediction(self);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, WRONG, LINE);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, LINE);
    assert_int_equal(assert_cycles(self, FIRST_ISSUE + MISS + COMMIT).useful_wrong_path_misses, 1);
    assert_cycles_with(*self, LP_EDIT_NO_WRONG_PATH, resolved + REFILL + MISS + COMMIT);
    self->scenario.machine.wp_throttle_limit = 0;
    assert_cycles_with(*self, LP_EDIT_WP_THROTTLE, resolved + REFILL + MISS + COMMIT);
    self->scenario.machine.wp_throttle_limit = 1;
    assert_cycles_with(*self, LP_EDIT_WP_THROTTLE, FIRST_ISSUE + MISS + COMMIT);
}

static void a_wrong_path_load_holds_an_mshr_that_throttling_frees(void **state)
{
    program *self = *state;
    self->scenario.machine.l1d_mshrs = 1;
    uint64_t resolved = add_slow_misprediction(self);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, WRONG, OTHER_LINE);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, LINE);
    lp_lane_result result = assert_cycles(self, FIRST_ISSUE + 2 * MISS + COMMIT);
    assert_int_equal(result.by_kind[LP_EDGE_MSHR], FIRST_ISSUE + MISS - resolved - REFILL);
    self->scenario.machine.wp_throttle_limit = 0;
    assert_cycles_with(*self, LP_EDIT_WP_THROTTLE, resolved + REFILL + MISS + COMMIT);
}

static void a_wrong_path_load_that_issues_too_late_does_nothing(void **state)
{
    program *self = *state;
    uint64_t resolved = add_slow_misprediction(self);
    add(self, LP_OP_INT_ALU, R1, R1, WRONG, 0);
    add(self, LP_OP_LOAD, R2, R1, WRONG, LINE);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, LINE);
    assert_int_equal(assert_cycles(self, resolved + REFILL + MISS + COMMIT).wrong_path_misses, 0);
}

static void a_wrong_path_divide_keeps_its_unit(void **state)
{
    program *self = *state;
    add(self, LP_OP_BRANCH, LP_NO_REG, LP_NO_REG, LP_FLOW_MISPREDICTED, 0);
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, WRONG, 0);
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    assert_cycles(self, FIRST_ISSUE + 2 * DIVIDE + COMMIT);
    assert_cycles_with(*self, LP_EDIT_NO_WRONG_PATH, FIRST_ISSUE + 1 + REFILL + DIVIDE + COMMIT);
}

static void recovery_takes_longer_the_more_there_is_to_squash(void **state)
{
    enum { SQUASHED = 100 };
    program *self = *state;
    self->scenario.machine.core_squash_width = 2;
    uint64_t resolved = add_slow_misprediction(self);
    for (int i = 0; i < SQUASHED; i++) add(self, LP_OP_NOP, LP_NO_REG, LP_NO_REG, WRONG, 0);
    add(self, LP_OP_INT_ALU, R2, LP_NO_REG, 0, 0);
    lp_lane_result result = assert_cycles(self, resolved + SQUASHED / 2 + 1 + 1 + COMMIT);
    assert_int_equal(result.wrong_path_slots, SQUASHED);
    assert_int_equal(result.by_kind[LP_EDGE_RECOVERY], SQUASHED / 2 + 1 - REFILL);
}

static void edits_and_scaled_edges_shorten_a_chain_of_misses(void **state)
{
    program *self = *state;
    add(self, LP_OP_LOAD, R1, LP_NO_REG, 0, LINE);
    add(self, LP_OP_LOAD, R2, R1, 0, OTHER_LINE);
    assert_int_equal(assert_cycles(self, FIRST_ISSUE + 2 * MISS + COMMIT).by_kind[LP_EDGE_DRAM],
                     2 * MISS);
    assert_cycles_with(*self, LP_EDIT_VALUE_PREDICT, FIRST_ISSUE + MISS + COMMIT);
    assert_cycles_with(*self, LP_EDIT_IDEAL_MEMORY, FIRST_ISSUE + 2 * 4 + COMMIT);
    self->scenario.machine.faster_by = 0.5;
    assert_cycles_with(*self, LP_EDIT_FASTER, FIRST_ISSUE + MISS + COMMIT);
    assert_cycles_scaled(*self, LP_EDGE_DATA, 0, FIRST_ISSUE + MISS + COMMIT);
    assert_cycles_scaled(*self, LP_EDGE_DRAM, 0.25, FIRST_ISSUE + 2 * (MISS - 75) + COMMIT);
}

static void fetch_waits_for_its_line(void **state)
{
    program *self = *state;
    self->scenario.edits = 0;
    add(self, LP_OP_INT_ALU, R1, LP_NO_REG, 0, 0);
    lp_lane_result result = assert_cycles(self, MISS - 4 + FIRST_ISSUE + 1 + COMMIT);
    assert_int_equal(result.by_kind[LP_EDGE_ICACHE], MISS - 4);
}

static void a_full_issue_queue_holds_back_independent_work(void **state)
{
    program *self = *state;
    self->scenario.machine.core_iq = 2;
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    add(self, LP_OP_INT_ALU, R2, R1, 0, 0);
    add(self, LP_OP_INT_ALU, R2, R1, 0, 0);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, LINE);
    lp_lane_result result = assert_cycles(self, FIRST_ISSUE + DIVIDE + 1 + MISS + COMMIT);
    assert_int_equal(result.crossings[LP_EDGE_IQ], 1);
}

/* Calipers' Figure 7: a slow write of a register, then an add from memory to that register. */
static void cracking_lets_a_load_start_before_the_other_operand(void **state)
{
    program *self = *state;
    const lp_uop uops[] = {
        {.op_class = LP_OP_LOAD, .access_bytes = 8, .dests = {LP_FIRST_TEMPORARY}},
        {.op_class = LP_OP_INT_ALU, .sources = {R1, LP_FIRST_TEMPORARY}, .dests = {R1}}};
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    add_instruction(self, uops, 2, 0);
    assert_cycles(self, FIRST_ISSUE + MISS + 1 + COMMIT);
    self->scenario.machine.core_cracking = false;
    assert_cycles(self, FIRST_ISSUE + DIVIDE + MISS + 1 + COMMIT);
}

static void fusion_makes_one_step_of_a_compare_and_its_branch(void **state)
{
    program *self = *state;
    add_instruction(self, &(lp_uop){.op_class = LP_OP_INT_ALU, .dests = {R1}}, 1,
                    LP_INSTRUCTION_FUSES_WITH_NEXT);
    add(self, LP_OP_BRANCH, LP_NO_REG, R1, 0, 0);
    assert_cycles(self, FIRST_ISSUE + 1 + COMMIT);
    self->scenario.machine.core_macro_fusion = false;
    assert_cycles(self, FIRST_ISSUE + 2 + COMMIT);
}

static void a_load_that_overtakes_its_store_is_fetched_again(void **state)
{
    program *self = *state;
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    add(self, LP_OP_STORE, LP_NO_REG, R1, 0, LINE);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, LINE);
    uint64_t stored = FIRST_ISSUE + DIVIDE + 1, forwarding = 5;
    assert_cycles(self, stored + REFILL + forwarding + COMMIT);
    assert_cycles_scaled(*self, LP_EDGE_MEMORY_ORDER, 0, stored + forwarding + COMMIT);
}

static void each_load_learns_to_wait_only_from_its_own_squash(void **state)
{
    program *self = *state;
    for (uint64_t line = LINE; line <= OTHER_LINE; line += OTHER_LINE - LINE) {
        add(self, LP_OP_INT_MUL, R1, R1, 0, 0);
        add(self, LP_OP_STORE, LP_NO_REG, R1, 0, line);
        add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, line);
    }
    uint64_t multiply = self->scenario.machine.latency[LP_OP_INT_MUL], forwarding = 5;
    assert_cycles(self, FIRST_ISSUE + 2 * (multiply + 1 + REFILL) + forwarding + COMMIT);
}

static void a_warm_up_teaches_a_load_to_wait_for_its_store(void **state)
{
    program *self = *state;
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    add(self, LP_OP_STORE, LP_NO_REG, R1, 0, LINE);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, LINE);
    self->flows.warmup = self->flows.code->count;
    for (uint32_t id = 0; id < self->flows.warmup; id++) lp_test_execute(&self->flows, id, 0, LINE);
    uint64_t stored = FIRST_ISSUE + DIVIDE + 1, forwarding = 5;
    assert_cycles(self, stored + forwarding + COMMIT);
}

static void a_younger_load_brings_a_stores_line_before_it_commits(void **state)
{
    program *self = *state;
    self->scenario.machine.core_sq = 1;
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    add(self, LP_OP_STORE, LP_NO_REG, LP_NO_REG, 0, LINE);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, LINE + 8);
    add(self, LP_OP_STORE, LP_NO_REG, LP_NO_REG, 0, OTHER_LINE);
    /* The second store dispatches as the first leaves, and takes a cycle to issue and one to run.
     */
    lp_lane_result result = assert_cycles(self, FIRST_ISSUE + MISS + 1 + 1 + COMMIT);
    assert_int_equal(result.by_kind[LP_EDGE_STORE_DRAIN], MISS - DIVIDE - COMMIT);
}

static void a_wrong_paths_page_stays_in_the_tlb_until_others_displace_it(void **state)
{
    enum { SECOND_LEVEL = 7, WALK = 30, HIT = 4 };
    program *self = *state;
    self->scenario.machine.tlb_stlb_latency = SECOND_LEVEL;
    self->scenario.machine.tlb_walk_latency = WALK;
    uint64_t resolved = add_slow_misprediction(self);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, WRONG, LINE);
    add(self, LP_OP_LOAD, R2, LP_NO_REG, 0, OTHER_LINE);
    add(self, LP_OP_LOAD, R2, R2, 0, LINE);
    uint64_t first_load = resolved + REFILL + SECOND_LEVEL + WALK + MISS;
    assert_cycles(self, first_load + HIT + COMMIT);
    self->scenario.machine.tlb_dtlb = 1;
    assert_cycles(self, first_load + SECOND_LEVEL + HIT + COMMIT);
}

static void a_run_past_two_to_the_32_cycles_is_exact(void **state)
{
    enum { LOADS = 50000, DRAM = 90000 };
    program *self = *state;
    self->scenario.machine.dram_latency = DRAM;
    self->scenario.machine.core_rob = 4;
    uint32_t load = lp_test_declare(&self->flows, CODE, LP_OP_LOAD, R1, R1, LP_NO_REG);
    for (uint64_t i = 0; i < LOADS; i++) lp_test_execute(&self->flows, load, 0, LINE + 64 * i);
    lp_lane_result result = run_lane(&self->flows, &self->scenario);
    uint64_t loading = (uint64_t)LOADS * (MISS - 100 + DRAM);
    assert_true(loading > UINT32_MAX);
    assert_int_equal(result.cycles, FIRST_ISSUE + loading + COMMIT);
    assert_int_equal(result.by_kind[LP_EDGE_DRAM], loading);
}

static void slack_is_how_much_later_an_instruction_could_complete(void **state)
{
    program *self = *state;
    add(self, LP_OP_INT_DIV, R1, LP_NO_REG, 0, 0);
    add(self, LP_OP_INT_MUL, R2, LP_NO_REG, 0, 0);
    add(self, LP_OP_INT_ALU, R2, R2, 0, 0);
    lp_explicit *graph = lp_explicit_new(0, LP_MAX_EXPLICIT_UOPS);
    lp_graph_sink sink = lp_explicit_sink(graph);
    lp_graph_result_free(
        run_graph(&self->flows, &self->scenario, 1, (lp_graph_options){.sink = &sink}, 64));
    uint64_t *slack;
    lp_error err;
    assert_ok(lp_explicit_slack(graph, &slack, &err), &err);
    const uint64_t expected[] = {0, DIVIDE - 3 - 1, DIVIDE - 3 - 1};
    assert_memory_equal(slack, expected, sizeof expected);
    free(slack);
    lp_explicit_free(graph);
}

int main(void)
{
#define ON_PAPER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        ON_PAPER(a_wrong_path_load_is_a_prefetch_that_throttling_loses),
        ON_PAPER(a_wrong_path_load_holds_an_mshr_that_throttling_frees),
        ON_PAPER(a_wrong_path_load_that_issues_too_late_does_nothing),
        ON_PAPER(a_wrong_path_divide_keeps_its_unit),
        ON_PAPER(recovery_takes_longer_the_more_there_is_to_squash),
        ON_PAPER(edits_and_scaled_edges_shorten_a_chain_of_misses),
        ON_PAPER(fetch_waits_for_its_line),
        ON_PAPER(a_full_issue_queue_holds_back_independent_work),
        ON_PAPER(cracking_lets_a_load_start_before_the_other_operand),
        ON_PAPER(fusion_makes_one_step_of_a_compare_and_its_branch),
        ON_PAPER(a_load_that_overtakes_its_store_is_fetched_again),
        ON_PAPER(each_load_learns_to_wait_only_from_its_own_squash),
        ON_PAPER(a_warm_up_teaches_a_load_to_wait_for_its_store),
        ON_PAPER(a_younger_load_brings_a_stores_line_before_it_commits),
        ON_PAPER(a_wrong_paths_page_stays_in_the_tlb_until_others_displace_it),
        ON_PAPER(a_run_past_two_to_the_32_cycles_is_exact),
        ON_PAPER(slack_is_how_much_later_an_instruction_could_complete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
