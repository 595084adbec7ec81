/* The source itself: it marks each flow, fuses pairs, and holds batches back for the other edits.
 */
#include "costs/branch_unit.h"
#include "costs/cache.h"
#include "engine/rewrite/rewriter.h"
#include <string.h>

enum { BATCH_FLOWS = 1 << 14, LOOKAHEAD_FLOWS = 1 << 19 };

unsigned lp_scenario_needs(const lp_scenario *scenario)
{
    return lp_where_needs(scenario->where) | lp_where_needs(scenario->from) |
           (lp_scenario_has(scenario, LP_EDIT_REPLACE) ? LP_NEEDS_STACKS : 0);
}

lp_status lp_refuse_rewriting(const lp_scenario *scenario, lp_error *err)
{
    if (!lp_scenario_rewrites(scenario)) return LP_OK;
    return lp_fail(
        err, LP_BAD_USAGE,
        "this command shows the program's own instructions, so it takes no fuse, replace "
        "or prefetch, and no selector by calls, level, misprediction or criticality; "
        "ask for those in a scenario of `longpole run` or `whatif`");
}

static bool have_same_fates(const lp_machine *a, const lp_machine *b, unsigned needs)
{
    bool same = !(needs & LP_NEEDS_LEVELS) || a->core_rob == b->core_rob;
    for (lp_cache_id id = 0; id < LP_CACHE_COUNT && needs & LP_NEEDS_LEVELS; id++) {
        lp_cache_config caches[2];
        lp_cache_config_of(a, NULL, id, &caches[0]);
        lp_cache_config_of(b, NULL, id, &caches[1]);
        same &= memcmp(&caches[0], &caches[1], sizeof *caches) == 0;
    }
    /* The wrong paths of a pass are those of one predictor. */
    lp_branch_config predictors[2];
    lp_branch_config_of(a, &predictors[0]);
    lp_branch_config_of(b, &predictors[1]);
    return same && memcmp(&predictors[0], &predictors[1], sizeof *predictors) == 0;
}

bool lp_rewrite_alike(const lp_scenario *a, const lp_scenario *b)
{
    const uint32_t edits = 1U << LP_EDIT_FUSE | 1U << LP_EDIT_REPLACE | 1U << LP_EDIT_PREFETCH;
    const lp_source_facts x86 = {.isa = "x86-64"};
    const lp_decoding decodings[] = {lp_decoding_of(&a->machine, &x86),
                                     lp_decoding_of(&b->machine, &x86)};
    return (a->edits & edits) == (b->edits & edits) &&
           strcmp(lp_where_text(a->where), lp_where_text(b->where)) == 0 &&
           strcmp(lp_where_text(a->from), lp_where_text(b->from)) == 0 &&
           a->machine.prefetch_distance == b->machine.prefetch_distance &&
           (!lp_scenario_has(a, LP_EDIT_FUSE) ||
            memcmp(&decodings[0], &decodings[1], sizeof *decodings) == 0) &&
           have_same_fates(&a->machine, &b->machine, lp_scenario_needs(a));
}

uint32_t lp_rewriter_add_instruction(lp_rewriter *self, const lp_instruction *instruction,
                                     uint32_t origin)
{
    LP_PUSH(self->origins, origin);
    return lp_code_add(self->source.code, instruction);
}

void lp_rewriter_add_flow(lp_rewriter *self, lp_batch *batch, uint32_t id)
{
    lp_batch_add_flow(batch, id, 0);
    if (batch->columns & LP_COLUMN_FETCH_CYCLES) batch->fetch_cycles[batch->count - 1] = 0;
    if (batch->columns & LP_COLUMN_STACKS) batch->stacks[batch->count - 1] = self->stack;
    if (id == UINT32_MAX || !lp_code_at(self->source.code, id)->access_count) return;
    lp_batch_add_access(batch, 0);
    if (batch->columns & LP_COLUMN_VALUES) batch->values[batch->access_count - 1] = 0;
    if (batch->columns & LP_COLUMN_ACCESS_CYCLES) batch->access_cycles[batch->access_count - 1] = 0;
}

