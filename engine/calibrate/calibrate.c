#include "engine/calibrate/survey.h"
#include <math.h>
#include <stdio.h>

enum { CHAIN_ITERATIONS = 50, PARALLEL_ITERATIONS = 200, TOSS_ITERATIONS = 300 };

lp_timing lp_survey_time(lp_survey *survey, lp_trial trial)
{
    const lp_calibrate_options *options = survey->options;
    lp_timing timing = {1, 1};
    if (survey->status != LP_OK) return timing;
    if (options->progress) options->progress(options->progress_context, survey->timings++);
    survey->status =
        options->simulate
            ? lp_time_in_simulator(survey->probes, &trial, options->base, &timing, survey->err)
            : lp_time_on_host(survey->probes, &trial, &timing, survey->err);
    return timing;
}

void lp_survey_note(lp_survey *survey, const char *section, const char *key, lp_number_text value,
                    double measured, const char *unit)
{
    lp_measured_key found = {.value = value, .measured = measured, .unit = unit};
    snprintf(found.key, sizeof found.key, "%s.%s", section, key);
    LP_PUSH(survey->result->keys, found);
}

void lp_survey_note_whole(lp_survey *survey, const char *section, const char *key, double measured,
                          const char *unit)
{
    lp_survey_note(survey, section, key, lp_real_text(fmax(1, round(measured))), measured, unit);
}

static double cycles_of(lp_survey *survey, lp_probe probe, uint64_t iterations)
{
    return lp_survey_time(survey, (lp_trial){probe, .iterations = iterations}).cycles;
}

/* No scheduler keeps every unit busy, so a rate that is well past a whole number needs one more. */
static double units_for(double rate)
{
    return fmax(1, ceil(rate - 0.25));
}

static void note_rate(lp_survey *survey, const char *section, const char *key, double rate)
{
    lp_survey_note(survey, section, key, lp_real_text(units_for(rate)), rate, "a cycle");
}

static void survey_core(lp_survey *survey)
{
    lp_trial adds = {survey->probes->adds, .iterations = PARALLEL_ITERATIONS};
    lp_timing add = lp_survey_time(survey, adds);
    survey->gigahertz = add.cycles / add.nanoseconds;
    lp_number_text frequency;
    snprintf(frequency.text, sizeof frequency.text, "%.2fGHz", survey->gigahertz);
    lp_survey_note(survey, "core", "frequency", frequency, survey->gigahertz, "GHz");

    double width = 1 / cycles_of(survey, survey->probes->nops, PARALLEL_ITERATIONS);
    const lp_machine *base = &survey->options->base->machine;
    note_rate(survey, "core", "dispatch_width", width);
    /* The other stages are at least as wide. */
    if (units_for(width) > base->core_fetch_width) note_rate(survey, "core", "fetch_width", width);
    if (units_for(width) > base->core_commit_width)
        note_rate(survey, "core", "commit_width", width);
    note_rate(survey, "core", "taken_branches",
              1 / cycles_of(survey, survey->probes->jumps, CHAIN_ITERATIONS));
}

static void survey_latencies(lp_survey *survey)
{
    for (const lp_class_probes *row = survey->probes->classes; row->op_class; row++) {
        if (!row->chain.code) continue;
        double link = cycles_of(survey, row->chain, CHAIN_ITERATIONS);
        lp_survey_note_whole(survey, "latency", lp_op_class_name(row->op_class),
                             (link - row->helpers) / row->members, "cycles");
    }
}

static void survey_throughput(lp_survey *survey, bool dividers)
{
    for (const lp_class_probes *row = survey->probes->classes; row->op_class; row++) {
        bool divides = row->op_class == LP_OP_INT_DIV || row->op_class == LP_OP_FP_DIV;
        if (!row->parallel.code || divides != dividers) continue;
        const char *name = lp_op_class_name(row->op_class);
        if (divides)
            lp_survey_note_whole(survey, "interval", name,
                                 cycles_of(survey, row->parallel, CHAIN_ITERATIONS),
                                 "cycles apart");
        else
            note_rate(survey, "units", name,
                      1 / cycles_of(survey, row->parallel, PARALLEL_ITERATIONS));
    }
}

/* Every toss waits for the one before, so a misprediction delays the chain by the time from the
 * branch's issue to the next issue. */
static void survey_mispredictions(lp_survey *survey)
{
    enum { BRANCH_AND_ISSUE_CYCLES = 2, MISPREDICTED_ONE_IN = 2 };
    lp_trial toss = {survey->probes->toss, .iterations = TOSS_ITERATIONS};
    double predicted = lp_survey_time(survey, toss).cycles;
    toss.state = 1;
    double cost = (lp_survey_time(survey, toss).cycles - predicted) * MISPREDICTED_ONE_IN;
    const lp_machine *base = &survey->options->base->machine;
    double refill = base->core_decode_depth + base->l1i_latency + BRANCH_AND_ISSUE_CYCLES;
    lp_survey_note(survey, "branch", "penalty", lp_real_text(fmax(0, round(cost - refill))), cost,
                   "cycles with the refill");
}

lp_status lp_calibrate(const lp_calibrate_options *options, lp_calibration *out, lp_error *err)
{
    *out = (lp_calibration){0};
    lp_survey survey = {.options = options, .result = out, .err = err};
    if ((survey.status = lp_probes_get(&survey.probes, err)) != LP_OK) return survey.status;
    survey_core(&survey);
    survey_latencies(&survey);
    survey_throughput(&survey, true);
    survey_throughput(&survey, false);
    survey_mispredictions(&survey);
    lp_survey_caches(&survey);
    return survey.status;
}

void lp_calibration_free(lp_calibration *calibration)
{
    free(calibration->keys.items);
    free(calibration->chase.items);
    lp_names_free(&calibration->warnings);
}
