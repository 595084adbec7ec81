#include "scenarios/machine_text.h"
#include "base/alloc.h"
#include "base/text.h"
#include "scenarios/form_keys.h"
#include "scenarios/ports.h"
#include <string.h>

enum { COMMENT_COLUMN = 30 };

static void add_entry(lp_text *text, const char *key, const char *value, const char *comment)
{
    const char *quote = strpbrk(value, ";#'") ? "\"" : "";
    char *entry = lp_format("%s = %s%s%s", key, quote, value, quote);
    if (comment)
        lp_text_printf(text, "%-*s ; %s\n", COMMENT_COLUMN, entry, comment);
    else
        lp_text_printf(text, "%s\n", entry);
    free(entry);
}

/* A family's members are left out of [units], so that they follow when its head is changed. */
static bool is_redundant(const lp_key *key)
{
    if (key->type == LP_KEY_UNITS) return lp_class_family(key->op_class) != key->op_class;
    return lp_key_is_shorthand(key);
}

char *lp_machine_text(const lp_machine *machine, bool explained)
{
    lp_text text = {0};
    lp_text_add(&text, "; ");
    lp_text_add_terminal(&text, machine->name);
    lp_text_add(&text, "\n");
    const char *previous = "";
    for (const lp_key *key = NULL; (key = lp_key_next(key));) {
        if (is_redundant(key)) continue;
        int section_length = (int)strcspn(key->name, ".");
        if (strncmp(key->name, previous, (size_t)section_length + 1) != 0) {
            lp_text_printf(&text, "\n[%.*s]\n", section_length, key->name);
            if (explained && key->type == LP_KEY_UNITS)
                lp_text_add(&text, "; These count the ports above, and win where they differ.\n");
        }
        previous = key->name;
        bool repeats_help = key->type == LP_KEY_PORTS || key->type == LP_KEY_UNITS;
        add_entry(&text, lp_key_short_name(key), lp_key_text(key, machine).text,
                  explained && !repeats_help ? key->help : NULL);
    }
    if (machine->form_key_count) lp_text_add(&text, "\n[" LP_FORM_SECTION "]\n");
    for (const lp_form_key *key = machine->form_keys;
         key < machine->form_keys + machine->form_key_count; key++)
        add_entry(&text, lp_form_key_name(key).text, lp_form_key_text(key).text, NULL);
    for (uint32_t i = 0; i < machine->plugin_option_count; i++) {
        const lp_plugin_option *option = &machine->plugin_options[i];
        lp_text_printf(&text, "\n[%s.plugin]\n", option->section);
        add_entry(&text, option->key, option->value, NULL);
    }
    return lp_text_take(&text);
}
