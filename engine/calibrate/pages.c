/* The TLBs and the walk. A chase through one line of each page meets the same caches as a chase
 * through as many lines that lie together, so the difference between the two is translation. */
#include "engine/calibrate/calibrator.h"

enum { FEWEST_PAGES = 16, PAST_FIRST_LEVEL = 256, MOST_PAGES = 16384 };

static lp_probe_trial chase(uint64_t lines, bool is_spread, bool small_pages)
{
    lp_probe_trial trial = lp_trial_of(LP_PROBE_CHASE, 20);
    trial.memory = (lp_trial_memory){lines, true, is_spread, small_pages};
    trial.is_chain =
        lines == PAST_FIRST_LEVEL; /* Elsewhere, a second thread's share of the TLBs would count. */
    return trial;
}

static double translation_cycles(lp_calibrator *calibrator, uint64_t pages, bool small_pages)
{
    return lp_calibrator_time(calibrator, chase(pages, true, small_pages)) -
           lp_calibrator_time(calibrator, chase(pages, false, false));
}

/* A TLB entry covers no more than the smaller of a guest's page and its host's. */
void lp_survey_host_pages(lp_calibrator *calibrator)
{
    if (calibrator->options->simulate) return;
    double cycles = translation_cycles(calibrator, PAST_FIRST_LEVEL, false);
    bool are_split = cycles > calibrator->found.machine.tlb_stlb_latency / 2.0;
    calibrator->lacks_huge_pages = are_split;
    if (calibrator->cpu.is_virtual)
        lp_calibrator_note(calibrator, "tlb.host_page", are_split ? "4KiB" : "2MiB", cycles,
                           "cycles to translate in huge pages");
    else if (are_split)
        lp_calibrator_note(calibrator, "tlb.madvise", "off", cycles,
                           "cycles to translate in huge pages");
}

static double translation_excess(lp_calibrator *calibrator, uint64_t pages, void *allowed)
{
    return translation_cycles(calibrator, pages, true) - *(double *)allowed;
}

/* Each level ends where a quarter of the loads miss it. Sets fill unevenly, so that is only roughly
 * its size. */
void lp_survey_tlbs(lp_calibrator *calibrator)
{
    const lp_machine *machine = &calibrator->found.machine;
    if (!machine->tlb_stlb) return;
    lp_calibrator_note_whole(calibrator, "tlb.stlb_latency",
                             translation_cycles(calibrator, PAST_FIRST_LEVEL, true), "cycles");
    double allowed = fmax(machine->tlb_stlb_latency / 4.0, 0.5);
    lp_calibrator_note_size(
        calibrator, "tlb.dtlb",
        lp_find_edge(calibrator, FEWEST_PAGES, PAST_FIRST_LEVEL, translation_excess, &allowed),
        0.2);

    const uint64_t pages = LP_MIN(2 * (uint64_t)machine->tlb_stlb, (uint64_t)MOST_PAGES);
    const double missing = translation_cycles(calibrator, pages, true);
    allowed = machine->tlb_stlb_latency + fmax((missing - machine->tlb_stlb_latency) / 4, 0.5);
    double entries = isnan(missing) ? NAN
                                    : lp_find_edge(calibrator, PAST_FIRST_LEVEL, pages,
                                                   translation_excess, &allowed);
    lp_calibrator_note_size(calibrator, "tlb.stlb", entries, 0.35);
    double packed = lp_calibrator_predict(calibrator, chase(pages, false, false), NULL);
    lp_calibrator_solve(calibrator, "tlb.walk_latency", chase(pages, true, true), packed + missing,
                        4, 40);
}
