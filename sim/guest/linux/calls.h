/* sim/guest/linux/calls.h: how system calls are declared, and what their handlers share.
 * Each file of handlers has a table of rules, which names calls as Linux does. */
#ifndef LP_SIM_GUEST_LINUX_CALLS_H
#define LP_SIM_GUEST_LINUX_CALLS_H
#include "sim/guest/linux/kernel.h"
#include <errno.h>

/* A handler returns its result, a negated errno, or one of these. */
enum {
    LP_SYSCALL_WAITS = -5000,    /* Try again later. A signal ends the wait with EINTR, */
    LP_SYSCALL_RESTARTS = -5001, /* or, with this, starts the call again if its handler says so. */
    LP_SYSCALL_NO_RESULT = -5002
};

#define LP_NANOSECONDS UINT64_C(1000000000)

typedef int64_t lp_syscall_handler(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments);

struct lp_syscall_rule {
    const char *name;
    lp_syscall_handler *handler;
    /* An external call asks the host. It changes nothing of the guest's but the memory that it
     * reports, the state of its call and a thread's name, so a replay takes those from the log and
     * skips it. */
    bool external;
    /* With no handler: the host's call of this number, if there is a shape; or else the result. */
    long number;
    /* A letter for each argument. `.`: as it is. `f`: a descriptor. `d`: that or AT_FDCWD. `p`: a
     * path. `o`: receives `output_bytes`. `b`: receives as many bytes as the result says. A last
     * `>` means that the result is a new descriptor. */
    const char *shape;
    size_t output_bytes;
    /* If not 0, the argument that points to a signal mask to wait with. The sixth, as in pselect6,
     * points to that pointer. */
    unsigned mask_argument;
};

#define LP_INTERNAL(call, function) \
    { \
        .name = #call, .handler = (function) \
    }
#define LP_EXTERNAL(call, function) \
    { \
        .name = #call, .handler = (function), .external = true \
    }
#define LP_CONSTANT(call, result) \
    { \
        .name = #call, .number = (result) \
    }

/* Each ends with a zeroed rule. */
extern const lp_syscall_rule lp_child_calls[], lp_descriptor_calls[], lp_host_calls[],
    lp_identity_calls[], lp_mapping_calls[], lp_path_calls[], lp_polling_calls[], lp_signal_calls[],
    lp_socket_calls[], lp_thread_calls[], lp_time_calls[], lp_transfer_calls[];

/* calls.c */
int64_t lp_syscall_try(lp_linux *kernel, lp_thread *thread);
/* Stops the run with an error. Return what it returns. */
int64_t lp_syscall_unsupported(lp_linux *kernel, const char *format, ...) LP_PRINTF(2, 3);
/* The host has written here. */
void lp_syscall_wrote(lp_linux *kernel, uint64_t address, uint64_t size);
/* These give 0 or -EFAULT. */
int64_t lp_syscall_get(const lp_linux *kernel, uint64_t address, void *bytes, uint64_t size);
int64_t lp_syscall_put(lp_linux *kernel, uint64_t address, const void *bytes, uint64_t size);
/* The string in guest memory, or NULL if it does not end there. */
const char *lp_syscall_string(const lp_linux *kernel, uint64_t address);

static inline int64_t lp_host_result(long result)
{
    return result == -1 ? -errno : result;
}

static inline bool lp_syscall_is_waiting(int64_t result)
{
    return result == LP_SYSCALL_WAITS || result == LP_SYSCALL_RESTARTS;
}

/* host.c */
int64_t lp_syscall_host(lp_linux *kernel, const lp_syscall_rule *rule, const uint64_t *arguments);

/* descriptors.c */
void lp_files_inherit(lp_linux *kernel, bool output_to_stderr);
void lp_files_close(lp_linux *kernel, bool only_for_exec);
lp_file *lp_file_at(lp_linux *kernel, uint64_t fd); /* NULL when it is not open. */
int lp_host_fd(lp_linux *kernel, uint64_t fd);      /* -1 when it is not open. */
int lp_host_folder_fd(lp_linux *kernel, uint64_t fd);
/* Takes a host result, and gives the guest's descriptor for it or the error. */
int64_t lp_file_adopt(lp_linux *kernel, int64_t host_fd, lp_file_kind kind, bool close_on_exec);
int64_t lp_file_duplicate(lp_linux *kernel, const lp_file *file, int lowest, bool close_on_exec);
lp_file_kind lp_file_kind_of(int host_fd);
/* 0 when it is ready for `events`, or else the result of a call that needs it to be. */
int64_t lp_file_await(lp_linux *kernel, const lp_file *file, short events);
void lp_file_watch(lp_linux *kernel, const lp_file *file, short events);

