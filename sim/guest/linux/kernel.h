/* sim/guest/linux/kernel.h: the Linux that a guest sees. Its threads run one at a time, on a clock
 * that counts their instructions, so that a run depends on nothing but its input. */
#ifndef LP_SIM_GUEST_LINUX_KERNEL_H
#define LP_SIM_GUEST_LINUX_KERNEL_H
#include "sim/guest/engine.h"
#include "sim/guest/named_functions.h"
#include "sim/guest/pages.h"
#include "sim/guest/reads.h"
#include "sim/guest/stand_ins.h"
#include <limits.h>
#include <poll.h>
#include <sys/resource.h>

enum {
    LP_SLICE_INSTRUCTIONS = 250000,
    LP_SIGNAL_COUNT = 65,
    LP_MAX_GUEST_THREADS = 1 << 16,
    LP_MAX_TIMERS = 32,
    LP_MAX_QUEUED_SIGNALS = 1 << 16,
    LP_MAX_FILES = 1 << 16
};
#define LP_GUEST_MEMORY_BYTES (UINT64_C(16) << 30)
#define LP_RESTORER_ADDRESS (LP_LOW_END - LP_PAGE_BYTES) /* Of lp_isa.restorer. */
#define LP_NEVER UINT64_MAX

typedef struct {
    uint64_t number, arguments[6];
    /* A call that must wait is tried again until it ends, and keeps its state here. */
    bool retried;
    uint64_t deadline, progress;
} lp_syscall;

typedef struct {
    uint64_t base, size;
} lp_signal_stack;

typedef struct {
    uint8_t registers[LP_MAX_REGISTER_BYTES]; /* While another thread has the engine. */
    uint64_t instructions;
    bool exited, waiting;
    lp_syscall call;

    uint64_t futex, futex_bits, futex_ticket; /* `futex` is 0 once woken. */
    uint64_t clear_tid_address;

    uint64_t blocked, pending; /* Signal N is bit N - 1. */
    uint64_t blocked_after_call;
    bool mask_is_temporary;
    lp_signal_stack signal_stack;
    char name[16];

    uint64_t robust_list;
    uint64_t stack_top; /* Its stack pointer as it began. */
    uint64_t handlers_entered;
    uint32_t excluded_cpus; /* By its affinity. */
    int niceness, policy, priority;
    /* One more than a host's descriptor that its waiting call holds, or 0. A replay has none. */
    int held_fd;
} lp_thread;

typedef struct {
    uint64_t handler, flags, restorer, mask;
} lp_signal_action;

typedef struct {
    /* By timer_create() or timerfd_create(). The first three are those of setitimer(). */
    bool used;
    int signal, clock_id;
    uint32_t thread; /* Counted from 1; 0 for any. */
    uint32_t file;   /* One more than its descriptor, if timerfd_create() made it. */
    uint64_t deadline, interval, value; /* A deadline of 0 is disarmed. */
} lp_timer;

/* What sets one execution of a command apart from another, unless it is repeatable. */
typedef struct {
    uint32_t repeatable;
    pid_t pid, parent_pid;
    pid_t thread_ids, child_pids; /* The numbers that these count on from. */
    uid_t user;
    uint64_t calendar, uptime; /* What CLOCK_REALTIME and CLOCK_MONOTONIC add to the clock. */
    uint64_t seed;             /* Of repeatable random bytes. */
    char node_name[72];
} lp_identity;

/* A real-time signal that waits behind another of its number. */
typedef struct {
    siginfo_t info;
    uint32_t thread; /* Counted from 1; 0 for any. */
} lp_queued_signal;

/* All that the threads share and that a checkpoint keeps. It holds no pointer of ours. */
typedef struct {
    uint64_t clock, slice_end, next_news; /* Nanoseconds. */
    uint64_t slept;
    uint32_t current; /* The thread that has the engine. */
    uint64_t futex_tickets, random_state;
    uint64_t heap_end, stack_bytes, exec_count;
    uint64_t pending;
    lp_signal_action actions[LP_SIGNAL_COUNT];
    siginfo_t pending_info[LP_SIGNAL_COUNT];
    lp_timer timers[LP_MAX_TIMERS];
    uint32_t child_count;
    lp_address_range command_line;
    char executable[PATH_MAX];
    uint64_t executable_bias; /* Added to the addresses in its ELF file. */

    lp_identity identity;
    struct rlimit limits[RLIM_NLIMITS];
    lp_address_range environment, auxiliary_vector;
    uint32_t leader; /* The thread whose ID is the PID. */
    uint32_t bus_error_count;
    uint32_t cpu; /* That the current thread seems to run on. */
} lp_task;

/* The checkpoints of a log of version 2 hold only the start of each, which must stay as it is. */
#define LP_VERSION_2_TASK_BYTES offsetof(lp_task, identity)
#define LP_VERSION_2_THREAD_BYTES offsetof(lp_thread, robust_list)

