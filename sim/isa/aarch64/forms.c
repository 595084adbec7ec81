#include "sim/isa/aarch64/forms.h"

enum { NONE = LP_CPU_NO_REGISTER, ZEROED_BLOCK_BYTES = 64 };

static uint8_t register_at(uint32_t word, unsigned low)
{
    return (uint8_t)lp_field(word, low + 4, low);
}

static uint64_t relative(uint64_t pc, uint32_t word, unsigned high, unsigned low)
{
    return pc + (uint64_t)lp_signed_field(word, high, low) * LP_AARCH64_LENGTH;
}

static lp_aarch64_branch branch_to_register(uint32_t word)
{
    uint8_t reg = register_at(word, 5);
    bool authenticates = lp_bit(word, 11);
    switch (lp_field(word, 23, 21)) {
    case 0: return (lp_aarch64_branch){.kind = LP_BRANCH_INDIRECT_JUMP, .reg = reg};
    case 1: return (lp_aarch64_branch){.kind = LP_BRANCH_INDIRECT_CALL, .reg = reg};
    case 2:
        return (lp_aarch64_branch){.kind = LP_BRANCH_RETURN,
                                   .reg = authenticates ? LP_AARCH64_LR : reg};
    default: return (lp_aarch64_branch){.reg = NONE};
    }
}

lp_aarch64_branch lp_aarch64_parse_branch(uint64_t pc, uint32_t word)
{
    if (lp_field(word, 30, 26) == 0x05) /* b, bl */
        return (lp_aarch64_branch){lp_bit(word, 31) ? LP_BRANCH_CALL : LP_BRANCH_JUMP, NONE, false,
                                   relative(pc, word, 25, 0)};
    if (lp_field(word, 31, 24) == 0x54) /* b.cond */
        return (lp_aarch64_branch){LP_BRANCH_CONDITIONAL, NONE, true, relative(pc, word, 23, 5)};
    if (lp_field(word, 30, 26) == 0x0d) /* cbz, tbz and their opposites */
        return (lp_aarch64_branch){LP_BRANCH_CONDITIONAL, register_at(word, 0), false,
                                   relative(pc, word, lp_bit(word, 25) ? 18 : 23, 5)};
    if (lp_field(word, 31, 25) == 0x6b) return branch_to_register(word);
    return (lp_aarch64_branch){.reg = NONE};
}

static void set_size(lp_aarch64_transfer *transfer, unsigned count, unsigned scale)
{
    transfer->count = (uint8_t)count;
    transfer->access.bytes = (uint8_t)(count << scale);
    for (unsigned i = 1; i < count; i++)
        transfer->registers[i] = (transfer->registers[0] + i) % LP_CPU_REGISTERS;
}

static lp_aarch64_transfer_kind load_if(bool loads)
{
    return loads ? LP_AARCH64_LOAD : LP_AARCH64_STORE;
}

/* The two-bit mode of pairs and of nine-bit offsets: 1 steps after the access, 3 before it. */
static void set_offset(lp_aarch64_transfer *transfer, unsigned mode, int64_t offset)
{
    transfer->writes_back = mode & 1;
    transfer->stride = (int16_t)offset;
    transfer->access.offset = mode == 1 ? 0 : offset;
}

