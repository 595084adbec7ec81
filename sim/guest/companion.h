/* sim/guest/companion.h: where Longpole's other executables are. */
#ifndef LP_SIM_GUEST_COMPANION_H
#define LP_SIM_GUEST_COMPANION_H

/* Beside the executable or library that holds this code, or in the bin/ of that library's prefix.
 * Failing those it is the bare name, for the PATH. The caller frees it. */
char *lp_find_companion(const char *name);
#endif
