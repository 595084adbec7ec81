/* The viewer and its terminal: sizes, locales, the mouse, every way of ending, and real inputs. */
#include "tests/cli/view/pipeline.h"
#include "tests/cli/view/tmux.h"
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char *plain;

static void start(const char *line)
{
    lp_tmux_start(line);
    lp_tmux_await("q quit");
}

static void expect(const char *keys, const char *part)
{
    lp_tmux_type(keys);
    lp_tmux_await(part);
}

static const char *modes(void)
{
    return LP_TMUX("display", "-p",
                   "#{alternate_on} #{mouse_button_flag} #{mouse_sgr_flag} #{cursor_flag}");
}

static const char *await_restored(int status)
{
    const char *screen = lp_tmux_await(lp_test_format("exit %d\nmodes restored", status));
    assert_string_equal(modes(), "0 0 0 1\n");
    return screen;
}

static void the_screen_follows_a_resize(LP_UNUSED_STATE)
{
    lp_viewer *view = lp_test_open_view(plain, NULL);
    lp_canvas canvas = {.unicode = true, .colour = true};
    start("$LONGPOLE view plain.mfir");
    const int sizes[][2] = {{132, 43}, {20, 5}, {50, 12}, {80, 24}};
    for (size_t i = 0; i < LP_COUNT_OF(sizes); i++) {
        LP_TMUX("resize-window", "-x", lp_test_format("%d", sizes[i][0]), "-y",
                lp_test_format("%d", sizes[i][1]));
        lp_view_resize(view, sizes[i][0], sizes[i][1]);
        const char *screen = lp_test_screen(view, "", &canvas);
        assert_contains(screen, sizes[i][0] == 20 ? "Too small" : "core.fetch");
        lp_tmux_await_screen(screen);
    }
    lp_canvas_free(&canvas);
    lp_view_free(view);
}

static void no_color_leaves_only_faces(LP_UNUSED_STATE)
{
    start("$LONGPOLE view plain.mfir");
    assert_contains(LP_TMUX("capture-pane", "-p", "-e"), "\033[38;5;");
    start("NO_COLOR=1 $LONGPOLE view plain.mfir");
    expect(":60\r++", "bad");
    const char *screen = LP_TMUX("capture-pane", "-p", "-e");
    assert_contains(screen, "\033[7m");
    for (const char *at = screen; (at = strstr(at, "\033[")); at++)
        assert_false((at[2] == '3' || at[2] == '4') && at[3] >= '0' && at[3] <= '8');
}

static void an_ascii_locale_gets_only_ascii(LP_UNUSED_STATE)
{
    start("LC_ALL=C $LONGPOLE view plain.mfir");
    const char *const steps[][2] = {{"=", "1:64"},
                                    {":flow 2001\rt", "` request"},
                                    {":flow 2003\r", "\\xc3\\xa9\\xe8\\xaa\\x9e"}};
    for (size_t i = 0; i < LP_COUNT_OF(steps); i++) {
        lp_tmux_type(steps[i][0]);
        for (const char *at = lp_tmux_await(steps[i][1]); *at; at++)
            assert_in_range((unsigned char)*at, '\n', '~');
    }
}

static void escape_sequences_in_a_trace_are_shown(LP_UNUSED_STATE)
{
    start("$LONGPOLE view --do 'flow 2003' --do 'view transactions' plain.mfir");
    const char *screen = lp_tmux_await("bad \\x1b]2;owned\\x07\\x1b[2J \\xff é語\n");
    assert_contains(screen, "plain.mfir  transactions");
    assert_null(strstr(LP_TMUX("display", "-p", "#{pane_title}"), "owned"));
}

