/* Runs a ChampSim branch predictor as a plug-in. As in ChampSim, it predicts and trains on every
 * kind of branch, and sees no wrong path. */
#include "runtime.h"

#include "ooo_cpu.h"
#include "register_allocator.cc"
#include "the_module.h"

long O3_CPU::operate()
{
    return 0;
}
void O3_CPU::initialize()
{
}
void O3_CPU::begin_phase()
{
}
void O3_CPU::end_phase(unsigned)
{
}
void O3_CPU::print_deadlock()
{
}

#ifdef LP_LEGACY_MODULE
[[gnu::weak]] void O3_CPU::initialize_branch_predictor()
{
}
[[gnu::weak]] void O3_CPU::last_branch_result(uint64_t, uint64_t, uint8_t, uint8_t)
{
}

struct module_class : champsim::modules::branch_predictor {
    using branch_predictor::branch_predictor;
    void initialize_branch_predictor()
    {
        intern_->initialize_branch_predictor();
    }
    bool predict_branch(uint64_t ip)
    {
        return intern_->predict_branch(ip);
    }
    void last_branch_result(uint64_t ip, uint64_t target, bool taken, uint8_t type)
    {
        intern_->last_branch_result(ip, target, taken, type);
    }
};
#endif

namespace
{
struct adapter {
    O3_CPU core{champsim::core_builder{}};
    O3_CPU::branch_module_model<module_class> module{&core};
    uint64_t branches = 0;

    explicit adapter(const lp_plugin_setup &)
    {
        core.clock_period = period;
        core.warmup = false;
        module.impl_initialize_branch_predictor();
    }

    bool predict(uint64_t pc, uint8_t type)
    {
        set_cycle(core, ++branches);
        return module.impl_predict_branch(champsim::address{pc}, {}, type != BRANCH_CONDITIONAL,
                                          type);
    }
};

lp_plugin_guess predict(void *self, uint64_t pc)
{
    return {static_cast<adapter *>(self)->predict(pc, BRANCH_CONDITIONAL), false};
}

/* Training needs the target, which record() has. */
void train(void *, uint64_t, bool)
{
}

void record(void *context, const lp_plugin_branch *branch)
{
    auto *self = static_cast<adapter *>(context);
    if (branch->kind != LP_PLUGIN_CONDITIONAL) self->predict(branch->pc, type_of(branch->kind));
    self->module.impl_last_branch_result(champsim::address{branch->pc}, target_of(*branch),
                                         branch->taken, type_of(branch->kind));
}

const lp_plugin_predictor predictor = {predict, train, record, nullptr, nullptr};
} // namespace

const lp_plugin longpole_plugin = {LP_PLUGIN_VERSION, LP_PLUGIN_USES_GLOBALS,
                                   nullptr,           create<adapter>,
                                   destroy<adapter>,  &predictor,
                                   nullptr,           nullptr};
