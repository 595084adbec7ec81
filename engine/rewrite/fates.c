#include "engine/rewrite/fates.h"
#include "costs/branch_unit.h"
#include "costs/hierarchy.h"
#include "costs/replay.h"

enum { RECENT_LINES = 1 << 13 };

/* A line may still be on its way until a window after its first use, so the accesses to it until
 * then are served by the level that it comes from. */
typedef struct {
    uint64_t line, until;
    lp_level from;
    bool is_used;
} recent_line;

struct lp_fates {
    lp_hierarchy *caches;
    lp_branch_unit *predictor;
    const lp_criticality *criticality;
    uint64_t flows, fetched_line, window;
    recent_line recent[RECENT_LINES];
};

typedef struct {
    uint64_t cycles, executions, pc;
} ranked_instruction;

static int by_cycles(const void *left, const void *right)
{
    const ranked_instruction *a = left, *b = right;
    if (a->cycles != b->cycles) return a->cycles > b->cycles ? -1 : 1;
    return (a->pc > b->pc) - (a->pc < b->pc);
}

lp_criticality lp_criticality_of(const lp_graph_result *result, size_t lane, const lp_code *code)
{
    ranked_instruction *ranked = LP_NEW_ARRAY(ranked_instruction, result->static_count);
    for (uint32_t id = 0; id < result->static_count; id++)
        ranked[id] = (ranked_instruction){lp_graph_cycles_at(result, lane, id),
                                          result->executions[id], lp_code_at(code, id)->pc};
    qsort(ranked, result->static_count, sizeof *ranked, by_cycles);
    lp_criticality criticality = {0};
    for (const ranked_instruction *next = ranked; next < ranked + result->static_count; next++) {
        if (next->cycles && !lp_map_find(&criticality.ahead, next->pc))
            *lp_map_at(&criticality.ahead, next->pc) = criticality.executions;
        criticality.executions += next->executions;
    }
    free(ranked);
    return criticality;
}

lp_status lp_fates_new(const lp_scenario *scenario, const lp_source_facts *facts,
                       const lp_criticality *criticality, lp_fates **out, lp_error *err)
{
    const unsigned needs = lp_scenario_needs(scenario);
    lp_fates *fates = *out = LP_NEW(lp_fates);
    fates->window = scenario->machine.core_rob;
    if (needs & LP_NEEDS_CRITICALITY && !(fates->criticality = criticality))
        return lp_fail(err, LP_UNSUPPORTED,
                       "critical: goes by the baseline's critical path; use it in a scenario of "
                       "`longpole run` or `whatif`, without --quick");
    lp_status status = LP_OK;
    if (needs & LP_NEEDS_LEVELS)
        status = lp_hierarchy_new(&scenario->machine, facts, &fates->caches, err);
    if (status == LP_OK && needs & LP_NEEDS_PREDICTIONS)
        status = lp_branch_unit_new(&scenario->machine, &fates->predictor, err);
    return status;
}

void lp_fates_free(lp_fates *fates)
{
    if (!fates) return;
    lp_hierarchy_free(fates->caches);
    lp_branch_unit_free(fates->predictor);
    free(fates);
}

static recent_line *recent_at(lp_fates *fates, uint64_t line)
{
    return &fates->recent[lp_mix(line) % RECENT_LINES];
}

static lp_level level_of(lp_fates *fates, lp_access access)
{
    const lp_access_outcome outcome = lp_hierarchy_access(fates->caches, &access);
    const uint64_t line = access.address / LP_LINE_BYTES;
    recent_line *own = recent_at(fates, line);
    bool is_recent = own->line == line && fates->flows < own->until;
    const lp_level level = LP_MAX(outcome.level, is_recent ? own->from : LP_LEVEL_L1);
    if (outcome.level || (is_recent && !own->is_used))
        *own = (recent_line){line, fates->flows + fates->window, level, true};
    for (const lp_traffic *sent = outcome.traffic; sent < outcome.traffic + outcome.traffic_count;
         sent++) {
        recent_line *entry = recent_at(fates, sent->line);
        if (!sent->walks && !sent->write_back &&
            (entry->line != sent->line || entry->until <= fates->flows))
            *entry = (recent_line){sent->line, fates->flows + LP_RECENT_FLOWS, sent->from, false};
    }
    return level;
}

static uint8_t levels_of(lp_fates *fates, const lp_instruction *instruction,
                         const uint64_t *addresses)
{
    if (instruction->pc / LP_LINE_BYTES != fates->fetched_line)
        lp_hierarchy_access(fates->caches, &(lp_access){LP_ACCESS_FETCH, false, instruction->pc,
                                                        instruction->pc, fates->flows});
    fates->fetched_line = instruction->pc / LP_LINE_BYTES;
    lp_level deepest = LP_LEVEL_L1;
    for (const lp_uop *uop = instruction->uops; uop < instruction->uops + instruction->uop_count;
         uop++) {
        if (!lp_uop_accesses_memory(uop)) continue;
        lp_level level = level_of(
            fates, (lp_access){uop->op_class == LP_OP_LOAD ? LP_ACCESS_LOAD : LP_ACCESS_STORE,
                               false, instruction->pc, *addresses++, fates->flows});
        deepest = LP_MAX(deepest, level);
    }
    fates->flows += !(instruction->flags & LP_INSTRUCTION_CONTINUATION);
    return instruction->access_count ? (uint8_t)(1 << deepest) : 0;
}

lp_fate lp_fate_of(lp_fates *fates, const lp_instruction *instruction, const lp_batch *batch,
                   lp_cursor at)
{
    const uint64_t *ahead =
        fates->criticality ? lp_map_find(&fates->criticality->ahead, instruction->pc) : NULL;
    lp_fate fate = {.criticality =
                        ahead ? (double)*ahead / (double)fates->criticality->executions : 1};
    if (batch->flags[at.flow] & LP_FLOW_WRONG_PATH) return fate;
    if (fates->caches)
        fate.levels = levels_of(fates, instruction,
                                instruction->access_count ? batch->addresses + at.access : NULL);
    if (fates->predictor && instruction->branch) {
        const lp_branch_site site = lp_branch_site_of(instruction);
        fate.mispredicted = lp_branch_unit_resolve(fates->predictor, &site, batch->flags[at.flow],
                                                   batch->targets[at.branch])
                                .mispredicted;
    }
    return fate;
}
