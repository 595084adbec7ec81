/* The functions of an ELF file: from its symbol tables, and from its unwind table where it has been
 * stripped. */
#include "base/file.h"
#include "base/function_name.h"
#include "base/symbols/private.h"
#include "base/text.h"
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <string.h>

static bool is_code(const lp_elf *elf, uint64_t address, uint64_t *segment_end)
{
    for (size_t i = 0; i < elf->segments.count; i++) {
        const GElf_Phdr *segment = &elf->segments.items[i];
        *segment_end = segment->p_vaddr + segment->p_filesz;
        if ((segment->p_flags & PF_X) && address >= segment->p_vaddr && address < *segment_end)
            return true;
    }
    return false;
}

/* Hand-written assembly often gives a global label no type. */
static bool names_a_function(Elf *file, const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(file, symbol->st_shndx), &section) ||
        !(section.sh_flags & SHF_EXECINSTR) ||
        symbol->st_value >= section.sh_addr + section.sh_size)
        return false;
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

static void add_symbols(lp_elf *elf, Elf *file, const char *table)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(lp_elf_section(file, table, &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file, header.sh_link, symbol.st_name);
        if (!name || !*name || !names_a_function(file, &symbol)) continue;
        LP_PUSH(elf->functions,
                (lp_elf_function){symbol.st_value, symbol.st_value + symbol.st_size, name,
                                  GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC});
    }
}

/* Reads the one encoding that compilers give to an entry's range, relative and in 4 bytes. An
 * entry in another one does not land in code, and is left out. */
static void add_unwind_entries(lp_elf *elf)
{
    struct {
        uint32_t length, common_entry;
        int32_t begin;
        uint32_t size;
    } entry;
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(lp_elf_section(elf->file, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf) return;
    for (uint64_t at = 0; at + sizeof entry <= data->d_size;
         at += sizeof entry.length + entry.length) {
        memcpy(&entry, (const char *)data->d_buf + at, sizeof entry);
        uint64_t field = header.sh_addr + at + sizeof entry.length + sizeof entry.common_entry;
        uint64_t begin = field + (uint64_t)entry.begin, code_end;
        if (entry.length && entry.common_entry && is_code(elf, begin, &code_end))
            LP_PUSH(elf->functions, (lp_elf_function){begin, begin + entry.size, NULL, false});
    }
}

/* Among aliases, `malloc` is better known than `__libc_malloc`. */
static int compare_fame(const char *name, const char *other)
{
    if (!name || !other) return !other - !name;
    int underscores = (int)strspn(other, "_") - (int)strspn(name, "_");
    int length = (int)strlen(other) - (int)strlen(name);
    return underscores ? underscores : length ? length : strcmp(other, name);
}

static int compare_functions(const void *left, const void *right)
{
    const lp_elf_function *first = left, *second = right;
    if (first->begin != second->begin) return first->begin < second->begin ? -1 : 1;
    return compare_fame(first->symbol, second->symbol);
}

/* A label of no size within a function is no function. */
static void drop_inner_labels(lp_elf *elf)
{
    size_t kept = 0;
    lp_elf_function around = {0};
    for (size_t i = 0; i < elf->functions.count; i++) {
        lp_elf_function function = elf->functions.items[i];
        bool is_label = function.end == function.begin;
        if (is_label && function.begin > around.begin && function.begin < around.end) continue;
        if (!is_label && function.symbol) around = function;
        elf->functions.items[kept++] = function;
    }
    elf->functions.count = kept;
}

/* Aliases get the longest of their sizes. A function of no size reaches to the next. */
static void settle_ends(lp_elf *elf)
{
    lp_elf_function *functions = elf->functions.items;
    size_t count = elf->functions.count;
    for (size_t first = 0, next; first < count; first = next) {
        uint64_t begin = functions[first].begin, end = begin, code_end;
        for (next = first; next < count && functions[next].begin == begin; next++)
            end = LP_MAX(end, functions[next].end);
        if (!is_code(elf, begin, &code_end)) code_end = begin;
        if (end == begin) end = next < count ? functions[next].begin : code_end;
        for (size_t i = first; i < next; i++) functions[i].end = LP_MIN(end, code_end);
    }
}

/* Hand-written code can have several unwind entries in one function. */
static void drop_nameless_parts(lp_elf *elf)
{
    size_t kept = 0;
    uint64_t named_until = 0;
    for (size_t i = 0; i < elf->functions.count; i++) {
        lp_elf_function function = elf->functions.items[i];
        if (function.symbol) named_until = function.end;
        if (function.symbol || function.begin >= named_until)
            elf->functions.items[kept++] = function;
    }
    elf->functions.count = kept;
}

static void sort_functions(lp_elf *elf)
{
    if (elf->functions.count)
        qsort(elf->functions.items, elf->functions.count, sizeof(lp_elf_function),
              compare_functions);
}

const lp_elf_function *lp_elf_functions(lp_elf *elf, size_t *count)
{
    if (!elf->read_functions) {
        elf->read_functions = true;
        add_symbols(elf, elf->file, ".symtab");
        if (!elf->functions.count && lp_elf_debug_file(elf))
            add_symbols(elf, elf->debug_file, ".symtab");
        add_symbols(elf, elf->file, ".dynsym");
        add_unwind_entries(elf);
        sort_functions(elf);
        drop_inner_labels(elf);
        settle_ends(elf);
        lp_elf_add_plt_entries(elf);
        sort_functions(elf);
        drop_nameless_parts(elf);
    }
    *count = elf->functions.count;
    return elf->functions.items;
}

const lp_elf_function *lp_elf_function_at(lp_elf *elf, uint64_t address)
{
    size_t count;
    const lp_elf_function *functions = lp_elf_functions(elf, &count);
    size_t before = lp_count_starting_by(functions, count, sizeof *functions, address);
    return before && address < functions[before - 1].end ? &functions[before - 1] : NULL;
}

/* The length without what a compiler or a linker has appended. */
static size_t plain_length(const char *symbol)
{
    size_t length = 0;
    while (symbol[length] && symbol[length] != '@' &&
           !(length && lp_is_clone_suffix(symbol + length)))
        length++;
    return length;
}

char *lp_demangle(const char *symbol)
{
    static const char glibc_alias[] = "__GI_";
    if (lp_starts_with(symbol, glibc_alias)) symbol += strlen(glibc_alias);
    char *plain = lp_format("%.*s", (int)plain_length(symbol), symbol);
    char *demangled = cplus_demangle(plain, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    char *name =
        lp_format("%s%s", demangled ? demangled : plain, strstr(symbol, "@plt") ? "@plt" : "");
    free(demangled);
    free(plain);
    return name;
}

const char *lp_elf_demangled(lp_elf *elf, const char *symbol)
{
    const uint64_t *known = lp_map_find(&elf->demangled, (uintptr_t)symbol);
    if (known) return elf->names.texts.items[*known];
    char *name = lp_demangle(symbol);
    uint32_t number = lp_names_number(&elf->names, name);
    free(name);
    *lp_map_at(&elf->demangled, (uintptr_t)symbol) = number;
    return elf->names.texts.items[number];
}

const char *lp_elf_function_name(lp_elf *elf, const lp_elf_function *function)
{
    if (function->symbol) return lp_elf_demangled(elf, function->symbol);
    return lp_names_printf(&elf->names, "%s+0x%" PRIx64, lp_path_name(elf->path), function->begin);
}
