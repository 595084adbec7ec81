/* tracer/host/frame_rules.h: one step of DWARF unwinding, over a sample's copy of the stack.
 * libdw finds the rules for an address. They are applied here, so that they can be kept: libdwfl
 * would find them again for every frame of every sample. */
#ifndef LP_TRACER_HOST_FRAME_RULES_H
#define LP_TRACER_HOST_FRAME_RULES_H
#include "tracer/host/events.h"
#include <elfutils/libdw.h>

typedef enum {
    LP_UNWOUND_CALL,   /* The new PC is a return address. */
    LP_UNWOUND_SIGNAL, /* It is that of an interrupted instruction. */
    LP_UNWOUND_ALL,    /* The frame has no caller. */
    LP_UNWOUND_LOST
} lp_unwound;

/* Turns a frame's registers into its caller's. */
lp_unwound lp_unwind_frame(Dwarf_Frame *rules, const lp_host_sample *sample,
                           uint64_t registers[LP_HOST_REGISTERS]);
#endif
