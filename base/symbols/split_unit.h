/* base/symbols/split_unit.h: what -gsplit-dwarf leaves out of a program. That keeps a skeleton of
 * each compilation unit, with its lines and addresses. The rest, which has the inlined functions,
 * is in a .dwo file, or with the other units in the package PROGRAM.dwp. */
#ifndef LP_BASE_SYMBOLS_SPLIT_UNIT_H
#define LP_BASE_SYMBOLS_SPLIT_UNIT_H
#include "base/symbols/dwarf_file.h"

/* Closed when zeroed. */
typedef struct {
    Elf *file;
    lp_debug_sections sections;
} lp_dwo_file;

typedef struct {
    const char *path; /* Of the program. */
    const lp_debug_sections *sections;
    bool sought_package;
    lp_dwo_file package;
} lp_split_program;

typedef struct {
    lp_dwo_file own; /* Closed when the unit is in the package. */
    lp_dwarf_file dwarf;
    Dwarf_Die die;
} lp_split_unit;

/* The name of the unit's .dwo file, or NULL if it is no skeleton. */
const char *lp_split_name(Dwarf_Die *unit);
/* NULL when no file has the unit of this very build. */
lp_split_unit *lp_split_unit_open(lp_split_program *program, Dwarf_Die *skeleton);
void lp_split_unit_close(lp_split_unit *unit); /* Accepts NULL. */
void lp_dwo_file_close(lp_dwo_file *file);
#endif
