/* sim/isa/emulated/exchange.h: the memory that the engine shares with its runner, the executable
 * that holds Unicorn. They take turns: the engine writes a request, and the runner executes it in
 * the guest's backing file and writes the reply. The runner keeps no state of the guest's. */
#ifndef LP_SIM_ISA_EMULATED_EXCHANGE_H
#define LP_SIM_ISA_EMULATED_EXCHANGE_H
#include "sim/guest/memory.h"
#include "sim/isa/emulated/cpu.h"

#define LP_RUNNER_NAME "longpole-unicorn"

/* The runner's descriptors. */
enum { LP_RUNNER_BELL_FD = 3, LP_RUNNER_EXCHANGE_FD, LP_RUNNER_BACKING_FD, LP_RUNNER_FD_END };
enum { LP_MAX_TRACED = 4096, LP_MAX_EXCHANGED_AREAS = 1 << 16, LP_MAX_EXCHANGED_STOPS = 1 << 20 };

typedef struct {
    uint64_t instructions, branches; /* It ends after this many of either. */
    uint64_t clock;
    bool traces, values;
    bool wrong_path;
    bool shared_is_copied; /* The first instruction's shared memory is in the backing file. */
} lp_runner_request;

/* What ended a request. Only a system call and a spin are counted, and have the PC past them. */
typedef enum {
    LP_HALT_PAUSE,
    LP_HALT_SYSTEM_CALL,
    LP_HALT_SPIN,
    LP_HALT_FAULT,
    LP_HALT_REFUSED,
    LP_HALT_SHARED /* The access is to memory that is not in the backing file. */
} lp_halt;

typedef struct {
    uint64_t instructions;
    lp_halt halt;
    int signal, code;     /* Of a fault. */
    uint64_t address;     /* Of a fault or a shared access. */
    lp_cpu_access access; /* The shared one. */
} lp_runner_reply;

typedef struct {
    uint64_t pc, address;
    uint32_t word;
    /* Where `contents` has the accessed bytes as they were before. They are there for a write, and
     * for a read if values were asked for. */
    uint32_t contents_at : 24;
    uint32_t written_bytes : 8;
} lp_traced;

typedef enum { LP_ENGINE_SIDE, LP_RUNNER_SIDE } lp_side;

typedef struct {
    _Atomic lp_side turn;
    _Atomic bool asleep[2];

    _Alignas(64) uint16_t elf_machine;
    uint64_t code_version; /* When it grows, the runner drops its translations. */
    uint64_t map_version;  /* Grows with any change to the areas or the stops. */
    uint32_t area_count, stop_count;
    lp_runner_request request;
    lp_runner_reply reply;
    lp_cpu_state state;
    lp_traced trace[LP_MAX_TRACED];
    uint8_t contents[LP_MAX_TRACED * LP_CPU_MAX_ACCESS_BYTES];
    lp_area areas[LP_MAX_EXCHANGED_AREAS]; /* The runner may not follow their paths. */
    uint64_t stops[LP_MAX_EXCHANGED_STOPS];
} lp_exchange;

/* One side's view. */
typedef struct {
    lp_exchange *exchange;
    lp_side side;
    int bell; /* A socket, which wakes a side that sleeps and tells of the other's death. */
    unsigned waits, failures; /* Of spinning. */
} lp_turns;

void lp_turn_give(lp_turns *turns);
bool lp_turn_await(lp_turns *turns); /* False when the other side has gone. */
#endif
