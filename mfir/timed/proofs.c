#include "mfir/timed/proofs.h"
#include "base/hash.h"
#include "base/heap.h"
#include "base/map.h"
#include "mfir/timed/columns.h"
#include <inttypes.h>

/* Tenancies come only roughly in the order of time: this many changes wait to be sorted. */
enum { WINDOW_FLOWS = 4096, UNSORTED_CHANGES = 4096 };

typedef struct {
    LP_ARRAY(int64_t) changes; /* A heap of twice the cycle, plus 1 for an acquire. */
    int64_t now, held;
} occupancy;

typedef struct {
    lp_timed *timed;
    const lp_timed_facts *facts;
    occupancy *occupancies; /* By resource. */
    lp_map unreleased;      /* From a resource's entry to when it was acquired. */
    int64_t unfinished;     /* The first dispatched flow that neither committed nor was squashed. */
    lp_timed_proofs counts;
    lp_error *err;
} prover;

static void push_change(occupancy *self, int64_t change)
{
    LP_RESERVE(self->changes, self->changes.count + 1);
    lp_heap_push(self->changes.items, self->changes.count++, &change, sizeof change);
}

static lp_status apply_changes(prover *self, size_t resource, size_t keep)
{
    occupancy *use = &self->occupancies[resource];
    const lp_timed_resource *declared = &self->facts->resources[resource];
    while (use->changes.count > keep) {
        int64_t change;
        lp_heap_pop(use->changes.items, use->changes.count--, &change, sizeof change);
        use->now = LP_MAX(use->now, change >> 1);
        use->held += change & 1 ? 1 : -1;
        if (use->held > declared->capacity)
            return lp_fail(self->err, LP_BAD_INPUT,
                           "cycle %" PRId64 ": %s holds %" PRId64
                           " entries, which passes its capacity of %" PRId64,
                           use->now, declared->name, use->held, declared->capacity);
    }
    return LP_OK;
}

static lp_status prove_occupancy(prover *self, const lp_timed_tenancy *held)
{
    const lp_timed_resource *declared = &self->facts->resources[held->resource];
    occupancy *use = &self->occupancies[held->resource];
    if (!lp_present(declared->capacity) || held->joined == 1) return LP_OK;
    self->counts.occupancy++;
    if (lp_present(held->released) && held->released <= LP_MAX(held->acquired, use->now))
        return LP_OK;
    push_change(use, held->acquired * 2 + 1);
    if (lp_present(held->released)) push_change(use, held->released * 2);
    /* Queues are taken in order, so only their releases wait. */
    size_t keep = (size_t)declared->capacity * 2;
    if (declared->until == LP_UNTIL_RELEASED) keep += UNSORTED_CHANGES;
    return apply_changes(self, (size_t)held->resource, keep);
}

static lp_status prove_release(prover *self, const lp_timed_tenancy *held)
{
    if (held->joined == 1) return LP_OK;
    const char *name = self->facts->resources[held->resource].name;
    uint64_t entry = lp_mix((uint64_t)held->resource) ^ (uint64_t)held->entry;
    const uint64_t *earlier = lp_map_find(&self->unreleased, entry);
    if (earlier)
        return lp_fail(self->err, LP_BAD_INPUT,
                       "cycle %" PRId64 ": entry %" PRId64 " of %s is acquired, but its acquire at "
                       "cycle %" PRId64 " has no release",
                       held->acquired, held->entry, name, (int64_t)*earlier);
    if (!lp_present(held->released))
        *lp_map_at(&self->unreleased, entry) = (uint64_t)held->acquired;
    else if (held->released < held->acquired)
        return lp_fail(self->err, LP_BAD_INPUT,
                       "cycle %" PRId64 ": entry %" PRId64 " of %s is released before its acquire "
                       "at cycle %" PRId64,
                       held->released, held->entry, name, held->acquired);
    return LP_OK;
}

static lp_status prove_stored_tenancies(prover *self)
{
    lp_columns *stored = lp_timed_columns(self->timed, LP_STORED_TENANCIES);
    lp_status status = LP_OK;
    for (uint64_t row = 0; row < stored->row_count && status == LP_OK; row++) {
        lp_timed_tenancy held;
        lp_columns_row(stored, row, &held, sizeof held);
        if (!lp_present(held.resource) || !lp_present(held.acquired))
            return lp_fail(self->err, LP_BAD_INPUT, "tenancy %" PRIu64 " has no acquire", row + 1);
        if (self->facts->resources[held.resource].until != LP_UNTIL_RELEASED) continue;
        self->counts.releases++;
        if ((status = prove_release(self, &held)) == LP_OK) status = prove_occupancy(self, &held);
    }
    return status;
}

