/* sim/isa/locator.h: the ELF files that a guest has mapped, from which come the place of each
 * instruction and the addresses of a named function. Files are read only when first asked about.
 * Any thread may call any function. */
#ifndef LP_SIM_ISA_LOCATOR_H
#define LP_SIM_ISA_LOCATOR_H
#include "base/names.h"
#include "mfir/software/open_calls.h"
#include "sim/isa/tail_calls.h"

typedef struct lp_modules lp_modules;

lp_modules *lp_modules_new(void);
void lp_modules_free(lp_modules *modules); /* Accepts NULL. */

/* Reports an executable mapping of a file, in the terms of mmap(). It replaces whatever it
 * overlaps. A file that is not ELF, or that cannot be read, gives places with no function. Returns
 * the mapping's number. */
uint32_t lp_modules_map(lp_modules *modules, const char *path, uint64_t address, uint64_t length,
                        uint64_t file_offset);
/* For a code table of several processes: says which mapping an instruction of it came from, or -1
 * for none; or that it is that of another. */
void lp_modules_pin(lp_modules *modules, const lp_instruction *instruction, int64_t mapped);
void lp_modules_pin_like(lp_modules *modules, const lp_instruction *instruction,
                         const lp_instruction *pinned);

/* Names the perf map of the code that no file holds. Only the first call counts. */
void lp_modules_use_perf_map(lp_modules *modules, const char *path);

/* These three read no lines, and know only of ELF files. What they give lasts as long as the
 * modules, and the caller frees the rules. The last is lp_find_tail_calls(). */
lp_function_at lp_modules_function_at(lp_modules *modules, uint64_t pc);
struct Dwarf_Frame_s *lp_modules_unwind_rules(lp_modules *modules, uint64_t pc);
lp_tail_calls lp_modules_tail_calls(lp_modules *modules, uint64_t entry, const char *name);

/* For lp_code_set_locator(). It holds a reference of its own, so the two may be freed in either
 * order. */
lp_locator lp_modules_locator(lp_modules *modules);

typedef struct {
    uint64_t begin, end;
    bool entry; /* The function starts at `begin`. False for a cold part, for example. */
    bool inlined;
} lp_function_range;
typedef LP_ARRAY(lp_function_range) lp_function_ranges;

/* Appends the code of every function of this name in the mappings that overlap the range; 0 and
 * UINT64_MAX search them all. A name is mangled or demangled, with or without its parameters, or a
 * glob. It also covers clones (`f.constprop.0`), inlined copies and the choices of an IFUNC. */
void lp_modules_find_function(lp_modules *modules, const char *name, uint64_t address,
                              uint64_t length, lp_function_ranges *ranges);

/* Adds a sentence for each file whose debug information was needed so far, and could not be read.
 */
void lp_modules_add_warnings(lp_modules *modules, lp_names *warnings);

/* Writes "FUNCTION (FILE:LINE) in MODULE", or as much of it as is known, for a message. */
void lp_modules_describe(lp_modules *modules, uint64_t pc, char *text, size_t size);
#endif
