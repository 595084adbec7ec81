/* Rewrites one block. Guest registers stay in the host's registers of the same name; where the
 * translation needs one, it keeps the guest's value in the context's spill meanwhile. */
#include "sim/isa/x86/engine/extended_state.h"
#include "sim/isa/x86/engine/trail.h"

typedef struct {
    lp_x86_cache *cache;
    lp_x86_emitter *out;
    lp_x86_block *block;
    const lp_x86_instruction *instruction; /* The one being translated, */
    unsigned index;                        /* and its place in the block. */
} translation;

enum { JRCXZ = 0xe3, SHORT_JUMP = 0xeb, JUMP_BYTES = 5 };

static unsigned base_mode(const lp_x86_block *block)
{
    return block->mode & ~(unsigned)LP_X86_SINGLE;
}

/* It gives no flows, and so may jump straight to the next block. */
static bool runs_freely(const lp_x86_block *block)
{
    return base_mode(block) == LP_X86_FAST || base_mode(block) == LP_X86_TRACE;
}

static uint32_t code_offset(const translation *work, const uint8_t *code)
{
    return (uint32_t)(code - work->cache->context->code_start);
}

/* The next host instruction can fault. */
static void mark(const translation *work, unsigned spilled)
{
    LP_PUSH(work->cache->marks, (lp_x86_mark){work->block, code_offset(work, work->out->at),
                                              (uint16_t)(work->instruction->pc - work->block->pc),
                                              (uint8_t)work->index, (uint8_t)spilled});
}

static void spill(lp_x86_emitter *out, unsigned reg)
{
    lp_x86_emit_store(out, LP_X86_AT(spill), reg);
}

static void unspill(lp_x86_emitter *out, unsigned reg)
{
    lp_x86_emit_load(out, reg, LP_X86_AT(spill));
}

static void emit_leave_for(const translation *work, uint64_t pc)
{
    lp_x86_emit_store(work->out, LP_X86_AT(registers.general[LP_RAX]), LP_RAX);
    lp_x86_emit_constant(work->out, LP_RAX, pc);
    lp_x86_emit_store(work->out, LP_X86_AT(registers.pc), LP_RAX);
    lp_x86_emit_jump(work->out, work->cache->leave_with_rax_saved);
}

/* Aims a jump at code that leaves for `pc`. In a chained block the engine later aims it at the
 * block for `pc`. */
static void emit_exit(const translation *work, uint8_t *jump, uint64_t pc)
{
    if (jump) lp_x86_patch_jump(jump, work->out->at);
    if (work->block->chained)
        lp_x86_emit_store_word(work->out, LP_X86_AT(link), code_offset(work, jump));
    emit_leave_for(work, pc);
}

static void emit_go_to(const translation *work, uint64_t pc)
{
    emit_exit(work, work->block->chained ? lp_x86_emit_jump(work->out, NULL) : NULL, pc);
}

/* jrcxz is the one test that leaves the flags alone. It follows this to test rcx's sign. */
static void emit_top_byte(lp_x86_emitter *out)
{
    LP_X86_EMIT(out, 0x48, 0x0f, 0xc9, 0x0f, 0xb6, 0xc9); /* bswap rcx; movzx ecx, cl */
}

/* A return, an exception and a longjmp all leave a call by an indirect branch. */
static void emit_stack_check(const translation *work)
{
    lp_x86_emitter *out = work->out;
    lp_x86_emit_load(out, LP_RCX, LP_X86_AT(stack_bound));
    lp_x86_emit_lea(out, LP_RCX, LP_RSP, LP_RCX, 1, 0);
    emit_top_byte(out);
    LP_X86_EMIT(out, JRCXZ, 2, SHORT_JUMP, 0);
    uint8_t *after_test = out->at;
    unspill(out, LP_RCX);
    lp_x86_emit_jump(out, work->cache->leave);
    after_test[-1] = (uint8_t)(out->at - after_test);
}