/* paths.c: the host's name for a guest's path. It may be put in `buffer`, of PATH_MAX bytes. */
const char *lp_host_path(lp_linux *kernel, const char *path, char *buffer);
/* The same for an instruction set that has a sysroot, which may be NULL. */
const char *lp_sysroot_path(const lp_isa *isa, const char *path, char *buffer);
#define LP_SYSROOT_VARIABLE "LONGPOLE_SYSROOT"
/* made_up.c: the text of a file that describes the guest or its machine, or NULL. Free it. */
char *lp_made_up_file(const lp_linux *kernel, const char *path, size_t *size);

/* mapping.c: maps a host file, through the log. The area's path is filled in. */
int64_t lp_map_file(lp_linux *kernel, lp_area area, int host_fd);
int64_t lp_grow_stack(lp_linux *kernel, uint64_t bytes);

/* identity.c */
void lp_fill_random(uint64_t *state, void *bytes, uint64_t size);

/* time.c */
struct timespec lp_as_timespec(uint64_t nanoseconds);
struct timeval lp_as_timeval(uint64_t nanoseconds);
uint64_t lp_from_timeval(struct timeval time);
/* On a call's first try, sets its deadline from the timespec at `address`; 0 is no deadline. */
int64_t lp_syscall_set_deadline(lp_linux *kernel, lp_syscall *call, uint64_t address, bool absolute,
                                int clock_id);
void lp_timers_fire(lp_linux *kernel);
uint64_t lp_timers_next(const lp_linux *kernel); /* LP_NEVER when none is armed. */

/* signals.c */
/* To one thread, or to any if `thread` is NULL. */
void lp_signal_send(lp_linux *kernel, lp_thread *thread, siginfo_t info);
void lp_signal_fault(lp_linux *kernel, const lp_stop *stop);
/* The signal that the thread would take next, or 0. */
int lp_signal_next(const lp_linux *kernel, const lp_thread *thread);
void lp_signal_deliver(lp_linux *kernel); /* To the current thread. */
/* Until the call ends, or the handler that interrupts it returns. An address of 0 does nothing. */
int64_t lp_signal_mask_for_call(lp_linux *kernel, lp_thread *thread, uint64_t address);
void lp_signal_restore_mask(lp_thread *thread);

/* host_signals.c */
void lp_host_signals_watch(lp_linux *kernel);
/* Blocks those that a child watches, and returns the mask as it was. */
sigset_t lp_host_signals_hold(void);
/* In a child: leaves to the host those whose default action applies, so that they end even a call
 * that stalls there, such as the opening of a FIFO. */
void lp_host_signals_follow(const lp_linux *kernel);
/* True after Ctrl-C. Otherwise fills in the next signal for the guest, if there is one. */
bool lp_host_signals_take(const lp_linux *kernel, siginfo_t *info);
int64_t lp_host_signals_send_to_first(const lp_linux *kernel, int signal_number);
/* Blocks and ignores what the guest does, for a native program that is about to replace it. */
void lp_host_signals_bequeath(const lp_linux *kernel);

/* children.c */
int64_t lp_fork_child(lp_linux *kernel, lp_thread *thread, uint64_t stack,
                      uint64_t child_tid_address);
bool lp_children_alive(const lp_linux *kernel);
/* If any has newly ended, fills in the SIGCHLD that tells of it. */
void lp_children_poll(lp_linux *kernel, siginfo_t *info);
int64_t lp_children_kill(lp_linux *kernel, pid_t pid, int signal_number);

static inline pid_t lp_guest_pid(const lp_linux *kernel)
{
    return kernel->forked_pid ? kernel->forked_pid : LP_GUEST_PID;
}

static inline pid_t lp_thread_id(const lp_linux *kernel, const lp_thread *thread)
{
    return lp_guest_pid(kernel) + (pid_t)(thread - kernel->threads.items);
}

/* NULL unless the guest has such a thread, and it has not exited. */
static inline lp_thread *lp_thread_with_id(const lp_linux *kernel, uint64_t id)
{
    uint32_t index = (uint32_t)id - (uint32_t)lp_guest_pid(kernel);
    bool is_alive = index < kernel->threads.count && !kernel->threads.items[index].exited;
    return is_alive ? &kernel->threads.items[index] : NULL;
}

static inline bool lp_is_signal(int number)
{
    return number > 0 && number < LP_SIGNAL_COUNT;
}

static inline uint64_t lp_signal_bit(int signal_number)
{
    return UINT64_C(1) << (signal_number - 1);
}
#endif
