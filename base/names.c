#include "base/names.h"
#include "base/text.h"
#include <string.h>

/* FNV-1a. */
static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

uint32_t lp_names_number(lp_names *names, const char *text)
{
    /* Strings whose hashes collide take successive keys. */
    for (uint64_t key = hash_text(text);; key++) {
        uint64_t *number_plus_one = lp_map_at(&names->numbers, key);
        if (!*number_plus_one) {
            LP_PUSH(names->texts, lp_strdup(text));
            *number_plus_one = names->texts.count;
        }
        uint32_t number = (uint32_t)(*number_plus_one - 1);
        if (strcmp(names->texts.items[number], text) == 0) return number;
    }
}

int64_t lp_names_find(const lp_names *names, const char *text)
{
    for (uint64_t key = hash_text(text);; key++) {
        const uint64_t *number_plus_one = lp_map_find(&names->numbers, key);
        if (!number_plus_one) return -1;
        int64_t number = (int64_t)*number_plus_one - 1;
        if (strcmp(names->texts.items[number], text) == 0) return number;
    }
}

const char *lp_names_intern(lp_names *names, const char *text)
{
    if (!text) return NULL;
    uint32_t number = lp_names_number(names, text);
    return names->texts.items[number];
}

const char *lp_names_printf(lp_names *names, const char *format, ...)
{
    lp_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lp_text_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *interned = lp_names_intern(names, lp_text_string(&text));
    lp_text_free(&text);
    return interned;
}

void lp_names_add_all(lp_names *names, const lp_names *others)
{
    for (size_t i = 0; i < others->texts.count; i++) lp_names_number(names, others->texts.items[i]);
}

void lp_names_free(lp_names *names)
{
    for (size_t i = 0; i < names->texts.count; i++) free(names->texts.items[i]);
    free(names->texts.items);
    lp_map_free(&names->numbers);
    *names = (lp_names){0};
}
