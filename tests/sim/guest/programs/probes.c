/* Each probe prints what Linux does in one corner, the same on every machine and instruction set.
 * An argument names the one to run. With none, all do. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHOW(value) show(#value, (long)(value))

static char *program;
static volatile int flag;

static void show(const char *text, long value)
{
    printf("%s: %ld %s\n", text, value, value == -1 ? strerrorname_np(errno) : "");
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    return thread;
}

static const char *contents(const char *path, size_t *size)
{
    static char text[1 << 16];
    int fd = open(path, O_RDONLY);
    size_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length] = '\0';
    if (size) *size = length;
    return text;
}

static int entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void *await_flag(void *unused)
{
    while (!flag) usleep(1000);
    return unused;
}

static void own_folder(void)
{
    char link[64] = "", path[64];
    SHOW(strcmp(realpath("/proc/self/exe", NULL), realpath(program, NULL)));
    SHOW(readlink("/proc/self", link, sizeof link - 1) > 0 && atoi(link) == getpid());
    SHOW(atoi(contents("/proc/self/stat", NULL)) == getpid());
    SHOW(strncmp(contents("/proc/thread-self/comm", NULL), basename(program), 6));
    size_t size;
    const char *text = contents("/proc//self/./environ", &size);
    SHOW(size && strcmp(text, environ[0]) == 0);
    const unsigned long *pair = (const void *)contents("/proc/self/auxv", NULL);
    while (*pair != AT_PHDR) pair += 2;
    SHOW(pair[1] == getauxval(AT_PHDR));

    int before = entries("/dev/fd");
    dup2(1, 700);
    SHOW(entries("/proc/self/fd") - before);
    SHOW(faccessat(open("/proc/self", O_RDONLY), "fd/700", F_OK, 0));
    SHOW(access("/proc/self/fd/701", F_OK));
    pthread_t thread = start(await_flag);
    SHOW(entries("/proc/self/task"));
    sprintf(path, "/proc/%d/status", getpid());
    SHOW(strstr(contents(path, NULL), "Threads:\t2\n") != NULL);
    flag = 1;
    pthread_join(thread, NULL);
}

static void *count_processors(void *unused)
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    SHOW(CPU_COUNT(&set));
    return unused;
}

static void affinity(void)
{
    cpu_set_t set = {0};
    SHOW(sched_setaffinity(0, sizeof set, &set));
    CPU_SET(sched_getcpu(), &set);
    SHOW(sched_setaffinity(0, sizeof set, &set));
    pthread_join(start(count_processors), NULL);
    SHOW(sched_get_priority_max(SCHED_FIFO));
    SHOW(setpriority(PRIO_PROCESS, 0, 19));
    SHOW(getpriority(PRIO_PROCESS, 0));
}

static void *take_locks(void *unused)
{
    int fd = open("lock", O_RDWR);
    SHOW(flock(fd, LOCK_EX));
    SHOW(fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK}));
    SHOW(flag);
    close(fd);
    return unused;
}

static void locks(void)
{
    int fd = open("lock", O_RDWR | O_CREAT, 0600);
    flock(fd, LOCK_EX);
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
    pthread_t thread = start(take_locks);
    usleep(3000);
    flock(fd, LOCK_UN);
    usleep(3000);
    flag = 1;
    close(fd);
    pthread_join(thread, NULL);
}

static void *write_fifo(void *unused)
{
    usleep(3000);
    int fd = open("fifo", O_WRONLY);
    write(fd, "abc", 3);
    close(fd);
    return unused;
}

static void fifo(void)
{
    unlink("fifo");
    mkfifo("fifo", 0600);
    for (int late = 0; late < 2; late++) {
        pthread_t thread = start(write_fifo);
        usleep(late * 6000);
        SHOW(strlen(contents("fifo", NULL)));
        pthread_join(thread, NULL);
    }
}

static pthread_mutex_t mutex;

static void *hold_mutex(void *unused)
{
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(flag);
    return unused;
}

static void futexes(void)
{
    int first = 0, second = 5;
    SHOW(syscall(SYS_futex, &first, FUTEX_WAKE_OP_PRIVATE, 1, 1, &second,
                 FUTEX_OP(FUTEX_OP_ADD, -2, FUTEX_OP_CMP_EQ, 5)));
    SHOW(second);
    for (int inherits = 0; inherits < 2; inherits++) {
        pthread_mutexattr_t kind;
        pthread_mutexattr_init(&kind);
        pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
        if (inherits) pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
        SHOW(pthread_mutex_init(&mutex, &kind));
        pthread_mutex_lock(&mutex);
        pthread_t thread = start(hold_mutex);
        usleep(3000);
        flag++;
        pthread_mutex_unlock(&mutex);
        pthread_join(thread, NULL);
        SHOW(pthread_mutex_lock(&mutex) == EOWNERDEAD);
        pthread_mutex_consistent(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

static void children(void)
{
    int status;
    struct rusage used;
    pid_t child = fork();
    if (!child) {
        setpgid(0, 0);
        raise(SIGSTOP);
        pause();
    }
    SHOW(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    SHOW(getpgid(child) == child);
    kill(child, SIGCONT);
    SHOW(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    SHOW(waitpid(0, NULL, WNOHANG));
    kill(-child, SIGTERM);
    SHOW(wait4(-child, &status, 0, &used) == child && used.ru_maxrss > 0);
    SHOW(WTERMSIG(status));
    signal(SIGCHLD, SIG_IGN);
    if (!fork()) _exit(0);
    SHOW(wait(NULL));
    signal(SIGCHLD, SIG_DFL);
}

static void spawning(void)
{
    pid_t child;
    int status;
    SHOW(posix_spawnp(&child, "no-such-program", NULL, NULL, (char *[]){"x", NULL}, environ));
    close(creat("empty", 0700));
    SHOW(posix_spawn(&child, "./empty", NULL, NULL, (char *[]){"x", NULL}, environ));
    if (!(child = vfork())) {
        flag = 42;
        _exit(3);
    }
    SHOW(flag);
    waitpid(child, &status, 0);
    SHOW(WEXITSTATUS(status));
    fflush(stdout);
    if (!fork())
        fexecve(open(program, O_RDONLY | O_CLOEXEC), (char *[]){"x", "hello", NULL}, environ);
    wait(NULL);
}

static void hello(void)
{
    SHOW(gettid() == getpid());
}

static void *replace_program(void *unused)
{
    fexecve(open(program, O_RDONLY | O_CLOEXEC), (char *[]){"x", "hello", NULL}, environ);
    return unused;
}

static void limits(void)
{
    struct rlimit files, size;
    getrlimit(RLIMIT_NOFILE, &files);
    SHOW(setrlimit(RLIMIT_NOFILE, &(struct rlimit){2000, files.rlim_max}));
    SHOW(dup2(1, 1999));
    SHOW(fcntl(1, F_DUPFD, 1999));
    SHOW(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 2}));
    fflush(stdout);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &size);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, size.rlim_max});
    int fd = creat("small", 0600);
    SHOW(write(fd, (char[300]){0}, 300));
    SHOW(write(fd, "x", 1));
    setrlimit(RLIMIT_FSIZE, &size);
    setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, RLIM_INFINITY});
    SHOW(mmap(NULL, 2L << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
}

static void note_thread(int signal_number)
{
    flag = gettid();
}

/* The main thread blocks every signal while it is in pthread_create(), so this waits for it. */
static void *signal_process(void *created)
{
    while (!*(volatile int *)created) usleep(1000);
    kill(getpid(), SIGUSR2);
    return NULL;
}

