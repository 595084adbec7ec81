/* mfir/schema/timed.h: the rows of the timed layer, in words that fit any simulator.
 * Every field is 64 bits wide, and LP_NULL_VALUE when it is absent. Flows are numbered from 1, in
 * the order in which they began. */
#ifndef LP_MFIR_SCHEMA_TIMED_H
#define LP_MFIR_SCHEMA_TIMED_H
#include "mfir/schema/blame.h"
#include <stdbool.h>
#include <stdint.h>

#define LP_ABSENT INT64_MIN /* The same as LP_NULL_VALUE of mfir/table.h. */

static inline bool lp_present(int64_t value)
{
    return value != LP_ABSENT;
}

/* Files store all of these by number, so a new one goes at the end. Each list of words ends with
 * NULL, and is in the order of its enum. */

/* The times in a flow's own row. A flow that is squashed has no commit, and ends at its squash. */
typedef enum {
    LP_AT_PREDICT,
    LP_AT_LINE, /* Its cache line came, after a miss. */
    LP_AT_FETCH,
    LP_AT_DECODE,
    LP_AT_RENAME,
    LP_AT_DISPATCH,
    LP_AT_ISSUE,
    LP_AT_TRANSLATED, /* Its data TLB miss ended. */
    LP_AT_COMPLETE,
    LP_AT_COMMIT,
    LP_AT_SQUASH,
    LP_AT_COUNT
} lp_moment;
extern const char *const lp_moment_words[];

typedef enum {
    LP_KIND_INSTRUCTION, /* With its first micro-op. */
    LP_KIND_MICRO_OP,    /* A further one; a child of its instruction. */
    LP_KIND_REQUEST,     /* For a line of memory. */
    LP_KIND_OTHER,
    LP_KIND_COUNT
} lp_flow_kind;
extern const char *const lp_flow_kind_words[];

/* The low bits are mtrace_marks. */
enum lp_marks {
    LP_MARK_MICRO_OP = 1 << 0,
    LP_MARK_FUSED = 1 << 1,
    LP_MARK_TAKEN = 1 << 2,
    LP_MARK_MISPREDICTED = 1 << 3,
    LP_MARK_BTB_MISS = 1 << 4,
    LP_MARK_WRONG_PATH = 1 << 5,   /* Squashed, or the child of a flow that was. */
    LP_MARK_RETURN_STACK = 1 << 6, /* Mispredicted through LP_SQUASH_RETURN_STACK. */
    LP_MARK_CLEARED = 1 << 7       /* Squashed, but not by a branch. */
};

typedef enum {
    LP_SQUASH_BRANCH,
    LP_SQUASH_RETURN_STACK, /* A return that only a wrong path's damage made go wrong. */
    LP_SQUASH_MEMORY_ORDER,
    LP_SQUASH_VALUE,
    LP_SQUASH_OTHER,
    LP_SQUASH_REASON_COUNT
} lp_squash_reason;
extern const char *const lp_squash_reason_words[];

typedef enum {
    LP_SERVED_L1,
    LP_SERVED_L2,
    LP_SERVED_LLC,
    LP_SERVED_DRAM,
    LP_SERVED_STORE,
    LP_SERVED_COUNT
} lp_served;
extern const char *const lp_served_words[];

typedef enum {
    LP_FOR_LOAD,
    LP_FOR_STORE,
    LP_FOR_FETCH,
    LP_FOR_PREFETCH,
    LP_FOR_WRITE_BACK,
    LP_FOR_COUNT
} lp_purpose;
extern const char *const lp_purpose_words[];

typedef enum {
    LP_LINK_FLOW,        /* From one event of a flow to its next. */
    LP_LINK_SPAWN,       /* From a parent to its child. */
    LP_LINK_ACQUIRE,     /* From a flow's start to its taking an entry. */
    LP_LINK_RELEASE,     /* From its taking the entry to its giving it up. */
    LP_LINK_WAIT,        /* From an entry's release to the flow that was waiting for one. */
    LP_LINK_DEPENDENCE,  /* From a producer to its consumer. */
    LP_LINK_MERGE,       /* From a request to a flow that joined it. */
    LP_LINK_ROB_HEAD,    /* From the flow that blocked commit to one that was done and waited. */
    LP_LINK_SQUASH,      /* From the cause to each victim. */
    LP_LINK_EVICTION,    /* From the request that displaced a line to the later miss of it. */
    LP_LINK_ATTRIBUTION, /* From a static instruction to its flow. It has no source flow. */
    LP_LINK_COUNT
} lp_link_kind;
extern const char *const lp_link_words[];

