/* The simulator and the graph's second pass both fetch through the supply, so --verify cannot see a
 * fault in it. These expectations are worked out by hand. */
#include "costs/supply.h"
#include "tests/costs/helpers.h"
#include "tests/support/test.h"

enum { MOST_STEPS = 32, DATA = 0x80000, NOTHING = -1 };

/* A feed that gives whatever the test has queued, and notes how it is steered. */
typedef struct {
    lp_feed feed;
    lp_code *code;
    lp_source_facts facts;
    uint32_t ids[MOST_STEPS];
    lp_run runs[MOST_STEPS];
    size_t queued, taken;
    int64_t forked_at, undone_to;

    lp_scenario scenario;
    lp_model model;
    lp_supply supply;
    lp_error err;
} rig;

static lp_status step(lp_feed *feed, lp_stretch *stretch, lp_error *err)
{
    (void)err;
    rig *self = (rig *)feed;
    *stretch = (lp_stretch){0};
    if (self->taken < self->queued) stretch->run = self->runs[self->taken++];
    return LP_OK;
}

static bool fork_at(lp_feed *feed, uint64_t pc)
{
    if (pc) ((rig *)feed)->forked_at = (int64_t)pc;
    return pc != 0;
}

static void undo(lp_feed *feed, uint32_t depth)
{
    ((rig *)feed)->undone_to = depth;
}

static rig *rig_of(lp_machine machine, uint32_t edits)
{
    rig *self = LP_NEW(rig);
    self->code = lp_code_new();
    self->facts.holds = LP_HOLDS_PROGRAM;
    self->feed = (lp_feed){step, fork_at, NULL, undo, self->code, &self->facts, .executes = true};
    self->forked_at = self->undone_to = NOTHING;
    self->scenario = (lp_scenario){.name = "test", .machine = machine, .edits = edits};
    lp_model_compile(&self->scenario, &self->facts, &self->model);
    assert_ok(lp_supply_init(&self->supply, &self->feed, &self->model, &self->err), &self->err);
    return self;
}

static void rig_free(rig *self)
{
    lp_supply_free(&self->supply);
    lp_code_free(self->code);
    free(self);
}

/* A four-byte branch that is taken; or, with no kind, a load of DATA. */
static lp_run *queue(rig *self, uint64_t pc, lp_branch_kind kind, uint64_t next_pc)
{
    static const uint64_t address = DATA;
    const lp_uop uop = {.op_class = kind ? LP_OP_BRANCH : LP_OP_LOAD, .access_bytes = kind ? 0 : 8};
    const lp_instruction instruction = {.pc = pc,
                                        .direct_target = kind == LP_BRANCH_CALL ? next_pc : 0,
                                        .uops = &uop,
                                        .text = "",
                                        .uop_count = 1,
                                        .branch = kind,
                                        .length = 4};
    uint32_t *id = &self->ids[self->queued];
    *id = lp_code_add(self->code, &instruction);
    self->runs[self->queued] =
        (lp_run){1, !kind, id, &address, .next_pc = next_pc, .taken = kind != 0};
    return &self->runs[self->queued++];
}

static lp_flow fetch(rig *self, uint64_t pc, lp_branch_kind kind, uint64_t next_pc)
{
    lp_flow flow, second;
    queue(self, pc, kind, next_pc);
    assert_int_equal(lp_supply_next(&self->supply, &flow, &second).flow_count, 1);
    assert_int_equal(flow.site->instruction->pc, pc);
    return flow;
}

/* An indirect jump that has been seen once is predicted to go there again. */
static void teach_jump(rig *self, uint64_t pc, uint64_t target)
{
    queue(self, pc, LP_BRANCH_INDIRECT_JUMP, target)->warmup = true;
}

static void a_warm_up_trains_the_tables_and_counts_for_nothing(LP_UNUSED_STATE)
{
    rig *self = rig_of(MACHINE("branch.predictor=gshare"), 0);
    queue(self, 0xfc, 0, 0x100)->warmup = true;
    teach_jump(self, 0x100, 0x200);
    lp_flow jump = fetch(self, 0x100, LP_BRANCH_INDIRECT_JUMP, 0x200);
    assert_false(jump.mispredicted);
    assert_int_equal(jump.number, 2);
    assert_int_equal(self->supply.warmup_instructions, 2);
    assert_true(lp_hierarchy_l1d_holds(self->supply.tags, DATA));
    assert_false(lp_hierarchy_l1d_holds(self->supply.tags, DATA + LP_LINE_BYTES));
    lp_cost_counts counts = lp_supply_counts(&self->supply);
    assert_int_equal(counts.branches, 1);
    assert_int_equal(counts.mispredictions, 0);
    assert_int_equal(counts.caches[LP_L1D].accesses + counts.caches[LP_L1I].misses, 0);
    rig_free(self);
}

