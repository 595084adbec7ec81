/* Setting one key of a machine, and checking the whole. */
#include "scenarios/machine.h"
#include "base/ini.h"
#include "base/number.h"
#include "base/suggest.h"
#include "scenarios/form_keys.h"
#include "scenarios/ports.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PLUGIN_INFIX ".plugin."

typedef struct {
    const char *name;
    size_t size_offset, ways_offset;
} cache_keys;

#define OFFSETS(cache) offsetof(lp_machine, cache##_size), offsetof(lp_machine, cache##_ways)
static const cache_keys caches[] = {
    {"l1i", OFFSETS(l1i)}, {"l1d", OFFSETS(l1d)}, {"l2", OFFSETS(l2)}, {"llc", OFFSETS(llc)}};

static void *field_at(lp_machine *machine, size_t offset)
{
    return (char *)machine + offset;
}

static lp_status fail_value(const lp_key *key, const char *value, const char *fault, lp_error *err)
{
    if (!*value)
        return lp_fail(err, LP_BAD_INPUT, "%s has no value; use %s", key->name,
                       lp_key_range_text(key).text);
    return lp_fail(err, LP_BAD_INPUT, "%s = %.80s is %s; use %s", key->name, value, fault,
                   lp_key_range_text(key).text);
}

/* The associativity nearest to `ways` that makes whole sets; of two, the higher. */
static uint32_t fitting_ways(uint64_t size_bytes, uint32_t ways)
{
    uint64_t lines = size_bytes / LP_LINE_BYTES;
    for (uint32_t step = 0; step < ways; step++) {
        if (lines % (ways + step) == 0) return ways + step;
        if (lines % (ways - step) == 0) return ways - step;
    }
    return 1;
}

static void set_size(lp_machine *machine, const lp_key *key, uint64_t size_bytes)
{
    *(uint64_t *)field_at(machine, key->offset) = size_bytes;
    for (size_t i = 0; i < LP_COUNT_OF(caches); i++) {
        uint32_t *ways = field_at(machine, caches[i].ways_offset);
        if (caches[i].size_offset != key->offset || !*ways || size_bytes % LP_LINE_BYTES) continue;
        uint32_t fitting = fitting_ways(size_bytes, *ways);
        /* A much lower associativity would be another cache, so the check explains instead. */
        bool has_few_lines = size_bytes / LP_LINE_BYTES < *ways;
        if (2 * fitting >= *ways || has_few_lines) *ways = fitting;
    }
}

/* A divider stays as pipelined as it was. */
static void scale_interval(uint32_t *interval, uint32_t latency_before, uint32_t latency)
{
    if (!*interval || !latency_before) return;
    uint32_t scaled = (*interval * latency + latency_before / 2) / latency_before;
    *interval = LP_MIN(LP_MAX(scaled, 1), latency);
}

static void set_latency(lp_machine *machine, lp_op_class op_class, uint32_t latency)
{
    uint32_t before = machine->latency[op_class];
    if (op_class == LP_OP_INT_DIV) scale_interval(&machine->interval_int_div, before, latency);
    if (op_class == LP_OP_FP_DIV) scale_interval(&machine->interval_fp_div, before, latency);
    for (lp_op_class member = 0; member < LP_OP_CLASS_COUNT; member++) {
        if (lp_class_family(member) != op_class) continue;
        uint32_t raised = machine->latency[member] + latency;
        uint32_t least = latency && machine->latency[member];
        machine->latency[member] = raised > before ? raised - before : least;
    }
    machine->latency[op_class] = latency;
}

/* A front end that has no limit of its decoders or blocks gets none. */
static void scale_widths(lp_machine *machine, double multiple)
{
    enum { STAGES = 4 };
    static const char *const widths[] = {
        "core.fetch_width",  "core.dispatch_width", "core.issue_width",    "core.commit_width",
        "core.decode_width", "core.fetch_blocks",   "core.writeback_width"};
    for (size_t i = 0; i < LP_COUNT_OF(widths); i++) {
        const lp_key *key = lp_key_find(widths[i]);
        uint32_t *width = field_at(machine, key->offset);
        if (i < STAGES || *width < LP_ANY_WIDTH)
            *width = (uint32_t)lp_key_multiple(key, machine, multiple);
    }
}

static lp_status fail_number(const lp_key *key, const char *text, lp_error *err)
{
    double fraction;
    if (lp_number_doubt(text))
        return lp_fail(err, LP_BAD_INPUT, "%s = %.80s is ambiguous; %s", key->name, text,
                       lp_number_doubt(text));
    if (lp_key_is_whole(key) && lp_parse_real(text, &fraction))
        return fail_value(key, text, fraction > UINT32_MAX ? "out of range" : "not a whole number",
                          err);
    if (strstr(text, "..") || strstr(text, ", "))
        return lp_fail(
            err, LP_BAD_INPUT,
            "%s = %.80s gives several values, which only a [sweep] of a scenario file takes",
            key->name, text);
    if (!*text) return fail_value(key, text, "", err);
    return lp_fail(err, LP_BAD_INPUT,
                   "%s = %.80s is not understood; use %s, or a multiple such as 2x", key->name,
                   text, lp_key_range_text(key).text);
}

