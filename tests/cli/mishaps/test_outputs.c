/* Every command that writes, against everything that can go wrong while it does. Whatever happens,
 * it ends, says why, keeps the earlier output unless the new one is whole, and leaves no litter. */
#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "tests/support/process.h"
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EARLIER "the earlier output\n"
#define MANIFEST LP_SOURCE_DIR "/tests/engine/sample/version1/sample.json"
#define RECORDING LP_SOURCE_DIR "/tests/tracer/samples/story-1.mfir"
#define RAW_TRACE LP_SOURCE_DIR "/tests/tracer/samples/story-1.mtrace"
#define PROFILE LP_SOURCE_DIR "/tests/tracer/host/profile-v1.json"

enum { SIGNALLED = 128, PATIENCE_SECONDS = 30 };

typedef struct {
    const char *words; /* The output's name follows, and then the subject. */
    const char *input; /* NULL when it takes none. */
    bool takes_program;
    const char *inner_file; /* When the output is a folder: one of its files. */
    bool keeps_partial;     /* After a full disk, for `check --recover`. */
} writer;

static const writer writers[] = {
    {"run -s none --verify -o", .takes_program = true},
    {"whatif -s none -o", .input = RECORDING},
    {"record -o", RECORDING, true, .keeps_partial = true},
    {"record --functional -o", RECORDING, true, .keeps_partial = true},
    {"sim -o", RECORDING, .takes_program = true},
    {"path --paths 2 -o", RECORDING, .takes_program = true},
    {"rank -o", RECORDING, .takes_program = true},
    {"interact -o", RECORDING, .takes_program = true},
    {"report -s none -o", RECORDING, .takes_program = true},
    {"values -o", .takes_program = true},
    {"explore -s sweep.ini -o", RECORDING, .takes_program = true},
    {"characterize -o", RECORDING, .takes_program = true},
    {"sample --interval 1000 --periodic --regions 2 -o", RECORDING, true,
     .inner_file = "sample.json"},
    {"campaign campaign.ini -o", .input = NULL},
    {"correlate " RECORDING " " RECORDING " -o", .input = NULL},
    {"diff " RECORDING " " RECORDING " -o", .input = NULL},
    {"config -o", .input = NULL},
    {"info -o", .input = RECORDING},
    {"check -o", .input = RECORDING},
    {"check --recover", .input = RECORDING},
    {"tma -o", .input = RECORDING},
    {"why -o", .input = RECORDING},
    {"sql " RECORDING " 'SELECT * FROM flows' -o", .input = NULL},
    {"compile -o", .input = RAW_TRACE},
    {"profile -o", .input = PROFILE},
    {"export --to kanata -o", .input = RECORDING},
    {"export --to perfetto -o", .input = RECORDING},
    {"export --to champsim -o", .input = RECORDING},
    {"export --to sqlite -o", .input = RECORDING},
    {"export --to graphml -o", .input = RECORDING},
    {"export --to mfir -o", .input = RECORDING},
    {"export --to csv -o", RECORDING, .inner_file = "flows.csv"},
};

/* With no argument it exits. `wait` says "ready" and then runs for ever, and `crash` crashes. */
static const char guest_source[] =
    "#include <sys/syscall.h>\n"
    "#define CALL(n, a, b, c) ({ long r = n; __asm__ volatile(\"syscall\" : \"+a\"(r) : "
    "\"D\"(a), \"S\"(b), \"d\"(c) : \"rcx\", \"r11\", \"memory\"); })\n"
    "__asm__(\".globl _start; _start: mov 16(%rsp), %rdi; call run\");\n"
    "void run(const char *mode) {\n"
    "    for (volatile int i = 0; i < 400; i++) continue;\n"
    "    if (!mode) CALL(SYS_exit, 0, 0, 0);\n"
    "    if (*mode == 'c') *(volatile int *)8 = 1;\n"
    "    CALL(SYS_write, 2, \"ready\\n\", 6);\n"
    "    for (;;) continue;\n"
    "}\n";

