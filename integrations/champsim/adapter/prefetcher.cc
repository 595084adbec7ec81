/* Runs a ChampSim prefetcher as a plug-in that reads the clock. */
#include "empty_cache.h"

#include "modules.cc"
#include "the_module.h"
#include <stdexcept>
#include <unordered_map>

#ifdef LP_LEGACY_MODULE
[[gnu::weak]] void CACHE::prefetcher_initialize()
{
}
[[gnu::weak]] void CACHE::prefetcher_cycle_operate()
{
}
[[gnu::weak]] void CACHE::prefetcher_branch_operate(uint64_t, uint8_t, uint64_t)
{
}
[[gnu::weak]] void CACHE::prefetcher_final_stats()
{
}
[[gnu::weak]] uint32_t CACHE::prefetcher_cache_operate(uint64_t, uint64_t, uint8_t, bool, uint8_t,
                                                       uint32_t)
{
    return 0;
}
[[gnu::weak]] uint32_t CACHE::prefetcher_cache_fill(uint64_t, uint32_t, uint32_t, uint8_t, uint64_t,
                                                    uint32_t)
{
    return 0;
}

struct module_class : champsim::modules::prefetcher {
    using address = champsim::address;
    using prefetcher::prefetcher;
    void prefetcher_initialize()
    {
        intern_->prefetcher_initialize();
    }
    void prefetcher_cycle_operate()
    {
        intern_->prefetcher_cycle_operate();
    }
    void prefetcher_final_stats()
    {
        intern_->prefetcher_final_stats();
    }

    uint32_t prefetcher_cache_operate(address line, address ip, bool hit, bool useful,
                                      access_type type, uint32_t metadata)
    {
        return intern_->prefetcher_cache_operate(line.to<uint64_t>(), ip.to<uint64_t>(), hit,
                                                 useful, uint8_t(type), metadata);
    }

    uint32_t prefetcher_cache_fill(uint64_t line, long set, long way, bool prefetch,
                                   uint64_t victim, uint32_t metadata)
    {
        return intern_->prefetcher_cache_fill(line, uint32_t(set), uint32_t(way), prefetch, victim,
                                              metadata);
    }

    void prefetcher_branch_operate(uint64_t ip, uint8_t type, uint64_t target)
    {
        intern_->prefetcher_branch_operate(ip, type, target);
    }
};
#endif

namespace
{
/* ChampSim gives each page a random frame, so a prefetcher that sees physical addresses learns
 * nothing from one page about the next. Longpole's addresses are virtual, and this hides that. */
class page_table
{
    std::unordered_map<uint64_t, uint64_t> frames, pages;

  public:
    uint64_t physical(uint64_t address)
    {
        auto [entry, is_new] = frames.try_emplace(address / PAGE_SIZE);
        if (is_new) {
            /* Both steps are one to one. */
            const uint32_t spread = static_cast<uint32_t>(frames.size()) * 0x9e3779b9U;
            entry->second = spread ^ spread >> 16;
            pages[entry->second] = entry->first;
        }
        return entry->second * PAGE_SIZE + address % PAGE_SIZE;
    }

    /* 0 in a frame that no page has. */
    uint64_t virtual_of(uint64_t address) const
    {
        const auto entry = pages.find(address / PAGE_SIZE);
        return entry == pages.end() ? 0 : entry->second * PAGE_SIZE + address % PAGE_SIZE;
    }
};

uint64_t setting(const lp_plugin_setup &setup, const char *key, uint64_t max, uint64_t value)
{
    lp_error err;
    if (!lp_plugin_number(&setup, key, 0, max, &value, &err))
        throw std::invalid_argument{err.message};
    return value;
}

struct adapter *instance; /* For the members of CACHE below. */

struct adapter {
    CACHE cache{no_modules()};
    CACHE::prefetcher_module_concept *module;
    decltype(lp_plugin_setup::prefetch) prefetch;
    void *host;
    bool sees_stores, has_failed = false;
    page_table table;
    uint64_t cycle = 0;
    std::size_t in_flight = 0, asked_in_cycle = 0;

