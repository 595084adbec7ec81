/* A static array that passes the 2 GiB mark, and a mapping at an address of its own choice. */
#include <stdio.h>
#include <sys/mman.h>

static volatile char large[2100u << 20];

int main(void)
{
    large[sizeof large - 1] = 5;
    int *fixed = mmap((void *)(1ul << 36), 4096, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    *fixed = large[sizeof large - 1];
    printf("%d at %p\n", *fixed, (void *)fixed);
    return 0;
}
