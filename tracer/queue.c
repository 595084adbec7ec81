#include "tracer/queue.h"
#include "base/alloc.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>

typedef struct {
    size_t count;
    uint64_t words[LP_RAW_BLOCK_WORDS];
} block;

struct lp_record_queue {
    mtrace_sink sink;
    block *blocks;
    size_t block_count;
    pthread_t thread;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    uint64_t submitted, written;
    bool closing;
    lp_status status;
    lp_error error;
};

static void *write_blocks(void *argument)
{
    lp_record_queue *queue = argument;
    lp_status status = LP_OK;
    lp_error error;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing || queue->written < queue->submitted) {
        if (queue->written == queue->submitted) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const block *next = &queue->blocks[queue->written % queue->block_count];
        pthread_mutex_unlock(&queue->lock);
        if (status == LP_OK)
            status = queue->sink.records(queue->sink.context, next->words, next->count, &error);
        pthread_mutex_lock(&queue->lock);
        if (status != queue->status) queue->error = error;
        queue->status = status;
        queue->written++;
        pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void free_queue(lp_record_queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue->blocks);
    free(queue);
}

lp_status lp_record_queue_new(size_t size_bytes, mtrace_sink sink, lp_record_queue **out,
                              lp_error *err)
{
    lp_record_queue *queue = LP_NEW(lp_record_queue);
    queue->sink = sink;
    queue->block_count = LP_MAX(size_bytes / sizeof(block), 2u);
    queue->blocks = LP_NEW_ARRAY(block, queue->block_count);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    /* The thread inherits this mask, and so never takes a signal meant for the simulator. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = pthread_create(&queue->thread, NULL, write_blocks, queue);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        free_queue(queue);
        errno = failure;
        return lp_fail_errno(err, "cannot start the trace writer");
    }
    *out = queue;
    return LP_OK;
}

uint64_t *lp_record_queue_block(lp_record_queue *queue)
{
    return queue->blocks[queue->submitted % queue->block_count].words;
}

bool lp_record_queue_submit(lp_record_queue *queue, size_t words, bool wait)
{
    queue->blocks[queue->submitted % queue->block_count].count = words;
    pthread_mutex_lock(&queue->lock);
    bool full;
    while ((full = queue->submitted + 1 - queue->written == queue->block_count) && wait)
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->submitted += !full;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return !full;
}

lp_status lp_record_queue_status(lp_record_queue *queue, lp_error *err)
{
    pthread_mutex_lock(&queue->lock);
    lp_status status = queue->status;
    if (status != LP_OK) *err = queue->error;
    pthread_mutex_unlock(&queue->lock);
    return status;
}

lp_status lp_record_queue_finish(lp_record_queue *queue, lp_error *err)
{
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    lp_status status = lp_record_queue_status(queue, err);
    free_queue(queue);
    return status;
}
