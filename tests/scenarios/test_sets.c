#include "scenarios/set.h"
#include "scenarios/shipped.h"
#include "tests/support/scratch.h"

static lp_status load_named(const char *name, lp_scenario_set **set, lp_error *err)
{
    lp_scenario baseline = {0};
    assert_ok(lp_machine_load(NULL, &baseline.machine, err), err);
    return lp_scenario_set_load(name, &baseline, set, err);
}

static lp_scenario_set *load(const char *text)
{
    lp_scenario_set *set;
    lp_error err;
    assert_ok(load_named(lp_test_write("s.ini", text), &set, &err), &err);
    return set;
}

static void assert_refused(const char *text, const char *message)
{
    lp_scenario_set *set;
    lp_error err;
    assert_int_equal(load_named(lp_test_write("s.ini", text), &set, &err), LP_BAD_INPUT);
    assert_contains(err.message, message);
}

static void assert_points(const char *line, size_t count, const char *last_name)
{
    lp_scenario_set *set = load(lp_test_format("[sweep s]\n%s\n", line));
    assert_int_equal(set->scenarios.count, 1 + count);
    assert_string_equal(set->scenarios.items[count].name, last_name);
    lp_scenario_set_free(set);
}

static void every_shipped_set_suits_every_shipped_machine(LP_UNUSED_STATE)
{
    lp_ini_list sets = lp_shipped_names(LP_SHIPPED_SCENARIOS);
    lp_ini_list machines = lp_shipped_names(LP_SHIPPED_MACHINES);
    for (size_t i = 0; i < sets.count * machines.count; i++) {
        lp_scenario baseline = {0};
        lp_scenario_set *set;
        lp_error err;
        assert_ok(lp_machine_load(machines.items[i / sets.count], &baseline.machine, &err), &err);
        assert_ok(lp_scenario_set_load(sets.items[i % sets.count], &baseline, &set, &err), &err);
        assert_int_equal(set->warnings.texts.count, 0);
        lp_scenario_set_free(set);
    }
    lp_ini_list_free(&sets);
    lp_ini_list_free(&machines);
}

static void scenarios_follow_the_baseline_in_the_files_order(LP_UNUSED_STATE)
{
    lp_scenario_set *set =
        load("[scenario B]\nL1D.Size = 32 KB\n[sweep w]\ncore.rob = 64, 128\n"
             "l1d.mshrs = 8, 12, 16\n[scenario A]\nedit = ideal_fetch, FASTER\n");
    const lp_scenario *all = set->scenarios.items;
    assert_int_equal(set->scenarios.count, 1 + 1 + 2 * 3 + 1);
    assert_string_equal(all[0].name, "baseline");
    assert_string_equal(all[1].settings[0].key, "l1d.size");
    assert_string_equal(all[1].settings[0].value, "32KiB");
    assert_string_equal(all[3].name, "w: core.rob=64 l1d.mshrs=12");
    assert_int_equal(all[5].machine.core_rob, 128);
    assert_int_equal(all[5].machine.l1d_mshrs, 8);
    assert_int_equal(all[8].edits, 1 << LP_EDIT_IDEAL_FETCH | 1 << LP_EDIT_FASTER);
    lp_scenario_set_free(set);
}

static void ranges_include_both_ends(LP_UNUSED_STATE)
{
    assert_points("core.rob = 64..1024 step 64", 16, "s: core.rob=1024");
    assert_points("core.rob = 64 .. 1000 TIMES 2", 4, "s: core.rob=512");
    assert_points("core.width = 1..4, 8", 5, "s: core.width=8");
    assert_points("l2.size = 256 KB..2MiB times 2", 4, "s: l2.size=2MiB");
    assert_points("core.frequency = 2..3 step 0.1", 11, "s: core.frequency=3GHz");
    assert_points("edit = faster\nfaster.by = 10%..30% step 10%", 3, "s: faster.by=30%");
    assert_points("branch.plugin.entries = 1024..4096 times 2", 3, "s: branch.plugin.entries=4096");
}

static void edits_combine_by_commas_and_alternate_by_bars(LP_UNUSED_STATE)
{
    assert_points("edit = ideal_fetch, faster\ncore.rob = 1, 2", 2, "s: core.rob=2");
    assert_points("edit = ras_fix | ideal_fetch, faster", 2, "s: edit=ideal_fetch, faster");
    assert_points("edit = none, ideal_fetch, faster", 3, "s: edit=faster");
}

static void keys_on_one_line_scale_together(LP_UNUSED_STATE)
{
    lp_scenario_set *set = load("[sweep s]\ncore.rob, core.lq = 0.5x, 100x\n"
                                "[scenario t]\ncore.rob = 2x\nbase = skylake\n");
    assert_int_equal(set->scenarios.items[1].machine.core_rob, 512 / 2);
    assert_int_equal(set->scenarios.items[1].machine.core_lq, 192 / 2);
    assert_string_equal(set->scenarios.items[2].settings[0].value, "8192");
    assert_int_equal(set->scenarios.items[3].machine.core_rob, 2 * 224);
    lp_scenario_set_free(set);
}

