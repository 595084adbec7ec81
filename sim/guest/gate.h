/* sim/guest/gate.h: the places in the code where measuring starts and stops: the entry of
 * --start-at's function, and either the calls of --only's function or the region markers. */
#ifndef LP_SIM_GUEST_GATE_H
#define LP_SIM_GUEST_GATE_H
#include "sim/guest/engine.h"
#include "sim/isa/locator.h"

/* Where the measured thread stands. It holds no pointer. */
typedef struct {
    bool open;
    bool call_was_measured;
    uint64_t call_stack, return_address; /* Of the call that holds it open; 0 if none does. */
} lp_gate_state;

/* Set the region and zero the rest. */
typedef struct {
    const lp_region *region;
    lp_map stops; /* By PC: why the engine must stop there. */
    lp_function_ranges inlined;
    bool has_start, has_function, has_markers; /* In the code mapped so far. */
    lp_gate_state state;
} lp_gate;

void lp_gate_free(lp_gate *gate);

/* Looks through newly mapped code, which `modules` already knows. True if it added a stop. */
bool lp_gate_search(lp_gate *gate, lp_modules *modules, const lp_area *module);

bool lp_gate_is_start(const lp_gate *gate, uint64_t pc);
/* Whether the next instruction of the engine's thread is inside. While it is, ask after each run,
 * and say if that ended with a call. */
bool lp_gate_admits(lp_gate *gate, lp_engine *engine, bool after_call);
/* True when the last run has ended a function whose call instruction was outside. */
bool lp_gate_has_left_unseen_call(const lp_gate *gate, lp_engine *engine);

/* False when everything after the start is measured. */
static inline bool lp_gate_can_close(const lp_gate *gate)
{
    return gate->region->only || gate->has_markers || gate->region->markers == LP_MARKERS_ON;
}
#endif
