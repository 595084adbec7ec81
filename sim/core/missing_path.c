/* Counts the slots that dispatch idles through for want of a wrong path, as a real core's counters
 * would have them. It changes no time. */
#include "sim/core/core.h"

static bool awaits_resolution(const lp_core *core)
{
    if (core->dispatched != core->fetched || core->dispatched == core->committed) return false;
    const lp_slot *last = lp_slot_at(core, core->dispatched - 1);
    return last->ends_flow && lp_flow_at(core, last->flow)->mispredicted &&
           (last->unissued || core->now < last->complete);
}

void lp_note_missing_path(lp_core *core, uint64_t empty_slots)
{
    lp_path_stand_in *own = &core->stand_in;
    const uint32_t used = core->held[LP_RESOURCE_DISPATCH_WIDTH];
    const bool idles = awaits_resolution(core);
    if (!idles && own->idle_slots) {
        const lp_missing_path path = lp_count_missing_path(
            own->idle_slots, own->rate, lp_model_capacity(&core->model, LP_RESOURCE_ROB));
        core->counters.missing_paths.bad_speculation += path.bad_speculation;
        core->counters.missing_paths.backend_bound += path.backend_bound;
        own->idle_slots = 0;
    }
    own->rate.used += used;
    if (used) own->rate.offered += lp_top_down_width(&core->model);
    if (idles && core->stall == LP_STALL_FRONTEND) own->idle_slots += empty_slots;
}
