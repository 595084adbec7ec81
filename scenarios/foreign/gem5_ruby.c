/* gem5's Ruby caches. A file does not name its protocol, so that is told from the controllers'
 * parameters. A level's time is that of the messages of a load that no other core shares, as the
 * transitions in src/mem/ruby/protocol send them. Most protocols ignore a cache's own latencies. */
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

#define DATA_CACHE "L1Dcache|Dcache|L1DcacheMemory|cacheMemory|cache"
#define CODE_CACHE "L1Icache|Icache|L1IcacheMemory|cacheMemory|cache"
#define L2_CACHE "L2cache|L2cacheMemory"

enum { MOST_LEVELS = 8 };

typedef struct {
    const lp_gem5 *gem5;
    lp_gem5_hierarchy *out;
    lp_foreign_object *controller; /* Of the last level so far. */
    double miss_time;              /* That a miss there takes beyond a hit, but for the network. */
} walk;

static double time_of(const walk *self, lp_foreign_object *object, const char *keys,
                      double usual_cycles)
{
    return lp_gem5_time(self->gem5, object, keys, usual_cycles);
}

static bool has(lp_foreign_object *object, const char *keys)
{
    return lp_foreign_value_of(object, keys);
}

/* A cache has no clock, and counts in its controller's. */
static double array_time(const walk *self, lp_foreign_object *controller, lp_foreign_object *cache,
                         const char *key)
{
    return lp_gem5_period(self->gem5, controller) *
           lp_foreign_number(self->gem5->to, cache, key, 1);
}

/* The CPU may be the sequencer's parent, so a typed controller goes first. */
static lp_foreign_object *controller_of(const lp_gem5 *gem5, lp_foreign_object *sequencer)
{
    for (size_t i = 0; sequencer && i < gem5->to->objects.all.count; i++) {
        lp_foreign_object *object = gem5->to->objects.all.items[i];
        if (lp_gem5_is(object, "*_Controller") &&
            lp_gem5_child(gem5, object, "sequencer") == sequencer)
            return object;
    }
    return sequencer ? lp_gem5_owner(gem5, sequencer->name) : NULL;
}

/* The controllers that have one of `keys`, and are neither a core's own nor another cluster's. */
static lp_gem5_list controllers_with(const walk *self, const char *keys)
{
    const lp_gem5 *gem5 = self->gem5;
    const char *cluster = lp_foreign_text(self->controller, "cluster_id");
    lp_gem5_list list = {0};
    for (size_t i = 0; i < gem5->to->objects.all.count; i++) {
        lp_foreign_object *object = gem5->to->objects.all.items[i];
        if (!lp_gem5_is(object, "?(*_Controller)") || !lp_gem5_is_local(gem5, object)) continue;
        if (!lp_gem5_child(gem5, object, keys) || has(object, "sequencer")) continue;
        if (has(object, "directory") || !has(object, "cluster_id") ||
            strcmp(lp_foreign_text(object, "cluster_id"), cluster) == 0)
            LP_PUSH(list, object);
    }
    return list;
}

static lp_foreign_object *prefetcher_of(const walk *self, lp_foreign_object *controller)
{
    return lp_foreign_is(controller, "enable_prefetch|use_prefetcher", "true")
               ? lp_gem5_child(self->gem5, controller, "prefetcher")
               : NULL;
}

static lp_gem5_level level_of(const walk *self, lp_foreign_object *controller,
                              lp_foreign_object *cache, double time)
{
    controller->listed = true;
    return (lp_gem5_level){cache,
                           1,
                           time,
                           lp_foreign_number(self->gem5->to, controller, "number_of_TBEs", 256),
                           prefetcher_of(self, controller),
                           0};
}

/* `hit_time` and `miss_time` are spent in the new level's controller, and `way` on getting to it.
 */
static void add_level(walk *self, lp_foreign_object *controller, const char *cache_keys,
                      size_t banks, double way, double hit_time, double miss_time)
{
    lp_gem5_level level =
        level_of(self, controller, lp_gem5_child(self->gem5, controller, cache_keys),
                 self->miss_time + way + hit_time);
    level.banks = (double)banks;
    LP_PUSH(self->out->data, level);
    self->controller = controller;
    self->miss_time = miss_time - hit_time;
}

