/* The system calls that shape the address space. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PROTECTION_BITS = PROT_READ | PROT_WRITE | PROT_EXEC };
#define USER_SPACE_END (UINT64_C(1) << 47)
#define LARGEST_STACK_BYTES (UINT64_C(2) << 30)

void lp_note_module(lp_linux *kernel, uint64_t start, uint64_t end)
{
    const lp_area *area = lp_memory_area(&kernel->memory, start);
    if (!area || !area->path || !(area->protection & PROT_EXEC)) return;
    lp_area module = *area;
    module.end = LP_MIN(end, area->end);
    LP_PUSH(kernel->modules, module);
}

static int64_t map_zeros(lp_linux *kernel, uint64_t start, uint64_t end)
{
    lp_area area = {.start = start, .end = end, .protection = PROT_READ | PROT_WRITE};
    lp_pages_forget(&kernel->pages, (lp_address_range){start, end});
    return lp_memory_map(&kernel->memory, &area, MAP_PRIVATE, -1, 0);
}

int64_t lp_grow_stack(lp_linux *kernel, uint64_t bytes)
{
    bytes = lp_page_up(LP_MIN(bytes, LARGEST_STACK_BYTES));
    if (bytes <= kernel->task.stack_bytes) return 0;
    lp_area area = {.start = LP_HIGH_END - bytes,
                    .end = LP_HIGH_END - kernel->task.stack_bytes,
                    .protection = PROT_READ | PROT_WRITE};
    int result = lp_memory_map(&kernel->memory, &area, MAP_PRIVATE | MAP_NORESERVE, -1, 0);
    if (result == 0) kernel->task.stack_bytes = bytes;
    return result;
}

static uint64_t place_low(const lp_memory *memory, uint64_t size)
{
    enum { STRIDE_BYTES = 1 << 20 };
    for (uint64_t start = LP_LOW_END / 2 & -(uint64_t)STRIDE_BYTES; start < LP_LOW_END;
         start += STRIDE_BYTES)
        if (lp_memory_is_free(memory, start, start + size)) return start;
    return 0;
}

static int64_t call_mmap(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    enum { MAP_BELOW_2_GIB = 0x40 }; /* MAP_32BIT, which only x86-64 has. */
    lp_memory *memory = &kernel->memory;
    uint64_t start = arguments[0], size = lp_page_up(arguments[1]), flags = arguments[3];
    bool fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE), anonymous = flags & MAP_ANONYMOUS;
    if (!arguments[1] || arguments[5] % LP_PAGE_BYTES || (fixed && start % LP_PAGE_BYTES))
        return -EINVAL;
    const uint64_t page_bytes = flags & MAP_HUGETLB ? LP_GUEST_HUGE_PAGE_BYTES : LP_PAGE_BYTES;
    size = (size + page_bytes - 1) & -page_bytes;
    if (!size || (flags & MAP_HUGETLB && (!anonymous || kernel->log.is_version_2))) return -ENOMEM;
    if (!(flags & MAP_FIXED) && !lp_limits_allow_mapping(kernel, size)) return -ENOMEM;
    start = lp_page_down(start);
    if (!(flags & MAP_FIXED) && !lp_memory_is_free(memory, start, start + size)) {
        if (fixed) return -EEXIST;
        uint64_t room = size + page_bytes - LP_PAGE_BYTES;
        start = flags & MAP_BELOW_2_GIB ? place_low(memory, room)
                                        : lp_memory_place(memory, room, !anonymous);
        start = (start + page_bytes - 1) & -page_bytes;
    }
    lp_area area = {.start = start,
                    .end = start + size,
                    .protection = (int)arguments[2] & PROTECTION_BITS,
                    .shared = flags & MAP_SHARED,
                    .offset = arguments[5]};
    int host_flags = (area.shared ? MAP_SHARED : MAP_PRIVATE) | (int)(flags & MAP_NORESERVE);
    const lp_file *file = anonymous ? NULL : lp_file_at(kernel, arguments[4]);
    /* It may be made writable later. */
    if (file && area.shared && (fcntl(file->host_fd, F_GETFL) & O_ACCMODE) == O_RDWR) {
        lp_change_begin(kernel);
        lp_change_note_file(kernel, file);
    }
    if (!anonymous && !lp_log_is_replaying(&kernel->log)) lp_catch_up_with_clock(kernel);
    int64_t result = anonymous ? lp_memory_map(memory, &area, host_flags, -1, 0)
                               : lp_map_file(kernel, area, lp_host_fd(kernel, arguments[4]));
    bool is_beyond = result < 0 && area.end > LP_HIGH_END && area.end <= USER_SPACE_END;
    /* Linux would have given it, so the program has no other plan. */
    if (flags & MAP_FIXED && (is_beyond || result == -EEXIST))
        return lp_syscall_unsupported(
            kernel, "mapping memory at 0x%" PRIx64 ", as a program built with a sanitizer does,",
            start);
    if (result < 0) return result;
    const lp_address_range range = {area.start, area.end};
    lp_pages_forget(&kernel->pages, range);
    if (flags & MAP_HUGETLB) lp_pages_want_huge(&kernel->pages, range);
    if (flags & MAP_POPULATE && anonymous && area.protection) lp_charge_touches(kernel, range);
    return (int64_t)start;
}