static void signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGRTMIN);
    sigaddset(&set, SIGALRM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    struct pollfd queue = {signalfd(-1, &set, 0), POLLIN, 0};
    SHOW(poll(&queue, 1, 0));
    for (int i = 1; i <= 3; i++) sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i});
    SHOW(poll(&queue, 1, 0));
    struct signalfd_siginfo got[4];
    SHOW(read(queue.fd, got, sizeof got) / sizeof *got);
    SHOW(got[0].ssi_int * 100 + got[1].ssi_int * 10 + got[2].ssi_int);
    ualarm(2000, 0);
    SHOW(read(queue.fd, got, sizeof got) > 0 ? got->ssi_signo : 0);
    raise(SIGALRM);
    signal(SIGALRM, SIG_IGN);
    SHOW(poll(&queue, 1, 0));

    signal(SIGUSR2, note_thread);
    pthread_t sender;
    volatile int created = 0;
    pthread_create(&sender, NULL, signal_process, (void *)&created);
    created = 1;
    pthread_join(sender, NULL);
    while (!flag) usleep(1000);
    SHOW(flag == getpid());
}

static int ends[2];

static void *drain(void *unused)
{
    char bytes[4096];
    for (long got; (got = read(ends[1], bytes, sizeof bytes)) > 0;) flag += (int)got;
    return unused;
}

