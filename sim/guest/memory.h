/* sim/guest/memory.h: the guest's address space. A guest address is the same address in the
 * hosting process, in ranges that neither Linux nor AddressSanitizer gives to us. A native guest
 * that insists on an address between them gets it, if we are not using it. */
#ifndef LP_SIM_GUEST_MEMORY_H
#define LP_SIM_GUEST_MEMORY_H
#include "mfir/schema/source.h"
#include <stdbool.h>
#include <stdint.h>

#define LP_PAGE_BYTES UINT64_C(4096)
/* For executables. */
#define LP_LOW_START UINT64_C(0x10000)
#define LP_LOW_END UINT64_C(0x7fff0000)
/* Mapped files, then the heap, then anonymous memory downwards from the stack. */
#define LP_FILES_START UINT64_C(0x200000000000)
#define LP_HEAP_START UINT64_C(0x280000000000)
#define LP_HIGH_END UINT64_C(0x300000000000)
/* From there on, a native guest's reservations that fit nowhere else. */
#define LP_VAST_END UINT64_C(0x550000000000)

typedef struct {
    uint64_t start, end;
    int protection; /* PROT_READ and so on. */
    bool shared;
    bool is_wiped_on_fork; /* A checkpoint leaves it out, since a replay has no children. */
    const char *path;      /* NULL for anonymous memory. */
    uint64_t offset;       /* Of `start` in that file. */
    uint32_t file;         /* Tells that file from others in the log; 0 for none. */
} lp_area;

/* Empty when zeroed. */
typedef struct {
    LP_ARRAY(lp_area) areas; /* Ascending. */
    uint64_t version;        /* Grows with each change to the areas. */
    uint64_t code_version;   /* Grows when an area of fixed code changes. */
    uint64_t exec_version;   /* Grows when any executable area is unmapped or protected. */
    uint64_t file_bytes;     /* Address space given to files so far. */
    lp_names paths;
    int backing; /* The file of backing.h that holds the private areas, or 0. */
} lp_memory;

static inline void *lp_guest_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static inline bool lp_range_holds(lp_address_range range, uint64_t address, uint64_t size)
{
    return address >= range.begin && address < range.end && size <= range.end - address;
}

static inline uint64_t lp_page_down(uint64_t address)
{
    return address & ~(LP_PAGE_BYTES - 1);
}

static inline uint64_t lp_page_up(uint64_t address)
{
    return lp_page_down(address + LP_PAGE_BYTES - 1);
}

void lp_memory_clear(lp_memory *memory); /* Unmaps everything. */
void lp_memory_release(lp_memory *memory);

/* These work on whole pages, and return 0 or a negated errno. `fd` is -1 for zeroed memory. */
int lp_memory_map(lp_memory *memory, const lp_area *area, int map_flags, int fd, uint64_t offset);
int lp_memory_unmap(lp_memory *memory, uint64_t start, uint64_t end);
int lp_memory_protect(lp_memory *memory, uint64_t start, uint64_t end, int protection);
/* Moves pages of one area to a free place, or resizes them where they are. */
int lp_memory_move(lp_memory *memory, lp_address_range from, lp_address_range to);
int lp_memory_discard(lp_memory *memory, uint64_t start, uint64_t end); /* MADV_DONTNEED */
/* MADV_WIPEONFORK or MADV_KEEPONFORK, and what a child then does. */
int lp_memory_mark_for_fork(lp_memory *memory, uint64_t start, uint64_t end, bool wipes);
void lp_memory_wipe_for_fork(lp_memory *memory);
/* Takes a backing file that already has the contents of the private areas. */
int lp_memory_adopt_backing(lp_memory *memory, int backing);

bool lp_memory_is_free(const lp_memory *memory, uint64_t start, uint64_t end);
/* The start of a free range, or 0. A file never gets the address of an earlier one, so that a PC
 * names one place in the source for the whole run. */
uint64_t lp_memory_place(lp_memory *memory, uint64_t size, bool for_file);

const lp_area *lp_memory_area(const lp_memory *memory, uint64_t address); /* NULL if unmapped. */
/* How many of the `size` bytes from `address` on have the protection. */
uint64_t lp_memory_extent(const lp_memory *memory, uint64_t address, uint64_t size, int protection);
/* False, with nothing copied, where the guest could not do the same. */
bool lp_memory_read(const lp_memory *memory, uint64_t address, void *bytes, uint64_t size);
bool lp_memory_write(const lp_memory *memory, uint64_t address, const void *bytes, uint64_t size);
/* These two ignore protection, as a debugger does. The first gives how many bytes it could read
 * before the end of a mapping or of its file. */
uint64_t lp_memory_peek(const lp_memory *memory, uint64_t address, void *bytes, uint64_t size);
bool lp_memory_poke(lp_memory *memory, uint64_t address, const void *bytes, uint64_t size);
/* The bytes of the areas that have the protection. */
uint64_t lp_memory_total(const lp_memory *memory, int protection);

/* Replaces *ranges with what a wrong path may read (PROT_READ) or write (PROT_WRITE), merged and
 * ascending. It may never write to shared memory. */
void lp_memory_speculative_ranges(const lp_memory *memory, int protection,
                                  lp_address_ranges *ranges);
/* Fixed code cannot change unless `code_version` does. Check any other before each execution. */
bool lp_area_is_fixed_code(const lp_area *area);
#endif
