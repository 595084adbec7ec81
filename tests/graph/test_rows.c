/* One test for each row of model/edges.h, on a loop that the row's edges hold up. Whatever a
 * scenario may do to the row has to move the cycles, and the simulator has to agree. */
#include "base/text.h"
#include "model/edges.h"
#include "scenarios/edits.h"
#include "tests/graph/loop.h"
#include "tests/graph/run.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ITERATIONS = 400 };

typedef struct {
    const char *body, *keys;
    bool straight;
    bool needs_order_of_time; /* The lanes that run together only count it as a doubt. */
    /* The simulator has no EDGE core, so test_edge.c times these rows on paper. */
    bool of_edge_core;
} kernel;

#define MISS "load @+64"
#define SLOW_BRANCH "int_div 1<1; branch <1 mispredicted; "
#define RECORDED "branch.predictor=recorded;"
#define TINY_TLB "tlb.dtlb=1; tlb.stlb_latency=20"
#define SLOW_DRAM "dram.bandwidth=1"

static const kernel kernels[LP_ROW_COUNT] = {
    [LP_ROW_REPLAY] = {.body = "int_mul 1<1; store <1 @1; load 2< @1; int_alu 1<", "", true},
    [LP_ROW_VALUE_SQUASH] = {.body = "load 1< @1 *8; nop",
                             "edit=value_predict; value_predict.predictor=last_value"},
    [LP_ROW_BTB_MISS] = {.body = "branch taken jumps", "branch.predictor=bimodal", true},
    [LP_ROW_MISPREDICT] = {.body = "branch mispredicted", RECORDED},
    [LP_ROW_FETCH_GATE] = {.body = "branch mispredicted; int_div 1<; branch <1; nop",
                           RECORDED
                           "edit=wp_throttle; wp_throttle.gate=occupancy; wp_throttle.stage=fetch;"
                           "wp_throttle.occupancy=0; wp_throttle.limit=0",
                           .needs_order_of_time = true},
    [LP_ROW_FETCH_QUEUE] = {.body = "nop *8", "core.fetch_queue=4"},
    [LP_ROW_BLOCK_WINDOW] = {.of_edge_core = true},
    [LP_ROW_TAKEN_BRANCH] = {.body = "branch taken *4", "core.taken_branches=1"},
    [LP_ROW_BLOCK_FETCH] = {.of_edge_core = true},
    [LP_ROW_FETCH_BLOCK] = {.body = "nop far; nop far; nop far; nop far", "core.fetch_blocks=1"},
    [LP_ROW_FETCH_GAP] = {.body = "nop *7; branch taken", "core.fetch_width=3; core.fetch_gap=2"},
    [LP_ROW_DECODERS] = {.body = "nop *8", "core.uop_cache=64; core.decode_width=2", true},
    [LP_ROW_BUBBLE] = {.body = "branch taken jumps *4",
                       "branch.predictor=bimodal; branch.btb_bubble=5"},
    [LP_ROW_DECODER_SWITCH] = {.body = "branch mispredicted far",
                               RECORDED "core.uop_cache=64; core.decode_switch=9",
                               true},
    [LP_ROW_FETCH_WIDTH] = {.body = "nop *8", "core.fetch_width=2"},
    [LP_ROW_FETCH_ORDER] = {.body = "nop *8", ""},
    [LP_ROW_LINE_WAIT] = {.body = "nop far", "core.ftq=1", true},

    [LP_ROW_SCHEDULER] = {.body = "int_mul 1<; int_mul 1<1 *3; nop *4", "core.iq=2"},
    [LP_ROW_GATE] = {.body = "branch mispredicted; int_div 1<; branch <1; nop",
                     RECORDED "edit=wp_throttle; wp_throttle.gate=occupancy; "
                              "wp_throttle.occupancy=0; wp_throttle.limit=0"},
    [LP_ROW_SERIALIZE] = {.body = "system; int_alu *4", ""},
    [LP_ROW_FP_REGS] = {.body = "fp_mul 1<", "core.fp_regs=33; latency.fp_mul=100"},
    [LP_ROW_INT_REGS] = {.body = "int_mul 1<", "core.int_regs=33; latency.int_mul=100"},
    [LP_ROW_SQ] = {.body = "store @+64", "core.sq=4"},
    [LP_ROW_LQ] = {.body = MISS, "core.lq=4"},
    [LP_ROW_ROB] = {.body = MISS "; nop *7", "core.rob=16"},
    [LP_ROW_DECODE] = {.body = "branch mispredicted", RECORDED},
    [LP_ROW_DISPATCH_WIDTH] = {.body = "nop *8", "core.dispatch_width=2"},
    [LP_ROW_DISPATCH_ORDER] = {.body = "nop *8", ""},
    [LP_ROW_RECOVERY] = {.body = SLOW_BRANCH "nop *100 wrong; nop", RECORDED "core.squash_width=1"},

    [LP_ROW_SCHEDULE] = {.body = "int_alu 1<", ""},
    [LP_ROW_IN_ORDER] = {.body = "int_mul 1<; int_alu 2<1; int_alu 3<", "core.kind=inorder"},
    [LP_ROW_OVERTAKEN_STORE] = {.body = "int_mul 1<1; store <1 @1; load 1< @1", "", true},
    [LP_ROW_OLDER_STORES] = {.body =
                                 "int_div 1<2; store <1 @3; int_mul 4<; store <4 @1; load 2< @1",
                             "core.memory_wait=1000"},
    [LP_ROW_STORE_ADDRESS] = {.body = "store <1 @1; store_data fused; load 1< @1", ""},
    [LP_ROW_STORE_DATA] = {.body = "store @1; store_data <1 fused; load 1< @1", ""},
    [LP_ROW_SOURCE_0] = {.body = "int_mul 1<1", ""},
    [LP_ROW_SOURCE_1] = {.body = "int_mul 1<2,1", ""},
    [LP_ROW_SOURCE_2] = {.body = "int_mul 1<2,3,1", ""},
    [LP_ROW_SOURCE_3] = {.body = "int_mul 1<2,3,4,1", ""},
    [LP_ROW_SOURCE_4] = {.body = "int_alu 9<2,3,4,5 fuses; branch <1; int_mul 1<9", ""},
    [LP_ROW_SOURCE_5] = {.body = "int_alu 9<2,3,4,5 fuses; branch <6,1; int_mul 1<9", ""},
    [LP_ROW_BYPASS] = {.body = "int_alu 1<1", "add.data=3"},
    [LP_ROW_BLOCK_BYTES] = {.of_edge_core = true},

    [LP_ROW_PORT] = {.body = "int_mul *4", ""},
    [LP_ROW_ACCELERATOR] = {.body = "int_alu replaces", "replace.latency=10"},
    [LP_ROW_DIVIDER] = {.body = "int_div", ""},

    [LP_ROW_EXECUTE] = {.body = "int_mul 1<1", ""},
    [LP_ROW_FROM_L2] = {.body = "load 1<1 @+64%8192 *8", ""},
    [LP_ROW_FROM_LLC] = {.body = "load 1<1 @+64%32768 *16", ""},
    [LP_ROW_FROM_DRAM] = {.body = "load 1<1 @+64", ""},
    [LP_ROW_FORWARD] = {.body = "store @1; store_data <1 fused; load 1< @1", ""},
    [LP_ROW_LOAD_TLB] = {.body = "load 1<1 @1; load 1<1 @66", TINY_TLB},
    [LP_ROW_LOAD_MSHR] = {.body = MISS, "l1d.mshrs=2"},
    [LP_ROW_LOAD_DRAM_QUEUE] = {.body = MISS, SLOW_DRAM},
    [LP_ROW_LOAD_BANDWIDTH] = {.body = "load @+64%8192 *8", "l2.bandwidth=4"},
    [LP_ROW_LOAD_SPLIT] = {.body = "load 1<1 @1 split", "core.split_penalty=6"},
    [LP_ROW_LOAD_ALIAS] = {.body = "store @1; load 1<1 @65", "core.alias_penalty=5"},
    [LP_ROW_FORWARD_BLOCKED] = {.body = "store @1; load @1 wide", "core.forward_fail_blocks=on"},
    [LP_ROW_WRITEBACK] = {.body = "int_alu *8",
                          "core.writeback_width=2",
                          .needs_order_of_time = true},

    [LP_ROW_RETIRE_MATE] = {.body = "int_mul 1<1; int_alu fused", ""},
    [LP_ROW_RETIRE] = {.body = "int_mul 1<1", ""},
    [LP_ROW_BLOCK_WRITES] = {.of_edge_core = true},
    [LP_ROW_COMMIT_WIDTH] = {.body = "nop *8", "core.commit_width=2"},
    [LP_ROW_COMMIT_ORDER] = {.body = "nop *8", ""},

    [LP_ROW_DRAIN] = {.body = "store @+64", "core.sq=4"},
    [LP_ROW_DRAIN_RATE] = {.body = "store @1; store @2", "core.store_drain=single; core.sq=16"},
    [LP_ROW_STORE_CONFLICT] = {.body = "store @+4096%131072",
                               "core.conflict_penalty=20; core.sq=4; l1d.size=64KiB; l1d.ways=16"},
    [LP_ROW_STORE_SPLIT] = {.body = "store @63 split", "core.page_split_penalty=20; core.sq=4"},
    [LP_ROW_STORE_BANDWIDTH] = {.body = "store @+64%8192 *8", "core.sq=16; l2.bandwidth=4"},
    [LP_ROW_STORE_TLB] = {.body = "store @1; store @66", "core.sq=1;" TINY_TLB},
    [LP_ROW_STORE_MSHR] = {.body = "store @+64 *4; store @1 *4; system",
                           "core.sq=4; l1d.mshrs=1; latency.system=600"},
    [LP_ROW_STORE_DRAM_QUEUE] = {.body = "store @+64", "core.sq=16;" SLOW_DRAM},
};

