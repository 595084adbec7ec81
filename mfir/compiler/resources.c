/* Tenancies of shared resources, and the edges that come of them: waits, merges and evictions. */
#include "base/hash.h"
#include "mfir/compiler/state.h"

/* Entries with numbers below this are remembered after their release, for who comes next. */
enum { NUMBERED_ENTRIES = 4096 };
/* An eviction is forgotten when a later one takes its place in a table of this size. */
enum { REMEMBERED_EVICTIONS = 1 << 18 };

typedef struct {
    lp_timed_tenancy owner;
    int64_t owner_start;
    bool open;
    LP_ARRAY(lp_timed_tenancy) joined;
} entry;

typedef struct {
    lp_map entries; /* From a key to its entry's address. */
    lp_timed_tenancy last_released;
} resource;

typedef struct {
    uint64_t line;
    int64_t flow, cycle;
} eviction;

struct lp_resources {
    resource *items;
    size_t count;
    eviction evictions[REMEMBERED_EVICTIONS];
};

static entry *as_entry(uint64_t value)
{
    return (entry *)(uintptr_t)value; // NOLINT(performance-no-int-to-ptr): maps hold numbers.
}

lp_resources *lp_resources_new(const lp_domain *domain)
{
    lp_resources *resources = LP_NEW(lp_resources);
    resources->count = domain->resources.count;
    resources->items = LP_NEW_ARRAY(resource, resources->count);
    return resources;
}

static void free_entry(entry *held)
{
    free(held->joined.items);
    free(held);
}

void lp_resources_free(lp_resources *resources)
{
    if (!resources) return;
    for (size_t i = 0; i < resources->count; i++) {
        lp_map *entries = &resources->items[i].entries;
        for (size_t j = 0; j < entries->capacity; j++)
            if (entries->entries[j].used) free_entry(as_entry(entries->entries[j].value));
        lp_map_free(entries);
    }
    free(resources->items);
    free(resources);
}

static void release(lp_compiler *compiler, entry *held, int64_t cycle)
{
    if (!held->open) return;
    held->open = false;
    held->owner.released = cycle;
    lp_timed_add_tenancy(compiler->timed, &held->owner);
    for (size_t i = 0; i < held->joined.count; i++) {
        held->joined.items[i].released = cycle;
        lp_timed_add_tenancy(compiler->timed, &held->joined.items[i]);
    }
    held->joined.count = 0;
    compiler->resources->items[held->owner.resource].last_released = held->owner;
    lp_open_flow *flow = lp_open_flow_at(compiler, held->owner.flow);
    if (flow && flow->has_request) flow->request.end = LP_MAX(flow->request.end, cycle);
}

void lp_write_open_tenancies(lp_compiler *compiler)
{
    for (size_t i = 0; i < compiler->resources->count; i++) {
        const lp_map *entries = &compiler->resources->items[i].entries;
        for (size_t j = 0; j < entries->capacity; j++)
            if (entries->entries[j].used)
                release(compiler, as_entry(entries->entries[j].value), LP_ABSENT);
    }
}

static bool ended_the_wait(const lp_timed_tenancy *earlier, const lp_resource_use *use)
{
    return earlier->flow > 0 && earlier->released >= use->since && earlier->released <= use->cycle;
}

/* Returns the flow whose release let this one in. */
static int64_t note_wait(lp_compiler *compiler, const entry *held, const lp_resource_use *use)
{
    const lp_timed_tenancy *earlier = &held->owner;
    if (!ended_the_wait(earlier, use))
        earlier = &compiler->resources->items[use->resource].last_released;
    if (!ended_the_wait(earlier, use) || !lp_present(use->flow)) return LP_ABSENT;
    lp_timed_add_edge(compiler->timed,
                      &(lp_timed_edge){use->flow, earlier->flow, LP_LINK_WAIT, use->cycle,
                                       earlier->released, use->resource});
    return earlier->flow;
}

static lp_timed_tenancy tenancy_of(const lp_resource_use *use, bool joined)
{
    bool waited = lp_present(use->since) && use->since < use->cycle;
    return (lp_timed_tenancy){
        use->flow, use->resource, use->entry, use->resource_id,
        joined,    use->cycle,    LP_ABSENT,  waited ? use->since : LP_ABSENT};
}