/* MESI_Two_Level, MESI_Three_Level, MOESI_CMP_directory and MOESI_CMP_token. */
static void add_shared_level(walk *self)
{
    lp_gem5_list banks = controllers_with(self, L2_CACHE);
    if (banks.count) {
        lp_foreign_object *l2 = banks.items[0];
        double hit = time_of(self, l2, "l2_response_latency|response_latency", 2);
        if (has(l2, "response_latency"))
            hit = fmax(hit, array_time(self, l2, lp_gem5_child(self->gem5, l2, L2_CACHE),
                                       "tagAccessLatency"));
        /* With tokens, memory answers the L1 itself. */
        const double fill =
            has(l2, "N_tokens") ? 0 : time_of(self, l2, "to_l1_latency|response_latency", 1);
        add_level(self, l2, L2_CACHE, banks.count,
                  lp_gem5_round_trip(self->gem5, self->controller, banks), hit,
                  time_of(self, l2, "l2_request_latency|request_latency", 2) + fill);
    }
    free(banks.items);
}

/* MESI_Three_Level's L1, which is joined to its core's L0 by a pair of buffers. */
static void add_private_level(walk *self)
{
    lp_gem5_list all = controllers_with(self, "cache");
    if (all.count) {
        const double response = time_of(self, all.items[0], "l1_response_latency", 2);
        add_level(self, all.items[0], "cache", 1, 0, response,
                  time_of(self, all.items[0], "l1_request_latency", 2) + response);
    }
    free(all.items);
}

/* The memory's response spends a cycle in a queue, and one more in the directory. */
static void add_directory(walk *self)
{
    lp_gem5_list homes = controllers_with(self, "directory");
    lp_foreign_object *home = homes.count ? homes.items[0] : NULL;
    self->out->time_to_memory =
        self->miss_time + lp_gem5_round_trip(self->gem5, self->controller, homes) +
        time_of(self, home, "to_mem_ctrl_latency|to_memory_controller_latency", 1) +
        lp_gem5_period(self->gem5, home) + time_of(self, home, "to_mem_ctrl_latency", 1);
    free(homes.items);
}

static void walk_directory_protocol(walk *self)
{
    lp_foreign_object *l1 = self->controller;
    self->miss_time = time_of(self, l1, "l1_request_latency|request_latency|issue_latency", 2);
    if (has(l1, L2_CACHE)) { /* MOESI_hammer looks at both of its levels at once. */
        const double request = self->miss_time;
        self->miss_time = 0;
        add_level(self, l1, L2_CACHE, 1, 0, time_of(self, l1, "l2_cache_hit_latency", 10), request);
    } else {
        if (has(l1, "Dcache")) add_private_level(self);
        add_shared_level(self);
    }
    add_directory(self);
}

/* A home node that is only a directory has a token cache, in which it allocates nothing. */
static bool chi_keeps_data(lp_foreign_object *node)
{
    static const char *const keys[] = {"alloc_on_readshared", "alloc_on_readunique",
                                       "alloc_on_writeback", "alloc_on_seq_acc"};
    for (size_t i = 0; i < LP_COUNT_OF(keys); i++)
        if (!lp_foreign_is(node, keys[i], "false")) return true;
    return false;
}

/* Each node of CHI names the next ones down. Tags and data are read at once. */
static void walk_chi(walk *self)
{
    const lp_gem5 *gem5 = self->gem5;
    lp_foreign_object *l1 = self->controller;
    self->miss_time = time_of(self, l1, "allocation_latency", 0) +
                      time_of(self, l1, "request_latency", 1) + lp_gem5_period(gem5, l1) -
                      self->out->data.items[0].time;
    for (int depth = 0; depth < MOST_LEVELS; depth++) {
        lp_gem5_list below = lp_gem5_children(gem5, self->controller, "downstream_destinations");
        /* A node for TLB maintenance can be among them. */
        size_t kept = 0;
        for (size_t i = 0; i < below.count; i++)
            if (!lp_gem5_is(below.items[i], "*MiscNode*")) below.items[kept++] = below.items[i];
        below.count = kept;
        const double way = lp_gem5_round_trip(gem5, self->controller, below);
        lp_foreign_object *node = kept ? below.items[0] : NULL,
                          *cache = lp_gem5_child(gem5, node, "cache");
        free(below.items);
        const double passing =
            time_of(self, node, "allocation_latency", 0) + time_of(self, node, "data_latency", 1);
        if (!cache) {
            self->out->time_to_memory = self->miss_time + way + passing +
                                        time_of(self, node, "to_memory_controller_latency", 1) +
                                        lp_gem5_period(gem5, node);
            return;
        }
        const double miss = passing + time_of(self, node, "read_miss_latency", 0) +
                            time_of(self, node, "request_latency", 1);
        if (chi_keeps_data(node)) {
            add_level(self, node, "cache", kept, way,
                      passing + time_of(self, node, "read_hit_latency", 0) +
                          array_time(self, node, cache, "dataAccessLatency"),
                      miss);
        } else {
            self->miss_time += way + miss;
            self->controller = node;
        }
    }
}

