#include "costs/branch_unit.h"
#include "tests/costs/helpers.h"
#include <string.h>

#define PLUGIN_FLAGS "-shared -fPIC -I" LP_SOURCE_DIR "/include"
#define BASE UINT64_C(0x10000000)

static const char *setting(const char *key, const char *value)
{
    return lp_test_format("%s=%s", key, value);
}

static void the_gshare_plugin_gives_exactly_the_built_in_costs(LP_UNUSED_STATE)
{
    lp_test_flows flows = random_program(1, 40000, true);
    replayed built_in = replay_machine(&flows, MACHINE("branch.predictor=gshare"));
    replayed plugin =
        replay_machine(&flows, MACHINE(setting("branch.predictor", example_plugin("gshare"))));
    assert_true(built_in.counts.mispredictions > 0);
    assert_same_costs(&flows, &built_in, &plugin);
    lp_test_flows_free(&flows);
}

static void each_lane_of_a_plugins_sweep_equals_the_built_in_of_that_size(LP_UNUSED_STATE)
{
    enum { LANES = 4 };
    lp_test_flows flows = random_program(2, 20000, true);
    lp_scenario lanes[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane].machine = MACHINE(setting("branch.predictor", example_plugin("gshare")),
                                      lp_test_format("branch.plugin.entries=%d", 256 << lane));
    for (int lane = 0; lane < LANES; lane++) {
        replayed among = replay_lane(&flows, lanes, LANES, (size_t)lane, 500);
        replayed alone =
            replay_machine(&flows, MACHINE("branch.predictor=gshare",
                                           lp_test_format("branch.size=%d", 64 << lane)));
        assert_same_costs(&flows, &among, &alone);
    }
    lp_test_flows_free(&flows);
}

static void the_stream_plugin_runs_ahead_of_a_walk_within_each_page(LP_UNUSED_STATE)
{
    enum { PAGES = 10, PAGE_LINES = 64, TRAINING = 3 };
    lp_hierarchy *hierarchy = hierarchy_of(
        MACHINE(setting("l2.prefetcher", example_plugin("stream")), "l2.plugin.ahead=4"));
    for (uint64_t line = 0; line < (uint64_t)PAGES * PAGE_LINES; line++)
        load(hierarchy, BASE + line * LP_LINE_BYTES);
    /* The four lines on order at the end of a page cover the training in the next. */
    assert_int_equal(counts_of(hierarchy).caches[LP_L2].misses, TRAINING);
    lp_hierarchy_free(hierarchy);
}

/* Four lines are used twice, and then eight new ones pass through the same eight ways. */
static lp_level level_after_a_scan(const char *replacement)
{
    lp_hierarchy *hierarchy =
        hierarchy_of(MACHINE("l1d.size=512", setting("l1d.replacement", replacement)));
    for (uint64_t i = 0; i < 16; i++) load(hierarchy, BASE + (i < 8 ? i % 4 : i) * LP_LINE_BYTES);
    lp_level level = load(hierarchy, BASE).level;
    lp_hierarchy_free(hierarchy);
    return level;
}

static void the_srrip_plugin_keeps_lines_that_a_scan_flushes_from_lru(LP_UNUSED_STATE)
{
    assert_int_equal(level_after_a_scan("lru"), LP_LEVEL_L2);
    assert_int_equal(level_after_a_scan(example_plugin("srrip")), LP_LEVEL_L1);
}

static void assert_refused(lp_machine machine, const char *part)
{
    lp_test_flows flows = lp_test_flows_new();
    lp_source *source = lp_test_source(&flows, 1);
    lp_replay *replay;
    lp_error err;
    assert_int_not_equal(lp_replay_new(lp_test_keep(lp_models_compile(
                                           &(lp_scenario){.machine = machine}, 1, &source->facts)),
                                       1, source, &replay, &err),
                         LP_OK);
    assert_contains(err.message, part);
    lp_source_close(source);
    lp_test_flows_free(&flows);
}

static lp_machine predicted_by(const char *path)
{
    return MACHINE(lp_test_format("branch.predictor=plugin:%s", path));
}

static void a_plugin_that_cannot_be_loaded_is_named_with_the_cause(LP_UNUSED_STATE)
{
    assert_refused(predicted_by("absent.so"),
                   "branch.predictor = plugin:absent.so: cannot open absent.so: No such file");
    assert_refused(predicted_by(lp_test_folder("folder")), "not a regular file");
    assert_refused(predicted_by(lp_test_write("text.so", "words")), "cannot load it");
    assert_refused(predicted_by(lp_test_compile("empty.so", "int other;", PLUGIN_FLAGS)),
                   "no symbol longpole_plugin");
    assert_refused(predicted_by(lp_test_compile("future.so", "const unsigned longpole_plugin = 7;",
                                                PLUGIN_FLAGS)),
                   "interface version 7, and this is version 2");
    assert_refused(
        predicted_by(lp_test_compile(
            "needy.so", "int absent(void); int f(void) { return absent(); }", PLUGIN_FLAGS)),
        "undefined symbol: absent");
    assert_refused(MACHINE(setting("llc.replacement", example_plugin("gshare"))),
                   "has no `replacement`");
}

