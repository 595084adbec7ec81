/* How each AArch64 instruction is run, and what it does to control flow. */
#include "sim/isa/aarch64/forms.h"
#include "sim/isa/control.h"
#include <elf.h>

#define NOP UINT32_C(0xd503201f)
#define READ_COUNTER UINT32_C(0xd53be040)
#define READ_COUNTER_FREQUENCY UINT32_C(0xd53be000)
#define WITHOUT_RT UINT32_C(0xffffffe0)
#define CLREX_MASK UINT32_C(0xfffff0ff)
#define CLREX UINT32_C(0xd503305f)

/* What a program may do of the system instructions. The first row that matches counts. */
static const struct {
    uint32_t match, mask;
    lp_cpu_treatment treatment;
} system_instructions[] = {{0xd4000001, 0xffe0001f, LP_CPU_SYSTEM_CALL},
                           {0xd4200000, 0xffe0001f, LP_CPU_BREAKPOINT},
                           {NOP, UINT32_MAX, LP_CPU_BY_EMULATOR},
                           {0xd503201f, 0xffffff9f, LP_CPU_SPIN},        /* yield, wfe, wfi */
                           {0xd503201f, 0xfffff01f, LP_CPU_BY_EMULATOR}, /* other hints */
                           {CLREX, CLREX_MASK, LP_CPU_BY_HAND},
                           {0xd503301f, 0xfffff01f, LP_CPU_BY_EMULATOR}, /* barriers */
                           {0xd51b4200, 0xffdfffe0, LP_CPU_BY_EMULATOR}, /* NZCV */
                           {0xd51b4400, 0xffdfffc0, LP_CPU_BY_EMULATOR}, /* FPCR, FPSR */
                           {0xd51bd040, 0xffdfffe0, LP_CPU_BY_EMULATOR}, /* TPIDR_EL0 */
                           {0xd53b0020, WITHOUT_RT, LP_CPU_BY_EMULATOR}, /* CTR_EL0 */
                           {0xd53b00e0, WITHOUT_RT, LP_CPU_BY_EMULATOR}, /* DCZID_EL0 */
                           {READ_COUNTER, WITHOUT_RT, LP_CPU_BY_HAND},
                           {READ_COUNTER_FREQUENCY, WITHOUT_RT, LP_CPU_BY_HAND},
                           {0xd50b7820, 0xfffff8e0, LP_CPU_BY_HAND}, /* dc, but for zva */
                           {0xd50b7520, WITHOUT_RT, LP_CPU_BY_HAND}, /* ic ivau */
                           {0, 0, LP_CPU_REFUSED}};

static bool is_exclusive(lp_aarch64_transfer_kind kind)
{
    return kind == LP_AARCH64_LOAD_EXCLUSIVE || kind == LP_AARCH64_STORE_EXCLUSIVE;
}

/* Of an instruction that is neither a branch nor a transfer. */
static lp_cpu_treatment treat_other(uint32_t word)
{
    if (lp_aarch64_is_system(word)) {
        size_t row = 0;
        while ((word & system_instructions[row].mask) != system_instructions[row].match) row++;
        return system_instructions[row].treatment;
    }
    if (lp_field(word, 31, 16) == 0) return LP_CPU_TRAP; /* udf */
    bool with_immediate = lp_field(word, 28, 26) == 4;
    bool with_registers = lp_bit(word, 27) && lp_bit(word, 25);
    return with_immediate || with_registers ? LP_CPU_BY_EMULATOR : LP_CPU_REFUSED;
}

static lp_outline outline(uint64_t pc, uint32_t word)
{
    lp_aarch64_branch branch = lp_aarch64_parse_branch(pc, word);
    lp_aarch64_transfer transfer = lp_aarch64_parse_transfer(pc, word);
    lp_outline result = {.access = transfer.access,
                         .length = LP_AARCH64_LENGTH,
                         .branch = branch.kind,
                         .word = word,
                         .target_register = branch.target ? LP_CPU_NO_REGISTER : branch.reg};
    if (is_exclusive(transfer.kind)) result.treatment = LP_CPU_BY_HAND;
    if (!branch.kind && !transfer.kind) result.treatment = treat_other(word);
    return result;
}

static void set_register(lp_cpu_state *state, unsigned number, uint64_t value)
{
    if (number != LP_AARCH64_ZERO) state->general[number] = value;
}

static void execute_exclusive(lp_cpu_state *state, const lp_aarch64_transfer *transfer,
                              uint8_t *memory)
{
    size_t bytes = transfer->access.bytes, each = bytes / transfer->count;
    if (transfer->kind == LP_AARCH64_LOAD_EXCLUSIVE) {
        lp_reserve(state, memory, bytes);
        for (size_t i = 0; i < transfer->count; i++) {
            uint64_t value = 0;
            memcpy(&value, memory + i * each, each);
            set_register(state, transfer->registers[i], value);
        }
        return;
    }
    uint8_t data[sizeof state->reservation.contents] = {0};
    for (size_t i = 0; i < transfer->count; i++)
        if (transfer->registers[i] != LP_AARCH64_ZERO)
            memcpy(data + i * each, &state->general[transfer->registers[i]], each);
    set_register(state, transfer->other, !lp_store_if_reserved(state, memory, data, bytes));
}

static void execute(lp_cpu_state *state, uint32_t word, void *memory, uint64_t nanoseconds)
{
    enum { GIGAHERTZ = 1000000000 };
    lp_aarch64_transfer transfer = lp_aarch64_parse_transfer(state->pc, word);
    if (is_exclusive(transfer.kind))
        execute_exclusive(state, &transfer, memory);
    else if ((word & CLREX_MASK) == CLREX)
        state->reservation = (lp_reservation){0};
    else if ((word & WITHOUT_RT) == READ_COUNTER)
        set_register(state, lp_field(word, 4, 0), nanoseconds);
    else if ((word & WITHOUT_RT) == READ_COUNTER_FREQUENCY)
        set_register(state, lp_field(word, 4, 0), GIGAHERTZ);
}

const lp_cpu lp_aarch64_cpu = {.elf_machine = EM_AARCH64,
                               .code_alignment = LP_AARCH64_LENGTH,
                               .outline = outline,
                               .execute = execute,
                               .interpret = lp_aarch64_interpret};

lp_control lp_aarch64_control(uint64_t pc, const uint8_t *bytes, size_t available)
{
    uint32_t word = lp_word_at(bytes, available);
    lp_aarch64_branch branch = lp_aarch64_parse_branch(pc, word);
    lp_cpu_treatment treatment = outline(pc, word).treatment;
    return (lp_control){.length = LP_AARCH64_LENGTH,
                        .branch = branch.kind,
                        .padding = word == NOP || word == 0,
                        .traps = treatment == LP_CPU_TRAP || treatment == LP_CPU_BREAKPOINT,
                        .target = branch.target};
}
