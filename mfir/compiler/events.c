/* What each record does to the open flows, by the roles that the domain gives it. */
#include "base/hash.h"
#include "base/text.h"
#include "mfir/compiler/state.h"
#include "mfir/schema/record.h"
#include "mfir/timed/stored.h"
#include <inttypes.h>

/* The parameters that matter to the event rather than to its flow. */
typedef struct {
    int64_t cycle, since, until;
    int64_t reason; /* Of a stall or a squash. */
    uint64_t address, cache;
    bool wrong_path;
} occasion;

static void plan_rules(lp_event_plan *plan)
{
    const lp_domain_event *event = plan->declared;
    plan->own_key = -1;
    for (size_t i = 0; i < event->rule_count; i++) {
        const lp_rule *rule = &event->rules[i];
        if (rule->action >= LP_RULE_ALLOC_SHARED) {
            plan->shared_rule = rule;
            continue;
        }
        if (plan->own_key < 0) plan->own_key = rule->parameter;
        if (rule->parameter != plan->own_key) continue;
        plan->starts |= rule->action == LP_RULE_ALLOC;
        plan->frees |= rule->action == LP_RULE_FREE;
    }
}

static void plan_parameters(lp_compiler *compiler, lp_event_plan *plan)
{
    for (size_t i = 0; i < plan->declared->parameter_count; i++) {
        const lp_domain_parameter *parameter = &plan->declared->parameters[i];
        if (parameter->meaning == LP_MEANS_NOTHING) continue;
        /* What is no flow has no link to one. */
        if (plan->declared->role == LP_ROLE_WARMUP && parameter->flow >= 0) continue;
        compiler->states_holds |= parameter->meaning == LP_MEANS_holds;
        size_t at = plan->used_count++;
        plan->used[at].parameter = (uint8_t)i;
        plan->used[at].meaning = (uint8_t)parameter->meaning;
        if (parameter->values < 0 || parameter->meaning == LP_MEANS_cache) continue;
        const lp_ini_list *words = &compiler->domain->values.items[parameter->values].words;
        plan->used[at].word_count = (uint32_t)words->count;
        plan->used[at].numbers = LP_NEW_ARRAY(int, words->count + 1);
        for (size_t j = 0; j < words->count; j++)
            plan->used[at].numbers[j] = lp_meaning_number(parameter->meaning, words->items[j]);
    }
}

static bool has_meaning(const lp_event_plan *plan, int meaning)
{
    for (size_t i = 0; i < plan->used_count; i++)
        if (plan->used[i].meaning == meaning) return true;
    return false;
}

static int64_t declare_event(lp_compiler *compiler, const lp_event_plan *plan)
{
    lp_text names = {0};
    for (size_t i = 0; i < plan->declared->parameter_count; i++) {
        const lp_domain_parameter *parameter = &plan->declared->parameters[i];
        if ((int)i == plan->own_key) continue;
        lp_text_printf(&names, "%s%s", names.length ? "," : "", parameter->name);
        if (parameter->values < 0) continue;
        const lp_ini_list *words = &compiler->domain->values.items[parameter->values].words;
        for (size_t j = 0; j < words->count; j++)
            lp_text_printf(&names, "%c%s", j ? '|' : '=', words->items[j]);
    }
    int64_t name = lp_timed_declare_event(compiler->timed, plan->declared->name, names.bytes);
    lp_text_free(&names);
    return name;
}

