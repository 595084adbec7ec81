/* longpole/microtracer.h: event tracing for any simulator, in C or C++ (docs/microtracer.md).
 *
 *     mtrace_options options = {.domain_path = "my.ini", .path = "run.mtrace"};
 *     if (mtrace_start(&options, &err) != LP_OK) ...
 *     MTRACE("fetch", now, instruction, instruction->pc);
 *     MTRACE("commit", now, instruction);
 *     if (mtrace_stop(&err) != LP_OK) ...
 *
 * The domain file declares each event's parameters, and the rules that turn the simulator's own
 * handles into flow and resource IDs. Rules run in the calling thread; a writer thread does the
 * rest. Link with `pkg-config --libs microtracer`. */
#ifndef LONGPOLE_MICROTRACER_H
#define LONGPOLE_MICROTRACER_H
#include "status.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mtrace mtrace;

/* As any parameter: no flow, no such cycle, not known. */
#define MTRACE_NONE UINT64_MAX
enum { MTRACE_MAX_PARAMETERS = 12 };

/* The bits of a parameter named `marks`. */
enum mtrace_marks {
    MTRACE_MICRO_OP = 1 << 0,     /* A further micro-op of the instruction fetched before it. */
    MTRACE_FUSED = 1 << 1,        /* Shares the dispatch slot of the flow before it. */
    MTRACE_TAKEN = 1 << 2,        /* A branch that was taken; on a wrong path, by fetch. */
    MTRACE_MISPREDICTED = 1 << 3, /* A branch that fetch followed the wrong way. */
    MTRACE_BTB_MISS = 1 << 4      /* A branch that was redirected by decode. */
};

/* A figure of the simulated machine: "width" (dispatch slots a cycle), or the name of a resource
 * with its capacity. It overrides the domain file's. */
typedef struct {
    const char *key;
    uint64_t value;
} mtrace_setting;

/* Takes the place of the trace file, to compile a trace while it is made. `begin` is called by
 * mtrace_open(), `records` by the writer thread and `end` by mtrace_close(). */
typedef struct mtrace_header mtrace_header;
typedef struct {
    lp_status (*begin)(void *context, const mtrace_header *header, lp_error *err);
    lp_status (*records)(void *context, const uint64_t *words, size_t count, lp_error *err);
    lp_status (*end)(void *context, uint64_t dropped_events, lp_error *err);
    void *context;
} mtrace_sink;

/* Zero is the default of every field. */
typedef struct {
    const char *domain_path; /* The domain file, */
    const char *domain_text; /* or its text. */
    const char *path;        /* The trace file, which takes this name when it is closed, */
    const mtrace_sink *sink; /* or what receives the records. */
    const mtrace_setting *settings;
    size_t setting_count;
    size_t queue_bytes; /* Between the simulator and the writer; 2 MiB by default. */
    bool lossy;         /* A full queue drops events, and counts them, rather than wait. */
    bool threads;       /* Several threads emit events. */
    /* Tracing starts while the simulation runs, so an event whose key is not live is no mistake,
     * and is left out. */
    bool midway;
} mtrace_options;

/* On success the caller owns *out. */
LP_API lp_status mtrace_open(const mtrace_options *options, mtrace **out, lp_error *err);
/* Writes what is queued and frees the tracer. Accepts NULL. Reports the first thing that went
 * wrong since the open, such as an undeclared event or a LOOKUP of a freed key. */
LP_API lp_status mtrace_close(mtrace *tracer, lp_error *err);
/* Frees the tracer, and leaves no trace file. Accepts NULL. */
LP_API void mtrace_abandon(mtrace *tracer);
/* The first thing that went wrong so far, for a simulator that would rather stop early. */
LP_API lp_status mtrace_status(mtrace *tracer, lp_error *err);
LP_API uint64_t mtrace_dropped(mtrace *tracer); /* Events lost so far to a full queue. */

