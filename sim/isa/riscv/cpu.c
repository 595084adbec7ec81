/* How each RISC-V instruction is run, and what it does to control flow. */
#include "sim/isa/control.h"
#include "sim/isa/riscv/decode.h"
#include "sim/isa/riscv/opcodes.h"
#include <elf.h>

enum { CSR_FFLAGS = 1, CSR_FCSR = 3, CSR_CYCLE = 0xc00, CSR_INSTRET = 0xc02 };
#define PAUSE UINT32_C(0x0100000f)
#define UNIMP UINT32_C(0xc0001073)

static lp_cpu_treatment treat_system(const lp_riscv_instruction *instruction)
{
    uint32_t word = instruction->word, csr = lp_field(word, 31, 20);
    if (word == LP_RISCV_ECALL) return LP_CPU_SYSTEM_CALL;
    if (word == LP_RISCV_EBREAK) return LP_CPU_BREAKPOINT;
    if (word == UNIMP) return LP_CPU_TRAP;
    if (csr >= CSR_FFLAGS && csr <= CSR_FCSR) return LP_CPU_BY_EMULATOR;
    bool only_reads = lp_bit(word, 13) && instruction->rs1 == 0;
    return csr >= CSR_CYCLE && csr <= CSR_INSTRET && only_reads ? LP_CPU_BY_HAND : LP_CPU_REFUSED;
}

static lp_cpu_treatment treat(const lp_riscv_instruction *instruction, uint32_t word)
{
    if (!instruction->opcode) return (uint16_t)word == 0 ? LP_CPU_TRAP : LP_CPU_REFUSED;
    if (word == PAUSE) return LP_CPU_SPIN;
    if (instruction->major == LP_RISCV_SYSTEM) return treat_system(instruction);
    uint32_t operation = lp_field(word, 31, 27);
    bool reserves = operation == LP_RISCV_LR || operation == LP_RISCV_SC;
    return instruction->major == LP_RISCV_AMO && reserves ? LP_CPU_BY_HAND : LP_CPU_BY_EMULATOR;
}

static lp_outline outline(uint64_t pc, uint32_t word)
{
    (void)pc;
    lp_riscv_instruction instruction = lp_riscv_parse(word);
    lp_outline result = {.length = instruction.length,
                         .treatment = treat(&instruction, word),
                         .branch = instruction.branch,
                         .long_form = instruction.word,
                         .target_register = instruction.major == LP_RISCV_JALR ? instruction.rs1
                                                                               : LP_CPU_NO_REGISTER,
                         .target_offset = instruction.immediate};
    lp_op_class op_class = instruction.opcode ? instruction.opcode->op_class : LP_OP_NOP;
    bool atomic = instruction.opcode && instruction.major == LP_RISCV_AMO;
    if (op_class == LP_OP_LOAD || op_class == LP_OP_STORE || atomic)
        result.access = (lp_cpu_access){.offset = instruction.immediate,
                                        .base = instruction.rs1,
                                        .index = LP_CPU_NO_REGISTER,
                                        .bytes = (uint8_t)lp_riscv_access_bytes(&instruction),
                                        .writes = op_class != LP_OP_LOAD,
                                        .aligned = atomic};
    return result;
}

static uint64_t load_reserved(lp_cpu_state *state, const void *memory, unsigned bytes)
{
    lp_reserve(state, memory, bytes);
    uint64_t value = state->reservation.contents[0];
    return bytes == sizeof(int32_t) ? (uint64_t)(int32_t)value : value;
}

static void execute(lp_cpu_state *state, uint32_t word, void *memory, uint64_t nanoseconds)
{
    lp_riscv_instruction instruction = lp_riscv_parse(word);
    unsigned bytes = lp_riscv_access_bytes(&instruction);
    uint64_t result;
    if (instruction.major == LP_RISCV_SYSTEM)
        result = nanoseconds; /* The cycle, time and instruction counters all keep this pace. */
    else if (lp_field(word, 31, 27) == LP_RISCV_LR)
        result = load_reserved(state, memory, bytes);
    else
        result = !lp_store_if_reserved(state, memory, &state->general[instruction.rs2], bytes);
    if (instruction.rd != LP_RISCV_ZERO) state->general[instruction.rd] = result;
}

const lp_cpu lp_riscv_cpu = {.elf_machine = EM_RISCV,
                             .code_alignment = 2,
                             .outline = outline,
                             .execute = execute,
                             .interpret = lp_riscv_interpret};

lp_control lp_riscv_control(uint64_t pc, const uint8_t *bytes, size_t available)
{
    uint32_t word = lp_word_at(bytes, available);
    lp_riscv_instruction instruction = lp_riscv_parse(word);
    lp_cpu_treatment treatment = treat(&instruction, word);
    bool direct = instruction.major == LP_RISCV_BRANCH || instruction.major == LP_RISCV_JAL;
    return (lp_control){.length = instruction.length,
                        .branch = instruction.branch,
                        .padding = instruction.word == LP_RISCV_NOP || treatment == LP_CPU_TRAP,
                        .traps = treatment == LP_CPU_TRAP || treatment == LP_CPU_BREAKPOINT,
                        .target = direct ? pc + (uint64_t)instruction.immediate : 0};
}
