/* sim/isa/emulated/private.h: what the parts of the emulated engine share. */
#ifndef LP_SIM_ISA_EMULATED_PRIVATE_H
#define LP_SIM_ISA_EMULATED_PRIVATE_H
#include "sim/isa/emulated/engine.h"
#include "sim/isa/emulated/link.h"

/* A turn of the runner costs as much as hundreds of instructions, so it runs ahead of the steps.
 * What it has done beyond them is taken back when anyone needs the true state. */
typedef struct {
    lp_runner_request request;
    lp_cpu_state start;
    uint32_t count, given; /* Instructions in the exchange's trace, and those that steps gave. */
    uint32_t branches;     /* How far to run ahead on the correct path. */
} lp_run_ahead;

typedef struct {
    uint64_t address, size;
    uint8_t bytes[LP_CPU_MAX_ACCESS_BYTES];
} lp_overwritten;

typedef struct {
    lp_cpu_state state;
    size_t overwritten_count;
} lp_emulated_fork;

enum { LP_RECENT_INSTRUCTIONS = 1 << 14 };

typedef struct {
    uint64_t pc;
    uint32_t word, id;
    bool is_valid; /* It is known to be among `valid_words`. */
    lp_outline outline;
} lp_known_instruction;

typedef struct {
    lp_cpu_engine base;
    const lp_emulated_abi *abi;
    lp_link link;
    lp_cpu_state state; /* At the end of the run-ahead. */
    lp_run_ahead ahead;
    lp_status status; /* A failure that the next run or step reports. */
    lp_error error;

    LP_ARRAY(lp_emulated_fork) forks;
    LP_ARRAY(lp_overwritten) overwritten;
    lp_address_range executable,
        accessible[2];      /* The last areas that the interpreter ran in, read and wrote. */
    uint64_t areas_version; /* Of the memory that those are in. */

    lp_map ids;         /* From a PC to its word, above its id. */
    lp_map valid_words; /* Those that the runner has executed. */
    lp_known_instruction recent[LP_RECENT_INSTRUCTIONS];
    uint32_t instructions[LP_RUN_MAX_FLOWS];
    uint64_t addresses[LP_RUN_MAX_ACCESSES], values[LP_RUN_MAX_ACCESSES];
} lp_emulated_engine;

static inline lp_emulated_engine *lp_emulated_engine_of(lp_engine *interface)
{
    return (lp_emulated_engine *)interface;
}

/* After the last step. */
static inline uint64_t lp_emulated_pc(const lp_emulated_engine *engine)
{
    const lp_run_ahead *ahead = &engine->ahead;
    return ahead->given < ahead->count ? engine->link.turns.exchange->trace[ahead->given].pc
                                       : engine->state.pc;
}

/* Where the instruction at this PC is, if it has been seen lately. */
static inline lp_known_instruction *lp_emulated_recent(lp_emulated_engine *engine, uint64_t pc)
{
    return &engine->recent[pc / 2 % LP_RECENT_INSTRUCTIONS];
}

/* execute.c */
lp_status lp_emulated_run(lp_engine *interface, uint64_t limit, lp_stop *stop, lp_error *err);
lp_status lp_emulated_step(lp_engine *interface, uint64_t limit, lp_run *run, lp_stop *stop,
                           lp_error *err);
/* Makes the registers and memory those after the last step. */
lp_cpu_state *lp_emulated_settle(lp_emulated_engine *engine);
/* Undoes all the stores of the run-ahead, and drops it. */
void lp_emulated_take_back(lp_emulated_engine *engine);

/* flows.c */
/* `word` is what ran at the PC, which may since have changed; or 0 for what is there. */
void lp_emulated_decode(const lp_emulated_engine *engine, uint64_t pc, uint32_t word,
                        lp_decoded *decoded);
lp_known_instruction *lp_emulated_learn(lp_emulated_engine *engine, uint64_t pc, uint32_t word);
/* Adds the flow of an instruction that has just run. False when that ends the run. */
bool lp_emulated_give(lp_emulated_engine *engine, const lp_known_instruction *known,
                      uint64_t address, const uint8_t *contents, lp_run *run);

/* interpret.c */
/* Begins a run. False if it has not ended, but has reached an instruction for the runner. */
bool lp_emulated_interpret(lp_emulated_engine *engine, uint64_t limit, lp_run *run);

/* wrong_path.c */
void lp_emulated_fork_path(lp_engine *interface);
void lp_emulated_undo_paths(lp_engine *interface, uint32_t depth);
/* Notes the bytes to put back when the wrong path is undone. */
void lp_emulated_keep(lp_emulated_engine *engine, uint64_t address, const void *bytes, size_t size);
#endif