    explicit adapter(const lp_plugin_setup &setup)
        : prefetch{setup.prefetch}, host{setup.host}, sees_stores{setting(setup, "stores", 1, 0) !=
                                                                  0}
    {
        instance = this;
        shape(cache, setup);
        const uint64_t usual_queues[] = {setup.holds_code ? 32U : 8U, 16, 32};
        cache.PQ_SIZE =
            setting(setup, "pq_size", LP_PLUGIN_MAX_REQUESTS, usual_queues[setup.level - 1]);
        cache.MSHR_SIZE = setup.mshrs;
        cache.virtual_prefetch = setup.crosses_pages;
        cache.pref_module_pimpl =
            std::make_unique<CACHE::prefetcher_module_model<module_class>>(&cache);
        module = cache.pref_module_pimpl.get();
        module->impl_prefetcher_initialize();
    }

    ~adapter()
    {
        module->impl_prefetcher_final_stats();
    }

    /* A prefetcher only gives hints, so the rest of one call can be spared. spp_dev needs this
     * whenever its accuracy reaches 100%. */
    void tell_of(const failed_assertion &failure)
    {
        if (!std::exchange(has_failed, true))
            fprintf(
                stderr,
                "longpole: warning: %s:%d: %s. ChampSim would stop here; Longpole drops the rest "
                "of each such call\n",
                failure.file, failure.line, failure.what());
    }

    champsim::address shown(uint64_t address)
    {
        return as_shown(cache,
                        cache.virtual_prefetch || !address ? address : table.physical(address));
    }

    /* Prefetches wait in the queue while every MSHR is busy, and otherwise for a cycle. */
    std::size_t queued() const
    {
        return std::min(in_flight - cache.get_mshr_occupancy() + asked_in_cycle, cache.PQ_SIZE);
    }

    void step()
    {
        asked_in_cycle = 0;
        set_cycle(cache, ++cycle);
        module->impl_prefetcher_cycle_operate();
    }

    void catch_up(uint64_t now)
    {
        while (cycle < now) step();
    }

