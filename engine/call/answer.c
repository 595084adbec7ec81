/* Writing what a command found. JSON and CSV are written here, for every caller alike. */
#include "engine/call/destination.h"

/* Enough for any measurement, and few enough that 0.1 stays 0.1. */
enum { JSON_DIGITS = 15 };

lp_status lp_call_open_stream(const lp_call *call, lp_output **out, lp_error *err)
{
    const bool beside_program = call->program && call->format == LP_FORMAT_TABLE;
    return lp_call_open_output(call, beside_program ? "/dev/stderr" : NULL, LP_OUTPUT_UNNAMED, out,
                               err);
}

static void set_warnings(const lp_call *call, json_t *root)
{
    if (json_object_get(root, "warnings"))
        json_object_set_new(root, "warnings", lp_json_names(&call->warnings));
}

/* Debug information is read only as the answer names places. */
static void warn_of_places(lp_call *call)
{
    lp_names warnings = {0};
    if (call->code) lp_code_add_warnings(call->code, &warnings);
    lp_call_warn_all(call, &warnings);
    lp_names_free(&warnings);
}

json_t *lp_call_json(const lp_call *call)
{
    json_t *root = call->command->json ? call->command->json(call) : NULL;
    if (root && call->ending) lp_json_set_ending(root, call->ending);
    set_warnings(call, root);
    return root;
}

static void write_json(const lp_call *call, json_t *value)
{
    json_dumpf(value, call->file,
               JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(JSON_DIGITS));
    fputc('\n', call->file);
    json_decref(value);
}

void lp_call_write_table(const lp_call *call, lp_table *table)
{
    const lp_run_ending *ending = call->ending;
    if (call->sampled_instructions)
        lp_table_add_constant(table, "sampled_instructions",
                              lp_json_count(call->sampled_instructions));
    if (ending && ending->is_live) {
        lp_table_add_constant(table, "ending", lp_json_text(lp_ending_name(ending)));
        lp_table_add_constant(table, "exit_status",
                              lp_json_count_if(ending->exited, (uint64_t)ending->exit_status));
    }
    if (call->format == LP_FORMAT_JSON)
        write_json(call, lp_table_json(table));
    else if (call->format == LP_FORMAT_CSV)
        lp_table_print_csv(table, true, call->file);
    else
        call->client->draw_table(call, table);
    lp_table_free(table);
}

void lp_call_write_answer(lp_call *call)
{
    json_t *json = call->format == LP_FORMAT_JSON ? lp_call_json(call) : NULL;
    const bool is_data = call->format == LP_FORMAT_JSON || call->format == LP_FORMAT_CSV;
    warn_of_places(call);
    set_warnings(call, json);
    if (json)
        write_json(call, json);
    else if (is_data && call->command->table)
        lp_call_write_table(call, call->command->table(call));
    else if (call->client && call->file)
        call->client->draw(call);
    warn_of_places(call);
}
