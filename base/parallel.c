#include "base/parallel.h"
#include "base/alloc.h"
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

typedef struct {
    lp_job *job;
    void *context;
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    size_t starting, working; /* Threads. */
    size_t next;
    size_t end; /* Falls to the lowest index that failed. */
    lp_status status;
    lp_error *err;
} job_queue;

unsigned lp_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

/* With the lock held: takes this thread off a count, and waits for the others to do so. */
static void meet(job_queue *queue, size_t *awaited)
{
    if (--*awaited == 0) pthread_cond_broadcast(&queue->changed);
    while (*awaited) pthread_cond_wait(&queue->changed, &queue->lock);
}

/* No thread starts or ends while a job runs. A job may fork, and under ASan the child would hang on
 * a lock that such a thread held. */
static void *work(void *shared)
{
    job_queue *queue = shared;
    pthread_mutex_lock(&queue->lock);
    meet(queue, &queue->starting);
    while (queue->next < queue->end) {
        size_t index = queue->next++;
        pthread_mutex_unlock(&queue->lock);
        lp_error err;
        lp_status status = queue->job(queue->context, index, &err);
        pthread_mutex_lock(&queue->lock);
        if (status != LP_OK && index < queue->end) {
            queue->end = index;
            queue->status = status;
            *queue->err = err;
        }
    }
    meet(queue, &queue->working);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

lp_status lp_parallel_for(size_t count, unsigned threads, lp_job *job, void *context, lp_error *err)
{
    job_queue queue = {job,          context,   PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                       .end = count, .err = err};
    if (threads == 0) threads = lp_processor_count();
    size_t wanted = LP_MIN(count, threads), started = 0;
    pthread_t *workers = LP_NEW_ARRAY(pthread_t, wanted);
    pthread_mutex_lock(&queue.lock);
    /* If the system refuses a thread, the others do its share. */
    while (started + 1 < wanted && pthread_create(&workers[started], NULL, work, &queue) == 0)
        started++;
    queue.starting = queue.working = started + 1;
    pthread_mutex_unlock(&queue.lock);
    work(&queue);
    while (started) pthread_join(workers[--started], NULL);
    free(workers);
    return queue.status;
}
