/* longpole info: what an input holds, what it lacks, and what is assumed in its place. */
#include "base/number.h"
#include "base/text.h"
#include "engine/commands/files.h"
#include "mfir/writer.h"
#include <string.h>

static lp_status run(lp_call *call, lp_error *err)
{
    lp_summary *summary = call->own;
    lp_call_watch_input(call);
    lp_status status = lp_summarize(&call->workload.input, summary, err);
    if (status == LP_OK) lp_call_warn_all(call, &summary->facts.warnings);
    return status;
}

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, lp_json_text(text && *text ? text : NULL));
}

static json_t *layers(const lp_summary *summary)
{
    json_t *names = json_array();
    if (!summary->file || lp_mfir_facts(summary->file))
        json_array_append_new(names, json_string("flows"));
    if (summary->file && lp_mfir_find_table(summary->file, "events")) {
        json_array_append_new(names, json_string("events"));
        json_array_append_new(names, json_string("edges"));
        json_array_append_new(names, json_string("tenancies"));
    }
    return names;
}

static json_t *holdings(unsigned holds)
{
    json_t *names = json_array();
    for (const lp_holding *holding = lp_holdings; holding->name; holding++)
        if (holds & holding->bit) json_array_append_new(names, json_string(holding->name));
    return names;
}

static void add_counts(json_t *object, const lp_summary *summary)
{
    lp_json_set_count(object, "instructions", summary->instructions);
    if (summary->facts.whole_instructions) {
        lp_json_set_count(object, "sample_of", summary->facts.whole_instructions);
        lp_json_set_count(object, "windows", summary->facts.windows.count);
    }
    lp_json_set_count(object, "warmup_instructions", summary->warmup_instructions);
    lp_json_set_count(object, "wrong_path_instructions", summary->wrong_path_instructions);
    lp_json_set_count(object, "static_instructions", summary->static_instructions);
    lp_json_set_count(object, "loads", summary->loads);
    lp_json_set_count(object, "stores", summary->stores);
    json_t *kinds = json_object();
    uint64_t branches = 0;
    for (lp_branch_kind kind = LP_BRANCH_CONDITIONAL; kind < LP_BRANCH_KIND_COUNT; kind++) {
        lp_json_set_count(kinds, lp_branch_kind_name(kind), summary->branches[kind]);
        branches += summary->branches[kind];
    }
    lp_json_set_count(object, "branches", branches);
    json_object_set_new(object, "branch_kinds", kinds);
    if (summary->facts.holds & LP_HOLDS_PREDICTIONS)
        lp_json_set_count(object, "mispredictions", summary->mispredictions);
}

static json_t *as_json(const lp_call *call)
{
    const lp_summary *summary = call->own;
    const lp_source_facts *facts = &summary->facts;
    json_t *object = json_object();
    set_text(object, "format", summary->format);
    set_text(object, "compression", summary->compression);
    if (strcmp(summary->format, "mfir") == 0) {
        set_text(object, "recorded_from", facts->format);
        set_text(object, "origin", lp_mfir_property(summary->file, LP_PROPERTY_ORIGIN));
        set_text(object, "machine", lp_mfir_property(summary->file, LP_PROPERTY_MACHINE_NAME));
    }
    set_text(object, "isa", facts->isa);
    json_object_set_new(object, "layers", layers(summary));
    add_counts(object, summary);
    json_object_set_new(object, "exit_status",
                        facts->exited ? json_integer(facts->exit_status) : json_null());
    const lp_run_ending ending = lp_ending_of(facts);
    set_text(object, "ending", lp_ending_name(&ending));
    json_object_set_new(object, "holds", holdings(facts->holds));
    json_object_set_new(object, "lacks", holdings(~facts->holds));
    json_object_set_new(object, "assumptions", lp_json_names(&facts->assumptions));
    json_object_set_new(object, "warnings", lp_json_names(&facts->warnings));
    return object;
}

static void add_value(lp_text *text, json_t *value, bool for_person)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_string(value)) lp_text_add(text, json_string_value(value));
    if (json_is_integer(value) && for_person)
        lp_text_add(text, lp_grouped_text((uint64_t)json_integer_value(value)).text);
    else if (json_is_integer(value))
        lp_text_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    json_array_foreach(value, index, item)
        lp_text_printf(text, "%s%s", index ? ", " : "", json_string_value(item));
    json_object_foreach(value, key, item)
    {
        if (!json_integer_value(item)) continue;
        lp_text_printf(text, "%s%s %s", text->length ? ", " : "",
                       lp_grouped_text((uint64_t)json_integer_value(item)).text, key);
    }
}

lp_table *lp_info_table(const lp_call *call, bool for_person)
{
    const lp_table_column columns[] = {{"key", "", LP_SHOW_TEXT, 0},
                                       {"value", "", LP_SHOW_PROSE, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    const char *key;
    json_t *object = as_json(call), *value;
    json_object_foreach(object, key, value)
    {
        if (for_person && (strcmp(key, "assumptions") == 0 || strcmp(key, "warnings") == 0))
            continue;
        lp_text text = {0};
        add_value(&text, value, for_person);
        char *label = lp_strdup(key);
        for (char *at = label; for_person && (at = strchr(at, '_'));) *at = ' ';
        if (text.length) {
            lp_cell_text(table, label);
            lp_cell_text(table, text.bytes);
        }
        free(label);
        lp_text_free(&text);
    }
    json_decref(object);
    return table;
}

static lp_table *as_table(const lp_call *call)
{
    return lp_info_table(call, false);
}

static void release(void *summary)
{
    lp_summary_free(summary);
}

const lp_command lp_info_command = {
    .name = "info",
    .topic = LP_TOPIC_FILES,
    .summary = "say what a recording or a trace holds",
    .description = "Reads all of INPUT, and gives its format, its layers and its counts. For a "
                   "foreign trace it also says what the format lacks, and what the models assume "
                   "in its place.",
    .examples = "longpole info gzip.mfir\n"
                "xzcat trace.champsim.xz | longpole info --format json -",
    .takes = LP_TAKES_INPUT | LP_TAKES_REPORT,
    .size = sizeof(lp_summary),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
