/* ChampSim's caches and TLBs. */
#include "scenarios/foreign/champsim.h"
#include <math.h>
#include <string.h>

enum { MOST_LEVELS = 8, IP_STRIDE_DEGREE = 3 };

/* Today a cache has `sets_factor` sets for each unit that sends to it, and its latency and MSHRs
 * follow from its size. Until 2024 they were fixed. */
typedef struct {
    double sets_factor, ways;
    double old_sets, old_latency, old_mshrs, old_width;
} usual_cache;

static const usual_cache usual_l1i = {64, 8, 64, 4, 8, 2}, usual_l1d = {64, 12, 64, 5, 16, 2},
                         usual_l2c = {512, 8, 1024, 10, 32, 1},
                         usual_llc = {2048, 16, 2048, 20, 64, 1}, usual_tlb = {16, 4, 16, 1, 8, 2},
                         usual_stlb = {64, 12, 128, 8, 16, 1};

typedef struct {
    double sets, ways, hit, fill, mshrs, width;
} geometry;

static double power(const lp_champsim *self, lp_foreign_object *cache, const char *key,
                    const char *log_key, double usual)
{
    const double exponent = lp_foreign_number(self->to, cache, log_key, NAN);
    return isnan(exponent) ? lp_foreign_number(self->to, cache, key, usual) : exp2(exponent);
}

/* `sets` wins over `size`. `senders` counts the units above, and `sharers` the cores. */
static geometry geometry_of(const lp_champsim *self, lp_foreign_object *cache,
                            const usual_cache *usual, double entry_bytes, double senders,
                            double sharers)
{
#define NUMBER(keys, usual) lp_foreign_number(self->to, cache, (keys), (usual))
    geometry it = {.ways = fmax(power(self, cache, "ways", "log2_ways", usual->ways), 1)};
    const double size = power(self, cache, "size", "log2_size", NAN);
    it.sets = power(self, cache, "sets", "log2_sets",
                    !isnan(size)   ? floor(size / (it.ways * entry_bytes))
                    : self->is_old ? usual->old_sets * sharers
                                   : usual->sets_factor * senders);
    /* It indexes with whole bits: the old one wasted the sets that are over, and today's adds more.
     */
    it.sets = exp2((self->is_old ? floor : ceil)(log2(fmax(it.sets, 1))));
    const double total =
        self->is_old ? NUMBER("latency", usual->old_latency)
                     : fmax(NUMBER("latency", round(0.416 * pow(it.sets * it.ways, 0.343))), 2);
    const double fill = it.fill = NUMBER("fill_latency", self->is_old ? 1 : floor((total + 1) / 2));
    it.hit = NUMBER("hit_latency", total - fill);
    it.width = fmax(NUMBER("max_tag_check|max_read",
                           self->is_old ? usual->old_width * sharers : floor(it.sets / 512)),
                    1);
    it.mshrs =
        fmax(NUMBER("mshr_size", self->is_old ? usual->old_mshrs * sharers
                                              : floor(it.sets * fill *
                                                      NUMBER("max_fill|max_write", it.width) / 16)),
             1);
#undef NUMBER
    return it;
}

/* `pattern` is for ChampSim's name. Before 2022 each level had its own modules, such as no_l1d and
 * ip_stride_l2c. */
typedef struct {
    const char *pattern, *ours;
    double degree, distance;
} prefetcher;

#define AT_ANY_LEVEL "?(_@(instr|l1i|l1d|l2c|llc))"
enum { NONE, NEXT_LINE, IP_STRIDE, AMPM, UNKNOWN };
static const prefetcher prefetchers[] = {
    [NONE] = {"no" AT_ANY_LEVEL, "none", IP_STRIDE_DEGREE, 1},
    [NEXT_LINE] = {"next_line" AT_ANY_LEVEL, "next_line", 1, 1},
    [IP_STRIDE] = {"ip_stride" AT_ANY_LEVEL, "ip_stride", IP_STRIDE_DEGREE, 1},
    [AMPM] = {"va_ampm_lite" AT_ANY_LEVEL, "va_ampm_lite", 2, 256},
    [UNKNOWN] = {"*", "stride", IP_STRIDE_DEGREE, 1}};

