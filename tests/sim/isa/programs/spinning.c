/* Two threads hand a turn to and fro, and each spins while the other has it. */
#include <pthread.h>
#include <stdatomic.h>

enum { TURNS = 100 };

static atomic_long turn;

static void hint_at_spinning(void)
{
#if defined(__x86_64__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#else
    __asm__ volatile(".4byte 0x0100000f"); /* pause */
#endif
}

__attribute__((noinline)) static void *take_turns(void *first)
{
    for (long own = (long)first; own < 2 * TURNS; own += 2) {
        while (turn != own) hint_at_spinning();
        turn = own + 1;
    }
    return NULL;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, take_turns, (void *)1);
    take_turns(NULL);
    pthread_join(other, NULL);
    return (int)turn;
}
