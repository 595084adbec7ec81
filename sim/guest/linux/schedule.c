/* Which thread runs. Threads take turns in order, each until it waits or spins, or its slice ends.
 */
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/socket.h>
#include <time.h>

enum { POLL_NANOSECONDS = 2000000, SPIN_NANOSECONDS = 1000 };

/* What the outside world did while the guest ran or waited. */
typedef struct {
    uint8_t interrupted, signalled, timed_out, deadlocked;
} news;

static void switch_to(lp_linux *kernel, uint32_t index)
{
    if (index == kernel->task.current) return;
    kernel->engine->save(kernel->engine, lp_current_thread(kernel)->registers);
    kernel->task.current = index;
    kernel->engine->restore(kernel->engine, lp_current_thread(kernel)->registers);
}

static bool raises_broken_pipe(const lp_linux *kernel, const lp_syscall *call)
{
    const char *name = lp_linux_call_name(kernel, call->number);
    if (strcmp(name, "sendto") == 0) return !(call->arguments[3] & MSG_NOSIGNAL);
    if (strcmp(name, "sendmsg") == 0) return !(call->arguments[2] & MSG_NOSIGNAL);
    return true;
}

static void restart_call(const lp_linux *kernel)
{
    lp_engine *engine = kernel->engine;
    engine->set(engine, LP_ABI_PC, engine->get(engine, LP_ABI_PC) - kernel->isa->call_bytes);
}

/* A signal with no handler has only stopped the program for a while, if it is still there. */
static bool restarts(const lp_linux *kernel, int64_t result, int interrupter)
{
    const lp_signal_action *action = &kernel->task.actions[interrupter];
    return result == LP_SYSCALL_ALWAYS_RESTARTS ||
           (result == LP_SYSCALL_RESTARTS && action->flags & SA_RESTART) ||
           (!action->handler && !kernel->log.is_version_2);
}

/* Tries a thread's system call. If that ends it, the thread gets the engine. */
static bool finish_call(lp_linux *kernel, uint32_t index)
{
    lp_engine *engine = kernel->engine;
    /* The call may change the PC, but only on its first try. */
    uint64_t pc = index == kernel->task.current ? engine->get(engine, LP_ABI_PC) : 0;
    int64_t result = lp_syscall_try(kernel, &kernel->threads.items[index]);
    lp_thread *thread = &kernel->threads.items[index];
    int interrupter = lp_signal_next(kernel, thread);
    thread->call.retried = true;
    thread->waiting =
        result == LP_SYSCALL_BLOCKS || (lp_syscall_is_waiting(result) && !interrupter);
    if (thread->waiting) return false;

    switch_to(kernel, index);
    if (!pc) pc = engine->get(engine, LP_ABI_PC);
    lp_charge_call(kernel, &thread->call, result, pc - kernel->isa->call_bytes);
    lp_release_held_fd(thread);
    thread->futex = 0;
    if (!lp_syscall_is_waiting(result)) {
        lp_signal_restore_mask(thread);
    } else if (thread->call.progress) {
        result = (int64_t)thread->call.progress;
    } else if (restarts(kernel, result, interrupter)) {
        restart_call(kernel);
        return true;
    } else {
        result = -EINTR;
    }
    if (result == -EPIPE && raises_broken_pipe(kernel, &thread->call))
        lp_signal_send(kernel, thread, (siginfo_t){.si_signo = SIGPIPE});
    if (result == -EFBIG && kernel->task.limits[RLIMIT_FSIZE].rlim_cur != RLIM_INFINITY)
        lp_signal_send(kernel, thread, (siginfo_t){.si_signo = SIGXFSZ});
    if (result != LP_SYSCALL_NO_RESULT) engine->set(engine, LP_ABI_RESULT, (uint64_t)result);
    return true;
}

static lp_status report(const lp_linux *kernel, lp_error *err)
{
    if (kernel->status == LP_OK) return lp_log_check(&kernel->log, err);
    *err = kernel->error;
    return kernel->status;
}

/* What it waits for cannot happen during its own turn, so the rest of the slice would all be
 * measured as spinning. Time passes too, in case it waits for a thread that sleeps. */
static void end_spinners_turn(lp_linux *kernel)
{
    if (kernel->threads.count == 1) return;
    kernel->task.clock += SPIN_NANOSECONDS;
    kernel->task.slice_end = kernel->task.clock;
}

