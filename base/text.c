#include "base/text.h"
#include "base/alloc.h"
#include <stdio.h>
#include <string.h>

static char *extend(lp_text *text, size_t size)
{
    if (text->length + size >= text->capacity)
        text->bytes = lp_grow(text->bytes, &text->capacity, text->length + size + 1, 1);
    char *end = text->bytes + text->length;
    text->length += size;
    end[size] = '\0';
    return end;
}

void lp_text_add_bytes(lp_text *text, const void *bytes, size_t size)
{
    if (size) memcpy(extend(text, size), bytes, size);
}

void lp_text_add(lp_text *text, const char *string)
{
    lp_text_add_bytes(text, string, strlen(string));
}

void lp_text_repeat(lp_text *text, const char *string, size_t times)
{
    while (times--) lp_text_add(text, string);
}

void lp_text_add_choices(lp_text *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i) lp_text_add(text, i + 1 == count ? " or " : ", ");
        lp_text_add(text, words[i]);
    }
}

void lp_text_vprintf(lp_text *text, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (size > 0) vsnprintf(extend(text, (size_t)size), (size_t)size + 1, format, arguments);
}

void lp_text_printf(lp_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lp_text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *lp_text_string(const lp_text *text)
{
    return text->bytes ? text->bytes : "";
}

void lp_text_clear(lp_text *text)
{
    text->length = 0;
    if (text->bytes) text->bytes[0] = '\0';
}

char *lp_text_take(lp_text *text)
{
    char *string = text->bytes ? text->bytes : lp_strdup("");
    *text = (lp_text){0};
    return string;
}

void lp_text_free(lp_text *text)
{
    free(text->bytes);
    *text = (lp_text){0};
}

char *lp_cut_at(char *string, const char *word)
{
    char *found = strcasestr(string, word);
    if (!found) return NULL;
    *found = '\0';
    return found + strlen(word);
}

bool lp_starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

bool lp_ends_with(const char *string, const char *end)
{
    size_t length = strlen(string), end_length = strlen(end);
    return length >= end_length && strcmp(string + length - end_length, end) == 0;
}

size_t lp_byte_order_mark_length(const char *bytes, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}
