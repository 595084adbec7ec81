/* longpole config */
#include "base/text.h"
#include "engine/call/model.h"
#include "engine/commands/tools.h"
#include "scenarios/form_keys.h"
#include "scenarios/keys.h"
#include "scenarios/shipped.h"
#include <string.h>

static const lp_option options[] = {
    {LP_OPTION("keys", FLAG, lp_config_work, keys, NULL, "list every key, with what it takes")},
    {LP_OPTION("kinds", FLAG, lp_config_work, kinds, NULL,
               "list the kinds of edge, and what a scenario may do to each")},
    {LP_OPTION("list", FLAG, lp_config_work, list, NULL,
               "list the shipped machines and scenario sets")},
    {0}};

static lp_status check(lp_call *call, lp_error *err)
{
    if (call->operands.count && call->machine)
        return lp_fail(err, LP_BAD_USAGE, "name the machine once, with -c or without it");
    if (call->operands.count) call->machine = call->operands.items[0];
    if (call->format == LP_FORMAT_TABLE) call->output_format = "ini";
    return LP_OK;
}

/* A number where its unit goes without saying, and otherwise text that --set takes. */
static json_t *value_json(const lp_key *key, const lp_machine *machine)
{
    if (lp_key_is_whole(key)) return json_integer((json_int_t)lp_key_number(key, machine));
    if (lp_key_is_numeric(key)) return json_real(lp_key_number(key, machine));
    lp_value_text value = lp_key_text(key, machine);
    return key->type == LP_KEY_SWITCH ? json_boolean(strcmp(value.text, "on") == 0)
                                      : lp_json_text(value.text);
}

static json_t *section_of(json_t *root, const char *key)
{
    size_t length = strcspn(key, ".");
    if (!json_object_getn(root, key, length))
        json_object_setn_new(root, key, length, json_object());
    return json_object_getn(root, key, length);
}

static json_t *machine_json(const lp_machine *machine)
{
    json_t *root = json_pack("{so}", "name", lp_json_text(machine->name));
    for (const lp_key *key = NULL; (key = lp_key_next(key));)
        if (!lp_key_is_shorthand(key))
            json_object_set_new(section_of(root, key->name), lp_key_short_name(key),
                                value_json(key, machine));
    for (uint32_t i = 0; i < machine->plugin_option_count; i++) {
        const lp_plugin_option *option = &machine->plugin_options[i];
        char *key = lp_format("plugin.%s", option->key);
        json_object_set_new(section_of(root, option->section), key, lp_json_text(option->value));
        free(key);
    }
    for (const lp_form_key *key = machine->form_keys;
         key < machine->form_keys + machine->form_key_count; key++)
        json_object_set_new(section_of(root, LP_FORM_SECTION), lp_form_key_name(key).text,
                            key->field == LP_FORM_PORTS ? lp_json_text(lp_form_key_text(key).text)
                                                        : json_integer(key->value));
    return root;
}

