/* sim/guest/ring.h: memory that a child fills and its parent reads in place, so that a message is
 * copied once. The child tells the parent of each piece by other means. Pieces are named by where
 * they end, in bytes since the ring was made. */
#ifndef LP_SIM_GUEST_RING_H
#define LP_SIM_GUEST_RING_H
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { LP_RING_BYTES = 4 << 20, LP_RING_MAX_PIECE_BYTES = LP_RING_BYTES / 4 };

typedef struct lp_ring lp_ring;

/* In the parent, with a descriptor for the child. NULL and -1 if there can be none, as under a
 * small limit on the size of files. */
lp_ring *lp_ring_new(int *fd);
lp_ring *lp_ring_attach(int fd);  /* In the child. It closes the descriptor. NULL for -1. */
void lp_ring_free(lp_ring *ring); /* Accepts NULL. */

/* In the child: waits for room, and returns the end of the new piece; or 0 if the parent has
 * died. */
uint64_t lp_ring_reserve(lp_ring *ring, size_t size, pid_t parent);
void *lp_ring_piece(lp_ring *ring, uint64_t end, size_t size); /* Aligned for any type. */
/* In the parent: it has finished with every piece up to this one. */
void lp_ring_release(lp_ring *ring, uint64_t end);
#endif
