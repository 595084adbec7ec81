/* Runs a predictor written for the 2025 Championship Branch Prediction, unchanged, as a plug-in.
 * It is compiled with the predictor's sources and the championship's cbp.h:
 *
 *   make cbp2025.so CBP=path/to/cbp2025
 *
 * Only branches are announced, and each passes through every stage before the next is fetched. Its
 * sequence number stands in for the cycle. */
#include <longpole/plugin.h>

#include "cbp.h"

namespace
{
constexpr uint8_t only_piece = 0;

struct adapter {
    uint64_t sequence = 0;
    bool predicted_taken = false;
};

InstClass class_of(lp_plugin_branch_kind kind)
{
    switch (kind) {
    case LP_PLUGIN_CONDITIONAL: return InstClass::condBranchInstClass;
    case LP_PLUGIN_JUMP: return InstClass::uncondDirectBranchInstClass;
    case LP_PLUGIN_INDIRECT_JUMP: return InstClass::uncondIndirectBranchInstClass;
    case LP_PLUGIN_CALL: return InstClass::callDirectInstClass;
    case LP_PLUGIN_INDIRECT_CALL: return InstClass::callIndirectInstClass;
    default: return InstClass::ReturnInstClass;
    }
}

void *create(const lp_plugin_setup *, lp_error *)
{
    beginCondDirPredictor();
    return new adapter;
}

void destroy(void *self)
{
    endCondDirPredictor();
    delete static_cast<adapter *>(self);
}

lp_plugin_guess predict(void *context, uint64_t pc)
{
    auto *self = static_cast<adapter *>(context);
    notify_instr_fetch(self->sequence, only_piece, pc, self->sequence);
    self->predicted_taken = get_cond_dir_prediction(self->sequence, only_piece, pc, self->sequence);
    return {self->predicted_taken, false};
}

/* The championship updates history before it trains, and needs the next PC for both. So all of it
 * happens in record(). */
void train(void *, uint64_t, bool)
{
}

void record(void *context, const lp_plugin_branch *branch)
{
    auto *self = static_cast<adapter *>(context);
    const uint64_t now = self->sequence++;
    const bool conditional = branch->kind == LP_PLUGIN_CONDITIONAL;
    const bool predicted = !conditional || self->predicted_taken;
    ExecuteInfo executed;
    executed.dec_info.insn_class = class_of(branch->kind);
    executed.taken = branch->taken;
    executed.next_pc = branch->next_pc;
    if (branch->taken) executed.taken_target = branch->next_pc;

    if (!conditional) notify_instr_fetch(now, only_piece, branch->pc, now);
    spec_update(now, only_piece, branch->pc, executed.dec_info.insn_class, branch->taken, predicted,
                branch->next_pc);
    notify_instr_decode(now, only_piece, branch->pc, executed.dec_info, now);
    notify_instr_execute_resolve(now, only_piece, branch->pc, predicted, executed, now);
    notify_instr_commit(now, only_piece, branch->pc, predicted, executed, now);
}

/* No save and restore: a championship predictor never sees a wrong path. */
const lp_plugin_predictor predictor = {predict, train, record, nullptr, nullptr};
} // namespace

const lp_plugin longpole_plugin = {LP_PLUGIN_VERSION, LP_PLUGIN_USES_GLOBALS,
                                   nullptr,           create,
                                   destroy,           &predictor,
                                   nullptr,           nullptr};
