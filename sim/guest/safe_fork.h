/* sim/guest/safe_fork.h: fork(), for a process with threads whose child will allocate. */
#ifndef LP_SIM_GUEST_SAFE_FORK_H
#define LP_SIM_GUEST_SAFE_FORK_H
#include <sys/types.h>

pid_t lp_safe_fork(void);
#endif
