#include "costs/module.h"
#include "base/alloc.h"
#include "costs/modules/builtin.h"
#include "costs/modules/library.h"
#include <assert.h>

enum { MOST_SETTINGS = 16 };
static_assert((int)MOST_SETTINGS >= LP_MAX_PLUGIN_OPTIONS, "every option is passed on");

static const char *const role_keys[] = {"predictor", "prefetcher", "replacement"};

static const struct {
    const char *name;
    const lp_plugin *plugin;
} builtins[] = {{"bimodal", &lp_bimodal},
                {"gshare", &lp_gshare},
                {"tage_sc_l", &lp_tage_sc_l},
                {"tage", &lp_plain_tage},
                {"ltage", &lp_ltage},
                {"tournament", &lp_tournament},
                {"hashed_perceptron", &lp_hashed_perceptron},
                {"gem5_local", &lp_gem5_local},
                {"champsim_bimodal", &lp_champsim_bimodal},
                {"champsim_gshare", &lp_champsim_gshare},
                {"next_line", &lp_next_line},
                {"stride", &lp_stride},
                {"stream", &lp_stream_prefetcher},
                {"ip_stride", &lp_ip_stride},
                {"gem5_stride", &lp_gem5_stride},
                {"va_ampm_lite", &lp_ampm_lite},
                {"lru", &lp_lru}};

bool lp_module_is_plugin(const lp_module *module)
{
    return lp_plugin_path(module->name) != NULL;
}

void lp_module_choose(const lp_machine *machine, const char *section, const lp_module *module,
                      lp_module_choice *out)
{
    memset(out, 0, sizeof *out);
    snprintf(out->module.name, sizeof out->module.name, "%s", module->name);
    snprintf(out->section, sizeof out->section, "%s", section);
    if (!lp_module_is_plugin(module)) return;
    for (uint32_t i = 0; i < machine->plugin_option_count; i++) {
        const lp_plugin_option *option = &machine->plugin_options[i];
        if (strcmp(option->section, section) != 0) continue;
        lp_plugin_option *copy = &out->options[out->option_count++];
        snprintf(copy->key, sizeof copy->key, "%s", option->key);
        snprintf(copy->value, sizeof copy->value, "%s", option->value);
    }
}

static lp_status find_plugin(const lp_module *module, lp_module_instance *instance, lp_error *err)
{
    if (lp_module_is_plugin(module))
        return lp_library_open(lp_plugin_path(module->name), instance, err);
    size_t length = strcspn(module->name, LP_SETTING_SEPARATOR);
    for (size_t i = 0; i < LP_COUNT_OF(builtins); i++)
        if (strncmp(builtins[i].name, module->name, length) == 0 && !builtins[i].name[length])
            instance->plugin = builtins[i].plugin;
    if (instance->plugin) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT, "%s",
                   module->name[length] ? "it takes no settings" : "no built-in has this name");
}

/* The first member that the role needs and the plug-in leaves NULL, or NULL. */
static const char *missing_member(const lp_plugin *plugin, lp_module_role role)
{
    if (!plugin->create) return "create";
    if (!plugin->destroy) return "destroy";
    switch (role) {
    case LP_ROLE_PREDICTOR:
        if (!plugin->predictor) return "predictor";
        if (!plugin->predictor->predict) return "predictor->predict";
        if (!plugin->predictor->train) return "predictor->train";
        if (plugin->predictor->save && !plugin->predictor->restore) return "predictor->restore";
        if (plugin->predictor->restore && !plugin->predictor->save) return "predictor->save";
        break;
    case LP_ROLE_PREFETCHER:
        if (!plugin->prefetcher) return "prefetcher";
        if (!plugin->prefetcher->observe) return "prefetcher->observe";
        break;
    case LP_ROLE_REPLACEMENT:
        if (!plugin->replacement) return "replacement";
        if (!plugin->replacement->touch) return "replacement->touch";
        if (!plugin->replacement->victim) return "replacement->victim";
        break;
    }
    return NULL;
}

static const char *const *keys_of(const lp_module_instance *instance)
{
    static const char *const none[] = {NULL};
    return instance && instance->plugin && instance->plugin->keys ? instance->plugin->keys : none;
}

