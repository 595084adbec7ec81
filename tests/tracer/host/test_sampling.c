/* `longpole profile` on live processes, which these tests start. */
#include "tests/support/process.h"
#include "tracer/host/profile_file.h"
#include "tracer/host/view.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORKLOAD_SOURCE LP_SOURCE_DIR "/tests/tracer/host/programs/workload.c"
#define WITHOUT_SAMPLING "--without-sampling"
#define POINTS_ALLOWED 0.03

static const struct {
    const char *function;
    double share;
} planted[] = {{"fetch", 0.6}, {"execute", 0.3}, {"commit", 0.1}};

static void need_sampling(void)
{
    lp_test_result result = LP_LONGPOLE("profile", "--", "true");
    if (!strstr(result.err, "the kernel refuses")) return;
    print_message("skipped: %s", result.err);
    skip();
}

static const char *workload(void)
{
    static const char *path;
    need_sampling();
    if (!path) path = lp_test_compile("workload", lp_test_read(WORKLOAD_SOURCE, NULL), "-pthread");
    return path;
}

/* Of the samples in `text`, which is a profile, the share whose stack passes through a function. */
static double share_under(const char *text, const char *function)
{
    lp_profile *profile;
    lp_error err;
    assert_ok(lp_profile_parse("profile", text, strlen(text), &profile, &err), &err);
    lp_profile *part = lp_profile_view(profile, &(lp_view){.root = function});
    double share = (double)lp_profile_samples(part) / (double)lp_profile_samples(profile);
    lp_profile_free(part);
    lp_profile_free(profile);
    return share;
}

static void assert_share(const char *text, const char *function, double expected)
{
    assert_near(share_under(text, function), expected, POINTS_ALLOWED / expected);
}

static void assert_planted_shares(const char *text)
{
    for (size_t i = 0; i < LP_COUNT_OF(planted); i++)
        assert_share(text, planted[i].function, planted[i].share);
}

static void an_ordinary_user_measures_three_paths_within_three_points(LP_UNUSED_STATE)
{
    const char *program = workload(), *as_user = "";
    if (geteuid() == 0) {
        lp_test_need("setpriv");
        as_user = "setpriv --reuid=65534 --regid=65534 --clear-groups";
        assert_int_equal(chmod(lp_test_path(""), 0755), 0);
    }
    /* The copy is for a user who may not enter the build folder. */
    lp_test_result result = lp_test_shell("cd '%s' && cp \"$LONGPOLE\" copy && %s ./copy profile "
                                          "--rate 499 --format json -- '%s' split 1",
                                          lp_test_path(""), as_user, program);
    if (strstr(result.err, "the kernel refuses")) {
        print_message("skipped: %s", result.err);
        skip();
    }
    assert_planted_shares(assert_exits(result, 0).out);
    assert_share(result.out, "_start", 1);
    assert_share(result.out, "churn", 1); /* It is inlined. */
}

static void shares_agree_with_perf_record(LP_UNUSED_STATE)
{
    const char *program = workload(), *data = lp_test_path("perf.data");
    lp_test_need("perf");
    assert_exits(LP_RUN("perf", "record", "--user-callchains", "-N", "-e", "cpu-clock:u", "-F",
                        "499", "--call-graph", "dwarf,2048", "-o", data, program, "split", "1"),
                 0);
    /* A paragraph for each sample, with the innermost function first. */
    const char *theirs =
        assert_exits(lp_test_shell("perf script -i '%s' -F ip,sym --no-inline | awk -v RS= '{ s = "
                                   "$2; for (i = 4; i <= NF; i += 2) s = $i \";\" s; print s, 1 }'",
                                   data),
                     0)
            .out;
    const char *ours = assert_exits(LP_LONGPOLE("profile", "--rate", "499", "--folded", "-", "--",
                                                program, "split", "1"),
                                    0)
                           .out;
    for (size_t i = 0; i < LP_COUNT_OF(planted); i++)
        assert_share(ours, planted[i].function, share_under(theirs, planted[i].function));
}

