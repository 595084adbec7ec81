/* The trace compiler, on events of our simulator's domain that are written out by hand. */
#include "base/text.h"
#include "mfir/compiler/compiler.h"
#include "mfir/schema/domain.h"
#include "mfir/schema/instruction.h"
#include "mfir/schema/record.h"
#include "mfir/schema/timed.h"
#include "tests/tracer/traces.h"
#include <string.h>

#define NONE MTRACE_NONE
#define SAMPLES LP_SOURCE_DIR "/tests/tracer/samples/"
enum { ROB = 1, IQ = 2, L1D = 1 };
enum { LOAD = 10, ADD, BRANCH, WRONG, NEXT, FIRST_LINE = 20, SECOND_LINE };

static void start(uint64_t rob, uint64_t mshrs)
{
    const mtrace_setting settings[] = {{"width", 4}, {"rob", rob}, {"l1d_mshr", mshrs}};
    lp_test_trace(NULL, (mtrace_options){.settings = settings, .setting_count = 3});
}

static void enter(uint64_t cycle, uint64_t key, lp_op_class op_class, uint64_t producer)
{
    MTRACE("fetch", cycle, key, 0, op_class, 0, NONE, NONE);
    MTRACE("dispatch", cycle + 2, key, ROB | IQ, producer, NONE, NONE);
}

/* A load misses and displaces a line, with an add waiting for it. A branch is mispredicted. The
 * load on the right path wants the displaced line, and has to wait for the only MSHR. */
static void emit_story(void)
{
    enter(0, LOAD, LP_OP_LOAD, NONE);     /* Flow 1 */
    enter(0, ADD, LP_OP_INT_ALU, LOAD);   /* 2 */
    enter(0, BRANCH, LP_OP_BRANCH, NONE); /* 3 */
    enter(1, WRONG, LP_OP_INT_ALU, NONE); /* 4 */
    MTRACE("issue", 3, LOAD, 2, NONE);
    MTRACE("request", 3, FIRST_LINE, LOAD, 0x1000, LP_FOR_LOAD); /* 5 */
    MTRACE("l1d_mshr_alloc", 3, FIRST_LINE, 0, NONE);
    MTRACE("evict", 3, FIRST_LINE, L1D, 0x2000);
    MTRACE("issue", 3, BRANCH, 0, 4);
    MTRACE("squash", 4, BRANCH, LP_SQUASH_BRANCH);
    MTRACE("squashed", 4, WRONG);
    enter(8, NEXT, LP_OP_LOAD, NONE); /* 6 */
    MTRACE("issue", 11, NEXT, 2, NONE);
    MTRACE("request", 11, SECOND_LINE, NEXT, 0x2000, LP_FOR_LOAD); /* 7 */
    MTRACE("miss", 11, SECOND_LINE, L1D, 0x2000);
    MTRACE("l1d_mshr_free", 30, 0);
    MTRACE("fill", 30, FIRST_LINE, LP_SERVED_L2);
    MTRACE("complete", 30, LOAD, 0x1000, LP_SERVED_L2, NONE);
    MTRACE("l1d_mshr_alloc", 30, SECOND_LINE, 0, 11);
    MTRACE("issue", 30, ADD, 1, 31);
    MTRACE("commit", 31, LOAD);
    MTRACE("commit", 32, ADD);
    MTRACE("commit", 32, BRANCH);
    MTRACE("dram_queue", 40, SECOND_LINE, 0, 0);
    MTRACE("dram_service", 55, SECOND_LINE, 0);
    MTRACE("dram_return", 95, SECOND_LINE);
    MTRACE("l1d_mshr_free", 100, 0);
    MTRACE("fill", 100, SECOND_LINE, LP_SERVED_DRAM);
    MTRACE("complete", 100, NEXT, 0x2000, LP_SERVED_DRAM, NONE);
    MTRACE("commit", 101, NEXT);
}

static const char *story(void)
{
    start(4, 1);
    emit_story();
    return lp_test_compile_trace();
}

