/* Finds what a recording can tell, and walks its flows. */
#include "base/suggest.h"
#include "engine/tma/walk.h"

static bool has_column(const lp_tma_walk *walk, size_t column)
{
    const lp_mfir_table *table = walk->flows->table;
    for (size_t i = 0; walk->flows->row_count && i < table->chunk_count; i++)
        if (table->chunks[i].ranges[column].min <= table->chunks[i].ranges[column].max) return true;
    return false;
}

static void assume(lp_tma_walk *walk, const char *text)
{
    lp_names_number(&walk->tma->assumptions, text);
}

static lp_status choose_dispatch_moment(lp_tma_walk *walk, lp_error *err)
{
    for (lp_moment moment = LP_AT_DISPATCH; moment >= LP_AT_FETCH; moment--) {
        walk->dispatch_column = LP_FLOW_FIELD(at) + moment;
        if (!has_column(walk, walk->dispatch_column)) continue;
        if (moment != LP_AT_DISPATCH)
            lp_names_printf(&walk->tma->assumptions, "no dispatch times: slots are counted at %s",
                            lp_moment_words[moment]);
        return LP_OK;
    }
    return lp_fail(err, LP_UNSUPPORTED,
                   "the recording has no instruction with a time of dispatch, rename, decode or "
                   "fetch; its domain needs an event with role = dispatch");
}

/* The least time that any micro-op takes between two moments; 0 if none has both. */
static int64_t least_delay(lp_tma_walk *walk, size_t from_column, size_t to_column,
                           int64_t flow_count)
{
    int64_t least = INT64_MAX;
    for (int64_t id = 1; id <= flow_count; id++) {
        int64_t from = lp_cell_at(walk->flows, (uint64_t)id - 1, from_column);
        int64_t to = lp_cell_at(walk->flows, (uint64_t)id - 1, to_column);
        if (lp_present(from) && to >= from && lp_is_micro_op(walk, id))
            least = LP_MIN(least, to - from);
    }
    return least == INT64_MAX ? 0 : least;
}

/* The least time from a squash to the dispatch of the correct path; 0 if there is no squash. */
static int64_t least_refill(lp_tma_walk *walk)
{
    int64_t least = INT64_MAX, squash = LP_ABSENT;
    for (int64_t id = 1; id <= walk->facts->flow_count; id++) {
        if (!lp_is_micro_op(walk, id)) continue;
        int64_t marks = LP_FLOW(walk->flows, id, marks), dispatch = lp_dispatch_cycle(walk, id);
        if (!(marks & LP_MARK_WRONG_PATH) && lp_present(squash) && dispatch > squash)
            least = LP_MIN(least, dispatch - squash);
        squash = marks & LP_MARK_CLEARED ? LP_ABSENT : LP_FLOW_AT(walk->flows, id, SQUASH);
    }
    return least == INT64_MAX ? 0 : least;
}

static uint64_t rob_entries(const lp_timed_facts *facts)
{
    for (size_t i = 0; i < facts->resource_count; i++)
        if (lp_same_name(facts->resources[i].name, "rob") && facts->resources[i].capacity > 0)
            return (uint64_t)facts->resources[i].capacity;
    return UINT32_MAX;
}

static void survey(lp_tma_walk *walk)
{
    const lp_timed_facts *facts = walk->facts;
    /* An empty window, as at the start, lets the first micro-ops issue as soon as any can. */
    walk->issue_depth = least_delay(walk, walk->dispatch_column, LP_FLOW_FIELD(at[LP_AT_ISSUE]),
                                    LP_MIN(facts->flow_count, LP_TABLE_CHUNK_ROWS));
    const lp_source_facts *source = lp_mfir_facts(walk->flows->file);
    walk->knows_producers = has_column(walk, LP_FLOW_FIELD(producers)) ||
                            (source && source->holds & LP_HOLDS_REGISTERS);
    walk->knows_commits = has_column(walk, LP_FLOW_FIELD(at[LP_AT_COMMIT]));
    if (!facts->has_stalls) {
        bool knows_decode = walk->dispatch_column > LP_FLOW_FIELD(at[LP_AT_DECODE]) &&
                            has_column(walk, LP_FLOW_FIELD(at[LP_AT_DECODE]));
        walk->front_column = knows_decode ? LP_FLOW_FIELD(at[LP_AT_DECODE]) : LP_FLOW_FIELD(start);
        walk->front_depth =
            least_delay(walk, walk->front_column, walk->dispatch_column, facts->flow_count);
        assume(walk, "no reasons for stalls: an empty slot is front-end bound until the next "
                     "instruction could have come through decode, and back-end bound after that");
    }
    if (!has_column(walk, LP_FLOW_FIELD(at[LP_AT_PREDICT])) &&
        !has_column(walk, LP_FLOW_FIELD(at[LP_AT_LINE]))) {
        walk->refill_limit = least_refill(walk);
        assume(walk, "no instruction-cache misses: they count as other fetch latency, and so does "
                     "the part of a refill beyond the shortest one");
    }
    if (!has_column(walk, LP_FLOW_FIELD(op_class)))
        assume(walk, "no operation classes: waits for loads count as core bound");
    else if (!has_column(walk, LP_FLOW_FIELD(served)))
        assume(walk, "no cache levels: memory-bound slots are not divided among them");
    if (!walk->knows_producers)
        assume(walk, "no dependences: waits for ports count as execution latency");
    walk->lacks_wrong_paths = source && !(source->holds & LP_HOLDS_WRONG_PATH);
    walk->rob_entries = rob_entries(facts);
    if (walk->lacks_wrong_paths)
        assume(walk,
               "no wrong paths: after a misprediction, dispatch is taken to go on at its usual "
               "rate until the ROB is full or the branch resolves");
    if (!walk->knows_commits) assume(walk, "no commit times: the stacks at commit mean nothing");
    if (facts->dropped_events)
        assume(walk, "the recording dropped events: the slots of lost instructions count as empty");
}

