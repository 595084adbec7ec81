/* The edit `replace`: each stretch of selected flows, with the calls that it makes, becomes one
 * operation. That reads the registers whose values the stretch used, and writes those that it
 * changed and something later reads. A register that a function only saves and restores is neither,
 * or no two calls could overlap. */
#include "engine/rewrite/rewriter.h"
#include "model/op_list.h"
#include "sim/isa/aarch64/decode.h"
#include "sim/isa/riscv/decode.h"
#include <string.h>

enum { MOST_SAVES = 64, MOST_RESULTS = 32 };

typedef struct {
    lp_held_place place;
    uint32_t origin;
    lp_reg sources[LP_MAX_OP_SOURCES], results[MOST_RESULTS];
    uint8_t result_count;
} operation;

typedef struct {
    bool is_open;
    bool is_rest;   /* It began before its window, and so its operation is not sampled. */
    bool is_called; /* The last flow that was kept is its call. */
    uint32_t origin, depth, instructions;
    lp_reg holds[LP_REG_COUNT]; /* The register whose first value each still has, or LP_NO_REG. */
    bool used[LP_REG_COUNT];    /* Its first value. */
    struct {
        uint64_t address;
        lp_reg holds;
    } saves[MOST_SAVES];
    unsigned save_count;
} stretch;

/* How selected code has led to a function. The return of a tail call ends its caller too. */
typedef enum { NOT_KNOWN, OUTSIDE, JUMPED_TO, CALLED } nesting;

struct lp_replacer {
    stretch open;
    bool was_cut;
    lp_reg stack_register;
    uint64_t flows, written_at[LP_REG_COUNT];
    uint64_t
        writers[LP_REG_COUNT]; /* 1 + the number of the operation that wrote each last, or 0. */
    LP_ARRAY(operation) unsettled;
    uint64_t settled;
    LP_ARRAY(nesting) nestings; /* By stack. */
    lp_map instructions;        /* By a digest of the operation: 1 + its id. */
};

lp_replacer *lp_replacer_new(const char *isa)
{
    lp_replacer *replacer = LP_NEW(lp_replacer);
    enum { X86_RSP = 4 };
    replacer->stack_register = strcmp(isa, "x86-64") == 0    ? LP_FIRST_INT_REG + X86_RSP
                               : strcmp(isa, "riscv64") == 0 ? LP_FIRST_INT_REG + LP_RISCV_SP
                               : strcmp(isa, "aarch64") == 0 ? LP_FIRST_INT_REG + LP_AARCH64_SP
                                                             : LP_NO_REG;
    return replacer;
}

void lp_replacer_free(lp_replacer *replacer)
{
    if (!replacer) return;
    free(replacer->unsettled.items);
    free(replacer->nestings.items);
    lp_map_free(&replacer->instructions);
    free(replacer);
}

bool lp_is_replacing(const lp_replacer *replacer)
{
    return replacer && replacer->open.is_open;
}

static void note_read(lp_replacer *replacer, lp_reg reg)
{
    if (replacer->writers[reg] <= replacer->settled) return;
    operation *writer = &replacer->unsettled.items[replacer->writers[reg] - 1 - replacer->settled];
    lp_add_register(writer->results, &writer->result_count, MOST_RESULTS, reg);
    replacer->writers[reg] = 0;
}

static void follow_kept_flow(lp_replacer *replacer, const lp_instruction *instruction)
{
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++) {
        for (unsigned i = 0; i < LP_MAX_SOURCES && !(uop->flags & LP_UOP_ZEROING); i++)
            note_read(replacer, uop->sources[i]);
        for (unsigned i = 0; i < LP_MAX_DESTS; i++) {
            replacer->writers[uop->dests[i]] = 0;
            replacer->written_at[uop->dests[i]] = replacer->flows;
        }
    }
}

/* A store of a pair has two registers, 8 bytes apart. */
static void follow_store_data(stretch *open, const lp_uop *uop, uint64_t address)
{
    for (unsigned i = 0; i < LP_MAX_SOURCES && uop->sources[i]; i++, address += sizeof(uint64_t)) {
        unsigned at = 0;
        while (at < open->save_count && open->saves[at].address != address) at++;
        lp_reg holds = open->holds[uop->sources[i]];
        if (at == MOST_SAVES || (at == open->save_count && !holds)) continue;
        open->saves[at].address = address;
        open->saves[at].holds = holds;
        open->save_count += at == open->save_count;
    }
}

static lp_reg restored_by(const stretch *open, uint64_t address)
{
    for (unsigned i = 0; i < open->save_count; i++)
        if (open->saves[i].address == address) return open->saves[i].holds;
    return LP_NO_REG;
}

