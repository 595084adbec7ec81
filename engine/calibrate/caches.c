/* The time of a pointer chase, by the size of its circle, is a staircase with a tread for each
 * cache and one for DRAM. Where the CPU reports its caches, that says where the treads are, so that
 * a noisy timing cannot lose a level. */
#include "engine/calibrate/calibrator.h"
#include <stdio.h>

enum { CHASE_ITERATIONS = 20, SMALLEST_BYTES = 2048, MAX_TREADS = 4, MIB = 1 << 20 };
/* On a tread, twice the size takes less than this much longer. */
static const double level_ratio = 1.35;
static const double rise_ratio = 1.7;      /* The next tread takes at least this much longer. */
static const double outgrown_share = 0.25; /* Of the way up to it. */
static const char *const names[] = {"l1d", "l2", "llc"};

/* A point on each. */
typedef LP_ARRAY(lp_chase_point) treads;

static uint64_t largest_bytes(const lp_calibrator *calibrator)
{
    uint64_t bytes = 256 * (uint64_t)MIB, llc = LP_MAX(calibrator->cpu.caches[LP_LEVEL_LLC].bytes,
                                                       calibrator->options->base->machine.llc_size);
    while (bytes < 16 * llc && bytes < 1024 * (uint64_t)MIB) bytes *= 2;
    return calibrator->options->largest_bytes ? calibrator->options->largest_bytes : bytes;
}

static uint64_t power_of_two_within(uint64_t bytes)
{
    return UINT64_C(1) << (63 - __builtin_clzll(bytes));
}

static lp_number_text key_of(lp_level level, const char *name)
{
    lp_number_text key;
    snprintf(key.text, sizeof key.text, "%s.%s", names[level], name);
    return key;
}

/* Without huge pages, a chase misses the first TLB as often as that is too small. */
static double translation_cycles(const lp_calibrator *calibrator, uint64_t bytes)
{
    const lp_machine *machine = &calibrator->found.machine;
    double pages = (double)bytes / LP_PROBE_PAGE_BYTES;
    return calibrator->lacks_huge_pages
               ? fmax(0, 1 - machine->tlb_dtlb / pages) * machine->tlb_stlb_latency
               : 0;
}

static lp_probe_trial loads_over(lp_probe probe, uint64_t bytes)
{
    return (lp_probe_trial){{{probe, 8}},
                            LP_PROBE_REGION,
                            256,
                            1,
                            {.lines = power_of_two_within(bytes) / LP_PROBE_LINE_BYTES},
                            probe == LP_PROBE_SCATTER_CHAIN};
}

static lp_chase_point chase(lp_calibrator *calibrator, uint64_t bytes)
{
    lp_calibration *result = calibrator->result;
    for (size_t i = 0; i < result->chase.count; i++)
        if (result->chase.items[i].bytes == bytes) return result->chase.items[i];
    lp_probe_trial trial = lp_chain_of(LP_PROBE_CHASE, CHASE_ITERATIONS);
    trial.memory = (lp_trial_memory){.lines = bytes / LP_PROBE_LINE_BYTES, .is_circle = true};
    lp_chase_point point = {bytes, lp_calibrator_time(calibrator, trial) -
                                       translation_cycles(calibrator, bytes)};
    if (!isnan(point.cycles)) LP_PUSH(result->chase, point);
    return point;
}

/* The second point of each, since the first may still be on the rise. The largest circle is DRAM's,
 * even with no other beside it. */
static treads find_treads(lp_calibrator *calibrator)
{
    treads found = {0};
    lp_chase_point point = chase(calibrator, SMALLEST_BYTES);
    for (bool last = false; !last;) {
        last = 2 * point.bytes > largest_bytes(calibrator);
        lp_chase_point next = last ? point : chase(calibrator, 2 * point.bytes);
        bool is_level = next.cycles < level_ratio * point.cycles;
        if (is_level &&
            (!found.count || point.cycles > rise_ratio * found.items[found.count - 1].cycles))
            LP_PUSH(found, next);
        point = next;
    }
    return found;
}

