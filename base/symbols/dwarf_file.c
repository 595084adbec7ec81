#include "base/symbols/dwarf_file.h"
#include "base/symbols/private.h"
#include <stdio.h>
#include <string.h>
#include <zstd.h>

enum { COMPRESSED_BY_ZSTD = 2, LONGEST_NAME = 32 };
#define LARGEST_SECTION_BYTES (UINT64_C(4) << 30)

static const char *const names[LP_DEBUG_SECTION_COUNT] = {
    "debug_info",     "debug_abbrev",     "debug_str",     "debug_str_offsets",
    "debug_line",     "debug_line_str",   "debug_addr",    "debug_ranges",
    "debug_rnglists", "gnu_debugaltlink", "debug_cu_index"};

static bool unpack_zstd(Elf *file, Elf_Scn *section, uint64_t size, lp_section_bytes *out,
                        void **owned)
{
    const Elf_Data *packed = elf_rawdata(section, NULL);
    const size_t skipped = gelf_fsize(file, ELF_T_CHDR, 1, EV_CURRENT);
    if (!packed || packed->d_size < skipped || size > LARGEST_SECTION_BYTES) return false;
    *owned = lp_alloc(size + 1, 1);
    if (ZSTD_decompress(*owned, size, (const char *)packed->d_buf + skipped,
                        packed->d_size - skipped) != size)
        return false;
    *out = (lp_section_bytes){*owned, size};
    return true;
}

/* Before sections had a flag for it, a compressed one had a z in its name. */
static bool read_section(Elf *file, const char *name, lp_section_bytes *out, void **owned)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    char dotted[LONGEST_NAME + 2];
    snprintf(dotted, sizeof dotted, ".%s", name);
    Elf_Scn *section = lp_elf_section(file, dotted, &header);
    if (!section) {
        snprintf(dotted, sizeof dotted, ".z%s", name);
        if (!(section = lp_elf_section(file, dotted, &header))) return true;
        if (elf_compress_gnu(section, 0, 0) < 0) return false;
    } else if (header.sh_flags & SHF_COMPRESSED) {
        if (!gelf_getchdr(section, &packing)) return false;
        if (packing.ch_type == COMPRESSED_BY_ZSTD)
            return unpack_zstd(file, section, packing.ch_size, out, owned);
        if (elf_compress(section, 0, 0) < 0) return false;
    }
    const Elf_Data *data = elf_getdata(section, NULL);
    if (data && data->d_buf) *out = (lp_section_bytes){data->d_buf, data->d_size};
    return data;
}

lp_debug_sections lp_debug_sections_of(Elf *file, const char *suffix)
{
    lp_debug_sections sections = {0};
    for (lp_debug_section i = 0; file && i < LP_DEBUG_SECTION_COUNT; i++) {
        char name[LONGEST_NAME];
        snprintf(name, sizeof name, "%s%s", names[i], i == LP_DEBUG_CU_INDEX ? "" : suffix);
        sections.is_damaged |= !read_section(file, name, &sections.at[i], &sections.owned[i]);
    }
    return sections;
}

void lp_debug_sections_free(lp_debug_sections *sections)
{
    for (lp_debug_section i = 0; i < LP_DEBUG_SECTION_COUNT; i++) free(sections->owned[i]);
    *sections = (lp_debug_sections){0};
}

/* The index of a package is for us alone. */
enum { SHOWN_SECTIONS = LP_DEBUG_CU_INDEX, FIRST_SHOWN = 2 };

typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[FIRST_SHOWN + SHOWN_SECTIONS]; /* The null one and the names come first. */
    char names[1 + SHOWN_SECTIONS][LONGEST_NAME];
} image;

/* Each section starts with one byte of the image, and libelf is then told where its data really is.
 */
lp_dwarf_file lp_dwarf_file_open(const lp_section_bytes sections[LP_DEBUG_SECTION_COUNT])
{
    if (!sections[LP_DEBUG_INFO].size) return (lp_dwarf_file){0};
    image *made = LP_NEW(image);
    made->header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(image, sections),
        .e_ehsize = sizeof made->header,
        .e_shentsize = sizeof *made->sections,
        .e_shnum = LP_COUNT_OF(made->sections),
        .e_shstrndx = 1};
    made->sections[1] = (Elf64_Shdr){
        .sh_type = SHT_STRTAB, .sh_offset = offsetof(image, names), .sh_size = sizeof made->names};
    for (unsigned i = 0; i < SHOWN_SECTIONS; i++) {
        snprintf(made->names[1 + i], LONGEST_NAME, ".%s", names[i]);
        made->sections[FIRST_SHOWN + i] =
            (Elf64_Shdr){.sh_name = (1 + i) * LONGEST_NAME,
                         .sh_type = sections[i].size ? SHT_PROGBITS : SHT_NOBITS,
                         .sh_size = 1};
    }
    lp_dwarf_file file = {.elf = elf_memory((char *)made, sizeof *made), .image = made};
    for (unsigned i = 0; i < SHOWN_SECTIONS; i++) {
        Elf_Data *data =
            sections[i].size ? elf_getdata(elf_getscn(file.elf, FIRST_SHOWN + i), NULL) : NULL;
        if (!data) continue;
        data->d_buf = (void *)sections[i].bytes;
        data->d_size = sections[i].size;
    }
    file.dwarf = dwarf_begin_elf(file.elf, DWARF_C_READ, NULL);
    return file;
}

void lp_dwarf_file_close(lp_dwarf_file *file)
{
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    free(file->image);
    *file = (lp_dwarf_file){0};
}
