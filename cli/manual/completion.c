#include "base/text.h"
#include "cli/command_line.h"
#include "cli/manual/manual.h"
#include "engine/call/options.h"
#include "engine/export/targets.h"
#include "engine/why/chain.h"
#include "mfir/input.h"
#include "scenarios/edits.h"
#include "scenarios/keys.h"
#include "scenarios/shipped.h"

static void add_shipped(lp_text *words, lp_shipped_kind kind)
{
    lp_ini_list names = lp_shipped_names(kind);
    for (size_t i = 0; i < names.count; i++) lp_text_printf(words, " %s", names.items[i]);
    lp_ini_list_free(&names);
}

static void add_option_values(lp_text *words, const lp_command *command, const lp_option *option)
{
    if (option->type == LP_OPTION_CHOICE) {
        lp_text_add(words, option->value);
        for (char *bar = words->bytes; (bar = strchr(bar, '|'));) *bar = ' ';
    } else if (strcmp(option->name, "core") == 0) {
        add_shipped(words, LP_SHIPPED_MACHINES);
    } else if (strcmp(option->name, "scenarios") == 0) {
        add_shipped(words, LP_SHIPPED_SCENARIOS);
        if (command == &lp_explore_command) add_shipped(words, LP_SHIPPED_STUDIES);
    } else if (strcmp(option->name, "from") == 0) {
        for (size_t i = 0; lp_input_format_name(i); i++)
            lp_text_printf(words, " %s", lp_input_format_name(i));
    } else if (strcmp(option->name, "symptom") == 0) {
        for (size_t i = 0; i < LP_SEEN_COUNT; i++)
            lp_text_printf(words, " %s", lp_seen_terms[i].name);
    } else if (strcmp(option->name, "to") == 0) {
#define AS_WORD(name, ...) " " #name
        lp_text_add(words, LP_EXPORT_TARGETS(AS_WORD));
    }
}

static void write_command(FILE *file, const lp_command *command)
{
    lp_option_list options = lp_command_options(command);
    lp_text names = {0}, values = {0};
    for (size_t i = 0; i < options.count; i++) {
        const lp_option *option = options.items[i].option;
        lp_text_printf(&names, " --%s", option->name);
        lp_text_clear(&values);
        add_option_values(&values, command, option);
        if (!values.length) continue;
        fprintf(file, "_longpole_values['%s --%s']='%s'\n", command->name, option->name,
                values.bytes);
        if (option->letter)
            fprintf(file, "_longpole_values['%s -%c']='%s'\n", command->name, option->letter,
                    values.bytes);
    }
    fprintf(file, "_longpole_options[%s]='%s'\n", command->name, lp_text_string(&names));
    lp_text_free(&names);
    lp_text_free(&values);
    free(options.items);
}

static void write_key(FILE *file, const char *name, const char *words)
{
    fprintf(file, "_longpole_keys+=' %s='\n", name);
    if (words) fprintf(file, "_longpole_values[%s]='%s'\n", name, words);
}

static const char *key_words(const lp_key *key)
{
    if (key->type == LP_KEY_SWITCH) return "on off";
    return key->type == LP_KEY_CHOICE || key->type == LP_KEY_MODULE ? key->unit : NULL;
}

void lp_write_bash_completion(FILE *file)
{
    fputs("declare -gA _longpole_options=() _longpole_values=()\n_longpole_keys=\n", file);
    for (const lp_command *const *command = lp_commands; *command; command++)
        write_command(file, *command);
    for (const lp_key *key = NULL; (key = lp_key_next(key));)
        write_key(file, key->name, key_words(key));
#define AS_SECOND_WORD(enumerator, name, ...) " " #name
    write_key(file, "edit", LP_EDITS(AS_SECOND_WORD));
    write_key(file, "remove", LP_EDGE_KINDS(AS_SECOND_WORD));
    write_key(file, "where", NULL);
    write_key(file, "from", NULL);
    fputs(lp_embedded_text(lp_manual_files, "completion.bash"), file);
}
