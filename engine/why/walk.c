#include "engine/why/walk.h"
#include "engine/slots.h"

/* How many flows back a step looks for the one that freed an entry. */
enum { LOOK_BACK_FLOWS = 16384, STEPS_A_FLOW = 8, SAMPLED_FLOWS = LP_TABLE_CHUNK_ROWS };
enum { SLOWEST_HIT_CYCLES = 10 };

#define AT(flow, moment) LP_FLOW_AT(walk->flows, flow, moment)
#define FIELD(flow, field) LP_FLOW(walk->flows, flow, field)

/* The micro-op that was fetched before this flow, or 0. */
static int64_t flow_before(lp_columns *flows, int64_t flow)
{
    while (--flow > 0 && LP_FLOW(flows, flow, kind) > LP_KIND_MICRO_OP) {
    }
    return flow;
}

int64_t lp_committed_before(lp_columns *flows, int64_t flow)
{
    while (--flow > 0 && !lp_present(LP_FLOW_AT(flows, flow, COMMIT))) {
    }
    return flow;
}

/* A branch on a wrong path may resolve first. If it was squashed in its turn before `fetch`, the
 * last word on where to fetch was its squasher's. */
static int64_t last_squasher(lp_causal_walk *walk, int64_t cause, int64_t fetch)
{
    while (lp_present(AT(cause, SQUASH)) && AT(cause, SQUASH) <= fetch) {
        int64_t outer = FIELD(cause, cause);
        if (outer <= 0 || outer >= cause || FIELD(cause, marks) & LP_MARK_CLEARED) break;
        cause = outer;
    }
    return cause;
}

/* The flow whose squash made fetch start again at the flow after `older`, or 0. */
static int64_t redirector(lp_causal_walk *walk, int64_t flow, int64_t older)
{
    if (!older) return 0;
    int64_t marks = FIELD(older, marks), fetch = AT(flow, FETCH);
    if (marks & LP_MARK_WRONG_PATH &&
        (!(FIELD(flow, marks) & LP_MARK_WRONG_PATH) || AT(older, SQUASH) <= fetch)) {
        int64_t cause = FIELD(older, cause);
        return cause > 0 && cause < flow ? last_squasher(walk, cause, fetch)
                                         : lp_committed_before(walk->flows, flow);
    }
    return marks & LP_MARK_MISPREDICTED && AT(older, COMPLETE) <= fetch ? older : 0;
}

static void shorten(int64_t *least, int64_t from, int64_t to)
{
    if (lp_present(from) && to >= from) *least = LP_MIN(*least, to - from);
}

lp_causal_walk lp_walk_new(lp_timed *timed)
{
    lp_causal_walk made = {.timed = timed,
                           .flows = lp_timed_columns(timed, LP_STORED_FLOWS),
                           .facts = lp_timed_facts_of(timed),
                           .front_end_cycles = INT32_MAX,
                           .fetch_to_issue_cycles = INT32_MAX,
                           .hit_cycles = SLOWEST_HIT_CYCLES,
                           .redirect_cycles = INT32_MAX,
                           .in_order = true};
    lp_causal_walk *walk = &made;
    walk->guesses_lines = !walk->facts->has_stalls;
    int64_t last_issue = LP_ABSENT, older = 0;
    for (int64_t id = 1; id <= LP_MIN(walk->facts->flow_count, SAMPLED_FLOWS); id++) {
        if (FIELD(id, kind) > LP_KIND_MICRO_OP) continue;
        int64_t issue = AT(id, ISSUE), cause = redirector(walk, id, older);
        older = id;
        if (cause) shorten(&walk->redirect_cycles, AT(cause, COMPLETE), AT(id, FETCH));
        walk->guesses_lines &= !lp_present(AT(id, LINE));
        shorten(&walk->front_end_cycles, AT(id, FETCH), AT(id, DISPATCH));
        if (!lp_present(issue)) continue;
        shorten(&walk->fetch_to_issue_cycles, AT(id, FETCH), issue);
        if (FIELD(id, op_class) == LP_OP_LOAD) shorten(&walk->hit_cycles, issue, AT(id, COMPLETE));
        walk->in_order &= issue >= last_issue;
        last_issue = issue;
    }
    return made;
}

void lp_walk_from(lp_causal_walk *walk, lp_position at, int64_t earliest)
{
    walk->at = at;
    walk->earliest = earliest;
    walk->steps_left = (walk->facts->flow_count + 1) * STEPS_A_FLOW;
}

/* Gives the cycles back to `begin` to a cause. Nothing is given for a time that is absent, or that
 * is not earlier, so the segments join whatever the recording says. */
