/* What ChampSim prints (its src/plain_printer.cc), and its --json (src/json_printer.cc). */
#include "base/text.h"
#include "engine/correlate/readers.h"
#include <jansson.h>
#include <math.h>
#include <stdio.h>

enum { LOAD, RFO, WRITE, TYPE_COUNT };
static const char *const types[TYPE_COUNT] = {"LOAD", "RFO", "WRITE"};

/* The number in "cpu3_L1D" or "cpu3->", or -1. */
static long core_in(const char *name)
{
    const char *digits = name + (lp_starts_with(name, "cpu") ? strlen("cpu") : 0);
    return digits > name && *digits >= '0' && *digits <= '9' ? strtol(digits, NULL, 10) : -1;
}

/* LP_CACHE_COUNT for a TLB, or for another core's cache. */
static lp_cache_id cache_named(const char *name, unsigned cpu)
{
    static const char *const caches[LP_CACHE_COUNT] = {"L1I", "L1D", "L2C", "LLC"};
    lp_cache_id cache = 0;
    while (cache < LP_CACHE_COUNT && !lp_ends_with(name, caches[cache])) cache++;
    return core_in(name) < 0 || core_in(name) == cpu ? cache : LP_CACHE_COUNT;
}

/* Demand misses are those of LOAD and RFO, and of WRITE in L1D, where a store is called that. Ours
 * leave out a miss that joins one under way. */
static void add_misses(lp_measurement *measured, lp_cache_id cache, int type, double misses,
                       double merged)
{
    if (type != WRITE || cache == LP_L1D)
        lp_add_to_count(&measured->values[LP_METRIC_L1I_MPKI + cache], misses - merged);
}

typedef struct {
    lp_measurement measured;
    double branch_mpki;
    unsigned cores, regions;
    bool hides_merges;
    /* The text alone. */
    long listed_core; /* That of the last "CPU N cumulative". */
    bool lists_by_core;
    unsigned seen[LP_CACHE_COUNT][TYPE_COUNT];
} output;

static lp_status finish(output *stats, lp_reading *reading, lp_error *err)
{
    const unsigned cpu = reading->runs->wanted.cpu;
    if (stats->cores && cpu >= stats->cores)
        return lp_fail(err, LP_BAD_INPUT, "%s has no CPU %u; its last is %u", reading->label.path,
                       cpu, stats->cores - 1);
    if (!(stats->measured.values[LP_METRIC_INSTRUCTIONS] > 0))
        return lp_fail(
            err, LP_BAD_INPUT,
            "%s: ChampSim's output has no instructions and cycles for CPU %u; did the run finish?",
            reading->label.path, cpu);
    if (stats->cores > 1 && !reading->runs->wanted.has_cpu)
        lp_reading_warn(reading, "several cores ran; CPU 0 is used, and --cpu picks another");
    if (stats->regions > 1)
        lp_reading_warn(reading, "of its %u regions of interest, the last is used", stats->regions);
    if (stats->hides_merges)
        lp_reading_warn(reading, "this ChampSim does not say how many misses joined one under way, "
                                 "so its MPKI can be above ours");
    lp_misses_to_mpki(&stats->measured);
    if (!isnan(stats->branch_mpki))
        stats->measured.values[LP_METRIC_BRANCH_MPKI] = stats->branch_mpki;
    lp_reading_add(reading, NULL, NULL, stats->measured);
    return LP_OK;
}

static bool recognize_text(const char *start)
{
    return strstr(start, "*** ChampSim") || strstr(start, "CPU 0 runs ") ||
           strstr(start, "CPU 0 cumulative IPC:");
}

/* Whose line it is depends on the release. Until 2022 a core's caches follow its IPC. In 2023 they
 * follow all the cores, with a block of lines for each core in turn. Since then a line starts with
 * its core, as "cpu1->LLC" does. */
static void read_cache(output *stats, const char *line, unsigned cpu)
{
    char label[64], word[16];
    double misses, merged = 0;
    int end = 0;
    if (sscanf(line, "%63s %15s ACCESS: %*f HIT: %*f MISS: %lf%n", label, word, &misses, &end) != 3)
        return;
    const char *arrow = strstr(label, "->"), *merges = strstr(line + end, "_MERGE:");
    const lp_cache_id cache = cache_named(arrow ? arrow + 2 : label, cpu);
    int type = 0;
    while (type < TYPE_COUNT && strcmp(word, types[type]) != 0) type++;
    stats->lists_by_core |= stats->listed_core == 0;
    if (cache == LP_CACHE_COUNT || type == TYPE_COUNT) return;
    const long owner = arrow                  ? core_in(label)
                       : stats->lists_by_core ? stats->listed_core
                                              : stats->seen[cache][type]++;
    if (owner != cpu) return;
    if (merges) sscanf(merges, "_MERGE: %lf", &merged);
    stats->hides_merges |=
        !merges && type == WRITE; /* Before that name, misses were counted as they were filled. */
    add_misses(&stats->measured, cache, type, misses, merged);
}

