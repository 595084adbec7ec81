/* Forks wrong paths, and undoes them. */
#include "sim/isa/emulated/private.h"
#include <string.h>

void lp_emulated_keep(lp_emulated_engine *engine, uint64_t address, const void *bytes, size_t size)
{
    LP_RESERVE(engine->overwritten, engine->overwritten.count + 1);
    lp_overwritten *old = &engine->overwritten.items[engine->overwritten.count++];
    old->address = address;
    old->size = size;
    memcpy(old->bytes, bytes, size);
}

void lp_emulated_fork_path(lp_engine *interface)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    lp_emulated_settle(engine);
    LP_PUSH(engine->forks, (lp_emulated_fork){engine->state, engine->overwritten.count});
}

void lp_emulated_undo_paths(lp_engine *interface, uint32_t depth)
{
    lp_emulated_engine *engine = lp_emulated_engine_of(interface);
    if (depth >= engine->forks.count) return;
    const lp_emulated_fork *saved = &engine->forks.items[depth];
    lp_emulated_take_back(engine);
    while (engine->overwritten.count > saved->overwritten_count) {
        const lp_overwritten *old = &engine->overwritten.items[--engine->overwritten.count];
        memcpy(lp_guest_pointer(old->address), old->bytes, old->size);
    }
    engine->state = saved->state;
    engine->forks.count = depth;
}
