#include "mfir/import/text/listing.h"
#include "base/hash.h"
#include "mfir/flows/model.h"
#include <ctype.h>
#include <xxhash.h>

/* A longer instruction goes on in further flows. One micro-op is left for an inferred branch. */
enum { MOST_FLOW_STEPS = 7, MOST_FLOW_UOPS = LP_MAX_UOPS - 1, MOST_HELD_STEPS = 1 << 16 };
enum { LONGEST_BRANCH_BYTES = 7 };

void lp_listing_start(lp_listing *listing, lp_importer *importer, const lp_dialect *dialect)
{
    lp_source_facts *facts = &importer->source.facts;
    listing->importer = importer;
    listing->dialect = dialect;
    facts->int_registers = dialect ? dialect->int_registers : 0;
    facts->fp_registers = dialect ? dialect->fp_registers : 0;
    if (!dialect) return;
    snprintf(facts->isa, sizeof facts->isa, "%s", dialect->isa);
    facts->holds |= LP_HOLDS_REGISTERS | LP_HOLDS_CLASSES;
    lp_facts_assume(facts, "dependences read from the disassembly: the trace lists no registers");
    lp_facts_assume(facts, "no execution latencies: each operation takes the machine's "
                           "latency.CLASS, which `longpole config` shows");
}

void lp_listing_free(lp_listing *listing)
{
    for (size_t i = 0; i < listing->operations.count; i++) free(listing->operations.items[i].text);
    free(listing->operations.items);
    free(listing->held.items);
    free(listing->elapsed_cycles.items);
    lp_map_free(&listing->operation_numbers);
    lp_map_free(&listing->shortest_steps);
}

/* Without the padding that lines up a trace's columns. */
static char *squeeze(const char *text)
{
    char *copy = lp_strdup(text), *end = copy;
    for (; *text; text++)
        if (!isblank((unsigned char)*text))
            *end++ = *text;
        else if (end > copy && text[1] && !isblank((unsigned char)text[1]))
            *end++ = ' ';
    *end = '\0';
    return copy;
}

uint32_t lp_listing_define(lp_listing *listing, uint64_t key, const lp_operation *operation,
                           const char *text)
{
    *lp_map_at(&listing->operation_numbers, key) = listing->operations.count;
    lp_cracking cracking = {0};
    lp_operation_crack(operation, &cracking);
    LP_PUSH(listing->operations, (lp_listed_operation){*operation, squeeze(text), cracking.count});
    return (uint32_t)listing->operations.count - 1;
}

uint32_t lp_listing_read(lp_listing *listing, const char *text)
{
    const uint64_t key = XXH3_64bits(text, strlen(text));
    uint32_t number;
    if (lp_listing_knows(listing, key, &number)) return number;
    const lp_operation operation = lp_read_operation(listing->dialect, text);
    return lp_listing_define(listing, key, &operation, text);
}

/* The steps of one flow. */
typedef struct {
    lp_step *first, *last;
} flow;

static flow flow_at(const lp_listing *self, lp_step *first)
{
    const lp_step *end = self->held.items + self->held.count;
    lp_step *last = first;
    while (last + 1 < end && !last[1].starts_flow) last++;
    return (flow){first, last};
}

static const lp_operation *operation_of(const lp_listing *self, const lp_step *step)
{
    return &self->operations.items[step->operation].operation;
}

static unsigned length_of(const lp_listing *self, const lp_step *step)
{
    return self->lengths_are_sure ? operation_of(self, step)->length : 0;
}

/* Where the text says nothing, whatever has once left the straight way is a conditional branch. */
static lp_branch_kind branch_kind(lp_listing *self, const lp_step *last, uint64_t next_pc)
{
    const lp_branch_kind stated = operation_of(self, last)->branch;
    if (stated || self->dialect || !last->pc || next_pc == last->pc) return stated;
    const bool leaves = next_pc && next_pc - last->pc > LP_MAX_INSTRUCTION_BYTES;
    if (leaves && last->fate == LP_STEP_COMMITTED) lp_map_at(&self->shortest_steps, last->pc);
    return lp_map_find(&self->shortest_steps, last->pc) ? LP_BRANCH_CONDITIONAL : LP_NOT_A_BRANCH;
}

static bool is_taken(lp_listing *self, const lp_step *last, uint64_t next_pc)
{
    if (last->branch != LP_BRANCH_CONDITIONAL) return last->branch;
    if (!next_pc) return false;
    const uint64_t distance = next_pc - last->pc;
    if (length_of(self, last)) return distance != length_of(self, last);
    if (!distance || distance > LONGEST_BRANCH_BYTES) return true;
    uint64_t *shortest = lp_map_at(&self->shortest_steps, last->pc);
    if (!*shortest || distance < *shortest) *shortest = distance;
    return distance > *shortest;
}

