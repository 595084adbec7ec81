/* Views of a saved profile. profile-v1.json holds these stacks, the first two in its first slice:
 *     main;doSimLoop;o3::Fetch::tick                40
 *     main;doSimLoop;o3::Fetch::tick;malloc         10
 *     main;doSimLoop;ruby::Sequencer::wakeup;malloc 30
 *     main;walk;walk;walk                           20 */
#include "tests/support/browser.h"
#include <string.h>

#define SAVED LP_SOURCE_DIR "/tests/tracer/host/profile-v1.json"
#define FOLDED(...) assert_exits(LP_LONGPOLE("profile", SAVED, "--folded", "-", __VA_ARGS__), 0).out

static void stacks_can_be_cut_rooted_and_filtered(LP_UNUSED_STATE)
{
    assert_string_equal(FOLDED("--depth", "1"), "main 100\n");
    assert_string_equal(FOLDED("--root", "Fetch::tick"),
                        "gem5::o3::Fetch::tick() 40\ngem5::o3::Fetch::tick();malloc 10\n");
    assert_string_equal(FOLDED("--only", "malloc", "--exclude", "ruby::*", "--depth", "1"),
                        "main 10\n");
    assert_string_equal(FOLDED("--hide", "gem5::*", "--hide", "walk"), "main 60\nmain;malloc 40\n");
}

static void a_flat_view_counts_recursion_once(LP_UNUSED_STATE)
{
    const char *csv = LP_LONGPOLE("profile", SAVED, "--flat", "--format", "csv").out;
    assert_contains(csv, "0.2,0.2,20,20,walk");
    assert_contains(csv, "0.4,0.4,40,40,malloc");
    assert_contains(csv, "1,0,100,0,main");
}

static void components_take_the_samples_of_their_helpers(LP_UNUSED_STATE)
{
    assert_string_equal(FOLDED("--components", "gem5"),
                        "event queue;O3 fetch 50\nevent queue;Ruby 30\nother 20\n");
    assert_string_equal(FOLDED("--components", "longpole"), "other 100\n");
    assert_string_equal(
        FOLDED("--components",
               lp_test_write("own.ini", "[component heap]\nmatch = malloc, free\n")),
        "heap 40\nother 60\n");
}

static void a_difference_is_in_shares_with_the_largest_first(LP_UNUSED_STATE)
{
    json_t *rows =
        LP_LONGPOLE_JSON("profile", lp_test_write("after", "main;walk 9\nmain;malloc 1\n"),
                         "--diff", SAVED, "--format", "json");
    assert_string_equal(lp_test_string(rows, "0.function"), "walk");
    assert_near(lp_test_number(rows, "0.self_change"), 0.9 - 0.2, 1e-9);
}

static void saving_again_changes_nothing(LP_UNUSED_STATE)
{
    json_t *again = LP_LONGPOLE_JSON("profile", SAVED, "--format", "json");
    assert_true(json_equal(lp_test_at(again, "nodes"),
                           lp_test_at(lp_test_json(lp_test_read(SAVED, NULL)), "nodes")));
    assert_int_equal(json_array_size(lp_test_at(again, "timeline")), 2);
}

static void bad_input_is_refused_and_nothing_is_lost(LP_UNUSED_STATE)
{
    const char *kept = lp_test_write("kept.json", "main 1\n");
    const char *cases[][2] = {{"main 1\nmain;oops\n", "bad:2:"},
                              {"{\"format\": ", "bad:1:"},
                              {"", "neither"},
                              {"{\"format\": \"longpole-profile\", \"version\": 2}", "version 2"},
                              {"{\"format\": \"longpole-profile\", \"version\": 1, \"nodes\": [{}, "
                               "{\"name\": \"f\", \"parent\": 1}]}",
                               "node 1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(
            assert_exits(LP_LONGPOLE("profile", lp_test_write("bad", cases[i][0]), "-o", kept), 1)
                .err,
            cases[i][1]);
    assert_exits(LP_LONGPOLE("profile", kept, "-o", kept), 2);
    assert_exits(LP_LONGPOLE("profile", kept, "--signal", "SOON"), 2);
    assert_exits(LP_LONGPOLE("profile"), 2);
    assert_string_equal(lp_test_read(kept, NULL), "main 1\n");
}

static void the_page_zooms_searches_and_selects_time(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("profile.html");
    assert_exits(LP_LONGPOLE("profile", SAVED, "-o", page), 0);
    json_t *seen = lp_test_page(
        page,
        "const all = query => [...document.querySelectorAll(query)], seen = {};"
        "const fire = async (element, type) => element.dispatchEvent(new Event(type));"
        "seen.frames = all('#flame rect').length;"
        "await fire(all('#flame rect').at(-1), 'click');"
        "seen.zoomed = all('#flame text').map(text => text.textContent).join();"
        "seen.base = lp.byId('base').textContent;"
        "await fire(lp.byId('reset'), 'click');"
        "const point = (element, type, clientX) => element.dispatchEvent(new PointerEvent(type, "
        "{clientX, bubbles: true}));"
        "const drag = async (from, to) => { point(all('#timeline svg')[0], 'pointerdown', from);"
        "  point(document.body, 'pointerup', to); await null; };"
        "await drag(0.7 * innerWidth, 2 * innerWidth); seen.past = "
        "lp.byId('selection').textContent;"
        "await drag(0.3 * innerWidth, 0.3 * innerWidth);"
        "lp.byId('search').value = 'MALLOC'; await fire(lp.byId('search'), 'input');"
        "seen.selection = lp.byId('selection').textContent;"
        "return seen;");
    assert_int_equal(lp_test_number(seen, "frames"), 10);
    assert_string_equal(lp_test_string(seen, "zoomed"), "all,main,walk,walk,walk");
    assert_contains(lp_test_string(seen, "selection"), "20.0% of the samples"); /* 10 of 50 */
    assert_string_equal(lp_test_string(seen, "past"), "0.25 to 0.50 s");
    assert_contains(lp_test_string(seen, "base"),
                    "20 samples of walk, which are 20.0% of the profile");
    assert_true(lp_test_page_downloads(page) > 10);
}

static void names_stay_text_in_the_page_and_in_csv(LP_UNUSED_STATE)
{
    const char *page = lp_test_path("names.html");
    const char *path = lp_test_write(
        "<b>{{data}}", "</script><script>oops()</script><!-- 3\n=cmd() 2\n__proto__ 1\n");
    assert_contains(LP_LONGPOLE("profile", path, "--format", "csv").out, "'=cmd()");
    assert_exits(LP_LONGPOLE("profile", path, "--diff", SAVED, "-o", page), 0);
    json_t *seen = lp_test_page(
        page, "return ['td.code', 'h1'].map(query => document.querySelector(query).textContent)");
    assert_string_equal(lp_test_string(seen, "0"), "</script><script>oops()</script><!--");
    assert_string_equal(lp_test_string(seen, "1"), path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_can_be_cut_rooted_and_filtered),
        cmocka_unit_test(a_flat_view_counts_recursion_once),
        cmocka_unit_test(components_take_the_samples_of_their_helpers),
        cmocka_unit_test(a_difference_is_in_shares_with_the_largest_first),
        cmocka_unit_test(saving_again_changes_nothing),
        cmocka_unit_test(bad_input_is_refused_and_nothing_is_lost),
        cmocka_unit_test(the_page_zooms_searches_and_selects_time),
        cmocka_unit_test(names_stay_text_in_the_page_and_in_csv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
