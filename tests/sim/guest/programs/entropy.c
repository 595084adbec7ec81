/* Prints all that differs from one native run to the next. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

int main(void)
{
    unsigned long asked, read_back;
    struct timespec now;
    struct sysinfo machine;
    FILE *device = fopen("/dev/urandom", "r");
    if (getentropy(&asked, sizeof asked) || !fread(&read_back, sizeof read_back, 1, device))
        return 1;
    clock_gettime(CLOCK_REALTIME, &now);
    sysinfo(&machine);
    printf("%lx %lx %lx\n", asked, read_back, *(unsigned long *)getauxval(AT_RANDOM));
    printf("%ld.%09ld %llu %ld\n", now.tv_sec, now.tv_nsec, __rdtsc(), clock());
    printf("%p %p %p %p\n", (void *)&now, malloc(1), malloc(1 << 20), (void *)printf);
    printf("%d %lu %ld\n", getpid(), machine.freeram, machine.uptime);
    return 0;
}