static void edges_are_scaled_and_removed_by_kind(LP_UNUSED_STATE)
{
    lp_scenario_set *set =
        load("[scenario s]\nscale.dram = 50%\nremove = rob, mshr\nfaster.by = 1%\n");
    const lp_scenario *scenario = &set->scenarios.items[1];
    assert_true(lp_scenario_scale(scenario, LP_EDGE_DRAM) == 0.5);
    assert_true(lp_scenario_scale(scenario, LP_EDGE_MSHR) == 0);
    assert_true(lp_scenario_scale(scenario, LP_EDGE_L2) == 1);
    assert_contains(set->warnings.texts.items[0], "s.ini:4: faster.by has no effect");
    lp_scenario_set_free(set);
    assert_refused("[scenario s]\nscale.rob = 0.5\n", "write remove = rob");
    assert_refused("[scenario s]\nremove = order\n", "cannot be scaled or removed");
}

static void mistakes_get_their_line_and_a_way_out(LP_UNUSED_STATE)
{
    assert_refused("[scenario s]\ncore.robb = 1\n",
                   "s.ini:2: unknown key core.robb; did you mean core.rob?");
    assert_refused("[scenario s]\nrob = 1\n", "did you mean core.rob?");
    assert_refused("[scenario s]\nedits = faster\n", "did you mean edit?");
    assert_refused("[scenario s]\nedit = ideal_brnach\n",
                   "s.ini:2: unknown edit ideal_brnach; did you mean ideal_branch?");
    assert_refused("[scenario s]\nedit = perfect_cache\n",
                   "unknown edit perfect_cache; use ideal_fetch, ideal_branch, ideal_memory, ");
    assert_refused("[scenario s]\ncore.rob = 1\nwhere = function:f\n",
                   "s.ini:3: where limits edits");
    assert_refused("[scenario s]\nedit = faster\nwhere = fucntion:f\n", "did you mean function:?");
    assert_refused("[scenario s]\n[scenario S]\n", "s.ini:2: the name \"S\" is used twice");
    assert_refused("[scenario s]\ncore.rob = 1\ncore.rob = 2\n", "already set on line 2");
    assert_refused("[senario s]\n", "did you mean [scenario]?");
    assert_refused("[core]\nrob = 1\n", "given with -c");
    assert_refused("[sweep s]\n\ncore.rob = 0..8\n", "s.ini:3: core.rob = 0 is out of range");
    assert_refused("[sweep s]\ncore.rob = 8..1\n", "is empty");
    assert_refused("[sweep s]\ncore.rob = 1..8 times 1\n", "never reaches");
    assert_refused("[sweep s]\nmodel.seed = 1..4G\n", "s.ini:2: model.seed has 4000000000 values");
    assert_refused("\n[sweep s]\ncore.rob = 1..64\ncore.lq = 1..64\n",
                   "s.ini:2: this makes 4097 scenarios");
}

static void quotes_and_no_break_spaces_leave_a_range_as_it_is(LP_UNUSED_STATE)
{
    assert_points("core.rob = \"64..256 times 2\"", 3, "s: core.rob=256");
    assert_points("core.rob =\u00a064..256\u00a0times 2", 3, "s: core.rob=256");
}

static void a_newcomers_guesses_are_told_the_real_form(LP_UNUSED_STATE)
{
    assert_refused("[scenario s]\nideal_branch = on\n", "write edit = ideal_branch");
    assert_refused("[scenario s]\nfunction = main\n", "write where = function:");
    assert_refused("[scenario s]\nedit = faster\nwhere = a.c:20\n", "must start with function:");
    assert_refused("[scenario s]\nscale.l3 = 0.5\n", "unknown edge kind l3; use ");
    assert_refused("[big window]\n", "write [scenario NAME] or [sweep NAME]");
    assert_refused("[core]\nrob = 1\n", "write core.rob = VALUE");
    assert_refused("[sweep s]\ncore.rob = 64-256\n", "FIRST..LAST step N");
    assert_refused("[sweep s]\ncore.rob = 512, 1,024\n", "a comma separates values");
}

/* `warning` is NULL when there must be none. */
static void assert_warns(const char *text, const char *warning)
{
    lp_scenario_set *set = load(text);
    assert_int_equal(set->warnings.texts.count, warning != NULL);
    if (warning) assert_contains(set->warnings.texts.items[0], warning);
    lp_scenario_set_free(set);
}

