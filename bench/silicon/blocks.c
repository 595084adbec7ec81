/* Runs basic blocks of other programs, each as a loop. blocks.py writes the loops.
 *   blocks native SPEED NUMBER...       prints each block's number, cycles an iteration and gauge
 *   blocks marked short|long NUMBER...  runs them between Longpole's region markers
 * Every register holds one address, and each page that faults is mapped and filled with that
 * address. A block that needs too many pages, or faults in another way, is left out. */
#include "engine/calibrate/timer.h"
#include "longpole/region.h"
#include <emmintrin.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, MOST_PAGES = 4, ADDRESS = 0x12345600, FLUSH_DENORMALS = 0x8040 };
/* A run is CALLS calls, of from 0 to CALLS - 1 iterations more than its length, in a random order.
 * So the loop's exit is mispredicted at both lengths, and cancels with the rest of the call. */
enum { SHORT = 100, LONG = 300, CALLS = 8, RUNS = 9 };

typedef void loop(uint64_t iterations, uint64_t address);
extern loop *const loops[];
extern const uint32_t loop_count;

static uint64_t *pages[MOST_PAGES];
static unsigned page_count;
static sigjmp_buf give_up;

static void fill(uint64_t *page)
{
    for (size_t i = 0; i < PAGE / sizeof *page; i++) page[i] = ADDRESS;
}

static void map_page(int signal, siginfo_t *fault, void *context)
{
    (void)context;
    void *wanted = (void *)((uintptr_t)fault->si_addr / PAGE * PAGE);
    if (signal != SIGSEGV || fault->si_code != SEGV_MAPERR || page_count == MOST_PAGES ||
        (uintptr_t)wanted < 16 * PAGE ||
        mmap(wanted, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) != wanted)
        siglongjmp(give_up, 1);
    fill(pages[page_count++] = wanted);
}

typedef struct {
    loop *code;
    uint64_t length, extra[CALLS];
} trial;

static void prepare(void *context)
{
    trial *self = context;
    for (unsigned i = 0; i < CALLS; i++) {
        unsigned other = (unsigned)rand() % (i + 1);
        self->extra[i] = self->extra[other];
        self->extra[other] = i;
    }
    for (unsigned i = 0; i < page_count; i++) fill(pages[i]);
    self->code(self->length, ADDRESS);
}

static void run(void *context)
{
    const trial *self = context;
    for (unsigned i = 0; i < CALLS; i++) self->code(self->length + self->extra[i], ADDRESS);
}

static lp_timing time_length(lp_timer *timer, loop *code, uint64_t length)
{
    return lp_timer_measure(
        timer, &(lp_timed_work){prepare, run, &(trial){code, length, {0}}, RUNS, 0.05});
}

static void time_block(lp_timer *timer, unsigned number)
{
    lp_timing many = time_length(timer, loops[number], LONG);
    lp_timing few = time_length(timer, loops[number], SHORT);
    printf("%u %.4f %.3f\n", number, (many.cycles - few.cycles) / (CALLS * (LONG - SHORT)),
           many.gauge.speed < few.gauge.speed ? many.gauge.speed : few.gauge.speed);
}

/* The first call maps the pages, and the second warms the model's caches. The fences keep the calls
 * from overlapping. */
static void mark_block(unsigned number, bool is_long)
{
    loops[number](LONG, ADDRESS);
    LONGPOLE_BEGIN();
    loops[number](LONG, ADDRESS);
    _mm_lfence();
    loops[number](is_long ? LONG : SHORT, ADDRESS);
    _mm_lfence();
    LONGPOLE_END();
}

static void try_block(char **argv, lp_timer *timer, unsigned number)
{
    if (number < loop_count && !sigsetjmp(give_up, 1)) {
        _mm_setcsr(_mm_getcsr() | FLUSH_DENORMALS);
        if (strcmp(argv[1], "native") == 0)
            time_block(timer, number);
        else
            mark_block(number, strcmp(argv[2], "long") == 0);
    }
    while (page_count) munmap(pages[--page_count], PAGE);
}

int main(int argc, char **argv)
{
    if (argc < 3) return 2;
    const struct sigaction action = {.sa_sigaction = map_page, .sa_flags = SA_SIGINFO};
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    lp_timer timer = {strtod(argv[2], NULL)};
    for (int i = 3; i < argc; i++) try_block(argv, &timer, (unsigned)strtoul(argv[i], NULL, 10));
    return 0;
}