static uint32_t marked_copy(lp_rewriter *self, uint32_t id, uint8_t marks)
{
    uint64_t *known = lp_map_at(&self->copies, (uint64_t)id << 8 | marks);
    if (!*known) {
        lp_instruction copy = *lp_code_at(self->inner->code, id);
        copy.marks = marks;
        if (marks & LP_MARK_FUSES) copy.flags |= LP_INSTRUCTION_FUSES_WITH_NEXT;
        *known = lp_rewriter_add_instruction(self, &copy, id) + UINT64_C(1);
    }
    return (uint32_t)*known - 1;
}

/* Returns whether the flow is the second of a pair. */
static bool fuse_with_last(lp_rewriter *self, const lp_original_flow *flow, uint32_t id)
{
    const lp_original_flow *last = &self->last;
    lp_batch *batch = lp_open_batch(self);
    if (!last->instruction || last->instruction->branch || !(last->marks & LP_MARK_FROM) ||
        !(flow->marks & LP_MARK_WHERE) || self->last_at.flow + 1 != batch->count ||
        (last->instruction->flags | flow->instruction->flags) & LP_INSTRUCTION_CONTINUATION)
        return false;
    uint32_t first = marked_copy(self, last->id, last->marks | LP_MARK_FUSES);
    if (lp_plan_pair(self->planner, first, id).flow_count != 2) return false;
    batch->instructions[self->last_at.flow] = first;
    self->fused_pairs +=
        !batch->warmup && !(flow->batch->flags[flow->at.flow] & LP_FLOW_WRONG_PATH);
    return true;
}

static void copy_flow(lp_rewriter *self, const lp_original_flow *flow)
{
    lp_batch *batch = lp_open_batch(self);
    const uint32_t id = marked_copy(self, flow->id, flow->marks);
    const bool is_fused = self->planner && fuse_with_last(self, flow, id);
    /* A replaced call takes its wrong path with it, so there the call stays the last flow. */
    if (!self->replacer || !(flow->batch->flags[flow->at.flow] & LP_FLOW_WRONG_PATH)) {
        self->last = is_fused ? (lp_original_flow){0} : *flow;
        self->last_at = lp_batch_end(batch);
    }
    lp_cursor end = flow->at;
    lp_cursor_step(&end, flow->instruction);
    lp_batch_append(batch, flow->batch, flow->at, end);
    batch->instructions[batch->count - 1] = id;
}

static uint8_t marks_of(lp_rewriter *self, const lp_original_flow *flow)
{
    const lp_scenario *scenario = self->scenario;
    lp_fate fate = lp_fate_of(self->fates, flow->instruction, flow->batch, flow->at);
    if (lp_is_pseudo_instruction(flow->instruction)) return LP_MARK_REWRITTEN;
    if (lp_scenario_needs(scenario) & LP_NEEDS_STACKS) fate.stack = self->stack;
    uint64_t *known = lp_map_at(&self->marks_by_fate, (uint64_t)fate.stack << 32 | flow->id << 8 |
                                                          fate.levels << 1 | fate.mispredicted);
    if (!*known)
        *known = LP_MARK_REWRITTEN |
                 (lp_where_matches_fate(scenario->where, self->inner->code, flow->id, &fate)
                      ? LP_MARK_WHERE
                      : 0) |
                 (lp_where_matches_fate(scenario->from, self->inner->code, flow->id, &fate)
                      ? LP_MARK_FROM
                      : 0);
    return (uint8_t)*known;
}

static void start_batch(lp_rewriter *self, const lp_batch *like)
{
    LP_PUSH(self->held, (lp_batch){.warmup = like->warmup, .columns = like->columns});
    if (like->warmup) self->warmup = lp_held_place_of(self, 0);
    self->has_warmup |= like->warmup;
    self->last.instruction = NULL;
}

