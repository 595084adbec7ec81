/* The program of gem5.mtrace and champsim.mtrace: coin flips, and loads that miss. It was built by
 * riscv64-linux-gnu-gcc -O2 -static -nostdlib -Wl,--no-relax,-e,probe. */
#include <stdint.h>

enum { CELLS = 1 << 12, STEPS = 200, EXIT = 93 };
static volatile uint64_t cells[CELLS];

void probe(void);
void probe(void)
{
    uint64_t state = 1;
    for (int i = 0; i < STEPS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const uint64_t at = (state >> 40) % CELLS;
        if ((cells[at] ^ state) >> 63) cells[at] = state;
    }
#ifdef __riscv
    __asm__ volatile("li a0, 0; li a7, %0; ecall" : : "i"(EXIT));
#endif
}
