/* tracer/queue.h: a bounded ring of blocks of records, from one producer to a thread that hands
 * them to a sink. The two meet only when a block is full. */
#ifndef LP_TRACER_QUEUE_H
#define LP_TRACER_QUEUE_H
#include "base/error.h"
#include "mfir/schema/record.h"

typedef struct lp_record_queue lp_record_queue;

lp_status lp_record_queue_new(size_t size_bytes, mtrace_sink sink, lp_record_queue **out,
                              lp_error *err);
/* The block to fill, of LP_RAW_BLOCK_WORDS. */
uint64_t *lp_record_queue_block(lp_record_queue *queue);
/* Hands that block over. When the ring is full it waits, or else returns false and keeps it. */
bool lp_record_queue_submit(lp_record_queue *queue, size_t words, bool wait);
/* The sink's first failure so far, after which blocks are thrown away. */
lp_status lp_record_queue_status(lp_record_queue *queue, lp_error *err);
/* Waits for the sink to take every block, frees the queue and gives its status. */
lp_status lp_record_queue_finish(lp_record_queue *queue, lp_error *err);
#endif
