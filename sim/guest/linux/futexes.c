/* Futexes. The guest's threads wait in our own queues. Another process can reach only a futex in
 * shared memory, so a thread that waits there also watches its word. */
#include "sim/guest/linux/calls.h"
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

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

static bool is_shared(const lp_linux *kernel, uint64_t address)
{
    const lp_area *area = lp_memory_area(&kernel->memory, address);
    return area && area->shared;
}

/* A native process may wait there too. The guest is not told of it, which no C library minds. */
static int64_t wake(lp_linux *kernel, uint64_t address, int count, uint64_t bits)
{
    if (is_shared(kernel, address) && !lp_log_is_replaying(&kernel->log))
        syscall(SYS_futex, address, FUTEX_WAKE_BITSET, count, NULL, NULL, (uint32_t)bits);
    return move_waiters(kernel, address, 0, count, bits);
}

void lp_futex_wake_one(lp_linux *kernel, uint64_t address)
{
    wake(kernel, address, 1, FUTEX_BITSET_MATCH_ANY);
}

static void join_queue(lp_linux *kernel, lp_thread *thread, uint64_t bits)
{
    thread->futex = thread->call.arguments[0];
    thread->futex_bits = bits;
    thread->futex_ticket = kernel->task.futex_tickets++;
}

static int64_t keep_waiting(lp_linux *kernel, const lp_syscall *call)
{
    if (kernel->task.clock >= call->deadline) return -ETIMEDOUT;
    const lp_area *area = lp_memory_area(&kernel->memory, call->arguments[0]);
    kernel->must_poll |= area && area->shared && (area->path || kernel->has_forked);
    return call->deadline == LP_NEVER ? LP_SYSCALL_RESTARTS : LP_SYSCALL_WAITS;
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
        join_queue(kernel, thread, with_bits ? (uint32_t)arguments[5] : FUTEX_BITSET_MATCH_ANY);
    }
    if (!thread->futex) return 0;
    if (is_shared(kernel, arguments[0]) && futex_holds(kernel, arguments[0], arguments[2]) < 0)
        return 0;
    return keep_waiting(kernel, call);
}

static int64_t futex_requeue(lp_linux *kernel, const uint64_t *arguments)
{
    int64_t woken = wake(kernel, arguments[0], (int)arguments[2], FUTEX_BITSET_MATCH_ANY);
    return woken + move_waiters(kernel, arguments[0], arguments[4], (int)arguments[3],
                                FUTEX_BITSET_MATCH_ANY);
}

/* NULL unless the guest may write there. */
static _Atomic uint32_t *word_at(const lp_linux *kernel, uint64_t address)
{
    bool is_sound = address % sizeof(uint32_t) == 0 &&
                    lp_memory_extent(&kernel->memory, address, sizeof(uint32_t), PROT_WRITE);
    return is_sound ? lp_guest_pointer(address) : NULL;
}

static int32_t twelve_bits(uint32_t encoding, unsigned shift)
{
    return (int32_t)((encoding >> shift & 0xfff) ^ 0x800) - 0x800;
}

/* The last argument is made by FUTEX_OP() of <linux/futex.h>. */
static int64_t futex_wake_op(lp_linux *kernel, const uint64_t *arguments)
{
    _Atomic uint32_t *word = word_at(kernel, arguments[4]);
    if (!word) return -EFAULT;
    uint32_t encoding = (uint32_t)arguments[5], operand = (uint32_t)twelve_bits(encoding, 12);
    if (encoding >> 28 & FUTEX_OP_OPARG_SHIFT) operand = 1U << (operand % 32);
    int32_t old, bound = twelve_bits(encoding, 0);
    switch (encoding >> 28 & ~(uint32_t)FUTEX_OP_OPARG_SHIFT) {
    case FUTEX_OP_SET: old = (int32_t)atomic_exchange(word, operand); break;
    case FUTEX_OP_ADD: old = (int32_t)atomic_fetch_add(word, operand); break;
    case FUTEX_OP_OR: old = (int32_t)atomic_fetch_or(word, operand); break;
    case FUTEX_OP_ANDN: old = (int32_t)atomic_fetch_and(word, ~operand); break;
    case FUTEX_OP_XOR: old = (int32_t)atomic_fetch_xor(word, operand); break;
    default: return -ENOSYS;
    }
    const bool holds[] = {[FUTEX_OP_CMP_EQ] = old == bound,  [FUTEX_OP_CMP_NE] = old != bound,
                          [FUTEX_OP_CMP_LT] = (old < bound), [FUTEX_OP_CMP_LE] = old <= bound,
                          [FUTEX_OP_CMP_GT] = (old > bound), [FUTEX_OP_CMP_GE] = old >= bound};
    uint32_t comparison = encoding >> 24 & 0xf;
    if (comparison >= LP_COUNT_OF(holds)) return -ENOSYS;
    int64_t woken = wake(kernel, arguments[0], (int)arguments[2], FUTEX_BITSET_MATCH_ANY);
    if (holds[comparison])
        woken += wake(kernel, arguments[4], (int)arguments[3], FUTEX_BITSET_MATCH_ANY);
    return woken;
}

/* The word of a priority-inheritance futex holds its owner's ID. No priority is lent, as threads
 * take equal turns. */
