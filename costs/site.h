/* costs/site.h: what a core knows and has learned of each static instruction. */
#ifndef LP_COSTS_SITE_H
#define LP_COSTS_SITE_H
#include "base/alloc.h"
#include "model/model.h"

typedef struct {
    const lp_instruction *instruction;
    const lp_weights *weights; /* With the edits, if `where` selects it. */
    lp_plan alone, pair; /* The second is with the instruction `pair_id` that last followed it. */
    uint32_t id, pair_id;
    uint32_t executions; /* On the correct path. */
    uint64_t
        waits_until;    /* The execution from which a load no longer waits for all older stores. */
    uint64_t store_set; /* Its period's number, above the set's own. 0 for none. */
    bool may_fuse;
    bool is_source;        /* `from` selects it, or there is none. */
    bool waits_for_stores; /* Since a warm-up or a memory-order squash. */
} lp_site;

typedef struct {
    const lp_model *model;
    const lp_code *code;
    lp_planner *planner;
    LP_ARRAY(lp_site *) by_id; /* NULL until first met. */
} lp_sites;

lp_sites lp_sites_new(const lp_model *model, const lp_code *code);
void lp_sites_free(lp_sites *sites);
lp_site *lp_add_site(lp_sites *sites, uint32_t id);

static inline lp_site *lp_site_of(lp_sites *sites, uint32_t id)
{
    if (id < sites->by_id.capacity && sites->by_id.items[id]) return sites->by_id.items[id];
    return lp_add_site(sites, id);
}
#endif