static void frame_pointers_give_the_same_shares(LP_UNUSED_STATE)
{
    need_sampling();
    const char *program =
        lp_test_compile("framed", lp_test_read(WORKLOAD_SOURCE, NULL), "-pthread -O0");
    assert_planted_shares(assert_exits(LP_LONGPOLE("profile", "--rate", "499", "--frame-pointers",
                                                   "--folded", "-", "--", program, "split", "1"),
                                       0)
                              .out);
}

static void threads_children_and_signal_handlers_are_followed(LP_UNUSED_STATE)
{
    const char *text = assert_exits(LP_LONGPOLE("profile", "--rate", "499", "--folded", "-", "--",
                                                "sh", "-c", "\"$0\" family 0.25; true", workload()),
                                    0)
                           .out;
    assert_share(text, "in_thread", 1.0 / 3);
    assert_share(text, "in_child", 1.0 / 3);
    assert_share(text, "in_handler", 1.0 / 3);
    assert_share(text, "main", 2.0 / 3); /* The child's stack, and the one beneath the handler. */
}

static void cxx_names_are_demangled(LP_UNUSED_STATE)
{
    need_sampling();
    lp_test_need("c++");
    const char *program = lp_test_compile_with(
        "c++", "core.cc",
        "namespace gem5::o3 { struct Fetch { [[gnu::noinline]] void tick(int); volatile int n; };\n"
        "void Fetch::tick(int k) { for (n = 0; n < k; n = n + 1) {} } }\n"
        "int main() { gem5::o3::Fetch fetch; fetch.tick(100000000); }",
        "-std=c++17");
    assert_contains(LP_LONGPOLE("profile", "--rate", "999", "--folded", "-", "--", program).out,
                    "main;gem5::o3::Fetch::tick");
}

static json_t *only_alarm(lp_test_result result)
{
    json_t *alarms = lp_test_at(lp_test_json(assert_exits(result, 0).out), "alarms");
    assert_int_equal(json_array_size(alarms), 1);
    assert_contains(result.err, "watchdog");
    assert_contains(result.err, "checkpoint");
    return json_array_get(alarms, 0);
}

static void a_livelock_fires_the_watchdog_once(LP_UNUSED_STATE)
{
    json_t *alarm = only_alarm(LP_LONGPOLE("profile", "--format", "json", "--watch", "retry_*",
                                           "--for", "0.5", "--action", "kill -USR1 $LONGPOLE_PID",
                                           "--", workload(), "livelock", "1"));
    assert_string_equal(lp_test_string(alarm, "what"), "retry_*");
}

static void a_test_and_test_and_set_spin_fires_the_watchdog_once(LP_UNUSED_STATE)
{
    json_t *alarm = only_alarm(LP_LONGPOLE("profile", "--format", "json", "--for", "0.5",
                                           "--signal", "USR1", "--", workload(), "spin", "1"));
    assert_string_equal(lp_test_string(alarm, "what"), "busy-waiting");
    assert_string_equal(lp_test_string(alarm, "function"), "acquire_lock");
}

static void a_healthy_run_never_fires_it(LP_UNUSED_STATE)
{
    json_t *profile = LP_LONGPOLE_JSON("profile", "--format", "json", "--watch", "retry_*", "--for",
                                       "0.25", "--", workload(), "split", "0.7");
    assert_int_equal(json_array_size(lp_test_at(profile, "alarms")), 0);
    assert_true(lp_test_number(profile, "busy_waiting_samples") <
                0.1 * lp_test_number(profile, "samples"));
}

static lp_test_process start_stuck(const char *const *words)
{
    lp_test_process process = lp_test_start((lp_test_command){.words = words});
    lp_test_await_output(process, "stuck");
    return process;
}

