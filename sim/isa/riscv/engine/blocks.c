#include "sim/isa/riscv/engine/blocks.h"
#include "sim/isa/riscv/decode.h"
#include <sys/mman.h>

enum { MAX_INSTRUCTIONS = LP_RUN_MAX_FLOWS, LONGEST_INSTRUCTION = 4 };
_Static_assert((MAX_INSTRUCTIONS - 1) * LONGEST_INSTRUCTION <= UINT8_MAX, "offsets are bytes");

void lp_riscv_blocks_forget(lp_riscv_blocks *blocks)
{
    for (size_t i = 0; i < blocks->all.capacity; i++)
        if (blocks->all.entries[i].used) free(lp_guest_pointer(blocks->all.entries[i].value));
    lp_map_free(&blocks->all);
    memset(blocks->recent, 0, sizeof blocks->recent);
}

void lp_riscv_blocks_release(lp_riscv_blocks *blocks)
{
    lp_riscv_blocks_forget(blocks);
    lp_map_free(&blocks->ids);
}

typedef struct {
    uint64_t bytes;
    bool can_change;
} code_extent;

/* How much of `size` bytes is private and executable. */
static code_extent extent_of(const lp_memory *memory, uint64_t pc, uint64_t size)
{
    code_extent extent = {0};
    while (extent.bytes < size) {
        const lp_area *area = lp_memory_area(memory, pc + extent.bytes);
        if (!area || area->shared || !(area->protection & PROT_EXEC)) break;
        extent.bytes = LP_MIN(area->end - pc, size);
        extent.can_change |= !lp_area_is_fixed_code(area);
    }
    return extent;
}

uint64_t lp_riscv_unfetchable(const lp_riscv_blocks *blocks, uint64_t pc)
{
    return pc + extent_of(blocks->host->memory, pc, LONGEST_INSTRUCTION).bytes;
}

static bool still_holds(const lp_riscv_blocks *blocks, const lp_riscv_block *block)
{
    const uint64_t size = block->end - block->pc;
    if (block->version != blocks->version) {
        code_extent extent = extent_of(blocks->host->memory, block->pc, size);
        if (extent.bytes < size || (extent.can_change && !block->can_change)) return false;
    }
    return memcmp(block->bytes, lp_guest_pointer(block->pc), size) == 0;
}

static lp_riscv_op op_of(const lp_riscv_instruction *instruction, unsigned offset)
{
    lp_riscv_op op = {instruction->operation, instruction->rd, instruction->rs1, instruction->rs2,
                      .immediate = instruction->immediate};
    const int32_t upper = (int32_t)((uint32_t)instruction->immediate << 12);
    switch (instruction->major) {
    case LP_RISCV_OP:
    case LP_RISCV_OP_32: op.immediate = 0; break;
    case LP_RISCV_OP_IMM:
    case LP_RISCV_OP_IMM_32: op.rs2 = LP_RISCV_ZERO; break;
    case LP_RISCV_LUI: op.immediate = upper; break;
    case LP_RISCV_AUIPC: op.immediate = upper + (int32_t)offset; break;
    case LP_RISCV_BRANCH:
    case LP_RISCV_JAL: op.immediate += (int32_t)offset; break;
    case LP_RISCV_JALR:
    case LP_RISCV_LOAD:
    case LP_RISCV_LOAD_FP:
    case LP_RISCV_STORE:
    case LP_RISCV_STORE_FP: break;
    default: op.word = instruction->word;
    }
    return op;
}

static bool ends_block(const lp_riscv_instruction *instruction, bool can_change)
{
    switch (instruction->operation) {
    case LP_RISCV_REFUSED:
    case LP_RISCV_ILLEGAL:
    case LP_RISCV_DO_EBREAK:
    case LP_RISCV_DO_ECALL:
    case LP_RISCV_DO_PAUSE: return true;
    default: break;
    }
    lp_op_class op_class = instruction->opcode->op_class;
    return instruction->branch ||
           (can_change && (op_class == LP_OP_STORE || op_class == LP_OP_ATOMIC));
}

