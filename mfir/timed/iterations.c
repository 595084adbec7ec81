#include "mfir/timed/iterations.h"
#include "base/alloc.h"
#include "mfir/schema/timed.h"
#include <string.h>

/* Past this many open loops the outer half is forgotten, and starts again from 0. */
enum { MAX_OPEN_LOOPS = 256 };

typedef struct {
    uint64_t header;
    int64_t call_depth, iteration;
} open_loop;

typedef struct {
    int64_t call_depth;
    size_t count;
    open_loop loops[MAX_OPEN_LOOPS]; /* Outermost first. */
} nest;

typedef struct {
    const uint64_t *loops;
    uint32_t loop_count;
    int8_t call_step;
    bool known, is_header;
} site;

struct lp_iterations {
    const lp_code *code;
    LP_ARRAY(site) sites; /* By instruction. */
    bool on_wrong_path;
    nest correct, wrong;
};

lp_iterations *lp_iterations_new(const lp_code *code)
{
    lp_iterations *iterations = LP_NEW(lp_iterations);
    iterations->code = code;
    return iterations;
}

void lp_iterations_free(lp_iterations *iterations)
{
    if (!iterations) return;
    free(iterations->sites.items);
    free(iterations);
}

static const site *site_of(lp_iterations *iterations, uint32_t id)
{
    LP_RESERVE(iterations->sites, (size_t)id + 1);
    site *found = &iterations->sites.items[id];
    if (found->known) return found;
    const lp_instruction *instruction = lp_code_at(iterations->code, id);
    const lp_place *place = lp_code_place(iterations->code, id);
    *found = (site){.loops = place->loops,
                    .loop_count = LP_MIN(place->loop_count, MAX_OPEN_LOOPS / 4u),
                    .call_step = (int8_t)(lp_branch_is_call(instruction->branch) -
                                          (instruction->branch == LP_BRANCH_RETURN)),
                    .known = true,
                    .is_header = place->loop_count && place->loops[0] == instruction->pc &&
                                 !(instruction->flags & LP_INSTRUCTION_CONTINUATION)};
    return found;
}

/* Closes the loops that control has left and opens those that it has entered. Returns whether the
 * innermost was open already. */
static bool move_into(nest *open, const site *at)
{
    while (open->count && open->loops[open->count - 1].call_depth > open->call_depth) open->count--;
    size_t first = open->count, kept = 0;
    while (first && open->loops[first - 1].call_depth == open->call_depth) first--;
    while (kept < at->loop_count && first + kept < open->count &&
           open->loops[first + kept].header == at->loops[at->loop_count - 1 - kept])
        kept++;
    open->count = first + kept;
    if (first + at->loop_count > MAX_OPEN_LOOPS) {
        open->count -= MAX_OPEN_LOOPS / 2;
        memmove(open->loops, open->loops + MAX_OPEN_LOOPS / 2, open->count * sizeof(open_loop));
    }
    for (size_t i = kept; i < at->loop_count; i++)
        open->loops[open->count++] =
            (open_loop){at->loops[at->loop_count - 1 - i], open->call_depth, 0};
    return kept == at->loop_count;
}

int64_t lp_iterations_step(lp_iterations *iterations, uint32_t instruction, bool wrong_path)
{
    if (wrong_path && !iterations->on_wrong_path)
        memcpy(&iterations->wrong, &iterations->correct,
               offsetof(nest, loops) + iterations->correct.count * sizeof(open_loop));
    iterations->on_wrong_path = wrong_path;
    nest *open = wrong_path ? &iterations->wrong : &iterations->correct;
    const site *at = site_of(iterations, instruction);
    const open_loop *top = open->count ? &open->loops[open->count - 1] : NULL;
    bool was_open = (top && at->loop_count && top->header == at->loops[0] &&
                     top->call_depth == open->call_depth) ||
                    move_into(open, at);
    open->call_depth += at->call_step;
    if (!at->loop_count) return LP_ABSENT;
    return open->loops[open->count - 1].iteration += was_open && at->is_header;
}