static lp_segment *spend(lp_causal_walk *walk, lp_cause cause, int64_t flow, int64_t begin)
{
    if (!lp_present(begin)) return NULL;
    begin = LP_MAX(begin, walk->earliest);
    if (begin >= walk->at.cycle) return NULL;
    lp_segment *segment = &walk->segments[walk->count++];
    *segment =
        (lp_segment){begin, walk->at.cycle, cause, flow, FIELD(flow, instruction), LP_ABSENT};
    walk->at.cycle = begin;
    return segment;
}

static void go(lp_causal_walk *walk, lp_walk_stage stage, int64_t flow)
{
    walk->at.stage = flow > 0 ? stage : LP_WALK_NONE;
    if (flow > 0) walk->at.flow = flow;
}

static bool is_by_now(const lp_causal_walk *walk, int64_t cycle)
{
    return lp_present(cycle) && cycle <= walk->at.cycle;
}

static int64_t done_at(lp_causal_walk *walk, int64_t flow)
{
    return LP_MAX(AT(flow, COMPLETE), AT(flow, DISPATCH));
}

/* Of a flow and those that share its slot after it, the last to be done. */
static int64_t last_of_slot(lp_causal_walk *walk, int64_t flow)
{
    int64_t last = flow;
    for (int64_t next = flow + 1;
         next <= walk->facts->flow_count && FIELD(next, marks) & LP_MARK_FUSED; next++)
        if (done_at(walk, next) >= done_at(walk, last)) last = next;
    return last;
}

static int64_t first_of_slot(lp_causal_walk *walk, int64_t flow)
{
    while (flow > 1 && FIELD(flow, marks) & LP_MARK_FUSED) flow--;
    return flow;
}

static void from_commit(lp_causal_walk *walk, int64_t flow)
{
    flow = first_of_slot(walk, flow);
    int64_t last = last_of_slot(walk, flow), older = lp_committed_before(walk->flows, flow);
    if (older && done_at(walk, last) < AT(older, COMMIT)) {
        spend(walk, LP_CAUSE_COMMIT, flow, AT(older, COMMIT));
        go(walk, LP_WALK_COMMIT, older);
    } else {
        spend(walk, LP_CAUSE_COMMIT, last, AT(last, COMPLETE));
        go(walk, LP_WALK_COMPLETE, last);
    }
}

static lp_cause level_cause(int64_t served)
{
    return served == LP_SERVED_L2     ? LP_CAUSE_L2
           : served == LP_SERVED_LLC  ? LP_CAUSE_LLC
           : served == LP_SERVED_DRAM ? LP_CAUSE_DRAM
                                      : LP_CAUSE_MISS;
}

static int64_t not_before(int64_t cycle, int64_t floor)
{
    return lp_present(cycle) ? LP_MAX(cycle, floor) : LP_ABSENT;
}

/* The way of the line that `flow` has waited for since `since`. */
static void through_memory(lp_causal_walk *walk, int64_t flow, const lp_timed_request *request,
                           int64_t since)
{
    lp_timed_request lower;
    if (!lp_timed_request_of(walk->timed, request->joined, &lower)) lower = *request;
    lp_cause level = level_cause(LP_MAX(lower.served, FIELD(flow, served)));
    if (lp_present(lower.dram_queue)) {
        spend(walk, LP_CAUSE_DRAM_RETURN, flow, not_before(lower.dram_return, since));
        spend(walk, LP_CAUSE_DRAM_SERVICE, flow, not_before(lower.dram_service, since));
        spend(walk, lp_present(lower.dram_service) ? LP_CAUSE_DRAM_QUEUE : LP_CAUSE_DRAM, flow,
              not_before(lower.dram_queue, since));
        level = LP_CAUSE_LOOKUP;
    }
    const lp_timed_request *waiter = lp_present(request->wait_end) ? request : &lower;
    spend(walk, level, flow, not_before(waiter->wait_end, since));
    lp_segment *wait = spend(walk, LP_CAUSE_MSHR, flow, not_before(waiter->wait_start, since));
    if (wait) wait->blocker = waiter->blocker;
    spend(walk, level, flow, since);
}

static bool divides(int64_t op_class)
{
    return op_class == LP_OP_INT_DIV || op_class == LP_OP_FP_DIV;
}

