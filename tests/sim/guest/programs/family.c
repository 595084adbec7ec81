/* Signals between a parent and its children. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static siginfo_t last;

static void note(int signal_number, siginfo_t *info, void *context)
{
    last = *info;
}

static void hold(int signal_number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    sigprocmask(SIG_BLOCK, &one, NULL);
    sigaction(signal_number, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO},
              NULL);
}

static void await(int signal_number)
{
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, signal_number);
    sigsuspend(&others);
}

int main(void)
{
    hold(SIGHUP);
    hold(SIGTERM);
    hold(SIGCHLD);
    pid_t child = fork();
    if (child == 0) {
        await(SIGTERM);
        kill(getppid(), SIGHUP);
        await(SIGTERM);
        _exit(last.si_pid == getppid() ? 7 : 8);
    }
    kill(child, SIGTERM);
    await(SIGHUP);
    printf("signal %d, from the child: %d\n", last.si_signo, last.si_pid == child);
    kill(child, SIGTERM);
    await(SIGCHLD);
    printf("status %d, of the child: %d\n", last.si_status, last.si_pid == child);

    signal(SIGALRM, SIG_IGN);
    fflush(stdout);
    return system("kill -ALRM $$; echo ignored");
}
