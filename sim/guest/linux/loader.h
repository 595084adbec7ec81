/* sim/guest/linux/loader.h: starting a program: its interpreters, its memory and its stack. */
#ifndef LP_SIM_GUEST_LINUX_LOADER_H
#define LP_SIM_GUEST_LINUX_LOADER_H
#include "sim/guest/linux/kernel.h"

/* The first program of a kernel that has one thread and no engine yet. */
lp_status lp_load_program(lp_linux *kernel, const lp_program *program, lp_error *err);
/* execve(), with the guest's addresses of its two lists, and the host's name for the file. Returns
 * as a call's handler does. */
int64_t lp_exec(lp_linux *kernel, lp_thread *thread, const char *path, const char *host_path,
                uint64_t argv, uint64_t environment);
#endif
