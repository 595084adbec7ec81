#include "sim/guest/markers.h"
#include "longpole/region.h"
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static bool pc_of(Elf *elf, const lp_area *module, uint64_t address, uint64_t *pc)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
            address - segment.p_vaddr >= segment.p_filesz)
            continue;
        *pc = module->start + (address - segment.p_vaddr + segment.p_offset - module->offset);
        return *pc >= module->start && *pc < module->end;
    }
    return false;
}

static void read_notes(Elf *elf, Elf_Data *notes, const lp_area *module, lp_marker_list *markers)
{
    const char *bytes = notes->d_buf;
    GElf_Nhdr note;
    for (size_t next = 0, name, value; (next = gelf_getnote(notes, next, &note, &name, &value));) {
        uint64_t address;
        if (note.n_namesz != sizeof LONGPOLE_NOTE_OWNER || note.n_descsz != sizeof address ||
            memcmp(bytes + name, LONGPOLE_NOTE_OWNER, note.n_namesz) != 0)
            continue;
        memcpy(&address, bytes + value, sizeof address);
        lp_marker marker = {.begins = note.n_type == LONGPOLE_NOTE_BEGIN};
        /* The linker gives the address 0 to a marker in code that it has dropped. */
        if (address && pc_of(elf, module, address, &marker.pc)) LP_PUSH(*markers, marker);
    }
}

void lp_find_markers(const lp_area *module, lp_marker_list *markers)
{
    int fd = open(module->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE) continue;
        Elf_Data *notes = elf_getdata(section, NULL);
        if (notes) read_notes(elf, notes, module, markers);
    }
    elf_end(elf);
    close(fd);
}