static lp_cause load_cause(lp_causal_walk *walk, int64_t flow)
{
    int64_t served = FIELD(flow, served);
    if (served == LP_SERVED_STORE)
        return AT(flow, COMPLETE) > AT(flow, ISSUE) + SLOWEST_HIT_CYCLES ? LP_CAUSE_SLOW_FORWARD
                                                                         : LP_CAUSE_FORWARD;
    if (served > LP_SERVED_L1) return level_cause(served);
    /* Where the recording names no level, a load that takes over twice the least has missed. */
    bool slow = AT(flow, COMPLETE) > AT(flow, ISSUE) + 2 * walk->hit_cycles + 2;
    return !lp_present(served) && slow ? LP_CAUSE_MISS : LP_CAUSE_LOAD;
}

static void from_complete(lp_causal_walk *walk, int64_t flow)
{
    int64_t issue = AT(flow, ISSUE), op_class = FIELD(flow, op_class);
    walk->followed_data = true;
    go(walk, LP_WALK_ISSUE, flow);
    if (op_class != LP_OP_LOAD || !lp_present(issue)) {
        lp_cause cause = divides(op_class) ? LP_CAUSE_DIVIDE : LP_CAUSE_EXECUTE;
        if (lp_present(op_class) && lp_is_kernel_class((lp_op_class)op_class))
            cause = LP_CAUSE_KERNEL;
        spend(walk, cause, flow, issue);
        return;
    }
    int64_t since = LP_MAX(issue, AT(flow, TRANSLATED));
    lp_timed_request request;
    if (lp_timed_request_of(walk->timed, FIELD(flow, request), &request) &&
        FIELD(flow, served) != LP_SERVED_STORE)
        through_memory(walk, flow, &request, since);
    else
        spend(walk, load_cause(walk, flow), flow, since);
    spend(walk, LP_CAUSE_TLB, flow, issue);
}

static void from_end(lp_causal_walk *walk, int64_t flow)
{
    lp_timed_request request;
    bool is_store = lp_present(AT(flow, COMMIT));
    int64_t since = is_store ? AT(flow, COMMIT) : FIELD(flow, start);
    int64_t own = FIELD(flow, request);
    if (lp_timed_request_of(walk->timed, lp_present(own) ? own : flow, &request)) {
        int64_t asked = lp_present(request.wait_start) ? LP_MIN(request.start, request.wait_start)
                                                       : request.start;
        through_memory(walk, flow, &request, is_store ? since : LP_MAX(since, asked));
    }
    spend(walk, is_store ? LP_CAUSE_STORE : LP_CAUSE_UNKNOWN, flow, since);
    go(walk, LP_WALK_COMMIT, is_store ? flow : 0);
}

static int64_t last_producer(lp_causal_walk *walk, int64_t flow)
{
    int64_t last = 0;
    for (size_t i = 0; i < LP_ROW_PRODUCERS; i++) {
        int64_t producer =
            lp_cell_at(walk->flows, (uint64_t)flow - 1, LP_FLOW_FIELD(producers[0]) + i);
        if (!lp_present(producer)) break;
        if (producer < flow && is_by_now(walk, AT(producer, COMPLETE)) &&
            (!last || AT(producer, COMPLETE) > AT(last, COMPLETE)))
            last = producer;
    }
    return last;
}

static int64_t issued_before(lp_causal_walk *walk, int64_t flow)
{
    while (--flow > 0 && !lp_present(AT(flow, ISSUE))) {
    }
    return flow;
}

/* A recording need not have a dispatch stage. */
static int64_t earliest_issue(lp_causal_walk *walk, int64_t flow)
{
    if (lp_present(AT(flow, DISPATCH))) return AT(flow, DISPATCH) + 1;
    return lp_present(AT(flow, FETCH)) ? AT(flow, FETCH) + walk->fetch_to_issue_cycles : LP_ABSENT;
}

static void from_issue(lp_causal_walk *walk, int64_t flow)
{
    int64_t dispatch = AT(flow, DISPATCH), producer = last_producer(walk, flow);
    int64_t ready = earliest_issue(walk, flow);
    bool waits_for_data = producer && AT(producer, COMPLETE) >= ready;
    if (waits_for_data) ready = AT(producer, COMPLETE);
    lp_cause wait = divides(FIELD(flow, op_class)) ? LP_CAUSE_DIVIDER : LP_CAUSE_PORT;
    int64_t older = walk->in_order ? issued_before(walk, flow) : 0;
    if (older && AT(older, ISSUE) > ready && is_by_now(walk, AT(older, ISSUE))) {
        spend(walk, wait, flow, AT(older, ISSUE) + 1);
        spend(walk, LP_CAUSE_IN_ORDER, flow, AT(older, ISSUE));
        go(walk, LP_WALK_ISSUE, older);
        return;
    }
    spend(walk, lp_present(AT(flow, ISSUE)) ? wait : LP_CAUSE_EXECUTE, flow, ready);
    walk->followed_data = waits_for_data;
    if (!waits_for_data) spend(walk, LP_CAUSE_SCHEDULE, flow, dispatch);
    go(walk, waits_for_data ? LP_WALK_COMPLETE : LP_WALK_DISPATCH,
       waits_for_data ? producer : flow);
}

