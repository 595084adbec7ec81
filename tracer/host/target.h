/* tracer/host/target.h: the processes to profile: starting one, or finding those that run. */
#ifndef LP_TRACER_HOST_TARGET_H
#define LP_TRACER_HOST_TARGET_H
#include "base/alloc.h"
#include <stdbool.h>
#include <sys/types.h>

typedef LP_ARRAY(pid_t) lp_pids;

/* A child that waits, just before its exec, until events have been attached to it. */
typedef struct {
    pid_t pid;
    int channel;
} lp_held_child;

/* `output` and `errors` become its standard output and error, unless they are 0. */
lp_status lp_child_hold(char *const *argv, int output, int errors, lp_held_child *child,
                        lp_error *err);
/* Lets it exec, and fails if it cannot. */
lp_status lp_child_release(lp_held_child *child, const char *name, lp_error *err);
void lp_child_abandon(lp_held_child *child);
/* True once it has ended, with its status as a shell would give it. */
bool lp_child_ended(pid_t pid, int *exit_status);

/* Adds a process and all its descendants to `processes`, and their threads to `threads`. */
lp_status lp_find_family(pid_t pid, lp_pids *processes, lp_pids *threads, lp_error *err);
/* The same for every process in a cgroup, which is a folder. */
lp_status lp_find_cgroup(const char *cgroup, lp_pids *processes, lp_pids *threads, lp_error *err);
/* A file that the process or a descendant has open for writing, other than those that it may have
 * inherited from us; or NULL. The caller frees it. */
char *lp_file_being_written(pid_t pid);
lp_status lp_join_cgroup(const char *cgroup, pid_t pid, lp_error *err);
#endif
