/* Instructions that ran before the measured ones. They have no flow and no times, and go only to
 * the flows layer, where they train caches and predictors. */
#include "mfir/compiler/state.h"
#include <inttypes.h>

static lp_status add_held(lp_compiler *compiler, bool more_follow, lp_error *err)
{
    lp_warmup *warmup = compiler->warmup;
    lp_open_flow *micro_ops[LP_MAX_UOPS];
    const size_t count = warmup->count;
    for (size_t i = 0; i < count; i++) micro_ops[i] = &warmup->micro_ops[i];
    warmup->count = 0;
    return lp_flows_builder_add(compiler->builder, micro_ops, count, more_follow, err);
}

lp_status lp_add_warmup(lp_compiler *compiler, const lp_open_flow *flow, int64_t cycle,
                        lp_error *err)
{
    if (!compiler->builder || !compiler->flows || compiler->next > 1)
        return lp_fail(err, LP_BAD_INPUT,
                       "cycle %" PRId64 ": a warm-up must come before the first flow, in a domain "
                       "that has instructions",
                       cycle);
    if (!compiler->warmup) compiler->warmup = LP_NEW(lp_warmup);
    lp_warmup *warmup = compiler->warmup;
    const bool continues = warmup->count && flow->row.marks & LP_MARK_MICRO_OP;
    lp_status status = LP_OK;
    if (warmup->count == LP_MAX_UOPS || (warmup->count && !continues))
        status = add_held(compiler, continues, err);
    lp_open_flow *held = &warmup->micro_ops[warmup->count++];
    *held = *flow;
    held->row.id = LP_WARMUP_FLOW;
    held->row.kind = continues ? LP_KIND_MICRO_OP : LP_KIND_INSTRUCTION;
    held->row.at[LP_AT_COMMIT] = cycle;
    held->row.at[LP_AT_SQUASH] = LP_ABSENT;
    return status;
}

lp_status lp_end_warmup(lp_compiler *compiler, lp_error *err)
{
    return compiler->warmup && compiler->warmup->count ? add_held(compiler, false, err) : LP_OK;
}
