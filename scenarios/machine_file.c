/* Machines in layers: the table's values, a base, a file, and then further keys. */
#include "base/file.h"
#include "base/ini.h"
#include "base/suggest.h"
#include "scenarios/advice.h"
#include "scenarios/edits.h"
#include "scenarios/foreign/foreign.h"
#include "scenarios/keys.h"
#include "scenarios/ports.h"
#include "scenarios/shipped.h"
#include <string.h>
#include <unistd.h>

enum { MAX_BASES = 16 };

/* The order in which one layer's keys are set, so that the specific overrides the general. */
typedef enum {
    TURN_BASE,
    TURN_GENERAL,
    TURN_SPECIFIC,
    TURN_UNITS,
    TURN_MEMBER_UNITS,
    TURN_COUNT
} turn;

static lp_status load(const char *name, const char *named_in, int depth, const lp_foreign_use *use,
                      lp_machine *out, lp_error *err);

static turn turn_of(const char *name)
{
    const lp_key *key = lp_key_find(name);
    if (!key) return strcasecmp(name, "base") == 0 ? TURN_BASE : TURN_GENERAL;
    bool heads_family = lp_class_family(key->op_class) == key->op_class;
    switch (key->type) {
    case LP_KEY_BASE: return TURN_BASE;
    case LP_KEY_WIDTH:
    case LP_KEY_SCALED_WIDTH:
    case LP_KEY_SIZE:
    case LP_KEY_GIGAHERTZ: return TURN_GENERAL;
    case LP_KEY_LATENCY: return heads_family ? TURN_GENERAL : TURN_SPECIFIC;
    case LP_KEY_UNITS: return heads_family ? TURN_UNITS : TURN_MEMBER_UNITS;
    default: return TURN_SPECIFIC;
    }
}

lp_assignment lp_entry_assignment(const char *origin, const char *key, const lp_ini_entry *entry)
{
    bool is_text = turn_of(key) == TURN_BASE || lp_is_selector_key(key) ||
                   lp_machine_is_plugin_key(key) || strcasestr(entry->value, LP_PLUGIN_PREFIX);
    return (lp_assignment){.key = key,
                           .value = is_text ? entry->value : entry->bare,
                           .origin = origin,
                           .line = entry->line};
}

lp_status lp_assignment_fail(const lp_assignment *assignment, lp_status status, lp_error *err)
{
    if (!assignment->origin) return status;
    if (!assignment->line) return lp_fail_at(err, status, "%s", assignment->origin);
    return lp_fail_at(err, status, "%s:%d", assignment->origin, assignment->line);
}

/* A plug-in that a file names is looked for beside that file first. */
static char *value_with_path(const lp_assignment *assignment)
{
    char *value = lp_ini_unquote(assignment->value);
    if (!assignment->line || !lp_plugin_path(value)) {
        free(value);
        return lp_strdup(assignment->value);
    }
    char *beside = lp_path_beside(assignment->origin, lp_plugin_path(value));
    if (access(beside, F_OK) == 0) {
        free(value);
        value = lp_format(LP_PLUGIN_PREFIX "%s", beside);
    }
    free(beside);
    return value;
}

static lp_status check_leave(const lp_machine *machine, const lp_assignment *assignment,
                             lp_error *err)
{
    if (!assignment->origin || assignment->by_caller || machine->allows_plugins) return LP_OK;
    char *value = lp_ini_unquote(assignment->value);
    lp_status status = LP_OK;
    if (lp_plugin_path(value))
        status = lp_fail(err, LP_BAD_INPUT,
                         "%s would run the code in %s; if you trust it, add --allow-plugins",
                         assignment->key, lp_plugin_path(value));
    free(value);
    return status;
}

static lp_status assign(lp_machine *machine, const lp_assignment *assignment, turn now, int depth,
                        const lp_foreign_use *use, lp_error *err)
{
    char *value =
        now == TURN_BASE ? lp_ini_unquote(assignment->value) : value_with_path(assignment);
    const char *file = assignment->line ? assignment->origin : NULL;
    lp_status status = check_leave(machine, assignment, err);
    if (status == LP_OK)
        status = now == TURN_BASE ? load(value, file, depth + 1, use, machine, err)
                                  : lp_machine_set(machine, assignment->key, value, err);
    free(value);
    /* In a circle of bases, naming every step would push the cause out of the message. */
    bool is_deep_base = now == TURN_BASE && depth > 1;
    return status == LP_OK || is_deep_base ? status : lp_assignment_fail(assignment, status, err);
}

