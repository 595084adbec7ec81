/* engine/call/call.h: the inside of a call of longpole/call.h: one command, what it was asked, and
 * what the commands share while they work. lp_call_run() checks the request, opens the answer, runs
 * the command, and writes what it found as JSON or CSV, or has the client draw it. */
#ifndef LP_ENGINE_CALL_CALL_H
#define LP_ENGINE_CALL_CALL_H
#include "base/output.h"
#include "engine/baseline.h"
#include "engine/call/command.h"
#include "engine/call/meter.h"
#include "engine/sample/estimate.h"
#include "engine/verify.h"
#include <pthread.h>
#include <stdatomic.h>

/* The first three are those of --format. */
typedef enum {
    LP_FORMAT_TABLE,
    LP_FORMAT_JSON,
    LP_FORMAT_CSV,
    LP_FORMAT_PAGE,
    LP_FORMAT_NONE
} lp_answer_format;

/* What the command line adds to a call: it has a person before it, and owns the process. */
typedef struct {
    /* Each writes to `file`: all that was found, for a person; and one table of a long answer. */
    void (*draw)(const lp_call *call);
    void (*draw_table)(const lp_call *call, const lp_table *table);
    lp_status (*finish)(lp_call *call, lp_error *err); /* Once the answer is safely written. */
    /* Gives the flag that cancels the call. From the first time on, Ctrl-C only sets that flag, so
     * work that never asks is still ended at once. */
    const atomic_int *(*interrupt)(void);
    void (*on_running_on)(const char *cause, bool is_long); /* As in lp_program. */
} lp_client;

typedef struct lp_claims lp_claims;

/* What a command says that it is doing. */
typedef struct {
    lp_work_done step;
    bool repeats;       /* As in lp_meter_sample. */
    bool is_under_way;  /* It has got something done. */
    double input_share; /* How much of its input has been read; negative when unknown. */
} lp_call_phase;

struct lp_call {
    const lp_command *command;
    void *own; /* The command's struct. */

    /* The request. */
    const char *machine; /* NULL without -c. */
    lp_words settings;
    bool allow_plugins, any_baseline;
    const char *scenarios; /* NULL without -s. */
    const char *verify;
    bool quick;
    uint64_t threads; /* Never 0. */
    lp_region region;
    bool exact;
    uint64_t sample_size; /* 0 for the usual one. */
    const char *sample;   /* A folder, or NULL. */
    const char *input;    /* NULL when a program was given. */
    const char *from;
    lp_words sources; /* Folders. */
    char **program;   /* Ends with NULL; NULL when an input was given. */
    bool repeatable, stop;
    uint64_t variant;
    lp_answer_format format;
    const char *output;  /* NULL without -o. */
    bool is_private;     /* Only the owner may read its outputs. */
    const char *failure; /* A file for the message of a failure, or NULL. */
    lp_words operands;   /* Those after INPUT. */
    bool wants_help;
    lp_words given; /* See lp_call_has(). */
    lp_names texts; /* Owns all those strings. */

    /* Who is asking. */
    const lp_client *client; /* NULL for a caller of the library. */
    lp_progress_handler *on_progress;
    lp_message_handler *on_message;
    void *context;
    lp_cancel *cancel, own_cancel; /* A client may point the first at one that outlives the call. */

    /* The work. The last four are filled by engine/call/model.h, if the command asks. */
    bool has_run;
    pthread_mutex_t progress_lock; /* Guards the next two. */
    lp_call_phase phase;
    lp_meter meter;
    lp_input_watch watch;
    lp_workload workload;
    lp_estimate estimate; /* Empty without --sample. */
    lp_stream *peeked;    /* See lp_input. */
    lp_baseline baseline;
    lp_scenario_set *set;
    lp_names bases; /* The machine files that have been warned of. */
    bool verification_interrupted;

    /* The answer. */
    char *title;               /* The workload's name, unless the command has a better one. */
    const char *output_format; /* A command's `check` sets it for an -o of another kind. */
    lp_claims *claims;         /* See engine/call/destination.h. */
    lp_output *answer;         /* NULL if `file` is in memory. */
    FILE *file;
    lp_output *side_output;        /* A further file, which is kept with the answer. */
    const lp_run_ending *ending;   /* If a command sets it, every format tells it. */
    const lp_code *code;           /* Whose places the answer names; or NULL. */
    uint64_t sampled_instructions; /* That the answer is estimated from; 0 if it is exact. */
    lp_names warnings;
    char *text;
    size_t text_size;
    lp_result result; /* A command that succeeds may set `exit_status`. */
};

/* request.c */
lp_call *lp_call_of(const lp_command *command);
/* Applies the defaults, and checks that the options and operands go together. */
lp_status lp_call_complete(lp_call *call, lp_error *err);
/* Whether the caller set this option, by its long name without dashes. */
bool lp_call_has(const lp_call *call, const char *option);
bool lp_call_has_region(const lp_call *call); /* Whether it leaves out any instruction. */

/* answer.c */
/* The answer as it is without -o. It goes to standard output, but a table leaves that to the call's
 * program, and goes to standard error. */
lp_status lp_call_open_stream(const lp_call *call, lp_output **out, lp_error *err);
json_t *lp_call_json(const lp_call *call); /* A new value. */
/* Writes what the command found to `file`, in the call's format. */
void lp_call_write_answer(lp_call *call);
/* The same for one table, which is freed. */
void lp_call_write_table(const lp_call *call, lp_table *table);

/* events.c. A warning is given once, and is kept for the answer. */
void lp_call_warn(lp_call *call, const char *format, ...) LP_PRINTF(2, 3);
void lp_call_warn_all(lp_call *call, const lp_names *warnings);
void lp_call_note(const lp_call *call, const char *format, ...) LP_PRINTF(2, 3);
/* Gives the warnings of the pass that the answer is about, which must last until it is written. */
void lp_call_take_answers(lp_call *call, const lp_answers *answers);
/* Gives the warnings of a source that has ended, and tells in the answer how it did. */
void lp_call_take_facts(lp_call *call, const lp_source_facts *facts);

/* progress.c. A phase lasts until the next. `total` is 0 when it is unknown. */
void lp_call_begin_phase(lp_call *call, const char *phase, const char *unit, uint64_t total);
void lp_call_end_phases(lp_call *call);
/* Callbacks whose context is the call. Each returns false once it has been cancelled. */
bool lp_call_progress(void *context, uint64_t done);
bool lp_call_progress_of(void *context, size_t done, size_t total);
bool lp_call_progress_of_capture(void *context, uint64_t done); /* In a phase of its own. */
/* From now on, the reading of INPUT and all work on its file give progress, and a cancel makes them
 * fail. Returns the watch, for a stream that the command opens itself. */
const lp_input_watch *lp_call_watch_input(lp_call *call);
/* Ask only where a cancel will be heeded; see lp_client. The flag holds a signal's number. */
const atomic_int *lp_call_interrupt(lp_call *call);
bool lp_call_is_cancelled(lp_call *call);

/* watched_source.c. Takes ownership of `source`. Reading the result gives progress towards
 * `expected` instructions (0 if unknown), and a cancel ends it early, with a warning among its
 * facts. The context is the call. */
lp_source *lp_call_watch(void *context, lp_source *source, uint64_t expected);
#endif