typedef enum {
    LP_FILE_CLOSED,
    LP_FILE_PLAIN,    /* It never makes a call wait. */
    LP_FILE_EXTERNAL, /* Something outside the guest may make it ready. */
    LP_FILE_INTERNAL, /* A pipe or the like, with both ends in the guest. */
    LP_FILE_MADE_UP,  /* Such as /proc/self/maps. */
    LP_FILE_MEMORY,   /* /proc/self/mem */
    /* Only a repeatable guest has the rest. */
    LP_FILE_INPUT,  /* An input that we inherited, when that is a pipe or a socket. */
    LP_FILE_OUTPUT, /* Our standard output or error, which always looks like a pipe. */
    LP_FILE_RANDOM
} lp_file_kind;

typedef struct {
    lp_file_kind kind;
    int host_fd;
    bool close_on_exec;
    bool nonblocking;   /* For our input and output, whose real flags are not the guest's to set. */
    bool is_output;     /* It is our standard output or error. */
    bool is_stored;     /* To write to it is to change a file of the user's. */
    int8_t is_null;     /* 1 for /dev/null and -1 for any other, once it has been written to. */
    bool is_awaited;    /* It was inherited, and what is written there is kept or read. */
    bool takes_signals; /* It is the event counter that stands for a signalfd, */
    uint64_t signals;   /* with this mask. */
    uint32_t timer;     /* One more than its id, for the event counter that stands for a timerfd. */
    uint32_t thread;    /* One more than its index, for the file in /proc that holds its name. */
    uint32_t stream;    /* Its number in lp_reads, or 0. */
    const char *proc_path; /* Of a folder in /proc, as the guest knows it; or NULL. */
    uint64_t listed;       /* How far the guest has read that folder, if we make it up. */
} lp_file;

/* A process of the guest's family: itself, an ancestor, a sibling or a child. */
typedef struct {
    pid_t pid, host_pid;
    bool is_child;
    siginfo_t change; /* What wait() has yet to hear of. Its si_code is 0 for nothing. */
} lp_relative;

/* A change that an external call has made beside its outputs, for a replay to make too. */
typedef enum {
    LP_EFFECT_RENAMED,     /* The thread of this index has a new name. */
    LP_EFFECT_DATED,       /* The calendar has moved. */
    LP_EFFECT_TOOK_SIGNAL, /* Of this number. */
    LP_EFFECT_PATCHED,     /* Memory has changed, whatever its protection. */
    LP_EFFECT_CUT,         /* The same, and past the end of its file it is zeros. */
    LP_EFFECT_DISCARDED    /* What it wrote went nowhere, and so was never copied. */
} lp_effect_kind;

typedef struct {
    uint64_t kind, value, size;
} lp_effect;

typedef struct {
    dev_t device;
    ino_t inode;
    uint64_t bytes; /* The most that it has had since it last shrank. */
} lp_mapped_file;

/* An access past the end of a mapped file, where a replay has zeros and no fault. */
typedef struct {
    uint64_t clock, address;
} lp_bus_error;

/* Where a log ends, and how the program then did. */
typedef struct {
    uint64_t clock, digest;
    int32_t exited, exit_status, ran_on, interrupted;
} lp_log_ending;

typedef enum {
    LP_RUNNING,
    LP_EXITED,
    LP_KILLED, /* By `end_info`. */
    LP_DEADLOCKED,
    LP_STOPPED /* By the user, or because Longpole has no more use for it. */
} lp_fate;

/* What a real kernel would have spent time on, for the instruction at `pc`. */
typedef struct {
    uint64_t pc, calls, faults;
    uint64_t bytes; /* Copied or cleared. */
} lp_kernel_work;

/* Measures the guest's children, which then stay in the engine across an exec. Each is called in a
 * child, and may take the follower away. */
typedef struct {
    void (*on_fork)(void *context);
    lp_status (*run)(void *context, lp_error *err); /* For as long as it likes. */
    void (*on_native_exec)(void *context, const char *path);
    void *context;
} lp_follower;

typedef struct lp_syscall_rule lp_syscall_rule;