static lp_status set_number(lp_machine *machine, const lp_key *key, const char *text, lp_error *err)
{
    double value, min, max;
    bool negative = text[0] == '-';
    if (lp_parse_multiple(text, &value)) {
        if (value > 1 && lp_key_limits_multiple(key, machine, value))
            return fail_value(key, text, "out of range", err);
        value = lp_key_multiple(key, machine, value);
    } else if (!lp_key_parse_number(key, text + negative, machine->core_frequency, &value)) {
        return fail_number(key, text, err);
    }
    lp_key_range(key, &min, &max);
    if (negative || value < min || value > max) return fail_value(key, text, "out of range", err);

    switch (key->type) {
    case LP_KEY_COUNT: *(uint32_t *)field_at(machine, key->offset) = (uint32_t)value; break;
    case LP_KEY_SIZE: set_size(machine, key, (uint64_t)value); break;
    case LP_KEY_LATENCY: set_latency(machine, key->op_class, (uint32_t)value); break;
    case LP_KEY_UNITS: lp_ports_set_count(machine, key->op_class, (uint32_t)value); break;
    case LP_KEY_WIDTH:
        machine->core_fetch_width = machine->core_dispatch_width = (uint32_t)value;
        machine->core_issue_width = machine->core_commit_width = (uint32_t)value;
        if (machine->core_decode_width < LP_ANY_WIDTH) machine->core_decode_width = (uint32_t)value;
        break;
    case LP_KEY_SCALED_WIDTH: scale_widths(machine, value / machine->core_dispatch_width); break;
    default: *(double *)field_at(machine, key->offset) = value;
    }
    return LP_OK;
}

static void set_module(lp_module *module, const char *prefix, const char *name)
{
    *module = (lp_module){{0}};
    snprintf(module->name, sizeof module->name, "%s%s", prefix, name);
}

static lp_status set_word(lp_machine *machine, const lp_key *key, const char *value, lp_error *err)
{
    void *field = field_at(machine, key->offset);
    const char *path = lp_plugin_path(value);
    if (key->type == LP_KEY_MODULE && path) {
        if (strlen(value) >= sizeof(lp_module) || !*path)
            return lp_fail(err, LP_BAD_INPUT, "%s needs a plug-in's path of 1 to %zu bytes",
                           key->name, sizeof(lp_module) - sizeof LP_PLUGIN_PREFIX);
        set_module(field, LP_PLUGIN_PREFIX, path);
        return LP_OK;
    }
    lp_ini_list words = lp_ini_split(key->unit, " ");
    /* A built-in checks its own settings, when it starts. */
    char *word = lp_format(
        "%.*s", (int)strcspn(value, key->type == LP_KEY_MODULE ? LP_SETTING_SEPARATOR : ""), value);
    char *settings = lp_strdup(value + strlen(word));
    lp_lower_case(settings);
    size_t index = 0;
    while (index < words.count && !lp_same_name(words.items[index], word)) index++;
    lp_status status = LP_OK;
    if (index == words.count)
        status = fail_value(key, value, "not a choice", err);
    else if (strlen(words.items[index]) + strlen(settings) >= sizeof(lp_module))
        status = lp_fail(err, LP_BAD_INPUT, "%s may have %zu bytes, settings included", key->name,
                         sizeof(lp_module) - 1);
    else if (key->type == LP_KEY_MODULE)
        set_module(field, words.items[index], settings);
    else
        *(uint32_t *)field = (uint32_t)index;
    free(word);
    free(settings);
    lp_ini_list_free(&words);
    return status;
}

bool lp_machine_is_plugin_key(const char *key)
{
    const char *dot = strchr(key, '.');
    if (!dot || strncasecmp(dot, PLUGIN_INFIX, strlen(PLUGIN_INFIX)) != 0) return false;
    for (const lp_key *module = NULL; (module = lp_key_next(module));)
        if (module->type == LP_KEY_MODULE &&
            strncasecmp(module->name, key, (size_t)(dot - key) + 1) == 0)
            return dot[strlen(PLUGIN_INFIX)] != '\0';
    return false;
}

static lp_status set_plugin_option(lp_machine *machine, const char *key, const char *value,
                                   lp_error *err)
{
    lp_plugin_option option = {{0}, {0}, {0}};
    size_t section_length = strcspn(key, ".");
    const char *name = key + section_length + strlen(PLUGIN_INFIX);
    if (strlen(name) >= sizeof option.key || strlen(value) >= sizeof option.value)
        return lp_fail(err, LP_BAD_INPUT,
                       "%.80s: a plug-in's key may have %zu bytes, and its value %zu", key,
                       sizeof option.key - 1, sizeof option.value - 1);
    memcpy(option.section, key, section_length);
    snprintf(option.key, sizeof option.key, "%s", name);
    snprintf(option.value, sizeof option.value, "%s", value);
    lp_lower_case(option.section);
    lp_lower_case(option.key);

    uint32_t index = 0;
    while (index < machine->plugin_option_count &&
           memcmp(&machine->plugin_options[index], &option, offsetof(lp_plugin_option, value)) != 0)
        index++;
    if (index == LP_MAX_PLUGIN_OPTIONS)
        return lp_fail(err, LP_BAD_INPUT, "%s: a machine may have at most %d plug-in keys", key,
                       LP_MAX_PLUGIN_OPTIONS);
    machine->plugin_options[index] = option;
    if (index == machine->plugin_option_count) machine->plugin_option_count++;
    return LP_OK;
}

