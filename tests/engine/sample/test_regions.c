#include "engine/sample/estimate.h"
#include "engine/sample/margins.h"
#include "tests/support/flows.h"
#include "tests/support/scratch.h"
#include <math.h>

#define EXACT 1e-9

static lp_block_vectors read_vectors(const char *text)
{
    lp_block_vectors vectors = {0};
    lp_error err;
    assert_ok(lp_vectors_read(lp_test_write("run.bb", text), 0, &vectors, &err), &err);
    return vectors;
}

static void a_block_counts_its_instructions_and_a_last_partial_interval_is_dropped(LP_UNUSED_STATE)
{
    lp_test_flows flows = lp_test_flows_new();
    uint32_t add = lp_test_declare(&flows, 0x100, LP_OP_INT_ALU, 1, 1, LP_NO_REG);
    uint32_t loop = lp_test_declare(&flows, 0x104, LP_OP_BRANCH, LP_NO_REG, 1, LP_NO_REG);
    uint32_t spin = lp_test_declare(&flows, 0x108, LP_OP_BRANCH, LP_NO_REG, 1, LP_NO_REG);
    for (int turn = 0; turn < 7; turn++) {
        lp_test_execute(&flows, add, 0, 0);
        lp_test_execute(&flows, loop, LP_FLOW_TAKEN, 0x100);
        lp_test_execute(&flows, spin, LP_FLOW_WRONG_PATH, 0x108);
    }
    for (int turn = 0; turn < 9; turn++) lp_test_execute(&flows, spin, LP_FLOW_TAKEN, 0x108);
    lp_source *source = lp_test_source(&flows, 3);
    lp_block_vectors vectors = {0};
    lp_error err;
    assert_ok(lp_vectors_collect(source, 10, &vectors, &err), &err);
    assert_int_equal(vectors.instructions, 23);
    FILE *file = fopen(lp_test_path("written.bb"), "w");
    lp_vectors_write(&vectors, file);
    fclose(file);
    assert_string_equal(lp_test_read(lp_test_path("written.bb"), NULL), "T:1:10 \nT:1:4 :3:6 \n");
    lp_vectors_free(&vectors);
    lp_source_close(source);
    lp_test_flows_free(&flows);
}

static void valgrinds_vectors_are_read_and_damage_gets_its_line(LP_UNUSED_STATE)
{
    lp_block_vectors vectors =
        read_vectors("# note\nT:7:60   :2:40   \r\nF:1:0:x\n\nT:2:100\nT:9:103");
    assert_int_equal(vectors.ends.count, 3);
    assert_int_equal(vectors.interval, 100);
    lp_vectors_free(&vectors);
    vectors = (lp_block_vectors){0};
    lp_error err;
    assert_int_equal(lp_vectors_read(lp_test_write("bad.bb", "T:1:5\nT:1:x\n"), 0, &vectors, &err),
                     LP_BAD_INPUT);
    assert_contains(err.message, "bad.bb:2:");
    lp_vectors_free(&vectors);
}

/* Of each 10 intervals, 6 run one piece of code, 3 another and 1 a third, with some noise. */
static void planted_phases_are_found_with_their_weights(LP_UNUSED_STATE)
{
    enum { INTERVALS = 300, BLOCKS = 5 };
    static const uint32_t phase_at[10] = {0, 0, 1, 0, 0, 1, 2, 0, 1, 0};
    static const double shares[] = {0.6, 0.3, 0.1};
    lp_block_vectors vectors = {0};
    uint64_t seed = 3;
    for (uint32_t i = 0; i < INTERVALS; i++) {
        for (uint32_t block = 1; block <= BLOCKS; block++)
            LP_PUSH(vectors.counts,
                    (lp_block_count){BLOCKS * phase_at[i % 10] + block,
                                     1000 + (uint32_t)(lp_test_random(&seed) % 20)});
        LP_PUSH(vectors.ends, vectors.counts.count);
    }
    lp_phases phases = lp_find_phases(&vectors, 10, 1, 2);
    assert_int_equal(phases.count, 3);
    for (size_t count = 3; count <= 30; count *= 10) {
        lp_sample_regions regions = lp_regions_by_phase(&phases, INTERVALS, count);
        assert_int_equal(regions.count, count);
        double sums[3] = {0};
        for (size_t i = 0; i < count; i++)
            sums[phase_at[regions.items[i].interval % 10]] += regions.items[i].share;
        for (size_t phase = 0; phase < 3; phase++) assert_near(sums[phase], shares[phase], EXACT);
        free(regions.items);
    }
    lp_phases_free(&phases);
    lp_vectors_free(&vectors);
}

static void add_blend(lp_block_vectors *vectors, uint32_t percent)
{
    LP_PUSH(vectors->counts, (lp_block_count){1, percent});
    LP_PUSH(vectors->counts, (lp_block_count){2, 100 - percent});
    LP_PUSH(vectors->ends, vectors->counts.count);
}

static lp_sample_regions regions_of_one_phase(lp_block_vectors *vectors, size_t count)
{
    lp_phases phases = lp_find_phases(vectors, 1, 1, 1);
    lp_sample_regions regions = lp_regions_by_phase(&phases, vectors->ends.count, count);
    lp_phases_free(&phases);
    lp_vectors_free(vectors);
    return regions;
}

