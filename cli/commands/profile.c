/* longpole profile: where a running simulator's time goes, and whether it has hung. */
#include "cli/profile/profile.h"
#include "base/number.h"
#include "cli/destination.h"
#include "cli/extension.h"
#include "cli/html/page.h"
#include "cli/interrupt.h"
#include "tracer/host/profile_file.h"
#include "tracer/host/sampler.h"
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define TEXT_OF(number) #number
#define DEFAULT(constant) .fallback = TEXT_OF(constant)
enum { SIGNALLED = 128, MAX_RATE = 10000, MAX_STACK_BYTES = 64000 };

typedef struct {
    lp_profile_request request;
    lp_view view;
    uint64_t pid;
    lp_words watch, only, exclude, hide;
    const char *signal, *folded, *components, *before;
    bool flat, ignore_spins;
    double least_share;
} profile_options;

#define OPTION(name, type, field, ...) LP_OPTION(name, type, profile_options, field, __VA_ARGS__)
static const lp_option options[] = {
    {OPTION("pid", COUNT, pid, "PID", "attach to a process of yours"), .letter = 'p', .min = 1,
     .max = INT32_MAX},
    {OPTION("cgroup", TEXT, request.cgroup, "DIR",
            "start the command in this cgroup; alone, attach to all in it")},
    {OPTION("duration", SECONDS, request.duration_seconds, "TIME", "stop after this long")},
    {OPTION("stop", FLAG, request.stop, NULL,
            "end the command then, even if it is writing a file")},
    {OPTION("rate", COUNT, request.sampling.rate, "N", "samples for each second of CPU time"),
     DEFAULT(LP_DEFAULT_RATE), .min = 1, .max = MAX_RATE},
    {OPTION("frame-pointers", FLAG, request.sampling.frame_pointers, NULL,
            "unwind by frame pointer, not by DWARF")},
    {OPTION("stack-bytes", COUNT, request.sampling.stack_bytes, "N",
            "stack copied with each sample"),
     DEFAULT(LP_DEFAULT_STACK_BYTES), .min = 256, .max = MAX_STACK_BYTES},
    {OPTION("no-inlined", FLAG, request.without_inlined, NULL, "leave out inlined functions")},
    {OPTION("watch", LIST, watch, "PATTERN",
            "raise an alarm when the samples stay under this function")},
    {OPTION("threshold", SHARE, request.watch.threshold, "SHARE",
            "the share of the samples that raises an alarm"),
     DEFAULT(LP_DEFAULT_THRESHOLD), .min = 0.01},
    {OPTION("for", SECONDS, request.watch.seconds, "TIME", "how long that must last"),
     DEFAULT(LP_DEFAULT_WATCH_SECONDS), .min = 0.1},
    {OPTION("allow-spin", FLAG, ignore_spins, NULL, "raise no alarm for busy-waiting")},
    {OPTION("signal", TEXT, signal, "NAME", "on an alarm, send this signal to the process")},
    {OPTION("action", TEXT, request.action, "COMMAND",
            "on an alarm, run this in sh, with $LONGPOLE_PID")},
    {OPTION("flat", FLAG, flat, NULL, "one row for each function, not a tree")},
    {OPTION("depth", COUNT, view.depth, "N", "show N levels of calls"), .min = 1},
    {OPTION("root", TEXT, view.root, "PATTERN", "start the stacks at this function")},
    {OPTION("only", LIST, only, "PATTERN", "keep the stacks that pass through it")},
    {OPTION("exclude", LIST, exclude, "PATTERN", "drop the stacks that pass through it")},
    {OPTION("hide", LIST, hide, "PATTERN", "count this function as part of its caller")},
    {OPTION("components", TEXT, components, "gem5|longpole|FILE.ini",
            "group functions into components")},
    {OPTION("diff", TEXT, before, "FILE", "compare with this earlier saved profile")},
    {OPTION("min-share", SHARE, least_share, "SHARE",
            "leave out smaller rows (default: 0.5% in a table)")},
    {OPTION("folded", TEXT, folded, "FILE", "also write folded stacks"), .writes = "folded"},
    {0}};
#define LEAST_SHARE_FOR_A_PERSON 0.005
#define TOLERABLE_INCOMPLETE_SHARE 0.2

typedef struct {
    lp_report report; /* On a standard stream, beside the files. */
    lp_report saved;  /* -o, as JSON, CSV or a page. */
    lp_output *folded;
    lp_run_ending ending;
} profile_outputs;

static lp_patterns as_patterns(lp_words words)
{
    return (lp_patterns){words.items, words.count, words.capacity};
}

static lp_status parse_signal(const char *text, int *number, lp_error *err)
{
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    uint64_t given = 0;
    lp_parse_count(text, &given);
    for (*number = 1; *number < NSIG; ++*number) {
        const char *known = sigabbrev_np(*number);
        if (given == (uint64_t)*number || (known && strcasecmp(known, name) == 0)) return LP_OK;
    }
    return lp_fail(err, LP_BAD_USAGE, "--signal takes a name such as USR1, or a number, not '%s'",
                   text);
}

