/* engine/why/chain.h: the causal chain of one stall in a timed recording: a walk back in time that
 * keeps, at each event, only what arrived last (docs/why.md). */
#ifndef LP_ENGINE_WHY_CHAIN_H
#define LP_ENGINE_WHY_CHAIN_H
#include "mfir/timed/reader.h"

/*    enumerator, name, what its cycles go to */
#define LP_TOPICS_OF_TIME(X) \
    X(WIDTH, width, "pipeline width") \
    X(FRONT_END, front_end, "fetch and decode") \
    X(ICACHE, icache, "instruction-cache misses") \
    X(BTB, btb, "BTB misses") \
    X(BRANCH, branch, "mispredictions") \
    X(RETURN_STACK, return_stack, "return-stack damage") \
    X(RECOVERY, recovery, "undoing wrong paths") \
    X(REPLAY, replay, "replays") \
    X(PORT, port, "waits for a port") \
    X(EXECUTE, execute, "execution") \
    X(DIVIDE, divide, "divides") \
    X(MEMORY, memory, "data-cache misses") \
    X(OTHER, other, "other waits")

/*    enumerator, name, its topic, what the flow is doing */
#define LP_CAUSES(X) \
    X(DISPATCH, dispatch, WIDTH, "takes its turn to dispatch") \
    X(COMMIT, commit, WIDTH, "takes its turn to commit") \
    X(FETCH, fetch, FRONT_END, "takes its turn to be fetched") \
    X(DECODE, decode, FRONT_END, "goes through decode") \
    X(ICACHE, icache, ICACHE, "waits for its instruction line") \
    X(BTB, btb, BTB, "missed the BTB, so decode redirects fetch") \
    X(MISPREDICT, mispredict, BRANCH, "was mispredicted, and the front end refills") \
    X(RETURN_STACK, return_stack, RETURN_STACK, "met a damaged stack, and the front end refills") \
    X(RECOVERY, recovery, RECOVERY, "has its wrong path undone") \
    X(REPLAY, replay, REPLAY, "is fetched again after a squash") \
    X(QUEUE, queue, OTHER, "waits to enter the back end") \
    X(SCHEDULE, schedule, EXECUTE, "goes from dispatch to issue") \
    X(PORT, port, PORT, "is ready, and waits for a port") \
    X(IN_ORDER, in_order, WIDTH, "waits for older instructions to issue") \
    X(DIVIDER, divider, DIVIDE, "is ready, and waits for a divider") \
    X(DIVIDE, divide, DIVIDE, "divides") \
    X(EXECUTE, execute, EXECUTE, "executes") \
    X(LOAD, load, EXECUTE, "reads L1") \
    X(FORWARD, forward, EXECUTE, "takes its data from a store") \
    X(SLOW_FORWARD, slow_forward, EXECUTE, "waits for a store that cannot forward to it") \
    X(STORE, store, OTHER, "waits to leave the store queue") \
    X(TLB, tlb, MEMORY, "waits for its address to be translated") \
    X(MSHR, mshr, MEMORY, "waits for an MSHR") \
    X(MISS, miss, MEMORY, "waits for its line") \
    X(L2, l2, MEMORY, "waits for its line from L2") \
    X(LLC, llc, MEMORY, "waits for its line from the last-level cache") \
    X(DRAM, dram, MEMORY, "waits for its line from DRAM") \
    X(LOOKUP, lookup, MEMORY, "misses in each cache") \
    X(DRAM_QUEUE, dram_queue, MEMORY, "waits in the DRAM queue") \
    X(DRAM_SERVICE, dram_service, MEMORY, "is served by its DRAM bank") \
    X(DRAM_RETURN, dram_return, MEMORY, "has its line on the way back from DRAM") \
    X(UNKNOWN, unknown, OTHER, "waits for something that the recording does not show")

/*    enumerator, name, what it is */
#define LP_SYMPTOMS(X) \
    X(FETCH_STARVATION, fetch_starvation, "dispatch has nothing from the front end") \
    X(ROB_FULL, rob_full, "dispatch finds the ROB full") \
    X(IQ_FULL, iq_full, "dispatch finds the issue queue full") \
    X(DISPATCH_STALL, dispatch_stall, "the back end holds up dispatch") \
    X(OPERAND_WAIT, operand_wait, "it waits in the issue queue") \
    X(DATA_CACHE_STALL, data_cache_stall, "it waits for memory") \
    X(EXECUTION, execution, "it executes") \
    X(ROB_DRAIN, rob_drain, "it is done, and cannot commit") \
    X(COMMIT_STALL, commit_stall, "it is the oldest, and nothing commits")

#define LP_AS_TIME(enumerator, ...) LP_TIME_##enumerator,
#define LP_AS_CAUSE(enumerator, ...) LP_CAUSE_##enumerator,
#define LP_AS_STALL_SYMPTOM(enumerator, ...) LP_SEEN_##enumerator,
typedef enum { LP_TOPICS_OF_TIME(LP_AS_TIME) LP_TIME_COUNT } lp_time_topic;
typedef enum { LP_CAUSES(LP_AS_CAUSE) LP_CAUSE_COUNT } lp_cause;
typedef enum { LP_SYMPTOMS(LP_AS_STALL_SYMPTOM) LP_SEEN_COUNT } lp_seen;

typedef struct {
    const char *name, *words;
} lp_term;
extern const lp_term lp_time_terms[LP_TIME_COUNT], lp_cause_terms[LP_CAUSE_COUNT],
    lp_seen_terms[LP_SEEN_COUNT];
lp_time_topic lp_topic_of(lp_cause cause);

typedef struct {
    int64_t begin, end; /* Cycles; the end is not included. */
    lp_cause cause;
    int64_t flow;        /* Whose time it is. */
    int64_t instruction; /* That flow's, in the code table; may be absent. */
    int64_t blocker;     /* After a wait for an MSHR, the request that had held it; or absent. */
} lp_segment;

typedef struct {
    lp_seen symptom;
    int64_t flow, instruction; /* Where it is seen. */
    int64_t begin, end;
    /* For a ROB drain: the older flow that held up commit for longest, and for how many of these
     * cycles. The walk goes on from there. Absent otherwise. */
    int64_t head, head_instruction, head_cycles;
    /* The latest first. Each ends where the one before it begins, so they sum to the stall. */
    LP_ARRAY(lp_segment) segments;
} lp_chain;

/* Which stall to explain. Set the numbers that do not matter to LP_ABSENT. */
typedef struct {
    int64_t flow;  /* Its longest phase. */
    int64_t cycle; /* Why nothing commits then. */
    int64_t pc;    /* The worst stall of any instance. */
    int symptom; /* An lp_seen, or -1. Alone: its worst instance. With a flow or PC: that phase. */
} lp_chain_seed;

/* On success the caller releases *out. */
lp_status lp_chain_trace(lp_timed *timed, lp_chain_seed seed, lp_chain *out, lp_error *err);
void lp_chain_release(lp_chain *chain);

/* Where a static instruction is: its innermost source line, and the function of that line. The
 * strings are NULL when unknown, and last as long as the code. */
typedef struct {
    uint64_t pc;
    const char *text, *function, *file;
    uint32_t line;
} lp_spot;
lp_spot lp_spot_of(const lp_code *code, int64_t instruction); /* Zeroed when that is absent. */
/* "chase (chase.c:23)", or as much as is known. The caller frees it. */
char *lp_spot_text(const lp_spot *spot);
#endif