/* Each circle is too large for the cache before, and as small as it can be for the TLB's sake. */
static treads reported_treads(lp_calibrator *calibrator)
{
    treads found = {0};
    uint64_t below = SMALLEST_BYTES;
    for (lp_level level = 0; level < LP_LEVEL_DRAM && calibrator->cpu.caches[level].bytes;
         level++) {
        uint64_t bytes = calibrator->cpu.caches[level].bytes;
        LP_PUSH(found,
                chase(calibrator, power_of_two_within(LP_MIN(4 * below + below / 2, bytes / 2))));
        below = bytes;
    }
    bool is_past_caches = largest_bytes(calibrator) >= 2 * below;
    const lp_probe_trial misses = loads_over(LP_PROBE_SCATTER_CHAIN, largest_bytes(calibrator));
    LP_PUSH(found, (lp_chase_point){largest_bytes(calibrator),
                                    is_past_caches ? lp_calibrator_time(calibrator, misses) : NAN});
    return found;
}

static double chase_excess(lp_calibrator *calibrator, uint64_t bytes, void *limit)
{
    return chase(calibrator, bytes).cycles - *(double *)limit;
}

static void note_size(lp_calibrator *calibrator, lp_level level, const lp_chase_point *tread)
{
    enum { WAYS_AT_LEAST = 8 };
    const uint64_t reported = calibrator->cpu.caches[level].bytes;
    /* The second bound holds even if noise has hidden a tread between the two. */
    double limit = fmin(tread[0].cycles + outgrown_share * (tread[1].cycles - tread[0].cycles),
                        2 * tread[0].cycles);
    /* Other tenants take a part of the last cache, so only that one is timed if it is reported. */
    double bytes = (reported && level < LP_LEVEL_LLC) || isnan(tread[0].cycles + tread[1].cycles)
                       ? NAN
                       : lp_find_edge(calibrator, tread->bytes,
                                      reported ? reported : tread[1].bytes, chase_excess, &limit);
    if (reported && !(bytes < 0.7 * (double)reported)) {
        lp_calibrator_state(calibrator, key_of(level, "size").text, lp_size_text(reported).text,
                            "reported by the CPU");
        lp_calibrator_state(calibrator, key_of(level, "ways").text,
                            lp_real_text(calibrator->cpu.caches[level].ways).text,
                            "reported by the CPU");
    } else if (!isnan(bytes)) {
        /* Timing does not tell the ways. These leave a power of two of sets. */
        double ways = floor(bytes / (double)power_of_two_within((uint64_t)bytes / WAYS_AT_LEAST));
        lp_calibrator_note(calibrator, key_of(level, "size").text,
                           lp_size_text((uint64_t)bytes).text, bytes / 1024, "KiB");
        lp_calibrator_state(calibrator, key_of(level, "ways").text, lp_real_text(ways).text,
                            "assumed");
    }
}

static void note_hierarchy(lp_calibrator *calibrator, const treads *found)
{
    size_t caches = found->count - 1;
    double below = 0;
    for (lp_level level = 0; level < LP_LEVEL_DRAM; level++) {
        if (level >= caches) {
            lp_calibrator_state(calibrator, key_of(level, "size").text, "0", "none was found");
            continue;
        }
        note_size(calibrator, level, &found->items[level]);
        lp_calibrator_note_whole(calibrator, key_of(level, "latency").text,
                                 found->items[level].cycles - below, "cycles");
        below = found->items[level].cycles;
    }
}

static int compare_sizes(const void *left, const void *right)
{
    uint64_t first = ((const lp_chase_point *)left)->bytes;
    uint64_t second = ((const lp_chase_point *)right)->bytes;
    return (first > second) - (first < second);
}

void lp_survey_caches(lp_calibrator *calibrator)
{
    lp_calibration *result = calibrator->result;
    const bool is_reported = calibrator->cpu.caches[LP_LEVEL_L1].bytes;
    treads found = is_reported ? reported_treads(calibrator) : find_treads(calibrator);
    /* On a real computer, a level that timing alone does not show is more likely hidden than
     * absent. */
    bool is_credible =
        is_reported || found.count == MAX_TREADS ||
        (calibrator->options->simulate && found.count >= 2 && found.count < MAX_TREADS);
    if (is_credible) note_hierarchy(calibrator, &found);
    if (!is_reported && found.count != MAX_TREADS)
        lp_names_printf(
            &result->warnings,
            "the pointer chase shows %zu levels of memory where three caches and DRAM make 4; if "
            "that is wrong, use a --largest of 8 times the last cache, on a quiet machine",
            found.count);
    if (result->chase.count)
        qsort(result->chase.items, result->chase.count, sizeof(lp_chase_point), compare_sizes);
    free(found.items);
}