enum { LP_ROW_PRODUCERS = 3, LP_MAX_QUEUES = 4, LP_EVENT_VALUES = 4 };

typedef struct {
    int64_t id;
    int64_t kind;  /* lp_flow_kind */
    int64_t marks; /* lp_marks */
    int64_t parent;
    int64_t instruction; /* Its id in the code table. A child has its parent's. */
    int64_t op_class;    /* lp_op_class */
    int64_t start;       /* Its fetch, or the first event of a flow that has none. */
    int64_t at[LP_AT_COUNT];
    int64_t end;                         /* Absent when the recording ended first. */
    int64_t producers[LP_ROW_PRODUCERS]; /* The last to complete is among them. More are edges. */
    int64_t stall; /* lp_stall: why dispatch was idle just before it, if it was. */
    int64_t holds; /* Bit n: it took an entry of the nth queue. */
    int64_t port;
    int64_t address;
    int64_t served;    /* lp_served */
    int64_t request;   /* The request that it waited for: its own child, or one that it joined. */
    int64_t cause;     /* The flow that squashed it. */
    int64_t head;      /* The flow that last held up commit while this one was done. */
    int64_t iteration; /* Of its innermost loop, from 0 at each entry. */
} lp_timed_flow;

typedef struct {
    int64_t flow; /* Absent for an event of the whole machine. */
    int64_t cycle;
    int64_t name;                    /* Numbers the recording's event names. */
    int64_t values[LP_EVENT_VALUES]; /* Its first parameters, leaving out its own flow. */
} lp_timed_event;

typedef struct {
    int64_t target, source; /* Flows. */
    int64_t kind;           /* lp_link_kind */
    int64_t target_cycle, source_cycle;
    int64_t resource; /* Numbers the recording's resources. */
} lp_timed_edge;

typedef struct {
    int64_t flow;
    int64_t resource, entry;
    int64_t resource_id; /* The same for all who share this use of the entry. */
    int64_t joined;      /* 1 when it shares another flow's entry, and so takes no capacity. */
    int64_t acquired, released;
    int64_t since; /* When it began to wait, if it had to. */
} lp_timed_tenancy;

typedef struct {
    int64_t flow; /* The cause. */
    int64_t cycle;
    int64_t reason; /* lp_squash_reason */
    int64_t instruction;
    int64_t wrong_path;           /* 1 when the cause was itself squashed later. */
    int64_t squashed;             /* Micro-ops. */
    int64_t ras_pushes, ras_pops; /* By its wrong path. */
} lp_timed_squash;

/* The way of a request through memory. */
typedef struct {
    int64_t flow;
    int64_t purpose; /* lp_purpose */
    int64_t served;  /* lp_served */
    int64_t start, end;
    int64_t wait_start, wait_end; /* Its longest wait for an MSHR, */
    int64_t blocker;              /* and the request that then freed one. */
    int64_t joined;               /* The request whose line it met on the way. */
    int64_t dram_queue, dram_service, dram_return;
    int64_t evictor; /* The request that had displaced its line. */
} lp_timed_request;

/* From this cycle on, empty dispatch slots have this reason. */
typedef struct {
    int64_t cycle;
    int64_t reason; /* lp_stall */
} lp_timed_stall;

typedef enum { LP_RESOURCE_PLAIN, LP_RESOURCE_MSHR, LP_RESOURCE_DIVIDER } lp_resource_role;
typedef enum { LP_UNTIL_RELEASED, LP_UNTIL_ISSUE, LP_UNTIL_COMMIT, LP_UNTIL_END } lp_held_until;

typedef struct {
    const char *name;
    int64_t capacity;
    lp_resource_role role;
    lp_held_until until; /* A queue is a resource that is held from dispatch until a set moment. */
} lp_timed_resource;

/* Sets every field absent, but for `marks` and `holds`, which are 0. */
static inline void lp_timed_flow_clear(lp_timed_flow *flow)
{
    int64_t *fields = (int64_t *)flow;
#pragma GCC unroll 32
    for (unsigned i = 0; i < sizeof *flow / sizeof *fields; i++) fields[i] = LP_ABSENT;
    flow->marks = flow->holds = 0;
}

/* The index of `word` in a list above, ignoring case, or -1. */
int lp_word_number(const char *const *words, const char *word);
/* NULL when the list has no such number. */
const char *lp_word_at(const char *const *words, int64_t number);
#endif
