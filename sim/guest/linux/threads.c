/* Making and ending threads, and the futexes that they wait on. */
#include "sim/guest/linux/calls.h"
#include <linux/futex.h>
#include <sched.h>
#include <string.h>
#include <time.h>

/* The thread that has waited longest on a futex, or NULL. */
static lp_thread *first_waiter(lp_linux *kernel, uint64_t address, uint64_t bits)
{
    lp_thread *first = NULL;
    for (size_t i = 0; i < kernel->threads.count; i++) {
        lp_thread *thread = &kernel->threads.items[i];
        if (thread->waiting && thread->futex == address && thread->futex_bits & bits &&
            (!first || thread->futex_ticket < first->futex_ticket))
            first = thread;
    }
    return first;
}

/* Moves waiters to another futex. Moving to 0 wakes them. */
static int64_t move_waiters(lp_linux *kernel, uint64_t from, uint64_t to, int count, uint64_t bits)
{
    int moved = 0;
    for (lp_thread *waiter;
         from != to && moved < count && (waiter = first_waiter(kernel, from, bits)); moved++)
        waiter->futex = to;
    return moved;
}

static int64_t futex_holds(const lp_linux *kernel, uint64_t address, uint64_t expected)
{
    uint32_t value;
    if (lp_syscall_get(kernel, address, &value, sizeof value) < 0) return -EFAULT;
    return value == (uint32_t)expected ? 0 : -EAGAIN;
}

static int64_t futex_wait(lp_linux *kernel, lp_thread *thread, bool with_bits)
{
    lp_syscall *call = &thread->call;
    const uint64_t *arguments = call->arguments;
    if (!call->retried) {
        int clock_id = arguments[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
        int64_t result = futex_holds(kernel, arguments[0], arguments[2]);
        if (result == 0)
            result = lp_syscall_set_deadline(kernel, call, arguments[3], with_bits, clock_id);
        if (result < 0) return result;
        thread->futex = arguments[0];
        thread->futex_bits = with_bits ? (uint32_t)arguments[5] : FUTEX_BITSET_MATCH_ANY;
        thread->futex_ticket = kernel->task.futex_tickets++;
    }
    if (!thread->futex) return 0;
    /* Another process cannot wake it, so watch what that process does to the word. */
    const lp_area *area = lp_memory_area(&kernel->memory, arguments[0]);
    if (area && area->shared && futex_holds(kernel, arguments[0], arguments[2]) < 0) return 0;
    if (kernel->task.clock >= call->deadline) return -ETIMEDOUT;
    return call->deadline == LP_NEVER ? LP_SYSCALL_RESTARTS : LP_SYSCALL_WAITS;
}

static int64_t futex_requeue(lp_linux *kernel, const uint64_t *arguments)
{
    int64_t woken =
        move_waiters(kernel, arguments[0], 0, (int)arguments[2], FUTEX_BITSET_MATCH_ANY);
    return woken + move_waiters(kernel, arguments[0], arguments[4], (int)arguments[3],
                                FUTEX_BITSET_MATCH_ANY);
}

static int64_t call_futex(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    int64_t result;
    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: return futex_wait(kernel, thread, operation == FUTEX_WAIT_BITSET);
    case FUTEX_WAKE:
        return move_waiters(kernel, arguments[0], 0, (int)arguments[2], FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
        return move_waiters(kernel, arguments[0], 0, (int)arguments[2], (uint32_t)arguments[5]);
    case FUTEX_REQUEUE: return futex_requeue(kernel, arguments);
    case FUTEX_CMP_REQUEUE:
        result = futex_holds(kernel, arguments[0], arguments[5]);
        return result < 0 ? result : futex_requeue(kernel, arguments);
    case FUTEX_UNLOCK_PI: return -ENOSYS; /* How a C library asks whether it can use them. */
    default: return lp_syscall_unsupported(kernel, "futex operation %d", operation);
    }
}

static int64_t call_clone(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t flags = arguments[0], stack = arguments[1], parent_tid_address = arguments[2];
    uint64_t tls = arguments[kernel->isa->clone_takes_tls_fourth ? 3 : 4];
    uint64_t child_tid_address = arguments[kernel->isa->clone_takes_tls_fourth ? 4 : 3];
    if (!(flags & CLONE_THREAD)) {
        if (flags & CLONE_VM && !(flags & CLONE_VFORK))
            return lp_syscall_unsupported(kernel,
                                          "a child process that shares its parent's memory");
        return lp_fork_child(kernel, thread, stack,
                             flags & CLONE_CHILD_SETTID ? child_tid_address : 0);
    }
    if (kernel->threads.count == LP_MAX_GUEST_THREADS) return -EAGAIN;

    lp_engine *engine = kernel->engine;
    lp_thread child = {.blocked = thread->blocked};
    memcpy(child.name, thread->name, sizeof child.name);
    if (flags & CLONE_CHILD_CLEARTID) child.clear_tid_address = child_tid_address;
    engine->save(engine, thread->registers);
    engine->set(engine, LP_ROLE_RESULT, 0);
    if (stack) engine->set(engine, LP_ROLE_STACK, stack);
    if (flags & CLONE_SETTLS) engine->set(engine, LP_ROLE_THREAD_POINTER, tls);
    engine->save(engine, child.registers);
    engine->restore(engine, thread->registers);

    pid_t id = lp_guest_pid(kernel) + (pid_t)kernel->threads.count;
    LP_PUSH(kernel->threads, child); /* This may move `thread` and `arguments`. */
    if (flags & CLONE_PARENT_SETTID) lp_syscall_put(kernel, parent_tid_address, &id, sizeof id);
    if (flags & CLONE_CHILD_SETTID) lp_syscall_put(kernel, child_tid_address, &id, sizeof id);
    return id;
}

static int64_t call_exit_group(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    kernel->fate = LP_EXITED;
    kernel->exit_status = (uint8_t)arguments[0];
    return LP_SYSCALL_NO_RESULT;
}

static int64_t call_exit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const uint32_t cleared = 0;
    thread->exited = true;
    if (lp_syscall_put(kernel, thread->clear_tid_address, &cleared, sizeof cleared) == 0)
        move_waiters(kernel, thread->clear_tid_address, 0, 1, FUTEX_BITSET_MATCH_ANY);
    for (size_t i = 0; i < kernel->threads.count; i++)
        if (!kernel->threads.items[i].exited) return LP_SYSCALL_NO_RESULT;
    return call_exit_group(kernel, thread, arguments);
}

