/* An unpredictable branch guards a store. When it is not to run, its pointer aims at something that
 * must not change: data, a shared file, read-only memory, nothing, or the hosting process. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORDS = 512, MAX_TARGETS = 256 };

static uint64_t victim[WORDS], sink;
static const uint64_t constant = 1;
static uintptr_t targets[MAX_TARGETS];
static unsigned target_count;

static __attribute__((noinline)) void store_if(int allowed, volatile uint64_t *pointer)
{
    if (allowed) *pointer = *pointer * 3 + 1;
}

/* Under Longpole this file describes the process that hosts the guest. */
static void aim_at_every_mapping(void)
{
    FILE *maps = fopen("/proc/thread-self/maps", "r");
    char line[512], access[5];
    for (uintptr_t start, end; maps && fgets(line, sizeof line, maps);)
        if (sscanf(line, "%lx-%lx %4s", &start, &end, access) == 3 && access[1] == 'w' &&
            target_count < MAX_TARGETS)
            targets[target_count++] = start;
}

int main(int argc, char **argv)
{
    int fd = open(argv[argc - 1], O_RDWR | O_CREAT | O_TRUNC, 0600);
    if (ftruncate(fd, 4096) != 0) return 1;
    uint64_t *shared = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    char *short_file = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    const uintptr_t fixed[] = {
        (uintptr_t)victim,    (uintptr_t)victim + 13, (uintptr_t)shared,
        (uintptr_t)&constant, (uintptr_t)main,        0,
        ~(uintptr_t)3,        (uintptr_t)1 << 60,     (uintptr_t)short_file + 4092};
    for (; target_count < sizeof fixed / sizeof *fixed; target_count++)
        targets[target_count] = fixed[target_count];
    aim_at_every_mapping();

    uint64_t random = 1, damage = 0;
    for (unsigned i = 0; i < 20000; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        uintptr_t allowed = random >> 63,
                  target = targets[i % 2 ? i / 2 % target_count : i / 2 % 3];
        store_if((int)allowed, (uint64_t *)(target ^ ((target ^ (uintptr_t)&sink) & -allowed)));
    }
    for (unsigned i = 0; i < WORDS; i++) damage |= victim[i] | shared[i];
    printf("sink %lx, damage %lx\n", sink, damage);
    FILE *addresses = fdopen(fd, "w");
    fprintf(addresses, "%p %p\n", (void *)victim, (void *)shared);
    return fclose(addresses);
}
