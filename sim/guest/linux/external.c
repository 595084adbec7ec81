/* The way of an external call: to the host and into the log, or out of the log. */
#include "sim/guest/linux/calls.h"
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { PATCH_PIECE_BYTES = 64 << 10 };

static void log_outputs(lp_linux *kernel)
{
    lp_log *log = &kernel->log;
    uint32_t count = (uint32_t)kernel->outputs.count;
    LP_LOG_VALUE(log, count);
    for (uint32_t i = 0; i < count && !log->diverged; i++) {
        if (i == kernel->outputs.count) LP_PUSH(kernel->outputs, (lp_address_range){0});
        LP_LOG_VALUE(log, kernel->outputs.items[i]);
        lp_address_range range = kernel->outputs.items[i];
        uint64_t size = range.end - range.begin;
        log->diverged |= lp_memory_extent(&kernel->memory, range.begin, size, PROT_WRITE) != size;
        if (!log->diverged) lp_log_bytes(log, lp_guest_pointer(range.begin), size);
    }
    if (log->diverged) kernel->outputs.count = 0;
}

static void log_name(lp_linux *kernel, uint64_t index)
{
    kernel->log.diverged |= index >= kernel->threads.count;
    if (kernel->log.diverged) return;
    lp_thread *thread = &kernel->threads.items[index];
    lp_log_bytes(&kernel->log, thread->name, sizeof thread->name - 1);
}

/* Pieces follow until one is short, where the range or its file ends. */
static void log_patch(lp_linux *kernel, lp_effect patch)
{
    lp_log *log = &kernel->log;
    lp_memory *memory = &kernel->memory;
    bool replays = lp_log_is_replaying(log);
    uint64_t at = patch.value, end = at + patch.size;
    const lp_area *area = lp_memory_area(memory, at);
    log->diverged |= !area || (patch.kind == LP_EFFECT_CUT && patch.size > area->end - at);
    if (log->diverged) return;
    if (replays && patch.kind == LP_EFFECT_CUT)
        lp_stand_ins_clear(&kernel->stand_ins, memory, (lp_address_range){at, end});
    uint8_t piece[PATCH_PIECE_BYTES];
    for (uint64_t size = sizeof piece; size == sizeof piece && !log->diverged; at += size) {
        if (!replays) size = lp_memory_peek(memory, at, piece, LP_MIN(end - at, sizeof piece));
        LP_LOG_VALUE(log, size);
        log->diverged |= size > sizeof piece;
        if (!log->diverged) lp_log_bytes(log, piece, size);
        if (replays && !log->diverged) log->diverged = !lp_memory_poke(memory, at, piece, size);
    }
}

static void log_effect(lp_linux *kernel, lp_thread *thread, lp_effect effect)
{
    lp_log *log = &kernel->log;
    LP_LOG_VALUE(log, effect);
    switch (effect.kind) {
    case LP_EFFECT_RENAMED: log_name(kernel, effect.value); break;
    case LP_EFFECT_DATED: LP_LOG_VALUE(log, kernel->task.identity.calendar); break;
    case LP_EFFECT_DISCARDED: kernel->has_discarded = true; break;
    case LP_EFFECT_TOOK_SIGNAL:
        log->diverged |= !lp_is_signal((int)effect.value);
        if (lp_log_is_replaying(log) && !log->diverged)
            lp_signal_take(kernel, thread, (int)effect.value);
        break;
    default: log_patch(kernel, effect);
    }
}

static void log_effects_of(lp_linux *kernel, lp_thread *thread)
{
    lp_log *log = &kernel->log;
    uint32_t count = (uint32_t)kernel->effects.count;
    LP_LOG_VALUE(log, count);
    if (log->is_version_2) {
        if (count) log_name(kernel, count - 1); /* It has only that, in the place of the count. */
        return;
    }
    for (uint32_t i = 0; i < count && !log->diverged; i++)
        log_effect(kernel, thread,
                   lp_log_is_replaying(log) ? (lp_effect){0} : kernel->effects.items[i]);
    kernel->effects.count = 0;
}

void lp_log_effects(lp_linux *kernel)
{
    if (lp_log_is_on(&kernel->log) && !kernel->log.is_version_2)
        log_effects_of(kernel, lp_current_thread(kernel));
}

void lp_syscall_effect(lp_linux *kernel, lp_effect_kind kind, uint64_t value, uint64_t size)
{
    LP_PUSH(kernel->effects, (lp_effect){kind, value, size});
}

