#include "engine/data/json.h"
#include "base/text.h"
#include <math.h>

json_t *lp_json_text(const char *text)
{
    if (!text) return json_null();
    lp_text valid = {0};
    lp_text_add_utf8(&valid, text);
    json_t *value = json_string_nocheck(lp_text_string(&valid));
    lp_text_free(&valid);
    return value;
}

json_t *lp_json_real(double real)
{
    return isfinite(real) ? json_real(real) : json_null();
}

json_t *lp_json_names(const lp_names *names)
{
    json_t *array = json_array();
    for (size_t i = 0; i < names->texts.count; i++)
        json_array_append_new(array, lp_json_text(names->texts.items[i]));
    return array;
}

json_t *lp_json_reals(const double *reals, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(array, lp_json_real(reals[i]));
    return array;
}

json_t *lp_json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *lp_json_count_if(bool known, uint64_t count)
{
    return known ? lp_json_count(count) : json_null();
}

void lp_json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, lp_json_count(count));
}

void lp_json_set_ending(json_t *object, const lp_run_ending *ending)
{
    json_object_update_new(
        object, json_pack("{so ss? sb so}", "exit_status",
                          ending->exited ? json_integer(ending->exit_status) : json_null(),
                          "ending", lp_ending_name(ending), "ran_on", ending->ran_on, "repeatable",
                          ending->is_live ? json_boolean(ending->repeatable) : json_null()));
}
