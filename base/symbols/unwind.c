#include "base/symbols/unwind.h"
#include <dwarf.h>
#include <string.h>

enum { MAX_OPERANDS = 8 };

typedef struct {
    const lp_unwinding *frame;
    uint64_t frame_address; /* DWARF's CFA. */
    uint64_t operands[MAX_OPERANDS];
    size_t depth;
} expression_machine;

static bool load(const expression_machine *machine, uint64_t address, uint64_t *value)
{
    return machine->frame->read(machine->frame->memory, address, value);
}

static bool push(expression_machine *machine, uint64_t value)
{
    if (machine->depth == MAX_OPERANDS) return false;
    machine->operands[machine->depth++] = value;
    return true;
}

static bool push_register(expression_machine *machine, uint64_t number, uint64_t offset)
{
    return number < machine->frame->register_count &&
           push(machine, machine->frame->registers[number] + offset);
}

static bool combine(expression_machine *machine, uint8_t operation)
{
    if (machine->depth < 2) return false;
    uint64_t right = machine->operands[--machine->depth];
    uint64_t *left = &machine->operands[machine->depth - 1];
    switch (operation) {
    case DW_OP_plus: *left += right; return true;
    case DW_OP_minus: *left -= right; return true;
    case DW_OP_mul: *left *= right; return true;
    case DW_OP_and: *left &= right; return true;
    case DW_OP_shl: *left <<= right % 64; return true;
    case DW_OP_ge: *left = (int64_t)*left >= (int64_t)right; return true;
    default: return false;
    }
}

/* Covers what compilers, PLTs and signal trampolines use. */
static bool apply(expression_machine *machine, const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return push(machine, op->atom - DW_OP_lit0);
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) return push(machine, op->number);
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return push_register(machine, op->atom - DW_OP_breg0, op->number);
    uint64_t *top = machine->depth ? &machine->operands[machine->depth - 1] : NULL;
    switch (op->atom) {
    case DW_OP_bregx:
    case DW_OP_regx: return push_register(machine, op->number, op->number2);
    case DW_OP_call_frame_cfa: return push(machine, machine->frame_address);
    case DW_OP_plus_uconst: return push(machine, op->number) && combine(machine, DW_OP_plus);
    case DW_OP_deref: return top && load(machine, *top, top);
    case DW_OP_stack_value: return true;
    default: return combine(machine, op->atom);
    }
}

static bool evaluate(expression_machine *machine, const Dwarf_Op *ops, size_t count,
                     uint64_t *value)
{
    machine->depth = 0;
    for (size_t i = 0; i < count; i++)
        if (!apply(machine, &ops[i])) return false;
    if (machine->depth) *value = machine->operands[machine->depth - 1];
    return machine->depth > 0;
}

typedef enum { RESTORED, UNDEFINED, UNREADABLE } restoration;

/* Leaves *value alone unless the frame has saved that register. */
static restoration restore(expression_machine *machine, Dwarf_Frame *rules, int number,
                           uint64_t *value)
{
    Dwarf_Op space[3], *ops;
    size_t count;
    uint64_t place;
    if (dwarf_frame_register(rules, number, space, &ops, &count) != 0) return UNREADABLE;
    if (!count) return ops ? UNDEFINED : RESTORED;
    if (!evaluate(machine, ops, count, &place)) return UNREADABLE;
    if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
        return load(machine, place, value) ? RESTORED : UNREADABLE;
    *value = place;
    return RESTORED;
}

lp_unwound lp_unwind_frame(Dwarf_Frame *rules, lp_unwinding *frame)
{
    expression_machine machine = {.frame = frame};
    const int register_count = (int)frame->register_count;
    Dwarf_Op *ops;
    size_t count;
    bool is_signal;
    int link = dwarf_frame_info(rules, NULL, NULL, &is_signal);
    if (link < 0 || link >= register_count || dwarf_frame_cfa(rules, &ops, &count) != 0 ||
        !evaluate(&machine, ops, count, &machine.frame_address))
        return LP_UNWOUND_LOST;

    lp_unwinding caller = *frame;
    for (int number = 0; number < register_count; number++) {
        restoration result = restore(&machine, rules, number, &caller.registers[number]);
        if (number == link && result != RESTORED)
            return result == UNDEFINED ? LP_UNWOUND_ALL : LP_UNWOUND_LOST;
    }
    caller.pc = caller.registers[link];
    caller.registers[frame->stack_pointer] = machine.frame_address;
    *frame = caller;
    if (!frame->pc) return LP_UNWOUND_ALL;
    return is_signal ? LP_UNWOUND_SIGNAL : LP_UNWOUND_CALL;
}
