/* Writes x86-64 code, runs it and rewrites it, in each of the ways that JIT compilers do. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, READ_WRITE = PROT_READ | PROT_WRITE, READ_EXECUTE = PROT_READ | PROT_EXEC };

static void write_return(unsigned char *code, int value)
{
    code[0] = 0xb8; /* mov eax, value */
    memcpy(code + 1, &value, sizeof value);
    code[5] = 0xc3; /* ret */
}

static int call(void *code)
{
    return ((int (*)(void))code)();
}

int main(void)
{
    int private = MAP_PRIVATE | MAP_ANONYMOUS, fd = memfd_create("code", 0);
    if (ftruncate(fd, PAGE) != 0) return 1;
    unsigned char *open = mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, private, -1, 0);
    unsigned char *flipped = mmap(NULL, PAGE, READ_WRITE, private, -1, 0);
    unsigned char *writer = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, fd, 0);
    unsigned char *runner = mmap(NULL, PAGE, READ_EXECUTE, MAP_SHARED, fd, 0);
    for (int i = 1; i <= 3; i++) {
        write_return(open, i);
        mprotect(flipped, PAGE, READ_WRITE);
        write_return(flipped, 10 * i);
        mprotect(flipped, PAGE, READ_EXECUTE);
        write_return(writer, 100 * i);
        printf("%d %d %d\n", call(open), call(flipped), call(runner));
    }

    /* inc byte [rip + 1] changes the constant of the next instruction. */
    memcpy(open, "\xfe\x05\x01\x00\x00\x00", 6);
    write_return(open + 6, 0);
    for (int i = 0; i < 3; i++) printf("%d\n", call(open));
    return 0;
}
