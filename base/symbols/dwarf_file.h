/* base/symbols/dwarf_file.h: the DWARF of a program, or of one of its split units, opened for
 * libdw. Debian 12's libdw reads neither zstd sections nor .dwp packages, and finds a .dwo only
 * where it was built. So the sections are gathered here, and libdw is given an ELF file in memory
 * that has them. */
#ifndef LP_BASE_SYMBOLS_DWARF_FILE_H
#define LP_BASE_SYMBOLS_DWARF_FILE_H
#include "base/alloc.h"
#include <elfutils/libdw.h>
#include <stdbool.h>

/* Those that lines and inlined frames need. */
typedef enum {
    LP_DEBUG_INFO,
    LP_DEBUG_ABBREV,
    LP_DEBUG_STR,
    LP_DEBUG_STR_OFFSETS,
    LP_DEBUG_LINE,
    LP_DEBUG_LINE_STR,
    LP_DEBUG_ADDR,
    LP_DEBUG_RANGES,
    LP_DEBUG_RNGLISTS,
    LP_DEBUG_ALTLINK,
    LP_DEBUG_CU_INDEX,
    LP_DEBUG_SECTION_COUNT
} lp_debug_section;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} lp_section_bytes;

/* Uncompressed. They point into the file, or into `owned`. Empty when zeroed. */
typedef struct {
    lp_section_bytes at[LP_DEBUG_SECTION_COUNT];
    void *owned[LP_DEBUG_SECTION_COUNT];
    bool is_damaged; /* One is there, but cannot be decompressed. */
} lp_debug_sections;

/* `suffix` ends each section's name: "" or ".dwo". `file` may be NULL. */
lp_debug_sections lp_debug_sections_of(Elf *file, const char *suffix);
void lp_debug_sections_free(lp_debug_sections *sections);

/* Closed when zeroed. */
typedef struct {
    Dwarf *dwarf; /* NULL when the sections hold none. */
    Elf *elf;
    void *image;
} lp_dwarf_file;

/* The sections must outlive it. */
lp_dwarf_file lp_dwarf_file_open(const lp_section_bytes sections[LP_DEBUG_SECTION_COUNT]);
void lp_dwarf_file_close(lp_dwarf_file *file);
#endif