static int64_t call_munmap(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    if (arguments[0] % LP_PAGE_BYTES) return -EINVAL;
    return lp_memory_unmap(&kernel->memory, arguments[0], arguments[0] + lp_page_up(arguments[1]));
}

static int64_t call_mprotect(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t start = arguments[0], end = start + lp_page_up(arguments[1]);
    if (start % LP_PAGE_BYTES) return -EINVAL;
    const lp_area *area = lp_memory_area(&kernel->memory, start);
    bool was_code = area && area->protection & PROT_EXEC;
    if (area && arguments[2] & PROT_GROWSDOWN) start = area->start;
    int result =
        lp_memory_protect(&kernel->memory, start, end, (int)arguments[2] & PROTECTION_BITS);
    if (result == 0 && !was_code) lp_note_module(kernel, start, end);
    return result;
}

static int64_t call_mremap(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    lp_memory *memory = &kernel->memory;
    lp_address_range from = {arguments[0], arguments[0] + lp_page_up(arguments[1])};
    uint64_t size = lp_page_up(arguments[2]), flags = arguments[3], start = from.begin;
    if (start % LP_PAGE_BYTES || !size || from.end <= start || flags & MREMAP_DONTUNMAP)
        return -EINVAL;
    if (start + size > from.end && !lp_limits_allow_mapping(kernel, start + size - from.end))
        return -ENOMEM;
    if (flags & MREMAP_FIXED) {
        start = arguments[4];
        if (start % LP_PAGE_BYTES || (start < from.end && from.begin < start + size))
            return -EINVAL;
        lp_memory_unmap(memory, start, start + size);
    } else if (start + size > from.end && !lp_memory_is_free(memory, from.end, start + size)) {
        start = flags & MREMAP_MAYMOVE ? lp_memory_place(memory, size, false) : 0;
    }
    int result = lp_memory_move(memory, from, (lp_address_range){start, start + size});
    if (result < 0) return result;
    const lp_area *moved = lp_memory_area(memory, start);
    uint64_t kept = from.end - from.begin, stays = start == from.begin ? LP_MIN(kept, size) : 0;
    lp_pages_forget(&kernel->pages, (lp_address_range){start + stays, start + size});
    if (!stays)
        lp_pages_move(&kernel->pages,
                      (lp_address_range){from.begin, from.begin + LP_MIN(kept, size)}, start);
    if (moved->file && kernel->log.output) lp_map_at(&kernel->stand_ins.copied, moved->file);
    if (moved->file && size > kept)
        lp_log_mapped_contents(kernel, (lp_address_range){start + kept, start + size},
                               moved->shared ? LP_EFFECT_CUT : LP_EFFECT_PATCHED);
    return (int64_t)start;
}

static int64_t call_brk(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t wanted = arguments[0];
    uint64_t old_top = lp_page_up(kernel->task.heap_end), new_top = lp_page_up(wanted);
    bool granted = wanted >= LP_HEAP_START && wanted < LP_HIGH_END;
    if (granted && new_top > old_top)
        granted = lp_memory_is_free(&kernel->memory, old_top, new_top) &&
                  lp_limits_allow_mapping(kernel, new_top - old_top) &&
                  map_zeros(kernel, old_top, new_top) == 0;
    if (granted && new_top < old_top) lp_memory_unmap(&kernel->memory, new_top, old_top);
    if (granted) kernel->task.heap_end = wanted;
    return (int64_t)kernel->task.heap_end;
}

