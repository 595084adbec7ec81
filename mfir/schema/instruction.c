#include "mfir/schema/instruction.h"

const char *lp_op_class_name(lp_op_class op_class)
{
#define AS_NAME(enumerator, name, help) #name,
    static const char *const names[] = {LP_OP_CLASSES(AS_NAME)};
    return names[op_class];
}

const char *lp_branch_kind_name(lp_branch_kind kind)
{
    static const char *const names[LP_BRANCH_KIND_COUNT] = {
        "none", "conditional", "jump", "indirect_jump", "call", "indirect_call", "return"};
    return names[kind];
}

static void add_source(lp_uop *uop, lp_reg source)
{
    for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
        if (uop->sources[i] == source) return;
    for (unsigned i = 0; i < LP_MAX_SOURCES; i++) {
        if (uop->sources[i] != LP_NO_REG) continue;
        uop->sources[i] = source;
        return;
    }
}

static bool written_between(const lp_uop *begin, const lp_uop *end, lp_reg wanted)
{
    for (const lp_uop *uop = begin; uop < end; uop++)
        for (unsigned i = 0; i < LP_MAX_DESTS; i++)
            if (uop->dests[i] == wanted) return true;
    return false;
}

lp_uop lp_uncracked_uop(const lp_instruction *instruction, unsigned index)
{
    const lp_uop *own = &instruction->uops[index];
    lp_uop whole = *own;
    if (!lp_uop_accesses_memory(own)) return whole;
    for (const lp_uop *later = own + 1; later < instruction->uops + instruction->uop_count; later++)
        for (unsigned i = 0; i < LP_MAX_SOURCES; i++)
            if (!written_between(own, later, later->sources[i]))
                add_source(&whole, later->sources[i]);
    return whole;
}