static void without_a_target_nothing_is_fetched_until_the_branch_resolves(LP_UNUSED_STATE)
{
    rig *self = rig_of(MACHINE("branch.predictor=gshare"), 0);
    lp_flow jump = fetch(self, 0x100, LP_BRANCH_INDIRECT_JUMP, 0x200), next, second;
    assert_true(jump.mispredicted && !jump.forked);
    assert_int_equal(self->supply.mispredictions_without_path, 1);
    queue(self, 0x200, 0, 0x204);
    assert_int_equal(lp_supply_next(&self->supply, &next, &second).op_count, 0);
    assert_false(self->supply.ended);
    lp_supply_resolve(&self->supply, &jump);
    assert_true(self->undone_to == NOTHING);
    assert_int_equal(lp_supply_next(&self->supply, &next, &second).flow_count, 1);
    assert_int_equal(next.site->instruction->pc, 0x200);
    assert_int_equal(next.depth, 0);
    rig_free(self);
}

static void wrong_paths_go_where_the_predictor_says_and_nest(LP_UNUSED_STATE)
{
    for (int inner_resolves = 0; inner_resolves < 2; inner_resolves++) {
        rig *self = rig_of(MACHINE("branch.predictor=gshare"), 0);
        teach_jump(self, 0x100, 0x200);
        teach_jump(self, 0x200, 0x400);
        lp_flow outer = fetch(self, 0x100, LP_BRANCH_INDIRECT_JUMP, 0x300);
        assert_int_equal(self->forked_at, 0x200);
        lp_flow inner = fetch(self, 0x200, LP_BRANCH_INDIRECT_JUMP, 0x500);
        assert_int_equal(self->forked_at, 0x400);
        assert_int_equal(outer.depth, 0);
        assert_int_equal(inner.depth, 1);
        assert_int_equal(fetch(self, 0x400, 0, 0x404).depth, 2);
        if (inner_resolves) {
            lp_supply_resolve(&self->supply, &inner);
            assert_int_equal(self->undone_to, 1);
            assert_int_equal(fetch(self, 0x500, 0, 0x504).depth, 1);
        }
        lp_supply_resolve(&self->supply, &outer);
        assert_int_equal(self->undone_to, 0);
        /* Only the warm-up and the outer jump came before it, and no wrong path has trained it. */
        lp_flow after = fetch(self, 0x200, LP_BRANCH_INDIRECT_JUMP, 0x400);
        assert_int_equal(after.depth, 0);
        assert_int_equal(after.number, 3);
        assert_false(after.mispredicted);
        assert_int_equal(self->supply.counts.branches, 2);
        assert_int_equal(self->supply.counts.mispredictions, 1);
        assert_int_equal(self->supply.nested_mispredictions, inner_resolves);
        rig_free(self);
    }
}

/* Two calls leave 0x14 and 0x24 on the stack. A wrong path pops both, and pushes 0x34, 0x44 and
 * 0x54. `first` and `second` are where the two real returns are then predicted to go. */
static void assert_returns_go_to(const char *repair, uint32_t edits, uint64_t first,
                                 uint64_t second)
{
    rig *self = rig_of(MACHINE("branch.predictor=gshare", repair), edits);
    teach_jump(self, 0x100, 0x200);
    fetch(self, 0x10, LP_BRANCH_CALL, 0x20);
    fetch(self, 0x20, LP_BRANCH_CALL, 0x100);
    lp_flow jump = fetch(self, 0x100, LP_BRANCH_INDIRECT_JUMP, 0x300);
    fetch(self, 0x200, LP_BRANCH_RETURN, 0x24);
    fetch(self, 0x24, LP_BRANCH_RETURN, 0x14);
    for (uint64_t pc = 0x30; pc <= 0x50; pc += 0x10)
        assert_int_equal(fetch(self, pc, LP_BRANCH_CALL, pc + 0x10).depth, 1);
    lp_supply_resolve(&self->supply, &jump);

    const uint64_t pcs[] = {0x300, 0x24, 0x14}, predicted[] = {first, second};
    for (size_t i = 0; i < LP_COUNT_OF(predicted); i++) {
        lp_flow back = fetch(self, pcs[i], LP_BRANCH_RETURN, pcs[i + 1]);
        assert_int_equal(back.mispredicted ? (uint64_t)self->forked_at : back.next_pc,
                         predicted[i]);
        assert_int_equal(back.by_damage, back.mispredicted);
        if (back.mispredicted) lp_supply_resolve(&self->supply, &back);
    }
    assert_int_equal(self->supply.return_stack_mispredictions, (first != 0x24) + (second != 0x14));
    rig_free(self);
}

static void each_repair_mends_as_much_of_the_return_stack_as_it_says(LP_UNUSED_STATE)
{
    assert_returns_go_to("branch.ras_repair=none", 0, 0x54, 0x44);
    assert_returns_go_to("branch.ras_repair=top", 0, 0x24, 0x34);
    assert_returns_go_to("branch.ras_repair=full", 0, 0x24, 0x14);
    assert_returns_go_to("branch.ras_repair=none", 1U << LP_EDIT_RAS_FIX, 0x24, 0x14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_up_trains_the_tables_and_counts_for_nothing),
        cmocka_unit_test(without_a_target_nothing_is_fetched_until_the_branch_resolves),
        cmocka_unit_test(wrong_paths_go_where_the_predictor_says_and_nest),
        cmocka_unit_test(each_repair_mends_as_much_of_the_return_stack_as_it_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
