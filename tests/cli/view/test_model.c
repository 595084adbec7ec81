/* The viewer without a terminal: its counts, its path, its push-out and its inks. */
#include "cli/view/causes.h"
#include "cli/view/density.h"
#include "cli/view/pairing.h"
#include "mfir/timed/writer.h"
#include "tests/cli/view/pipeline.h"
#include "tests/support/process.h"
#include <locale.h>
#include <string.h>

enum { LONG_RUN = 150000, SLOW = 100000, DELAY = 500 };

static const char *plain, *slow;

static void diffusion_keeps_a_row_s_mean_height_and_colour(LP_UNUSED_STATE)
{
    /* Rounded one by one, each of these bars would be 2 high and of the first shade. */
    const lp_tally tally = {{[LP_SHADE_COMPUTE] = 21, [LP_SHADE_LOAD] = 7}};
    lp_residue residue = {0};
    int heights = 0, loads = 0;
    for (int column = 0; column < 100; column++) {
        lp_bar bar = lp_diffuse(&residue, &tally, 100, 8);
        heights += bar.height;
        loads += bar.shade == LP_SHADE_LOAD;
    }
    assert_int_equal(heights, 28 * 8);
    assert_int_equal(loads, 25);
}

static void a_lone_event_stays_visible(LP_UNUSED_STATE)
{
    lp_residue residue = {0};
    assert_int_equal(lp_diffuse(&residue, &(lp_tally){{0}}, 1e6F, 8).height, -1);
    lp_bar bar = lp_diffuse(&residue, &(lp_tally){{[LP_SHADE_STORE] = 1}}, 1e6F, 8);
    assert_int_equal(bar.height, 0);
    assert_int_equal(bar.shade, LP_SHADE_STORE);

    /* The 4,096-cycle column that holds the last five commits, beside full ones. */
    lp_viewer *view = lp_test_open_view(
        lp_test_pipeline("lone.mfir", (lp_test_plan){.instructions = 32 * 4096}), NULL);
    lp_canvas canvas = {.unicode = true};
    assert_contains(lp_test_screen(view, ":pin *.commit\r=", &canvas), "▆▆▆.\n");
    lp_canvas_free(&canvas);
    lp_view_free(view);
}

static void every_level_counts_every_event_once(LP_UNUSED_STATE)
{
    lp_view_trace *trace = lp_test_open_trace(plain, false);
    lp_density *density = lp_density_new(trace, NULL);
    const int row = trace->moment_rows[LP_AT_COMMIT];
    assert_null(lp_density_at(density, 20, 0, row));
    for (int level = 20; level >= 0; level -= 2) {
        int64_t size = INT64_C(1) << level, column = 70000 >> level;
        lp_range cycles = {column * size, column * size + size - 1};
        int steps = 0;
        while (lp_density_advance(density, level, cycles)) steps++;
        if (level == 18) assert_int_equal(steps, 0);
        int64_t commits = LP_MIN(cycles.max, LONG_RUN + 4) - LP_MAX(cycles.min, 5) + 1;
        assert_int_equal(lp_tally_total(lp_density_at(density, level, column, row)), commits);
    }
    lp_density_free(density);
    lp_view_trace_close(trace);
}

static void the_path_of_a_window_is_that_of_the_whole_run(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("search.mfir");
    assert_exits(LP_LONGPOLE("record", "--skip", "1M", "--count", "30k", "--stop", "-o", path, "--",
                             LP_BUILD_DIR "/examples/search"),
                 0);
    lp_view_trace *trace = lp_test_open_trace(path, false);
    lp_view_events whole = {0}, pieces = {0};
    lp_path_visit(trace, trace->cycles, lp_event_collector(&whole));
    lp_events_sort(&whole);
    for (size_t i = 1; i < whole.count; i++)
        assert_int_equal(whole.items[i].cycle,
                         whole.items[i - 1].cycle + whole.items[i - 1].cycles);
    assert_true(whole.count > 1000);
    for (size_t i = 0; i < whole.count; i += whole.count / 50, pieces.count = 0) {
        int64_t cycle = whole.items[i].cycle;
        lp_path_visit(trace, (lp_range){cycle, cycle}, lp_event_collector(&pieces));
        assert_int_equal(pieces.count, 1);
        assert_memory_equal(pieces.items, &whole.items[i], sizeof *pieces.items);
    }
    free(whole.items);
    free(pieces.items);
    lp_view_trace_close(trace);
}

static lp_view_events events_in(lp_view_trace *trace, int row)
{
    lp_view_events events = {0};
    bool *rows = lp_rows_only(trace, row);
    lp_trace_visit(trace, trace->cycles, rows, lp_event_collector(&events));
    free(rows);
    lp_test_keep(events.items);
    return events;
}

