#include "tracer/host/profile_file.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include <inttypes.h>
#include <string.h>

#define FORMAT_NAME "longpole-profile"
/* Keeps every sum far from overflow. */
#define MAX_SAMPLES (INT64_C(1) << 60)
enum { FORMAT_VERSION = 1, MAX_FILE_BYTES = 256 << 20 };

static json_t *text_json(const char *text)
{
    lp_text valid = {0};
    lp_text_add_utf8(&valid, text);
    json_t *value = json_string(lp_text_string(&valid));
    lp_text_free(&valid);
    return value;
}

static json_t *nodes_json(const lp_profile *profile)
{
    json_t *nodes = json_array();
    uint64_t *totals = lp_profile_totals(profile);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        const lp_call_node *node = &profile->nodes.items[i];
        json_array_append_new(
            nodes, json_pack("{s:o, s:o, s:I, s:I}", "name", text_json(lp_profile_name(profile, i)),
                             "parent", i ? json_integer(node->parent) : json_null(), "self",
                             (json_int_t)node->self, "total", (json_int_t)totals[i]));
    }
    free(totals);
    return nodes;
}

static json_t *timeline_json(const lp_profile *profile)
{
    size_t used = LP_PROFILE_SLICES;
    while (used && !profile->slices[used - 1].count) used--;
    json_t *slices = json_array();
    for (const lp_map *slice = profile->slices; slice < profile->slices + used; slice++) {
        json_t *pairs = json_array();
        for (size_t i = 0; i < slice->capacity; i++) {
            if (!slice->entries[i].used) continue;
            json_array_append_new(pairs, json_integer((json_int_t)slice->entries[i].key));
            json_array_append_new(pairs, json_integer((json_int_t)slice->entries[i].value));
        }
        json_array_append_new(slices, pairs);
    }
    return slices;
}

static json_t *alarms_json(const lp_profile *profile)
{
    json_t *alarms = json_array();
    for (size_t i = 0; i < profile->alarms.count; i++) {
        const lp_alarm *alarm = &profile->alarms.items[i];
        json_array_append_new(
            alarms, json_pack("{s:o, s:o, s:f, s:f, s:i}", "what", text_json(alarm->what),
                              "function", text_json(alarm->function), "seconds", alarm->at_seconds,
                              "share", alarm->share, "pid", alarm->pid));
    }
    return alarms;
}

json_t *lp_profile_json(const lp_profile *profile)
{
    const lp_profile_facts *facts = &profile->facts;
    /* clang-format off */
    return json_pack("{s:s, s:i, s:o, s:o, s:b, s:b, s:b, s:f, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:f, s:o}",
        "format", FORMAT_NAME,
        "version", FORMAT_VERSION,
        "command", text_json(profile->command),
        "exit_status", facts->exited ? json_integer(facts->exit_status) : json_null(),
        "interrupted", facts->interrupted,
        "stopped", facts->stopped,
        "ran_on", facts->ran_on,
        "seconds", facts->seconds,
        "rate", (json_int_t)facts->rate,
        "samples", (json_int_t)lp_profile_samples(profile),
        "lost_samples", (json_int_t)facts->lost,
        "incomplete_samples", (json_int_t)facts->incomplete,
        "busy_waiting_samples", (json_int_t)facts->busy_waiting,
        "alarms", alarms_json(profile),
        "nodes", nodes_json(profile),
        "slice_seconds", profile->slice_seconds,
        "timeline", timeline_json(profile));
    /* clang-format on */
}

void lp_profile_write_folded(const lp_profile *profile, FILE *file)
{
    lp_text line = {0};
    for (uint32_t node = 1; node < profile->nodes.count; node++) {
        if (!profile->nodes.items[node].self) continue;
        const char *names[LP_MAX_STACK_DEPTH];
        size_t depth = lp_profile_stack(profile, node, names);
        lp_text_clear(&line);
        lp_text_add_folded(&line, names, depth);
        fprintf(file, "%s %" PRIu64 "\n", lp_text_string(&line), profile->nodes.items[node].self);
    }
    lp_text_free(&line);
}

