/* sim/guest/backing.h: a sparse file in memory that holds a guest's private pages, each at the
 * offset of its address, so that an engine in another process can map them too.
 * Functions that give an int give a result or a negated errno. */
#ifndef LP_SIM_GUEST_BACKING_H
#define LP_SIM_GUEST_BACKING_H
#include "sim/guest/memory.h"

int lp_backing_new(void);
int lp_backing_duplicate(int backing);

/* Puts an area's pages at its address, in place of any others. */
int lp_backing_attach(int backing, const lp_area *area, int host_protection);
/* Copies what the file has of `size` bytes from `offset` on. */
int lp_backing_fill(int backing, uint64_t address, int fd, uint64_t offset, uint64_t size);
bool lp_backing_has_data(int backing,
                         lp_address_range range); /* False if no process has touched it. */
void lp_backing_zero(int backing, uint64_t start, uint64_t end);
#endif
