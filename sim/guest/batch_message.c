#include "sim/guest/batch_message.h"
#include "base/alloc.h"

/* The columns follow, widest first, so that each is aligned. */
typedef struct {
    uint64_t flows, accesses, branches;
    uint32_t columns, warmup;
} flows_header;

lp_status lp_send_batch(lp_channel *parent, const lp_batch *batch, lp_error *err)
{
    flows_header header = {batch->count, batch->access_count, batch->branch_count, batch->columns,
                           batch->warmup};
    size_t access_bytes = batch->access_count * sizeof *batch->addresses;
    size_t timed_accesses = batch->columns & LP_COLUMN_ACCESS_CYCLES ? batch->access_count : 0;
    size_t timed_fetches = batch->columns & LP_COLUMN_FETCH_CYCLES ? batch->count : 0;
    size_t stacks = batch->columns & LP_COLUMN_STACKS ? batch->count : 0;
    struct iovec parts[] = {{&header, sizeof header},
                            {batch->addresses, access_bytes},
                            {batch->values, batch->columns & LP_COLUMN_VALUES ? access_bytes : 0},
                            {batch->targets, batch->branch_count * sizeof *batch->targets},
                            {batch->stacks, stacks * sizeof *batch->stacks},
                            {batch->instructions, batch->count * sizeof *batch->instructions},
                            {batch->access_cycles, timed_accesses * sizeof *batch->access_cycles},
                            {batch->fetch_cycles, timed_fetches * sizeof *batch->fetch_cycles},
                            {batch->flags, batch->count}};
    return lp_channel_send_parts(parent, LP_MESSAGE_FLOWS, parts, LP_COUNT_OF(parts), err);
}

lp_batch lp_flows_of_message(const lp_message *message)
{
    const flows_header *header = message->bytes;
    lp_batch batch = {.warmup = header->warmup,
                      .columns = header->columns,
                      .count = header->flows,
                      .access_count = header->accesses,
                      .branch_count = header->branches};
    batch.addresses = (uint64_t *)(header + 1);
    batch.targets = batch.addresses + batch.access_count;
    if (batch.columns & LP_COLUMN_VALUES) {
        batch.values = batch.targets;
        batch.targets += batch.access_count;
    }
    batch.instructions = (uint32_t *)(batch.targets + batch.branch_count);
    if (batch.columns & LP_COLUMN_STACKS) {
        batch.stacks = batch.instructions;
        batch.instructions += batch.count;
    }
    uint16_t *cycles = (uint16_t *)(batch.instructions + batch.count);
    if (batch.columns & LP_COLUMN_ACCESS_CYCLES) {
        batch.access_cycles = cycles;
        cycles += batch.access_count;
    }
    if (batch.columns & LP_COLUMN_FETCH_CYCLES) {
        batch.fetch_cycles = cycles;
        cycles += batch.count;
    }
    batch.flags = (uint8_t *)cycles;
    return batch;
}
