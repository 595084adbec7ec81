/* tracer/host/profile.h: sampled call stacks, merged into a tree, with a timeline.
 * Its size follows the number of distinct stacks, and not the length of the run: when the timeline
 * is full, neighbouring slices merge. */
#ifndef LP_TRACER_HOST_PROFILE_H
#define LP_TRACER_HOST_PROFILE_H
#include "base/names.h"
#include <stdio.h>

enum { LP_PROFILE_ROOT = 0, LP_PROFILE_SLICES = 128, LP_MAX_STACK_DEPTH = 512 };

typedef struct {
    uint32_t parent; /* Always a lower index, except at the root. */
    uint32_t name;
    uint64_t self; /* Samples whose stack ends here. */
} lp_call_node;

typedef struct {
    const char *what;     /* The watched pattern, or LP_BUSY_WAITING. */
    const char *function; /* Where the last such sample was. */
    double at_seconds, share;
    int pid;
} lp_alarm;

typedef struct {
    uint64_t rate; /* Samples for each second of CPU time. */
    double seconds;
    uint64_t lost;       /* Samples that the kernel dropped. */
    uint64_t incomplete; /* Samples whose outermost callers are missing. */
    uint64_t busy_waiting;
    bool exited, interrupted;
    int exit_status; /* 128 + N after signal N. */
    bool stopped;    /* A signal of ours ended the command, which we had started. */
    bool ran_on;     /* The time was up first, and the command then ran to its exit. */
} lp_profile_facts;

typedef struct {
    char *command;
    lp_profile_facts facts;
    lp_names names;
    LP_ARRAY(lp_call_node) nodes;
    lp_map children; /* Parent and name to node. */
    double slice_seconds;
    lp_map slices[LP_PROFILE_SLICES]; /* Node to samples. */
    LP_ARRAY(lp_alarm) alarms;        /* Their strings are in `alarm_texts`. */
    lp_names alarm_texts;
} lp_profile;

lp_profile *lp_profile_new(const char *command);
void lp_profile_free(lp_profile *profile); /* Accepts NULL. */

/* The node for `name` as called from `parent`, which is added when new. */
uint32_t lp_profile_child(lp_profile *profile, uint32_t parent, const char *name);
void lp_profile_add_sample(lp_profile *profile, uint32_t node, double at_seconds);
void lp_profile_add_alarm(lp_profile *profile, lp_alarm alarm);

static inline const char *lp_profile_name(const lp_profile *profile, uint32_t node)
{
    return profile->names.texts.items[profile->nodes.items[node].name];
}

/* Fills `names` with the stack of a node, outermost first, and returns its depth. */
size_t lp_profile_stack(const lp_profile *profile, uint32_t node,
                        const char *names[LP_MAX_STACK_DEPTH]);
/* By node: its samples with those of its callees. The caller frees the array. */
uint64_t *lp_profile_totals(const lp_profile *profile);
uint64_t lp_profile_samples(const lp_profile *profile);
#endif
