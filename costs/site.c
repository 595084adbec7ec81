#include "costs/site.h"

lp_sites lp_sites_new(const lp_model *model, const lp_code *code)
{
    return (lp_sites){
        .model = model, .code = code, .planner = lp_planner_new(&model->decoding, code)};
}

void lp_sites_free(lp_sites *sites)
{
    for (size_t id = 0; id < sites->by_id.capacity; id++) free(sites->by_id.items[id]);
    free(sites->by_id.items);
    lp_planner_free(sites->planner);
}

lp_site *lp_add_site(lp_sites *sites, uint32_t id)
{
    const lp_model *model = sites->model;
    lp_site *site = LP_NEW(lp_site);
    *site = (lp_site){
        .instruction = lp_code_at(sites->code, id),
        .weights = &model->weights[lp_where_matches(model->scenario->where, sites->code, id)],
        .alone = lp_plan_instruction(sites->planner, id),
        .id = id,
        .is_source = lp_where_matches(model->scenario->from, sites->code, id),
        .may_fuse = lp_may_fuse(sites->planner, id)};
    LP_RESERVE(sites->by_id, (size_t)id + 1);
    return sites->by_id.items[id] = site;
}
