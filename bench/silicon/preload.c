/* Times a whole program that cannot be rebuilt. It is loaded into it with LD_PRELOAD.
 *   SILICON_HEAP=MIB     first fault in that much heap, and the program's files
 *   SILICON_SPEED=NOPS   time it, and write to SILICON_REPORT its cycles, the speed of the nops and
 * the seconds of a cycle; otherwise only mark it for Longpole A run is too long for two gauges to
 * vouch for it, so a timer reads one every 5 ms. */
#include "base/clock.h"
#include "engine/calibrate/timer.h"
#include "longpole/region.h"
#include <link.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAGE = 4096, MIB = 1 << 20, NANOSECONDS_APART = 5000000 };

static double started, in_gauges, speeds, cycle_seconds, readings;
static lp_gauge last;
static timer_t timer;

static int touch_file(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size, (void)context;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++) {
        volatile char *bytes = (volatile char *)(file->dlpi_addr + part->p_vaddr);
        for (size_t at = 0; part->p_type == PT_LOAD && at < part->p_memsz; at += PAGE) {
            char byte = bytes[at];
            if (at >= part->p_filesz) bytes[at] = byte;
        }
    }
    return 0;
}

static void fault_in(size_t heap_bytes)
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    volatile char *heap = malloc(heap_bytes);
    for (size_t at = 0; heap && at < heap_bytes; at += PAGE) heap[at] = 0;
    free((void *)heap);
    dl_iterate_phdr(touch_file, NULL);
}

/* An interrupted reading can be anything, so the slower of each two counts. */
static void read_gauge(int signal)
{
    (void)signal;
    double start = lp_wall_seconds();
    lp_gauge gauge = lp_read_gauge();
    speeds += gauge.speed < last.speed ? gauge.speed : last.speed;
    cycle_seconds +=
        gauge.cycle_seconds < last.cycle_seconds ? gauge.cycle_seconds : last.cycle_seconds;
    readings++;
    last = gauge;
    in_gauges += lp_wall_seconds() - start;
}

/* Programs take SIGALRM for themselves. */
static void start_timer(void)
{
    const struct timespec apart = {0, NANOSECONDS_APART};
    sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = read_gauge, .sa_flags = SA_RESTART},
              NULL);
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMAX}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){apart, apart}, NULL);
}

__attribute__((constructor)) static void begin(void)
{
    const char *heap = getenv("SILICON_HEAP"), *speed = getenv("SILICON_SPEED");
    if (heap) fault_in(strtoul(heap, NULL, 10) * MIB);
    if (speed) {
        lp_timer_wait(&(lp_timer){strtod(speed, NULL)}, lp_wall_seconds() + 0.3);
        last = lp_read_gauge();
        start_timer();
        started = lp_wall_seconds();
    }
    LONGPOLE_BEGIN();
}

__attribute__((destructor)) static void end(void)
{
    LONGPOLE_END();
    if (!started) return;
    double seconds = lp_wall_seconds() - started - in_gauges;
    timer_delete(timer);
    read_gauge(0);
    FILE *report = fopen(getenv("SILICON_REPORT"), "w");
    double cycle = cycle_seconds / readings;
    if (!report) return;
    fprintf(report, "%.0f %.3f %g\n", seconds / cycle, speeds / readings, cycle);
    fclose(report);
}
