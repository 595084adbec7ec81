/* ChampSim's own class CACHE, with none of its code: it holds the figures that a module reads, and
 * never runs. A member that is not defined here, such as invalidate_entry(), fails the link. */
#pragma once
#include "runtime.h"

#include "cache.h"

namespace
{
void shape(CACHE &cache, const lp_plugin_setup &setup)
{
    const char *const names[] = {setup.holds_code ? "cpu0_L1I" : "cpu0_L1D", "cpu0_L2C", "LLC"};
    cache.NAME = names[setup.level - 1];
    cache.NUM_SET = setup.sets;
    cache.NUM_WAY = setup.ways;
    cache.OFFSET_BITS = champsim::data::bits{LOG2_BLOCK_SIZE};
    cache.block.resize(std::size_t{setup.sets} * setup.ways);
    cache.match_offset_bits = setup.level == 1;
    cache.clock_period = period;
    cache.warmup = false;
}

auto no_modules()
{
    return champsim::cache_builder{}.sets(1).ways(1).mshr_size(1).latency(2);
}

/* Only the first level tells a module which bytes of a line were wanted. */
champsim::address as_shown(const CACHE &cache, uint64_t address)
{
    return champsim::address{cache.match_offset_bits ? address : address - address % BLOCK_SIZE};
}

access_type type_of(const lp_plugin_access &access)
{
    switch (access.kind) {
    case LP_PLUGIN_PREFETCH: return access_type::PREFETCH;
    case LP_PLUGIN_STORE:
    case LP_PLUGIN_WRITE_BACK: return access_type::WRITE;
    default:
        return access.for_page_walk ? access_type::TRANSLATION
               : access.for_store   ? access_type::RFO
                                    : access_type::LOAD;
    }
}

/* ChampSim's prefetches and write-backs belong to no instruction. */
champsim::address ip_of(const lp_plugin_access &access)
{
    bool has_none = access.kind == LP_PLUGIN_PREFETCH || access.kind == LP_PLUGIN_WRITE_BACK;
    return champsim::address{has_none ? 0 : access.pc};
}
} // namespace

void CACHE::initialize()
{
}
void CACHE::begin_phase()
{
}
void CACHE::end_phase(unsigned)
{
}
void CACHE::print_deadlock()
{
}

uint64_t CACHE::get_set(uint64_t address) const
{
    return address / BLOCK_SIZE % NUM_SET;
}

uint64_t CACHE::get_way(uint64_t address, uint64_t set) const
{
    uint64_t way = 0;
    for (const BLOCK *line = &block.at(set * NUM_WAY); way < NUM_WAY; way++, line++)
        if (line->valid && line->address.to<uint64_t>() / BLOCK_SIZE == address / BLOCK_SIZE) break;
    return way;
}
