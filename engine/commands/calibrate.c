/* longpole calibrate */
#include "engine/calibrate/host_machine.h"
#include "engine/call/model.h"
#include "engine/commands/studies.h"
#include <math.h>

static const lp_option options[] = {
    {LP_OPTION("simulate", FLAG, lp_calibrate_work, simulate, NULL,
               "time the simulator on that machine, and not this computer")},
    {LP_OPTION("largest", TEXT, lp_calibrate_work, largest, "SIZE",
               "the most memory to chase pointers through (default: 16 times the last cache, from "
               "256MiB to 1GiB)")},
    {0}};

static lp_status check(lp_call *call, lp_error *err)
{
    if (call->format == LP_FORMAT_TABLE) call->output_format = "ini";
    if (call->settings.count && !((lp_calibrate_work *)call->own)->simulate)
        return lp_fail(err, LP_BAD_USAGE,
                       "--set would not reach the file that is written; put the key in a machine "
                       "file, and name that with -c");
    return LP_OK;
}

static lp_status run(lp_call *call, lp_error *err)
{
    enum { LEAST_BYTES = 64 << 10, MOST_BYTES = 1 << 30 };
    lp_calibrate_work *own = call->own;
    lp_calibrate_options how = {.base = &call->baseline.scenario,
                                .simulate = own->simulate,
                                .progress = lp_call_progress,
                                .progress_context = call};
    if (own->largest && (!lp_parse_size(own->largest, &how.largest_bytes) ||
                         how.largest_bytes < LEAST_BYTES || how.largest_bytes > MOST_BYTES))
        return lp_fail(err, LP_BAD_USAGE, "--largest %s is not a size from 64KiB to 1GiB",
                       own->largest);
    const bool keeps = lp_names_host(call->machine) && !own->simulate;
    lp_names warnings = {0};
    if (keeps || (!call->machine && !own->simulate)) call->machine = lp_host_base(&warnings);
    lp_call_warn_all(call, &warnings);
    lp_names_free(&warnings);
    lp_status status = lp_call_load_baseline(call, err);
    if (status == LP_OK && call->baseline.is_of_recording && call->format == LP_FORMAT_TABLE)
        return lp_fail(err, LP_BAD_USAGE,
                       "a recording cannot be the base of a machine file; save its machine with "
                       "`longpole config`, and name that with -c");
    lp_call_begin_phase(call, "timing", "probes", 0);
    if (status == LP_OK) status = lp_calibrate(&how, &own->found, err);
    if (status == LP_OK) lp_call_warn_all(call, &own->found.warnings);
    if (status == LP_OK && keeps) status = lp_host_machine_keep(&own->found, &warnings, err);
    lp_call_warn_all(call, &warnings);
    lp_names_free(&warnings);
    return status;
}

static lp_table *as_table(const lp_call *call)
{
    const lp_calibration *found = &((lp_calibrate_work *)call->own)->found;
    static const lp_table_column columns[] = {{"key", "key", LP_SHOW_TEXT, 0},
                                              {"value", "value", LP_SHOW_TEXT, 0},
                                              {"measured", "measured", LP_SHOW_NUMBER, 2},
                                              {"unit", "unit", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < found->keys.count; i++) {
        const lp_measured_key *key = &found->keys.items[i];
        lp_cell_text(table, key->key);
        lp_cell_text(table, key->value.text);
        lp_cell_real(table, key->measured);
        lp_cell_text(table, key->unit);
    }
    return table;
}

static json_t *as_json(const lp_call *call)
{
    const lp_calibration *found = &((lp_calibrate_work *)call->own)->found;
    json_t *settings = json_object(), *measured = json_object(), *chase = json_array();
    for (size_t i = 0; i < found->keys.count; i++) {
        const lp_measured_key *key = &found->keys.items[i];
        json_object_set_new(settings, key->key, json_string(key->value.text));
        if (!isnan(key->measured))
            json_object_set_new(measured, key->key, json_real(key->measured));
    }
    for (size_t i = 0; i < found->chase.count; i++)
        json_array_append_new(chase,
                              json_pack("{sIsf}", "bytes", (json_int_t)found->chase.items[i].bytes,
                                        "cycles", found->chase.items[i].cycles));
    return json_pack("{sosososo}", "settings", settings, "measured", measured, "chase", chase,
                     "warnings", lp_json_names(&found->warnings));
}

static void release(void *work)
{
    lp_calibration_free(&((lp_calibrate_work *)work)->found);
}

const lp_command lp_calibrate_command = {
    .name = "calibrate",
    .topic = LP_TOPIC_STUDIES,
    .summary = "time this computer's core, and write a machine file",
    .description = "Short loops find the clock, the widths, the window, the latency and units of "
                   "each class, the BTB, the TLBs, the caches and the core's habits. They need no "
                   "counters and no privileges. What they cannot find comes from the machine that "
                   "-c names, or else from the shipped one nearest to this CPU. With -c host, a "
                   "complete result also replaces the machine that -c host gives other commands.",
    .examples = "longpole calibrate -o mine.ini\n"
                "longpole calibrate --simulate -c skylake --largest 64MiB",
    .takes = LP_TAKES_MACHINE | LP_TAKES_REPORT,
    .options = options,
    .size = sizeof(lp_calibrate_work),
    .check = check,
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