static void attaching_sees_the_stack_and_leaves_the_process_running(LP_UNUSED_STATE)
{
    lp_test_process target = start_stuck(LP_WORDS(workload(), "livelock", "1"));
    lp_test_result result = LP_LONGPOLE("profile", "--pid", lp_test_format("%d", target.pid),
                                        "--duration", "0.5", "--folded", "-");
    kill(target.pid, SIGKILL);
    assert_int_equal(lp_test_wait(target).status, 128 + SIGKILL);
    assert_contains(assert_exits(result, 0).out, "main;retry_request");
}

static void ctrl_c_keeps_the_profile_so_far(LP_UNUSED_STATE)
{
    const char *path = lp_test_path("interrupted.json");
    lp_test_process process =
        start_stuck(LP_WORDS(LP_BINARY, "profile", "-o", path, "--", workload(), "livelock", "1"));
    kill(-process.pid, SIGINT);
    assert_exits(lp_test_wait(process), 128 + SIGINT);
    assert_true(share_under(lp_test_read(path, NULL), "work") > 0);
    assert_true(json_is_true(lp_test_at(lp_test_json(lp_test_read(path, NULL)), "interrupted")));
}

static void the_exit_status_is_passed_on(LP_UNUSED_STATE)
{
    need_sampling();
    assert_exits(LP_LONGPOLE("profile", "--", "sh", "-c", "exit 7"), 7);
    assert_exits(LP_LONGPOLE("profile", "--", "sh", "-c", "kill -KILL $$"), 128 + SIGKILL);
    assert_contains(assert_exits(LP_LONGPOLE("profile", "--", lp_test_path("absent")), 1).err,
                    "cannot run");
}

/* The target stops its profiler while it makes four times what a ring holds. */
static void lost_samples_are_counted_and_shown(LP_UNUSED_STATE)
{
    lp_test_result result = LP_LONGPOLE(
        "profile", "--format", "json", "--rate", "1000", "--stack-bytes", "64000", "--", "sh", "-c",
        "kill -STOP $PPID; \"$0\" split 0.3; kill -CONT $PPID; sleep 0.3; \"$0\" split 0.1",
        workload());
    assert_true(lp_test_number(lp_test_json(assert_exits(result, 0).out), "lost_samples") > 0);
    assert_contains(result.err, "samples were lost");
}

static void a_refusal_names_the_setting(LP_UNUSED_STATE)
{
    const char *self = lp_test_format("/proc/%d/exe", getpid()), *trace = lp_test_path("ran");
    lp_test_result result =
        LP_RUN(self, WITHOUT_SAMPLING, LP_BINARY, "profile", "--", "touch", trace);
    assert_contains(assert_exits(result, 1).err, "kernel.perf_event_paranoid");
    assert_false(lp_test_exists(trace));
}

/* Runs a command as a strict kernel would. */
static int exec_without_sampling(char **words)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {LP_COUNT_OF(rules), rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execv(words[0], words);
    return 127;
}

int main(int count, char **words)
{
    if (count > 2 && strcmp(words[1], WITHOUT_SAMPLING) == 0)
        return exec_without_sampling(words + 2);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ordinary_user_measures_three_paths_within_three_points),
        cmocka_unit_test(shares_agree_with_perf_record),
        cmocka_unit_test(frame_pointers_give_the_same_shares),
        cmocka_unit_test(threads_children_and_signal_handlers_are_followed),
        cmocka_unit_test(cxx_names_are_demangled),
        cmocka_unit_test(a_livelock_fires_the_watchdog_once),
        cmocka_unit_test(a_test_and_test_and_set_spin_fires_the_watchdog_once),
        cmocka_unit_test(a_healthy_run_never_fires_it),
        cmocka_unit_test(attaching_sees_the_stack_and_leaves_the_process_running),
        cmocka_unit_test(ctrl_c_keeps_the_profile_so_far),
        cmocka_unit_test(the_exit_status_is_passed_on),
        cmocka_unit_test(lost_samples_are_counted_and_shown),
        cmocka_unit_test(a_refusal_names_the_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
