/* The log of system calls, and the checkpoints that belong to it. */
#include "base/file.h"
#include "sim/guest/log.h"
#include "tests/sim/guest/guests.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const lp_span spans[] = {{30000, 5000, 2000}, {33000, 5000, 2000}, {700000, 100, 3000}};

static lp_test_job with_spans(char *const *argv, lp_guest_options options)
{
    options.values = true;
    options.spans = spans;
    options.span_count = LP_COUNT_OF(spans);
    return (lp_test_job){.argv = argv,
                         .region = {.thread = "1", .markers = LP_MARKERS_OFF},
                         .options = {.guest = options}};
}

static void assert_refused(lp_test_job job, const char *message)
{
    lp_test_tally tally = lp_test_tally_of(job);
    assert_int_equal(tally.status, LP_BAD_INPUT);
    assert_contains(tally.error.message, message);
}

static void a_replay_repeats_the_flows_and_no_side_effect(LP_UNUSED_STATE)
{
    const char *input = lp_test_write("input", "one line\n"), *file = lp_test_path("appended");
    const char *script = lp_test_format(
        "read line <'%s'; echo \"$line\" $(echo child >>'%s'; echo $$) >>'%s'; echo $WHO; exit 4",
        input, file, file);
    lp_test_job job = {.argv = LP_ARGV("sh", "-c", script),
                       .options = {.guest = {.values = true, .record_log = lp_test_path("log")}}};
    setenv("WHO", "first", 1);
    lp_test_tally recorded = lp_test_count(job);
    const char *written = lp_test_read(file, NULL);
    assert_contains(written, "child\none line ");
    assert_string_equal(recorded.output, "first\n");

    unlink(input);
    unsetenv("WHO");
    job.options.guest = (lp_guest_options){.values = true, .replay_log = lp_test_path("log")};
    lp_test_tally replayed = lp_test_count(job);
    assert_int_equal(replayed.digest, recorded.digest);
    assert_int_equal(replayed.exit_status, 4);
    assert_string_equal(replayed.output, "");
    assert_string_equal(lp_test_read(file, NULL), written);

    job.region.skip = 123456;
    assert_int_equal(lp_test_count(job).instructions, recorded.instructions - job.region.skip);
}

/* A whole replay reads every 64 KiB of the log, so no change can go unseen. */
static void a_log_with_any_bit_changed_or_any_end_cut_off_is_refused(LP_UNUSED_STATE)
{
    enum { PLACES = 24 };
    const char *path = lp_test_path("sound");
    lp_test_job job = {.argv = LP_ARGV("true"), .options = {.guest = {.record_log = path}}};
    lp_test_count(job);
    size_t size;
    char *bytes = (char *)lp_test_read(path, &size);
    for (size_t i = 0; i <= PLACES; i++) {
        size_t at = (size - 1) * i / PLACES;
        job.options.guest = (lp_guest_options){.replay_log = lp_test_write_bytes("cut", bytes, at)};
        assert_refused(job, i ? "cut is cut short" : "cut is not a system-call log");
        bytes[at] ^= 4;
        job.options.guest.replay_log = lp_test_write_bytes("changed", bytes, size);
        assert_refused(job, i ? "is damaged" : "changed is not a system-call log");
        bytes[at] ^= 4;
    }
}

static void a_replay_repeats_timers_signals_and_sockets(LP_UNUSED_STATE)
{
    static const char *const programs[] = {"signals.c", "echo.c", "family.c"};
    for (size_t i = 0; i < LP_COUNT_OF(programs); i++) {
        lp_test_job job = {.argv = LP_ARGV(lp_test_guest(programs[i], "")),
                           .region = {.start_at = "main"},
                           .options = {.guest = {.record_log = lp_test_path("log")}}};
        uint64_t recorded = lp_test_count(job).digest;
        job.options.guest = (lp_guest_options){.replay_log = lp_test_path("log")};
        assert_int_equal(lp_test_count(job).digest, recorded);
    }
}

