/* engine/why/chain.h: the causal chain of one stall in a timed recording: a walk back in time that
 * keeps, at each event, only what arrived last (docs/why.md). */
#ifndef LP_ENGINE_WHY_CHAIN_H
#define LP_ENGINE_WHY_CHAIN_H
#include "mfir/timed/reader.h"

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

#define LP_AS_STALL_SYMPTOM(enumerator, ...) LP_SEEN_##enumerator,
typedef enum { LP_SYMPTOMS(LP_AS_STALL_SYMPTOM) LP_SEEN_COUNT } lp_seen;
extern const lp_term lp_seen_terms[LP_SEEN_COUNT];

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
