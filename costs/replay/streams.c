#include "costs/replay/streams.h"

static void learn_new_instructions(lp_streams *streams, const lp_code *code)
{
    for (uint32_t id = (uint32_t)streams->statics.count, count = code->count; id < count; id++) {
        const lp_instruction *instruction = lp_code_at(code, id);
        lp_static_facts facts = {.pc = instruction->pc,
                                 .is_branch = instruction->branch != LP_NOT_A_BRANCH};
        for (unsigned i = 0; i < instruction->uop_count; i++) {
            const lp_uop *uop = &instruction->uops[i];
            facts.stores |= (uint64_t)(uop->op_class == LP_OP_STORE) << facts.access_count;
            facts.access_count += lp_uop_accesses_memory(uop);
        }
        LP_PUSH(streams->statics, facts);
    }
}

/* Indexes the flows from `flow` on that are on one path, and returns where they end. What a flow
 * holds is hard for the host to predict, so each list is written always and grows only if due. */
static uint32_t index_run(lp_streams *streams, const lp_batch *batch, uint32_t flow)
{
    const unsigned path = batch->flags[flow] & LP_FLOW_WRONG_PATH;
    const lp_static_facts *statics = streams->statics.items;
    uint32_t *block = streams->block_flows.items + streams->block_flows.count;
    uint32_t *access = streams->access_flows.items + streams->access_flows.count;
    uint32_t *branch = streams->branch_flows.items + streams->branch_flows.count;
    uint32_t *numbers = streams->flow_numbers.items, number = streams->flow_count;
    uint64_t last_pc = streams->last_pc;
    bool last_taken = path || !streams->last_fell_through;

    for (; flow < batch->count && (batch->flags[flow] & LP_FLOW_WRONG_PATH) == path; flow++) {
        const lp_static_facts *facts = &statics[batch->instructions[flow]];
        *block = *branch = access[0] = access[1] = flow;
        for (unsigned i = 2; i < facts->access_count; i++) access[i] = flow;
        block += last_taken | lp_starts_block(facts->pc, last_pc, false);
        branch += facts->is_branch;
        access += facts->access_count;
        numbers[flow] = number;
        number += !path;
        last_pc = facts->pc;
        last_taken = batch->flags[flow] & LP_FLOW_TAKEN;
    }

    streams->block_flows.count = (size_t)(block - streams->block_flows.items);
    streams->access_flows.count = (size_t)(access - streams->access_flows.items);
    streams->branch_flows.count = (size_t)(branch - streams->branch_flows.items);
    if (!path) {
        streams->flow_count = number;
        streams->last_pc = last_pc;
        streams->last_fell_through = !last_taken;
    }
    return flow;
}

static void index_flows(lp_streams *streams, const lp_batch *batch)
{
    enum { WRITTEN_AHEAD = 2 };
    LP_RESERVE(streams->flow_numbers, batch->count);
    LP_RESERVE(streams->block_flows, batch->count + WRITTEN_AHEAD);
    LP_RESERVE(streams->access_flows, batch->access_count + WRITTEN_AHEAD);
    LP_RESERVE(streams->branch_flows, batch->branch_count + WRITTEN_AHEAD);
    streams->block_flows.count = streams->access_flows.count = streams->branch_flows.count = 0;
    streams->wrong_paths.count = 0;
    for (uint32_t begin = 0, end; begin < batch->count; begin = end) {
        end = index_run(streams, batch, begin);
        if (begin > 0 && batch->flags[begin] & LP_FLOW_WRONG_PATH)
            LP_PUSH(streams->wrong_paths, (lp_wrong_path){begin, end});
    }
}

static void list_fetches(lp_streams *streams, const lp_batch *batch)
{
    LP_RESERVE(streams->fetches, streams->block_flows.count);
    size_t count = 0;
    for (size_t block = 0; block < streams->block_flows.count; block++) {
        uint32_t flow = streams->block_flows.items[block];
        uint64_t pc = streams->statics.items[batch->instructions[flow]].pc;
        bool wrong_path = batch->flags[flow] & LP_FLOW_WRONG_PATH;
        streams->fetches.items[count] =
            (lp_request){.address = pc,
                         .pc = pc,
                         .flow = streams->flow_numbers.items[flow],
                         .batch_flow = flow,
                         .cause = flow,
                         .kind = wrong_path ? LP_REQUEST_PROBE : LP_REQUEST_READ,
                         .is_fetch = true};
        count += pc != 0;
    }
    streams->fetches.count = count;
}

static void list_accesses(lp_streams *streams, const lp_batch *batch)
{
    /* By whether it is on a wrong path, and whether it is a store. */
    static const uint8_t kinds[2][2] = {{LP_REQUEST_READ, LP_REQUEST_WRITE},
                                        {LP_REQUEST_PROBE, LP_REQUEST_NONE}};
    LP_RESERVE(streams->accesses, batch->access_count);
    size_t count = 0, load_count = 0;
    uint32_t last_flow = UINT32_MAX, position = 0;
    for (uint32_t access = 0; access < batch->access_count; access++) {
        uint32_t flow = streams->access_flows.items[access];
        position = flow == last_flow ? position + 1 : 0;
        last_flow = flow;
        const lp_static_facts *facts = &streams->statics.items[batch->instructions[flow]];
        bool wrong_path = batch->flags[flow] & LP_FLOW_WRONG_PATH;
        uint8_t kind = kinds[wrong_path][facts->stores >> position & 1];
        if (kind == LP_REQUEST_PROBE && batch->flags[flow] & LP_FLOW_ISSUED && !facts->is_branch)
            kind = LP_REQUEST_DISPLACE;
        streams->accesses.items[count] = (lp_request){.address = batch->addresses[access],
                                                      .pc = facts->pc,
                                                      .flow = streams->flow_numbers.items[flow],
                                                      .batch_flow = flow,
                                                      .cause = access,
                                                      .kind = kind};
        count += (batch->addresses[access] != 0) & (kind != LP_REQUEST_NONE);
        load_count += kind == LP_REQUEST_READ;
    }
    streams->load_count = load_count;
    streams->accesses.count = count;
}

void lp_streams_read(lp_streams *streams, const lp_batch *batch, const lp_code *code)
{
    learn_new_instructions(streams, code);
    index_flows(streams, batch);
    list_fetches(streams, batch);
    list_accesses(streams, batch);
}

void lp_streams_free(lp_streams *streams)
{
    free(streams->fetches.items);
    free(streams->accesses.items);
    free(streams->wrong_paths.items);
    free(streams->branch_flows.items);
    free(streams->access_flows.items);
    free(streams->block_flows.items);
    free(streams->flow_numbers.items);
    free(streams->statics.items);
}
