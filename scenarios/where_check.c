/* Tells the user of a selector that matched nothing, and of what they may have meant. */
#include "base/file.h"
#include "base/function_name.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/where_terms.h"
#include <inttypes.h>
#include <string.h>

/* The search for what the user may have meant. Nearer names win, and then nearer numbers. */
typedef struct {
    char *text;
    size_t name_distance;
    uint64_t number_distance;
} nearest_place;

static bool is_named(const lp_term *item)
{
    return item->by != LP_BY_PC && item->by != LP_BY_LINE && item->by != LP_BY_LOOP;
}

static void offer(nearest_place *nearest, const lp_term *item, const char *name, uint64_t number)
{
    lp_suggestion suggestion = {.wanted = item->file ? item->file : item->text};
    lp_suggest(&suggestion, name);
    uint64_t wanted = item->first;
    uint64_t apart = number > wanted ? number - wanted : wanted - number;
    if (nearest->text &&
        (suggestion.distance > nearest->name_distance ||
         (suggestion.distance == nearest->name_distance && apart >= nearest->number_distance)))
        return;
    free(nearest->text);
    nearest->text = is_named(item)           ? lp_strdup(name)
                    : item->by == LP_BY_LINE ? lp_format("%s:%" PRIu64, name, number)
                                             : lp_format("0x%" PRIx64, number);
    nearest->name_distance = suggestion.distance;
    nearest->number_distance = apart;
}

static void offer_instruction(nearest_place *nearest, const lp_term *item, const lp_code *code,
                              uint32_t id)
{
    if (item->by == LP_BY_PC) {
        offer(nearest, item, NULL, lp_code_at(code, id)->pc);
        return;
    }
    if (item->by == LP_BY_MNEMONIC) {
        const char *text = lp_code_at(code, id)->text;
        char *mnemonic = lp_format("%.*s", (int)strcspn(text, " \t"), text);
        if (*mnemonic) offer(nearest, item, mnemonic, 0);
        free(mnemonic);
        return;
    }
    const lp_place *place = lp_code_place(code, id);
    for (uint32_t i = 0; item->by == LP_BY_LOOP && i < place->loop_count; i++)
        offer(nearest, item, NULL, place->loops[i]);
    for (uint32_t i = 0; i < place->frame_count; i++) {
        const lp_frame *frame = &place->frames[i];
        if (item->by == LP_BY_LINE && frame->file)
            offer(nearest, item, lp_path_name(frame->file), frame->line);
        if (!is_named(item) || !frame->function) continue;
        char *plain = lp_function_plain_name(frame->function);
        const char *scope_end = strrchr(plain, ':');
        offer(nearest, item, plain, 0);
        if (scope_end) offer(nearest, item, scope_end + 1, 0);
        free(plain);
    }
}

typedef struct {
    const lp_code *code;
    const uint64_t *executions;
    size_t count;
} measured_code;

static char *explain_miss(const lp_where *where, const lp_term *item, const measured_code *ran)
{
    static const char *const needs[LP_SELECTOR_COUNT] = {
        [LP_BY_FUNCTION] = "the input has no symbols",
        [LP_BY_PC] = "the region is empty",
        [LP_BY_LINE] = "the input has no source lines; build the program with -g",
        [LP_BY_LOOP] = "the input has no known loops",
        [LP_BY_OP_CLASS] = "`longpole characterize` lists the classes that ran",
        [LP_BY_MNEMONIC] = "the input has no disassembly",
        [LP_BY_CALLS] = "the input has no symbols"};
    nearest_place nearest = {0};
    for (uint32_t id = 0; id < ran->count && item->by != LP_BY_OP_CLASS; id++)
        if (ran->executions[id]) offer_instruction(&nearest, item, ran->code, id);
    const char *by = lp_selector_names[item->by];
    lp_text text = {0};
    lp_text_printf(&text, "%s%s = %s:%.200s matches no measured instruction; ", where->place,
                   lp_where_key(where), by, item->text);
    if (nearest.text)
        lp_text_printf(&text, "the nearest is %s:%.200s", by, nearest.text);
    else
        lp_text_add(&text, needs[item->by]);
    free(nearest.text);
    return lp_text_take(&text);
}

/* A caller need not have run in the region itself. */
static bool term_ran(const lp_term *item, const measured_code *ran)
{
    for (uint32_t id = 0; id < ran->count && item->by <= LP_BY_CALLS; id++)
        if ((ran->executions[id] || item->by == LP_BY_CALLS) &&
            lp_term_matches(item, ran->code, id, &(lp_fate){0}))
            return true;
    return item->by > LP_BY_CALLS;
}

lp_status lp_where_fail_unmatched(const lp_where *where, lp_error *err)
{
    return lp_fail(
        err, LP_BAD_INPUT,
        "%s%s = %.200s matches no measured instruction; widen it, or measure another region",
        where->place, lp_where_key(where), where->text);
}

lp_status lp_where_check(const lp_where *where, const lp_code *code, const uint64_t *executions,
                         size_t count, lp_names *warnings, lp_error *err)
{
    if (!where) return LP_OK;
    const measured_code ran = {code, executions, count};
    const lp_term *end = where->terms.items + where->terms.count;
    bool matches = false, lacks_factor = false, factor_ran = false;
    for (uint32_t id = 0; id < count && !matches; id++)
        matches = executions[id] && lp_where_may_match(where, code, id);
    LP_ARRAY(char *) misses = {0};
    for (const lp_term *item = where->terms.items; item < end && !lacks_factor; item++) {
        bool has_run = term_ran(item, &ran);
        factor_ran = has_run || (factor_ran && !item->opens_factor);
        if (!has_run) LP_PUSH(misses, explain_miss(where, item, &ran));
        lacks_factor = !factor_ran && (item + 1 == end || item[1].opens_factor) &&
                       lp_term_is_combined(where, item);
    }
    lp_status status = LP_OK;
    if (misses.count && (lacks_factor || !matches || misses.count == where->terms.count))
        status =
            lp_fail(err, LP_BAD_INPUT, "%s", misses.items[lacks_factor ? misses.count - 1 : 0]);
    else if (!matches)
        status = lp_where_fail_unmatched(where, err);
    for (size_t i = 0; i < misses.count; i++) {
        if (status == LP_OK) lp_names_intern(warnings, misses.items[i]);
        free(misses.items[i]);
    }
    free(misses.items);
    return status;
}
