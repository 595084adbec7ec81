#include "base/ini.h"
#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"
#include <ctype.h>
#include <ini.h>
#include <stdbool.h>
#include <string.h>

#define BLANKS " \t\f\v"

/* inih cuts long lines and section names, hides empty sections and merges repeated ones, and only
 * Debian's build can be told otherwise at run time. So it is given one entry at a time, and the
 * headers and comments are read here. */
typedef struct {
    const char *next, *end;
    int line;
    lp_ini *ini;
    lp_error *err;
} reader;

static char *trimmed_copy(const char *begin, const char *end)
{
    while (begin < end && isspace((unsigned char)*begin)) begin++;
    while (end > begin && isspace((unsigned char)end[-1])) end--;
    return lp_format("%.*s", (int)(end - begin), begin);
}

/* The closing quote, when `at` opens a quotation. An apostrophe within a word opens none. */
static const char *closing_quote(const char *text, const char *at)
{
    bool within_word = at > text && isalnum((unsigned char)at[-1]);
    return *at == '"' || (*at == '\'' && !within_word) ? strchr(at + 1, *at) : NULL;
}

/* Whether the comment sign is part of a word, as in `C#x`, `a;b` or `\;`. */
static bool is_within_word(const char *text, const char *sign)
{
    if (sign == text || strchr(BLANKS, sign[-1])) return false;
    return *sign == '#' || sign[-1] == '\\' || !strchr(BLANKS, sign[1]);
}

/* Braces protect the `#` of a demangled name such as main::{lambda()#1}. */
static size_t length_before_comment(const char *text, bool keep_words)
{
    const char *last_brace = strrchr(text, '}');
    const char *at = text;
    for (; *at; at++) {
        if (strchr(";#", *at) && !(keep_words && is_within_word(text, at))) break;
        const char *close = closing_quote(text, at);
        if (*at == '{' && last_brace && last_brace > at) close = strchr(at, '}');
        if (close) at = close;
    }
    return (size_t)(at - text);
}

static void add_section(reader *in, const char *begin, const char *end)
{
    begin += strspn(begin, BLANKS);
    const char *kind_end = LP_MIN(begin + strcspn(begin, BLANKS), end);
    LP_PUSH(in->ini->sections,
            (lp_ini_section){.kind = lp_lower_case(trimmed_copy(begin, kind_end)),
                             .name = trimmed_copy(kind_end, end),
                             .line = in->line});
}

static lp_status read_header(reader *in, const char *text)
{
    for (const char *close = strchr(text, ']'); close; close = strchr(close + 1, ']')) {
        char after = close[1 + strspn(close + 1, BLANKS)];
        if (after && after != ';' && after != '#') continue;
        add_section(in, text + 1, close);
        return LP_OK;
    }
    return lp_fail(in->err, LP_BAD_INPUT,
                   "%s:%d: `%.60s` is not a section header; write [name] on a line of its own",
                   in->ini->origin, in->line, text);
}

/* Text pasted from a web page has no-break spaces. Within quotes they may be meant. */
static void mend_spaces(char *text)
{
    static const char no_break_space[] = "\xc2\xa0";
    for (char *at = text; *at; at++) {
        const char *close = closing_quote(text, at);
        if (close) at += close - at;
        if (strncmp(at, no_break_space, 2) == 0) at[0] = at[1] = ' ';
    }
}

static char *take_line(reader *in)
{
    const char *begin = in->next, *end = begin;
    while (end < in->end && *end != '\n' && *end != '\r') end++;
    bool crlf = in->end - end >= 2 && end[0] == '\r' && end[1] == '\n';
    in->next = end + (end < in->end) + crlf;
    in->line++;
    begin += lp_byte_order_mark_length(begin, (size_t)(end - begin));
    char *line = trimmed_copy(begin, end);
    mend_spaces(line);
    char *trimmed = trimmed_copy(line, line + strlen(line));
    free(line);
    return trimmed;
}

static int note_key_length(void *length, const char *section, const char *key, const char *value)
{
    (void)section;
    *(size_t *)length = value ? strlen(key) : 0;
    return true;
}

/* Where the key ends, or NULL if the line is no entry. inih is shown only the part around the
 * separator, so that a line of any length fits its buffer. */
static const char *find_key_end(const char *text, size_t length)
{
    enum { CONTEXT_BYTES = 64 };
    size_t separator = LP_MIN(strcspn(text, "=:"), length), key_length = 0;
    size_t start = separator > CONTEXT_BYTES ? separator - CONTEXT_BYTES : 0;
    while (start && !isalnum((unsigned char)text[start])) start--;
    char *part = lp_format("%.*s", (int)(LP_MIN(separator + 1, length) - start), text + start);
    bool is_entry = ini_parse_string(part, note_key_length, &key_length) == 0 && key_length;
    free(part);
    return is_entry ? text + start + key_length : NULL;
}

