/* The time left, on a made-up clock; and the phases of commands, each of which can be cancelled. */
#include "base/names.h"
#include "cli/progress_line.h"
#include "engine/call/meter.h"
#include "tests/support/process.h"
#include <string.h>
#include <unistd.h>

static const char *line_after(lp_meter *meter, lp_work_done step, double share, double seconds)
{
    lp_meter_take(meter, (lp_meter_sample){step, true, share, seconds});
    return lp_test_keep(lp_progress_text(&meter->progress, seconds));
}

static void the_time_left_follows_from_the_rate_once_a_share_is_known(LP_UNUSED_STATE)
{
#define MODELLED(done, total) (lp_work_done){"modelling", "instructions", (done), (total)}
    lp_meter meter = {0};
    /* The first 50 s are a skip, and say nothing of the rate. */
    assert_string_equal(line_after(&meter, MODELLED(0, 800), -1, 50),
                        "modelling: 0% (0 of 800 instructions; 50 s so far)");
    assert_null(strstr(line_after(&meter, MODELLED(10, 800), -1, 50.5), "left"));
    assert_string_equal(line_after(&meter, MODELLED(200, 800), -1, 54),
                        "modelling: 25%, 12 s left (200 of 800 instructions; 54 s so far)");

    /* A first pass of unknown length gives the next its total, in a later phase too. */
    meter = (lp_meter){0};
    assert_string_equal(line_after(&meter, MODELLED(400, 0), -1, 7),
                        "modelling: 400 instructions; 7 s so far");
    line_after(&meter, MODELLED(0, 0), -1, 8);
    assert_contains(line_after(&meter, MODELLED(100, 0), -1, 108),
                    "modelling, pass 2: 25%, 5 min left (100 of 400 ");
    assert_contains(line_after(&meter, (lp_work_done){"sweeping", "instructions", 200, 0}, -1, 500),
                    "sweeping: 50% (200 of 400 ");

    /* A trace's length is unknown, but not how much of its file has been read. */
    meter = (lp_meter){0};
    line_after(&meter, MODELLED(100, 0), 0.25, 0);
    assert_contains(line_after(&meter, MODELLED(900, 0), 0.5, 3600),
                    "modelling: 50%, 2.0 h left (900 instructions;");
}

typedef struct {
    lp_call *call;
    const char *phase; /* The one to watch. */
    bool cancels;
    size_t reports, later_reports;
    lp_progress last;
} onlooker;

static void look(void *context, const lp_progress *progress)
{
    onlooker *self = context;
    if (!progress->phase) return;
    self->later_reports += self->reports > 0;
    if (strcmp(progress->phase, self->phase) != 0 || !progress->done) return;
    self->reports++;
    self->last = *progress;
    if (self->cancels) lp_call_cancel(self->call);
}

/* An option is one word. */
static lp_status run_watched(const char *line, onlooker *self)
{
    char *rest = lp_test_keep(strdup(line));
    const lp_result *result;
    lp_error err;
    assert_ok(lp_call_new(strsep(&rest, " "), &self->call, &err), &err);
    for (char *word; (word = strsep(&rest, " "));) {
        if (!lp_starts_with(word, "--")) {
            lp_call_add_operand(self->call, word);
            continue;
        }
        const char *option = strsep(&word, "=") + 2;
        assert_ok(lp_call_set(self->call, option, word, &err), &err);
    }
    lp_call_observe(self->call, look, NULL, self);
    const lp_status status = lp_call_run(self->call, &result, &err);
    lp_call_free(self->call);
    return status;
}

static int prepare(LP_UNUSED_STATE)
{
    if (chdir(lp_test_path(".")) != 0) return -1;
    assert_exits(
        lp_test_shell(
            "$LONGPOLE record --start-at partition --count 6k --stop -o run.mfir -- " LP_BUILD_DIR
            "/examples/sort && "
            "$LONGPOLE record --functional --start-at partition --count 60k --stop -o flows.mfir "
            "-- " LP_BUILD_DIR "/examples/sort && "
            "$LONGPOLE export --to champsim -o - flows.mfir | gzip -1 > trace.gz"),
        0);
    return 0;
}

static void each_phase_gives_its_share_and_stops_at_a_cancel(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"info flows.mfir", "reading"},
        {"info trace.gz", "reading"},
        {"info run.mfir", "counting"},
        {"check run.mfir", "decoding"},
        {"check run.mfir", "proving"},
        {"check --recover=made run.mfir", "reading"},
        {"compile --output=made " LP_SOURCE_DIR "/tests/tracer/samples/story-1.mtrace", "reading"},
        {"export --to=kanata --output=made --skip=100 --count=10 run.mfir", "seeking"},
        {"export --to=perfetto --output=made --count=10 run.mfir", "exporting"},
        {"export --to=csv --table=events --output=made run.mfir", "exporting events"},
        {"export --to=csv --table=flows --output=made flows.mfir", "reading"},
        {"export --to=sqlite --table=flows --output=made run.mfir", "exporting flows"},
        {"export --to=champsim --output=made flows.mfir", "reading"},
        {"export --to=mfir --output=made trace.gz", "reading"},
        {"export --to=dot --output=made flows.mfir", "reading"},
        {"export --to=folded --output=made flows.mfir", "modelling"},
        {"why --no-projection run.mfir", "searching"},
        {"diff flows.mfir flows.mfir", "modelling"}};
    for (size_t i = 0; i < LP_COUNT_OF(cases); i++) {
        onlooker whole = {.phase = cases[i][1]}, stopped = {.phase = cases[i][1], .cancels = true};
        const lp_status status = run_watched(cases[i][0], &stopped);
        if (status != LP_INTERRUPTED || stopped.later_reports > 2 || lp_test_exists("made"))
            fail_msg("%s, cancelled while %s: status %d, and %zu more reports", cases[i][0],
                     cases[i][1], status, stopped.later_reports);
        assert_int_equal(run_watched(cases[i][0], &whole), LP_OK);
        if (!(whole.last.share > 0 && whole.last.share <= 1))
            fail_msg("%s gives no share", cases[i][0]);
        unlink("made");
    }
}

static void a_recording_tells_how_much_of_it_has_been_modelled(LP_UNUSED_STATE)
{
    onlooker first = {.phase = "modelling", .cancels = true};
    assert_int_equal(run_watched("whatif --scenarios=none flows.mfir", &first), LP_OK);
    assert_true(first.last.done < 60000 / 2);
    assert_true(first.last.share < 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_left_follows_from_the_rate_once_a_share_is_known),
        cmocka_unit_test(each_phase_gives_its_share_and_stops_at_a_cancel),
        cmocka_unit_test(a_recording_tells_how_much_of_it_has_been_modelled)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
