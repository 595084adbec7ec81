/* Generates a loop, and names it in a perf map: `early`, `late` or `never`. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void name(const void *code)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx 40 stale\nno entry\n0x%lx 0x10 JS:*hot; loop\r\n", (long)code, (long)code);
    fclose(map);
}

int main(int argc, char **argv)
{
    /* again: imul rax, rax; dec edi; jnz again; ret */
    static const unsigned char loop[] = {0x48, 0x0f, 0xaf, 0xc0, 0xff, 0xcf, 0x75, 0xf8, 0xc3};
    void *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, loop, sizeof loop);
    printf("/tmp/perf-%d.map", getpid());
    if (strcmp(argv[argc - 1], "early") == 0) name(code);
    ((void (*)(int))code)(100000);
    if (strcmp(argv[argc - 1], "late") == 0) name(code);
    return 0;
}