static void assert_tells_the_story(const char *recording)
{
    assert_rows(recording,
                "SELECT kind, source, source_cycle, target, target_cycle FROM edges "
                "WHERE source != target ORDER BY 1, 2",
                "dependence,1,30,2,30;eviction,5,3,7,11;rob_head,2,32,3,32;spawn,1,0,5,3;"
                "spawn,6,8,7,11;squash,3,4,4,4;wait,5,30,7,30;");
    assert_rows(recording, "SELECT id, squashed_by FROM flows WHERE wrong_path", "4,3;");
    assert_rows(recording, "SELECT flow, cycle, reason, squashed FROM squashes", "3,4,branch,1;");
    assert_rows(recording, "SELECT flow, level, mshr_wait, blocker, evictor FROM requests",
                "5,l2,0,,;7,dram,19,5,5;");
    assert_exits(LP_LONGPOLE("check", recording), 0);
}

static void each_kind_of_edge_joins_the_right_flows_at_the_right_cycles(LP_UNUSED_STATE)
{
    const char *recording = story();
    assert_tells_the_story(recording);
    assert_rows(recording,
                "SELECT kind, source_cycle, target_cycle, resource FROM edges "
                "WHERE target = 2 AND (source = 2 OR source IS NULL)",
                "flow,0,2,;flow,2,30,;flow,30,31,;flow,31,32,;acquire,0,2,rob;release,2,32,rob;"
                "acquire,0,2,iq;release,2,30,iq;attribution,,0,;");
}

static void the_samples_of_version_1_still_tell_the_story(LP_UNUSED_STATE)
{
    const char *recording = lp_test_path("sample.mfir");
    assert_exits(LP_LONGPOLE("compile", "-o", recording, SAMPLES "story-1.mtrace"), 0);
    assert_tells_the_story(recording);
    assert_tells_the_story(SAMPLES "story-1.mfir");
}

static void a_squashed_flow_gives_up_its_entries_at_the_squash(LP_UNUSED_STATE)
{
    assert_rows(story(), "SELECT resource, acquired, released FROM tenancies WHERE flow = 4",
                "rob,3,4;iq,3,4;");
}

static void a_chain_goes_down_to_the_dram_queue_and_names_the_holder_of_the_mshr(LP_UNUSED_STATE)
{
    const char *csv =
        assert_exits(LP_LONGPOLE("why", "--flow", "6", "--format", "csv", story()), 0).out;
    assert_contains(csv, "95,100,5,dram_return,6,,");
    assert_contains(csv, "55,95,40,dram_service,6,,");
    assert_contains(csv, "40,55,15,dram_queue,6,,");
    assert_contains(csv, "30,40,10,lookup,6,,");
    assert_contains(csv, "11,30,19,mshr,6,5,");
}

/* The branch is done at cycle 4 and commits at 32. The load is at the head until 31. */
static void a_rob_drain_pivots_to_the_dominant_head(LP_UNUSED_STATE)
{
    json_t *chain = LP_LONGPOLE_JSON("why", "--symptom", "rob_drain", "--format", "json", story());
    assert_int_equal(lp_test_number(chain, "flow"), 3);
    assert_int_equal(lp_test_number(chain, "cycles"), 32 - 4);
    assert_int_equal(lp_test_number(chain, "head.flow"), 1);
    assert_int_equal(lp_test_number(chain, "head.cycles"), 31 - 4);
    json_t *segments = lp_test_at(chain, "segments");
    json_t *earliest = json_array_get(segments, json_array_size(segments) - 1);
    assert_string_equal(lp_test_string(earliest, "cause"), "l2");
    assert_int_equal(lp_test_number(earliest, "cycles"), 30 - 4);
}

static void assert_check_fails(const char *message)
{
    assert_contains(assert_exits(LP_LONGPOLE("check", lp_test_compile_trace()), 1).err, message);
}

static void check_fails_on_an_edge_that_goes_back_in_time(LP_UNUSED_STATE)
{
    start(4, 1);
    enter(0, LOAD, LP_OP_INT_MUL, NONE);
    enter(0, ADD, LP_OP_INT_ALU, LOAD);
    MTRACE("issue", 3, LOAD, 0, 6);
    MTRACE("issue", 5, ADD, 0, 6);
    assert_check_fails("dependence edge goes back in time, from flow 1 at cycle 6 to flow 2 at "
                       "cycle 5");
}

