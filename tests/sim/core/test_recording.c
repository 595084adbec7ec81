/* Recorded runs of flows: tracing changes nothing, and what it writes is true. */
#include "mfir/timed/proofs.h"
#include "scenarios/where.h"
#include "tests/graph/run.h"
#include "tests/sim/core/simulate.h"

enum { SEEDS = 12, FLOWS = 3000, DATA = 0x100000 };

static lp_mfir_file *open_file(const char *path)
{
    lp_mfir_file *file;
    lp_error err;
    assert_ok(lp_mfir_open(path, &file, &err), &err);
    return file;
}

static void random_runs_count_the_same_when_recorded_and_pass_every_proof(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("random.mfir");
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        print_message("seed %d\n", (int)seed);
        lp_test_flows flows = random_flows(seed, FLOWS);
        lp_scenario scenario = random_scenario(seed);
        lp_sim_counters plain = lp_test_simulate(&flows, &scenario);
        lp_sim_counters recorded = lp_test_record(&flows, &scenario, path);
        assert_int_equal(plain.instructions, FLOWS);
        assert_memory_equal(&plain, &recorded, sizeof plain);

        lp_mfir_file *file = open_file(path);
        lp_timed_proofs proofs;
        lp_error err;
        assert_ok(lp_timed_prove(file, &proofs, &err), &err);
        assert_true(proofs.edges > FLOWS && proofs.occupancy > FLOWS);
        lp_mfir_close(file);
        lp_where_free(scenario.where);
        lp_test_flows_free(&flows);
    }
}

static json_t *query(const char *path, const char *sql)
{
    return LP_LONGPOLE_JSON("sql", "--format", "json", path, sql);
}

static void two_loads_of_one_line_share_an_mshr(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("shared.mfir");
    lp_scenario core = lp_test_scripted_core();
    lp_test_flows flows = lp_test_flows_new();
    lp_test_append(&flows, 0, LP_OP_LOAD, 1, 0, DATA);
    lp_test_append(&flows, 0, LP_OP_LOAD, 2, 0, DATA + 8);
    lp_test_record(&flows, &core, path);
    json_t *rows = query(
        path, "SELECT count(DISTINCT flow) flows, count(DISTINCT resource_id) ids, min(acquired) "
              "acquired, max(released) released FROM tenancies WHERE resource = 'l1d_mshr'");
    assert_int_equal(lp_test_number(rows, "0.flows"), 2);
    assert_int_equal(lp_test_number(rows, "0.ids"), 1);
    assert_int_equal(lp_test_number(rows, "0.acquired"), 6);
    assert_int_equal(lp_test_number(rows, "0.released"), 6 + 4 + 10 + 30 + 100);
    lp_test_flows_free(&flows);
}

static void an_eviction_has_an_edge_to_the_miss_that_it_causes(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("evicted.mfir");
    lp_scenario core = lp_test_scripted_core();
    core.machine.l1d_ways = 1;
    lp_test_flows flows = lp_test_flows_new();
    for (uint64_t i = 0; i < 3; i++)
        lp_test_append(&flows, 0, LP_OP_LOAD, 1, 1, DATA + i % 2 * core.machine.l1d_size);
    lp_test_record(&flows, &core, path);
    json_t *rows =
        query(path, "SELECT s.parent evictor, t.parent victim FROM edges e, flows s, flows t WHERE "
                    "e.kind = 'eviction' AND s.id = e.source AND t.id = e.target");
    assert_int_equal(json_array_size(rows), 1);
    assert_int_equal(lp_test_number(rows, "0.evictor"), 2);
    assert_int_equal(lp_test_number(rows, "0.victim"), 3);
    lp_test_flows_free(&flows);
}

static void recorded_latencies_give_the_same_cycles_without_the_caches(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("latencies.mfir");
    lp_scenario core = lp_test_scripted_core();
    lp_test_flows flows = lp_test_flows_new();
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++)
        lp_test_append(&flows, 0, LP_OP_LOAD, 1, 1,
                       DATA + lp_test_random(&seed) % 600 * LP_LINE_BYTES);
    lp_sim_counters recorded = lp_test_record(&flows, &core, path), replayed;

    core.machine.l1d_model = LP_MODEL_RECORDED;
    lp_mfir_file *file = open_file(path);
    lp_source *source;
    lp_error err;
    assert_ok(lp_mfir_open_flows(file, &source, &err), &err);
    assert_ok(lp_simulate_source(source, &core, &(lp_sim_options){0}, &replayed, &err), &err);
    assert_true(recorded.dram_reads > 0 && replayed.dram_reads == 0);
    assert_int_equal(replayed.cycles, recorded.cycles);
    lp_source_close(source);
    lp_mfir_close(file);
    lp_test_flows_free(&flows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_runs_count_the_same_when_recorded_and_pass_every_proof),
        cmocka_unit_test(two_loads_of_one_line_share_an_mshr),
        cmocka_unit_test(an_eviction_has_an_edge_to_the_miss_that_it_causes),
        cmocka_unit_test(recorded_latencies_give_the_same_cycles_without_the_caches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
