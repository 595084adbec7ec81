/* Forwarding, splits and the keys of [x86]. An update of the microcode, or a defence against
 * speculation, changes several of these, so a CPU's model does not settle them. */
#include "engine/calibrate/calibrator.h"

enum { ITERATIONS = 20, SLOW_ITERATIONS = 2 };

static double cycles_of(lp_calibrator *calibrator, lp_probe probe)
{
    return lp_calibrator_time(calibrator, lp_chain_of(probe, ITERATIONS));
}

static lp_probe_trial after(lp_probe before, lp_probe probe, uint64_t iterations)
{
    lp_probe_trial trial = lp_chain_of(probe, iterations);
    trial.before = before;
    return trial;
}

static void solve(lp_calibrator *calibrator, const char *key, lp_probe_trial trial, unsigned low,
                  unsigned high)
{
    lp_calibrator_solve(calibrator, key, trial, lp_calibrator_time(calibrator, trial), low, high);
}

/* A renamed load adds nothing to its chain. Each choice includes those before it. */
static void survey_renaming(lp_calibrator *calibrator)
{
    static const char *const choices[] = {"none", "stack", "moves", "updates", "all"};
    static const lp_probe probes[] = {LP_PROBE_VIA_STACK, LP_PROBE_VIA_BASE, LP_PROBE_UPDATE,
                                      LP_PROBE_BYTE_UPDATE};
    const lp_machine *machine = &calibrator->found.machine;
    size_t renamed = 0;
    double added = 0;
    for (; renamed < LP_COUNT_OF(probes); renamed++) {
        bool multiplies =
            probes[renamed] == LP_PROBE_VIA_STACK || probes[renamed] == LP_PROBE_VIA_BASE;
        added = cycles_of(calibrator, probes[renamed]) -
                machine->latency[multiplies ? LP_OP_INT_MUL : LP_OP_INT_ALU];
        if (!(added < machine->latency[LP_OP_STORE_DATA] + machine->core_forward_latency / 2.0))
            break;
    }
    lp_calibrator_note(calibrator, "x86.memory_renaming", choices[renamed], added,
                       "cycles through memory");
}

/* The cycles do not quite follow a line, so the base's predictor stays unless it is clearly wrong.
 */
static void survey_memory_order(lp_calibrator *calibrator)
{
    const lp_probe_trial trial = {{{LP_PROBE_LATE_STORE, 1}}, .iterations = 8000};
    const double cycles = lp_calibrator_time(calibrator, trial);
    if (!(fabs(cycles / lp_calibrator_predict(calibrator, trial, NULL) - 1) < 0.2))
        lp_calibrator_solve(calibrator, "core.memory_wait", trial, cycles, 8, 64);
}

static void survey_loads_and_stores(lp_calibrator *calibrator)
{
    /* More pages than a store queue has entries, so that no load is forwarded. */
    enum { CONFLICTING_LINES = 128 * LP_PROBE_PAGE_BYTES / LP_PROBE_LINE_BYTES };
    solve(
        calibrator, "core.conflict_penalty",
        (lp_probe_trial){
            {{LP_PROBE_UPDATE_PAGES, 8}}, LP_PROBE_REGION, 256, .memory.lines = CONFLICTING_LINES},
        16, 48);
    /* One pair alone, since a core learns for only so many loads that they must wait. */
    solve(calibrator, "core.forward_latency",
          (lp_probe_trial){{{LP_PROBE_VIA_WORD, 1}}, .iterations = 2000, .is_chain = true}, 3, 8);
    survey_renaming(calibrator);
    solve(calibrator, "core.forward_fail_penalty",
          (lp_probe_trial){{{LP_PROBE_VIA_PART, 1}}, .iterations = 2000, .is_chain = true}, 4, 16);
    const lp_probe_trial stores[] = {lp_trial_of(LP_PROBE_STORES_APART, ITERATIONS),
                                     lp_trial_of(LP_PROBE_STORES_TOGETHER, ITERATIONS)};
    lp_calibrator_choose(calibrator, "core.store_drain", stores, LP_COUNT_OF(stores));
    solve(calibrator, "core.split_penalty",
          after(LP_PROBE_SPLIT_START, LP_PROBE_SPLIT_CHASE, ITERATIONS), 1, 8);
    solve(calibrator, "core.page_split_penalty", lp_trial_of(LP_PROBE_PAGE_SPLIT_STORE, ITERATIONS),
          8, 32);
}

