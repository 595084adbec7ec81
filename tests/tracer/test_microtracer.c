/* The library: its registries, its queue, its messages and its file. */
#include "mfir/schema/record.h"
#include "tests/tracer/traces.h"
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char domain[] = "[domain]\nname = small\n"
                             "[flow load]\n[flow packet]\n[resource mshr]\ncapacity = 2\n"
                             "[event begin]\nparameters = load, address\nrule = ALLOC load\n"
                             "[event step]\nparameters = load\nrule = LOOKUP load\n"
                             "[event send]\nparameters = packet, load\nrule = LINK packet load\n"
                             "[event arrive]\nparameters = packet\nrule = FREE packet\n"
                             "[event miss]\nparameters = load, mshr\n"
                             "rule = LOOKUP load\nrule = ALLOC_SHARED mshr\n"
                             "[event merge]\nparameters = load, mshr\n"
                             "rule = LOOKUP load\nrule = JOIN_SHARED mshr\n"
                             "[event fill]\nparameters = mshr\nrule = FREE_SHARED mshr\n"
                             "[event end]\nparameters = load\nrule = FREE load\n";

static const char *failure_at_stop(void)
{
    lp_error err;
    assert_int_not_equal(mtrace_stop(&err), LP_OK);
    return lp_test_format("%s", err.message);
}

static void emit_loads(uint64_t count)
{
    uint64_t seed = 1;
    for (uint64_t i = 0; i < count; i++) {
        MTRACE("begin", i, i % 7, lp_test_random(&seed));
        MTRACE("end", i + 1, i % 7);
    }
}

/* Microflow's Figure 3. */
static void two_flows_that_share_an_mshr_have_two_flow_ids_and_one_resource_id(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){0});
    MTRACE("begin", 1, 0xa, 0x1000);
    MTRACE("begin", 2, 0xb, 0x1008);
    MTRACE("miss", 3, 0xa, 0);
    MTRACE("merge", 4, 0xb, 0);
    MTRACE("fill", 50, 0);
    MTRACE("miss", 51, 0xb, 0);
    const char *recording = lp_test_compile_trace();
    assert_rows(recording, "SELECT flow, resource_id, joined, acquired, released FROM tenancies",
                "1,1,0,3,50;2,1,1,4,50;2,2,0,51,;");
    assert_rows(recording, "SELECT source, target FROM edges WHERE kind = 'merge'", "1,2;");
    assert_exits(LP_LONGPOLE("check", recording), 0);
}

static void a_key_reused_after_a_squash_names_a_new_flow(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){0});
    MTRACE("begin", 1, 0xa, 0);
    MTRACE("send", 2, 0x77, 0xa);
    MTRACE("miss", 2, 0xa, 1);
    MTRACE("end", 3, 0xa);
    MTRACE("begin", 4, 0xa, 0);
    MTRACE("merge", 5, 0xa, 1);
    MTRACE("arrive", 6, 0x77); /* The packet outlives the load that sent it, and is still its. */
    MTRACE("fill", 6, 1);
    MTRACE("step", 7, 0xa);
    const char *recording = lp_test_compile_trace();
    assert_rows(recording, "SELECT cycle, flow FROM events WHERE name IN ('arrive', 'step')",
                "6,1;7,2;");
    assert_rows(recording,
                "SELECT count(DISTINCT flow), count(DISTINCT resource_id) FROM tenancies", "2,1;");
    assert_rows(recording, "SELECT id, started, ended FROM flows", "1,1,3;2,4,;");
}

static void an_undeclared_event_is_reported_with_its_name_and_cycle(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){0});
    MTRACE("begni", 41, 1, 2);
    MTRACE("later", 42, 1);
    const char *message = failure_at_stop();
    assert_contains(message, "cycle 41: event begni is not declared");
    assert_contains(message, "did you mean begin?");
    assert_contains(message, "run.mtrace.partial");
}

static void a_lookup_of_a_freed_key_is_reported_with_its_name_and_cycle(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){0});
    MTRACE("begin", 1, 0xab, 0);
    MTRACE("end", 2, 0xab);
    MTRACE("step", 3, 0xab);
    assert_contains(failure_at_stop(), "cycle 3: event step: LOOKUP of load 0xab");
}

