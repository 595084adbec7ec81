/* mfir/compiler/state.h: what the parts of the trace compiler share. A flow stays in a window while
 * its events come, and is written once it and all older flows have ended. */
#ifndef LP_MFIR_COMPILER_STATE_H
#define LP_MFIR_COMPILER_STATE_H
#include "base/map.h"
#include "base/text.h"
#include "mfir/compiler/compiler.h"
#include "mfir/flow_writer.h"
#include "mfir/schema/domain.h"
#include "mfir/timed/writer.h"
#include <pthread.h>

enum { LP_STATED_MARKS = LP_MARK_WRONG_PATH - 1 };
enum {
    LP_NEAR_PRODUCERS = 12,
    LP_MOST_PRODUCERS = 255,
    LP_MOST_ACCESSES = 16,
    LP_RECALLED_FLOWS = 1 << 14
};

typedef struct {
    uint64_t words[LP_FIRST_TEMPORARY / 64];
} lp_register_set;

typedef struct {
    int64_t address;
    uint8_t op_class, bytes;
} lp_described_access;

/* What events say of an instruction, when there is no code table to name it in. */
typedef struct {
    uint64_t pc, target;
    uint8_t length, branch, access_bytes, further_access_count;
    lp_register_set sources, dests;
} lp_described;

/* What hardly any flow has. */
typedef struct {
    int64_t producers[LP_MOST_PRODUCERS];
    lp_described_access accesses[LP_MOST_ACCESSES - 1];
} lp_rare_parts;

typedef struct {
    lp_timed_flow row;
    int section; /* Its [flow] in the domain; -1 when its first event was lost. */
    uint8_t producer_count;
    bool has_request, has_squash;
    lp_described described;
    /* Few flows need the rest, which is valid only as the fields above say. */
    int64_t more_producers[LP_NEAR_PRODUCERS - LP_ROW_PRODUCERS];
    lp_rare_parts *rare; /* NULL until it is needed. It is freed when the flow is written. */
    lp_timed_request request;
    lp_timed_squash squash;
} lp_open_flow;

/* The micro-ops of the latest instruction of the warm-up, to which more may come. */
enum { LP_WARMUP_FLOW = 0 }; /* Their id, which no other flow has. */
typedef struct {
    lp_open_flow micro_ops[LP_MAX_UOPS];
    size_t count;
} lp_warmup;

typedef struct lp_flows_builder lp_flows_builder;
typedef struct lp_resources lp_resources;

/* An event that only marks a moment of an instruction and fills fields of its row. These are most
 * of a trace, so each kind is boiled down to lists of parameters. */
typedef struct {
    uint64_t head; /* Of its records; UINT64_MAX for an event that is not so simple. */
    lp_moment moment;
    int section;
    bool starts, frees;
    uint8_t field_count, mask_count, producer_count;
    int instruction, address; /* Parameters, or -1. */
    uint8_t producers[MTRACE_MAX_PARAMETERS];
    struct lp_field_plan {
        uint8_t parameter, column;
        /* Of a field, what it must be below. Of a mask, the bits that it may set. */
        uint64_t limit;
    } fields[MTRACE_MAX_PARAMETERS], masks[MTRACE_MAX_PARAMETERS];
} lp_moment_plan;

/* How one kind of event is compiled. */
typedef struct {
    const lp_domain_event *declared;
    int64_t name;       /* Absent when the flow's row says it all. */
    int own_key;        /* The parameter that gave it its flow, or -1. */
    bool starts, frees; /* Its flow. */
    bool adds_access;   /* It gives a class with an address, and nothing else happens. */
    const lp_rule *shared_rule;
    size_t used_count; /* Parameters that have a meaning: */
    struct {
        uint8_t parameter, meaning;
        uint32_t word_count;
        int *numbers; /* From the simulator's numbers to ours; NULL when they are the same. */
    } used[MTRACE_MAX_PARAMETERS];
} lp_event_plan;

struct lp_compiler {
    pthread_mutex_t lock; /* Guards the writers. */
    lp_mfir_writer *file;
    lp_compiler_options options;
    lp_domain *domain;
    lp_event_plan *plans;
    lp_moment_plan *moment_plans;
    const lp_code *code;
    lp_flow_writer *flows;
    lp_flows_builder *builder; /* NULL when flows come from a source. */
    lp_timed_writer *timed;
    lp_resources *resources;
    lp_warmup *warmup; /* NULL without one. */
    lp_text machine;   /* As much of its file as has come. */

    lp_open_flow *window; /* A ring that holds the ids from `oldest` up to `next`. */
    size_t window_size;
    int64_t oldest, next;
    int64_t completions[LP_RECALLED_FLOWS]; /* Of flows that have been written. */

    bool states_holds, states_commits;
    bool instruction_continues; /* The last one to be built has more micro-ops. */
    int64_t first_cycle, end_cycle;
    int64_t opened_cycle; /* Of the newest flow. */
    int64_t lost_flows;   /* Opened only because a later one was. */
    lp_timed_stall stall;
    int64_t earlier_stall;
    int64_t dispatch_cycle, dispatched;
    int64_t redirector; /* The cause of the latest squash, */
    bool clears;        /* and whether that was other than a branch. */
    int64_t ras_pushes, ras_pops;
};

