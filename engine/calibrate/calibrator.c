#include "engine/calibrate/calibrator.h"
#include "base/clock.h"
#include "base/ini.h"
#include "scenarios/keys.h"
#include <stdio.h>
#include <string.h>

static const double most_patience = 0.3, least_patience = 0.015;

lp_probe_trial lp_trial_of(lp_probe probe, uint64_t iterations)
{
    return (lp_probe_trial){{{probe, 96}}, .iterations = iterations};
}

lp_probe_trial lp_chain_of(lp_probe probe, uint64_t iterations)
{
    lp_probe_trial trial = lp_trial_of(probe, iterations);
    trial.is_chain = true;
    return trial;
}

static bool may_go_on(lp_calibrator *calibrator)
{
    const lp_calibrate_options *options = calibrator->options;
    if (calibrator->status == LP_OK && options->progress &&
        !options->progress(options->progress_context, calibrator->timings++))
        calibrator->status = lp_fail(calibrator->err, LP_INTERRUPTED, "interrupted");
    return calibrator->status == LP_OK;
}

static double simulate(lp_calibrator *calibrator, const lp_scenario *scenario,
                       const lp_probe_trial *trial)
{
    double cycles = NAN;
    if (may_go_on(calibrator))
        calibrator->status = lp_time_in_simulator(scenario, trial, &cycles, calibrator->err);
    return cycles;
}

static bool is_same(const lp_probe_trial *left, const lp_probe_trial *right)
{
    return memcmp(left->parts, right->parts, sizeof left->parts) == 0 &&
           left->before == right->before && left->memory.lines == right->memory.lines &&
           left->memory.is_spread == right->memory.is_spread &&
           left->memory.small_pages == right->memory.small_pages;
}

typedef struct {
    double least_quiet; /* A neighbour's use of the caches can slow a run, and not the nops. */
    unsigned quiet_count;
    double least; /* Of all whose clock was steady. */
} history;

static history history_of(const lp_calibrator *calibrator, const lp_probe_trial *trial)
{
    history found = {NAN, 0, NAN};
    for (size_t i = 0; i < calibrator->past.count; i++) {
        const lp_timing *timing = &calibrator->past.items[i].timing;
        if (!is_same(&calibrator->past.items[i].trial, trial)) continue;
        if (timing->gauge.speed > 0) found.least = fmin(found.least, timing->cycles);
        if (!lp_timer_is_quiet(&calibrator->timer, timing->gauge.speed)) continue;
        found.least_quiet = fmin(found.least_quiet, timing->cycles);
        found.quiet_count++;
    }
    return found;
}

double lp_calibrator_time(lp_calibrator *calibrator, lp_probe_trial trial)
{
    if (calibrator->options->simulate)
        return simulate(calibrator, calibrator->options->base, &trial);
    if (!may_go_on(calibrator)) return NAN;
    /* The patience is kept for the trials that need it. */
    bool can_wait = calibrator->seconds_left > 0 && (!trial.is_chain || trial.memory.lines) &&
                    !history_of(calibrator, &trial).quiet_count;
    lp_timing timing = {0};
    double start = lp_wall_seconds();
    calibrator->status =
        lp_time_on_host(&calibrator->timer, &trial, can_wait ? most_patience : least_patience,
                        &timing, calibrator->err);
    calibrator->seconds_left -= lp_wall_seconds() - start;
    if (timing.gauge.speed > 0) calibrator->cycle_seconds = timing.gauge.cycle_seconds;
    if (timing.cycles > 0) LP_PUSH(calibrator->past, (lp_past_timing){trial, timing});
    history found = history_of(calibrator, &trial);
    return trial.is_chain && (!found.quiet_count || trial.memory.lines) ? found.least
                                                                        : found.least_quiet;
}

double lp_calibrator_predict(lp_calibrator *calibrator, lp_probe_trial trial,
                             const char *const *settings)
{
    if (calibrator->rehearses) return NAN;
    lp_scenario changed = calibrator->found;
    for (; settings && *settings && calibrator->status == LP_OK; settings += 2)
        calibrator->status =
            lp_machine_set(&changed.machine, settings[0], settings[1], calibrator->err);
    return simulate(calibrator, &changed, &trial);
}

