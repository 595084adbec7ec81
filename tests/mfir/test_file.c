/* MFIR gives back what was written, and names any damage. */
#include "mfir/flow_writer.h"
#include "mfir/flows/facts.h"
#include "mfir/input.h"
#include "mfir/integrity.h"
#include "tests/support/flows.h"
#include "tests/support/process.h"
#include <string.h>

#define SAMPLE LP_SOURCE_DIR "/tests/mfir/samples/flows-1.mfir"

enum { SITES = 40 };

static void execute_randomly(lp_test_flows *flows, uint32_t id, uint8_t path, uint64_t *seed)
{
    const uint64_t draw = lp_test_random(seed);
    const bool branches = lp_code_at(flows->code, id)->branch;
    const uint64_t operand = draw % 3 ? 0x1000 + 8 * flows->flows.count : draw >> draw % 64;
    lp_test_execute(flows, id, path | (branches && draw & 64 ? LP_FLOW_TAKEN : 0), operand);
}

/* Loops with jumps, strides with strays, and wrong paths. */
static lp_test_flows random_flows(uint64_t seed, size_t count)
{
    const lp_op_class classes[] = {LP_OP_INT_ALU, LP_OP_LOAD, LP_OP_STORE, LP_OP_BRANCH};
    lp_test_flows flows = lp_test_flows_new();
    for (uint32_t i = 0; i < SITES; i++)
        lp_test_declare(&flows, 0x400000 + 4 * i, classes[i % 4], 1 + i % 7, 1 + i % 5, LP_NO_REG);
    for (uint32_t id = 0; flows.flows.count < count;
         id = lp_test_random(&seed) % 9 ? (id + 1) % SITES : seed % SITES) {
        execute_randomly(&flows, id, 0, &seed);
        if (id % 4 != 3 || lp_test_random(&seed) % 8) continue;
        flows.flows.flags[flows.flows.count - 1] |= LP_FLOW_MISPREDICTED;
        for (uint32_t i = 0, length = seed % 20; i < length; i++)
            execute_randomly(&flows, (id + 7 + i) % SITES, LP_FLOW_WRONG_PATH, &seed);
    }
    return flows;
}

static const char *write_flows(const char *name, const lp_test_flows *flows)
{
    lp_error err;
    const char *path = lp_test_path(name);
    FILE *file = fopen(path, "wb");
    lp_mfir_writer *writer = lp_mfir_writer_new(file, path);
    lp_source *source = lp_test_source(flows, 1000);
    assert_ok(lp_write_flows(writer, source, &err), &err);
    assert_ok(lp_mfir_writer_finish(writer, &err), &err);
    lp_source_close(source);
    lp_mfir_writer_free(writer);
    fclose(file);
    return path;
}

/* The file holds the flows of `written` from the correct-path one numbered `skip`. */
static void assert_holds_from(const char *path, const lp_test_flows *written, uint64_t skip)
{
    lp_error err;
    lp_source *source = NULL;
    lp_batch read = {0};
    const lp_batch *batch, *all = &written->flows;
    lp_cursor at = {0};
    lp_cursor_skip(&at, all, written->code, skip);
    assert_ok(
        lp_input_open_flows(&(lp_input){.path = path}, &(lp_region){.skip = skip}, &source, &err),
        &err);
    while (assert_ok(lp_source_next(source, &batch, &err), &err), batch)
        lp_batch_append(&read, batch, (lp_cursor){0}, lp_batch_end(batch));
    assert_int_equal(read.count, all->count - at.flow);
    assert_memory_equal(read.instructions, all->instructions + at.flow,
                        read.count * sizeof(uint32_t));
    assert_memory_equal(read.flags, all->flags + at.flow, read.count);
    assert_memory_equal(read.addresses, all->addresses + at.access,
                        read.access_count * sizeof(uint64_t));
    assert_memory_equal(read.targets, all->targets + at.branch,
                        read.branch_count * sizeof(uint64_t));
    for (uint32_t id = 0; id < SITES; id++)
        assert_memory_equal(lp_code_at(source->code, id)->uops, lp_code_at(written->code, id)->uops,
                            sizeof(lp_uop));
    lp_batch_free(&read);
    lp_source_close(source);
}

