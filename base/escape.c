/* The half of base/text.h that looks at characters: escaping, and display width. */
#include "base/text.h"
#include <string.h>
#include <wchar.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
enum { INVALID = -1, LAST_CODE_POINT = 0x10ffff, FIRST_SURROGATE = 0xd800, SURROGATES = 0x800 };

typedef struct {
    int32_t code; /* INVALID for one byte that starts no character. */
    size_t size;
} character;

/* UTF-8 as RFC 3629 has it: no overlong form and no surrogate. */
static character decode(const char *string)
{
    static const int32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    const character invalid = {INVALID, 1};
    if (bytes[0] < 0x80) return (character){bytes[0], 1};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) return invalid;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    int32_t code = bytes[0] & (0x7f >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return invalid;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= FIRST_SURROGATE && code < FIRST_SURROGATE + SURROGATES;
    if (code < smallest[size] || code > LAST_CODE_POINT || surrogate) return invalid;
    return (character){code, size};
}

static void add_valid(lp_text *text, const char *at, character next)
{
    if (next.code == INVALID)
        lp_text_add(text, REPLACEMENT_CHARACTER);
    else
        lp_text_add_bytes(text, at, next.size);
}

static bool steers_a_terminal(int32_t code)
{
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0);
    bool direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return control || direction;
}

void lp_text_add_terminal(lp_text *text, const char *string)
{
    for (character next; *string; string += next.size) {
        next = decode(string);
        if (!steers_a_terminal(next.code)) {
            lp_text_add_bytes(text, string, next.size);
            continue;
        }
        for (size_t i = 0; i < next.size; i++)
            lp_text_printf(text, "\\x%02x", (unsigned char)string[i]);
    }
}

void lp_text_add_utf8(lp_text *text, const char *string)
{
    for (character next; *string; string += next.size) {
        next = decode(string);
        add_valid(text, string, next);
    }
}

void lp_text_add_csv(lp_text *text, const char *string)
{
    bool quoted = strpbrk(string, ",\"\r\n") != NULL;
    if (quoted) lp_text_add(text, "\"");
    if (*string && strchr("=+-@\t\r", *string)) lp_text_add(text, "'");
    for (character next; *string; string += next.size) {
        next = decode(string);
        if (next.code == '"') lp_text_add(text, "\"");
        add_valid(text, string, next);
    }
    if (quoted) lp_text_add(text, "\"");
}

void lp_text_add_html(lp_text *text, const char *string)
{
    for (character next; *string; string += next.size) {
        next = decode(string);
        switch (next.code) {
        case '&': lp_text_add(text, "&amp;"); break;
        case '<': lp_text_add(text, "&lt;"); break;
        case '>': lp_text_add(text, "&gt;"); break;
        case '"': lp_text_add(text, "&quot;"); break;
        case '\'': lp_text_add(text, "&#39;"); break;
        default:
            /* XML has no way to write the other control characters. */
            if (next.code < ' ' && !strchr("\t\n\r", *string)) next.code = INVALID;
            add_valid(text, string, next);
        }
    }
}

void lp_text_add_json(lp_text *text, const char *string)
{
    lp_text_add(text, "\"");
    for (character next; *string; string += next.size) {
        next = decode(string);
        if (next.code == '"' || next.code == '\\') lp_text_add(text, "\\");
        if (next.code != INVALID && next.code < ' ')
            lp_text_printf(text, "\\u%04x", (unsigned)next.code);
        else
            add_valid(text, string, next);
    }
    lp_text_add(text, "\"");
}

void lp_text_add_shell(lp_text *text, const char *string)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+.,/:@%";
    if (*string && !string[strspn(string, plain)]) {
        lp_text_add(text, string);
        return;
    }
    lp_text_add(text, "'");
    for (; *string; string++) {
        if (*string == '\'') lp_text_add(text, "'\\'");
        lp_text_add_bytes(text, string, 1);
    }
    lp_text_add(text, "'");
}

static size_t columns_of(character shown)
{
    int columns = shown.code < 0x80 ? 1 : wcwidth((wchar_t)shown.code);
    return columns < 0 ? 1 : (size_t)columns;
}

size_t lp_display_width(const char *string)
{
    size_t width = 0;
    for (character next; *string; string += next.size) {
        next = decode(string);
        width += columns_of(next);
    }
    return width;
}

size_t lp_display_prefix(const char *string, size_t columns)
{
    size_t length = 0;
    while (string[length]) {
        character next = decode(string + length);
        if (columns_of(next) > columns) break;
        columns -= columns_of(next);
        length += next.size;
    }
    return length;
}

void lp_text_add_folded(lp_text *text, const char *const *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i) lp_text_add(text, ";");
        size_t start = text->length;
        lp_text_add_terminal(text, frames[i]);
        /* The format has no escape for its separator, which Rust's array types hold. */
        for (size_t at = start; at < text->length; at++)
            if (text->bytes[at] == ';') text->bytes[at] = ':';
    }
}
