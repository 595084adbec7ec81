/* engine/correlate/divergence.h: the first instruction at which two traces of one workload part. */
#ifndef LP_ENGINE_CORRELATE_DIVERGENCE_H
#define LP_ENGINE_CORRELATE_DIVERGENCE_H
#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>

/*    enumerator, name */
#define LP_DIVERGENCE_KINDS(X) \
    X(PC, pc)           /* They execute different instructions. */ \
    X(LENGTH, length)   /* One ends. */ \
    X(ADDRESS, address) /* The same instruction touches other data. */ \
    X(TIME, time)       /* It commits in another cycle, counted from each trace's first commit. */

#define LP_AS_DIVERGENCE_KIND(enumerator, name) LP_DIVERGES_IN_##enumerator,
typedef enum {
    LP_DIVERGENCE_KINDS(LP_AS_DIVERGENCE_KIND) LP_DIVERGENCE_KIND_COUNT
} lp_divergence_kind;

const char *lp_divergence_kind_name(lp_divergence_kind kind);

typedef struct {
    bool found;
    uint64_t instruction;     /* How many committed before it. */
    uint64_t ours, reference; /* The PCs, lengths, addresses or cycles. */
    uint64_t pc;              /* Of our instruction, or for a length, of the one that is left. */
    char *text, *function;    /* Either may be NULL. */
} lp_divergence;

typedef struct {
    uint64_t common; /* The instructions with which both start. */
    bool timed;      /* Both have times. */
    lp_divergence first[LP_DIVERGENCE_KIND_COUNT];
} lp_divergences;

/* Times agree when they are at most `slack_cycles` apart. Release *out after a failure too. */
lp_status lp_find_divergences(const char *our_path, const char *reference_path,
                              uint64_t slack_cycles, lp_divergences *out, lp_error *err);
void lp_divergences_release(lp_divergences *divergences);
#endif
