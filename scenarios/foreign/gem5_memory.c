/* The caches, TLBs and DRAM of a gem5 machine. */
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

enum { TICKS_PER_NANOSECOND = 1000, MOST_HOPS = 4 };
enum { LOAD_PIPELINE_CYCLES = 1 }; /* From a load's issue to its access. */

/* The next thing down from a port, and the ticks of the way there and back. */
typedef struct {
    lp_foreign_object *cache; /* NULL when memory comes next. */
    double ticks;
} way_down;

static way_down follow(lp_conversion *to, const char *ports, int hops);

static way_down follow_one(lp_conversion *to, char *port, int hops)
{
    char *dot = strrchr(port, '.');
    if (dot) *dot = '\0';
    lp_foreign_object *object = lp_foreign_find(to, port);
    if (lp_gem5_is(object, "?(Noncoherent)Cache")) return (way_down){object, 0};
    if (!lp_gem5_is(object, "*@(XBar|CommMonitor)") || hops == MOST_HOPS) return (way_down){0};
    way_down rest =
        follow(to, lp_foreign_text(object, "mem_side_ports|mem_side_port|master"), hops + 1);
    rest.ticks +=
        lp_gem5_period(to, object) * (lp_foreign_number(to, object, "frontend_latency", 0) +
                                      lp_foreign_number(to, object, "forward_latency", 0) +
                                      lp_foreign_number(to, object, "response_latency", 0));
    return rest;
}

static way_down follow(lp_conversion *to, const char *ports, int hops)
{
    lp_ini_list list = lp_ini_split(ports, " ");
    way_down found = {0};
    for (size_t i = 0; i < list.count && !found.cache; i++)
        found = follow_one(to, list.items[i], hops);
    lp_ini_list_free(&list);
    return found;
}

static void convert_prefetcher(lp_conversion *to, lp_foreign_object *cache, const char *level)
{
    lp_foreign_object *prefetcher = lp_gem5_child(to, cache, "prefetcher");
    char *key = lp_format("%s.prefetcher", level);
    lp_put_text(to, key,
                !prefetcher                         ? "none"
                : lp_gem5_is(prefetcher, "Tagged*") ? "next_line"
                                                    : "stride");
    free(key);
    lp_put_level(to, level, "prefetch_degree", lp_foreign_number(to, prefetcher, "degree", NAN));
    if (prefetcher && !lp_gem5_is(prefetcher, "@(Tagged|Stride)*"))
        lp_note_unmapped(to, "%s: stride stands in for %s", cache->name,
                         lp_foreign_text(prefetcher, "type"));
    lp_foreign_object *policy = lp_gem5_child(to, cache, "replacement_policy");
    if (policy && !lp_gem5_is(policy, "LRURP"))
        lp_note_unmapped(to, "%s: lru stands in for %s", cache->name,
                         lp_foreign_text(policy, "type"));
}

/* Returns the way to the next level, whose latency takes in this one's response. */
static way_down convert_cache(lp_conversion *to, way_down way, const char *level, double cpu_period)
{
    lp_foreign_object *cache = way.cache;
    const double period = lp_gem5_period(to, cache);
    const double tag = lp_foreign_number(to, cache, "tag_latency|hit_latency", 0),
                 data = lp_foreign_number(to, cache, "data_latency", 0);
    const bool in_turn = strcmp(lp_foreign_text(cache, "sequential_access"), "true") == 0;
    cache->listed = true;
    lp_put_cache(to, level, lp_foreign_number(to, cache, "size", NAN),
                 lp_foreign_number(to, cache, "assoc", NAN));
    lp_put_level(to, level, "latency",
                 (way.ticks + period * (in_turn ? tag + data : fmax(tag, data))) / cpu_period);
    lp_put_level(to, level, "mshrs", lp_foreign_number(to, cache, "mshrs", NAN));
    convert_prefetcher(to, cache, level);
    way_down next = follow(to, lp_foreign_text(cache, "mem_side"), 0);
    next.ticks += period * lp_foreign_number(to, cache, "response_latency", 0);
    return next;
}

/* A CPU that starts switched out takes over the ports of another. */
static way_down follow_cpu_port(lp_conversion *to, lp_foreign_object *cpu, const char *port)
{
    const char *peer = lp_foreign_text(cpu, port);
    for (size_t i = 0; i < to->objects.count && !*peer; i++)
        peer = lp_foreign_text(to->objects.items[i], port);
    return follow(to, peer, 0);
}

/* Returns the ticks of the way from the last cache to memory. */
static double convert_caches(lp_conversion *to, lp_foreign_object *cpu)
{
    static const char *const levels[] = {"l1d", "l2", "llc"};
    const double period = lp_gem5_period(to, cpu);
    const way_down to_code = follow_cpu_port(to, cpu, "icache_port");
    way_down way = follow_cpu_port(to, cpu, "dcache_port");
    if (to_code.cache) convert_cache(to, to_code, "l1i", period);
    if (!way.cache) {
        lp_note_unmapped(
            to,
            "the CPU has no classic cache, as with Ruby: set [l1i], [l1d], [l2] and [llc] by hand");
        return way.ticks;
    }
    way.ticks += LOAD_PIPELINE_CYCLES * period;
    for (size_t i = 0; i < LP_COUNT_OF(levels); i++)
        if (way.cache)
            way = convert_cache(to, way, levels[i], period);
        else
            lp_put_level(to, levels[i], "size", 0);
    if (way.cache)
        lp_note_unmapped(to, "%s: there are only three levels of cache", way.cache->name);
    return way.ticks;
}

