#include "sim/isa/x86/engine/trail.h"

enum { WORD_BYTES = 8, GENERAL_REGISTERS = 16 };

static unsigned bit_of(ZydisRegister reg)
{
    return 1U << lp_x86_general(reg) & ((1U << GENERAL_REGISTERS) - 1);
}

static unsigned registers_in(const ZydisDecodedOperand *operand)
{
    return bit_of(operand->mem.base) | bit_of(operand->mem.index);
}

static unsigned registers_written(const lp_x86_instruction *instruction)
{
    unsigned written = 0;
    for (unsigned i = 0; i < instruction->zydis.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            written |= bit_of(operand->reg.value);
    }
    return written;
}

/* What a plain push or pop adds to the stack pointer; 0 for any other instruction. */
static int32_t stack_step(const lp_x86_instruction *instruction)
{
    const ZydisDecodedOperand *operand = instruction->operands;
    int32_t bytes = instruction->zydis.operand_width / 8;
    if (instruction->zydis.mnemonic == ZYDIS_MNEMONIC_PUSH) return -bytes;
    bool pops = instruction->zydis.mnemonic == ZYDIS_MNEMONIC_POP &&
                operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                lp_x86_general(operand->reg.value) != LP_RSP;
    return pops ? bytes : 0;
}

static bool is_gather(const ZydisDecodedOperand *operand)
{
    return operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
}

static bool is_access(const lp_x86_instruction *instruction, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM || is_gather(operand)) &&
           instruction->zydis.mnemonic != ZYDIS_MNEMONIC_NOP;
}

static unsigned index_bytes(const lp_x86_instruction *gather)
{
    return gather->zydis.opcode & 1 ? 8 : 4;
}

static lp_x86_trail_access access_of(const lp_x86_instruction *instruction,
                                     const ZydisDecodedOperand *operand)
{
    lp_x86_trail_access access = {instruction, operand, .words = 1};
    if (lp_x86_writes_memory(operand)) access.kind = LP_TRAIL_WRITE;
    /* A mask in a vector register is not read, and what it leaves out may be any address at all. */
    else if (lp_x86_is_hint(instruction) ||
             (instruction->treatment == LP_X86_SPARSE && !lp_x86_mask_of(instruction)))
        access.kind = LP_TRAIL_HINT;
    if (lp_x86_is_stack_push(operand)) access.adjustment = -operand->size / 8;
    if (is_gather(operand)) {
        unsigned indexes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->mem.index) /
                           8 / index_bytes(instruction);
        /* A scatter has its data after its address and its mask. */
        const ZydisDecodedOperand *data =
            instruction->operands + (lp_x86_writes_memory(operand) ? 2 : 0);
        access.words = (uint8_t)LP_MIN(indexes, data->size / operand->size);
    }
    return access;
}

static int64_t offset_of(const lp_x86_trail_access *access)
{
    bool is_relative = lp_x86_is_pc_relative(access->operand);
    return access->operand->mem.disp.value + access->adjustment +
           (is_relative ? (int64_t)lp_x86_next_pc(access->instruction) : 0);
}

static bool can_cover(const lp_x86_trail_access *other, const lp_x86_trail_access *access)
{
    const ZydisDecodedOperandMem *a = &other->operand->mem, *b = &access->operand->mem;
    return other != access && other->words == 1 && !lp_x86_mask_of(other->instruction) &&
           other->noted_at == access->noted_at &&
           (other->kind == access->kind || other->kind == LP_TRAIL_WRITE) && a->base == b->base &&
           a->index == b->index && a->scale == b->scale &&
           lp_x86_segment_base(other->operand) == lp_x86_segment_base(access->operand);
}

/* An address between two that are at most a line apart lies in the line of one of them. */
static bool is_covered(const lp_x86_trail_plan *plan, const lp_x86_trail_access *access)
{
    int64_t below = LP_TRAIL_LINE_BYTES + 1, above = below;
    for (const lp_x86_trail_access *other = plan->accesses; other < plan->accesses + plan->count;
         other++) {
        if (!can_cover(other, access)) continue;
        int64_t distance = offset_of(other) - offset_of(access);
        if (distance <= 0) below = LP_MIN(below, -distance);
        if (distance >= 0) above = LP_MIN(above, distance);
    }
    return below + above <= LP_TRAIL_LINE_BYTES;
}