/* Columns and lines count from 1. Cycle 0 is in column 25, and line 7 shows core.dispatch. */
static void the_mouse_selects_pans_and_zooms(LP_UNUSED_STATE)
{
    start("$LONGPOLE view plain.mfir");
    assert_string_equal(modes(), "1 1 1 0\n");
    expect("\033[<0;65;7M", "core.dispatch at cycle 40 of flow 39");
    expect("\033[<32;35;7M\033[<0;35;7m\033[<0;25;7M\033[<0;25;7m", "at cycle 30 of flow 29");
    expect("\033[<64;50;7M", " 2:1");
    expect("\033[<65;50;7M\033[<65;50;7M", " 1:2");
    expect("\033[<65;5;7M", "▸core.issue");
    expect("+gg\033[<0;30;16M\033[<0;30;16m\033[<0;30;16M\033[<0;30;16m", "cache.miss at cycle 43");
    expect("ggt", "transactions");
    expect("\033[<0;41;9M\033[<0;41;9m", "core.issue at cycle 8 of flow 6");
}

static void the_terminal_is_restored_however_it_ends(LP_UNUSED_STATE)
{
    start("$LONGPOLE view plain.mfir");
    lp_tmux_type("q");
    await_restored(0);
    start("$LONGPOLE view plain.mfir");
    lp_tmux_type("\003");
    await_restored(128 + SIGINT);
    const int signals[] = {SIGTERM, SIGABRT};
    for (size_t i = 0; i < LP_COUNT_OF(signals); i++) {
        start("ulimit -c 0; sh -c 'echo $$ > pid; exec $LONGPOLE view plain.mfir'");
        pid_t viewer = (pid_t)strtol(lp_test_read(lp_test_path("pid"), NULL), NULL, 10);
        assert_true(viewer > 1);
        assert_int_equal(kill(viewer, signals[i]), 0);
        await_restored(128 + signals[i]);
    }
}

/* Spoils as much of the end of a chunk of flows as still lets the file open. */
static void damage_columns(const char *path, const char *name, size_t chunk)
{
    lp_view_trace *trace = lp_test_open_trace(path, false);
    const lp_table_chunk *chunks = trace->flows->table->chunks;
    lp_mfir_file *opened = NULL;
    for (uint64_t from = chunks[chunk].offset, end = chunks[chunk + 1].offset; !opened;
         from += 32) {
        size_t size;
        lp_error err;
        char *bytes = (char *)lp_test_read(path, &size);
        assert_true(from < end);
        memset(bytes + from, 0x55, end - from);
        lp_mfir_open(lp_test_write_bytes(name, bytes, size), &opened, &err);
    }
    lp_mfir_close(opened);
    lp_view_trace_close(trace);
}

static void damage_met_on_the_way_ends_it_cleanly(LP_UNUSED_STATE)
{
    const char *path = lp_test_pipeline("long.mfir", (lp_test_plan){.instructions = 200000});
    start("$LONGPOLE view long.mfir");
    expect(":search nothing\r\003", "cancelled");

    damage_columns(path, "damaged.mfir", 3);
    start("$LONGPOLE view damaged.mfir");
    lp_tmux_type(":100000\r");
    assert_contains(await_restored(1), "longpole: damaged.mfir");
}

static void what_cannot_be_shown_is_refused(LP_UNUSED_STATE)
{
    assert_contains(assert_exits(LP_LONGPOLE("view", plain), 1).err, "needs a terminal");
    lp_tmux_start("TERM=dumb $LONGPOLE view plain.mfir");
    assert_contains(await_restored(1), "TERM=dumb");
    lp_tmux_start("$LONGPOLE view plain.mfir absent.mfir");
    assert_contains(await_restored(1), "absent.mfir");
    lp_tmux_start("$LONGPOLE view --count 5 plain.mfir");
    assert_contains(await_restored(2), "add --lane");
}

static void a_trace_may_come_through_a_pipe(LP_UNUSED_STATE)
{
    start("cat plain.mfir | $LONGPOLE view -");
    expect("5l", "at cycle 5 of flow 6");
}

