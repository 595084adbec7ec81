#include "base/alloc.h"
#include "tests/support/process.h"

/* Unlike any shipped machine, and with caches that are quick to fill. */
static const char odd_machine[] =
    "[core]\nbase = generic\nfrequency = 2GHz\nwidth = 5\ntaken_branches = 2\nrob = 192\n"
    "forward_latency = 8\nsplit_penalty = 3\nconflict_penalty = 30\n"
    "[latency]\nint_shift = 2\nint_lea = 1\nint_bit = 2\nint_mul = 5\nint_div = 21\nfp_add = 3\n"
    "fp_mul = 6\nfp_fma = 7\nfp_div = 17\nfp_convert = 5\nvec_alu = 2\nvec_shift = 3\n"
    "vec_shuffle = 4\nvec_permute = 8\nvec_mul = 9\ntransfer = 2\n"
    "store_data = 0\n" /* No probe can tell it from the rest of a store's way to a load. */
    "[interval]\nint_div = 8\nfp_div = 6\n"
    "[units]\nint_alu = 3\nint_mul = 2\nload = 2\nstore = 1\nfp_add = 1\nfp_mul = 3\n"
    "[branch]\npenalty = 14\nbtb = 4096\ncall_bubble = 3\nindirect_bubble = 4\n"
    "[tlb]\ndtlb = 48\nstlb = 1024\nstlb_latency = 9\nwalk_latency = 30\n"
    "[l1d]\nsize = 12KiB\nways = 12\nlatency = 3\n"
    "[l2]\nsize = 80KiB\nways = 10\nlatency = 9\n"
    "[llc]\nsize = 1MiB\nlatency = 27\n"
    "[dram]\nlatency = 60ns\nrow_hit_saving = 0ns\n";

static void need_probes(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return;
#endif
    skip();
}

static void assert_same(json_t *found, json_t *configured, const char *key)
{
    if (lp_test_number(found, key) != lp_test_number(configured, key))
        fail_msg("%s is %g, but %g was found", key, lp_test_number(configured, key),
                 lp_test_number(found, key));
}

static void the_probes_recover_the_machine_that_is_simulated(LP_UNUSED_STATE)
{
    static const char *const keys[] = {"core.frequency",
                                       "core.dispatch_width",
                                       "core.taken_branches",
                                       "core.rob",
                                       "core.forward_latency",
                                       "core.split_penalty",
                                       "core.conflict_penalty",
                                       "branch.btb",
                                       "branch.call_bubble",
                                       "branch.indirect_bubble",
                                       "tlb.dtlb",
                                       "tlb.stlb",
                                       "tlb.stlb_latency",
                                       "tlb.walk_latency",
                                       "branch.penalty",
                                       "l1d.size",
                                       "l1d.latency",
                                       "l2.size",
                                       "l2.latency",
                                       "llc.size",
                                       "llc.latency",
                                       "dram.latency"};
    need_probes();
    const char *machine = lp_test_write("odd.ini", odd_machine), *written = lp_test_path("out.ini");
    assert_exits(
        LP_LONGPOLE("calibrate", "--simulate", "-c", machine, "--largest", "4MiB", "-o", written),
        0);
    /* On another base, so that nothing is right merely by inheritance. */
    const char *rebased = lp_test_write(
        "rebased.ini", LP_RUN("sed", "s/^base = .*/base = golden-cove/", written).out);
    json_t *found = LP_LONGPOLE_JSON("config", "--format", "json", rebased);
    json_t *configured = LP_LONGPOLE_JSON("config", "--format", "json", machine);
    for (size_t i = 0; i < LP_COUNT_OF(keys); i++) assert_same(found, configured, keys[i]);
    json_object_del(lp_test_at(found, "latency"), "atomic"); /* It has no probe. */
    json_object_del(lp_test_at(configured, "latency"), "atomic");
    assert_true(json_equal(lp_test_at(found, "latency"), lp_test_at(configured, "latency")));
    assert_true(json_equal(lp_test_at(found, "interval"), lp_test_at(configured, "interval")));
    assert_true(json_equal(lp_test_at(found, "units"), lp_test_at(configured, "units")));
}

static void a_size_out_of_range_is_refused(LP_UNUSED_STATE)
{
    assert_contains(assert_exits(LP_LONGPOLE("calibrate", "--largest", "9GiB"), 2).err,
                    "64KiB to 1GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_probes_recover_the_machine_that_is_simulated),
        cmocka_unit_test(a_size_out_of_range_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
