/* Reads a `where` or a `from`. */
#include "base/ini.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/where_terms.h"
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

const char *const lp_selector_names[] = {"function", "pc",    "line",  "loop",         "class",
                                         "op",       "calls", "level", "mispredicted", "critical"};

static bool parse_number(const char *text, int base, const char **rest, uint64_t *out)
{
    if (!isxdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    *out = strtoull(text, &end, base);
    *rest = end;
    return end != text && errno == 0;
}

static bool parse_numbers(const char *text, int base, lp_term *out)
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

static lp_status parse_line(lp_term *item, lp_error *err)
{
    const char *colon = strrchr(item->text, ':');
    if (!colon || !parse_numbers(colon + 1, 10, item))
        return lp_fail(err, LP_BAD_INPUT,
                       "line:%.80s is not a line; write line:sort.c:88, line:sort.c:80-90 or "
                       "line:sort.c:*",
                       item->text);
    item->file = lp_format("%.*s", (int)(colon - item->text), item->text);
    return LP_OK;
}

/* Sets bit n of *set for each of the names that the term's glob fits. */
static lp_status parse_names(const lp_term *item, const char *const *names, size_t count,
                             uint64_t *set, lp_error *err)
{
    *set = 0;
    for (size_t i = 0; i < count; i++)
        *set |= (uint64_t)(fnmatch(item->text, names[i], FNM_CASEFOLD) == 0) << i;
    return *set ? LP_OK
                : lp_fail_unknown(err, lp_selector_names[item->by], item->text, names, count);
}

/* A class is that of a micro-op, or a kind of branch. */
static lp_status parse_class(lp_term *item, lp_error *err)
{
    const char *names[LP_OP_CLASS_COUNT + LP_BRANCH_KIND_COUNT - 1];
    for (lp_op_class id = 0; id < LP_OP_CLASS_COUNT; id++) names[id] = lp_op_class_name(id);
    for (lp_branch_kind kind = 1; kind < LP_BRANCH_KIND_COUNT; kind++)
        names[LP_OP_CLASS_COUNT + kind - 1] = lp_branch_kind_name(kind);
    lp_status status = parse_names(item, names, LP_COUNT_OF(names), &item->classes, err);
    item->kinds = (uint32_t)(item->classes >> LP_OP_CLASS_COUNT << 1);
    return status;
}

static lp_status parse_level(lp_term *item, lp_error *err)
{
    static const char *const names[] = {"l1d", "l2", "llc", "dram", "l1", "l3"};
    uint64_t set;
    lp_status status = parse_names(item, names, LP_COUNT_OF(names), &set, err);
    item->kinds = (uint32_t)(set % 16 | (set >> 4 & 1) << LP_LEVEL_L1 | (set >> 5) << LP_LEVEL_LLC);
    return status;
}

static lp_status parse_term(const lp_where *where, lp_term *item, lp_error *err)
{
    const char *name = lp_selector_names[item->by];
    if (item->by == LP_BY_MISPREDICTED)
        return *item->text
                   ? lp_fail(err, LP_BAD_INPUT,
                             "mispredicted takes no value, so %.80s needs a selector of its own",
                             item->text)
                   : LP_OK;
    if (!*item->text)
        return lp_fail(err, LP_BAD_INPUT, "%s needs something after %s:", lp_where_key(where),
                       name);
    switch (item->by) {
    case LP_BY_LINE: return parse_line(item, err);
    case LP_BY_OP_CLASS: return parse_class(item, err);
    case LP_BY_LEVEL: return parse_level(item, err);
    case LP_BY_CRITICAL:
        if (lp_parse_share(item->text, &item->share) && item->share > 0 && item->share <= 1)
            return LP_OK;
        return lp_fail(err, LP_BAD_INPUT,
                       "critical:%.80s is not a share above 0; write critical:10%%", item->text);
    case LP_BY_PC:
    case LP_BY_LOOP:
        if (parse_numbers(item->text, 16, item)) return LP_OK;
        return lp_fail(err, LP_BAD_INPUT, "%s:%.80s is not an address; write %s:0x401a2c", name,
                       item->text, name);
    default: return LP_OK;
    }
}

bool lp_is_where_selector(const char *word)
{
    return lp_same_name(word, lp_nearest_name(word, lp_selector_names, LP_SELECTOR_COUNT));
}

static lp_status fail_selector(const lp_where *where, const char *text, lp_error *err)
{
    const char *colon = strchr(text, ':'), *key = lp_where_key(where);
    char *word = lp_format("%.*s", (int)strcspn(text, ":"), text);
    lp_suggestion nearest = {.wanted = word};
    lp_suggest(&nearest, lp_nearest_name(word, lp_selector_names, LP_SELECTOR_COUNT));
    if (colon && colon[1] != ':' && !strchr(word, '.') && lp_suggestion_is_close(&nearest))
        lp_fail(err, LP_BAD_INPUT, "%s has no selector %.80s:; did you mean %s:?", key, word,
                nearest.name);
    else
        lp_fail(err, LP_BAD_INPUT,
                "%s = %.80s must start with function:, pc:, line:, loop:, class:, op:, calls:, "
                "level: or critical:, or be mispredicted",
                key, text);
    free(word);
    return LP_BAD_INPUT;
}

/* Moves *text past its selector. LP_SELECTOR_COUNT if it has none. */
static lp_selector take_selector(const char **text)
{
    for (lp_selector by = 0; by < LP_SELECTOR_COUNT; by++) {
        size_t length = strlen(lp_selector_names[by]);
        if (strncasecmp(*text, lp_selector_names[by], length) != 0) continue;
        const char *rest = *text + length + strspn(*text + length, " \t");
        if (by == LP_BY_MISPREDICTED ? *rest : rest[0] != ':' || rest[1] == ':') continue;
        *text = *rest ? rest + 1 + strspn(rest + 1, " \t") : rest;
        return by;
    }
    return LP_SELECTOR_COUNT;
}

/* `item` says how it joins those before. After a comma, one without a selector is a further value
 * of the one before it. */
static lp_status add_term(lp_where *where, lp_term item, const char *quoted, lp_error *err)
{
    char *plain = lp_ini_unquote(quoted);
    const char *text = plain;
    item.by = take_selector(&text);
    item.opens_factor = item.by != LP_SELECTOR_COUNT;
    if (!item.opens_factor && item.opens_alternative && !item.negated && where->terms.count)
        item = (lp_term){.by = where->terms.items[where->terms.count - 1].by};
    lp_status status = item.by == LP_SELECTOR_COUNT ? fail_selector(where, text, err) : LP_OK;
    if (status == LP_OK) {
        item.text = lp_strdup(text);
        status = parse_term(where, &item, err);
        LP_PUSH(where->terms, item);
    }
    free(plain);
    return status;
}

static bool is_joining_word(const char *word)
{
    return strcasecmp(word, "and") == 0 || strcasecmp(word, "or") == 0;
}

/* Adds what stands between two commas. */
static lp_status add_item(lp_where *where, const char *text, lp_error *err)
{
    lp_ini_list words = lp_ini_split_quoted(text, " \t");
    lp_term item = {.opens_alternative = true};
    lp_text phrase = {0};
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i <= words.count; i++) {
        const char *word = i < words.count ? words.items[i] : NULL;
        if (word && !phrase.length && strcasecmp(word, "not") == 0) {
            item.negated = !item.negated;
        } else if (word && !is_joining_word(word)) {
            lp_text_printf(&phrase, "%s%s", phrase.length ? " " : "", word);
        } else {
            status = phrase.length
                         ? add_term(where, item, phrase.bytes, err)
                         : lp_fail(err, LP_BAD_INPUT,
                                   "%s = %.80s lacks a selector beside its and, or or not",
                                   lp_where_key(where), text);
            item = (lp_term){.opens_alternative = word && strcasecmp(word, "or") == 0};
            lp_text_free(&phrase);
        }
    }
    lp_ini_list_free(&words);
    return status;
}

