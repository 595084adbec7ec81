/* What ChampSim prints (its src/plain_printer.cc). The region of interest comes last, so later
 * figures replace earlier ones. A cache is "L1D", "cpu0_L1D" or "cpu0->cpu0_L1D", by release. */
#include "base/text.h"
#include "engine/correlate/readers.h"
#include <math.h>
#include <stdio.h>

typedef struct {
    lp_measurement measured;
    double branch_mpki;
    bool several_cores;
} output;

static bool recognize(const char *start)
{
    return strstr(start, "*** ChampSim") || strstr(start, "CPU 0 runs ") ||
           strstr(start, "CPU 0 cumulative IPC:");
}

/* Demand misses are those of LOAD and RFO, and of WRITE in L1D, where a store is called that. */
static void read_cache(output *stats, const char *line)
{
    static const char *const caches[LP_CACHE_COUNT] = {"L1I", "L1D", "L2C", "LLC"};
    char name[64], type[16];
    double misses;
    if (sscanf(line, "%63s %15s ACCESS: %*f HIT: %*f MISS: %lf", name, type, &misses) != 3) return;
    if (lp_starts_with(name, "cpu") && strtol(name + strlen("cpu"), NULL, 10) != 0) return;
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++) {
        if (!lp_ends_with(name, caches[cache])) continue;
        double *sum = &stats->measured.values[LP_METRIC_L1I_MPKI + cache];
        if (strcmp(type, "LOAD") == 0) *sum = misses;
        if (strcmp(type, "RFO") == 0 || (cache == LP_L1D && strcmp(type, "WRITE") == 0))
            lp_add_to_count(sum, misses);
    }
}

static lp_status read_output(char *text, lp_reading *reading, lp_error *err)
{
    output stats = {lp_nothing_measured(), NAN, false};
    double *values = stats.measured.values;
    for (char *line; (line = lp_cut_line(&text));) {
        double instructions, cycles, mpki;
        if (sscanf(line, "CPU 0 cumulative IPC: %*f instructions: %lf cycles: %lf", &instructions,
                   &cycles) == 2) {
            values[LP_METRIC_INSTRUCTIONS] = instructions;
            values[LP_METRIC_CYCLES] = cycles;
        }
        if (sscanf(line, "CPU 0 Branch Prediction Accuracy: %*s MPKI: %lf", &mpki) == 1)
            stats.branch_mpki = mpki;
        stats.several_cores |= lp_starts_with(line, "CPU 1 ");
        read_cache(&stats, line);
    }
    if (!(values[LP_METRIC_INSTRUCTIONS] > 0))
        return lp_fail(
            err, LP_BAD_INPUT,
            "%s: ChampSim's output has no \"CPU 0 cumulative IPC\" line; did the run finish?",
            reading->label.path);
    if (stats.several_cores) lp_reading_warn(reading, "several cores ran; CPU 0 is used");
    lp_misses_to_mpki(&stats.measured);
    values[LP_METRIC_BRANCH_MPKI] = stats.branch_mpki;
    lp_reading_add(reading, NULL, NULL, stats.measured);
    return LP_OK;
}

const lp_report_reader lp_champsim_reader = {"champsim", recognize, read_output};
