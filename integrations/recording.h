/* What the recorders for gem5 and ChampSim share: the trace, its measured cycles, and the requests
 * that hold MSHRs. Each adds the events of its own core, whose flows are named `inst`. */
#pragma once
#include <longpole/microtracer.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace longpole
{
constexpr uint64_t none = MTRACE_NONE;

/* These follow the lists of values below. */
enum class branch_kind { plain, conditional, jump, indirect_jump, call, indirect_call, return_ };
enum class level { l1, l2, llc, dram, store, unknown };
enum class purpose { load, store, fetch, prefetch, walk };
enum cache_role { l1i, l1d, l2, llc, cache_count };

constexpr const char *shared_domain = R"(
[flow inst]
kind = instruction
[flow request]
kind = request
[values branch]
names = none, conditional, jump, indirect_jump, call, indirect_call, return
[values level]
names = l1, l2, llc, dram, store
[values purpose]
names = load, store, fetch, prefetch, walk
[resource l1i_mshr]
role = mshr
[resource l1d_mshr]
role = mshr
[resource l2_mshr]
role = mshr
[resource llc_mshr]
role = mshr

[event begin]
role = begin
[event end]
role = end
[event request]
parameters = request, parent:inst, address, purpose
rule = ALLOC request
[event l1d_mshr_join]
parameters = inst, l1d_mshr
rule = LOOKUP inst
rule = JOIN_SHARED l1d_mshr
[event await_fill]
parameters = request, awaited:request
rule = LOOKUP request
[event fill]
parameters = request, level
rule = FREE request
)";

/* A line that a cache waits for. */
struct miss {
    uint64_t request = none; /* None if it began during the warm-up. */
    bool is_topmost = true;  /* The request began at this cache. */
    level served = level::unknown;
    std::vector<uint64_t> instructions; /* That wait for it. */
};

class recording
{
  public:
    using failure = void (*)(const char *message); /* It does not return. */
    mtrace *tracer = nullptr;

    /* `mshrs` is 0 for a cache that the machine lacks. */
    void open(const std::string &path, std::string domain, std::vector<mtrace_setting> settings,
              const std::array<uint64_t, cache_count> &mshrs, const std::string &machine,
              failure on_failure)
    {
        fail = on_failure;
        domain.insert(0, shared_domain);
        for (size_t cache = 0; cache < cache_count; cache++) {
            domain += mshr_events(names[cache]);
            if ((exists[cache] = mshrs[cache] != 0))
                settings.push_back({names[cache].resource, mshrs[cache]});
        }
        mtrace_options options = {};
        options.domain_text = domain.c_str();
        options.path = path.c_str();
        options.settings = settings.data();
        options.setting_count = settings.size();
        lp_error err;
        if (mtrace_open(&options, &tracer, &err) != LP_OK) fail(err.message);
        mtrace_describe_machine(tracer, machine.c_str());
    }

    bool measures() const
    {
        return first_cycle != none;
    }

    void begin(uint64_t cycle)
    {
        MTRACE_TO(tracer, "begin", first_cycle = cycle);
    }

    /* A full disk should stop a long simulation at once, and not at its end. */
    void check_now_and_then()
    {
        lp_error err;
        if (++calls % 65536 == 0 && mtrace_status(tracer, &err) != LP_OK) fail(err.message);
    }

    void close(uint64_t end_cycle)
    {
        if (!measures()) {
            mtrace_abandon(std::exchange(tracer, nullptr));
            fail("the simulation ended during its warm-up, so there is nothing to record");
        }
        MTRACE_TO(tracer, "end", end_cycle);
        lp_error err;
        if (mtrace_close(std::exchange(tracer, nullptr), &err) != LP_OK) fail(err.message);
    }

    const std::map<uint64_t, miss> &misses_of(cache_role cache) const
    {
        return misses[cache];
    }

    /* The line at a physical address takes an MSHR. It has wanted one `since` then, or none. */
    void allocate(cache_role cache, uint64_t line, uint64_t cycle, purpose reason, uint64_t parent,
                  uint64_t since = none)
    {
        miss &added = misses[cache][line] = {};
        added.served = level_below(cache);
        if (parent != none) added.instructions.push_back(parent);
        if (cycle < first_cycle) return;
        for_each_above(cache, line, [&](const miss &above) {
            if (above.request != none) added.request = above.request;
        });
        added.is_topmost = added.request == none;
        if (added.is_topmost)
            MTRACE_TO(tracer, "request", std::min(since, cycle), added.request = ++requests, parent,
                      line, reason);
        emit(names[cache].allocate, {cycle, added.request, line, since});
    }

    /* An instruction that is in the trace meets its line on the way to the L1D. */
    void join(uint64_t line, uint64_t cycle, uint64_t instruction)
    {
        const auto found = misses[l1d].find(line);
        if (found == misses[l1d].end()) return;
        std::vector<uint64_t> &waiting = found->second.instructions;
        if (std::count(waiting.begin(), waiting.end(), instruction)) return;
        waiting.push_back(instruction);
        if (found->second.request != none)
            MTRACE_TO(tracer, "l1d_mshr_join", cycle, instruction, line);
    }

    /* The line has come. Gives an empty miss if none was allocated. */
    miss release(cache_role cache, uint64_t line, uint64_t cycle)
    {
        auto held = misses[cache].extract(line);
        if (!held) return {};
        const miss &ended = held.mapped();
        for_each_above(cache, line, [&](miss &above) {
            above.served = std::max(above.served, ended.served);
            if (above.request != ended.request && above.request != none && ended.request != none)
                MTRACE_TO(tracer, "await_fill", cycle, above.request, ended.request);
        });
        if (ended.request != none) {
            emit(names[cache].release, {cycle, line});
            if (ended.is_topmost) MTRACE_TO(tracer, "fill", cycle, ended.request, ended.served);
        }
        return std::move(held.mapped());
    }

    /* MTRACE_TO, for an event whose name is chosen at run time. */
    void emit(const char *event, std::initializer_list<uint64_t> values) const
    {
        mtrace_emit(tracer, event, values.begin(), values.size());
    }

  private:
    struct mshr_names {
        const char *resource, *allocate, *release;
    };
    static constexpr mshr_names names[cache_count] = {
        {"l1i_mshr", "l1i_mshr_alloc", "l1i_mshr_free"},
        {"l1d_mshr", "l1d_mshr_alloc", "l1d_mshr_free"},
        {"l2_mshr", "l2_mshr_alloc", "l2_mshr_free"},
        {"llc_mshr", "llc_mshr_alloc", "llc_mshr_free"}};

    static std::string mshr_events(const mshr_names &of)
    {
        const std::string key = of.resource;
        return std::string{"[event "} + of.allocate + "]\nparameters = request, " + key +
               ", since\nrule = LOOKUP request\nrule = ALLOC_SHARED " + key + "\n[event " +
               of.release + "]\nparameters = " + key + "\nrule = FREE_SHARED " + key + "\n";
    }

    level level_below(cache_role cache) const
    {
        if (cache < l2 && exists[l2]) return level::l2;
        return cache < llc && exists[llc] ? level::llc : level::dram;
    }

    template <typename Visit> void for_each_above(cache_role cache, uint64_t line, Visit visit)
    {
        for (int above = 0; cache > l1d && above < cache; above++)
            if (const auto found = misses[above].find(line); found != misses[above].end())
                visit(found->second);
    }

    failure fail = nullptr;
    uint64_t first_cycle = none, requests = 0, calls = 0;
    bool exists[cache_count] = {};
    std::map<uint64_t, miss> misses[cache_count];
};
} // namespace longpole
