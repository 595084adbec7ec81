/* graph/kernel/resources.h: the widths and windows of model/resources.h, for all lanes. */
#ifndef LP_GRAPH_KERNEL_RESOURCES_H
#define LP_GRAPH_KERNEL_RESOURCES_H
#include "graph/kernel/pipeline.h"

INLINE bool takes(const lp_node *slot, lp_resource_id id)
{
    return lp_resources[id].takers == LP_BY_EVERY_SLOT || slot->takes >> id & 1;
}

/* The lanes in which a stage has passed all that it can in its latest cycle. */
INLINE mask is_full(const pace *stage, vec width)
{
    return ~greater(width, stage->count);
}

INLINE void pass(pace *stage, vec time)
{
    stage->count = only(equal(time, stage->time), stage->count) + 1;
    stage->time = time;
}

/* The vertex, after an edge of this rank from whoever frees the slot's last entry, of 1 + `more`.
 * On a wrong path that may be another wrong-path slot, which is taken to free it at `never`. */
INLINE vec await_entry(const pipeline *self, lp_resource_id id, uint32_t more, vec vertex,
                       uint32_t rank, const wrong_path *wrong, vec never)
{
    const ring *freed = &self->rings[id];
    uint32_t next = self->path.entries[id] + more;
    uint32_t taken = wrong ? next - wrong->at_branch->entries[id] : 0;
    bool reaches_own = wrong && taken >= freed->smallest;
    if (!reaches_own) {
        vec bound =
            larger(vertex, freed->times[(next - freed->smallest) & freed->last_index] + rank);
        /* The smallest window binds first, so most slots need no gather. */
        if (freed->smallest == freed->largest || !any(greater(bound, vertex))) return bound;
    }
    vec size = self->weights.size[id];
    vec time = gather((const uint32_t *)freed->times,
                      ((next - size) & freed->last_index) * LP_WIDTH + lane_numbers());
    if (reaches_own) time = pick(greater(size, splat(taken)), time, never);
    return larger(vertex, time + rank);
}

/* The same for one lane, in which the latest `held` entries have yet to be freed. */
INLINE vec entry_freed(const pipeline *self, lp_resource_id id, uint32_t held)
{
    const ring *freed = &self->rings[id];
    vec size = self->weights.size[id];
    uint32_t index = self->path.entries[id] + held - lanes_of(&size)[0];
    return pick(greater(size, splat(held)), freed->times[index & freed->last_index],
                splat(NOT_YET));
}

INLINE void free_entry(pipeline *self, lp_resource_id id, vec time, const wrong_path *wrong)
{
    ring *freed = &self->rings[id];
    uint32_t index = self->path.entries[id]++ & freed->last_index;
    if (wrong) return;
    freed->times[index] = time;
    __builtin_prefetch(&freed->times[(index + 8) & freed->last_index], 1);
}

#define PASS_WIDTH(stage, name, key, takers, taken_at, ...) \
    if (LP_STAGE_##taken_at == (stage) && takes(slot, LP_RESOURCE_##name)) \
        pass(&self->path.paces[LP_RESOURCE_##name], time);
#define FREE_ENTRY(stage, name, key, takers, taken_at, freed_at, ...) \
    if (LP_STAGE_##freed_at == (stage) && takes(slot, LP_RESOURCE_##name)) \
        for (uint32_t left = 1 + lp_more_entries(slot->op, LP_RESOURCE_##name); left--;) \
            free_entry(self, LP_RESOURCE_##name, time, wrong);

/* The slot passes a stage at `time`: it uses that stage's widths, and frees its windows. */
INLINE void pass_stage(pipeline *self, const lp_node *slot, lp_stage stage, vec time,
                       const wrong_path *wrong)
{
    if (!wrong || stage != LP_STAGE_COMMIT) {
        LP_WIDTHS(PASS_WIDTH, stage)
    }
    LP_WINDOWS(FREE_ENTRY, stage)
}
#endif
