/* costs/module.h: choosing and starting one predictor, prefetcher or replacement policy, whether
 * it is built in or a plug-in. */
#ifndef LP_COSTS_MODULE_H
#define LP_COSTS_MODULE_H
#include "longpole/plugin.h"
#include "scenarios/machine.h"

typedef enum { LP_ROLE_PREDICTOR, LP_ROLE_PREFETCHER, LP_ROLE_REPLACEMENT } lp_module_role;

/* Plain data whose unused bytes are zero, so that equal choices compare equal with memcmp(). */
typedef struct {
    lp_module module;
    char section[8];
    uint32_t option_count; /* 0 for a built-in. */
    lp_plugin_option options[LP_MAX_PLUGIN_OPTIONS];
} lp_module_choice;

/* Empty when zeroed. */
typedef struct {
    const lp_plugin *plugin;
    void *self;
    void *library; /* NULL for a built-in. */
    int copy_file; /* Holds a private copy of the library; 0 without one. */
} lp_module_instance;

/* Whether it has what that version of the interface added. False for an empty one. */
static inline bool lp_module_has_version(const lp_module_instance *instance, uint32_t version)
{
    return instance->plugin && instance->plugin->version >= version;
}

void lp_module_choose(const lp_machine *machine, const char *section, const lp_module *module,
                      lp_module_choice *out);
bool lp_module_is_plugin(const lp_module *module);

/* Adds the choice's options to `setup`. Loading a plug-in runs its code. */
lp_status lp_module_start(const lp_module_choice *choice, lp_module_role role,
                          lp_plugin_setup setup, lp_module_instance *out, lp_error *err);
void lp_module_stop(lp_module_instance *instance); /* Accepts an empty one. */

/* Fails on an option of `choice` that neither instance declares. A cache's prefetcher and its
 * replacement policy share their section's options; otherwise `other` is NULL. */
lp_status lp_module_check_options(const lp_module_choice *choice,
                                  const lp_module_instance *instance,
                                  const lp_module_instance *other, lp_error *err);
#endif
