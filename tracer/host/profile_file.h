/* tracer/host/profile_file.h: a profile as JSON, and as folded stacks. docs/profile.md has both. */
#ifndef LP_TRACER_HOST_PROFILE_FILE_H
#define LP_TRACER_HOST_PROFILE_FILE_H
#include "tracer/host/profile.h"
#include <jansson.h>

json_t *lp_profile_json(const lp_profile *profile); /* A new reference. */
void lp_profile_write_folded(const lp_profile *profile, FILE *file);

/* Reads either form, told apart by content. `bytes` ends with a NUL that `size` does not count.
 * On success the caller owns *out. */
lp_status lp_profile_parse(const char *origin, const char *bytes, size_t size, lp_profile **out,
                           lp_error *err);
lp_status lp_profile_load(const char *path, lp_profile **out, lp_error *err);
#endif