void lp_plan_events(lp_compiler *compiler)
{
    const char *moment_names[LP_AT_COUNT] = {0};
    compiler->plans = LP_NEW_ARRAY(lp_event_plan, compiler->domain->events.count);
    compiler->moment_plans = LP_NEW_ARRAY(lp_moment_plan, compiler->domain->events.count);
    for (size_t i = 0; i < compiler->domain->events.count; i++) {
        lp_event_plan *plan = &compiler->plans[i];
        plan->declared = &compiler->domain->events.items[i];
        plan_rules(plan);
        plan_parameters(compiler, plan);
        plan->adds_access = (int)plan->declared->role == LP_ROLE_DETAIL &&
                            has_meaning(plan, LP_MEANS_class) &&
                            has_meaning(plan, LP_MEANS_address);
        int role = (int)plan->declared->role;
        if (role < LP_AT_COUNT && !moment_names[role]) moment_names[role] = plan->declared->name;
        compiler->states_commits |= role == LP_AT_COMMIT;
        bool is_in_row = role < LP_AT_COUNT || role == LP_ROLE_DETAIL || role == LP_ROLE_WARMUP;
        plan->name = is_in_row ? LP_ABSENT : declare_event(compiler, plan);
        compiler->moment_plans[i] = lp_plan_moment(compiler, plan);
    }
    for (int moment = 0; moment < LP_AT_COUNT; moment++)
        lp_timed_name_moment(compiler->timed, (lp_moment)moment,
                             moment_names[moment] ? moment_names[moment] : lp_moment_words[moment]);
}

void lp_free_event_plans(lp_compiler *compiler)
{
    for (size_t i = 0; compiler->plans && i < compiler->domain->events.count; i++)
        for (size_t j = 0; j < compiler->plans[i].used_count; j++)
            free(compiler->plans[i].used[j].numbers);
    free(compiler->plans);
    free(compiler->moment_plans);
}

static int64_t below(uint64_t value, uint64_t limit)
{
    return value < limit ? (int64_t)value : LP_ABSENT;
}

static void add_register(lp_compiler *compiler, lp_register_set *set, uint64_t number)
{
    const lp_reg reg = lp_flows_builder_register(compiler->builder, number);
    set->words[reg / 64] |= UINT64_C(1) << reg % 64;
}

static void describe(lp_compiler *compiler, lp_described *described, int meaning, uint64_t value)
{
    switch (meaning) {
    case LP_MEANS_pc: described->pc = value; break;
    case LP_MEANS_target: described->target = value; break;
    case LP_MEANS_length: described->length = value <= LP_MAX_INSTRUCTION_BYTES ? value : 0; break;
    case LP_MEANS_branch: described->branch = value < LP_BRANCH_KIND_COUNT ? value : 0; break;
    case LP_MEANS_size: described->access_bytes = (uint8_t)LP_MIN(value, UINT8_MAX); break;
    case LP_MEANS_source: add_register(compiler, &described->sources, value); break;
    case LP_MEANS_dest: add_register(compiler, &described->dests, value); break;
    default: break;
    }
}

static void await(lp_compiler *compiler, lp_open_flow *flow, int64_t awaited, int64_t cycle)
{
    const lp_open_flow *request = lp_open_flow_at(compiler, awaited);
    if (!request) return;
    lp_await_request(compiler, &(lp_timed_edge){flow->row.id, awaited, LP_LINK_MERGE, cycle,
                                                request->row.start, LP_ABSENT});
}

static inline void set_field(lp_compiler *compiler, lp_open_flow *flow, int meaning, uint64_t value,
                             int64_t cycle)
{
    lp_timed_flow *row = &flow->row;
    if (meaning < LP_AT_COUNT) {
        row->at[meaning] = below(value, LP_MAX_CYCLE);
        return;
    }
    switch (meaning) {
    case LP_MEANS_instruction:
        if (!compiler->builder) row->instruction = below(value, compiler->code->count);
        break;
    case LP_MEANS_class: row->op_class = below(value, LP_OP_CLASS_COUNT); break;
    case LP_MEANS_marks: row->marks |= (int64_t)(value & LP_STATED_MARKS); break;
    case LP_MEANS_micro_op: row->marks |= value ? LP_MARK_MICRO_OP : 0; break;
    case LP_MEANS_taken: row->marks |= value ? LP_MARK_TAKEN : 0; break;
    case LP_MEANS_mispredicted: row->marks |= value ? LP_MARK_MISPREDICTED : 0; break;
    case LP_MEANS_holds: row->holds = (int64_t)(value & ((1 << LP_MAX_QUEUES) - 1)); break;
    case LP_MEANS_port: row->port = (int64_t)value; break;
    case LP_MEANS_address:
        if (!lp_present(row->address)) row->address = (int64_t)value;
        break;
    case LP_MEANS_level: row->served = below(value, LP_SERVED_COUNT); break;
    case LP_MEANS_purpose: lp_request_of(flow, cycle)->purpose = below(value, LP_FOR_COUNT); break;
    case LP_MEANS_parent: row->parent = value ? below(value, (uint64_t)row->id) : LP_ABSENT; break;
    case LP_MEANS_producer: lp_add_producer(flow, (int64_t)value); break;
    case LP_MEANS_awaited: await(compiler, flow, (int64_t)value, cycle); break;
    default:
        if (compiler->builder) describe(compiler, &flow->described, meaning, value);
        break;
    }
}

