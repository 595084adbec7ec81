/* longpole calibrate */
#include "engine/calibrate/calibrate.h"
#include "cli/report.h"
#include "cli/workload.h"
#include "scenarios/shipped.h"
#include <math.h>
#include <string.h>

typedef struct {
    bool simulate;
    const char *largest;
} calibrate_options;

static const lp_option options[] = {
    {LP_OPTION("simulate", FLAG, calibrate_options, simulate, NULL,
               "time the simulator on that machine, and not this computer")},
    {LP_OPTION("largest", TEXT, calibrate_options, largest, "SIZE",
               "the most memory to chase pointers through"),
     .fallback = "256MiB"},
    {0}};

static void write_ini(lp_report *report, const lp_calibration *found, const char *base)
{
    fprintf(report->file,
            "; Measured by `longpole calibrate`. Keys that are not set here are the base's.\n"
            "\n[core]\nbase = %s\n",
            base);
    const char *section = "core.";
    for (const lp_measured_key *key = found->keys.items;
         key < found->keys.items + found->keys.count; key++) {
        int length = (int)strcspn(key->key, ".");
        if (strncmp(section, key->key, (size_t)length + 1) != 0)
            fprintf(report->file, "\n[%.*s]\n", length, key->key);
        section = key->key;
        int used = fprintf(report->file, "%s = %s", key->key + length + 1, key->value.text);
        fprintf(report->file, "%*s; ", LP_MAX(1, 24 - used), "");
        if (key->unit)
            fprintf(report->file, "%.2f %s\n", key->measured, key->unit);
        else
            fputs("assumed\n", report->file);
    }
}

static lp_table *keys_table(const lp_calibration *found)
{
    static const lp_table_column columns[] = {{"key", "key", LP_SHOW_TEXT, 0},
                                              {"value", "value", LP_SHOW_TEXT, 0},
                                              {"measured", "measured", LP_SHOW_NUMBER, 2},
                                              {"unit", "unit", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < found->keys.count; i++) {
        const lp_measured_key *key = &found->keys.items[i];
        lp_cell_text(table, key->key);
        lp_cell_text(table, key->value.text);
        lp_cell_real(table, key->unit ? key->measured : NAN);
        lp_cell_text(table, key->unit);
    }
    return table;
}

static json_t *calibration_json(const lp_calibration *found)
{
    json_t *settings = json_object(), *measured = json_object(), *chase = json_array();
    for (size_t i = 0; i < found->keys.count; i++) {
        const lp_measured_key *key = &found->keys.items[i];
        json_object_set_new(settings, key->key, json_string(key->value.text));
        if (key->unit) json_object_set_new(measured, key->key, json_real(key->measured));
    }
    for (size_t i = 0; i < found->chase.count; i++)
        json_array_append_new(chase,
                              json_pack("{sIsf}", "bytes", (json_int_t)found->chase.items[i].bytes,
                                        "cycles", found->chase.items[i].cycles));
    return json_pack("{sosososo}", "settings", settings, "measured", measured, "chase", chase,
                     "warnings", lp_json_names(&found->warnings));
}

static void write_report(const lp_call *call, lp_report *report, const lp_calibration *found)
{
    const char *name = call->machine ? call->machine : LP_DEFAULT_MACHINE;
    char *path = lp_shipped_text(LP_SHIPPED_MACHINES, name) ? NULL : realpath(name, NULL);
    if (call->format == LP_FORMAT_JSON)
        lp_report_json(report, calibration_json(found));
    else if (call->format == LP_FORMAT_CSV)
        lp_report_table(report, keys_table(found));
    else
        write_ini(report, found, path ? path : name);
    lp_warn_all(&found->warnings);
    free(path);
}

static void show_progress(void *context, uint64_t timings)
{
    lp_progress_update(context, timings);
}

static lp_status calibrate(lp_call *call, lp_calibrate_options how, lp_error *err)
{
    lp_report report;
    lp_status status = lp_report_open(call, &report, err);
    if (status != LP_OK) return status;
    lp_progress progress = {.verb = "timing", .unit = "probes"};
    how.progress = show_progress;
    how.progress_context = &progress;
    lp_calibration found;
    status = lp_calibrate(&how, &found, err);
    lp_progress_end(&progress);
    if (status == LP_OK) write_report(call, &report, &found);
    lp_calibration_free(&found);
    return lp_report_close(&report, status, err);
}

static lp_status run(lp_call *call, lp_error *err)
{
    enum { LEAST_BYTES = 64 << 10, MOST_BYTES = 1 << 30 };
    const calibrate_options *own = call->options;
    lp_scenario base;
    lp_calibrate_options how = {.base = &base, .simulate = own->simulate};
    if (!lp_parse_size(own->largest, &how.largest_bytes) || how.largest_bytes < LEAST_BYTES ||
        how.largest_bytes > MOST_BYTES)
        return lp_fail(err, LP_BAD_USAGE, "--largest %s is not a size from 64KiB to 1GiB",
                       own->largest);
    if (call->settings.count && !own->simulate)
        return lp_fail(err, LP_BAD_USAGE,
                       "--set would not reach the file that is written; put the key in a machine "
                       "file, and name that with -c");
    lp_status status = lp_call_baseline(call, &base, err);
    if (status != LP_OK) return status;
    status = calibrate(call, how, err);
    lp_scenario_release(&base);
    return status;
}

const lp_command lp_calibrate_command = {
    .name = "calibrate",
    .topic = LP_TOPIC_STUDIES,
    .summary = "time this computer's core, and write a machine file",
    .description = "Short loops find the clock, the width, the latency and units of each class, "
                   "the cost of a misprediction and the caches. They need no counters and no "
                   "privileges. What they cannot find, such as the size of the window, comes from "
                   "the machine that -c names.",
    .examples = "longpole calibrate -c zen5 -o host.ini\n"
                "longpole calibrate --simulate -c skylake --largest 64MiB",
    .takes = LP_TAKES_MACHINE | LP_TAKES_REPORT,
    .options = options,
    .options_size = sizeof(calibrate_options),
    .run = run,
};
