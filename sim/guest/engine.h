/* sim/guest/engine.h: what an instruction set gives to the Linux layer: an engine that executes one
 * thread's instructions in guest memory, and the facts of its ABI. */
#ifndef LP_SIM_GUEST_ENGINE_H
#define LP_SIM_GUEST_ENGINE_H
#include "sim/guest/guest.h"
#include "sim/guest/log.h"
#include "sim/guest/memory.h"
#include "sim/sample/trail.h"
#include <signal.h>
#include <sys/stat.h>

enum { LP_GUEST_CPUS = 4 };

/* Everything here outlives the engine. */
typedef struct {
    const lp_memory *memory; /* Watch its versions: it changes between calls. */
    lp_code *code;           /* A step adds the instructions that it decodes. */
    const lp_map *stops;     /* PCs that a run or a step may start at, but never pass. */
    const uint64_t *clock;   /* Nanoseconds as a call begins. Each instruction takes one. */
    const uint32_t *cpu;     /* The one that the thread seems to run on. */
    lp_log *log;             /* For what an instruction learns from the host. */
    /* The bits of a random-number instruction that runs at this time. */
    uint64_t (*random)(void *kernel, uint64_t nanoseconds);
    void *kernel;
    bool values;
    bool announces_avx512, lacks_avx512; /* CPUID tells of it; its instructions are refused. */
} lp_engine_host;

typedef enum {
    LP_STOP_PAUSE,       /* At the limit, at a stop, or at the end of a run. */
    LP_STOP_SYSTEM_CALL, /* The instruction is counted, and the PC is past it. */
    LP_STOP_SPIN,        /* Likewise, for a hint that the thread waits in a loop. */
    LP_STOP_FAULT        /* The PC is at the instruction, which had no effect; or past a trap. */
} lp_stop_kind;

typedef struct {
    lp_stop_kind kind;
    uint64_t instructions;
    bool unfinished;  /* Continuation flows follow: step again before anything else. */
    int signal, code; /* Of a fault, as in siginfo_t. */
    uint64_t address;
} lp_stop;

/* Registers by their role in the ABI. */
typedef enum {
    LP_ABI_ARGUMENT, /* Six of them, of a system call. */
    LP_ABI_CALL_NUMBER = 6,
    LP_ABI_RESULT,
    LP_ABI_PC,
    LP_ABI_STACK,
    LP_ABI_THREAD_POINTER,
    LP_ABI_SECOND_THREAD_POINTER, /* Only where there is arch_prctl(). */
    LP_ABI_RETURN_ADDRESS         /* At a function's entry. The Linux layer never sets it. */
} lp_abi_role;

typedef struct {
    siginfo_t info;
    uint64_t handler, restorer;
    uint64_t stack;      /* The frame goes below this, or below the thread's own stack if 0. */
    uint64_t saved_mask; /* Restored when the handler returns. */
} lp_signal_frame;

enum { LP_MAX_DWARF_REGISTERS = 33, LP_MAX_REGISTER_BYTES = 2432 };

/* An implementation embeds this as its first member. */
typedef struct lp_engine lp_engine;
struct lp_engine {
    /* Executes `limit` instructions exactly, unless something stops it first, and records nothing.
     * Both fail on an instruction that cannot be run, with the PC left at it. */
    lp_status (*run)(lp_engine *engine, uint64_t limit, lp_stop *stop, lp_error *err);
    /* The same, and appends to the trail. It may end early, and does so once an indirect branch
     * finds the stack pointer above its limit. Where it executes nothing, a step must. It is NULL
     * for an engine that has only steps. */
    lp_status (*trace)(lp_engine *engine, uint64_t limit, uint64_t stack_limit, lp_trail *trail,
                       lp_stop *stop, lp_error *err);
    /* Executes one run of at most `limit` instructions. On a wrong path it never fails, and gives
     * an empty run where it cannot go on. */
    lp_status (*step)(lp_engine *engine, uint64_t limit, lp_run *run, lp_stop *stop, lp_error *err);
    void (*fork)(lp_engine *engine); /* The caller then sets the PC. */
    void (*undo)(lp_engine *engine, uint32_t depth);

    uint64_t (*get)(lp_engine *engine, lp_abi_role role);
    void (*set)(lp_engine *engine, lp_abi_role role, uint64_t value);
    void (*reset)(lp_engine *engine); /* To the registers of a new program. */
    /* All registers, in at most LP_MAX_REGISTER_BYTES that hold no pointer of ours. */
    void (*save)(lp_engine *engine, void *registers);
    void (*restore)(lp_engine *engine, const void *registers);
    /* The general registers in DWARF's numbering, for unwinding. Returns how many. */
    unsigned (*dwarf_registers)(lp_engine *engine, uint64_t *registers);

    /* False if the stack cannot hold, or does not hold, the frame. */
    bool (*enter_handler)(lp_engine *engine, const lp_signal_frame *frame);
    bool (*leave_handler)(lp_engine *engine, uint64_t *saved_mask);

    void (*forget_code)(lp_engine *engine); /* The stops have changed. */
    void (*release)(lp_engine *engine);
};

typedef struct {
    const char *name;    /* As in lp_source_facts. */
    const char *machine; /* As uname() gives it. */
    uint16_t elf_machine;
    uint32_t int_registers, fp_registers;
    lp_reg stack_register;                             /* As micro-ops name it. */
    uint8_t call_pushes;                               /* Bytes. */
    uint64_t hardware_capabilities, more_capabilities; /* AT_HWCAP and AT_HWCAP2 */
    uint64_t least_signal_stack_bytes;
    /* By DWARF number: registers that may hold flags whose values differ between processors. */
    uint64_t unsteady_registers;

    /* Linux's name for each system-call number; NULL in the gaps. */
    const char *const *call_names;
    size_t call_count;
    uint8_t call_bytes;          /* Length of the instruction, to restart a call. */
    bool clone_takes_tls_fourth; /* Before the child's TID address, and not after it. */
    bool sigaction_has_restorer;
    /* Converts to the guest's layout, in at most sizeof(struct stat) bytes, and returns how many.
     * NULL where it is the host's. */
    size_t (*convert_stat)(const struct stat *host, void *guest);
    int (*host_open_flags)(int guest_flags); /* NULL where they are the host's. */
    bool pads_epoll_events;                  /* To 16 bytes. */
    /* Code that returns from a handler, where the C library leaves that to the kernel; or NULL. */
    const void *restorer;
    size_t restorer_bytes;

    const char *sysroot; /* Where its libraries usually are; NULL for the host's own. */
    bool needs_backing;  /* Its engine reaches guest memory from another process. */

    const void *abi; /* For an engine that serves several instruction sets. */
    lp_status (*new_engine)(const void *abi, const lp_engine_host *host, lp_engine **out,
                            lp_error *err);
} lp_isa;

/* The instruction sets that can be run, ending with NULL. sim/isa/engines.c defines it. */
extern const lp_isa *const lp_engines[];
#endif
