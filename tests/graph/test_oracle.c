/* igraph's longest path, on a graph that takes only its shape from the kernel. What ports, loads
 * and instruction fetches weigh is worked out here, on machines whose memory never queues. */
#include "costs/hierarchy.h"
#include "graph/explicit.h"
#include "model/edges.h"
#include "scenarios/where.h"
#include "tests/graph/loop.h"
#include "tests/graph/run.h"
#include <string.h>

enum { FLOWS = 3000, MAX_CYCLES = 1 << 20, MAX_EDGES = 2 * LP_ROW_COUNT };

typedef struct {
    const lp_machine *machine;
    bool fetch_misses[FLOWS], load_misses[FLOWS];
    struct {
        uint32_t ports, issues;
    } calendar[MAX_CYCLES];
    uint64_t times[LP_SLOT_OPS * FLOWS][LP_STAGE_COUNT];
    uint64_t flows_begun;
    lp_graph_sink explicit;
} oracle;

static void find_misses(oracle *self, const lp_test_flows *flows)
{
    const lp_batch *all = &flows->flows;
    lp_hierarchy *tags;
    lp_error err;
    assert_ok(lp_hierarchy_new(self->machine, NULL, &tags, &err), &err);
    uint64_t previous_pc = UINT64_MAX, flow = 0;
    bool after_taken = false;
    for (lp_cursor at = {0}; at.flow < all->count; flow++) {
        const lp_instruction *instruction = lp_code_at(flows->code, all->instructions[at.flow]);
        uint64_t pc = instruction->pc;
        if (after_taken || pc / LP_LINE_BYTES != previous_pc / LP_LINE_BYTES)
            self->fetch_misses[flow] =
                lp_hierarchy_access(tags, &(lp_access){LP_ACCESS_FETCH, false, pc, pc, flow}).level;
        if (lp_instruction_loads(instruction))
            self->load_misses[flow] =
                lp_hierarchy_access(
                    tags, &(lp_access){LP_ACCESS_LOAD, false, pc, all->addresses[at.access], flow})
                    .level;
        previous_pc = pc;
        after_taken = all->flags[at.flow] & LP_FLOW_TAKEN;
        lp_cursor_skip(&at, all, flows->code, 1);
    }
    lp_hierarchy_free(tags);
}

static uint32_t port_wait(oracle *self, uint32_t ports, uint64_t ready)
{
    for (uint64_t cycle = ready;; cycle++) {
        assert_true(cycle < MAX_CYCLES);
        uint32_t free_ports = ports & ~self->calendar[cycle].ports;
        if (!free_ports || self->calendar[cycle].issues == self->machine->core_issue_width)
            continue;
        self->calendar[cycle].ports |= 1U << __builtin_ctz(free_ports);
        self->calendar[cycle].issues++;
        return (uint32_t)(cycle - ready);
    }
}

static uint32_t own_weight(oracle *self, const lp_sink_uop *uop, const lp_sink_edge *edge,
                           bool issues)
{
    const lp_machine *machine = self->machine;
    const uint64_t *times = self->times[uop->number];
    uint32_t dram = lp_machine_cycles(machine, machine->dram_latency);
    lp_op_class port_class = lp_is_kernel_class(uop->op_class) ? LP_OP_SYSTEM : uop->op_class;
    if (edge->target_stage == LP_STAGE_ISSUE)
        return issues ? port_wait(self, machine->ports[port_class], times[LP_STAGE_READY]) : 0;
    if (edge->target_stage == LP_STAGE_COMPLETE)
        return !issues ? 0
               : uop->op_class == LP_OP_LOAD
                   ? machine->l1d_latency + dram * self->load_misses[uop->flow]
                   : machine->latency[uop->op_class];
    if (edge->row != LP_ROW_LINE_WAIT) return edge->weight;
    if (uop->flow < self->flows_begun || !self->fetch_misses[uop->flow]) return 0;
    /* With one entry in the FTQ, a block asks for its line when the slot before it is fetched. */
    uint64_t arrival = (uop->number ? self->times[uop->number - 1][LP_STAGE_FETCH] : 0) + dram;
    return (uint32_t)(LP_MAX(arrival, times[LP_STAGE_PREDICT]) - times[LP_STAGE_PREDICT]);
}

static void reweigh(void *context, const lp_sink_uop *uop)
{
    oracle *self = context;
    lp_sink_edge edges[MAX_EDGES];
    lp_sink_uop own = *uop;
    own.edges = memcpy(edges, uop->edges, uop->edge_count * sizeof *edges);
    for (lp_stage stage = 0; stage < LP_STAGE_COUNT; stage++) {
        uint64_t *time = &self->times[uop->number][stage];
        for (lp_sink_edge *edge = edges; edge < edges + uop->edge_count; edge++) {
            if (edge->target_stage != stage) continue;
            edge->weight = own_weight(self, uop, edge, uop->op_class != LP_OP_NOP);
            *time = LP_MAX(*time, self->times[edge->source_uop][edge->source_stage] + edge->weight);
        }
    }
    self->flows_begun = uop->flow + 1;
    self->explicit.receive(self->explicit.context, &own);
}

static lp_scenario unqueued_scenario(uint64_t seed)
{
    lp_scenario random = random_scenario(seed), scenario;
    lp_error err;
    lp_where_free(random.where);
    random = (lp_scenario){.name = "random", .machine = random.machine};
    assert_ok(
        scenario_with(
            &random,
            "core.ftq=1; core.macro_fusion=off; core.move_elimination=off; core.zeroing_idioms=off;"
            "core.stack_engine=off; branch.predictor=perfect; l2.size=0; llc.size=0; "
            "dram.row_hit_saving=0;"
            "l1i.model=statistical; l1i.hit_rate=95%; l1i.prefetcher=none;"
            "l1d.model=statistical; l1d.hit_rate=90%; l1d.prefetcher=none;"
            "remove=mshr,dram_queue,store_drain,store_forward,divider",
            &scenario, &err),
        &err);
    return scenario;
}

static void every_vertex_has_its_time_by_weights_from_outside_the_kernel(LP_UNUSED_STATE)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        lp_test_flows flows = random_flows(seed, FLOWS);
        lp_scenario scenario = unqueued_scenario(seed);
        lp_explicit *graph = lp_explicit_new(0, LP_MAX_EXPLICIT_UOPS);
        oracle *self = LP_NEW(oracle);
        self->machine = &scenario.machine;
        self->explicit = lp_explicit_sink(graph);
        find_misses(self, &flows);
        lp_graph_sink sink = {.receive = reweigh, .context = self};
        lp_graph_result_free(
            run_graph(&flows, &scenario, 1, (lp_graph_options){.sink = &sink}, FLOWS));
        assert_longest_paths(graph, seed);
        free(self);
        lp_explicit_free(graph);
        lp_scenario_release(&scenario);
        lp_test_flows_free(&flows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_vertex_has_its_time_by_weights_from_outside_the_kernel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