static void a_wrong_number_of_parameters_is_reported(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){0});
    MTRACE("begin", 9, 1);
    assert_contains(failure_at_stop(), "cycle 9: event begin has 1 parameters");
}

static void a_trace_that_starts_midway_leaves_out_the_flows_under_way(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){.midway = true});
    MTRACE("end", 1, 0xa);
    MTRACE("begin", 2, 0xb, 0);
    assert_rows(lp_test_compile_trace(), "SELECT name FROM events", "begin;");
}

static void no_argument_is_evaluated_while_tracing_is_off(LP_UNUSED_STATE)
{
    int evaluations = 0;
    MTRACE("begin", ++evaluations, 1, 2);
    assert_int_equal(evaluations, 0);
}

static void a_mistake_in_a_domain_is_named_with_its_line(LP_UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"[event a]\nrole = comit\n", "domain:2: unknown role comit; did you mean commit?"},
        {"[event a]\nparameters = x\nrule = ALLOC x\n", "domain:3: x is not a key"},
        {"[flow x]\n[event a]\nparameters = x\nrule = ALOC x\n", "did you mean ALLOC?"},
        {"[event a]\n[event a]\n", "domain:2: a is declared twice"},
        {"[resource r]\ncapacity = 0\n[event a]\n", "domain:2: capacity = 0 is out of range"},
        {"", "no [event NAME] section"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lp_error err;
        mtrace_options options = {.domain_text = cases[i][0], .path = lp_test_path("never")};
        assert_int_equal(mtrace_start(&options, &err), LP_BAD_INPUT);
        assert_contains(err.message, cases[i][1]);
    }
}

static void a_domain_reads_the_same_however_it_is_typed(LP_UNUSED_STATE)
{
    lp_test_trace("\xef\xbb\xbf[Flow Load]\r\n  [EVENT Begin] ; note\r\n\tParameters=load ,PC\r\n"
                  "\tRULE = alloc  LOAD # note",
                  (mtrace_options){0});
    MTRACE("begin", 5, 1, 2);
    assert_rows(lp_test_compile_trace(), "SELECT flow, cycle, value1 FROM events", "1,5,2;");
}

/* A sink that takes nothing until it is let go. */
typedef struct {
    sem_t gate;
    uint64_t events, dropped;
} held_sink;

static lp_status begin_held(void *context, const mtrace_header *header, lp_error *err)
{
    (void)context, (void)header, (void)err;
    return LP_OK;
}

static lp_status count_records(void *context, const uint64_t *words, size_t count, lp_error *err)
{
    (void)err;
    held_sink *sink = context;
    sem_wait(&sink->gate);
    sem_post(&sink->gate);
    for (size_t at = 0; at < count; sink->events++)
        at += LP_RECORD_PARAMETERS + lp_record_parameters(words + at);
    return LP_OK;
}

static lp_status end_held(void *context, uint64_t dropped, lp_error *err)
{
    (void)err;
    ((held_sink *)context)->dropped = dropped;
    return LP_OK;
}

static held_sink trace_through_a_small_queue(uint64_t loads, bool lossy)
{
    lp_error err;
    held_sink held = {0};
    sem_init(&held.gate, 0, !lossy);
    mtrace_sink sink = {begin_held, count_records, end_held, &held};
    lp_test_trace(domain, (mtrace_options){.sink = &sink, .queue_bytes = 1, .lossy = lossy});
    emit_loads(loads);
    sem_post(&held.gate);
    assert_ok(mtrace_stop(&err), &err);
    return held;
}

static void a_blocking_queue_loses_nothing_and_a_lossy_one_counts_what_it_drops(LP_UNUSED_STATE)
{
    const uint64_t loads = 20000;
    held_sink blocking = trace_through_a_small_queue(loads, false);
    assert_int_equal(blocking.events, 2 * loads);
    assert_int_equal(blocking.dropped, 0);
    held_sink lossy = trace_through_a_small_queue(loads, true);
    assert_true(lossy.dropped > loads);
    assert_int_equal(lossy.events + lossy.dropped, 2 * loads);
}

