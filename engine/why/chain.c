/* Choosing the stall that a seed stands for, and walking it. */
#include "engine/why/chain_walk.h"
#include <inttypes.h>

#define AT(flow, moment) LP_FLOW_AT(walk->flows, flow, moment)
#define FIELD(flow, field) LP_FLOW(walk->flows, flow, field)

typedef lp_stall_instance stall;

static int64_t length_of(const stall *found)
{
    return found->from.flow ? found->from.cycle - found->begin : -1;
}

static void consider(stall *worst, int wanted, lp_seen symptom, lp_position from, int64_t begin)
{
    stall found = {symptom, from, begin};
    if ((wanted < 0 || wanted == (int)symptom) && lp_present(begin) && lp_present(from.cycle) &&
        length_of(&found) > length_of(worst))
        *worst = found;
}

lp_seen lp_dispatch_symptom(int64_t reason)
{
    return reason == LP_STALL_ROB        ? LP_SEEN_ROB_FULL
           : reason == LP_STALL_IQ       ? LP_SEEN_IQ_FULL
           : reason <= LP_STALL_RECOVERY ? LP_SEEN_FETCH_STARVATION
                                         : LP_SEEN_DISPATCH_STALL;
}

static int64_t dispatch_before(lp_causal_walk *walk, int64_t flow)
{
    while (--flow > 0 && !lp_present(AT(flow, DISPATCH))) {
    }
    return flow ? AT(flow, DISPATCH) : walk->facts->first_cycle;
}

static void consider_dispatch(lp_causal_walk *walk, int64_t flow, int wanted, stall *worst)
{
    int64_t dispatch = AT(flow, DISPATCH), reason = FIELD(flow, stall);
    if (!lp_present(dispatch) || (walk->facts->has_stalls && !lp_present(reason))) return;
    if (!lp_present(reason))
        reason = dispatch > AT(flow, FETCH) + walk->front_end_cycles ? LP_STALL_BACKEND
                                                                     : LP_STALL_FRONTEND;
    consider(worst, wanted, lp_dispatch_symptom(reason),
             (lp_position){flow, dispatch, LP_WALK_DISPATCH}, dispatch_before(walk, flow));
}

static void consider_phases(lp_causal_walk *walk, int64_t flow, int wanted, stall *worst)
{
    if (FIELD(flow, kind) > LP_KIND_MICRO_OP) {
        consider(worst, wanted, LP_SEEN_DATA_CACHE_STALL,
                 (lp_position){flow, FIELD(flow, end), LP_WALK_END}, FIELD(flow, start));
        return;
    }
    int64_t issue = AT(flow, ISSUE), complete = AT(flow, COMPLETE), commit = AT(flow, COMMIT);
    consider_dispatch(walk, flow, wanted, worst);
    consider(worst, wanted, LP_SEEN_OPERAND_WAIT, (lp_position){flow, issue, LP_WALK_ISSUE},
             AT(flow, DISPATCH));
    consider(worst, wanted,
             FIELD(flow, op_class) == LP_OP_LOAD ? LP_SEEN_DATA_CACHE_STALL : LP_SEEN_EXECUTION,
             (lp_position){flow, complete, LP_WALK_COMPLETE}, issue);
    consider(worst, wanted, LP_SEEN_ROB_DRAIN, (lp_position){flow, commit, LP_WALK_COMMIT},
             LP_MAX(complete, AT(flow, DISPATCH)));
    if (wanted != LP_SEEN_COMMIT_STALL || !lp_present(commit)) return;
    int64_t older = lp_committed_before(walk->flows, flow);
    consider(worst, wanted, LP_SEEN_COMMIT_STALL, (lp_position){flow, commit, LP_WALK_COMMIT},
             older ? AT(older, COMMIT) : walk->facts->first_cycle);
}

/* A store waits for its line after it has committed. Most such waits delay nothing, so one counts
 * only where the seed names the store. */
static void consider_store(lp_causal_walk *walk, int64_t flow, int wanted, stall *worst)
{
    if (FIELD(flow, op_class) == LP_OP_STORE)
        consider(worst, wanted, LP_SEEN_DATA_CACHE_STALL,
                 (lp_position){flow, FIELD(flow, end), LP_WALK_END}, AT(flow, COMMIT));
}

/* Among the flows that commit, or among all in a recording where none does. */
static void consider_instances(lp_causal_walk *walk, lp_chain_seed seed, stall *worst)
{
    int64_t count = walk->facts->flow_count;
    bool commits = lp_committed_before(walk->flows, count + 1) != 0;
    for (int64_t flow = 1; flow <= count; flow++) {
        if (lp_present(seed.pc)) {
            int64_t id = FIELD(flow, instruction);
            if (!lp_present(id) ||
                lp_code_at(walk->facts->code, (uint32_t)id)->pc != (uint64_t)seed.pc)
                continue;
            consider_store(walk, flow, seed.symptom, worst);
        }
        if (!commits || lp_present(AT(flow, COMMIT)))
            consider_phases(walk, flow, seed.symptom, worst);
    }
}

void lp_find_worst_stall(lp_causal_walk *walk, lp_seen symptom, lp_range flows,
                         lp_stall_instance *worst)
{
    for (int64_t flow = flows.min; flow <= flows.max; flow++)
        if (lp_present(AT(flow, COMMIT))) consider_phases(walk, flow, (int)symptom, worst);
}

