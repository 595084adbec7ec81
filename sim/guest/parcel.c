#include "sim/guest/parcel.h"
#include <string.h>

void lp_parcel_free(lp_parcel *parcel)
{
    for (size_t i = 0; i < parcel->owned.count; i++) free(parcel->owned.items[i]);
    free(parcel->owned.items);
    lp_text_free(&parcel->packed);
    *parcel = (lp_parcel){0};
}

void lp_parcel_bytes(lp_parcel *parcel, void *bytes, size_t size)
{
    if (!size) return;
    if (!parcel->next) {
        lp_text_add_bytes(&parcel->packed, bytes, size);
        return;
    }
    memcpy(bytes, parcel->next, size);
    parcel->next += size;
}

void *lp_parcel_array(lp_parcel *parcel, const void *items, size_t size_bytes)
{
    size_t size = items ? size_bytes : 0;
    LP_PARCEL_VALUE(parcel, size);
    void *result = parcel->next ? NULL : (void *)items;
    if (parcel->next && size) LP_PUSH(parcel->owned, result = lp_alloc(size, 1));
    lp_parcel_bytes(parcel, result, size);
    return result;
}

char *lp_parcel_string(lp_parcel *parcel, const char *string)
{
    return lp_parcel_array(parcel, string, string && !parcel->next ? strlen(string) + 1 : 0);
}

char **lp_parcel_words(lp_parcel *parcel, char *const *words)
{
    size_t count = 0;
    while (words && !parcel->next && words[count]) count++;
    char **result = lp_parcel_array(parcel, words, (count + 1) * sizeof *words);
    for (char **word = result; word && *word; word++) {
        char *text = lp_parcel_string(parcel, *word);
        if (parcel->next) *word = text;
    }
    return result;
}

void lp_parcel_names(lp_parcel *parcel, lp_names *names)
{
    size_t count = names->texts.count;
    LP_PARCEL_VALUE(parcel, count);
    for (size_t i = 0; i < count; i++) {
        const char *text = lp_parcel_string(parcel, parcel->next ? NULL : names->texts.items[i]);
        if (parcel->next) lp_names_number(names, text);
    }
}