/* Goes to the PC in the context. rcx is spilled. */
static void emit_go_indirect(const translation *work)
{
    lp_x86_emitter *out = work->out;
    if (!work->block->chained) {
        unspill(out, LP_RCX);
        lp_x86_emit_jump(out, work->cache->leave);
        return;
    }
    /* Only a program that has stops is ever given a limit. */
    if (work->block->mode == LP_X86_TRACE && work->cache->host.stops->count) emit_stack_check(work);
    lp_x86_emit_store(out, LP_X86_AT(second_spill), LP_RDX);
    lp_x86_emit_load(out, LP_RDX, LP_X86_AT(registers.pc));
    LP_X86_EMIT(out, 0x0f, 0xb7, 0xd2); /* movzx edx, dx */
    lp_x86_emit_field_address(out, LP_RCX, LP_X86_AT(indirect));
    LP_X86_EMIT(out, 0xff, 0x24, 0xd1); /* jmp [rcx + 8 * rdx] */
}

static void emit_restore_flags(lp_x86_emitter *out)
{
    LP_X86_EMIT(out, 0x04, 0x7f, 0x9e); /* add al, 0x7f, which sets the overflow flag; sahf */
    lp_x86_emit_load(out, LP_RAX, LP_X86_AT(second_spill));
}