static void a_setting_that_cannot_be_meant_draws_a_warning(LP_UNUSED_STATE)
{
    assert_warns("[scenario s]\nbranch.accuracy = 99%\n",
                 "s.ini:2: branch.accuracy has no effect without branch.predictor = statistical");
    assert_warns("[scenario s]\nl2.hit_rate = 90%\n", "without l2.model = statistical");
    assert_warns("[scenario s]\nllc.prefetch_degree = 4\n", "without llc.prefetcher");
    assert_warns("[sweep s]\nllc.prefetch_degree = 4\nllc.prefetcher = none, next_line\n", NULL);
    assert_warns("[scenario s]\nl2.size = 0\n", NULL);
    assert_warns("[sweep s]\nedit = ideal_branch, ideal_fetch\n",
                 "s.ini:1: this sweep has one point");
}

static void assert_values(const char *line, const char *expected)
{
    lp_scenario_set *set = load(lp_test_format("[sweep s]\n%s\n", line));
    const char *values = "";
    for (size_t i = 1; i < set->scenarios.count; i++)
        values = lp_test_format("%s%s%s", values, i > 1 ? " " : "",
                                set->scenarios.items[i].settings->value);
    assert_string_equal(values, expected);
    lp_scenario_set_free(set);
}

static void a_unit_written_once_holds_for_the_numbers_that_lead_to_it(LP_UNUSED_STATE)
{
    assert_values("l2.size = 256, 512, 1024 KiB", "256KiB 512KiB 1MiB");
    assert_values("l2.size = 0, 256, 512KiB, 1MiB", "0 256KiB 512KiB 1MiB");
    assert_values("l2.size = 1024, 512, 256 KiB", "1MiB 512KiB 256KiB");
    assert_values("l2.size = 16384, 4096, 1024 KiB", "16MiB 4MiB 1MiB");
    assert_values("l2.size = 2MiB, 512, 256 KiB", "2MiB 512KiB 256KiB");
    assert_values("dram.latency = 300, 150 cycles", "100ns 50ns");
    assert_values("dram.latency = 600, 150, 300 cycles", "200ns 50ns 100ns");
    assert_values("l2.size = 262144, 512KiB", "256KiB 512KiB");
    assert_values("l2.size = 256..768KiB step 256", "256KiB 512KiB 768KiB");
    assert_values("dram.latency = 150, 300 cycles", "50ns 100ns");
    assert_values("branch.accuracy = 90, 95%", "90% 95%");
    assert_values("core.rob = 512, 1k", "512 1000");
}

static void a_value_with_two_readings_is_refused(LP_UNUSED_STATE)
{
    static const char *const lines[][2] = {
        {"core.rob = 512, 8,192", "a comma separates values"},
        {"branch.btb = 16,384", "a comma separates values"},
        {"branch.btb = 1,024..8,192 times 2", "a comma separates values"},
        {"scale.l2 = 0,5", "with a point"},
        {"core.frequency = 2,5", "with a point"},
        {"l2.size = 1,5MiB", "with a point"},
        {"core.rob = 1,5x", "with a point"},
        {"core.rob = 512, 1.000", "without a separator"},
        {"branch.btb = 2, 4, 8k", "ambiguous whether the k"},
        {"core.rob = 1, 2, 4x", "ambiguous whether the x"},
        {"core.rob = 4, 2, 1x", "ambiguous whether the x"},
        {"l2.size = 512, 1MiB", "did you mean 512KiB?"},
        {"l2.size = 512..2MiB times 2", "a unit on each size"},
        {"l2.size = 256KiB..2MiB step 1", "a unit on each size"},
        {"core.rob = +64, +128", "without +"}};
    for (size_t i = 0; i < LP_COUNT_OF(lines); i++)
        assert_refused(lp_test_format("[sweep s]\n%s\n", lines[i][0]), lines[i][1]);
    assert_refused("[scenario s]\nl2.size = 512\n", "s.ini:2: l2.size = 512 has no unit");
    assert_refused("[scenario s]\ncore.rob = 1.000\n", "is ambiguous");
    assert_refused("[scenario s]\nedit = faster\nfaster.by = 2x\n", "write 50%");
    assert_values("core.rob = 64,128,256", "64 128 256");
    assert_values("core.rob = 128,256", "128 256");
    assert_values("l1d.mshrs = 8,12", "8 12");
    assert_values("core.frequency = 2,3,4", "2GHz 3GHz 4GHz");
    assert_values("dram.latency = 60,80", "60ns 80ns");
    assert_values("l1d.size = 512B, 1024", "512B 1KiB");
}

