/* longpole profile: where a running simulator's time goes, and whether it has hung. */
#include "base/number.h"
#include "engine/call/destination.h"
#include "engine/call/extension.h"
#include "engine/commands/tools.h"
#include "tracer/host/profile_file.h"
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define TEXT_OF(number) #number
#define DEFAULT(constant) .fallback = TEXT_OF(constant)
enum { SIGNALLED = 128, MAX_RATE = 10000, MAX_STACK_BYTES = 64000 };

#define OPTION(name, type, field, ...) LP_OPTION(name, type, lp_profile_work, field, __VA_ARGS__)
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
    {OPTION("diff", TEXT, earlier, "FILE", "compare with this earlier saved profile")},
    {OPTION("min-share", SHARE, least_share, "SHARE",
            "leave out smaller rows (default: 0.5% in a table)")},
    {OPTION("folded", TEXT, folded, "FILE", "also write folded stacks"), .writes = "folded"},
    {0}};
#define LEAST_SHARE_FOR_A_PERSON 0.005
#define TOLERABLE_INCOMPLETE_SHARE 0.2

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

/* With -o, the command line gives a report on a stream too. Beside a page, --format is that one's.
 * Folded stacks on standard output leave room for no report there. */
static void choose_formats(lp_call *call)
{
    lp_profile_work *own = call->own;
    const bool is_saved = !lp_is_standard_output(call->output);
    const bool has_stream = call->client && !(own->folded && lp_is_standard_output(own->folded));
    own->beside = has_stream && is_saved ? LP_FORMAT_TABLE : LP_FORMAT_NONE;
    if (call->client && is_saved && lp_is_page_name(call->output)) {
        if (has_stream && call->format != LP_FORMAT_PAGE) own->beside = call->format;
        call->format = LP_FORMAT_PAGE;
    }
    if (call->client && !has_stream && !is_saved) call->format = LP_FORMAT_NONE;
}

static lp_status check(lp_call *call, lp_error *err)
{
    lp_profile_work *chosen = call->own;
    choose_formats(call);
    bool cgroup_alone = chosen->request.cgroup && !call->program;
    if (call->operands.count + !!call->program + !!chosen->pid + cgroup_alone != 1)
        return lp_fail(err, LP_BAD_USAGE,
                       "profile needs one of -- COMMAND [ARG...], --pid PID, "
                       "--cgroup DIR and a saved profile");
    chosen->view.only = as_patterns(chosen->only);
    chosen->view.exclude = as_patterns(chosen->exclude);
    chosen->view.hide = as_patterns(chosen->hide);
    return chosen->signal ? parse_signal(chosen->signal, &chosen->request.signal, err) : LP_OK;
}

static void warn_of_alarm(void *context, const lp_alarm *alarm)
{
    lp_call *call = context;
    const lp_profile_work *chosen = call->own;
    char *text = lp_alarm_text(alarm);
    lp_call_warn(call, "%s%s%s", text, chosen->signal ? "; it is sent the signal " : "",
                 chosen->signal ? chosen->signal : "");
    free(text);
}

static void pass_notice_on(void *context, const char *text)
{
    lp_call_note(context, "%s", text);
}

static void warn_of_gaps(lp_call *call, const lp_profile *profile, const lp_sampling *sampling)
{
    const lp_profile_facts *facts = &profile->facts;
    uint64_t samples = lp_profile_samples(profile);
    if (!samples) lp_call_warn(call, "no samples: the target spent too little time in user code");
    if (facts->lost)
        lp_call_warn(call, "%s samples were lost; lower --rate or --stack-bytes",
                     lp_grouped_text(facts->lost).text);
    if ((double)facts->incomplete > TOLERABLE_INCOMPLETE_SHARE * (double)samples)
        lp_call_warn(call, "%s stacks lack their outermost callers; %s",
                     lp_grouped_text(facts->incomplete).text,
                     sampling->frame_pointers
                         ? "build with -fno-omit-frame-pointer"
                         : "unless the code is generated, raise --stack-bytes");
}

