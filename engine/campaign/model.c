#include "engine/campaign/model.h"
#include "base/file.h"
#include "base/text.h"
#include "scenarios/edits.h"
#include "scenarios/keys.h"
#include "scenarios/machine_text.h"
#include "scenarios/shipped.h"
#include "scenarios/where.h"
#include <string.h>

/* A plug-in's value with its path made absolute. The caller frees it. */
static char *anchor_plugin(const char *value, lp_stored_model *model)
{
    const char *given = lp_plugin_path(value);
    model->names_plugins |= given != NULL;
    char *path = given ? realpath(given, NULL) : NULL;
    if (!path) return lp_strdup(value);
    LP_PUSH(model->reads, path);
    return lp_format(LP_PLUGIN_PREFIX "%s", path);
}

static lp_status store_machine(const lp_store *store, lp_machine machine, lp_stored_model *model,
                               char **path, lp_error *err)
{
    lp_status status = LP_OK;
    for (const lp_key *key = NULL; status == LP_OK && (key = lp_key_next(key));) {
        if (key->type != LP_KEY_MODULE) continue;
        char *value = anchor_plugin(lp_key_text(key, &machine).text, model);
        status = lp_machine_set(&machine, key->name, value, err);
        free(value);
    }
    char *text = lp_machine_text(&machine, false);
    if (status == LP_OK) status = lp_store_put(store, text, "machine.ini", path, err);
    free(text);
    return status;
}

/* The value as a job must read it. The caller frees *value. */
static lp_status anchor(const lp_store *store, const lp_setting *setting, lp_stored_model *model,
                        char **value, lp_error *err)
{
    if (strcmp(setting->key, "core.base") != 0 ||
        lp_shipped_text(LP_SHIPPED_MACHINES, setting->value)) {
        *value = anchor_plugin(setting->value, model);
        return LP_OK;
    }
    lp_machine base; /* Its plug-ins were allowed when the scenario was read. */
    char *path = NULL;
    lp_status status = lp_machine_convert(setting->value, true, NULL, &base, err);
    if (status == LP_OK) status = store_machine(store, base, model, &path, err);
    if (status == LP_OK) *value = lp_strdup(lp_path_name(path)); /* It lies beside the scenarios. */
    free(path);
    return status;
}

static lp_status add_setting(lp_text *text, const lp_store *store, const lp_setting *setting,
                             lp_stored_model *model, lp_error *err)
{
    char *value = NULL;
    lp_status status = anchor(store, setting, model, &value, err);
    if (status == LP_OK) {
        /* A `where` has kept its own quotes. */
        bool is_plain = lp_is_edit_key(setting->key) || !strpbrk(value, ";#'\"");
        const char *quote = is_plain ? "" : strchr(value, '"') ? "'" : "\"";
        lp_text_printf(text, "%s = %s%s%s\n", setting->key, quote, value, quote);
    }
    free(value);
    return status;
}

static void note_origin(lp_stored_model *model, const lp_scenario *scenario, const char *key,
                        size_t line)
{
    const lp_where *selector = strcmp(key, "where") == 0  ? scenario->where
                               : strcmp(key, "from") == 0 ? scenario->from
                                                          : NULL;
    if (selector) LP_PUSH(model->origins, (lp_selector_origin){line, lp_where_place(selector)});
}

/* Scenarios go by number, so that renaming one costs no work. */
static lp_status store_scenarios(const lp_store *store, const lp_scenario_set *set,
                                 lp_stored_model *model, char **path, lp_error *err)
{
    lp_text text = {0};
    lp_status status = LP_OK;
    for (size_t i = 1, line = 1; i < set->scenarios.count; i++, line++) {
        const lp_scenario *scenario = &set->scenarios.items[i];
        lp_text_printf(&text, "[scenario %zu]\n", i);
        for (size_t s = 0; status == LP_OK && s < scenario->setting_count; s++) {
            status = add_setting(&text, store, &scenario->settings[s], model, err);
            note_origin(model, scenario, scenario->settings[s].key, ++line);
        }
    }
    if (status == LP_OK)
        status = lp_store_put(store, lp_text_string(&text), "scenarios.ini", path, err);
    lp_text_free(&text);
    return status;
}

lp_status lp_model_store(const lp_store *store, const lp_scenario *baseline,
                         const lp_scenario_set *set, lp_stored_model *model, lp_error *err)
{
    *model = (lp_stored_model){0};
    char *machine = NULL, *scenarios = NULL;
    lp_status status = store_machine(store, baseline->machine, model, &machine, err);
    if (status == LP_OK && set->scenarios.count > 1)
        status = store_scenarios(store, set, model, &scenarios, err);
    if (status == LP_OK) {
        LP_PUSH(model->options, lp_format("--core=%s", machine));
        LP_PUSH(model->options,
                lp_format("--scenarios=%s", scenarios ? scenarios : LP_NO_SCENARIOS));
        /* The files that the jobs read name only plug-ins that the user has named or allowed. */
        if (model->names_plugins) LP_PUSH(model->options, lp_strdup("--allow-plugins"));
    }
    for (size_t s = 0; s < baseline->setting_count; s++) {
        const lp_setting *setting = &baseline->settings[s];
        if (lp_is_edit_key(setting->key))
            LP_PUSH(model->options, lp_format("--set=%s=%s", setting->key, setting->value));
    }
    free(machine);
    model->scenarios = scenarios;
    return status;
}

void lp_model_cite_origin(const lp_stored_model *model, lp_error *note)
{
    for (size_t i = 0; i < model->origins.count; i++) {
        const lp_selector_origin *origin = &model->origins.items[i];
        const char *name = lp_path_name(model->scenarios);
        char *cited = lp_format("%s:%zu: ", name, origin->line);
        const char *start = strstr(note->message, cited);
        if (start) {
            const char *rest = start + strlen(cited);
            /* The message may give all of the folder, or only its end. */
            for (; name > model->scenarios && start > note->message && name[-1] == start[-1];
                 name--)
                start--;
            char *message = lp_format("%.*s%s%s", (int)(start - note->message), note->message,
                                      origin->place, rest);
            lp_fail(note, LP_BAD_INPUT, "%s", message);
            free(message);
        }
        free(cited);
    }
}

void lp_stored_model_release(lp_stored_model *model)
{
    lp_ini_list_free(&model->options);
    lp_ini_list_free(&model->reads);
    free(model->scenarios);
    free(model->origins.items);
}
