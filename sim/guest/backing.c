#include "sim/guest/backing.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static int close_on_failure(int backing, int result)
{
    if (result == 0) return backing;
    close(backing);
    return result;
}

int lp_backing_new(void)
{
    int backing = memfd_create("guest memory", MFD_CLOEXEC);
    if (backing < 0) return -errno;
    return close_on_failure(backing, ftruncate(backing, LP_HIGH_END) == 0 ? 0 : -errno);
}

int lp_backing_duplicate(int backing)
{
    int copy = lp_backing_new();
    if (copy < 0) return copy;
    return close_on_failure(copy, lp_backing_fill(copy, 0, backing, 0, LP_HIGH_END));
}

int lp_backing_attach(int backing, const lp_area *area, int host_protection)
{
    void *mapped = mmap(lp_guest_pointer(area->start), area->end - area->start, host_protection,
                        MAP_SHARED | MAP_FIXED, backing, (off_t)area->start);
    return mapped == MAP_FAILED ? -errno : 0;
}

static int copy_extent(int backing, off_t to, int fd, off_t from, off_t end)
{
    char buffer[1 << 16];
    for (ssize_t got; from < end; from += got, to += got) {
        got = pread(fd, buffer, LP_MIN(sizeof buffer, (size_t)(end - from)), from);
        if (got <= 0) return got ? -errno : 0;
        if (pwrite(backing, buffer, (size_t)got, to) != got) return -ENOMEM;
    }
    return 0;
}

int lp_backing_fill(int backing, uint64_t address, int fd, uint64_t offset, uint64_t size)
{
    off_t position = lseek(fd, 0, SEEK_CUR), end = (off_t)(offset + size);
    int result = 0;
    for (off_t data, hole = (off_t)offset; result == 0 && hole < end;) {
        if ((data = lseek(fd, hole, SEEK_DATA)) < 0) break;
        if ((hole = lseek(fd, data, SEEK_HOLE)) <= data) break; /* A device such as /dev/zero. */
        result =
            copy_extent(backing, data + (off_t)(address - offset), fd, data, LP_MIN(hole, end));
    }
    lseek(fd, position, SEEK_SET); /* It may be the guest's own. */
    return result;
}

bool lp_backing_has_data(int backing, lp_address_range range)
{
    off_t data = lseek(backing, (off_t)range.begin, SEEK_DATA);
    return data < 0 ? errno != ENXIO : (uint64_t)data < range.end;
}

void lp_backing_zero(int backing, uint64_t start, uint64_t end)
{
    fallocate(backing, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)start,
              (off_t)(end - start));
}