/* A machine has room for few keys of forms, so one is written only where the base is wrong. */
static void survey_forms(lp_calibrator *calibrator)
{
    static const struct {
        lp_probe probe;
        const char *key;
    } forms[] = {{LP_PROBE_AFTER_POPCNT, "form.popcnt.false_dependence"},
                 {LP_PROBE_AFTER_TZCNT, "form.tzcnt.false_dependence"},
                 {LP_PROBE_AFTER_BLSR, "form.bls*.false_dependence"}};
    const double chain = 2.0 * calibrator->found.machine.latency[LP_OP_INT_MUL];
    for (size_t i = 0; i < LP_COUNT_OF(forms); i++) {
        double cycles = cycles_of(calibrator, forms[i].probe);
        if ((cycles > chain) !=
            (lp_calibrator_predict(calibrator, lp_trial_of(forms[i].probe, ITERATIONS), NULL) >
             chain))
            lp_calibrator_note(calibrator, forms[i].key, cycles > chain ? "on" : "off", cycles,
                               "cycles");
    }
    const lp_probe_trial pauses = lp_trial_of(LP_PROBE_PAUSE, SLOW_ITERATIONS);
    double cycles = lp_calibrator_time(calibrator, pauses);
    if (fabs(cycles / lp_calibrator_predict(calibrator, pauses, NULL) - 1) > 0.1)
        lp_calibrator_note_whole(calibrator, "form.pause.latency", cycles, "cycles");
}

/* Microcode takes far longer than this, and hardware far less. */
static const double least_assist = 25;

static void survey_vector_state(lp_calibrator *calibrator)
{
    const lp_probe_trial dirty = after(LP_PROBE_DIRTY, LP_PROBE_SSE, ITERATIONS);
    lp_calibrator_choose(calibrator, "x86.upper_halves", &dirty, 1);

    const lp_probe_trial mixed = lp_chain_of(LP_PROBE_SSE_AND_AVX, SLOW_ITERATIONS);
    double cycles = lp_calibrator_time(calibrator, mixed);
    if (cycles > least_assist)
        lp_calibrator_solve(calibrator, "x86.transition_latency", mixed, cycles, 50, 150);
    else
        lp_calibrator_note(calibrator, "x86.transition_latency", "0", cycles,
                           "cycles for both instructions");

    const lp_probe_trial tiny = after(LP_PROBE_TINY, LP_PROBE_SCALE, SLOW_ITERATIONS);
    cycles = lp_calibrator_time(calibrator, tiny);
    double added = (cycles - cycles_of(calibrator, LP_PROBE_SCALE)) / 2;
    lp_calibrator_note(calibrator, "x86.denormal_assist", added > least_assist ? "on" : "off",
                       added, "cycles more");
    if (added > least_assist)
        lp_calibrator_solve(calibrator, "x86.denormal_latency", tiny, cycles, 50, 150);
    else
        lp_calibrator_note_whole(calibrator, "x86.denormal_latency", added, "cycles");
}

void lp_survey_habits(lp_calibrator *calibrator)
{
    const lp_machine *machine = &calibrator->found.machine;
    double moved = cycles_of(calibrator, LP_PROBE_MOVE) - machine->latency[LP_OP_INT_MUL];
    if (machine->core_move_elimination)
        lp_calibrator_note(calibrator, "x86.eliminated_moves", moved < 0.5 ? "all" : "vector",
                           moved, "cycles");
    if (!calibrator->options->simulate)
        lp_calibrator_state(calibrator, "x86.avx512", lp_avx512_choice(&calibrator->cpu, machine),
                            "reported by the CPU");
    survey_loads_and_stores(calibrator);
    survey_memory_order(calibrator);
    survey_forms(calibrator);
    survey_vector_state(calibrator);
}
