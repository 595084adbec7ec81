#include "costs/modules/settings.h"
#include "base/error.h"
#include "base/ini.h"
#include "base/number.h"
#include <math.h>

static bool read_numbers(const char *text, const lp_setting_form *form)
{
    lp_ini_list words = lp_ini_split(text, "/");
    bool fits = words.count >= form->fewest && words.count <= form->most;
    for (size_t i = 0; fits && i < words.count; i++) {
        uint64_t number;
        fits =
            lp_parse_count(words.items[i], &number) && number >= form->min && number <= form->max;
        if (fits) form->values[i] = (uint32_t)number;
    }
    if (form->count) *form->count = (uint32_t)words.count;
    lp_ini_list_free(&words);
    return fits;
}

bool lp_read_settings(const lp_plugin_setup *setup, const lp_setting_form *forms, size_t count,
                      lp_error *err)
{
    for (const lp_setting_form *form = forms; form < forms + count; form++) {
        const char *text = lp_plugin_text(setup, form->key);
        if (!text || read_numbers(text, form)) continue;
        if (form->most == 1)
            lp_fail(err, LP_BAD_INPUT, "%s takes a whole number from %u to %u", form->key,
                    form->min, form->max);
        else
            lp_fail(err, LP_BAD_INPUT,
                    "%s takes %s%u whole numbers from %u to %u, with / between them", form->key,
                    form->fewest < form->most ? "up to " : "", form->most, form->min, form->max);
        return false;
    }
    return true;
}

int lp_doublings_to_fit(const lp_plugin_setup *setup, double bits)
{
    return (int)lround(log2(8 * (double)setup->size_bytes / bits));
}
