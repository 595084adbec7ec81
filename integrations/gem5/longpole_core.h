/* Follows each instruction of an O3 core from its fetch to its commit or squash. An instruction
 * costs two events: one names it, and the other gives all its times. */
#pragma once
#include "cpu/o3/cpu.hh"
#include "cpu/o3/dyn_inst.hh"
#include "longpole_window.h"
#include "params/BaseO3CPU.hh"
#include "recording.h"
#include "sim/probe/probe.hh"

#include <deque>

namespace longpole
{
class probes
{
    std::vector<std::unique_ptr<gem5::ProbeListener>> listeners;

  public:
    template <typename Argument, typename Function>
    void listen(gem5::SimObject &to, const char *point, Function function)
    {
        listeners.push_back(std::make_unique<gem5::ProbeListenerArgFunc<Argument>>(
            to.getProbeManager(), point, function));
    }
};

class core_listener
{
  public:
    struct instruction {
        uint64_t id = 0;
        gem5::o3::DynInstPtr theirs;
        uint64_t first_guess = none; /* Of a branch: where fetch went next. */
        uint64_t marks = 0;          /* mtrace_marks */
        level served = level::unknown;
        uint64_t predict = none, line = none, fetch = none, rename = none, dispatch = none,
                 issue = none, complete = none;
        uint64_t execute = none; /* The latest time, since an access may be tried again. */
        uint64_t blocked = none; /* When an access first found every MSHR of the L1D busy. */
    };

    static const char *const domain;
    size_t l1d_mshrs = SIZE_MAX; /* Once a listener of that cache has set it. */

    core_listener(gem5::o3::CPU &cpu, recording &trace, bool warms_up);
    std::vector<mtrace_setting> settings() const;
    void end_warmup();
    void finish();

    uint64_t now() const;
    uint64_t cycle_at(gem5::Tick past) const;
    /* Null for another core's request, and once its instruction has committed or been squashed. */
    instruction *sender_of(const gem5::Request &request);
    instruction *find(uint64_t id);
    bool owns(const gem5::Request &request) const;
    void note_fetch_miss();

  private:
    struct redirect {
        uint64_t cause, cycle;
    };
    struct store {
        uint64_t id;
        bool is_done;
    };

    void begin(uint64_t cycle);
    void on_cycle();
    void on_fetch(const gem5::o3::DynInstPtr &inst);
    void on_execute(instruction &it);
    void on_mispredict(instruction &it);
    void on_commit(instruction &it);
    void on_store_done(uint64_t id);

    void announce(const instruction &it) const;
    void state_times(const char *event, uint64_t cycle, const instruction &it) const;
    void squash_from(size_t first, uint64_t cycle);
    void follow_unannounced_squash();

    gem5::o3::CPU &cpu;
    const gem5::BaseO3CPUParams &params;
    recording &trace;
    probes points;
    bool warms_up;
    uint64_t last_cycle = none;
    window<instruction> in_flight;
    std::deque<redirect> redirects; /* On their way to fetch. */
    std::deque<store> draining;
    uint64_t fetch_missed = none, line_came = none;
    bool last_commit_flushes = false;
};
} // namespace longpole