static void a_wrong_setting_is_named_with_what_would_work(LP_UNUSED_STATE)
{
    const char *gshare = setting("branch.predictor", example_plugin("gshare"));
    assert_refused(MACHINE(gshare, "branch.plugin.entires=64"), "which takes entries, history");
    assert_refused(MACHINE(gshare, "branch.plugin.history=-1"),
                   "history = -1: use a whole number from 0 to 63");
    assert_refused(MACHINE(gshare, "branch.plugin.entries=100"), "power of two");
    /* Two plug-ins of one cache share its section. */
    lp_hierarchy_free(hierarchy_of(MACHINE(setting("l2.prefetcher", example_plugin("stream")),
                                           setting("l2.replacement", example_plugin("srrip")),
                                           "l2.plugin.ahead=2", "l2.plugin.bits=3")));
}

/* The championship's interface, as far as the adapter uses it. */
static const char cbp_header[] =
    "#include <cstdint>\n#include <optional>\n"
    "enum class InstClass : uint8_t { condBranchInstClass = 3, uncondDirectBranchInstClass,\n"
    "  uncondIndirectBranchInstClass, callDirectInstClass = 9, callIndirectInstClass,\n"
    "  ReturnInstClass };\n"
    "struct DecodeInfo { InstClass insn_class; };\n"
    "struct ExecuteInfo { DecodeInfo dec_info; std::optional<bool> taken; uint64_t next_pc;\n"
    "  std::optional<uint64_t> taken_target; };\n"
    "#define ID uint64_t sequence, uint8_t, uint64_t\n"
    "void beginCondDirPredictor(); void endCondDirPredictor();\n"
    "void notify_instr_fetch(ID, uint64_t); bool get_cond_dir_prediction(ID, uint64_t);\n"
    "void spec_update(ID, InstClass, bool, bool, uint64_t);\n"
    "void notify_instr_decode(ID, const DecodeInfo &, uint64_t);\n"
    "void notify_instr_execute_resolve(ID, bool, const ExecuteInfo &, uint64_t);\n"
    "void notify_instr_commit(ID, bool, const ExecuteInfo &, uint64_t);\n";

/* It repeats the last outcome, keeps that in a global, and checks the order of its calls. */
static const char cbp_predictor[] =
    "#include \"cbp.h\"\n#include <cassert>\n"
    "bool started, last; uint64_t asked = -1, updated = -1;\n"
    "void beginCondDirPredictor() { assert(!started); started = true; }\n"
    "void endCondDirPredictor() {} void notify_instr_fetch(ID, uint64_t) {}\n"
    "bool get_cond_dir_prediction(ID, uint64_t) { assert(asked == updated); asked = sequence;\n"
    "  return last; }\n"
    "void spec_update(ID, InstClass, bool, bool predicted, uint64_t) {\n"
    "  assert(asked == sequence && predicted == last); updated = sequence; }\n"
    "void notify_instr_decode(ID, const DecodeInfo &, uint64_t) {}\n"
    "void notify_instr_execute_resolve(ID, bool, const ExecuteInfo &info, uint64_t) {\n"
    "  assert(updated == sequence); last = info.taken.value(); }\n"
    "void notify_instr_commit(ID, bool, const ExecuteInfo &, uint64_t) {}\n";

static void a_championship_predictor_runs_twice_over_without_sharing_its_globals(LP_UNUSED_STATE)
{
    lp_test_need("c++");
    lp_test_write("cbp.h", cbp_header);
    lp_test_write("cond_branch_predictor_interface.cc", cbp_predictor);
    assert_exits(LP_RUN("make", "-C", lp_test_path(""), "-f",
                        LP_SOURCE_DIR "/examples/plugins/Makefile",
                        "VPATH=" LP_SOURCE_DIR "/examples/plugins",
                        "LONGPOLE_INCLUDE=" LP_SOURCE_DIR "/include", "CBP=.", "cbp2025.so"),
                 0);
    lp_machine machine = predicted_by(lp_test_path("cbp2025.so"));
    lp_branch_unit *units[2];
    lp_error err;
    for (int i = 0; i < 2; i++) assert_ok(lp_branch_unit_new(&machine, &units[i], &err), &err);
    lp_branch_site site = {0x1000, 0x800, LP_BRANCH_CONDITIONAL, 2};
    for (unsigned step = 1; step < 100; step++)
        for (unsigned i = 0; i < 2; i++) {
            unsigned run = 3 + i;
            lp_prediction prediction =
                lp_branch_unit_resolve(units[i], &site, step / run % 2, 0x800);
            assert_int_equal(prediction.mispredicted, step % run == 0);
            if (!prediction.mispredicted) continue;
            lp_branch_unit_enter_wrong_path(units[i]);
            lp_branch_unit_speculate(units[i], &site);
            lp_branch_unit_leave_wrong_path(units[i], LP_REPAIR_FULL);
        }
    for (int i = 0; i < 2; i++) lp_branch_unit_free(units[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gshare_plugin_gives_exactly_the_built_in_costs),
        cmocka_unit_test(each_lane_of_a_plugins_sweep_equals_the_built_in_of_that_size),
        cmocka_unit_test(the_stream_plugin_runs_ahead_of_a_walk_within_each_page),
        cmocka_unit_test(the_srrip_plugin_keeps_lines_that_a_scan_flushes_from_lru),
        cmocka_unit_test(a_plugin_that_cannot_be_loaded_is_named_with_the_cause),
        cmocka_unit_test(a_wrong_setting_is_named_with_what_would_work),
        cmocka_unit_test(a_championship_predictor_runs_twice_over_without_sharing_its_globals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
