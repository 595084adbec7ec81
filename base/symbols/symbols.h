/* base/symbols/symbols.h: the functions, source lines and inlined frames of one ELF file.
 * Addresses are the file's own, before any load bias. Debug information is read when first needed,
 * from the file or from a separate one on this machine, and never from the network.
 * One thread uses a file at a time. Strings last until it is closed. */
#ifndef LP_BASE_SYMBOLS_SYMBOLS_H
#define LP_BASE_SYMBOLS_SYMBOLS_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lp_elf lp_elf;

typedef struct {
    uint64_t begin, end;
    const char *symbol; /* As the file spells it; NULL where only the unwind table knows it. */
    bool chooser;       /* An IFUNC: it returns the function that really runs. */
} lp_elf_function;

typedef struct {
    const char *function; /* Demangled. */
    const char *file;     /* NULL when unknown. */
    uint32_t line;        /* 0 when unknown. */
} lp_elf_frame;

lp_elf *lp_elf_open(const char *path); /* NULL unless it is an ELF file that can be read. */
void lp_elf_close(lp_elf *elf);        /* Accepts NULL. */

struct Elf *lp_elf_handle(const lp_elf *elf); /* libelf's, which lasts until it is closed. */
uint16_t lp_elf_machine(const lp_elf *elf);
/* The address that an executable mapping of this file offset gives to its first byte. */
bool lp_elf_address_of_offset(const lp_elf *elf, uint64_t file_offset, uint64_t *address);
/* The nth executable segment, in the terms of mmap(). False past the last. */
bool lp_elf_code_segment(const lp_elf *elf, size_t index, uint64_t *address, uint64_t *length,
                         uint64_t *file_offset);
/* The file's contents from an address to the end of its segment, or NULL. */
const uint8_t *lp_elf_bytes(const lp_elf *elf, uint64_t address, size_t *size);

/* In ascending order. Aliases are all there, the best known name last. */
const lp_elf_function *lp_elf_functions(lp_elf *elf, size_t *count);
const lp_elf_function *lp_elf_function_at(lp_elf *elf, uint64_t address); /* Or NULL. */
/* Demangled, without a clone's suffix. With no symbol it is made up, as in `gzip+0x3f20`. */
const char *lp_elf_function_name(lp_elf *elf, const lp_elf_function *function);

/* Innermost inlined frame first, the real function last; none outside any function. The array
 * lasts until the next call. */
const lp_elf_frame *lp_elf_frames(lp_elf *elf, uint64_t address, size_t *count);

/* The rules for base/symbols/unwind.h at an address, or NULL. The caller frees them, and uses them
 * only while the file is open. */
struct Dwarf_Frame_s *lp_elf_unwind_rules(lp_elf *elf, uint64_t address);

/* A sentence on debug information that was needed so far, and could not be read; or NULL. */
const char *lp_elf_debug_problem(const lp_elf *elf);

/* Visits each address range of each inlined copy of any function. */
typedef void lp_elf_inline_visitor(void *context, const char *function, uint64_t begin,
                                   uint64_t end);
void lp_elf_visit_inlined(lp_elf *elf, lp_elf_inline_visitor *visit, void *context);

/* A C++ or Rust symbol as the source has it, less any clone's suffix. The caller frees it. */
char *lp_demangle(const char *symbol);
#endif
