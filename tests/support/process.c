#include "tests/support/process.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_SECONDS = 120, POLL_MICROSECONDS = 2000, NOT_FOUND = 127, SIGNALLED = 128 };

static void redirect(int fd, const char *path, int flags)
{
    if (dup2(open(path, flags | O_CLOEXEC), fd) < 0) _exit(NOT_FOUND);
}

static _Noreturn void become(lp_test_command command, const char *in_path,
                             const lp_test_process *process)
{
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL); /* A shell ignores it for background jobs. */
    redirect(STDIN_FILENO, in_path, O_RDONLY);
    redirect(STDOUT_FILENO, process->out_path, O_WRONLY | O_APPEND);
    redirect(STDERR_FILENO, process->err_path, O_WRONLY | O_APPEND);
    /* ctest leaks its log, which would pass for a program's output. */
    closefrom(STDERR_FILENO + 1);
    setenv("LONGPOLE", LP_BINARY, 1);
    /* Otherwise a sanitizer's report would pass for status 1, bad input. */
    setenv("ASAN_OPTIONS", "exitcode=99", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99", 0);
    for (const char *const *pair = command.environment; pair && *pair; pair++)
        putenv((char *)*pair);
    execvp(command.words[0], (char *const *)command.words);
    perror(command.words[0]);
    _exit(NOT_FOUND);
}

lp_test_process lp_test_start(lp_test_command command)
{
    static unsigned serial;
    serial++;
    double seconds = command.timeout_seconds ? command.timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
    const char *in_path = command.input
                              ? lp_test_write(lp_test_format(".%u.in", serial), command.input)
                              : "/dev/null";
    lp_test_process process = {.name = command.words[0],
                               .out_path = lp_test_write(lp_test_format(".%u.out", serial), ""),
                               .err_path = lp_test_write(lp_test_format(".%u.err", serial), ""),
                               .deadline = lp_wall_seconds() + seconds};
    process.pid = fork();
    assert_true(process.pid >= 0);
    if (process.pid == 0) become(command, in_path, &process);
    setpgid(process.pid, process.pid);
    return process;
}

static void pause_or_give_up(const lp_test_process *process)
{
    usleep(POLL_MICROSECONDS);
    if (lp_wall_seconds() < process->deadline) return;
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    fail_msg("%s ran out of time, after writing:\n%s", process->name,
             lp_test_read(process->err_path, NULL));
}

void lp_test_await_output(lp_test_process process, const char *part)
{
    while (!strstr(lp_test_read(process.out_path, NULL), part) &&
           !strstr(lp_test_read(process.err_path, NULL), part))
        pause_or_give_up(&process);
}

lp_test_result lp_test_wait(lp_test_process process)
{
    int status = 0;
    struct rusage usage = {0};
    while (wait4(process.pid, &status, WNOHANG, &usage) == 0) pause_or_give_up(&process);
    lp_test_result result = {.status = WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status)
                                                           : WEXITSTATUS(status),
                             .err = lp_test_read(process.err_path, NULL),
                             .peak_bytes = usage.ru_maxrss * 1024};
    result.out = lp_test_read(process.out_path, &result.out_size);
    return result;
}

lp_test_result lp_test_run(lp_test_command command)
{
    return lp_test_wait(lp_test_start(command));
}

lp_test_result lp_test_shell(const char *format, ...)
{
    lp_text line = {0};
    va_list arguments;
    va_start(arguments, format);
    lp_text_vprintf(&line, format, arguments);
    va_end(arguments);
    return LP_RUN("sh", "-c", lp_test_keep(lp_text_take(&line)));
}

lp_test_result lp_assert_exits(lp_test_result result, int status, const char *file, int line)
{
    if (result.status != status) {
        print_error("exit status %d, not %d. Standard error:\n", result.status, status);
        fputs(result.err, stderr);
        _fail(file, line);
    }
    return result;
}

json_t *lp_test_json(const char *text)
{
    static json_t *kept;
    json_error_t error;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (!value) fail_msg("line %d is not JSON: %s\n%s", error.line, error.text, text);
    if (!kept) kept = json_array();
    json_array_append_new(kept, value);
    return value;
}

json_t *lp_test_at(json_t *root, const char *path)
{
    json_t *value = root;
    for (const char *step = path; value && *step;) {
        size_t length = strcspn(step, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_getn(value, step, length);
        step += length + (step[length] == '.');
    }
    if (!value) fail_msg("the JSON has no %s", path);
    return value;
}

double lp_test_number(json_t *root, const char *path)
{
    json_t *value = lp_test_at(root, path);
    if (!json_is_number(value)) fail_msg("%s is not a number", path);
    return json_number_value(value);
}

const char *lp_test_string(json_t *root, const char *path)
{
    json_t *value = lp_test_at(root, path);
    if (!json_is_string(value)) fail_msg("%s is not a string", path);
    return json_string_value(value);
}

void lp_test_need(const char *program)
{
    if (lp_test_shell("command -v %s", program).status == 0) return;
    print_message("skipped: %s is not installed\n", program);
    skip();
}

const char *lp_test_compile_with(const char *compiler, const char *file_name, const char *source,
                                 const char *flags)
{
    lp_test_need(compiler);
    const char *source_path = lp_test_write(file_name, source);
    const char *program =
        lp_test_format("%.*s", (int)(strrchr(source_path, '.') - source_path), source_path);
    assert_exits(lp_test_shell("%s -O2 -g -o '%s' '%s' %s", compiler, program, source_path, flags),
                 0);
    return program;
}

const char *lp_test_compile(const char *name, const char *source, const char *flags)
{
    return lp_test_compile_with("cc", lp_test_format("%s.c", name), source, flags);
}