lp_status lp_linux_handle(lp_linux *kernel, const lp_stop *stop, lp_error *err)
{
    if (stop->kind == LP_STOP_SPIN) end_spinners_turn(kernel);
    if (stop->kind == LP_STOP_FAULT) lp_signal_fault(kernel, stop);
    if (stop->kind != LP_STOP_SYSTEM_CALL) return LP_OK;
    lp_engine *engine = kernel->engine;
    lp_syscall *call = &lp_current_thread(kernel)->call;
    *call = (lp_syscall){.number = engine->get(engine, LP_ABI_CALL_NUMBER), .deadline = LP_NEVER};
    for (unsigned i = 0; i < LP_COUNT_OF(call->arguments); i++)
        call->arguments[i] = engine->get(engine, LP_ABI_ARGUMENT + i);
    finish_call(kernel, kernel->task.current);
    return report(kernel, err);
}

static void act_on(lp_linux *kernel, news *outside)
{
    lp_log *log = &kernel->log;
    siginfo_t info = {0};
    bool interrupted = lp_host_signals_take(kernel, &info);
    if (!lp_log_is_replaying(log)) {
        outside->interrupted = interrupted;
        outside->signalled = info.si_signo != 0;
        outside->deadlocked &= !outside->signalled && !interrupted;
    }
    /* This holds a replay to its recording even where the program makes no call. */
    lp_log_expect(log, log->is_version_2 ? ~kernel->task.clock : ~lp_linux_digest(kernel));
    LP_LOG_VALUE(log, *outside);
    if (outside->signalled) {
        LP_LOG_VALUE(log, info);
        log->diverged |= !lp_is_signal(info.si_signo);
        if (!log->diverged) lp_signal_send(kernel, NULL, info);
        if (!log->is_version_2) kernel->task.next_news = kernel->task.clock; /* More may wait. */
    }
    if (outside->deadlocked) kernel->fate = LP_DEADLOCKED;
    /* A replay repeats an interruption of the recording, and is ended by one of its own. */
    if (outside->interrupted) kernel->fate = LP_STOPPED;
    if (lp_log_is_replaying(log) && interrupted)
        kernel->status = lp_fail(&kernel->error, LP_INTERRUPTED, "interrupted");
}

static uint64_t next_deadline(const lp_linux *kernel)
{
    uint64_t deadline = lp_timers_next(kernel, true);
    for (size_t i = 0; i < kernel->threads.count; i++)
        if (kernel->threads.items[i].waiting)
            deadline = LP_MIN(deadline, kernel->threads.items[i].call.deadline);
    return deadline;
}

/* Waits in real time for the outside world, and gives how much of that time the guest is to see. A
 * repeatable one sees only a wait that ran out. */
static uint64_t wait_for_host(lp_linux *kernel, uint64_t wait, bool has_deadline)
{
    LP_PUSH(kernel->awaited, (struct pollfd){kernel->signal_fd, POLLIN, 0});
    uint64_t start = lp_host_clock(CLOCK_MONOTONIC);
    uint64_t patience = kernel->must_poll ? LP_MIN(wait, (uint64_t)POLL_NANOSECONDS) : wait;
    struct timespec limit = lp_as_timespec(patience);
    bool ran_out = ppoll(kernel->awaited.items, kernel->awaited.count, &limit, NULL) == 0;
    if (lp_is_repeatable(kernel)) return ran_out && has_deadline ? patience : 0;
    return LP_MIN(wait, lp_host_clock(CLOCK_MONOTONIC) - start);
}

/* Whether anything but the clock could end a wait. */
static bool has_company(const lp_linux *kernel, bool has_deadline)
{
    if (kernel->awaited.count || kernel->must_poll || lp_children_alive(kernel)) return true;
    return kernel->is_child ||
           (lp_signal_is_expected(kernel) && !(has_deadline && lp_is_repeatable(kernel)));
}

/* A program that polls for a file, or spares a server, sleeps for the outside world's sake. So the
 * time is made up for before it next looks there. */
static void skip_sleep(lp_linux *kernel, uint64_t wait)
{
    if (lp_is_repeatable(kernel) && !kernel->has_forked) return;
    kernel->skipped_until = LP_MAX(kernel->skipped_until, lp_host_clock(CLOCK_MONOTONIC)) + wait;
}

