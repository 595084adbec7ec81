/* Records ChampSim's cores for Longpole. docs/champsim.md has the three lines that add it.
 *
 * It looks at the queues once a cycle and changes nothing. Instructions leave each queue in program
 * order, so the queues' lengths say which stage each one has reached. */
#pragma once
#include "../recording.h"
#include "machine.h"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <list>

namespace longpole
{
constexpr const char *core_domain = R"(
[domain]
name = champsim
[resource rob]
until = commit
[values class]
names = int_alu, load, store, branch
[values stall]
names = frontend, recovery, rob, lq, sq

[event warmup]
parameters = pc, class, branch, taken, address, micro_op
role = warmup
[event predict]
parameters = inst, pc, class, branch, taken, mispredicted, address, source, source, source, source
rule = ALLOC inst
role = predict
[event accesses]
parameters = inst, class, address
rule = LOOKUP inst
role = detail
[event dispatch]
parameters = inst, line, fetch, decode, dest, dest, dest, dest
rule = LOOKUP inst
role = dispatch
[event retire]
parameters = inst, issue, translated, complete, level
rule = FREE inst
role = commit
[event unfinished]
parameters = inst, issue, translated, complete, level
rule = LOOKUP inst
role = detail
[event dispatch_stall]
parameters = stall
role = stall
)";

class core_recorder
{
    enum class operation { int_alu, load, store, branch };
    enum class stall { frontend, recovery, rob, lq, sq, unstated };
    using registers = std::array<uint64_t, 4>;

    struct instruction {
        uint64_t id = 0, pc = 0;
        branch_kind branch = branch_kind::plain;
        bool taken = false, mispredicted = false;
        registers sources = {}, dests = {};
        std::vector<std::pair<operation, uint64_t>> accesses;
        level served = level::unknown;
        uint64_t predict = none, line = none, fetch = none, decode = none, dispatch = none,
                 issue = none, translated = none, complete = none;
    };

    const O3_CPU &cpu;
    recording trace;
    const CACHE *caches[cache_count] = {}, *dtlb = nullptr;
    std::map<uint64_t, uint64_t> virtual_lines[cache_count]; /* Of the MSHRs, by physical line. */
    std::vector<uint64_t> awaited_pages;
    std::deque<instruction> in_flight;
    long long retired = 0;
    uint64_t now = 0;
    stall last_stall = stall::unstated;

  public:
    core_recorder(champsim::environment &env, const O3_CPU &core, const std::string &path)
        : cpu{core}
    {
        const std::vector<const CACHE *> data = data_caches(env, cpu);
        caches[l1i] = &instruction_cache(env, cpu);
        caches[l1d] = data.front();
        for (size_t depth = 1; depth < data.size() && depth <= 2; depth++)
            caches[depth == 2 || data[depth]->NAME == "LLC" ? llc : l2] = data[depth];
        dtlb = cache_at(env, caches[l1d]->lower_translate);
        std::array<uint64_t, cache_count> mshrs = {};
        for (size_t role = 0; role < cache_count; role++)
            if (caches[role]) mshrs[role] = caches[role]->MSHR_SIZE;
        trace.open(path, core_domain,
                   {{"width", static_cast<uint64_t>(cpu.DISPATCH_WIDTH)}, {"rob", cpu.ROB_SIZE}},
                   mshrs, machine_text(env, cpu), fail);
    }

    void after_cycle()
    {
        if (!trace.tracer) return;
        /* Of several cores, the quick ones run on after they have been measured. */
        if (!cpu.warmup && cpu.finish_phase_time > cpu.begin_phase_time) return finish();
        now = static_cast<uint64_t>(cpu.current_time.time_since_epoch() / cpu.clock_period);
        if (!cpu.warmup && !trace.measures()) begin();
        for (; retired < cpu.num_retired; retired++) retire();
        follow_front_end();
        for (const cache_role role : {llc, l2, l1d, l1i}) release_mshrs(role);
        for (const cache_role role : {l1i, l1d, l2, llc}) allocate_mshrs(role);
        follow_translations();
        follow_rob();
        if (trace.measures()) state_stall();
        trace.check_now_and_then();
    }

