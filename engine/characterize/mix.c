#include "engine/characterize/mix.h"
#include "base/alloc.h"
#include "base/map.h"
#include "scenarios/machine.h"
#include <string.h>

/* As in "vaddps ymm0, ymm1, ymm2": the mnemonic ends with p for packed, and the element's type. */
static unsigned x86_elements(const char *text)
{
    size_t length = strcspn(text, " \t");
    if (length < 2 || text[length - 2] != 'p') return 0;
    char type = text[length - 1];
    unsigned element_bytes = type == 'd' ? 8 : type == 's' ? 4 : type == 'h' ? 2 : 0;
    unsigned bytes = strstr(text, "zmm")   ? 64
                     : strstr(text, "ymm") ? 32
                     : strstr(text, "xmm") ? 16
                                           : 0;
    return element_bytes ? bytes / element_bytes : 0;
}

/* As in "fmla v0.4s, v1.4s, v2.4s". */
static unsigned aarch64_elements(const char *text)
{
    const char *dot = strchr(text + strcspn(text, " \t"), '.');
    return dot && dot[1] && strchr("248", dot[1]) ? (unsigned)(dot[1] - '0') : 0;
}

unsigned lp_vector_elements(const char *text)
{
    unsigned elements = x86_elements(text);
    return elements ? elements : LP_MAX(aarch64_elements(text), 1);
}

static unsigned flops_per_element(lp_op_class op_class)
{
    if (op_class == LP_OP_FP_FMA) return 2;
    return op_class == LP_OP_FP_ADD || op_class == LP_OP_FP_MUL || op_class == LP_OP_FP_DIV;
}

static void add_instruction(lp_instruction_mix *mix, const lp_instruction *instruction,
                            uint64_t executions)
{
    mix->by_branch_kind[instruction->branch] += executions;
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        lp_op_class op_class = instruction->uops[i].op_class;
        mix->micro_ops += executions;
        mix->by_class[op_class] += executions;
        if (!flops_per_element(op_class)) continue;
        unsigned elements = lp_vector_elements(instruction->text);
        mix->flops += executions * elements * flops_per_element(op_class);
        mix->most_elements = LP_MAX(mix->most_elements, elements);
    }
}

lp_instruction_mix lp_instruction_mix_of(const lp_code *code, const uint64_t *executions,
                                         size_t count)
{
    lp_instruction_mix mix = {0};
    lp_map lines = {0};
    for (uint32_t id = 0; id < count; id++) {
        if (!executions[id]) continue;
        const lp_instruction *instruction = lp_code_at(code, id);
        add_instruction(&mix, instruction, executions[id]);
        lp_map_at(&lines, instruction->pc / LP_LINE_BYTES);
    }
    mix.code_line_count = lines.count;
    lp_map_free(&lines);
    return mix;
}