enum { BYTES_OF_OPERATION = 8 * LP_PROBE_LINE_BYTES };

static double stream_rate(lp_calibrator *calibrator, uint64_t bytes)
{
    return BYTES_OF_OPERATION / lp_calibrator_time(calibrator, loads_over(LP_PROBE_STREAM, bytes));
}

/* By Little's law, a stream at this rate has so many lines on their way. If those are more than a
 * page holds, the prefetcher goes on past its end. */
static void note_lines_ahead(lp_calibrator *calibrator, double lines)
{
    enum { MOST_LINES = 256 };
    static const char *const keys[] = {"l2.prefetch_distance", "l2.prefetch_queue", "l2.mshrs",
                                       "llc.mshrs"};
    const lp_machine *machine = &calibrator->found.machine;
    const uint32_t known[] = {machine->l2_prefetch_distance, machine->l2_prefetch_queue,
                              machine->l2_mshrs, machine->llc_mshrs};
    for (size_t i = 0; i < LP_COUNT_OF(keys); i++)
        if (known[i] && lines > known[i])
            lp_calibrator_note_whole(calibrator, keys[i], fmin(lines, MOST_LINES),
                                     "lines of a stream in flight");
    if (lines * LP_PROBE_LINE_BYTES > LP_PROBE_PAGE_BYTES)
        lp_calibrator_note(calibrator, "l2.prefetch_across_pages", "on", lines,
                           "lines of a stream in flight");
}

/* These are what one core gets, which from DRAM is a fraction of what the channels can give. */
static void survey_bandwidth(lp_calibrator *calibrator, double latency)
{
    const lp_machine *machine = &calibrator->found.machine;
    const uint64_t largest = largest_bytes(calibrator);
    lp_calibrator_note_whole(calibrator, "l2.bandwidth",
                             stream_rate(calibrator, machine->l2_size / 4), "bytes a cycle");
    double rate = stream_rate(calibrator, largest);
    double from_llc = stream_rate(calibrator, LP_MIN(4 * machine->l2_size, machine->llc_size));
    lp_calibrator_note_whole(calibrator, "llc.bandwidth", from_llc < rate ? rate : from_llc,
                             "bytes a cycle");
    note_lines_ahead(calibrator, rate * latency / LP_PROBE_LINE_BYTES);
    /* Lines that are written back share the channels, but may have a link of their own. */
    double both_ways = 2 * BYTES_OF_OPERATION /
                       lp_calibrator_time(calibrator, loads_over(LP_PROBE_UPDATE_STREAM, largest));
    if (both_ways > rate) rate = both_ways;
    lp_number_text bandwidth;
    snprintf(bandwidth.text, sizeof bandwidth.text, "%.1fGB/s", rate * machine->core_frequency);
    lp_calibrator_note(calibrator, "dram.bandwidth", bandwidth.text, rate * machine->core_frequency,
                       "GB/s");
}

/* The simulator has the walks, the refreshes and the rows that a chain of random loads also meets.
 */
void lp_survey_dram(lp_calibrator *calibrator)
{
    const lp_machine *machine = &calibrator->found.machine;
    const uint64_t largest = largest_bytes(calibrator);
    if (largest < 2 * LP_MAX(machine->llc_size, machine->l2_size)) {
        lp_names_printf(&calibrator->result->warnings,
                        "DRAM was not timed, since --largest is less than twice the last cache");
        return;
    }
    const lp_probe_trial misses = loads_over(LP_PROBE_SCATTER_CHAIN, largest);
    const double latency = lp_calibrator_time(calibrator, misses);
    lp_calibrator_solve(calibrator, "dram.latency", misses, latency, 60, 120);
    if (calibrator->options->simulate || !machine->l2_size || !machine->llc_size) return;
    survey_bandwidth(calibrator, latency);
    /* By Little's law, loads that do not wait for each other show how many misses are in flight. */
    double in_flight =
        latency / lp_calibrator_time(calibrator, loads_over(LP_PROBE_SCATTER, largest));
    if (in_flight < 0.75 * machine->l1d_mshrs && !calibrator->lacks_huge_pages)
        lp_calibrator_note_whole(calibrator, "l1d.mshrs", in_flight, "misses in flight");
}
