#include "scenarios/foreign/objects.h"
#include "base/suggest.h"
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

lp_foreign_object *lp_foreign_add(lp_foreign_objects *objects, const char *name)
{
    char *folded = lp_lower_case(lp_strdup(name));
    const uint32_t number = lp_names_number(&objects->names, folded);
    free(folded);
    if (number == objects->all.count) {
        LP_PUSH(objects->all, LP_NEW(lp_foreign_object));
        objects->all.items[number]->name = lp_names_intern(&objects->texts, name);
    }
    return objects->all.items[number];
}

void lp_foreign_set(lp_foreign_objects *objects, lp_foreign_object *object, const char *key,
                    const char *text, int line)
{
    const lp_foreign_value value = {lp_names_intern(&objects->texts, key),
                                    lp_names_intern(&objects->texts, text), line, false};
    LP_PUSH(object->values, value);
}

lp_foreign_object *lp_foreign_find(const lp_foreign_objects *objects, const char *name)
{
    char *folded = lp_lower_case(lp_strdup(name));
    const int64_t number = lp_names_find(&objects->names, folded);
    free(folded);
    return number < 0 ? NULL : objects->all.items[number];
}

void lp_foreign_objects_free(lp_foreign_objects *objects)
{
    for (size_t i = 0; i < objects->all.count; i++) {
        free(objects->all.items[i]->values.items);
        free(objects->all.items[i]);
    }
    free(objects->all.items);
    lp_names_free(&objects->names);
    lp_names_free(&objects->texts);
}

lp_foreign_value *lp_foreign_value_of(lp_foreign_object *object, const char *keys)
{
    lp_foreign_value *found = NULL;
    for (size_t length; object && *keys && !found; keys += length + (keys[length] == '|')) {
        length = strcspn(keys, "|");
        for (size_t i = 0; i < object->values.count; i++) {
            lp_foreign_value *value = &object->values.items[i];
            if (strncasecmp(value->key, keys, length) != 0 || value->key[length]) continue;
            value->used = true;
            found = value;
        }
    }
    return found;
}

const char *lp_foreign_text(lp_foreign_object *object, const char *keys)
{
    const lp_foreign_value *value = lp_foreign_value_of(object, keys);
    return value ? value->text : "";
}

bool lp_foreign_matches(const char *text, const char *pattern)
{
    /* An extended pattern can take time that grows as a power of the text's length. */
    enum { LONGEST_NAME = 256 };
    return strnlen(text, LONGEST_NAME) < LONGEST_NAME &&
           fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool lp_foreign_is(lp_foreign_object *object, const char *keys, const char *pattern)
{
    return lp_foreign_matches(lp_foreign_text(object, keys), pattern);
}