static void a_multiple_that_the_range_cuts_short_is_named_as_it_is(LP_UNUSED_STATE)
{
    assert_points("core.rob = 8x, 100x, 200x", 2, "s: core.rob=16x");
    assert_points("core.iq, core.rob = 1x, 32x", 2, "s: core.iq+core.rob=32x (core.rob=8192)");
    lp_scenario_set *set = load("[scenario huge]\ncore.rob = 100x\n");
    assert_string_equal(set->scenarios.items[1].name, "huge (core.rob=8192)");
    assert_contains(set->warnings.texts.items[0], "s.ini:2: core.rob = 100x is out of range");
    lp_scenario_set_free(set);
}

static void one_width_for_all_stages_says_what_it_narrows(LP_UNUSED_STATE)
{
    assert_warns("[scenario s]\ncore.width = 6\n",
                 "narrows fetch from 8 and issue from 12 and commit from 8");
    assert_warns("[sweep s]\ncore.width = 2, 8\n", "core.width = 8 narrows issue from 12;");
    assert_warns("[scenario s]\ncore.width = 12\n", NULL);
    assert_warns("[scenario s]\ncore.width = 8\ncore.issue_width = 12\n", NULL);
    lp_scenario_set *set = load("[sweep s]\ncore.scaled_width = 3, 6\n");
    assert_int_equal(set->scenarios.items[1].machine.core_issue_width, 12 / 2);
    assert_int_equal(set->scenarios.items[1].machine.core_commit_width, 8 / 2);
    assert_int_equal(set->scenarios.items[2].machine.core_issue_width, 12);
    lp_scenario_set_free(set);
}

static void a_file_names_a_plugin_only_with_leave(LP_UNUSED_STATE)
{
    const char *machine = lp_test_write("m.ini", "[branch]\npredictor = 'Plugin:p#1.so'\n");
    const char *const texts[] = {"[scenario s]\nl2.prefetcher = plugin:p.so\n",
                                 "[sweep s]\nl2.replacement = lru, plugin:p.so\n",
                                 lp_test_format("[scenario s]\nbase = %s\n", machine)};
    lp_scenario allowing = {0};
    lp_error err;
    assert_int_equal(lp_machine_load(machine, &allowing.machine, &err), LP_BAD_INPUT);
    assert_contains(err.message, "m.ini:2: branch.predictor would run the code in p#1.so");
    assert_ok(lp_machine_convert("zen4", true, NULL, &allowing.machine, &err), &err);
    for (size_t i = 0; i < LP_COUNT_OF(texts); i++) {
        assert_refused(texts[i], "--allow-plugins");
        lp_scenario_set *set;
        assert_ok(lp_scenario_set_load(lp_test_path("s.ini"), &allowing, &set, &err), &err);
        lp_scenario_set_free(set);
    }
}

static void a_key_of_the_baseline_that_no_scenario_uses_draws_a_warning(LP_UNUSED_STATE)
{
    lp_scenario plain = {0}, baseline;
    lp_error err;
    assert_ok(lp_machine_load(NULL, &plain.machine, &err), &err);
    const lp_assignment share = {.key = "faster.by", .value = "50%"};
    assert_ok(lp_scenario_derive(&plain, "", &share, 1, &baseline, &err), &err);
    const char *const texts[] = {"[scenario s]\nedit = faster\n", "[scenario s]\ncore.rob = 64\n"};
    for (size_t idle = 0; idle < LP_COUNT_OF(texts); idle++) {
        lp_scenario_set *set;
        assert_ok(lp_scenario_set_load(lp_test_write("s.ini", texts[idle]), &baseline, &set, &err),
                  &err);
        assert_int_equal(set->warnings.texts.count, idle);
        lp_scenario_set_free(set);
    }
    lp_scenario_release(&baseline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shipped_set_suits_every_shipped_machine),
        cmocka_unit_test(scenarios_follow_the_baseline_in_the_files_order),
        cmocka_unit_test(ranges_include_both_ends),
        cmocka_unit_test(edits_combine_by_commas_and_alternate_by_bars),
        cmocka_unit_test(keys_on_one_line_scale_together),
        cmocka_unit_test(edges_are_scaled_and_removed_by_kind),
        cmocka_unit_test(mistakes_get_their_line_and_a_way_out),
        cmocka_unit_test(quotes_and_no_break_spaces_leave_a_range_as_it_is),
        cmocka_unit_test(a_newcomers_guesses_are_told_the_real_form),
        cmocka_unit_test(a_setting_that_cannot_be_meant_draws_a_warning),
        cmocka_unit_test(a_unit_written_once_holds_for_the_numbers_that_lead_to_it),
        cmocka_unit_test(a_value_with_two_readings_is_refused),
        cmocka_unit_test(a_multiple_that_the_range_cuts_short_is_named_as_it_is),
        cmocka_unit_test(one_width_for_all_stages_says_what_it_narrows),
        cmocka_unit_test(a_file_names_a_plugin_only_with_leave),
        cmocka_unit_test(a_key_of_the_baseline_that_no_scenario_uses_draws_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
