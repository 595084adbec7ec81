/* cli/command.h: a command as data. Parsing and help both come from this one description.
 * To add a command, define `const lp_command lp_NAME_command` in cli/commands/NAME.c, and add its
 * line to cli/commands.def. */
#ifndef LP_CLI_COMMAND_H
#define LP_CLI_COMMAND_H
#include "base/alloc.h"
#include "mfir/schema/source.h"
#include <stdbool.h>
#include <stddef.h>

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
    const char *writes; /* For text that names an output: its format, as in cli/extension.h. */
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
    LP_TAKES_MODEL = LP_TAKES_MACHINE | LP_TAKES_SCENARIOS | LP_TAKES_THREADS,
    LP_TAKES_WORKLOAD = LP_TAKES_INPUT | LP_TAKES_PROGRAM,
    LP_TAKES_REPORT = LP_TAKES_FORMAT | LP_TAKES_OUTPUT
};

typedef enum { LP_FORMAT_TABLE, LP_FORMAT_JSON, LP_FORMAT_CSV } lp_report_format;

typedef struct lp_command lp_command;
typedef struct lp_claims lp_claims;

/* One parsed command line. Its strings are those of argv. */
typedef struct {
    const lp_command *command;
    void *options; /* The command's own: a struct of `options_size` bytes. */

    const char *machine; /* See lp_call_baseline(). */
    lp_words settings;
    bool allow_plugins;
    const char *scenarios; /* NULL for the shipped set of usual questions. */
    uint64_t threads;      /* Never 0. */
    lp_region region;
    const char *input; /* NULL when a program was given. */
    const char *from;
    lp_words sources; /* Folders. */
    char **program;   /* Ends with NULL; NULL when an input was given. */
    bool repeatable, stop;
    uint64_t variant;
    lp_report_format format;
    const char *output; /* NULL without -o. */
    bool is_private;    /* Only the owner may read its outputs. */
    lp_claims *claims;  /* See cli/destination.h. */
    lp_words operands;  /* Those after INPUT. */

    bool has_dashes; /* It had a --, though the command takes no program. */
    bool wants_help;
    lp_words given;  /* See lp_call_has(). */
    int exit_status; /* A command that returns LP_OK may set Longpole's own. */
} lp_call;

/* The headings of `longpole help`. */
typedef enum {
    LP_TOPIC_ASK,
    LP_TOPIC_EXPLAIN,
    LP_TOPIC_FILES,
    LP_TOPIC_STUDIES,
    LP_TOPIC_TOOLS,
    LP_TOPIC_COUNT
} lp_topic;

struct lp_command {
    const char *name;
    lp_topic topic;
    const char *summary;     /* One short line in lower case. */
    const char *description; /* Paragraphs, each on one line: help wraps them. May be NULL. */
    const char *examples;    /* One command to a line. May be NULL. */
    unsigned takes;          /* lp_takes */
    const char *operands;    /* Those after INPUT, as help shows them: "[QUERY]". May be NULL. */
    size_t min_operands, max_operands;
    const lp_option *options; /* May be NULL. */
    size_t options_size;
    /* For an -o that is neither a report nor a recording; see lp_call_output_format(). */
    const char *(*output_format)(const lp_call *call);
    /* The message of a failure is printed for it. LP_BAD_USAGE exits with 2, the others with 1. */
    lp_status (*run)(lp_call *call, lp_error *err);
};

#define COMMAND(name) extern const lp_command lp_##name##_command;
#include "cli/commands.def"
#undef COMMAND
extern const lp_command *const lp_commands[]; /* Ends with NULL. */

/* False where -o names a product, such as a recording, and any report goes to a stream. */
static inline bool lp_output_is_report(const lp_command *command)
{
    return !(command->takes & LP_NEEDS_OUTPUT) || command->takes & LP_MAKES_PAGE;
}

/* Fails with the nearest name when there is no such command. */
lp_status lp_command_find(const char *name, const lp_command **out, lp_error *err);

/* Parses the words after the command's name. Free the call even after a failure. */
lp_status lp_call_parse(const lp_command *command, char **words, lp_call *call, lp_error *err);
void lp_call_free(lp_call *call);
/* Whether the user wrote this option, by its long name without dashes. */
bool lp_call_has(const lp_call *call, const char *option);
bool lp_call_has_region(const lp_call *call); /* Whether it leaves out any instruction. */
#endif