static void random_flows_come_back_from_any_point(LP_UNUSED_STATE)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        lp_test_flows flows = random_flows(seed, 160000); /* Three chunks. */
        const char *path = write_flows("random.mfir", &flows);
        assert_holds_from(path, &flows, 0);
        assert_holds_from(path, &flows, 1);
        assert_holds_from(path, &flows, 70001 * seed / 2);
        lp_test_flows_free(&flows);
    }
}

static lp_status verify_bytes(const char *bytes, size_t size, lp_error *err)
{
    lp_stream *stream = NULL;
    lp_mfir_file *file = NULL;
    uint64_t chunks;
    assert_ok(lp_stream_from_bytes(bytes, size, "x.mfir", &stream, err), err);
    lp_status status = lp_mfir_open_stream(stream, &file, err);
    if (status == LP_OK) status = lp_mfir_verify(file, &chunks, err);
    lp_mfir_close(file);
    return status;
}

static size_t offset_in(const lp_error *err)
{
    assert_contains(err->message, "x.mfir");
    assert_contains(err->message, "offset ");
    return strtoul(strstr(err->message, "offset ") + strlen("offset "), NULL, 10);
}

static void every_changed_byte_and_every_cut_is_named_with_an_offset(LP_UNUSED_STATE)
{
    lp_error err;
    size_t size;
    const char *whole = lp_test_read(SAMPLE, &size);
    char *copy = lp_test_keep(lp_duplicate(whole, size));
    assert_ok(verify_bytes(copy, size, &err), &err);
    for (size_t at = 0; at < size; at++) {
        copy[at] ^= 0x10;
        assert_int_equal(verify_bytes(copy, size, &err), LP_BAD_INPUT);
        assert_in_range(offset_in(&err), 0, size);
        copy[at] = whole[at];
        if (at < 8) continue;
        assert_int_equal(verify_bytes(copy, at, &err), LP_BAD_INPUT);
        assert_contains(err.message, "truncated");
        assert_int_equal(offset_in(&err), at);
    }
}

/* The sample is `longpole record --functional` of samples/flows-1.calipers. */
static void the_sample_of_version_1_reads_as_its_source_does(LP_UNUSED_STATE)
{
    const char *query = "select f.pc, text, address, taken, mispredicted from flows f join "
                        "instructions i on i.id = f.instruction";
    const char *stored = assert_exits(LP_LONGPOLE("sql", "--format", "csv", SAMPLE, query), 0).out;
    assert_string_equal(stored,
                        LP_LONGPOLE("sql", "--format", "csv",
                                    LP_SOURCE_DIR "/tests/mfir/samples/flows-1.calipers", query)
                            .out);
    json_t *info = LP_LONGPOLE_JSON("info", "--format", "json", SAMPLE);
    assert_int_equal(lp_test_number(info, "instructions"), 9);
    assert_int_equal(lp_test_number(info, "loads"), 2);
    assert_int_equal(lp_test_number(info, "mispredictions"), 1);
}

static void a_recording_streams_through_pipes(LP_UNUSED_STATE)
{
    const lp_test_result result =
        assert_exits(lp_test_shell("gzip < %s | $LONGPOLE record --functional --skip 2 -o - - | "
                                   "$LONGPOLE info --format json -",
                                   SAMPLE),
                     0);
    assert_int_equal(lp_test_number(lp_test_json(result.out), "instructions"), 9 - 2);
}

static void assert_recovers_a_start(const char *output)
{
    const char *saved = lp_test_path("saved.mfir"), *partial = lp_test_format("%s.partial", output);
    assert_string_equal(lp_test_read(output, NULL), "earlier");
    assert_contains(assert_exits(LP_LONGPOLE("check", partial), 1).err, "truncated at offset");
    assert_exits(LP_LONGPOLE("check", "--recover", saved, partial), 0);
    assert_true(lp_test_number(LP_LONGPOLE_JSON("check", "--format", "json", saved),
                               "instructions") > 10000);
}