static lp_status read_entry(reader *in, const char *text)
{
    size_t length = length_before_comment(text, false);
    if (!length) return LP_OK;
    const char *key_end = find_key_end(text, length);
    if (!key_end)
        return lp_fail(in->err, LP_BAD_INPUT, "%s:%d: found `%.*s`; write key = value or [section]",
                       in->ini->origin, in->line, (int)LP_MIN(length, 60), text);
    const char *no_header = "";
    if (!in->ini->sections.count) add_section(in, no_header, no_header);
    const char *value = strpbrk(key_end, "=:") + 1;
    const char *value_end = text + length_before_comment(text, true), *comment = value_end;
    while (comment > value && strchr(BLANKS, comment[-1])) comment--;
    lp_ini_section *section = &in->ini->sections.items[in->ini->sections.count - 1];
    LP_PUSH(section->comments, lp_strdup(comment));
    LP_PUSH(section->entries, (lp_ini_entry){.key = lp_lower_case(trimmed_copy(text, key_end)),
                                             .value = trimmed_copy(value, value_end),
                                             .bare = trimmed_copy(value, text + length),
                                             .line = in->line});
    return LP_OK;
}

lp_status lp_ini_parse(const char *origin, const char *bytes, size_t size, lp_ini **out,
                       lp_error *err)
{
    if (size > LP_INI_MAX_BYTES)
        return lp_fail(err, LP_BAD_INPUT, "%s: an INI file may hold at most %d MiB", origin,
                       LP_INI_MAX_BYTES >> 20);
    if (memchr(bytes, '\0', size))
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: holds zero bytes, so it is binary or UTF-16; give INI text in UTF-8",
                       origin);

    reader in = {.next = bytes, .end = bytes + size, .ini = LP_NEW(lp_ini), .err = err};
    in.ini->origin = lp_strdup(origin);
    lp_status status = LP_OK;
    while (status == LP_OK && in.next < in.end) {
        char *text = take_line(&in);
        status = text[0] == '[' ? read_header(&in, text) : read_entry(&in, text);
        free(text);
    }
    if (status == LP_OK)
        *out = in.ini;
    else
        lp_ini_free(in.ini);
    return status;
}

lp_status lp_ini_load(const char *path, lp_ini **out, lp_error *err)
{
    char *bytes;
    size_t size;
    lp_status status = lp_read_file(path, LP_INI_MAX_BYTES, &bytes, &size, err);
    if (status != LP_OK) return status;
    status = lp_ini_parse(path, bytes, size, out, err);
    free(bytes);
    return status;
}

void lp_ini_free(lp_ini *ini)
{
    if (!ini) return;
    for (size_t s = 0; s < ini->sections.count; s++) {
        lp_ini_section *section = &ini->sections.items[s];
        for (size_t e = 0; e < section->entries.count; e++) {
            free(section->entries.items[e].key);
            free(section->entries.items[e].value);
            free(section->entries.items[e].bare);
        }
        for (size_t c = 0; c < section->comments.count; c++) free(section->comments.items[c]);
        free(section->comments.items);
        free(section->entries.items);
        free(section->kind);
        free(section->name);
    }
    free(ini->sections.items);
    free(ini->origin);
    free(ini);
}

const lp_ini_entry *lp_ini_find(const lp_ini_section *section, const char *key)
{
    for (size_t e = section->entries.count; e-- > 0;)
        if (strcmp(section->entries.items[e].key, key) == 0) return &section->entries.items[e];
    return NULL;
}

static lp_ini_list split(const char *value, const char *separators, bool keep_quotes)
{
    lp_ini_list list = {0};
    char *item = lp_strdup(value);
    size_t length = 0;
    for (const char *at = value;; at++) {
        const char *close = closing_quote(value, at);
        if (close) {
            size_t quoted = (size_t)(close - at) + (keep_quotes ? 1 : -1);
            memcpy(item + length, at + !keep_quotes, quoted);
            length += quoted;
            at = close;
        } else if (*at && !strchr(separators, *at)) {
            item[length++] = *at;
        } else {
            char *text = trimmed_copy(item, item + length);
            if (*text)
                LP_PUSH(list, text);
            else
                free(text);
            length = 0;
            if (!*at) break;
        }
    }
    free(item);
    return list;
}

lp_ini_list lp_ini_split(const char *value, const char *separators)
{
    return split(value, separators, false);
}

lp_ini_list lp_ini_split_quoted(const char *value, const char *separators)
{
    return split(value, separators, true);
}

char *lp_ini_unquote(const char *value)
{
    lp_ini_list whole = lp_ini_split(value, "");
    char *text = lp_strdup(whole.count ? whole.items[0] : "");
    lp_ini_list_free(&whole);
    return text;
}

void lp_ini_list_free(lp_ini_list *list)
{
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (lp_ini_list){0};
}