typedef struct {
    const lp_isa *isa;
    lp_engine *engine;
    lp_engine_host host;
    lp_memory memory;
    lp_log log;
    lp_task task;
    LP_ARRAY(lp_thread) threads;             /* In order of creation. */
    LP_ARRAY(lp_area) modules;               /* Every executable mapping of a file so far. */
    LP_ARRAY(const lp_syscall_rule *) rules; /* By call number, as they are first needed. */

    LP_ARRAY(lp_queued_signal) queued_signals;

    lp_pages pages;
    lp_kernel_work work;     /* Of the current thread's last call, until the guest takes it. */
    LP_ARRAY(uint8_t) costs; /* By call number, for work.c. */
    bool has_discarded;      /* In the call in hand. */

    lp_fate fate;
    int exit_status;
    siginfo_t end_info;
    lp_status status; /* Of a system call that cannot be carried out. */
    lp_error error;
    lp_names warnings;
    char perf_map[32]; /* The file in which it names the code that it generates, or empty. */

    /* The log's summary. A recording gathers it, and a replay starts with it. */
    lp_log_ending ending;
    lp_stand_ins stand_ins;
    LP_ARRAY(lp_bus_error) bus_errors;
    lp_named_functions functions;
    lp_reads reads;

    /* The outside world. A replay has none. */
    lp_file *files;      /* LP_MAX_FILES of them, */
    uint32_t file_count; /* which are closed from here on. */
    lp_names proc_paths;
    LP_ARRAY(lp_mapped_file) mapped_files; /* By lp_area.file, less one. */
    LP_ARRAY(lp_relative) relatives;       /* The first process comes first. */
    struct rusage children_usage;
    pid_t first_group, first_session; /* The host's, as the guest began. */
    bool is_child;                    /* The guest has forked this process. */
    const lp_follower *follower;      /* May be NULL. */
    int vfork_fd;                     /* Tells its parent of a failure to exec; or -1. */
    bool has_signal_files, has_passed_files;
    int parent_death_signal; /* These two are as prctl() set them. */
    bool is_undumpable;
    LP_ARRAY(struct pollfd) awaited;    /* What the waiting threads would be woken by. */
    bool must_poll;                     /* One of them waits for what no descriptor tells of. */
    uint64_t skipped_until;             /* The real time at which skipped sleeps would be over. */
    LP_ARRAY(lp_address_range) outputs; /* What the call in hand has written. */
    LP_ARRAY(lp_effect) effects;
    uint64_t device_random_state;
    int signal_fd, executable_fd;

    /* Whether it must run on, and what asks it not to. */
    bool stops;       /* lp_program.stop */
    char *changed;    /* The first file that it has changed, or NULL. */
    bool has_forked;  /* A child may have changed any file. */
    bool owes_output; /* Its region is complete, and its output may not be. */
    bool is_shielded; /* From LP_SIGNAL_ABANDON. */
    bool runs_on;     /* Its region has ended. */
    int interrupter;  /* The signal by which the user has asked it to stop, or 0. */
    bool must_end;    /* The user has asked again. */
    int8_t unmatched[LP_SIGNAL_COUNT]; /* 1 if it came directly, -1 if from Longpole. */
    sigset_t held_signals;             /* The host's mask. */
} lp_linux;

/* Takes a zeroed kernel. The caller then sets its log, and the code, stops and values of `host`. */
void lp_linux_open(lp_linux *kernel);
void lp_linux_close(lp_linux *kernel);
lp_status lp_linux_load(lp_linux *kernel, const lp_program *program, lp_error *err);
const lp_isa *lp_isa_of(uint16_t elf_machine); /* NULL when it cannot be run. */
/* For the loader, once it knows the instruction set. */
lp_status lp_linux_start_engine(lp_linux *kernel, uint16_t elf_machine, lp_error *err);

/* Gives the engine to a thread that can run, unless the guest has met its fate, and says for how
 * many instructions. */
lp_status lp_linux_schedule(lp_linux *kernel, uint64_t *limit, lp_error *err);
/* Acts on the system call, the fault or the spin that stopped the engine. */
lp_status lp_linux_handle(lp_linux *kernel, const lp_stop *stop, lp_error *err);
/* Runs at full speed until the guest has met its fate. */
lp_status lp_linux_run(lp_linux *kernel, lp_error *err);

/* changes.c: whether a guest whose region has ended is to go on, for the sake of its files or of
 * the signal that the user has sent it. */
bool lp_linux_must_run_on(const lp_linux *kernel);
/* Where the guest would write its perf map, in as many bytes as `perf_map` has. */
void lp_linux_name_perf_map(const lp_linux *kernel, char *name);

/* work.c: adds to *work if this is the first touch of a page. */
void lp_linux_touch(lp_linux *kernel, uint64_t address, bool writes, lp_kernel_work *work);

/* summary.c */
uint64_t lp_linux_digest(const lp_linux *kernel); /* Of the clock and the registers. */
void lp_log_summary(lp_linux *kernel);

static inline lp_thread *lp_current_thread(const lp_linux *kernel)
{
    return &kernel->threads.items[kernel->task.current];
}

/* Call it for all that the engine executes on the correct path. */
static inline void lp_linux_count(lp_linux *kernel, uint64_t instructions)
{
    kernel->task.clock += instructions;
    lp_current_thread(kernel)->instructions += instructions;
}

/* NULL for a number that Linux does not have. */
const char *lp_linux_call_name(const lp_linux *kernel, uint64_t number);
#endif
