/* tests/support/process.h: running the built `longpole`, other commands and the C compiler.
 * Everything returned lasts until the test program exits, and is not to be freed. */
#ifndef LP_TESTS_SUPPORT_PROCESS_H
#define LP_TESTS_SUPPORT_PROCESS_H
#include "tests/support/scratch.h"
#include <jansson.h>
#include <sys/types.h>

#define LP_BINARY LP_BUILD_DIR "/longpole"
#define LP_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *const *words;       /* LP_WORDS("xz", "-9") */
    const char *const *environment; /* LP_WORDS("NAME=value"), added to ours; or NULL. */
    const char *input;              /* The text of standard input; or NULL for none. */
    double timeout_seconds;         /* 0 for two minutes. Running out fails the test. */
} lp_test_command;

typedef struct {
    int status; /* 128 + N after signal N. */
    const char *out, *err;
    size_t out_size;
    long peak_bytes;
} lp_test_result;

typedef struct {
    pid_t pid; /* It leads a process group of its own. */
    const char *name, *out_path, *err_path;
    double deadline;
} lp_test_process;

lp_test_result lp_test_run(lp_test_command command);
/* The two halves of lp_test_run(), for a test that acts in between. */
lp_test_process lp_test_start(lp_test_command command);
lp_test_result lp_test_wait(lp_test_process process);
/* Returns once the running process has written `part` to either stream. */
void lp_test_await_output(lp_test_process process, const char *part);

#define LP_RUN(...) lp_test_run((lp_test_command){.words = LP_WORDS(__VA_ARGS__)})
#define LP_LONGPOLE(...) LP_RUN(LP_BINARY, __VA_ARGS__)
/* Runs a formatted line in sh, for pipes and redirections. $LONGPOLE is the binary. */
lp_test_result lp_test_shell(const char *format, ...) LP_PRINTF(1, 2);

/* Fails, showing standard error, unless the status is as expected. Gives the result back. */
#define assert_exits(result, status) lp_assert_exits((result), (status), __FILE__, __LINE__)
lp_test_result lp_assert_exits(lp_test_result result, int status, const char *file, int line);

json_t *lp_test_json(const char *text);
/* The output of a `longpole` command that must succeed. Pass "--format", "json" yourself. */
#define LP_LONGPOLE_JSON(...) lp_test_json(assert_exits(LP_LONGPOLE(__VA_ARGS__), 0).out)
/* The value at a path such as "scenarios.0.cycles". Fails if there is none of that type. */
json_t *lp_test_at(json_t *root, const char *path);
double lp_test_number(json_t *root, const char *path);
const char *lp_test_string(json_t *root, const char *path);

/* Skips the test unless the program is on PATH. */
void lp_test_need(const char *program);
/* Builds lp_test_path(name) from C text with `cc -O2 -g`, then `flags`, which may be "". */
const char *lp_test_compile(const char *name, const char *source, const char *flags);
/* The same with any compiler, and a file name that tells it the language: "guest.cc". */
const char *lp_test_compile_with(const char *compiler, const char *file_name, const char *source,
                                 const char *flags);
#endif