static bool is_chi(lp_foreign_object *controller)
{
    return has(controller, "is_HN|allocation_latency") ||
           lp_gem5_is(controller, "?(CHI_)Cache_Controller");
}

static lp_gem5_level first_level(const walk *self, lp_foreign_object *sequencer, bool is_code)
{
    const lp_gem5 *gem5 = self->gem5;
    lp_foreign_object *controller = controller_of(gem5, sequencer);
    lp_foreign_object *cache = lp_gem5_child(gem5, controller, is_code ? CODE_CACHE : DATA_CACHE);
    if (!cache) cache = lp_gem5_child(gem5, sequencer, is_code ? "icache" : "dcache");
    if (!cache || !controller) return (lp_gem5_level){0};
    /* The hit's time has moved from the cache to the sequencer, and from there to the controller.
     */
    double time = time_of(self, controller, "mandatory_queue_latency", 1);
    if (is_chi(controller))
        time = lp_gem5_period(gem5, controller) +
               time_of(self, controller, "allocation_latency", 0) +
               array_time(self, controller, cache, "dataAccessLatency");
    else if (has(sequencer, "dcache_hit_latency"))
        time = time_of(self, sequencer, is_code ? "icache_hit_latency" : "dcache_hit_latency", 1);
    else if (has(cache, "latency"))
        time = array_time(self, controller, cache, "latency");
    else if (has(controller, "use_timeout_latency") &&
             !has(controller, "N_tokens")) /* MOESI_CMP_directory */
        time = array_time(self, controller, cache, "tagAccessLatency");
    lp_gem5_level level = level_of(self, controller, cache, time);
    level.mshrs =
        fmin(level.mshrs, lp_foreign_number(gem5->to, sequencer, "max_outstanding_requests", 16));
    if (is_code && !is_chi(controller)) level.prefetcher = NULL;
    return level;
}

void lp_gem5_find_ruby(const lp_gem5 *self, const char *code_port, const char *data_port,
                       lp_gem5_hierarchy *out)
{

    lp_foreign_object *sequencer = lp_gem5_owner(self, data_port);
    walk down = {self, out, controller_of(self, sequencer), 0};
    const lp_gem5_level l1d = first_level(&down, sequencer, false);
    if (!l1d.cache || !lp_gem5_is(down.controller, "?(?(*_)?(L0|L1)Cache_Controller)")) {
        const char *type = lp_foreign_text(down.controller, "type");
        lp_foreign_fail(self->to, 0,
                        "the CPU's caches are behind %.80s%s%.40s, of a Ruby protocol that is not "
                        "converted; those that are "
                        "converted are MI_example, MESI_Two_Level, MESI_Three_Level, "
                        "MOESI_CMP_directory, MOESI_CMP_token, "
                        "MOESI_hammer and CHI",
                        (down.controller ? down.controller : sequencer)->name, *type ? ", a " : "",
                        type);
        return;
    }
    LP_PUSH(out->data, l1d);
    out->code = first_level(&down, lp_gem5_owner(self, code_port), true);
    if (!out->code.cache) out->code = l1d;
    (is_chi(down.controller) ? walk_chi : walk_directory_protocol)(&down);
    lp_note_unmapped(self->to, LP_RANK_HABIT, NULL,
                     "Ruby: the latencies are those of an idle network, with no coherence traffic "
                     "and no back-invalidation");
}
