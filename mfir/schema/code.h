/* mfir/schema/code.h: the static instructions of one execution, and where each is in the source.
 * One thread adds. Entries never move, so any thread may read those that a batch handed to it
 * names. Places may be asked for from any thread. The table also has the call stacks that flows
 * name, which only the thread that adds may read until the source has ended. */
#ifndef LP_MFIR_SCHEMA_CODE_H
#define LP_MFIR_SCHEMA_CODE_H
#include "base/names.h"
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
    uint64_t file_address; /* Its address in the module, as objdump gives it; 0 when unknown. */
} lp_place;

/* The calls that are open around a flow. The first two stacks have none: around one lie callers
 * that the input does not show, and around the other nothing. */
enum { LP_UNKNOWN_CALLERS, LP_NO_CALLERS, LP_FIRST_STACK };
enum { LP_MAX_STACKS = 1 << 20, LP_MAX_CALL_DEPTH = 1024 };
enum { LP_LOST_CALLS = LP_MAX_STATIC_INSTRUCTIONS }; /* Stands for calls that found no room. */

typedef struct {
    uint32_t outer; /* The stack from which the last call was made. Its number is lower. */
    uint32_t call;  /* The caller's instruction, or LP_LOST_CALLS. */
    uint32_t depth;
} lp_stack;

/* Finds places on demand, since reading DWARF for every instruction would be slow. What `locate`
 * puts in *place need last only until its next call. */
typedef struct {
    void (*locate)(void *context, const lp_instruction *instruction, lp_place *place);
    void (*release)(void *context);
    void *context;
    void (*add_warnings)(void *context, lp_names *warnings); /* May be NULL. */
} lp_locator;

typedef struct lp_code_private lp_code_private;
typedef struct {
    lp_instruction *pages[LP_MAX_STATIC_INSTRUCTIONS / LP_CODE_PAGE];
    _Atomic uint32_t count;
    LP_ARRAY(lp_stack) stacks; /* From LP_FIRST_STACK on. */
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

/* Returns its number. The caller keeps to LP_MAX_STACKS and LP_MAX_CALL_DEPTH. */
uint32_t lp_code_add_stack(lp_code *code, uint32_t outer, uint32_t call);

static inline uint32_t lp_code_stack_count(const lp_code *code)
{
    return LP_FIRST_STACK + (uint32_t)code->stacks.count;
}

static inline const lp_stack *lp_code_stack(const lp_code *code, uint32_t number)
{
    return &code->stacks.items[number - LP_FIRST_STACK];
}

void lp_code_set_locator(lp_code *code, lp_locator locator);               /* Takes ownership. */
void lp_code_set_place(lp_code *code, uint32_t id, const lp_place *place); /* Copies it. */
/* Never NULL; lasts as long as the table. Equal strings in places are the same pointer. An
 * empty place is sought again each time, since generated code may be named after it has run. */
const lp_place *lp_code_place(const lp_code *code, uint32_t id);
bool lp_code_has_late_names(const lp_code *code); /* Whether that has happened. */

static inline bool lp_place_is_empty(const lp_place *place)
{
    return !place->module && !place->frame_count && !place->function_pc && !place->loop_count;
}

/* Adds a sentence for each file whose debug information was needed so far, and could not be read.
 */
void lp_code_add_warnings(const lp_code *code, lp_names *warnings);

/* The real function's name, or NULL. */
static inline const char *lp_place_function(const lp_place *place)
{
    return place->frame_count ? place->frames[place->frame_count - 1].function : NULL;
}
#endif
