#include "sim/isa/aarch64/forms.h"
#include <capstone/capstone.h>
#include <stdio.h>

/* Register 31 is the stack pointer as a base, and zero anywhere else. */
static lp_reg base_register(unsigned number)
{
    return number == LP_CPU_NO_REGISTER ? LP_NO_REG : (lp_reg)(LP_FIRST_INT_REG + number);
}

static lp_reg int_register(unsigned number)
{
    return number == LP_AARCH64_ZERO ? LP_NO_REG : base_register(number);
}

static lp_reg data_register(const lp_aarch64_transfer *transfer, unsigned i)
{
    unsigned number = transfer->registers[i];
    return transfer->vector ? (lp_reg)(LP_FIRST_VECTOR_REG + number) : int_register(number);
}

static void crack_branch(const lp_aarch64_branch *branch, lp_decoded *out)
{
    lp_emit(out, LP_OP_BRANCH, lp_branch_is_call(branch->kind) ? int_register(LP_AARCH64_LR) : 0,
            branch->reads_flags ? LP_AARCH64_FLAGS : int_register(branch->reg), LP_NO_REG);
    out->instruction.branch = branch->kind;
    out->instruction.direct_target = branch->target;
}

/* Up to 16 bytes come in one access, which may fill two registers. */
static bool moves_as_one(const lp_aarch64_transfer *transfer)
{
    return transfer->count == 2 && transfer->access.bytes <= 16 && !transfer->shuffles;
}

static void crack_load(const lp_aarch64_transfer *transfer, lp_decoded *out)
{
    lp_reg base = base_register(transfer->access.base);
    lp_reg index = base_register(transfer->access.index);
    if (moves_as_one(transfer)) {
        lp_emit_load(out, transfer->access.bytes, data_register(transfer, 0), base, index);
        lp_uop_write(&out->uops[0], data_register(transfer, 1));
        return;
    }
    for (unsigned i = 0; i < transfer->count; i++) {
        lp_reg dest = data_register(transfer, i);
        lp_reg loaded = transfer->shuffles ? lp_decoded_temporary(out) : dest;
        lp_emit_load(out, transfer->access.bytes / transfer->count, loaded, base, index);
        if (transfer->shuffles)
            lp_emit(out, LP_OP_VEC_SHUFFLE, dest, loaded, transfer->merges ? dest : LP_NO_REG)
                ->flags |= LP_UOP_FUSIBLE;
    }
}

static void crack_store(const lp_aarch64_transfer *transfer, lp_decoded *out)
{
    lp_reg base = base_register(transfer->access.base);
    lp_reg index = base_register(transfer->access.index);
    if (moves_as_one(transfer)) {
        lp_emit_store(out, transfer->access.bytes, base, index, data_register(transfer, 0));
        lp_uop_read(&out->uops[1], data_register(transfer, 1));
        return;
    }
    for (unsigned i = 0; i < transfer->count; i++) {
        lp_reg source = data_register(transfer, i);
        lp_reg stored = transfer->shuffles ? lp_decoded_temporary(out) : source;
        if (transfer->shuffles) lp_emit(out, LP_OP_VEC_SHUFFLE, stored, source, LP_NO_REG);
        lp_emit_store(out, transfer->access.bytes / transfer->count, base, index, stored);
    }
}

static void crack_transfer(const lp_aarch64_transfer *transfer, lp_decoded *out)
{
    lp_reg base = base_register(transfer->access.base), other = int_register(transfer->other);
    unsigned bytes = transfer->access.bytes;
    switch (transfer->kind) {
    case LP_AARCH64_STORE: crack_store(transfer, out); break;
    case LP_AARCH64_PREFETCH:
        lp_emit_load(out, bytes, LP_NO_REG, base, base_register(transfer->access.index))->flags |=
            LP_UOP_PREFETCH;
        break;
    case LP_AARCH64_ATOMIC:
        lp_emit_atomic(out, bytes, data_register(transfer, 0), base, other);
        break;
    case LP_AARCH64_STORE_EXCLUSIVE:
    case LP_AARCH64_COMPARE_AND_SWAP:
        lp_emit_atomic(out, bytes, other, base, data_register(transfer, 0));
        break;
    default: crack_load(transfer, out);
    }
    if (transfer->writes_back)
        lp_emit(out, LP_OP_INT_ALU, base, base, base_register(transfer->step))->flags |=
            LP_UOP_FUSIBLE;
}