typedef struct {
    unsigned row;
    lp_test_flows flows;
    lp_scenario scenario;
    uint64_t *times; /* Of the micro-ops so far. */
    size_t wins;
} trial;

/* Counts the vertices that an edge of the row holds up. */
static void count_wins(void *context, const lp_sink_uop *uop)
{
    trial *self = context;
    memcpy(self->times + uop->number * LP_STAGE_COUNT, uop->times, sizeof uop->times);
    for (const lp_sink_edge *edge = uop->edges; edge < uop->edges + uop->edge_count; edge++)
        self->wins +=
            edge->row == self->row &&
            self->times[edge->source_uop * LP_STAGE_COUNT + edge->source_stage] + edge->weight ==
                uop->times[edge->target_stage];
}

/* A delay is part of another edge, and a drain of the store queue's, so only the path shows them.
 */
static void assert_isolated(trial *self, lp_edge_kind kind)
{
    if (kernels[self->row].needs_order_of_time) {
        lp_lane_result ordered = run_in_order(&self->flows, &self->scenario),
                       together = run_lane(&self->flows, &self->scenario);
        /* A gate adds a cycle at most, and what it waits for is blamed on its own kind. */
        if (self->row == LP_ROW_FETCH_GATE)
            assert_in_range(ordered.by_kind[LP_EDGE_INT_DIV], ordered.cycles / 4, ordered.cycles);
        else
            assert_true(ordered.by_kind[kind] > ordered.cycles / 10);
        assert_true(together.doubtful_cycles[LP_DOUBT_ORDER] > together.cycles / 10);
        return;
    }
    self->times = LP_NEW_ARRAY(uint64_t, LP_SLOT_OPS * self->flows.flows.count * LP_STAGE_COUNT);
    lp_graph_sink sink = {.receive = count_wins, .context = self};
    lp_graph_result *result =
        run_graph(&self->flows, &self->scenario, 1, (lp_graph_options){.sink = &sink}, 4096);
    if (lp_edge_rows[self->row].weight == LP_WEIGHS_DELAY || self->row >= LP_ROWS_TO_DRAIN)
        assert_true(result->lanes->by_kind[kind] > result->lanes->cycles / 10);
    else
        assert_in_range(self->wins, ITERATIONS / 8, SIZE_MAX);
    lp_graph_result_free(result);
    free(self->times);
}