static int64_t call_gettid(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    return lp_thread_id(kernel, thread);
}

static int64_t call_set_tid_address(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    thread->clear_tid_address = arguments[0];
    return lp_thread_id(kernel, thread);
}

static int64_t call_sched_yield(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    kernel->task.slice_end = kernel->task.clock;
    return 0;
}

static int64_t call_arch_prctl(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    enum { SET_THREAD_POINTER = 0x1002, GET_THREAD_POINTER = 0x1003 };
    lp_engine *engine = kernel->engine;
    uint64_t pointer = engine->get(engine, LP_ROLE_THREAD_POINTER);
    switch ((int)arguments[0]) {
    case SET_THREAD_POINTER: engine->set(engine, LP_ROLE_THREAD_POINTER, arguments[1]); return 0;
    case GET_THREAD_POINTER: return lp_syscall_put(kernel, arguments[1], &pointer, sizeof pointer);
    default: return -EINVAL;
    }
}

const lp_syscall_rule lp_thread_calls[] = {LP_INTERNAL(arch_prctl, call_arch_prctl),
                                           LP_INTERNAL(clone, call_clone),
                                           LP_INTERNAL(exit, call_exit),
                                           LP_INTERNAL(exit_group, call_exit_group),
                                           LP_INTERNAL(futex, call_futex),
                                           LP_INTERNAL(gettid, call_gettid),
                                           LP_INTERNAL(sched_yield, call_sched_yield),
                                           LP_INTERNAL(set_tid_address, call_set_tid_address),
                                           LP_CONSTANT(set_robust_list, 0),
                                           {0}};