static void follow_replaced_flow(stretch *open, const lp_original_flow *flow)
{
    const lp_instruction *instruction = flow->instruction;
    uint64_t address = 0;
    size_t access = flow->at.access;
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++) {
        if (lp_uop_accesses_memory(uop)) address = flow->batch->addresses[access++];
        if (uop->op_class == LP_OP_STORE_DATA) {
            follow_store_data(open, uop, address);
            continue;
        }
        bool copies = uop->flags & LP_UOP_ELIMINABLE;
        const lp_reg copied = copies ? open->holds[uop->sources[0]] : LP_NO_REG;
        for (unsigned i = 0; i < LP_MAX_SOURCES && !copies && !(uop->flags & LP_UOP_ZEROING); i++)
            open->used[open->holds[uop->sources[i]]] = true;
        for (unsigned i = 0; i < LP_MAX_DESTS && uop->dests[i]; i++)
            open->holds[uop->dests[i]] = uop->op_class == LP_OP_LOAD
                                             ? restored_by(open, address + i * sizeof(uint64_t))
                                             : copied;
    }
    open->instructions += !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
}

static void begin_stretch(lp_rewriter *self, const lp_original_flow *flow)
{
    lp_replacer *replacer = self->replacer;
    const lp_instruction *before = self->last.instruction;
    replacer->open =
        (stretch){.is_open = true,
                  .is_rest = replacer->was_cut && self->source.facts.whole_instructions,
                  .is_called = before && lp_branch_is_call(before->branch),
                  .origin = flow->id};
    for (unsigned reg = 0; reg < LP_FIRST_TEMPORARY; reg++) replacer->open.holds[reg] = (lp_reg)reg;
}

/* With more than an operation can read, it keeps those that were written last. */
static void choose_sources(lp_replacer *replacer, operation *made)
{
    stretch *open = &replacer->open;
    for (unsigned reg = 1; reg < LP_FIRST_TEMPORARY; reg++)
        if (open->holds[reg] != reg) open->used[open->holds[reg]] = true;
    for (unsigned reg = 1; reg < LP_FIRST_TEMPORARY; reg++) {
        if (!open->used[reg]) continue;
        note_read(replacer, reg);
        lp_reg *oldest = made->sources;
        for (lp_reg *other = oldest; other < made->sources + LP_MAX_OP_SOURCES && *oldest; other++)
            if (!*other || replacer->written_at[*other] < replacer->written_at[*oldest])
                oldest = other;
        if (!*oldest || replacer->written_at[*oldest] < replacer->written_at[reg]) *oldest = reg;
    }
}

/* `removed` more instructions, and no operation of theirs, have gone with it. */
static void end_stretch(lp_rewriter *self, uint32_t removed)
{
    lp_replacer *replacer = self->replacer;
    stretch *open = &replacer->open;
    lp_batch *batch = lp_open_batch(self);
    open->is_open = false;
    self->last.instruction = NULL;
    if (!open->instructions && !removed) return;
    operation made = {lp_held_place_of(self, batch->count), open->origin, {0}, {0}, 0};
    const lp_uop nothing = {0};
    const lp_instruction *origin = lp_code_at(self->inner->code, open->origin);
    batch->replaced_instructions += open->instructions + removed - 1;
    if (open->is_rest) {
        const lp_instruction nop = {
            .pc = origin->pc, .uops = &nothing, .uop_count = 1, .marks = LP_MARK_REWRITTEN};
        lp_rewriter_add_flow(self, batch, lp_rewriter_add_instruction(self, &nop, open->origin));
        return;
    }
    lp_rewriter_add_flow(self, batch, UINT32_MAX);
    choose_sources(replacer, &made);
    LP_PUSH(replacer->unsettled, made);
    for (unsigned reg = 1; reg < LP_FIRST_TEMPORARY; reg++) {
        if (open->holds[reg] == reg) continue;
        replacer->writers[reg] = replacer->settled + replacer->unsettled.count;
        replacer->written_at[reg] = replacer->flows;
    }
}

/* The call and its return go too, unless something lay between the call and the function. False if
 * the return has to stay. */
static bool end_call(lp_rewriter *self)
{
    stretch *open = &self->replacer->open;
    const lp_reg stack = self->replacer->stack_register;
    const bool takes_both = open->is_called;
    open->holds[stack] = stack;
    open->used[stack] = false;
    if (takes_both) {
        lp_batch *batch = lp_open_batch(self);
        batch->count = self->last_at.flow;
        batch->access_count = self->last_at.access;
        batch->branch_count = self->last_at.branch;
        open->origin = self->last.id;
    }
    end_stretch(self, takes_both ? 2 : 0);
    return takes_both;
}

