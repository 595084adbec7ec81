/* costs/modules/settings.h: the settings that follow a built-in's name, as in
 * `ltage:history=4/640:loops=0`. */
#ifndef LP_COSTS_MODULES_SETTINGS_H
#define LP_COSTS_MODULES_SETTINGS_H
#include "longpole/plugin.h"

/* A setting that holds from `fewest` to `most` numbers, with `/` between them. */
typedef struct {
    const char *key;
    uint32_t min, max;
    uint32_t *values; /* They keep their defaults when it is not given. */
    uint32_t fewest, most;
    uint32_t *count; /* May be NULL. */
} lp_setting_form;

static inline lp_setting_form lp_one_number(const char *key, uint32_t min, uint32_t max,
                                            uint32_t *value)
{
    return (lp_setting_form){key, min, max, value, 1, 1, NULL};
}

/* False, with the reason in *err, at the first setting that is not of its form. */
bool lp_read_settings(const lp_plugin_setup *setup, const lp_setting_form *forms, size_t count,
                      lp_error *err);

/* How many times tables of `bits` must double, or halve if it is negative, to come nearest to
 * branch.size. */
int lp_doublings_to_fit(const lp_plugin_setup *setup, double bits);
#endif