static lp_status prepare(const lp_call *call, profile_options *chosen, lp_error *err)
{
    bool cgroup_alone = chosen->request.cgroup && !call->program;
    if (call->operands.count + !!call->program + !!chosen->pid + cgroup_alone != 1)
        return lp_fail(err, LP_BAD_USAGE,
                       "profile needs one of -- COMMAND [ARG...], --pid PID, "
                       "--cgroup DIR and a saved profile");
    chosen->view.only = as_patterns(chosen->only);
    chosen->view.exclude = as_patterns(chosen->exclude);
    chosen->view.hide = as_patterns(chosen->hide);
    lp_status status =
        chosen->signal ? parse_signal(chosen->signal, &chosen->request.signal, err) : LP_OK;
    if (status == LP_OK && chosen->components)
        status = lp_components_load(chosen->components, &chosen->view.components, err);
    return status;
}

static lp_status open_outputs(const lp_call *call, profile_outputs *outputs, lp_error *err)
{
    const char *folded = ((const profile_options *)call->options)->folded;
    const char *path = lp_is_standard_output(call->output) ? NULL : call->output;
    lp_status status =
        folded ? lp_call_open_output(call, folded, LP_OUTPUT_UNNAMED, &outputs->folded, err)
               : LP_OK;
    if (status != LP_OK) return status;
    if (path) status = lp_report_open(call, &outputs->saved, err);
    if (status != LP_OK || (folded && lp_is_standard_output(folded))) return status;
    if (!path) return lp_report_open(call, &outputs->report, err);
    return lp_report_open_stream(call, lp_is_page_name(path) ? call->format : LP_FORMAT_TABLE,
                                 &outputs->report, err);
}

static lp_status close_files(profile_outputs *outputs, lp_status status, lp_error *err)
{
    /* If one cannot take its name, the other is still worth having. */
    lp_status folded = outputs->folded ? lp_output_finish(outputs->folded, status, err) : status;
    status = lp_report_close(&outputs->saved, status, err);
    return status == LP_OK ? folded : status;
}

static void warn_of_alarm(void *context, const lp_alarm *alarm)
{
    const profile_options *chosen = context;
    char *text = lp_alarm_text(alarm);
    lp_warn("%s%s%s", text, chosen->signal ? "; it is sent the signal " : "",
            chosen->signal ? chosen->signal : "");
    free(text);
}

static void pass_notice_on(void *context, const char *text)
{
    (void)context;
    lp_note("%s", text);
}

static void warn_of_gaps(const lp_profile *profile, const lp_sampling *sampling)
{
    const lp_profile_facts *facts = &profile->facts;
    uint64_t samples = lp_profile_samples(profile);
    if (!samples) lp_warn("no samples: the target spent too little time in user code");
    if (facts->lost)
        lp_warn("%s samples were lost; lower --rate or --stack-bytes",
                lp_grouped_text(facts->lost).text);
    if ((double)facts->incomplete > TOLERABLE_INCOMPLETE_SHARE * (double)samples)
        lp_warn("%s stacks lack their outermost callers; %s",
                lp_grouped_text(facts->incomplete).text,
                sampling->frame_pointers ? "build with -fno-omit-frame-pointer"
                                         : "unless the code is generated, raise --stack-bytes");
}

static lp_status sample(lp_call *call, bool data_on_standard_output, lp_profile **out,
                        lp_error *err)
{
    profile_options *chosen = call->options;
    lp_profile_request *request = &chosen->request;
    request->argv = call->program;
    request->pid = (pid_t)chosen->pid;
    request->output = data_on_standard_output ? STDERR_FILENO : 0;
    request->watch.patterns = as_patterns(chosen->watch);
    request->watch.busy_waiting = !chosen->ignore_spins;
    request->on_alarm = warn_of_alarm;
    request->on_notice = pass_notice_on;
    request->context = chosen;
    request->interrupt = lp_catch_interrupt();
    lp_status status = lp_profile_run(request, out, err);
    if (status != LP_OK) return status;
    const lp_profile_facts *facts = &(*out)->facts;
    warn_of_gaps(*out, &request->sampling);
    if (facts->exited)
        call->exit_status = facts->exit_status;
    else if (facts->interrupted && call->program)
        call->exit_status = SIGNALLED + *request->interrupt;
    return LP_OK;
}

/* It is unknown for a process that was attached to. */
static lp_run_ending ending_of(const lp_profile_facts *facts)
{
    if (!facts->exited && !facts->stopped) return (lp_run_ending){0};
    lp_run_ending ending = lp_ending_of(&(lp_source_facts){.format = "program",
                                                           .exited = facts->exited,
                                                           .exit_status = facts->exit_status,
                                                           .ran_on = facts->ran_on,
                                                           .interrupted = facts->interrupted});
    if (facts->stopped) ending.kind = LP_STOPPED;
    return ending;
}

