#include "scenarios/keys.h"
#include "base/alloc.h"
#include "base/ini.h"
#include "base/number.h"
#include "base/text.h"
#include "scenarios/ports.h"
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { KIB = 1024 };

#define AS_ROW(section, key, type, ...) \
    {#section "." #key, LP_KEY_##type, __VA_ARGS__, offsetof(lp_machine, section##_##key), 0},
#define AS_CLASS_ROW(section, field, type, unit, min, max, enumerator, name, help) \
    {section "." name, type, unit, min, max, "", help, offsetof(lp_machine, field[enumerator]), \
     enumerator},
#define AS_LATENCY(enumerator, name, help) \
    AS_CLASS_ROW("latency", latency, LP_KEY_LATENCY, "cycles", "0", "10000", LP_OP_##enumerator, \
                 #name, help)
#define AS_PORTS(enumerator, name, help) \
    AS_CLASS_ROW("ports", ports, LP_KEY_PORTS, "", "", "", LP_OP_##enumerator, #name, help)
#define AS_UNITS(enumerator, name, help) \
    AS_CLASS_ROW("units", ports, LP_KEY_UNITS, "ports", "1", "24", LP_OP_##enumerator, #name, help)
#define AS_KERNEL(key, enumerator, initial, help) \
    {"kernel." #key, \
     LP_KEY_COUNT, \
     "cycles", \
     "0", \
     "10000", \
     initial, \
     help, \
     offsetof(lp_machine, latency[LP_OP_##enumerator]), \
     0},
_Static_assert(LP_MAX_PORTS == 24, "the range of units.CLASS names the limit");

/* clang-format off */
static const lp_key keys[] = {
    {"core.base", LP_KEY_BASE, "", "", "", "", "the machine that this one starts from", 0, 0},
    {"core.width", LP_KEY_WIDTH, "slots", "1", "128", "",
     "sets the fetch, dispatch, issue and commit widths together",
     offsetof(lp_machine, core_dispatch_width), 0},
    {"core.scaled_width", LP_KEY_SCALED_WIDTH, "slots", "1", "128", "",
     "sets the dispatch width, and scales the fetch, issue and commit widths in proportion",
     offsetof(lp_machine, core_dispatch_width), 0},
    LP_CORE_PARAMETERS(AS_ROW)
    LP_OP_CLASSES(AS_LATENCY)
    LP_OP_CLASSES(AS_PORTS)
    LP_OP_CLASSES(AS_UNITS)
    LP_X86_PARAMETERS(AS_ROW)
    LP_BRANCH_PARAMETERS(AS_ROW)
    LP_MEMORY_PARAMETERS(AS_ROW)
    LP_KERNEL_PARAMETERS(AS_KERNEL)
    LP_EDIT_PARAMETERS(AS_ROW)
};
/* clang-format on */

/* A nop does not issue, a load's latency is l1d.latency, and the kernel has a section. */
static bool is_meaningless(const lp_key *key)
{
    if (key->type == LP_KEY_LATENCY && key->op_class == LP_OP_LOAD) return true;
    bool of_class =
        key->type == LP_KEY_LATENCY || key->type == LP_KEY_PORTS || key->type == LP_KEY_UNITS;
    return of_class && (key->op_class == LP_OP_NOP || lp_is_kernel_class(key->op_class));
}

const lp_key *lp_key_next(const lp_key *key)
{
    for (key = key ? key + 1 : keys; key < keys + LP_COUNT_OF(keys); key++)
        if (!is_meaningless(key)) return key;
    return NULL;
}

const lp_key *lp_key_find(const char *name)
{
    for (const lp_key *key = NULL; (key = lp_key_next(key));)
        if (strcasecmp(key->name, name) == 0) return key;
    return NULL;
}

const char *lp_key_short_name(const lp_key *key)
{
    return strchr(key->name, '.') + 1;
}

bool lp_is_in_section(const char *name, const char *section)
{
    return lp_starts_with(name, section) && name[strlen(section)] == '.';
}

bool lp_key_is_whole(const lp_key *key)
{
    return key->type == LP_KEY_COUNT || key->type == LP_KEY_SIZE || key->type == LP_KEY_LATENCY ||
           key->type == LP_KEY_UNITS || key->type == LP_KEY_WIDTH ||
           key->type == LP_KEY_SCALED_WIDTH;
}

bool lp_key_is_numeric(const lp_key *key)
{
    return *key->min;
}

bool lp_key_is_cache_size(const lp_key *key)
{
    return lp_ends_with(key->name, ".size") && !lp_is_in_section(key->name, "branch");
}

bool lp_key_is_shorthand(const lp_key *key)
{
    return key->type == LP_KEY_BASE || key->type == LP_KEY_WIDTH ||
           key->type == LP_KEY_SCALED_WIDTH;
}

static bool parse_count_of(const lp_key *key, const char *text, double *out)
{
    const bool in_cycles = strcmp(key->unit, "cycles") == 0;
    const lp_unit own_unit[] = {{key->unit, 1}, {in_cycles ? "cycle" : NULL, 1}, {0}};
    uint64_t whole;
    if (key->type == LP_KEY_SIZE ? lp_parse_size(text, &whole) : lp_parse_count(text, &whole)) {
        *out = (double)whole;
        return true;
    }
    return !lp_number_doubt(text) && lp_parse_quantity(text, own_unit, out) && *out <= UINT32_MAX &&
           *out == (uint32_t)*out;
}

static bool parse_bandwidth(const char *text, double *out)
{
    static const lp_unit bandwidths[] = {{"", 1},
                                         {"GB/s", 1},
                                         {"GBps", 1},
                                         {"GB", 1},
                                         {"MB/s", 1e-3},
                                         {"TB/s", 1e3},
                                         {"GiB/s", 0x1p30 / 1e9},
                                         {0}};
    if (!lp_parse_quantity(text, bandwidths, out)) return false;
    /* Units ignore letter case, but a small b after a capital prefix means bits. */
    if (fnmatch("*[MGT]b[/p]s*", text, 0) == 0) *out /= CHAR_BIT;
    return true;
}

bool lp_key_parse_number(const lp_key *key, const char *text, double gigahertz, double *out)
{
    static const lp_unit rates[] = {{"", 1}, {"GHz", 1}, {"MHz", 1e-3}, {"Hz", 1e-9}, {0}};
    const lp_unit cycles[] = {
        {"cycles", 1 / gigahertz}, {"cycle", 1 / gigahertz}, {"c", 1 / gigahertz}, {0}};
    switch (key->type) {
    case LP_KEY_SHARE: return lp_parse_share(text, out);
    case LP_KEY_GIGAHERTZ: return lp_parse_quantity(text, rates, out);
    case LP_KEY_BANDWIDTH: return parse_bandwidth(text, out);
    case LP_KEY_NANOSECONDS:
        return lp_parse_nanoseconds(text, out) || lp_parse_quantity(text, cycles, out);
    default: return lp_key_is_whole(key) && parse_count_of(key, text, out);
    }
}

lp_value_text lp_key_number_text(const lp_key *key, double value)
{
    lp_value_text out;
    if (key->type == LP_KEY_SIZE)
        snprintf(out.text, sizeof out.text, "%s%s", lp_size_text((uint64_t)value).text,
                 lp_key_is_cache_size(key) && fmod(value, KIB) != 0 ? "B" : "");
    else if (key->type == LP_KEY_SHARE)
        snprintf(out.text, sizeof out.text, "%s%%", lp_real_text(100 * value).text);
    else
        snprintf(out.text, sizeof out.text, "%s%s", lp_real_text(value).text,
                 lp_key_is_whole(key) ? "" : key->unit);
    return out;
}

static const void *field_of(const lp_key *key, const lp_machine *machine)
{
    return (const char *)machine + key->offset;
}

double lp_key_number(const lp_key *key, const lp_machine *machine)
{
    const void *field = field_of(key, machine);
    if (key->type == LP_KEY_UNITS) return lp_port_count(*(const uint32_t *)field);
    if (key->type == LP_KEY_SIZE) return (double)*(const uint64_t *)field;
    return lp_key_is_whole(key) ? *(const uint32_t *)field : *(const double *)field;
}

void lp_key_range(const lp_key *key, double *min, double *max)
{
    *min = *max = 0;
    lp_key_parse_number(key, key->min, 1, min);
    lp_key_parse_number(key, key->max, 1, max);
}

bool lp_parse_multiple(const char *text, double *out)
{
    static const lp_unit times[] = {{"x", 1}, {"×", 1}, {0}};
    return lp_parse_quantity(text, times, out);
}

double lp_key_multiple(const lp_key *key, const lp_machine *machine, double multiple)
{
    double min, max, value = multiple * lp_key_number(key, machine);
    lp_key_range(key, &min, &max);
    /* 1.3 times a cache is no whole number of lines. Whole KiB divide into sets of 16 ways. */
    if (lp_key_is_cache_size(key) && fmod(round(value), LP_LINE_BYTES) != 0)
        value = fmax(round(value / KIB), 1) * KIB;
    return fmin(fmax(lp_key_is_whole(key) ? round(value) : value, min), max);
}

bool lp_key_limits_multiple(const lp_key *key, const lp_machine *machine, double multiple)
{
    double min, max, value = multiple * lp_key_number(key, machine);
    lp_key_range(key, &min, &max);
    if (lp_key_is_whole(key)) value = round(value);
    return value < min || value > max;
}

lp_value_text lp_key_text(const lp_key *key, const lp_machine *machine)
{
    if (lp_key_is_numeric(key)) return lp_key_number_text(key, lp_key_number(key, machine));
    const void *field = field_of(key, machine);
    lp_value_text out;
    if (key->type == LP_KEY_PORTS) {
        lp_ports_format(*(const uint32_t *)field, out.text, sizeof out.text);
    } else if (key->type == LP_KEY_CHOICE) {
        lp_ini_list words = lp_ini_split(key->unit, " ");
        snprintf(out.text, sizeof out.text, "%s", words.items[*(const uint32_t *)field]);
        lp_ini_list_free(&words);
    } else if (key->type == LP_KEY_SWITCH) {
        snprintf(out.text, sizeof out.text, "%s", *(const bool *)field ? "on" : "off");
    } else {
        snprintf(out.text, sizeof out.text, "%s",
                 key->type == LP_KEY_BASE ? machine->name : ((const lp_module *)field)->name);
    }
    return out;
}

static lp_value_text choices_text(const lp_key *key)
{
    lp_ini_list words = lp_ini_split(key->unit, " ");
    if (key->type == LP_KEY_MODULE) LP_PUSH(words, lp_strdup(LP_PLUGIN_PREFIX "FILE.so"));
    lp_text choices = {0};
    lp_text_add_choices(&choices, (const char *const *)words.items, words.count);
    lp_value_text out;
    snprintf(out.text, sizeof out.text, "%s", lp_text_string(&choices));
    lp_text_free(&choices);
    lp_ini_list_free(&words);
    return out;
}

lp_value_text lp_key_range_text(const lp_key *key)
{
    lp_value_text out;
    switch (key->type) {
    case LP_KEY_CHOICE:
    case LP_KEY_MODULE: return choices_text(key);
    case LP_KEY_SWITCH: return (lp_value_text){"on or off"};
    case LP_KEY_BASE: return (lp_value_text){"a shipped machine or FILE.ini"};
    case LP_KEY_PORTS:
        snprintf(out.text, sizeof out.text, "a list of ports from 0 to %d", LP_MAX_PORTS - 1);
        return out;
    default: {
        bool has_unit = *key->unit && key->type != LP_KEY_SIZE;
        snprintf(out.text, sizeof out.text, "%s to %s%s%s", key->min, key->max, has_unit ? " " : "",
                 has_unit ? key->unit : "");
        return out;
    }
    }
}
