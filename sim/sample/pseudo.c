#include "sim/sample/pseudo.h"
#include "base/hash.h"

/* No instruction set has it. The kernel's micro-ops are chained through it. */
enum { KERNEL_REGISTER = LP_FIRST_TEMPORARY - 1 };
enum { WARMS = LP_INSTRUCTION_CONTINUATION | LP_INSTRUCTION_WARMS };

static uint32_t id_of(lp_pseudo_code *pseudo, lp_instruction instruction, lp_uop uop)
{
    uint64_t shape = (uint64_t)uop.op_class << 24 | (uint64_t)instruction.flags << 16 |
                     (uint64_t)instruction.branch << 8 | instruction.length;
    uint64_t *known = lp_map_at(&pseudo->ids, lp_mix(instruction.pc) + shape);
    instruction.uops = &uop;
    instruction.uop_count = 1;
    if (!*known) *known = lp_code_add(pseudo->code, &instruction) + 1;
    return (uint32_t)*known - 1;
}

uint32_t lp_kernel_instruction(lp_pseudo_code *pseudo, lp_op_class op_class, uint64_t pc)
{
    const char *text = op_class == LP_OP_KERNEL_CALL    ? "(kernel: system call)"
                       : op_class == LP_OP_KERNEL_FAULT ? "(kernel: page fault)"
                                                        : "(kernel: copy)";
    return id_of(
        pseudo, (lp_instruction){.pc = pc, .text = text, .flags = LP_INSTRUCTION_CONTINUATION},
        (lp_uop){.op_class = op_class, .sources = {KERNEL_REGISTER}, .dests = {KERNEL_REGISTER}});
}

uint32_t lp_placeholder_instruction(lp_pseudo_code *pseudo, uint64_t pc)
{
    return id_of(pseudo, (lp_instruction){.pc = pc, .text = "(placeholder)"}, (lp_uop){0});
}

void lp_add_plain_flow(lp_batch *batch, uint32_t id)
{
    lp_batch_add_flow(batch, id, 0);
    if (batch->columns & LP_COLUMN_FETCH_CYCLES) batch->fetch_cycles[batch->count - 1] = 0;
    if (batch->columns & LP_COLUMN_STACKS) batch->stacks[batch->count - 1] = LP_UNKNOWN_CALLERS;
}

void lp_add_new_core_flow(lp_pseudo_code *pseudo, lp_batch *batch)
{
    const lp_instruction instruction = {.text = "(warm-up: new core)", .flags = WARMS};
    lp_add_plain_flow(batch, id_of(pseudo, instruction, (lp_uop){0}));
}

void lp_add_touch_flow(lp_pseudo_code *pseudo, lp_batch *batch, uint64_t touch)
{
    lp_instruction instruction = {.text = "(warm-up: line)", .flags = WARMS};
    lp_uop uop = {0};
    if (touch & LP_TOUCH_CODE) {
        instruction.pc = lp_touch_address(touch);
    } else {
        uop.op_class = touch & LP_TOUCH_WRITTEN ? LP_OP_STORE : LP_OP_LOAD;
        uop.access_bytes = 1;
        lp_batch_add_access(batch, lp_touch_address(touch));
        if (batch->columns & LP_COLUMN_VALUES) batch->values[batch->access_count - 1] = 0;
        if (batch->columns & LP_COLUMN_ACCESS_CYCLES)
            batch->access_cycles[batch->access_count - 1] = 0;
    }
    lp_add_plain_flow(batch, id_of(pseudo, instruction, uop));
}

void lp_add_branch_flow(lp_pseudo_code *pseudo, lp_batch *batch, lp_trail_branch branch)
{
    lp_instruction instruction = {.pc = branch.pc,
                                  .text = "(warm-up: branch)",
                                  .branch = branch.kind,
                                  .flags = WARMS,
                                  .length = branch.length};
    lp_add_plain_flow(batch, id_of(pseudo, instruction, (lp_uop){.op_class = LP_OP_BRANCH}));
    if (branch.taken) batch->flags[batch->count - 1] = LP_FLOW_TAKEN;
    lp_batch_add_target(batch, branch.next_pc);
}
