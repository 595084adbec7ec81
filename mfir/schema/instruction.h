/* mfir/schema/instruction.h: a static instruction and its micro-ops, for any instruction set.
 * Micro-ops are stored unfused; each machine decides which marks to act on (docs/model.md). */
#ifndef LP_MFIR_SCHEMA_INSTRUCTION_H
#define LP_MFIR_SCHEMA_INSTRUCTION_H
#include <stdbool.h>
#include <stdint.h>

/* Files store these by number, so a new class goes at the end.
 *    enumerator, name,     what it covers */
#define LP_OP_CLASSES(X) \
    X(NOP, nop, "takes a slot and no port") \
    X(INT_ALU, int_alu, "add, logic, compare, move, simple address arithmetic") \
    X(INT_SHIFT, int_shift, "shift, rotate, conditional move, add with carry") \
    X(INT_LEA, int_lea, "address arithmetic with a scaled index") \
    X(INT_BIT, int_bit, "bit counts, bit scatter and gather, CRC") \
    X(INT_MUL, int_mul, "integer multiply") \
    X(INT_DIV, int_div, "integer divide") \
    X(BRANCH, branch, "jump, call, return") \
    X(LOAD, load, "memory read") \
    X(STORE, store, "a store's address, or the whole store") \
    X(STORE_DATA, store_data, "a store's data") \
    X(FP_ADD, fp_add, "floating-point add, compare, minimum, maximum") \
    X(FP_MUL, fp_mul, "floating-point multiply") \
    X(FP_FMA, fp_fma, "fused multiply-add") \
    X(FP_DIV, fp_div, "floating-point divide and square root") \
    X(FP_CONVERT, fp_convert, "conversion and rounding") \
    X(VEC_ALU, vec_alu, "vector add, logic, blend, move") \
    X(VEC_SHIFT, vec_shift, "vector shift") \
    X(VEC_SHUFFLE, vec_shuffle, "shuffle within 128 bits") \
    X(VEC_PERMUTE, vec_permute, "shuffle across 128-bit halves") \
    X(VEC_MUL, vec_mul, "vector integer multiply, cryptography") \
    X(TRANSFER, transfer, "move between general and vector registers") \
    X(ATOMIC, atomic, "the locking step of an atomic operation; a fence") \
    X(SYSTEM, system, "system call and other instructions that drain the pipeline") \
    X(BLOCK_READ, block_read, "EDGE: READ, which brings a register into a block") \
    X(BLOCK_MOV, block_mov, "EDGE: MOV, which fans a value out") \
    X(BLOCK_NULL, block_null, "EDGE: NULL, which stands for a write that a predicate skipped") \
    X(KERNEL_CALL, kernel_call, "the kernel's work for a system call") \
    X(KERNEL_FAULT, kernel_fault, "its work for the first touch of a page") \
    X(KERNEL_COPY, kernel_copy, "its copying of LP_KERNEL_COPY_BYTES")

#define LP_AS_OP_CLASS(enumerator, ...) LP_OP_##enumerator,
typedef enum { LP_OP_CLASSES(LP_AS_OP_CLASS) LP_OP_CLASS_COUNT } lp_op_class;

enum { LP_KERNEL_COPY_BYTES = 4096 };

typedef enum {
    LP_NOT_A_BRANCH,
    LP_BRANCH_CONDITIONAL,
    LP_BRANCH_JUMP,
    LP_BRANCH_INDIRECT_JUMP,
    LP_BRANCH_CALL,
    LP_BRANCH_INDIRECT_CALL,
    LP_BRANCH_RETURN,
    LP_BRANCH_KIND_COUNT
} lp_branch_kind;

/* Each instruction set numbers its registers from 1 to 255. Temporaries carry a value between
 * the micro-ops of one instruction. */
typedef uint16_t lp_reg;
enum { LP_NO_REG = 0, LP_FIRST_TEMPORARY = 256, LP_REG_COUNT = 288 };

/* Every decoder of ours numbers its registers in these bands, so that a number tells which
 * physical register file it needs. */
enum {
    LP_FIRST_INT_REG = 1,
    LP_FIRST_STATUS_REG = 48, /* Flags and the like, which take no register of their own. */
    LP_LOCK_ORDER = 63,       /* Passed from each atomic operation or fence to the next. */
    LP_FIRST_VECTOR_REG = 64
};

static inline bool lp_reg_is_int(lp_reg reg)
{
    return reg >= LP_FIRST_INT_REG && reg < LP_FIRST_STATUS_REG;
}

static inline bool lp_reg_is_vector(lp_reg reg)
{
    return reg >= LP_FIRST_VECTOR_REG && reg < LP_FIRST_TEMPORARY;
}

enum { LP_MAX_SOURCES = 4, LP_MAX_DESTS = 3, LP_MAX_UOPS = 64, LP_MAX_INSTRUCTION_BYTES = 15 };

