/* The files of /proc and /sys that would show the host, or change from one run to the next. */
#include "sim/guest/linux/calls.h"
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

static void write_maps(const lp_linux *kernel, FILE *out)
{
    for (size_t i = 0; i < kernel->memory.areas.count; i++) {
        const lp_area *area = &kernel->memory.areas.items[i];
        const char *name = area->end == LP_HIGH_END ? "[stack]" : "";
        fprintf(out, "%08" PRIx64 "-%08" PRIx64 " %c%c%c%c %08" PRIx64 " 00:00 0 %s\n", area->start,
                area->end, area->protection & PROT_READ ? 'r' : '-',
                area->protection & PROT_WRITE ? 'w' : '-', area->protection & PROT_EXEC ? 'x' : '-',
                area->shared ? 's' : 'p', area->path ? area->offset : 0,
                area->path ? area->path : name);
    }
}

static uint64_t mapped_bytes(const lp_linux *kernel)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < kernel->memory.areas.count; i++) {
        const lp_area *area = &kernel->memory.areas.items[i];
        if (area->protection != PROT_NONE) bytes += area->end - area->start;
    }
    return bytes;
}

static void write_status(const lp_linux *kernel, FILE *out)
{
    static const char *const sizes[] = {"VmPeak", "VmSize", "VmHWM", "VmRSS"};
    fprintf(out, "Name:\t%s\nState:\tR (running)\nPid:\t%d\nTracerPid:\t0\n",
            kernel->threads.items[0].name, lp_guest_pid(kernel));
    for (size_t i = 0; i < LP_COUNT_OF(sizes); i++)
        fprintf(out, "%s:\t%8" PRIu64 " kB\n", sizes[i], mapped_bytes(kernel) / 1024);
}

static void write_statm(const lp_linux *kernel, FILE *out)
{
    uint64_t pages = mapped_bytes(kernel) / LP_PAGE_BYTES;
    fprintf(out, "%" PRIu64 " %" PRIu64 " 0 0 0 0 0\n", pages, pages);
}

static void write_command_line(const lp_linux *kernel, FILE *out)
{
    lp_range words = kernel->task.command_line;
    uint64_t size =
        lp_memory_extent(&kernel->memory, words.start, words.end - words.start, PROT_READ);
    fwrite(lp_guest_pointer(words.start), 1, size, out);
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
    fprintf(out, "0.00 0.00 0.00 1/1 %d\n", LP_GUEST_PID);
}

static void write_uptime(const lp_linux *kernel, FILE *out)
{
    fprintf(out, "%" PRIu64 ".00 0.00\n", kernel->task.clock / LP_NANOSECONDS);
}

char *lp_made_up_file(const lp_linux *kernel, const char *path, size_t *size)
{
    static const struct {
        const char *path;
        void (*write)(const lp_linux *kernel, FILE *out);
    } files[] = {{"/proc/self/maps", write_maps},
                 {"/proc/self/status", write_status},
                 {"/proc/self/statm", write_statm},
                 {"/proc/self/cmdline", write_command_line},
                 {"/proc/meminfo", write_meminfo},
                 {"/proc/cpuinfo", write_cpuinfo},
                 {"/proc/loadavg", write_load},
                 {"/proc/uptime", write_uptime},
                 {"/sys/devices/system/cpu/online", write_cpu_list},
                 {"/sys/devices/system/cpu/possible", write_cpu_list},
                 {"/sys/devices/system/cpu/present", write_cpu_list}};
    for (size_t i = 0; i < LP_COUNT_OF(files); i++) {
        if (strcmp(path, files[i].path) != 0) continue;
        char *text = NULL;
        FILE *out = open_memstream(&text, size);
        if (!out) lp_out_of_memory(0);
        files[i].write(kernel, out);
        fclose(out);
        return text;
    }
    return NULL;
}