/* Every thread waits. If only the clock can end that, it jumps ahead. */
static void idle(lp_linux *kernel)
{
    uint64_t deadline = next_deadline(kernel);
    uint64_t wait = deadline - LP_MIN(deadline, kernel->task.clock);
    bool has_deadline = deadline != LP_NEVER;
    news outside = {0};
    if (!lp_log_is_replaying(&kernel->log)) {
        if (has_company(kernel, has_deadline))
            wait = wait_for_host(kernel, wait, has_deadline);
        else if (has_deadline)
            skip_sleep(kernel, wait);
        else
            outside.deadlocked = true;
        outside.timed_out = wait && !outside.deadlocked;
    }
    act_on(kernel, &outside);
    if (!outside.timed_out) return;
    LP_LOG_VALUE(&kernel->log, wait);
    kernel->log.diverged |= wait > deadline - LP_MIN(deadline, kernel->task.clock);
    lp_clock_skip(kernel, wait);
}

/* Gives the engine to the next thread in turn that can run, if there is one. */
static bool take_turn(lp_linux *kernel)
{
    kernel->awaited.count = 0;
    kernel->must_poll = false;
    size_t count = kernel->threads.count;
    for (size_t distance = 1; distance <= count; distance++) {
        uint32_t index = (uint32_t)((kernel->task.current + distance) % count);
        const lp_thread *thread = &kernel->threads.items[index];
        if (thread->exited || (thread->waiting && !finish_call(kernel, index))) continue;
        switch_to(kernel, index);
        kernel->task.slice_end = kernel->task.clock + LP_SLICE_INSTRUCTIONS;
        return true;
    }
    return false;
}

static bool goes_on(const lp_linux *kernel)
{
    return kernel->fate == LP_RUNNING && kernel->status == LP_OK && !kernel->log.diverged;
}

/* Raises the one that is due, and gives the time of the next. */
static uint64_t repeat_bus_errors(lp_linux *kernel)
{
    const lp_bus_error *next = lp_next_bus_error(kernel);
    if (next && next->clock == kernel->task.clock && goes_on(kernel)) {
        lp_signal_fault(kernel,
                        &(lp_stop){.signal = SIGBUS, .code = BUS_ADRERR, .address = next->address});
        kernel->log.diverged |= lp_next_bus_error(kernel) == next;
        next = lp_next_bus_error(kernel);
    }
    return next ? next->clock : LP_NEVER;
}

lp_status lp_linux_schedule(lp_linux *kernel, uint64_t *limit, lp_error *err)
{
    lp_task *task = &kernel->task;
    if (goes_on(kernel)) lp_host_signals_follow(kernel);
    for (;;) {
        while (goes_on(kernel) && task->clock >= task->next_news) {
            task->next_news = task->clock + LP_SLICE_INSTRUCTIONS;
            act_on(kernel, &(news){0});
            lp_limits_check_time(kernel);
        }
        if (!goes_on(kernel)) break;
        lp_timers_fire(kernel);
        const lp_thread *thread = lp_current_thread(kernel);
        bool keeps_turn = !thread->exited && !thread->waiting && task->clock < task->slice_end;
        if (!keeps_turn && !take_turn(kernel)) {
            idle(kernel);
        } else if (task->clock < task->next_news) {
            lp_signal_deliver(kernel);
            break;
        }
    }
    task->cpu = (uint32_t)__builtin_ctz(~lp_current_thread(kernel)->excluded_cpus);
    uint64_t end = LP_MIN(task->slice_end, task->next_news), timer = lp_timers_next(kernel, false);
    uint64_t fault = repeat_bus_errors(kernel);
    *limit = LP_MIN(LP_MIN(end, timer), fault) - task->clock;
    return report(kernel, err);
}

lp_status lp_linux_run(lp_linux *kernel, lp_error *err)
{
    lp_status status;
    uint64_t limit;
    while ((status = lp_linux_schedule(kernel, &limit, err)) == LP_OK &&
           kernel->fate == LP_RUNNING) {
        lp_stop stop;
        status = kernel->engine->run(kernel->engine, limit, &stop, err);
        lp_linux_count(kernel, stop.instructions);
        if (status != LP_OK || (status = lp_linux_handle(kernel, &stop, err)) != LP_OK) break;
    }
    return status;
}
