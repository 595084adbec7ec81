/* mfir/import/text/listing.h: from the steps that a text trace lists, in fetch order, to flows.
 * Micro-ops are gathered into instructions. A branch's outcome comes from the next committed PC,
 * and the squashed steps before that are its wrong path, so steps are held until it is known. */
#ifndef LP_MFIR_IMPORT_TEXT_LISTING_H
#define LP_MFIR_IMPORT_TEXT_LISTING_H
#include "base/text.h"
#include "mfir/import/assembly/assembly.h"
#include "mfir/import/importer.h"

#define LP_UNKNOWN_DIALECT \
    "no dependences: registers are read only from the disassembly of RISC-V, AArch64 and gem5's " \
    "x86 micro-ops; branches are found from jumps of the PC"

typedef enum { LP_STEP_COMMITTED, LP_STEP_SQUASHED, LP_STEP_UNFINISHED } lp_step_fate;

/* An instruction, or one micro-op of it. */
typedef struct {
    uint64_t pc; /* 0 when unknown. */
    uint64_t address, value;
    uint64_t function_pc;
    uint64_t elapsed_cycles; /* In a timed trace: from its start to the last commit so far. */
    const char *function;    /* NULL when unknown. It must outlive the listing. */
    const char *heading;     /* The same, for the text of the whole instruction. */
    uint32_t operation;      /* From lp_listing_read() or lp_listing_define(). */
    uint32_t micro_pc;
    uint16_t access_cycles, fetch_cycles;
    uint8_t fate; /* lp_step_fate */
    bool mispredicted;

    /* The listing fills these in. */
    bool starts_flow, starts_instruction;
    uint8_t branch; /* lp_branch_kind; in the last step of a flow, as are `taken` and the above. */
    bool taken;
    uint32_t instruction;
} lp_step;

/* What became of the squashed steps after a committed flow. */
typedef enum { LP_NO_REDIRECT, LP_REDIRECT_AT_DECODE, LP_REDIRECT_AT_EXECUTE } lp_redirect;

typedef struct {
    lp_operation operation;
    char *text;
    unsigned uop_count;
} lp_listed_operation;

/* Zero it, and call lp_listing_start(). */
typedef struct {
    lp_importer *importer;
    const lp_dialect *dialect;
    bool lengths_are_sure; /* The text tells compressed instructions from the others. */
    /* If not NULL, this sees each step once it is filled in: at most one committed flow, and then
     * those that were not committed. */
    void (*observe)(void *context, const lp_step *steps, size_t count, lp_redirect redirect);
    void *context;

    LP_ARRAY(lp_listed_operation) operations;
    lp_map operation_numbers;
    LP_ARRAY(lp_step) held;
    size_t flow_start;  /* In `held`, of the flow that is being gathered. */
    unsigned flow_uops; /* Of that flow. */
    uint64_t committed_pc;
    LP_ARRAY(uint64_t) elapsed_cycles; /* For the batch. */
    lp_map shortest_steps;             /* By PC of a branch: how far its nearest successor lies. */
} lp_listing;

/* Sets the facts that follow from the dialect, which may be NULL. */
void lp_listing_start(lp_listing *listing, lp_importer *importer, const lp_dialect *dialect);
void lp_listing_free(lp_listing *listing);

/* The number of the operation with this key, if it has been defined. */
static inline bool lp_listing_knows(const lp_listing *listing, uint64_t key, uint32_t *number)
{
    const uint64_t *found = lp_map_find(&listing->operation_numbers, key);
    if (found) *number = (uint32_t)*found;
    return found;
}

uint32_t lp_listing_define(lp_listing *listing, uint64_t key, const lp_operation *operation,
                           const char *text);
/* Both of the above, by the disassembly alone. */
uint32_t lp_listing_read(lp_listing *listing, const char *text);

lp_status lp_listing_add(lp_listing *listing, const lp_step *step, lp_error *err);
/* Forgets the micro-ops of the flow that is being gathered, which is about to be run again. */
void lp_listing_retract(lp_listing *listing);
/* Gives out what is held, and finishes the importer. */
lp_status lp_listing_finish(lp_listing *listing, lp_error *err);
#endif
