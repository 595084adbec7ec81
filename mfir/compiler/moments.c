/* The moments of a flow, and the quick way through the events that mark them. */
#include "mfir/compiler/state.h"
#include "mfir/schema/record.h"
#include "mfir/timed/stored.h"

static void note_dispatch(lp_compiler *compiler, lp_timed_flow *row, int64_t cycle)
{
    if (row->marks & LP_MARK_FUSED) return;
    if (cycle != compiler->dispatch_cycle) {
        if (cycle - 1 > compiler->dispatch_cycle || compiler->dispatched < compiler->domain->width)
            row->stall =
                compiler->stall.cycle < cycle ? compiler->stall.reason : compiler->earlier_stall;
        compiler->dispatch_cycle = cycle;
        compiler->dispatched = 0;
    }
    compiler->dispatched++;
}

static void note_victim(lp_compiler *compiler, lp_timed_flow *victim)
{
    victim->cause = compiler->redirector;
    if (compiler->clears) victim->marks |= LP_MARK_CLEARED;
    lp_open_flow *cause = lp_open_flow_at(compiler, compiler->redirector);
    if (cause) cause->squash.squashed++;
}

static inline void note_moment(lp_compiler *compiler, lp_moment moment, lp_timed_flow *row,
                               int64_t cycle)
{
    row->at[moment] = cycle;
    if (moment == LP_AT_DISPATCH) note_dispatch(compiler, row, cycle);
    if (moment == LP_AT_SQUASH) note_victim(compiler, row);
}

void lp_note_moment(lp_compiler *compiler, lp_moment moment, lp_timed_flow *row, int64_t cycle)
{
    note_moment(compiler, moment, row, cycle);
}

static bool add_field(lp_moment_plan *plan, uint8_t parameter, size_t column, uint64_t limit)
{
    plan->fields[plan->field_count++] = (struct lp_field_plan){parameter, (uint8_t)column, limit};
    return true;
}

static bool add_mask(lp_moment_plan *plan, uint8_t parameter, size_t column, uint64_t bits)
{
    plan->masks[plan->mask_count++] = (struct lp_field_plan){parameter, (uint8_t)column, bits};
    return true;
}

static bool name_once(int *named, uint8_t parameter)
{
    bool is_first = *named < 0;
    *named = parameter;
    return is_first;
}

/* False for a parameter that needs more than this. `words` is how many values it has names for. */
static bool plan_parameter(lp_moment_plan *plan, uint8_t parameter, int meaning, uint64_t words)
{
    if (meaning == LP_MEANS_class)
        return add_field(plan, parameter, LP_FLOW_FIELD(op_class),
                         LP_MIN(words, (uint64_t)LP_OP_CLASS_COUNT));
    if (meaning == LP_MEANS_level)
        return add_field(plan, parameter, LP_FLOW_FIELD(served),
                         LP_MIN(words, (uint64_t)LP_SERVED_COUNT));
    if (words != UINT64_MAX) return false;
    if (meaning < LP_AT_COUNT)
        return add_field(plan, parameter, LP_FLOW_FIELD(at) + (size_t)meaning, LP_MAX_CYCLE);
    switch (meaning) {
    case LP_MEANS_port: return add_field(plan, parameter, LP_FLOW_FIELD(port), MTRACE_NONE);
    case LP_MEANS_marks: return add_mask(plan, parameter, LP_FLOW_FIELD(marks), LP_STATED_MARKS);
    case LP_MEANS_holds:
        return add_mask(plan, parameter, LP_FLOW_FIELD(holds), (1 << LP_MAX_QUEUES) - 1);
    case LP_MEANS_instruction: return name_once(&plan->instruction, parameter);
    case LP_MEANS_address: return name_once(&plan->address, parameter);
    case LP_MEANS_producer: plan->producers[plan->producer_count++] = parameter; return true;
    default: return false;
    }
}

