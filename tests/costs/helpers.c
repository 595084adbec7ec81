#include "tests/costs/helpers.h"
#include "base/hash.h"
#include "tests/support/kernels.h"
#include <string.h>

lp_machine machine_with(const char *const *settings)
{
    lp_machine machine = lp_test_ideal_machine(LP_CORE_OOO);
    lp_error err;
    for (; *settings; settings++) {
        int key_length = (int)strcspn(*settings, "=");
        const char *key = lp_test_format("%.*s", key_length, *settings);
        assert_ok(lp_machine_set(&machine, key, *settings + key_length + 1, &err), &err);
    }
    return machine;
}

lp_hierarchy *hierarchy_of(lp_machine machine)
{
    lp_hierarchy *hierarchy;
    lp_error err;
    assert_ok(lp_hierarchy_new(&machine, NULL, &hierarchy, &err), &err);
    return hierarchy;
}

lp_access_outcome load(lp_hierarchy *hierarchy, uint64_t address)
{
    lp_access access = {.kind = LP_ACCESS_LOAD, .pc = 0x400000, .address = address};
    return lp_hierarchy_access(hierarchy, &access);
}

lp_cost_counts counts_of(const lp_hierarchy *hierarchy)
{
    lp_cost_counts counts = {0};
    lp_hierarchy_counts(hierarchy, &counts);
    return counts;
}

enum { CODE_SIZE = 4096, CODE_BASE = 0x400000, DATA_BASE = 0x10000000, DATA_BYTES = 512 << 10 };
enum { INSTRUCTION_BYTES = 4, BRANCH_EVERY = 8, WRONG_PATH_LENGTH = 6 };

static uint64_t pc_of(uint32_t id)
{
    return CODE_BASE + (uint64_t)id % CODE_SIZE * INSTRUCTION_BYTES;
}

static uint32_t target_of(uint32_t id)
{
    return (uint32_t)(lp_mix(id) % (CODE_SIZE / BRANCH_EVERY)) * BRANCH_EVERY;
}

static void declare_code(lp_test_flows *flows)
{
    static const lp_op_class classes[BRANCH_EVERY] = {LP_OP_LOAD,    LP_OP_INT_ALU, LP_OP_STORE,
                                                      LP_OP_LOAD,    LP_OP_INT_ALU, LP_OP_LOAD,
                                                      LP_OP_INT_ALU, LP_OP_BRANCH};
    for (uint32_t id = 0; id < CODE_SIZE; id++) {
        lp_op_class op_class = classes[id % BRANCH_EVERY];
        /* Every third store is a read-modify-write. */
        lp_uop uops[] = {{.op_class = LP_OP_LOAD}, {.op_class = op_class}};
        bool cracked = op_class == LP_OP_STORE && id % 3 == 0;
        bool is_branch = op_class == LP_OP_BRANCH;
        lp_code_add(flows->code,
                    &(lp_instruction){.pc = pc_of(id),
                                      .length = INSTRUCTION_BYTES,
                                      .branch = is_branch ? LP_BRANCH_CONDITIONAL : LP_NOT_A_BRANCH,
                                      .direct_target = is_branch ? pc_of(target_of(id)) : 0,
                                      .uops = cracked ? uops : uops + 1,
                                      .uop_count = cracked ? 2 : 1});
    }
}

/* Half of the static accesses walk an array, and the others jump about. */
static uint64_t address_of(uint32_t id, uint32_t executions, uint64_t *seed)
{
    uint64_t offset = id % 2 ? lp_mix(id) + (uint64_t)executions * LP_LINE_BYTES
                             : lp_test_random(seed) % (id % 16 ? DATA_BYTES / 64 : DATA_BYTES);
    return DATA_BASE + offset % DATA_BYTES;
}

lp_test_flows random_program(uint64_t seed, size_t length, bool wrong_paths)
{
    lp_test_flows flows = lp_test_flows_new();
    declare_code(&flows);
    uint32_t executions[CODE_SIZE] = {0}, id = 0;
    uint64_t wrong_path_seed = ~seed;
    for (size_t i = 0; i < length; i++) {
        uint32_t next = (id + 1) % CODE_SIZE;
        if (!lp_code_at(flows.code, id)->branch) {
            lp_test_execute(&flows, id, 0, address_of(id, executions[id]++, &seed));
            id = next;
            continue;
        }
        bool taken = lp_test_random(&seed) % 4 == 0;
        uint32_t right = taken ? target_of(id) : next, wrong = taken ? next : target_of(id);
        lp_test_execute(&flows, id, taken ? LP_FLOW_TAKEN : 0, pc_of(right));
        for (uint32_t step = 0; wrong_paths && step < WRONG_PATH_LENGTH; step++)
            lp_test_execute(&flows, wrong + step, LP_FLOW_WRONG_PATH | LP_FLOW_ISSUED,
                            address_of(wrong + step, 0, &wrong_path_seed));
        id = right;
    }
    return flows;
}