static int64_t futex_lock(lp_linux *kernel, lp_thread *thread, int operation)
{
    lp_syscall *call = &thread->call;
    _Atomic uint32_t *word = word_at(kernel, call->arguments[0]);
    if (!word) return -EFAULT;
    uint32_t self = (uint32_t)lp_thread_id(kernel, thread), value = *word;
    if ((value & FUTEX_TID_MASK) == self) return call->retried ? 0 : -EDEADLK;
    while (!(value & FUTEX_TID_MASK))
        if (atomic_compare_exchange_strong(word, &value, value | self)) return 0;
    if (operation == FUTEX_TRYLOCK_PI) return -EAGAIN;
    bool by_calendar = operation == FUTEX_LOCK_PI || call->arguments[1] & FUTEX_CLOCK_REALTIME;
    int64_t result = lp_syscall_set_deadline(kernel, call, call->arguments[3], true,
                                             by_calendar ? CLOCK_REALTIME : CLOCK_MONOTONIC);
    if (result < 0) return result;
    atomic_fetch_or(word, FUTEX_WAITERS);
    if (!thread->futex) join_queue(kernel, thread, FUTEX_BITSET_MATCH_ANY);
    result = keep_waiting(kernel, call);
    return lp_syscall_is_waiting(result) ? LP_SYSCALL_ALWAYS_RESTARTS : result;
}

static int64_t futex_unlock(lp_linux *kernel, lp_thread *thread, uint64_t address)
{
    _Atomic uint32_t *word = word_at(kernel, address);
    if (!word) return -EFAULT;
    if ((*word & FUTEX_TID_MASK) != (uint32_t)lp_thread_id(kernel, thread)) return -EPERM;
    const lp_thread *heir = first_waiter(kernel, address, FUTEX_BITSET_MATCH_ANY);
    *word = heir ? (uint32_t)lp_thread_id(kernel, heir) | FUTEX_WAITERS : 0;
    return 0;
}

static int64_t call_futex(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    int64_t result;
    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: return futex_wait(kernel, thread, operation == FUTEX_WAIT_BITSET);
    case FUTEX_WAKE: return wake(kernel, arguments[0], (int)arguments[2], FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
        return wake(kernel, arguments[0], (int)arguments[2], (uint32_t)arguments[5]);
    case FUTEX_WAKE_OP: return futex_wake_op(kernel, arguments);
    case FUTEX_REQUEUE: return futex_requeue(kernel, arguments);
    case FUTEX_CMP_REQUEUE:
        result = futex_holds(kernel, arguments[0], arguments[5]);
        return result < 0 ? result : futex_requeue(kernel, arguments);
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
    case FUTEX_TRYLOCK_PI: return futex_lock(kernel, thread, operation);
    case FUTEX_UNLOCK_PI:
        return kernel->log.is_version_2 ? -ENOSYS : futex_unlock(kernel, thread, arguments[0]);
    default: return -ENOSYS;
    }
}

/* The low bit of an entry's address marks a priority-inheritance futex. */
static void release_entry(lp_linux *kernel, const lp_thread *owner, uint64_t entry, uint64_t offset)
{
    uint64_t address = (entry & ~UINT64_C(1)) + offset;
    _Atomic uint32_t *word = entry ? word_at(kernel, address) : NULL;
    if (!word) return;
    for (uint32_t value = *word; (value & FUTEX_TID_MASK) == (uint32_t)lp_thread_id(kernel, owner);)
        if (atomic_compare_exchange_strong(word, &value,
                                           (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED)) {
            lp_futex_wake_one(kernel, address);
            break;
        }
}

void lp_release_robust_futexes(lp_linux *kernel, lp_thread *thread)
{
    struct {
        uint64_t first, offset, in_hand;
    } head;
    uint64_t list = thread->robust_list;
    thread->robust_list = 0;
    if (!list || lp_syscall_get(kernel, list, &head, sizeof head) < 0) return;
    uint64_t entry = head.first, next;
    for (int left = ROBUST_LIST_LIMIT; left && (entry & ~UINT64_C(1)) != list;
         left--, entry = next) {
        if (lp_syscall_get(kernel, entry & ~UINT64_C(1), &next, sizeof next) < 0) break;
        release_entry(kernel, thread, entry, head.offset);
    }
    release_entry(kernel, thread, head.in_hand, head.offset);
}

static int64_t call_set_robust_list(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    thread->robust_list = arguments[0];
    return 0;
}

static int64_t call_get_robust_list(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const uint64_t size = sizeof(struct robust_list_head);
    const lp_thread *owner = (pid_t)arguments[0] ? lp_thread_with_id(kernel, arguments[0]) : thread;
    if (!owner) return -ESRCH;
    if (lp_syscall_put(kernel, arguments[2], &size, sizeof size) < 0) return -EFAULT;
    return lp_syscall_put(kernel, arguments[1], &owner->robust_list, sizeof owner->robust_list);
}

const lp_syscall_rule lp_futex_calls[] = {LP_INTERNAL(futex, call_futex),
                                          LP_INTERNAL(get_robust_list, call_get_robust_list),
                                          LP_INTERNAL(set_robust_list, call_set_robust_list),
                                          {0}};
