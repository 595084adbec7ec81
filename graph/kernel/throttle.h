/* graph/kernel/throttle.h: the gates of wp_throttle. Its ring holds, for each recent slot, when
 * every gated branch up to that one has completed. */
#ifndef LP_GRAPH_KERNEL_THROTTLE_H
#define LP_GRAPH_KERNEL_THROTTLE_H
#include "graph/kernel/links.h"
#include "graph/verdicts.h"

/* Those of `lanes` whose issue queue is full enough, soon enough after a squash. */
static uint32_t crowded_lanes(pipeline *self, const lp_node *branch, uint32_t lanes)
{
    lp_group *group = self->group;
    if (lp_code_at(group->code, branch->op->instruction)->branch != LP_BRANCH_CONDITIONAL) return 0;
    lanes &= bits_of(greater(self->gate_armed_until, now(self, LP_STAGE_DISPATCH)));
    if (!lanes) return 0;
    lp_calendar *calendar = settled_calendar(self);
    vec cycle = as_cycles(now(self, LP_STAGE_DISPATCH));
    uint32_t crowded = 0;
    LP_FOR_LANES (lane, lanes) {
        lp_calendar_count(calendar, lane, lanes_of(&cycle)[lane]);
        if ((uint16_t)calendar->waiting[0][lane] >= group->lanes[lane].model->crowded_scheduler)
            crowded |= 1U << lane;
    }
    return crowded;
}

/*   complete(gated branch) -- 0 --> dispatch(the slot past the limit) */
static void close_gates(pipeline *self, const lp_node *branch, uint32_t lanes, lp_verdicts verdicts,
                        vec completed)
{
    lp_group *group = self->group;
    uint32_t oracle = ~(group->with_confidence_gate | group->with_occupancy_gate);
    uint32_t gated = (verdicts.mispredicted & oracle) |
                     (verdicts.low_confidence & group->with_confidence_gate) |
                     crowded_lanes(self, branch, lanes & group->with_occupancy_gate);
    vec opens = only(mask_of(gated & lanes), completed) & self->weights.has[LP_EDGE_THROTTLE];
    self->path.gate_opens = larger(self->path.gate_opens, opens);
    ring *gates = &self->rings[LP_RESOURCE_GATES];
    gates->times[(self->path.entries[LP_RESOURCE_GATES] - 1) & gates->last_index] =
        self->path.gate_opens;
}

static void arm_gates(pipeline *self, uint32_t lanes, vec squashed)
{
    LP_FOR_LANES (lane, lanes & self->group->with_occupancy_gate) {
        uint32_t cycles = self->group->lanes[lane].model->scenario->machine.wp_throttle_recent + 1;
        lanes_of(&self->gate_armed_until)[lane] = lanes_of(&squashed)[lane] + cycles * LP_CYCLE;
    }
}

/* A wrong path's branches close gates too, so it writes the ring, and its squash puts that back. */
static void pass_gates_wrongly(pipeline *self, const wrong_path *wrong)
{
    ring *gates = &self->rings[LP_RESOURCE_GATES];
    uint32_t next = self->path.entries[LP_RESOURCE_GATES], index = next & gates->last_index;
    if (next - wrong->at_branch->entries[LP_RESOURCE_GATES] <= gates->last_index)
        self->saved_gates[index] = gates->times[index];
    free_entry(self, LP_RESOURCE_GATES, self->path.gate_opens, NULL);
}

static void restore_gates(pipeline *self, const wrong_path *wrong)
{
    ring *gates = &self->rings[LP_RESOURCE_GATES];
    uint32_t first = wrong->at_branch->entries[LP_RESOURCE_GATES];
    uint32_t written = LP_MIN(self->path.entries[LP_RESOURCE_GATES] - first, gates->last_index + 1);
    for (uint32_t i = 0; i < written; i++) {
        uint32_t index = (first + i) & gates->last_index;
        gates->times[index] = self->saved_gates[index];
    }
}
#endif
