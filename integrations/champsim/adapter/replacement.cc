/* Runs a ChampSim replacement policy as a plug-in. It makes the calls that ChampSim's cache would,
 * through ChampSim's own dispatch, so the policy hears of a fill exactly if it would there. */
#include "empty_cache.h"

#include "the_module.h"

long CACHE::operate()
{
    return 0;
}

#ifdef LP_LEGACY_MODULE
[[gnu::weak]] void CACHE::initialize_replacement()
{
}
[[gnu::weak]] void CACHE::replacement_final_stats()
{
}

/* These were written for one call after each hit and each fill. */
struct module_class : champsim::modules::replacement {
    using address = champsim::address;
    using replacement::replacement;
    void initialize_replacement()
    {
        intern_->initialize_replacement();
    }
    void replacement_final_stats()
    {
        intern_->replacement_final_stats();
    }

    long find_victim(uint32_t cpu, uint64_t id, long set, const CACHE::BLOCK *lines, address ip,
                     address line, access_type type)
    {
        return intern_->find_victim(cpu, id, uint32_t(set), lines, ip.to<uint64_t>(),
                                    line.to<uint64_t>(), uint32_t(type));
    }

    void update_replacement_state(uint32_t cpu, long set, long way, address line, address ip,
                                  access_type type, bool hit)
    {
        if (hit)
            intern_->update_replacement_state(cpu, uint32_t(set), uint32_t(way),
                                              line.to<uint64_t>(), ip.to<uint64_t>(), 0,
                                              uint32_t(type), true);
    }

    void replacement_cache_fill(uint32_t cpu, long set, long way, address line, address ip,
                                address victim, access_type type)
    {
        intern_->update_replacement_state(cpu, uint32_t(set), uint32_t(way), line.to<uint64_t>(),
                                          ip.to<uint64_t>(), victim.to<uint64_t>(), uint32_t(type),
                                          false);
    }
};
#endif

namespace
{
struct adapter {
    CACHE cache{no_modules()};
    CACHE::replacement_module_concept *module;
    uint64_t accesses = 0; /* Its clock, since policies use time only to put accesses in order. */
    bool has_looked_up = false;

    explicit adapter(const lp_plugin_setup &setup)
    {
        shape(cache, setup);
        cache.repl_module_pimpl =
            std::make_unique<CACHE::replacement_module_model<module_class>>(&cache);
        module = cache.repl_module_pimpl.get();
        module->impl_initialize_replacement();
    }

    ~adapter()
    {
        module->impl_replacement_final_stats();
    }

    CACHE::BLOCK *lines_of(uint32_t set)
    {
        return &cache.block[std::size_t{set} * cache.NUM_WAY];
    }

    void look_up(uint32_t set, uint32_t way, const lp_plugin_access &access)
    {
        set_cycle(cache, ++accesses);
        module->impl_update_replacement_state(0, set, way, as_shown(cache, access.address),
                                              ip_of(access), {}, type_of(access), access.hit);
    }

    void fill(uint32_t set, uint32_t way, const lp_plugin_access &access, champsim::address victim)
    {
        module->impl_replacement_cache_fill(0, set, way, as_shown(cache, access.address),
                                            ip_of(access), victim, type_of(access));
    }
};

void touch(void *context, uint32_t set, uint32_t way, const lp_plugin_access *access)
{
    auto *self = static_cast<adapter *>(context);
    CACHE::BLOCK &line = self->lines_of(set)[way];
    if (!std::exchange(self->has_looked_up, false))
        self->look_up(set, access->hit ? way : self->cache.NUM_WAY, *access);
    if (!access->hit) {
        self->fill(set, way, *access, line.address);
        line = {};
        line.valid = true;
        line.address = line.v_address = as_shown(self->cache, access->address);
    }
    line.prefetch = !access->hit && access->kind == LP_PLUGIN_PREFETCH;
    line.dirty |= type_of(*access) == access_type::WRITE;
}

uint32_t victim(void *context, uint32_t set, const lp_plugin_access *access)
{
    auto *self = static_cast<adapter *>(context);
    const uint32_t ways = self->cache.NUM_WAY;
    self->look_up(set, ways, *access);
    const long way = self->module->impl_find_victim(
        0, access->instruction, set, self->lines_of(set), ip_of(*access),
        champsim::address{access->address}, type_of(*access));
    self->has_looked_up = way != ways;
    if (way != ways) return static_cast<uint32_t>(way);
    self->fill(set, ways, *access, {});
    return LP_PLUGIN_BYPASS;
}

const lp_plugin_replacement replacement = {touch, victim};
} // namespace

const lp_plugin longpole_plugin = {LP_PLUGIN_VERSION, LP_PLUGIN_USES_GLOBALS,
                                   nullptr,           create<adapter>,
                                   destroy<adapter>,  nullptr,
                                   nullptr,           &replacement};
