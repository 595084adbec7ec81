/* The files of /proc and /sys that would show the host, or change from one run to the next. */
#include "sim/guest/linux/calls.h"
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NANOSECONDS_PER_TICK = 10000000 };

static void write_area(const lp_area *area, FILE *out)
{
    const char *name = area->end == LP_HIGH_END ? "[stack]" : "";
    fprintf(out, "%08" PRIx64 "-%08" PRIx64 " %c%c%c%c %08" PRIx64 " 00:00 0 %s\n", area->start,
            area->end, area->protection & PROT_READ ? 'r' : '-',
            area->protection & PROT_WRITE ? 'w' : '-', area->protection & PROT_EXEC ? 'x' : '-',
            area->shared ? 's' : 'p', area->path ? area->offset : 0,
            area->path ? area->path : name);
}

static void write_maps(const lp_linux *kernel, FILE *out)
{
    for (size_t i = 0; i < kernel->memory.areas.count; i++)
        write_area(&kernel->memory.areas.items[i], out);
}

static void write_sized_maps(const lp_linux *kernel, FILE *out)
{
    for (size_t i = 0; i < kernel->memory.areas.count; i++) {
        const lp_area *area = &kernel->memory.areas.items[i];
        uint64_t size = (area->end - area->start) / 1024;
        write_area(area, out);
        fprintf(out, "Size: %" PRIu64 " kB\nRss: %" PRIu64 " kB\n", size,
                area->protection ? size : 0);
    }
}

static uint64_t mapped_bytes(const lp_linux *kernel)
{
    return lp_memory_total(&kernel->memory, PROT_READ);
}

static void write_cpus(const lp_thread *thread, FILE *out)
{
    const unsigned all = (1 << LP_GUEST_CPUS) - 1;
    fprintf(out, "Cpus_allowed:\t%x\nCpus_allowed_list:", all & ~thread->excluded_cpus);
    char separator = '\t';
    for (int cpu = 0; cpu < LP_GUEST_CPUS; cpu++) {
        if (thread->excluded_cpus >> cpu & 1) continue;
        fprintf(out, "%c%d", separator, cpu);
        separator = ',';
    }
    fputc('\n', out);
}

static void write_status(const lp_linux *kernel, const lp_thread *thread, FILE *out)
{
    static const char *const sizes[] = {"VmPeak", "VmSize", "VmHWM", "VmRSS"};
    fprintf(out, "Name:\t%s\nState:\t%s\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nTracerPid:\t0\n",
            thread->name, thread->waiting ? "S (sleeping)" : "R (running)", lp_guest_pid(kernel),
            lp_thread_id(kernel, thread), lp_parent_pid(kernel));
    fprintf(out, "Uid:\t%1$d\t%2$d\t%2$d\t%2$d\nGid:\t%3$d\t%4$d\t%4$d\t%4$d\n", getuid(),
            geteuid(), getgid(), getegid());
    for (size_t i = 0; i < LP_COUNT_OF(sizes); i++)
        fprintf(out, "%s:\t%8" PRIu64 " kB\n", sizes[i], mapped_bytes(kernel) / 1024);
    fprintf(out, "Threads:\t%u\nSigBlk:\t%016" PRIx64 "\n", lp_live_threads(kernel),
            thread->blocked);
    write_cpus(thread, out);
}

/* The fields are those of proc(5). */
static void write_stat(const lp_linux *kernel, const lp_thread *thread, FILE *out)
{
    enum { FIELDS_SO_FAR = 28, FIELDS = 52, NORMAL_PRIORITY = 20 };
    const lp_task *task = &kernel->task;
    bool leads = lp_is_repeatable(kernel);
    uint64_t used = lp_thread_id(kernel, thread) == lp_guest_pid(kernel) ? task->clock - task->slept
                                                                         : thread->instructions;
    fprintf(out, "%d (%s) %c %d %d %d 0 -1 0 0 0 0 0 %" PRIu64 " 0 0 0 %d %d %u 0 0",
            lp_thread_id(kernel, thread), thread->name, thread->waiting ? 'S' : 'R',
            lp_parent_pid(kernel), leads ? lp_guest_pid(kernel) : getpgrp(),
            leads ? lp_guest_pid(kernel) : getsid(0), used / NANOSECONDS_PER_TICK,
            NORMAL_PRIORITY + thread->niceness, thread->niceness, lp_live_threads(kernel));
    fprintf(out, " %" PRIu64 " %" PRIu64 " %" PRIu64 " 0 0 %" PRIu64, mapped_bytes(kernel),
            mapped_bytes(kernel) / LP_PAGE_BYTES, UINT64_MAX, thread->stack_top);
    for (int field = FIELDS_SO_FAR; field < FIELDS; field++) fputs(" 0", out);
    fputc('\n', out);
}

