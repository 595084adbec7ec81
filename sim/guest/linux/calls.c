/* Finds the rule for a system call, and passes external ones through the log. */
#include "sim/guest/linux/calls.h"
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

const char *lp_linux_call_name(const lp_linux *kernel, uint64_t number)
{
    return number < kernel->isa->call_count ? kernel->isa->call_names[number] : NULL;
}

static const lp_syscall_rule *rule_named(const char *name)
{
    static const lp_syscall_rule *const tables[] = {
        lp_child_calls,   lp_descriptor_calls, lp_host_calls,    lp_identity_calls,
        lp_mapping_calls, lp_path_calls,       lp_polling_calls, lp_signal_calls,
        lp_socket_calls,  lp_thread_calls,     lp_time_calls,    lp_transfer_calls};
    for (size_t i = 0; i < LP_COUNT_OF(tables); i++)
        for (const lp_syscall_rule *rule = tables[i]; rule->name; rule++)
            if (strcmp(rule->name, name) == 0) return rule;
    return NULL;
}

static void log_outputs(lp_linux *kernel)
{
    lp_log *log = &kernel->log;
    uint32_t count = (uint32_t)kernel->outputs.count;
    LP_LOG_VALUE(log, count);
    for (uint32_t i = 0; i < count && !log->diverged; i++) {
        lp_range range = lp_log_is_replaying(log) ? (lp_range){0} : kernel->outputs.items[i];
        LP_LOG_VALUE(log, range);
        uint64_t size = range.end - range.start;
        log->diverged |= lp_memory_extent(&kernel->memory, range.start, size, PROT_WRITE) != size;
        if (!log->diverged) lp_log_bytes(log, lp_guest_pointer(range.start), size);
    }
}

static void log_renaming(lp_linux *kernel)
{
    lp_log *log = &kernel->log;
    LP_LOG_VALUE(log, kernel->renamed);
    log->diverged |= kernel->renamed > kernel->threads.count;
    if (!kernel->renamed || log->diverged) return;
    lp_thread *thread = &kernel->threads.items[kernel->renamed - 1];
    lp_log_bytes(log, thread->name, sizeof thread->name - 1);
}

static int64_t try_external(lp_linux *kernel, lp_thread *thread, const lp_syscall_rule *rule)
{
    lp_syscall *call = &thread->call;
    if (rule->mask_argument) {
        uint64_t mask = call->arguments[rule->mask_argument];
        bool indirect = rule->mask_argument == LP_COUNT_OF(call->arguments) - 1;
        if (mask && indirect && lp_syscall_get(kernel, mask, &mask, sizeof mask) < 0)
            return -EFAULT;
        if (lp_signal_mask_for_call(kernel, thread, mask) < 0) return -EFAULT;
    }
    int64_t result = 0;
    if (!lp_log_is_replaying(&kernel->log))
        result = rule->handler ? rule->handler(kernel, thread, call->arguments)
                               : lp_syscall_host(kernel, rule, call->arguments);
    if (lp_log_is_on(&kernel->log)) {
        lp_log_expect(&kernel->log, kernel->task.clock + call->number);
        LP_LOG_VALUE(&kernel->log, result);
        if (lp_syscall_is_waiting(result)) {
            LP_LOG_VALUE(&kernel->log, call->deadline);
            LP_LOG_VALUE(&kernel->log, call->progress);
        }
        log_outputs(kernel);
        if (!kernel->log.is_version_1) log_renaming(kernel);
    }
    return result;
}

int64_t lp_syscall_try(lp_linux *kernel, lp_thread *thread)
{
    uint64_t number = thread->call.number;
    const char *name = lp_linux_call_name(kernel, number);
    if (!name) return -ENOSYS;
    LP_RESERVE(kernel->rules, kernel->isa->call_count);
    if (!kernel->rules.items[number]) kernel->rules.items[number] = rule_named(name);
    const lp_syscall_rule *rule = kernel->rules.items[number];
    if (!rule) return lp_syscall_unsupported(kernel, "the system call %s", name);
    kernel->outputs.count = kernel->renamed = 0;
    if (rule->external) return try_external(kernel, thread, rule);
    return rule->handler ? rule->handler(kernel, thread, thread->call.arguments) : rule->number;
}

int64_t lp_syscall_unsupported(lp_linux *kernel, const char *format, ...)
{
    char what[256];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    kernel->status = lp_fail(&kernel->error, LP_UNSUPPORTED,
                             "%s is not supported; end the region before it with --count, or run "
                             "the program in a way that avoids it",
                             what);
    return LP_SYSCALL_NO_RESULT;
}

void lp_syscall_wrote(lp_linux *kernel, uint64_t address, uint64_t size)
{
    size = lp_memory_extent(&kernel->memory, address, size, PROT_WRITE);
    if (size) LP_PUSH(kernel->outputs, (lp_range){address, address + size});
}

int64_t lp_syscall_get(const lp_linux *kernel, uint64_t address, void *bytes, uint64_t size)
{
    return lp_memory_read(&kernel->memory, address, bytes, size) ? 0 : -EFAULT;
}

int64_t lp_syscall_put(lp_linux *kernel, uint64_t address, const void *bytes, uint64_t size)
{
    if (!lp_memory_write(&kernel->memory, address, bytes, size)) return -EFAULT;
    lp_syscall_wrote(kernel, address, size);
    return 0;
}

const char *lp_syscall_string(const lp_linux *kernel, uint64_t address)
{
    enum { LONGEST_STRING = 128 << 10 }; /* Linux's limit for one argument. */
    uint64_t size = lp_memory_extent(&kernel->memory, address, LONGEST_STRING, PROT_READ);
    const char *text = lp_guest_pointer(address);
    return size && strnlen(text, size) < size ? text : NULL;
}