static void debouncing_drops_jitter_and_keeps_the_delay(LP_UNUSED_STATE)
{
    lp_view_trace *even = lp_test_open_trace(plain, true), *late = lp_test_open_trace(slow, true);
    lp_pairing pairing = {0};
    lp_pairing_start(&pairing, even, late, 8);
    /* Odd instructions are a cycle later in one trace, which the next wins back. */
    assert_int_equal(events_in(late, late->excess_row).count, LONG_RUN / 2 + 1);
    assert_int_equal(events_in(even, even->excess_row).count, LONG_RUN / 2 - 2);
    assert_int_equal(events_in(even, even->excess_row + 1).count, 0);
    lp_view_events lasting = events_in(late, late->excess_row + 1);
    assert_int_equal(lasting.count, 2); /* The delay, and the one cycle of jitter on top of it. */
    assert_int_equal(lasting.items[0].flow, SLOW + 1);
    assert_int_equal(lasting.items[0].cycles, DELAY - 8);
    while (!pairing.complete) lp_pairing_advance(&pairing);
    assert_int_equal(pairing.worst[1].number, SLOW + 1);
    assert_int_equal(pairing.parted_at, 0);
    lp_pairing_release(&pairing);
    lp_view_trace_close(even);
    lp_view_trace_close(late);
}

static void a_long_search_shows_progress_and_can_be_cancelled(LP_UNUSED_STATE)
{
    lp_viewer *view = lp_test_open_view(plain, NULL);
    lp_canvas canvas = {0};
    lp_view_type(view, "/nothing\r5l");
    for (int i = 0; i < 4; i++) assert_true(lp_view_work(view));
    lp_view_draw(view, &canvas);
    assert_contains(lp_test_keep(lp_canvas_text(&canvas)), "searching ====");
    const char *screen = lp_test_screen(view, "\033", &canvas);
    assert_contains(screen, "cancelled");
    assert_contains(screen, "at cycle 0 of");
    lp_canvas_free(&canvas);
    lp_view_free(view);
}

static lp_ink ink_of(const lp_canvas *canvas, const wchar_t *word)
{
    for (int at = 0; at + (int)wcslen(word) <= canvas->width * canvas->height; at++) {
        int same = 0;
        while (word[same] && canvas->cells[at + same].code == word[same]) same++;
        if (!word[same]) return canvas->cells[at].ink;
    }
    fail_msg("%ls is not on the screen", word);
    return (lp_ink){0};
}

static void the_wrong_path_and_the_unrelated_are_dim(LP_UNUSED_STATE)
{
    lp_viewer *view = lp_test_open_view(plain, NULL);
    lp_canvas canvas = {.unicode = true};
    lp_test_screen(view, ":60\r++", &canvas);
    assert_int_equal(ink_of(&canvas, L"bad").face, LP_FACE_DIM);
    assert_int_equal(ink_of(&canvas, L"mul").face, LP_FACE_REVERSE);
    lp_test_screen(view, "/mul\r", &canvas);
    assert_int_equal(ink_of(&canvas, L"mul").face, LP_FACE_REVERSE | LP_FACE_BOLD);
    lp_test_screen(view, "c:flow 41\rtd", &canvas);
    assert_int_equal(ink_of(&canvas, L"request").face, 0);
    assert_int_equal(ink_of(&canvas, L"mul r4").face, LP_FACE_DIM);
    lp_canvas_free(&canvas);
    lp_view_free(view);
}

/* A network's domain: no instructions, and with `packets` of 0 no flows at all. */
static const char *write_network(const char *name, int64_t packets)
{
    FILE *stream = fopen(lp_test_path(name), "wb");
    lp_mfir_writer *file = lp_mfir_writer_new(stream, name);
    lp_code *code = lp_code_new();
    lp_timed_writer *timed = lp_timed_writer_new(file, code, "mesh");
    int64_t hop = lp_timed_declare_event(timed, "tile_0.router.north.hop", "port");
    for (int64_t id = 1; id <= 9; id++) {
        lp_timed_flow packet;
        lp_timed_flow_clear(&packet);
        packet.id = id;
        packet.kind = LP_KIND_OTHER;
        packet.start = packet.end = 10 * id;
        if (id <= packets) lp_timed_add_flow(timed, &packet);
        lp_timed_add_event(timed, &(lp_timed_event){id <= packets ? id : LP_ABSENT,
                                                    10 * id,
                                                    hop,
                                                    {id % 3, LP_ABSENT, LP_ABSENT, LP_ABSENT}});
    }
    lp_timed_writer_finish(timed);
    lp_error err;
    assert_ok(lp_mfir_writer_finish(file, &err), &err);
    lp_timed_writer_free(timed);
    lp_mfir_writer_free(file);
    lp_code_free(code);
    assert_int_equal(fclose(stream), 0);
    return lp_test_path(name);
}

