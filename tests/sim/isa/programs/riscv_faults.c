/* Faults and changes to code, which an engine that decodes blocks ahead could get wrong. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, READ_WRITE = PROT_READ | PROT_WRITE };
enum { LI_A0 = 0x00000513, RET = 0x00008067, SW_A1_8_A0 = 0x00b52423, FENCE_I = 0x0000100f };

static sigjmp_buf way_back;
static char *origin;

static void report(int signal_number, siginfo_t *info, void *context)
{
    printf("signal %d", signal_number);
    if (origin) printf(", code %d, at %td", info->si_code, (char *)info->si_addr - origin);
    siglongjmp(way_back, 1);
}

#define TRY(from, ...) \
    do { \
        origin = (char *)(from); \
        printf("%s: ", #__VA_ARGS__); \
        if (!sigsetjmp(way_back, 1)) __VA_ARGS__; \
        putchar('\n'); \
    } while (0)

static void *map(size_t size, int protection)
{
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void store(void *address, uint64_t value)
{
    __asm__ volatile("sd %1, (%0)" : : "r"(address), "r"(value) : "memory");
}

static void accesses(void)
{
    char *pages = map(3 * PAGE, READ_WRITE);
    TRY(pages, store(pages + PAGE - 3, 0x0102030405060708));
    mprotect(pages + PAGE, PAGE, PROT_READ);
    TRY(pages, store(pages + PAGE + 8, 1));
    TRY(pages, store(pages + PAGE - 3, 0));
    printf("kept %d %d\n", pages[PAGE - 3], pages[PAGE]);
    TRY(pages, store(pages + 2 * PAGE, 1));
    munmap(pages + 2 * PAGE, PAGE);
    TRY(pages, store(pages + 2 * PAGE, 1));
    TRY(NULL, __asm__ volatile("amoadd.w zero, zero, (%0)" : : "r"(pages + 2)));

    int file = memfd_create("short", 0);
    char *shared = mmap(NULL, 2 * PAGE, READ_WRITE, MAP_SHARED, file, 0);
    if (ftruncate(file, 2 * PAGE) == 0) TRY(shared, store(shared + PAGE, 1));
    if (ftruncate(file, PAGE) == 0) TRY(shared, store(shared + PAGE, 1));
}

static void traps(void)
{
    TRY(NULL, __asm__ volatile("ebreak"));
    TRY(NULL, __asm__ volatile("unimp"));
    TRY(NULL, __asm__ volatile(".option push; .option norvc; unimp; .option pop"));
    TRY(NULL, __asm__ volatile("fsrmi 5; fadd.d ft0, ft0, ft0" : : : "ft0"));
    __asm__ volatile("fsrmi 0");
}

static int call(void *code, uint32_t argument)
{
    __builtin___clear_cache(code, (char *)code + 16);
    return ((int (*)(void *, uint32_t))code)(code, argument);
}

static void changing_code(void)
{
    uint32_t *code = map(PAGE, READ_WRITE | PROT_EXEC);
    memcpy(code, (uint32_t[]){SW_A1_8_A0, FENCE_I, LI_A0, RET}, 16);
    for (uint32_t value = 1; value <= 3; value++)
        printf("rewritten just ahead %d\n", call(code, LI_A0 | value << 20));
    mprotect(code, PAGE, READ_WRITE);
    TRY(code, call(code + 2, 0));
    code[2] = LI_A0 | 4 << 20;
    mprotect(code, PAGE, PROT_READ | PROT_EXEC);
    printf("rewritten between calls %d\n", call(code + 2, 0));
    munmap(code, PAGE);
    TRY(code, call(code + 2, 0));

    char *pages = map(2 * PAGE, READ_WRITE | PROT_EXEC);
    memcpy(pages + PAGE - 2, (uint32_t[]){LI_A0 | 5 << 20, RET}, 8);
    printf("across two pages %d\n", call(pages + PAGE - 2, 0));
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    TRY(pages, call(pages + PAGE - 2, 0));
}

int main(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
    for (int i = 0; i < 4; i++)
        sigaction(signals[i], &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO},
                  NULL);
    accesses();
    traps();
    changing_code();
    return 0;
}
