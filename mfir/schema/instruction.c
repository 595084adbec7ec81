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
