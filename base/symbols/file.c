/* Opening an ELF file, its segments, and the search for its separate debug file. */
#include "base/file.h"
#include "base/symbols/private.h"
#include "base/text.h"
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"

Elf *lp_elf_map(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return NULL;
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (file && (elf_kind(file) != ELF_K_ELF || elf_cntl(file, ELF_C_FDREAD) != 0)) {
        elf_end(file);
        file = NULL;
    }
    close(fd);
    return file;
}

lp_elf *lp_elf_open(const char *path)
{
    Elf *file = lp_elf_map(path);
    if (!file) return NULL;
    lp_elf *elf = LP_NEW(lp_elf);
    elf->path = lp_strdup(path);
    elf->file = file;
    elf->contents = (const uint8_t *)elf_rawfile(file, &elf->size);
    gelf_getehdr(file, &elf->header);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_offset <= elf->size &&
            segment.p_filesz <= elf->size - segment.p_offset)
            LP_PUSH(elf->segments, segment);
    return elf;
}

void lp_elf_close(lp_elf *elf)
{
    if (!elf) return;
    lp_debug_info_free(elf->debug_info);
    lp_unwind_tables_free(elf->unwind_tables);
    elf_end(elf->debug_file);
    elf_end(elf->file);
    lp_names_free(&elf->names);
    lp_map_free(&elf->demangled);
    free(elf->functions.items);
    free(elf->segments.items);
    free(elf->path);
    free(elf);
}

Elf *lp_elf_handle(const lp_elf *elf)
{
    return elf->file;
}

uint16_t lp_elf_machine(const lp_elf *elf)
{
    return elf->header.e_machine;
}

bool lp_elf_address_of_offset(const lp_elf *elf, uint64_t file_offset, uint64_t *address)
{
    /* A mapping starts on a page boundary, which may be before its segment does. */
    for (size_t i = 0; i < elf->segments.count; i++) {
        const GElf_Phdr *segment = &elf->segments.items[i];
        if (!(segment->p_flags & PF_X) || file_offset >= segment->p_offset + segment->p_filesz)
            continue;
        *address = segment->p_vaddr - segment->p_offset + file_offset;
        return true;
    }
    return false;
}

bool lp_elf_code_segment(const lp_elf *elf, size_t index, uint64_t *address, uint64_t *length,
                         uint64_t *file_offset)
{
    for (size_t i = 0; i < elf->segments.count; i++) {
        const GElf_Phdr *segment = &elf->segments.items[i];
        if (!(segment->p_flags & PF_X) || index-- > 0) continue;
        *address = segment->p_vaddr;
        *length = segment->p_filesz;
        *file_offset = segment->p_offset;
        return true;
    }
    return false;
}

const uint8_t *lp_elf_bytes(const lp_elf *elf, uint64_t address, size_t *size)
{
    for (size_t i = 0; i < elf->segments.count; i++) {
        const GElf_Phdr *segment = &elf->segments.items[i];
        uint64_t within = address - segment->p_vaddr;
        if (within >= segment->p_filesz) continue;
        *size = segment->p_filesz - within;
        return elf->contents + segment->p_offset + within;
    }
    *size = 0;
    return NULL;
}

Elf_Scn *lp_elf_section(Elf *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file, &names) != 0) return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS) continue;
        const char *found = elf_strptr(file, names, header->sh_name);
        if (found && strcmp(found, name) == 0) return section;
    }
    return NULL;
}

static Elf *find_by_build_id(const lp_elf *elf)
{
    const void *id;
    ssize_t length = dwelf_elf_gnu_build_id(elf->file, &id);
    if (length < 2) return NULL;
    lp_text path = {0};
    lp_text_add(&path, DEBUG_FOLDER "/.build-id/");
    for (ssize_t i = 0; i < length; i++)
        lp_text_printf(&path, i == 1 ? "/%02x" : "%02x", ((const uint8_t *)id)[i]);
    lp_text_add(&path, ".debug");
    Elf *file = lp_elf_map(path.bytes);
    lp_text_free(&path);
    return file;
}

/* Takes the path. A debug file left from another build would give wrong lines. */
static Elf *open_if_checksum_matches(char *path, GElf_Word checksum)
{
    Elf *file = lp_elf_map(path);
    free(path);
    size_t size = 0;
    const char *bytes = elf_rawfile(file, &size);
    if (bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum) return file;
    elf_end(file);
    return NULL;
}

/* Looks where GDB does. */
static Elf *find_by_debug_link(const lp_elf *elf)
{
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(elf->file, &checksum);
    if (!name) return NULL;
    int folder = (int)(lp_path_name(elf->path) - elf->path);
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};
    Elf *file = NULL;
    for (size_t i = 0; !file && i < LP_COUNT_OF(places); i++)
        file = open_if_checksum_matches(
            lp_format("%s%.*s%s%s", places[i][0], folder, elf->path, places[i][1], name), checksum);
    return file;
}

Elf *lp_elf_debug_file(lp_elf *elf)
{
    if (!elf->sought_debug_file) {
        elf->sought_debug_file = true;
        elf->debug_file = find_by_build_id(elf);
        if (!elf->debug_file) elf->debug_file = find_by_debug_link(elf);
    }
    return elf->debug_file;
}
