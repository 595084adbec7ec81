// A direct-mapped cache with MSHRs in front of one DRAM bank, traced with Microtracer.
//   cache_simulator [DOMAIN.ini TRACE.mtrace]
#include <longpole/microtracer.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <vector>

namespace
{

constexpr uint64_t line_bytes = 64, row_lines = 32, sets = 64, mshr_count = 4;
constexpr uint64_t row_hit_cycles = 10, row_miss_cycles = 40;
enum Level { l1, dram };

struct Access {
    uint64_t address;
};

struct Mshr {
    uint64_t line;
    std::vector<std::unique_ptr<Access>> waiting;
};

class Cache
{
  public:
    uint64_t hits = 0, misses = 0, merges = 0;

    void read(uint64_t address)
    {
        input.push_back(std::make_unique<Access>(Access{address}));
        MTRACE("arrive", now, input.back().get(), address);
    }

    void step()
    {
        if (serving && now == served_at) install();
        if (!input.empty() && look_up(input.front())) input.pop_front();
        if (!serving && !dram_queue.empty()) serve();
        now++;
    }

    bool can_take() const
    {
        return input.size() < 8;
    }
    bool is_idle() const
    {
        return input.empty() && dram_queue.empty();
    }
    uint64_t cycles() const
    {
        return now;
    }

  private:
    // False while the access has to wait for an MSHR.
    bool look_up(std::unique_ptr<Access> &access)
    {
        const uint64_t line = access->address / line_bytes;
        if (tags[line % sets] == line) {
            MTRACE("reply", now, access.get(), l1);
            hits++;
            return true;
        }
        auto mshr = std::find_if(mshrs.begin(), mshrs.end(),
                                 [&](const auto &each) { return each && each->line == line; });
        if (mshr != mshrs.end()) {
            MTRACE("merge", now, access.get(), mshr - mshrs.begin());
            merges++;
        } else if ((mshr = std::find(mshrs.begin(), mshrs.end(), std::nullopt)) != mshrs.end()) {
            *mshr = Mshr{line, {}};
            dram_queue.push_back(mshr - mshrs.begin());
            MTRACE("miss", now, line, access.get(), dram_queue.back(), line * line_bytes,
                   blocked_since.value_or(MTRACE_NONE));
            MTRACE("dram.queue", now, line);
            blocked_since.reset();
            misses++;
        } else {
            blocked_since = blocked_since.value_or(now);
            return false;
        }
        (*mshr)->waiting.push_back(std::move(access));
        return true;
    }

    void serve()
    {
        const uint64_t line = mshrs[dram_queue.front()]->line;
        const bool row_hit = open_row == line / row_lines;
        MTRACE("dram.service", now, line, row_hit);
        open_row = line / row_lines;
        served_at = now + (row_hit ? row_hit_cycles : row_miss_cycles);
        serving = true;
    }

    void install()
    {
        std::optional<Mshr> &mshr = mshrs[dram_queue.front()];
        std::optional<uint64_t> &tag = tags[mshr->line % sets];
        if (tag) MTRACE("evict", now, mshr->line, *tag * line_bytes);
        tag = mshr->line;
        MTRACE("install", now, mshr->line, dram_queue.front(), dram);
        for (const auto &access : mshr->waiting) MTRACE("reply", now, access.get(), dram);
        mshr.reset();
        dram_queue.pop_front();
        serving = false;
    }

    uint64_t now = 0, served_at = 0;
    bool serving = false;
    std::optional<uint64_t> open_row, blocked_since;
    std::deque<std::unique_ptr<Access>> input;
    std::deque<size_t> dram_queue; // Of MSHRs.
    std::array<std::optional<uint64_t>, sets> tags;
    std::array<std::optional<Mshr>, mshr_count> mshrs;
};

// A stream through memory, with a look-up in a table too large for the cache at every fourth read.
void run(Cache &cache)
{
    std::minstd_rand random(1);
    for (uint64_t reads = 0; reads < 10000 || !cache.is_idle(); cache.step())
        if (reads < 10000 && cache.can_take())
            cache.read(++reads % 4 ? 0x100000 + reads * 8 : random() % 8192);
}

int fail(const lp_error &err)
{
    std::fprintf(stderr, "cache_simulator: %s\n", err.message);
    return 1;
}

} // namespace

int main(int count, char **words)
{
    lp_error err;
    if (count == 3) {
        const mtrace_setting capacity = {"mshr", mshr_count};
        mtrace_options options = {};
        options.domain_path = words[1];
        options.path = words[2];
        options.settings = &capacity;
        options.setting_count = 1;
        if (mtrace_start(&options, &err) != LP_OK) return fail(err);
    }
    Cache cache;
    run(cache);
    if (mtrace_stop(&err) != LP_OK) return fail(err);
    std::printf("{\"cycles\": %" PRIu64 ", \"hits\": %" PRIu64 ", \"misses\": %" PRIu64
                ", \"merges\": %" PRIu64 "}\n",
                cache.cycles(), cache.hits, cache.misses, cache.merges);
}
