/* What a misprediction, a call and an indirect branch cost, and how many branches the BTB holds. */
#include "base/hash.h"
#include "engine/calibrate/calibrator.h"

enum { FEWEST_JUMPS = 32, MOST_JUMPS = 32768 };

/* Many jumps also outgrow L1I and the micro-op cache, which the simulator knows of. So what counts
 * is the time beyond that of a machine whose BTB holds them all. */
static double jump_excess(lp_calibrator *calibrator, uint64_t jumps, void *allowed)
{
    static const char *const whole_btb[] = {"branch.btb", "131072", "branch.btb_l0", "131072",
                                            NULL};
    lp_probe_trial trial = {{{LP_PROBE_NEAR_JUMP, (unsigned)jumps - 1}},
                            .iterations = 1 + 8192 / jumps};
    double cycles = lp_calibrator_time(calibrator, trial);
    if (calibrator->rehearses) return -1; /* So that every size is timed. */
    return isnan(cycles)
               ? NAN
               : cycles - lp_calibrator_predict(calibrator, trial, whole_btb) - *(double *)allowed;
}

/* The first level ends at half a bubble, and the last where a third of the jumps miss. */
static void survey_btb(lp_calibrator *calibrator)
{
    const lp_machine *machine = &calibrator->found.machine;
    double first = FEWEST_JUMPS;
    double allowed =
        fmax(machine->branch_btb_l1 ? machine->branch_btb_l1_bubble : machine->branch_btb_bubble,
             1) /
        2;
    if (machine->branch_btb_bubble) {
        first = lp_find_edge(calibrator, FEWEST_JUMPS, MOST_JUMPS, jump_excess, &allowed);
        lp_calibrator_note_size(calibrator, "branch.btb_l0", first, 0.5);
    }
    allowed = machine->branch_btb_bubble + fmax(machine->branch_btb_miss_penalty / 3.0, 0.5);
    uint64_t fits = first >= FEWEST_JUMPS ? UINT64_C(1) << ilogb(first) : FEWEST_JUMPS;
    lp_calibrator_note_size(calibrator, "branch.btb",
                            lp_find_edge(calibrator, fits, MOST_JUMPS, jump_excess, &allowed), 0.5);
}

void lp_survey_branches(lp_calibrator *calibrator)
{
    /* One branch in a short loop, as compiled code has it. Unrolled ones recover sooner on Zen 5.
     */
    lp_probe_trial toss = {{{LP_PROBE_TOSS, 1}}, .iterations = 16000};
    toss.state =
        lp_mix(calibrator->timings + 1); /* A predictor would learn a part of one sequence. */
    lp_calibrator_solve(calibrator, "branch.penalty", toss, lp_calibrator_time(calibrator, toss), 8,
                        20);
    survey_btb(calibrator);
    const lp_probe_trial calls = {{{LP_PROBE_CALL, 4}}, .iterations = 1000};
    lp_calibrator_solve(calibrator, "branch.call_bubble", calls,
                        lp_calibrator_time(calibrator, calls), 2, 6);
    const lp_probe_trial indirect = {{{LP_PROBE_INDIRECT, 1}}, .iterations = 2000};
    lp_calibrator_solve(calibrator, "branch.indirect_bubble", indirect,
                        lp_calibrator_time(calibrator, indirect), 3, 8);
}