/* Traces in a child, which `limit_bytes` stops as a full disk would, or else SIGKILL. */
static int trace_in_child(rlim_t limit_bytes)
{
    unlink(lp_test_path("run.mtrace.partial"));
    pid_t child = fork();
    if (child == 0) {
        lp_error err;
        signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit_bytes, limit_bytes});
        lp_test_trace(domain, (mtrace_options){.queue_bytes = 1});
        emit_loads(40000);
        if (limit_bytes == RLIM_INFINITY) raise(SIGKILL);
        _exit(mtrace_stop(&err) == LP_SYSTEM && strstr(err.message, "run.mtrace") ? 0 : 1);
    }
    int status;
    waitpid(child, &status, 0);
    return status;
}

static void assert_earlier_file_is_whole_and_the_start_is_recovered(void)
{
    assert_string_equal(lp_test_read(lp_test_path("run.mtrace"), NULL), "earlier");
    const char *saved = lp_test_path("saved.mfir");
    lp_test_result compiled =
        assert_exits(LP_LONGPOLE("compile", "-o", saved, lp_test_path("run.mtrace.partial")), 0);
    assert_contains(compiled.err, "has no end");
    assert_rows(saved,
                "SELECT count(*) > 1000, count(*) < 40000, sum(started != id - 1) FROM flows",
                "1,1,0;");
}

static void a_killed_simulator_harms_no_earlier_trace(LP_UNUSED_STATE)
{
    lp_test_write("run.mtrace", "earlier");
    assert_int_equal(WTERMSIG(trace_in_child(RLIM_INFINITY)), SIGKILL);
    assert_earlier_file_is_whole_and_the_start_is_recovered();
}

static void a_full_disk_is_reported_and_harms_no_earlier_trace(LP_UNUSED_STATE)
{
    lp_test_write("run.mtrace", "earlier");
    assert_int_equal(trace_in_child(100000), 0);
    assert_earlier_file_is_whole_and_the_start_is_recovered();
}

static void damage_to_a_raw_trace_is_named_with_its_offset(LP_UNUSED_STATE)
{
    lp_test_trace(domain, (mtrace_options){0});
    emit_loads(10);
    const char *recording = lp_test_compile_trace();
    size_t size;
    char *bytes = (char *)lp_test_read(lp_test_path("run.mtrace"), &size);
    const size_t places[] = {LP_RAW_MAGIC_BYTES + 5, 100, size - 40, size - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        bytes[places[i]] ^= 1;
        const char *damaged = lp_test_write_bytes("damaged", bytes, size);
        bytes[places[i]] ^= 1;
        assert_contains(assert_exits(LP_LONGPOLE("compile", "-o", recording, damaged), 1).err,
                        "damaged: offset ");
    }
    assert_contains(
        assert_exits(LP_LONGPOLE("compile", "-o", recording, lp_test_write("none", "")), 1).err,
        "is empty");
    assert_rows(recording, "SELECT count(*) FROM flows", "10;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_flows_that_share_an_mshr_have_two_flow_ids_and_one_resource_id),
        cmocka_unit_test(a_key_reused_after_a_squash_names_a_new_flow),
        cmocka_unit_test(an_undeclared_event_is_reported_with_its_name_and_cycle),
        cmocka_unit_test(a_lookup_of_a_freed_key_is_reported_with_its_name_and_cycle),
        cmocka_unit_test(a_wrong_number_of_parameters_is_reported),
        cmocka_unit_test(a_trace_that_starts_midway_leaves_out_the_flows_under_way),
        cmocka_unit_test(no_argument_is_evaluated_while_tracing_is_off),
        cmocka_unit_test(a_mistake_in_a_domain_is_named_with_its_line),
        cmocka_unit_test(a_domain_reads_the_same_however_it_is_typed),
        cmocka_unit_test(a_blocking_queue_loses_nothing_and_a_lossy_one_counts_what_it_drops),
        cmocka_unit_test(a_killed_simulator_harms_no_earlier_trace),
        cmocka_unit_test(a_full_disk_is_reported_and_harms_no_earlier_trace),
        cmocka_unit_test(damage_to_a_raw_trace_is_named_with_its_offset)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