static void sockets(void)
{
    int pipe_ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pipe(pipe_ends);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))], byte = 'x';
    struct msghdr message = {NULL, 0, &(struct iovec){&byte, 1}, 1, control, sizeof control, 0};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    int *fd = (int *)CMSG_DATA(rights);
    *fd = pipe_ends[1];
    SHOW(sendmsg(ends[0], &message, 0));
    SHOW(recvmsg(ends[1], &message, 0));
    SHOW(*fd - pipe_ends[1]);
    write(*fd, "y", 1);
    SHOW(read(pipe_ends[0], &byte, 1) ? byte : 0);
    SHOW(read(pipe_ends[1], &byte, 1));

    int file = memfd_create("large", 0);
    ftruncate(file, 1 << 20);
    pthread_t thread = start(drain);
    SHOW(sendfile(ends[0], file, NULL, 1 << 20));
    close(ends[0]);
    pthread_join(thread, NULL);
    SHOW(flag);
}

static int semaphore, queue;

static void *post(void *unused)
{
    usleep(3000);
    semop(semaphore, &(struct sembuf){0, 1, 0}, 1);
    usleep(3000);
    msgsnd(queue, (long[]){7, 1234}, sizeof(long), 0);
    return unused;
}

static void system_v(void)
{
    int segment = shmget(IPC_PRIVATE, 5000, 0600);
    volatile char *first = shmat(segment, NULL, 0), *second = shmat(segment, NULL, SHM_RDONLY);
    shmctl(segment, IPC_RMID, NULL);
    first[4999] = 9;
    SHOW(second[4999]);
    SHOW(shmdt((void *)first));
    SHOW(shmdt((void *)first));
    semaphore = semget(IPC_PRIVATE, 2, 0600);
    queue = msgget(IPC_PRIVATE, 0600);
    pthread_t thread = start(post);
    long message[2];
    struct semid_ds status;
    SHOW(semop(semaphore, &(struct sembuf){0, -1, 0}, 1));
    SHOW(msgrcv(queue, message, sizeof(long), 0, 0) > 0 ? message[1] : 0);
    SHOW(semctl(semaphore, 0, IPC_STAT, &status) ? 0 : status.sem_nsems);
    pthread_join(thread, NULL);
    SHOW(semctl(semaphore, 0, IPC_RMID) + msgctl(queue, IPC_RMID, NULL));
}

static __attribute__((noipa)) int one(void)
{
    return 1;
}

static __attribute__((noipa)) int two(void)
{
    return 2;
}

static void memory(void)
{
    enum { SHORTEST_BODY_BYTES = 8 };
    SHOW(one());
    SHOW(pwrite(open("/proc/self/mem", O_RDWR), (void *)two, SHORTEST_BODY_BYTES, (long)one));
    __builtin___clear_cache((char *)one, (char *)one + SHORTEST_BODY_BYTES);
    SHOW(one());
    volatile char *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *page = 1;
    SHOW(madvise((void *)page, 4096, MADV_DONTNEED) + *page);
    madvise((void *)page, 4096, MADV_REMOVE);
    SHOW(*page);
}

static void *send_late(void *unused)
{
    usleep(1000);
    write(ends[0], "late", 4);
    return unused;
}

static void many_messages(void)
{
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
    char texts[3][8] = {"one", "three"};
    struct iovec pieces[] = {{texts[0], 3}, {texts[1], 5}, {texts[2], 8}};
    struct mmsghdr messages[3] = {0};
    for (int i = 0; i < 3; i++)
        messages[i].msg_hdr = (struct msghdr){.msg_iov = &pieces[i], .msg_iovlen = 1};
    SHOW(recvmmsg(ends[1], messages, 3, MSG_DONTWAIT, NULL));
    SHOW(sendmmsg(ends[0], messages, 2, 0));
    SHOW(messages[1].msg_len);
    SHOW(recvmmsg(ends[1], messages, 3, MSG_WAITFORONE, NULL));
    sendmmsg(ends[0], messages, 2, 0);
    SHOW(recvmmsg(ends[1], messages, 3, 0, &(struct timespec){0}));
    memset(texts, 0, sizeof texts);
    pthread_t thread = start(send_late);
    SHOW(recvmmsg(ends[1], messages + 1, 2, 0, NULL));
    pthread_join(thread, NULL);
    printf("%s %s %u\n", texts[1], texts[2], messages[2].msg_len);
}