static void note_occasion(occasion *now, int meaning, uint64_t value)
{
    switch (meaning) {
    case LP_MEANS_since: now->since = below(value, LP_MAX_CYCLE); break;
    case LP_MEANS_until: now->until = below(value, LP_MAX_CYCLE); break;
    case LP_MEANS_stall: now->reason = below(value, LP_STALL_COUNT); break;
    case LP_MEANS_reason: now->reason = below(value, LP_SQUASH_REASON_COUNT); break;
    case LP_MEANS_address: now->address = value; break;
    case LP_MEANS_cache: now->cache = value; break;
    case LP_MEANS_wrong_path: now->wrong_path = value; break;
    default: break;
    }
}

static void apply_parameters(lp_compiler *compiler, const lp_event_plan *plan,
                             const uint64_t *parameters, lp_open_flow *flow, occasion *now)
{
    for (size_t i = 0; i < plan->used_count; i++) {
        uint64_t value = parameters[plan->used[i].parameter];
        int meaning = plan->used[i].meaning;
        if (plan->used[i].numbers)
            value = value < plan->used[i].word_count ? (uint64_t)plan->used[i].numbers[value]
                                                     : MTRACE_NONE;
        if (value == MTRACE_NONE) continue;
        if (meaning >= LP_MEANS_address && meaning <= LP_MEANS_until)
            note_occasion(now, meaning, value);
        if (flow) set_field(compiler, flow, meaning, value, now->cycle);
    }
}

/* The flow keeps what it was, and the event's access becomes a further one. */
static void add_access(lp_compiler *compiler, const lp_event_plan *plan, const uint64_t *parameters,
                       lp_open_flow *flow, occasion *now)
{
    lp_timed_flow *row = &flow->row;
    lp_described *described = &flow->described;
    const int64_t own_class = row->op_class, own_address = row->address;
    const uint8_t own_bytes = described->access_bytes;
    row->op_class = row->address = LP_ABSENT;
    described->access_bytes = 0;
    apply_parameters(compiler, plan, parameters, flow, now);
    const lp_described_access access = {row->address, (uint8_t)row->op_class,
                                        described->access_bytes};
    const bool is_access =
        lp_present(row->address) && (row->op_class == LP_OP_LOAD || row->op_class == LP_OP_STORE);
    const bool is_own = (!lp_present(own_class) || own_class == row->op_class) &&
                        (!lp_present(own_address) || own_address == row->address);
    const bool is_further = is_access && !is_own;
    if (is_further || !lp_present(row->op_class)) row->op_class = own_class;
    if (is_further || lp_present(own_address)) row->address = own_address;
    if (is_further || !described->access_bytes) described->access_bytes = own_bytes;
    if (is_further && described->further_access_count == LP_MOST_ACCESSES - 1)
        lp_flows_builder_warn(compiler->builder,
                              "some flows have more than 16 accesses, and the rest are left out");
    else if (is_further)
        lp_rare_parts_of(flow)->accesses[described->further_access_count++] = access;
}

static void start_flow(lp_compiler *compiler, const lp_event_plan *plan, lp_open_flow *flow)
{
    lp_timed_flow *row = &flow->row;
    flow->section = plan->declared->parameters[plan->own_key].flow;
    row->kind = compiler->domain->flows.items[flow->section].kind;
    if (row->kind == LP_KIND_INSTRUCTION && row->marks & LP_MARK_MICRO_OP)
        row->kind = LP_KIND_MICRO_OP;
    if (row->kind != LP_KIND_REQUEST) return;
    int64_t purpose = lp_request_of(flow, row->start)->purpose;
    lp_open_flow *parent = lp_open_flow_at(compiler, row->parent);
    if (parent && purpose <= LP_FOR_FETCH && !lp_present(parent->row.request))
        parent->row.request = row->id;
}