/* A failed check names the keys at fault, so the last of them to be set gives the line. */
static lp_status check(const lp_machine *machine, const lp_assignment *assignments, size_t count,
                       lp_error *err)
{
    lp_status status = lp_machine_check(machine, err);
    for (size_t i = count; status != LP_OK && i-- > 0;)
        if (strcasestr(err->message, assignments[i].key))
            return lp_assignment_fail(&assignments[i], status, err);
    return status;
}

static lp_status apply(lp_machine *machine, const lp_assignment *assignments, size_t count,
                       int depth, lp_names *unmapped, lp_error *err)
{
    const lp_foreign_use use = {unmapped, assignments, count};
    turn *turns = LP_NEW_ARRAY(turn, count);
    for (size_t i = 0; i < count; i++) turns[i] = turn_of(assignments[i].key);
    /* A base replaces the whole machine, so only the last counts. To load them all would take time
     * exponential in their depth. */
    size_t last_base = count;
    for (size_t i = 0; i < count; i++)
        if (turns[i] == TURN_BASE) last_base = i;
    lp_status status = last_base < count
                           ? assign(machine, &assignments[last_base], TURN_BASE, depth, &use, err)
                           : LP_OK;
    const lp_machine before = *machine;
    for (turn now = TURN_GENERAL; now < TURN_COUNT; now++)
        for (size_t i = 0; status == LP_OK && i < count; i++)
            if (turns[i] == now) status = assign(machine, &assignments[i], now, depth, &use, err);
    for (size_t i = 0; status == LP_OK && unmapped && i < count; i++)
        lp_advise_on_width(&assignments[i], &before, machine, unmapped);
    free(turns);
    return status == LP_OK ? check(machine, assignments, count, err) : status;
}

lp_status lp_machine_apply(lp_machine *machine, const lp_assignment *assignments, size_t count,
                           lp_names *notes, lp_error *err)
{
    return apply(machine, assignments, count, 0, notes, err);
}

static lp_status check_section(const lp_ini *ini, const lp_ini_section *section, lp_error *err)
{
    if (strcmp(section->kind, "scenario") == 0 || strcmp(section->kind, "sweep") == 0)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s:%d: [%s] belongs in a scenario file, which is given with -s",
                       ini->origin, section->line, section->kind);
    if (*section->name)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s:%d: a machine's section has a one-word name, not [%.40s %.40s]",
                       ini->origin, section->line, section->kind, section->name);
    return LP_OK;
}

/* A key may repeat its section, as when it is copied from a scenario: [core] core.rob = 64. */
static char *full_key(const char *section, const char *key)
{
    bool is_full = !*section || lp_is_in_section(key, section);
    return is_full ? lp_strdup(key) : lp_format("%s.%s", section, key);
}

/* Whether Longpole wrote it, with every key. Nobody types the last of them into a machine. */
static bool is_written_whole(const lp_ini *ini)
{
    bool has_seed = false, has_last = false;
    for (const lp_ini_section *section = ini->sections.items;
         section < ini->sections.items + ini->sections.count; section++) {
        has_seed |= strcmp(section->kind, "model") == 0 && lp_ini_find(section, "seed");
        has_last |= strcmp(section->kind, "value_predict") == 0 && lp_ini_find(section, "entries");
    }
    return has_seed && has_last;
}

static lp_status set_initial_values(lp_machine *machine, lp_error *err)
{
    bool allows_plugins = machine->allows_plugins;
    memset(machine, 0, sizeof *machine);
    machine->allows_plugins = allows_plugins;
    lp_status status = LP_OK;
    for (const lp_key *key = NULL; status == LP_OK && (key = lp_key_next(key));)
        if (*key->initial) status = lp_machine_set(machine, key->name, key->initial, err);
    return status;
}

