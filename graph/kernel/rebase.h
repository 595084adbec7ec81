/* graph/kernel/rebase.h: moves each lane's time 0 up to the present, so that times keep to 32 bits
 * however long the run. What is older than that can no longer win an edge. */
#ifndef LP_GRAPH_KERNEL_REBASE_H
#define LP_GRAPH_KERNEL_REBASE_H
#include "graph/kernel/bookings.h"

static void rebase_times(vec *times, size_t count, vec amount)
{
    for (size_t i = 0; i < count; i++) times[i] = excess(times[i], amount);
}

OUT_OF_LINE void rebase(pipeline *self, uint32_t recorded)
{
    lp_group *group = self->group;
    lp_calendar *calendar = settled_calendar(self);
    path_state *path = &self->path;
    /* One endless block, such as a `rep` string, leaves the predictor far behind. */
    path->predict.time =
        larger(path->predict.time, excess(now(self, LP_STAGE_FETCH), splat(LP_CYCLE << 25)));
    /* Two cycles short of the predictor, since an old time plus one must still lose. */
    vec amount = excess(path->predict.time, splat(2 * LP_CYCLE));
    for (unsigned lane = 0; lane < LP_WIDTH; lane++) {
        uint32_t cycles = lanes_of(&amount)[lane] >> LP_RANK_BITS;
        group->lanes[lane].base += cycles;
        lp_calendar_rebase(calendar, lane,
                           lanes_of(clock_of(path, LP_STAGE_DISPATCH))[lane] >> LP_RANK_BITS,
                           cycles);
    }
    vec *times[] = {&path->predict.time, &path->blocks.time, &path->addresses_known,
                    &path->last_issue,   &path->gate_opens,  &self->drained,
                    &self->redirect,     &self->recovered,   &self->gate_armed_until};
    for (size_t i = 0; i < LP_COUNT_OF(times); i++) rebase_times(times[i], 1, amount);
    for (size_t i = 0; i < LP_COUNT_OF(path->paces); i++)
        rebase_times(&path->paces[i].time, 1, amount);
    for (unsigned row = 0; row < PORT_SETS; row++)
        self->full_from[row] = self->full_until[row] = self->frontiers[row] = splat(0);
    rebase_times(self->ready, LP_PLAN_REGS, amount);
    rebase_times(self->room, (size_t)((vec *)self->drains - self->room), amount);
    for (store_drain *drain = self->drains; (vec *)drain < self->saved_gates; drain++) {
        drain->commit = excess(drain->commit, amount);
        drain->leaves = excess(drain->leaves, amount);
    }
    for (unsigned bucket = 0; bucket < LP_ARRIVAL_BUCKETS; bucket++)
        store(group->latest_arrival[bucket], excess(load(group->latest_arrival[bucket]), amount));

    /* The traceback only takes differences, so its times may wrap. */
    for (uint32_t node = 0; self->records && node < recorded; node++)
        for (lp_stage stage = LP_STAGE_FETCH; stage <= LP_STAGE_DRAIN; stage++)
            *vertex_at(self, node, stage) -= amount;
    self->cut -= amount;
    if (any(greater(now(self, LP_STAGE_COMMIT), splat((LP_REBASE_CYCLES - (1 << 23)) * LP_CYCLE))))
        group->too_slow = true;
}
#endif