enum lp_uop_flags {
    LP_UOP_FUSIBLE = 1 << 0,    /* May share a slot with the micro-op before it. */
    LP_UOP_ELIMINABLE = 1 << 1, /* Copies sources[0] to dests[0], which rename can do. */
    LP_UOP_ZEROING = 1 << 2,    /* Its result does not depend on its sources. */
    LP_UOP_STACK = 1 << 3,      /* A stack-pointer step that a stack engine absorbs. */
    LP_UOP_WRITES_INT = 1 << 4, /* Needs an integer physical register. */
    LP_UOP_WRITES_FP = 1 << 5,  /* Needs a floating-point or vector physical register. */
    LP_UOP_PREFETCH = 1 << 6    /* A load that asks for its line, and completes as a hit does. */
};

/* Each load and each store micro-op takes the flow's next address, in micro-op order. A
 * store_data micro-op comes directly after its store. */
typedef struct {
    uint8_t op_class;      /* lp_op_class */
    uint8_t flags;         /* lp_uop_flags */
    uint8_t extra_latency; /* Cycles beyond its class's, as for a square root. */
    uint8_t access_bytes;  /* Loads and stores. */
    lp_reg sources[LP_MAX_SOURCES];
    lp_reg dests[LP_MAX_DESTS];
} lp_uop;

enum lp_instruction_flags {
    /* Its last micro-op may merge with the single micro-op of the instruction that follows it in
     * memory, as a compare does with a branch. */
    LP_INSTRUCTION_FUSES_WITH_NEXT = 1 << 0,
    /* A further step of the flow before it, such as one more piece of a `rep` string. It has that
     * instruction's PC, and does not count as an instruction. */
    LP_INSTRUCTION_CONTINUATION = 1 << 1,
    /* A continuation, in a warm-up, that stands for a line or a branch of code that ran before. */
    LP_INSTRUCTION_WARMS = 1 << 2,
    /* No flow runs it. It gives a place to a caller that was found on a stack; with no length, only
     * that caller's function is known. */
    LP_INSTRUCTION_STAND_IN = 1 << 4,
    /* These depend on the registers' state, so one PC may have an instruction with them and one
     * without. An operand or the result is denormal; */
    LP_INSTRUCTION_DENORMAL = 1 << 5,
    /* it is SSE code that writes a register while the upper halves of the YMM registers are in use;
     */
    LP_INSTRUCTION_DIRTY_UPPER = 1 << 6,
    /* it is the first SSE instruction after AVX code, or the reverse, while they are. */
    LP_INSTRUCTION_TRANSITION = 1 << 7
};

/* Only the flows that engine/rewrite/ makes for one scenario have these, and no file stores them.
 */
typedef enum {
    LP_MARK_REWRITTEN = 1 << 0, /* The next two then say whether the scenario selects it. */
    LP_MARK_WHERE = 1 << 1,
    LP_MARK_FROM = 1 << 2,
    LP_MARK_FUSES = 1 << 3,   /* With the next instruction, on any machine. */
    LP_MARK_REPLACES = 1 << 4 /* Its micro-ops list the registers of one operation. */
} lp_instruction_mark;

typedef struct {
    uint64_t pc;
    uint64_t direct_target; /* Of a direct branch; 0 when unknown. */
    const lp_uop *uops;     /* A branch micro-op comes last. */
    const char *text;       /* Disassembly; never NULL once in a code table. */
    uint8_t uop_count;      /* 1 to LP_MAX_UOPS. */
    uint8_t access_count;   /* Load and store micro-ops; lp_code_add() counts them. */
    uint8_t branch;         /* lp_branch_kind */
    uint8_t flags;          /* lp_instruction_flags */
    uint8_t length;         /* In bytes; 0 when unknown. */
    uint8_t bytes[LP_MAX_INSTRUCTION_BYTES];
    uint8_t marks; /* lp_instruction_mark */
} lp_instruction;

const char *lp_op_class_name(lp_op_class op_class);
const char *lp_branch_kind_name(lp_branch_kind kind);

/* The micro-op as a core that does not crack instructions runs it: a load or store also waits for
 * the registers that the rest of its instruction reads, as far as it has room for them. */
lp_uop lp_uncracked_uop(const lp_instruction *instruction, unsigned index);

static inline bool lp_is_kernel_class(lp_op_class op_class)
{
    return op_class >= LP_OP_KERNEL_CALL && op_class <= LP_OP_KERNEL_COPY;
}

/* The program never executed it. */
static inline bool lp_is_pseudo_instruction(const lp_instruction *instruction)
{
    return instruction->flags & LP_INSTRUCTION_WARMS ||
           lp_is_kernel_class(instruction->uops->op_class);
}

static inline bool lp_uop_accesses_memory(const lp_uop *uop)
{
    return uop->op_class == LP_OP_LOAD || uop->op_class == LP_OP_STORE;
}

static inline bool lp_instruction_loads(const lp_instruction *instruction)
{
    for (int i = 0; i < instruction->uop_count; i++)
        if (instruction->uops[i].op_class == LP_OP_LOAD) return true;
    return false;
}

static inline bool lp_branch_is_call(lp_branch_kind kind)
{
    return kind == LP_BRANCH_CALL || kind == LP_BRANCH_INDIRECT_CALL;
}
#endif