static int prepare(LP_UNUSED_STATE)
{
    lp_test_compile("guest", guest_source, "-nostdlib -static");
    lp_test_write("sweep.ini", "[sweep window]\ncore.rob = 64, 128\n");
    lp_test_write("campaign.ini",
                  "[campaign]\nscenarios = none\n[workload a]\ntraces = " RECORDING);
    return chdir(lp_test_path(".")) || mkfifo("pipe", 0600);
}

/* One command in one mishap. It writes in out/, and its $TMPDIR is tmp/. */
typedef struct {
    const writer *command;
    const char *line; /* For sh. */
    const char *earlier_path, *earlier_text;
    lp_test_result result;
} trial;

static const char *usual_subject(const writer *command)
{
    if (command->takes_program) return "-- ./guest";
    return command->input ? command->input : "";
}

/* In a folder, only what Longpole wrote is replaced. */
static const char *earlier_in_folder(const writer *command)
{
    if (command->takes_program) return lp_test_read(MANIFEST, NULL);
    return lp_test_shell("\"$LONGPOLE\" export --to csv -o - " RECORDING " | head -n 1").out;
}

static trial begin(const writer *command, const char *output, const char *subject)
{
    lp_remove_tree("out");
    lp_remove_tree("tmp");
    lp_test_folder("out");
    lp_test_folder("tmp");
    const char *earlier = "out/o", *text = EARLIER;
    if (command->inner_file) {
        text = earlier_in_folder(command);
        lp_test_folder(earlier);
        earlier = lp_test_format("%s/%s", earlier, command->inner_file);
    }
    return (trial){command,
                   lp_test_format("exec env TMPDIR=\"$PWD/tmp\" \"$LONGPOLE\" %s %s %s",
                                  command->words, output, subject),
                   .earlier_path = lp_test_write(earlier, text), .earlier_text = text};
}

static unsigned faults; /* Counted, so that one run tells of them all. */

static void expect(const trial *run, bool holds, const char *what)
{
    if (holds) return;
    print_error("%s\n  did not %s. Status %d:\n%.600s\n", run->line, what, run->result.status,
                run->result.err);
    faults++;
}

static void assert_no_faults(void)
{
    const unsigned count = faults;
    faults = 0;
    assert_int_equal(count, 0);
}

static bool earlier_is_kept(const trial *run)
{
    return lp_test_exists(run->earlier_path) &&
           strcmp(lp_test_read(run->earlier_path, NULL), run->earlier_text) == 0;
}

static bool says(const trial *run, const char *part)
{
    return strcasestr(run->result.err, part) != NULL;
}

static void expect_tidy(const trial *run)
{
    const bool kept = earlier_is_kept(run);
    expect(run, kept || run->result.status == 0, "keep the earlier output");
    expect(run, lp_test_count_entries("tmp") == 0, "remove its temporary files");
    const bool partial = run->command->keeps_partial && says(run, "out/o.partial");
    /* A program that was stopped might have gone on to read the earlier file. */
    const bool put_aside = says(run, "is kept as out/o.old") &&
                           strcmp(lp_test_read("out/o.old", NULL), run->earlier_text) == 0;
    expect(run, lp_test_count_entries("out") == 1U + partial + put_aside,
           "remove its partial output");
    if (run->command->inner_file && kept)
        expect(run, lp_test_count_entries("out/o") == 1, "leave the folder as it was");
}

#define FOR_EACH_WRITER(command) \
    for (const writer *command = writers; (command) < writers + LP_COUNT_OF(writers); (command)++)

static void a_file_size_limit_is_reported_and_loses_nothing(LP_UNUSED_STATE)
{
    FOR_EACH_WRITER (command) {
        trial run = begin(command, "out/o", usual_subject(command));
        /* Standard error is a file, so it has to get there through a pipe. */
        run.result = LP_RUN("bash", "-o", "pipefail", "-c",
                            lp_test_format("(ulimit -f 0; %s) 2>&1 | cat >&2", run.line));
        expect(&run, run.result.status == 1 && says(&run, "File too large"), "give the cause");
        expect_tidy(&run);
    }
    assert_no_faults();
}

static void a_full_device_is_reported(LP_UNUSED_STATE)
{
    FOR_EACH_WRITER (command) {
        if (command->inner_file) continue;
        trial run = begin(command, "/dev/full", usual_subject(command));
        run.result = lp_test_shell("%s", run.line);
        expect(&run, run.result.status == 1 && says(&run, "/dev/full: No space left"),
               "give the cause");
        expect_tidy(&run);
    }
    assert_no_faults();
}

