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
        larger(path->predict.time, excess(path->fetch.time, splat(LP_CYCLE << 25)));
    /* Two cycles short of the predictor, since an old time plus one must still lose. */
    vec amount = excess(path->predict.time, splat(2 * LP_CYCLE));
    for (unsigned lane = 0; lane < LP_WIDTH; lane++) {
        uint32_t cycles = lanes_of(&amount)[lane] >> LP_CODE_BITS;
        group->lanes[lane].base += cycles;
        lp_calendar_rebase(calendar, lane, lanes_of(&path->dispatch.time)[lane] >> LP_CODE_BITS,
                           cycles);
    }
    vec *times[] = {&path->predict.time,    &path->fetch.time,      &path->taken.time,
                    &path->dispatch.time,   &path->last_issue,      &self->commit.time,
                    &self->drained,         &self->redirect,        &self->recovered,
                    &self->path.gate_opens, &self->gate_armed_until};
    for (size_t i = 0; i < LP_COUNT_OF(times); i++) rebase_times(times[i], 1, amount);
    for (unsigned op = 0; op < LP_OP_CLASS_COUNT; op++) {
        self->full_from[op] = self->full_until[op] = self->frontiers[op] = splat(0);
        rebase_times(&self->quick_ports[op].time, 1, amount);
    }
    for (unsigned window = 0; window < LP_WINDOW_COUNT; window++)
        rebase_times(self->rings[window].times, self->rings[window].last_index + 1, amount);
    rebase_times(self->values, self->last_value + 1, amount);
    for (unsigned bucket = 0; bucket < LP_ARRIVAL_BUCKETS; bucket++)
        store(group->latest_arrival[bucket], excess(load(group->latest_arrival[bucket]), amount));

    /* The traceback only takes differences, so its times may wrap. */
    for (uint32_t node = 0; node < recorded; node++)
        for (unsigned field = 0; field < LP_RECORD_VECTORS; field++)
            record_at(self, node)->at[field] -= amount;
    self->cut.time -= amount;
    if (any(greater(self->commit.time, splat((LP_REBASE_CYCLES - (1 << 23)) * LP_CYCLE))))
        group->too_slow = true;
}
#endif
