/* Programs outside the tree, built against what `cmake --install` puts in place. */
#include "tests/tracer/traces.h"
#include <string.h>

#define EXAMPLE LP_SOURCE_DIR "/examples/cache_simulator"
#define PROGRAMS LP_SOURCE_DIR "/tests/tracer/programs"

static const char *prefix;

static int install(LP_UNUSED_STATE)
{
    prefix = lp_test_folder("prefix");
    assert_exits(LP_RUN("cmake", "--install", LP_BUILD_DIR, "--prefix", prefix), 0);
    return 0;
}

static const char *with_pkg_config(const char *command)
{
    return assert_exits(
               lp_test_shell("cd '%s' && export PKG_CONFIG_PATH=$(echo $PWD/lib*/pkgconfig)"
                             " && %s",
                             prefix, command),
               0)
        .out;
}

static void the_example_simulator_records_what_its_own_counters_say(LP_UNUSED_STATE)
{
    const char *build = lp_test_path("example"), *trace = lp_test_path("cache.mtrace");
    const char *recording = lp_test_path("cache.mfir");
    assert_exits(LP_RUN("cmake", "-S", EXAMPLE, "-B", build,
                        lp_test_format("-DCMAKE_PREFIX_PATH=%s", prefix),
                        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror " LP_SANITIZERS),
                 0);
    assert_exits(LP_RUN("cmake", "--build", build), 0);
    const char *simulator = lp_test_format("%s/cache_simulator", build);
    const char *traced = assert_exits(LP_RUN(simulator, EXAMPLE "/cache.ini", trace), 0).out;
    assert_string_equal(traced, LP_RUN(simulator).out);

    assert_exits(LP_LONGPOLE("compile", "-o", recording, trace), 0);
    assert_exits(LP_LONGPOLE("check", recording), 0);
    json_t *counters = lp_test_json(traced);
    assert_rows(recording,
                "SELECT sum(NOT joined), sum(joined), count(DISTINCT resource_id), "
                "(SELECT count(*) FROM flows WHERE level = 'l1') FROM tenancies",
                lp_test_format("%.0f,%.0f,%.0f,%.0f;", lp_test_number(counters, "misses"),
                               lp_test_number(counters, "merges"),
                               lp_test_number(counters, "misses"),
                               lp_test_number(counters, "hits")));
    assert_rows(recording, "SELECT DISTINCT kind FROM edges WHERE source != target ORDER BY 1",
                "eviction;merge;spawn;wait;");
    assert_contains(
        assert_exits(LP_LONGPOLE("why", "--symptom", "data_cache_stall", recording), 0).out,
        "waits in the DRAM queue");
}

static void microtracer_links_no_gpl_library_and_exports_only_its_own_names(LP_UNUSED_STATE)
{
    const char *others = with_pkg_config(
        "library=$(pkg-config --variable=libdir microtracer)/libmicrotracer.so && "
        "objdump -p $library | awk '$1 == \"NEEDED\" { print $2 }' > needed && grep -q zstd needed "
        "&& "
        "{ grep -vE '^(lib(c|m|zstd|xxhash|inih|msgpackc|asan|ubsan)[.]so|ld-linux)' needed;"
        "  nm -D --defined-only $library | grep -v 'mtrace_'; true; }");
    assert_string_equal(others, "");
}

static void a_program_reads_a_recording_through_the_installed_header(LP_UNUSED_STATE)
{
    const char *out =
        with_pkg_config("cc " LP_SANITIZERS " -o count_rows '" PROGRAMS "/count_rows.c' "
                        "$(pkg-config --cflags --libs longpole) -Wl,-rpath,$(pkg-config "
                        "--variable=libdir longpole) "
                        "&& ./count_rows '" LP_SOURCE_DIR "/tests/tracer/samples/story-1.mfir'");
    assert_contains(out, "longpole flows=7 ");
    assert_contains(out, " squashes=1 requests=2 ");
}

static void the_tracer_is_clean_under_thread_sanitizer(LP_UNUSED_STATE)
{
    const char *racers = lp_test_path("racers"), *trace = lp_test_path("racers.mtrace");
    assert_exits(lp_test_shell("cd '" LP_SOURCE_DIR
                               "' && cc -fsanitize=thread -g1 -D_GNU_SOURCE -I. "
                               "-Iinclude -o '%s' '" PROGRAMS "/racers.c' tracer/*.c base/*.c "
                               "mfir/schema/blame.c mfir/schema/edge_kind.c mfir/schema/domain.c "
                               "mfir/schema/timed.c mfir/schema/instruction.c "
                               "$(pkg-config --libs inih msgpack libzstd libxxhash) -lm",
                               racers),
                 0);
    /* ThreadSanitizer's memory layout cannot live with every kernel's address randomization. */
    lp_test_result raced =
        assert_exits(LP_RUN("setarch", "-R", racers, trace, lp_test_path("lossy.mtrace")), 0);
    assert_string_equal(raced.err, "");
    const char *recording = lp_test_path("racers.mfir");
    assert_exits(LP_LONGPOLE("compile", "-o", recording, trace), 0);
    assert_rows(recording, "SELECT count(*), sum(ended = started) FROM flows", "30000,30000;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_simulator_records_what_its_own_counters_say),
        cmocka_unit_test(microtracer_links_no_gpl_library_and_exports_only_its_own_names),
        cmocka_unit_test(a_program_reads_a_recording_through_the_installed_header),
        cmocka_unit_test(the_tracer_is_clean_under_thread_sanitizer)};
    return cmocka_run_group_tests(tests, install, NULL);
}