static void a_replay_finds_a_thread_by_the_name_that_another_gave_it(LP_UNUSED_STATE)
{
    lp_test_job job = {.argv = LP_ARGV(lp_test_guest("assorted.c", "")),
                       .region = {.thread = "grinder"},
                       .options = {.guest = {.record_log = lp_test_path("log")}}};
    lp_test_tally recorded = lp_test_count(job);
    assert_int_equal(recorded.measured_thread, 1);
    job.options.guest = (lp_guest_options){.replay_log = lp_test_path("log")};
    assert_int_equal(lp_test_count(job).digest, recorded.digest);
}

static void verify_reads_standard_input_once(LP_UNUSED_STATE)
{
    const char *copy = lp_test_path("copy"), *report = lp_test_path("report.json");
    lp_test_result result = lp_test_run((lp_test_command){
        .words = LP_WORDS(LP_BINARY, "run", "-s", "none", "--verify", "--skip", "90k", "--format",
                          "json", "-o", report, "--", "tee", "-a", copy),
        .input = "once\n"});
    assert_string_equal(assert_exits(result, 0).out, "once\n");
    assert_string_equal(lp_test_read(copy, NULL), "once\n");
    json_t *root = lp_test_json(lp_test_read(report, NULL));
    assert_string_equal(lp_test_string(root, "scenarios.0.verified.mode"), "execution");
}

/* Samples a copy of the program into a folder, and gives the job that loads the sample. */
static lp_test_job sample(const char *name, lp_test_tally *tally)
{
    const char *folder = lp_test_folder(name), *log = lp_test_format("%s/log", folder);
    const char **argv = lp_test_keep(LP_NEW_ARRAY(const char *, 2));
    argv[0] = lp_test_format("%s/program", folder);
    assert_exits(LP_RUN("cp", lp_test_guest("regions.c", ""), argv[0]), 0);
    lp_guest_options saving = {.record_log = log, .save_checkpoints = folder};
    *tally = lp_test_count(with_spans((char *const *)argv, saving));
    return with_spans((char *const *)argv,
                      (lp_guest_options){.replay_log = log, .load_checkpoints = folder});
}

static void checkpoints_give_the_flows_of_a_whole_run(LP_UNUSED_STATE)
{
    lp_test_tally whole;
    lp_test_job job = sample("sample", &whole);
    assert_int_equal(whole.instructions, 2000 + 2000 + 3000);
    assert_int_equal(whole.warmup, 5000 + 1000 + 100);

    /* With the start-up's calls wiped from the log, only a jump can reach the spans. */
    assert_exits(lp_test_shell("dd if=/dev/zero of='%s' bs=64k seek=8 count=24 conv=notrunc",
                               job.options.guest.replay_log),
                 0);
    assert_int_equal(lp_test_count(job).digest, whole.digest);
    job.options.guest.load_checkpoints = NULL;
    assert_refused(job, "log is damaged in the 64 KiB from offset 524288");
}

static void a_checkpoint_of_anything_else_is_refused_by_name(LP_UNUSED_STATE)
{
    lp_test_tally unused;
    const lp_test_job job = sample("one", &unused), other = sample("other", &unused);
    lp_test_job changed = job;
    changed.options.guest.load_checkpoints = other.options.guest.load_checkpoints;
    assert_refused(changed, "25000.checkpoint is a checkpoint of another binary or another run");

    changed = job;
    changed.region.skip = 5;
    assert_refused(changed, "was made with `--skip 0 --markers off --thread 1`, not `--skip 5");

    changed = job;
    changed.argv = LP_ARGV(job.argv[0], "more");
    assert_refused(changed, "has other arguments");

    lp_test_shell("truncate -s -100 '%s/32000.checkpoint' '%s/699900.checkpoint'",
                  job.options.guest.load_checkpoints, job.options.guest.load_checkpoints);
    assert_refused(job, "699900.checkpoint is damaged or cut short");

    assert_exits(LP_RUN("strip", job.argv[0]), 0);
    assert_refused(job, "another binary");
    assert_refused(job, job.argv[0]);
}