/* NULL unless the flow is in the window. */
static inline lp_open_flow *lp_open_flow_at(const lp_compiler *compiler, int64_t id)
{
    if (id < compiler->oldest || id >= compiler->next) return NULL;
    return &compiler->window[(size_t)id & (compiler->window_size - 1)];
}

/* The window must have room. */
static inline lp_open_flow *lp_open_next_flow(lp_compiler *compiler, int64_t cycle)
{
    lp_open_flow *flow = &compiler->window[(size_t)compiler->next & (compiler->window_size - 1)];
    lp_timed_flow_clear(&flow->row);
    flow->row.id = compiler->next++;
    flow->row.kind = LP_KIND_OTHER;
    flow->row.start = cycle;
    flow->section = -1;
    flow->producer_count = 0;
    flow->has_request = flow->has_squash = false;
    flow->rare = NULL;
    if (compiler->builder) flow->described = (lp_described){0};
    return flow;
}

static inline bool lp_window_is_full(const lp_compiler *compiler)
{
    return (size_t)(compiler->next - compiler->oldest) == compiler->window_size;
}

/* An instruction that ends without a commit was thrown away. */
static inline void lp_end_flow(const lp_compiler *compiler, lp_timed_flow *row, int64_t cycle)
{
    row->end = cycle;
    if (row->kind <= LP_KIND_MICRO_OP && !lp_present(row->at[LP_AT_COMMIT]) &&
        !lp_present(row->at[LP_AT_SQUASH]) && compiler->states_commits)
        row->at[LP_AT_SQUASH] = cycle;
}

/* events.c */
void lp_plan_events(lp_compiler *compiler);
void lp_free_event_plans(lp_compiler *compiler);
lp_status lp_compile_event(lp_compiler *compiler, const uint64_t *record, lp_error *err);

/* moments.c */
lp_moment_plan lp_plan_moment(const lp_compiler *compiler, const lp_event_plan *plan);
/* Compiles records for as long as they have a moment plan. Returns the words that it took. */
size_t lp_compile_moments(lp_compiler *compiler, const uint64_t *words, size_t count);
void lp_note_moment(lp_compiler *compiler, lp_moment moment, lp_timed_flow *row, int64_t cycle);

/* window.c */
lp_status lp_open_flows_through(lp_compiler *compiler, int64_t id, int64_t cycle, lp_error *err);
/* Writes the flows that are ready, and all before `forced` as they are. */
lp_status lp_write_ended_flows(lp_compiler *compiler, int64_t forced, lp_error *err);
void lp_add_producer(lp_open_flow *flow, int64_t producer);
int64_t *lp_producer_at(lp_open_flow *flow, size_t index);
int64_t lp_completion_of(const lp_compiler *compiler,
                         int64_t flow); /* Absent if it is not known. */
lp_rare_parts *lp_rare_parts_of(lp_open_flow *flow);
lp_timed_request *lp_request_of(lp_open_flow *flow, int64_t cycle); /* Starts one if need be. */

/* warmup.c */
/* `flow` has only what the event said of it. */
lp_status lp_add_warmup(lp_compiler *compiler, const lp_open_flow *flow, int64_t cycle,
                        lp_error *err);
lp_status lp_end_warmup(lp_compiler *compiler, lp_error *err); /* Repeats do nothing. */

/* resources.c */
typedef struct {
    int64_t flow, cycle;
    int64_t resource, entry, resource_id;
    int64_t since, until;
} lp_resource_use;

lp_resources *lp_resources_new(const lp_domain *domain);
void lp_resources_free(lp_resources *resources); /* Accepts NULL. */
/* Returns the flow that the event belongs to: for a release with none of its own, the tenant. */
int64_t lp_use_resource(lp_compiler *compiler, lp_rule_action action, const lp_resource_use *use);
void lp_write_open_tenancies(lp_compiler *compiler);
void lp_await_request(lp_compiler *compiler, const lp_timed_edge *merge);
void lp_note_eviction(lp_compiler *compiler, uint64_t line, int64_t flow, int64_t cycle);
void lp_note_miss(lp_compiler *compiler, uint64_t line, int64_t flow, int64_t cycle);

/* flows_builder.c: the flows layer and its code table, from what the events say. */
lp_flows_builder *lp_flows_builder_new(lp_compiler *compiler); /* Sets its `code` and `flows`. */
void lp_flows_builder_free(lp_flows_builder *builder);         /* Accepts NULL. */
void lp_flows_builder_describe(lp_flows_builder *builder, uint64_t pc, const char *text);
lp_reg lp_flows_builder_register(lp_flows_builder *builder, uint64_t number);
void lp_flows_builder_warn(lp_flows_builder *builder, const char *warning);
/* Takes one instruction's micro-ops, or the next of them. Gives each its `instruction`, and
 * producers by registers. */
lp_status lp_flows_builder_add(lp_flows_builder *builder, lp_open_flow *const *micro_ops,
                               size_t count, bool more_follow, lp_error *err);
lp_status lp_flows_builder_finish(lp_flows_builder *builder, lp_error *err);
#endif
