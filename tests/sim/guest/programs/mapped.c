/* Changes a mapped file from below in every way, and after each takes a branch on each byte. */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096 };

static unsigned char noise[PAGE];
static sigjmp_buf past_end;

static void on_bus_error(int signal_number)
{
    siglongjmp(past_end, 1);
}

static const void *fresh_noise(void)
{
    static unsigned state = 1;
    for (int i = 0; i < PAGE; i++) noise[i] = (state = state * 1664525 + 1013904223) >> 24;
    return noise;
}

static void survey(const volatile unsigned char *bytes)
{
    volatile int odd = 0;
    for (int i = 0; i < PAGE; i += 16)
        if (bytes[i] & 1) odd++;
    printf("%d\n", odd);
}

int main(void)
{
    int fd = open("table", O_RDWR | O_CREAT | O_TRUNC, 0600);
    write(fd, fresh_noise(), PAGE);
    unsigned char *view = mmap(NULL, 1L << 34, PROT_READ, MAP_SHARED, fd, 0);
    survey(view);
    pwrite(fd, fresh_noise(), PAGE, 0);
    survey(view);
    write(open("table", O_WRONLY | O_APPEND), fresh_noise(), PAGE);
    survey(view + PAGE);

    unsigned char *second = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, PAGE);
    fresh_noise();
    for (int i = 0; i < PAGE; i += 16) second[i] = noise[i];
    survey(view + PAGE);
    pwrite(fd, fresh_noise(), PAGE, 2 * PAGE);
    second = mremap(second, PAGE, 2 * PAGE, MREMAP_MAYMOVE);
    survey(second + PAGE);
    for (int i = 0; i < PAGE; i += 32) second[PAGE + i]++;
    survey(view + 2 * PAGE);

    ftruncate(fd, PAGE / 2);
    signal(SIGBUS, on_bus_error);
    if (!sigsetjmp(past_end, 1)) survey(view + PAGE);
    ftruncate(fd, 3 * PAGE);
    survey(view);
    survey(second);

    int other = open("other", O_RDWR | O_CREAT | O_TRUNC, 0600);
    write(other, fresh_noise(), PAGE);
    unsigned char *plain = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, other, 0);
    lseek(other, 100, SEEK_SET);
    write(other, fresh_noise(), 2000);
    survey(plain);
    fallocate(other, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, 1000);
    survey(plain);
    close(open("other", O_WRONLY | O_TRUNC));
    pwrite(other, "", 1, PAGE - 1);
    survey(plain);
    return 0;
}
