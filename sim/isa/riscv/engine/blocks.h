/* sim/isa/riscv/engine/blocks.h: a guest's code, decoded once into blocks for the interpreter. */
#ifndef LP_SIM_ISA_RISCV_ENGINE_BLOCKS_H
#define LP_SIM_ISA_RISCV_ENGINE_BLOCKS_H
#include "sim/guest/engine.h"
#include "sim/isa/riscv/opcodes.h"

enum { LP_RISCV_RECENT_BLOCKS = 1 << 14 };

typedef struct {
    uint8_t operation; /* lp_riscv_operation */
    uint8_t rd, rs1, rs2;
    union {
        /* An integer operation takes rs2 plus this as its second operand, and has x0 or 0 for the
         * one that its form lacks. An offset from the PC counts from the start of the block. */
        int32_t immediate;
        uint32_t word; /* Instead, for floating point, atomics and CSRs. */
    };
} lp_riscv_op;

/* Only its last instruction can be a branch, or leave the interpreter for good. */
typedef struct {
    uint64_t pc, end;
    uint64_t version; /* The one of lp_riscv_blocks that it was last checked against. */
    uint8_t count;
    uint8_t named;  /* So many have an id. The code table gets only those that have run. */
    uint8_t branch; /* lp_branch_kind */
    bool is_stop;
    bool can_change; /* Then only its last instruction can be a store, which may change the next. */
    /* These point behind the operations. */
    uint32_t *ids;    /* There is room for at least LP_RUN_PADDING. */
    uint8_t *offsets; /* Of each instruction, in `bytes` and from `pc`. */
    uint8_t *bytes;
    lp_riscv_op ops[];
} lp_riscv_block;

/* Set `host`, and zero the rest. */
typedef struct {
    const lp_engine_host *host;
    uint64_t version; /* Grows whenever fixed code, or the right to run code, may have changed. */
    lp_map all;       /* From a PC to its block. */
    lp_map ids;       /* From a PC to its instruction, above its id. */
    lp_riscv_block *recent[LP_RISCV_RECENT_BLOCKS];
} lp_riscv_blocks;

void lp_riscv_blocks_forget(lp_riscv_blocks *blocks); /* But for the ids. */
void lp_riscv_blocks_release(lp_riscv_blocks *blocks);

/* The block lasts until the next one is asked for. NULL if no instruction can be fetched there. */
lp_riscv_block *lp_riscv_block_find(lp_riscv_blocks *blocks, uint64_t pc);
/* The first byte from `pc` on that cannot be fetched, after such a NULL. */
uint64_t lp_riscv_unfetchable(const lp_riscv_blocks *blocks, uint64_t pc);
/* Gives ids to the first `count` instructions. */
void lp_riscv_block_name(lp_riscv_blocks *blocks, lp_riscv_block *block, unsigned count);

static inline void lp_riscv_blocks_follow(lp_riscv_blocks *blocks)
{
    blocks->version = blocks->host->memory->code_version + blocks->host->memory->exec_version;
}

static inline lp_riscv_block **lp_riscv_recent_block(lp_riscv_blocks *blocks, uint64_t pc)
{
    return &blocks->recent[pc / 2 % LP_RISCV_RECENT_BLOCKS];
}

/* The same as lp_riscv_block_find(), with no call for fixed code that has run lately. */
static inline lp_riscv_block *lp_riscv_block_at(lp_riscv_blocks *blocks, uint64_t pc)
{
    lp_riscv_block *block = *lp_riscv_recent_block(blocks, pc);
    if (block && block->pc == pc && block->version == blocks->version && !block->can_change)
        return block;
    return lp_riscv_block_find(blocks, pc);
}
#endif
