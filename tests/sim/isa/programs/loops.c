/* Each AT(name) gives a name to one instruction. */
#define AT(name) __asm__ volatile(".globl " #name "\n" #name ": nop")
#define WHOLE __attribute__((noipa))

WHOLE void nested(int rows, int columns)
{
    AT(before);
    do {
        AT(outer);
        int left = columns;
        do AT(inner);
        while (--left);
        AT(between);
    } while (--rows);
    AT(after);
}

volatile int sink;

WHOLE void dispatch(const char *code)
{
    for (;;) {
        AT(top);
        switch (*code++) {
        case 0: return;
        case 1: sink += 3; break;
        case 2: sink ^= 5; break;
        case 3: sink *= 7; break;
        case 4: sink >>= 1; break;
        case 5: sink = -sink; break;
        case 6: AT(in_case); break;
        case 7: sink = 0; break;
        case 8: sink |= 9; break;
        }
    }
}

static inline __attribute__((always_inline)) void leaf(void)
{
    AT(inlined);
}

static inline __attribute__((always_inline)) void branch(void)
{
    leaf();
}

WHOLE void trunk(void)
{
    branch();
}