static void a_gem5_store_shows_both_its_events(LP_UNUSED_STATE)
{
    lp_test_write("store.o3",
                  "O3PipeView:fetch:198000:0x00001000:0:1:sd a0, 0(sp)\n"
                  "O3PipeView:decode:198500\nO3PipeView:rename:199000\n"
                  "O3PipeView:dispatch:200000\nO3PipeView:issue:200500\n"
                  "O3PipeView:complete:201000\nO3PipeView:retire:202000:store:254000\n");
    start("$LONGPOLE view store.o3");
    expect(":retire\r:202000ps\r", "retire at cycle 404 of flow 1");
    expect("tl", "store at cycle 508 of flow 1");
}

static void real_foreign_traces_open(LP_UNUSED_STATE)
{
    const char *const traces[][3] = {{"traces/gem5.o3pipeview.xz", "retire", " 3,691 matches"},
                                     {"traces/rsd.kanata.gz", "retire", " 3,626 matches"}};
    for (size_t i = 0; i < LP_COUNT_OF(traces); i++) {
        start(lp_test_format("$LONGPOLE view %s", lp_test_shared(traces[i][0])));
        expect(lp_test_format(":search rows=%s\r", traces[i][1]), traces[i][2]);
        expect("t]", "worst fetch_starvation");
    }
}

/* A lane's last commit is at the cycle that `whatif` reports for it. */
static void two_lanes_open_from_a_functional_recording(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile(
        "divide", "volatile long n = 7; int main(void) { for (;;) n = 1000003 / (n | 1); }", "");
    const char *flows = lp_test_path("flows.mfir");
    assert_exits(LP_LONGPOLE("record", "--functional", "--start-at", "main", "--count", "3000",
                             "--stop", "-o", flows, "--", program),
                 0);
    const char *ideas = lp_test_write("ideas.ini", "[scenario slow]\nlatency.int_div = 40\n");
    json_t *answers = LP_LONGPOLE_JSON("whatif", "-s", ideas, "--format", "json", flows);
    const char *const lanes[] = {"-s ideas.ini --lane slow", "--lane latency.int_div=40"};
    for (size_t i = 0; i < LP_COUNT_OF(lanes); i++) {
        start(lp_test_format("$LONGPOLE view %s flows.mfir", lanes[i]));
        lp_tmux_await(lp_test_format(" of %.0f ", lp_test_number(answers, "scenarios.0.cycles")));
        lp_tmux_await(lp_test_format(" of %.0f ", lp_test_number(answers, "scenarios.1.cycles")));
        lp_tmux_type(":worst pushout\r");
        assert_contains(lp_tmux_await("worst push-out"), "div");
    }
    lp_tmux_start("$LONGPOLE view flows.mfir");
    assert_contains(await_restored(1), "no events layer");
}

static int write_trace(LP_UNUSED_STATE)
{
    plain = lp_test_pipeline("plain.mfir", (lp_test_plan){.instructions = 2000});
    return !setlocale(LC_CTYPE, "C.UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_screen_follows_a_resize),
        cmocka_unit_test(no_color_leaves_only_faces),
        cmocka_unit_test(an_ascii_locale_gets_only_ascii),
        cmocka_unit_test(escape_sequences_in_a_trace_are_shown),
        cmocka_unit_test(the_mouse_selects_pans_and_zooms),
        cmocka_unit_test(the_terminal_is_restored_however_it_ends),
        cmocka_unit_test(damage_met_on_the_way_ends_it_cleanly),
        cmocka_unit_test(what_cannot_be_shown_is_refused),
        cmocka_unit_test(a_trace_may_come_through_a_pipe),
        cmocka_unit_test(a_gem5_store_shows_both_its_events),
        cmocka_unit_test(real_foreign_traces_open),
        cmocka_unit_test(two_lanes_open_from_a_functional_recording)};
    return cmocka_run_group_tests(tests, write_trace, lp_tmux_stop);
}
