#include "sim/isa/emulated/runner/target.h"
#include "sim/isa/aarch64/decode.h"

enum { CPACR_FPEN = 3 << 20 };

static int general(unsigned number)
{
    switch (number) {
    case LP_AARCH64_FP: return UC_ARM64_REG_X29;
    case LP_AARCH64_LR: return UC_ARM64_REG_X30;
    case LP_AARCH64_SP: return UC_ARM64_REG_SP;
    default: return UC_ARM64_REG_X0 + (int)number;
    }
}

const lp_unicorn_target lp_aarch64_target = {
    .cpu = &lp_aarch64_cpu,
    .architecture = UC_ARCH_ARM64,
    .mode = UC_MODE_ARM,
    .model = UC_CPU_ARM64_MAX,
    .enabling_register = UC_ARM64_REG_CPACR_EL1,
    .enabling_value = CPACR_FPEN,
    .general = general,
    .first_vector = UC_ARM64_REG_Q0,
    .status = {[LP_AARCH64_NZCV] = UC_ARM64_REG_NZCV,
               [LP_AARCH64_FPCR] = UC_ARM64_REG_FPCR,
               [LP_AARCH64_FPSR] = UC_ARM64_REG_FPSR,
               [LP_AARCH64_TPIDR] = UC_ARM64_REG_TPIDR_EL0}};