static void crack(const lp_listing *self, flow steps, lp_cracking *out)
{
    const lp_dialect *dialect = self->dialect;
    *out = (lp_cracking){.first_vector = dialect ? dialect->first_vector : LP_REG_COUNT,
                         .last_vector = dialect ? dialect->last_vector : 0,
                         .flags = dialect ? dialect->flags : LP_NO_REG};
    for (const lp_step *step = steps.first; step <= steps.last; step++) {
        lp_operation operation = *operation_of(self, step);
        if (steps.first != steps.last) operation.updated_base = LP_NO_REG; /* A step of its own. */
        if (step->branch && operation.op_class == LP_OP_INT_ALU) operation.op_class = LP_OP_BRANCH;
        if (!step->branch && operation.op_class == LP_OP_BRANCH) operation.op_class = LP_OP_INT_ALU;
        lp_operation_crack(&operation, out);
    }
    if (steps.last->branch && out->uops[out->count - 1].op_class != LP_OP_BRANCH)
        lp_crack(out, LP_OP_BRANCH, (lp_registers){0}, (lp_registers){0});
}

static lp_status declare(lp_listing *self, flow steps, uint64_t next_pc, uint64_t key, uint32_t *id,
                         lp_error *err)
{
    const lp_step *first = steps.first, *last = steps.last;
    const bool direct = last->branch == LP_BRANCH_CONDITIONAL || last->branch == LP_BRANCH_JUMP ||
                        last->branch == LP_BRANCH_CALL;
    lp_cracking cracking;
    crack(self, steps, &cracking);
    char *text =
        squeeze(first->heading ? first->heading : self->operations.items[first->operation].text);
    const lp_instruction instruction = {
        .pc = first->pc,
        .direct_target = direct && last->taken && last->fate == LP_STEP_COMMITTED ? next_pc : 0,
        .uops = cracking.uops,
        .uop_count = cracking.count,
        .text = text,
        .branch = last->branch,
        .flags = first->starts_instruction ? 0 : LP_INSTRUCTION_CONTINUATION,
        .length = (uint8_t)length_of(self, first)};
    lp_status status = lp_importer_declare(self->importer, key, &instruction, id, err);
    free(text);
    if (status != LP_OK || !first->function) return status;
    const lp_frame frame = {.function = first->function};
    const lp_place place = {.frames = &frame, .frame_count = 1, .function_pc = first->function_pc};
    lp_code_set_place(self->importer->source.code, *id, &place);
    return LP_OK;
}

/* Fills in a flow's steps. `next_pc` is 0 when unknown. */
static lp_status identify(lp_listing *self, flow steps, uint64_t next_pc, lp_error *err)
{
    lp_step *last = steps.last;
    last->branch = branch_kind(self, last, next_pc);
    last->taken = is_taken(self, last, next_pc);
    uint64_t key = lp_mix(last->pc) + (last->branch << 1 | steps.first->starts_instruction);
    for (const lp_step *step = steps.first; step <= last; step++)
        key = lp_mix(key) + step->operation;
    uint32_t id;
    if (!lp_importer_knows(self->importer, key, &id)) {
        lp_status status = declare(self, steps, next_pc, key, &id, err);
        if (status != LP_OK) return status;
    }
    for (lp_step *step = steps.first; step <= last; step++) step->instruction = id;
    return LP_OK;
}

static void note_time(lp_listing *self, const lp_step *step)
{
    lp_importer *importer = self->importer;
    self->elapsed_cycles.count = importer->batch.count - 1;
    LP_PUSH(self->elapsed_cycles, step->elapsed_cycles);
    importer->batch.elapsed_cycles = self->elapsed_cycles.items;
    importer->source.facts.recorded_cycles = step->elapsed_cycles;
}

static void add_flow(lp_listing *self, flow steps, uint64_t next_pc)
{
    lp_batch *batch = &self->importer->batch;
    const lp_step *last = steps.last;
    lp_batch_add_flow(batch, last->instruction,
                      (last->taken ? LP_FLOW_TAKEN : 0) |
                          (last->branch && last->mispredicted ? LP_FLOW_MISPREDICTED : 0) |
                          (last->fate == LP_STEP_SQUASHED ? LP_FLOW_WRONG_PATH : 0));
    batch->fetch_cycles[batch->count - 1] = steps.first->fetch_cycles;
    if (self->importer->format->timed) note_time(self, last);
    for (const lp_step *step = steps.first; step <= last; step++) {
        const lp_operation *operation = operation_of(self, step);
        const bool loads = operation->op_class == LP_OP_LOAD;
        const unsigned count =
            loads + (operation->op_class == LP_OP_STORE) + operation->also_stores;
        for (unsigned i = 0; i < count; i++) {
            lp_batch_add_access(batch, step->address);
            batch->values[batch->access_count - 1] = loads && i == 0 ? step->value : 0;
            batch->access_cycles[batch->access_count - 1] = step->access_cycles;
        }
    }
    if (last->branch)
        lp_batch_add_target(batch, next_pc ? next_pc : last->pc + length_of(self, last));
}