static void a_domain_without_instructions_has_rows_and_no_path(LP_UNUSED_STATE)
{
    lp_viewer *view = lp_test_open_view(write_network("packets.mfir", 9), NULL);
    lp_canvas canvas = {.unicode = true};
    const char *screen =
        lp_test_screen(view, ":search 2 rows=mesh.*.hop fields=*.port\rn", &canvas);
    assert_contains(screen, " 3 matches");
    assert_contains(screen, "tile_0.router.north.hop at cycle 50 of flow 5");
    assert_null(strstr(screen, "critical_path"));
    assert_contains(lp_test_screen(view, "tj", &canvas), "▸6  flow");
    lp_canvas_free(&canvas);
    lp_view_free(view);
}

/* The sanitizers judge this one too. */
static void no_keys_or_sizes_upset_it(LP_UNUSED_STATE)
{
    static const char *const keys[] = {"h",
                                       "l",
                                       "j",
                                       "k",
                                       "9j",
                                       "H",
                                       "L",
                                       "+",
                                       "-",
                                       "=",
                                       "gg",
                                       "G",
                                       "zz",
                                       "ma",
                                       "'a",
                                       "t",
                                       "*",
                                       "a",
                                       "d",
                                       "c",
                                       "n",
                                       "N",
                                       "p",
                                       "i",
                                       "x",
                                       "\t",
                                       "w",
                                       "b",
                                       "]",
                                       "\r",
                                       "\004",
                                       "?",
                                       "\033",
                                       "/ld\r",
                                       ":rows cache.*\r",
                                       ":rows\r",
                                       ":pin *\r",
                                       ":unpin *\r",
                                       ":zoom highlights\r",
                                       ":zoom search\r",
                                       ":summarize\r",
                                       ":worst pushout\r",
                                       ":flow 103\r",
                                       ":\t\t\r"};
    const char *first = lp_test_pipeline("a.mfir", (lp_test_plan){.instructions = 100});
    const char *second = lp_test_pipeline("b.mfir", (lp_test_plan){300, 20, 1000000, true});
    const char *bare = write_network("bare.mfir", 0), *packets = write_network("some.mfir", 5);
    const char *const pairs[][2] = {{first, NULL}, {first, second}, {bare, NULL}, {packets, first}};
    for (uint64_t seed = 0; seed < LP_COUNT_OF(pairs); seed++) {
        lp_viewer *view = lp_test_open_view(pairs[seed][0], pairs[seed][1]);
        lp_canvas canvas = {.unicode = true, .colour = true};
        uint64_t random = seed;
        for (int i = 0; i < 1200; i++) {
            uint64_t chance = lp_test_random(&random);
            int y = (int)(chance >> 16 & 31), x = (int)(chance >> 24 & 127);
            if (chance % 40 == 0) lp_view_resize(view, x + 1, y + 1);
            if (chance % 5 == 1) lp_view_point(view, (lp_mouse_action)((chance >> 8) % 6), y, x);
            lp_test_screen(view, keys[(chance >> 32) % LP_COUNT_OF(keys)], &canvas);
        }
        lp_error err;
        assert_ok(lp_view_status(view, &err), &err);
        assert_int_equal(lp_view_life_of(view), LP_VIEW_OPEN);
        lp_canvas_free(&canvas);
        lp_view_free(view);
    }
}

static int write_traces(LP_UNUSED_STATE)
{
    plain = lp_test_pipeline("plain.mfir", (lp_test_plan){.instructions = LONG_RUN});
    slow = lp_test_pipeline("slow.mfir", (lp_test_plan){LONG_RUN, SLOW, DELAY, .jitters = true});
    return !setlocale(LC_CTYPE, "C.UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diffusion_keeps_a_row_s_mean_height_and_colour),
        cmocka_unit_test(a_lone_event_stays_visible),
        cmocka_unit_test(every_level_counts_every_event_once),
        cmocka_unit_test(the_path_of_a_window_is_that_of_the_whole_run),
        cmocka_unit_test(debouncing_drops_jitter_and_keeps_the_delay),
        cmocka_unit_test(a_long_search_shows_progress_and_can_be_cancelled),
        cmocka_unit_test(the_wrong_path_and_the_unrelated_are_dim),
        cmocka_unit_test(a_domain_without_instructions_has_rows_and_no_path),
        cmocka_unit_test(no_keys_or_sizes_upset_it)};
    return cmocka_run_group_tests(tests, write_traces, NULL);
}