/* A region or a window may begin within a selected call, so the stack has to tell. */
static nesting nesting_of(lp_rewriter *self, uint32_t stack)
{
    if (stack < LP_FIRST_STACK) return OUTSIDE;
    lp_replacer *replacer = self->replacer;
    LP_RESERVE(replacer->nestings, (size_t)stack + 1);
    if (replacer->nestings.items[stack] == NOT_KNOWN) {
        const lp_code *code = self->inner->code;
        const lp_stack frame = *lp_code_stack(code, stack);
        const lp_fate fate = {.stack = frame.outer, .criticality = 1};
        nesting own = nesting_of(self, frame.outer);
        if (frame.call == LP_LOST_CALLS)
            own = own == OUTSIDE ? OUTSIDE : CALLED;
        else if (own != OUTSIDE ||
                 lp_where_matches_fate(self->scenario->where, code, frame.call, &fate))
            own = own == CALLED || lp_branch_is_call(lp_code_at(code, frame.call)->branch)
                      ? CALLED
                      : JUMPED_TO;
        replacer->nestings.items[stack] = own;
    }
    return replacer->nestings.items[stack];
}

bool lp_replace_takes(lp_rewriter *self, const lp_original_flow *flow)
{
    lp_replacer *replacer = self->replacer;
    stretch *open = &replacer->open;
    const lp_instruction *instruction = flow->instruction;
    const bool is_continued = instruction->flags & LP_INSTRUCTION_CONTINUATION;
    const nesting nested = nesting_of(self, self->stack);
    const bool is_selected = flow->marks & LP_MARK_WHERE || nested != OUTSIDE;
    replacer->flows++;
    if (!open->is_open && is_selected && !is_continued) begin_stretch(self, flow);
    replacer->was_cut &= is_continued;
    if (open->is_open && !open->depth && nested != CALLED && !is_continued) {
        if (!is_selected)
            end_stretch(self, 0);
        else if (instruction->branch == LP_BRANCH_RETURN && end_call(self))
            return true;
    }
    if (!open->is_open) {
        follow_kept_flow(replacer, instruction);
        return false;
    }
    open->depth += lp_branch_is_call(instruction->branch) -
                   (open->depth && instruction->branch == LP_BRANCH_RETURN);
    follow_replaced_flow(open, flow);
    return true;
}

void lp_replace_cut(lp_rewriter *self)
{
    if (self->replacer->open.is_open) end_stretch(self, 0);
    self->replacer->was_cut = true;
}

static uint32_t instruction_of(lp_rewriter *self, const operation *made)
{
    uint64_t digest = lp_mix(made->origin);
    for (unsigned i = 0; i < LP_MAX_OP_SOURCES; i++) digest = lp_mix(digest + made->sources[i]);
    for (unsigned i = 0; i < made->result_count; i++) digest = lp_mix(digest + made->results[i]);
    uint64_t *known = lp_map_at(&self->replacer->instructions, digest);
    if (*known) return (uint32_t)*known - 1;
    lp_uop uops[MOST_RESULTS / LP_MAX_DESTS + 1] = {0};
    for (unsigned i = 0; i < LP_MAX_OP_SOURCES; i++)
        uops[i / LP_MAX_SOURCES].sources[i % LP_MAX_SOURCES] = made->sources[i];
    for (unsigned i = 0; i < made->result_count; i++)
        uops[i / LP_MAX_DESTS].dests[i % LP_MAX_DESTS] = made->results[i];
    uops->flags = made->result_count ? LP_UOP_WRITES_INT : 0;
    const lp_instruction *origin = lp_code_at(self->inner->code, made->origin);
    const lp_instruction instruction = {.pc = origin->pc,
                                        .uops = uops,
                                        .uop_count = LP_COUNT_OF(uops),
                                        .text = "replaced",
                                        .marks =
                                            LP_MARK_REWRITTEN | LP_MARK_WHERE | LP_MARK_REPLACES};
    *known = lp_rewriter_add_instruction(self, &instruction, made->origin) + UINT64_C(1);
    return (uint32_t)*known - 1;
}

void lp_replace_settle(lp_rewriter *self)
{
    lp_replacer *replacer = self->replacer;
    operation *made = replacer->unsettled.items;
    size_t count = 0;
    for (; count < replacer->unsettled.count && made[count].place.batch == self->released; count++)
        self->held.items->instructions[made[count].place.index] =
            instruction_of(self, &made[count]);
    replacer->settled += count;
    replacer->unsettled.count -= count;
    if (count) memmove(made, made + count, replacer->unsettled.count * sizeof *made);
}
