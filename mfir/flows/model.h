/* mfir/flows/model.h: the predictions that the flow encoder and decoder both make, so that only
 * their failures are stored. It starts afresh with each chunk. Any change here is a new version of
 * the format (docs/formats.md). */
#ifndef LP_MFIR_FLOWS_MODEL_H
#define LP_MFIR_FLOWS_MODEL_H
#include "base/hash.h"
#include "mfir/container/bytes.h"
#include "mfir/schema/batch.h"

enum { LP_MAX_WRONG_PATH_FLOWS = 4096 };
enum { LP_ALL_COLUMNS = LP_COLUMN_VALUES | LP_COLUMN_ACCESS_CYCLES | LP_COLUMN_FETCH_CYCLES };

/* The sections of a chunk of flows. Wrong paths have a second set, since they follow other
 * patterns. */
typedef enum {
    LP_FLOWS_SURPRISES,     /* Flows whose id or flags were not the expected ones. */
    LP_FLOWS_OUTCOMES,      /* A byte for each branch. */
    LP_FLOWS_TARGETS,       /* Unexpected targets, and the lengths of wrong paths. */
    LP_FLOWS_ADDRESS_CODES, /* A byte for each access. */
    LP_FLOWS_RESIDUALS,     /* The addresses that no rule gave. */
    LP_FLOWS_VALUES,
    LP_FLOWS_ACCESS_CYCLES,
    LP_FLOWS_FETCH_CYCLES,
    LP_FLOWS_SECTION_COUNT
} lp_flows_section;

/* Where the flows have call stacks, those come after both sets (stack_column.h). The times of a
 * foreign trace come next: for each flow, a varint of the cycles by which its `elapsed_cycles`
 * exceed those before it in the chunk. */
enum { LP_FLOWS_STACKS = 2 * LP_FLOWS_SECTION_COUNT, LP_FLOWS_TIMES };
#define LP_MAX_TIME_STEP (UINT64_C(1) << 38) /* So that no chunk's sum overflows. */

/* An outcome byte is the flow's own flags, its LP_FLOW_DETAILS, and these. */
enum {
    LP_OWN_FLAGS = LP_FLOW_TAKEN | LP_FLOW_MISPREDICTED,
    LP_OWN_FLAG_BITS = 3,
    LP_OUTCOME_NEW_TARGET = 1 << 3,
    LP_OUTCOME_WRONG_PATH_FOLLOWS = 1 << 4
};

/* The rules that may give an address. */
typedef enum {
    LP_RULE_STRIDE,        /* This access's last address plus its last step. */
    LP_RULE_REPEAT,        /* Its last address. */
    LP_RULE_NEAR_PREVIOUS, /* As far from the access before it as it was last time. */
    LP_RULE_NEAR_EARLIER,  /* The same, from the access before that. */
    LP_RULE_NEAR_STACK,    /* The same, from the access of the latest call or return. */
    LP_RULE_COUNT
} lp_address_rule;

/* An address code is 0 for the rule that held last time, 1 + the number of another rule, or one
 * of these plus the size in bytes, less one, of a residual. */
enum { LP_CODE_FROM_LAST = 8, LP_CODE_FROM_PREVIOUS = 16, LP_ADDRESS_CODE_COUNT = 24 };

/* What is remembered of one load or store micro-op. */
typedef struct {
    uint64_t offsets[LP_RULE_COUNT]; /* From each rule's base. */
    uint64_t last, value;
    uint32_t rule;
    uint32_t episode; /* In the wrong-path copy: the wrong path that it was made for. */
} lp_access_history;

/* What is remembered of one static instruction. */
typedef struct {
    uint64_t targets[2];  /* Not taken, taken. */
    uint32_t successor;   /* Of an instruction that is not a branch. */
    uint32_t diverted[2]; /* The first flow of the wrong path after a branch: not taken, taken. */
    uint32_t first_access;
    uint32_t chunk; /* In which all this was learned. */
    uint8_t access_count, branch;
    bool continuation;
} lp_site;

enum { LP_MODEL_RETURNS = 64, LP_MODEL_TARGET_BITS = 16 };

