#include "sim/guest/gate.h"
#include "sim/guest/markers.h"
#include <string.h>

enum {
    STARTS = 1 << 0,
    ENTERS = 1 << 1,
    BORDERS = 1 << 2,
    BEGINS = 1 << 3,
    ENDS = 1 << 4,
    RESUMES = 1 << 5
};
/* A call that a longjmp has left stays parked for ever, so the oldest give way. */
enum { MAX_PARKED_CALLS = 1 << 14, MAX_STORED_FRAMES = 1 << 24 };

static void forget_call(lp_gate_call *call)
{
    free(call->shadow.frames.items);
    *call = (lp_gate_call){0};
}

static void forget_calls(lp_gate *gate)
{
    while (gate->running.count) forget_call(&gate->running.items[--gate->running.count]);
    while (gate->parked.count) forget_call(&gate->parked.items[--gate->parked.count]);
}

void lp_gate_free(lp_gate *gate)
{
    forget_calls(gate);
    free(gate->running.items);
    free(gate->parked.items);
    free(gate->threads.items);
    lp_map_free(&gate->stops);
    free(gate->inlined.items);
}

static void add_stop(lp_gate *gate, uint64_t pc, unsigned reason)
{
    uint64_t *reasons = lp_map_at(&gate->stops, pc);
    gate->has_new_stops |= !*reasons;
    *reasons |= reason;
}

static unsigned reasons_at(const lp_gate *gate, uint64_t pc)
{
    const uint64_t *reasons = lp_map_find(&gate->stops, pc);
    return reasons ? (unsigned)*reasons : 0;
}

