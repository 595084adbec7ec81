/* gem5's stats.txt: dumps of "NAME VALUE # description" lines. The names of objects are the user's
 * choice, so cores and caches are told by their statistics and by their usual names. */
#include "base/text.h"
#include "engine/correlate/readers.h"
#include <fnmatch.h>
#include <math.h>

#define BEGIN "Begin Simulation Statistics"

typedef struct {
    lp_measurement measured;
    double ticks, ticks_per_second;
    unsigned busy_cores;
} dump;

static bool recognize(const char *start)
{
    return strstr(start, BEGIN);
}

/* Older releases wrote sim_insts for simInsts. */
static void normalize(char *name)
{
    char *to = name;
    for (; *name; name++)
        if (*name != '_' && *name != '-')
            *to++ = (char)(*name >= 'A' && *name <= 'Z' ? *name + 32 : *name);
    *to = 0;
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

/* MSHR misses leave out those that joined a miss under way, as ours do. */
static void read_cache(dump *stats, char *name, double value)
{
    static const struct {
        const char *pattern;
        lp_metric metric;
    } caches[] = {{"icache*", LP_METRIC_L1I_MPKI}, {"l1i*", LP_METRIC_L1I_MPKI},
                  {"dcache*", LP_METRIC_L1D_MPKI}, {"l1d*", LP_METRIC_L1D_MPKI},
                  {"l2*", LP_METRIC_L2_MPKI},      {"l3*", LP_METRIC_LLC_MPKI},
                  {"llc*", LP_METRIC_LLC_MPKI}};
    *strrchr(name, '.') = 0;
    const char *dot = strrchr(name, '.'), *object = dot ? dot + 1 : name;
    for (size_t i = 0; i < LP_COUNT_OF(caches); i++)
        if (matches(caches[i].pattern, object))
            lp_add_to_count(&stats->measured.values[caches[i].metric], value);
}

static void read_statistic(dump *stats, char *name, double value)
{
    double *values = stats->measured.values;
    normalize(name);
    if (strcmp(name, "siminsts") == 0) values[LP_METRIC_INSTRUCTIONS] = value;
    if (strcmp(name, "simticks") == 0) stats->ticks = value;
    if (strcmp(name, "simfreq") == 0) stats->ticks_per_second = value;
    if (lp_ends_with(name, ".numcycles") && value > 0) {
        stats->busy_cores++;
        values[LP_METRIC_CYCLES] = fmax(values[LP_METRIC_CYCLES], value);
    }
    if (lp_ends_with(name, ".commit.branchmispredicts"))
        lp_add_to_count(&values[LP_METRIC_BRANCH_MPKI], value);
    if (lp_ends_with(name, ".demandmshrmisses::total")) read_cache(stats, name, value);
}

/* simInsts counts on through a reset of the statistics, and a core's own count does not. */
static bool is_core_instruction_count(const char *name)
{
    return matches("*.commitStats[0-9].numInsts", name) ||
           (lp_ends_with(name, ".committedInsts") && !strstr(name, ".commit."));
}

static lp_status read_stats(char *text, lp_reading *reading, lp_error *err)
{
    unsigned dumps = 0;
    for (char *later; (later = strstr(text, BEGIN)); dumps++) text = later + strlen(BEGIN);
    dump stats = {lp_nothing_measured(), NAN, NAN, 0};
    double committed = 0;
    bool ended = false;
    for (char *line; !ended && (line = lp_cut_line(&text));) {
        ended = strstr(line, "End Simulation Statistics");
        char *name = strsep(&line, " \t"), *end = line;
        double value = line ? strtod(line, &end) : 0;
        if (end == line || !isfinite(value)) continue;
        if (is_core_instruction_count(name)) committed = fmax(committed, value);
        read_statistic(&stats, name, value);
    }
    double *values = stats.measured.values;
    if (committed > 0 && stats.busy_cores == 1) values[LP_METRIC_INSTRUCTIONS] = committed;
    if (!(values[LP_METRIC_INSTRUCTIONS] > 0) || !stats.busy_cores)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: its last dump has no simInsts, or no core's numCycles",
                       reading->label.path);
    if (!ended) lp_reading_warn(reading, "its last dump is cut short");
    if (dumps > 1) lp_reading_warn(reading, "of its %u dumps, the last is used", dumps);
    if (stats.busy_cores > 1)
        lp_reading_warn(reading,
                        "%u cores ran; their counts are summed, over the longest one's cycles",
                        stats.busy_cores);
    stats.measured.seconds = stats.ticks / stats.ticks_per_second;
    lp_misses_to_mpki(&stats.measured);
    lp_reading_add(reading, NULL, NULL, stats.measured);
    return LP_OK;
}

const lp_report_reader lp_gem5_reader = {"gem5", recognize, read_stats};
