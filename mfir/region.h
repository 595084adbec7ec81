/* mfir/region.h: cutting a region out of a source that cannot do so itself. */
#ifndef LP_MFIR_REGION_H
#define LP_MFIR_REGION_H
#include "mfir/schema/source.h"

/* Takes ownership of `whole`, of which `skipped` instructions have already been passed over.
 * `name` is for messages. Reading fails when the input ends before the measured part starts.
 *
 * The numbers count instructions that the input does not itself mark as warm-up. Its own warm-up
 * is kept, unless the region skips ahead unread. */
lp_source *lp_region_source(lp_source *whole, const char *name, const lp_region *region,
                            uint64_t skipped);

/* How much of the skip is passed over. The rest of it warms the region, if that is to start warm.
 */
uint64_t lp_unread_skip(const lp_region *region);

/* Whether `function`, which may be NULL, is the one to start at. A C++ name matches with or without
 * its parameter list. */
bool lp_names_function(const char *function, const char *wanted);
#endif