static lp_branch_kind branch_kind_of(const lp_x86_instruction *instruction)
{
    bool is_direct = instruction->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    switch (instruction->zydis.meta.category) {
    case ZYDIS_CATEGORY_COND_BR: return LP_BRANCH_CONDITIONAL;
    case ZYDIS_CATEGORY_UNCOND_BR: return is_direct ? LP_BRANCH_JUMP : LP_BRANCH_INDIRECT_JUMP;
    case ZYDIS_CATEGORY_CALL: return is_direct ? LP_BRANCH_CALL : LP_BRANCH_INDIRECT_CALL;
    case ZYDIS_CATEGORY_RET: return LP_BRANCH_RETURN;
    default: return LP_NOT_A_BRANCH;
    }
}

static unsigned lines_of(lp_trail_block block)
{
    return (unsigned)((block.pc + block.bytes - 1) / LP_TRAIL_LINE_BYTES -
                      block.pc / LP_TRAIL_LINE_BYTES + 1);
}

void lp_x86_plan_trail(const lp_x86_instruction *instructions, unsigned count,
                       lp_x86_trail_plan *plan)
{
    enum { MOST_REGISTERS = 8 }; /* One instruction more still leaves two free. */
    const lp_x86_instruction *last = &instructions[count - 1];
    plan->block =
        (lp_trail_block){instructions->pc, (uint32_t)(lp_x86_next_pc(last) - instructions->pc),
                         branch_kind_of(last), last->zydis.length};
    plan->count = plan->noted = plan->noted_words = 0;
    unsigned noted_at = 0, written = 0, used = 0;
    int32_t stack_change = 0;
    for (unsigned i = 0; i < count; i++) {
        const lp_x86_instruction *each = &instructions[i];
        const ZydisDecodedOperand *operands = each->operands;
        const ZydisDecodedOperand *end = operands + each->zydis.operand_count;
        for (const ZydisDecodedOperand *operand = operands; operand < end; operand++)
            if (is_access(each, operand) &&
                (registers_in(operand) & written || is_gather(operand) || lp_x86_mask_of(each) ||
                 __builtin_popcount(used) > MOST_REGISTERS))
                noted_at = i, written = used = 0, stack_change = 0;
        for (const ZydisDecodedOperand *operand = operands; operand < end; operand++) {
            if (!is_access(each, operand)) continue;
            lp_x86_trail_access *access = &plan->accesses[plan->count++];
            *access = access_of(each, operand);
            access->noted_at = (uint8_t)noted_at;
            if (lp_x86_general(operand->mem.base) == LP_RSP) access->adjustment += stack_change;
            used |= registers_in(operand);
        }
        stack_change += stack_step(each);
        written |= registers_written(each) & ~(stack_step(each) ? 1U << LP_RSP : 0);
    }
    plan->words = lines_of(plan->block);
    for (lp_x86_trail_access *access = plan->accesses; access < plan->accesses + plan->count;
         access++) {
        if (access->words == 1 && is_covered(plan, access)) access->words = 0;
        plan->words += access->words;
    }
}

/* `end` holds the end of the block's words, and `word` the next of them. */
typedef struct {
    lp_x86_emitter *out;
    lp_x86_trail_plan *plan;
    unsigned end, word;
} noting;

static int32_t place_of(const noting *at, unsigned word)
{
    return ((int32_t)word - (int32_t)at->plan->words) * WORD_BYTES;
}

static void emit_word(const noting *at, unsigned kind)
{
    int32_t place = place_of(at, at->plan->noted_words++);
    lp_x86_emit_store_at(at->out, at->end, place, at->word);
    if (kind) lp_x86_emit_store_byte_at(at->out, at->end, place + WORD_BYTES - 1, (uint8_t)kind);
}

/* Clears the latest word unless the mask has one of these elements; address 0 stands for no access.
 * The flags are the guest's, so the test is made of pext and jrcxz. */
