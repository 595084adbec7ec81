/* sim/sample/trail.h: what code leaves behind when it runs at nearly full speed: one word for each
 * block of instructions, for each further line of that block, and for each address that it uses.
 * That is enough to rebuild any cache, and to train a branch predictor. */
#ifndef LP_SIM_SAMPLE_TRAIL_H
#define LP_SIM_SAMPLE_TRAIL_H
#include "mfir/schema/code.h"
#include "mfir/schema/run.h"

/* A word's top byte. Below it is an address. */
enum {
    LP_TRAIL_READ,
    LP_TRAIL_HINT, /* A read that does not fault, such as a prefetch. */
    LP_TRAIL_WRITE = 0x40,
    LP_TRAIL_CODE = 0x80
};
enum { LP_TRAIL_ADDRESS_BITS = 47, LP_TRAIL_KIND_SHIFT = 56, LP_TRAIL_LINE_BYTES = 64 };
enum { LP_TRAIL_BLOCK_BYTES = 255 };
#define LP_TRAIL_ADDRESS_MASK ((UINT64_C(1) << LP_TRAIL_ADDRESS_BITS) - 1)

/* No instruction leaves more words than this. */
enum { LP_TRAIL_INSTRUCTION_WORDS = 20 };

typedef struct {
    uint64_t *words;
    size_t count;
} lp_trail;

/* A word of code has these in its other bits. */
typedef struct {
    uint64_t pc;
    uint32_t bytes;                /* 0 if the word only names a further line. */
    uint8_t branch, branch_length; /* The lp_branch_kind and the bytes of its last instruction. */
} lp_trail_block;

static inline uint64_t lp_trail_word(unsigned kind, uint64_t address)
{
    return (uint64_t)kind << LP_TRAIL_KIND_SHIFT | (address & LP_TRAIL_ADDRESS_MASK);
}

static inline unsigned lp_trail_kind(uint64_t word)
{
    return (unsigned)(word >> LP_TRAIL_KIND_SHIFT);
}

static inline uint64_t lp_trail_block_word(lp_trail_block block)
{
    uint64_t shape =
        block.bytes | (unsigned)block.branch_length << 8 | (unsigned)block.branch << 12;
    return lp_trail_word(LP_TRAIL_CODE, block.pc) | shape << LP_TRAIL_ADDRESS_BITS;
}

static inline lp_trail_block lp_trail_block_of(uint64_t word)
{
    uint64_t shape = word >> LP_TRAIL_ADDRESS_BITS;
    return (lp_trail_block){word & LP_TRAIL_ADDRESS_MASK, shape & LP_TRAIL_BLOCK_BYTES,
                            shape >> 12 & 7, shape >> 8 & 15};
}

static inline bool lp_trail_is_block(uint64_t word)
{
    return word > lp_trail_word(LP_TRAIL_CODE, LP_TRAIL_ADDRESS_MASK);
}

/* The branch that ends a block. */
typedef struct {
    uint64_t pc, next_pc;
    uint8_t kind, length;
    bool taken;
} lp_trail_branch;

/* Only the next block shows where a branch went. *last is the block before `word`, or 0, and
 * becomes `word`. False unless it ended with a branch. */
static inline bool lp_trail_follow(uint64_t *last, uint64_t word, lp_trail_branch *out)
{
    lp_trail_block block = lp_trail_block_of(*last);
    uint64_t end = block.pc + block.bytes, next_pc = word & LP_TRAIL_ADDRESS_MASK;
    *last = word;
    *out = (lp_trail_branch){end - block.branch_length, next_pc, block.branch, block.branch_length,
                             block.branch != LP_BRANCH_CONDITIONAL || next_pc != end};
    return block.branch != LP_NOT_A_BRANCH;
}

/* Appends the words of a run, for an engine that cannot leave them itself. */
void lp_trail_add_run(lp_trail *trail, const lp_code *code, const lp_run *run);
#endif
