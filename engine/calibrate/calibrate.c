#include "engine/calibrate/calibrator.h"
#include <math.h>
#include <stdio.h>

enum { CHAIN_ITERATIONS = 50, PARALLEL_ITERATIONS = 200, TOSS_ITERATIONS = 300 };

lp_probe_time lp_calibrator_time(lp_calibrator *calibrator, lp_probe_trial trial)
{
    const lp_calibrate_options *options = calibrator->options;
    lp_probe_time timing = {1, 1};
    if (calibrator->status == LP_OK && options->progress &&
        !options->progress(options->progress_context, calibrator->timings++))
        calibrator->status = lp_fail(calibrator->err, LP_INTERRUPTED, "interrupted");
    if (calibrator->status != LP_OK) return timing;
    calibrator->status =
        options->simulate ? lp_time_in_simulator(calibrator->probes, &trial, options->base, &timing,
                                                 calibrator->err)
                          : lp_time_on_host(calibrator->probes, &trial, &timing, calibrator->err);
    return timing;
}

void lp_calibrator_note(lp_calibrator *calibrator, const char *section, const char *key,
                        lp_number_text value, double measured, const char *unit)
{
    lp_measured_key found = {.value = value, .measured = measured, .unit = unit};
    snprintf(found.key, sizeof found.key, "%s.%s", section, key);
    LP_PUSH(calibrator->result->keys, found);
}

void lp_calibrator_note_whole(lp_calibrator *calibrator, const char *section, const char *key,
                              double measured, const char *unit)
{
    lp_calibrator_note(calibrator, section, key, lp_real_text(fmax(1, round(measured))), measured,
                       unit);
}

static double cycles_of(lp_calibrator *calibrator, lp_probe probe, uint64_t iterations)
{
    return lp_calibrator_time(calibrator, (lp_probe_trial){probe, .iterations = iterations}).cycles;
}

/* No scheduler keeps every unit busy, so a rate that is well past a whole number needs one more. */
static double units_for(double rate)
{
    return fmax(1, ceil(rate - 0.25));
}

static void note_rate(lp_calibrator *calibrator, const char *section, const char *key, double rate)
{
    lp_calibrator_note(calibrator, section, key, lp_real_text(units_for(rate)), rate, "a cycle");
}

static void survey_core(lp_calibrator *calibrator)
{
    lp_probe_trial adds = {calibrator->probes->adds, .iterations = PARALLEL_ITERATIONS};
    lp_probe_time add = lp_calibrator_time(calibrator, adds);
    calibrator->gigahertz = add.cycles / add.nanoseconds;
    lp_number_text frequency;
    snprintf(frequency.text, sizeof frequency.text, "%.2fGHz", calibrator->gigahertz);
    lp_calibrator_note(calibrator, "core", "frequency", frequency, calibrator->gigahertz, "GHz");

    double width = 1 / cycles_of(calibrator, calibrator->probes->nops, PARALLEL_ITERATIONS);
    const lp_machine *base = &calibrator->options->base->machine;
    note_rate(calibrator, "core", "dispatch_width", width);
    /* The other stages are at least as wide. */
    if (units_for(width) > base->core_fetch_width)
        note_rate(calibrator, "core", "fetch_width", width);
    if (units_for(width) > base->core_commit_width)
        note_rate(calibrator, "core", "commit_width", width);
    note_rate(calibrator, "core", "taken_branches",
              1 / cycles_of(calibrator, calibrator->probes->jumps, CHAIN_ITERATIONS));
}

static void survey_latencies(lp_calibrator *calibrator)
{
    for (const lp_class_probes *row = calibrator->probes->classes; row->op_class; row++) {
        if (!row->chain.code) continue;
        double link = cycles_of(calibrator, row->chain, CHAIN_ITERATIONS);
        lp_calibrator_note_whole(calibrator, "latency", lp_op_class_name(row->op_class),
                                 (link - row->helpers) / row->members, "cycles");
    }
}

static void survey_throughput(lp_calibrator *calibrator, bool dividers)
{
    for (const lp_class_probes *row = calibrator->probes->classes; row->op_class; row++) {
        bool divides = row->op_class == LP_OP_INT_DIV || row->op_class == LP_OP_FP_DIV;
        if (!row->parallel.code || divides != dividers) continue;
        const char *name = lp_op_class_name(row->op_class);
        if (divides)
            lp_calibrator_note_whole(calibrator, "interval", name,
                                     cycles_of(calibrator, row->parallel, CHAIN_ITERATIONS),
                                     "cycles apart");
        else
            note_rate(calibrator, "units", name,
                      1 / cycles_of(calibrator, row->parallel, PARALLEL_ITERATIONS));
    }
}

/* Every toss waits for the one before, so a misprediction delays the chain by the time from the
 * branch's issue to the next issue. */
static void survey_mispredictions(lp_calibrator *calibrator)
{
    enum { BRANCH_AND_ISSUE_CYCLES = 2, MISPREDICTED_ONE_IN = 2 };
    lp_probe_trial toss = {calibrator->probes->toss, .iterations = TOSS_ITERATIONS};
    double predicted = lp_calibrator_time(calibrator, toss).cycles;
    toss.state = 1;
    double cost = (lp_calibrator_time(calibrator, toss).cycles - predicted) * MISPREDICTED_ONE_IN;
    const lp_machine *base = &calibrator->options->base->machine;
    double refill = base->core_decode_depth + base->l1i_latency + BRANCH_AND_ISSUE_CYCLES;
    lp_calibrator_note(calibrator, "branch", "penalty", lp_real_text(fmax(0, round(cost - refill))),
                       cost, "cycles with the refill");
}

lp_status lp_calibrate(const lp_calibrate_options *options, lp_calibration *out, lp_error *err)
{
    *out = (lp_calibration){0};
    lp_calibrator calibrator = {.options = options, .result = out, .err = err};
    if ((calibrator.status = lp_probes_get(&calibrator.probes, err)) != LP_OK)
        return calibrator.status;
    survey_core(&calibrator);
    survey_latencies(&calibrator);
    survey_throughput(&calibrator, true);
    survey_throughput(&calibrator, false);
    survey_mispredictions(&calibrator);
    lp_survey_caches(&calibrator);
    if (!options->simulate) lp_survey_kernel(&calibrator);
    return calibrator.status;
}

void lp_calibration_free(lp_calibration *calibration)
{
    free(calibration->keys.items);
    free(calibration->chase.items);
    lp_names_free(&calibration->warnings);
}
