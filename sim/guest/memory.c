#include "sim/guest/memory.h"
#include "sim/guest/backing.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Left free below the top, for the stack to grow into. */
#define STACK_SPACE_BYTES (UINT64_C(4) << 30)

static bool is_guest_range(uint64_t start, uint64_t end)
{
    return start < end && ((start >= LP_LOW_START && end <= LP_LOW_END) ||
                           (start >= LP_FILES_START && end <= LP_HIGH_END));
}

/* The first area that ends after the address. */
static size_t search(const lp_memory *memory, uint64_t address)
{
    size_t low = 0, high = memory->areas.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (memory->areas.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(lp_memory *memory, size_t index, lp_area area)
{
    LP_RESERVE(memory->areas, memory->areas.count + 1);
    lp_area *at = &memory->areas.items[index];
    memmove(at + 1, at, (memory->areas.count++ - index) * sizeof *at);
    *at = area;
}

static void erase(lp_memory *memory, size_t first, size_t past)
{
    if (first == past) return;
    lp_area *areas = memory->areas.items;
    memmove(areas + first, areas + past, (memory->areas.count - past) * sizeof *areas);
    memory->areas.count -= past - first;
}

/* Makes sure that no area straddles the address. Returns the first one from there on. */
static size_t split(lp_memory *memory, uint64_t address)
{
    size_t index = search(memory, address);
    if (index == memory->areas.count || memory->areas.items[index].start >= address) return index;
    lp_area upper = memory->areas.items[index];
    upper.offset += address - upper.start;
    upper.start = memory->areas.items[index].end = address;
    insert(memory, index + 1, upper);
    return index + 1;
}

/* Keeps the list short when a heap grows a little at a time. */
static void merge_with_previous(lp_memory *memory, size_t index)
{
    if (index == 0 || index >= memory->areas.count) return;
    lp_area *upper = &memory->areas.items[index], *lower = upper - 1;
    if (lower->end != upper->start || lower->protection != upper->protection || lower->path ||
        upper->path || lower->shared || upper->shared ||
        lower->is_wiped_on_fork != upper->is_wiped_on_fork)
        return;
    lower->end = upper->end;
    erase(memory, index, index + 1);
}

static void add(lp_memory *memory, lp_area area)
{
    size_t index = search(memory, area.start);
    insert(memory, index, area);
    merge_with_previous(memory, index + 1);
    merge_with_previous(memory, index);
    memory->version++;
}

static void forget(lp_memory *memory, uint64_t start, uint64_t end, bool unmap)
{
    size_t first = split(memory, start), past = split(memory, end);
    for (size_t i = first; i < past; i++) {
        const lp_area *area = &memory->areas.items[i];
        memory->code_version += lp_area_is_fixed_code(area);
        memory->exec_version += (area->protection & PROT_EXEC) != 0;
        if (unmap) munmap(lp_guest_pointer(area->start), area->end - area->start);
    }
    if (memory->backing && unmap) lp_backing_zero(memory->backing, start, end);
    erase(memory, first, past);
    memory->version++;
}

/* The guest's code is only ever read; and, as on the real machine, any access implies reading. */
static int host_protection(int protection)
{
    return protection == PROT_NONE ? PROT_NONE : PROT_READ | (protection & PROT_WRITE);
}

bool lp_area_is_fixed_code(const lp_area *area)
{
    return area->path && !area->shared &&
           (area->protection & (PROT_EXEC | PROT_WRITE)) == PROT_EXEC;
}

void lp_memory_clear(lp_memory *memory)
{
    forget(memory, 0, LP_VAST_END, true);
}

void lp_memory_release(lp_memory *memory)
{
    lp_memory_clear(memory);
    free(memory->areas.items);
    lp_names_free(&memory->paths);
    if (memory->backing) close(memory->backing);
}

static bool is_backed(const lp_memory *memory, const lp_area *area)
{
    return memory->backing && !area->shared;
}

/* Puts pages of the backing file in the place of the area's, with a copy of part of a file. */
static int back(const lp_memory *memory, const lp_area *area, int fd, uint64_t offset,
                uint64_t size)
{
    int result = fd < 0 ? 0 : lp_backing_fill(memory->backing, area->start, fd, offset, size);
    return result < 0 ? result
                      : lp_backing_attach(memory->backing, area, host_protection(area->protection));
}

int lp_memory_adopt_backing(lp_memory *memory, int backing)
{
    if (memory->backing) close(memory->backing);
    memory->backing = backing;
    memory->version++;
    int result = 0;
    for (size_t i = 0; i < memory->areas.count && result == 0; i++)
        if (!memory->areas.items[i].shared)
            result = back(memory, &memory->areas.items[i], -1, 0, 0);
    return result;
}

int lp_memory_map(lp_memory *memory, const lp_area *area, int map_flags, int fd, uint64_t offset)
{
    bool is_between =
        area->start >= LP_LOW_START && area->start < area->end && area->end <= LP_VAST_END;
    if (memory->backing ? !is_guest_range(area->start, area->end) : !is_between) return -ENOMEM;
    lp_area added = *area;
    added.path = lp_names_intern(&memory->paths, area->path);
    forget(memory, added.start, added.end, true);
    if (mmap(lp_guest_pointer(added.start), added.end - added.start,
             host_protection(added.protection),
             map_flags | MAP_FIXED_NOREPLACE | (fd < 0 ? MAP_ANONYMOUS : 0), fd,
             (off_t)offset) == MAP_FAILED)
        return -errno;
    add(memory, added);
    return is_backed(memory, &added) ? back(memory, &added, fd, offset, added.end - added.start)
                                     : 0;
}

int lp_memory_unmap(lp_memory *memory, uint64_t start, uint64_t end)
{
    if (start >= end) return -EINVAL;
    forget(memory, start, end, true);
    return 0;
}

int lp_memory_protect(lp_memory *memory, uint64_t start, uint64_t end, int protection)
{
    if (start == end) return 0;
    if (start > end || lp_memory_extent(memory, start, end - start, PROT_NONE) != end - start)
        return -ENOMEM;
    if (mprotect(lp_guest_pointer(start), end - start, host_protection(protection)) != 0)
        return -errno;
    size_t first = split(memory, start), past = split(memory, end);
    for (size_t i = first; i < past; i++) {
        lp_area *area = &memory->areas.items[i];
        memory->code_version += lp_area_is_fixed_code(area) && area->protection != protection;
        memory->exec_version += (area->protection & ~protection & PROT_EXEC) != 0;
        area->protection = protection;
    }
    for (size_t i = past + 1; i-- > first;) merge_with_previous(memory, i);
    memory->version++;
    return 0;
}

int lp_memory_move(lp_memory *memory, lp_address_range from, lp_address_range to)
{
    const lp_area *source = lp_memory_area(memory, from.begin);
    if (!source || from.end > source->end) return -EFAULT;
    if (!is_guest_range(to.begin, to.end)) return -ENOMEM;
    lp_area moved = *source;
    moved.offset += from.begin - source->start;
    moved.start = to.begin;
    moved.end = to.end;
    int flags = to.begin == from.begin ? 0 : MREMAP_MAYMOVE | MREMAP_FIXED;
    if (syscall(SYS_mremap, from.begin, from.end - from.begin, to.end - to.begin, flags,
                to.begin) == -1)
        return -errno;
    forget(memory, from.begin, from.end, false);
    add(memory, moved);
    if (!is_backed(memory, &moved)) return 0;
    uint64_t kept = LP_MIN(from.end - from.begin, to.end - to.begin);
    int result = flags ? back(memory, &moved, memory->backing, from.begin, kept) : 0;
    lp_backing_zero(memory->backing, flags ? from.begin : from.begin + kept, from.end);
    return result;
}

int lp_memory_discard(lp_memory *memory, uint64_t start, uint64_t end)
{
    for (size_t i = search(memory, start); i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        if (area->start >= end) break;
        uint64_t from = LP_MAX(start, area->start), to = LP_MIN(end, area->end);
        if (area->shared) continue; /* Its contents stay. */
        if (memory->backing && !area->path) lp_backing_zero(memory->backing, from, to);
        if (madvise(lp_guest_pointer(from), to - from, MADV_DONTNEED) != 0) return -errno;
    }
    return 0;
}

int lp_memory_mark_for_fork(lp_memory *memory, uint64_t start, uint64_t end, bool wipes)
{
    if (start % LP_PAGE_BYTES) return -EINVAL;
    for (size_t i = search(memory, start);
         wipes && i < memory->areas.count && memory->areas.items[i].start < end; i++)
        if (memory->areas.items[i].path || memory->areas.items[i].shared) return -EINVAL;
    size_t first = split(memory, start), past = split(memory, end);
    for (size_t i = first; i < past; i++) memory->areas.items[i].is_wiped_on_fork = wipes;
    for (size_t i = past + 1; i-- > first;) merge_with_previous(memory, i);
    memory->version++;
    return 0;
}

void lp_memory_wipe_for_fork(lp_memory *memory)
{
    for (size_t i = 0; i < memory->areas.count; i++)
        if (memory->areas.items[i].is_wiped_on_fork)
            lp_memory_discard(memory, memory->areas.items[i].start, memory->areas.items[i].end);
}

bool lp_memory_is_free(const lp_memory *memory, uint64_t start, uint64_t end)
{
    size_t index = search(memory, start);
    return is_guest_range(start, end) &&
           (index == memory->areas.count || memory->areas.items[index].start >= end);
}

static uint64_t place_vast(const lp_memory *memory, uint64_t size)
{
    uint64_t start = LP_HIGH_END + STACK_SPACE_BYTES;
    for (size_t i = search(memory, start); i < memory->areas.count; i++) {
        if (memory->areas.items[i].start - start >= size) break;
        start = memory->areas.items[i].end;
    }
    return !memory->backing && size <= LP_VAST_END - start ? start : 0;
}

uint64_t lp_memory_place(lp_memory *memory, uint64_t size, bool for_file)
{
    if (size > LP_HIGH_END - LP_HEAP_START) return place_vast(memory, size);
    uint64_t fresh = LP_FILES_START + memory->file_bytes;
    if (for_file && fresh + size <= LP_HEAP_START &&
        lp_memory_is_free(memory, fresh, fresh + size)) {
        memory->file_bytes += size;
        return fresh;
    }
    uint64_t end = LP_HIGH_END - STACK_SPACE_BYTES;
    for (size_t i = memory->areas.count; i-- > 0;) {
        const lp_area *area = &memory->areas.items[i];
        if (area->end + size <= end) break;
        end = LP_MIN(end, area->start);
    }
    return end >= LP_HEAP_START + size ? end - size : place_vast(memory, size);
}

const lp_area *lp_memory_area(const lp_memory *memory, uint64_t address)
{
    size_t index = search(memory, address);
    bool found = index < memory->areas.count && memory->areas.items[index].start <= address;
    return found ? &memory->areas.items[index] : NULL;
}

static bool allows(const lp_area *area, int protection)
{
    if (protection == PROT_READ) return area->protection != PROT_NONE;
    return (area->protection & protection) == protection;
}

uint64_t lp_memory_extent(const lp_memory *memory, uint64_t address, uint64_t size, int protection)
{
    uint64_t reached = address;
    for (size_t i = search(memory, address); i < memory->areas.count && reached - address < size;
         i++) {
        const lp_area *area = &memory->areas.items[i];
        if (area->start > reached || !allows(area, protection)) break;
        reached = area->end;
    }
    return LP_MIN(reached - address, size);
}

bool lp_memory_read(const lp_memory *memory, uint64_t address, void *bytes, uint64_t size)
{
    if (lp_memory_extent(memory, address, size, PROT_READ) != size) return false;
    if (size) memcpy(bytes, lp_guest_pointer(address), size);
    return true;
}

bool lp_memory_write(const lp_memory *memory, uint64_t address, const void *bytes, uint64_t size)
{
    if (lp_memory_extent(memory, address, size, PROT_WRITE) != size) return false;
    if (size) memcpy(lp_guest_pointer(address), bytes, size);
    return true;
}

/* Adds to the protection of the host's pages under a range, or restores it. */
static bool reprotect(const lp_memory *memory, uint64_t address, uint64_t size, int added,
                      bool restoring)
{
    uint64_t start = lp_page_down(address), end = lp_page_up(address + size);
    bool done = true;
    for (size_t i = search(memory, start); i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        if (area->start >= end) break;
        if (allows(area, added)) continue;
        uint64_t from = LP_MAX(start, area->start), to = LP_MIN(end, area->end);
        done &= mprotect(lp_guest_pointer(from), to - from,
                         host_protection(area->protection | (restoring ? 0 : added))) == 0;
    }
    return done;
}

/* The kernel copies, so that a page past the end of its file gives a short count and no SIGBUS. */
uint64_t lp_memory_peek(const lp_memory *memory, uint64_t address, void *bytes, uint64_t size)
{
    size = lp_memory_extent(memory, address, size, PROT_NONE);
    reprotect(memory, address, size, PROT_READ, false);
    ssize_t got = process_vm_readv(getpid(), &(struct iovec){bytes, size}, 1,
                                   &(struct iovec){lp_guest_pointer(address), size}, 1, 0);
    reprotect(memory, address, size, PROT_READ, true);
    return got > 0 ? (uint64_t)got : 0;
}

bool lp_memory_poke(lp_memory *memory, uint64_t address, const void *bytes, uint64_t size)
{
    if (!size) return true;
    if (lp_memory_extent(memory, address, size, PROT_NONE) != size) return false;
    bool done = reprotect(memory, address, size, PROT_WRITE, false);
    if (done) memcpy(lp_guest_pointer(address), bytes, size);
    reprotect(memory, address, size, PROT_WRITE, true);
    if (lp_area_is_fixed_code(lp_memory_area(memory, address)) ||
        lp_area_is_fixed_code(lp_memory_area(memory, address + size - 1))) {
        memory->code_version++;
        memory->version++;
    }
    return done;
}

uint64_t lp_memory_total(const lp_memory *memory, int protection)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        if (allows(area, protection)) bytes += area->end - area->start;
    }
    return bytes;
}

void lp_memory_speculative_ranges(const lp_memory *memory, int protection,
                                  lp_address_ranges *ranges)
{
    ranges->count = 0;
    for (size_t i = 0; i < memory->areas.count; i++) {
        const lp_area *area = &memory->areas.items[i];
        if (!allows(area, protection) || (area->shared && protection == PROT_WRITE)) continue;
        if (ranges->count && ranges->items[ranges->count - 1].end == area->start)
            ranges->items[ranges->count - 1].end = area->end;
        else
            LP_PUSH(*ranges, (lp_address_range){area->start, area->end});
    }
}