void lp_catch_up_with_clock(lp_linux *kernel)
{
    if (!kernel->skipped_until) return;
    uint64_t now = lp_host_clock(CLOCK_MONOTONIC);
    struct timespec left =
        lp_as_timespec(kernel->skipped_until - LP_MIN(kernel->skipped_until, now));
    ppoll(&(struct pollfd){kernel->signal_fd, POLLIN, 0}, 1, &left, NULL);
    kernel->skipped_until = 0;
}

/* A pointer is never a descriptor, and a folder is neither of these kinds. */
static bool looks_outside(const lp_linux *kernel, const lp_syscall_rule *rule,
                          const lp_syscall *call)
{
    const lp_file *file = lp_file_at(kernel, call->arguments[0]);
    return !rule->is_quiet && !(file && (file->is_output || file->kind == LP_FILE_INTERNAL));
}

static int64_t ask_host(lp_linux *kernel, lp_thread *thread, const lp_syscall_rule *rule)
{
    const lp_syscall *call = &thread->call;
    if (looks_outside(kernel, rule, call)) lp_catch_up_with_clock(kernel);
    if (kernel->has_signal_files) lp_signal_files_refresh(kernel, thread);
    /* The limit is the guest's, and must not hold for the log. */
    struct rlimit ours, guests = kernel->task.limits[RLIMIT_FSIZE];
    bool is_limited = guests.rlim_cur != RLIM_INFINITY && getrlimit(RLIMIT_FSIZE, &ours) == 0;
    if (is_limited) setrlimit(RLIMIT_FSIZE, &(struct rlimit){guests.rlim_cur, ours.rlim_max});
    int64_t result = rule->handler ? rule->handler(kernel, thread, call->arguments)
                                   : lp_syscall_host(kernel, rule, call->arguments);
    if (is_limited) setrlimit(RLIMIT_FSIZE, &ours);
    return result;
}

static int64_t mask_signals(lp_linux *kernel, lp_thread *thread, unsigned argument)
{
    uint64_t mask = thread->call.arguments[argument];
    bool indirect = argument == LP_COUNT_OF(thread->call.arguments) - 1;
    if (mask && indirect && lp_syscall_get(kernel, mask, &mask, sizeof mask) < 0) return -EFAULT;
    return lp_signal_mask_for_call(kernel, thread, mask);
}

void lp_linux_name_perf_map(const lp_linux *kernel, char *name)
{
    snprintf(name, sizeof kernel->perf_map, "/tmp/perf-%d.map", kernel->task.identity.pid);
}

/* A map that the program has not opened itself is left from another with its PID. */
static void notice_perf_map(lp_linux *kernel, const lp_syscall_rule *rule, const lp_syscall *call)
{
    const bool has_folder = strcmp(rule->name, "openat") == 0;
    if (!has_folder && strcmp(rule->name, "open") != 0 && strcmp(rule->name, "creat") != 0) return;
    char own[sizeof kernel->perf_map];
    lp_linux_name_perf_map(kernel, own);
    const char *path = lp_syscall_string(kernel, call->arguments[has_folder]);
    if (path && strcmp(path, own) == 0) strcpy(kernel->perf_map, own);
}

int64_t lp_syscall_external(lp_linux *kernel, lp_thread *thread, const lp_syscall_rule *rule)
{
    lp_log *log = &kernel->log;
    lp_syscall *call = &thread->call;
    if (rule->mask_argument && mask_signals(kernel, thread, rule->mask_argument) < 0)
        return -EFAULT;
    if (rule->name) notice_perf_map(kernel, rule, call); /* A part of a call has no name. */
    int64_t result = lp_log_is_replaying(log) ? 0 : ask_host(kernel, thread, rule);
    /* A relative may have sent a signal before it did what this call has seen. */
    if (!lp_is_repeatable(kernel) && (kernel->is_child || kernel->task.child_count))
        kernel->task.next_news = kernel->task.clock;
    if (!lp_log_is_on(log)) return result;
    lp_log_expect(log, (log->is_version_2 ? kernel->task.clock : lp_linux_digest(kernel)) +
                           call->number);
    LP_LOG_VALUE(log, result);
    if (lp_syscall_is_waiting(result)) {
        LP_LOG_VALUE(log, call->deadline);
        LP_LOG_VALUE(log, call->progress);
    }
    log_outputs(kernel);
    log_effects_of(kernel, thread);
    return result;
}

int64_t lp_syscall_ask(lp_linux *kernel, lp_thread *thread, lp_syscall_handler *handler)
{
    return lp_syscall_external(kernel, thread, &(lp_syscall_rule){.handler = handler});
}