static void crack_system(uint32_t word, lp_decoded *out)
{
    enum { MRS = 0xd53, MSR = 0xd51, NZCV = 0xb4200, ISB = 6 };
    lp_reg reg = int_register(lp_field(word, 4, 0));
    lp_reg flags = (word & 0xfffe0) == NZCV ? LP_AARCH64_FLAGS : LP_NO_REG;
    if (lp_aarch64_is_hint(word))
        lp_decoded_add(out, LP_OP_NOP);
    else if (lp_aarch64_is_barrier(word) && lp_field(word, 7, 5) != ISB)
        lp_emit_fence(out);
    else if (lp_field(word, 31, 20) == MRS)
        lp_emit(out, LP_OP_INT_ALU, reg, flags, LP_NO_REG);
    else if (lp_field(word, 31, 20) == MSR)
        lp_emit(out, LP_OP_INT_ALU, flags, reg, LP_NO_REG);
    else
        lp_decoded_add(out, LP_OP_SYSTEM);
}

static bool disassemble(uint64_t pc, uint32_t word, lp_decoded *out)
{
    csh capstone;
    cs_insn *text;
    if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &capstone) != CS_ERR_OK) return false;
    size_t count = cs_disasm(capstone, (const uint8_t *)&word, sizeof word, pc, 1, &text);
    if (count) {
        lp_decoded_print(out, "%s%s%s", text->mnemonic, *text->op_str ? " " : "", text->op_str);
        cs_free(text, count);
    }
    cs_close(&capstone);
    return count;
}

static void describe_atomic(uint32_t word, const lp_aarch64_transfer *transfer, lp_decoded *out)
{
    static const char *const names[] = {"ldadd",  "ldclr",  "ldeor",  "ldset",
                                        "ldsmax", "ldsmin", "ldumax", "ldumin"};
    const char *name = lp_bit(word, 15) ? "swp" : names[lp_field(word, 14, 12)];
    char width = transfer->access.bytes / transfer->count == sizeof(uint64_t) ? 'x' : 'w';
    lp_decoded_print(out, "%s %c%u, %c%u, [x%u]",
                     transfer->kind == LP_AARCH64_ATOMIC ? name : "cas", width, transfer->other,
                     width, transfer->registers[0], transfer->access.base);
}

/* Capstone 4 knows Armv8.0 alone. Later instructions keep their registers in the usual fields. */
static void crack_unnamed(uint32_t word, lp_decoded *out)
{
    bool vector = lp_field(word, 27, 25) == 7;
    lp_reg first = vector ? LP_FIRST_VECTOR_REG : LP_FIRST_INT_REG;
    lp_reg dest = (lp_reg)(first + lp_field(word, 4, 0));
    lp_uop *uop = lp_emit(out, vector ? LP_OP_VEC_MUL : LP_OP_INT_ALU, dest, dest,
                          (lp_reg)(first + lp_field(word, 9, 5)));
    lp_uop_read(uop, (lp_reg)(first + lp_field(word, 20, 16)));
}

static void crack_by_text(lp_decoded *out)
{
    char mnemonic[LP_MAX_INSTRUCTION_TEXT];
    int length = (int)strcspn(out->text, " ");
    snprintf(mnemonic, sizeof mnemonic, "%.*s", length, out->text);
    lp_aarch64_crack_computation(mnemonic, out->text + length, out);
}

/* A simple operation that sets the flags, and then a branch on them. */
static bool fuses_with_next(const lp_decoded *decoded, const uint8_t *bytes, size_t available)
{
    const lp_uop *uop = decoded->uops;
    bool sets_flags = uop->dests[0] == LP_AARCH64_FLAGS || uop->dests[1] == LP_AARCH64_FLAGS;
    if (available <= LP_AARCH64_LENGTH || decoded->instruction.uop_count > 1) return false;
    uint32_t next = lp_word_at(bytes + LP_AARCH64_LENGTH, available - LP_AARCH64_LENGTH);
    return uop->op_class == LP_OP_INT_ALU && sets_flags &&
           lp_aarch64_parse_branch(0, next).reads_flags;
}

void lp_aarch64_decode(uint64_t pc, const uint8_t *bytes, size_t available, lp_decoded *out)
{
    enum { SVE = 2 };
    uint32_t word = lp_word_at(bytes, available);
    lp_aarch64_branch branch = lp_aarch64_parse_branch(pc, word);
    lp_aarch64_transfer transfer = lp_aarch64_parse_transfer(pc, word);
    lp_decoded_start(out, pc, (const uint8_t *)&word, LP_AARCH64_LENGTH);
    bool named = disassemble(pc, word, out);
    if (!named && transfer.kind >= LP_AARCH64_ATOMIC)
        describe_atomic(word, &transfer, out);
    else if (!named)
        lp_decoded_print(out, ".inst 0x%08x%s", word,
                         lp_field(word, 28, 25) == SVE ? " (SVE)" : "");

    if (branch.kind)
        crack_branch(&branch, out);
    else if (transfer.kind)
        crack_transfer(&transfer, out);
    else if (lp_aarch64_is_system(word))
        crack_system(word, out);
    else if (named)
        crack_by_text(out);
    else
        crack_unnamed(word, out);
    if (fuses_with_next(out, bytes, available))
        out->instruction.flags |= LP_INSTRUCTION_FUSES_WITH_NEXT;
}