/* What an edit takes out is counted by the batch, so none may span two windows of a sample. */
static void choose_batch(lp_rewriter *self, const lp_original_flow *flow)
{
    const lp_source_facts *facts = &self->source.facts;
    const lp_batch *open = self->held.count ? lp_open_batch(self) : NULL;
    const bool counts =
        !flow->batch->warmup && !(flow->instruction->flags & LP_INSTRUCTION_CONTINUATION);
    const bool opens_window =
        counts && !self->window_left && self->next_window < facts->windows.count;
    if (opens_window) self->window_left = facts->windows.items[self->next_window++].instructions;
    self->window_left -= counts && self->window_left;
    if (!open || opens_window || open->warmup != flow->batch->warmup) {
        if (self->replacer) lp_replace_cut(self);
        if (self->prefetches && flow->batch->warmup) lp_prefetch_queues_clear(self->prefetches);
        start_batch(self, flow->batch);
        return;
    }
    const lp_instruction *last = self->last.instruction;
    const bool may_change_last =
        lp_is_replacing(self->replacer) ||
        (last && (self->planner ? !last->branch : lp_branch_is_call(last->branch)));
    if (open->count >= BATCH_FLOWS && !may_change_last) start_batch(self, flow->batch);
}

static void take_correct_flow(lp_rewriter *self, lp_original_flow *flow)
{
    const lp_batch *batch = flow->batch;
    if (batch->columns & LP_COLUMN_STACKS)
        self->stack = batch->warmup ? LP_UNKNOWN_CALLERS : batch->stacks[flow->at.flow];
    flow->marks = marks_of(self, flow);
    if (!batch->warmup) {
        self->executions.items[flow->id]++;
        self->wheres += !!(flow->marks & LP_MARK_WHERE);
        self->froms += !!(flow->marks & LP_MARK_FROM);
    }
    choose_batch(self, flow);
    /* A wrong path's last flow is no neighbour of this one. */
    const lp_batch *open = lp_open_batch(self);
    if (!self->replacer && open->count && open->flags[open->count - 1] & LP_FLOW_WRONG_PATH)
        self->last.instruction = NULL;
    self->drops_wrong_path = self->replacer && lp_replace_takes(self, flow);
    if (self->drops_wrong_path) return;
    if (self->prefetches && flow->marks & LP_MARK_WHERE) lp_prefetch_ahead(self, flow);
    copy_flow(self, flow);
}

static void take_batch(lp_rewriter *self, const lp_batch *batch)
{
    const lp_code *code = self->inner->code;
    LP_RESERVE(self->executions, (size_t)code->count);
    for (lp_original_flow flow = {.batch = batch}; flow.at.flow < batch->count;
         lp_cursor_step(&flow.at, flow.instruction)) {
        flow.id = batch->instructions[flow.at.flow];
        flow.instruction = lp_code_at(code, flow.id);
        if (!(batch->flags[flow.at.flow] & LP_FLOW_WRONG_PATH)) {
            take_correct_flow(self, &flow);
            continue;
        }
        flow.marks = marks_of(self, &flow);
        self->drops_wrong_path |= self->replacer && flow.marks & LP_MARK_WHERE;
        if (!self->drops_wrong_path) copy_flow(self, &flow);
    }
}

/* Of the batches that are complete, but for the next to be given. */
static size_t flows_ahead(const lp_rewriter *self)
{
    size_t flows = 0;
    for (size_t i = 1; i + 1 < self->held.count; i++) flows += self->held.items[i].count;
    return flows;
}

static lp_status fill(lp_rewriter *self, lp_error *err)
{
    while (!self->has_ended && (self->held.count < 2 || flows_ahead(self) < LOOKAHEAD_FLOWS)) {
        const lp_batch *batch;
        /* There is one set of facts, which the inner source holds only while it reads. */
        self->inner->facts = self->source.facts;
        lp_status status = lp_source_next(self->inner, &batch, err);
        self->source.facts = self->inner->facts;
        if (status != LP_OK) return status;
        if (batch)
            take_batch(self, batch);
        else if (self->replacer)
            lp_replace_cut(self);
        self->has_ended = !batch;
    }
    return LP_OK;
}

static lp_status next_batch(lp_source *source, const lp_batch **batch, lp_error *err)
{
    lp_rewriter *self = (lp_rewriter *)source;
    do {
        lp_batch_free(&self->given);
        *batch = NULL;
        lp_status status = fill(self, err);
        if (status != LP_OK || !self->held.count) return status;
        if (self->replacer) lp_replace_settle(self);
        self->given = *self->held.items;
        memmove(self->held.items, self->held.items + 1, --self->held.count * sizeof(lp_batch));
        self->released++;
    } while (!self->given.count);
    *batch = &self->given;
    return LP_OK;
}