/* A value that the machine cannot take is a measurement gone wrong. */
static void set_key(lp_calibrator *calibrator, const char *key, const char *value, double measured,
                    const char *unit)
{
    lp_machine changed = calibrator->found.machine;
    lp_error refusal;
    if (lp_machine_set(&changed, key, value, &refusal) != LP_OK ||
        lp_machine_check(&changed, &refusal) != LP_OK) {
        lp_names_intern(&calibrator->unmeasured, key);
        return;
    }
    calibrator->found.machine = changed;
    lp_measured_key noted = {.measured = measured, .unit = unit};
    snprintf(noted.key, sizeof noted.key, "%s", key);
    snprintf(noted.value.text, sizeof noted.value.text, "%s", value);
    lp_calibration *result = calibrator->result;
    size_t at = result->keys.count, section = strcspn(key, ".") + 1;
    for (size_t i = 0; i < result->keys.count; i++)
        if (strncmp(result->keys.items[i].key, key, section) == 0) at = i + 1;
    LP_PUSH(result->keys, noted);
    memmove(result->keys.items + at + 1, result->keys.items + at,
            (result->keys.count - 1 - at) * sizeof noted);
    result->keys.items[at] = noted;
}

void lp_calibrator_note(lp_calibrator *calibrator, const char *key, const char *value,
                        double measured, const char *unit)
{
    if (isfinite(measured))
        set_key(calibrator, key, value, measured, unit);
    else
        lp_names_intern(&calibrator->unmeasured, key);
}

void lp_calibrator_state(lp_calibrator *calibrator, const char *key, const char *value,
                         const char *source)
{
    set_key(calibrator, key, value, NAN, source);
}

static void note_near(lp_calibrator *calibrator, const char *name, double measured,
                      const char *unit, double tolerance)
{
    const lp_key *key = lp_key_find(name);
    double value = round(measured), least = 0, most = INFINITY;
    if (key) lp_key_range(key, &least, &most);
    if (key && fabs(measured - lp_key_number(key, &calibrator->found.machine)) <= tolerance)
        value = lp_key_number(key, &calibrator->found.machine);
    lp_calibrator_note(calibrator, name, lp_real_text(fmin(fmax(value, least), most) + 0.0).text,
                       measured, unit);
}

void lp_calibrator_note_whole(lp_calibrator *calibrator, const char *key, double measured,
                              const char *unit)
{
    note_near(calibrator, key, measured, unit, 0.6);
}

void lp_calibrator_note_size(lp_calibrator *calibrator, const char *key, double measured,
                             double share)
{
    note_near(calibrator, key, measured, "entries", share * measured);
}

void lp_calibrator_solve(lp_calibrator *calibrator, const char *key, lp_probe_trial trial,
                         double cycles, unsigned low, unsigned high)
{
    double at_low = NAN, at_high = NAN;
    if (isfinite(cycles)) {
        at_low = lp_calibrator_predict(calibrator, trial,
                                       (const char *[]){key, lp_real_text(low).text, NULL});
        at_high = lp_calibrator_predict(calibrator, trial,
                                        (const char *[]){key, lp_real_text(high).text, NULL});
    }
    /* On a machine where something else sets the pace, the trial says nothing of the key. */
    if (at_high < 1.02 * at_low) return;
    double value = low + (cycles - at_low) / (at_high - at_low) * (high - low);
    /* Far below nothing, it shows that noise has spoilt one of the keys before it. */
    lp_calibrator_note_whole(calibrator, key, value < -(double)low ? NAN : value,
                             lp_key_find(key)->unit);
}

void lp_calibrator_choose(lp_calibrator *calibrator, const char *key, const lp_probe_trial *trials,
                          size_t count)
{
    lp_ini_list choices = lp_ini_split(lp_key_find(key)->unit, " ");
    double *errors = LP_NEW_ARRAY(double, choices.count), cycles = 0;
    for (size_t trial = 0; trial < count && isfinite(cycles); trial++) {
        cycles = lp_calibrator_time(calibrator, trials[trial]);
        for (size_t i = 0; i < choices.count && isfinite(cycles); i++)
            errors[i] +=
                fabs(log(lp_calibrator_predict(calibrator, trials[trial],
                                               (const char *[]){key, choices.items[i], NULL}) /
                         cycles));
    }
    size_t best = 0;
    for (size_t i = 1; i < choices.count; i++)
        if (errors[i] < errors[best] - 0.02) best = i;
    lp_calibrator_note(calibrator, key, choices.items[best], cycles, "cycles");
    free(errors);
    lp_ini_list_free(&choices);
}

double lp_find_edge(lp_calibrator *calibrator, uint64_t fits, uint64_t most, lp_size_test *excess,
                    void *context)
{
    enum { STEPS_TO_DOUBLE = 8 };
    double over = -1;
    while (2 * fits <= most && (over = excess(calibrator, 2 * fits, context)) < 0) fits *= 2;
    if (over < 0) return (double)fits;
    for (uint64_t step = fits / 2, finest = LP_MAX(fits / STEPS_TO_DOUBLE, 1);
         step >= finest && !isnan(over); step /= 2)
        if ((over = excess(calibrator, fits + step, context)) < 0) fits += step;
    return isnan(over) ? NAN : (double)fits;
}
