/* The window of open flows, and the writing of each once it has ended. */
#include "mfir/compiler/state.h"
#include "mfir/timed/stored.h"
#include <inttypes.h>
#include <string.h>

/* A flow that outlives this many younger ones is written as still open. */
enum { MAX_WINDOW_SIZE = 1 << 17 };
/* The most flows that a lossy trace may have lost in a row, and for each one that it has kept. */
enum { MAX_LOST_FLOWS = 1 << 26, MAX_LOST_FOR_EACH = 1 << 16 };

static void double_window(lp_compiler *compiler)
{
    size_t size = compiler->window_size * 2;
    lp_open_flow *window = LP_NEW_ARRAY(lp_open_flow, size);
    for (int64_t id = compiler->oldest; id < compiler->next; id++)
        window[(size_t)id & (size - 1)] = *lp_open_flow_at(compiler, id);
    free(compiler->window);
    compiler->window = window;
    compiler->window_size = size;
}

static lp_status make_room(lp_compiler *compiler, lp_error *err)
{
    bool can_grow = compiler->window_size < MAX_WINDOW_SIZE;
    lp_status status = lp_write_ended_flows(compiler, compiler->oldest + !can_grow, err);
    if (status == LP_OK && lp_window_is_full(compiler)) double_window(compiler);
    return status;
}

/* Each lost flow costs a row, so believe in no more than the time since could have held, nor in so
 * many that a small file would take long. */
static int64_t believable_gap(const lp_compiler *compiler, int64_t cycle)
{
    const int64_t elapsed = LP_MAX(cycle - compiler->opened_cycle, 0);
    const int64_t kept = compiler->next - compiler->lost_flows;
    const int64_t most =
        LP_MIN(elapsed * LP_MAX_WIDTH, kept * MAX_LOST_FOR_EACH - compiler->lost_flows);
    return LP_MIN(MAX_WINDOW_SIZE + most, MAX_LOST_FLOWS);
}

lp_status lp_open_flows_through(lp_compiler *compiler, int64_t id, int64_t cycle, lp_error *err)
{
    if (id - compiler->next > believable_gap(compiler, cycle))
        return lp_fail(err, LP_BAD_INPUT,
                       "flow %" PRId64 " follows flow %" PRId64 ": too many are missing", id,
                       compiler->next - 1);
    compiler->opened_cycle = cycle;
    compiler->lost_flows += LP_MAX(id - compiler->next, 0);
    while (compiler->next <= id) {
        lp_status status;
        if (lp_window_is_full(compiler) && (status = make_room(compiler, err)) != LP_OK)
            return status;
        lp_open_next_flow(compiler, cycle);
    }
    return LP_OK;
}

lp_rare_parts *lp_rare_parts_of(lp_open_flow *flow)
{
    if (!flow->rare) flow->rare = LP_NEW(lp_rare_parts);
    return flow->rare;
}

int64_t *lp_producer_at(lp_open_flow *flow, size_t index)
{
    if (index < LP_ROW_PRODUCERS) return &flow->row.producers[index];
    return index < LP_NEAR_PRODUCERS ? &flow->more_producers[index - LP_ROW_PRODUCERS]
                                     : &lp_rare_parts_of(flow)->producers[index];
}

/* A full list loses its oldest, which more instructions than it holds have followed. */
void lp_add_producer(lp_open_flow *flow, int64_t producer)
{
    if (producer < 1 || producer >= flow->row.id) return;
    int64_t *oldest = &producer;
    for (size_t i = 0; i < flow->producer_count; i++) {
        int64_t *known = lp_producer_at(flow, i);
        if (*known == producer) return;
        if (*known < *oldest) oldest = known;
    }
    *(flow->producer_count < LP_MOST_PRODUCERS ? lp_producer_at(flow, flow->producer_count++)
                                               : oldest) = producer;
}

lp_timed_request *lp_request_of(lp_open_flow *flow, int64_t cycle)
{
    if (!flow->has_request) {
        int64_t *fields = (int64_t *)&flow->request;
        for (size_t i = 0; i < sizeof flow->request / sizeof *fields; i++) fields[i] = LP_ABSENT;
        flow->request.flow = flow->row.id;
        flow->request.start = cycle;
        flow->has_request = true;
    }
    return &flow->request;
}

int64_t lp_completion_of(const lp_compiler *compiler, int64_t flow)
{
    const lp_open_flow *open = lp_open_flow_at(compiler, flow);
    if (open) return open->row.at[LP_AT_COMPLETE];
    if (compiler->oldest - flow >= LP_RECALLED_FLOWS) return LP_ABSENT;
    return compiler->completions[flow % LP_RECALLED_FLOWS];
}

/* The row keeps the last producer to complete, and those that it has no room for become edges. */
static void write_more_producers(lp_compiler *compiler, lp_open_flow *flow)
{
    lp_timed_flow *row = &flow->row;
    for (size_t i = LP_ROW_PRODUCERS; i < flow->producer_count; i++) {
        int64_t producer = *lp_producer_at(flow, i);
        if (lp_completion_of(compiler, producer) > lp_completion_of(compiler, row->producers[0])) {
            int64_t earlier = row->producers[0];
            row->producers[0] = producer;
            producer = earlier;
        }
        lp_timed_add_edge(compiler->timed,
                          &(lp_timed_edge){row->id, producer, LP_LINK_DEPENDENCE,
                                           row->at[LP_AT_ISSUE],
                                           lp_completion_of(compiler, producer), LP_ABSENT});
    }
}

