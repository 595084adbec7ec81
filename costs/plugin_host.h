/* costs/plugin_host.h: what a cache keeps for its plug-ins: their clock, the lines that are on
 * their way to it, and the prefetches that they have asked for.
 *
 * Tags change at once, and whoever times an access does so after the tags have answered. So a line
 * is noted here when it takes its way, its arrival is asked for at the next access, and the
 * prefetcher hears of it at the first access from then on. Where nobody times the accesses, the
 * clock counts instructions and lines arrive at once. Empty when zeroed. */
#ifndef LP_COSTS_PLUGIN_HOST_H
#define LP_COSTS_PLUGIN_HOST_H
#include "costs/module.h"
#include "costs/request.h"

typedef struct {
    lp_plugin_access access; /* Its cycle is that of the request. */
    uint64_t evicted, arrival;
} lp_awaited_line;

typedef struct {
    const lp_module_instance *prefetcher;
    bool needs_time; /* One of the plug-ins reads the clock, or sees branches. */
    bool stops_at_pages;

    /* The clock follows cycles or instructions, and does not go back when it changes over. */
    bool is_timed;
    uint64_t cycle, last_tick;
    uint64_t untimed_accesses;

    LP_ARRAY(lp_awaited_line) awaited;
    size_t known_count; /* The first so many have their arrivals. */
    uint64_t address_in_hand;
    LP_ARRAY(lp_plugin_request) requests; /* The cache empties it. */
} lp_plugin_host;

/* Gives `setup` the way to ask for prefetches. */
void lp_plugin_host_offer(lp_plugin_host *host, lp_plugin_setup *setup);
/* Once the modules have started. Either may be empty. */
void lp_plugin_host_serve(lp_plugin_host *host, const lp_module_instance *prefetcher,
                          const lp_module_instance *replacement);
void lp_plugin_host_free(lp_plugin_host *host);

/* Moves the clock on to an access, and tells the prefetcher of the lines that have come by then.
 * `timing` is NULL if the access has no time. */
void lp_plugin_host_advance(lp_plugin_host *host, lp_cache_id cache, const lp_timing *timing,
                            uint32_t flow);
/* Adds the clock and the queues to an access that is about to be shown to a plug-in. */
void lp_plugin_host_describe(lp_plugin_host *host, lp_plugin_access *access);
/* A line has taken a way, or has bypassed the cache. */
void lp_plugin_host_fill(lp_plugin_host *host, const lp_plugin_access *access, uint64_t evicted);
void lp_plugin_host_branch(lp_plugin_host *host, const lp_plugin_branch *branch);
#endif
