/* engine/diff/moved_lines.h: an edit moves all the lines below it, and each would then seem to have
 * lost its cycles to another. So each function's lines are first slid to where they fit best. */
#ifndef LP_ENGINE_DIFF_MOVED_LINES_H
#define LP_ENGINE_DIFF_MOVED_LINES_H
#include "engine/diff/side.h"

/* For each line before, how far down it lies afterwards. The caller frees the array. */
int64_t *lp_find_moved_lines(const lp_path_parts *before, const lp_path_parts *after);
#endif
