#include "mfir/import/cracking.h"
#include "base/alloc.h"
#include <assert.h>
#include <string.h>

enum { MERGED_SOURCES = LP_REG_COUNT - 1, MERGED_DATA = LP_REG_COUNT - 2 };

bool lp_registers_have(const lp_registers *list, lp_reg reg)
{
    for (unsigned i = 0; i < list->count; i++)
        if (list->items[i] == reg) return true;
    return false;
}

void lp_registers_add(lp_registers *list, lp_reg reg)
{
    if (reg != LP_NO_REG && list->count < LP_MAX_LISTED_REGISTERS && !lp_registers_have(list, reg))
        list->items[list->count++] = reg;
}

bool lp_registers_remove(lp_registers *list, lp_reg reg)
{
    unsigned kept = 0, before = list->count;
    for (unsigned i = 0; i < before; i++)
        if (list->items[i] != reg) list->items[kept++] = list->items[i];
    list->count = kept;
    return kept < before;
}

/* Takes from the ends of both lists as many registers as fit. */
static lp_uop *add_uop(lp_cracking *self, lp_op_class op_class, lp_registers *sources,
                       lp_registers *dests)
{
    assert(self->count < LP_MAX_UOPS);
    lp_uop *uop = &self->uops[self->count];
    *uop = (lp_uop){.op_class = op_class, .flags = self->count++ ? LP_UOP_FUSIBLE : 0};
    unsigned source_count = LP_MIN(sources->count, LP_MAX_SOURCES);
    unsigned dest_count = LP_MIN(dests->count, LP_MAX_DESTS);
    sources->count -= source_count;
    dests->count -= dest_count;
    memcpy(uop->sources, sources->items + sources->count, source_count * sizeof(lp_reg));
    memcpy(uop->dests, dests->items + dests->count, dest_count * sizeof(lp_reg));
    for (unsigned i = 0; i < dest_count; i++) {
        const lp_reg reg = uop->dests[i];
        if (reg >= self->first_vector && reg <= self->last_vector)
            uop->flags |= LP_UOP_WRITES_FP;
        else if (reg != self->flags && reg < LP_FIRST_TEMPORARY)
            uop->flags |= LP_UOP_WRITES_INT;
    }
    return uop;
}

lp_registers lp_merge_registers(lp_cracking *cracking, lp_registers sources, lp_reg temporary)
{
    while (sources.count > LP_MAX_SOURCES) {
        lp_registers last = {0}, merged = lp_one_register(temporary);
        for (unsigned count = LP_MIN(sources.count + 1 - LP_MAX_SOURCES, LP_MAX_SOURCES); count--;)
            lp_registers_add(&last, sources.items[--sources.count]);
        add_uop(cracking, LP_OP_INT_ALU, &last, &merged);
        lp_registers_add(&sources, temporary);
    }
    return sources;
}

lp_uop *lp_crack(lp_cracking *cracking, lp_op_class op_class, lp_registers sources,
                 lp_registers dests)
{
    sources = lp_merge_registers(cracking, sources, MERGED_SOURCES);
    /* Nothing may follow a branch. */
    while (op_class == LP_OP_BRANCH && dests.count > LP_MAX_DESTS) {
        lp_registers same = sources;
        add_uop(cracking, LP_OP_INT_ALU, &same, &dests);
    }
    lp_uop *uop = add_uop(cracking, op_class, &sources, &dests);
    while (dests.count) {
        lp_registers result = lp_one_register(uop->dests[0]);
        add_uop(cracking, LP_OP_INT_ALU, &result, &dests);
    }
    return uop;
}

void lp_crack_store(lp_cracking *cracking, lp_registers address, lp_registers data, unsigned bytes)
{
    const lp_registers none = {0};
    /* Nothing may come between a store and its data. */
    data = lp_merge_registers(cracking, data, MERGED_DATA);
    lp_crack(cracking, LP_OP_STORE, address, none)->access_bytes = (uint8_t)bytes;
    lp_crack(cracking, LP_OP_STORE_DATA, data, none);
}
