#include "mfir/timed/scan/software.h"
#include "mfir/schema/timed.h"
#include "mfir/timed/iterations.h"

typedef struct {
    lp_software *software;
    const lp_code *code;
    lp_iterations *iterations;
    int64_t last; /* The latest instruction of the correct path. */
} counter;

/* A block starts after a branch, and wherever control comes from two places. */
static void follow(counter *self, uint32_t id)
{
    lp_software_site *site = &self->software->sites[id];
    lp_branch_kind branch = lp_code_at(self->code, (uint32_t)self->last)->branch;
    site->starts_block |= branch || (lp_present(site->previous) && site->previous != self->last);
    site->previous = self->last;
    if (!branch) self->software->sites[self->last].next = id;
    if (lp_branch_is_call(branch))
        ++*lp_map_at(&self->software->calls, (uint64_t)self->last << 32 | id);
}

static void count_batch(counter *self, const lp_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t id = batch->instructions[i];
        lp_software_site *site = &self->software->sites[id];
        if (batch->flags[i] & LP_FLOW_WRONG_PATH) {
            site->wrong_path_executions++;
            continue;
        }
        site->executions++;
        if (lp_code_at(self->code, id)->flags & LP_INSTRUCTION_CONTINUATION) continue;
        site->loop_entries += lp_iterations_step(self->iterations, id, false) == 0;
        if (lp_present(self->last)) follow(self, id);
        self->last = id;
    }
}

static void assign_blocks(lp_software_site *sites, uint32_t count)
{
    for (uint32_t first = 0; first < count; first++) {
        const lp_software_site *site = &sites[first];
        bool follows = lp_present(site->previous) && sites[site->previous].next == first;
        if (!site->executions || (follows && !site->starts_block)) continue;
        int64_t id = first;
        do {
            sites[id].block = first;
            id = sites[id].next;
        } while (lp_present(id) && !sites[id].starts_block && !lp_present(sites[id].block));
    }
}

lp_status lp_software_read(lp_mfir_file *file, const lp_code *code, lp_software **out,
                           lp_error *err)
{
    lp_software *software = LP_NEW(lp_software);
    software->sites = LP_NEW_ARRAY(lp_software_site, code->count);
    for (uint32_t id = 0; id < code->count; id++)
        software->sites[id] =
            (lp_software_site){.block = LP_ABSENT, .previous = LP_ABSENT, .next = LP_ABSENT};
    counter self = {software, code, lp_iterations_new(code), LP_ABSENT};
    lp_source *source = NULL;
    const lp_batch *batch = NULL;
    lp_status status = lp_mfir_facts(file) ? lp_mfir_open_flows(file, &source, err) : LP_OK;
    while (source && (status = lp_source_next(source, &batch, err)) == LP_OK && batch)
        if (!batch->warmup) count_batch(&self, batch);
    lp_source_close(source);
    lp_iterations_free(self.iterations);
    assign_blocks(software->sites, code->count);
    if (status == LP_OK)
        *out = software;
    else
        lp_software_free(software);
    return status;
}

void lp_software_free(lp_software *software)
{
    if (!software) return;
    lp_map_free(&software->calls);
    free(software->sites);
    free(software);
}
