/* Prints what sets one execution apart from another, a line for each, and meets the real world. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void print_own(void)
{
    unsigned long bits;
    printf("%d\n", getpid());
    getrandom(&bits, sizeof bits, 0);
    printf("%lx\n", bits);
    read(open("/dev/urandom", O_RDONLY), &bits, sizeof bits);
    printf("%lx\n", bits);
    pread(open("/dev/../dev/random", O_RDONLY), &bits, sizeof bits, 0);
    printf("%lx\n", bits);
#ifdef __x86_64__
    __asm__ volatile("rdrand %0" : "=r"(bits) : : "cc");
    printf("%lx\n", bits);
#endif
    fflush(stdout);
}

static long nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "bytes") == 0) {
        printf("%lx\n", *(unsigned long *)getauxval(AT_RANDOM));
        print_own();
        for (int i = 0; i < 2; i++) {
            if (!fork()) return print_own(), 0;
            wait(NULL);
        }
    }
    if (strcmp(argv[1], "clock") == 0) {
        long times[4];
        for (int i = 0; i < 4; i++) times[i] = nanoseconds();
        struct stat status;
        fstat(creat("new", 0600), &status);
        long age = nanoseconds() - (status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec);
        printf("%ld %ld %ld", times[0] / 1000000000, times[3] - times[2], age);
    }
    if (strcmp(argv[1], "sleep") == 0) printf("%u", sleep(1000));
    if (strcmp(argv[1], "poll") == 0) {
        fputs("ready\n", stderr);
        for (int tries = 0; access("awaited", F_OK) != 0; usleep(100000))
            if (++tries == 100) return 1;
    }
    if (strcmp(argv[1], "header") == 0) {
        printf("????body");
        if (fseek(stdout, 0, SEEK_SET) == 0) printf("head");
    }
    return 0;
}
