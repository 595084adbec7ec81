/* engine/call/command.h: a command as data. Parsing, help and the library's calls all come from
 * this one description. To add one, define `const lp_command lp_NAME_command` in
 * engine/commands/NAME.c, and give it a line in engine/commands/commands.def. */
#ifndef LP_ENGINE_CALL_COMMAND_H
#define LP_ENGINE_CALL_COMMAND_H
#include "engine/data/table.h"
#include "longpole/call.h"

typedef LP_ARRAY(const char *) lp_words;

typedef enum {                    /* The field that it fills: */
               LP_OPTION_FLAG,    /* bool */
               LP_OPTION_TEXT,    /* const char *, NULL when absent */
               LP_OPTION_LIST,    /* lp_words; the option may be repeated */
               LP_OPTION_COUNT,   /* uint64_t; takes k, M and G */
               LP_OPTION_REAL,    /* double */
               LP_OPTION_SHARE,   /* double from 0 to 1; written 0.9 or 90% */
               LP_OPTION_SECONDS, /* double; written 2, 2s, 500ms, 5min or 1h */
               LP_OPTION_CHOICE /* unsigned or an enum: the position in `value`, which is "a|b|c" */
} lp_option_type;

/* An array of options ends with {0}. */
typedef struct {
    const char *name; /* Without its dashes. */
    lp_option_type type;
    size_t offset;     /* Of its field. */
    const char *value; /* What help calls the value: "N", "FILE". NULL for a flag. */
    const char *help;
    char letter;          /* Its short form, if any. */
    const char *fallback; /* The default, as a user would write it. Without one the field is 0. */
    const char *implied;  /* Makes the value optional: a bare --name means --name=IMPLIED. */
    double min, max;      /* For numbers. A max of 0 sets no limit. */
    bool required;
    const char *writes; /* For text that names an output: its format, as in extension.h. */
    bool is_hidden;     /* For a campaign's jobs, and in no help. */
} lp_option;

/* The first five fields. Name the rest after it: {LP_OPTION(...), .fallback = "10"}. */
#define LP_OPTION(option_name, option_type, owner, field, value_name, help_text) \
    .name = (option_name), .type = LP_OPTION_##option_type, .offset = offsetof(owner, field), \
    .value = (value_name), .help = (help_text)

/* The options and operands that commands share. */
enum lp_takes {
    LP_TAKES_MACHINE = 1 << 0,     /* -c, --set */
    LP_TAKES_SCENARIOS = 1 << 1,   /* -s */
    LP_TAKES_THREADS = 1 << 2,     /* -j */
    LP_TAKES_REGION = 1 << 3,      /* --skip, --start-at, --warmup, --count */
    LP_TAKES_INPUT = 1 << 4,       /* A first operand INPUT, and --from */
    LP_TAKES_PROGRAM = 1 << 5,     /* -- PROGRAM [ARG...]; with INPUT, either of the two */
    LP_TAKES_FORMAT = 1 << 6,      /* --format */
    LP_TAKES_OUTPUT = 1 << 7,      /* -o */
    LP_NEEDS_OUTPUT = 1 << 8,      /* -o, which must be given */
    LP_MAY_LACK_WORKLOAD = 1 << 9, /* Neither INPUT nor PROGRAM need be given. */
    LP_MAKES_PAGE = 1 << 10,       /* -o FILE.html gets a page. */
    LP_MAKES_FOLDER = 1 << 11,     /* With LP_NEEDS_OUTPUT: -o names a folder. */
    LP_RUNS_PROGRAMS = 1 << 12,    /* --repeatable, --stop. A PROGRAM with a region implies it. */
    LP_QUOTES_SOURCE = 1 << 13,    /* --source */
    LP_TAKES_VERIFY = 1 << 14,     /* --verify */
    LP_TAKES_QUICK = 1 << 15,      /* --quick */
    LP_SAMPLES = 1 << 16,          /* --exact, --sample-size */
    LP_TAKES_SAMPLE = 1 << 17,     /* --sample */
    LP_TAKES_MODEL = LP_TAKES_MACHINE | LP_TAKES_SCENARIOS | LP_TAKES_THREADS,
    LP_TAKES_WORKLOAD = LP_TAKES_INPUT | LP_TAKES_PROGRAM,
    LP_TAKES_REPORT = LP_TAKES_FORMAT | LP_TAKES_OUTPUT
};

/* The headings of `longpole help`. */
typedef enum {
    LP_TOPIC_ASK,
    LP_TOPIC_EXPLAIN,
    LP_TOPIC_FILES,
    LP_TOPIC_STUDIES,
    LP_TOPIC_TOOLS,
    LP_TOPIC_COUNT
} lp_topic;

typedef struct {
    const char *name;
    lp_topic topic;
    const char *summary;     /* One short line in lower case. */
    const char *description; /* Paragraphs, each on one line: help wraps them. May be NULL. */
    const char *examples;    /* One command to a line. May be NULL. */
    unsigned takes;          /* lp_takes */
    const char *operands;    /* Those after INPUT, as help shows them: "[QUERY]". May be NULL. */
    size_t min_operands, max_operands;
    const lp_option *options; /* May be NULL. */
    /* Of its own struct, which holds its options and then what it finds. It starts zeroed. */
    size_t size;

    /* Each but `run` may be NULL. `check` comes before any output is claimed or opened. */
    lp_status (*check)(lp_call *call, lp_error *err);
    lp_status (*run)(lp_call *call, lp_error *err);
    /* What it found, as a new value or table. The table is its CSV, and its rows are the JSON too
     * if `json` gives NULL. */
    json_t *(*json)(const lp_call *call);
    lp_table *(*table)(const lp_call *call);
    void (*release)(void *own); /* Even if it failed, or never ran. */
} lp_command;

#define COMMAND(name) extern const lp_command lp_##name##_command;
#include "engine/commands/commands.def"
#undef COMMAND

/* False where -o names a product, such as a recording, and any report goes to a stream. */
static inline bool lp_output_is_report(const lp_command *command)
{
    return !(command->takes & LP_NEEDS_OUTPUT) || command->takes & LP_MAKES_PAGE;
}
#endif
