/* Work whose cost follows from arithmetic. The argument's first letter chooses it. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))
enum { UNIT = 50000, PAGE = 4096, LINES = 4096 };
static volatile unsigned long sink = 3;

/* Each step waits for one multiply. */
KEPT static void multiply(long steps)
{
    unsigned long x = sink;
    while (steps--) x *= x;
    sink = x;
}

KEPT static void outer(void)
{
    multiply(3 * UNIT);
    sink++;
}

KEPT static void inner(void)
{
    multiply(UNIT);
    sink++;
}

static void *thread_main(void *unused)
{
    outer();
    return unused;
}

/* A ring of 256 KiB in an order that no prefetcher follows. */
static struct line {
    struct line *next;
} __attribute__((aligned(64))) ring[LINES];

KEPT static void make_ring(void)
{
    for (unsigned i = 0; i < LINES; i++) ring[i].next = &ring[(i * 1237 + 1) % LINES];
}

KEPT static void chase(long steps)
{
    struct line *at = ring;
    while (steps--) at = at->next;
    sink = (unsigned long)at;
}

/* 100 calls that copy 16 pages each, and 300 first touches. */
KEPT static void use_kernel(int zeros, char *used, volatile char *fresh)
{
    for (int i = 0; i < 100; i++) sink += (unsigned long)read(zeros, used, 16 * PAGE);
    for (int i = 0; i < 300; i++) fresh[i * PAGE] = 1;
}

/* 32 MiB, which a log has to hold. */
static void read_much(int input)
{
    for (int i = 0; i < 128; i++) sink += (unsigned long)read(input, ring, sizeof ring);
}

/* Each line is read before it is written. */
KEPT static void add_to_pages(volatile char *pages, long step)
{
    for (int i = 0; i < 300; i++) {
        sink += (unsigned long)pages[i * step];
        pages[i * step] = 1;
    }
}

/* With a `step` of 0, parent and child write one page of the 300. */
static void write_after_fork(long step)
{
    char *pages = mmap(NULL, 300 * PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    fork();
    outer();
    add_to_pages(pages, step);
    add_to_pages(pages, step);
    wait(NULL);
}

/* Children of half a unit, and of a few instructions. */
static void start_unequal_children(void)
{
    for (int i = 0; i < 6; i++) {
        if (!fork()) {
            multiply(i % 2 ? 10 : UNIT / 2);
            _exit(0);
        }
        wait(NULL);
    }
}

/* Each of ten rounds passes 4 pages through each of four calls. */
KEPT static void pass_messages(void)
{
    int sockets[2], first[2], second[2];
    struct iovec pages = {ring, 2 * PAGE};
    struct mmsghdr messages[2] = {{.msg_hdr = {.msg_iov = &pages, .msg_iovlen = 1}}};
    messages[1] = messages[0];
    socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets);
    for (int i = 0; i < 10 && pipe(first) == 0 && pipe(second) == 0; i++) {
        sendmmsg(sockets[0], messages, 2, 0);
        recvmmsg(sockets[1], messages, 2, 0, NULL);
        sink += (unsigned long)write(first[1], ring, 4 * PAGE);
        splice(first[0], NULL, second[1], NULL, 4 * PAGE, 0);
    }
}

int main(int argc, char **argv)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    pthread_t thread;
    switch (*argv[argc - 1]) {
    case 'p': /* Phases. */
        outer();
        make_ring();
        chase(UNIT);
        inner();
        break;
    case 'c':
        make_ring();
        chase(LINES);
        break;
    case 't':
        pthread_create(&thread, NULL, thread_main, NULL);
        inner();
        pthread_join(thread, NULL);
        break;
    case 'f':
        if (!fork()) execl(argv[0], argv[0], "outer", NULL);
        inner();
        wait(NULL);
        break;
    case 'o': outer(); break;
    case 'K': outer(); /* Falls through. */
    case 'k':
        use_kernel(open("/dev/zero", O_RDONLY),
                   mmap(NULL, 16 * PAGE, PROT_READ | PROT_WRITE, flags | MAP_POPULATE, -1, 0),
                   mmap(NULL, 300 * PAGE, PROT_READ | PROT_WRITE, flags, -1, 0));
        break;
    case 'z': read_much(open("/dev/zero", O_RDONLY)); break;
    case 'T': /* Triplets. */
        make_ring();
        for (int i = 0; i < 3; i++) {
            if (!fork()) execl(argv[0], argv[0], "chase", NULL);
            wait(NULL);
        }
        break;
    case 'w': write_after_fork(0); break;
    case 'W': write_after_fork(PAGE); break;
    case 'u': start_unequal_children(); break;
    case 'm': pass_messages(); break;
    case 'l': multiply(150 * UNIT); break;
    case 'e': /* Endless. */
        outer();
        puts("under way");
        fflush(stdout);
        for (;;) inner();
    }
    return 0;
}