static void apply_view(lp_profile **profile, const lp_view *view)
{
    lp_profile *shown = lp_profile_view(*profile, view);
    if (lp_profile_samples(*profile) && !lp_profile_samples(shown))
        lp_warn("no stack of %s passes --root, --only and --exclude; --flat lists its functions",
                shown->command);
    lp_profile_free(*profile);
    *profile = shown;
}

static void show(const lp_call *call, lp_report *report, const lp_profile *profile,
                 const lp_profile *before)
{
    const profile_options *chosen = call->options;
    double least = chosen->least_share;
    if (report->format == LP_FORMAT_TABLE && !lp_call_has(call, "min-share"))
        least = LEAST_SHARE_FOR_A_PERSON;
    if (before) lp_report_profile_facts(report, before);
    lp_report_profile_facts(report, profile);
    if (before)
        lp_report_table(report, lp_profile_change_table(before, profile, least));
    else if (chosen->flat)
        lp_report_table(report, lp_profile_flat_table(profile, least));
    else if (report->format == LP_FORMAT_JSON)
        lp_report_json(report, lp_profile_json(profile));
    else
        lp_report_table(report, lp_profile_tree_table(profile, least));
}

static void write_files(const lp_call *call, profile_outputs *outputs, const lp_profile *profile,
                        const lp_profile *before)
{
    if (outputs->folded) lp_profile_write_folded(profile, lp_output_file(outputs->folded));
    if (outputs->saved.file && lp_is_page_name(call->output)) {
        json_t *data = lp_profile_json(profile);
        if (before) json_object_set_new(data, "before", lp_profile_json(before));
        lp_report_page(&outputs->saved, "profile", profile->command, data);
    } else if (outputs->saved.file) {
        show(call, &outputs->saved, profile, before);
    }
}

static lp_status run(lp_call *call, lp_error *err)
{
    profile_options *chosen = call->options;
    profile_outputs outputs = {0};
    lp_profile *profile = NULL, *before = NULL;
    lp_status status;
    if ((status = prepare(call, chosen, err)) != LP_OK) goto done;
    if (chosen->before && (status = lp_profile_load(chosen->before, &before, err)) != LP_OK)
        goto done;
    if ((status = open_outputs(call, &outputs, err)) != LP_OK) goto done;
    bool data_on_standard_output = !outputs.report.file || outputs.report.format != LP_FORMAT_TABLE;
    status = call->operands.count ? lp_profile_load(call->operands.items[0], &profile, err)
                                  : sample(call, data_on_standard_output, &profile, err);
    if (status != LP_OK) goto done;
    outputs.ending = ending_of(&profile->facts);
    outputs.report.ending = outputs.saved.ending = &outputs.ending;
    apply_view(&profile, &chosen->view);
    if (before) apply_view(&before, &chosen->view);
    write_files(call, &outputs, profile, before);
done:
    /* Files first: a reader such as head may end us while we print. */
    status = close_files(&outputs, status, err);
    if (status == LP_OK && outputs.report.file) show(call, &outputs.report, profile, before);
    lp_profile_free(profile);
    lp_profile_free(before);
    lp_components_free(&chosen->view.components);
    return lp_report_close(&outputs.report, status, err);
}

/* Beside a page, --format is that of the report on the stream. */
static const char *output_format(const lp_call *call)
{
    if (lp_is_page_name(call->output)) return "html";
    return lp_report_format_name(call->format);
}

const lp_command lp_profile_command = {
    .name = "profile",
    .topic = LP_TOPIC_TOOLS,
    .summary = "sample a running simulator's call stacks, and watch it for hangs",
    .description =
        "Samples a command or a running process, with its threads and children, and shows the call "
        "tree. -o FILE.json saves the profile, and -o FILE.html makes a page with a flame graph. "
        "Name a SAVED profile, or folded stacks, to see it in other ways.\n"
        "A PATTERN is a function's name or a glob. The command's exit status is passed on, and "
        "Ctrl-C keeps the profile so far.",
    .examples = "longpole profile -o run.json -- gem5.opt config.py\n"
                "longpole profile run.json --components gem5 -o run.html\n"
                "longpole profile --pid 4242 --watch 'Sequencer::*' --for 1min --signal USR1\n"
                "longpole profile after.json --diff before.json",
    .takes = LP_TAKES_PROGRAM | LP_MAY_LACK_WORKLOAD | LP_TAKES_REPORT | LP_MAKES_PAGE,
    .operands = "[SAVED]",
    .max_operands = 1,
    .options = options,
    .options_size = sizeof(profile_options),
    .output_format = output_format,
    .run = run};