static void acquire(lp_compiler *compiler, entry *held, const lp_resource_use *use)
{
    release(compiler, held, LP_ABSENT); /* Its release was never reported. */
    lp_timed_tenancy tenancy = tenancy_of(use, false);
    int64_t blocker = lp_present(tenancy.since) ? note_wait(compiler, held, use) : LP_ABSENT;
    lp_open_flow *flow = lp_open_flow_at(compiler, use->flow);
    if (flow &&
        compiler->domain->resources.items[use->resource].declared.role == LP_RESOURCE_MSHR) {
        bool waited = lp_present(tenancy.since);
        lp_timed_request *request = lp_request_of(flow, waited ? use->since : use->cycle);
        if (waited && (!lp_present(request->wait_start) ||
                       use->cycle - use->since > request->wait_end - request->wait_start)) {
            request->wait_start = use->since;
            request->wait_end = use->cycle;
            request->blocker = blocker;
        }
    }
    held->owner = tenancy;
    held->owner_start = flow ? flow->row.start : use->cycle;
    held->open = true;
    if (lp_present(use->until)) release(compiler, held, use->until);
}

void lp_await_request(lp_compiler *compiler, const lp_timed_edge *merge)
{
    lp_open_flow *flow = lp_open_flow_at(compiler, merge->target);
    if (!flow || !lp_present(merge->source)) return;
    if (flow->row.kind == LP_KIND_REQUEST)
        lp_request_of(flow, merge->target_cycle)->joined = merge->source;
    else if (flow->row.request == merge->source)
        return; /* A join that was also reported as a wait. */
    else
        flow->row.request = merge->source;
    lp_timed_add_edge(compiler->timed, merge);
}

static void join(lp_compiler *compiler, entry *held, const lp_resource_use *use)
{
    lp_timed_tenancy tenancy = tenancy_of(use, true);
    if (held->open) {
        LP_PUSH(held->joined, tenancy);
    } else {
        tenancy.released = LP_MAX(held->owner.released, use->cycle);
        lp_timed_add_tenancy(compiler->timed, &tenancy);
    }
    lp_await_request(compiler, &(lp_timed_edge){use->flow, held->owner.flow, LP_LINK_MERGE,
                                                use->cycle, held->owner_start, use->resource});
}

int64_t lp_use_resource(lp_compiler *compiler, lp_rule_action action, const lp_resource_use *use)
{
    lp_map *entries = &compiler->resources->items[use->resource].entries;
    uint64_t key = (uint64_t)use->entry;
    if (action == LP_RULE_ALLOC_SHARED) {
        uint64_t *address = lp_map_at(entries, key);
        if (!*address) *address = (uintptr_t)LP_NEW(entry);
        acquire(compiler, as_entry(*address), use);
        return use->flow;
    }
    const uint64_t *address = lp_map_find(entries, key);
    entry *held = address ? as_entry(*address) : NULL;
    if (!held || held->owner.resource_id != use->resource_id)
        return use->flow; /* It was dropped. */
    if (action == LP_RULE_JOIN_SHARED) {
        join(compiler, held, use);
        return use->flow;
    }
    int64_t flow = lp_present(use->flow) ? use->flow : held->owner.flow;
    release(compiler, held, use->cycle);
    if (key >= NUMBERED_ENTRIES) {
        free_entry(held);
        lp_map_remove(entries, key);
    }
    return flow;
}

static eviction *eviction_of(lp_compiler *compiler, uint64_t line)
{
    return &compiler->resources->evictions[lp_mix(line) % REMEMBERED_EVICTIONS];
}

void lp_note_eviction(lp_compiler *compiler, uint64_t line, int64_t flow, int64_t cycle)
{
    *eviction_of(compiler, line) = (eviction){line, flow, cycle};
}

void lp_note_miss(lp_compiler *compiler, uint64_t line, int64_t flow, int64_t cycle)
{
    eviction *earlier = eviction_of(compiler, line);
    if (earlier->flow < 1 || earlier->line != line || earlier->cycle > cycle || !lp_present(flow))
        return;
    lp_timed_add_edge(compiler->timed, &(lp_timed_edge){flow, earlier->flow, LP_LINK_EVICTION,
                                                        cycle, earlier->cycle, LP_ABSENT});
    lp_open_flow *missing = lp_open_flow_at(compiler, flow);
    if (missing) lp_request_of(missing, cycle)->evictor = earlier->flow;
    earlier->flow = 0;
}
