#include "sim/isa/riscv/engine/engine.h"
#include "sim/isa/riscv/decode.h"
#include "sim/isa/riscv/engine/interpret.h"
#include <sys/mman.h>

typedef struct {
    lp_cpu_state state;
    size_t overwritten_count;
} fork_point;

typedef struct {
    lp_cpu_engine base;
    lp_riscv_hart hart;
    LP_ARRAY(fork_point) forks;
    uint32_t instructions[LP_RUN_MAX_FLOWS + LP_RUN_PADDING];
    lp_riscv_blocks blocks;
} riscv_engine;

static riscv_engine *engine_of(lp_engine *interface)
{
    return (riscv_engine *)interface;
}

static void begin(riscv_engine *engine)
{
    lp_riscv_access *access = &engine->hart.access;
    if (access->version != access->memory->version) lp_riscv_forget_pages(access);
    lp_riscv_blocks_follow(&engine->blocks);
    engine->hart.halt.kind = LP_STOP_PAUSE;
}

static lp_status fail_to_fetch(const riscv_engine *engine, lp_stop *stop, lp_error *err)
{
    const uint64_t pc = engine->hart.state.pc, address = lp_riscv_unfetchable(&engine->blocks, pc);
    const lp_area *area = lp_memory_area(engine->base.host.memory, address);
    if (pc % 2)
        *stop = (lp_stop){LP_STOP_FAULT, .signal = SIGBUS, .code = BUS_ADRALN, .address = pc};
    else if (area && area->protection & PROT_EXEC)
        return lp_fail(err, LP_UNSUPPORTED,
                       "cannot run RISC-V code from a shared mapping; map it with MAP_PRIVATE");
    else
        *stop = lp_riscv_segmentation_fault(engine->base.host.memory, address);
    return LP_OK;
}

/* Says why the instruction at the PC could not be executed. */
static lp_status explain(riscv_engine *engine, lp_stop *stop, lp_error *err)
{
    const lp_riscv_block *block = lp_riscv_block_at(&engine->blocks, engine->hart.state.pc);
    if (!block) return fail_to_fetch(engine, stop, err);
    if (engine->hart.halt.kind == LP_STOP_FAULT) {
        *stop = engine->hart.halt;
        return LP_OK;
    }
    lp_decoded decoded;
    lp_riscv_decode(block->pc, block->bytes, block->end - block->pc, &decoded);
    return lp_fail(
        err, LP_UNSUPPORTED,
        "cannot run `%s`: only the user instructions of RV64GC, Zba, Zbb, Zbs and Zicond "
        "are supported; rebuild the program with -march=rv64gc_zba_zbb_zbs",
        decoded.text);
}

/* A fault or a refusal is reported only by a call that starts at its instruction. */
static inline lp_status end(riscv_engine *engine, uint64_t limit, uint64_t done, lp_stop *stop,
                            lp_error *err)
{
    lp_riscv_hart *hart = &engine->hart;
    *stop = (lp_stop){.instructions = done};
    if (!done) return limit && !engine->forks.count ? explain(engine, stop, err) : LP_OK;
    if (hart->halt.kind == LP_STOP_SPIN) stop->kind = LP_STOP_SPIN;
    if (hart->halt.kind == LP_STOP_SYSTEM_CALL &&
        !lp_riscv_answer_hwprobe(&hart->state, &engine->base.host)) {
        stop->kind = LP_STOP_SYSTEM_CALL;
        lp_riscv_forget_shared_pages(&hart->access);
    }
    return LP_OK;
}

static lp_status run_freely(lp_engine *interface, uint64_t limit, lp_stop *stop, lp_error *err)
{
    riscv_engine *engine = engine_of(interface);
    lp_riscv_hart *hart = &engine->hart;
    const uint64_t clock = *engine->base.host.clock;
    uint64_t done = 0;
    begin(engine);
    while (done < limit && hart->halt.kind == LP_STOP_PAUSE) {
        const lp_riscv_block *block = lp_riscv_block_at(&engine->blocks, hart->state.pc);
        if (!block || (block->is_stop && done)) break;
        hart->access_count = 0;
        unsigned count = lp_riscv_interpret(
            hart, block, (unsigned)LP_MIN(block->count, limit - done), clock + done);
        done += count;
        if (count < block->count) break;
    }
    return end(engine, limit, done, stop, err);
}

