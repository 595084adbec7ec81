/* The caches and TLBs of a gem5 machine, whichever of its two memory systems has them. */
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

typedef struct {
    const char *level;
    double bytes, ways, cycles, mshrs;
} usual_cache;

/* Those of gem5's example scripts (configs/common/Caches.py and Options.py). Their L2 is behind the
 * L1's response and a crossbar. A level that is left out has them too, should a user give it a
 * size. */
static const usual_cache usual_code = {"l1i", 32 << 10, 2, 2, 4};
static const usual_cache usual_data[] = {
    {"l1d", 64 << 10, 2, 2, 4}, {"l2", 2 << 20, 8, 2 + 2 + 20, 20}, {"llc", 0, 8, 20 + 2 + 20, 20}};
enum { USUAL_CYCLES_TO_MEMORY = 20 + 9, STRIDE_DEGREE = 4, TAGGED_DEGREE = 2 };

static void add_stride_settings(lp_conversion *to, lp_foreign_object *prefetcher, lp_text *name)
{
    lp_name_parameter(to, name, "entries", prefetcher, "table_entries", 64);
    lp_name_parameter(to, name, "ways", prefetcher, "table_assoc", 4);
    lp_name_parameter(to, name, "bits", prefetcher, "confidence_counter_bits", 3);
    lp_name_parameter(to, name, "start", prefetcher, "initial_confidence|start_conf", 4);
    lp_name_parameter(to, name, "threshold", prefetcher, "confidence_threshold", 50);
    /* The first switch wins over the second. */
    if (!lp_foreign_is(prefetcher, "prefetch_on_pf_hit", "true"))
        lp_text_add(name, lp_foreign_is(prefetcher, "prefetch_on_access", "true") &&
                                  !lp_foreign_is(prefetcher, "on_miss|on_miss_only", "true")
                              ? ":hits=2"
                              : ":hits=0");
    if (lp_foreign_is(prefetcher, "on_read", "false")) lp_text_add(name, ":loads=0");
    if (lp_foreign_is(prefetcher, "on_write", "false")) lp_text_add(name, ":stores=0");
}

static void put_prefetcher(const lp_gem5 *self, const lp_gem5_level *found, const char *level)
{
    lp_conversion *to = self->to;
    lp_foreign_object *prefetcher = found->prefetcher;
    const char *type = lp_foreign_text(prefetcher, "prefetch_policy|type");
    const bool is_tagged = lp_foreign_matches(type, "Tagged*"), is_code = strcmp(level, "l1i") == 0;
    const bool is_stride = !is_code && lp_foreign_matches(type, "Stride?(Prefetcher)");
    lp_text ours = {0};
    lp_text_add(&ours, !prefetcher            ? "none"
                       : is_stride            ? "gem5_stride"
                       : is_tagged || is_code ? "next_line"
                                              : "stride");
    if (is_stride) add_stride_settings(to, prefetcher, &ours);
    lp_put_prefetcher(to, level, ours.bytes,
                      lp_foreign_number(to, prefetcher, "degree|prefetch_degree|num_startup_pfs",
                                        is_tagged ? TAGGED_DEGREE : STRIDE_DEGREE),
                      1 + lp_foreign_number(to, prefetcher, "distance", 0));
    if (prefetcher) prefetcher->listed = true;
    if ((is_tagged || is_stride) &&
        !lp_foreign_is(prefetcher, "use_virtual_addresses|cross_pages", "true"))
        lp_put_text(to, lp_key_in(level, "prefetch_across_pages").text, "off");
    if (prefetcher && !is_tagged && !is_stride)
        lp_note_unmapped(to, LP_RANK_STAND_IN, lp_key_in(level, "prefetcher").text,
                         "%s: %s stands in for %.60s", found->cache->name, ours.bytes, type);
    lp_text_free(&ours);
}

