/* Which thread runs. Threads take turns in order, each until it waits or spins, or its slice ends.
 */
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/socket.h>

enum { CHILD_POLL_MS = 2, PER_MILLISECOND = 1000000, SPIN_NANOSECONDS = 1000 };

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
    engine->set(engine, LP_ROLE_PC, engine->get(engine, LP_ROLE_PC) - kernel->isa->call_bytes);
}

/* Tries a thread's system call. If that ends it, the thread gets the engine. */
static bool finish_call(lp_linux *kernel, uint32_t index)
{
    int64_t result = lp_syscall_try(kernel, &kernel->threads.items[index]);
    lp_thread *thread = &kernel->threads.items[index];
    int interrupter = lp_signal_next(kernel, thread);
    thread->call.retried = true;
    thread->waiting = lp_syscall_is_waiting(result) && !interrupter;
    if (thread->waiting) return false;

    switch_to(kernel, index);
    thread->futex = 0;
    if (!lp_syscall_is_waiting(result)) {
        lp_signal_restore_mask(thread);
    } else if (thread->call.progress) {
        result = (int64_t)thread->call.progress;
    } else if (result == LP_SYSCALL_RESTARTS &&
               kernel->task.actions[interrupter].flags & SA_RESTART) {
        restart_call(kernel);
        return true;
    } else {
        result = -EINTR;
    }
    if (result == -EPIPE && raises_broken_pipe(kernel, &thread->call))
        lp_signal_send(kernel, thread, (siginfo_t){.si_signo = SIGPIPE});
    if (result != LP_SYSCALL_NO_RESULT)
        kernel->engine->set(kernel->engine, LP_ROLE_RESULT, (uint64_t)result);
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
    if (kernel->threads.count == 1 || kernel->log.is_version_1) return;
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
    *call = (lp_syscall){.number = engine->get(engine, LP_ROLE_CALL_NUMBER), .deadline = LP_NEVER};
    for (unsigned i = 0; i < LP_COUNT_OF(call->arguments); i++)
        call->arguments[i] = engine->get(engine, LP_ROLE_ARGUMENT + i);
    finish_call(kernel, kernel->task.current);
    return report(kernel, err);
}

static void act_on(lp_linux *kernel, news *outside)
{
    lp_log *log = &kernel->log;
    siginfo_t info = {0};
    bool interrupted = lp_host_signals_take(kernel, &info);
    if (!lp_log_is_replaying(log)) {
        if (!info.si_signo) lp_children_poll(kernel, &info);
        outside->interrupted = interrupted;
        outside->signalled = info.si_signo != 0;
        outside->deadlocked &= !outside->signalled;
    }
    /* A replay that has gone astray would take any bytes for news. */
    if (!log->is_version_1) lp_log_expect(log, ~kernel->task.clock);
    LP_LOG_VALUE(log, *outside);
    if (outside->signalled) {
        if (log->is_version_1)
            info = (siginfo_t){.si_signo = SIGCHLD, .si_code = CLD_EXITED};
        else
            LP_LOG_VALUE(log, info);
        log->diverged |= !lp_is_signal(info.si_signo);
        if (!log->diverged) lp_signal_send(kernel, NULL, info);
    }
    if (outside->deadlocked) kernel->fate = LP_DEADLOCKED;
    /* A replay repeats an interruption of the recording, and is ended by one of its own. */
    if (outside->interrupted) kernel->fate = LP_STOPPED_BY_USER;
    if (lp_log_is_replaying(log) && interrupted)
        kernel->status = lp_fail(&kernel->error, LP_INTERRUPTED, "interrupted");
}

static uint64_t next_deadline(const lp_linux *kernel)
{
    uint64_t deadline = lp_timers_next(kernel);
    for (size_t i = 0; i < kernel->threads.count; i++)
        if (kernel->threads.items[i].waiting)
            deadline = LP_MIN(deadline, kernel->threads.items[i].call.deadline);
    return deadline;
}

/* Waits in real time for the outside world. True if all of `patience` nanoseconds passed. */
static bool wait_for_host(lp_linux *kernel, uint64_t patience)
{
    LP_PUSH(kernel->awaited, (struct pollfd){kernel->signal_fd, POLLIN, 0});
    struct timespec limit = lp_as_timespec(patience);
    return ppoll(kernel->awaited.items, kernel->awaited.count, &limit, NULL) == 0;
}

/* Every thread waits. If only the clock can end that, it jumps ahead. */
static void idle(lp_linux *kernel)
{
    uint64_t deadline = next_deadline(kernel);
    uint64_t wait = deadline - LP_MIN(deadline, kernel->task.clock);
    news outside = {0};
    if (!lp_log_is_replaying(&kernel->log)) {
        bool has_company = kernel->forked_pid || lp_children_alive(kernel);
        if (has_company) wait = LP_MIN(wait, (uint64_t)CHILD_POLL_MS * PER_MILLISECOND);
        bool alone = !has_company && !kernel->awaited.count;
        outside.deadlocked = alone && deadline == LP_NEVER;
        outside.timed_out = (alone || wait_for_host(kernel, wait)) && deadline != LP_NEVER;
    }
    act_on(kernel, &outside);
    if (!outside.timed_out) return;
    LP_LOG_VALUE(&kernel->log, wait);
    kernel->log.diverged |= wait > deadline - LP_MIN(deadline, kernel->task.clock);
    kernel->task.clock += wait;
    kernel->task.next_news += wait;
    kernel->task.slept += wait;
}

/* Gives the engine to the next thread in turn that can run, if there is one. */
static bool take_turn(lp_linux *kernel)
{
    kernel->awaited.count = 0;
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

lp_status lp_linux_schedule(lp_linux *kernel, uint64_t *limit, lp_error *err)
{
    lp_task *task = &kernel->task;
    if (goes_on(kernel) && task->clock >= task->next_news) {
        task->next_news = task->clock + LP_SLICE_INSTRUCTIONS;
        act_on(kernel, &(news){0});
    }
    while (goes_on(kernel)) {
        lp_timers_fire(kernel);
        const lp_thread *thread = lp_current_thread(kernel);
        bool keeps_turn = !thread->exited && !thread->waiting && task->clock < task->slice_end;
        if (keeps_turn || take_turn(kernel)) {
            lp_signal_deliver(kernel);
            break;
        }
        idle(kernel);
    }
    *limit = LP_MIN(LP_MIN(task->slice_end, task->next_news), lp_timers_next(kernel)) - task->clock;
    return report(kernel, err);
}
