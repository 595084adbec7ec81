/* longpole/call.h: any command of `longpole`, as a library call that gives its JSON. Commands,
 * options and values are those of `longpole help`. Link with -llongpole.
 *
 *     lp_call *call;
 *     const lp_result *result;
 *     if (lp_call_new("path", &call, &err) != LP_OK) ...
 *     lp_call_set(call, "by", "line", &err);
 *     lp_call_add_operand(call, "gzip.mfir");
 *     if (lp_call_run(call, &result, &err) == LP_OK) puts(result->text);
 *     lp_call_free(call);
 *
 * One thread uses a call at a time, but any may cancel it. Every text that it is given is copied.
 * The library prints nothing and catches no signal; it aborts if memory runs out. A later version
 * may add fields at the end of a struct. */
#ifndef LONGPOLE_CALL_H
#define LONGPOLE_CALL_H
#include <longpole/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lp_call lp_call;

/* It lasts, with its texts, until the handler returns. */
typedef struct {
    const char *phase;    /* "modelling", "verifying", ...; NULL when the work has ended. */
    const char *unit;     /* "instructions", "scenarios", ... */
    uint64_t done, total; /* The total is 0 when it is unknown. */
    unsigned pass; /* From 1. A phase may go over its work again, and `done` then starts anew. */
    /* Of this pass: how much is done, from 0 to 1, and the time that the rest should take. Each is
     * negative when it is unknown. */
    double share, seconds_left;
} lp_progress;

enum { LP_EXIT_ABOVE_LIMIT = 3 };

typedef enum { LP_NOTE, LP_WARNING } lp_message_kind;

typedef void lp_progress_handler(void *context, const lp_progress *progress);
typedef void lp_message_handler(void *context, lp_message_kind kind, const char *text);

typedef struct {
    /* What `--format json` prints, or CSV if "format" is set so. NULL when it went to "output", and
     * for a command that only writes a file. */
    const char *text;
    /* What `longpole` would exit with: 1 if a workload or a scenario failed, or a gate cannot be
     * decided, and LP_EXIT_ABOVE_LIMIT if "fail-above" was exceeded. */
    int exit_status;
    const char *const *warnings;
    size_t warning_count;
} lp_result;

/* Any command but `view` and `help`. On success the caller frees *out. */
LP_API lp_status lp_call_new(const char *command, lp_call **out, lp_error *err);
LP_API void lp_call_free(lp_call *call); /* Accepts NULL. */

/* `option` is a long name without its dashes, and `value` is NULL for a flag. */
LP_API lp_status lp_call_set(lp_call *call, const char *option, const char *value, lp_error *err);
/* INPUT first, and then any others, such as a query. */
LP_API void lp_call_add_operand(lp_call *call, const char *operand);
/* What follows `--`; it ends with NULL. The program has the caller's streams and environment. */
LP_API void lp_call_set_program(lp_call *call, char *const *argv);
/* Either handler may be NULL. They are called on any thread, one at a time, and must be quick. */
LP_API void lp_call_observe(lp_call *call, lp_progress_handler *progress,
                            lp_message_handler *message, void *context);

/* Runs it, once. The result lasts until the call is freed. */
LP_API lp_status lp_call_run(lp_call *call, const lp_result **out, lp_error *err);
/* As Ctrl-C: the run gives what it has measured, with a warning, or fails with LP_INTERRUPTED. A
 * program gets SIGINT. Another call, a second or more later, ends a program that goes on, or the
 * second pass that the figures were waiting for. A signal handler may call it. */
LP_API void lp_call_cancel(lp_call *call);

#ifdef __cplusplus
}
#endif
#endif
