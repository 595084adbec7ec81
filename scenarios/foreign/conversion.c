#include "scenarios/foreign/conversion.h"
#include "base/number.h"
#include "base/text.h"
#include "scenarios/keys.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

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

bool lp_is_overridden(const lp_conversion *conversion, const char *key)
{
    for (size_t i = 0; i < conversion->use->override_count; i++)
        if (strcasecmp(conversion->use->overrides[i].key, key) == 0) return true;
    return false;
}

void lp_note_unmapped(lp_conversion *conversion, lp_unmapped_rank rank, const char *key,
                      const char *format, ...)
{
    if (key && lp_is_overridden(conversion, key)) return;
    va_list arguments;
    va_start(arguments, format);
    char *sentence = format_text(format, arguments);
    va_end(arguments);
    lp_names_printf(&conversion->unmapped[rank], "%s%s",
                    rank <= LP_RANK_STAND_IN ? LP_UNMAPPED_MAJOR : "", sentence);
    free(sentence);
}

void lp_put_text(lp_conversion *conversion, const char *key, const char *text)
{
    const lp_ini_entry *earlier = lp_ini_find(&conversion->keys, key);
    if (!earlier) {
        LP_PUSH(conversion->keys.entries,
                (lp_ini_entry){lp_strdup(key), lp_strdup(text), lp_strdup(text), 0});
        return;
    }
    lp_ini_entry *entry = &conversion->keys.entries.items[earlier - conversion->keys.entries.items];
    free(entry->value);
    free(entry->bare);
    entry->value = lp_strdup(text);
    entry->bare = lp_strdup(text);
}

void lp_put_number(lp_conversion *conversion, const char *key, double number)
{
    const lp_key *known = lp_key_find(key);
    double min, max;
    if (isnan(number)) return;
    if (lp_key_is_whole(known)) number = round(number);
    lp_key_range(known, &min, &max);
    const double fitting = fmin(fmax(number, min), max);
    /* A count beyond our range is as good as no limit, which a size or a time is not. */
    const bool is_ample =
        number > max && known->type == LP_KEY_COUNT && strcmp(known->unit, "cycles") != 0;
    if (fitting != number && isfinite(number))
        lp_note_unmapped(conversion,
                         is_ample || fabs(number - fitting) <= 1 ? LP_RANK_SMALL : LP_RANK_STAND_IN,
                         key, "%s would be %s, and is %s, the nearest that it can be", key,
                         lp_real_text(number).text, lp_real_text(fitting).text);
    lp_put_text(conversion, key, lp_key_number_text(known, fitting).text);
}

double lp_number_put(const lp_conversion *conversion, const char *key)
{
    const lp_ini_entry *entry = lp_ini_find(&conversion->keys, key);
    double number;
    return entry && lp_key_parse_number(lp_key_find(key), entry->value, 1, &number) ? number : 0;
}

lp_key_name lp_key_in(const char *section, const char *key)
{
    lp_key_name name;
    snprintf(name.text, sizeof name.text, "%s.%s", section, key);
    return name;
}

void lp_put_level(lp_conversion *conversion, const char *level, const char *key, double number)
{
    lp_put_number(conversion, lp_key_in(level, key).text, number);
}

void lp_put_cache(lp_conversion *conversion, const char *level, double bytes, double ways)
{
    const lp_key_name size = lp_key_in(level, "size");
    lp_put_level(conversion, level, "ways", isnan(ways) ? 1 : ways);
    lp_put_number(conversion, size.text, bytes);
    bytes = lp_number_put(conversion, size.text);
    const double set_bytes =
        LP_LINE_BYTES * lp_number_put(conversion, lp_key_in(level, "ways").text);
    if (fmod(bytes, set_bytes) == 0) return;
    lp_put_number(conversion, size.text, fmax(floor(bytes / set_bytes), 1) * set_bytes);
    lp_note_unmapped(conversion, LP_RANK_SMALL, size.text,
                     "%s is rounded to whole sets of 64-byte lines", size.text);
}

void lp_put_prefetcher(lp_conversion *conversion, const char *level, const char *prefetcher,
                       double degree, double distance)
{
    lp_put_text(conversion, lp_key_in(level, "prefetcher").text, prefetcher);
    lp_put_level(conversion, level, "prefetch_degree", degree);
    lp_put_level(conversion, level, "prefetch_distance", distance);
}

void lp_name_numbers(lp_text *name, const char *key, const double *numbers, const double *usual,
                     size_t count)
{
    size_t same = 0;
    while (same < count && numbers[same] == usual[same]) same++;
    if (same == count) return;
    lp_text_printf(name, LP_SETTING_SEPARATOR "%s=", key);
    for (size_t i = 0; i < count; i++) lp_text_printf(name, "%s%.0f", i ? "/" : "", numbers[i]);
}

double lp_name_parameter(lp_conversion *conversion, lp_text *name, const char *key,
                         lp_foreign_object *object, const char *their_keys, double usual)
{
    const double number = lp_foreign_number(conversion, object, their_keys, usual);
    lp_name_numbers(name, key, &number, &usual, 1);
    return number;
}

void lp_put_power_of_two(lp_conversion *conversion, const char *key, double bytes)
{
    lp_put_number(conversion, key, exp2(round(log2(bytes))));
}

void lp_check_line_size(lp_conversion *conversion, const char *their_key, double bytes)
{
    if (bytes != LP_LINE_BYTES)
        lp_note_unmapped(conversion, LP_RANK_PART, NULL,
                         "%s=%g: the caches keep their sizes, but with lines of %d bytes",
                         their_key, bytes, LP_LINE_BYTES);
}

void lp_put_no_wrong_path(lp_conversion *conversion)
{
    lp_put_number(conversion, "wrong_path.depth", 0);
    lp_put_number(conversion, "wrong_path.max_depth", 0);
    lp_put_number(conversion, "wrong_path.fill_depth", 0);
}