static void note_stall(lp_compiler *compiler, const occasion *now)
{
    lp_timed_stall stall = {now->cycle, lp_present(now->reason) ? now->reason : LP_STALL_BACKEND};
    if (stall.reason == compiler->stall.reason || stall.cycle < compiler->stall.cycle) return;
    if (stall.cycle > compiler->stall.cycle) compiler->earlier_stall = compiler->stall.reason;
    compiler->stall = stall;
    lp_timed_add_stall(compiler->timed, &stall);
}

static void note_redirect(lp_compiler *compiler, lp_open_flow *flow, const occasion *now)
{
    int64_t reason = lp_present(now->reason) ? now->reason : LP_SQUASH_BRANCH;
    if (flow->has_squash) {
        flow->squash.instruction = flow->row.instruction;
        lp_timed_add_squash(compiler->timed, &flow->squash);
    }
    flow->has_squash = true;
    flow->squash = (lp_timed_squash){.flow = flow->row.id,
                                     .cycle = now->cycle,
                                     .reason = reason,
                                     .ras_pushes = compiler->ras_pushes,
                                     .ras_pops = compiler->ras_pops};
    compiler->ras_pushes = compiler->ras_pops = 0;
    compiler->redirector = flow->row.id;
    if (reason <= LP_SQUASH_RETURN_STACK) flow->row.marks |= LP_MARK_MISPREDICTED;
    if (reason == LP_SQUASH_RETURN_STACK) flow->row.marks |= LP_MARK_RETURN_STACK;
}

static void apply_flow_role(lp_compiler *compiler, int role, lp_open_flow *flow,
                            const occasion *now)
{
    if (role < LP_AT_COUNT) lp_note_moment(compiler, (lp_moment)role, &flow->row, now->cycle);
    switch (role) {
    case LP_ROLE_REDIRECT: note_redirect(compiler, flow, now); break;
    case LP_ROLE_DRAM_QUEUE: lp_request_of(flow, now->cycle)->dram_queue = now->cycle; break;
    case LP_ROLE_DRAM_SERVICE: lp_request_of(flow, now->cycle)->dram_service = now->cycle; break;
    case LP_ROLE_DRAM_RETURN: lp_request_of(flow, now->cycle)->dram_return = now->cycle; break;
    default: break;
    }
}

static void apply_machine_role(lp_compiler *compiler, int role, int64_t flow, const occasion *now)
{
    uint64_t line = now->address ^ lp_mix(now->cache);
    switch (role) {
    case LP_ROLE_BEGIN: compiler->first_cycle = now->cycle; break;
    case LP_ROLE_END: compiler->end_cycle = now->cycle; break;
    case LP_ROLE_REDIRECT:
        if (!lp_open_flow_at(compiler, flow)) compiler->redirector = LP_ABSENT;
        compiler->clears = now->reason > LP_SQUASH_RETURN_STACK;
        break;
    case LP_ROLE_STALL: note_stall(compiler, now); break;
    case LP_ROLE_RAS_PUSH: compiler->ras_pushes += now->wrong_path; break;
    case LP_ROLE_RAS_POP: compiler->ras_pops += now->wrong_path; break;
    case LP_ROLE_EVICT: lp_note_eviction(compiler, line, flow, now->cycle); break;
    case LP_ROLE_MISS: lp_note_miss(compiler, line, flow, now->cycle); break;
    default: break;
    }
}

static void store_event(lp_compiler *compiler, const lp_event_plan *plan,
                        const uint64_t *parameters, int64_t flow, int64_t cycle)
{
    lp_timed_event event = {flow, cycle, plan->name, {LP_ABSENT, LP_ABSENT, LP_ABSENT, LP_ABSENT}};
    for (size_t i = 0, at = 0; i < plan->declared->parameter_count && at < LP_EVENT_VALUES; i++) {
        if ((int)i == plan->own_key) continue;
        uint64_t none = plan->declared->parameters[i].flow >= 0 ? 0 : MTRACE_NONE;
        event.values[at++] = parameters[i] == none ? LP_ABSENT : (int64_t)parameters[i];
    }
    lp_timed_add_event(compiler->timed, &event);
}

