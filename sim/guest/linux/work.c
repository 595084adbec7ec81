/* What a real kernel would have spent time on for the guest. */
#include "sim/guest/linux/calls.h"
#include <fnmatch.h>
#include <sys/socket.h>
#include <time.h>

enum { UNKNOWN, ENTERS, COPIES, COPIES_MESSAGES, IN_VDSO, READS_CLOCK };

static uint8_t cost_of(const char *name)
{
    static const struct {
        const char *pattern;
        uint8_t cost;
    } costs[] = {{"?(p)@(read|write)?(v|64)", COPIES},
                 {"@(send@(to|msg|file)|recv@(from|msg)|getdents?(64)|getrandom)", COPIES},
                 {"@(copy_file_range|splice)", COPIES},
                 {"@(send|recv)mmsg", COPIES_MESSAGES},
                 {"@(gettimeofday|time|getcpu|clock_getres)", IN_VDSO},
                 {"clock_gettime", READS_CLOCK}};
    for (size_t i = 0; i < LP_COUNT_OF(costs); i++)
        if (fnmatch(costs[i].pattern, name, FNM_EXTMATCH) == 0) return costs[i].cost;
    return ENTERS;
}

static bool is_processor_time(int clock_id)
{
    return clock_id < 0 || clock_id == CLOCK_PROCESS_CPUTIME_ID ||
           clock_id == CLOCK_THREAD_CPUTIME_ID;
}

void lp_linux_touch(lp_linux *kernel, uint64_t address, bool writes, lp_kernel_work *work)
{
    const lp_page_touch touch = lp_pages_touch(&kernel->pages, &kernel->memory, address, writes);
    work->faults += touch.faults;
    work->bytes += touch.bytes;
}

void lp_charge_touches(lp_linux *kernel, lp_address_range range)
{
    for (uint64_t page = lp_page_down(range.begin); page < range.end; page += LP_PAGE_BYTES)
        lp_linux_touch(kernel, page, true, &kernel->work);
}

/* The call returns only how many messages it has passed. */
static uint64_t bytes_of_messages(const lp_linux *kernel, uint64_t address, int64_t count)
{
    uint64_t bytes = 0;
    for (struct mmsghdr message;
         count-- > 0 && lp_memory_read(&kernel->memory, address, &message, sizeof message);
         address += sizeof message)
        bytes += message.msg_len;
    return bytes;
}

void lp_charge_call(lp_linux *kernel, const lp_syscall *call, int64_t result, uint64_t pc)
{
    const char *name = lp_linux_call_name(kernel, call->number);
    uint8_t cost = ENTERS;
    if (name) {
        LP_RESERVE(kernel->costs, kernel->isa->call_count);
        uint8_t *known = &kernel->costs.items[call->number];
        cost = *known = *known == UNKNOWN ? cost_of(name) : *known;
    }
    kernel->work.pc = pc;
    for (size_t i = 0; i < kernel->outputs.count; i++)
        lp_charge_touches(kernel, kernel->outputs.items[i]);
    if (cost == COPIES && result > 0 && !kernel->has_discarded)
        kernel->work.bytes += (uint64_t)result;
    if (cost == COPIES_MESSAGES)
        kernel->work.bytes += bytes_of_messages(kernel, call->arguments[1], result);
    /* Linux answers these without entering the kernel. */
    kernel->work.calls +=
        cost != IN_VDSO && (cost != READS_CLOCK || is_processor_time((int)call->arguments[0]));
}