    void finish()
    {
        if (!trace.tracer) return;
        if (trace.measures())
            for (const instruction &left : in_flight) state_execution("unfinished", left);
        trace.close(now + 1);
    }

  private:
    [[noreturn]] static void fail(const char *message)
    {
        std::fprintf(stderr, "longpole: %s\n", message);
        std::exit(EXIT_FAILURE);
    }

    static branch_kind kind_of(branch_type type)
    {
        switch (type) {
        case NOT_BRANCH: return branch_kind::plain;
        case BRANCH_DIRECT_JUMP: return branch_kind::jump;
        case BRANCH_INDIRECT: return branch_kind::indirect_jump;
        case BRANCH_DIRECT_CALL: return branch_kind::call;
        case BRANCH_INDIRECT_CALL: return branch_kind::indirect_call;
        case BRANCH_RETURN: return branch_kind::return_;
        default: return branch_kind::conditional;
        }
    }

    /* The chain through the instruction pointer belongs to the machine, as core.branch_chain. */
    static registers numbers_of(const std::vector<PHYSICAL_REGISTER_ID> &named)
    {
        registers numbers = {none, none, none, none};
        for (size_t i = 0; i < named.size(); i++)
            if (named[i] != champsim::REG_INSTRUCTION_POINTER)
                numbers.at(i) = static_cast<uint64_t>(named[i]);
        return numbers;
    }

    instruction predicted(const ooo_model_instr &theirs) const
    {
        instruction ours;
        ours.id = theirs.instr_id;
        ours.pc = theirs.ip.to<uint64_t>();
        ours.branch = kind_of(theirs.branch);
        ours.taken = theirs.branch_taken;
        ours.mispredicted = theirs.branch_mispredicted;
        ours.sources = numbers_of(theirs.source_registers);
        ours.dests = numbers_of(theirs.destination_registers);
        for (const champsim::address &address : theirs.source_memory)
            ours.accesses.emplace_back(operation::load, address.to<uint64_t>());
        for (const champsim::address &address : theirs.destination_memory)
            ours.accesses.emplace_back(operation::store, address.to<uint64_t>());
        ours.predict = now;
        return ours;
    }

    /* ChampSim counts what retires from here on, so the instructions in flight are measured. */
    void begin()
    {
        trace.begin(static_cast<uint64_t>(cpu.sim_stats.begin_cycles) + 1);
        for (const instruction &early : in_flight) {
            announce(early);
            if (early.dispatch != none) state_dispatch(early);
        }
    }

    void announce(const instruction &it) const
    {
        const bool is_branch = it.branch != branch_kind::plain;
        const bool is_access = !is_branch && !it.accesses.empty();
        const operation kind = is_branch   ? operation::branch
                               : is_access ? it.accesses[0].first
                                           : operation::int_alu;
        MTRACE_TO(trace.tracer, "predict", it.predict, it.id, it.pc, kind, it.branch, it.taken,
                  it.mispredicted, is_access ? it.accesses[0].second : none, it.sources[0],
                  it.sources[1], it.sources[2], it.sources[3]);
        for (size_t i = is_access; i < it.accesses.size(); i++)
            MTRACE_TO(trace.tracer, "accesses", it.predict, it.id, it.accesses[i].first,
                      it.accesses[i].second);
    }

    void state_dispatch(const instruction &it) const
    {
        MTRACE_TO(trace.tracer, "dispatch", it.dispatch, it.id, it.line, it.fetch, it.decode,
                  it.dests[0], it.dests[1], it.dests[2], it.dests[3]);
    }

    void state_execution(const char *event, const instruction &it) const
    {
        trace.emit(event, {now, it.id, it.issue, it.translated, it.complete,
                           static_cast<uint64_t>(it.served)});
    }

