#include "tracer/host/sampler.h"
#include "base/clock.h"
#include "base/text.h"
#include "tracer/host/spin.h"
#include "tracer/host/target.h"
#include "tracer/host/unwinder.h"
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A terminal's Ctrl-C reaches the command too, and must not be doubled if it is obeyed. */
#define OWN_EXIT_SECONDS 0.25
#define SIGNALLED_EXIT_SECONDS 3.0
enum { POLL_MICROSECONDS = 5000, SIGNALLED = 128 };

typedef struct {
    const lp_profile_request *request;
    lp_profile *profile;
    lp_host_events *events;
    lp_unwinder *unwinder;
    lp_watchdog *watchdog;
    lp_spin_detector spins;
    lp_pids actions;
    pid_t child; /* 0 when attached. */
    double started;
    bool signalled; /* On an alarm. */
} sampling_session;

static lp_status launch(sampling_session *session, lp_error *err)
{
    const lp_profile_request *request = session->request;
    lp_held_child child;
    lp_status status = lp_child_hold(request->argv, request->output, request->errors, &child, err);
    if (status != LP_OK) return status;
    if (request->cgroup) status = lp_join_cgroup(request->cgroup, child.pid, err);
    if (status == LP_OK)
        status =
            lp_host_events_open(&request->sampling, &child.pid, 1, true, &session->events, err);
    if (status != LP_OK) {
        lp_child_abandon(&child);
        return status;
    }
    session->child = child.pid;
    session->started = lp_wall_seconds();
    return lp_child_release(&child, request->argv[0], err);
}

static lp_status attach(sampling_session *session, lp_error *err)
{
    const lp_profile_request *request = session->request;
    lp_pids processes = {0}, threads = {0};
    lp_status status = request->pid ? lp_find_family(request->pid, &processes, &threads, err)
                                    : lp_find_cgroup(request->cgroup, &processes, &threads, err);
    session->started = lp_wall_seconds();
    if (status == LP_OK)
        status = lp_host_events_open(&request->sampling, threads.items, threads.count, false,
                                     &session->events, err);
    for (size_t i = 0; status == LP_OK && i < processes.count; i++)
        lp_unwinder_adopt(session->unwinder, processes.items[i]);
    free(processes.items);
    free(threads.items);
    return status;
}

/* Names reach the action through its environment, so the shell never reads them as code. */
static void start_action(sampling_session *session, const lp_alarm *alarm)
{
    char *pid = lp_format("LONGPOLE_PID=%d", alarm->pid);
    char *what = lp_format("LONGPOLE_ALARM=%s", alarm->what);
    char *function = lp_format("LONGPOLE_FUNCTION=%s", alarm->function);
    char *words[] = {"env", pid, what, function, "/bin/sh", "-c", (char *)session->request->action,
                     NULL};
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
    pid_t action;
    if (posix_spawnp(&action, words[0], &streams, NULL, words, environ) == 0)
        LP_PUSH(session->actions, action);
    posix_spawn_file_actions_destroy(&streams);
    free(pid);
    free(what);
    free(function);
}

static void raise_alarm(sampling_session *session, const lp_alarm *alarm)
{
    const lp_profile_request *request = session->request;
    lp_profile_add_alarm(session->profile, *alarm);
    if (request->on_alarm) request->on_alarm(request->context, alarm);
    if (request->signal && alarm->pid > 0 && kill(alarm->pid, request->signal) == 0)
        session->signalled = true;
    if (request->action) start_action(session, alarm);
}

static void add_sample(sampling_session *session, const lp_host_event *event)
{
    lp_profile *profile = session->profile;
    lp_named_stack stack;
    lp_unwinder_stack(session->unwinder, event, &stack);
    bool repeats = lp_spin_repeats(&session->spins, event->tid, &event->sample);
    lp_watched_sample sample = {.at_seconds = LP_MAX(event->seconds - session->started, 0),
                                .pid = event->pid,
                                .stack = stack.names,
                                .depth = stack.depth,
                                .busy_waiting = repeats || stack.at_spin_hint};
    uint32_t node = LP_PROFILE_ROOT;
    for (size_t i = 0; i < stack.depth; i++) node = lp_profile_child(profile, node, stack.names[i]);
    lp_profile_add_sample(profile, node, sample.at_seconds);
    profile->facts.incomplete += !stack.complete;
    profile->facts.busy_waiting += sample.busy_waiting;
    lp_alarm alarm;
    if (lp_watchdog_observe(session->watchdog, &sample, &alarm)) raise_alarm(session, &alarm);
}

