#include "scenarios/shipped.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"
#include <unistd.h>

extern const lp_embedded lp_machine_files[], lp_scenario_files[], lp_study_files[];

static const struct {
    const lp_embedded *files;
    const char *noun;
} kinds[] = {
    [LP_SHIPPED_MACHINES] = {lp_machine_files, "machine"},
    [LP_SHIPPED_SCENARIOS] = {lp_scenario_files, "scenario set"},
    [LP_SHIPPED_STUDIES] = {lp_study_files, "study"},
};

lp_ini_list lp_shipped_names(lp_shipped_kind kind)
{
    lp_ini_list names = {0};
    for (const lp_embedded *file = kinds[kind].files; file->name; file++)
        LP_PUSH(names, lp_format("%.*s", (int)strcspn(file->name, "."), file->name));
    return names;
}

static const lp_embedded *find(lp_shipped_kind kind, const char *name)
{
    char *file_name = lp_format("%s.ini", name);
    const lp_embedded *file = kinds[kind].files;
    while (file->name && !lp_same_name(file->name, file_name)) file++;
    free(file_name);
    return file->name ? file : NULL;
}

const char *lp_shipped_text(lp_shipped_kind kind, const char *name)
{
    const lp_embedded *file = find(kind, name);
    return file ? file->text : NULL;
}

static lp_status fail_unknown(lp_shipped_kind kind, const char *name, lp_error *err)
{
    lp_ini_list names = lp_shipped_names(kind);
    lp_suggestion nearest = {.wanted = name};
    for (size_t i = 0; i < names.count; i++) lp_suggest(&nearest, names.items[i]);
    lp_text all = {0};
    lp_text_add_choices(&all, (const char *const *)names.items, names.count);
    const char *noun = kinds[kind].noun;
    if (!*name)
        lp_fail(err, LP_BAD_INPUT, "the name of the %s is empty; use an INI file or one of %s",
                noun, all.bytes);
    else if (lp_suggestion_is_close(&nearest))
        lp_fail(err, LP_BAD_INPUT, "no file or shipped %s is named %s; did you mean %s?", noun,
                name, nearest.name);
    else
        lp_fail(err, LP_BAD_INPUT,
                "no file or shipped %s is named %s; use an INI file or one of %s", noun, name,
                all.bytes);
    lp_text_free(&all);
    lp_ini_list_free(&names);
    return LP_BAD_INPUT;
}

char *lp_shipped_locate(lp_shipped_kind kind, const char *name, const char *named_in)
{
    if (!named_in || !*name || find(kind, name)) return lp_strdup(name);
    char *beside = lp_path_beside(named_in, name);
    if (access(beside, F_OK) == 0) return beside;
    free(beside);
    return lp_strdup(name);
}

lp_status lp_shipped_open(lp_shipped_kind kind, const char *name, const char *named_in,
                          lp_ini **out, lp_error *err)
{
    const lp_embedded *file = find(kind, name);
    if (file) return lp_ini_parse(file->name, file->text, strlen(file->text), out, err);

    char *path = lp_shipped_locate(kind, name, named_in);
    bool is_unknown = !strchr(name, '/') && strcmp(name, "-") != 0 && access(path, F_OK) != 0;
    lp_status status = is_unknown ? fail_unknown(kind, name, err) : lp_ini_load(path, out, err);
    free(path);
    return status;
}