static lp_foreign_object *find_type(lp_conversion *to, const char *pattern, int *count)
{
    lp_foreign_object *first = NULL;
    *count = 0;
    for (size_t i = 0; i < to->objects.count; i++)
        if (lp_gem5_is(to->objects.items[i], pattern) && ++*count == 1)
            first = to->objects.items[i];
    return first;
}

static void convert_dram(lp_conversion *to, lp_foreign_object *dram, int channels, double way_ticks)
{
    int controllers;
    lp_foreign_object *controller = find_type(to, "@(DRAM|Mem|HBM|HeteroMem)Ctrl", &controllers);
#define NUMBER(key) lp_foreign_number(to, dram, (key), NAN)
    const double opening = NUMBER("tRP") + NUMBER("tRCD"), devices = NUMBER("devices_per_rank");
    const double queueing = lp_foreign_number(to, controller, "static_frontend_latency", 0) +
                            lp_foreign_number(to, controller, "static_backend_latency", 0);
    const double burst_bytes = devices * NUMBER("device_bus_width") * NUMBER("burst_length") / 8;
    lp_put_number(to, "dram.latency",
                  (way_ticks + queueing + opening + NUMBER("tCL") + NUMBER("tBURST")) /
                      TICKS_PER_NANOSECOND);
    lp_put_number(to, "dram.row_hit_saving", opening / TICKS_PER_NANOSECOND);
    lp_put_number(to, "dram.row_cycle", (NUMBER("tRAS") + NUMBER("tRP")) / TICKS_PER_NANOSECOND);
    lp_put_number(to, "dram.banks", NUMBER("banks_per_rank") * NUMBER("ranks_per_channel"));
    lp_put_number(to, "dram.row", exp2(round(log2(devices * NUMBER("device_rowbuffer_size")))));
    lp_put_number(to, "dram.bandwidth",
                  channels * burst_bytes * TICKS_PER_NANOSECOND / NUMBER("tBURST"));
#undef NUMBER
}

static void convert_main_memory(lp_conversion *to, double way_ticks)
{
    int channels;
    lp_foreign_object *memory = find_type(to, "DRAM@(Interface|Ctrl)", &channels);
    if (memory) {
        convert_dram(to, memory, channels, way_ticks);
    } else if ((memory = find_type(to, "SimpleMemory", &channels))) {
        lp_put_number(to, "dram.latency",
                      (way_ticks + lp_foreign_number(to, memory, "latency", NAN)) /
                          TICKS_PER_NANOSECOND);
        lp_put_number(to, "dram.bandwidth",
                      channels * TICKS_PER_NANOSECOND /
                          lp_foreign_number(to, memory, "bandwidth", NAN));
        lp_put_number(to, "dram.row_hit_saving", 0);
        lp_put_number(to, "dram.row_cycle", 0);
    } else {
        lp_note_unmapped(
            to, "the memory is neither gem5's own DRAM nor a SimpleMemory: set [dram] by hand");
        return;
    }
    memory->listed = true;
    lp_put_number(to, "dram.channels", channels);
}

/* When gem5 emulates system calls, a TLB miss costs nothing. */
static void convert_tlbs(lp_conversion *to, lp_foreign_object *cpu)
{
    lp_foreign_object *mmu = lp_gem5_child(to, cpu, "mmu");
    lp_put_number(to, "tlb.itlb",
                  lp_foreign_number(to, lp_gem5_child(to, mmu ? mmu : cpu, "itb"), "size", NAN));
    lp_put_number(to, "tlb.dtlb",
                  lp_foreign_number(to, lp_gem5_child(to, mmu ? mmu : cpu, "dtb"), "size", NAN));
    lp_put_number(to, "tlb.stlb",
                  lp_foreign_number(to, lp_gem5_child(to, mmu, "l2_shared"), "size", 0));
    if (strcmp(lp_foreign_text(lp_foreign_find(to, "root"), "full_system"), "true") == 0) return;
    lp_put_number(to, "tlb.stlb_latency", 0);
    lp_put_number(to, "tlb.walk_latency", 0);
}

void lp_gem5_convert_memory(lp_conversion *conversion, lp_foreign_object *cpu)
{
    const double line = lp_foreign_number(conversion, lp_gem5_child(conversion, cpu, "system"),
                                          "cache_line_size", 64);
    if (line != 64) lp_note_unmapped(conversion, "cache_line_size=%g: lines are 64 bytes", line);
    convert_main_memory(conversion, convert_caches(conversion, cpu));
    convert_tlbs(conversion, cpu);
}
