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
    LP_SYSCALL_NO_RESULT = -5002,
    LP_SYSCALL_ALWAYS_RESTARTS = -5003, /* After the handler. */
    LP_SYSCALL_BLOCKS = -5004           /* Try again later, whatever signal comes. */
};

#define LP_NANOSECONDS UINT64_C(1000000000)

typedef int64_t lp_syscall_handler(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments);

struct lp_syscall_rule {
    const char *name;
    lp_syscall_handler *handler;
    /* An external call asks the host. It changes nothing of the guest's but the memory that it
     * reports, the state of its call and its lp_effects, so a replay takes those from the log and
     * skips it. */
    bool external;
    bool is_quiet; /* It tells the guest nothing that time would change, unless it waits. */
    bool changes;  /* Its last path, or else its descriptor, is a file that it changes. */
    /* With no handler: the host's call of this number, if there is a shape; or else the result. */
    long number;
    /* A letter for each argument. `.`: as it is. `f`: a descriptor. `d`: that or AT_FDCWD, for
     * the path that follows. `p`: a path. `o`: receives `output_bytes`. `b`: receives as many bytes
     * as the result says. A last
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
#define LP_QUIET(call, function) \
    { \
        .name = #call, .handler = (function), .external = true, .is_quiet = true \
    }
#define LP_CONSTANT(call, result) \
    { \
        .name = #call, .number = (result) \
    }

/* Each ends with a zeroed rule. */
extern const lp_syscall_rule lp_attribute_calls[], lp_child_calls[], lp_descriptor_calls[],
    lp_exec_calls[], lp_futex_calls[], lp_host_calls[], lp_identity_calls[], lp_ipc_calls[],
    lp_limit_calls[], lp_mapped_file_calls[], lp_mapping_calls[], lp_own_folder_calls[],
    lp_path_calls[], lp_polling_calls[], lp_priority_calls[], lp_relative_calls[],
    lp_signal_calls[], lp_signal_file_calls[], lp_socket_calls[], lp_splicing_calls[],
    lp_thread_calls[], lp_time_calls[], lp_timer_calls[], lp_transfer_calls[];
/* These come first in the replay of a log of version 2. */
extern const lp_syscall_rule lp_version_2_calls[];

/* calls.c */
int64_t lp_syscall_try(lp_linux *kernel, lp_thread *thread);
/* Ends the region with an error. Return what it returns, for a program that must run on. */
int64_t lp_syscall_unsupported(lp_linux *kernel, const char *format, ...) LP_PRINTF(2, 3);
/* The host has written here. */
void lp_syscall_wrote(lp_linux *kernel, uint64_t address, uint64_t size);
/* These give 0 or -EFAULT. */
int64_t lp_syscall_get(const lp_linux *kernel, uint64_t address, void *bytes, uint64_t size);
int64_t lp_syscall_put(lp_linux *kernel, uint64_t address, const void *bytes, uint64_t size);
/* The string in guest memory, or NULL if it does not end there. */
const char *lp_syscall_string(const lp_linux *kernel, uint64_t address);

static inline int64_t lp_syscall_put_if_wanted(lp_linux *kernel, uint64_t address,
                                               const void *bytes, uint64_t size)
{
    return address ? lp_syscall_put(kernel, address, bytes, size) : 0;
}

static inline int64_t lp_host_result(long result)
{
    return result == -1 ? -errno : result;
}

static inline bool lp_syscall_is_waiting(int64_t result)
{
    return result == LP_SYSCALL_WAITS || result == LP_SYSCALL_RESTARTS ||
           result == LP_SYSCALL_ALWAYS_RESTARTS || result == LP_SYSCALL_BLOCKS;
}

/* For a call that only another try can tell the end of, such as the wait for a lock. */
static inline int64_t lp_syscall_poll(lp_linux *kernel, int64_t waiting_result)
{
    kernel->must_poll = true;
    return waiting_result;
}

/* external.c */
int64_t lp_syscall_external(lp_linux *kernel, lp_thread *thread, const lp_syscall_rule *rule);
/* Lets an internal call hand a part of its work to an external handler. */
int64_t lp_syscall_ask(lp_linux *kernel, lp_thread *thread, lp_syscall_handler *handler);
void lp_syscall_effect(lp_linux *kernel, lp_effect_kind kind, uint64_t value, uint64_t size);
/* For an internal call, whose effects a replay cannot work out either. */
void lp_log_effects(lp_linux *kernel);
/* Waits until the sleeps that were skipped would really be over, or a signal comes. */
void lp_catch_up_with_clock(lp_linux *kernel);

/* host.c */
int64_t lp_syscall_host(lp_linux *kernel, const lp_syscall_rule *rule, const uint64_t *arguments);

/* changes.c. Call the first before anything that may change a file, and another if it did. */
void lp_change_begin(lp_linux *kernel);
void lp_change_note(lp_linux *kernel, const char *name);
void lp_change_note_file(lp_linux *kernel, const lp_file *file); /* Accepts NULL. */
bool lp_is_stored(int host_fd);                                  /* As in lp_file. */
/* Whether a descriptor of ours is the program's to write to, and leads to a file or a process. */
bool lp_is_awaited(const lp_program *program, int fd);
bool lp_has_awaited_output(const lp_linux *kernel);
/* The host's name for a descriptor, in PATH_MAX bytes. False if it has none. */
bool lp_name_of_fd(int host_fd, char *name);

/* work.c */
void lp_charge_touches(lp_linux *kernel, lp_address_range range);
/* Once the call, whose instruction is at `pc`, has ended. */
void lp_charge_call(lp_linux *kernel, const lp_syscall *call, int64_t result, uint64_t pc);

/* descriptors.c */
void lp_files_inherit(lp_linux *kernel, const lp_program *program);
void lp_files_close(lp_linux *kernel, bool only_for_exec);
lp_file *lp_file_at(const lp_linux *kernel, uint64_t fd); /* NULL when it is not open. */
int lp_host_fd(const lp_linux *kernel, uint64_t fd);      /* -1 when it is not open. */
/* Takes a host result, and gives the guest's descriptor for it or the error. */
int64_t lp_file_adopt(lp_linux *kernel, int64_t host_fd, lp_file_kind kind, bool close_on_exec);
int64_t lp_file_duplicate(lp_linux *kernel, const lp_file *file, int lowest, bool close_on_exec);
lp_file_kind lp_file_kind_of(const lp_linux *kernel, int host_fd);
/* 0 when it is ready for `events`, or else the result of a call that needs it to be. */
int64_t lp_file_await(lp_linux *kernel, const lp_file *file, short events);
void lp_file_watch(lp_linux *kernel, const lp_file *file, short events);
void lp_release_held_fd(lp_thread *thread);

/* own_folder.c: the guest's own folder of /proc, and the names of /dev that lead there. */
typedef struct {
    int folder; /* With `host`, what to give to a call of the host's. */
    const char *host;
    const char *proc; /* The guest's path in its simplest form, if it lies in /proc; or NULL. */
    const char *own;  /* Its rest within the folder of the guest or of `thread`; or NULL. */
    const lp_thread *thread;
    const lp_file *file; /* The open one that it names, as /dev/stdin does; or NULL. */
    char host_buffer[PATH_MAX], proc_buffer[PATH_MAX];
} lp_path;

void lp_path_resolve(const lp_linux *kernel, uint64_t folder_fd, const char *path, lp_path *out);
/* The same for a call that follows a link at the path's end, which may lead into /proc. */
void lp_path_follow(const lp_linux *kernel, uint64_t folder_fd, const char *path, lp_path *out);
/* The host's name for a path of an instruction set, which may be NULL. It may be put in `buffer`,
 * of PATH_MAX bytes. */
const char *lp_sysroot_path(const lp_isa *isa, const char *path, char *buffer);
#define LP_SYSROOT_VARIABLE "LONGPOLE_SYSROOT"
/* made_up.c: the text of a file that describes the guest or its machine, or NULL. Free it. */
char *lp_made_up_file(const lp_linux *kernel, const lp_path *path, size_t *size);

/* mapping.c */
int64_t lp_grow_stack(lp_linux *kernel, uint64_t bytes);
void lp_note_module(lp_linux *kernel, uint64_t start, uint64_t end);

/* mapped_files.c */
/* Maps a host file, through the log. The area's path is filled in. */
int64_t lp_map_file(lp_linux *kernel, lp_area area, int host_fd);
/* While recording: gives a new mapping the number of its file, in `area->file`. */
void lp_number_mapping(lp_linux *kernel, lp_area *area, lp_mapped_file file);
/* After an internal call has shown more of a file in this part of a mapping, or shown it afresh. */
void lp_log_mapped_contents(lp_linux *kernel, lp_address_range part, lp_effect_kind kind);
/* After an external call has written to a file. An offset of -1 is for bytes that end at its
 * position. */
void lp_file_was_written(lp_linux *kernel, const lp_file *file, int64_t offset, int64_t size);
void lp_file_was_resized(lp_linux *kernel, const struct stat *status);
void lp_note_bus_error(lp_linux *kernel, uint64_t address);
/* In a replay: the next one from now on, or NULL. */
const lp_bus_error *lp_next_bus_error(const lp_linux *kernel);

/* identity.c */
void lp_identity_choose(lp_linux *kernel, const lp_program *program);
void lp_identity_fork(lp_linux *kernel, pid_t pid); /* In the child. */
void lp_fill_random(uint64_t *state, void *bytes, uint64_t size);
/* The bytes of getrandom(): fixed, or the host's through the log. */
void lp_draw_random(lp_linux *kernel, void *bytes, uint64_t size);
uint64_t lp_instruction_random(void *kernel, uint64_t nanoseconds);

/* limits.c */
void lp_limits_inherit(lp_linux *kernel);
void lp_limits_bequeath(const lp_linux *kernel); /* To a native program. */
bool lp_limits_allow_mapping(const lp_linux *kernel, uint64_t bytes);
void lp_limits_check_time(lp_linux *kernel);

/* priorities.c */
void lp_priorities_bequeath(const lp_thread *thread);

/* time.c */
struct timespec lp_as_timespec(uint64_t nanoseconds);
struct timeval lp_as_timeval(uint64_t nanoseconds);
uint64_t lp_from_timespec(struct timespec time);
uint64_t lp_from_timeval(struct timeval time);
uint64_t lp_host_clock(int clock_id);
/* In an external call that shows the guest a file's times. */
void lp_calendar_meet(lp_linux *kernel, struct timespec changed);
uint64_t lp_deadline_at(const lp_linux *kernel, uint64_t time, bool absolute, int clock_id);
/* On a call's first try, sets its deadline from the timespec at `address`; 0 is no deadline. */
int64_t lp_syscall_set_deadline(lp_linux *kernel, lp_syscall *call, uint64_t address, bool absolute,
                                int clock_id);

/* timers.c */
/* Moves the clock on while every thread waits. */
void lp_clock_skip(lp_linux *kernel, uint64_t nanoseconds);
void lp_timers_fire(lp_linux *kernel);
/* LP_NEVER when none is armed. Those of processor time stand still while every thread waits. */
uint64_t lp_timers_next(const lp_linux *kernel, bool while_idle);

/* signals.c */
/* To one thread, or to any if `thread` is NULL. */
void lp_signal_send(lp_linux *kernel, lp_thread *thread, siginfo_t info);
/* The same as if the guest had sent it. Returns as a call's handler does. */
int64_t lp_signal_raise(lp_linux *kernel, lp_thread *thread, uint64_t signal_number);
siginfo_t lp_signal_take(lp_linux *kernel, lp_thread *thread, int signal_number);
bool lp_signal_is_ignored(const lp_linux *kernel, int signal_number);
/* Whether the guest is ready for a signal that a user might send it. */
bool lp_signal_is_expected(const lp_linux *kernel);
void lp_signal_fault(lp_linux *kernel, const lp_stop *stop);
/* The signal that the thread would take next, or 0. */
int lp_signal_next(const lp_linux *kernel, const lp_thread *thread);
void lp_signal_deliver(lp_linux *kernel); /* To the current thread. */
/* Until the call ends, or the handler that interrupts it returns. An address of 0 does nothing. */
int64_t lp_signal_mask_for_call(lp_linux *kernel, lp_thread *thread, uint64_t address);
void lp_signal_restore_mask(lp_thread *thread);

/* signal_files.c */
void lp_signal_files_refresh(const lp_linux *kernel, const lp_thread *thread);
int64_t lp_signal_file_read(lp_linux *kernel, lp_thread *thread, const lp_file *file,
                            uint64_t address, uint64_t size);

/* host_signals.c */
void lp_host_signals_watch(lp_linux *kernel);
void lp_host_signals_inherit(lp_linux *kernel); /* The guest ignores what Longpole did. */
/* Leaves to the host those whose default action it can take itself. In a child they then end even a
 * call that stalls there. */
void lp_host_signals_follow(lp_linux *kernel);
/* Blocks all that a child watches, until the next call of that. */
void lp_host_signals_hold(lp_linux *kernel);
bool lp_asks_to_stop(int signal_number); /* As Ctrl-C does. */
/* Fills in the next signal for the guest, if there is one. True if the guest is asked to stop. */
bool lp_host_signals_take(lp_linux *kernel, siginfo_t *info);
/* Blocks and ignores what the guest does, for a native program that is about to replace it. */
void lp_host_signals_bequeath(const lp_linux *kernel);
void lp_host_signals_reclaim(lp_linux *kernel); /* If it could not. */

/* relatives.c: PIDs between the guest and the host. They differ only for a repeatable guest. */
void lp_relatives_found(lp_linux *kernel);
pid_t lp_host_pid(const lp_linux *kernel, pid_t pid);
pid_t lp_pid_in_guest(const lp_linux *kernel, pid_t host_pid);
pid_t lp_host_group(const lp_linux *kernel, pid_t group);
bool lp_is_relative(const lp_linux *kernel, pid_t pid);
pid_t lp_parent_pid(const lp_linux *kernel);
pid_t lp_host_parent_of(pid_t host_pid); /* 0 if it has gone. */

/* children.c */
typedef struct {
    uint64_t flags, stack, parent_tid_address, child_tid_address;
} lp_fork_request;

int64_t lp_fork_child(lp_linux *kernel, lp_thread *thread, lp_fork_request request);
bool lp_children_alive(const lp_linux *kernel);
/* If any has newly ended, stopped or gone on, fills in the SIGCHLD that tells of it. */
void lp_children_poll(lp_linux *kernel, siginfo_t *info);

/* vfork.c */
void lp_vfork_run_child(
    lp_linux *kernel); /* Until it has called exec or ended, if it does so soon. */
lp_syscall_handler lp_vfork_await_child;

/* threads.c */
uint32_t lp_live_threads(const lp_linux *kernel);

/* futexes.c */
void lp_futex_wake_one(lp_linux *kernel, uint64_t address);
void lp_release_robust_futexes(lp_linux *kernel, lp_thread *thread);

/* sockets.c */
/* Takes the result of a call that must wait, and applies the socket's time limit if it is one. */
int64_t lp_socket_wait(lp_linux *kernel, lp_syscall *call, const lp_file *file, short events,
                       int64_t result);
/* Sets O_NONBLOCK for one call. Pass what it returns to F_SETFL afterwards. */
int lp_begin_nonblocking(int host_fd);

static inline bool lp_is_repeatable(const lp_linux *kernel)
{
    return kernel->task.identity.repeatable;
}

static inline pid_t lp_guest_pid(const lp_linux *kernel)
{
    return kernel->task.identity.pid;
}

static inline pid_t lp_thread_id(const lp_linux *kernel, const lp_thread *thread)
{
    uint32_t index = (uint32_t)(thread - kernel->threads.items);
    return index == kernel->task.leader ? lp_guest_pid(kernel)
                                        : kernel->task.identity.thread_ids + (pid_t)index;
}

/* NULL unless the guest has such a thread, and it has not exited. */
static inline lp_thread *lp_thread_with_id(const lp_linux *kernel, uint64_t id)
{
    uint32_t index = (pid_t)id == lp_guest_pid(kernel)
                         ? kernel->task.leader
                         : (uint32_t)id - (uint32_t)kernel->task.identity.thread_ids;
    lp_thread *thread = index < kernel->threads.count ? &kernel->threads.items[index] : NULL;
    return thread && !thread->exited && lp_thread_id(kernel, thread) == (pid_t)id ? thread : NULL;
}

static inline bool lp_is_signal(int number)
{
    return number > 0 && number < LP_SIGNAL_COUNT;
}

static inline int lp_lowest_signal(uint64_t set)
{
    return set ? __builtin_ctzll(set) + 1 : 0;
}

static inline uint64_t lp_signal_bit(int signal_number)
{
    return UINT64_C(1) << (signal_number - 1);
}
#endif
