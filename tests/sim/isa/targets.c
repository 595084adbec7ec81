#include "tests/sim/isa/targets.h"
#include "base/file.h"
#include "base/symbols/symbols.h"
#include "sim/isa/recipe.h"
#include <string.h>

lp_test_target lp_test_aarch64 = {"aarch64", "aarch64-linux-gnu-gcc",
                                  "qemu-aarch64 -L /usr/aarch64-linux-gnu"};
lp_test_target lp_test_riscv = {"riscv", "riscv64-linux-gnu-gcc",
                                "qemu-riscv64 -L /usr/riscv64-linux-gnu"};
lp_test_target lp_test_x86 = {"x86", "x86_64-linux-gnu-gcc", ""};

const char *lp_test_build(const lp_test_target *target, const char *source, const char *flags)
{
    lp_test_need(target->compiler);
    const char *program =
        lp_test_path(lp_test_format("%s.%s%s", lp_path_name(source), target->name, flags));
    if (!lp_test_exists(program))
        assert_exits(lp_test_shell("cd '%s' && %s -O2 -g -D_GNU_SOURCE -Iinclude -o '%s' '%s' %s",
                                   LP_SOURCE_DIR, target->compiler, program, source, flags),
                     0);
    return program;
}

static const char *with_registers(const char *text, const lp_test_decoder *decoder,
                                  const lp_reg *registers, size_t count)
{
    for (size_t i = 0; i < count && registers[i]; i++) {
        lp_reg reg = registers[i];
        if (reg >= LP_FIRST_TEMPORARY)
            text = lp_test_format("%s T%d", text, reg - LP_FIRST_TEMPORARY);
        else
            text = lp_test_format("%s %s", text,
                                  reg == LP_LOCK_ORDER ? "order" : decoder->register_name(reg));
    }
    return text;
}

static const char *uop_text(const lp_test_decoder *decoder, const lp_uop *uop)
{
    static const char marks[] = "&=0^  ?"; /* By bit of lp_uop_flags. */
    const char *text = "";
    for (unsigned bit = 0; marks[bit]; bit++)
        if (uop->flags >> bit & 1 && marks[bit] != ' ')
            text = lp_test_format("%s%c", text, marks[bit]);
    text = lp_test_format("%s%s", text, lp_op_class_name(uop->op_class));
    if (lp_uop_accesses_memory(uop)) text = lp_test_format("%s/%d", text, uop->access_bytes);
    if (uop->extra_latency) text = lp_test_format("%s+%d", text, uop->extra_latency);
    text = with_registers(text, decoder, uop->dests, LP_MAX_DESTS);
    if (uop->sources[0]) text = lp_test_format("%s <-", text);
    return with_registers(text, decoder, uop->sources, LP_MAX_SOURCES);
}

const char *lp_test_uops_text(const lp_test_decoder *decoder, const lp_instruction *instruction)
{
    const char *text = uop_text(decoder, instruction->uops);
    for (unsigned i = 1; i < instruction->uop_count; i++)
        text = lp_test_format("%s; %s", text, uop_text(decoder, &instruction->uops[i]));
    if (instruction->branch)
        text = lp_test_format("%s [%s]", text, lp_branch_kind_name(instruction->branch));
    return instruction->flags & LP_INSTRUCTION_FUSES_WITH_NEXT ? lp_test_format("%s |", text)
                                                               : text;
}

void lp_assert_cracks(const lp_test_decoder *decoder, const lp_test_cracking *rows)
{
    enum { ROW_BYTES = 32, FIRST_PC = 0x100000 };
    const char *source = lp_test_format("%s\n.globl _start\n_start:\n", decoder->directives);
    for (const lp_test_cracking *row = rows; row->assembly; row++)
        source = lp_test_format("%s%s\n.balign %d\n", source, row->assembly, ROW_BYTES);
    lp_elf *elf = lp_elf_open(
        lp_test_compile_with(decoder->target->compiler, "rows.s", source,
                             lp_test_format("-nostdlib -static -Wl,-Ttext=%x", FIRST_PC)));
    unsigned wrong = 0;
    for (uint64_t pc = FIRST_PC; rows->assembly; rows++, pc += ROW_BYTES) {
        size_t available;
        const uint8_t *bytes = lp_elf_bytes(elf, pc, &available);
        lp_decoded decoded;
        decoder->decode(pc, bytes, available, &decoded);
        const char *found = lp_test_uops_text(decoder, &decoded.instruction);
        if (strcmp(found, rows->uops) == 0) continue;
        print_error("%s\n  expected %s\n  found    %s\n", rows->assembly, rows->uops, found);
        wrong++;
    }
    lp_elf_close(elf);
    assert_int_equal(wrong, 0);
}
