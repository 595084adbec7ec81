/* Does to the file `data` what its first argument names, works for a while, and then leaves the
 * file `finished`. A second argument says how it meets a signal, and has it work until one comes.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define IS(word, name) (strcmp(word, name) == 0)

static volatile sig_atomic_t caught;

static void count_signal(int signal_number)
{
    caught++;
}

static __attribute__((noinline)) void work(void)
{
    for (volatile int i = 0; i < 3000000; i++) continue;
}

static void change(const char *how)
{
    if (IS(how, "open")) open("data", O_WRONLY);
    if (IS(how, "create")) open("new", O_RDONLY | O_CREAT, 0600);
    if (IS(how, "truncate")) truncate("data", 1);
    if (IS(how, "rename")) rename("data", "old");
    if (IS(how, "unlink")) unlink("data");
    if (IS(how, "chmod")) fchmod(open("data", O_RDONLY), 0600);
    if (IS(how, "print")) write(STDOUT_FILENO, "x", 1);
    if (IS(how, "map")) *(char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, 5, 0) = 'x';
    if (IS(how, "child")) system(":");

    if (IS(how, "read")) read(open("data", O_RDONLY), &(char){0}, 1);
    if (IS(how, "close")) close(STDOUT_FILENO);
    if (IS(how, "fail")) unlink("absent");
    if (IS(how, "null")) write(open("/dev/null", O_WRONLY), "x", 1);
    if (IS(how, "memory")) write(memfd_create("scratch", 0), "x", 1);
    if (IS(how, "complain")) write(STDERR_FILENO, "x", 1);
}

int main(int argc, char **argv)
{
    const char *then = argc > 2 ? argv[2] : "";
    change(argv[1]);
    for (int number = SIGHUP; number <= SIGTERM; number++) {
        if (number != SIGHUP && number != SIGINT && number != SIGTERM) continue;
        if (IS(then, "catch") || IS(then, "pause") || IS(then, "persist"))
            signal(number, count_signal);
        if (IS(then, "ignore")) signal(number, SIG_IGN);
    }
    if (IS(then, "ptrace")) {
        syscall(SYS_ptrace, 0, 0, 0, 0);
    } else if (*then) {
        fprintf(stderr, "ready %d\n", getpid());
        while (!caught || IS(then, "persist"))
            if (IS(then, "pause")) pause();
        usleep(100000); /* For a second copy of the signal, which must not come. */
    }
    work();
    dprintf(creat("finished", 0600), "%d", caught);
    return 7;
}