static void a_closed_pipe_ends_it_quietly(LP_UNUSED_STATE)
{
    FOR_EACH_WRITER (command) {
        if (command->inner_file) continue;
        trial run = begin(command, "-", usual_subject(command));
        run.result = lp_test_shell("exec 3<>pipe >pipe 3<&-; %s", run.line);
        expect(&run, run.result.status == SIGNALLED + SIGPIPE, "end by SIGPIPE");
        expect_tidy(&run);
    }
    assert_no_faults();
}

/* It may stop at once, or finish with what it has. */
static void press_ctrl_c(trial *run, lp_test_process process, int pipe_to_close)
{
    kill(-process.pid, SIGINT);
    if (pipe_to_close >= 0) close(pipe_to_close);
    run->result = lp_test_wait(process);
    expect(run,
           run->result.status == SIGNALLED + SIGINT ||
               (run->result.status <= 1 && says(run, "interrupted")),
           "say that it was interrupted");
    expect_tidy(run);
}

static lp_test_process start(const trial *run)
{
    return lp_test_start((lp_test_command){.words = LP_WORDS("sh", "-c", run->line),
                                           .timeout_seconds = PATIENCE_SECONDS});
}

static void ctrl_c_stops_a_program_that_would_never_end(LP_UNUSED_STATE)
{
    FOR_EACH_WRITER (command) {
        if (!command->takes_program) continue;
        trial run = begin(command, "out/o", "-- ./guest wait");
        lp_test_process process = start(&run);
        lp_test_await_output(process, "ready");
        press_ctrl_c(&run, process, -1);
    }
    assert_no_faults();
}

/* Returns once the command has opened the pipe, and has been sent half of its input. */
static int send_half(const char *path, const lp_test_process *reader)
{
    int fd;
    while ((fd = open("pipe", O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0) {
        if (lp_wall_seconds() > reader->deadline)
            fail_msg("the pipe was not opened: %s", lp_test_read(reader->err_path, NULL));
        usleep(1000);
    }
    size_t size;
    const char *bytes = lp_test_read(path, &size);
    assert_int_equal(write(fd, bytes, size / 2), size / 2);
    return fd;
}

static void ctrl_c_stops_the_reading_of_a_pipe(LP_UNUSED_STATE)
{
    FOR_EACH_WRITER (command) {
        if (!command->input) continue;
        trial run = begin(command, "out/o", "pipe");
        lp_test_process process = start(&run);
        press_ctrl_c(&run, process, send_half(command->input, &process));
    }
    assert_no_faults();
}

static void a_program_that_crashes_is_named_and_measured_until_then(LP_UNUSED_STATE)
{
    FOR_EACH_WRITER (command) {
        if (!command->takes_program) continue;
        trial run = begin(command, "out/o", "-- ./guest crash");
        run.result = lp_test_shell("%s", run.line);
        expect(&run, says(&run, "SIGSEGV"), "name the signal");
        expect(&run, run.result.status == 0 && !earlier_is_kept(&run), "write its output");
        expect_tidy(&run);
    }
    assert_no_faults();
}

static void an_output_never_replaces_the_input(LP_UNUSED_STATE)
{
    FOR_EACH_WRITER (command) {
        if (!command->input || command->inner_file) continue;
        trial run = begin(command, "out/o", "./out/o");
        run.result = lp_test_shell("%s", run.line);
        expect(&run, run.result.status == 2 && says(&run, "choose another name"), "refuse");
        expect_tidy(&run);
    }
    assert_no_faults();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_size_limit_is_reported_and_loses_nothing),
        cmocka_unit_test(a_full_device_is_reported),
        cmocka_unit_test(a_closed_pipe_ends_it_quietly),
        cmocka_unit_test(ctrl_c_stops_a_program_that_would_never_end),
        cmocka_unit_test(ctrl_c_stops_the_reading_of_a_pipe),
        cmocka_unit_test(a_program_that_crashes_is_named_and_measured_until_then),
        cmocka_unit_test(an_output_never_replaces_the_input)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
