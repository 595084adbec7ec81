#include "sim/isa/control.h"
#include <elf.h>

lp_control_reader *lp_control_reader_for(uint16_t elf_machine)
{
    switch (elf_machine) {
    case EM_AARCH64: return lp_aarch64_control;
    case EM_RISCV: return lp_riscv_control;
    case EM_X86_64: return lp_x86_control;
    default: return NULL;
    }
}
