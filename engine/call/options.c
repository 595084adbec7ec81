#include "engine/call/options.h"
#include "base/number.h"
#include <string.h>
#include <strings.h>

enum { MAX_THREADS = 1024 };

#define SHARED(name, type, field, value, help) LP_OPTION(name, type, lp_call, field, value, help)

static const char machine_heading[] = "Machine and scenarios";
static const char region_heading[] = "Region (applied in this order; N takes k, M and G)";
static const char program_heading[] = "Parts of a program";
static const char running_heading[] = "How a program runs";
static const char files_heading[] = "Input and output";

static const struct {
    unsigned takes;
    const char *heading;
    lp_option option;
} shared_options[] = {
    {LP_TAKES_MACHINE,
     machine_heading,
     {SHARED("core", TEXT, machine, "NAME|FILE",
             "the machine to model: a shipped one, host for this computer, a file, or that of a "
             "recording (default: a recording's own, or else " LP_DEFAULT_MACHINE ")"),
      .letter = 'c'}},
    {LP_TAKES_MACHINE,
     machine_heading,
     {SHARED("set", LIST, settings, "SECTION.KEY=VALUE", "change one of its parameters")}},
    {LP_TAKES_MACHINE,
     machine_heading,
     {SHARED("allow-plugins", FLAG, allow_plugins, NULL, "let files name plug-ins to load")}},
    {LP_TAKES_INPUT | LP_TAKES_MACHINE | LP_TAKES_THREADS,
     machine_heading,
     {SHARED("any-baseline", FLAG, any_baseline, NULL,
             "answer even if the machine's cycles are far from those that a trace recorded")}},
    {LP_TAKES_SCENARIOS,
     machine_heading,
     {SHARED("scenarios", TEXT, scenarios, "NAME|FILE.ini",
             "the questions to answer (default: the usual ones)"),
      .letter = 's'}},
    {LP_TAKES_VERIFY,
     machine_heading,
     {SHARED("verify", TEXT, verify, "all|top:N",
             "simulate the scenarios too, and give the graph's error"),
      .implied = "all"}},
    {LP_TAKES_QUICK,
     machine_heading,
     {SHARED("quick", FLAG, quick, NULL,
             "give the same cycles sooner, by tracing no critical path that the answer can do "
             "without")}},
    {LP_TAKES_THREADS,
     machine_heading,
     {SHARED("jobs", COUNT, threads, "THREADS", "threads to use (default: one per processor)"),
      .letter = 'j', .min = 1, .max = MAX_THREADS}},
    {LP_TAKES_REGION,
     region_heading,
     {SHARED("skip", COUNT, region.skip, "N", "pass over the first N instructions")}},
    {LP_TAKES_REGION,
     region_heading,
     {SHARED("start-at", TEXT, region.start_at, "FUNCTION", "go on to this function's entry")}},
    {LP_TAKES_REGION,
     region_heading,
     {SHARED("warmup", COUNT, region.warmup, "N",
             "only train caches and predictors on the next N; 0 starts them empty")}},
    {LP_TAKES_REGION,
     region_heading,
     {SHARED("count", COUNT, region.count, "N",
             "measure the next N, with no sampling; the program is then stopped or runs on"),
      .min = 1}},
    {LP_SAMPLES,
     region_heading,
     {SHARED("exact", FLAG, exact, NULL,
             "model every instruction of a long run, and not a sample")}},
    {LP_SAMPLES,
     region_heading,
     {SHARED("sample-size", COUNT, sample_size, "N",
             "model about N instructions of a run that has over five times as many (default 4M)"),
      .min = LP_LEAST_SAMPLE, .max = LP_LARGEST_SAMPLE}},
    {LP_TAKES_SAMPLE,
     region_heading,
     {SHARED("sample", TEXT, sample, "DIR",
             "model only the regions that `longpole sample` chose")}},
    {LP_TAKES_REGION | LP_TAKES_PROGRAM,
     program_heading,
     {SHARED(
         "thread", TEXT, region.thread, "N|NAME",
         "measure this thread; 0 is the main one (default: all, or the first to reach a region)")}},
    {LP_TAKES_REGION | LP_TAKES_PROGRAM,
     program_heading,
     {SHARED("only", TEXT, region.only, "FUNCTION", "measure each call of it, callees included")}},
    {LP_TAKES_REGION | LP_TAKES_PROGRAM,
     program_heading,
     {SHARED("markers", CHOICE, region.markers, "auto|on|off",
             "measure only between the markers of <longpole/region.h>")}},
    {LP_RUNS_PROGRAMS,
     running_heading,
     {SHARED("repeatable", FLAG, repeatable, NULL,
             "fix its random bytes, date and PID, for the same cycles on every run")}},
    {LP_TAKES_REGION | LP_TAKES_PROGRAM,
     running_heading,
     {SHARED("variant", COUNT, variant, "N",
             "with --repeatable: other fixed bytes and PID, for runs side by side"),
      .max = UINT32_MAX}},
    {LP_RUNS_PROGRAMS,
     running_heading,
     {SHARED("stop", FLAG, stop, NULL,
             "end it at --count, even if that cuts its files or its output short")}},
    {LP_TAKES_INPUT,
     files_heading,
     {SHARED("from", TEXT, from, "FORMAT", "INPUT's format (default: recognized by content)")}},
    {LP_QUOTES_SOURCE,
     files_heading,
     {SHARED("source", LIST, sources, "DIR",
             "quote source under DIR, even if a recording does not show it to be its own")}},
    {LP_TAKES_FORMAT,
     files_heading,
     {SHARED("format", CHOICE, format, "table|json|csv", "how to write the report"),
      .fallback = "table"}},
    {LP_TAKES_OUTPUT,
     files_heading,
     {SHARED("output", TEXT, output, "FILE", "write the report to FILE"), .letter = 'o'}},
    {LP_TAKES_OUTPUT,
     files_heading,
     {SHARED("private", FLAG, is_private, NULL, "for its owner alone"), .is_hidden = true}},
    {LP_TAKES_OUTPUT,
     files_heading,
     {SHARED("failure", TEXT, failure, "FILE", "write why it failed to FILE"), .is_hidden = true}},
    {LP_NEEDS_OUTPUT,
     files_heading,
     {SHARED("output", TEXT, output, "FILE", "where to write"), .letter = 'o', .required = true}},
    {LP_MAKES_FOLDER,
     files_heading,
     {SHARED("output", TEXT, output, "DIR", "the folder to write"), .letter = 'o',
      .required = true}},
    {~0U, files_heading, {SHARED("help", FLAG, wants_help, NULL, "show this help"), .letter = 'h'}},
};

