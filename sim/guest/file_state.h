/* sim/guest/file_state.h: enough of a file or a folder to tell later whether it has changed. */
#ifndef LP_SIM_GUEST_FILE_STATE_H
#define LP_SIM_GUEST_FILE_STATE_H
#include "base/names.h"
#include <stdbool.h>

/* Logs hold it as it is. */
typedef struct {
    int64_t bytes;     /* -1 if it is not there. Of a folder, the number of its entries. */
    uint64_t stamp[2]; /* Its inode, and when that last changed. */
    uint64_t digest;   /* 0 if none was made. Any other stamp then counts as a change. */
} lp_file_state;

/* Of a file's contents; 0 when it cannot be read. */
uint64_t lp_file_digest(const char *path);

/* One for each path, as seen from `folder`. A path that ends in a slash stands for the names in
 * that folder, without Longpole's own outputs. The caller frees the array. */
lp_file_state *lp_file_states(const char *folder, const lp_names *paths);
/* A file that was only touched or copied has not. */
bool lp_file_has_changed(const char *path, lp_file_state then);
#endif
