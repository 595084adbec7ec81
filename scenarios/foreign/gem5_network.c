/* The time that a message takes through Ruby's network when nothing else is in it. */
#include "scenarios/foreign/gem5.h"
#include <math.h>

typedef struct {
    lp_foreign_object *from, *to;
    double time; /* Through `from`, and along the link. */
} hop;

typedef LP_ARRAY(hop) network;

/* A router takes its latency, and then the link that the message leaves by. Only Garnet charges for
 * the link from a controller. */
static void add_hop(const lp_gem5 *self, network *hops, lp_foreign_object *link,
                    lp_foreign_object *from, lp_foreign_object *to, const char *routing_keys)
{
    if (!from || !to) return;
    const double along =
        lp_gem5_period(self, from) * lp_foreign_number(self->to, link, "latency", 1);
    const double time = routing_keys ? lp_gem5_time(self, from, routing_keys, 1) + along
                        : lp_gem5_is(link, "Garnet*") ? along
                                                      : 0;
    LP_PUSH(*hops, (hop){from, to, time});
}

static network find_hops(const lp_gem5 *self)
{
    network hops = {0};
    for (size_t i = 0; i < self->to->objects.all.count; i++) {
        lp_foreign_object *link = self->to->objects.all.items[i];
        if (lp_gem5_is(link, "*ExtLink*")) {
            lp_foreign_object *controller = lp_gem5_child(self, link, "ext_node"),
                              *router = lp_gem5_child(self, link, "int_node");
            add_hop(self, &hops, link, controller, router, NULL);
            add_hop(self, &hops, link, router, controller, "ext_routing_latency|latency");
        } else if (lp_gem5_is(link, "*IntLink*")) {
            /* Until 2016 a link went both ways. */
            const char *keys = "int_routing_latency|latency";
            add_hop(self, &hops, link, lp_gem5_child(self, link, "src_node|node_a"),
                    lp_gem5_child(self, link, "dst_node|node_b"), keys);
            add_hop(self, &hops, link, lp_gem5_child(self, link, "node_b"),
                    lp_gem5_child(self, link, "node_a"), keys);
        }
    }
    return hops;
}

static double time_at(const lp_map *times, const lp_foreign_object *node)
{
    const uint64_t *time = lp_map_find(times, (uintptr_t)node);
    return time ? (double)*time : INFINITY;
}

/* By Bellman and Ford, with the links reversed for the way back. */
static lp_map shortest_times(const network *hops, lp_foreign_object *source, bool backward)
{
    enum { LONGEST_ROUTE = 256 };
    lp_map times = {0};
    lp_map_at(&times, (uintptr_t)source);
    bool changed = true;
    for (int round = 0; changed && round < LONGEST_ROUTE; round++) {
        changed = false;
        for (size_t i = 0; i < hops->count; i++) {
            const hop *next = &hops->items[i];
            const lp_foreign_object *far = backward ? next->from : next->to;
            const double time =
                time_at(&times, backward ? next->to : next->from) + ceil(next->time);
            if (!(time < fmin(time_at(&times, far), 0x1p53))) continue;
            *lp_map_at(&times, (uintptr_t)far) = (uint64_t)time;
            changed = true;
        }
    }
    return times;
}

double lp_gem5_round_trip(const lp_gem5 *self, lp_foreign_object *source, lp_gem5_list targets)
{
    /* gem5's default is a crossbar: three routers and three links each way, of a cycle each. */
    const double usual = 2 * 3 * (1 + 1) * lp_gem5_period(self, source);
    network hops = find_hops(self);
    lp_map there = shortest_times(&hops, source, false), back = shortest_times(&hops, source, true);
    double sum = 0;
    for (size_t i = 0; i < targets.count; i++) {
        const double time = time_at(&there, targets.items[i]) + time_at(&back, targets.items[i]);
        sum += isfinite(time) ? time : usual;
    }
    lp_map_free(&there);
    lp_map_free(&back);
    free(hops.items);
    return targets.count ? sum / (double)targets.count : usual;
}
