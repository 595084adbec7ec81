#include "costs/branch_unit.h"
#include "costs/draw.h"
#include "model/resources.h"

void lp_branch_config_of(const lp_machine *machine, lp_branch_config *out)
{
    memset(out, 0, sizeof *out);
    lp_module_choose(machine, "branch", &machine->branch_predictor, &out->predictor);
    out->size_bytes = machine->branch_size;
    out->btb = machine->branch_btb;
    out->has_bubbles = machine->branch_btb_l1_bubble || machine->branch_btb_bubble ||
                       machine->branch_indirect_bubble;
    out->near_btbs[LP_FROM_BTB_L0] = out->has_bubbles ? machine->branch_btb_l0 : 0;
    out->near_btbs[LP_FROM_BTB_L1] = out->has_bubbles ? machine->branch_btb_l1 : 0;
    out->targets = machine->branch_targets;
    if (out->targets != LP_TARGETS_ITTAGE) out->btb_shift = machine->branch_btb_shift;
    out->indirect = machine->branch_indirect;
    out->ras = machine->branch_ras;
    if (lp_module_is_plugin(&machine->branch_predictor)) out->seed = machine->model_seed;
    if (strcmp(machine->branch_predictor.name, "statistical") == 0) {
        out->draw_key = lp_draw_key(machine->model_seed, LP_DRAW_BRANCHES);
        out->accuracy = machine->branch_accuracy;
    }
}

lp_status lp_branch_unit_new(const lp_machine *machine, lp_branch_unit **out, lp_error *err)
{
    lp_branch_config config;
    lp_branch_config_of(machine, &config);
    return lp_branch_unit_from_config(&config, out, err);
}