/* From the first flow after a squash back to the cause's completion. */
static void through_refill(lp_causal_walk *walk, int64_t flow, int64_t older, int64_t cause)
{
    bool replays = FIELD(older, marks) & LP_MARK_CLEARED;
    int64_t blamed = replays ? flow : cause;
    lp_cause refill = replays                                      ? LP_CAUSE_REPLAY
                      : FIELD(cause, marks) & LP_MARK_RETURN_STACK ? LP_CAUSE_RETURN_STACK
                                                                   : LP_CAUSE_MISPREDICT;
    if (FIELD(flow, stall) == LP_STALL_RECOVERY && lp_present(AT(flow, FETCH)))
        spend(walk, LP_CAUSE_RECOVERY, blamed, AT(flow, FETCH) + walk->front_end_cycles);
    if (lp_present(AT(flow, PREDICT)) && lp_present(AT(flow, LINE))) {
        spend(walk, refill, blamed, AT(flow, LINE));
        spend(walk, LP_CAUSE_ICACHE, flow, AT(flow, PREDICT));
    }
    bool resolved = is_by_now(walk, AT(cause, COMPLETE));
    int64_t usual = resolved ? AT(cause, COMPLETE) + walk->redirect_cycles : LP_ABSENT;
    if (walk->guesses_lines && resolved && AT(flow, FETCH) > usual + walk->front_end_cycles + 2) {
        spend(walk, refill, blamed, AT(flow, FETCH));
        spend(walk, LP_CAUSE_ICACHE, flow, usual);
    }
    spend(walk, refill, blamed, resolved ? AT(cause, COMPLETE) : AT(cause, DISPATCH));
    go(walk, resolved ? LP_WALK_COMPLETE : LP_WALK_DISPATCH, cause);
}

/* The youngest older flow that had passed a moment by now, where flows pass it in order. */
static int64_t last_to_pass(lp_causal_walk *walk, int64_t flow, size_t column, bool stores)
{
    for (int64_t id = flow - 1; id > 0 && flow - id < LOOK_BACK_FLOWS; id--)
        if (is_by_now(walk, lp_cell_at(walk->flows, (uint64_t)id - 1, column)) &&
            (!stores || (FIELD(id, op_class) == LP_OP_STORE && lp_present(AT(id, COMMIT)))))
            return id;
    return 0;
}

/* The oldest of the flows that issued last. */
static int64_t last_to_issue(lp_causal_walk *walk, int64_t flow)
{
    int64_t last = 0;
    for (int64_t id = flow - 1;
         id > 0 && flow - id < LOOK_BACK_FLOWS && !is_by_now(walk, AT(id, COMMIT)); id--)
        if (is_by_now(walk, AT(id, ISSUE)) && (!last || AT(id, ISSUE) >= AT(last, ISSUE)))
            last = id;
    return last;
}

/* Goes to the event that freed the entry that dispatch waited for, if that came after `since`. */
static bool to_freed_entry(lp_causal_walk *walk, int64_t flow, int64_t stall, int64_t since)
{
    bool stores = stall == LP_STALL_SQ, issues = stall == LP_STALL_IQ;
    size_t column = stores   ? LP_FLOW_FIELD(end)
                    : issues ? LP_FLOW_FIELD(at[LP_AT_ISSUE])
                             : LP_FLOW_FIELD(at[LP_AT_COMMIT]);
    int64_t freer = issues ? last_to_issue(walk, flow) : last_to_pass(walk, flow, column, stores);
    int64_t freed = freer ? lp_cell_at(walk->flows, (uint64_t)freer - 1, column) : LP_ABSENT;
    if (freed <= since) return false;
    spend(walk, LP_CAUSE_QUEUE, flow, freed);
    go(walk, stores ? LP_WALK_END : issues ? LP_WALK_ISSUE : LP_WALK_COMMIT, freer);
    return true;
}

/* Where the simulator does not say: a flow that came straight through decode had been awaited, and
 * any other that follows an idle cycle was held up by the back end. */
