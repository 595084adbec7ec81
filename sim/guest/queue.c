/* The flows that the guest adds to those of its engine. A run that gets any goes through a queue.
 */
#include "sim/guest/state.h"

void lp_queue_begin(lp_guest *guest, uint64_t next_pc, bool warmup)
{
    lp_batch_clear(&guest->queue);
    guest->queue.columns = guest->options->values ? LP_COLUMN_VALUES : 0;
    guest->queue.warmup = warmup;
    guest->queued = (lp_cursor){0};
    guest->queue_next_pc = next_pc;
}

void lp_queue_take(lp_guest *guest, lp_run *run)
{
    lp_batch *queue = &guest->queue;
    lp_batch_reserve(queue, queue->count + LP_RUN_PADDING, queue->access_count + LP_RUN_PADDING, 0);
    const lp_cursor begin = guest->queued;
    lp_cursor at = begin;
    while (at.flow < LP_MIN(queue->count, begin.flow + LP_RUN_MAX_FLOWS) &&
           at.branch == begin.branch)
        lp_cursor_step(&at, lp_code_at(guest->code, queue->instructions[at.flow]));
    guest->queued = at;
    *run = (lp_run){.count = (uint32_t)(at.flow - begin.flow),
                    .access_count = (uint32_t)(at.access - begin.access),
                    .instructions = queue->instructions + begin.flow,
                    .addresses = queue->addresses + begin.access,
                    .values = queue->columns ? queue->values + begin.access : NULL,
                    .next_pc = guest->queue_next_pc,
                    .stack = queue->warmup ? LP_UNKNOWN_CALLERS : guest->stack,
                    .taken = queue->flags[at.flow - 1] & LP_FLOW_TAKEN,
                    .warmup = queue->warmup};
    if (at.branch > begin.branch)
        run->next_pc = queue->targets[begin.branch];
    else if (at.flow < queue->count)
        run->next_pc = lp_code_at(guest->code, queue->instructions[at.flow])->pc;
}

void lp_charge_work(lp_guest *guest, lp_kernel_work *work, lp_work_handler *handler, void *context)
{
    /* The call is last, since it holds back what follows until all this is over. */
    const struct {
        lp_op_class op_class;
        uint64_t count;
    } pieces[] = {{LP_OP_KERNEL_FAULT, work->faults},
                  {LP_OP_KERNEL_COPY, work->bytes / LP_KERNEL_COPY_BYTES},
                  {LP_OP_KERNEL_CALL, work->calls}};
    for (size_t i = 0; handler && i < LP_COUNT_OF(pieces); i++)
        if (pieces[i].count)
            handler(context, lp_kernel_instruction(&guest->pseudo, pieces[i].op_class, work->pc),
                    pieces[i].count);
    *work = (lp_kernel_work){.bytes = work->bytes % LP_KERNEL_COPY_BYTES};
}

static void add_flows(void *queue, uint32_t id, uint64_t count)
{
    while (count--) lp_add_plain_flow(queue, id);
}

void lp_queue_call(lp_guest *guest)
{
    lp_engine *engine = guest->kernel.engine;
    lp_queue_begin(guest, engine->get(engine, LP_ABI_PC), guest->mode.kind == LP_ROI_WARMUP);
    lp_charge_work(guest, &guest->kernel.work, add_flows, &guest->queue);
}

/* Returns the address after the flow's own. */
static const uint64_t *touch_pages(lp_guest *guest, const lp_instruction *flow,
                                   const uint64_t *address)
{
    lp_linux *kernel = &guest->kernel;
    if (!lp_page_is_recent(&kernel->pages, flow->pc))
        lp_linux_touch(kernel, flow->pc, false, &guest->faults);
    for (const lp_uop *uop = flow->uops; uop < flow->uops + flow->uop_count; uop++) {
        if (!lp_uop_accesses_memory(uop)) continue;
        if (!(uop->flags & LP_UOP_PREFETCH) && !lp_page_is_recent(&kernel->pages, *address))
            lp_linux_touch(kernel, *address, uop->op_class == LP_OP_STORE, &guest->faults);
        address++;
    }
    return address;
}

/* A fault's flows follow its instruction, or the next one that they can: nothing may come between a
 * branch and its wrong path, or between two instructions that fuse. */
void lp_queue_with_faults(lp_guest *guest, lp_run *run)
{
    lp_batch *queue = &guest->queue;
    lp_queue_begin(guest, run->next_pc, run->warmup);
    const uint64_t *address = run->addresses;
    for (uint32_t i = 0; i < run->count; i++) {
        const lp_instruction *flow = lp_code_at(guest->code, run->instructions[i]);
        lp_batch_add_flow(queue, run->instructions[i], flow->branch && run->taken);
        for (const uint64_t *end = touch_pages(guest, flow, address); address < end; address++) {
            lp_batch_add_access(queue, *address);
            if (run->values)
                queue->values[queue->access_count - 1] = run->values[address - run->addresses];
        }
        if (flow->branch) {
            lp_batch_add_target(queue, run->next_pc);
        } else if (guest->faults.faults && !(flow->flags & LP_INSTRUCTION_FUSES_WITH_NEXT)) {
            guest->faults.pc = flow->pc;
            lp_charge_work(guest, &guest->faults, add_flows, queue);
        }
    }
    lp_queue_take(guest, run);
}
