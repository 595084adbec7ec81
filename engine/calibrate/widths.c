/* The widths of the front end and of dispatch, and the size of the window. */
#include "engine/calibrate/calibrator.h"

enum { ITERATIONS = 100, MIX_SLOTS = 6 };

static void note_rate(lp_calibrator *calibrator, const char *key, double rate)
{
    lp_calibrator_note(calibrator, key, lp_real_text(fmax(1, ceil(rate - 0.25))).text, rate,
                       "a cycle");
}

static double loop_cycles(lp_calibrator *calibrator, unsigned slots)
{
    lp_probe_trial trial = {{{LP_PROBE_ZERO, slots - 1}}, .iterations = 3000};
    return lp_calibrator_time(calibrator, trial) * (slots - 1);
}

/* Dispatch hides a wider fetch, except in a loop that is one slot too long for one fetch: the taken
 * branch wastes the rest of a second cycle. A core that replays short loops from a buffer shows
 * nothing. On Zen 5 such a loop loses a further cycle, as does every block of that length. */
static void survey_fetch(lp_calibrator *calibrator)
{
    enum { MOST_IN_LINE = 19 };
    const lp_machine *machine = &calibrator->found.machine;
    const unsigned width = machine->core_dispatch_width;
    for (unsigned slots = width + 1; slots < 2 * width && slots <= MOST_IN_LINE; slots++) {
        double cycles = loop_cycles(calibrator, slots);
        if (cycles < 1.95 || cycles < (double)slots / width + 0.1) continue;
        if (slots == width + 1 && machine->core_fetch_width > width)
            break; /* Dispatch may stop at a branch. */
        lp_calibrator_note(calibrator, "core.fetch_width", lp_real_text(slots - 1).text, cycles,
                           "cycles for a loop of one slot more");
        lp_calibrator_note_whole(calibrator, "core.fetch_gap", cycles - 2, "cycles");
        return;
    }
    lp_calibrator_state(calibrator, "core.fetch_width",
                        lp_real_text(LP_MAX(width, machine->core_fetch_width)).text,
                        "no less than dispatch");
}

void lp_survey_widths(lp_calibrator *calibrator)
{
    enum { MORE_THAN_CACHED = 24 << 10 };
    const lp_machine *machine = &calibrator->found.machine;
    double width =
        MIX_SLOTS / lp_calibrator_time(calibrator, lp_trial_of(LP_PROBE_MIX, ITERATIONS / 2));
    note_rate(calibrator, "core.dispatch_width", width);
    if (machine->core_dispatch_width > machine->core_commit_width)
        note_rate(calibrator, "core.commit_width", width);
    survey_fetch(calibrator);
    note_rate(calibrator, "core.taken_branches",
              1 / lp_calibrator_time(calibrator, lp_trial_of(LP_PROBE_JUMP, ITERATIONS)));
    if (!machine->core_uop_cache) return;
    /* The loop fits L1I, but no micro-op cache. Only a rate below dispatch's is the decoders'. */
    double decoded = 1 / lp_calibrator_time(
                             calibrator, (lp_probe_trial){{{LP_PROBE_SHORT_NOP, MORE_THAN_CACHED}},
                                                          .iterations = 4});
    if (!(decoded > machine->core_dispatch_width - 0.75))
        note_rate(calibrator, "core.decode_width", decoded);
}

enum { CHAIN = 24 };

typedef struct {
    lp_probe filler;
    double chain_cycles;
} window_search;

/* Two chains of divides lie so many slots apart. They overlap while the window holds the end of one
 * and the start of the other, which is for half their length at its size. */
static double window_excess(lp_calibrator *calibrator, uint64_t slots, void *context)
{
    const window_search *search = context;
    const lp_trial_part gap = {search->filler, (unsigned)slots - CHAIN / 2};
    lp_probe_trial trial = {
        {{LP_PROBE_FDIV_CHAIN, CHAIN}, gap, {LP_PROBE_OTHER_FDIV_CHAIN, CHAIN}, gap},
        .iterations = 8};
    double apart = fmax(search->chain_cycles,
                        2.0 * (double)slots / calibrator->found.machine.core_dispatch_width);
    return lp_calibrator_time(calibrator, trial) * CHAIN - (apart + 0.35 * search->chain_cycles);
}

void lp_survey_window(lp_calibrator *calibrator)
{
    enum { SMALLEST = 32, LARGEST = 1024 };
    const lp_machine *machine = &calibrator->found.machine;
    /* Zen 4 puts two nops in one entry. */
    bool fuses_nops = 1 / lp_calibrator_time(calibrator, lp_trial_of(LP_PROBE_NOP, ITERATIONS)) >
                      1.2 * machine->core_dispatch_width;
    window_search search = {fuses_nops ? LP_PROBE_VECTOR_MOVE : LP_PROBE_NOP,
                            (double)CHAIN * machine->latency[LP_OP_FP_DIV]};
    if (machine->core_kind == LP_CORE_OOO)
        lp_calibrator_note_size(calibrator, "core.rob",
                                lp_find_edge(calibrator, SMALLEST, LARGEST, window_excess, &search),
                                0.15);
}
