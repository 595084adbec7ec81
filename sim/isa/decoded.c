#include "sim/isa/decoded.h"
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void lp_decoded_start(lp_decoded *decoded, uint64_t pc, const uint8_t *bytes, size_t length)
{
    assert(length <= LP_MAX_INSTRUCTION_BYTES);
    decoded->instruction = (lp_instruction){
        .pc = pc, .uops = decoded->uops, .text = decoded->text, .length = (uint8_t)length};
    memcpy(decoded->instruction.bytes, bytes, length);
    decoded->text[0] = '\0';
    decoded->temporaries = 0;
}

void lp_decoded_print(lp_decoded *decoded, const char *format, ...)
{
    size_t used = strlen(decoded->text);
    va_list values;
    va_start(values, format);
    vsnprintf(decoded->text + used, sizeof decoded->text - used, format, values);
    va_end(values);
}

lp_reg lp_decoded_temporary(lp_decoded *decoded)
{
    assert(LP_FIRST_TEMPORARY + decoded->temporaries < LP_REG_COUNT);
    return (lp_reg)(LP_FIRST_TEMPORARY + decoded->temporaries++);
}

lp_uop *lp_decoded_add(lp_decoded *decoded, lp_op_class op_class)
{
    assert(decoded->instruction.uop_count < LP_MAX_UOPS);
    lp_uop *uop = &decoded->uops[decoded->instruction.uop_count++];
    *uop = (lp_uop){.op_class = op_class};
    decoded->instruction.access_count += lp_uop_accesses_memory(uop);
    return uop;
}

static bool add_register(lp_reg *list, size_t capacity, lp_reg reg)
{
    if (reg == LP_NO_REG) return true;
    for (size_t i = 0; i < capacity; i++) {
        if (list[i] == LP_NO_REG) list[i] = reg;
        if (list[i] == reg) return true;
    }
    return false;
}

bool lp_uop_read(lp_uop *uop, lp_reg reg)
{
    return add_register(uop->sources, LP_MAX_SOURCES, reg);
}

bool lp_uop_write(lp_uop *uop, lp_reg reg)
{
    return add_register(uop->dests, LP_MAX_DESTS, reg);
}