static void check_replacement(const lp_gem5 *self, lp_foreign_object *cache, const char *level)
{
    /* The policy was once a word, and once the type of the tags. */
    lp_foreign_object *policy = lp_gem5_child(self, cache, "replacement_policy"),
                      *tags = lp_gem5_child(self, cache, "tags");
    const char *type = policy                        ? lp_foreign_text(policy, "type")
                       : lp_gem5_is(tags, "Random*") ? lp_foreign_text(tags, "type")
                                                     : lp_foreign_text(cache, "replacement_policy");
    if (!lp_foreign_matches(type, "?(LRU?(RP|ReplacementPolicy))"))
        lp_note_unmapped(
            self->to,
            lp_foreign_matches(type, "*@(PLRU|Pseudo)*") ? LP_RANK_SMALL : LP_RANK_STAND_IN,
            lp_key_in(level, "replacement").text, "%s: lru stands in for %.60s", cache->name, type);
    if (lp_gem5_child(self, cache, "compressor"))
        lp_note_unmapped(self->to, LP_RANK_STAND_IN, NULL, "%s: its lines are not compressed",
                         cache->name);
}

static void put_level(const lp_gem5 *self, const lp_gem5_level *found, const usual_cache *usual,
                      double pipeline_cycles)
{
    lp_conversion *to = self->to;
    const char *level = usual->level;
    put_prefetcher(self, found, level);
    if (!found->cache) {
        /* Every access pays an L1's latency, whether that is there or not. */
        const bool is_first = strncmp(level, "l1", 2) == 0;
        lp_put_cache(to, level, 0, usual->ways);
        lp_put_level(to, level, "latency", is_first ? pipeline_cycles : usual->cycles);
        lp_put_level(to, level, "mshrs", usual->mshrs);
        return;
    }
    const double bytes = lp_foreign_number(to, found->cache, "size", NAN);
    if (isnan(bytes)) lp_foreign_fail(to, 0, "the cache %.120s has no size", found->cache->name);
    found->cache->listed = true;
    lp_put_cache(to, level, found->banks * bytes,
                 lp_foreign_number(to, found->cache, "assoc", usual->ways));
    lp_put_level(to, level, "latency", pipeline_cycles + found->time / self->cpu_period);
    lp_put_level(to, level, "mshrs", found->banks * found->mshrs);
    if (found->line_time && strncmp(level, "l1", 2) != 0)
        lp_put_level(to, level, "bandwidth",
                     found->banks * LP_LINE_BYTES * self->cpu_period / found->line_time);
    check_replacement(self, found->cache, level);
    if (lp_gem5_is(found->cache, "BaseCache"))
        lp_check_line_size(to, "block_size",
                           lp_foreign_number(to, found->cache, "block_size", LP_LINE_BYTES));
}

static void put_hierarchy(const lp_gem5 *self, lp_gem5_hierarchy *found)
{
    lp_conversion *to = self->to;
    const lp_gem5_level none = {0};
    put_level(self, &found->code, &usual_code, 0);
    for (size_t i = 0; i < LP_COUNT_OF(usual_data); i++)
        put_level(self, i < found->data.count ? &found->data.items[i] : &none, &usual_data[i],
                  i ? 0 : to->latencies[LP_OP_LOAD]);
    for (size_t i = LP_COUNT_OF(usual_data); i < found->data.count; i++) {
        found->time_to_memory += found->data.items[i].time;
        lp_note_unmapped(to, LP_RANK_PART, NULL,
                         "%s: there are only three levels of cache, so this one always misses",
                         found->data.items[i].cache->name);
    }
    if (found->code.cache && found->data.count && found->code.cache == found->data.items[0].cache)
        lp_note_unmapped(to, LP_RANK_STAND_IN, "l1i.size",
                         "%s holds both code and data: each has a cache of its size",
                         found->code.cache->name);
}

static void put_usual_hierarchy(const lp_gem5 *self, lp_gem5_hierarchy *found)
{
    lp_conversion *to = self->to;
    put_hierarchy(self, found);
    for (size_t i = 0; i <= LP_COUNT_OF(usual_data); i++) {
        const usual_cache *usual = i ? &usual_data[i - 1] : &usual_code;
        lp_put_cache(to, usual->level, usual->bytes, usual->ways);
        lp_put_level(to, usual->level, "latency",
                     usual->cycles + (usual == usual_data ? to->latencies[LP_OP_LOAD] : 0));
    }
    found->time_to_memory = USUAL_CYCLES_TO_MEMORY * self->cpu_period;
    lp_note_unmapped(
        to, LP_RANK_PART, "l1d.size",
        "%s has no dcache_port, so its caches are the L1s and the L2 of gem5's example scripts",
        self->cpu->name);
}