/* Code that a compiler writes at run time goes to `changed` unless it is as it was translated. */
static void emit_check_of_bytes(const translation *work, const uint8_t *changed)
{
    enum { NOT_EQUAL = 5 };
    lp_x86_emitter *out = work->out;
    const lp_x86_block *block = work->block;
    lp_x86_emit_store(out, LP_X86_AT(second_spill), LP_RAX);
    LP_X86_EMIT(out, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto al */
    lp_x86_emit_load(out, LP_RCX,
                     (size_t)((const char *)&block->checked_version - (const char *)out->context));
    lp_x86_emit_compare(out, LP_RCX, LP_X86_AT(exec_version));
    lp_x86_patch_jump(lp_x86_emit_jump_if(out, NOT_EQUAL), changed);
    lp_x86_emit_constant(out, LP_RCX, block->pc);
    uint32_t size = (uint32_t)(block->end_pc - block->pc), piece = size < 4 ? 1 : 4;
    for (uint32_t done = 0; done < size; done += piece) {
        uint32_t offset = LP_MIN(done, size - piece);
        LP_X86_EMIT(out, piece == 1 ? 0x80 : 0x81, 0xb9); /* cmp [rcx + offset], these bytes */
        lp_x86_emit_bytes(out, &offset, sizeof offset);
        lp_x86_emit_bytes(out, block->original + offset, piece);
        lp_x86_patch_jump(lp_x86_emit_jump_if(out, NOT_EQUAL), changed);
    }
    emit_restore_flags(out);
}

/* The ways into a chained block, which all add its instructions to the counter. They leave rcx
 * spilled. */
static void emit_chained_entries(const translation *work)
{
    lp_x86_emitter *out = work->out;
    lp_x86_block *block = work->block;
    const uint8_t *changed = out->at;
    if (block->original) emit_restore_flags(out);
    const uint8_t *give_up = out->at;
    unspill(out, LP_RCX);
    lp_x86_emit_store_word(out, LP_X86_AT(refund), block->count);
    emit_leave_for(work, block->pc);
    const uint8_t *out_of_budget = out->at; /* Within reach of a short jump. */
    lp_x86_emit_jump(out, give_up);

    block->indirect_entry = out->at;
    lp_x86_emit_load(out, LP_RCX, LP_X86_AT(registers.pc));
    lp_x86_emit_constant(out, LP_RDX, -block->pc);
    LP_X86_EMIT(out, 0x48, 0x8d, 0x0c, 0x11); /* lea rcx, [rcx + rdx] */
    lp_x86_emit_load(out, LP_RDX, LP_X86_AT(second_spill));
    LP_X86_EMIT(out, JRCXZ, 0);
    uint8_t *after_test = out->at;
    lp_x86_emit_jump(out, work->cache->indirect_miss);

    block->code = out->at;
    LP_X86_EMIT(out, 0x48, 0x8b, 0x00); /* mov rax, [rax] */
    block->direct_entry = out->at;
    spill(out, LP_RCX);
    after_test[-1] = (uint8_t)(out->at - after_test);
    lp_x86_emit_load(out, LP_RCX, LP_X86_AT(counter));
    lp_x86_emit_add(out, LP_RCX, LP_RCX, block->count);
    lp_x86_emit_store(out, LP_X86_AT(counter), LP_RCX);
    emit_top_byte(out);
    assert(out_of_budget - (out->at + 2) >= INT8_MIN);
    LP_X86_EMIT(out, JRCXZ, (uint8_t)(out_of_budget - (out->at + 2)));
    if (block->original) emit_check_of_bytes(work, changed);
}

/* Reads of the stack, of globals and of thread-local storage are not probed: they seldom go wild,
 * and then they only fault. */
static bool needs_probe(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
        return false;
    if (lp_x86_writes_memory(operand)) return true;
    return operand->mem.index != ZYDIS_REGISTER_NONE ||
           !(operand->mem.base == ZYDIS_REGISTER_RSP || lp_x86_is_pc_relative(operand) ||
             lp_x86_segment_base(operand));
}

static void emit_probes(const translation *work)
{
    lp_x86_emitter *out = work->out;
    const lp_x86_instruction *instruction = work->instruction;
    if (lp_x86_is_hint(instruction)) return;
    for (unsigned i = 0; i < instruction->zydis.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (!needs_probe(operand)) continue;
        int size = LP_MIN(operand->size / 8, LP_X86_MAX_PROBE_BYTES);
        spill(out, LP_RAX);
        lp_x86_emit_address(out, LP_RAX, instruction, operand,
                            lp_x86_is_stack_push(operand) ? -size : 0);
        lp_x86_emit_store(out, LP_X86_AT(operand), LP_RAX);
        lp_x86_emit_store(out, LP_X86_AT(spilled_stack), LP_RSP);
        lp_x86_emit_field_address(out, LP_RSP, LP_X86_PROBE_STACK_TOP);
        lp_x86_emit_constant(
            out, LP_RAX, (unsigned)size | (lp_x86_writes_memory(operand) ? LP_X86_PROBE_WRITE : 0));
        mark(work, LP_X86_NO_REGISTER);
        lp_x86_emit_call_through(out, LP_X86_AT(probe));
        lp_x86_emit_load(out, LP_RSP, LP_X86_AT(spilled_stack));
        unspill(out, LP_RAX);
    }
}

/* rax = the bytes that it points to, up to eight. */
static void emit_value(const translation *work, unsigned size_bytes)
{
    mark(work, LP_RAX);
    if (size_bytes >= 8)
        LP_X86_EMIT(work->out, 0x48, 0x8b, 0x00); /* mov rax, [rax] */
    else if (size_bytes >= 4)
        LP_X86_EMIT(work->out, 0x8b, 0x00); /* mov eax, [rax] */
    else if (size_bytes >= 2)
        LP_X86_EMIT(work->out, 0x0f, 0xb7, 0x00); /* movzx eax, word [rax] */
    else if (size_bytes == 1)
        LP_X86_EMIT(work->out, 0x0f, 0xb6, 0x00); /* movzx eax, byte [rax] */
    else
        lp_x86_emit_constant(work->out, LP_RAX, 0);
}

static void emit_access_notes(const translation *work, lp_x86_entry entry)
{
    lp_x86_emitter *out = work->out;
    const lp_instruction *decoded = lp_code_at(work->cache->host.code, entry.id);
    size_t next_access = entry.first_access;
    for (const lp_uop *uop = decoded->uops; uop < decoded->uops + decoded->uop_count; uop++) {
        if (!lp_uop_accesses_memory(uop)) continue;
        lp_x86_access access = work->cache->accesses.items[next_access++];
        const ZydisDecodedOperand *operand = &work->instruction->operands[access.operand];
        size_t slot = work->block->access_count++ * sizeof(uint64_t);
        spill(out, LP_RAX);
        lp_x86_emit_address(out, LP_RAX, work->instruction, operand, access.displacement);
        lp_x86_emit_store(out, LP_X86_AT(addresses) + slot, LP_RAX);
        if (work->cache->host.values) {
            bool reads = uop->op_class == LP_OP_LOAD && !lp_x86_is_hint(work->instruction);
            emit_value(work, reads ? LP_MIN(uop->access_bytes, operand->size / 8) : 0);
            lp_x86_emit_store(out, LP_X86_AT(values) + slot, LP_RAX);
        }
        unspill(out, LP_RAX);
    }
}

/* The operand that would mean something else if the instruction were copied, or NULL. */
static const ZydisDecodedOperand *operand_to_rewrite(const lp_x86_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->zydis.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (lp_x86_is_pc_relative(operand) || lp_x86_segment_base(operand)))
            return operand;
    }
    return NULL;
}