    void warm_up_with(const instruction &it) const
    {
        bool continues = false;
        for (const auto &[kind, address] : it.accesses)
            MTRACE_TO(trace.tracer, "warmup", now, it.pc, kind, branch_kind::plain, false, address,
                      std::exchange(continues, true));
        if (!continues || it.branch != branch_kind::plain)
            MTRACE_TO(trace.tracer, "warmup", now, it.pc, operation::int_alu, it.branch, it.taken,
                      none, continues);
    }

    void retire()
    {
        if (trace.measures())
            state_execution("retire", in_flight.front());
        else
            warm_up_with(in_flight.front());
        in_flight.pop_front();
    }

    size_t fetched_count() const
    {
        return cpu.ROB.size() + cpu.DISPATCH_BUFFER.size() + cpu.DECODE_BUFFER.size() +
               cpu.DIB_HIT_BUFFER.size();
    }

    void follow_front_end()
    {
        const size_t fetched = fetched_count();
        while (in_flight.size() < fetched + cpu.IFETCH_BUFFER.size()) {
            in_flight.push_back(predicted(cpu.IFETCH_BUFFER.at(in_flight.size() - fetched)));
            if (trace.measures()) announce(in_flight.back());
        }
        for (size_t i = fetched; i-- && in_flight[i].fetch == none;) in_flight[i].fetch = now;
        for (size_t i = cpu.ROB.size() + cpu.DISPATCH_BUFFER.size();
             i-- && in_flight[i].decode == none;)
            in_flight[i].decode = now;
    }

    static bool loads(const instruction &it)
    {
        return !it.accesses.empty() && it.accesses[0].first == operation::load;
    }

    /* Just after dispatch, a load that a store serves waits for that store, or has left the LQ. */
    bool goes_to_cache(const instruction &load) const
    {
        return std::any_of(cpu.LQ.begin(), cpu.LQ.end(), [&](const auto &entry) {
            return entry && entry->instr_id == load.id && entry->producer_id == none;
        });
    }

    void follow_rob()
    {
        auto ours = in_flight.begin();
        for (const ooo_model_instr &theirs : cpu.ROB) {
            instruction &it = *ours++;
            if (it.dispatch == none) {
                it.dispatch = now;
                if (loads(it)) it.served = goes_to_cache(it) ? level::l1 : level::store;
                if (trace.measures()) state_dispatch(it);
            }
            if (theirs.executed && it.issue == none) it.issue = now;
            if (theirs.completed && it.complete == none) it.complete = now;
        }
    }

    /* Visits the loads that wait for memory in the `bytes` from a virtual address. */
    template <typename Visit> void for_each_load_of(uint64_t first, uint64_t bytes, Visit visit)
    {
        for (instruction &it : in_flight) {
            if (it.issue == none || it.complete != none || it.served == level::store) continue;
            for (const auto &[kind, address] : it.accesses)
                if (kind == operation::load && address - first < bytes) visit(it);
        }
    }

    static uint64_t start_of(champsim::address address, uint64_t bytes)
    {
        return address.to<uint64_t>() / bytes * bytes;
    }

    void give_line_to_fetch(uint64_t line)
    {
        auto ours = in_flight.begin() + static_cast<long>(fetched_count());
        for (const ooo_model_instr &theirs : cpu.IFETCH_BUFFER) {
            if (!theirs.decoded && start_of(theirs.ip, BLOCK_SIZE) == line) {
                ours->line = now;
                return;
            }
            ++ours;
        }
    }

    /* A line completes every load of it that has been sent, whether or not that took the MSHR. */
    void give_line_to_loads(uint64_t line, uint64_t virtual_line)
    {
        const level served = trace.misses_of(l1d).at(line).served;
        for_each_load_of(virtual_line, BLOCK_SIZE, [&](instruction &load) {
            load.served = std::max(load.served, served);
            trace.join(line, now, load.id);
        });
    }