    /* Many a module sends what an access taught it one line a cycle. Its next call may be a long
     * way off, so the coming cycles are run now, until one sends nothing. */
    void run_ahead()
    {
        for (std::size_t left = cache.PQ_SIZE; left--;) {
            step();
            if (!asked_in_cycle) break;
        }
    }
};

size_t observe(void *context, const lp_plugin_access *access, uint64_t *)
{
    auto *self = static_cast<adapter *>(context);
    const access_type type = type_of(*access);
    CACHE &cache = self->cache;
    self->in_flight = access->misses_in_flight;
    cache.operate();
    self->catch_up(access->cycle);
    cache.sim_stats.pf_useful += access->used_prefetch;
    const bool is_store = type == access_type::WRITE || type == access_type::RFO;
    if (type == access_type::TRANSLATION || (is_store && !self->sees_stores)) return 0;
    const bool hit = access->hit && !access->on_its_way;
    try {
        (void)self->module->impl_prefetcher_cache_operate(
            self->shown(access->address), ip_of(*access), hit, hit && access->used_prefetch, type,
            access->metadata);
    } catch (const failed_assertion &failure) {
        self->tell_of(failure);
    }
    self->run_ahead();
    return 0;
}

void fill(void *context, const lp_plugin_access *access, uint64_t evicted)
{
    auto *self = static_cast<adapter *>(context);
    CACHE &cache = self->cache;
    self->in_flight = access->misses_in_flight;
    cache.operate();
    self->catch_up(access->cycle);
    /* A demand that meets a prefetch on its way takes it over. */
    const bool is_prefetch = access->kind == LP_PLUGIN_PREFETCH && !access->used_prefetch;
    cache.sim_stats.pf_fill += is_prefetch;
    (void)self->module->impl_prefetcher_cache_fill(self->shown(access->address), access->set,
                                                   access->way, is_prefetch, self->shown(evicted),
                                                   access->metadata);
    if (access->way == cache.NUM_WAY) return;
    CACHE::BLOCK &line = cache.block[std::size_t{access->set} * cache.NUM_WAY + access->way];
    line.valid = true;
    line.prefetch = is_prefetch;
    line.address = self->shown(access->address);
    line.v_address = champsim::address{access->address};
}

void branch(void *context, const lp_plugin_branch *predicted, uint64_t cycle)
{
    auto *self = static_cast<adapter *>(context);
    self->catch_up(cycle);
    self->module->impl_prefetcher_branch_operate(champsim::address{predicted->pc},
                                                 type_of(predicted->kind), target_of(*predicted));
}

double share(std::size_t part, std::size_t whole)
{
    return whole ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

const lp_plugin_prefetcher prefetcher = {observe, fill, branch};
const char *const keys[] = {"pq_size", "stores", nullptr};
} // namespace

bool CACHE::prefetch_line(champsim::address line, bool fills_this_level, uint32_t metadata)
{
    sim_stats.pf_requested++;
    if (instance->queued() == PQ_SIZE) return false;
    sim_stats.pf_issued++;
    instance->asked_in_cycle++;
    const uint64_t address = line.to<uint64_t>();
    const lp_plugin_request request{virtual_prefetch ? address
                                                     : instance->table.virtual_of(address),
                                    !fills_this_level, metadata};
    if (request.address) instance->prefetch(instance->host, &request);
    return true;
}

bool CACHE::prefetch_line(uint64_t line, bool fills_this_level, uint32_t metadata)
{
    return prefetch_line(champsim::address{line}, fills_this_level, metadata);
}

bool CACHE::prefetch_line(uint64_t, uint64_t, uint64_t line, bool fills_this_level,
                          uint32_t metadata)
{
    return prefetch_line(line, fills_this_level, metadata);
}

/* A module may count the entries of MSHR itself, so there are as many as are busy, all blank. Only
 * a member can name their type. */
CACHE::tag_lookup_type::tag_lookup_type(const request_type &, bool, bool)
    : instr_id{}, pf_metadata{}, cpu{}, type{}, prefetch_from_this{}, skip_fill{}, is_translated{}
{
}
CACHE::mshr_type::mshr_type(const tag_lookup_type &, champsim::chrono::clock::time_point)
    : instr_id{}, cpu{}, type{}, prefetch_from_this{}
{
}

long CACHE::operate()
{
    MSHR.resize(std::min<std::size_t>(instance->in_flight, MSHR_SIZE),
                mshr_type{tag_lookup_type{request_type{}}, current_time});
    return 0;
}

/* clang-format off */
std::size_t CACHE::get_mshr_occupancy() const { return MSHR.size(); }
std::size_t CACHE::get_mshr_size() const { return MSHR_SIZE; }
double CACHE::get_mshr_occupancy_ratio() const { return share(MSHR.size(), MSHR_SIZE); }
std::vector<std::size_t> CACHE::get_pq_occupancy() const { return {instance->queued()}; }
std::vector<std::size_t> CACHE::get_pq_size() const { return {PQ_SIZE}; }
std::vector<double> CACHE::get_pq_occupancy_ratio() const { return {share(instance->queued(), PQ_SIZE)}; }
/* Longpole's caches have no queues of reads and writes. */
std::vector<std::size_t> CACHE::get_rq_occupancy() const { return {0}; }
std::vector<std::size_t> CACHE::get_wq_occupancy() const { return {0}; }
std::vector<std::size_t> CACHE::get_rq_size() const { return {MSHR_SIZE}; }
std::vector<std::size_t> CACHE::get_wq_size() const { return {MSHR_SIZE}; }
std::vector<double> CACHE::get_rq_occupancy_ratio() const { return {0}; }
std::vector<double> CACHE::get_wq_occupancy_ratio() const { return {0}; }
/* Queue 0 is the MSHRs, and ChampSim answers for no other. */
std::size_t CACHE::get_occupancy(uint8_t queue, uint64_t) const { return queue ? 0 : MSHR.size(); }
std::size_t CACHE::get_size(uint8_t queue, uint64_t) const { return queue ? 0 : MSHR_SIZE; }
std::size_t CACHE::get_occupancy(uint8_t queue, champsim::address) const { return get_occupancy(queue, 0); }
std::size_t CACHE::get_size(uint8_t queue, champsim::address) const { return get_size(queue, 0); }
/* clang-format on */

const lp_plugin longpole_plugin = {LP_PLUGIN_VERSION,
                                   LP_PLUGIN_USES_GLOBALS | LP_PLUGIN_READS_CLOCK,
                                   keys,
                                   create<adapter>,
                                   destroy<adapter>,
                                   nullptr,
                                   &prefetcher,
                                   nullptr};
