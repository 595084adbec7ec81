/* sim/core/trace_state.h: what the parts of a recorded run's instrumentation share. */
#ifndef LP_SIM_CORE_TRACE_STATE_H
#define LP_SIM_CORE_TRACE_STATE_H
#include "sim/core/trace.h"
#include "sim/guest/scout.h"

#define EVENT(event, ...) MTRACE_TO(trace->tracer, event, __VA_ARGS__)

/* A request whose line has not come. */
typedef struct {
    uint64_t key, line, arrival;
    lp_level from;
    uint32_t entries[LP_CACHE_COUNT]; /* Of the MSHRs that it has claimed. */
    uint8_t missed, claimed;          /* Bit n: lp_cache_id n. */
} lp_open_request;

typedef struct {
    uint64_t key; /* Of its request; 0 once its release has been reported. */
    uint64_t granted, arrival;
} lp_mshr_tenant;

/* The memory system settles a request's whole way as it is made. Its release is reported only when
 * it is due, so that others can join it until then. */
typedef struct {
    LP_ARRAY(lp_open_request) open; /* A heap, the first to arrive on top. */
    lp_map by_line[LP_CACHE_COUNT]; /* To the key, the level and the entry, packed. */
    lp_mshr_tenant *tenants[LP_CACHE_COUNT];
    lp_evictions evictions;
    uint64_t last_key;
} lp_traced_memory;

/* The flows layer. Flows wait here from their supply to their commit, to be given their times. */
typedef struct {
    lp_batch waiting, spare;
    LP_ARRAY(lp_cursor) places; /* In `waiting`, of each correct-path flow from `first` on. */
    uint64_t first;
    /* The flows at which a warm-up begins or ends. `waiting` says which holds before the first. */
    LP_ARRAY(uint64_t) turns;
    lp_scout *scout;
} lp_flow_log;

struct lp_trace {
    mtrace *tracer;
    const lp_recorder *recorder;
    uint32_t known_code;
    uint64_t committed_flows; /* Warm-up included. */
    uint64_t *divider_waits;  /* By micro-op: since when, or MTRACE_NONE. */
    lp_traced_memory memory;
    lp_flow_log flows;
};

/* trace_memory.c */
void lp_traced_memory_init(lp_core *core);
void lp_traced_memory_free(lp_traced_memory *memory);
/* The transfers that the last access set off. `parent` is a micro-op's key, or MTRACE_NONE. */
void lp_trace_transfers(lp_core *core, uint64_t parent, lp_cache_id first_cache);
/* For a micro-op that waits for a line on its way to L1D. Returns where that line comes from. */
lp_level lp_trace_join(lp_core *core, uint64_t uop, uint64_t address);
void lp_trace_arrivals(lp_trace *trace, uint64_t until_cycle);

/* flow_log.c */
void lp_flow_log_free(lp_flow_log *log);
void lp_log_stretch(lp_flow_log *log, const lp_stretch *stretch, const lp_code *code);
/* After the misprediction of the last flow logged, and before the core takes the wrong path. */
void lp_log_wrong_path(lp_core *core, uint64_t predicted_pc);
void lp_log_fetch_cycles(lp_flow_log *log, const lp_flow *flow, uint64_t cycles);
void lp_log_access_cycles(lp_flow_log *log, const lp_dynamic_uop *load, uint64_t cycles);
/* The waiting flows, wrong paths included, that come before the correct-path flow `number`. */
size_t lp_log_count_before(const lp_flow_log *log, uint64_t number);
/* Takes those out, up to the first turn. The batch lasts until the next call. */
const lp_batch *lp_log_take_before(lp_flow_log *log, uint64_t number);
#endif