    void release_mshrs(cache_role role)
    {
        for (auto held = virtual_lines[role].begin(); held != virtual_lines[role].end();) {
            const auto &mshrs = caches[role]->MSHR;
            if (std::any_of(mshrs.begin(), mshrs.end(), [&](const auto &entry) {
                    return start_of(entry.address, BLOCK_SIZE) == held->first;
                })) {
                ++held;
                continue;
            }
            if (role == l1i) give_line_to_fetch(held->second);
            if (role == l1d) give_line_to_loads(held->first, held->second);
            trace.release(role, held->first, now);
            held = virtual_lines[role].erase(held);
        }
    }

    static purpose purpose_of(cache_role role, access_type type)
    {
        switch (type) {
        case access_type::LOAD: return role == l1i ? purpose::fetch : purpose::load;
        case access_type::PREFETCH: return purpose::prefetch;
        case access_type::TRANSLATION: return purpose::walk;
        default: return purpose::store;
        }
    }

    void allocate_mshrs(cache_role role)
    {
        if (!caches[role]) return;
        for (const CACHE::mshr_type &entry : caches[role]->MSHR) {
            const uint64_t line = start_of(entry.address, BLOCK_SIZE);
            const purpose reason = purpose_of(role, entry.type);
            const bool is_ours = entry.cpu == cpu.cpu && reason != purpose::walk;
            /* A demand that meets a prefetch brings the virtual address that the prefetch lacked.
             */
            if (virtual_lines[role]
                    .insert_or_assign(line, is_ours ? start_of(entry.v_address, BLOCK_SIZE) : 0)
                    .second)
                trace.allocate(role, line, now, reason,
                               is_ours && reason == purpose::load ? entry.instr_id : none);
        }
    }

    void follow_translations()
    {
        if (!dtlb) return;
        std::vector<uint64_t> pages;
        for (const CACHE::mshr_type &entry : dtlb->MSHR)
            pages.push_back(start_of(entry.v_address, PAGE_SIZE));
        for (const uint64_t page : awaited_pages)
            if (!std::count(pages.begin(), pages.end(), page))
                for_each_load_of(page, PAGE_SIZE,
                                 [&](instruction &load) { load.translated = now; });
        awaited_pages = std::move(pages);
    }

    /* There is no wrong path, so its slots are those in which fetch waits for a branch. */
    stall reason_for_stall() const
    {
        if (cpu.DISPATCH_BUFFER.empty() ||
            cpu.DISPATCH_BUFFER.front().ready_time > cpu.current_time)
            return in_flight.size() == cpu.ROB.size() && cpu.fetch_resume_time > cpu.current_time
                       ? stall::recovery
                       : stall::frontend;
        const ooo_model_instr &next = cpu.DISPATCH_BUFFER.front();
        if (cpu.ROB.size() == cpu.ROB_SIZE) return stall::rob;
        if (cpu.SQ.size() + next.destination_memory.size() > cpu.SQ_SIZE) return stall::sq;
        const auto free_entries = std::count(cpu.LQ.begin(), cpu.LQ.end(), std::nullopt);
        return static_cast<size_t>(free_entries) < next.source_memory.size() ? stall::lq
                                                                             : last_stall;
    }

    void state_stall()
    {
        const stall reason = reason_for_stall();
        if (reason != std::exchange(last_stall, reason))
            MTRACE_TO(trace.tracer, "dispatch_stall", now, reason);
    }
};

/* One for each core if LONGPOLE_TRACE names a file. With several, the core's number is added. */
inline std::list<core_recorder> &recorders(champsim::environment &env)
{
    static std::list<core_recorder> all = [&] {
        std::list<core_recorder> made;
        const char *path = std::getenv("LONGPOLE_TRACE");
        for (const O3_CPU &cpu : env.cpu_view())
            if (path && *path)
                made.emplace_back(env, cpu,
                                  path + (NUM_CPUS > 1 ? "." + std::to_string(cpu.cpu) : ""));
        return made;
    }();
    return all;
}

inline void after_cycle(champsim::environment &env)
{
    for (core_recorder &recorder : recorders(env)) recorder.after_cycle();
}

inline void finish(champsim::environment &env)
{
    for (core_recorder &recorder : recorders(env)) recorder.finish();
}
} // namespace longpole
