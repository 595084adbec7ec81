/* gem5's classic caches, found by following ports. Their parameters have had three spellings:
 * `latency` in ticks until 2012, `hit_latency` in cycles until 2016, and then `tag_latency` with
 * `data_latency`. */
#include "base/text.h"
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

enum { MOST_LEVELS = 8 };

/* The next caches down from a port, and the time of the way there and back. */
typedef struct {
    lp_foreign_object *cache; /* NULL when memory comes next. */
    double banks, time, line_time;
} way_down;

static double crossing_time(const lp_gem5 *self, lp_foreign_object *object)
{
    if (lp_gem5_is(object, "*MemDelay"))
        return lp_foreign_number(self->to, object, "read_req", 0) +
               lp_foreign_number(self->to, object, "read_resp", 0);
    if (!lp_foreign_value_of(object, "frontend_latency"))
        return 2 * lp_gem5_time(self, object, "header_cycles", 0);
    return lp_gem5_time(self, object, "frontend_latency", 0) +
           lp_gem5_time(self, object, "forward_latency", 0) +
           lp_gem5_time(self, object, "response_latency", 0);
}

static double occupancy(const lp_gem5 *self, lp_foreign_object *object)
{
    const double beats =
        ceil(LP_LINE_BYTES / lp_foreign_number(self->to, object, "width", INFINITY));
    return beats ? beats * lp_gem5_period(self, object) +
                       lp_gem5_time(self, object, "header_latency|header_cycles", 1)
                 : 0;
}

/* An old bus lists the ports above it with those below, so only a cache's cpu_side leads down. */
static way_down follow(const lp_gem5 *self, const char *ports, lp_names *crossed)
{
    enum { MOST_CROSSINGS = 256 };
    lp_ini_list list = lp_ini_split(ports, " ");
    way_down found = {0};
    for (size_t i = 0; i < list.count; i++) {
        lp_foreign_object *object = lp_gem5_owner(self, list.items[i]);
        way_down way = {0};
        if (lp_gem5_is(object, "*Cache") && lp_ends_with(list.items[i], ".cpu_side")) {
            way = (way_down){object, 1, 0, 0};
        } else if (lp_gem5_is(object, "*@(XBar|Bus|Monitor|MemDelay|AddrMapper)") &&
                   lp_names_find(crossed, object->name) < 0 &&
                   crossed->texts.count < MOST_CROSSINGS) {
            lp_names_number(crossed, object->name);
            way = follow(self, lp_foreign_text(object, "mem_side_ports|mem_side_port|master|port"),
                         crossed);
            way.time += crossing_time(self, object);
            way.line_time = fmax(way.line_time, occupancy(self, object));
        }
        if (found.cache)
            found.banks += way.banks;
        else if (way.cache || !found.time)
            found = way;
    }
    lp_ini_list_free(&list);
    return found;
}

static way_down way_from(const lp_gem5 *self, const char *port)
{
    lp_names crossed = {0};
    const way_down way = follow(self, port, &crossed);
    lp_names_free(&crossed);
    return way;
}

/* Gives the level at the end of `way`, which becomes the way on from it. */
static lp_gem5_level descend(const lp_gem5 *self, way_down *way)
{
    lp_foreign_object *cache = way->cache;
    const double period = lp_gem5_period(self, cache);
    const double oldest = lp_foreign_number(self->to, cache, "latency", NAN) / period;
    const double tag =
        lp_gem5_time(self, cache, "tag_latency|hit_latency", isnan(oldest) ? 0 : oldest);
    const double data = lp_gem5_time(self, cache, "data_latency", 0);
    const double hit =
        lp_foreign_is(cache, "sequential_access", "true") && data ? tag + data : fmax(tag, data);
    lp_foreign_object *prefetcher = lp_gem5_child(self, cache, "prefetcher");
    /* Until 2012 a cache had its prefetcher's parameters among its own. */
    if (!prefetcher && !lp_foreign_is(cache, "prefetch_policy", "?(none)")) prefetcher = cache;
    const lp_gem5_level level = {
        cache,           way->banks,
        way->time + hit, lp_foreign_number(self->to, cache, "mshrs", INFINITY),
        prefetcher,      way->line_time};
    *way = way_from(self, lp_foreign_text(cache, "mem_side"));
    /* A miss is known after the tags, and pays for the response in place of the data. */
    way->time +=
        tag - hit + lp_gem5_time(self, cache, "response_latency", isnan(oldest) ? 0 : oldest);
    return level;
}

void lp_gem5_find_classic(const lp_gem5 *self, const char *code_port, const char *data_port,
                          lp_gem5_hierarchy *out)
{
    way_down way = way_from(self, data_port);
    while (way.cache && out->data.count < MOST_LEVELS) LP_PUSH(out->data, descend(self, &way));
    out->time_to_memory = way.time;
    out->line_time = way.line_time;

    way = way_from(self, code_port);
    for (size_t i = 1; i < out->data.count; i++)
        if (way.cache == out->data.items[i].cache) return;
    if (!way.cache) return;
    out->code = descend(self, &way);
    /* A CPU with no data cache of its own shares the level below its instruction cache. */
    if (out->data.count && way.cache == out->data.items[0].cache) {
        LP_PUSH(out->data, (lp_gem5_level){0});
        memmove(out->data.items + 1, out->data.items,
                (out->data.count - 1) * sizeof *out->data.items);
        out->data.items[0] = (lp_gem5_level){0};
    }
}