static void close_source(lp_source *source)
{
    lp_rewriter *self = (lp_rewriter *)source;
    self->inner->facts = source->facts;
    lp_source_close(self->inner);
    for (size_t i = 0; i < self->held.count; i++) lp_batch_free(&self->held.items[i]);
    lp_batch_free(&self->given);
    lp_fates_free(self->fates);
    lp_planner_free(self->planner);
    lp_replacer_free(self->replacer);
    lp_prefetch_queues_free(self->prefetches);
    lp_map_free(&self->marks_by_fate);
    lp_map_free(&self->copies);
    lp_code_free(source->code);
    free(self->held.items);
    free(self->origins.items);
    free(self->executions.items);
    free(self);
}

lp_status lp_rewrite(lp_source **source, const lp_scenario *scenario,
                     const lp_criticality *criticality, lp_error *err)
{
    lp_rewriter *self = LP_NEW(lp_rewriter);
    self->inner = *source;
    self->scenario = scenario;
    self->source = (lp_source){next_batch, close_source, lp_code_new(), self->inner->facts};
    *source = &self->source;
    const lp_source_facts *facts = &self->source.facts;
    const lp_decoding decoding = lp_decoding_of(&scenario->machine, facts);
    if (decoding.edge_blocks)
        return lp_fail(err, LP_UNSUPPORTED,
                       "the blocks of an EDGE core cannot be rewritten; select by pc:, and remove "
                       "or scale edges");
    if (lp_scenario_has(scenario, LP_EDIT_FUSE))
        self->planner = lp_planner_new(&decoding, self->source.code);
    if (lp_scenario_has(scenario, LP_EDIT_REPLACE)) self->replacer = lp_replacer_new(facts->isa);
    if (lp_scenario_has(scenario, LP_EDIT_PREFETCH)) self->prefetches = lp_prefetch_queues_new();
    return lp_fates_new(scenario, facts, criticality, &self->fates, err);
}

static lp_status check_selector(const lp_rewriter *self, const lp_where *where, uint64_t selected,
                                lp_names *warnings, lp_error *err)
{
    const lp_code *code = self->inner->code;
    lp_status status =
        lp_where_check(where, code, self->executions.items,
                       LP_MIN(self->executions.capacity, (size_t)code->count), warnings, err);
    return status != LP_OK || selected || !where ? status : lp_where_fail_unmatched(where, err);
}

lp_status lp_rewrite_check(const lp_source *source, lp_names *warnings, lp_error *err)
{
    const lp_rewriter *self = (const lp_rewriter *)source;
    const lp_scenario *scenario = self->scenario;
    lp_status status = check_selector(self, scenario->where, self->wheres, warnings, err);
    if (status == LP_OK) status = check_selector(self, scenario->from, self->froms, warnings, err);
    if (status == LP_OK && self->planner && !self->fused_pairs)
        lp_names_printf(
            warnings,
            "%sfuse changes nothing: no where = %.80s comes directly after a from = %.80s as a "
            "single micro-op that can merge with it",
            lp_where_place(scenario->from), lp_where_text(scenario->where),
            lp_where_text(scenario->from));
    if (status == LP_OK && self->prefetches && scenario->where && !self->prefetched_loads)
        lp_names_printf(warnings, "%sprefetch changes nothing: where = %.80s selects no load",
                        lp_where_place(scenario->where), lp_where_text(scenario->where));
    return status;
}

static void restore_charges(const lp_rewriter *self, lp_charge *charges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        charges[i].id = self->origins.items[charges[i].id];
        charges[i].pc = lp_code_at(self->inner->code, (uint32_t)charges[i].id)->pc;
    }
}

void lp_rewrite_restore(const lp_source *source, lp_lane_timing *timing)
{
    const lp_rewriter *self = (const lp_rewriter *)source;
    restore_charges(self, timing->charges.items, timing->charges.count);
    restore_charges(self, timing->stretches.charges.items, timing->stretches.charges.count);
    for (size_t i = 0; i < timing->stacks.count; i++) {
        lp_portable_stack_charge *stack = &timing->stacks.items[i];
        stack->charge.id = self->origins.items[stack->charge.id];
        stack->pc = lp_code_at(self->inner->code, stack->charge.id)->pc;
    }
}