static lp_status read_text(char *text, lp_reading *reading, lp_error *err)
{
    const unsigned wanted = reading->runs->wanted.cpu;
    const output nothing = {
        .measured = lp_nothing_measured(), .branch_mpki = NAN, .listed_core = -1};
    output stats = nothing;
    unsigned regions = 0;
    for (char *line; (line = lp_cut_line(&text));) {
        double instructions, cycles, mpki;
        unsigned cpu;
        regions += strstr(line, "Region of Interest Statistics") != NULL;
        if (sscanf(line, "CPU %4u cumulative IPC: %*f instructions: %lf cycles: %lf", &cpu,
                   &instructions, &cycles) == 3) {
            /* The whole simulation's figures come before those of the region of interest. */
            if (cpu == 0) stats = nothing;
            stats.listed_core = cpu;
            stats.cores = LP_MAX(stats.cores, cpu + 1);
            if (cpu != wanted) continue;
            stats.measured.values[LP_METRIC_INSTRUCTIONS] = instructions;
            stats.measured.values[LP_METRIC_CYCLES] = cycles;
        } else if (sscanf(line, "CPU %4u Branch Prediction Accuracy: %*s MPKI: %lf", &cpu, &mpki) ==
                   2) {
            if (cpu == wanted) stats.branch_mpki = mpki;
        } else {
            read_cache(&stats, line, wanted);
        }
    }
    stats.regions = regions;
    return finish(&stats, reading, err);
}

const lp_report_reader lp_champsim_reader = {"champsim", recognize_text, read_text};

static bool recognize_json(const char *start)
{
    const char first = start[strspn(start, " \t\r\n")];
    return (first == '[' || first == '{') && strstr(start, "\"roi\"");
}

/* A count is a list, with an entry for each core. */
static double count_of(json_t *counts, const char *key, unsigned cpu)
{
    json_t *value = json_object_get(counts, key);
    if (json_is_array(value)) value = json_array_get(value, cpu);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void read_region(output *stats, json_t *region, unsigned cpu)
{
    json_t *cores = json_object_get(region, "cores"), *core = json_array_get(cores, cpu), *value;
    double *values = stats->measured.values;
    const char *name;
    stats->cores = (unsigned)json_array_size(cores);
    values[LP_METRIC_INSTRUCTIONS] = count_of(core, "instructions", 0);
    values[LP_METRIC_CYCLES] = count_of(core, "cycles", 0);
    json_object_foreach(json_object_get(core, "mispredict"), name, value)
        lp_add_to_count(&values[LP_METRIC_BRANCH_MPKI], json_number_value(value));
    json_object_foreach(region, name, value)
    {
        const lp_cache_id cache = cache_named(name, cpu);
        for (int type = 0; cache != LP_CACHE_COUNT && type < TYPE_COUNT; type++) {
            json_t *counts = json_object_get(value, types[type]);
            const double misses = count_of(counts, "miss", cpu),
                         merged = fmax(count_of(counts, "mshr_merge", cpu),
                                       count_of(counts, "miss_merge", cpu));
            if (isnan(misses)) continue;
            stats->hides_merges |= isnan(merged);
            add_misses(&stats->measured, cache, type, misses, fmax(merged, 0));
        }
    }
}

static lp_status read_json(char *text, lp_reading *reading, lp_error *err)
{
    json_error_t problem;
    json_t *phases = json_loads(text, JSON_DECODE_INT_AS_REAL, &problem);
    if (!phases)
        return lp_fail(err, LP_BAD_INPUT, "%s:%d: %s", reading->label.path, problem.line,
                       problem.text);
    output stats = {.measured = lp_nothing_measured(),
                    .branch_mpki = NAN,
                    .regions = (unsigned)json_array_size(phases)};
    json_t *last =
        json_is_array(phases) ? json_array_get(phases, json_array_size(phases) - 1) : phases;
    read_region(&stats, json_object_get(last, "roi"), reading->runs->wanted.cpu);
    json_decref(phases);
    return finish(&stats, reading, err);
}

const lp_report_reader lp_champsim_json_reader = {"champsim", recognize_json, read_json};