static lp_status set_unquoted(lp_machine *machine, const char *name, const char *value,
                              lp_error *err)
{
    if (lp_machine_is_plugin_key(name)) return set_plugin_option(machine, name, value, err);
    if (lp_is_form_key(name)) return lp_form_key_set(machine, name, value, err);
    const lp_key *key;
    lp_status status = lp_key_require(name, &key, err);
    if (status != LP_OK) return status;
    void *field = field_at(machine, key->offset);
    switch (key->type) {
    case LP_KEY_BASE: return lp_machine_convert(value, machine->allows_plugins, NULL, machine, err);
    case LP_KEY_CHOICE:
    case LP_KEY_MODULE: return set_word(machine, key, value, err);
    case LP_KEY_SWITCH:
        return lp_parse_switch(value, field) ? LP_OK : fail_value(key, value, "not a choice", err);
    case LP_KEY_PORTS:
        return lp_ports_parse(value, field) ? LP_OK : fail_value(key, value, "not understood", err);
    default: return set_number(machine, key, value, err);
    }
}

lp_status lp_machine_set(lp_machine *machine, const char *key, const char *value, lp_error *err)
{
    char *bare_key = lp_ini_unquote(key), *bare_value = lp_ini_unquote(value);
    lp_status status = set_unquoted(machine, bare_key, bare_value, err);
    free(bare_key);
    free(bare_value);
    return status;
}

static lp_status check_cache(const lp_machine *machine, const cache_keys *cache, lp_error *err)
{
    uint64_t size = *(const uint64_t *)((const char *)machine + cache->size_offset);
    uint32_t ways = *(const uint32_t *)((const char *)machine + cache->ways_offset);
    uint64_t set_bytes = (uint64_t)ways * LP_LINE_BYTES;
    if (size % set_bytes == 0) return LP_OK;
    if (size < LP_LINE_BYTES)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s.size = %" PRIu64 " is in bytes, and less than a line; add KiB or MiB",
                       cache->name, size);
    return lp_fail(err, LP_BAD_INPUT,
                   "%s.size = %s does not divide into sets of %s.ways = %" PRIu32
                   " lines of %d bytes; change the ways, or use a size of %s",
                   cache->name, lp_size_text(size).text, cache->name, ways, LP_LINE_BYTES,
                   lp_size_text((size / set_bytes + 1) * set_bytes).text);
}

static lp_status check_interval(const lp_machine *machine, lp_op_class op_class, uint32_t interval,
                                lp_error *err)
{
    if (interval <= machine->latency[op_class]) return LP_OK;
    const char *name = lp_op_class_name(op_class);
    return lp_fail(err, LP_BAD_INPUT,
                   "interval.%s = %" PRIu32 " is longer than latency.%s = %" PRIu32
                   "; use at most the latency",
                   name, interval, name, machine->latency[op_class]);
}

static lp_status check_power_of_two(const char *key, uint64_t bytes, lp_error *err)
{
    if ((bytes & (bytes - 1)) == 0) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT, "%s = %s is not a power of two", key,
                   lp_size_text(bytes).text);
}

lp_status lp_machine_check(const lp_machine *machine, lp_error *err)
{
    lp_status status = check_power_of_two("tlb.page", machine->tlb_page, err);
    if (status == LP_OK) status = check_power_of_two("tlb.host_page", machine->tlb_host_page, err);
    if (status == LP_OK && machine->tlb_host_page && machine->tlb_host_page < 4096)
        status = lp_fail(err, LP_BAD_INPUT,
                         "tlb.host_page = %s is less than any page; use 0, or 4KiB or more",
                         lp_size_text(machine->tlb_host_page).text);
    if (status == LP_OK && 2 * machine->dram_refresh > machine->dram_refresh_interval)
        status = lp_fail(err, LP_BAD_INPUT,
                         "dram.refresh is more than half of dram.refresh_interval; shorten it");
    if (status == LP_OK) status = check_power_of_two("dram.row", machine->dram_row, err);
    for (size_t i = 0; status == LP_OK && i < LP_COUNT_OF(caches); i++)
        status = check_cache(machine, &caches[i], err);
    if (status == LP_OK)
        status = check_interval(machine, LP_OP_INT_DIV, machine->interval_int_div, err);
    if (status == LP_OK)
        status = check_interval(machine, LP_OP_FP_DIV, machine->interval_fp_div, err);
    return status;
}
