#include "engine/correlate/divergence.h"
#include "engine/correlate/commits.h"
#include "mfir/input.h"

#define AS_NAME(enumerator, name) #name,

const char *lp_divergence_kind_name(lp_divergence_kind kind)
{
    return (const char *const[]){LP_DIVERGENCE_KINDS(AS_NAME)}[kind];
}

/* Steps through the committed instructions of a source, warm-up left out. */
typedef struct {
    lp_source *source;
    const lp_batch *batch;
    lp_cursor next;
    const lp_instruction *instruction; /* NULL at the end. */
    uint32_t id;
    uint64_t address; /* The first that it accesses, or 0. */
} walker;

static lp_status step(walker *walk, lp_error *err)
{
    for (walk->instruction = NULL; !walk->instruction;) {
        if (!walk->batch || walk->batch->warmup || walk->next.flow == walk->batch->count) {
            lp_status status = lp_source_next(walk->source, &walk->batch, err);
            if (status != LP_OK || !walk->batch) return status;
            walk->next = (lp_cursor){0};
            continue;
        }
        walk->id = walk->batch->instructions[walk->next.flow];
        const lp_instruction *instruction = lp_code_at(walk->source->code, walk->id);
        walk->address = instruction->access_count ? walk->batch->addresses[walk->next.access] : 0;
        if (!(walk->batch->flags[walk->next.flow] & LP_FLOW_WRONG_PATH) &&
            !(instruction->flags & LP_INSTRUCTION_CONTINUATION))
            walk->instruction = instruction;
        lp_cursor_step(&walk->next, instruction);
    }
    return LP_OK;
}

static void note(lp_divergence *divergence, uint64_t number, uint64_t ours, uint64_t reference,
                 const lp_code *code, int64_t id)
{
    if (divergence->found) return;
    *divergence = (lp_divergence){true, number, ours, reference, 0, NULL, NULL};
    if (!lp_present(id)) return;
    const lp_instruction *instruction = lp_code_at(code, (uint32_t)id);
    divergence->pc = instruction->pc;
    divergence->text = *instruction->text ? lp_strdup(instruction->text) : NULL;
    divergence->function = lp_strdup(lp_place_function(lp_code_place(code, (uint32_t)id)));
}

static lp_status note_length(walker *longer, bool is_ours, lp_divergences *found, lp_error *err)
{
    lp_divergence *length = &found->first[LP_DIVERGES_IN_LENGTH];
    note(length, found->common, found->common, found->common, longer->source->code, longer->id);
    lp_status status = LP_OK;
    for (; status == LP_OK && longer->instruction; status = step(longer, err))
        ++*(is_ours ? &length->ours : &length->reference);
    return status;
}

static lp_status compare_flows(walker *ours, walker *reference, lp_divergences *found,
                               lp_error *err)
{
    const lp_code *code = ours->source->code;
    bool has_pcs = ours->source->facts.holds & reference->source->facts.holds & LP_HOLDS_PCS;
    for (;; found->common++) {
        lp_status status;
        if ((status = step(ours, err)) != LP_OK || (status = step(reference, err)) != LP_OK)
            return status;
        if (!ours->instruction && !reference->instruction) return LP_OK;
        if (!reference->instruction) return note_length(ours, true, found, err);
        if (!ours->instruction) return note_length(reference, false, found, err);
        if (has_pcs && ours->instruction->pc != reference->instruction->pc) {
            note(&found->first[LP_DIVERGES_IN_PC], found->common, ours->instruction->pc,
                 reference->instruction->pc, code, ours->id);
            return LP_OK;
        }
        if (ours->address && reference->address && ours->address != reference->address)
            note(&found->first[LP_DIVERGES_IN_ADDRESS], found->common, ours->address,
                 reference->address, code, ours->id);
    }
}

static void compare_times(lp_commits *ours, lp_commits *reference, uint64_t slack_cycles,
                          lp_divergences *found)
{
    lp_commit our_first = {0}, their_first = {0}, our, their;
    for (uint64_t number = 0; number < found->common; number++) {
        if (!lp_commits_next(ours, &our) || !lp_commits_next(reference, &their)) return;
        if (number == 0) our_first = our, their_first = their;
        uint64_t our_cycle = (uint64_t)our.cycle - (uint64_t)our_first.cycle;
        uint64_t their_cycle = (uint64_t)their.cycle - (uint64_t)their_first.cycle;
        if (LP_MAX(our_cycle, their_cycle) - LP_MIN(our_cycle, their_cycle) <= slack_cycles)
            continue;
        note(&found->first[LP_DIVERGES_IN_TIME], number, our_cycle, their_cycle,
             lp_timed_facts_of(ours->timed)->code, our.instruction);
        return;
    }
}

lp_status lp_find_divergences(const char *our_path, const char *reference_path,
                              uint64_t slack_cycles, lp_divergences *out, lp_error *err)
{
    *out = (lp_divergences){0};
    walker ours = {0}, reference = {0};
    lp_status status = lp_input_open_flows(&(lp_input){.path = our_path}, NULL, &ours.source, err);
    if (status == LP_OK)
        status =
            lp_input_open_flows(&(lp_input){.path = reference_path}, NULL, &reference.source, err);
    if (status == LP_OK) status = compare_flows(&ours, &reference, out, err);
    lp_source_close(ours.source);
    lp_source_close(reference.source);

    lp_commits our_commits = {0}, their_commits = {0};
    if (status == LP_OK) status = lp_commits_open(our_path, &our_commits, err);
    if (status == LP_OK && our_commits.timed)
        status = lp_commits_open(reference_path, &their_commits, err);
    out->timed = status == LP_OK && their_commits.timed;
    if (out->timed) compare_times(&our_commits, &their_commits, slack_cycles, out);
    return lp_commits_close(&our_commits, lp_commits_close(&their_commits, status, err), err);
}

void lp_divergences_release(lp_divergences *divergences)
{
    for (lp_divergence_kind kind = 0; kind < LP_DIVERGENCE_KIND_COUNT; kind++) {
        free(divergences->first[kind].text);
        free(divergences->first[kind].function);
    }
}