static int64_t infer_stall(lp_causal_walk *walk, int64_t flow, int64_t older_dispatch)
{
    int64_t dispatch = AT(flow, DISPATCH);
    if (dispatch <= older_dispatch) return LP_ABSENT;
    if (lp_present(AT(flow, FETCH)) && dispatch - AT(flow, FETCH) <= walk->front_end_cycles)
        return LP_STALL_FRONTEND;
    return dispatch > older_dispatch + 1 ? LP_STALL_BACKEND : LP_ABSENT;
}

static void from_dispatch(lp_causal_walk *walk, int64_t flow)
{
    flow = first_of_slot(walk, flow);
    int64_t older = flow_before(walk->flows, flow), cause = redirector(walk, flow, older);
    int64_t older_dispatch = older ? AT(older, DISPATCH) : LP_ABSENT;
    int64_t stall =
        walk->facts->has_stalls ? FIELD(flow, stall) : infer_stall(walk, flow, older_dispatch);
    if (stall >= LP_STALL_ROB && stall != LP_STALL_THROTTLE) {
        int64_t since = cause ? AT(flow, FETCH) : older_dispatch;
        if (to_freed_entry(walk, flow, stall, since)) return;
    }
    if (cause) {
        through_refill(walk, flow, older, cause);
    } else if (stall == LP_STALL_FRONTEND || !lp_present(older_dispatch)) {
        spend(walk, LP_CAUSE_DECODE, flow, AT(flow, FETCH));
        go(walk, LP_WALK_FETCH, flow);
    } else {
        spend(walk, LP_CAUSE_QUEUE, flow, older_dispatch + 1);
        spend(walk, LP_CAUSE_DISPATCH, flow, older_dispatch);
        go(walk, LP_WALK_DISPATCH, older);
    }
}

static bool waited_in_fetch_queue(lp_causal_walk *walk, int64_t flow)
{
    return lp_present(AT(flow, FETCH)) &&
           AT(flow, DISPATCH) > AT(flow, FETCH) + 2 * walk->front_end_cycles;
}

static void from_fetch(lp_causal_walk *walk, int64_t flow)
{
    int64_t older = flow_before(walk->flows, flow), cause = redirector(walk, flow, older);
    if (cause) {
        through_refill(walk, flow, older, cause);
        return;
    }
    int64_t since = older ? AT(older, FETCH) : walk->earliest;
    go(walk, LP_WALK_FETCH, older);
    if (!lp_present(since) || since >= walk->at.cycle) return;
    if (AT(flow, LINE) >= walk->at.cycle) {
        spend(walk, LP_CAUSE_ICACHE, flow, LP_MAX(since, AT(flow, PREDICT)));
    } else if (waited_in_fetch_queue(walk, flow)) {
        int64_t freer = last_to_pass(walk, flow, LP_FLOW_FIELD(at[LP_AT_DISPATCH]), false);
        if (freer && AT(freer, DISPATCH) == walk->at.cycle) {
            go(walk, LP_WALK_DISPATCH, freer);
            return;
        }
    }
    bool redirected = older && FIELD(older, marks) & LP_MARK_BTB_MISS;
    /* Where the recording has no lines, a gap longer than the whole front end is a miss. */
    bool missed = walk->guesses_lines && walk->at.cycle - since > walk->front_end_cycles + 2 &&
                  !waited_in_fetch_queue(walk, flow);
    /* Fetch breaks off after a taken branch, or short of one that is one too many. */
    int64_t taken = older && FIELD(older, marks) & LP_MARK_TAKEN
                        ? older
                        : lp_taken_branch_in_slot(walk->flows, flow);
    if (redirected)
        spend(walk, LP_CAUSE_BTB, older, since);
    else if (missed)
        spend(walk, LP_CAUSE_ICACHE, flow, since);
    else
        spend(walk, taken ? LP_CAUSE_TAKEN : LP_CAUSE_FETCH, taken ? taken : flow, since);
}

bool lp_walk_step(lp_causal_walk *walk)
{
    if (walk->at.cycle <= walk->earliest) return false;
    int64_t flow = walk->at.flow;
    walk->count = 0;
    walk->followed_data = false;
    switch (walk->steps_left-- > 0 ? walk->at.stage : LP_WALK_NONE) {
    case LP_WALK_FETCH: from_fetch(walk, flow); break;
    case LP_WALK_DISPATCH: from_dispatch(walk, flow); break;
    case LP_WALK_ISSUE: from_issue(walk, flow); break;
    case LP_WALK_COMPLETE: from_complete(walk, flow); break;
    case LP_WALK_COMMIT: from_commit(walk, flow); break;
    case LP_WALK_END: from_end(walk, flow); break;
    case LP_WALK_NONE: spend(walk, LP_CAUSE_UNKNOWN, flow, walk->earliest); break;
    }
    return true;
}
