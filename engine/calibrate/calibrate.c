#include "base/clock.h"
#include "base/text.h"
#include "engine/calibrate/calibrator.h"
#include <stdio.h>
#include <string.h>

static const double patience_seconds = 40, first_look_seconds = 0.5, longest_look_seconds = 15;

static uint32_t known_width(const lp_cpu *cpu)
{
    bool is_known;
    lp_machine machine;
    lp_error unused;
    const char *name = lp_nearest_machine(cpu, &is_known);
    return (is_known || lp_is_skylake_server(cpu)) &&
                   lp_machine_load(name, &machine, &unused) == LP_OK
               ? machine.core_dispatch_width
               : 0;
}

/* A busy second thread may never pause while we look, and its pace would then pass for full speed.
 * So a core whose width is known must be seen to reach it. If it does not, no timing counts as
 * quiet. */
static void find_full_speed(lp_calibrator *calibrator)
{
    enum { MIX_SLOTS = 6 };
    const double start = lp_wall_seconds(), least_rate = 0.9 * known_width(&calibrator->cpu);
    double rate = 0;
    while (calibrator->status == LP_OK &&
           lp_wall_seconds() <
               start + (rate > least_rate ? first_look_seconds : longest_look_seconds))
        rate = MIX_SLOTS / lp_calibrator_time(calibrator, lp_trial_of(LP_PROBE_MIX, 200));
    if (rate > least_rate) return;
    calibrator->timer.full_speed = INFINITY;
    calibrator->seconds_left = 0;
}

static void survey(lp_calibrator *calibrator)
{
    calibrator->found = *calibrator->options->base;
    double gigahertz = calibrator->options->simulate ? calibrator->found.machine.core_frequency
                                                     : 1e-9 / calibrator->cycle_seconds;
    lp_number_text frequency;
    snprintf(frequency.text, sizeof frequency.text, "%.2fGHz", gigahertz);
    lp_calibrator_note(calibrator, "core.frequency", frequency.text, gigahertz, "GHz");
    lp_survey_widths(calibrator);
    lp_survey_classes(calibrator);
    lp_survey_window(calibrator);
    lp_survey_host_pages(calibrator);
    lp_survey_caches(calibrator);
    lp_survey_tlbs(calibrator);
    lp_survey_dram(calibrator);
    lp_survey_branches(calibrator);
    lp_survey_habits(calibrator);
    if (!calibrator->options->simulate) lp_survey_kernel(calibrator);
}

static void warn_of_unmeasured(const lp_calibrator *calibrator)
{
    enum { MOST_NAMED = 6 };
    const size_t count = calibrator->unmeasured.texts.count;
    if (!count) return;
    lp_text keys = {0};
    for (size_t i = 0; i < LP_MIN(count, (size_t)MOST_NAMED); i++)
        lp_text_printf(&keys, "%s%s", i ? ", " : "", calibrator->unmeasured.texts.items[i]);
    if (count > MOST_NAMED) lp_text_printf(&keys, " and %zu more", count - MOST_NAMED);
    lp_names_printf(&calibrator->result->warnings,
                    "no steady timing was found for %s, so the base's values stay; calibrate again "
                    "when the computer is less busy",
                    keys.bytes);
    lp_text_free(&keys);
}

lp_status lp_calibrate(const lp_calibrate_options *options, lp_calibration *out, lp_error *err)
{
    enum { SURVEYS = 3 };
    *out = (lp_calibration){0};
    lp_calibrator calibrator = {
        .options = options, .result = out, .seconds_left = patience_seconds, .err = err};
    if ((calibrator.status = lp_probes_check(err)) != LP_OK) return calibrator.status;
    if (!options->simulate) {
        calibrator.cpu = lp_host_cpu();
        find_full_speed(&calibrator);
    }
    /* So each trial is timed at moments that lie seconds apart. */
    for (int left = options->simulate ? 1 : SURVEYS; left-- > 0 && calibrator.status == LP_OK;) {
        lp_calibration_free(out);
        lp_names_free(&calibrator.unmeasured);
        calibrator.rehearses = left > 0;
        survey(&calibrator);
    }
    free(calibrator.past.items);
    if (isinf(calibrator.timer.full_speed))
        lp_names_intern(&out->warnings, "the core never ran at its full width, so something else "
                                        "is probably using its second thread");
    warn_of_unmeasured(&calibrator);
    lp_names_free(&calibrator.unmeasured);
    return calibrator.status;
}

void lp_calibration_free(lp_calibration *calibration)
{
    free(calibration->keys.items);
    free(calibration->chase.items);
    lp_names_free(&calibration->warnings);
    *calibration = (lp_calibration){0};
}

char *lp_calibration_text(const lp_calibration *calibration, const char *base)
{
    enum { COMMENT_COLUMN = 24 };
    lp_text text = {0};
    lp_text_add(&text,
                "; Measured by `longpole calibrate`. Keys that are not set here are the base's.\n");
    for (size_t i = 0; i < calibration->warnings.texts.count; i++)
        lp_text_printf(&text, "; Warning: %s.\n", calibration->warnings.texts.items[i]);
    lp_text_printf(&text, "\n[core]\nbase = %s\n", base);
    const char *section = "core.";
    for (const lp_measured_key *key = calibration->keys.items;
         key < calibration->keys.items + calibration->keys.count; key++) {
        int length = (int)strcspn(key->key, ".");
        if (strncmp(section, key->key, (size_t)length + 1) != 0)
            lp_text_printf(&text, "\n[%.*s]\n", length, key->key);
        section = key->key;
        char *entry = lp_format("%s = %s", key->key + length + 1, key->value.text);
        lp_text_printf(&text, "%-*s ; ", COMMENT_COLUMN - 1, entry);
        if (!isnan(key->measured)) lp_text_printf(&text, "%.2f ", key->measured);
        lp_text_printf(&text, "%s\n", key->unit);
        free(entry);
    }
    return lp_text_take(&text);
}
