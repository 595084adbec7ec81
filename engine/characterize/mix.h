/* engine/characterize/mix.h: what kinds of work a program does, from how often each static
 * instruction ran. */
#ifndef LP_ENGINE_CHARACTERIZE_MIX_H
#define LP_ENGINE_CHARACTERIZE_MIX_H
#include "mfir/schema/code.h"

typedef struct {
    uint64_t micro_ops; /* Before fusion. */
    uint64_t by_class[LP_OP_CLASS_COUNT];
    uint64_t by_branch_kind[LP_BRANCH_KIND_COUNT];
    uint64_t flops;           /* A fused multiply-add counts twice for each element. */
    unsigned most_elements;   /* In one floating-point operation. */
    uint64_t code_line_count; /* Cache lines that hold executed instructions. */
} lp_instruction_mix;

lp_instruction_mix lp_instruction_mix_of(const lp_code *code, const uint64_t *executions,
                                         size_t count);

/* The elements that a floating-point instruction works on, read from its x86 or AArch64
 * disassembly. 1 for a scalar, and for any other text. */
unsigned lp_vector_elements(const char *text);
#endif
