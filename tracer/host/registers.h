/* tracer/host/registers.h: the host's registers, as perf numbers them and as DWARF does. */
#ifndef LP_TRACER_HOST_REGISTERS_H
#define LP_TRACER_HOST_REGISTERS_H
#include <stdint.h>

#if defined(__x86_64__)
enum { LP_HOST_REGISTERS = 17, LP_HOST_SP = 7, LP_HOST_PC = 16 };
/* ax bx cx dx si di bp sp ip, and r8 to r15. The kernel refuses most segment registers. */
#define LP_HOST_REGISTER_MASK UINT64_C(0xff01ff)
/* `pause`, which compilers emit only in spin loops. */
#define LP_HOST_SPIN_HINT "\xf3\x90"

/* Of the register at this position in a sample. */
static inline unsigned lp_host_dwarf_number(unsigned position)
{
    static const uint8_t numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
    return numbers[position];
}
#elif defined(__aarch64__)
enum { LP_HOST_REGISTERS = 33, LP_HOST_SP = 31, LP_HOST_PC = 32 };
#define LP_HOST_REGISTER_MASK ((UINT64_C(1) << LP_HOST_REGISTERS) - 1)
#define LP_HOST_SPIN_HINT "\x3f\x20\x03\xd5" /* `yield` */

static inline unsigned lp_host_dwarf_number(unsigned position)
{
    return position;
}
#else
#error "Longpole runs on x86-64 and AArch64 hosts"
#endif
#endif
