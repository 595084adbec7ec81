#include "sim/sample/trail.h"

static unsigned kind_of(const lp_uop *uop)
{
    if (uop->op_class == LP_OP_STORE) return LP_TRAIL_WRITE;
    return uop->flags & LP_UOP_PREFETCH ? LP_TRAIL_HINT : LP_TRAIL_READ;
}

void lp_trail_add_run(lp_trail *trail, const lp_code *code, const lp_run *run)
{
    const uint64_t *address = run->addresses;
    for (uint32_t i = 0; i < run->count; i++) {
        const lp_instruction *flow = lp_code_at(code, run->instructions[i]);
        trail->words[trail->count++] = lp_trail_block_word(
            (lp_trail_block){flow->pc, flow->length, flow->branch, flow->length});
        for (const lp_uop *uop = flow->uops; uop < flow->uops + flow->uop_count; uop++)
            if (lp_uop_accesses_memory(uop))
                trail->words[trail->count++] = lp_trail_word(kind_of(uop), *address++);
    }
}