static void convert_modules(const lp_champsim *self, lp_foreign_object *cache, const char *level)
{
    lp_conversion *to = self->to;
    const bool is_code = strcmp(level, "l1i") == 0;
    lp_ini_list names = lp_champsim_modules(cache, "prefetcher");
    size_t chosen = NONE;
    for (size_t i = 0; i < names.count; i++) {
        size_t kind = NONE;
        while (kind < UNKNOWN && !lp_foreign_matches(names.items[i], prefetchers[kind].pattern))
            kind++;
        const bool is_first = chosen == NONE;
        if (is_first) chosen = kind == UNKNOWN && is_code ? NEXT_LINE : kind;
        if (kind == UNKNOWN || (kind != NONE && !is_first))
            lp_note_unmapped(to, LP_RANK_STAND_IN, lp_key_in(level, "prefetcher").text,
                             "%s: prefetcher=%.60s: %s stands in for it", cache->name,
                             names.items[i], prefetchers[chosen].ours);
    }
    lp_put_prefetcher(to, level, prefetchers[chosen].ours, prefetchers[chosen].degree,
                      prefetchers[chosen].distance);
    /* With physical addresses, the next page is a stranger's. */
    if (!lp_foreign_is(cache, "virtual_prefetch", is_code ? "!(false)" : "true"))
        lp_put_text(to, lp_key_in(level, "prefetch_across_pages").text, "off");
    lp_ini_list_free(&names);

    names = lp_champsim_modules(cache, "replacement");
    if (names.count && !lp_foreign_matches(names.items[names.count - 1], "lru?(_llc)"))
        lp_note_unmapped(to, LP_RANK_STAND_IN, lp_key_in(level, "replacement").text,
                         "%s: replacement=%.60s: lru stands in for it", cache->name,
                         names.items[names.count - 1]);
    lp_ini_list_free(&names);
}

typedef struct {
    lp_foreign_object *caches[MOST_LEVELS];
    double megahertz[MOST_LEVELS];
    size_t count;
} path;

static size_t depth_in(const path *from, const lp_foreign_object *cache)
{
    size_t depth = 0;
    while (depth < from->count && from->caches[depth] != cache) depth++;
    return depth;
}

/* A cache has the clock of the one above unless it says otherwise. */
static path path_from(const lp_champsim *self, const char *name)
{
    path found = {0};
    for (double megahertz = self->megahertz; strcmp(name, "DRAM") != 0;) {
        lp_foreign_object *cache = lp_champsim_part(self, name);
        if (found.count == MOST_LEVELS || depth_in(&found, cache) < found.count) {
            lp_foreign_fail(
                self->to, 0,
                "lower_level leads round in a circle, or through more than %d caches, at %.60s",
                MOST_LEVELS, name);
            break;
        }
        if (!cache->values.count && !lp_foreign_matches(cache->name, "@(L1[ID]|L2C|LLC)"))
            lp_foreign_fail(self->to, 0, "lower_level names %.60s, and no cache has that name",
                            name);
        megahertz = found.megahertz[found.count] =
            lp_foreign_number(self->to, cache, "frequency", megahertz);
        found.caches[found.count++] = cache;
        name = lp_foreign_text(cache, "lower_level");
        if (!*name)
            name = found.count == 1 ? "L2C" : strcmp(cache->name, "L2C") == 0 ? "LLC" : "DRAM";
    }
    return found;
}

/* A cache on both paths has the defaults of its greater depth, and the faster of its clocks. */
static geometry convert_cache(lp_champsim *self, const path *own, size_t depth, const path *other,
                              bool is_code, const char *level)
{
    lp_foreign_object *cache = own->caches[depth];
    const size_t other_depth = depth_in(other, cache);
    const bool on_both = other_depth < other->count;
    const size_t rank = on_both ? LP_MAX(depth, other_depth) : depth;
    const usual_cache *usual = rank > 1  ? &usual_llc
                               : rank    ? &usual_l2c
                               : is_code ? &usual_l1i
                                         : &usual_l1d;
    const double sharers = strcmp(cache->name, "LLC") == 0 ? self->cores : 1;
    /* The page-table walker sends to the L1D, as the core does. */
    const bool has_two =
        depth ? on_both && other_depth && other->caches[other_depth - 1] != own->caches[depth - 1]
              : !is_code;
    const geometry it =
        geometry_of(self, cache, usual, self->block_bytes, sharers * (1 + has_two), sharers);
    const double megahertz = on_both ? fmax(own->megahertz[depth], other->megahertz[other_depth])
                                     : own->megahertz[depth];
    lp_put_cache(self->to, level, it.sets * it.ways * self->block_bytes, it.ways);
    /* A request pays a cache's hit latency, the fill latency of the one above, and a cycle between
     * them. A load also takes a cycle to be sent, and one to complete. */
    const double clock = self->megahertz / megahertz, beside = depth     ? self->fill_cycles
                                                               : is_code ? 0
                                                                         : 2;
    lp_put_level(self->to, level, "latency", it.hit * clock + 1 + beside);
    self->fill_cycles = it.fill * clock;
    if (depth) lp_put_level(self->to, level, "bandwidth", LP_LINE_BYTES * it.width / clock);
    lp_put_level(self->to, level, "mshrs", it.mshrs);
    convert_modules(self, cache, level);
    return it;
}