/* Squashed steps that start where execution went on were only fetched again. */
static lp_redirect find_redirect(const lp_listing *self, const lp_step *last, uint64_t next_pc)
{
    const lp_step *victim = last + 1;
    if (!last->branch || victim == self->held.items + self->held.count ||
        victim->fate != LP_STEP_SQUASHED || (next_pc && victim->pc == next_pc))
        return LP_NO_REDIRECT;
    return last->branch == LP_BRANCH_JUMP || last->branch == LP_BRANCH_CALL
               ? LP_REDIRECT_AT_DECODE
               : LP_REDIRECT_AT_EXECUTE;
}

/* The flows that were not committed, from `step` on. */
static lp_status release_rest(lp_listing *self, lp_step *step, lp_redirect redirect, lp_error *err)
{
    const lp_step *end = self->held.items + self->held.count;
    size_t room = redirect == LP_REDIRECT_AT_EXECUTE ? LP_MAX_WRONG_PATH_FLOWS : 0;
    while (step < end) {
        const flow steps = flow_at(self, step);
        step = steps.last + 1;
        const uint64_t next_pc = step < end ? step->pc : 0;
        lp_status status = identify(self, steps, next_pc, err);
        if (status != LP_OK) return status;
        if (steps.last->fate != LP_STEP_SQUASHED || !steps.last->pc) room = 0;
        if (!room) continue;
        add_flow(self, steps, next_pc);
        room--;
    }
    return LP_OK;
}

static lp_status release(lp_listing *self, uint64_t next_pc, lp_error *err)
{
    lp_step *rest = self->held.items;
    lp_redirect redirect = LP_NO_REDIRECT;
    lp_status status = LP_OK;
    if (!self->held.count) return LP_OK;
    if (rest->fate == LP_STEP_COMMITTED) {
        const flow steps = flow_at(self, rest);
        if ((status = identify(self, steps, next_pc, err)) != LP_OK) return status;
        redirect = find_redirect(self, steps.last, next_pc);
        steps.last->mispredicted |= redirect == LP_REDIRECT_AT_EXECUTE;
        add_flow(self, steps, next_pc);
        rest = steps.last + 1;
    }
    status = release_rest(self, rest, redirect, err);
    if (status == LP_OK && self->observe)
        self->observe(self->context, self->held.items, self->held.count, redirect);
    self->held.count = 0;
    return status;
}

lp_status lp_listing_add(lp_listing *listing, const lp_step *step, lp_error *err)
{
    const lp_step *previous =
        listing->held.count ? &listing->held.items[listing->held.count - 1] : NULL;
    const bool committed = step->fate == LP_STEP_COMMITTED;
    const bool starts_instruction =
        !step->micro_pc ||
        step->pc != (committed || !previous ? listing->committed_pc : previous->pc);
    const unsigned uops = listing->operations.items[step->operation].uop_count;
    const bool starts_flow = starts_instruction || !previous || previous->fate != step->fate ||
                             step->micro_pc <= previous->micro_pc ||
                             listing->held.count - listing->flow_start == MOST_FLOW_STEPS ||
                             listing->flow_uops + uops > MOST_FLOW_UOPS;
    if (starts_flow && (committed || listing->held.count >= MOST_HELD_STEPS)) {
        lp_status status = release(listing, committed ? step->pc : 0, err);
        if (status != LP_OK) return status;
    }
    if (starts_flow) listing->flow_start = listing->held.count;
    listing->flow_uops = (starts_flow ? 0 : listing->flow_uops) + uops;
    if (committed) listing->committed_pc = step->pc;
    LP_PUSH(listing->held, *step);
    lp_step *added = &listing->held.items[listing->held.count - 1];
    added->starts_flow = starts_flow;
    added->starts_instruction = starts_instruction;
    return LP_OK;
}

void lp_listing_retract(lp_listing *listing)
{
    listing->held.count = LP_MIN(listing->held.count, listing->flow_start);
}

lp_status lp_listing_finish(lp_listing *listing, lp_error *err)
{
    listing->importer->finished = true;
    return release(listing, 0, err);
}