/* A limit on a file's size fails a write as a full disk does. */
static void a_full_disk_keeps_the_earlier_file_and_the_finished_chunks(LP_UNUSED_STATE)
{
    size_t size;
    lp_test_flows flows = random_flows(3, 160000);
    const char *input = write_flows("whole.mfir", &flows),
               *output = lp_test_write("full.mfir", "earlier");
    lp_test_flows_free(&flows);
    lp_test_read(input, &size);
    const lp_test_result result = lp_test_shell(
        "ulimit -f %zu; $LONGPOLE record --functional -o %s %s", size * 3 / 4 / 512, output, input);
    assert_contains(assert_exits(result, 1).err, "check --recover");
    assert_recovers_a_start(output);
}

/* The input stalls before its end, so the recording is still under way when it is killed. */
static void a_killed_recording_keeps_the_earlier_file_and_the_finished_chunks(LP_UNUSED_STATE)
{
    const char *output = lp_test_write("killed.mfir", "earlier"), *pipe = lp_test_path("pipe");
    const char *probe = lp_test_path("probe.mfir");
    assert_exits(lp_test_shell("mkfifo %s; $LONGPOLE record --functional -o %s %s & exec 3> %s\n"
                               "yes '@I 0x1000 addi a0, a0, 1' | head -200000 >&3\n"
                               "until $LONGPOLE check --recover %s %s.partial; do sleep 0.1; done\n"
                               "kill -KILL $!; wait $!",
                               pipe, output, pipe, pipe, probe, output),
                 128 + 9);
    assert_recovers_a_start(output);
}

static void a_recording_never_replaces_its_input(LP_UNUSED_STATE)
{
    const char *input = lp_test_write("own.trace", "@I 0x1000 addi a0, a0, 1\n");
    assert_contains(assert_exits(LP_LONGPOLE("record", "--functional", "-o", input, input), 2).err,
                    "the input");
}

/* Under AddressSanitizer, a child that is forked while a thread starts may hang. */
static void a_writer_has_no_thread_before_the_program_is_forked(LP_UNUSED_STATE)
{
    const size_t threads = lp_test_count_entries("/proc/self/task");
    FILE *file = fopen("/dev/null", "we");
    lp_mfir_writer *writer = lp_mfir_writer_new(file, "nowhere");
    lp_mfir_set_property(writer, LP_PROPERTY_ORIGIN, "a program");
    assert_int_equal(lp_test_count_entries("/proc/self/task"), threads);
    lp_mfir_writer_free(writer);
    fclose(file);
}

static void updated_facts_outlive_those_that_they_came_from(LP_UNUSED_STATE)
{
    lp_source_facts from = {0}, to = {0};
    LP_PUSH(from.threads, (lp_thread_facts){.name = "worker", .instructions = 7});
    lp_facts_warn(&to, "its own");
    lp_facts_warn(&from, "another");
    lp_facts_update(&to, &from);
    lp_facts_update(&to, &from);
    assert_ptr_not_equal(to.threads.items, from.threads.items);
    lp_source_facts_free(&from);
    assert_int_equal(to.threads.count, 1);
    assert_string_equal(to.threads.items[0].name, "worker");
    assert_int_equal(to.warnings.texts.count, 2);
    lp_source_facts_free(&to);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updated_facts_outlive_those_that_they_came_from),
        cmocka_unit_test(a_writer_has_no_thread_before_the_program_is_forked),
        cmocka_unit_test(random_flows_come_back_from_any_point),
        cmocka_unit_test(every_changed_byte_and_every_cut_is_named_with_an_offset),
        cmocka_unit_test(the_sample_of_version_1_reads_as_its_source_does),
        cmocka_unit_test(a_recording_streams_through_pipes),
        cmocka_unit_test(a_full_disk_keeps_the_earlier_file_and_the_finished_chunks),
        cmocka_unit_test(a_killed_recording_keeps_the_earlier_file_and_the_finished_chunks),
        cmocka_unit_test(a_recording_never_replaces_its_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
