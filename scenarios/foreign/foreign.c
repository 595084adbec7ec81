#include "scenarios/foreign/foreign.h"
#include "base/file.h"
#include "base/text.h"
#include "scenarios/foreign/conversion.h"
#include "scenarios/machine.h"
#include <string.h>

static const lp_converter *const converters[] = {&lp_gem5_converter, &lp_champsim_converter,
                                                 &lp_calipers_converter};

static void list_unused(lp_conversion *conversion, const lp_foreign_object *object,
                        const char *idle_keys)
{
    lp_text list = {0};
    for (size_t i = 0; i < object->values.count; i++) {
        const lp_foreign_value *value = &object->values.items[i];
        if (!value->used && !lp_foreign_matches(value->text, "?(Null)") &&
            !lp_foreign_matches(value->key, idle_keys))
            lp_text_printf(&list, "%s%s=%.40s", list.length ? ", " : "", value->key, value->text);
    }
    if (list.length)
        lp_note_unmapped(conversion, LP_RANK_KEYS, NULL, "%s%s%s", object->name,
                         *object->name ? ": " : "", list.bytes);
    lp_text_free(&list);
}

/* Our keys go, with their sections' names in them, before the first header. */
static lp_status convert(const lp_converter *converter, lp_conversion *conversion, const char *text,
                         size_t size, lp_ini **out)
{
    converter->convert(conversion, text, size);
    for (size_t i = 0; i < conversion->objects.all.count; i++)
        if (conversion->objects.all.items[i]->listed)
            list_unused(conversion, conversion->objects.all.items[i], converter->idle_keys);
    lp_foreign_objects_free(&conversion->objects);
    lp_put_neutral_values(conversion);
    for (lp_unmapped_rank rank = 0; rank < LP_RANK_COUNT; rank++) {
        if (conversion->use->unmapped)
            lp_names_add_all(conversion->use->unmapped, &conversion->unmapped[rank]);
        lp_names_free(&conversion->unmapped[rank]);
    }

    lp_ini *ini = LP_NEW(lp_ini);
    ini->origin = lp_strdup(conversion->origin);
    conversion->keys.kind = lp_strdup("");
    conversion->keys.name = lp_strdup("");
    LP_PUSH(ini->sections, conversion->keys);
    if (conversion->status == LP_OK)
        *out = ini;
    else
        lp_ini_free(ini);
    return conversion->status;
}

lp_status lp_machine_text_read(const char *origin, const char *bytes, size_t size,
                               const lp_foreign_use *use, lp_ini **out, lp_error *err)
{
    const size_t skipped = lp_byte_order_mark_length(bytes, size);
    lp_conversion conversion = {.origin = origin, .use = use, .err = err};
    for (size_t i = 0; i < LP_COUNT_OF(converters); i++)
        if (converters[i]->recognize(bytes + skipped))
            return convert(converters[i], &conversion, bytes + skipped, size - skipped, out);
    return lp_ini_parse(origin, bytes, size, out, err);
}

lp_status lp_machine_file_read(const char *path, const lp_foreign_use *use, lp_ini **out,
                               lp_error *err)
{
    char *bytes;
    size_t size;
    lp_status status = lp_read_file(path, LP_INI_MAX_BYTES, &bytes, &size, err);
    if (status != LP_OK) return status;
    status = lp_machine_text_read(path, bytes, size, use, out, err);
    free(bytes);
    return status;
}

const char *lp_unmapped_warning(const char *entry)
{
    return lp_starts_with(entry, LP_UNMAPPED_MAJOR) ? entry + strlen(LP_UNMAPPED_MAJOR) : NULL;
}