static lp_table *keys_table(const lp_machine *machine)
{
    static const lp_table_column columns[] = {
        {"key", "key", LP_SHOW_TEXT, 0},
        {"value", "value", LP_SHOW_TEXT, 0},
        {"takes", NULL, LP_SHOW_TEXT, 0},
        {"help", NULL, LP_SHOW_TEXT, 0},
        {NULL, "meaning (and what it takes)", LP_SHOW_PROSE, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (const lp_key *key = NULL; (key = lp_key_next(key));) {
        lp_cell_text(table, key->name);
        lp_cell_text(table, lp_key_text(key, machine).text);
        lp_cell_text(table, lp_key_range_text(key).text);
        lp_cell_text(table, key->help);
        lp_cell_printf(table, "%s (%s)", key->help, lp_key_range_text(key).text);
    }
    return table;
}

static void add_causes(lp_table *table, lp_edge_kind kind)
{
    lp_text causes = {0};
    for (lp_cause cause = 0; cause < LP_CAUSE_COUNT; cause++)
        if (lp_kind_of_cause(cause) == kind)
            lp_text_printf(&causes, "%s%s", causes.length ? " " : "", lp_cause_terms[cause].name);
    lp_cell_text(table, causes.bytes);
    lp_text_free(&causes);
}

static lp_table *kinds_table(void)
{
    static const char *const freedoms[] = {[LP_EDGE_FIXED] = "do nothing",
                                           [LP_EDGE_REMOVABLE] = "remove",
                                           [LP_EDGE_SCALABLE] = "remove or scale"};
    static const lp_table_column columns[] = {
        {"kind", "kind", LP_SHOW_TEXT, 0},   {"allows", "a scenario may", LP_SHOW_TEXT, 0},
        {"group", NULL, LP_SHOW_TEXT, 0},    {"top_down", "top-down node", LP_SHOW_TEXT, 0},
        {"stall", NULL, LP_SHOW_TEXT, 0},    {"why", NULL, LP_SHOW_TEXT, 0},
        {"cause", "cause", LP_SHOW_PROSE, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        lp_cell_text(table, lp_edge_kind_name(kind));
        lp_cell_text(table, freedoms[lp_edge_kind_freedom(kind)]);
        lp_cell_text(table, lp_group_terms[lp_group_of_kind(kind)].words);
        lp_cell_text(table, lp_tma_node_terms[lp_node_of_kind(kind)].name);
        lp_cell_text(table, lp_stall_words[lp_stall_of_kind(kind)]);
        add_causes(table, kind);
        lp_cell_text(table, lp_edge_kind_words(kind));
    }
    return table;
}

static void add_shipped(lp_table *table, lp_shipped_kind kind, const char *option)
{
    lp_ini_list names = lp_shipped_names(kind);
    for (size_t i = 0; i < names.count; i++) {
        const char *text = lp_shipped_text(kind, names.items[i]);
        const char *first_comment = text + strspn(text, "; ");
        lp_cell_text(table, option);
        lp_cell_text(table, names.items[i]);
        /* Its first line, less a sentence that goes on in the next. */
        size_t length = strcspn(first_comment, "\n");
        const char *stop = memmem(first_comment, length, ". ", 2);
        if (stop && first_comment[length - 1] != '.') length = (size_t)(stop + 1 - first_comment);
        lp_cell_printf(table, "%.*s", (int)length, first_comment);
    }
    lp_ini_list_free(&names);
}

static lp_table *shipped_table(void)
{
    static const lp_table_column columns[] = {{"option", "", LP_SHOW_TEXT, 0},
                                              {"name", "", LP_SHOW_TEXT, 0},
                                              {"description", "", LP_SHOW_PROSE, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    add_shipped(table, LP_SHIPPED_MACHINES, "-c");
    add_shipped(table, LP_SHIPPED_SCENARIOS, "-s");
    add_shipped(table, LP_SHIPPED_STUDIES, "explore -s");
    return table;
}

static json_t *as_json(const lp_call *call)
{
    const lp_config_work *own = call->own;
    const lp_names *unmapped = &call->baseline.unmapped;
    if (own->list || own->kinds || own->keys) return NULL;
    json_t *root = machine_json(&call->baseline.scenario.machine);
    if (unmapped->texts.count) json_object_set_new(root, "unmapped", lp_json_names(unmapped));
    return root;
}

static lp_table *as_table(const lp_call *call)
{
    const lp_config_work *own = call->own;
    return own->list    ? shipped_table()
           : own->kinds ? kinds_table()
                        : keys_table(&call->baseline.scenario.machine);
}

const lp_command lp_config_command = {
    .name = "config",
    .topic = LP_TOPIC_TOOLS,
    .summary = "print a machine as an INI file, with every key",
    .description = "MACHINE may also be gem5's config.ini or config.json, ChampSim's JSON, a "
                   "Calipers configuration or a recording, here and after any command's -c. What "
                   "could not be mapped is listed at the end, "
                   "with what can matter most first.",
    .examples = "longpole config -c skylake --set core.rob=352 -o mine.ini\n"
                "longpole config m5out/config.ini -o gem5.ini\n"
                "longpole config --keys",
    .takes = LP_TAKES_MACHINE | LP_TAKES_REPORT,
    .operands = "[MACHINE]",
    .max_operands = 1,
    .options = options,
    .size = sizeof(lp_config_work),
    .check = check,
    .run = lp_call_load_baseline,
    .json = as_json,
    .table = as_table,
};
