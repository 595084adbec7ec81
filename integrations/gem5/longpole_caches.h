/* Follows the MSHRs of gem5's classic caches, and tells each load which level served it. */
#pragma once
#include "longpole_core.h"
#include "mem/cache/base.hh"

namespace longpole
{
class cache_listener
{
  public:
    using cache_list = std::array<gem5::BaseCache *, cache_count>; /* Any may be null. */
    cache_listener(const cache_list &caches, core_listener &core, recording &trace);
    std::array<uint64_t, cache_count> mshr_counts() const;

  private:
    void on_hit(const gem5::Packet &packet);
    void on_miss(cache_role role, const gem5::Packet &packet);
    void on_fill(cache_role role, const gem5::Packet &packet);
    void adopt_prefetch(cache_role role, const gem5::Packet &packet);

    cache_list caches;
    core_listener &core;
    recording &trace;
    probes points;
};
} // namespace longpole
