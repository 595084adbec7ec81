#include "base/symbols/split_unit.h"
#include "base/file.h"
#include "base/symbols/private.h"
#include <dwarf.h>
#include <string.h>

/* DWARF 5 took these over from GNU's extension of version 4. */
static Dwarf_Attribute *attribute_of(Dwarf_Die *die, unsigned name, unsigned gnu_name,
                                     Dwarf_Attribute *out)
{
    return dwarf_attr(die, name, out) ? out : dwarf_attr(die, gnu_name, out);
}

const char *lp_split_name(Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(attribute_of(unit, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));
}

static uint64_t id_of(Dwarf_Die *unit)
{
    uint64_t id = 0;
    dwarf_cu_info(unit->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    return id;
}

/* Takes the path. */
static lp_dwo_file open_dwo(char *path)
{
    Elf *file = lp_elf_map(path);
    free(path);
    return (lp_dwo_file){file, lp_debug_sections_of(file, ".dwo")};
}

void lp_dwo_file_close(lp_dwo_file *file)
{
    lp_debug_sections_free(&file->sections);
    elf_end(file->file);
    file->file = NULL;
}

static lp_section_bytes part_of(lp_section_bytes whole, uint64_t offset, uint64_t size)
{
    if (offset >= whole.size) return (lp_section_bytes){0};
    return (lp_section_bytes){whole.bytes + offset, LP_MIN(size, whole.size - offset)};
}

/* 0 past the end. */
static uint64_t number_at(lp_section_bytes bytes, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    if (part_of(bytes, offset, size).size == size) memcpy(&number, bytes.bytes + offset, size);
    return number;
}

/* Narrows a package's sections to one unit's parts (DWARF 5, section 7.3.5). The index has a head,
 * the units' ids, their rows, the sections' kinds, and then a table of offsets and one of sizes. */
static bool narrow_to_unit(lp_section_bytes *sections, uint64_t id)
{
    enum { HEAD_BYTES = 16, MOST_COLUMNS = 16 };
    const lp_section_bytes index = sections[LP_DEBUG_CU_INDEX];
    const uint64_t version = number_at(index, 0, 2), columns = number_at(index, 4, 4),
                   units = number_at(index, 8, 4),
                   slots = LP_MIN(number_at(index, 12, 4), index.size / 8);
    const uint64_t rows = HEAD_BYTES + 8 * slots, kinds = rows + 4 * slots;
    uint64_t row = 0;
    for (uint64_t slot = 0; slot < slots && !row; slot++)
        if (number_at(index, HEAD_BYTES + 8 * slot, 8) == id)
            row = number_at(index, rows + 4 * slot, 4);
    for (uint64_t column = 0; row && column < LP_MIN(columns, MOST_COLUMNS); column++) {
        const uint64_t kind = number_at(index, kinds + 4 * column, 4),
                       cell = kinds + 4 * (row * columns + column);
        const lp_debug_section section = kind == 1                   ? LP_DEBUG_INFO
                                         : kind == 3                 ? LP_DEBUG_ABBREV
                                         : kind == 6                 ? LP_DEBUG_STR_OFFSETS
                                         : kind == 8 && version == 5 ? LP_DEBUG_RNGLISTS
                                                                     : LP_DEBUG_LINE;
        sections[section] = part_of(sections[section], number_at(index, cell, 4),
                                    number_at(index, cell + 4 * units * columns, 4));
    }
    return row;
}

static uint64_t offset_in(Dwarf_Die *die, unsigned name, unsigned gnu_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset = 0;
    dwarf_formudata(attribute_of(die, name, gnu_name, &attribute), &offset);
    return offset;
}

/* The unit counts its addresses, and in version 4 its ranges, from places in the program's
 * sections. */
static bool open_unit(lp_split_unit *unit, const lp_dwo_file *file, const lp_split_program *program,
                      Dwarf_Die *skeleton)
{
    lp_section_bytes sections[LP_DEBUG_SECTION_COUNT];
    memcpy(sections, file->sections.at, sizeof sections);
    if (sections[LP_DEBUG_CU_INDEX].size && !narrow_to_unit(sections, id_of(skeleton)))
        return false;
    sections[LP_DEBUG_LINE] = (lp_section_bytes){0};
    sections[LP_DEBUG_ADDR] =
        part_of(program->sections->at[LP_DEBUG_ADDR],
                offset_in(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base), UINT64_MAX);
    sections[LP_DEBUG_RANGES] = part_of(program->sections->at[LP_DEBUG_RANGES],
                                        offset_in(skeleton, DW_AT_GNU_ranges_base, 0), UINT64_MAX);
    unit->dwarf = lp_dwarf_file_open(sections);
    for (Dwarf_CU *at = NULL; unit->dwarf.dwarf && dwarf_get_units(unit->dwarf.dwarf, at, &at, NULL,
                                                                   NULL, &unit->die, NULL) == 0;)
        if (unit->die.cu && id_of(&unit->die) == id_of(skeleton)) return true;
    lp_dwarf_file_close(&unit->dwarf);
    return false;
}

lp_split_unit *lp_split_unit_open(lp_split_program *program, Dwarf_Die *skeleton)
{
    if (!program->sought_package) program->package = open_dwo(lp_format("%s.dwp", program->path));
    program->sought_package = true;
    lp_split_unit *unit = LP_NEW(lp_split_unit);
    bool found = open_unit(unit, &program->package, program, skeleton);

    /* Where it was built, or else beside a program that has moved. */
    Dwarf_Attribute attribute;
    const char *name = lp_split_name(skeleton),
               *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    char *as_built = folder && *name != '/' ? lp_format("%s/%s", folder, name) : lp_strdup(name);
    const char *const places[] = {as_built, name, lp_path_name(name)};
    for (size_t i = 0; !found && i < LP_COUNT_OF(places); i++) {
        unit->own = open_dwo(lp_path_beside(program->path, places[i]));
        if (!(found = open_unit(unit, &unit->own, program, skeleton)))
            lp_dwo_file_close(&unit->own);
    }
    free(as_built);
    if (found) return unit;
    free(unit);
    return NULL;
}

void lp_split_unit_close(lp_split_unit *unit)
{
    if (!unit) return;
    lp_dwarf_file_close(&unit->dwarf);
    lp_dwo_file_close(&unit->own);
    free(unit);
}