static bool declares(const lp_module_instance *instance, const char *key)
{
    for (const char *const *known = keys_of(instance); *known; known++)
        if (strcmp(*known, key) == 0) return true;
    return false;
}

typedef struct {
    char text[sizeof(lp_error) / 2];
} key_list;

static key_list list_keys(const lp_module_instance *instance)
{
    key_list known = {"none"};
    size_t used = 0;
    for (const char *const *name = keys_of(instance); *name; name++, used = strlen(known.text))
        snprintf(known.text + used, sizeof known.text - used, "%s%s", used ? ", " : "", *name);
    return known;
}

/* Cuts `name`, a built-in's, into the settings that follow it. */
static lp_status split_settings(char *name, const lp_module_instance *instance,
                                lp_plugin_setting settings[MOST_SETTINGS], size_t *count,
                                lp_error *err)
{
    strsep(&name, LP_SETTING_SEPARATOR);
    while (name) {
        char *value = strsep(&name, LP_SETTING_SEPARATOR), *key = strsep(&value, "=");
        if (!declares(instance, key))
            return lp_fail(err, LP_BAD_INPUT, "'%.40s' is not one of its settings: it takes %s",
                           key, list_keys(instance).text);
        if (!value) return lp_fail(err, LP_BAD_INPUT, "%s needs a value, as in %s=1", key, key);
        size_t index = 0;
        while (index < *count && strcmp(settings[index].key, key) != 0) index++;
        if (index < *count) return lp_fail(err, LP_BAD_INPUT, "%s is given twice", key);
        assert(*count < MOST_SETTINGS);
        settings[(*count)++] = (lp_plugin_setting){key, value};
    }
    return LP_OK;
}

static lp_status create(const lp_module_choice *choice, lp_module_role role, lp_plugin_setup setup,
                        lp_module_instance *instance, lp_error *err)
{
    const char *missing = missing_member(instance->plugin, role);
    if (missing)
        return lp_fail(err, LP_BAD_INPUT, "it cannot serve here: its longpole_plugin has no `%s`",
                       missing);
    lp_plugin_setting settings[MOST_SETTINGS];
    for (uint32_t i = 0; i < choice->option_count; i++)
        settings[i] = (lp_plugin_setting){choice->options[i].key, choice->options[i].value};
    setup.settings = settings;
    setup.setting_count = choice->option_count;
    lp_module built_in = choice->module;
    if (!lp_module_is_plugin(&built_in)) {
        lp_status status =
            split_settings(built_in.name, instance, settings, &setup.setting_count, err);
        if (status != LP_OK) return status;
    }

    lp_error reason = {"it refused to start, and gave no reason"};
    instance->self = instance->plugin->create(&setup, &reason);
    if (instance->self) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT, "%.*s", (int)sizeof reason.message, reason.message);
}

lp_status lp_module_start(const lp_module_choice *choice, lp_module_role role,
                          lp_plugin_setup setup, lp_module_instance *out, lp_error *err)
{
    lp_module_instance instance = {0};
    lp_status status = find_plugin(&choice->module, &instance, err);
    if (status == LP_OK) status = create(choice, role, setup, &instance, err);
    if (status != LP_OK) {
        lp_module_stop(&instance);
        return lp_fail_at(err, status, "%s.%s = %s", choice->section, role_keys[role],
                          choice->module.name);
    }
    *out = instance;
    return LP_OK;
}

void lp_module_stop(lp_module_instance *instance)
{
    if (instance->self) instance->plugin->destroy(instance->self);
    lp_library_close(instance);
    *instance = (lp_module_instance){0};
}

lp_status lp_module_check_options(const lp_module_choice *choice,
                                  const lp_module_instance *instance,
                                  const lp_module_instance *other, lp_error *err)
{
    for (uint32_t i = 0; i < choice->option_count; i++) {
        const char *key = choice->options[i].key;
        if (declares(instance, key) || declares(other, key)) continue;
        return lp_fail(err, LP_BAD_INPUT, "%s.plugin.%s is not a setting of %s, which takes %s",
                       choice->section, key, choice->module.name, list_keys(instance).text);
    }
    return LP_OK;
}
