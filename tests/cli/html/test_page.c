#include "cli/html/page.h"
#include "tests/support/browser.h"

static const char *write_empty_page(void)
{
    FILE *file = fopen(lp_test_path("page.html"), "w");
    lp_page_write(file, "empty", "Charts", json_pack("[i, i]", 1, 3));
    fclose(file);
    return lp_test_path("page.html");
}

static void charts_draw_to_scale_and_bear_missing_values(LP_UNUSED_STATE)
{
    json_t *seen = lp_test_page(
        write_empty_page(),
        "const {bars, stacks, columns, lines, scatter, heatMap} = lp.chart, values = lp.data;"
        "const points = [{x: 1, y: 2}, {x: 4, y: 2}, {x: 2, y: null}];"
        "const charts = [bars(values.map(value => ({label: 'a', value}))),"
        "  stacks(['a', 'b'], [{name: 's', values}]), heatMap(['r'], [1, 2, 3], [[1, null, 1]]),"
        "  lines([{name: 's', points}], {x: {log: true}}), scatter([{name: 's', points}], "
        "{diagonal: true}),"
        "  bars([{label: 'a', value: null}]), bars([]), stacks([], []), columns([]), lines([]), "
        "heatMap([], [], [])];"
        "document.querySelector('main').append(...charts);"
        "await null;"
        "const marks = charts.map(chart => [...chart.querySelectorAll('.mark')]);"
        "return {counts: marks.map(list => list.length).join(''),"
        "  ratios: marks.slice(0, 2).map(([a, b]) => b.getAttribute('width') / "
        "a.getAttribute('width'))};");
    assert_string_equal(lp_test_string(seen, "counts"), "22222100000");
    assert_near(lp_test_number(seen, "ratios.0"), 3, 1e-6);
    assert_near(lp_test_number(seen, "ratios.1"), 3, 1e-6);
}

static void the_browser_notices_errors_and_requests(LP_UNUSED_STATE)
{
    const char *page =
        lp_test_write("faulty.html", "<html><head></head><img src=absent.png><svg><rect width=NaN "
                                     "/></svg><script>oops()</script>");
    const char *faults = lp_test_keep(json_dumps(lp_test_page_outcome(page, ""), 0));
    assert_contains(faults, "absent.png");
    assert_contains(faults, "oops");
    assert_contains(faults, "NaN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(charts_draw_to_scale_and_bear_missing_values),
        cmocka_unit_test(the_browser_notices_errors_and_requests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