lp_moment_plan lp_plan_moment(const lp_compiler *compiler, const lp_event_plan *plan)
{
    const lp_moment_plan none = {.head = UINT64_MAX};
    const lp_domain_event *event = plan->declared;
    if ((int)event->role >= LP_AT_COUNT || plan->own_key < 0 || plan->shared_rule ||
        compiler->builder)
        return none;
    lp_moment_plan quick = {
        .head = lp_record_head((size_t)(plan - compiler->plans), event->parameter_count, 0),
        .moment = (lp_moment)event->role,
        .section = event->parameters[plan->own_key].flow,
        .starts = plan->starts,
        .frees = plan->frees,
        .instruction = -1,
        .address = -1};
    if (compiler->domain->flows.items[quick.section].kind != LP_KIND_INSTRUCTION) return none;
    for (size_t i = 0; i < plan->used_count; i++) {
        const int *numbers = plan->used[i].numbers;
        for (int word = 0; numbers && word < (int)plan->used[i].word_count; word++)
            if (numbers[word] != word) return none;
        if (!plan_parameter(&quick, plan->used[i].parameter, plan->used[i].meaning,
                            numbers ? plan->used[i].word_count : UINT64_MAX))
            return none;
    }
    return quick;
}

static inline void fill_row(const lp_compiler *compiler, const lp_moment_plan *plan,
                            const uint64_t *parameters, lp_open_flow *flow)
{
    lp_timed_flow *row = &flow->row;
    int64_t *cells = (int64_t *)row;
    for (const struct lp_field_plan *field = plan->fields; field < plan->fields + plan->field_count;
         field++) {
        uint64_t value = parameters[field->parameter];
        int64_t known = cells[field->column];
        cells[field->column] = value < field->limit ? (int64_t)value : known;
    }
    for (const struct lp_field_plan *mask = plan->masks; mask < plan->masks + plan->mask_count;
         mask++)
        if (parameters[mask->parameter] != MTRACE_NONE)
            cells[mask->column] |= (int64_t)(parameters[mask->parameter] & mask->limit);
    for (size_t i = 0; i < plan->producer_count; i++)
        if (parameters[plan->producers[i]])
            lp_add_producer(flow, (int64_t)parameters[plan->producers[i]]);
    if (plan->instruction >= 0 && parameters[plan->instruction] < compiler->code->count)
        row->instruction = (int64_t)parameters[plan->instruction];
    if (plan->address >= 0 && parameters[plan->address] != MTRACE_NONE && !lp_present(row->address))
        row->address = (int64_t)parameters[plan->address];
}

size_t lp_compile_moments(lp_compiler *compiler, const uint64_t *words, size_t count)
{
    const uint64_t *record = words, *end = words + count;
    for (size_t size; record < end; record += size) {
        size = LP_RECORD_PARAMETERS + lp_record_parameters(record);
        if (lp_record_event(record) >= compiler->domain->events.count ||
            size > (size_t)(end - record))
            break;
        const lp_moment_plan *plan = &compiler->moment_plans[lp_record_event(record)];
        if (record[LP_RECORD_HEAD] != plan->head || record[LP_RECORD_CYCLE] >= LP_MAX_CYCLE) break;
        int64_t id = (int64_t)record[LP_RECORD_FLOW], cycle = (int64_t)record[LP_RECORD_CYCLE];
        lp_open_flow *flow = id == compiler->next && !lp_window_is_full(compiler)
                                 ? lp_open_next_flow(compiler, cycle)
                                 : lp_open_flow_at(compiler, id);
        if (!flow) break;
        fill_row(compiler, plan, record + LP_RECORD_PARAMETERS, flow);
        if (plan->starts) {
            flow->section = plan->section;
            flow->row.kind =
                flow->row.marks & LP_MARK_MICRO_OP ? LP_KIND_MICRO_OP : LP_KIND_INSTRUCTION;
        }
        note_moment(compiler, plan->moment, &flow->row, cycle);
        if (plan->frees && plan->section == flow->section) lp_end_flow(compiler, &flow->row, cycle);
    }
    return (size_t)(record - words);
}
