/* Less common requests of the kernel, with what each gives. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_barrier_t named;
static volatile int queued;

static void *work(void *unused)
{
    pthread_barrier_wait(&named);
    char name[16];
    pthread_getname_np(pthread_self(), name, sizeof name);
    printf("the worker calls itself %s\n", name);
    return unused;
}

static void name_another_thread(void)
{
    pthread_t worker;
    char name[16] = "";
    pthread_barrier_init(&named, NULL, 2);
    pthread_create(&worker, NULL, work, NULL);
    pthread_setname_np(worker, "grinder");
    pthread_getname_np(worker, name, sizeof name);
    printf("the worker is called %s\n", name);
    pthread_barrier_wait(&named);
    pthread_join(worker, NULL);
}

static void note_value(int signal_number, siginfo_t *info, void *context)
{
    queued = info->si_value.sival_int;
}

int main(void)
{
    name_another_thread();

    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = note_value, .sa_flags = SA_SIGINFO},
              NULL);
    pthread_sigqueue(pthread_self(), SIGUSR1, (union sigval){.sival_int = 31});
    printf("queued %d\n", queued);

    struct timeval limit = {0, 1000};
    select(0, NULL, NULL, NULL, &limit);
    printf("time left %ld\n", limit.tv_usec);

    enum { PROCESS = 1, IDLE_CLASS = 3 << 13 };
    printf("priority %ld\n", syscall(SYS_ioprio_set, PROCESS, 0, IDLE_CLASS));
    printf("slice %d\n", sched_rr_get_interval(0, &(struct timespec){0}));
    return 0;
}
