/* Which instructions are measured. The lengths come from the comments in programs/regions.c. */
#include "tests/sim/guest/guests.h"

enum { TURNS = 3, TWICE = 4 * 100 + 6, WORK = 2 * 400000 + 1 };

static lp_test_tally tally_of(lp_region region)
{
    const char *program = lp_test_guest("regions.c", "");
    return lp_test_tally_of((lp_test_job){.argv = LP_ARGV(program), .region = region});
}

static lp_test_tally count(lp_region region)
{
    lp_test_tally tally = tally_of(region);
    assert_ok(tally.status, &tally.error);
    return tally;
}

static void assert_refused(lp_region region, const char *message)
{
    lp_test_tally tally = tally_of(region);
    assert_int_equal(tally.status, LP_BAD_INPUT);
    assert_contains(tally.error.message, message);
}

static void skip_warmup_and_count_are_exact(LP_UNUSED_STATE)
{
    uint64_t all = count((lp_region){.markers = LP_MARKERS_OFF}).instructions;
    for (uint64_t skip = 50000; skip < 50003; skip++)
        assert_int_equal(count((lp_region){skip, .markers = LP_MARKERS_OFF}).instructions,
                         all - skip);

    lp_test_tally part =
        count((lp_region){.skip = 777, .warmup = 1001, .count = 4321, .markers = LP_MARKERS_OFF});
    assert_int_equal(part.warmup, 1001);
    assert_int_equal(part.instructions, 4321);
    /* Its output is kept, so it runs on. */
    assert_int_equal(part.exit_status, 0);
    assert_string_not_equal(part.output, "");
    assert_int_equal(
        part.digest,
        count((lp_region){.skip = 777, .count = 1001 + 4321, .markers = LP_MARKERS_OFF}).digest);
}

static void start_at_begins_at_the_functions_entry(LP_UNUSED_STATE)
{
    lp_region first_call = {.start_at = "twice", .count = TWICE, .markers = LP_MARKERS_OFF};
    assert_int_equal(count(first_call).digest,
                     count((lp_region){.only = "twice", .count = TWICE}).digest);
}

static void only_measures_each_call_with_its_callees(LP_UNUSED_STATE)
{
    lp_test_tally tally = count((lp_region){.only = "twice"});
    assert_int_equal(tally.instructions, TURNS * TWICE);
    assert_string_equal(tally.output, "done\n");
    assert_int_equal(count((lp_region){.only = "twice", .warmup = 500}).instructions,
                     TURNS * TWICE - 500);
}

static void count_wrong_returns(void *context, const lp_instruction *instruction, uint8_t flags,
                                const uint64_t *addresses, const uint64_t *values)
{
    (void)addresses, (void)values;
    bool correct_path = !(flags & LP_FLOW_WRONG_PATH);
    if (correct_path && instruction->branch != LP_BRANCH_CONDITIONAL &&
        flags & LP_FLOW_MISPREDICTED)
        ++*(unsigned *)context;
}

static void the_return_of_a_call_that_was_not_measured_is_not_mispredicted(LP_UNUSED_STATE)
{
    unsigned wrong = 0;
    lp_test_count((lp_test_job){.argv = LP_ARGV(lp_test_guest("regions.c", "")),
                                .region = {.only = "twice"},
                                .options = {.wrong_paths = true},
                                .visit = count_wrong_returns,
                                .context = &wrong});
    assert_int_equal(wrong, 0);
}

static void only_covers_inlined_copies_and_ends_at_a_longjmp(LP_UNUSED_STATE)
{
    enum { AROUND_THE_CALL = 8, LONGJMP_AND_ITS_BINDING = 2000 };
    assert_in_range(count((lp_region){.only = "inlined"}).instructions, TURNS * (601 + 3),
                    TURNS * (601 + AROUND_THE_CALL));
    assert_in_range(count((lp_region){.only = "leave_early"}).instructions, 10001,
                    10001 + LONGJMP_AND_ITS_BINDING);
}

static void only_follows_a_stack_that_moves_and_changes_threads(LP_UNUSED_STATE)
{
    enum { TASK = 5 * (2 + 2001 + 3 + 3 + 2) + 3 }; /* From programs/moving.c. */
    const char *program = lp_test_guest("moving.c", "");
    lp_test_job job = {.argv = LP_ARGV(program), .region = {.only = "task"}};
    assert_int_equal(lp_test_count(job).instructions, TASK);
    job.argv = LP_ARGV(program, "on threads");
    job.options.guest.record_log = lp_test_path("log");
    assert_int_equal(lp_test_count(job).instructions, TASK);

    const char *folder = lp_test_folder("checkpoints");
    job.options.guest = (lp_guest_options){.replay_log = lp_test_path("log"),
                                           .save_checkpoints = folder,
                                           .spans = &(lp_span){3000, 0, TASK},
                                           .span_count = 1};
    assert_int_equal(lp_test_count(job).instructions, TASK - 3000);
    job.options.guest.save_checkpoints = NULL;
    job.options.guest.load_checkpoints = folder;
    assert_int_equal(lp_test_count(job).instructions, TASK - 3000);
}

