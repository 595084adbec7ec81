/* What this computer's kernel takes for a call, for a page and for a copy. */
#include "base/clock.h"
#include "engine/calibrate/calibrator.h"
#include "scenarios/keys.h"
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 200, PAGES = 64, PAGE_BYTES = 4096, BUFFER_BYTES = PAGES * PAGE_BYTES };

/* Each does its operation PAGES times, on a file in memory. False if the kernel refuses. */
typedef bool kernel_probe(int file, char *buffer);

static bool make_calls(int file, char *buffer)
{
    bool done = true;
    for (int i = 0; i < PAGES; i++) done &= pread(file, buffer, 1, 0) == 1;
    return done;
}

static bool copy_pages(int file, char *buffer)
{
    return pread(file, buffer, BUFFER_BYTES, 0) == BUFFER_BYTES;
}

static bool touch_pages(int file, char *buffer)
{
    (void)file;
    madvise(buffer, BUFFER_BYTES, MADV_DONTNEED);
    for (size_t i = 0; i < PAGES; i++) ((volatile char *)buffer)[i * PAGE_BYTES] = 1;
    return true;
}

static void note_probe(lp_calibrator *calibrator, const char *key, kernel_probe *probe, int file,
                       char *buffer, double modelled_cycles)
{
    double least = INFINITY, min, max;
    for (int round = 0; round < ROUNDS; round++) {
        double start = lp_wall_seconds();
        if (!probe(file, buffer)) return;
        least = fmin(least, lp_wall_seconds() - start);
    }
    double cycles = least / PAGES * calibrator->found.machine.core_frequency * 1e9;
    lp_key_range(lp_key_find("kernel.call"), &min, &max);
    lp_calibrator_note(calibrator, key,
                       lp_real_text(round(fmin(fmax(cycles - modelled_cycles, min), max))).text,
                       cycles, "cycles");
}

void lp_survey_kernel(lp_calibrator *calibrator)
{
    if (calibrator->status != LP_OK) return;
    int file = memfd_create("calibrate", MFD_CLOEXEC);
    char *buffer =
        mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer != MAP_FAILED && write(file, buffer, BUFFER_BYTES) == BUFFER_BYTES) {
        /* The model charges the call's own instruction already. */
        note_probe(calibrator, "kernel.call", make_calls, file, buffer,
                   calibrator->options->base->machine.latency[LP_OP_SYSTEM]);
        note_probe(calibrator, "kernel.page_fault", touch_pages, file, buffer, 0);
        note_probe(calibrator, "kernel.copy", copy_pages, file, buffer, 0);
    } else {
        lp_names_intern(&calibrator->result->warnings,
                        "the kernel's costs are not measured, since it gave no file in memory");
    }
    if (buffer != MAP_FAILED) munmap(buffer, BUFFER_BYTES);
    if (file >= 0) close(file);
}