static void splicing(void)
{
    int copy[2], from = memfd_create("from", 0), to = memfd_create("to", 0);
    write(from, "0123456789", 10);
    ftruncate(to, 16);
    const char *mapped = mmap(NULL, 16, PROT_READ, MAP_SHARED, to, 0);
    off_t in = 2, out = 0;
    SHOW(copy_file_range(from, &in, to, &out, 4, 0));
    SHOW(10 * in + out);

    pipe(copy);
    pipe(ends);
    SHOW(copy_file_range(from, &in, copy[1], NULL, 4, 0));
    SHOW(splice(copy[0], NULL, to, &out, 4, SPLICE_F_NONBLOCK));
    SHOW(splice(from, &in, ends[1], NULL, 3, 0));
    SHOW(tee(ends[0], copy[1], 100, 0));
    SHOW(splice(ends[0], NULL, to, &out, 100, 0));
    SHOW(splice(copy[0], NULL, to, &out, 2, 0));
    SHOW(splice(from, &in, to, &out, 1, 0));

    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pthread_t thread = start(send_late);
    SHOW(splice(ends[1], NULL, copy[1], NULL, 100, 0));
    pthread_join(thread, NULL);
    SHOW(splice(copy[0], NULL, to, &out, 100, 0));
    for (int i = 0; i < out; i++) putchar(mapped[i]);
    SHOW(10 * in + out);
}

static void attributes(void)
{
    struct __user_cap_header_struct header = {0, getpid()};
    struct __user_cap_data_struct sets[2] = {0};
    SHOW(syscall(SYS_capget, &header, NULL));
    SHOW(header.version);
    SHOW(syscall(SYS_capget, &header, sets));
    SHOW(sets[0].permitted + sets[1].effective);
    int number = -2;
    SHOW(syscall(SYS_get_mempolicy, &number, NULL, 0, NULL, 0));
    SHOW(number);
    SHOW(prctl(PR_CAPBSET_READ, CAP_CHOWN));
    SHOW(prctl(PR_GET_DUMPABLE));
    SHOW(prctl(PR_SET_TIMERSLACK, 1234) + prctl(PR_GET_TIMERSLACK));
    SHOW(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) + prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0));
    SHOW(prctl(PR_SET_PDEATHSIG, SIGKILL) + prctl(PR_GET_PDEATHSIG, &number));
    SHOW(number);
}

static void wiping(void)
{
    enum { PAGE = 4096 };
    volatile char *pages =
        mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages[0] = 1, pages[PAGE] = 2, pages[2 * PAGE] = 4;
    SHOW(madvise((char *)pages + PAGE, 2 * PAGE, MADV_WIPEONFORK));
    SHOW(madvise((char *)pages + 2 * PAGE, PAGE, MADV_KEEPONFORK));
    SHOW(madvise(mmap(NULL, PAGE, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0), PAGE,
                 MADV_WIPEONFORK));
    int status;
    pid_t child = fork();
    if (!child) _exit(pages[0] + pages[PAGE] + pages[2 * PAGE]);
    waitpid(child, &status, 0);
    SHOW(WEXITSTATUS(status));
    SHOW(pages[PAGE]);
}

static void links(void)
{
    char folder[] = "/tmp/probes-XXXXXX", link[64], chain[64];
    mkdtemp(folder);
    sprintf(link, "%s/self", folder);
    sprintf(chain, "%s/chain", folder);
    symlink("/proc/self/exe", link);
    symlink("self", chain);
    struct stat own, named, opened;
    stat(program, &own);
    stat(chain, &named);
    fstat(open(link, O_RDONLY), &opened);
    SHOW(named.st_ino == own.st_ino);
    SHOW(opened.st_ino == own.st_ino);
    SHOW(lstat(link, &named) + S_ISLNK(named.st_mode));
    SHOW(open(link, O_RDONLY | O_NOFOLLOW));
    fflush(stdout);
    pid_t child = fork();
    if (!child) _exit(execl(chain, program, "hello", NULL));
    waitpid(child, NULL, 0);
    SHOW(unlink(chain) + unlink(link) + rmdir(folder));
}

static void exec_from_thread(void)
{
    fflush(stdout);
    pthread_join(start(replace_program), NULL);
}

#define PROBE(name) \
    { \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } probes[] = {PROBE(hello),  PROBE(own_folder),    PROBE(affinity),        PROBE(locks),
                  PROBE(fifo),   PROBE(futexes),       PROBE(children),        PROBE(spawning),
                  PROBE(limits), PROBE(signals),       PROBE(sockets),         PROBE(system_v),
                  PROBE(memory), PROBE(many_messages), PROBE(splicing),        PROBE(attributes),
                  PROBE(wiping), PROBE(links),         PROBE(exec_from_thread)};
    program = argv[0];
    for (size_t i = 0; i < sizeof probes / sizeof *probes; i++) {
        flag = 0;
        if (argc == 1 || strcmp(argv[1], probes[i].name) == 0) probes[i].run();
    }
    return 0;
}