static int64_t apply_shared_rule(lp_compiler *compiler, const lp_event_plan *plan,
                                 const uint64_t *record, int64_t flow, const occasion *now)
{
    int key = plan->shared_rule->parameter;
    lp_resource_use use = {.flow = flow,
                           .cycle = now->cycle,
                           .resource = plan->declared->parameters[key].resource,
                           .entry = (int64_t)record[LP_RECORD_PARAMETERS + key],
                           .resource_id = (int64_t)lp_record_resource_id(record),
                           .since = now->since,
                           .until = now->until};
    return use.resource_id ? lp_use_resource(compiler, plan->shared_rule->action, &use) : flow;
}

static lp_status validate(const lp_compiler *compiler, const uint64_t *record, lp_error *err)
{
    size_t number = lp_record_event(record);
    uint64_t cycle = record[LP_RECORD_CYCLE];
    if (number >= compiler->domain->events.count)
        return lp_fail(err, LP_BAD_INPUT, "cycle %" PRIu64 ": event %zu is not in the domain",
                       cycle, number);
    const lp_domain_event *event = &compiler->domain->events.items[number];
    if (lp_record_parameters(record) != event->parameter_count ||
        record[LP_RECORD_FLOW] > INT64_MAX)
        return lp_fail(err, LP_BAD_INPUT, "cycle %" PRIu64 ": event %s does not match the domain",
                       cycle, event->name);
    if (cycle >= LP_MAX_CYCLE)
        return lp_fail(err, LP_BAD_INPUT,
                       "event %s is at cycle %" PRIu64 "; give cycles below 2^48, and not ticks",
                       event->name, cycle);
    return LP_OK;
}

static lp_status warm_up(lp_compiler *compiler, const lp_event_plan *plan,
                         const uint64_t *parameters, occasion *now, lp_error *err)
{
    lp_open_flow flow = {0};
    lp_timed_flow_clear(&flow.row);
    apply_parameters(compiler, plan, parameters, &flow, now);
    return lp_add_warmup(compiler, &flow, now->cycle, err);
}

lp_status lp_compile_event(lp_compiler *compiler, const uint64_t *record, lp_error *err)
{
    lp_status status = validate(compiler, record, err);
    if (status != LP_OK) return status;
    const lp_event_plan *plan = &compiler->plans[lp_record_event(record)];
    const uint64_t *parameters = record + LP_RECORD_PARAMETERS;
    int role = (int)plan->declared->role;
    occasion now = {(int64_t)record[LP_RECORD_CYCLE], LP_ABSENT, LP_ABSENT, LP_ABSENT, 0, 0, false};
    if (role == LP_ROLE_WARMUP) return warm_up(compiler, plan, parameters, &now, err);
    int64_t id = record[LP_RECORD_FLOW] ? (int64_t)record[LP_RECORD_FLOW] : LP_ABSENT;
    if (id >= compiler->next &&
        (status = lp_open_flows_through(compiler, id, now.cycle, err)) != LP_OK)
        return status;

    lp_open_flow *flow = lp_open_flow_at(compiler, id);
    (flow && plan->adds_access && compiler->builder ? add_access : apply_parameters)(
        compiler, plan, parameters, flow, &now);
    if (flow) {
        if (plan->starts) start_flow(compiler, plan, flow);
        apply_flow_role(compiler, role, flow, &now);
        /* Freeing a key that was only linked to the flow does not end it. */
        if (plan->frees && plan->declared->parameters[plan->own_key].flow == flow->section)
            lp_end_flow(compiler, &flow->row, now.cycle);
    }
    if (plan->shared_rule) id = apply_shared_rule(compiler, plan, record, id, &now);
    if (lp_present(plan->name)) {
        apply_machine_role(compiler, role, id, &now);
        store_event(compiler, plan, parameters, id, now.cycle);
    }
    return LP_OK;
}
