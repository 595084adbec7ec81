/* base/symbols/unwind.h: one step of DWARF unwinding, for any instruction set.
 * libdw finds the rules for an address. They are applied here, so that they can be kept: libdwfl
 * would find them again for every frame of every stack. */
#ifndef LP_BASE_SYMBOLS_UNWIND_H
#define LP_BASE_SYMBOLS_UNWIND_H
#include <elfutils/libdw.h>
#include <stdbool.h>

enum { LP_MAX_UNWOUND_REGISTERS = 33 };

typedef struct {
    uint64_t pc, registers[LP_MAX_UNWOUND_REGISTERS]; /* In DWARF's numbering. */
    unsigned register_count, stack_pointer;
    bool (*read)(const void *memory, uint64_t address, uint64_t *word);
    const void *memory;
} lp_unwinding;

typedef enum {
    LP_UNWOUND_CALL,   /* The new PC is a return address. */
    LP_UNWOUND_SIGNAL, /* It is that of an interrupted instruction. */
    LP_UNWOUND_ALL,    /* The frame has no caller. */
    LP_UNWOUND_LOST
} lp_unwound;

/* Turns a frame's registers into its caller's. */
lp_unwound lp_unwind_frame(Dwarf_Frame *rules, lp_unwinding *frame);
#endif
