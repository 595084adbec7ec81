#include "mfir/compiler/registers.h"
#include "base/hash.h"

enum { NAMES = LP_FIRST_TEMPORARY - 1 };

lp_reg lp_register_name(lp_register_namer *namer, uint64_t number)
{
    const uint64_t *known = lp_map_find(&namer->names, number);
    size_t name = known ? *known : namer->names.count + 1;
    if (name > NAMES) {
        name = 1;
        for (size_t other = 2; other <= NAMES; other++)
            if (namer->last_use[other] < namer->last_use[name]) name = other;
        lp_map_remove(&namer->names, namer->numbers[name]);
    }
    if (!known) *lp_map_at(&namer->names, number) = name;
    namer->numbers[name] = number;
    namer->last_use[name] = ++namer->clock;
    return (lp_reg)name;
}

/* The first of the set after `reg`, or LP_NO_REG. */
static lp_reg next_in(const lp_register_set *set, lp_reg reg)
{
    for (unsigned at = reg + 1U; at < LP_FIRST_TEMPORARY; at = (at / 64 + 1) * 64) {
        const uint64_t rest = set->words[at / 64] >> at % 64;
        if (rest) return (lp_reg)(at + (unsigned)__builtin_ctzll(rest));
    }
    return LP_NO_REG;
}

typedef struct {
    lp_reg reg;
    int64_t producer, ready;
} source;

static int by_readiness(const void *left, const void *right)
{
    const source *a = left, *b = right;
    if (a->ready != b->ready) return a->ready > b->ready ? -1 : 1;
    return a->producer != b->producer ? (a->producer > b->producer ? -1 : 1) : a->reg - b->reg;
}

static lp_registers choose_sources(lp_register_namer *namer, const lp_compiler *compiler,
                                   int64_t consumer, source *sources, size_t count)
{
    const bool must_choose = count > LP_MAX_SOURCES;
    for (size_t i = 0; must_choose && i < count; i++)
        sources[i].ready = lp_completion_of(compiler, sources[i].producer);
    if (must_choose) qsort(sources, count, sizeof *sources, by_readiness);
    lp_registers chosen = {0};
    for (size_t i = 0; i < count; i++) {
        const int64_t producer = sources[i].producer;
        const bool is_idle = !producer || consumer - producer >= LP_RECALLED_FLOWS ||
                             (i && producer == sources[i - 1].producer);
        if (must_choose && is_idle) continue;
        lp_registers_add(&chosen, sources[i].reg);
        namer->has_dropped |= !lp_registers_have(&chosen, sources[i].reg);
    }
    return chosen;
}

static lp_registers choose_dests(lp_register_namer *namer, struct lp_register_path *path,
                                 const lp_open_flow *flow)
{
    const lp_register_set *written = &flow->described.dests;
    lp_registers dests = {0};
    uint64_t rest = 0;
    size_t count = 0;
    for (lp_reg reg = 0; (reg = next_in(written, reg)); count++) {
        if (count < LP_MAX_DESTS) dests.items[dests.count++] = reg;
        if (count >= LP_MAX_DESTS - 1) rest = lp_mix(rest + reg);
    }
    const lp_reg holder = count > LP_MAX_DESTS ? lp_register_name(namer, rest) : LP_NO_REG;
    if (holder) dests.items[LP_MAX_DESTS - 1] = holder;
    for (lp_reg reg = 0; (reg = next_in(written, reg));) path->holders[reg] = (uint8_t)holder;
    for (unsigned i = 0; i < dests.count; i++) {
        path->holders[dests.items[i]] = 0;
        path->writers[dests.items[i]] = flow->row.id;
    }
    return dests;
}

lp_operands lp_operands_by_registers(lp_register_namer *namer, const lp_compiler *compiler,
                                     lp_open_flow *flow, bool squashed)
{
    struct lp_register_path *path = &namer->paths[squashed];
    source sources[NAMES];
    size_t count = 0;
    for (lp_reg reg = 0; (reg = next_in(&flow->described.sources, reg)); count++) {
        const lp_reg name = path->holders[reg] ? path->holders[reg] : reg;
        namer->last_use[name] = ++namer->clock;
        sources[count] = (source){name, path->writers[name], 0};
        lp_add_producer(flow, path->writers[name]);
    }
    const lp_registers chosen = choose_sources(namer, compiler, flow->row.id, sources, count);
    return (lp_operands){chosen, choose_dests(namer, path, flow)};
}

lp_operands lp_operands_by_producers(lp_register_namer *namer, const lp_compiler *compiler,
                                     lp_open_flow *flow, uint64_t site)
{
    source sources[LP_MOST_PRODUCERS];
    for (size_t i = 0; i < flow->producer_count; i++) {
        const int64_t producer = *lp_producer_at(flow, i);
        sources[i] = (source){namer->results[producer % LP_RECALLED_FLOWS], producer, 0};
    }
    const lp_registers chosen =
        choose_sources(namer, compiler, flow->row.id, sources, flow->producer_count);
    /* A site keeps its register, or each execution would be another static instruction. */
    uint64_t *result = lp_map_at(&namer->sites, site);
    if (!*result) *result = (namer->sites.count - 1) % NAMES + 1;
    namer->results[flow->row.id % LP_RECALLED_FLOWS] = (uint8_t)*result;
    return (lp_operands){chosen, lp_one_register((lp_reg)*result)};
}
