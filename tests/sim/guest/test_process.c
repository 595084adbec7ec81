/* The executable that hosts a guest, and what crosses to it. */
#include "scenarios/where.h"
#include "sim/core/execution.h"
#include "tests/sim/guest/guests.h"
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static void a_scenario_and_an_execution_come_out_of_a_parcel_as_they_went_in(LP_UNUSED_STATE)
{
    lp_error err;
    lp_scenario parent = {.name = "baseline"}, scenario;
    assert_ok(lp_machine_load(NULL, &parent.machine, &err), &err);
    const lp_assignment keys[] = {
        {"core.rob", "77", NULL, 0, false},
        {"edit", "ideal_branch", NULL, 0, false},
        {"where", "function:\"f<a, b>\", pc:0x10-0x20", "x.ini", 7, false}};
    assert_ok(lp_scenario_derive(&parent, "edited", keys, LP_COUNT_OF(keys), &scenario, &err),
              &err);
    lp_execution execution = {&(lp_program){.argv = LP_ARGV("a", "", "c"), .variant = 9},
                              &(lp_region){.only = "f", .count = 5},
                              {.spans = (lp_span[]){{1, 2, 3}, {4, 5, 6}}, .span_count = 2}};
    lp_parcel packed = {0};
    lp_parcel_execution(&packed, &execution);
    lp_parcel_scenario(&packed, &scenario);
    const char *text = lp_test_format("%s", lp_where_text(scenario.where));
    lp_scenario_release(&scenario);

    lp_parcel parcel = lp_parcel_to_unpack(packed.packed.bytes);
    lp_execution got;
    lp_parcel_execution(&parcel, &got);
    lp_scenario *lane = lp_parcel_scenario(&parcel, NULL);
    assert_ptr_equal(parcel.next, packed.packed.bytes + packed.packed.length);
    assert_string_equal(got.program->argv[1], "");
    assert_string_equal(got.program->argv[2], "c");
    assert_true(!got.program->argv[3] && !got.program->environment && !got.region->start_at);
    assert_string_equal(got.region->only, "f");
    assert_int_equal(got.guest.spans[1].count + got.program->variant + got.region->count, 20);
    assert_string_equal(lane->name, "edited");
    assert_string_equal(lp_scenario_setting(lane, "core.rob"), "77");
    assert_string_equal(lp_where_text(lane->where), text);
    assert_string_equal(lp_where_place(lane->where), "x.ini:7: ");
    lp_where_free(lane->where);
    lp_parcel_free(&parcel);
    lp_parcel_free(&packed);
}

static void note_fork(void)
{
    setenv("LP_TEST_FORKED", "1", 1);
}

/* A fork would run the caller's handlers, and copy the locks that its other threads hold. */
static void the_caller_is_never_forked(LP_UNUSED_STATE)
{
    lp_error err;
    lp_scenario scenario = {.name = "baseline"};
    assert_ok(lp_machine_load(NULL, &scenario.machine, &err), &err);
    pthread_atfork(note_fork, NULL, NULL);
    lp_test_job job = {.argv = LP_ARGV("true"), .region = {.count = 1000}};
    assert_int_equal(lp_test_count(job).instructions, 1000);
    lp_sim_counters counters;
    lp_execution execution = {&(lp_program){.argv = job.argv}, &job.region, {0}};
    assert_ok(
        lp_simulate_program(&execution, &scenario, &(lp_sim_options){0}, &counters, NULL, &err),
        &err);
    assert_int_equal(counters.instructions, 1000);
    assert_null(getenv("LP_TEST_FORKED"));
}

static void the_command_says_so_when_its_guest_executable_is_missing(LP_UNUSED_STATE)
{
    const char *run = "PATH=/usr/bin:/bin alone/longpole run -s none --count 1k -- true";
    lp_test_result alone = lp_test_shell("mkdir alone && cp \"$LONGPOLE\" alone && %s", run);
    assert_contains(assert_exits(alone, 1).err, "cannot start longpole-guest");
    assert_exits(lp_test_shell("ln -s \"$LONGPOLE-guest\" alone && %s", run), 0);
    assert_contains(assert_exits(lp_test_shell("alone/longpole-guest"), 2).err, "not by hand");
}

/* With the file gone, nothing else could tell where the function is. */
static void a_replay_takes_its_function_from_the_log(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile("named",
                                          "__attribute__((noipa)) int work(void) { return 7; }\n"
                                          "int main(void) { return work() - 4; }",
                                          "");
    lp_test_job job = {.argv = LP_ARGV(program),
                       .region = {.start_at = "work"},
                       .options.guest.record_log = "log"};
    lp_test_tally first = lp_test_count(job);
    assert_int_equal(unlink(program), 0);
    job.options.guest = (lp_guest_options){.replay_log = "log"};
    assert_int_equal(lp_test_count(job).digest, first.digest);
}

int main(void)
{
    if (chdir(lp_test_folder("work")) != 0) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scenario_and_an_execution_come_out_of_a_parcel_as_they_went_in),
        cmocka_unit_test(the_caller_is_never_forked),
        cmocka_unit_test(the_command_says_so_when_its_guest_executable_is_missing),
        cmocka_unit_test(a_replay_takes_its_function_from_the_log)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
