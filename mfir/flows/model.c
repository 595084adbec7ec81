#include "mfir/flows/model.h"

void lp_flow_model_reset(lp_flow_model *model)
{
    model->chunk++;
    model->episode_count = model->first_id = 0;
    memset(model->returns, 0, sizeof model->returns);
    memset(model->ids_by_target, 0, sizeof model->ids_by_target);
    model->path = (lp_model_path){.link = &model->first_id};
}

/* The path's link may point into the sites, and has to move with them. */
static void reserve_sites(lp_flow_model *model, uint32_t count)
{
    size_t link_offset = (uintptr_t)model->path.link - (uintptr_t)model->sites.items;
    bool linked = link_offset < model->sites.count * sizeof(lp_site);
    LP_RESERVE(model->sites, count);
    if (linked) model->path.link = (uint32_t *)((char *)model->sites.items + link_offset);
}

void lp_flow_model_extend(lp_flow_model *model, const lp_code *code, uint32_t count)
{
    model->code = code;
    reserve_sites(model, count);
    while (model->sites.count < count) {
        uint32_t id = (uint32_t)model->sites.count++;
        model->sites.items[id].first_access = (uint32_t)model->accesses.count;
        model->accesses.count += lp_code_at(code, id)->access_count;
    }
    size_t capacity = model->accesses.capacity;
    LP_RESERVE(model->accesses, model->accesses.count);
    if (model->accesses.capacity != capacity)
        model->wrong_accesses =
            lp_resize(model->wrong_accesses, model->accesses.capacity, sizeof(lp_access_history));
}

void lp_flow_model_renew(lp_flow_model *model, uint32_t id)
{
    const lp_instruction *instruction = lp_code_at(model->code, id);
    const uint64_t next_pc = instruction->pc + instruction->length;
    lp_site *site = &model->sites.items[id];
    *site = (lp_site){
        .targets = {next_pc, instruction->direct_target ? instruction->direct_target : next_pc},
        .successor = id + 1,
        .diverted = {id + 1, id + 1},
        .first_access = site->first_access,
        .chunk = model->chunk,
        .access_count = instruction->access_count,
        .branch = instruction->branch,
        .continuation = instruction->flags & LP_INSTRUCTION_CONTINUATION};
    for (uint32_t i = site->first_access; i < site->first_access + site->access_count; i++) {
        model->accesses.items[i] = (lp_access_history){0};
        model->wrong_accesses[i].episode = 0;
    }
}

void lp_flow_model_free(lp_flow_model *model)
{
    free(model->sites.items);
    free(model->accesses.items);
    free(model->wrong_accesses);
}