/* Returns the graph's cycles, or 0 if the keys are refused. */
static double agreed_cycles(const trial *self, const char *keys)
{
    lp_scenario edited;
    lp_error err;
    if (scenario_with(&self->scenario, keys, &edited, &err) != LP_OK) return 0;
    double simulated = (double)simulated_cycles(&self->flows, &edited);
    double ordered = (double)run_in_order(&self->flows, &edited).cycles;
    double cycles = kernels[self->row].needs_order_of_time
                        ? ordered
                        : (double)graph_cycles(&self->flows, &edited);
    if (fabs(cycles / simulated - 1) > 0.02 || fabs(ordered / simulated - 1) > 0.02)
        fail_msg("%s: %.0f cycles, %.0f in order of time, and %.0f simulated", keys, cycles,
                 ordered, simulated);
    lp_scenario_release(&edited);
    return cycles;
}

static void assert_edit(const trial *self, const char *keys, bool is_allowed)
{
    char in_half[128];
    snprintf(in_half, sizeof in_half, "%s; where=" FIRST_HALF, keys);
    double before = agreed_cycles(self, ""), after = agreed_cycles(self, keys),
           half = agreed_cycles(self, in_half);
    if (!is_allowed) {
        assert_true(after == 0 && half == 0);
    } else if (!(after && fabs(after / before - 1) > 0.05 && fabs(half / before - 1) > 0.02 &&
                 fabs(half / after - 1) > 0.02)) {
        fail_msg("%s: from %.0f to %.0f cycles, and to %.0f in the first half", keys, before, after,
                 half);
    }
}

