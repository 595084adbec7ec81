/* `longpole sql`, on a recording of a small program. */
#include "tests/support/process.h"
#include <string.h>

#define SQL(query) LP_LONGPOLE_JSON("sql", recording(), "--format", "json", (query))
#define REFUSAL(...) assert_exits(LP_LONGPOLE("sql", __VA_ARGS__), 1).err
enum { INSTRUCTIONS = 3000 };

/* Misses, unpredictable branches and calls, in a loop. */
static const char source[] =
    "static volatile unsigned table[1 << 20];\n"
    "__attribute__((noinline)) void odd(unsigned x) { table[x >> 28] = x; }\n"
    "int main(void) {\n"
    "    for (unsigned x = 1, i = 0; i < 100000; i++) {\n"
    "        x = x * 1664525 + 1013904223 + table[x >> 12];\n"
    "        if (x >> 31) odd(x);\n"
    "    }\n"
    "}\n";

static const char *record(const char *name, const char *option)
{
    const char *path = lp_test_path(name);
    assert_exits(LP_LONGPOLE("record", option, "--start-at", "main", "--stop", "--count",
                             lp_test_format("%d", INSTRUCTIONS), "-o", path, "--",
                             lp_test_compile("program", source, "")),
                 0);
    return path;
}

static const char *recording(void)
{
    static const char *path;
    if (!path) path = record("timed.mfir", "--core=golden-cove");
    return path;
}

static void the_tables_agree_on_the_instruction_count(LP_UNUSED_STATE)
{
    json_t *rows =
        SQL("SELECT count(*) n FROM flows WHERE kind = 'instruction' AND committed NOTNULL;"
            "SELECT sum(executions) n FROM instructions;"
            "SELECT sum(instructions) n FROM functions");
    for (int i = 0; i < 3; i++)
        assert_int_equal(lp_test_number(rows, lp_test_format("%d.n", i)), INSTRUCTIONS);
}

/* The oracle is SQLite itself, on ordinary copies that hide the virtual tables of the same names.
 */
static void skipping_and_seeking_lose_and_repeat_no_row(LP_UNUSED_STATE)
{
    static const char queries[] =
        "SELECT count(*) n, sum(flow) FROM events WHERE cycle BETWEEN 20000 AND 21000;"
        "SELECT count(*) n, sum(cycle) FROM events WHERE flow IN (7, 900, 33000) OR cycle = 20500;"
        "SELECT count(*) n, sum(cycle) FROM events WHERE flow BETWEEN 5 AND 9 OR flow BETWEEN 8 "
        "AND 20;"
        "SELECT count(*) n, sum(id) FROM flows WHERE id < 10.5 OR id BETWEEN 5 AND 40 OR id = '77';"
        "SELECT count(*) n, sum(id) FROM flows WHERE issued > 30000 AND issued < 31000 AND id < "
        "'x';"
        "SELECT count(*) + 1 n FROM flows WHERE id = NULL OR id BETWEEN 9 AND 3 OR id < -1e30;"
        "SELECT count(*) n, sum(target) FROM edges WHERE source BETWEEN 3000 AND 3100;"
        "SELECT count(*) n, sum(source) FROM edges WHERE target_cycle BETWEEN 20000 AND 21000;"
        "SELECT count(*) n, sum(flow) FROM tenancies WHERE acquired <= 20000 AND released > 20000;"
        "SELECT count(*) n, sum(flow) FROM requests WHERE ended BETWEEN 9000 AND 19000;"
        "SELECT count(*) n, sum(f.fetched) FROM squashes s JOIN flows f ON f.id = s.flow;"
        "SELECT count(*) n, count(s.flow) FROM squashes s RIGHT JOIN flows f ON f.id = s.flow;"
        "SELECT count(*) n, sum(line) FROM flows f JOIN instructions i ON i.id = f.instruction;"
        "SELECT count(*) n, sum(calls) FROM flows JOIN functions ON name = function;"
        "SELECT count(*) n FROM functions WHERE name = 'MAIN' COLLATE NOCASE;"
        "SELECT sum((SELECT count(*) FROM blocks b WHERE b.function = i.function)) n FROM "
        "instructions i;";
    static const char *const tables[] = {"flows",        "events",    "edges",
                                         "tenancies",    "squashes",  "requests",
                                         "instructions", "functions", "blocks"};
    const char *copies = "CREATE INDEX temp.by_flow ON squashes(flow);";
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        copies = lp_test_format("CREATE TEMP TABLE %s AS SELECT * FROM main.%s; %s", tables[i],
                                tables[i], copies);
    json_t *expected = SQL(lp_test_format("%s%s", copies, queries)), *actual = SQL(queries);
    for (size_t i = 0; i < json_array_size(expected); i++) {
        json_t *row = json_array_get(expected, i);
        if (!lp_test_number(row, "n")) fail_msg("query %zu selects nothing", i + 1);
        if (!json_equal(row, json_array_get(actual, i))) fail_msg("query %zu differs", i + 1);
    }
    assert_int_equal(json_array_size(actual), 16);
}

