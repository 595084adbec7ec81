#include "graph/schedule.h"
#include "base/alloc.h"
#include "base/parallel.h"
#include <pthread.h>
#include <stdbool.h>

enum { LIVE_TILES = 2 };

typedef struct {
    uint64_t tiles_done;
    bool busy;
} progress;

typedef struct {
    const lp_tile_work *work;
    pthread_mutex_t lock; /* Guards the rest. It is let go while a job runs. */
    pthread_cond_t changed;
    progress feed, *groups;
    lp_tile_sequel sequel; /* Of the latest tile. */
    bool failed;
} schedule;

/* The tiles that every group has finished. */
static uint64_t tiles_finished(const schedule *self)
{
    uint64_t finished = self->feed.tiles_done;
    for (size_t i = 0; i < self->work->group_count; i++)
        finished = LP_MIN(finished, self->groups[i].tiles_done);
    return finished;
}

/* Preparing comes first, since all else waits for it; then the group that is furthest behind. NULL
 * when nothing can start. */
static progress *choose_job(schedule *self)
{
    uint64_t live = self->feed.tiles_done - tiles_finished(self);
    uint64_t most_live = self->sequel == LP_TILE_PAUSES ? 1 : LIVE_TILES;
    if (!self->feed.busy && self->sequel != LP_TILE_ENDS && live < most_live) return &self->feed;
    progress *chosen = NULL;
    for (progress *group = self->groups; group < self->groups + self->work->group_count; group++)
        if (!group->busy && group->tiles_done < (chosen ? chosen : &self->feed)->tiles_done)
            chosen = group;
    return chosen;
}

static lp_status run_job(schedule *self, progress *job, lp_error *err)
{
    const lp_tile_work *work = self->work;
    uint64_t tile = job->tiles_done;
    lp_tile_sequel sequel = LP_TILE_GOES_ON;
    job->busy = true;
    pthread_mutex_unlock(&self->lock);
    lp_status status = job == &self->feed
                           ? work->prepare(work->context, tile, &sequel, err)
                           : work->time(work->context, tile, (size_t)(job - self->groups), err);
    pthread_mutex_lock(&self->lock);
    *job = (progress){.tiles_done = tile + 1};
    if (job == &self->feed) self->sequel = sequel;
    self->failed |= status != LP_OK;
    pthread_cond_broadcast(&self->changed);
    return status;
}

static bool is_over(const schedule *self)
{
    return self->failed ||
           (self->sequel == LP_TILE_ENDS && tiles_finished(self) == self->feed.tiles_done);
}

static lp_status take_jobs(void *context, size_t thread, lp_error *err)
{
    (void)thread;
    schedule *self = context;
    lp_status status = LP_OK;
    pthread_mutex_lock(&self->lock);
    while (!is_over(self)) {
        progress *job = choose_job(self);
        if (job)
            status = run_job(self, job, err);
        else
            pthread_cond_wait(&self->changed, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

lp_status lp_schedule_tiles(const lp_tile_work *work, unsigned threads, lp_error *err)
{
    schedule self = {work, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                     .groups = LP_NEW_ARRAY(progress, work->group_count)};
    lp_status status = lp_parallel_for(threads, threads, take_jobs, &self, err);
    free(self.groups);
    return status;
}