static bool add_function(lp_gate *gate, const lp_function_ranges *ranges, unsigned reason)
{
    for (size_t i = 0; i < ranges->count; i++) {
        lp_function_range range = ranges->items[i];
        if (range.inlined && reason == ENTERS) {
            LP_PUSH(gate->inlined, range);
            add_stop(gate, range.begin, BORDERS);
            add_stop(gate, range.end, BORDERS);
        } else if (range.entry) {
            add_stop(gate, range.begin, reason);
        }
    }
    return ranges->count;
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

void lp_gate_search(lp_gate *gate, lp_named_functions *known, lp_modules *modules,
                    const lp_area *module)
{
    const char *start_at = gate->region->start_at, *only = gate->region->only;
    if (start_at)
        gate->has_start |=
            add_function(gate, lp_find_function_in(known, modules, module, start_at), STARTS);
    if (only && add_function(gate, lp_find_function_in(known, modules, module, only), ENTERS)) {
        gate->has_function = true;
        bool is_go = lp_find_function_in(known, modules, module, "runtime.mcall*")->count;
        gate->roams |= is_go;
    }
    gate->has_markers |= add_markers(gate, module);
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

static uint64_t value_in(const lp_linux *kernel, lp_abi_role role)
{
    return kernel->engine->get(kernel->engine, role);
}

static void cover_threads(lp_gate *gate, const lp_linux *kernel)
{
    size_t count = LP_MAX(gate->threads.count, kernel->threads.count);
    LP_RESERVE(gate->threads, count);
    LP_RESERVE(gate->running, count);
    gate->threads.count = gate->running.count = count;
}

/* The positions in a log of version 2 were counted as if there were no other. */
static bool is_own_stack(const lp_linux *kernel, uint64_t stack)
{
    uint64_t top = lp_current_thread(kernel)->stack_top;
    const lp_area *area = lp_memory_area(&kernel->memory, top - 1);
    return kernel->log.is_version_2 || (area && stack >= area->start && stack <= top) ||
           (top > LP_HIGH_END - kernel->task.stack_bytes && top - stack < kernel->task.stack_bytes);
}

/* The stack tells of a return, an exception and a longjmp alike. Where calls do not push, a return
 * leaves it as it was at the entry. What the thread runs on other stacks meanwhile, such as a
 * signal handler or a coroutine, is the work of the call. */
static bool is_in_call(const lp_gate_state *state, const lp_linux *kernel)
{
    if (!state->call_stack) return false;
    uint64_t stack = value_in(kernel, LP_ABI_STACK);
    bool is_back = value_in(kernel, LP_ABI_PC) == state->return_address;
    if (stack < state->call_stack && !is_back) return true;
    if (!is_own_stack(kernel, stack)) return !is_back;
    return stack < state->call_stack || (stack == state->call_stack && !is_back);
}

static void park(lp_gate *gate, lp_gate_call *call)
{
    if (gate->parked.count == MAX_PARKED_CALLS) {
        forget_call(gate->parked.items);
        memmove(gate->parked.items, gate->parked.items + 1, --gate->parked.count * sizeof *call);
    }
    LP_PUSH(gate->parked, *call);
    *call = (lp_gate_call){0};
}

/* A call that seems to run on another thread has only left that one in the scheduler. */
static bool resume_call(lp_gate *gate, const lp_linux *kernel, bool moved)
{
    lp_gate_call *own = &gate->running.items[kernel->task.current];
    for (size_t i = 0; i < gate->running.count; i++) {
        if (!lp_shadow_resume(&gate->running.items[i].shadow, kernel, moved)) continue;
        *own = gate->running.items[i];
        gate->running.items[i] = (lp_gate_call){0};
        gate->threads.items[i].open = false;
        return true;
    }
    for (size_t i = gate->parked.count; i-- > 0;) {
        lp_gate_call *call = &gate->parked.items[i];
        if (!lp_shadow_resume(&call->shadow, kernel, moved)) continue;
        *own = *call;
        memmove(call, call + 1, (--gate->parked.count - i) * sizeof *call);
        gate->parked.items[gate->parked.count] = (lp_gate_call){0};
        return true;
    }
    return false;
}

/* Whether the current thread is in a call that is not on its own stack. */
static bool runs_call(lp_gate *gate, const lp_linux *kernel)
{
    cover_threads(gate, kernel);
    if (gate->running.items[kernel->task.current].shadow.frames.count) return true;
    return reasons_at(gate, value_in(kernel, LP_ABI_PC)) & RESUMES &&
           (resume_call(gate, kernel, false) || resume_call(gate, kernel, true));
}

bool lp_gate_follows_thread(lp_gate *gate, const lp_linux *kernel)
{
    if (gate->region->thread || !gate->region->only || kernel->log.is_version_2) return false;
    return gate->roams = gate->roams || runs_call(gate, kernel);
}

static void begin_call(lp_gate *gate, const lp_linux *kernel, bool was_measured)
{
    lp_gate_state *state = &gate->threads.items[kernel->task.current];
    uint64_t stack = value_in(kernel, LP_ABI_STACK);
    /* Go takes its threads' stacks from the same heap as its goroutines'. */
    if (kernel->log.is_version_2 || (!gate->roams && is_own_stack(kernel, stack))) {
        state->call_was_measured = was_measured;
        state->call_stack = stack;
        state->return_address = value_in(kernel, LP_ABI_RETURN_ADDRESS);
    } else {
        gate->running.items[kernel->task.current] =
            (lp_gate_call){lp_shadow_begin(kernel), was_measured};
    }
}

static bool is_inside(lp_gate *gate, const lp_linux *kernel, lp_gate_state *state)
{
    if (is_in_call(state, kernel)) return true;
    if (runs_call(gate, kernel)) {
        lp_shadow_notice_handler(&gate->running.items[kernel->task.current].shadow, kernel);
        return true;
    }
    uint64_t pc = value_in(kernel, LP_ABI_PC);
    unsigned reasons = reasons_at(gate, pc);
    if (!gate->region->only) return reasons & (BEGINS | ENDS) ? reasons & BEGINS : state->open;
    bool is_called_from_inside = state->after_call && state->open;
    bool begins = reasons & ENTERS || (is_called_from_inside && !state->call_stack);
    state->call_stack = 0;
    if (begins) begin_call(gate, kernel, is_called_from_inside);
    return begins || is_inlined_code(gate, pc);
}

bool lp_gate_admits(lp_gate *gate, const lp_linux *kernel)
{
    cover_threads(gate, kernel);
    lp_gate_state *state = &gate->threads.items[kernel->task.current];
    state->open = is_inside(gate, kernel, state);
    state->after_call = false;
    state->has_been_open |= state->open;
    return state->open;
}

bool lp_gate_take_run(lp_gate *gate, const lp_linux *kernel, const lp_run *run)
{
    uint32_t thread = kernel->task.current;
    if (thread >= gate->threads.count) return false; /* Markers have only just been loaded. */
    lp_gate_state *state = &gate->threads.items[thread];
    lp_gate_call *call = &gate->running.items[thread];
    lp_branch_kind last =
        run->count ? lp_code_at(kernel->host.code, run->instructions[run->count - 1])->branch
                   : LP_NOT_A_BRANCH;
    state->after_call = lp_branch_is_call(last);
    if (!call->shadow.frames.count)
        return last == LP_BRANCH_RETURN && state->call_stack && !state->call_was_measured &&
               !is_in_call(state, kernel);
    uint64_t resumes_at;
    lp_call_fate fate = lp_shadow_follow(&call->shadow, kernel, run, &resumes_at);
    if (resumes_at) add_stop(gate, resumes_at, RESUMES);
    if (fate == LP_CALL_IS_PARKED) park(gate, call);
    if (fate != LP_CALL_HAS_ENDED) return false;
    bool was_measured = call->was_measured;
    forget_call(call);
    return last == LP_BRANCH_RETURN && !was_measured;
}

bool lp_gate_needs_no_runs(const lp_gate *gate, const lp_linux *kernel, uint64_t *stack_limit)
{
    if (!gate->region->only) return true;
    uint64_t call_stack = gate->threads.items[kernel->task.current].call_stack;
    if (call_stack) *stack_limit = call_stack;
    return call_stack && !gate->running.items[kernel->task.current].shadow.frames.count;
}

static void transfer_calls(lp_gate *gate, lp_snapshot *snapshot, lp_gate_call *calls, size_t count)
{
    for (lp_gate_call *call = calls; call < calls + count; call++) {
        lp_shadow_stack *shadow = &call->shadow;
        LP_SNAPSHOT_ARRAY(snapshot, shadow->frames, MAX_STORED_FRAMES);
        if (!shadow->frames.count) continue;
        LP_SNAPSHOT_VALUE(snapshot, shadow->state);
        LP_SNAPSHOT_VALUE(snapshot, call->was_measured);
        for (size_t i = 0; i < shadow->frames.count && snapshot->input; i++)
            if (shadow->frames.items[i].left_at)
                add_stop(gate, shadow->frames.items[i].return_address, RESUMES);
    }
}

void lp_gate_transfer(lp_gate *gate, lp_snapshot *snapshot, const lp_linux *kernel,
                      uint32_t measured_thread, bool after_call)
{
    if (snapshot->status != LP_OK) return;
    if (snapshot->input) {
        forget_calls(gate);
        gate->threads.count = 0;
    }
    cover_threads(gate, kernel);
    if (kernel->log.is_version_2) {
        if (!lp_snapshot_require(snapshot, measured_thread < gate->threads.count)) return;
        lp_gate_state *state = &gate->threads.items[measured_thread];
        LP_SNAPSHOT_VALUE(snapshot, *state);
        state->after_call = after_call;
        state->has_been_open = false;
        return;
    }
    lp_snapshot_bytes(snapshot, gate->threads.items, gate->threads.count * sizeof(lp_gate_state));
    uint32_t counts[] = {gate->roams, (uint32_t)gate->parked.count};
    LP_SNAPSHOT_VALUE(snapshot, counts);
    if (!lp_snapshot_require(snapshot, counts[1] <= MAX_PARKED_CALLS)) return;
    gate->roams = counts[0];
    LP_RESERVE(gate->parked, counts[1] + 1);
    gate->parked.count = counts[1];
    transfer_calls(gate, snapshot, gate->running.items, gate->running.count);
    transfer_calls(gate, snapshot, gate->parked.items, gate->parked.count);
}