static lp_status find_stall(lp_causal_walk *walk, lp_chain_seed seed, stall *worst, lp_error *err)
{
    const lp_timed_facts *facts = walk->facts;
    if (lp_present(seed.cycle)) {
        uint64_t row = lp_columns_find(walk->flows, 0, LP_FLOW_FIELD(at[LP_AT_COMMIT]),
                                       (lp_range){seed.cycle, INT64_MAX});
        if (seed.cycle < facts->first_cycle || row == walk->flows->row_count)
            return lp_fail(err, LP_BAD_INPUT,
                           "nothing waits to commit at cycle %" PRId64
                           "; the recording runs from cycle %" PRId64 " to %" PRId64,
                           seed.cycle, facts->first_cycle, facts->end_cycle);
        consider_phases(walk, (int64_t)row + 1, LP_SEEN_COMMIT_STALL, worst);
    } else if (lp_present(seed.flow)) {
        lp_timed_flow flow;
        lp_status status = lp_timed_flow_at(walk->timed, seed.flow, &flow, err);
        if (status != LP_OK) return status;
        consider_phases(walk, seed.flow, seed.symptom, worst);
        consider_store(walk, seed.flow, seed.symptom, worst);
    } else {
        consider_instances(walk, seed, worst);
    }
    if (worst->from.flow) return LP_OK;
    const char *what = seed.symptom < 0 ? "stall" : lp_seen_terms[seed.symptom].name;
    if (lp_present(seed.flow))
        return lp_fail(err, LP_BAD_INPUT, "flow %" PRId64 " has no %s", seed.flow, what);
    if (!lp_present(seed.pc)) return lp_fail(err, LP_BAD_INPUT, "the recording has no %s", what);
    return lp_fail(err, LP_BAD_INPUT,
                   "no instruction that commits at 0x%" PRIx64
                   " has any %s; `longpole tma --by pc` lists those that stall",
                   (uint64_t)seed.pc, what);
}

static void add_segment(lp_chain *chain, const lp_segment *segment)
{
    lp_segment *last =
        chain->segments.count ? &chain->segments.items[chain->segments.count - 1] : NULL;
    bool continues = last && last->cause == segment->cause &&
                     (last->flow == segment->flow || segment->cause <= LP_CAUSE_FETCH);
    if (continues)
        last->begin = segment->begin;
    else
        LP_PUSH(chain->segments, *segment);
}

void lp_chain_add_step(lp_chain *chain, const lp_causal_walk *walk)
{
    for (size_t i = 0; i < walk->count; i++) add_segment(chain, &walk->segments[i]);
}

static void walk_back(lp_causal_walk *walk, lp_position from, int64_t until, lp_chain *chain)
{
    lp_walk_from(walk, from, until);
    while (lp_walk_step(walk)) lp_chain_add_step(chain, walk);
}

/* What a finished flow waits for is not its own operands, but whoever is at the head of the ROB. */
static void find_dominant_head(lp_causal_walk *walk, lp_chain *chain)
{
    for (int64_t flow = lp_committed_before(walk->flows, chain->flow), older;
         flow && AT(flow, COMMIT) > chain->begin; flow = older) {
        older = lp_committed_before(walk->flows, flow);
        int64_t held = LP_MIN(AT(flow, COMMIT), chain->end) -
                       LP_MAX(chain->begin, older ? AT(older, COMMIT) : LP_ABSENT);
        if (held <= LP_MAX(chain->head_cycles, 1)) continue;
        chain->head = flow;
        chain->head_instruction = FIELD(flow, instruction);
        chain->head_cycles = held;
    }
}

lp_chain lp_chain_new(lp_causal_walk *walk, lp_seen symptom, int64_t flow, int64_t begin,
                      int64_t end)
{
    return (lp_chain){symptom,   flow,      FIELD(flow, instruction), begin, end, LP_ABSENT,
                      LP_ABSENT, LP_ABSENT, .segments = {0}};
}

lp_status lp_chain_trace(lp_timed *timed, lp_chain_seed seed, lp_chain *out, lp_error *err)
{
    lp_causal_walk made = lp_walk_new(timed), *walk = &made;
    stall found = {0};
    lp_status status = find_stall(walk, seed, &found, err);
    if (status != LP_OK) return lp_timed_status(timed, err) != LP_OK ? LP_BAD_INPUT : status;

    lp_chain chain =
        lp_chain_new(walk, found.symptom, found.from.flow, found.begin, found.from.cycle);
    if (found.symptom == LP_SEEN_ROB_DRAIN) find_dominant_head(walk, &chain);
    if (lp_present(chain.head)) {
        int64_t released = LP_MIN(AT(chain.head, COMMIT), chain.end);
        walk_back(walk, found.from, released, &chain);
        found.from = (lp_position){chain.head, released, LP_WALK_COMMIT};
    }
    walk_back(walk, found.from, chain.begin, &chain);
    if ((status = lp_timed_status(timed, err)) == LP_OK)
        *out = chain;
    else
        lp_chain_release(&chain);
    return status;
}

void lp_chain_release(lp_chain *chain)
{
    free(chain->segments.items);
    *chain = (lp_chain){0};
}
