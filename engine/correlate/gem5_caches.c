/* One core's misses in a dump of gem5's. Those that joined a miss under way are left out, as ours
 * are: a classic cache counts the others as MSHR misses, and Ruby's sequencer holds them back. */
#include "base/text.h"
#include "engine/correlate/gem5_dump.h"
#include <fnmatch.h>
#include <math.h>

typedef struct {
    lp_cache_id level;
    char *object;
    const char *requestor; /* "total", or as "cpu1.data". */
    double misses;
} cache_count;

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* In CHI and in the middle of MESI_Three_Level, the array is called `cache` and its controller has
 * the telling name. The latter protocol's L2cache is a third level. */
static lp_cache_id level_of(const char *object, bool has_middle_level)
{
    const char *last = strrchr(object, '.');
    if (last && strcmp(last, ".cache") == 0) {
        if (matches("*.@(l1cntrl|l2controllers)*([0-9]).cache", object)) return LP_L2;
        if (matches("*.hnf*([0-9]).cntrl.cache", object)) return LP_LLC;
        while (last > object && *--last != '.') {
        }
    }
    const char *name = last && *last == '.' ? last + 1 : object;
    if (matches("@(icache|l1i)*", name)) return LP_L1I;
    if (matches("@(dcache|l1d)*", name)) return LP_L1D;
    if (matches("l2*", name)) return has_middle_level ? LP_LLC : LP_L2;
    return matches("@(l3|llc)*", name) ? LP_LLC : LP_CACHE_COUNT;
}

typedef LP_ARRAY(cache_count) count_list;

static count_list list_counts(const lp_gem5_dump *dump)
{
    count_list list = {0};
    bool has_classic = false, has_middle_level = false;
    for (size_t i = 0; i < dump->values.count; i++) {
        const char *name = dump->names.texts.items[i];
        has_classic |= strstr(name, ".demandmshrmisses") || strstr(name, ".overallmisses");
        has_middle_level |= strstr(name, "demandmisses") &&
                            matches("*.@(l1cntrl|l2controllers)*([0-9]).cache.*", name);
    }
    for (size_t i = 0; i < dump->values.count; i++) {
        const char *name = dump->names.texts.items[i];
        const char *at = strstr(name, has_classic ? ".demandmshrmisses" : ".demandmisses");
        if (!at && !has_classic) at = strstr(name, ".mdemandmisses");
        if (!at) continue;
        const char *rest = at + 1 + strcspn(at + 1, ":0123456789");
        if (*rest && !lp_starts_with(rest, "::")) continue;
        char *object = lp_format("%.*s", (int)(at - name), name);
        LP_PUSH(list, (cache_count){level_of(object, has_middle_level), object,
                                    *rest ? rest + 2 : "total", dump->values.items[i]});
    }
    return list;
}

/* A requestor is named as its core is, but for the system. Prefetchers and walkers are others. */
static bool is_request_of(const char *requestor, const lp_gem5_core *core)
{
    const char *dot = strchr(core->name, '.'), *own = dot ? dot + 1 : core->name;
    return lp_starts_with(requestor, own) && matches(".@(inst|data)", requestor + strlen(own));
}

/* A private cache is inside its core, or has its number. */
static bool is_own_cache(const cache_count *count, const lp_gem5_core *core)
{
    const bool is_inside =
        lp_starts_with(count->object, core->name) && count->object[strlen(core->name)] == '.';
    if (is_inside || count->level > LP_L1D) return is_inside;
    char *outer = lp_strdup(count->object);
    /* The 1 of "l1dcache" is a level. */
    for (char *at = outer; (at = strchr(at, 'l')); at++)
        if (at[1] == '0' || at[1] == '1') at[1] = (at == outer || at[-1] == '.') ? 'x' : at[1];
    const bool is_own = lp_gem5_number_in(outer) == core->number;
    free(outer);
    return is_own;
}

bool lp_gem5_add_misses(const lp_gem5_dump *dump, const lp_gem5_core *core, bool is_alone,
                        lp_measurement *measured)
{
    count_list list = list_counts(dump);
    bool by_requestor = false, is_there[LP_CACHE_COUNT] = {0}, is_whole = true;
    for (size_t i = 0; i < list.count; i++)
        by_requestor |= is_request_of(list.items[i].requestor, core);
    for (size_t i = 0; i < list.count; i++) {
        const cache_count *count = &list.items[i];
        if (count->level != LP_CACHE_COUNT) {
            double *sum = &measured->values[LP_METRIC_L1I_MPKI + count->level];
            is_there[count->level] = true;
            if (by_requestor)
                lp_add_to_count(sum, is_request_of(count->requestor, core) ? count->misses : 0);
            else if (strcmp(count->requestor, "total") == 0 &&
                     (is_alone || is_own_cache(count, core)))
                lp_add_to_count(sum, count->misses);
        }
        free(count->object);
    }
    for (lp_cache_id level = 0; level < LP_CACHE_COUNT; level++)
        is_whole &= !is_there[level] || !isnan(measured->values[LP_METRIC_L1I_MPKI + level]);
    free(list.items);
    return is_whole;
}
