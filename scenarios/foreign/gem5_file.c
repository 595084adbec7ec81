/* gem5's config.ini and config.json (its src/python/m5/SimObject.py), and the ways from one of
 * their objects to another. */
#include "base/number.h"
#include "base/text.h"
#include "scenarios/foreign/gem5.h"
#include <jansson.h>
#include <string.h>

static bool is_json(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '{';
}

bool lp_gem5_recognize(const char *text)
{
    if (is_json(text))
        return strstr(text, "\"Root\"") || strstr(text, "\"cxx_class\"") ||
               strstr(text, "\"sim_quantum\"");
    return strstr(text, "eventq_index") || (strcasestr(text, "[root]") && strstr(text, "Root"));
}

/* The INI reader gives names in lower case, so their spelling is taken from their lines. */
typedef struct {
    const char *text;
    int line;
} speller;

static char *spelling(speller *at, int line, const char *name)
{
    for (; at->line < line && strchr(at->text, '\n'); at->line++)
        at->text = strchr(at->text, '\n') + 1;
    const char *written = at->text + strspn(at->text, " \t[");
    const size_t length = strlen(name);
    return lp_format("%.*s", (int)length, strncasecmp(written, name, length) == 0 ? written : name);
}

static void read_ini(lp_conversion *to, const char *text, size_t size)
{
    lp_ini *ini = NULL;
    if ((to->status = lp_ini_parse(to->origin, text, size, &ini, to->err)) != LP_OK) return;
    speller at = {text, 1};
    for (size_t s = 0; s < ini->sections.count; s++) {
        const lp_ini_section *section = &ini->sections.items[s];
        if (!*section->kind) continue;
        char *name = spelling(&at, section->line, section->kind);
        lp_foreign_object *object = lp_foreign_add(&to->objects, name);
        free(name);
        for (size_t e = 0; e < section->entries.count; e++) {
            const lp_ini_entry *entry = &section->entries.items[e];
            char *key = spelling(&at, entry->line, entry->key);
            lp_foreign_set(&to->objects, object, key, entry->bare, entry->line);
            free(key);
        }
    }
    lp_ini_free(ini);
}

static void add_json_object(lp_conversion *to, json_t *from, const char *path);

/* Adds a value as config.ini would have it, and the objects that are nested in it. */
static void add_json_value(lp_conversion *to, json_t *value, lp_text *text)
{
    const char *path = json_string_value(json_object_get(value, "path"));
    size_t index;
    json_t *item;
    if (path) {
        lp_text_add(text, path);
        add_json_object(to, value, path);
    } else if (json_is_object(value)) {
        add_json_value(to, json_object_get(value, "peer"), text);
    } else if (json_is_array(value)) {
        json_array_foreach(value, index, item)
        {
            if (index) lp_text_add(text, " ");
            add_json_value(to, item, text);
        }
    } else if (json_is_number(value)) {
        lp_text_add(text, lp_real_text(json_number_value(value)).text);
    } else if (json_is_boolean(value)) {
        lp_text_add(text, json_is_true(value) ? "true" : "false");
    } else {
        lp_text_add(text, json_is_string(value) ? json_string_value(value) : "Null");
    }
}

static void add_json_object(lp_conversion *to, json_t *from, const char *path)
{
    lp_foreign_object *object = lp_foreign_add(&to->objects, path);
    const char *key;
    json_t *value;
    json_object_foreach(from, key, value)
    {
        lp_text text = {0};
        add_json_value(to, value, &text);
        lp_foreign_set(&to->objects, object, key, lp_text_string(&text), 0);
        lp_text_free(&text);
    }
}

static void read_json(lp_conversion *to, const char *text, size_t size)
{
    json_error_t error;
    /* Masks and the ends of address ranges fill all 64 bits. */
    json_t *root = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, &error);
    if (root)
        add_json_object(to, root, "root");
    else
        lp_foreign_fail(to, error.line, "this is not valid JSON: %s", error.text);
    json_decref(root);
}

/* In config.json every child is a value of its parent, and in config.ini only one that is a
 * parameter. A file that someone has cut down may lack the parent. */
static void adopt_children(lp_foreign_objects *objects)
{
    for (size_t i = 0, count = objects->all.count; i < count; i++) {
        const char *name = objects->all.items[i]->name, *dot = strrchr(name, '.');
        if (!dot) continue;
        char *start = lp_format("%.*s", (int)(dot - name), name);
        lp_foreign_object *parent = lp_foreign_add(objects, start);
        if (!lp_foreign_value_of(parent, dot + 1))
            lp_foreign_set(objects, parent, dot + 1, name, 0);
        lp_foreign_value_of(parent, dot + 1); /* A child is no setting, to be listed as unmapped. */
        free(start);
    }
}

void lp_gem5_read(lp_conversion *to, const char *text, size_t size)
{
    (is_json(text) ? read_json : read_ini)(to, text, size);
    adopt_children(&to->objects);
}

static lp_foreign_object *find_start(const lp_gem5 *self, const char *name, size_t length)
{
    char *start = lp_format("%.*s", (int)length, name);
    lp_foreign_object *object = lp_foreign_find(&self->to->objects, start);
    free(start);
    return object;
}

lp_foreign_object *lp_gem5_child(const lp_gem5 *self, lp_foreign_object *object, const char *keys)
{
    const char *names = lp_foreign_text(object, keys);
    return find_start(self, names, strcspn(names, " "));
}

lp_foreign_object *lp_gem5_owner(const lp_gem5 *self, const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? find_start(self, name, (size_t)(dot - name)) : NULL;
}

lp_gem5_list lp_gem5_children(const lp_gem5 *self, lp_foreign_object *object, const char *keys)
{
    lp_ini_list names = lp_ini_split(lp_foreign_text(object, keys), " ");
    lp_gem5_list list = {0};
    for (size_t i = 0; i < names.count; i++) {
        lp_foreign_object *child = lp_foreign_find(&self->to->objects, names.items[i]);
        if (child) LP_PUSH(list, child);
    }
    lp_ini_list_free(&names);
    return list;
}

bool lp_gem5_is(lp_foreign_object *object, const char *pattern)
{
    return lp_foreign_is(object, "type", pattern);
}

bool lp_gem5_is_local(const lp_gem5 *self, const lp_foreign_object *object)
{
    const size_t length = strcspn(self->cpu->name, ".");
    return !self->cpu->name[length] || strncasecmp(object->name, self->cpu->name, length + 1) == 0;
}

double lp_gem5_period(const lp_gem5 *self, lp_foreign_object *object)
{
    enum { DEEPEST_DOMAIN = 8 };
    double divider = 1;
    /* Until 2013 an object had its clock to itself. A domain may have several, the first in use. */
    for (int depth = 0; object && depth < DEEPEST_DOMAIN; depth++) {
        const unsigned long long ticks = strtoull(lp_foreign_text(object, "clock"), NULL, 10);
        if (ticks) return divider * (double)ticks;
        divider *= lp_foreign_number(self->to, object, "clk_divider", 1);
        object = lp_gem5_child(self, object, "clk_domain");
    }
    return self->cpu_period;
}

double lp_gem5_time(const lp_gem5 *self, lp_foreign_object *object, const char *keys,
                    double usual_cycles)
{
    return lp_gem5_period(self, object) * lp_foreign_number(self->to, object, keys, usual_cycles);
}