static int64_t holds_by_class(const lp_domain *domain, const lp_timed_flow *row)
{
    int64_t op_class = lp_present(row->op_class) ? row->op_class : LP_OP_INT_ALU;
    int64_t holds = 0, bit = 1;
    for (size_t i = 0; i < domain->resources.count; i++) {
        const lp_domain_resource *resource = &domain->resources.items[i];
        if (resource->declared.until == LP_UNTIL_RELEASED) continue;
        bool never_issues = lp_present(row->at[LP_AT_COMMIT]) && !lp_present(row->at[LP_AT_ISSUE]);
        if (resource->classes >> op_class & 1 &&
            !(resource->declared.until == LP_UNTIL_ISSUE && never_issues))
            holds |= bit;
        bit <<= 1;
    }
    return holds;
}

static void write_flow(lp_compiler *compiler, lp_open_flow *flow)
{
    lp_timed_flow *row = &flow->row;
    int64_t squash = row->at[LP_AT_SQUASH];
    /* A simulator may announce a time that the squash then forestalls. */
    for (int moment = LP_AT_DECODE; lp_present(squash) && moment <= LP_AT_COMPLETE; moment++)
        if (row->at[moment] > squash) row->at[moment] = LP_ABSENT;
    if (!lp_present(row->end)) row->end = squash;
    if (lp_present(row->at[LP_AT_FETCH])) row->start = row->at[LP_AT_FETCH];
    for (int moment = 0; flow->section < 0 && moment < LP_AT_COUNT; moment++)
        if (lp_present(row->at[moment])) row->start = LP_MIN(row->start, row->at[moment]);
    if (!lp_present(row->at[LP_AT_DISPATCH]))
        row->holds = 0;
    else if (!compiler->states_holds)
        row->holds = holds_by_class(compiler->domain, row);
    if (flow->producer_count > LP_ROW_PRODUCERS) write_more_producers(compiler, flow);
    if (flow->has_request) {
        flow->request.served = row->served;
        if (row->kind == LP_KIND_REQUEST)
            flow->request.end = row->end;
        else if (!lp_present(row->request))
            row->request = row->id;
        lp_timed_add_request(compiler->timed, &flow->request);
    }
    if (flow->has_squash) {
        flow->squash.instruction = row->instruction;
        flow->squash.wrong_path = lp_present(squash);
        lp_timed_add_squash(compiler->timed, &flow->squash);
    }
    compiler->completions[row->id % LP_RECALLED_FLOWS] = row->at[LP_AT_COMPLETE];
    lp_timed_add_flow(compiler->timed, row);
    free(flow->rare);
    flow->rare = NULL;
}

static bool has_ended(const lp_open_flow *flow)
{
    return lp_present(flow->row.end) || flow->section < 0;
}

/* The micro-ops of the oldest instruction, or the first LP_MAX_UOPS of them; none while one may
 * still come or change. */
static size_t gather_instruction(lp_compiler *compiler, bool forced, lp_open_flow **micro_ops,
                                 bool *more_follow)
{
    size_t count = 0;
    for (int64_t id = compiler->oldest; id < compiler->next; id++) {
        lp_open_flow *flow = lp_open_flow_at(compiler, id);
        if (flow->row.kind > LP_KIND_MICRO_OP) continue;
        if (count && flow->row.kind == LP_KIND_INSTRUCTION) return count;
        if ((*more_follow = count == LP_MAX_UOPS)) return count;
        if (!forced && !has_ended(flow)) return 0;
        micro_ops[count++] = flow;
    }
    return forced ? count : 0;
}

lp_status lp_write_ended_flows(lp_compiler *compiler, int64_t forced, lp_error *err)
{
    lp_status status = lp_end_warmup(compiler, err);
    if (status != LP_OK) return status;
    for (; compiler->oldest < compiler->next; compiler->oldest++) {
        lp_open_flow *flow = lp_open_flow_at(compiler, compiler->oldest);
        bool is_forced = compiler->oldest < forced;
        if (!is_forced && !has_ended(flow)) break;
        const bool continues = compiler->instruction_continues &&
                               flow->row.kind == LP_KIND_MICRO_OP &&
                               !lp_present(flow->row.instruction);
        if (compiler->builder && (flow->row.kind == LP_KIND_INSTRUCTION || continues)) {
            bool more_follow = false;
            lp_open_flow *micro_ops[LP_MAX_UOPS];
            size_t count = gather_instruction(compiler, is_forced, micro_ops, &more_follow);
            if (!count) break;
            compiler->instruction_continues = more_follow;
            status = lp_flows_builder_add(compiler->builder, micro_ops, count, more_follow, err);
            if (status != LP_OK) return status;
        }
        write_flow(compiler, flow);
    }
    return LP_OK;
}
