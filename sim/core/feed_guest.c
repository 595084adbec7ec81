#include "sim/core/feed_guest.h"
#include "base/alloc.h"

typedef struct {
    lp_feed feed;
    lp_guest *guest;
} guest_feed;

static lp_status step(lp_feed *feed, lp_stretch *stretch, lp_error *err)
{
    return lp_guest_step(((guest_feed *)feed)->guest, &stretch->run, err);
}

static bool fork_at(lp_feed *feed, uint64_t pc)
{
    if (pc) lp_guest_fork(((guest_feed *)feed)->guest, pc);
    return pc != 0;
}

static void redirect(lp_feed *feed, uint64_t pc)
{
    lp_guest_redirect(((guest_feed *)feed)->guest, pc);
}

static void undo(lp_feed *feed, uint32_t depth)
{
    lp_guest_undo(((guest_feed *)feed)->guest, depth);
}

lp_feed *lp_feed_of_guest(lp_guest *guest)
{
    guest_feed *self = LP_NEW(guest_feed);
    self->feed = (lp_feed){step,
                           fork_at,
                           redirect,
                           undo,
                           lp_guest_code(guest),
                           lp_guest_facts(guest),
                           .executes = true};
    self->guest = guest;
    return &self->feed;
}