static void test_row(void **state)
{
    const kernel *isolating = *state;
    if (isolating->of_edge_core) skip();
    assert_non_null(isolating->body);
    trial self = {.row = (unsigned)(isolating - kernels),
                  .flows = loop_flows(isolating->body, ITERATIONS, isolating->straight)};
    lp_scenario ideal = {.name = "ideal", .machine = lp_test_ideal_machine(LP_CORE_OOO)};
    if (self.row != LP_ROW_LINE_WAIT)
        ideal.machine.l1i_model = LP_MODEL_STATISTICAL, ideal.machine.l1i_hit_rate = 1;
    lp_error err;
    assert_ok(scenario_with(&ideal, isolating->keys, &self.scenario, &err), &err);
    lp_edge_kind kind = lp_edge_rows[self.row].kind;
    if (kind == LP_EDGE_BY_CLASS) kind = LP_EDGE_INT_MUL;
    assert_isolated(&self, kind);

    char remove[64], scale[64];
    snprintf(remove, sizeof remove, "remove=%s", lp_edge_kind_name(kind));
    snprintf(scale, sizeof scale, "scale.%s=0.4", lp_edge_kind_name(kind));
    assert_edit(&self, remove, lp_edge_kind_freedom(kind) != LP_EDGE_FIXED);
    assert_edit(&self, scale, lp_edge_kind_freedom(kind) == LP_EDGE_SCALABLE);
    char add[64];
    snprintf(add, sizeof add, "add.%s=40", lp_edge_kind_name(kind));
    assert_edit(&self, add, lp_may_add_to(kind));
    lp_scenario_release(&self.scenario);
    lp_test_flows_free(&self.flows);
}

#define AS_TEST(row, ...) {#row, test_row, NULL, NULL, (void *)&kernels[LP_ROW_##row]},
#define AS_TESTS(target) LP_EDGES_TO_##target(AS_TEST)

int main(void)
{
    const struct CMUnitTest tests[] = {LP_TARGETS(AS_TESTS)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
