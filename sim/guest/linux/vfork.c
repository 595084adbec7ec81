/* vfork, on which posix_spawn is built. Its child borrows the parent's memory until it calls exec,
 * and leaves word there if that fails. Ours has a copy, so it notes its stores, and sends them to
 * the parent if it exits instead. The parent's thread waits on that pipe, which an exec closes. */
#include "sim/guest/linux/calls.h"
#include <unistd.h>

/* A child that runs longer is taken for that of a fork. */
enum { MOST_INSTRUCTIONS = 1 << 22 };

typedef struct {
    uint64_t address, size;
    uint8_t bytes[64];
} store;

static void note_stores(const lp_code *code, const lp_run *run, lp_map *sizes)
{
    const uint64_t *address = run->addresses;
    for (uint32_t i = 0; i < run->count; i++) {
        const lp_instruction *instruction = lp_code_at(code, run->instructions[i]);
        for (const lp_uop *uop = instruction->uops;
             uop < instruction->uops + instruction->uop_count; uop++) {
            if (!lp_uop_accesses_memory(uop)) continue;
            uint64_t *size = uop->op_class == LP_OP_STORE ? lp_map_at(sizes, *address) : NULL;
            if (size) *size = LP_MAX(*size, uop->access_bytes);
            address++;
        }
    }
}

static void send_stores(const lp_linux *kernel, const lp_map *sizes)
{
    for (size_t i = 0; i < sizes->capacity; i++) {
        store sent = {sizes->entries[i].key, LP_MIN(sizes->entries[i].value, sizeof sent.bytes),
                      ""};
        if (sizes->entries[i].used &&
            lp_memory_read(&kernel->memory, sent.address, sent.bytes, sent.size) &&
            write(kernel->vfork_fd, &sent, sizeof sent) < 0)
            return;
    }
}

void lp_vfork_run_child(lp_linux *kernel)
{
    lp_map sizes = {0};
    lp_engine *engine = kernel->engine;
    uint64_t layout = kernel->memory.version, limit = 0;
    lp_stop stop = {0};
    lp_status status = LP_OK;
    /* Stores that point into mappings which the parent lacks would damage it. */
    while (status == LP_OK && kernel->memory.version == layout &&
           (stop.unfinished || lp_current_thread(kernel)->instructions < MOST_INSTRUCTIONS)) {
        lp_error err;
        if (!stop.unfinished) status = lp_linux_schedule(kernel, &limit, &err);
        if (status != LP_OK || kernel->fate != LP_RUNNING) break;
        lp_run run;
        status = engine->step(engine, limit, &run, &stop, &err);
        note_stores(kernel->host.code, &run, &sizes);
        lp_linux_count(kernel, stop.instructions);
        if (status == LP_OK) status = lp_linux_handle(kernel, &stop, &err);
    }
    if (kernel->fate == LP_EXITED) send_stores(kernel, &sizes);
    lp_map_free(&sizes);
    close(kernel->vfork_fd);
    kernel->vfork_fd = -1;
}

int64_t lp_vfork_await_child(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    struct pollfd report = {thread->held_fd - 1, POLLIN, 0};
    /* Other threads must not get more done on one run than on the next. */
    int patience_ms = lp_is_repeatable(kernel) && !thread->call.retried ? 2000 : 0;
    if (poll(&report, 1, patience_ms) <= 0) {
        LP_PUSH(kernel->awaited, report);
        return LP_SYSCALL_BLOCKS;
    }
    for (store sent; read(report.fd, &sent, sizeof sent) == sizeof sent;)
        lp_syscall_put(kernel, sent.address, sent.bytes, sent.size);
    return (int64_t)thread->call.progress;
}