/* A CPU that starts switched out takes over the ports of the one with its number. */
static const char *peer_of(const lp_gem5 *self, const char *port)
{
    const char *peer = lp_foreign_text(self->cpu, port),
               *number = lp_foreign_text(self->cpu, "cpu_id"), *first = "";
    for (size_t i = 0; i < self->to->objects.all.count && !*peer; i++) {
        lp_foreign_object *other = self->to->objects.all.items[i];
        if (!lp_gem5_is(other, "*CPU")) continue;
        if (!*first) first = lp_foreign_text(other, port);
        if (strcmp(lp_foreign_text(other, "cpu_id"), number) == 0)
            peer = lp_foreign_text(other, port);
    }
    return *peer ? peer : first;
}

/* When gem5 emulates system calls, a TLB miss costs nothing. */
static void convert_tlbs(const lp_gem5 *self)
{
    enum { PAGE_TABLE_LEVELS = 4 };
    lp_conversion *to = self->to;
    lp_foreign_object *mmu = lp_gem5_child(self, self->cpu, "mmu"), *owner = mmu ? mmu : self->cpu;
    lp_put_number(to, "tlb.itlb",
                  lp_foreign_number(to, lp_gem5_child(self, owner, "itb"), "size", 64));
    lp_put_number(to, "tlb.dtlb",
                  lp_foreign_number(to, lp_gem5_child(self, owner, "dtb"), "size", 64));
    lp_put_number(to, "tlb.stlb",
                  lp_foreign_number(to, lp_gem5_child(self, mmu, "l2_shared"), "size", 0));
    if (!lp_foreign_is(lp_foreign_find(&to->objects, "root"), "full_system", "true")) return;
    lp_put_number(to, "tlb.walk_latency", PAGE_TABLE_LEVELS * lp_number_put(to, "l1d.latency"));
    lp_note_unmapped(to, LP_RANK_HABIT, "tlb.walk_latency",
                     "a page walk takes the time of %d hits in the L1D, and never misses",
                     PAGE_TABLE_LEVELS);
}

void lp_gem5_convert_memory(const lp_gem5 *self)
{
    lp_conversion *to = self->to;
    lp_foreign_object *system = lp_gem5_child(self, self->cpu, "system");
    lp_check_line_size(to, "cache_line_size",
                       lp_foreign_number(to, system ? system : lp_gem5_owner(self, self->cpu->name),
                                         "cache_line_size", LP_LINE_BYTES));
    const char *code_port = peer_of(self, "icache_port"), *data_port = peer_of(self, "dcache_port");
    lp_foreign_object *peer = lp_gem5_owner(self, data_port);
    lp_gem5_hierarchy found = {0};
    if (*data_port && !peer)
        lp_foreign_fail(to, 0,
                        "the CPU's dcache_port is joined to %.120s, which is not in the file",
                        data_port);
    if (!peer) {
        put_usual_hierarchy(self, &found);
    } else {
        (lp_gem5_is(peer, "Ruby*") ? lp_gem5_find_ruby : lp_gem5_find_classic)(self, code_port,
                                                                               data_port, &found);
        put_hierarchy(self, &found);
    }
    if (lp_gem5_is(self->cpu, "*MinorCPU"))
        lp_put_number(to, "l1d.mshrs",
                      fmin(lp_number_put(to, "l1d.mshrs"),
                           lp_foreign_number(to, self->cpu, "executeMaxAccessesInMemory", 2)));
    lp_gem5_convert_dram(self, found.time_to_memory);
    if (found.line_time)
        lp_put_number(self->to, "dram.bandwidth",
                      fmin(lp_number_put(self->to, "dram.bandwidth"),
                           LP_LINE_BYTES * self->ticks_per_ns / found.line_time));
    free(found.data.items);
    convert_tlbs(self);
}
