/* scenarios/scenario.h: one what-if question: a machine, and edits to its graph. */
#ifndef LP_SCENARIOS_SCENARIO_H
#define LP_SCENARIOS_SCENARIO_H
#include "base/alloc.h"
#include "mfir/schema/code.h"
#include "mfir/schema/edge_kind.h"
#include "scenarios/machine.h"

enum { LP_MAX_LANES = 4096 };

/*    enumerator, name, meaning */
#define LP_EDITS(X) \
    X(IDEAL_FETCH, ideal_fetch, "L1I and ITLB always hit") \
    X(IDEAL_BRANCH, ideal_branch, "direction and target are always right") \
    X(IDEAL_MEMORY, ideal_memory, "a data access costs l1d.latency") \
    X(RAS_FIX, ras_fix, "wrong paths leave the return stack as they found it") \
    X(WP_THROTTLE, wp_throttle, \
      "dispatch or fetch stops wp_throttle.limit slots past a gated branch") \
    X(NO_WRONG_PATH, no_wrong_path, "nothing is fetched until a mispredicted branch resolves") \
    X(VALUE_PREDICT, value_predict, "consumers of a predicted load do not wait for it") \
    X(FASTER, faster, "execution and memory latencies shrink by faster.by") \
    X(FUSE, fuse, "a `from` and the `where` after it become one micro-op") \
    X(REPLACE, replace, "each call or loop becomes one operation") \
    X(PREFETCH, prefetch, "loads are prefetched prefetch.distance executions ahead")

#define LP_AS_EDIT(enumerator, ...) LP_EDIT_##enumerator,
typedef enum { LP_EDITS(LP_AS_EDIT) LP_EDIT_COUNT } lp_edit;

typedef struct lp_where lp_where;

typedef struct {
    char *key, *value;
} lp_setting;

/* A zeroed scenario with a name and a machine is that machine unedited. */
typedef struct {
    char *name;
    lp_machine machine;
    uint32_t edits;  /* Bit n: lp_edit n. */
    lp_where *where; /* Limits the edits and the scaled edges. NULL for everywhere. */
    lp_where *from;  /* Limits the scaled edges by their source. */
    /* Bit n: edge kind n has its weight multiplied by edge_scale[n]. 0 removes the edge. */
    uint64_t scaled_edges, delayed_edges; /* The second: it then gains added_cycles[n]. */
    double edge_scale[LP_EDGE_KIND_COUNT];
    uint32_t added_cycles[LP_EDGE_KIND_COUNT];
    lp_setting *settings; /* What it sets, as --set would take it. */
    size_t setting_count;
} lp_scenario;

static inline bool lp_scenario_has(const lp_scenario *scenario, lp_edit edit)
{
    return scenario->edits >> edit & 1;
}

static inline double lp_scenario_scale(const lp_scenario *scenario, lp_edge_kind kind)
{
    return scenario->scaled_edges >> kind & 1 ? scenario->edge_scale[kind] : 1;
}

static inline bool lp_scenario_has_edits(const lp_scenario *scenario)
{
    return scenario->edits || scenario->scaled_edges || scenario->delayed_edges;
}

/* Whether it runs on flows of its own, which engine/rewrite/ makes from the program's. */
bool lp_scenario_rewrites(const lp_scenario *scenario);

const char *lp_edit_name(lp_edit edit);

/* Makes `parent` with further keys: those of a machine, and those of
 * edits.h. A number such as `2x` is that many times the parent's. The result's settings are
 * these keys alone. On success the caller releases *out. */
lp_status lp_scenario_derive(const lp_scenario *parent, const char *name,
                             const lp_assignment *assignments, size_t count, lp_scenario *out,
                             lp_error *err);
typedef LP_ARRAY(lp_assignment) lp_assignments;
/* Appends the scenario's settings, whose text stays the scenario's. */
void lp_add_settings(lp_assignments *assignments, const lp_scenario *scenario);
/* The value that it sets for a lower-case key, or NULL. */
const char *lp_scenario_setting(const lp_scenario *scenario, const char *key);
lp_scenario lp_scenario_copy(const lp_scenario *scenario);
/* For a derived or copied scenario. Leaves it zeroed. */
void lp_scenario_release(lp_scenario *scenario);

/* The one `where` matcher. NULL matches everything. It is slow, so remember its answer for each
 * static instruction. Any thread may call it. */
bool lp_where_matches(const lp_where *where, const lp_code *code, uint32_t id);
/* The text it was parsed from. Two with equal text match the same instructions. */
const char *lp_where_text(const lp_where *where);
#endif
