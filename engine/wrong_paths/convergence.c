#include "engine/wrong_paths/convergence.h"

enum { LONGEST_DETOUR = 64 }; /* Instructions, of both paths together. */

typedef struct {
    bool differs[LP_REG_COUNT]; /* Between the paths. LP_NO_REG never does. */
} registers;

static void write_results(registers *state, const lp_uop *uop, bool differs)
{
    for (unsigned i = 0; i < LP_MAX_DESTS; i++) state->differs[uop->dests[i]] = differs;
    state->differs[LP_NO_REG] = false;
}

static void run_on_one_path(registers *state, lp_path_steps *path, size_t count)
{
    for (; count; count--, path->steps++, path->count--)
        for (unsigned i = 0; i < path->steps->instruction->uop_count; i++)
            write_results(state, &path->steps->instruction->uops[i], true);
}

static void run_on_both_paths(registers *state, lp_path_steps *wrong, lp_path_steps *correct)
{
    const lp_instruction *instruction = wrong->steps->instruction;
    for (unsigned i = 0, access = 0; i < instruction->uop_count; i++) {
        const lp_uop *uop = &instruction->uops[i];
        bool differs = false;
        for (unsigned j = 0; j < LP_MAX_SOURCES; j++) differs |= state->differs[uop->sources[j]];
        if (lp_uop_accesses_memory(uop)) {
            uint64_t *address = &wrong->addresses[wrong->steps->access + access];
            const uint64_t other = correct->addresses[correct->steps->access + access++];
            if (!*address && !differs) *address = other;
            differs = *address != other;
        }
        write_results(state, uop, differs);
    }
    wrong->steps++, wrong->count--;
    correct->steps++, correct->count--;
}

static bool are_alike(const lp_instruction *a, const lp_instruction *b)
{
    return a->pc == b->pc && a->access_count == b->access_count;
}

/* The paths rejoin where they leave out the fewest instructions between them. */
static bool rejoin(registers *state, lp_path_steps *wrong, lp_path_steps *correct)
{
    for (size_t detour = 0; detour <= LONGEST_DETOUR; detour++)
        for (size_t own = 0; own <= detour && own < wrong->count; own++) {
            const size_t other = detour - own;
            if (other >= correct->count ||
                !are_alike(wrong->steps[own].instruction, correct->steps[other].instruction))
                continue;
            run_on_one_path(state, wrong, own);
            run_on_one_path(state, correct, other);
            return true;
        }
    return false;
}

void lp_borrow_addresses(lp_path_steps wrong, lp_path_steps correct)
{
    registers state = {{false}};
    while (rejoin(&state, &wrong, &correct)) run_on_both_paths(&state, &wrong, &correct);
}
