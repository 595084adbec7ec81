/* costs/replay/streams.h: a batch taken apart, once for all models, into the lists that they read:
 * branches, fetch blocks, data accesses and wrong paths. Empty when zeroed. */
#ifndef LP_COSTS_REPLAY_STREAMS_H
#define LP_COSTS_REPLAY_STREAMS_H
#include "costs/request.h"

/* What is needed of each static instruction, packed for the host's cache. */
typedef struct {
    uint64_t pc;
    uint64_t stores; /* Bit n: its nth access is a store. */
    uint8_t access_count;
    bool is_branch;
} lp_static_facts;

/* The flows from `begin` up to `end`. The flow before them is their branch. */
typedef struct {
    uint32_t begin, end;
} lp_wrong_path;

typedef struct {
    lp_requests fetches, accesses; /* Those of a wrong path are probes. */
    LP_ARRAY(lp_wrong_path) wrong_paths;
    /* The flow that each one belongs to, wrong paths included. */
    LP_ARRAY(uint32_t) branch_flows, access_flows, block_flows;
    LP_ARRAY(uint32_t) flow_numbers;   /* By flow: as lp_request's `flow`. */
    LP_ARRAY(lp_static_facts) statics; /* By id. */

    uint64_t load_count; /* On the batch's correct path. */

    /* The correct path so far. */
    uint32_t flow_count;
    uint64_t last_pc;
    bool last_fell_through;
} lp_streams;

void lp_streams_read(lp_streams *streams, const lp_batch *batch, const lp_code *code);
void lp_streams_free(lp_streams *streams);
#endif