/* In any stretch of time, the even blend is nearest the mean, though it is a fifth of the run. */
static void the_extremes_of_a_phase_get_their_share(LP_UNUSED_STATE)
{
    lp_block_vectors vectors = {0};
    for (uint32_t i = 0; i < 500; i++) add_blend(&vectors, 10 + 20 * (i % 5));
    lp_sample_regions regions = regions_of_one_phase(&vectors, 20);
    double shares[5] = {0};
    for (size_t i = 0; i < regions.count; i++)
        shares[regions.items[i].interval % 5] += regions.items[i].share;
    for (size_t blend = 0; blend < 5; blend++) assert_near(shares[blend], 0.2, EXACT);
    free(regions.items);
}

static void code_that_never_changes_is_met_all_along(LP_UNUSED_STATE)
{
    lp_block_vectors vectors = {0};
    for (uint32_t i = 0; i < 800; i++) add_blend(&vectors, 50);
    lp_sample_regions regions = regions_of_one_phase(&vectors, 8);
    for (size_t i = 0; i < 8; i++) assert_int_equal(regions.items[i].interval, 100 * i + 50);
    free(regions.items);
}

static void simpoints_own_files_are_joined_on_their_clusters(LP_UNUSED_STATE)
{
    lp_sample_regions regions;
    lp_error err;
    assert_ok(lp_regions_read(lp_test_shared("traces/lulesh.simpoints"),
                              lp_test_shared("traces/lulesh.weights"), &regions, &err),
              &err);
    assert_int_equal(regions.count, 9);
    assert_int_equal(regions.items[0].interval, 2);
    assert_near(regions.items[0].share, 0.0792667, 1e-5);
    assert_int_equal(regions.items[6].interval, 13524);
    assert_near(regions.items[6].share, 0.407611, 1e-5);
    free(regions.items);
}

static void assert_refused(const char *simpoints, const char *weights, const char *part)
{
    lp_sample_regions regions;
    lp_error err;
    assert_int_equal(lp_regions_read(lp_test_write("a.simpoints", simpoints),
                                     lp_test_write("a.weights", weights), &regions, &err),
                     LP_BAD_INPUT);
    assert_contains(err.message, part);
}

static void files_that_do_not_fit_are_refused_with_the_cause(LP_UNUSED_STATE)
{
    assert_refused("1 0\n5 3\n", "0.5 3\n2e-1 0\n", "the weights sum to 0.7, not to 1");
    assert_refused("1 0\n5 3\n", "1 0\n", "a.simpoints:2: cluster 3 is not in");
    assert_refused("1 0\n", "0.5 0\n0.5 0\n", "a.weights:2: cluster 0 is on line 1 already");
    assert_refused("1 0\n1 1\n", "0.5 0\n0.5 1\n", "interval 1 stands for two clusters");
    assert_refused("0.5 0\n0.5 1\n", "1 0\n7 1\n", "is this the file of weights?");
    assert_refused("1 0\n", "-1 0\n", "a.weights:1: expected a weight");
    assert_refused("1\n", "1 0\n", "a.simpoints:1: expected an interval");
    assert_refused("# maxK=10\n", "1 0\n", "is empty");
}

/* Neighbours differ by 2, 2 and -2, so a term's variance is 12 / (2 * 3), and the sum's four times
 * that. Student's t for two thirds of 3 degrees is 4.303. */
static void the_margin_is_students_interval_for_a_finite_run(LP_UNUSED_STATE)
{
    const double residuals[] = {-2, 0, 2, 0}, none[] = {0, 0, 0, 0};
    assert_near(lp_margin_of(residuals, 4, 0), 4.303 * sqrt(8), 1e-3);
    assert_near(lp_margin_of(residuals, 4, 0.75), 4.303 * sqrt(8) / 2, 1e-3);
    assert_true(lp_margin_of(none, 4, 0) == 0);
}

static void a_sample_of_version_1_is_read(LP_UNUSED_STATE)
{
    lp_sample sample = {0};
    lp_error err;
    assert_ok(lp_sample_load(LP_SOURCE_DIR "/tests/engine/sample/version1", &sample, &err), &err);
    assert_string_equal(sample.whole.start_at, "main");
    lp_span *spans = lp_sample_spans(&sample, sample.warmup);
    const lp_span expected[] = {{1000, 1000, 1000}, {3000, 1000, 1000}, {9000, 2500, 1000}};
    assert_memory_equal(spans, expected, sizeof expected);
    free(spans);
    lp_sample_release(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_counts_its_instructions_and_a_last_partial_interval_is_dropped),
        cmocka_unit_test(valgrinds_vectors_are_read_and_damage_gets_its_line),
        cmocka_unit_test(planted_phases_are_found_with_their_weights),
        cmocka_unit_test(the_extremes_of_a_phase_get_their_share),
        cmocka_unit_test(code_that_never_changes_is_met_all_along),
        cmocka_unit_test(simpoints_own_files_are_joined_on_their_clusters),
        cmocka_unit_test(files_that_do_not_fit_are_refused_with_the_cause),
        cmocka_unit_test(the_margin_is_students_interval_for_a_finite_run),
        cmocka_unit_test(a_sample_of_version_1_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