/* It has ChampSim's usual figures, should a user give it a size. */
static void leave_out(const lp_champsim *self, const usual_cache *usual, const char *level)
{
    lp_put_cache(self->to, level, 0, usual->ways);
    lp_put_level(self->to, level, "latency", usual->old_latency);
    lp_put_level(self->to, level, "mshrs", usual->old_mshrs);
    lp_put_prefetcher(self->to, level, "none", IP_STRIDE_DEGREE, 1);
}

static geometry convert_tlb(const lp_champsim *self, const char *role, const char *key,
                            const usual_cache *usual, double senders)
{
    const geometry it = geometry_of(self, lp_champsim_part(self, role), usual,
                                    lp_number_put(self->to, "tlb.page"), senders, 1);
    lp_put_number(self->to, key, it.sets * it.ways);
    return it;
}

static void convert_tlbs(const lp_champsim *self)
{
    enum { STLB_SENDERS = 3 }; /* Both TLBs, and the L2C for its prefetches. */
    lp_conversion *to = self->to;
    lp_put_power_of_two(to, "tlb.page", lp_foreign_number(to, self->core, "page_size", 4096));
    convert_tlb(self, "ITLB", "tlb.itlb", &usual_tlb, 1);
    const geometry dtlb = convert_tlb(self, "DTLB", "tlb.dtlb", &usual_tlb, 1);
    const geometry stlb = convert_tlb(self, "STLB", "tlb.stlb", &usual_stlb, STLB_SENDERS);
    /* After a miss the L1D checks its tags again. */
    lp_put_number(to, "tlb.stlb_latency",
                  stlb.hit + 1 + dtlb.fill + fmax(lp_number_put(to, "l1d.latency") - 3, 0));
    lp_put_number(to, "tlb.walk_latency", stlb.fill + 1);
    lp_put_number(to, "tlb.walkers", fmin(stlb.mshrs, 64));
}

/* A walk reads through the L1D, and once more than the table is deep. That last read is of a line
 * that each page has to itself, so the first time it goes to DRAM. The entry and the page each
 * fault then. */
void lp_champsim_convert_walks(const lp_champsim *self)
{
    lp_conversion *to = self->to;
    lp_foreign_object *memory = lp_champsim_part(self, "virtual_memory"),
                      *walker = lp_champsim_part(self, "PTW");
    const double l1d = lp_number_put(to, "l1d.latency") - 2;
    const double closed_row =
        lp_number_put(to, "dram.latency") - lp_number_put(to, "dram.row_hit_saving") / 2;
    lp_put_number(to, "tlb.walk_latency",
                  lp_number_put(to, "tlb.walk_latency") + 2 * (l1d + 1) +
                      lp_number_put(to, "l2.latency"));
    lp_put_number(to, "tlb.first_walk",
                  2 * lp_foreign_number(to, memory, "minor_fault_penalty", 200) +
                      lp_number_put(to, "llc.latency") + closed_row * self->megahertz / 1000);
    lp_put_number(to, "tlb.walk_cache",
                  lp_foreign_number(to, walker, "pscl2_set", 4) *
                      lp_foreign_number(to, walker, "pscl2_way", 8));
    lp_put_text(to, "tlb.placement",
                lp_foreign_is(memory, "randomization", "false") ? "virtual" : "random");
}

double lp_champsim_convert_caches(lp_champsim *self)
{
    const path code = path_from(self, "L1I"), data = path_from(self, "L1D");
    if (self->to->status != LP_OK) return 1;
    convert_cache(self, &code, 0, &data, true, "l1i");
    const double width = convert_cache(self, &data, 0, &code, false, "l1d").width;
    leave_out(self, &usual_l2c, "l2");
    leave_out(self, &usual_llc, "llc");
    for (size_t depth = 1; depth < data.count; depth++) {
        if (depth > 2)
            lp_note_unmapped(self->to, LP_RANK_PART, NULL,
                             "%s: there are only three levels of cache, so this one is left out",
                             data.caches[depth]->name);
        else
            convert_cache(
                self, &data, depth, &code, false,
                depth == 2 || (data.count == 2 && strcmp(data.caches[1]->name, "LLC") == 0) ? "llc"
                                                                                            : "l2");
    }
    if (code.count != data.count || (code.count > 1 && code.caches[1] != data.caches[1]))
        lp_note_unmapped(self->to, LP_RANK_STAND_IN, NULL,
                         "L1I: its misses go to the levels below the L1D, and not to its own");
    convert_tlbs(self);
    return width;
}