static void emit_masking(const noting *at, const lp_x86_trail_access *access, uint64_t elements)
{
    enum { JRCXZ = 0xe3, SHORT_JUMP = 0xeb };
    const unsigned mask = lp_x86_mask_of(access->instruction);
    if (!mask) return;
    lp_x86_emitter *out = at->out;
    lp_x86_emit_store(out, LP_X86_AT(second_spill), LP_RCX);
    lp_x86_emit_constant(out, at->word, elements);
    LP_X86_EMIT(out, 0xc4, 0xe1, 0xfb, 0x93, (uint8_t)(0xc8 | mask)); /* kmovq rcx, mask */
    /* pext rcx, rcx, word */
    LP_X86_EMIT(out, 0xc4, at->word & 8 ? 0xc2 : 0xe2, 0xf2, 0xf5,
                (uint8_t)(0xc8 | (at->word & 7)));
    LP_X86_EMIT(out, JRCXZ, 2, SHORT_JUMP, 0);
    uint8_t *after_test = out->at;
    lp_x86_emit_store_at(out, at->end, place_of(at, at->plan->noted_words - 1), LP_RCX);
    after_test[-1] = (uint8_t)(out->at - after_test);
    lp_x86_emit_load(out, LP_RCX, LP_X86_AT(second_spill));
}

static void emit_code_words(const noting *at)
{
    lp_trail_block block = at->plan->block;
    lp_x86_emit_constant(at->out, at->word, lp_trail_block_word(block));
    emit_word(at, 0);
    for (uint64_t line = 1; line < lines_of(block); line++) {
        uint64_t address = (block.pc / LP_TRAIL_LINE_BYTES + line) * LP_TRAIL_LINE_BYTES;
        lp_x86_emit_constant(at->out, at->word, lp_trail_word(LP_TRAIL_CODE, address));
        emit_word(at, 0);
    }
}

static void emit_gather(const noting *at, const lp_x86_trail_access *access)
{
    const ZydisDecodedOperandMem *memory = &access->operand->mem;
    unsigned bytes = index_bytes(access->instruction);
    (lp_x86_is_avx512(access->instruction) ? lp_x86_emit_store_zmm : lp_x86_emit_store_vector)(
        at->out, LP_X86_AT(indexes), (unsigned)ZydisRegisterGetId(memory->index));
    for (unsigned i = 0; i < access->words; i++) {
        (bytes == WORD_BYTES ? lp_x86_emit_load : lp_x86_emit_load_signed)(
            at->out, at->word, LP_X86_AT(indexes) + (size_t)i * bytes);
        lp_x86_emit_lea(at->out, at->word, lp_x86_general(memory->base), at->word, memory->scale,
                        (int32_t)memory->disp.value);
        emit_word(at, access->kind);
        emit_masking(at, access, UINT64_C(1) << i);
    }
}

void lp_x86_emit_trail(lp_x86_emitter *out, lp_x86_trail_plan *plan, unsigned index)
{
    const lp_x86_trail_access *first = plan->accesses + plan->noted, *past = first;
    unsigned used = 1U << LP_RSP, words = 0;
    for (; past < plan->accesses + plan->count && past->noted_at == index; past++) {
        used |=
            registers_in(past->operand) | (lp_x86_mask_of(past->instruction) ? 1U << LP_RCX : 0);
        words += past->words;
    }
    plan->noted = (unsigned)(past - plan->accesses);
    if (index && !words) return;

    noting at = {out, plan, used >> LP_RCX & 1 ? (unsigned)__builtin_ctz(~used) : LP_RCX, 0};
    at.word = (unsigned)__builtin_ctz(~(used | 1U << at.end));
    if (!index && at.end != LP_RCX) lp_x86_emit_load(out, LP_RCX, LP_X86_AT(spill));
    if (index || at.end != LP_RCX) lp_x86_emit_store(out, LP_X86_AT(spill), at.end);
    lp_x86_emit_store(out, LP_X86_AT(operand), at.word);
    lp_x86_emit_load(out, at.end, LP_X86_AT(trail));
    if (!index) {
        lp_x86_emit_add(out, at.end, at.end, (int32_t)plan->words * WORD_BYTES);
        lp_x86_emit_store(out, LP_X86_AT(trail), at.end);
        emit_code_words(&at);
    }
    for (const lp_x86_trail_access *access = first; access < past; access++) {
        if (is_gather(access->operand)) {
            emit_gather(&at, access);
        } else if (access->words) {
            lp_x86_emit_address(out, at.word, access->instruction, access->operand,
                                access->adjustment);
            emit_word(&at, access->kind);
            emit_masking(&at, access, lp_x86_masked_elements(access->operand));
        }
    }
    lp_x86_emit_load(out, at.word, LP_X86_AT(operand));
    lp_x86_emit_load(out, at.end, LP_X86_AT(spill));
}