/* A wrong path works on a copy of this. */
typedef struct {
    uint32_t expected_id;
    uint32_t *link; /* Where `expected_id` came from, and where a surprise corrects it. */
    uint64_t previous, earlier, stack;
    uint32_t return_depth;
    uint32_t episode; /* 0 on the correct path. */
} lp_model_path;

/* Empty when zeroed. */
typedef struct {
    lp_model_path path;
    uint32_t episode_count;
    uint32_t first_id;
    uint32_t chunk; /* Counts them. A site starts afresh only once a chunk uses it. */
    const lp_code *code;
    LP_ARRAY(lp_site) sites;
    LP_ARRAY(lp_access_history) accesses;
    lp_access_history *wrong_accesses;
    uint64_t returns[LP_MODEL_RETURNS];
    uint32_t ids_by_target[1 << LP_MODEL_TARGET_BITS];
} lp_flow_model;

void lp_flow_model_reset(lp_flow_model *model);
/* Takes in the ids below `count`. */
void lp_flow_model_extend(lp_flow_model *model, const lp_code *code, uint32_t count);
void lp_flow_model_free(lp_flow_model *model);

void lp_flow_model_renew(lp_flow_model *model, uint32_t id);

static inline lp_site *lp_model_site(lp_flow_model *model, uint32_t id)
{
    if (model->sites.items[id].chunk != model->chunk) lp_flow_model_renew(model, id);
    return &model->sites.items[id];
}

static inline void lp_path_follow(lp_model_path *path, uint32_t *link)
{
    path->link = link;
    path->expected_id = *link;
}

static inline lp_model_path lp_path_divert(lp_flow_model *model, lp_model_path path,
                                           lp_site *branch, bool taken)
{
    path.episode = ++model->episode_count;
    lp_path_follow(&path, &branch->diverted[taken]);
    return path;
}

static inline uint64_t lp_expected_target(const lp_flow_model *model, const lp_model_path *path,
                                          const lp_site *site, bool taken)
{
    return site->branch == LP_BRANCH_RETURN ? model->returns[path->return_depth % LP_MODEL_RETURNS]
                                            : site->targets[taken];
}

static inline void lp_learn_target(lp_flow_model *model, lp_model_path *path, lp_site *site,
                                   bool taken, uint64_t target)
{
    site->targets[taken] = target;
    if (site->branch >= LP_BRANCH_CALL) {
        path->stack = path->previous;
        if (site->branch == LP_BRANCH_RETURN)
            path->return_depth--;
        else
            model->returns[++path->return_depth % LP_MODEL_RETURNS] = site->targets[false];
    }
    lp_path_follow(path, &model->ids_by_target[lp_spread_bits(target, LP_MODEL_TARGET_BITS)]);
}

/* A wrong path starts from what the correct path knows, and teaches it nothing. */
static inline lp_access_history *lp_history_of(lp_flow_model *model, const lp_model_path *path,
                                               uint32_t access)
{
    if (!path->episode) return &model->accesses.items[access];
    lp_access_history *copy = &model->wrong_accesses[access];
    if (copy->episode != path->episode) {
        *copy = model->accesses.items[access];
        copy->episode = path->episode;
    }
    return copy;
}

static inline uint64_t lp_rule_address(const lp_model_path *path, const lp_access_history *history,
                                       uint32_t rule)
{
    const uint64_t bases[LP_RULE_COUNT] = {history->last, history->last, path->previous,
                                           path->earlier, path->stack};
    return bases[rule] + history->offsets[rule];
}

static inline void lp_learn_address(lp_model_path *path, lp_access_history *history,
                                    uint64_t address)
{
    history->offsets[LP_RULE_STRIDE] = address - history->last;
    history->offsets[LP_RULE_NEAR_PREVIOUS] = address - path->previous;
    history->offsets[LP_RULE_NEAR_EARLIER] = address - path->earlier;
    history->offsets[LP_RULE_NEAR_STACK] = address - path->stack;
    history->last = address;
    path->earlier = path->previous;
    path->previous = address;
}
#endif
