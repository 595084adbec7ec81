#include "sim/isa/riscv/engine/access.h"
#include <sys/mman.h>

enum { NO_PAGE_BYTE = 0xff }; /* No page's number has its top bits set. */

void lp_riscv_forget_shared_pages(lp_riscv_access *access)
{
    memset(access->shared, NO_PAGE_BYTE, sizeof access->shared);
}

void lp_riscv_forget_pages(lp_riscv_access *access)
{
    access->version = access->memory->version;
    memset(access->allowed, NO_PAGE_BYTE, sizeof access->allowed);
    lp_riscv_forget_shared_pages(access);
}

lp_stop lp_riscv_segmentation_fault(const lp_memory *memory, uint64_t address)
{
    return (lp_stop){.kind = LP_STOP_FAULT,
                     .signal = SIGSEGV,
                     .code = lp_memory_area(memory, address) ? SEGV_ACCERR : SEGV_MAPERR,
                     .address = address};
}

/* Touching a page past the end of its file would give the SIGBUS to us, and not to the guest. */
static bool check_shared_page(lp_riscv_access *access, uint64_t address, lp_stop *fault)
{
    const uint64_t page = address / LP_PAGE_BYTES;
    uint64_t *known = &access->shared[page % LP_RISCV_SHARED_PAGES];
    uint8_t byte;
    if (*known == page || lp_memory_peek(access->memory, address, &byte, sizeof byte)) {
        *known = page;
        return true;
    }
    *fault =
        (lp_stop){.kind = LP_STOP_FAULT, .signal = SIGBUS, .code = BUS_ADRERR, .address = address};
    return false;
}

static bool check_page(lp_riscv_access *access, uint64_t address, bool writes, lp_stop *fault)
{
    const lp_area *area = lp_memory_area(access->memory, address);
    if (!area || !(writes ? area->protection & PROT_WRITE : area->protection)) {
        *fault = lp_riscv_segmentation_fault(access->memory, address);
        return false;
    }
    if (area->shared) return !access->is_speculative && check_shared_page(access, address, fault);
    const uint64_t page = address / LP_PAGE_BYTES;
    access->allowed[writes][page % LP_RISCV_RECENT_PAGES] = page;
    return true;
}

bool lp_riscv_check_access(lp_riscv_access *access, uint64_t address, unsigned size, bool writes,
                           lp_stop *fault)
{
    const uint64_t last_page = lp_page_down(address + size - 1);
    return check_page(access, address, writes, fault) &&
           (last_page <= address || check_page(access, last_page, writes, fault));
}

void lp_riscv_undo_stores(lp_riscv_access *access, size_t count)
{
    while (access->overwritten.count > count) {
        const lp_riscv_overwritten *old = &access->overwritten.items[--access->overwritten.count];
        memcpy(lp_guest_pointer(old->address), &old->contents, old->size);
    }
}