/* Most blocks are short, and a copy of a fixed size takes no call. */
static inline void copy_ids(uint32_t *to, const lp_riscv_block *block, unsigned count)
{
    memcpy(to, block->ids, LP_RUN_PADDING * sizeof *to);
    if (count > LP_RUN_PADDING) memcpy(to, block->ids, count * sizeof *to);
}

/* A run goes on through the end of any block that is not a branch, so that it is the same wherever
 * the code lies. No region ends on a wrong path, which therefore passes stops too. */
static lp_status step(lp_engine *interface, uint64_t limit, lp_run *run, lp_stop *stop,
                      lp_error *err)
{
    riscv_engine *engine = engine_of(interface);
    lp_riscv_hart *hart = &engine->hart;
    const unsigned most = (unsigned)LP_MIN(limit, LP_RUN_MAX_FLOWS);
    unsigned done = 0;
    bool taken = false;
    begin(engine);
    hart->access_count = 0;
    while (done < most && hart->halt.kind == LP_STOP_PAUSE) {
        lp_riscv_block *block = lp_riscv_block_at(&engine->blocks, hart->state.pc);
        if (!block || (block->is_stop && done && !engine->forks.count)) break;
        unsigned count = lp_riscv_interpret(hart, block, LP_MIN(block->count, most - done),
                                            *engine->base.host.clock + done);
        if (block->named < count) lp_riscv_block_name(&engine->blocks, block, count);
        copy_ids(engine->instructions + done, block, count);
        done += count;
        if (count < block->count) break;
        if (block->branch) {
            taken = block->branch != LP_BRANCH_CONDITIONAL || hart->state.pc != block->end;
            break;
        }
    }
    *run = (lp_run){.count = done,
                    .access_count = hart->access_count,
                    .instructions = engine->instructions,
                    .addresses = hart->addresses,
                    .values = engine->base.host.values ? hart->values : NULL,
                    .next_pc = hart->state.pc,
                    .taken = taken};
    return end(engine, limit, done, stop, err);
}

static void fork_path(lp_engine *interface)
{
    riscv_engine *engine = engine_of(interface);
    LP_PUSH(engine->forks, (fork_point){engine->hart.state, engine->hart.access.overwritten.count});
    engine->hart.access.is_speculative = true;
}

static void undo_paths(lp_engine *interface, uint32_t depth)
{
    riscv_engine *engine = engine_of(interface);
    if (depth >= engine->forks.count) return;
    const fork_point *saved = &engine->forks.items[depth];
    lp_riscv_undo_stores(&engine->hart.access, saved->overwritten_count);
    engine->hart.state = saved->state;
    engine->hart.access.is_speculative = depth > 0;
    engine->forks.count = depth;
}

static lp_cpu_state *state_of(lp_engine *interface)
{
    return &engine_of(interface)->hart.state;
}

static uint64_t pc_of(lp_engine *interface)
{
    return state_of(interface)->pc;
}

static void forget_code(lp_engine *interface)
{
    lp_riscv_blocks_forget(&engine_of(interface)->blocks);
}

static void release(lp_engine *interface)
{
    riscv_engine *engine = engine_of(interface);
    lp_riscv_blocks_release(&engine->blocks);
    free(engine->hart.access.overwritten.items);
    free(engine->forks.items);
    free(engine);
}

lp_status lp_riscv_engine_new(const void *abi, const lp_engine_host *host, lp_engine **out,
                              lp_error *err)
{
    (void)err;
    riscv_engine *engine = LP_NEW(riscv_engine);
    engine->base = (lp_cpu_engine){.interface = {.run = run_freely,
                                                 .step = step,
                                                 .fork = fork_path,
                                                 .undo = undo_paths,
                                                 .forget_code = forget_code,
                                                 .release = release},
                                   .abi = abi,
                                   .host = *host,
                                   .state_of = state_of,
                                   .pc_of = pc_of};
    lp_cpu_engine_serve_registers(&engine->base);
    engine->blocks.host = &engine->base.host;
    engine->hart.access.memory = host->memory;
    lp_riscv_forget_pages(&engine->hart.access);
    *out = &engine->base.interface;
    return LP_OK;
}
