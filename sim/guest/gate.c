#include "sim/guest/gate.h"
#include "sim/guest/markers.h"

enum { STARTS = 1 << 0, ENTERS = 1 << 1, BORDERS = 1 << 2, BEGINS = 1 << 3, ENDS = 1 << 4 };

void lp_gate_free(lp_gate *gate)
{
    lp_map_free(&gate->stops);
    free(gate->inlined.items);
}

static void add_stop(lp_gate *gate, uint64_t pc, unsigned reason)
{
    *lp_map_at(&gate->stops, pc) |= reason;
}

static unsigned reasons_at(const lp_gate *gate, uint64_t pc)
{
    const uint64_t *reasons = lp_map_find(&gate->stops, pc);
    return reasons ? (unsigned)*reasons : 0;
}

static bool add_function(lp_gate *gate, lp_modules *modules, const lp_area *module,
                         const char *name, unsigned reason)
{
    if (!name) return false;
    lp_function_ranges ranges = {0};
    lp_modules_find_function(modules, name, module->start, module->end - module->start, &ranges);
    for (size_t i = 0; i < ranges.count; i++) {
        lp_function_range range = ranges.items[i];
        if (range.inlined && reason == ENTERS) {
            LP_PUSH(gate->inlined, range);
            add_stop(gate, range.begin, BORDERS);
            add_stop(gate, range.end, BORDERS);
        } else if (range.entry) {
            add_stop(gate, range.begin, reason);
        }
    }
    free(ranges.items);
    return ranges.count;
}

static bool add_markers(lp_gate *gate, const lp_area *module)
{
    if (gate->region->only || gate->region->markers == LP_MARKERS_OFF) return false;
    lp_marker_list markers = {0};
    lp_find_markers(module, &markers);
    for (size_t i = 0; i < markers.count; i++)
        add_stop(gate, markers.items[i].pc, markers.items[i].begins ? BEGINS : ENDS);
    free(markers.items);
    return markers.count;
}

bool lp_gate_search(lp_gate *gate, lp_modules *modules, const lp_area *module)
{
    size_t known_stops = gate->stops.count;
    gate->has_start |= add_function(gate, modules, module, gate->region->start_at, STARTS);
    gate->has_function |= add_function(gate, modules, module, gate->region->only, ENTERS);
    gate->has_markers |= add_markers(gate, module);
    return gate->stops.count != known_stops;
}

bool lp_gate_is_start(const lp_gate *gate, uint64_t pc)
{
    return reasons_at(gate, pc) & STARTS;
}

static bool is_inlined_code(const lp_gate *gate, uint64_t pc)
{
    for (size_t i = 0; i < gate->inlined.count; i++)
        if (pc >= gate->inlined.items[i].begin && pc < gate->inlined.items[i].end) return true;
    return false;
}

/* The stack tells of a return, an exception and a longjmp alike. Where calls do not push, a return
 * leaves it as it was at the entry. */
static bool is_in_call(const lp_gate_state *state, uint64_t pc, uint64_t stack)
{
    return stack < state->call_stack || (stack == state->call_stack && pc != state->return_address);
}

bool lp_gate_has_left_unseen_call(const lp_gate *gate, lp_engine *engine)
{
    const lp_gate_state *state = &gate->state;
    return state->call_stack && !state->call_was_measured &&
           !is_in_call(state, engine->get(engine, LP_ROLE_PC), engine->get(engine, LP_ROLE_STACK));
}

bool lp_gate_admits(lp_gate *gate, lp_engine *engine, bool after_call)
{
    lp_gate_state *state = &gate->state;
    uint64_t pc = engine->get(engine, LP_ROLE_PC), stack = engine->get(engine, LP_ROLE_STACK);
    if (is_in_call(state, pc, stack)) return true;
    unsigned reasons = reasons_at(gate, pc);
    if (!gate->region->only) {
        if (reasons & (BEGINS | ENDS)) state->open = reasons & BEGINS;
    } else if (reasons & ENTERS || (after_call && state->open && !state->call_stack)) {
        *state = (lp_gate_state){.open = true,
                                 .call_was_measured = after_call && state->open,
                                 .call_stack = stack,
                                 .return_address = engine->get(engine, LP_ROLE_RETURN_ADDRESS)};
    } else {
        *state = (lp_gate_state){.open = is_inlined_code(gate, pc)};
    }
    return state->open;
}