static lp_status sample(lp_call *call, bool data_on_standard_output, lp_profile **out,
                        lp_error *err)
{
    lp_profile_work *chosen = call->own;
    lp_profile_request *request = &chosen->request;
    request->argv = call->program;
    request->pid = (pid_t)chosen->pid;
    request->output = data_on_standard_output ? STDERR_FILENO : 0;
    request->watch.patterns = as_patterns(chosen->watch);
    request->watch.busy_waiting = !chosen->ignore_spins;
    request->on_alarm = warn_of_alarm;
    request->on_notice = pass_notice_on;
    request->context = call;
    request->interrupt = lp_call_interrupt(call);
    lp_status status = lp_profile_run(request, out, err);
    if (status != LP_OK) return status;
    const lp_profile_facts *facts = &(*out)->facts;
    warn_of_gaps(call, *out, &request->sampling);
    if (facts->exited)
        call->result.exit_status = facts->exit_status;
    else if (facts->interrupted && call->program)
        call->result.exit_status = SIGNALLED + *request->interrupt;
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

static void apply_view(lp_call *call, lp_profile **profile, const lp_view *view)
{
    lp_profile *shown = lp_profile_view(*profile, view);
    if (lp_profile_samples(*profile) && !lp_profile_samples(shown))
        lp_call_warn(
            call, "no stack of %s passes --root, --only and --exclude; --flat lists its functions",
            shown->command);
    lp_profile_free(*profile);
    *profile = shown;
}

static bool has_data_on_standard_output(const lp_call *call)
{
    const lp_profile_work *own = call->own;
    if (own->folded && lp_is_standard_output(own->folded)) return true;
    return call->workload.program.output_to_stderr || own->beside == LP_FORMAT_JSON ||
           own->beside == LP_FORMAT_CSV;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_profile_work *own = call->own;
    lp_status status =
        own->components ? lp_components_load(own->components, &own->view.components, err) : LP_OK;
    if (status == LP_OK && own->earlier) status = lp_profile_load(own->earlier, &own->before, err);
    if (status == LP_OK && own->folded)
        status = lp_call_open_output(call, own->folded, LP_OUTPUT_UNNAMED, &call->side_output, err);
    if (status == LP_OK) status = lp_call_check_outputs(call, err);
    if (status == LP_OK)
        status = call->operands.count
                     ? lp_profile_load(call->operands.items[0], &own->profile, err)
                     : sample(call, has_data_on_standard_output(call), &own->profile, err);
    if (status != LP_OK) return status;
    call->workload.ending = ending_of(&own->profile->facts);
    call->ending = &call->workload.ending;
    apply_view(call, &own->profile, &own->view);
    if (own->before) apply_view(call, &own->before, &own->view);
    if (own->folded) lp_profile_write_folded(own->profile, lp_output_file(call->side_output));
    free(call->title);
    call->title = lp_strdup(own->profile->command);
    return LP_OK;
}

static json_t *as_json(const lp_call *call)
{
    const lp_profile_work *own = call->own;
    if (call->format != LP_FORMAT_PAGE && (own->before || own->flat)) return NULL;
    json_t *data = lp_profile_json(own->profile);
    if (own->before) json_object_set_new(data, "before", lp_profile_json(own->before));
    return data;
}

static lp_table *as_table(const lp_call *call)
{
    const lp_profile_work *own = call->own;
    const bool is_cut = call->format == LP_FORMAT_TABLE && !lp_call_has(call, "min-share");
    const double least = is_cut ? LEAST_SHARE_FOR_A_PERSON : own->least_share;
    if (own->before) return lp_profile_change_table(own->before, own->profile, least);
    return (own->flat ? lp_profile_flat_table : lp_profile_tree_table)(own->profile, least);
}

static void release(void *work)
{
    lp_profile_work *own = work;
    lp_profile_free(own->profile);
    lp_profile_free(own->before);
    lp_components_free(&own->view.components);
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
    .size = sizeof(lp_profile_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
