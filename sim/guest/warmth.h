/* sim/guest/warmth.h: what a guest remembers of the code that it does not step through, so that
 * the next measured part can start warm. Empty when zeroed. */
#ifndef LP_SIM_GUEST_WARMTH_H
#define LP_SIM_GUEST_WARMTH_H
#include "sim/guest/guest.h"
#include "sim/guest/snapshot.h"
#include "sim/sample/touches.h"

typedef struct {
    lp_touches *touches; /* NULL until it is needed, and once the thread has exited. */
    uint64_t losses;     /* Of lp_pages, as last seen. */
} lp_thread_warmth;

typedef LP_ARRAY(uint64_t) lp_block_words;

typedef struct {
    uint32_t word;  /* Of the trail. */
    uint64_t bytes; /* That it cleared or copied, beyond the fault's own cost. */
} lp_trail_fault;

typedef struct {
    LP_ARRAY(lp_thread_warmth) threads;
    lp_block_words blocks, older_blocks; /* From the latest trails, for their branches. */
    lp_trail trail;                      /* The latest one. */
    uint32_t *fresh;
    LP_ARRAY(lp_trail_fault) faults; /* In that trail. */
    size_t warmed_spans;
    uint64_t unseen_flows; /* Of the measured thread, since its last warm-up. */
    uint64_t given_flows;  /* Of all its warm-ups. */
} lp_warmth;

/* Is told that the kernel has had `count` pieces of work, each a flow of the instruction `id`. */
typedef void lp_work_handler(void *context, uint32_t id, uint64_t count);

void lp_warmth_free(lp_warmth *warmth);
lp_touches *lp_guest_touches(lp_guest *guest, uint32_t thread);

/* Runs up to `limit` instructions of the current mode, and at most a few thousand, without giving
 * their flows. *flows is how many there would have been. The thread's touches take in the trail,
 * and `handler`, unless it is NULL, the kernel's work, whose stack is then the guest's `stack`. */
lp_status lp_guest_pass(lp_guest *guest, uint64_t limit, lp_work_handler *handler, void *context,
                        uint64_t *flows, lp_error *err);
/* Remembers the branches of that pass. */
void lp_warmth_keep_branches(lp_warmth *warmth);

/* Turns what is remembered into the warm-up flows of the queue, which may stay empty. */
void lp_queue_warmth(lp_guest *guest);
/* The same each time that the region is entered again, as far as that is worth its cost. */
void lp_queue_warmth_again(lp_guest *guest);
/* For a checkpoint, with the pages. */
void lp_warmth_transfer(lp_guest *guest, lp_snapshot *snapshot);
#endif
