#include "scenarios/where.h"
#include "base/file.h"
#include "base/function_name.h"
#include "base/ini.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef enum { BY_FUNCTION, BY_PC, BY_LINE, BY_LOOP, SELECTOR_COUNT } selector;
static const char *const selector_names[] = {"function", "pc", "line", "loop"};

/* Addresses or line numbers: those that fit the glob, or else those from `first` to `last`. */
typedef struct {
    uint64_t first, last;
    char *glob;
} numbers;

typedef struct {
    selector by;
    char *text; /* As written, after the selector. */
    char *file; /* BY_LINE only. */
    numbers numbers;
} term;

struct lp_where {
    char *text;
    char *place; /* "FILE:LINE: ", or empty. */
    LP_ARRAY(term) terms;
};

static bool parse_number(const char *text, int base, const char **rest, uint64_t *out)
{
    if (!isxdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    *out = strtoull(text, &end, base);
    *rest = end;
    return end != text && errno == 0;
}

static bool parse_numbers(const char *text, int base, numbers *out)
{
    if (strpbrk(text, "*?[")) {
        out->glob = lp_strdup(text);
        return true;
    }
    const char *rest;
    if (!parse_number(text, base, &rest, &out->first)) return false;
    out->last = out->first;
    size_t dash = lp_starts_with(rest, "..") ? 2 : *rest == '-';
    if (dash && !parse_number(rest + dash, base, &rest, &out->last)) return false;
    return !*rest && out->first <= out->last;
}

static lp_status parse_term(term *item, lp_error *err)
{
    const char *name = selector_names[item->by];
    if (!*item->text) return lp_fail(err, LP_BAD_INPUT, "where needs something after %s:", name);
    if (item->by == BY_FUNCTION) return LP_OK;
    if (item->by != BY_LINE) {
        if (parse_numbers(item->text, 16, &item->numbers)) return LP_OK;
        return lp_fail(err, LP_BAD_INPUT, "%s:%.80s is not an address; write %s:0x401a2c", name,
                       item->text, name);
    }
    const char *colon = strrchr(item->text, ':');
    if (!colon || !parse_numbers(colon + 1, 10, &item->numbers))
        return lp_fail(err, LP_BAD_INPUT,
                       "line:%.80s is not a line; write line:sort.c:88, line:sort.c:80-90 or "
                       "line:sort.c:*",
                       item->text);
    item->file = lp_format("%.*s", (int)(colon - item->text), item->text);
    return LP_OK;
}

bool lp_is_where_selector(const char *word)
{
    return lp_same_name(word, lp_nearest_name(word, selector_names, SELECTOR_COUNT));
}

static lp_status fail_selector(const char *text, lp_error *err)
{
    const char *colon = strchr(text, ':');
    char *word = lp_format("%.*s", (int)strcspn(text, ":"), text);
    lp_suggestion nearest = {.wanted = word};
    lp_suggest(&nearest, lp_nearest_name(word, selector_names, SELECTOR_COUNT));
    if (colon && colon[1] != ':' && !strchr(word, '.') && lp_suggestion_is_close(&nearest))
        lp_fail(err, LP_BAD_INPUT, "where has no selector %.80s:; did you mean %s:?", word,
                nearest.name);
    else
        lp_fail(err, LP_BAD_INPUT,
                "where = %.80s must start with function:, pc:, line: or loop:", text);
    free(word);
    return LP_BAD_INPUT;
}

/* An item without a selector has that of the item before it. */
static lp_status add_term(lp_where *where, const char *text, lp_error *err)
{
    term item = {.by = where->terms.count ? where->terms.items[where->terms.count - 1].by
                                          : SELECTOR_COUNT};
    for (selector by = 0; by < SELECTOR_COUNT; by++) {
        size_t length = strlen(selector_names[by]);
        if (strncasecmp(text, selector_names[by], length) != 0) continue;
        const char *colon = text + length + strspn(text + length, " \t");
        if (colon[0] != ':' || colon[1] == ':') continue;
        item.by = by;
        text = colon + 1 + strspn(colon + 1, " \t");
        break;
    }
    if (item.by == SELECTOR_COUNT) return fail_selector(text, err);
    item.text = lp_strdup(text);
    lp_status status = parse_term(&item, err);
    LP_PUSH(where->terms, item);
    return status;
}

static char *canonical_text(const lp_where *where)
{
    lp_text text = {0};
    for (size_t i = 0; i < where->terms.count; i++) {
        const term *item = &where->terms.items[i];
        const char *quote = strpbrk(item->text, ",;#|'") ? "\"" : "";
        lp_text_printf(&text, "%s%s:%s%s%s", i ? ", " : "", selector_names[item->by], quote,
                       item->text, quote);
    }
    return lp_text_take(&text);
}

lp_status lp_where_parse(const char *text, const char *origin, int line, lp_where **out,
                         lp_error *err)
{
    enum { MAX_KIB = 64 };
    if (strlen(text) > MAX_KIB << 10)
        return lp_fail(err, LP_BAD_INPUT, "where is longer than %d KiB; use a glob or a range",
                       MAX_KIB);
    lp_where *where = LP_NEW(lp_where);
    lp_ini_list items = lp_ini_split(text, ",");
    lp_status status = LP_OK;
    if (!items.count)
        status = lp_fail(err, LP_BAD_INPUT, "where has no value; write where = function:NAME");
    for (size_t i = 0; status == LP_OK && i < items.count; i++)
        status = add_term(where, items.items[i], err);
    lp_ini_list_free(&items);
    if (status != LP_OK) {
        lp_where_free(where);
        return status;
    }
    where->text = canonical_text(where);
    where->place = origin && line ? lp_format("%s:%d: ", origin, line) : lp_strdup("");
    *out = where;
    return LP_OK;
}

const char *lp_where_place(const lp_where *where)
{
    return where->place;
}

lp_where *lp_where_restore(const char *text, const char *place)
{
    lp_where *where = LP_NEW(lp_where);
    lp_error unused; /* It has been parsed before. */
    lp_ini_list items = lp_ini_split(text, ",");
    for (size_t i = 0; i < items.count; i++) add_term(where, items.items[i], &unused);
    lp_ini_list_free(&items);
    where->text = lp_strdup(text);
    where->place = lp_strdup(place);
    return where;
}

lp_where *lp_where_copy(const lp_where *where)
{
    if (!where) return NULL;
    lp_where *copy = LP_NEW(lp_where);
    copy->text = lp_strdup(where->text);
    copy->place = lp_strdup(where->place);
    for (size_t i = 0; i < where->terms.count; i++) {
        term item = where->terms.items[i];
        item.text = lp_strdup(item.text);
        item.file = lp_strdup(item.file);
        item.numbers.glob = lp_strdup(item.numbers.glob);
        LP_PUSH(copy->terms, item);
    }
    return copy;
}

void lp_where_free(lp_where *where)
{
    if (!where) return;
    for (size_t i = 0; i < where->terms.count; i++) {
        free(where->terms.items[i].text);
        free(where->terms.items[i].file);
        free(where->terms.items[i].numbers.glob);
    }
    free(where->terms.items);
    free(where->text);
    free(where->place);
    free(where);
}

const char *lp_where_text(const lp_where *where)
{
    return where ? where->text : "";
}

static bool number_matches(const term *item, uint64_t number)
{
    if (!item->numbers.glob) return item->numbers.first <= number && number <= item->numbers.last;
    char text[32];
    snprintf(text, sizeof text, item->by == BY_LINE ? "%" PRIu64 : "0x%" PRIx64, number);
    return fnmatch(item->numbers.glob, text, FNM_CASEFOLD) == 0;
}

/* The pattern may leave out any number of leading folders. */
static bool file_matches(const char *pattern, const char *path)
{
    while (path && fnmatch(pattern, path, FNM_CASEFOLD) != 0) {
        path = strchr(path, '/');
        if (path) path++;
    }
    return path != NULL;
}

static bool frame_matches(const term *item, const lp_frame *frame)
{
    if (item->by == BY_FUNCTION)
        return frame->function && lp_function_matches(item->text, frame->function);
    return number_matches(item, frame->line) && file_matches(item->file, frame->file);
}

static bool term_matches(const term *item, const lp_code *code, uint32_t id)
{
    if (item->by == BY_PC) return number_matches(item, lp_code_at(code, id)->pc);
    const lp_place *place = lp_code_place(code, id);
    uint32_t count = item->by == BY_LOOP ? place->loop_count : place->frame_count;
    for (uint32_t i = 0; i < count; i++)
        if (item->by == BY_LOOP ? number_matches(item, place->loops[i])
                                : frame_matches(item, &place->frames[i]))
            return true;
    return false;
}

bool lp_where_matches(const lp_where *where, const lp_code *code, uint32_t id)
{
    if (!where) return true;
    for (size_t i = 0; i < where->terms.count; i++)
        if (term_matches(&where->terms.items[i], code, id)) return true;
    return false;
}

/* The search for what the user may have meant. Nearer names win, and then nearer numbers. */
typedef struct {
    char *text;
    size_t name_distance;
    uint64_t number_distance;
} nearest_place;

static void offer(nearest_place *nearest, const term *item, const char *name, uint64_t number)
{
    lp_suggestion suggestion = {.wanted = item->file ? item->file : item->text};
    lp_suggest(&suggestion, name);
    uint64_t wanted = item->numbers.first;
    uint64_t apart = number > wanted ? number - wanted : wanted - number;
    if (nearest->text &&
        (suggestion.distance > nearest->name_distance ||
         (suggestion.distance == nearest->name_distance && apart >= nearest->number_distance)))
        return;
    free(nearest->text);
    nearest->text = item->by == BY_FUNCTION ? lp_strdup(name)
                    : item->by == BY_LINE   ? lp_format("%s:%" PRIu64, name, number)
                                            : lp_format("0x%" PRIx64, number);
    nearest->name_distance = suggestion.distance;
    nearest->number_distance = apart;
}

static void offer_instruction(nearest_place *nearest, const term *item, const lp_code *code,
                              uint32_t id)
{
    if (item->by == BY_PC) {
        offer(nearest, item, NULL, lp_code_at(code, id)->pc);
        return;
    }
    const lp_place *place = lp_code_place(code, id);
    for (uint32_t i = 0; item->by == BY_LOOP && i < place->loop_count; i++)
        offer(nearest, item, NULL, place->loops[i]);
    for (uint32_t i = 0; i < place->frame_count; i++) {
        const lp_frame *frame = &place->frames[i];
        if (item->by == BY_LINE && frame->file)
            offer(nearest, item, lp_path_name(frame->file), frame->line);
        if (item->by != BY_FUNCTION || !frame->function) continue;
        char *plain = lp_function_plain_name(frame->function);
        const char *scope_end = strrchr(plain, ':');
        offer(nearest, item, plain, 0);
        if (scope_end) offer(nearest, item, scope_end + 1, 0);
        free(plain);
    }
}

static char *explain_miss(const lp_where *where, const term *item, const lp_code *code,
                          const uint64_t *executions, size_t count)
{
    static const char *const needs[] = {
        [BY_FUNCTION] = "the input has no symbols",
        [BY_PC] = "the region is empty",
        [BY_LINE] = "the input has no source lines; build the program with -g",
        [BY_LOOP] = "the input has no known loops"};
    nearest_place nearest = {0};
    for (uint32_t id = 0; id < count; id++)
        if (executions[id]) offer_instruction(&nearest, item, code, id);
    const char *by = selector_names[item->by];
    lp_text text = {0};
    lp_text_printf(&text, "%swhere = %s:%.200s matches no measured instruction; ", where->place, by,
                   item->text);
    if (nearest.text)
        lp_text_printf(&text, "the nearest is %s:%.200s", by, nearest.text);
    else
        lp_text_add(&text, needs[item->by]);
    free(nearest.text);
    return lp_text_take(&text);
}

static bool term_ran(const term *item, const lp_code *code, const uint64_t *executions,
                     size_t count)
{
    for (uint32_t id = 0; id < count; id++)
        if (executions[id] && term_matches(item, code, id)) return true;
    return false;
}

lp_status lp_where_check(const lp_where *where, const lp_code *code, const uint64_t *executions,
                         size_t count, lp_names *warnings, lp_error *err)
{
    if (!where) return LP_OK;
    lp_ini_list misses = {0};
    for (size_t i = 0; i < where->terms.count; i++)
        if (!term_ran(&where->terms.items[i], code, executions, count))
            LP_PUSH(misses, explain_miss(where, &where->terms.items[i], code, executions, count));
    lp_status status = LP_OK;
    if (misses.count && misses.count == where->terms.count)
        status = lp_fail(err, LP_BAD_INPUT, "%s", misses.items[0]);
    for (size_t i = 0; status == LP_OK && i < misses.count; i++)
        lp_names_intern(warnings, misses.items[i]);
    lp_ini_list_free(&misses);
    return status;
}
