/* Making and ending threads. */
#include "sim/guest/linux/calls.h"
#include <sched.h>
#include <string.h>

uint32_t lp_live_threads(const lp_linux *kernel)
{
    uint32_t count = 0;
    for (size_t i = 0; i < kernel->threads.count; i++) count += !kernel->threads.items[i].exited;
    return count;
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
        return lp_fork_child(
            kernel, thread, (lp_fork_request){flags, stack, parent_tid_address, child_tid_address});
    }
    if (kernel->threads.count == LP_MAX_GUEST_THREADS) return -EAGAIN;

    lp_engine *engine = kernel->engine;
    lp_thread child = {.blocked = thread->blocked,
                       .stack_top = stack,
                       .excluded_cpus = thread->excluded_cpus,
                       .niceness = thread->niceness,
                       .policy = thread->policy,
                       .priority = thread->priority};
    memcpy(child.name, thread->name, sizeof child.name);
    if (flags & CLONE_CHILD_CLEARTID) child.clear_tid_address = child_tid_address;
    engine->save(engine, thread->registers);
    engine->set(engine, LP_ABI_RESULT, 0);
    if (stack) engine->set(engine, LP_ABI_STACK, stack);
    if (flags & CLONE_SETTLS) engine->set(engine, LP_ABI_THREAD_POINTER, tls);
    engine->save(engine, child.registers);
    engine->restore(engine, thread->registers);

    LP_PUSH(kernel->threads, child); /* This may move `thread` and `arguments`. */
    pid_t id = lp_thread_id(kernel, &kernel->threads.items[kernel->threads.count - 1]);
    if (flags & CLONE_PARENT_SETTID) lp_syscall_put(kernel, parent_tid_address, &id, sizeof id);
    if (flags & CLONE_CHILD_SETTID) lp_syscall_put(kernel, child_tid_address, &id, sizeof id);
    return id;
}

static int64_t call_exit_group(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    for (size_t i = 0; i < kernel->threads.count; i++)
        lp_release_robust_futexes(kernel, &kernel->threads.items[i]);
    kernel->fate = LP_EXITED;
    kernel->exit_status = (uint8_t)arguments[0];
    return LP_SYSCALL_NO_RESULT;
}

static int64_t call_exit(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const uint32_t cleared = 0;
    lp_release_robust_futexes(kernel, thread);
    thread->exited = true;
    if (lp_syscall_put(kernel, thread->clear_tid_address, &cleared, sizeof cleared) == 0)
        lp_futex_wake_one(kernel, thread->clear_tid_address);
    return lp_live_threads(kernel) ? LP_SYSCALL_NO_RESULT
                                   : call_exit_group(kernel, thread, arguments);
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
    enum { SET_GS = 0x1001, SET_FS, GET_FS, GET_GS };
    lp_engine *engine = kernel->engine;
    int request = (int)arguments[0];
    bool is_second = request == SET_GS || request == GET_GS;
    if (request < SET_GS || request > GET_GS || (is_second && kernel->log.is_version_2))
        return -EINVAL;
    lp_abi_role role = is_second ? LP_ABI_SECOND_THREAD_POINTER : LP_ABI_THREAD_POINTER;
    uint64_t pointer = engine->get(engine, role);
    if (request >= GET_FS) return lp_syscall_put(kernel, arguments[1], &pointer, sizeof pointer);
    engine->set(engine, role, arguments[1]);
    return 0;
}

const lp_syscall_rule lp_thread_calls[] = {LP_INTERNAL(arch_prctl, call_arch_prctl),
                                           LP_INTERNAL(clone, call_clone),
                                           LP_INTERNAL(exit, call_exit),
                                           LP_INTERNAL(exit_group, call_exit_group),
                                           LP_INTERNAL(gettid, call_gettid),
                                           LP_INTERNAL(sched_yield, call_sched_yield),
                                           LP_INTERNAL(set_tid_address, call_set_tid_address),
                                           {0}};
