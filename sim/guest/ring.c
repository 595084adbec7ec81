#include "sim/guest/ring.h"
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { ALIGNMENT = 64 };

struct lp_ring {
    _Alignas(ALIGNMENT) uint8_t bytes[LP_RING_BYTES];
    uint64_t reserved;
    _Atomic uint64_t released;
    _Atomic uint64_t awaited; /* What the child wants released before it wakes; 0 if it is awake. */
    sem_t room;
};

static lp_ring *map_ring(int fd)
{
    lp_ring *ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

lp_ring *lp_ring_new(int *fd)
{
    struct rlimit file_bytes;
    getrlimit(RLIMIT_FSIZE, &file_bytes);
    *fd = file_bytes.rlim_cur < sizeof(lp_ring) ? -1 : memfd_create("ring", MFD_CLOEXEC);
    if (*fd < 0) return NULL;
    lp_ring *ring = ftruncate(*fd, sizeof *ring) == 0 ? map_ring(*fd) : NULL;
    if (ring) {
        sem_init(&ring->room, 1, 0);
    } else {
        close(*fd);
        *fd = -1;
    }
    return ring;
}

lp_ring *lp_ring_attach(int fd)
{
    if (fd < 0) return NULL;
    lp_ring *ring = map_ring(fd);
    close(fd);
    return ring;
}

void lp_ring_free(lp_ring *ring)
{
    if (ring) munmap(ring, sizeof *ring);
}

static uint64_t padded(size_t size)
{
    return (size + ALIGNMENT - 1) & -(uint64_t)ALIGNMENT;
}

/* Once the ring is full the child sleeps until half is free, so that the two seldom change places
 * on a processor that they share. */
uint64_t lp_ring_reserve(lp_ring *ring, size_t size, pid_t parent)
{
    uint64_t start = ring->reserved, to_wrap = LP_RING_BYTES - start % LP_RING_BYTES;
    uint64_t end = start + padded(size) + (padded(size) > to_wrap ? to_wrap : 0);
    if (end - ring->released > LP_RING_BYTES) {
        uint64_t awaited = start - LP_RING_BYTES / 2;
        ring->awaited = awaited;
        while (ring->released < awaited) {
            if (getppid() != parent) return 0;
            sem_timedwait(&ring->room, &(struct timespec){.tv_sec = time(NULL) + 2});
        }
    }
    return ring->reserved = end;
}

void *lp_ring_piece(lp_ring *ring, uint64_t end, size_t size)
{
    return ring->bytes + (end - padded(size)) % LP_RING_BYTES;
}

void lp_ring_release(lp_ring *ring, uint64_t end)
{
    ring->released = end;
    uint64_t awaited = ring->awaited;
    if (awaited && end >= awaited && atomic_compare_exchange_strong(&ring->awaited, &awaited, 0))
        sem_post(&ring->room);
}
