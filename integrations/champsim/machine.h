/* The machine that a ChampSim binary was built as, in the words of its JSON configuration. It is
 * read from the running objects, so it cannot be another machine's. */
#pragma once
#include "cache.h"
#include "environment.h"
#include "ooo_cpu.h"
#include "vmem.h"

#include <cxxabi.h>
#include <nlohmann/json.hpp>

namespace longpole
{
/* A few sizes are private. An explicit instantiation may name a private member, so that ChampSim's
 * classes need no change. */
template <typename Tag, auto Member> struct exposure {
    friend constexpr auto member_of(Tag)
    {
        return Member;
    }
};
#define LONGPOLE_EXPOSE(tag, member) \
    struct tag { \
        friend constexpr auto member_of(tag); \
    }; \
    template struct exposure<tag, &member>

using walk_cache = decltype(PageTableWalker::pscl)::value_type;
LONGPOLE_EXPOSE(bus_channel, CacheBus::lower_level);
LONGPOLE_EXPOSE(dib_sets, O3_CPU::dib_type::NUM_SET);
LONGPOLE_EXPOSE(dib_ways, O3_CPU::dib_type::NUM_WAY);
LONGPOLE_EXPOSE(dib_index, O3_CPU::dib_type::set_projection);
LONGPOLE_EXPOSE(walk_cache_sets, walk_cache::NUM_SET);
LONGPOLE_EXPOSE(walk_cache_ways, walk_cache::NUM_WAY);
LONGPOLE_EXPOSE(page_seed, VirtualMemory::randomization_seed);
#undef LONGPOLE_EXPOSE

/* The cache that reads a channel, or null. */
inline const CACHE *cache_at(champsim::environment &env, const champsim::channel *channel)
{
    for (const CACHE &cache : env.cache_view())
        if (std::count(cache.upper_levels.begin(), cache.upper_levels.end(), channel))
            return &cache;
    return nullptr;
}

/* O3_CPU::l1i will not do: the generated code can point it at another cache. */
inline const CACHE &instruction_cache(champsim::environment &env, const O3_CPU &cpu)
{
    return *cache_at(env, cpu.L1I_bus.*member_of(bus_channel{}));
}

/* From the L1D down. */
inline std::vector<const CACHE *> data_caches(champsim::environment &env, const O3_CPU &cpu)
{
    std::vector<const CACHE *> caches;
    for (const CACHE *cache = cache_at(env, cpu.L1D_bus.*member_of(bus_channel{})); cache;
         cache = cache_at(env, cache->lower_level))
        caches.push_back(cache);
    return caches;
}

/* A unit's modules are the arguments of a template, as in `prefetcher_module_model<ip_stride>`. */
template <typename Modules> std::string names_of(const Modules &modules)
{
    const std::unique_ptr<char, void (*)(void *)> plain{
        abi::__cxa_demangle(typeid(modules).name(), nullptr, nullptr, nullptr), std::free};
    const std::string type = plain ? plain.get() : "<unknown>";
    const size_t first = type.find('<') + 1;
    return type.substr(first, type.rfind('>') - first);
}

inline double megahertz(const champsim::operable &unit)
{
    return 1e6 / static_cast<double>(champsim::chrono::picoseconds{unit.clock_period}.count());
}

inline nlohmann::json describe(const O3_CPU &cpu)
{
    return {{"frequency", megahertz(cpu)},
            {"ifetch_buffer_size", cpu.IFETCH_BUFFER_SIZE},
            {"decode_buffer_size", cpu.DECODE_BUFFER_SIZE},
            {"dispatch_buffer_size", cpu.DISPATCH_BUFFER_SIZE},
            {"register_file_size", cpu.REGISTER_FILE_SIZE},
            {"rob_size", cpu.ROB_SIZE},
            {"lq_size", cpu.LQ.size()},
            {"sq_size", cpu.SQ_SIZE},
            {"fetch_width", cpu.FETCH_WIDTH},
            {"decode_width", cpu.DECODE_WIDTH},
            {"dispatch_width", cpu.DISPATCH_WIDTH},
            {"execute_width", cpu.EXEC_WIDTH},
            {"lq_width", cpu.LQ_WIDTH},
            {"sq_width", cpu.SQ_WIDTH},
            {"retire_width", cpu.RETIRE_WIDTH},
            {"scheduler_size", cpu.SCHEDULER_SIZE},
            {"mispredict_penalty", cpu.BRANCH_MISPREDICT_PENALTY / cpu.clock_period},
            {"decode_latency", cpu.DECODE_LATENCY / cpu.clock_period},
            {"dispatch_latency", cpu.DISPATCH_LATENCY / cpu.clock_period},
            {"schedule_latency", cpu.SCHEDULING_LATENCY / cpu.clock_period},
            {"execute_latency", cpu.EXEC_LATENCY / cpu.clock_period},
            {"branch_predictor", names_of(*cpu.branch_module_pimpl)},
            {"btb", names_of(*cpu.btb_module_pimpl)}};
}

inline nlohmann::json describe_tags(const CACHE &cache)
{
    return {{"sets", cache.NUM_SET},
            {"ways", cache.NUM_WAY},
            {"mshr_size", cache.MSHR_SIZE},
            {"hit_latency", cache.HIT_LATENCY / cache.clock_period},
            {"fill_latency", cache.FILL_LATENCY / cache.clock_period},
            {"max_tag_check", cache.MAX_TAG}};
}

inline nlohmann::json describe(const CACHE &cache, const std::string &lower_level)
{
    nlohmann::json keys = describe_tags(cache);
    keys.update({{"frequency", megahertz(cache)},
                 {"virtual_prefetch", cache.virtual_prefetch},
                 {"prefetcher", names_of(*cache.pref_module_pimpl)},
                 {"replacement", names_of(*cache.repl_module_pimpl)},
                 {"lower_level", lower_level}});
    return keys;
}

inline nlohmann::json describe(const MEMORY_CONTROLLER &dram)
{
    const DRAM_CHANNEL &channel = dram.channels.front();
    const DRAM_ADDRESS_MAPPING &shape = channel.address_mapping;
    const auto refreshes = shape.rows() / channel.DRAM_ROWS_PER_REFRESH;
    const std::chrono::duration<double, std::milli> interval = channel.tREF;
    return {{"data_rate", 2 * megahertz(dram)},
            {"channels", shape.channels()},
            {"ranks", shape.ranks()},
            {"bankgroups", shape.bankgroups()},
            {"banks", shape.banks()},
            {"bank_rows", shape.rows()},
            {"bank_columns", shape.columns()},
            {"channel_width", channel.channel_width.count()},
            {"tCAS", channel.tCAS / dram.clock_period},
            {"tRCD", channel.tRCD / dram.clock_period},
            {"tRP", channel.tRP / dram.clock_period},
            {"tRAS", channel.tRAS / dram.clock_period},
            {"refresh_period", interval.count() * static_cast<double>(refreshes)},
            {"refreshes_per_period", refreshes}};
}

inline void add_caches(champsim::environment &env, const O3_CPU &cpu, nlohmann::json &machine)
{
    const std::vector<const CACHE *> caches = data_caches(env, cpu);
    const CACHE &code = instruction_cache(env, cpu);
    std::string below = "DRAM";
    machine["L1I"] = describe(code, below);
    for (size_t depth = caches.size(); depth--;) {
        const CACHE &cache = *caches[depth];
        const std::string name = depth == 0                          ? "L1D"
                                 : depth == 1 && cache.NAME != "LLC" ? "L2C"
                                 : depth <= 2                        ? "LLC"
                                              : "L" + std::to_string(depth + 1);
        machine[name] = describe(cache, std::exchange(below, name));
        if (cache_at(env, code.lower_level) == &cache) machine["L1I"]["lower_level"] = name;
    }
    const CACHE *itlb = cache_at(env, code.lower_translate),
                *dtlb = cache_at(env, caches.front()->lower_translate),
                *stlb = dtlb ? cache_at(env, dtlb->lower_level) : nullptr;
    for (const auto &[name, tlb] : {std::pair{"ITLB", itlb}, {"DTLB", dtlb}, {"STLB", stlb}})
        if (tlb) machine[name] = describe_tags(*tlb);
}

inline std::string machine_text(champsim::environment &env, const O3_CPU &cpu)
{
    const PageTableWalker &walker = env.ptw_view().front();
    const auto window_bits = (cpu.DIB.*member_of(dib_index{})).shamt;
    nlohmann::json machine = {
        {"block_size", BLOCK_SIZE},
        {"page_size", PAGE_SIZE},
        {"num_cores", NUM_CPUS},
        {"ooo_cpu", nlohmann::json::array({describe(cpu)})},
        {"DIB",
         {{"window_size", uint64_t{1} << champsim::to_underlying(window_bits)},
          {"sets", cpu.DIB.*member_of(dib_sets{})},
          {"ways", cpu.DIB.*member_of(dib_ways{})},
          {"inorder_width", cpu.DIB_INORDER_WIDTH}}},
        {"physical_memory", describe(env.dram_view())},
        {"virtual_memory",
         {{"minor_fault_penalty", walker.vmem->minor_fault_penalty / cpu.clock_period},
          {"randomization", (walker.vmem->*member_of(page_seed{})).has_value()}}}};
    if (!walker.pscl.empty())
        machine["PTW"] = {{"pscl2_set", walker.pscl.back().*member_of(walk_cache_sets{})},
                          {"pscl2_way", walker.pscl.back().*member_of(walk_cache_ways{})}};
    add_caches(env, cpu, machine);
    return machine.dump(1);
}
} // namespace longpole
