/* The watchdog, and the growth of a profile, on made-up samples. */
#include "tests/support/test.h"
#include "tracer/host/watchdog.h"

enum { RATE = 200, WINDOW_SECONDS = 4 };

typedef struct {
    unsigned seconds, percent_stuck;
} phase;

/* Gives the number of alarms, and the time of the last. */
static unsigned count_alarms(const phase *phases, double *at_seconds)
{
    static const char *const stuck[] = {"main", "Cache::retry(int)", "hash"}, *const well[] = {
                                                                                  "main", "tick",
                                                                                  "hash"};
    const char *pattern = "retry";
    lp_watchdog *watchdog =
        lp_watchdog_new(&(lp_watch){{&pattern, 1, 1}, true, 0.9, WINDOW_SECONDS});
    unsigned alarms = 0, tick = 0;
    for (; phases->seconds; phases++) {
        for (unsigned i = 0; i < phases->seconds * RATE; i++, tick++) {
            /* 37 is coprime to 100, so the stuck samples are spread evenly. */
            lp_watched_sample sample = {(double)tick / RATE, 1,
                                        i * 37 % 100 < phases->percent_stuck ? stuck : well, 3,
                                        false};
            lp_alarm alarm;
            if (!lp_watchdog_observe(watchdog, &sample, &alarm)) continue;
            alarms++;
            *at_seconds = alarm.at_seconds;
        }
    }
    lp_watchdog_free(watchdog);
    return alarms;
}

static void an_alarm_comes_one_window_after_the_hang(LP_UNUSED_STATE)
{
    double at = 0;
    assert_int_equal(count_alarms((phase[]){{10, 0}, {60, 95}, {0}}, &at), 1);
    assert_near(at, 10 + WINDOW_SECONDS, 0.01);
}

static void a_lower_share_or_a_short_burst_raises_none(LP_UNUSED_STATE)
{
    double at;
    assert_int_equal(count_alarms((phase[]){{60, 88}, {0}}, &at), 0);
    assert_int_equal(
        count_alarms((phase[]){{WINDOW_SECONDS - 1, 100}, {2, 0}, {WINDOW_SECONDS - 1, 100}, {0}},
                     &at),
        0);
}

static void only_a_recovery_allows_a_second_alarm(LP_UNUSED_STATE)
{
    double at;
    assert_int_equal(count_alarms((phase[]){{10, 100}, {10, 80}, {10, 100}, {0}}, &at), 1);
    assert_int_equal(count_alarms((phase[]){{10, 100}, {10, 10}, {10, 100}, {0}}, &at), 2);
}

static void a_day_of_samples_takes_no_more_room_than_its_stacks(LP_UNUSED_STATE)
{
    enum { DAY_SECONDS = 86400 };
    lp_profile *profile = lp_profile_new("long run");
    for (unsigned second = 0; second < DAY_SECONDS; second++)
        lp_profile_add_sample(
            profile, lp_profile_child(profile, LP_PROFILE_ROOT, second % 2 ? "odd" : "even"),
            second);
    assert_int_equal(profile->nodes.count, 3);
    uint64_t samples = 0;
    for (const lp_map *slice = profile->slices; slice < profile->slices + LP_PROFILE_SLICES;
         slice++)
        for (size_t i = 0; i < slice->capacity; i++)
            samples += slice->entries[i].used ? slice->entries[i].value : 0;
    assert_int_equal(samples, DAY_SECONDS);
    lp_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_alarm_comes_one_window_after_the_hang),
        cmocka_unit_test(a_lower_share_or_a_short_burst_raises_none),
        cmocka_unit_test(only_a_recovery_allows_a_second_alarm),
        cmocka_unit_test(a_day_of_samples_takes_no_more_room_than_its_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
