#include "sim/isa/emulated/cpu.h"
#include <string.h>

void lp_reserve(lp_cpu_state *state, const void *memory, unsigned bytes)
{
    state->reservation = (lp_reservation){.address = (uintptr_t)memory, .bytes = bytes};
    memcpy(state->reservation.contents, memory, bytes);
}

bool lp_store_if_reserved(lp_cpu_state *state, void *memory, const void *data, unsigned bytes)
{
    const lp_reservation *held = &state->reservation;
    bool holds = held->address == (uintptr_t)memory && held->bytes == bytes &&
                 memcmp(held->contents, memory, bytes) == 0;
    if (holds) memcpy(memory, data, bytes);
    state->reservation = (lp_reservation){0};
    return holds;
}
