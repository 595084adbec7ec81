#include "tracer/host/components.h"
#include "base/embedded.h"
#include "base/function_name.h"
#include "base/text.h"
#include <unistd.h>

extern const lp_embedded lp_component_files[];

static lp_status add_section(const char *origin, const lp_ini_section *section,
                             lp_components *components, lp_error *err)
{
    if (!*section->kind && !section->entries.count) return LP_OK;
    if (strcmp(section->kind, "component") != 0 || !*section->name || !section->entries.count)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s:%d: expected [component NAME], then match = PATTERN, ...", origin,
                       section->line);
    for (size_t i = 0; i < section->entries.count; i++) {
        const lp_ini_entry *entry = &section->entries.items[i];
        if (strcmp(entry->key, "match") != 0)
            return lp_fail(err, LP_BAD_INPUT, "%s:%d: unknown key %s; a component has only match",
                           origin, entry->line, entry->key);
        LP_PUSH(*components,
                (lp_component){lp_strdup(section->name), lp_ini_split(entry->bare, ",")});
    }
    return LP_OK;
}

static lp_status fail_unknown_set(const char *name, lp_error *err)
{
    lp_text sets = {0};
    for (const lp_embedded *file = lp_component_files; file->name; file++)
        lp_text_printf(&sets, "%s%.*s", sets.length ? ", " : "", (int)strcspn(file->name, "."),
                       file->name);
    lp_fail(err, LP_BAD_INPUT, "%s is neither a file nor a shipped set of components (%s)", name,
            lp_text_string(&sets));
    lp_text_free(&sets);
    return LP_BAD_INPUT;
}

lp_status lp_components_load(const char *name_or_path, lp_components *components, lp_error *err)
{
    char *file_name = lp_format("%s.ini", name_or_path);
    const char *shipped = lp_embedded_text(lp_component_files, file_name);
    free(file_name);
    if (!shipped && access(name_or_path, F_OK) != 0) return fail_unknown_set(name_or_path, err);
    lp_ini *ini = NULL;
    lp_status status = shipped ? lp_ini_parse(name_or_path, shipped, strlen(shipped), &ini, err)
                               : lp_ini_load(name_or_path, &ini, err);
    for (size_t i = 0; status == LP_OK && i < ini->sections.count; i++)
        status = add_section(name_or_path, &ini->sections.items[i], components, err);
    if (status == LP_OK && !components->count)
        status = lp_fail(err, LP_BAD_INPUT, "%s has no [component NAME]", name_or_path);
    lp_ini_free(ini);
    return status;
}

void lp_components_free(lp_components *components)
{
    for (size_t i = 0; i < components->count; i++) {
        free(components->items[i].name);
        lp_ini_list_free(&components->items[i].patterns);
    }
    free(components->items);
    *components = (lp_components){0};
}

const char *lp_component_of(const lp_components *components, const char *function)
{
    for (size_t i = 0; i < components->count; i++) {
        const lp_component *component = &components->items[i];
        for (size_t k = 0; k < component->patterns.count; k++)
            if (lp_frame_matches(component->patterns.items[k], function)) return component->name;
    }
    return NULL;
}
