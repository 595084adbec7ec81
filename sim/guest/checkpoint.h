/* sim/guest/checkpoint.h: a guest's whole state, in a file named for its position in the region.
 * What the guest has open is not kept: from a checkpoint on, it replays its log. */
#ifndef LP_SIM_GUEST_CHECKPOINT_H
#define LP_SIM_GUEST_CHECKPOINT_H
#include "sim/guest/roi.h"

/* Both are for a guest that is between two runs on its correct path. */
lp_status lp_checkpoint_save(const char *folder, lp_guest *guest, lp_error *err);
lp_status lp_checkpoint_load(const char *path, lp_guest *guest, lp_error *err);
/* The last checkpoint at or before `position`, if that is ahead of the guest; or else NULL. The
 * caller frees *path. */
lp_status lp_checkpoint_find(const char *folder, uint64_t position, const lp_linux *kernel,
                             const lp_roi *roi, char **path, lp_error *err);
#endif