bool lp_term_is_combined(const lp_where *where, const lp_term *term)
{
    while (!term->opens_alternative) term--;
    const lp_term *end = where->terms.items + where->terms.count;
    for (const lp_term *next = term + 1; next < end && !next->opens_alternative; next++)
        if (next->opens_factor) return true;
    return term->negated;
}

static bool needs_quotes(const char *text)
{
    lp_ini_list words = lp_ini_split_quoted(text, " ");
    bool needs = strpbrk(text, ",;#|'\t") || strstr(text, "  ");
    for (size_t i = 0; i < words.count; i++) needs |= is_joining_word(words.items[i]);
    lp_ini_list_free(&words);
    return needs;
}

static char *canonical_text(const lp_where *where)
{
    lp_text text = {0};
    bool is_combined = false;
    for (const lp_term *item = where->terms.items; item < where->terms.items + where->terms.count;
         item++) {
        const char *quote = needs_quotes(item->text) ? "\"" : "";
        if (item->opens_alternative) is_combined = lp_term_is_combined(where, item);
        if (text.length)
            lp_text_add(&text, item->opens_factor && !item->opens_alternative ? " and " : ", ");
        if (item->opens_factor || !is_combined)
            lp_text_printf(&text, "%s%s%s", item->negated ? "not " : "",
                           lp_selector_names[item->by], item->by == LP_BY_MISPREDICTED ? "" : ":");
        lp_text_printf(&text, "%s%s%s", quote, item->text, quote);
    }
    return lp_text_take(&text);
}

