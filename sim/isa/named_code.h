/* sim/isa/named_code.h: the code in one ELF file that a user means by a function's name. */
#ifndef LP_SIM_ISA_NAMED_CODE_H
#define LP_SIM_ISA_NAMED_CODE_H
#include "base/symbols/symbols.h"
#include "sim/isa/locator.h"

/* Appends the ranges, with `bias` added. */
void lp_find_named_code(lp_elf *elf, const char *name, uint64_t bias, lp_function_ranges *ranges);
#endif