/* With each load's value, and then from checkpoints all along it. */
static void assert_replays(lp_test_job job)
{
    enum { SPANS = 12 };
    job.varies = true;
    job.options.guest = (lp_guest_options){.values = true, .record_log = lp_test_path("log")};
    lp_test_tally recorded = lp_test_count(job);
    assert_int_equal(recorded.exit_status, 0);
    job.options.guest.replay_log = lp_test_path("log");
    assert_int_equal(lp_test_count(job).digest, recorded.digest);

    lp_span parts[SPANS];
    const uint64_t stride = recorded.instructions / SPANS;
    for (size_t i = 0; i < SPANS; i++) parts[i] = (lp_span){i * stride + 10, 0, stride - 10};
    const char *folder = lp_test_folder(lp_test_format("checkpoints-%s", lp_path_name(*job.argv)));
    job.options.guest.spans = parts;
    job.options.guest.span_count = SPANS;
    job.options.guest.save_checkpoints = folder;
    uint64_t digest = lp_test_count(job).digest;
    job.options.guest.save_checkpoints = NULL;
    job.options.guest.load_checkpoints = folder;
    assert_int_equal(lp_test_count(job).digest, digest);
}

static void changes_to_a_mapped_file_replay(LP_UNUSED_STATE)
{
    const char *program = lp_test_guest("mapped.c", "-w");
    assert_replays((lp_test_job){.argv = LP_ARGV(program), .region = {.start_at = "main"}});
    assert_string_equal(lp_test_count((lp_test_job){.argv = LP_ARGV(program)}).output,
                        LP_RUN(program).out);
}

static void sqlite_replays_with_a_mapped_database_and_a_write_ahead_log(LP_UNUSED_STATE)
{
    lp_test_need("sqlite3");
    const char *script = "pragma mmap_size=100000000; pragma journal_mode=wal; create table t(x); "
                         "insert into t select randomblob(900) from generate_series(1, 20); "
                         "pragma wal_checkpoint(truncate); select count(*) from t; "
                         "update t set x = randomblob(1500); pragma wal_checkpoint(truncate); "
                         "select count(*) from t where x > x'80'";
    assert_replays((lp_test_job){.argv = LP_ARGV("sqlite3", "mapped.db", script),
                                 .region = {.start_at = "sqlite3_step"}});
}

/* The child's store reaches the parent's registers only. No call follows it within the region, and
 * the number of instructions stays the same. */
static void a_replay_that_strays_is_an_error_wherever_its_region_ends(LP_UNUSED_STATE)
{
    const char *program = lp_test_compile(
        "strays",
        "#include <sys/mman.h>\n#include <sys/wait.h>\n#include <unistd.h>\n"
        "__attribute__((noipa)) long spin(volatile long *p) { long sum = 0; "
        "for (long i = 0; i < 300000; i++) sum += *p; return sum; }\n"
        "int main(void) { long *p = mmap(0, 8, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0); "
        "if (!fork()) _exit(*p = 1); wait(0); return !spin(p); }",
        "");
    static const uint64_t counts[][2] = {{1000, 1000}, {600000, 1000}, {600000, 600000}};
    for (size_t i = 0; i < LP_COUNT_OF(counts); i++) {
        lp_test_job job = {.argv = LP_ARGV(program),
                           .region = {.start_at = "spin", .count = counts[i][0]},
                           .options.guest.record_log = lp_test_path("log")};
        lp_test_count(job);
        job.options.guest.replay_log = lp_test_path("log");
        job.region.count = counts[i][1];
        assert_refused(job, "did not repeat its first execution");
    }
}

static const char *warnings_of_sample(void)
{
    return assert_exits(lp_test_shell("\"$LONGPOLE\" run -s none --sample of-cksum -- cksum input"),
                        0)
        .err;
}

static void a_sample_warns_once_its_input_has_changed(LP_UNUSED_STATE)
{
    assert_exits(
        lp_test_shell("echo one >input; \"$LONGPOLE\" sample --interval 10k -o of-cksum -- "
                      "cksum input; touch input"),
        0);
    assert_null(strstr(warnings_of_sample(), "has changed"));
    assert_exits(lp_test_shell("echo two >other; touch -r input other; cp -p other input"), 0);
    assert_contains(warnings_of_sample(), "/input has changed since the program read it");
    unlink("input");
    assert_contains(warnings_of_sample(), "/input has changed since the program read it");
}

static void a_log_and_its_checkpoints_are_private(LP_UNUSED_STATE)
{
    lp_test_tally unused;
    mode_t mask = umask(0);
    sample("private", &unused);
    umask(mask);
    assert_string_equal(
        lp_test_shell("cd '%s'; stat -c %%a log 25000.checkpoint", lp_test_path("private")).out,
        "600\n600\n");
}

