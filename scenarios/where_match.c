/* Says whether a `where` or a `from` selects an instruction. */
#include "base/function_name.h"
#include "scenarios/where_terms.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool number_matches(const lp_term *item, uint64_t number)
{
    if (!item->glob) return item->first <= number && number <= item->last;
    char text[32];
    snprintf(text, sizeof text, item->by == LP_BY_LINE ? "%" PRIu64 : "0x%" PRIx64, number);
    return fnmatch(item->glob, text, FNM_CASEFOLD) == 0;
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

static bool frame_matches(const lp_term *item, const lp_frame *frame)
{
    if (item->by != LP_BY_LINE)
        return frame->function && lp_function_matches(item->text, frame->function);
    return number_matches(item, frame->line) && file_matches(item->file, frame->file);
}

static bool place_matches(const lp_term *item, const lp_code *code, uint32_t id)
{
    const lp_place *place = lp_code_place(code, id);
    uint32_t count = item->by == LP_BY_LOOP ? place->loop_count : place->frame_count;
    for (uint32_t i = 0; i < count; i++)
        if (item->by == LP_BY_LOOP ? number_matches(item, place->loops[i])
                                   : frame_matches(item, &place->frames[i]))
            return true;
    return false;
}

static bool caller_matches(const lp_term *item, const lp_code *code, uint32_t stack)
{
    for (; stack >= LP_FIRST_STACK; stack = lp_code_stack(code, stack)->outer) {
        uint32_t call = lp_code_stack(code, stack)->call;
        if (call != LP_LOST_CALLS && place_matches(item, code, call)) return true;
    }
    return false;
}

/* The step of the stack pointer does not make a push an addition. */
static bool class_matches(const lp_term *item, const lp_instruction *instruction)
{
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++)
        if (item->classes >> uop->op_class & 1 &&
            !(uop->flags & LP_UOP_STACK && uop->op_class == LP_OP_INT_ALU))
            return true;
    return item->kinds >> instruction->branch & 1;
}

/* A prefix such as `lock` may be named or left out. */
static bool mnemonic_matches(const char *pattern, const char *text)
{
    if (fnmatch(pattern, text, FNM_CASEFOLD) == 0 && strchr(pattern, ' ')) return true;
    char *word = lp_format("%.*s", (int)strcspn(text, " \t"), text);
    bool matches = *word && fnmatch(pattern, word, FNM_CASEFOLD) == 0,
         is_prefix = fnmatch("@(lock|rep|rep[ez]|repn[ez]|notrack|bnd)", word, FNM_EXTMATCH) == 0;
    text += strlen(word);
    free(word);
    return matches || (is_prefix && mnemonic_matches(pattern, text + strspn(text, " \t")));
}

bool lp_term_matches(const lp_term *term, const lp_code *code, uint32_t id, const lp_fate *fate)
{
    const lp_instruction *instruction = lp_code_at(code, id);
    switch (term->by) {
    case LP_BY_PC: return number_matches(term, instruction->pc);
    case LP_BY_OP_CLASS: return class_matches(term, instruction);
    case LP_BY_MNEMONIC: return mnemonic_matches(term->text, instruction->text);
    case LP_BY_CALLS:
        return place_matches(term, code, id) || caller_matches(term, code, fate->stack);
    case LP_BY_LEVEL: return term->kinds & fate->levels;
    case LP_BY_MISPREDICTED: return fate->mispredicted;
    case LP_BY_CRITICAL: return fate->criticality < term->share;
    default: return place_matches(term, code, id);
    }
}

/* Without a fate, a factor that depends on one holds. */
static bool holds(const lp_where *where, const lp_code *code, uint32_t id, const lp_fate *fate)
{
    const lp_term *term = where->terms.items, *end = term + where->terms.count;
    bool alternative = false;
    while (term < end && !(alternative && term->opens_alternative)) {
        const lp_term *factor = term;
        bool is_unknown = !fate && factor->by >= LP_BY_CALLS, any = false;
        alternative |= factor->opens_alternative;
        do any = any || (alternative && !is_unknown && lp_term_matches(term, code, id, fate));
        while (++term < end && !term->opens_factor);
        alternative &= is_unknown || any != factor->negated;
    }
    return alternative;
}

bool lp_where_may_match(const lp_where *where, const lp_code *code, uint32_t id)
{
    return holds(where, code, id, NULL);
}

bool lp_where_matches_fate(const lp_where *where, const lp_code *code, uint32_t id,
                           const lp_fate *fate)
{
    return !where || holds(where, code, id, fate);
}

bool lp_where_matches(const lp_where *where, const lp_code *code, uint32_t id)
{
    uint8_t marks = lp_code_at(code, id)->marks;
    if (where && marks & LP_MARK_REWRITTEN) return marks & where->mark;
    return lp_where_matches_fate(where, code, id, &(lp_fate){.criticality = 1});
}

unsigned lp_where_needs(const lp_where *where)
{
    static const unsigned by_selector[LP_SELECTOR_COUNT] = {
        [LP_BY_CALLS] = LP_NEEDS_STACKS,
        [LP_BY_LEVEL] = LP_NEEDS_LEVELS,
        [LP_BY_MISPREDICTED] = LP_NEEDS_PREDICTIONS,
        [LP_BY_CRITICAL] = LP_NEEDS_CRITICALITY};
    unsigned needs = 0;
    for (size_t i = 0; where && i < where->terms.count; i++)
        needs |= by_selector[where->terms.items[i].by];
    return needs;
}