/* A register that the instruction does not use, and that its prefixes can name as a base. */
static unsigned unused_base_register(const lp_x86_instruction *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    unsigned used = 1 << LP_RSP | 1 << LP_RBP; /* Their numbers are escapes in the r/m field. */
    bool upper_half = zydis->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ? !zydis->raw.evex.B
                      : zydis->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX
                          ? zydis->raw.vex.size == 3 && !zydis->raw.vex.B
                          : zydis->raw.rex.B;
    for (unsigned i = 0; i < zydis->operand_count; i++) {
        if (instruction->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
        unsigned reg = lp_x86_general(instruction->operands[i].reg.value);
        if (reg != LP_X86_NO_REGISTER && (reg >= 8) == upper_half) used |= 1U << (reg % 8);
    }
    return (unsigned)__builtin_ctz(~used) + (upper_half ? 8 : 0);
}

/* Copies the instruction with [base] for its memory operand. */
static void emit_with_base(lp_x86_emitter *out, const lp_x86_instruction *instruction,
                           unsigned base)
{
    enum { FS_PREFIX = 0x64, GS_PREFIX = 0x65, ADDRESS_SIZE_PREFIX = 0x67 };
    const ZydisDecodedInstructionRaw *raw = &instruction->zydis.raw;
    const uint8_t *bytes = lp_guest_pointer(instruction->pc);
    for (unsigned i = 0; i < raw->modrm.offset; i++) {
        bool dropped = i < raw->prefix_count && (bytes[i] == FS_PREFIX || bytes[i] == GS_PREFIX ||
                                                 bytes[i] == ADDRESS_SIZE_PREFIX);
        if (!dropped) LP_X86_EMIT(out, bytes[i]);
    }
    LP_X86_EMIT(out, (uint8_t)(raw->modrm.reg << 3 | base % 8));
    bool has_sib = instruction->zydis.attributes & ZYDIS_ATTRIB_HAS_SIB;
    unsigned rest = raw->modrm.offset + 1U + has_sib + raw->disp.size / 8U;
    lp_x86_emit_bytes(out, bytes + rest, instruction->zydis.length - rest);
}

static void emit_plain(const translation *work)
{
    const lp_x86_instruction *instruction = work->instruction;
    if (instruction->zydis.mnemonic == ZYDIS_MNEMONIC_NOP) return;
    const ZydisDecodedOperand *operand = operand_to_rewrite(instruction);
    if (!operand) {
        mark(work, LP_X86_NO_REGISTER);
        lp_x86_emit_bytes(work->out, lp_guest_pointer(instruction->pc), instruction->zydis.length);
        return;
    }
    unsigned base = unused_base_register(instruction);
    spill(work->out, base);
    lp_x86_emit_address(work->out, base, instruction, operand, 0);
    mark(work, base);
    emit_with_base(work->out, instruction, base);
    unspill(work->out, base);
}

static uint64_t direct_target(const lp_x86_instruction *instruction)
{
    return lp_x86_next_pc(instruction) + instruction->operands[0].imm.value.u;
}

static void emit_conditional(const translation *work)
{
    const ZydisDecodedInstruction *zydis = &work->instruction->zydis;
    uint8_t *taken;
    bool tests_rcx = (zydis->opcode & 0xf0) == 0xe0; /* loop and jrcxz have only a short form. */
    if (tests_rcx) {
        lp_x86_emit_bytes(work->out, lp_guest_pointer(work->instruction->pc), zydis->length - 1U);
        LP_X86_EMIT(work->out, 2, SHORT_JUMP, JUMP_BYTES);
        taken = lp_x86_emit_jump(work->out, NULL);
    } else {
        taken = lp_x86_emit_jump_if(work->out, zydis->opcode & 0x0f);
    }
    emit_go_to(work, lp_x86_next_pc(work->instruction));
    emit_exit(work, taken, direct_target(work->instruction));
}

/* Puts the target of a return, or of an indirect jump or call, in the context. rcx is spilled. */
static void emit_indirect_target(const translation *work)
{
    lp_x86_emitter *out = work->out;
    const ZydisDecodedOperand *operand = &work->instruction->operands[0];
    unsigned target = LP_RCX;
    if (work->instruction->zydis.meta.category == ZYDIS_CATEGORY_RET) {
        mark(work, LP_RCX);
        LP_X86_EMIT(out, 0x59); /* pop rcx */
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            lp_x86_emit_add(out, LP_RSP, LP_RSP, (int32_t)operand->imm.value.u);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        lp_x86_emit_address(out, LP_RCX, work->instruction, operand, 0);
        mark(work, LP_RCX);
        LP_X86_EMIT(out, 0x48, 0x8b, 0x09); /* mov rcx, [rcx] */
    } else {
        target = lp_x86_general(operand->reg.value);
    }
    lp_x86_emit_store(out, LP_X86_AT(registers.pc), target);
}

static void emit_branch(const translation *work)
{
    const lp_x86_instruction *instruction = work->instruction;
    ZydisInstructionCategory category = instruction->zydis.meta.category;
    if (category == ZYDIS_CATEGORY_COND_BR) {
        emit_conditional(work);
        return;
    }
    work->block->always_taken = true;
    bool call = category == ZYDIS_CATEGORY_CALL;
    bool indirect = category == ZYDIS_CATEGORY_RET ||
                    instruction->operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (call || indirect) spill(work->out, LP_RCX);
    if (indirect) emit_indirect_target(work);
    if (call) {
        lp_x86_emit_constant(work->out, LP_RCX, lp_x86_next_pc(instruction));
        mark(work, LP_RCX);
        LP_X86_EMIT(work->out, 0x51); /* push rcx */
    }
    if (indirect) {
        emit_go_indirect(work);
        return;
    }
    if (call) unspill(work->out, LP_RCX);
    emit_go_to(work, direct_target(instruction));
}

static bool is_special(const lp_x86_block *block, const lp_x86_instruction *instruction)
{
    if (base_mode(block) == LP_X86_WRONG_PATH && !lp_x86_can_be_undone(instruction)) return true;
    if (base_mode(block) == LP_X86_TRACE && instruction->treatment == LP_X86_STRING) return true;
    if (runs_freely(block)) return instruction->treatment >= LP_X86_SYSTEM_CALL;
    return instruction->treatment > LP_X86_BRANCH;
}

static bool is_fixed(const lp_memory *memory, const lp_x86_instruction *instruction)
{
    return lp_area_is_fixed_code(lp_memory_area(memory, instruction->pc)) &&
           lp_area_is_fixed_code(lp_memory_area(memory, lp_x86_next_pc(instruction) - 1));
}

/* In code that can change, a store may change the very next instruction. Compilers write most of
 * theirs to the stack, and short blocks are slow. */
static bool may_change_code(const lp_x86_cache *cache, const lp_x86_block *block,
                            const lp_x86_instruction *instruction)
{
    const lp_memory *memory = cache->host.memory;
    const lp_area *stack = lp_memory_area(memory, cache->context->registers.general[LP_RSP]);
    bool spares_stack = runs_freely(block) && stack != lp_memory_area(memory, instruction->pc);
    for (unsigned i = 0; i < instruction->zydis.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (lp_x86_writes_memory(operand) &&
            !(spares_stack && operand->mem.base == ZYDIS_REGISTER_RSP && !operand->mem.index))
            return true;
    }
    return false;
}

/* Reads the block's instructions, and says whether their bytes are fixed. */
static bool gather(const lp_x86_cache *cache, lp_x86_block *block, lp_x86_instruction *instructions)
{
    unsigned limit = block->mode & LP_X86_SINGLE ? 1 : LP_X86_BLOCK_INSTRUCTIONS;
    bool fixed = true;
    for (block->end_pc = block->pc; block->count < limit;) {
        lp_x86_instruction *next = &instructions[block->count];
        if (!lp_x86_fetch(cache->host.memory, block->end_pc, next)) break;
        if (lp_x86_is_avx512(next) && (cache->host.lacks_avx512 || !lp_x86_host_has_avx512()))
            next->treatment = LP_X86_UNSUPPORTED;
        bool alone = is_special(block, next);
        if (base_mode(block) == LP_X86_TRACE &&
            lp_x86_next_pc(next) - block->pc > LP_TRAIL_BLOCK_BYTES)
            break;
        if (block->count && (alone || lp_map_find(cache->host.stops, next->pc))) break;
        block->count++;
        block->end_pc = lp_x86_next_pc(next);
        fixed &= is_fixed(cache->host.memory, next);
        if (alone || next->treatment == LP_X86_BRANCH) break;
        if (!fixed && may_change_code(cache, block, next)) break;
        if (!lp_x86_can_be_undone(next)) break; /* These can have many accesses. */
    }
    return fixed;
}

static void emit_instruction(const translation *work)
{
    lp_x86_block *block = work->block;
    if (base_mode(block) == LP_X86_WRONG_PATH) emit_probes(work);
    if (!runs_freely(block) && !block->special) {
        lp_x86_entry entry = lp_x86_cache_entry(work->cache, work->instruction);
        block->ids[work->index] = entry.id;
        emit_access_notes(work, entry);
        lp_x86_note_vector_use(&block->vector_use, work->index, work->instruction);
        assert(block->access_count <= LP_RUN_MAX_ACCESSES);
    }
    block->needs |= (uint8_t)lp_x86_needs(work->instruction);
    if (lp_x86_is_avx512(work->instruction)) work->cache->context->zmm_needs = LP_X86_NEEDS_ZMM;
    if (work->instruction->treatment == LP_X86_BRANCH) {
        emit_branch(work);
        return;
    }
    emit_plain(work);
    if (work->index + 1 == block->count) emit_go_to(work, block->end_pc);
}

/* False if no host code is to be written for it. */
static bool keep_special(lp_x86_cache *cache, lp_x86_block *block,
                         const lp_x86_instruction *instruction)
{
    block->special = lp_duplicate(instruction, sizeof *instruction);
    bool wrong_path = base_mode(block) == LP_X86_WRONG_PATH;
    if (wrong_path && !lp_x86_can_be_undone(instruction)) return false;
    if (runs_freely(block)) return false;
    if (instruction->zydis.mnemonic != ZYDIS_MNEMONIC_INVALID) {
        block->special_entry = lp_x86_cache_entry(cache, instruction);
        block->ids[0] = block->special_entry.id;
    }
    return instruction->treatment < LP_X86_SYSTEM_CALL;
}

bool lp_x86_translate(lp_x86_cache *cache, lp_x86_block *block)
{
    lp_x86_instruction instructions[LP_X86_BLOCK_INSTRUCTIONS];
    bool fixed = gather(cache, block, instructions);
    if (!block->count) return false;
    if (!fixed)
        block->original = lp_duplicate(lp_guest_pointer(block->pc), block->end_pc - block->pc);
    if (is_special(block, instructions) && !keep_special(cache, block, instructions)) return true;

    translation work = {cache, &cache->out, block, NULL, 0};
    block->chained = runs_freely(block) && !(block->mode & LP_X86_SINGLE);
    if (block->chained) {
        emit_chained_entries(&work);
        block->needs = LP_X86_NEEDS_XMM | LP_X86_NEEDS_X87; /* For whatever it jumps to. */
    } else {
        block->code = work.out->at;
        LP_X86_EMIT(work.out, 0x48, 0x8b, 0x00); /* mov rax, [rax] */
    }
    bool traces = base_mode(block) == LP_X86_TRACE;
    lp_x86_trail_plan plan;
    if (traces) {
        lp_x86_plan_trail(instructions, block->count, &plan);
        block->trail_words = plan.words;
    }
    if (block->chained && !traces) unspill(work.out, LP_RCX);
    if (!block->chained && traces) spill(work.out, LP_RCX);
    for (; work.index < block->count; work.index++) {
        work.instruction = &instructions[work.index];
        if (traces) lp_x86_emit_trail(work.out, &plan, work.index);
        emit_instruction(&work);
    }
    if (block->needs) block->needs |= (uint8_t)cache->vector_needs;
    return true;
}