static uint64_t count_at(const json_t *object, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double real_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void read_facts(const json_t *root, lp_profile *profile)
{
    const json_t *exit_status = json_object_get(root, "exit_status");
    free(profile->command);
    profile->command = lp_strdup(text_at(root, "command"));
    profile->slice_seconds = real_at(root, "slice_seconds");
    profile->facts =
        (lp_profile_facts){.rate = count_at(root, "rate"),
                           .seconds = real_at(root, "seconds"),
                           .lost = count_at(root, "lost_samples"),
                           .incomplete = count_at(root, "incomplete_samples"),
                           .busy_waiting = count_at(root, "busy_waiting_samples"),
                           .exited = json_is_integer(exit_status),
                           .interrupted = json_is_true(json_object_get(root, "interrupted")),
                           .stopped = json_is_true(json_object_get(root, "stopped")),
                           .ran_on = json_is_true(json_object_get(root, "ran_on")),
                           .exit_status = (int)json_integer_value(exit_status)};
    const json_t *alarm;
    for (size_t i = 0; (alarm = json_array_get(json_object_get(root, "alarms"), i)); i++)
        lp_profile_add_alarm(profile, (lp_alarm){text_at(alarm, "what"), text_at(alarm, "function"),
                                                 real_at(alarm, "seconds"), real_at(alarm, "share"),
                                                 (int)count_at(alarm, "pid")});
}

/* Fills `places` with the profile's node for each node of the file. Names that differed only in
 * invalid bytes have become one. */
static lp_status read_nodes(const json_t *nodes, lp_profile *profile, uint32_t *places,
                            lp_error *err)
{
    uint16_t *depths = LP_NEW_ARRAY(uint16_t, json_array_size(nodes));
    uint64_t samples = 0;
    lp_status status = LP_OK;
    for (size_t i = 1; i < json_array_size(nodes) && status == LP_OK; i++) {
        const json_t *node = json_array_get(nodes, i);
        uint64_t parent = count_at(node, "parent"), self = count_at(node, "self");
        samples += self;
        if (parent >= i || depths[parent] == LP_MAX_STACK_DEPTH || samples > MAX_SAMPLES ||
            !*text_at(node, "name")) {
            status = lp_fail(err, LP_BAD_INPUT, "node %zu has a bad name, parent or count", i);
            continue;
        }
        depths[i] = depths[parent] + 1;
        places[i] = lp_profile_child(profile, places[parent], text_at(node, "name"));
        profile->nodes.items[places[i]].self += self;
    }
    free(depths);
    return status;
}

static lp_status read_timeline(const json_t *slices, lp_profile *profile, const uint32_t *places,
                               size_t node_count, lp_error *err)
{
    for (size_t slice = 0; slice < json_array_size(slices); slice++) {
        const json_t *pairs = json_array_get(slices, slice);
        for (size_t i = 0; i < json_array_size(pairs); i += 2) {
            uint64_t node = (uint64_t)json_integer_value(json_array_get(pairs, i));
            json_int_t samples = json_integer_value(json_array_get(pairs, i + 1));
            if (slice >= LP_PROFILE_SLICES || node >= node_count || samples <= 0)
                return lp_fail(err, LP_BAD_INPUT, "slice %zu of the timeline is damaged", slice);
            *lp_map_at(&profile->slices[slice], places[node]) += (uint64_t)samples;
        }
    }
    return LP_OK;
}

static lp_status read_json(const json_t *root, lp_profile *profile, lp_error *err)
{
    const json_t *nodes = json_object_get(root, "nodes");
    if (strcmp(text_at(root, "format"), FORMAT_NAME) != 0)
        return lp_fail(err, LP_BAD_INPUT, "this JSON is not from longpole profile -o FILE.json");
    if (count_at(root, "version") != FORMAT_VERSION)
        return lp_fail(err, LP_UNSUPPORTED,
                       "it has version %" PRIu64 ", and this Longpole reads %d",
                       count_at(root, "version"), FORMAT_VERSION);
    if (!json_array_size(nodes)) return lp_fail(err, LP_BAD_INPUT, "it has no nodes");
    read_facts(root, profile);
    uint32_t *places = LP_NEW_ARRAY(uint32_t, json_array_size(nodes));
    lp_status status = read_nodes(nodes, profile, places, err);
    if (status == LP_OK)
        status = read_timeline(json_object_get(root, "timeline"), profile, places,
                               json_array_size(nodes), err);
    free(places);
    return status;
}

static lp_status parse_json(const char *origin, const char *bytes, size_t size, lp_profile *profile,
                            lp_error *err)
{
    json_error_t error;
    json_t *root = json_loadb(bytes, size, 0, &error);
    if (!root) return lp_fail(err, LP_BAD_INPUT, "%s:%d: %s", origin, error.line, error.text);
    lp_status status = read_json(root, profile, err);
    json_decref(root);
    return status == LP_OK ? LP_OK : lp_fail_at(err, status, "%s", origin);
}

static bool read_folded_line(char *line, lp_profile *profile, uint64_t *samples)
{
    size_t length = strlen(line);
    while (length && strchr(" \t\r", line[length - 1])) line[--length] = '\0';
    if (!length) return true;
    char *blank = strrchr(line, ' ');
    uint64_t count;
    if (!blank || !lp_parse_count(blank + 1, &count) || count > MAX_SAMPLES - *samples)
        return false;
    *blank = '\0';
    uint32_t node = LP_PROFILE_ROOT;
    for (size_t depth = 0; line && depth < LP_MAX_STACK_DEPTH; depth++) {
        const char *name = strsep(&line, ";");
        node = lp_profile_child(profile, node, *name ? name : "[unknown]");
    }
    profile->nodes.items[node].self += count;
    *samples += count;
    return true;
}

static lp_status parse_folded(const char *origin, const char *bytes, size_t size,
                              lp_profile *profile, lp_error *err)
{
    if (size == 0 || memchr(bytes, '\0', size))
        return lp_fail(err, LP_BAD_INPUT, "%s is neither a profile in JSON nor folded stacks",
                       origin);
    char *copy = lp_strdup(bytes), *rest = copy;
    uint64_t samples = 0;
    lp_status status = LP_OK;
    for (size_t number = 1; rest && status == LP_OK; number++)
        if (!read_folded_line(strsep(&rest, "\n"), profile, &samples))
            status = lp_fail(err, LP_BAD_INPUT,
                             "%s:%zu: expected a folded stack, such as main;step;fetch 12", origin,
                             number);
    free(copy);
    return status;
}

lp_status lp_profile_parse(const char *origin, const char *bytes, size_t size, lp_profile **out,
                           lp_error *err)
{
    size_t skipped = lp_byte_order_mark_length(bytes, size);
    bytes += skipped;
    size -= skipped;
    lp_profile *profile = lp_profile_new(origin);
    lp_status status = bytes[strspn(bytes, " \t\r\n")] == '{'
                           ? parse_json(origin, bytes, size, profile, err)
                           : parse_folded(origin, bytes, size, profile, err);
    if (status == LP_OK)
        *out = profile;
    else
        lp_profile_free(profile);
    return status;
}

lp_status lp_profile_load(const char *path, lp_profile **out, lp_error *err)
{
    char *bytes = NULL;
    size_t size = 0;
    lp_status status = lp_read_file(path, MAX_FILE_BYTES, &bytes, &size, err);
    if (status == LP_OK) status = lp_profile_parse(path, bytes, size, out, err);
    free(bytes);
    return status;
}
