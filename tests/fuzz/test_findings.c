/* Replays what fuzzing has found: findings/TARGET/NAME. Each once crashed, leaked or hung. */
#include "tests/fuzz/targets.h"
#include "tests/support/scratch.h"
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FINDINGS LP_SOURCE_DIR "/tests/fuzz/findings"

static size_t replay(const lp_fuzz_target *target)
{
    glob_t found = {0};
    glob(lp_test_format(FINDINGS "/%s/*", target->name), 0, NULL, &found);
    const size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        fprintf(stderr, "%s\n", found.gl_pathv[i]); /* A sanitizer's report will not name it. */
        lp_fuzz_bytes input;
        input.at = lp_test_read(found.gl_pathv[i], &input.size);
        lp_error err;
        if (lp_fuzz_run(target, input, LP_FUZZ_MAX_COMMANDS, &err) != LP_OK)
            assert_true(strlen(err.message) > 0);
    }
    globfree(&found);
    return count;
}

static void every_finding_is_read_or_refused_with_a_message(LP_UNUSED_STATE)
{
    size_t replayed = 0;
    for (const lp_fuzz_target *target = lp_fuzz_targets; target->name; target++)
        replayed += replay(target);
    glob_t all;
    assert_int_equal(glob(FINDINGS "/*/*", 0, NULL, &all), 0);
    assert_int_equal(replayed, all.gl_pathc);
    globfree(&all);
}

static void every_target_takes_an_empty_input(LP_UNUSED_STATE)
{
    for (const lp_fuzz_target *target = lp_fuzz_targets; target->name; target++) {
        lp_error err;
        if (lp_fuzz_run(target, (lp_fuzz_bytes){"", 0}, LP_FUZZ_MAX_COMMANDS, &err) == LP_BAD_USAGE)
            fail_msg("%s: %s", target->name, err.message);
    }
}

static void a_small_trace_cannot_claim_to_have_lost_millions_of_flows(LP_UNUSED_STATE)
{
    const lp_fuzz_target *target = lp_fuzz_targets;
    while (strcmp(target->name, "mtrace") != 0) target++;
    lp_fuzz_bytes input;
    input.at = lp_test_read(FINDINGS "/mtrace/millions-missing-over-a-long-time", &input.size);
    lp_error err;
    assert_int_equal(lp_fuzz_run(target, input, 1, &err), LP_BAD_INPUT);
    assert_contains(err.message, "too many are missing");
}

int main(void)
{
    if (chdir(lp_test_folder("work")) != 0) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_trace_cannot_claim_to_have_lost_millions_of_flows),
        cmocka_unit_test(every_finding_is_read_or_refused_with_a_message),
        cmocka_unit_test(every_target_takes_an_empty_input)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
