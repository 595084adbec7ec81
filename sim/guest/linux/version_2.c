/* The calls that had fixed answers when a log of version 2 was recorded, and so are not in it. The
 * other differences are tests of `is_version_2` where they apply. */
#include "sim/guest/linux/calls.h"

enum { PID = 5000000, NORMAL_PRIORITY = 20 };

const lp_syscall_rule lp_version_2_calls[] = {LP_CONSTANT(capget, -ENOSYS),
                                              LP_CONSTANT(copy_file_range, -ENOSYS),
                                              LP_CONSTANT(execveat, -ENOSYS),
                                              LP_CONSTANT(get_mempolicy, -ENOSYS),
                                              LP_CONSTANT(get_robust_list, -ENOSYS),
                                              LP_CONSTANT(getpgid, PID),
                                              LP_CONSTANT(getpgrp, PID),
                                              LP_CONSTANT(getpriority, NORMAL_PRIORITY),
                                              LP_CONSTANT(getsid, PID),
                                              LP_CONSTANT(inotify_init, -ENOSYS),
                                              LP_CONSTANT(inotify_init1, -ENOSYS),
                                              LP_CONSTANT(mbind, -ENOSYS),
                                              LP_CONSTANT(recvmmsg, -ENOSYS),
                                              LP_CONSTANT(sched_get_priority_max, 0),
                                              LP_CONSTANT(sched_get_priority_min, 0),
                                              LP_CONSTANT(sched_getscheduler, 0),
                                              LP_CONSTANT(sched_setaffinity, 0),
                                              LP_CONSTANT(sched_setparam, 0),
                                              LP_CONSTANT(sched_setscheduler, 0),
                                              LP_CONSTANT(sendmmsg, -ENOSYS),
                                              LP_CONSTANT(set_mempolicy, -ENOSYS),
                                              LP_CONSTANT(set_robust_list, 0),
                                              LP_CONSTANT(setpgid, 0),
                                              LP_CONSTANT(setpriority, 0),
                                              LP_CONSTANT(setsid, PID),
                                              LP_CONSTANT(splice, -ENOSYS),
                                              LP_CONSTANT(tee, -ENOSYS),
                                              {0}};