/* What MTRACE calls. The event is remembered by the address of its name, so that text must last,
 * unchanged, as long as the tracer. `values` holds the cycle and then the parameters. */
LP_API void mtrace_emit(mtrace *tracer, const char *event, const uint64_t *values, size_t count);
/* Gives the disassembly of the instruction at a PC, before its first fetch. Repeats are cheap.
 * Accepts a NULL tracer. */
LP_API void mtrace_describe(mtrace *tracer, uint64_t pc, const char *text);
/* Gives the text of the simulated machine's file, so that commands need no -c: gem5's config.ini,
 * ChampSim's JSON or a machine file of Longpole's. Call it once, before any event. Accepts a NULL
 * tracer. */
LP_API void mtrace_describe_machine(mtrace *tracer, const char *text);

/* The default tracer, which MTRACE uses. NULL while tracing is off. */
LP_API extern mtrace *mtrace_default;
LP_API lp_status mtrace_start(const mtrace_options *options, lp_error *err);
LP_API lp_status mtrace_stop(lp_error *err);

#ifdef __cplusplus
}
#endif

/* MTRACE("event", cycle, parameter...): parameters are integers or pointers, in the domain's
 * order. While tracing is off, none of them is evaluated. -DMTRACE_OFF removes the calls. */
#define MTRACE(event, ...) MTRACE_TO(mtrace_default, event, __VA_ARGS__)

#ifdef MTRACE_OFF
#define MTRACE_IS_ON(tracer) 0
#else
#define MTRACE_IS_ON(tracer) __builtin_expect(!!(tracer), 0)
#endif

#define MTRACE_TO(tracer, event, ...) \
    do { \
        if (MTRACE_IS_ON(tracer)) { \
            const uint64_t mtrace_values_[] = {MTRACE_WORDS(__VA_ARGS__)}; \
            mtrace_emit((tracer), "" event, mtrace_values_, \
                        sizeof mtrace_values_ / sizeof *mtrace_values_); \
        } \
    } while (0)

/* Casts each argument to 64 bits. */
/* clang-format off */
#define MTRACE_W1(a) (uint64_t)(a)
#define MTRACE_W2(a, ...) (uint64_t)(a), MTRACE_W1(__VA_ARGS__)
#define MTRACE_W3(a, ...) (uint64_t)(a), MTRACE_W2(__VA_ARGS__)
#define MTRACE_W4(a, ...) (uint64_t)(a), MTRACE_W3(__VA_ARGS__)
#define MTRACE_W5(a, ...) (uint64_t)(a), MTRACE_W4(__VA_ARGS__)
#define MTRACE_W6(a, ...) (uint64_t)(a), MTRACE_W5(__VA_ARGS__)
#define MTRACE_W7(a, ...) (uint64_t)(a), MTRACE_W6(__VA_ARGS__)
#define MTRACE_W8(a, ...) (uint64_t)(a), MTRACE_W7(__VA_ARGS__)
#define MTRACE_W9(a, ...) (uint64_t)(a), MTRACE_W8(__VA_ARGS__)
#define MTRACE_W10(a, ...) (uint64_t)(a), MTRACE_W9(__VA_ARGS__)
#define MTRACE_W11(a, ...) (uint64_t)(a), MTRACE_W10(__VA_ARGS__)
#define MTRACE_W12(a, ...) (uint64_t)(a), MTRACE_W11(__VA_ARGS__)
#define MTRACE_W13(a, ...) (uint64_t)(a), MTRACE_W12(__VA_ARGS__)
#define MTRACE_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define MTRACE_WORDS(...) \
    MTRACE_PICK(__VA_ARGS__, MTRACE_W13, MTRACE_W12, MTRACE_W11, MTRACE_W10, MTRACE_W9, MTRACE_W8, \
                MTRACE_W7, MTRACE_W6, MTRACE_W5, MTRACE_W4, MTRACE_W3, MTRACE_W2, MTRACE_W1, 0) \
    (__VA_ARGS__)
/* clang-format on */
#endif