uint64_t digest_of(const lp_traffic *traffic, bool is_fetch, size_t cause)
{
    unsigned route = traffic->write_back ? 0 : 1 + traffic->into * LP_LEVEL_COUNT + traffic->from;
    return lp_mix(lp_mix(lp_mix(traffic->line) + 2 * cause + is_fetch) + route);
}

static uint8_t *column(size_t count)
{
    return lp_test_keep(lp_alloc(count + 1, 1));
}

static void collect(replayed *all, lp_cursor at, const lp_batch *batch, lp_lane_costs costs)
{
    memcpy(all->branches + at.flow, costs.branches, batch->count);
    memcpy(all->fetches + at.flow, costs.fetches, batch->count);
    memcpy(all->accesses + at.access, costs.accesses, batch->access_count);
    if (costs.values) memcpy(all->values + at.access, costs.values, batch->access_count);
    for (size_t i = 0; i < costs.fetch_traffic_count; i++)
        all->traffic_digest +=
            digest_of(&costs.fetch_traffic[i], true, at.flow + costs.fetch_traffic[i].cause);
    for (size_t i = 0; i < costs.data_traffic_count; i++)
        all->traffic_digest +=
            digest_of(&costs.data_traffic[i], false, at.access + costs.data_traffic[i].cause);
}

replayed replay_lane(const lp_test_flows *flows, const lp_scenario *lanes, size_t lane_count,
                     size_t lane, size_t batch_size)
{
    lp_source *source = lp_test_source(flows, batch_size);
    lp_replay *replay;
    lp_error err;
    assert_ok(lp_replay_new(lp_test_keep(lp_models_compile(lanes, lane_count, &source->facts)),
                            lane_count, source, &replay, &err),
              &err);
    lp_replay_use_threads(replay, 3);
    lp_replay_result *result = lp_replay_result_new(replay);
    replayed all = {.branches = column(flows->flows.count),
                    .fetches = column(flows->flows.count),
                    .accesses = column(flows->flows.access_count),
                    .values = column(flows->flows.access_count)};
    const lp_batch *batch;
    for (lp_cursor at = {0}; lp_source_next(source, &batch, &err) == LP_OK && batch;) {
        lp_replay_run(replay, batch, result);
        collect(&all, at, batch, lp_replay_costs(result, lane));
        at.flow += batch->count;
        at.access += batch->access_count;
    }
    all.counts = lp_replay_counts(replay, lane);
    lp_replay_result_free(result);
    lp_replay_free(replay);
    lp_source_close(source);
    return all;
}

replayed replay_machine(const lp_test_flows *flows, lp_machine machine)
{
    return replay_lane(flows, &(lp_scenario){.machine = machine}, 1, 0, 1000);
}

void assert_same_costs(const lp_test_flows *flows, const replayed *a, const replayed *b)
{
    assert_true(memcmp(a->branches, b->branches, flows->flows.count) == 0);
    assert_true(memcmp(a->fetches, b->fetches, flows->flows.count) == 0);
    assert_true(memcmp(a->accesses, b->accesses, flows->flows.access_count) == 0);
    assert_true(memcmp(a->values, b->values, flows->flows.access_count) == 0);
    assert_int_equal(a->traffic_digest, b->traffic_digest);
    assert_memory_equal(&a->counts, &b->counts, sizeof a->counts);
}

const char *example_plugin(const char *name)
{
    const char *library = lp_test_path(lp_test_format("%s.so", name));
    if (!lp_test_exists(library))
        assert_exits(LP_RUN("make", "-C", lp_test_path(""), "-f",
                            LP_SOURCE_DIR "/examples/plugins/Makefile",
                            "VPATH=" LP_SOURCE_DIR "/examples/plugins",
                            "LONGPOLE_INCLUDE=" LP_SOURCE_DIR "/include",
                            "CFLAGS=-O1 -Wall -Werror", lp_test_format("%s.so", name)),
                     0);
    return lp_test_format("plugin:%s", library);
}