static void lay_out_intervals(lp_tma *tma, int64_t first_cycle, size_t count)
{
    int64_t length = (int64_t)LP_MAX((tma->cycles + count - 1) / count, 1);
    int64_t end = first_cycle + (int64_t)tma->cycles, cycle = first_cycle;
    do {
        LP_PUSH(tma->intervals,
                (lp_tma_interval){.first_cycle = cycle, .end_cycle = LP_MIN(cycle + length, end)});
    } while ((cycle += length) < end);
}

static lp_tma *new_tma(const lp_timed_facts *facts, const lp_tma_options *options)
{
    lp_tma *tma = LP_NEW(lp_tma);
    tma->code = facts->code;
    tma->width = (uint64_t)facts->width;
    tma->cycles = (uint64_t)(facts->end_cycle - facts->first_cycle);
    tma->proximity.window_cycles =
        options->window_cycles ? options->window_cycles : LP_TMA_DEFAULT_WINDOW;
    tma->accounts.count = (size_t)facts->code->count + 1;
    tma->accounts.items = LP_NEW_ARRAY(lp_tma_account *, tma->accounts.count);
    lay_out_intervals(tma, facts->first_cycle,
                      options->intervals ? options->intervals : LP_TMA_DEFAULT_INTERVALS);
    return tma;
}

static lp_status walk_flows(lp_tma_walk *walk, const lp_tma_options *options, lp_error *err)
{
    enum { PROGRESS_FLOWS = 1 << 14 };
    int64_t first = walk->facts->first_cycle;
    walk->dispatch = (lp_dispatch_walk){.position = first * walk->facts->width,
                                        .stall_ends = first,
                                        .oldest = 1,
                                        .rate_cycle = LP_ABSENT,
                                        .redirect.cycle = LP_ABSENT,
                                        .previous.instruction = LP_ABSENT,
                                        .near_from = first,
                                        .near_until = first};
    walk->commit = (lp_commit_walk){.cycle = first, .instruction = LP_ABSENT};
    lp_status status = LP_OK;
    for (int64_t id = 1; id <= walk->facts->flow_count; id++) {
        if (id % PROGRESS_FLOWS == 1 && options->progress &&
            !options->progress(options->progress_context, (size_t)id,
                               (size_t)walk->facts->flow_count)) {
            status = lp_fail(err, LP_INTERRUPTED, "interrupted");
            break;
        }
        if (!lp_is_micro_op(walk, id)) continue;
        lp_visit flow = {.id = id,
                         .instruction = LP_FLOW(walk->flows, id, instruction),
                         .marks = LP_FLOW(walk->flows, id, marks),
                         .start = LP_FLOW(walk->flows, id, start),
                         .dispatch = lp_dispatch_cycle(walk, id),
                         .starts_instruction =
                             LP_FLOW(walk->flows, id, kind) == LP_KIND_INSTRUCTION};
        if (!lp_present(flow.start)) flow.start = first;
        lp_visit_dispatch(walk, &flow);
        lp_visit_commit(walk, &flow);
    }
    lp_finish_dispatch(walk);
    lp_finish_commit(walk);
    lp_close_ledger(walk);
    lp_tma_reattribute(walk->tma, NULL);
    if (walk->dispatch.overflowed)
        assume(walk, "some instructions dispatch out of order, or more in a cycle than the width: "
                     "each takes the next free slot");
    return status;
}

lp_status lp_tma_run(lp_timed *timed, const lp_tma_options *options, lp_tma **out, lp_error *err)
{
    lp_tma_walk *walk = LP_NEW(lp_tma_walk);
    walk->timed = timed;
    walk->facts = lp_timed_facts_of(timed);
    walk->flows = lp_timed_columns(timed, LP_STORED_FLOWS);
    walk->tma = new_tma(walk->facts, options);
    lp_status status = choose_dispatch_moment(walk, err);
    if (status == LP_OK) {
        survey(walk);
        status = walk_flows(walk, options, err);
    }
    if (status == LP_OK) status = lp_timed_status(timed, err);
    if (status == LP_OK)
        *out = walk->tma;
    else
        lp_tma_free(walk->tma);
    free(walk);
    return status;
}

void lp_tma_free(lp_tma *tma)
{
    if (!tma) return;
    for (size_t i = 0; i < tma->accounts.count; i++) free(tma->accounts.items[i]);
    free(tma->accounts.items);
    free(tma->intervals.items);
    lp_names_free(&tma->assumptions);
    free(tma);
}
