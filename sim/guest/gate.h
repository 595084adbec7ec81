/* sim/guest/gate.h: the places in the code where measuring starts and stops: the entry of
 * --start-at's function, and either the calls of --only's function or the region markers. */
#ifndef LP_SIM_GUEST_GATE_H
#define LP_SIM_GUEST_GATE_H
#include "sim/guest/shadow_stack.h"
#include "sim/guest/snapshot.h"
#include "sim/isa/locator.h"

/* Where a thread stands. It holds no pointer, and a checkpoint of version 1 has this layout. */
typedef struct {
    bool open;
    bool call_was_measured;
    bool after_call; /* Its last run ended with one. */
    bool has_been_open;
    /* Of a call on the thread's own stack that holds it open; 0 if none does. */
    uint64_t call_stack, return_address;
} lp_gate_state;

/* A call on any other stack. */
typedef struct {
    lp_shadow_stack shadow; /* With no frames where there is no call. */
    uint32_t was_measured;
} lp_gate_call;

/* Set the region and zero the rest. */
typedef struct {
    const lp_region *region;
    lp_map stops;       /* By PC: why the engine must stop there. */
    bool has_new_stops; /* The engine must forget its code, and the caller clear this. */
    lp_function_ranges inlined;
    bool has_start, has_function, has_markers; /* In the code mapped so far. */
    /* The function's calls are not tied to a thread, as in Go, so those of every thread count. */
    bool roams;
    LP_ARRAY(lp_gate_state) threads;
    LP_ARRAY(lp_gate_call) running, parked; /* The first by thread. */
} lp_gate;

void lp_gate_free(lp_gate *gate);

/* Looks through newly mapped code, which `modules` already knows. */
void lp_gate_search(lp_gate *gate, lp_named_functions *known, lp_modules *modules,
                    const lp_area *module);

bool lp_gate_is_start(const lp_gate *gate, uint64_t pc);
/* For a thread other than the measured one: whether to ask if it is inside all the same. */
bool lp_gate_follows_thread(lp_gate *gate, const lp_linux *kernel);
/* Whether the next instruction of the current thread is inside. While it is, give each run to the
 * next function, and ask again. */
bool lp_gate_admits(lp_gate *gate, const lp_linux *kernel);
/* True when the run has returned from a function whose call instruction was outside. */
bool lp_gate_take_run(lp_gate *gate, const lp_linux *kernel, const lp_run *run);
/* For a thread that is inside: whether it is enough to ask again at a stop, and where an indirect
 * branch finds the stack pointer above *stack_limit, which this may lower. */
bool lp_gate_needs_no_runs(const lp_gate *gate, const lp_linux *kernel, uint64_t *stack_limit);

/* For a checkpoint. The last two are what one of version 1 keeps in its lp_roi_state. */
void lp_gate_transfer(lp_gate *gate, lp_snapshot *snapshot, const lp_linux *kernel,
                      uint32_t measured_thread, bool after_call);

/* False when everything after the start is measured. */
static inline bool lp_gate_can_close(const lp_gate *gate)
{
    return gate->region->only || gate->has_markers || gate->region->markers == LP_MARKERS_ON;
}
#endif
