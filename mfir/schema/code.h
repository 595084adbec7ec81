/* mfir/schema/code.h: the static instructions of one execution, and where each is in the source.
 * One thread adds. Entries never move, so any thread may read those that a batch handed to it
 * names. Places may be asked for from any thread. */
#ifndef LP_MFIR_SCHEMA_CODE_H
#define LP_MFIR_SCHEMA_CODE_H
#include "mfir/schema/instruction.h"
#include <stddef.h>

enum { LP_CODE_PAGE = 4096, LP_MAX_STATIC_INSTRUCTIONS = 1 << 24 };

typedef struct {
    const char *function; /* Demangled. */
    const char *file;     /* NULL when unknown. */
    uint32_t line;        /* 0 when unknown. */
} lp_frame;

typedef struct {
    const char *module;     /* The ELF file's path; NULL when unknown. */
    const lp_frame *frames; /* Innermost inlined frame first, the real function last. */
    uint32_t frame_count;   /* 0 when there is no symbol. */
    uint64_t function_pc;   /* Entry of the real function; 0 when unknown. */
    const uint64_t *loops;  /* Header PCs of the enclosing natural loops, innermost first. */
    uint32_t loop_count;
} lp_place;

/* Finds places on demand, since reading DWARF for every instruction would be slow. What `locate`
 * puts in *place need last only until its next call. */
typedef struct {
    void (*locate)(void *context, const lp_instruction *instruction, lp_place *place);
    void (*release)(void *context);
    void *context;
} lp_locator;

typedef struct lp_code_private lp_code_private;
typedef struct {
    lp_instruction *pages[LP_MAX_STATIC_INSTRUCTIONS / LP_CODE_PAGE];
    _Atomic uint32_t count;
    lp_code_private *private_part;
} lp_code;

lp_code *lp_code_new(void);
void lp_code_free(lp_code *code); /* Accepts NULL. */

/* Copies the instruction, with its micro-ops and text, and returns its id. Ids count from 0. The
 * caller checks `count` against LP_MAX_STATIC_INSTRUCTIONS. */
uint32_t lp_code_add(lp_code *code, const lp_instruction *instruction);

static inline const lp_instruction *lp_code_at(const lp_code *code, uint32_t id)
{
    return &code->pages[id / LP_CODE_PAGE][id % LP_CODE_PAGE];
}

void lp_code_set_locator(lp_code *code, lp_locator locator);               /* Takes ownership. */
void lp_code_set_place(lp_code *code, uint32_t id, const lp_place *place); /* Copies it. */
/* Never NULL; lasts as long as the table. Equal strings in places are the same pointer. */
const lp_place *lp_code_place(const lp_code *code, uint32_t id);

/* The real function's name, or NULL. */
static inline const char *lp_place_function(const lp_place *place)
{
    return place->frame_count ? place->frames[place->frame_count - 1].function : NULL;
}
#endif
