/* Where an ELF file says how to unwind: .eh_frame, or else .debug_frame, which is all that Go has.
 */
#include "base/symbols/private.h"

struct lp_unwind_tables {
    Dwarf_CFI *for_exceptions;
    bool sought_debug_frame;
    Elf *file; /* A handle of its own, since libdw inflates sections in place. */
    Dwarf *dwarf;
};

static Dwarf_CFI *debug_frame_of(const lp_elf *elf, lp_unwind_tables *tables)
{
    GElf_Shdr header;
    if (!tables->sought_debug_frame && lp_elf_section(elf->file, ".debug_frame", &header) &&
        (tables->file = lp_elf_map(elf->path)))
        tables->dwarf = dwarf_begin_elf(tables->file, DWARF_C_READ, NULL);
    tables->sought_debug_frame = true;
    return dwarf_getcfi(tables->dwarf);
}

Dwarf_Frame *lp_elf_unwind_rules(lp_elf *elf, uint64_t address)
{
    if (!elf->unwind_tables) {
        elf->unwind_tables = LP_NEW(lp_unwind_tables);
        elf->unwind_tables->for_exceptions = dwarf_getcfi_elf(elf->file);
    }
    Dwarf_Frame *rules;
    if (dwarf_cfi_addrframe(elf->unwind_tables->for_exceptions, address, &rules) == 0) return rules;
    Dwarf_CFI *for_debuggers = debug_frame_of(elf, elf->unwind_tables);
    return dwarf_cfi_addrframe(for_debuggers, address, &rules) == 0 ? rules : NULL;
}

void lp_unwind_tables_free(lp_unwind_tables *tables)
{
    if (!tables) return;
    dwarf_cfi_end(tables->for_exceptions);
    dwarf_end(tables->dwarf);
    elf_end(tables->file);
    free(tables);
}
