#include "longpole_caches.h"

#include "mem/cache/mshr.hh"
#include "params/BaseCache.hh"

namespace longpole
{
namespace
{
/* A probe does not say whether a miss took an MSHR or joined one. The queue does. */
struct queued : gem5::BaseCache {
    static gem5::MSHR *mshr_for(const gem5::BaseCache &cache, const gem5::Packet &packet)
    {
        return (cache.*&queued::mshrQueue)
            .findMatch(packet.getBlockAddr(cache.getBlockSize()), packet.isSecure());
    }
};

purpose purpose_of(const gem5::Packet &packet)
{
    if (packet.req->isInstFetch()) return purpose::fetch;
    if (packet.req->isPTWalk()) return purpose::walk;
    return packet.needsWritable() ? purpose::store : purpose::load;
}

uint64_t mshrs_of(const gem5::BaseCache *cache)
{
    return cache ? static_cast<const gem5::BaseCacheParams &>(cache->params()).mshrs : 0;
}
} // namespace

cache_listener::cache_listener(const cache_list &given, core_listener &of_core, recording &into)
    : caches{given}, core{of_core}, trace{into}
{
    using access = gem5::CacheAccessProbeArg;
    for (const cache_role role : {l1i, l1d, l2, llc}) {
        if (!caches[role]) continue;
        points.listen<access>(*caches[role], "Miss", [this, role](const access &missed) {
            if (missed.pkt) on_miss(role, *missed.pkt);
        });
        points.listen<access>(*caches[role], "Fill",
                              [this, role](const access &filled) { on_fill(role, *filled.pkt); });
    }
    if (!caches[l1d]) return;
    core.l1d_mshrs = mshrs_of(caches[l1d]);
    points.listen<access>(*caches[l1d], "Hit", [this](const access &hit) { on_hit(*hit.pkt); });
}

std::array<uint64_t, cache_count> cache_listener::mshr_counts() const
{
    return {mshrs_of(caches[l1i]), mshrs_of(caches[l1d]), mshrs_of(caches[l2]),
            mshrs_of(caches[llc])};
}

/* A load counts as served by a store until the cache hears of it. */
void cache_listener::on_hit(const gem5::Packet &packet)
{
    core_listener::instruction *load = core.sender_of(*packet.req);
    if (load && load->served == level::store) load->served = level::l1;
}

/* A prefetch takes its MSHR with no probe, and is found when something else meets it. */
void cache_listener::adopt_prefetch(cache_role role, const gem5::Packet &packet)
{
    gem5::MSHR *mshr = caches[role] ? queued::mshr_for(*caches[role], packet) : nullptr;
    if (!mshr || !mshr->hasTargets() || trace.misses_of(role).count(mshr->blkAddr)) return;
    const auto &first = *static_cast<const gem5::MSHR::Target *>(mshr->getTarget());
    if (first.source == gem5::MSHR::Target::FromPrefetcher)
        trace.allocate(role, mshr->blkAddr, core.cycle_at(first.recvTime), purpose::prefetch, none);
}

void cache_listener::on_miss(cache_role role, const gem5::Packet &packet)
{
    if (role == l1i) core.note_fetch_miss();
    if (role == l1d) on_hit(packet);
    gem5::MSHR *mshr = queued::mshr_for(*caches[role], packet);
    if (!mshr || packet.req->isCacheMaintenance() || !mshr->hasTargets()) return;
    const core_listener::instruction *sender = role == l1d ? core.sender_of(*packet.req) : nullptr;
    if (mshr->getTarget()->pkt != &packet) {
        adopt_prefetch(role, packet);
        if (sender) trace.join(mshr->blkAddr, core.now(), sender->id);
        return;
    }
    for (const cache_role above : {l1i, l1d, l2})
        if (role > l1d && above < role) adopt_prefetch(above, packet);
    trace.allocate(role, mshr->blkAddr, core.now(), purpose_of(packet),
                   core.owns(*packet.req) ? packet.req->getReqInstSeqNum() : none,
                   sender && sender->blocked < core.now() ? sender->blocked : none);
}

void cache_listener::on_fill(cache_role role, const gem5::Packet &packet)
{
    adopt_prefetch(role, packet);
    const miss ended =
        trace.release(role, packet.getBlockAddr(caches[role]->getBlockSize()), core.now());
    for (const uint64_t id : ended.instructions)
        if (core_listener::instruction *load = core.find(id); load && load->served <= level::dram)
            load->served = std::max(load->served, ended.served);
}
} // namespace longpole
