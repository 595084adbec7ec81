#include "costs/plugin_host.h"

static bool queue_request(void *context, const lp_plugin_request *request)
{
    lp_plugin_host *host = context;
    if (host->requests.count == LP_PLUGIN_MAX_REQUESTS ||
        (host->stops_at_pages && (request->address ^ host->address_in_hand) >> LP_SMALL_PAGE_BITS))
        return false;
    LP_PUSH(host->requests, *request);
    return true;
}

void lp_plugin_host_offer(lp_plugin_host *host, lp_plugin_setup *setup)
{
    host->stops_at_pages = !setup->crosses_pages;
    setup->host = host;
    setup->prefetch = queue_request;
}

static bool reads_clock(const lp_module_instance *module)
{
    return lp_module_has_version(module, 2) && module->plugin->flags & LP_PLUGIN_READS_CLOCK;
}

static bool sees_branches(const lp_module_instance *prefetcher)
{
    return lp_module_has_version(prefetcher, 2) && prefetcher->plugin->prefetcher->branch;
}

void lp_plugin_host_serve(lp_plugin_host *host, const lp_module_instance *prefetcher,
                          const lp_module_instance *replacement)
{
    host->prefetcher = prefetcher;
    host->needs_time =
        reads_clock(prefetcher) || reads_clock(replacement) || sees_branches(prefetcher);
}

void lp_plugin_host_free(lp_plugin_host *host)
{
    free(host->awaited.items);
    free(host->requests.items);
}

static void tell_of_fill(lp_plugin_host *host, const lp_plugin_access *access, uint64_t evicted)
{
    const lp_plugin *plugin = host->prefetcher->plugin;
    if (!plugin || !plugin->prefetcher->fill || access->kind == LP_PLUGIN_WRONG_PATH) return;
    host->address_in_hand = access->address;
    plugin->prefetcher->fill(host->prefetcher->self, access, evicted);
}

/* They are kept in order of arrival. */
static void learn_arrivals(lp_plugin_host *host, lp_cache_id cache, const lp_timing *timing)
{
    for (; host->known_count < host->awaited.count; host->known_count++) {
        lp_awaited_line *lines = host->awaited.items, added = lines[host->known_count];
        uint64_t tick =
            timing ? timing->arrival(timing->context, cache, added.access.address / LP_LINE_BYTES)
                   : 0;
        added.arrival = host->cycle + (LP_MAX(tick, host->last_tick) - host->last_tick);
        size_t at = host->known_count;
        for (; at && lines[at - 1].arrival > added.arrival; at--) lines[at] = lines[at - 1];
        lines[at] = added;
    }
}

static void count_in_flight(const lp_plugin_host *host, size_t first, lp_plugin_access *access)
{
    access->misses_in_flight = (uint32_t)(host->known_count - first);
    access->prefetches_in_flight = 0;
    for (size_t i = first; i < host->known_count; i++)
        access->prefetches_in_flight += host->awaited.items[i].access.kind == LP_PLUGIN_PREFETCH;
}

static void deliver(lp_plugin_host *host)
{
    lp_awaited_line *lines = host->awaited.items;
    size_t come = 0;
    for (; come < host->known_count && lines[come].arrival <= host->cycle; come++) {
        lp_plugin_access *access = &lines[come].access;
        access->latency = (uint32_t)LP_MIN(lines[come].arrival - access->cycle, UINT32_MAX);
        access->cycle = lines[come].arrival;
        count_in_flight(host, come + 1, access);
        tell_of_fill(host, access, lines[come].evicted);
    }
    host->awaited.count = host->known_count -= come;
    if (come) memmove(lines, lines + come, host->known_count * sizeof *lines);
}

void lp_plugin_host_advance(lp_plugin_host *host, lp_cache_id cache, const lp_timing *timing,
                            uint32_t flow)
{
    learn_arrivals(host, cache, timing);
    if (host->is_timed != (timing != NULL)) {
        /* A warm-up lets every line arrive. */
        if (host->known_count)
            host->cycle = LP_MAX(host->cycle, host->awaited.items[host->known_count - 1].arrival);
        host->is_timed = timing != NULL;
        host->last_tick = timing ? timing->now : flow;
    }
    int64_t step = timing ? (int64_t)(timing->now - host->last_tick)
                          : (int32_t)(flow - (uint32_t)host->last_tick);
    host->last_tick += (uint64_t)LP_MAX(step, 0);
    host->cycle += (uint64_t)LP_MAX(step, 0);
    host->untimed_accesses += !timing;
    deliver(host);
}

void lp_plugin_host_describe(lp_plugin_host *host, lp_plugin_access *access)
{
    access->cycle = host->cycle;
    count_in_flight(host, 0, access);
    if (access->kind == LP_PLUGIN_WRONG_PATH || access->kind == LP_PLUGIN_WRITE_BACK) return;
    for (size_t i = 0; access->hit && i < host->known_count; i++) {
        lp_plugin_access *awaited = &host->awaited.items[i].access;
        if (awaited->address / LP_LINE_BYTES != access->address / LP_LINE_BYTES) continue;
        access->on_its_way = true;
        awaited->used_prefetch |= access->used_prefetch;
    }
}

void lp_plugin_host_fill(lp_plugin_host *host, const lp_plugin_access *access, uint64_t evicted)
{
    if (host->is_timed && access->kind != LP_PLUGIN_WRITE_BACK)
        LP_PUSH(host->awaited, (lp_awaited_line){.access = *access, .evicted = evicted});
    else
        tell_of_fill(host, access, evicted);
}

void lp_plugin_host_branch(lp_plugin_host *host, const lp_plugin_branch *branch)
{
    if (!sees_branches(host->prefetcher)) return;
    host->address_in_hand = branch->pc;
    host->prefetcher->plugin->prefetcher->branch(host->prefetcher->self, branch, host->cycle);
}