/* Any file may have been edited, but the text in a recording is as Longpole wrote it. */
static lp_status apply_file(const lp_ini *ini, bool is_typed, int depth, lp_names *unmapped,
                            lp_machine *machine, lp_error *err)
{
    LP_ARRAY(lp_assignment) assignments = {0};
    lp_ini_list keys = {0};
    lp_status status = LP_OK;
    for (size_t s = 0; status == LP_OK && s < ini->sections.count; s++) {
        const lp_ini_section *section = &ini->sections.items[s];
        status = check_section(ini, section, err);
        for (size_t e = 0; e < section->entries.count; e++) {
            const lp_ini_entry *entry = &section->entries.items[e];
            char *key = full_key(section->kind, entry->key);
            LP_PUSH(keys, key);
            LP_PUSH(assignments, lp_entry_assignment(ini->origin, key, entry));
        }
    }
    /* A complete machine has none of the mechanisms that came after it was written. */
    if (status == LP_OK && is_written_whole(ini)) status = set_initial_values(machine, err);
    for (size_t i = 0; status == LP_OK && is_typed && i < assignments.count; i++)
        if (assignments.items[i].line) status = lp_check_meaning(&assignments.items[i], err);
    if (status == LP_OK && !assignments.count)
        status =
            lp_fail(err, LP_BAD_INPUT,
                    "%s sets no key; for the default machine, write base = " LP_DEFAULT_MACHINE,
                    ini->origin);
    if (status == LP_OK)
        status = apply(machine, assignments.items, assignments.count, depth, unmapped, err);
    free(assignments.items);
    lp_ini_list_free(&keys);
    return status;
}

static void name_after_file(lp_machine *machine, const char *path)
{
    const char *name = lp_path_name(path);
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - name) : strlen(name);
    memset(machine->name, 0, sizeof machine->name);
    memcpy(machine->name, name, LP_MIN(length, sizeof machine->name - 1));
}

/* A file that is there may be another simulator's. */
static lp_status open_machine(const char *name, const char *named_in, const lp_foreign_use *use,
                              lp_ini **out, lp_error *err)
{
    char *path = lp_shipped_locate(LP_SHIPPED_MACHINES, name, named_in);
    const bool is_file = !lp_shipped_text(LP_SHIPPED_MACHINES, name) &&
                         (strcmp(path, "-") == 0 || access(path, F_OK) == 0);
    lp_status status = is_file ? lp_machine_file_read(path, use, out, err)
                               : lp_shipped_open(LP_SHIPPED_MACHINES, name, named_in, out, err);
    free(path);
    return status;
}

/* Replaces all of *out but its leave to load plug-ins. */
static lp_status load(const char *name, const char *named_in, int depth, const lp_foreign_use *use,
                      lp_machine *out, lp_error *err)
{
    if (depth > MAX_BASES)
        return lp_fail(err, LP_BAD_INPUT,
                       "base = %s leads round in a circle, or through more than %d files", name,
                       MAX_BASES);
    lp_ini *ini = NULL;
    lp_machine machine = {0};
    lp_status status = open_machine(name, named_in, use, &ini, err);
    if (status == LP_OK)
        status = lp_same_name(name, LP_DEFAULT_MACHINE)
                     ? set_initial_values(&machine, err)
                     : load(LP_DEFAULT_MACHINE, NULL, 0, use, &machine, err);
    machine.allows_plugins = out->allows_plugins;
    if (status == LP_OK) status = apply_file(ini, true, depth, use->unmapped, &machine, err);
    if (status == LP_OK) {
        name_after_file(&machine, ini->origin);
        memcpy(out, &machine, sizeof machine);
    }
    lp_ini_free(ini);
    return status;
}

lp_status lp_machine_load(const char *name_or_path, lp_machine *out, lp_error *err)
{
    return lp_machine_convert(name_or_path, false, NULL, out, err);
}

lp_status lp_machine_convert(const char *name_or_path, bool allow_plugins, lp_names *notes,
                             lp_machine *out, lp_error *err)
{
    const lp_foreign_use use = {.unmapped = notes};
    out->allows_plugins = allow_plugins;
    return load(name_or_path ? name_or_path : LP_DEFAULT_MACHINE, NULL, 0, &use, out, err);
}

lp_status lp_machine_parse(const char *name, const char *text, bool allow_plugins, lp_machine *out,
                           lp_error *err)
{
    return lp_machine_convert_text(name, text, allow_plugins, NULL, out, err);
}

lp_status lp_machine_convert_text(const char *name, const char *text, bool allow_plugins,
                                  lp_names *notes, lp_machine *out, lp_error *err)
{
    const lp_foreign_use use = {.unmapped = notes};
    lp_ini *ini = NULL;
    lp_status status = lp_machine_convert(NULL, allow_plugins, NULL, out, err);
    if (status == LP_OK) status = lp_machine_text_read(name, text, strlen(text), &use, &ini, err);
    if (status == LP_OK) status = apply_file(ini, false, 0, notes, out, err);
    name_after_file(out, name);
    lp_ini_free(ini);
    return status;
}