static lp_riscv_block *new_block(const lp_riscv_block *header, const lp_riscv_op *ops,
                                 const uint8_t *offsets)
{
    const size_t count = header->count, size = header->end - header->pc;
    const size_t id_count = LP_MAX(count, LP_RUN_PADDING);
    lp_riscv_block *block = lp_alloc(1, sizeof *header + count * (sizeof *ops + sizeof *offsets) +
                                            id_count * sizeof *header->ids + size);
    *block = *header;
    block->ids = (uint32_t *)(block->ops + count);
    block->offsets = (uint8_t *)(block->ids + id_count);
    block->bytes = block->offsets + count;
    memcpy(block->ops, ops, count * sizeof *ops);
    memcpy(block->offsets, offsets, count);
    memcpy(block->bytes, lp_guest_pointer(header->pc), size);
    return block;
}

static lp_riscv_block *decode_block(const lp_engine_host *host, uint64_t pc)
{
    const code_extent extent =
        extent_of(host->memory, pc, (uint64_t)MAX_INSTRUCTIONS * LONGEST_INSTRUCTION);
    lp_riscv_block header = {.pc = pc,
                             .end = pc,
                             .is_stop = lp_map_find(host->stops, pc),
                             .can_change = extent.can_change};
    lp_riscv_op ops[MAX_INSTRUCTIONS];
    uint8_t offsets[MAX_INSTRUCTIONS];
    while (header.count < MAX_INSTRUCTIONS && header.end - pc < extent.bytes) {
        const unsigned offset = (unsigned)(header.end - pc);
        lp_riscv_instruction instruction =
            lp_riscv_parse(lp_word_at(lp_guest_pointer(header.end), extent.bytes - offset));
        if (instruction.length > extent.bytes - offset) break;
        offsets[header.count] = (uint8_t)offset;
        ops[header.count++] = op_of(&instruction, offset);
        header.end += instruction.length;
        header.branch = instruction.branch;
        if (ends_block(&instruction, header.can_change) || lp_map_find(host->stops, header.end))
            break;
    }
    return header.count ? new_block(&header, ops, offsets) : NULL;
}

lp_riscv_block *lp_riscv_block_find(lp_riscv_blocks *blocks, uint64_t pc)
{
    if (pc % 2) return NULL;
    lp_riscv_block **recent = lp_riscv_recent_block(blocks, pc), *block = *recent;
    if (!block || block->pc != pc) {
        const uint64_t *known = lp_map_find(&blocks->all, pc);
        block = known ? lp_guest_pointer(*known) : NULL;
    }
    if (!block || !still_holds(blocks, block)) {
        lp_riscv_block *fresh = decode_block(blocks->host, pc);
        if (!fresh) return NULL;
        free(block);
        block = fresh;
        *lp_map_at(&blocks->all, pc) = (uintptr_t)block;
    }
    block->version = blocks->version;
    return *recent = block;
}

void lp_riscv_block_name(lp_riscv_blocks *blocks, lp_riscv_block *block, unsigned count)
{
    for (; block->named < count; block->named++) {
        const unsigned index = block->named, offset = block->offsets[index];
        const uint64_t pc = block->pc + offset;
        const size_t length =
            index + 1 < block->count ? block->offsets[index + 1] - offset : block->end - pc;
        const uint64_t word = lp_word_at(block->bytes + offset, length);
        uint64_t *entry = lp_map_at(&blocks->ids, pc);
        if (*entry >> 32 != word) { /* No instruction that runs is zero. */
            lp_decoded decoded;
            lp_riscv_decode(pc, block->bytes + offset, length, &decoded);
            *entry = word << 32 | lp_code_add(blocks->host->code, &decoded.instruction);
        }
        block->ids[index] = (uint32_t)*entry;
    }
}
