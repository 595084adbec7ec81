/* sim/isa/x86/engine/engine.h: the engine that runs x86-64 guests on the host's own CPU. */
#ifndef LP_SIM_ISA_X86_ENGINE_ENGINE_H
#define LP_SIM_ISA_X86_ENGINE_ENGINE_H
#include "sim/isa/x86/engine/cache.h"

typedef struct {
    lp_x86_registers registers;
    size_t undo_count;
    bool stuck;
    bool has_avx512; /* If not, those registers were zero, and have not been copied. */
} lp_x86_fork;

enum { LP_X86_MAX_PIECE_ACCESSES = 4, LP_X86_FAULT_SIGNALS = 4 };

/* The flows of a `rep` string that has run, which are still to be given. */
typedef struct {
    uint64_t left;
    uint32_t id;
    uint64_t stride, addresses[LP_X86_MAX_PIECE_ACCESSES];
} lp_x86_pieces;

typedef struct {
    lp_engine interface;
    lp_x86_cache cache;
    uint64_t memory_version, code_version; /* As last seen. */

    lp_x86_vector_watch vector_watch;
    lp_x86_pieces pieces;
    uint32_t piece_ids[LP_RUN_MAX_FLOWS];

    LP_ARRAY(lp_x86_fork) forks;
    LP_ARRAY(lp_x86_old_word) undo;
    lp_address_ranges readable, writable;
    bool stuck; /* The wrong path cannot go on. */

    struct sigaction host_actions[LP_X86_FAULT_SIGNALS];
    stack_t host_signal_stack;
} lp_x86_engine;

extern const lp_isa lp_x86_isa;

/* execute.c */
lp_status lp_x86_run(lp_engine *interface, uint64_t limit, lp_stop *stop, lp_error *err);
lp_status lp_x86_trace(lp_engine *interface, uint64_t limit, uint64_t stack_limit, lp_trail *trail,
                       lp_stop *stop, lp_error *err);
lp_status lp_x86_step(lp_engine *interface, uint64_t limit, lp_run *run, lp_stop *stop,
                      lp_error *err);
void lp_x86_fork_path(lp_engine *interface);
void lp_x86_undo_paths(lp_engine *interface, uint32_t depth);

/* faults.c: turns a fault in translated code into a return from lp_x86_enter(). */
void lp_x86_catch_faults(lp_x86_engine *engine);
void lp_x86_release_faults(lp_x86_engine *engine);

/* frame.c */
bool lp_x86_enter_handler(lp_engine *interface, const lp_signal_frame *frame);
bool lp_x86_leave_handler(lp_engine *interface, uint64_t *saved_mask);

static inline lp_x86_engine *lp_x86_engine_of(lp_engine *interface)
{
    return (lp_x86_engine *)interface;
}

static inline lp_x86_registers *lp_x86_registers_of(lp_engine *interface)
{
    return &lp_x86_engine_of(interface)->cache.context->registers;
}
#endif