static void read_events(sampling_session *session)
{
    for (lp_host_event event; lp_host_events_next(session->events, &event);) {
        if (event.type == LP_HOST_SAMPLE) add_sample(session, &event);
        if (event.type == LP_HOST_LOST) session->profile->facts.lost += event.lost;
        if (event.type == LP_HOST_EXIT) lp_spin_forget(&session->spins, event.tid);
        lp_unwinder_track(session->unwinder, &event);
    }
}

static bool await_child(sampling_session *session, double seconds)
{
    lp_profile_facts *facts = &session->profile->facts;
    double deadline = lp_wall_seconds() + seconds;
    while (session->child && !facts->exited) {
        facts->exited = lp_child_ended(session->child, &facts->exit_status);
        if (facts->exited || lp_wall_seconds() >= deadline) break;
        usleep(POLL_MICROSECONDS);
    }
    return facts->exited;
}

static void give_notice(const sampling_session *session, char *text)
{
    if (session->request->on_notice) session->request->on_notice(session->request->context, text);
    free(text);
}

static int interruption(const sampling_session *session)
{
    return session->request->interrupt ? *session->request->interrupt : 0;
}

/* Ending a command now would leave such a file cut short. */
static void let_writer_finish(sampling_session *session)
{
    lp_profile_facts *facts = &session->profile->facts;
    char *file = lp_file_being_written(session->child);
    if (!file) return;
    give_notice(session, lp_format("the time is up, but the command is writing %s, so it runs on "
                                   "to its end, unsampled; Ctrl-C or --stop ends it",
                                   file));
    free(file);
    lp_host_events_close(session->events);
    session->events = NULL;
    while (!await_child(session, OWN_EXIT_SECONDS) && !interruption(session)) continue;
    facts->interrupted = interruption(session);
    facts->ran_on = !facts->interrupted;
}

static void end_child(sampling_session *session)
{
    lp_profile_facts *facts = &session->profile->facts;
    if (!facts->interrupted && !await_child(session, OWN_EXIT_SECONDS) && !session->request->stop)
        let_writer_finish(session);
    /* A signal on an alarm may as well be one that the command takes and lives on. */
    const int fatal_alarm = SIGNALLED + session->request->signal;
    facts->stopped = facts->interrupted || !facts->exited ||
                     (session->signalled && facts->exit_status == fatal_alarm);
    if (facts->exited) return;
    const int signal_number = facts->interrupted ? interruption(session) : SIGTERM;
    if (!facts->interrupted || !await_child(session, OWN_EXIT_SECONDS))
        kill(session->child, signal_number);
    if (!await_child(session, SIGNALLED_EXIT_SECONDS))
        give_notice(session, lp_format("process %d was sent SIG%s, and is still running",
                                       session->child, sigabbrev_np(signal_number)));
    facts->exited = false; /* Its status is our doing. */
}

static void sample_until_done(sampling_session *session)
{
    const lp_profile_request *request = session->request;
    lp_profile_facts *facts = &session->profile->facts;
    for (bool done = false; !done;) {
        /* Asked first, so that the wait that follows covers the child's last samples. */
        bool child_ended = await_child(session, 0);
        bool running = lp_host_events_wait(session->events);
        read_events(session);
        facts->seconds = lp_wall_seconds() - session->started;
        facts->interrupted = interruption(session);
        done = facts->interrupted || (session->child ? child_ended : !running) ||
               (request->duration_seconds > 0 && facts->seconds >= request->duration_seconds);
    }
    if (session->child) end_child(session);
}

static lp_profile *begin_profile(const lp_profile_request *request)
{
    lp_text command = {0};
    for (char *const *word = request->argv; word && *word; word++) {
        if (command.length) lp_text_add(&command, " ");
        lp_text_add_shell(&command, *word);
    }
    if (!request->argv && request->pid) lp_text_printf(&command, "process %d", request->pid);
    if (!command.length) lp_text_printf(&command, "cgroup %s", request->cgroup);
    lp_profile *profile = lp_profile_new(command.bytes);
    profile->facts.rate = request->sampling.rate;
    lp_text_free(&command);
    return profile;
}

lp_status lp_profile_run(const lp_profile_request *request, lp_profile **out, lp_error *err)
{
    sampling_session session = {.request = request,
                                .profile = begin_profile(request),
                                .unwinder = lp_unwinder_new(!request->without_inlined),
                                .watchdog = lp_watchdog_new(&request->watch)};
    lp_status status = request->argv ? launch(&session, err) : attach(&session, err);
    if (status == LP_OK) {
        sample_until_done(&session);
        *out = session.profile;
    } else {
        lp_profile_free(session.profile);
    }
    lp_host_events_close(session.events);
    for (size_t i = 0; i < session.actions.count; i++) waitpid(session.actions.items[i], NULL, 0);
    free(session.actions.items);
    lp_spin_detector_free(&session.spins);
    lp_watchdog_free(session.watchdog);
    lp_unwinder_free(session.unwinder);
    return status;
}
