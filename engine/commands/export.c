/* longpole export: an input in another tool's format. The formats are in engine/export/. */
#include "base/suggest.h"
#include "engine/export/targets.h"
#include <unistd.h>

typedef struct {
    const char *name;
    lp_status (*write)(lp_call *call, lp_error *err);
} target;

#define AS_TARGET(name, ...) {#name, lp_export_##name},
#define AS_WORD(name, ...) " " #name
#define AS_PARAGRAPH(name, purpose) "\n" #name ": " purpose "."

static const target targets[] = {LP_EXPORT_TARGETS(AS_TARGET)};

static const target *target_of(const lp_call *call)
{
    const lp_export_options *own = call->own;
    for (size_t i = 0; i < LP_COUNT_OF(targets); i++)
        if (lp_same_name(own->to, targets[i].name)) return &targets[i];
    return NULL;
}

static lp_status check(lp_call *call, lp_error *err)
{
    if (!target_of(call))
        return lp_fail(err, LP_BAD_USAGE,
                       "--to takes one of" LP_EXPORT_TARGETS(AS_WORD) ", not '%s'",
                       ((lp_export_options *)call->own)->to);
    /* Where -o turns out to name a folder, a name such as tables.json would mislead as well. */
    call->output_format = target_of(call)->name;
    return LP_OK;
}

static lp_status run(lp_call *call, lp_error *err)
{
    /* Rows on a terminal show their own progress. */
    if (!lp_is_standard_output(call->output) || !isatty(STDOUT_FILENO)) lp_call_watch_input(call);
    return target_of(call)->write(call, err);
}

static const lp_option options[] = {
    {LP_OPTION("to", TEXT, lp_export_options, to, "FORMAT", "one of" LP_EXPORT_TARGETS(AS_WORD)),
     .required = true},
    {LP_OPTION("table", TEXT, lp_export_options, table, "NAME",
               "for csv, parquet and sqlite: only this table")},
    {0}};

const lp_command lp_export_command = {
    .name = "export",
    .topic = LP_TOPIC_FILES,
    .summary = "write an input in another tool's format",
    .description = "The formats are these." LP_EXPORT_TARGETS(AS_PARAGRAPH),
    .examples = "longpole export --to kanata -o run.kanata run.mfir\n"
                "longpole export --to parquet -o tables/ run.mfir",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_INPUT | LP_NEEDS_OUTPUT,
    .options = options,
    .size = sizeof(lp_export_options),
    .check = check,
    .run = run};