lp_option_list lp_all_command_options(const lp_command *command)
{
    static const char own_heading[] = "Options";
    lp_option_list list = {0};
    for (const lp_option *option = command->options; option && option->name; option++)
        LP_PUSH(list, (lp_listed_option){option, own_heading, false});
    unsigned takes = command->takes;
    if (takes & LP_TAKES_REGION && takes & LP_TAKES_PROGRAM) takes |= LP_RUNS_PROGRAMS;
    if (takes & LP_NEEDS_OUTPUT) takes &= ~(unsigned)LP_TAKES_OUTPUT;
    if (takes & LP_MAKES_FOLDER) takes &= ~(unsigned)LP_NEEDS_OUTPUT;
    for (size_t i = 0; i < LP_COUNT_OF(shared_options); i++)
        if (!(shared_options[i].takes & ~takes) || shared_options[i].takes == ~0U)
            LP_PUSH(list,
                    (lp_listed_option){&shared_options[i].option, shared_options[i].heading, true});
    return list;
}

lp_option_list lp_command_options(const lp_command *command)
{
    lp_option_list list = lp_all_command_options(command);
    size_t shown = 0;
    for (size_t i = 0; i < list.count; i++)
        if (!list.items[i].option->is_hidden) list.items[shown++] = list.items[i];
    list.count = shown;
    return list;
}

static bool parse_choice(const char *choices, const char *text, unsigned *position)
{
    for (*position = 0; *choices; ++*position) {
        size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncasecmp(text, choices, length) == 0) return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

bool lp_option_offers(const lp_option *option, const char *word)
{
    const char *colon = strchr(word, ':');
    char *choice = colon ? lp_format("%.*s:N", (int)(colon - word), word) : lp_strdup(word);
    unsigned position;
    bool offered = parse_choice(option->value, choice, &position);
    free(choice);
    return offered;
}

/* Returns what the value should have been, or NULL when it is good. */
static const char *parse_number(lp_option_type type, const char *text, uint64_t *count,
                                double *number)
{
    static const lp_unit time_units[] = {{"", 1},     {"s", 1},    {"ms", 1e-3},
                                         {"min", 60}, {"h", 3600}, {0}};
    if (type == LP_OPTION_COUNT) {
        if (!lp_parse_count(text, count)) return "a whole number, such as 5000, 5k or 2M";
        *number = (double)*count;
        return NULL;
    }
    if (type == LP_OPTION_REAL && !lp_parse_real(text, number)) return "a number";
    if (type == LP_OPTION_SHARE && (!lp_parse_share(text, number) || *number > 1))
        return "a share from 0% to 100%, such as 90% or 0.9";
    if (type == LP_OPTION_SECONDS && !lp_parse_quantity(text, time_units, number))
        return "a time, such as 500ms, 10s or 5min";
    return NULL;
}

static lp_status store_number(const lp_option *option, const char *text, void *field, lp_error *err)
{
    double number = 0;
    uint64_t count = 0;
    const char *wanted = parse_number(option->type, text, &count, &number);
    const char *doubt = wanted ? lp_number_doubt(text) : NULL;
    if (wanted)
        return lp_fail(err, LP_BAD_USAGE, "--%s takes %s, not '%s'%s%s", option->name, wanted, text,
                       doubt ? "; " : "", doubt ? doubt : "");
    if (number < option->min)
        return lp_fail(err, LP_BAD_USAGE, "--%s %s is too small; use at least %.15g", option->name,
                       text, option->min);
    if (option->max != 0 && number > option->max)
        return lp_fail(err, LP_BAD_USAGE, "--%s %s is too large; use at most %.15g", option->name,
                       text, option->max);
    if (option->type == LP_OPTION_COUNT)
        *(uint64_t *)field = count;
    else
        *(double *)field = number;
    return LP_OK;
}

void *lp_option_field(const lp_call *call, const lp_listed_option *listed)
{
    return (char *)(listed->shared ? (void *)call : call->own) + listed->option->offset;
}

lp_status lp_option_store(lp_call *call, const lp_listed_option *listed, const char *text,
                          lp_error *err)
{
    const lp_option *option = listed->option;
    void *field = lp_option_field(call, listed);
    switch (option->type) {
    case LP_OPTION_FLAG: *(bool *)field = true; return LP_OK;
    case LP_OPTION_TEXT: *(const char **)field = text; return LP_OK;
    case LP_OPTION_LIST: LP_PUSH(*(lp_words *)field, text); return LP_OK;
    case LP_OPTION_CHOICE:
        if (!lp_option_offers(option, text))
            return lp_fail(err, LP_BAD_USAGE, "--%s takes one of %s, not '%s'", option->name,
                           option->value, text);
        parse_choice(option->value, text, field);
        return LP_OK;
    default: return store_number(option, text, field, err);
    }
}