static void check_fails_on_an_acquire_without_its_release(LP_UNUSED_STATE)
{
    start(4, 4);
    MTRACE("request", 1, FIRST_LINE, NONE, 0, LP_FOR_LOAD);
    MTRACE("l1d_mshr_alloc", 1, FIRST_LINE, 2, NONE);
    MTRACE("l1d_mshr_alloc", 9, FIRST_LINE, 2, NONE);
    assert_check_fails("cycle 9: entry 2 of l1d_mshr is acquired, but its acquire at cycle 1 has "
                       "no release");
    start(4, 1);
    enter(0, LOAD, LP_OP_LOAD, NONE);
    enter(0, ADD, LP_OP_INT_ALU, NONE);
    MTRACE("commit", 5, ADD);
    assert_check_fails("the older flow 1 acquired have no release");
}

static void check_fails_when_occupancy_passes_capacity(LP_UNUSED_STATE)
{
    start(3, 1);
    emit_story();
    assert_check_fails("cycle 3: rob holds 4 entries, which passes its capacity of 3");
    start(4, 1);
    MTRACE("request", 1, FIRST_LINE, NONE, 0, LP_FOR_LOAD);
    MTRACE("l1d_mshr_alloc", 1, FIRST_LINE, 0, NONE);
    MTRACE("l1d_mshr_alloc", 4, FIRST_LINE, 1, NONE);
    MTRACE("l1d_mshr_free", 5, 0);
    assert_check_fails("cycle 4: l1d_mshr holds 2 entries");
}

static void check_fails_on_a_squashed_flow_that_commits(LP_UNUSED_STATE)
{
    start(4, 1);
    enter(0, WRONG, LP_OP_STORE, NONE);
    MTRACE("store_commit", 5, WRONG, 0x1000);
    MTRACE("squashed", 6, WRONG);
    assert_check_fails("cycle 5: flow 1 commits, although it is squashed");
}

static void emit_adds(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        enter(i, i, LP_OP_INT_ALU, NONE);
        MTRACE("issue", i + 3, i, 0, i + 4);
        MTRACE("commit", i + 5, i);
    }
}

static void a_bound_on_cycles_loses_no_row_at_the_edge_of_a_chunk(LP_UNUSED_STATE)
{
    start(4, 1);
    emit_adds(33000);
    const char *recording = lp_test_compile_trace();
    /* Each cycle has a fetch, a dispatch, an issue, a completion and a commit. */
    assert_rows(recording, "SELECT count(*) FROM events WHERE cycle BETWEEN 32760 AND 32779",
                "100;");
    assert_rows(recording,
                "SELECT flow FROM tenancies WHERE resource = 'rob' AND acquired <= 32770 AND "
                "released > 32770",
                "32767;32768;32769;");
}

/* Passes a trace on to the compiler, but for its second block, as a full lossy queue would. */
typedef struct {
    mtrace_sink compiler;
    uint64_t blocks, dropped;
} leak;

static lp_status begin_leak(void *context, const mtrace_header *header, lp_error *err)
{
    leak *self = context;
    return self->compiler.begin(self->compiler.context, header, err);
}

static lp_status leak_records(void *context, const uint64_t *words, size_t count, lp_error *err)
{
    leak *self = context;
    if (++self->blocks != 2)
        return self->compiler.records(self->compiler.context, words, count, err);
    for (size_t at = 0; at < count; self->dropped++)
        at += LP_RECORD_PARAMETERS + lp_record_parameters(words + at);
    return LP_OK;
}

static lp_status end_leak(void *context, uint64_t dropped, lp_error *err)
{
    leak *self = context;
    return self->compiler.end(self->compiler.context, dropped + self->dropped, err);
}

static void a_lossy_trace_compiles_and_its_file_counts_the_drops(LP_UNUSED_STATE)
{
    lp_error err;
    const char *recording = lp_test_path("lossy.mfir");
    FILE *file = fopen(recording, "wb");
    lp_mfir_writer *writer = lp_mfir_writer_new(file, recording);
    lp_compiler *compiler = lp_compiler_new(writer, &(lp_compiler_options){0});
    leak leaky = {.compiler = lp_compiler_sink(compiler)};
    mtrace_sink sink = {begin_leak, leak_records, end_leak, &leaky};
    lp_test_trace(NULL, (mtrace_options){.sink = &sink});
    emit_adds(3000);
    assert_ok(mtrace_stop(&err), &err);
    lp_compiler_free(compiler);
    assert_ok(lp_mfir_writer_finish(writer, &err), &err);
    lp_mfir_writer_free(writer);
    fclose(file);

    assert_in_range(leaky.dropped, 1000, 9999);
    const char *count = lp_test_format("%u,%03u events", (unsigned)leaky.dropped / 1000,
                                       (unsigned)leaky.dropped % 1000);
    assert_contains(assert_exits(LP_LONGPOLE("check", recording), 0).err, count);
    assert_contains(assert_exits(LP_LONGPOLE("why", recording), 0).err, count);
    assert_rows(recording, "SELECT max(id), sum(committed != id + 4) FROM flows", "3000,0;");
}