static void a_plan_names_its_columns_and_bounds(LP_UNUSED_STATE)
{
    /* flow and cycle are columns 0 and 1, so the mask is 3. */
    json_t *plan = SQL("EXPLAIN QUERY PLAN SELECT flow FROM events WHERE cycle BETWEEN 5 AND 9");
    assert_contains(lp_test_string(plan, "0.detail"), ":3 cycle> cycle<");
}

static void every_recipe_gives_rows(LP_UNUSED_STATE)
{
    static const char opening[] = "```sql\n";
    size_t recipes = 0;
    for (const char *at = lp_test_read(LP_SOURCE_DIR "/docs/sql.md", NULL);
         (at = strstr(at, opening)); recipes++) {
        at += strlen(opening);
        const char *query = lp_test_format("%.*s", (int)(strstr(at, "```") - at), at);
        json_t *first = json_array_get(SQL(query), 0);
        if (!first || json_is_null(json_object_iter_value(json_object_iter(first))))
            fail_msg("nothing from %s", query);
    }
    assert_true(recipes >= 10);
}

static void sql_cannot_change_the_recording_or_write_a_file(LP_UNUSED_STATE)
{
    const char *before = LP_RUN("cksum", recording()).out, *other = lp_test_path("other.db");
    assert_contains(REFUSAL(recording(), "DELETE FROM flows"), "may not be modified");
    assert_contains(REFUSAL(recording(), "UPDATE events SET cycle = 0"), "may not be modified");
    assert_contains(REFUSAL(recording(), "DROP TABLE flows"), "not authorized");
    assert_contains(REFUSAL(recording(), lp_test_format("ATTACH '%s' AS x", recording())),
                    "attached");
    assert_contains(REFUSAL(recording(), lp_test_format("VACUUM INTO '%s'", other)), "attached");
    assert_exits(LP_LONGPOLE("sql", recording(), "-o", recording(), "SELECT 1"), 2);
    assert_false(lp_test_exists(other));
    assert_string_equal(LP_RUN("cksum", recording()).out, before);
}

static void a_bad_query_gets_sqlites_message_and_the_tables(LP_UNUSED_STATE)
{
    const char *kept = lp_test_write("kept.csv", "old");
    const char *message = REFUSAL(recording(), "-o", kept, "SELECT 1; SELECT * FROM flow");
    assert_contains(message, "no such table: flow");
    assert_contains(message, "flows, events, edges, tenancies");
    assert_string_equal(lp_test_read(kept, NULL), "old");
    assert_contains(REFUSAL(recording(), "SELECT trips FROM loops"), "loops has id, function");
}

static void a_functional_recording_has_flows_and_says_what_it_lacks(LP_UNUSED_STATE)
{
    const char *path = record("functional.mfir", "--functional");
    json_t *rows = LP_LONGPOLE_JSON("sql", path, "--format", "json",
                                    "SELECT count(*) n FROM instructions i JOIN flows f ON i.id = "
                                    "f.instruction WHERE NOT wrong_path");
    assert_int_equal(lp_test_number(rows, "0.n"), INSTRUCTIONS);
    assert_contains(REFUSAL(path, "SELECT * FROM events"), "longpole record");
}

static void results_keep_every_column_and_text_stays_text(LP_UNUSED_STATE)
{
    const char *query = "SELECT '=cmd()' a, -2 a, 0.5 b, NULL c, x'00ff' d";
    assert_string_equal(LP_LONGPOLE("sql", recording(), "--format", "csv", query).out,
                        "a,a:1,b,c,d\n'=cmd(),-2,0.5,,x'00FF'\n");
    assert_true(json_equal(
        SQL("SELECT '\"' || char(10) a, 1e300 a, 1e999 b, 9007199254740993 c"),
        lp_test_json(
            "[{\"a\": \"\\\"\\n\", \"a:1\": 1e300, \"b\": null, \"c\": 9007199254740993}]")));
    assert_int_equal(json_array_size(SQL("SELECT 1 WHERE 0")), 0);
    assert_int_equal(json_array_size(SQL("SELECT id FROM flows WHERE id <= 5000")), 5000);
}

