#include "sim/isa/emulated/runner/target.h"
#include "sim/isa/riscv/decode.h"

enum { MSTATUS_FS_DIRTY = 0x6000 };

static int general(unsigned number)
{
    return UC_RISCV_REG_X0 + (int)number;
}

const lp_unicorn_target lp_riscv_target = {.cpu = &lp_riscv_cpu,
                                           .architecture = UC_ARCH_RISCV,
                                           .mode = UC_MODE_RISCV64,
                                           .model = UC_CPU_RISCV64_SIFIVE_U54,
                                           .enabling_register = UC_RISCV_REG_MSTATUS,
                                           .enabling_value = MSTATUS_FS_DIRTY,
                                           .general = general,
                                           .first_vector = UC_RISCV_REG_F0,
                                           .status = {[LP_RISCV_FCSR] = UC_RISCV_REG_FCSR}};