typedef struct {
    uint64_t pc, count;
} visits;

static void count_visits(void *context, const lp_instruction *instruction, uint8_t flags,
                         const uint64_t *addresses, const uint64_t *values)
{
    (void)flags, (void)addresses, (void)values;
    visits *self = context;
    self->count += instruction->pc == self->pc;
}

/* In programs/goroutines.go, work(300) calls tick 41 times at each level but the last, which calls
 * it 40 times. Other functions call it too. */
static void only_measures_every_call_of_a_go_function_and_nothing_else(LP_UNUSED_STATE)
{
    lp_test_need("go");
    const char *program = lp_test_path("goroutines");
    assert_exits(
        lp_test_shell("GOCACHE='%s' go build -o '%s' '%s/tests/sim/guest/programs/goroutines.go'",
                      lp_test_folder("go-cache"), program, LP_SOURCE_DIR),
        0);
    visits ticks = {
        strtoull(lp_test_shell("go tool nm '%s' | grep main.tick$", program).out, NULL, 16), 0};
    lp_test_job job = {.argv = LP_ARGV(program),
                       .region = {.only = "main.work"},
                       .visit = count_visits,
                       .context = &ticks};
    assert_int_equal(lp_test_count(job).exit_status, 0);
    assert_int_equal(ticks.count, 3 * 2 * (300 * 41 + 40));
}

static void markers_bound_the_region_even_when_stripped(LP_UNUSED_STATE)
{
    enum { MARKED = 1 + 9 }; /* The first marker's own nop, and those between the two. */
    assert_int_equal(count((lp_region){0}).instructions, TURNS * MARKED);
    const char *stripped = lp_test_path("stripped");
    assert_exits(LP_RUN("strip", "-o", stripped, lp_test_guest("regions.c", "")), 0);
    assert_int_equal(lp_test_count((lp_test_job){.argv = LP_ARGV(stripped)}).instructions,
                     TURNS * MARKED);
    lp_test_job launched = {.argv = LP_ARGV("env", stripped), .region = {.markers = LP_MARKERS_ON}};
    assert_int_equal(lp_test_count(launched).instructions, TURNS * MARKED);
}

static void a_thread_is_chosen_by_number_name_or_arrival(LP_UNUSED_STATE)
{
    const lp_region regions[] = {{.thread = "1", .only = "spin"},
                                 {.thread = "work*", .only = "spin"}};
    for (size_t i = 0; i < LP_COUNT_OF(regions); i++)
        assert_int_equal(count(regions[i]).instructions, WORK);
    lp_test_tally first =
        count((lp_region){.start_at = "work", .count = 10, .markers = LP_MARKERS_OFF});
    assert_int_equal(first.threads, 2);
    assert_int_equal(first.measured_thread, 1);
}

static void an_empty_region_is_explained(LP_UNUSED_STATE)
{
    assert_refused((lp_region){.skip = 1000000000}, "--skip 1,000,000,000 leaves nothing");
    assert_refused((lp_region){.start_at = "twyce"}, "--start-at twyce: neither the program");
    assert_refused((lp_region){.only = "qsort"}, "--only qsort: the program ended without calling");
    assert_refused((lp_region){.thread = "7"}, "--thread 7: no such thread ran");
    assert_refused((lp_region){.thread = "1"}, "without reaching a LONGPOLE_BEGIN()");
    assert_refused((lp_region){.warmup = 1000}, "30 of the 1,000 instructions of the warm-up");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skip_warmup_and_count_are_exact),
        cmocka_unit_test(start_at_begins_at_the_functions_entry),
        cmocka_unit_test(only_measures_each_call_with_its_callees),
        cmocka_unit_test(the_return_of_a_call_that_was_not_measured_is_not_mispredicted),
        cmocka_unit_test(only_covers_inlined_copies_and_ends_at_a_longjmp),
        cmocka_unit_test(only_follows_a_stack_that_moves_and_changes_threads),
        cmocka_unit_test(only_measures_every_call_of_a_go_function_and_nothing_else),
        cmocka_unit_test(markers_bound_the_region_even_when_stripped),
        cmocka_unit_test(a_thread_is_chosen_by_number_name_or_arrival),
        cmocka_unit_test(an_empty_region_is_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
