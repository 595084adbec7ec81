#include "scenarios/foreign/conversion.h"
#include "base/number.h"
#include "base/text.h"
#include "scenarios/keys.h"
#include "scenarios/ports.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

lp_foreign_object *lp_foreign_add(lp_conversion *conversion, const char *name)
{
    lp_foreign_object *object = LP_NEW(lp_foreign_object);
    object->name = lp_names_intern(&conversion->texts, name);
    LP_PUSH(conversion->objects, object);
    return object;
}

void lp_foreign_set(lp_conversion *conversion, lp_foreign_object *object, const char *key,
                    const char *text, int line)
{
    const lp_foreign_value value = {lp_names_intern(&conversion->texts, key),
                                    lp_names_intern(&conversion->texts, text), line, false};
    LP_PUSH(object->values, value);
}

lp_foreign_object *lp_foreign_find(const lp_conversion *conversion, const char *name)
{
    for (size_t i = 0; i < conversion->objects.count; i++)
        if (strcasecmp(conversion->objects.items[i]->name, name) == 0)
            return conversion->objects.items[i];
    return NULL;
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

double lp_foreign_number(lp_conversion *conversion, lp_foreign_object *object, const char *keys,
                         double fallback)
{
    const lp_foreign_value *value = lp_foreign_value_of(object, keys);
    double number;
    uint64_t size;
    if (!value || lp_starts_with(value->text, "Null")) return fallback;
    if (lp_parse_real(value->text, &number)) return number;
    if (lp_parse_size(value->text, &size)) return (double)size;
    lp_foreign_fail(conversion, value->line, "%s%s%s = %.80s is not a number of 0 or more",
                    object->name, *object->name ? "." : "", value->key, value->text);
    return fallback;
}

static char *format_text(const char *format, va_list arguments) LP_PRINTF(1, 0);
static char *format_text(const char *format, va_list arguments)
{
    lp_text text = {0};
    lp_text_vprintf(&text, format, arguments);
    return lp_text_take(&text);
}

void lp_foreign_fail(lp_conversion *conversion, int line, const char *format, ...)
{
    if (conversion->status != LP_OK) return;
    va_list arguments;
    va_start(arguments, format);
    char *problem = format_text(format, arguments);
    va_end(arguments);
    lp_fail(conversion->err, LP_BAD_INPUT, "%s", problem);
    conversion->status =
        lp_assignment_fail(&(lp_assignment){.origin = conversion->origin, .line = line},
                           LP_BAD_INPUT, conversion->err);
    free(problem);
}

void lp_note_unmapped(lp_conversion *conversion, const char *format, ...)
{
    if (!conversion->unmapped) return;
    va_list arguments;
    va_start(arguments, format);
    char *sentence = format_text(format, arguments);
    va_end(arguments);
    lp_names_number(conversion->unmapped, sentence);
    free(sentence);
}

void lp_put_text(lp_conversion *conversion, const char *key, const char *text)
{
    LP_PUSH(conversion->keys.entries,
            (lp_ini_entry){lp_strdup(key), lp_strdup(text), lp_strdup(text), 0});
}

void lp_put_number(lp_conversion *conversion, const char *key, double number)
{
    const lp_key *known = lp_key_find(key);
    double min, max;
    if (isnan(number)) return;
    if (lp_key_is_whole(known)) number = round(number);
    lp_key_range(known, &min, &max);
    const double fitting = fmin(fmax(number, min), max);
    if (fitting != number && isfinite(number))
        lp_note_unmapped(conversion, "%s would be %s, and is %s, the nearest that it can be", key,
                         lp_real_text(number).text, lp_real_text(fitting).text);
    lp_put_text(conversion, key, lp_key_number_text(known, fitting).text);
}

void lp_put_level(lp_conversion *conversion, const char *level, const char *key, double number)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%s", level, key);
    lp_put_number(conversion, name, number);
}

void lp_put_cache(lp_conversion *conversion, const char *level, double bytes, double ways)
{
    const double set_bytes = LP_LINE_BYTES * fmax(ways, 1);
    const double fitting = fmax(floor(bytes / set_bytes), 1) * set_bytes;
    if (isfinite(bytes) && fitting != bytes)
        lp_note_unmapped(conversion, "%s.size is rounded to whole sets of 64-byte lines", level);
    lp_put_level(conversion, level, "size", isnan(bytes) ? bytes : fitting);
    lp_put_level(conversion, level, "ways", ways);
}

uint32_t lp_new_units(lp_conversion *conversion, double count)
{
    uint32_t ports = 0;
    for (uint32_t i = 0; i < count && i < LP_MAX_PORTS; i++)
        ports |= 1U << conversion->port_count++ % LP_MAX_PORTS;
    if (conversion->port_count > LP_MAX_PORTS || count > LP_MAX_PORTS)
        lp_note_unmapped(conversion, "there are more than %d units, so some of them share a port",
                         LP_MAX_PORTS);
    return ports;
}

static lp_op_class kin_of(lp_op_class op_class)
{
    switch (op_class) {
    case LP_OP_INT_DIV: return LP_OP_INT_MUL;
    case LP_OP_STORE: return LP_OP_LOAD;
    case LP_OP_FP_FMA:
    case LP_OP_FP_DIV: return LP_OP_FP_MUL;
    case LP_OP_FP_MUL:
    case LP_OP_FP_CONVERT:
    case LP_OP_VEC_ALU:
    case LP_OP_TRANSFER: return LP_OP_FP_ADD;
    case LP_OP_VEC_SHIFT:
    case LP_OP_VEC_SHUFFLE:
    case LP_OP_VEC_PERMUTE:
    case LP_OP_VEC_MUL: return LP_OP_VEC_ALU;
    default: return LP_OP_INT_ALU;
    }
}

/* Each class's kin comes before it. */
void lp_put_units(lp_conversion *conversion)
{
    uint32_t *ports = conversion->ports;
    double *latencies = conversion->latencies;
    if (!ports[LP_OP_INT_ALU]) return;
    /* The others run a store as one operation, so its data must not take a turn from anything. */
    ports[LP_OP_STORE_DATA] = (1U << LP_MIN(conversion->port_count, LP_MAX_PORTS)) - 1;
    if (conversion->port_count + lp_port_count(ports[LP_OP_STORE]) <= LP_MAX_PORTS &&
        ports[LP_OP_STORE])
        ports[LP_OP_STORE_DATA] = lp_new_units(conversion, lp_port_count(ports[LP_OP_STORE]));
    for (lp_op_class op_class = LP_OP_INT_ALU; op_class < LP_OP_CLASS_COUNT; op_class++) {
        char key[64], text[4 * LP_MAX_PORTS];
        if (!ports[op_class]) ports[op_class] = ports[kin_of(op_class)];
        snprintf(key, sizeof key, "ports.%s", lp_op_class_name(op_class));
        lp_ports_format(ports[op_class], text, sizeof text);
        lp_put_text(conversion, key, text);
        if (!latencies[op_class]) latencies[op_class] = fmax(latencies[kin_of(op_class)], 1);
        if (op_class != LP_OP_LOAD)
            lp_put_level(conversion, "latency", lp_op_class_name(op_class), latencies[op_class]);
    }
}

void lp_put_plain_front_end(lp_conversion *conversion)
{
    lp_put_text(conversion, "core.macro_fusion", "off");
    lp_put_text(conversion, "core.move_elimination", "off");
    lp_put_text(conversion, "core.zeroing_idioms", "off");
}
