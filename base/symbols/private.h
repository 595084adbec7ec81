/* base/symbols/private.h: what the parts of an lp_elf share. */
#ifndef LP_BASE_SYMBOLS_PRIVATE_H
#define LP_BASE_SYMBOLS_PRIVATE_H
#include "base/names.h"
#include "base/search.h"
#include "base/symbols/symbols.h"
#include <elfutils/libdw.h>
#include <gelf.h>

typedef struct lp_debug_info lp_debug_info;
typedef struct lp_unwind_tables lp_unwind_tables;

struct lp_elf {
    char *path;
    Elf *file;
    GElf_Ehdr header;
    const uint8_t *contents;
    size_t size;
    LP_ARRAY(GElf_Phdr) segments; /* The loadable ones, all within the file. */
    lp_names names;
    lp_map demangled; /* From the address of a symbol's text to a number in `names`. */

    bool sought_debug_file, read_functions;
    Elf *debug_file;
    LP_ARRAY(lp_elf_function) functions;
    lp_debug_info *debug_info;
    const char *debug_problem;
    lp_unwind_tables *unwind_tables;
};

Elf *lp_elf_map(const char *path); /* NULL unless it is an ELF file. */
Elf_Scn *lp_elf_section(Elf *file, const char *name, GElf_Shdr *header); /* Or NULL. */
Elf *lp_elf_debug_file(lp_elf *elf);                                     /* Or NULL. */
const char *lp_elf_demangled(lp_elf *elf, const char *symbol);           /* Remembers it. */
void lp_elf_add_plt_entries(lp_elf *elf);
void lp_debug_info_free(lp_debug_info *info);
void lp_unwind_tables_free(lp_unwind_tables *tables);
#endif