static lp_status prove_flow(prover *self, const lp_timed_flow *flow)
{
    bool squashed = lp_present(flow->at[LP_AT_SQUASH]) || flow->marks & LP_MARK_WRONG_PATH;
    int64_t commit = flow->at[LP_AT_COMMIT];
    self->counts.squashed += squashed;
    if (squashed && lp_present(commit))
        return lp_fail(self->err, LP_BAD_INPUT,
                       "cycle %" PRId64 ": flow %" PRId64 " commits, although it is squashed",
                       commit, flow->id);
    if (self->facts->dropped_events) return LP_OK;
    if (lp_present(commit) && self->unfinished)
        return lp_fail(self->err, LP_BAD_INPUT,
                       "cycle %" PRId64 ": flow %" PRId64
                       " commits, but the entries that the older "
                       "flow %" PRId64 " acquired have no release",
                       commit, flow->id, self->unfinished);
    if (flow->holds && !lp_present(commit) && !lp_present(flow->end) && !self->unfinished)
        self->unfinished = flow->id;
    return LP_OK;
}

static lp_status prove_edge(prover *self, const lp_timed_edge *edge)
{
    self->counts.edges++;
    if (!lp_present(edge->target_cycle) || edge->source_cycle <= edge->target_cycle) return LP_OK;
    return lp_fail(self->err, LP_BAD_INPUT,
                   "a %s edge goes back in time, from flow %" PRId64 " at cycle %" PRId64
                   " to flow %" PRId64 " at cycle %" PRId64,
                   lp_link_words[edge->kind], edge->source, edge->source_cycle, edge->target,
                   edge->target_cycle);
}

static lp_status prove_window(prover *self, const lp_timed_window *window)
{
    lp_status status = LP_OK;
    for (size_t i = 0; i < window->flows.count && status == LP_OK; i++)
        status = prove_flow(self, &window->flows.items[i]);
    for (size_t i = 0; i < window->edges.count && status == LP_OK; i++)
        status = prove_edge(self, &window->edges.items[i]);
    if (self->facts->dropped_events) return status;
    for (size_t i = 0; i < window->tenancies.count && status == LP_OK; i++) {
        const lp_timed_tenancy *held = &window->tenancies.items[i];
        if (self->facts->resources[held->resource].until == LP_UNTIL_RELEASED) continue;
        self->counts.releases++;
        status = prove_occupancy(self, held);
    }
    return status;
}

static lp_status prove_all(prover *self)
{
    lp_timed_window window = {0};
    lp_status status = LP_OK;
    for (int64_t id = 1; id <= self->facts->flow_count && status == LP_OK; id += WINDOW_FLOWS) {
        if (!lp_timed_report(self->timed, "proving", id)) break;
        status =
            lp_timed_load(self->timed, id, WINDOW_FLOWS, LP_WINDOW_INNER_EDGES, &window, self->err);
        if (status == LP_OK) status = prove_window(self, &window);
    }
    lp_timed_window_free(&window);
    if (status == LP_OK) status = lp_timed_status(self->timed, self->err);
    if (status == LP_OK && !self->facts->dropped_events) status = prove_stored_tenancies(self);
    for (size_t i = 0; i < self->facts->resource_count && status == LP_OK; i++)
        status = apply_changes(self, i, 0);
    return status;
}

lp_status lp_timed_prove(lp_mfir_file *file, lp_timed_proofs *out, lp_error *err)
{
    prover self = {.err = err};
    lp_status status = lp_timed_open(file, &self.timed, err);
    if (status != LP_OK) return status;
    self.facts = lp_timed_facts_of(self.timed);
    self.counts.dropped_events = self.facts->dropped_events;
    self.occupancies = LP_NEW_ARRAY(occupancy, self.facts->resource_count);
    for (size_t i = 0; i < self.facts->resource_count; i++) self.occupancies[i].now = INT64_MIN;

    status = prove_all(&self);
    if (status != LP_OK) lp_fail_at(err, status, "%s", lp_mfir_name(file));
    lp_status reading = lp_timed_status(self.timed, err); /* It would explain the above. */
    if (reading != LP_OK) status = reading;
    if (status == LP_OK) *out = self.counts;

    for (size_t i = 0; i < self.facts->resource_count; i++) free(self.occupancies[i].changes.items);
    free(self.occupancies);
    lp_map_free(&self.unreleased);
    lp_timed_close(self.timed);
    return status;
}
