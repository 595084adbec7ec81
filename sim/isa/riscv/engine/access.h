/* sim/isa/riscv/engine/access.h: the interpreter's way to guest memory. Each access is checked
 * before it is made, so a fault is precise, and a wrong path's stores are noted for undoing. */
#ifndef LP_SIM_ISA_RISCV_ENGINE_ACCESS_H
#define LP_SIM_ISA_RISCV_ENGINE_ACCESS_H
#include "sim/guest/engine.h"
#include <string.h>

enum { LP_RISCV_RECENT_PAGES = 1024, LP_RISCV_SHARED_PAGES = 64 };

typedef struct {
    uint64_t address, contents, size;
} lp_riscv_overwritten;

typedef struct {
    const lp_memory *memory;
    uint64_t version; /* Of the memory, as the tables below know it. */
    bool is_speculative;
    LP_ARRAY(lp_riscv_overwritten) overwritten;
    /* Page numbers, each in the slot that its low bits choose. The first are private pages that may
     * be read, and written. The others are shared pages that were found to be within their file. */
    uint64_t allowed[2][LP_RISCV_RECENT_PAGES];
    uint64_t shared[LP_RISCV_SHARED_PAGES];
} lp_riscv_access;

/* Both forget what is known of pages. Call the first to start, and when the areas have changed.
 * Call the second when a file may have been cut short. */
void lp_riscv_forget_pages(lp_riscv_access *access);
void lp_riscv_forget_shared_pages(lp_riscv_access *access);

/* False after setting *fault; or, with no fault, where a wrong path meets shared memory. */
bool lp_riscv_check_access(lp_riscv_access *access, uint64_t address, unsigned size, bool writes,
                           lp_stop *fault);
lp_stop lp_riscv_segmentation_fault(const lp_memory *memory, uint64_t address);
/* Undoes all but the first `count` stores of wrong paths. */
void lp_riscv_undo_stores(lp_riscv_access *access, size_t count);

/* The same as lp_riscv_check_access(), mostly with no call. An access that runs into a second page
 * finds another number in the slot of the first. */
static inline bool lp_riscv_may_access(lp_riscv_access *access, uint64_t address, unsigned size,
                                       bool writes, lp_stop *fault)
{
    uint64_t known = access->allowed[writes][address / LP_PAGE_BYTES % LP_RISCV_RECENT_PAGES];
    return __builtin_expect(known == (address + size - 1) / LP_PAGE_BYTES, true) ||
           lp_riscv_check_access(access, address, size, writes, fault);
}

static inline uint64_t lp_riscv_read(uint64_t address, unsigned size)
{
    uint64_t contents = 0;
    memcpy(&contents, lp_guest_pointer(address), size);
    return contents;
}

/* Comes before each store. */
static inline void lp_riscv_keep(lp_riscv_access *access, uint64_t address, unsigned size)
{
    if (access->is_speculative)
        LP_PUSH(access->overwritten,
                (lp_riscv_overwritten){address, lp_riscv_read(address, size), size});
}
#endif
