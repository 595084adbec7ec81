/* Names for the stubs that call into other libraries, such as `memcpy@plt`. The linker lays the
 * stubs out in the order of the slots that they jump through. */
#include "base/symbols/private.h"

enum { STUB_BYTES = 16 };

typedef struct {
    uint64_t slot;
    const char *target; /* NULL when unknown. */
} stub;

static int compare_slots(const void *left, const void *right)
{
    uint64_t first = ((const stub *)left)->slot, second = ((const stub *)right)->slot;
    return (first > second) - (first < second);
}

static const char *target_of(lp_elf *elf, const GElf_Shdr *relocations, const GElf_Rela *relocation)
{
    if (GELF_R_SYM(relocation->r_info) == 0) {
        const lp_elf_function *chooser = lp_elf_function_at(elf, (uint64_t)relocation->r_addend);
        return chooser ? chooser->symbol : NULL;
    }
    Elf_Scn *table = elf_getscn(elf->file, relocations->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(elf->file, header.sh_link, symbol.st_name);
}

/* The stubs fill the end of the section. Before them may come the lazy binder's entry. */
static void name_stubs(lp_elf *elf, const char *section, const stub *stubs, size_t count)
{
    GElf_Shdr header;
    if (!lp_elf_section(elf->file, section, &header)) return;
    uint64_t size = header.sh_size >= count * STUB_BYTES ? STUB_BYTES : header.sh_size / count;
    uint64_t begin = header.sh_addr + header.sh_size - count * size;
    for (size_t i = 0; i < count; i++, begin += size) {
        const char *name =
            lp_names_printf(&elf->names, "%s@plt", stubs[i].target ? stubs[i].target : "ifunc");
        LP_PUSH(elf->functions, (lp_elf_function){begin, begin + size, name, false});
    }
}

void lp_elf_add_plt_entries(lp_elf *elf)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(lp_elf_section(elf->file, ".rela.plt", &header), NULL);
    LP_ARRAY(stub) stubs = {0};
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
        LP_PUSH(stubs, (stub){relocation.r_offset, target_of(elf, &header, &relocation)});
    if (!stubs.count) return;
    qsort(stubs.items, stubs.count, sizeof(stub), compare_slots);
    name_stubs(elf, ".plt", stubs.items, stubs.count);
    name_stubs(elf, ".plt.sec", stubs.items, stubs.count);
    free(stubs.items);
}