/* Mostly small, so that keys meet and cycles go back and forth; now and then anything at all. */
static uint64_t nonsense(uint64_t *seed)
{
    uint64_t drawn = lp_test_random(seed);
    return drawn % 16 == 0 ? NONE : drawn % 16 == 1 ? lp_test_random(seed) : (drawn >> 8) % 10;
}

static void emit_nonsense(const lp_domain *domain, uint64_t *seed)
{
    for (uint64_t i = 0; i < 4000; i++) {
        const lp_domain_event *event =
            &domain->events.items[lp_test_random(seed) % domain->events.count];
        uint64_t values[1 + MTRACE_MAX_PARAMETERS] = {i / 4 + lp_test_random(seed) % 50};
        for (size_t j = 0; j < event->parameter_count; j++) values[1 + j] = nonsense(seed);
        mtrace_emit(mtrace_default, event->name, values, 1 + event->parameter_count);
    }
}

static void events_that_make_no_sense_crash_no_command(LP_UNUSED_STATE)
{
    static const char *const domains[] = {"longpole", "gem5", "champsim"};
    const char *query =
        "SELECT (SELECT max(target_cycle) FROM edges), (SELECT max(detail) FROM "
        "events), (SELECT max(waited) FROM tenancies), (SELECT count(*) FROM blocks)";
    for (uint64_t round = 0, seed = 1; round < 3; round++) {
        lp_error err;
        lp_domain *domain;
        const char *text = lp_shipped_domain(domains[round % LP_COUNT_OF(domains)]);
        assert_ok(lp_domain_parse("shipped", text, NULL, 0, &domain, &err), &err);
        lp_test_trace(text, (mtrace_options){.midway = true});
        emit_nonsense(domain, &seed);
        const char *recording = lp_test_compile_trace();
        lp_domain_free(domain);
        const lp_test_result results[] = {LP_LONGPOLE("check", recording),
                                          LP_LONGPOLE("sql", recording, query),
                                          LP_LONGPOLE("why", "--all", recording),
                                          LP_LONGPOLE("tma", recording),
                                          LP_LONGPOLE("whatif", "-s", "none", recording),
                                          LP_LONGPOLE("why", "--symptom", "rob_drain", recording)};
        for (size_t i = 0; i < LP_COUNT_OF(results); i++)
            if (results[i].status > 1 ||
                (results[i].status && !lp_starts_with(results[i].err, "longpole: ")) ||
                strstr(results[i].err, "Sanitizer") || strstr(results[i].err, "runtime error"))
                fail_msg("round %d, command %zu: %s", (int)round, i, results[i].err);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_edge_joins_the_right_flows_at_the_right_cycles),
        cmocka_unit_test(the_samples_of_version_1_still_tell_the_story),
        cmocka_unit_test(a_squashed_flow_gives_up_its_entries_at_the_squash),
        cmocka_unit_test(a_chain_goes_down_to_the_dram_queue_and_names_the_holder_of_the_mshr),
        cmocka_unit_test(a_rob_drain_pivots_to_the_dominant_head),
        cmocka_unit_test(check_fails_on_an_edge_that_goes_back_in_time),
        cmocka_unit_test(check_fails_on_an_acquire_without_its_release),
        cmocka_unit_test(check_fails_when_occupancy_passes_capacity),
        cmocka_unit_test(check_fails_on_a_squashed_flow_that_commits),
        cmocka_unit_test(a_bound_on_cycles_loses_no_row_at_the_edge_of_a_chunk),
        cmocka_unit_test(a_lossy_trace_compiles_and_its_file_counts_the_drops),
        cmocka_unit_test(events_that_make_no_sense_crash_no_command)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