static bool is_mapped(const lp_linux *kernel, uint64_t start, uint64_t size)
{
    return lp_memory_extent(&kernel->memory, start, size, PROT_NONE) == size;
}

/* A private mapping goes back to its file's bytes, which a replay has only in the log. */
static int64_t discard(lp_linux *kernel, const lp_area *area, lp_address_range part)
{
    bool replays = area->file && lp_log_is_replaying(&kernel->log);
    int result = replays ? 0 : lp_memory_discard(&kernel->memory, part.begin, part.end);
    if (area->file && !area->shared && area->protection & PROT_WRITE)
        lp_log_mapped_contents(kernel, part, LP_EFFECT_PATCHED);
    return result;
}

static int64_t punch_hole(lp_linux *kernel, const lp_area *area, lp_address_range part)
{
    if (!area->shared) return -EINVAL;
    int64_t result = 0;
    if (!lp_log_is_replaying(&kernel->log))
        result = lp_host_result(
            madvise(lp_guest_pointer(part.begin), part.end - part.begin, MADV_REMOVE));
    LP_LOG_VALUE(&kernel->log, result);
    if (result == 0 && lp_log_is_replaying(&kernel->log))
        lp_stand_ins_clear(&kernel->stand_ins, &kernel->memory, part);
    return result;
}

/* Few pieces of advice have an effect that a program can see. */
static int64_t call_madvise(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    enum { POPULATE_WRITE = 23 };
    int advice = (int)arguments[2];
    bool is_old = kernel->log.is_version_2;
    uint64_t start = arguments[0], end = start + lp_page_up(arguments[1]);
    if (advice < 0 || advice > (is_old ? MADV_PAGEOUT : POPULATE_WRITE) ||
        (is_old && (advice == MADV_REMOVE || advice == MADV_WIPEONFORK)))
        return -EINVAL;
    if (!is_mapped(kernel, start, end - start)) return -ENOMEM;
    const lp_address_range range = {lp_page_down(start), lp_page_up(end)};
    if (advice == MADV_HUGEPAGE) lp_pages_want_huge(&kernel->pages, range);
    if (advice == POPULATE_WRITE) lp_charge_touches(kernel, range);
    if ((advice == MADV_WIPEONFORK || advice == MADV_KEEPONFORK) && !is_old)
        return lp_memory_mark_for_fork(&kernel->memory, start, end, advice == MADV_WIPEONFORK);
    if (advice != MADV_DONTNEED && advice != MADV_REMOVE) return 0;
    if (start % LP_PAGE_BYTES) return -EINVAL;
    lp_pages_forget(&kernel->pages, range);
    int64_t result = 0;
    for (lp_address_range part = {start, start}; part.end < end && result == 0;) {
        const lp_area *area = lp_memory_area(&kernel->memory, part.end);
        part = (lp_address_range){part.end, LP_MIN(end, area->end)};
        result = (advice == MADV_REMOVE ? punch_hole : discard)(kernel, area, part);
    }
    return result;
}

static int64_t call_mincore(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    uint64_t size = lp_page_up(arguments[1]);
    if (!is_mapped(kernel, arguments[0], size)) return -ENOMEM;
    const uint8_t resident = 1;
    int64_t result = 0;
    for (uint64_t page = 0; page < size / LP_PAGE_BYTES && result == 0; page++)
        result = lp_syscall_put(kernel, arguments[2] + page, &resident, sizeof resident);
    return result;
}

const lp_syscall_rule lp_mapping_calls[] = {LP_INTERNAL(brk, call_brk),
                                            LP_INTERNAL(madvise, call_madvise),
                                            LP_INTERNAL(mincore, call_mincore),
                                            LP_INTERNAL(mmap, call_mmap),
                                            LP_INTERNAL(mprotect, call_mprotect),
                                            LP_INTERNAL(mremap, call_mremap),
                                            LP_INTERNAL(munmap, call_munmap),
                                            LP_CONSTANT(membarrier, 0),
                                            LP_CONSTANT(mlock, 0),
                                            LP_CONSTANT(mlock2, 0),
                                            LP_CONSTANT(mlockall, 0),
                                            LP_CONSTANT(munlock, 0),
                                            LP_CONSTANT(munlockall, 0),
                                            LP_CONSTANT(riscv_flush_icache, 0),
                                            {0}};