/* The caller frees *out, even if this fails. */
static lp_status parse(const char *key, const char *text, lp_where **out, lp_error *err)
{
    lp_where *where = *out = LP_NEW(lp_where);
    where->mark = lp_same_name(key, "from") ? LP_MARK_FROM : LP_MARK_WHERE;
    lp_ini_list items = lp_ini_split_quoted(text, ",");
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < items.count; i++)
        status = add_item(where, items.items[i], err);
    if (!items.count)
        status = lp_fail(err, LP_BAD_INPUT, "%s has no value; write %s = function:NAME",
                         lp_where_key(where), lp_where_key(where));
    lp_ini_list_free(&items);
    if (status == LP_OK) where->text = canonical_text(where);
    return status;
}

lp_status lp_where_parse(const lp_assignment *assignment, lp_where **out, lp_error *err)
{
    enum { MAX_KIB = 64 };
    if (strlen(assignment->value) > MAX_KIB << 10)
        return lp_fail(err, LP_BAD_INPUT, "%s is longer than %d KiB; use a glob or a range",
                       assignment->key, MAX_KIB);
    lp_where *where;
    lp_status status = parse(assignment->key, assignment->value, &where, err);
    if (status != LP_OK) {
        lp_where_free(where);
        return status;
    }
    where->place = assignment->origin && assignment->line
                       ? lp_format("%s:%d: ", assignment->origin, assignment->line)
                       : lp_strdup("");
    *out = where;
    return LP_OK;
}

const char *lp_where_place(const lp_where *where)
{
    return where->place;
}

lp_where *lp_where_restore(const char *key, const char *text, const char *place)
{
    lp_where *where;
    lp_error unused; /* It has been parsed before. */
    parse(key, text, &where, &unused);
    where->place = lp_strdup(place);
    return where;
}

lp_where *lp_where_copy(const lp_where *where)
{
    if (!where) return NULL;
    lp_where *copy = LP_NEW(lp_where);
    copy->mark = where->mark;
    copy->text = lp_strdup(where->text);
    copy->place = lp_strdup(where->place);
    for (size_t i = 0; i < where->terms.count; i++) {
        lp_term item = where->terms.items[i];
        item.text = lp_strdup(item.text);
        item.file = lp_strdup(item.file);
        item.glob = lp_strdup(item.glob);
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
        free(where->terms.items[i].glob);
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