/* Of programs/versioned.c, which is in the log. The figures are those of its first execution. */
static void assert_stored_log_replays(int version, uint64_t instructions, int exit_status)
{
    enum { CHECKPOINT = 10000 };
    const char *folder = lp_test_format(LP_SOURCE_DIR "/tests/sim/guest/version%d", version);
    assert_exits(lp_test_shell("xz -dc '%s/versioned.xz' >stored", folder), 0);
    lp_test_job job = {.argv = LP_ARGV("./versioned"), .options.guest.replay_log = "stored"};
    for (uint64_t start = 0; start <= CHECKPOINT; start += CHECKPOINT) {
        job.options.guest.spans = &(lp_span){.start = start, .count = instructions};
        job.options.guest.span_count = 1;
        job.options.guest.load_checkpoints = folder;
        lp_test_tally tally = lp_test_count(job);
        assert_int_equal(tally.instructions, instructions - start);
        assert_int_equal(tally.exit_status, exit_status);
    }
}

static void each_version_replays_with_the_answers_of_its_day(LP_UNUSED_STATE)
{
    assert_stored_log_replays(2, 44274, 86);
    assert_stored_log_replays(3, 44887, 17);
}

/* It is of programs/counted.c, for which valgrind counts 33,162 instructions, and whose native exit
 * status is 26. */
static void a_log_of_version_2_is_read(LP_UNUSED_STATE)
{
    const char *log = lp_test_path("version2");
    assert_exits(lp_test_shell("xz -dc '%s/tests/sim/guest/version2/system-calls.xz' >'%s'",
                               LP_SOURCE_DIR, log),
                 0);
    lp_test_tally tally =
        lp_test_count((lp_test_job){.argv = LP_ARGV("./counted"), .options.guest.replay_log = log});
    assert_int_equal(tally.instructions, 33162);
    assert_int_equal(tally.exit_status, 26);
}

static void a_log_that_outgrows_its_limit_is_emptied_within_that_write(LP_UNUSED_STATE)
{
    static uint8_t input[1 << 20];
    lp_log log = {.may_be_lost = true, .most_bytes = 3 * sizeof input / 2};
    lp_error err;
    struct stat file;
    assert_int_equal(lp_log_record(&log, lp_test_path("spare"), &err), LP_OK);
    lp_log_bytes(&log, input, sizeof input);
    assert_true(stat(log.path, &file) == 0 && file.st_size == sizeof input);
    lp_log_bytes(&log, input, sizeof input);
    assert_int_equal(log.write_error, EFBIG);
    assert_int_equal(lp_log_finish(&log, &err), LP_OK);
    assert_true(stat(log.path, &file) == 0 && file.st_size == 0);
    lp_log_close(&log);
}

int main(void)
{
    if (chdir(lp_test_folder("work")) != 0) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_that_outgrows_its_limit_is_emptied_within_that_write),
        cmocka_unit_test(a_replay_repeats_the_flows_and_no_side_effect),
        cmocka_unit_test(a_log_with_any_bit_changed_or_any_end_cut_off_is_refused),
        cmocka_unit_test(a_replay_repeats_timers_signals_and_sockets),
        cmocka_unit_test(a_replay_finds_a_thread_by_the_name_that_another_gave_it),
        cmocka_unit_test(verify_reads_standard_input_once),
        cmocka_unit_test(changes_to_a_mapped_file_replay),
        cmocka_unit_test(sqlite_replays_with_a_mapped_database_and_a_write_ahead_log),
        cmocka_unit_test(a_replay_that_strays_is_an_error_wherever_its_region_ends),
        cmocka_unit_test(a_sample_warns_once_its_input_has_changed),
        cmocka_unit_test(a_log_and_its_checkpoints_are_private),
        cmocka_unit_test(each_version_replays_with_the_answers_of_its_day),
        cmocka_unit_test(a_log_of_version_2_is_read),
        cmocka_unit_test(checkpoints_give_the_flows_of_a_whole_run),
        cmocka_unit_test(a_checkpoint_of_anything_else_is_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
