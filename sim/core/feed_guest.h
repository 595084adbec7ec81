/* sim/core/feed_guest.h: a guest as a core's feed. */
#ifndef LP_SIM_CORE_FEED_GUEST_H
#define LP_SIM_CORE_FEED_GUEST_H
#include "costs/feed.h"
#include "sim/guest/guest.h"

/* Release it with free(). The guest must outlive it. */
lp_feed *lp_feed_of_guest(lp_guest *guest);
#endif