static void statistics_follow_their_definitions(LP_UNUSED_STATE)
{
    json_t *rows = SQL("WITH t(x) AS (VALUES (10), (1), (NULL), (4), (2)) "
                       "SELECT median(x) m, percentile(x, 100) p, corr(x, 5 - 2 * x) r FROM t");
    assert_near(lp_test_number(rows, "0.m"), 3, 1e-9);
    assert_near(lp_test_number(rows, "0.p"), 10, 1e-9);
    assert_near(-lp_test_number(rows, "0.r"), 1, 1e-9);
}

static void the_prompt_goes_on_after_an_error(LP_UNUSED_STATE)
{
    lp_test_need("script");
    lp_test_result result = lp_test_run((lp_test_command){
        .words = LP_WORDS("script", "-qec", lp_test_format("'%s' sql '%s'", LP_BINARY, recording()),
                          "/dev/null"),
        .input = "SELECT * FROM nowhere;\nSELECT 6000\n* 7;\n.schema calls\n.quit\n"});
    assert_contains(assert_exits(result, 0).out, "no such table");
    assert_contains(result.out, "42000");
    assert_contains(result.out, "callee");
}

static void a_module_built_outside_the_tree_agrees_with_sql(LP_UNUSED_STATE)
{
    lp_test_need("make");
    const char *folder = lp_test_path("module");
    assert_exits(LP_RUN("cp", "-r", LP_SOURCE_DIR "/examples/analysis", folder), 0);
    assert_exits(LP_RUN("make", "-BC", folder, "LONGPOLE_INCLUDE=" LP_SOURCE_DIR "/include"), 0);
    lp_test_result result = lp_test_run((lp_test_command){
        .words = LP_WORDS(LP_BINARY, "sql", recording(), "--format", "json", "--module",
                          lp_test_format("%s/commit_gaps.so", folder)),
        .input = "SELECT count(*) n, sum(cycles) total, sum(flow) ids FROM commit_gaps;\n"
                 "SELECT count(*) n, sum(gap) total, sum(id) ids FROM (SELECT id, committed - "
                 "lag(committed) "
                 "OVER (ORDER BY id) gap FROM flows WHERE committed NOTNULL) WHERE gap >= 20"});
    json_t *rows = lp_test_json(assert_exits(result, 0).out);
    assert_true(lp_test_number(rows, "0.n") > 0);
    assert_true(json_equal(json_array_get(rows, 0), json_array_get(rows, 1)));
}

static void a_faulty_module_is_refused_with_the_reason(LP_UNUSED_STATE)
{
    static const char module[] =
        "#include <longpole/analysis.h>\n"
        "static const char *const names[] = {\"colour\", 0};\n"
        "static lp_status run(lp_analysis_host *host, lp_error *err)\n"
        "{ return host->scan(host, &(lp_analysis_scan){\"flows\", names}, 0, 0, err); }\n"
        "const lp_analysis longpole_analysis = {VERSION, \"t\", names, run};\n";
    static const char *const cases[][2] = {{"99", "version 99"},
                                           {"1", "flows has no column colour"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *flags =
            lp_test_format("-shared -fPIC -I'%s/include' -DVERSION=%s", LP_SOURCE_DIR, cases[i][0]);
        assert_contains(
            REFUSAL(recording(), "--module", lp_test_compile("faulty", module, flags), "SELECT 1"),
            cases[i][1]);
    }
    assert_contains(REFUSAL(recording(), "--module", lp_test_path("absent.so"), "SELECT 1"),
                    "cannot load");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tables_agree_on_the_instruction_count),
        cmocka_unit_test(skipping_and_seeking_lose_and_repeat_no_row),
        cmocka_unit_test(a_plan_names_its_columns_and_bounds),
        cmocka_unit_test(every_recipe_gives_rows),
        cmocka_unit_test(sql_cannot_change_the_recording_or_write_a_file),
        cmocka_unit_test(a_bad_query_gets_sqlites_message_and_the_tables),
        cmocka_unit_test(a_functional_recording_has_flows_and_says_what_it_lacks),
        cmocka_unit_test(results_keep_every_column_and_text_stays_text),
        cmocka_unit_test(statistics_follow_their_definitions),
        cmocka_unit_test(the_prompt_goes_on_after_an_error),
        cmocka_unit_test(a_module_built_outside_the_tree_agrees_with_sql),
        cmocka_unit_test(a_faulty_module_is_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
