/* Finds the rule for a system call, and gives handlers their way into the guest's memory. */
#include "sim/guest/linux/calls.h"
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

const char *lp_linux_call_name(const lp_linux *kernel, uint64_t number)
{
    return number < kernel->isa->call_count ? kernel->isa->call_names[number] : NULL;
}

static const lp_syscall_rule *rule_in(const lp_syscall_rule *rule, const char *name)
{
    while (rule->name && strcmp(rule->name, name) != 0) rule++;
    return rule->name ? rule : NULL;
}

static const lp_syscall_rule *rule_named(const lp_linux *kernel, const char *name)
{
    static const lp_syscall_rule *const tables[] = {
        lp_attribute_calls, lp_child_calls,       lp_descriptor_calls, lp_exec_calls,
        lp_futex_calls,     lp_host_calls,        lp_identity_calls,   lp_ipc_calls,
        lp_limit_calls,     lp_mapped_file_calls, lp_mapping_calls,    lp_own_folder_calls,
        lp_path_calls,      lp_polling_calls,     lp_priority_calls,   lp_relative_calls,
        lp_signal_calls,    lp_signal_file_calls, lp_socket_calls,     lp_splicing_calls,
        lp_thread_calls,    lp_time_calls,        lp_timer_calls,      lp_transfer_calls};
    const lp_syscall_rule *rule =
        kernel->log.is_version_2 ? rule_in(lp_version_2_calls, name) : NULL;
    for (size_t i = 0; i < LP_COUNT_OF(tables) && !rule; i++) rule = rule_in(tables[i], name);
    return rule;
}

/* Programs expect a kernel to lack the calls from Linux 5.1 on, which have the same numbers on
 * every instruction set. The lack of an older one is worth a word. */
static int64_t refuse(lp_linux *kernel, uint64_t number, const char *name)
{
    enum { FIRST_COMMON_NUMBER = 424 };
    if (strcmp(name, "ptrace") == 0)
        return lp_syscall_unsupported(kernel, "the system call ptrace");
    if (number < FIRST_COMMON_NUMBER)
        lp_names_printf(&kernel->warnings,
                        "the system call %s is not supported, and failed with ENOSYS", name);
    return -ENOSYS;
}

int64_t lp_syscall_try(lp_linux *kernel, lp_thread *thread)
{
    uint64_t number = thread->call.number;
    const char *name = lp_linux_call_name(kernel, number);
    kernel->outputs.count = kernel->effects.count = 0;
    kernel->has_discarded = false;
    if (!name) return -ENOSYS;
    LP_RESERVE(kernel->rules, kernel->isa->call_count);
    if (!kernel->rules.items[number]) kernel->rules.items[number] = rule_named(kernel, name);
    const lp_syscall_rule *rule = kernel->rules.items[number];
    if (!rule) return refuse(kernel, number, name);
    if (rule->external) return lp_syscall_external(kernel, thread, rule);
    return rule->handler ? rule->handler(kernel, thread, thread->call.arguments) : rule->number;
}

int64_t lp_syscall_unsupported(lp_linux *kernel, const char *format, ...)
{
    char what[256];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    if (kernel->runs_on)
        lp_names_printf(&kernel->warnings, "%s is not supported, and failed with ENOSYS", what);
    else
        kernel->status = lp_fail(&kernel->error, LP_UNSUPPORTED,
                                 "%s is not supported; end the region before it with --count, or "
                                 "run the program in a way that avoids it",
                                 what);
    return -ENOSYS;
}

void lp_syscall_wrote(lp_linux *kernel, uint64_t address, uint64_t size)
{
    size = lp_memory_extent(&kernel->memory, address, size, PROT_WRITE);
    if (size) LP_PUSH(kernel->outputs, (lp_address_range){address, address + size});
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
