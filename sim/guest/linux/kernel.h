/* sim/guest/linux/kernel.h: the Linux that a guest sees. Its threads run one at a time, on a clock
 * that counts their instructions, so that a run depends on nothing but its input. */
#ifndef LP_SIM_GUEST_LINUX_KERNEL_H
#define LP_SIM_GUEST_LINUX_KERNEL_H
#include "sim/guest/engine.h"
#include "sim/guest/log.h"
#include <limits.h>
#include <poll.h>

enum {
    /* Beyond Linux's largest PID, so that they name no real process. Threads count on from it. */
    LP_GUEST_PID = 5000000,
    LP_FIRST_CHILD_PID = 6000000,
    LP_GUEST_CPUS = 4,
    LP_SLICE_INSTRUCTIONS = 250000,
    LP_SIGNAL_COUNT = 65,
    LP_MAX_GUEST_THREADS = 1 << 16,
    LP_MAX_TIMERS = 32,
    LP_MAX_FILES = 1024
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
    lp_range command_line;
    char executable[PATH_MAX];
    uint64_t executable_bias; /* Added to the addresses in its ELF file. */
} lp_task;

typedef enum {
    LP_FILE_CLOSED,
    LP_FILE_PLAIN,    /* It never makes a call wait. */
    LP_FILE_EXTERNAL, /* Something outside the guest may make it ready. */
    LP_FILE_INTERNAL, /* A pipe or the like, with both ends in the guest. */
    LP_FILE_INPUT,    /* An input that we inherited, when that is a pipe or a socket. */
    LP_FILE_OUTPUT,   /* Our standard output or error, which always looks like a pipe. */
    LP_FILE_MADE_UP,  /* Such as /proc/self/maps. */
    LP_FILE_RANDOM
} lp_file_kind;

typedef struct {
    lp_file_kind kind;
    int host_fd;
    bool close_on_exec;
    uint32_t timer;   /* One more than its id, for the event counter that stands for a timerfd. */
    uint32_t thread;  /* One more than its index, for the file in /proc that holds its name. */
    bool nonblocking; /* For our input and output, whose real flags are not the guest's to set. */
} lp_file;

typedef struct {
    pid_t pid;
    pid_t host_pid; /* 0 once waited for. */
    bool announced; /* By SIGCHLD. */
} lp_child;

typedef enum {
    LP_RUNNING,
    LP_EXITED,
    LP_KILLED, /* By `end_info`. */
    LP_DEADLOCKED,
    LP_STOPPED_BY_USER
} lp_fate;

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

    lp_fate fate;
    int exit_status;
    siginfo_t end_info;
    lp_status status; /* Of a system call that cannot be carried out. */
    lp_error error;

    /* The outside world. A replay has none. */
    lp_file files[LP_MAX_FILES];
    LP_ARRAY(lp_child) children;
    LP_ARRAY(struct pollfd) awaited; /* What the waiting threads would be woken by. */
    LP_ARRAY(lp_range) outputs;      /* What the call in hand has written. */
    uint32_t renamed; /* One more than the index of a thread whose name it has set. */
    uint64_t device_random_state;
    int signal_fd, executable_fd;
    pid_t first_host_pid; /* Of the process that Longpole started. */
    pid_t forked_pid;     /* In a process that the guest has forked: the PID that it sees. */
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