static void write_name(const lp_linux *kernel, const lp_thread *thread, FILE *out)
{
    fprintf(out, "%s\n", thread->name);
}

static void write_statm(const lp_linux *kernel, FILE *out)
{
    uint64_t pages = mapped_bytes(kernel) / LP_PAGE_BYTES;
    fprintf(out, "%" PRIu64 " %" PRIu64 " 0 0 0 0 0\n", pages, pages);
}

static void write_memory(const lp_linux *kernel, lp_address_range range, FILE *out)
{
    fwrite(lp_guest_pointer(range.begin), 1,
           lp_memory_extent(&kernel->memory, range.begin, range.end - range.begin, PROT_READ), out);
}

static void write_command_line(const lp_linux *kernel, FILE *out)
{
    write_memory(kernel, kernel->task.command_line, out);
}

static void write_environment(const lp_linux *kernel, FILE *out)
{
    write_memory(kernel, kernel->task.environment, out);
}

static void write_auxiliary_vector(const lp_linux *kernel, FILE *out)
{
    write_memory(kernel, kernel->task.auxiliary_vector, out);
}

static void write_meminfo(const lp_linux *kernel, FILE *out)
{
    static const char *const sizes[] = {"MemTotal", "MemFree", "MemAvailable"};
    for (size_t i = 0; i < LP_COUNT_OF(sizes); i++)
        fprintf(out, "%s: %" PRIu64 " kB\n", sizes[i], LP_GUEST_MEMORY_BYTES / 1024);
    fputs("Buffers: 0 kB\nCached: 0 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n", out);
}

static void write_cpuinfo(const lp_linux *kernel, FILE *out)
{
    for (int cpu = 0; cpu < LP_GUEST_CPUS; cpu++)
        fprintf(out,
                "processor\t: %d\nmodel name\t: Longpole guest\ncpu MHz\t\t: 1000.000\n"
                "physical id\t: 0\ncore id\t\t: %d\ncpu cores\t: %d\n\n",
                cpu, cpu, LP_GUEST_CPUS);
}

static void write_cpu_list(const lp_linux *kernel, FILE *out)
{
    fprintf(out, "0-%d\n", LP_GUEST_CPUS - 1);
}

static void write_load(const lp_linux *kernel, FILE *out)
{
    fprintf(out, "0.00 0.00 0.00 1/1 %d\n", lp_guest_pid(kernel));
}

static void write_uptime(const lp_linux *kernel, FILE *out)
{
    fprintf(out, "%" PRIu64 ".00 0.00\n", kernel->task.clock / LP_NANOSECONDS);
}

typedef struct {
    const char *name; /* A whole path, or a name in the guest's own folder. */
    void (*write)(const lp_linux *kernel, FILE *out);
    void (*write_of_thread)(const lp_linux *kernel, const lp_thread *thread, FILE *out);
} made_up;

static const made_up files[] = {{"auxv", write_auxiliary_vector, NULL},
                                {"cmdline", write_command_line, NULL},
                                {"comm", NULL, write_name},
                                {"environ", write_environment, NULL},
                                {"maps", write_maps, NULL},
                                {"smaps", write_sized_maps, NULL},
                                {"stat", NULL, write_stat},
                                {"statm", write_statm, NULL},
                                {"status", NULL, write_status},
                                {"/proc/meminfo", write_meminfo, NULL},
                                {"/proc/cpuinfo", write_cpuinfo, NULL},
                                {"/proc/loadavg", write_load, NULL},
                                {"/proc/uptime", write_uptime, NULL},
                                {"/sys/devices/system/cpu/online", write_cpu_list, NULL},
                                {"/sys/devices/system/cpu/possible", write_cpu_list, NULL},
                                {"/sys/devices/system/cpu/present", write_cpu_list, NULL}};

char *lp_made_up_file(const lp_linux *kernel, const lp_path *path, size_t *size)
{
    const char *name = path->own ? path->own : path->proc ? path->proc : path->host;
    if (!path->own && *name != '/') return NULL;
    for (const made_up *file = files; file < files + LP_COUNT_OF(files); file++) {
        if (strcmp(name, file->name) != 0) continue;
        char *text = NULL;
        FILE *out = open_memstream(&text, size);
        if (!out) lp_out_of_memory(0);
        if (file->write)
            file->write(kernel, out);
        else
            file->write_of_thread(
                kernel, path->thread ? path->thread : &kernel->threads.items[kernel->task.leader],
                out);
        fclose(out);
        return text;
    }
    return NULL;
}