static void parse_structures(uint32_t word, lp_aarch64_transfer *transfer)
{
    static const uint8_t whole_counts[16] = {
        [0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
    transfer->kind = load_if(lp_bit(word, 22));
    transfer->writes_back = lp_bit(word, 23);
    if (transfer->writes_back && register_at(word, 16) != LP_AARCH64_ZERO)
        transfer->step = register_at(word, 16);
    if (!lp_bit(word, 24)) {
        set_size(transfer, whole_counts[lp_field(word, 15, 12)], 3 + lp_bit(word, 30));
        transfer->shuffles = !lp_bit(word, 13);
        return;
    }
    unsigned scale = lp_field(word, 15, 14), size = lp_field(word, 11, 10);
    bool replicates = scale == 3;
    if (scale == 2) scale += size & 1;
    set_size(transfer, (lp_bit(word, 13) << 1 | lp_bit(word, 21)) + 1, replicates ? size : scale);
    transfer->shuffles = transfer->merges = !replicates;
}

static void parse_exclusive(uint32_t word, lp_aarch64_transfer *transfer)
{
    unsigned size = lp_field(word, 31, 30);
    bool ordered = lp_bit(word, 23), loads = lp_bit(word, 22), paired = lp_bit(word, 21);
    bool two = paired && !ordered;
    set_size(transfer, two ? 2 : 1, two ? 2 + (size & 1) : size);
    transfer->access.aligned = true;
    if (paired && (ordered || size < 2)) {
        transfer->kind = LP_AARCH64_COMPARE_AND_SWAP;
    } else if (ordered) {
        transfer->kind = load_if(loads);
    } else {
        transfer->kind = loads ? LP_AARCH64_LOAD_EXCLUSIVE : LP_AARCH64_STORE_EXCLUSIVE;
        transfer->registers[1] = register_at(word, 10);
    }
}

static void parse_literal(uint64_t pc, uint32_t word, lp_aarch64_transfer *transfer)
{
    unsigned opc = lp_field(word, 31, 30);
    transfer->kind = opc == 3 ? LP_AARCH64_PREFETCH : LP_AARCH64_LOAD;
    set_size(transfer, 1, 2 + (transfer->vector ? opc : opc & 1));
    if (!transfer->vector && opc == 2) transfer->signed_bits = 64;
    transfer->access.base = NONE;
    transfer->access.offset = (int64_t)relative(pc, word, 23, 5);
}

static void parse_pair(uint32_t word, lp_aarch64_transfer *transfer)
{
    unsigned opc = lp_field(word, 31, 30), scale = 2 + (transfer->vector ? opc : opc >> 1);
    transfer->kind = load_if(lp_bit(word, 22));
    set_size(transfer, 2, scale);
    if (!transfer->vector && opc == 1) transfer->signed_bits = 64;
    transfer->registers[1] = register_at(word, 10);
    set_offset(transfer, lp_field(word, 24, 23), lp_signed_field(word, 21, 15) * (1L << scale));
}

static void parse_index(uint32_t word, unsigned scale, lp_cpu_access *access)
{
    if (register_at(word, 16) != LP_AARCH64_ZERO) access->index = register_at(word, 16);
    access->shift = lp_bit(word, 12) ? (uint8_t)scale : 0;
    if (!lp_bit(word, 13))
        access->index_width = lp_bit(word, 15) ? LP_INDEX_SIGNED_32 : LP_INDEX_UNSIGNED_32;
}

static void parse_single(uint32_t word, lp_aarch64_transfer *transfer)
{
    enum { ATOMIC_MODE = 0, INDEXED_MODE = 2, LDAPR = 0xc };
    unsigned size = lp_field(word, 31, 30), opc = lp_field(word, 23, 22);
    unsigned scale = size + (transfer->vector && opc >= 2 ? 4 : 0), mode = lp_field(word, 11, 10);
    set_size(transfer, 1, scale);
    transfer->kind = load_if(transfer->vector ? opc & 1 : opc);
    if (!transfer->vector && size == 3 && opc == 2) transfer->kind = LP_AARCH64_PREFETCH;
    if (!transfer->vector && opc >= 2) transfer->signed_bits = opc == 2 ? 64 : 32;
    if (lp_bit(word, 24) && lp_bit(word, 29)) {
        transfer->access.offset = lp_field(word, 21, 10) << scale;
    } else if (!lp_bit(word, 21)) {
        set_offset(transfer, mode, lp_signed_field(word, 20, 12));
    } else if (mode == INDEXED_MODE) {
        parse_index(word, scale, &transfer->access);
    } else if (mode == ATOMIC_MODE) {
        transfer->kind = lp_field(word, 15, 12) == LDAPR ? LP_AARCH64_LOAD : LP_AARCH64_ATOMIC;
        transfer->access.aligned = true;
        transfer->signed_bits = 0;
    } else {
        transfer->kind = LP_AARCH64_NO_TRANSFER; /* Through a signed pointer. */
    }
}

static void parse_zero_block(uint32_t word, lp_aarch64_transfer *transfer)
{
    transfer->kind = LP_AARCH64_STORE;
    transfer->vector = false;
    transfer->count = 1;
    transfer->registers[0] = LP_AARCH64_ZERO;
    transfer->access.base = register_at(word, 0) == LP_AARCH64_ZERO ? NONE : register_at(word, 0);
    transfer->access.bytes = ZEROED_BLOCK_BYTES;
    transfer->access.rounds_down = true;
}

lp_aarch64_transfer lp_aarch64_parse_transfer(uint64_t pc, uint32_t word)
{
    lp_aarch64_transfer transfer = {.access = {.base = register_at(word, 5), .index = NONE},
                                    .registers = {register_at(word, 0)},
                                    .other = register_at(word, 16),
                                    .step = NONE,
                                    .vector = lp_bit(word, 26)};
    if ((word & 0xbe000000) == 0x0c000000)
        parse_structures(word, &transfer);
    else if ((word & 0x3f000000) == 0x08000000)
        parse_exclusive(word, &transfer);
    else if ((word & 0x3b000000) == 0x18000000)
        parse_literal(pc, word, &transfer);
    else if ((word & 0x3a000000) == 0x28000000)
        parse_pair(word, &transfer);
    else if ((word & 0x3a000000) == 0x38000000 || (word & 0x3f200c00) == 0x19000000)
        parse_single(word, &transfer);
    else if ((word & 0xffffffe0) == 0xd50b7420) /* dc zva */
        parse_zero_block(word, &transfer);

    lp_aarch64_transfer_kind kind = transfer.kind;
    if (!kind || !transfer.count || transfer.access.bytes > LP_CPU_MAX_ACCESS_BYTES)
        return (lp_aarch64_transfer){0};
    transfer.access.hint = kind == LP_AARCH64_PREFETCH;
    transfer.access.writes =
        kind != LP_AARCH64_LOAD && kind != LP_AARCH64_LOAD_EXCLUSIVE && !transfer.access.hint;
    return transfer;
}
