/* ChampSim's basic_btb. Its front end does not know what kind of branch it has: the entry says so,
 * and a return or an indirect branch that has none is mispredicted. Indirect targets are in a table
 * without tags, indexed by the PC exclusive-or the latest conditional outcomes. */
#include "costs/branch/foreign_targets.h"
#include "costs/lru_table.h"

enum { WAYS = 8, CALL_LENGTHS = 1024 };

typedef struct {
    uint64_t target;
    lp_branch_kind kind;
} entry;

typedef struct {
    lp_lru_table branches;
    entry *entries; /* By slot. */
    uint64_t *indirect;
    uint32_t indirect_entries, shift;
} basic_btb;

static void *create(const lp_branch_config *config)
{
    basic_btb *self = LP_NEW(basic_btb);
    uint32_t ways = LP_MIN(config->btb, (uint32_t)WAYS), sets = config->btb / ways;
    lp_lru_table_shape(&self->branches, sets, ways);
    self->entries = LP_NEW_ARRAY(entry, (size_t)sets * ways);
    self->indirect_entries = config->indirect;
    self->indirect = LP_NEW_ARRAY(uint64_t, config->indirect);
    self->shift = config->btb_shift;
    return self;
}

static void destroy(void *context)
{
    basic_btb *self = context;
    lp_lru_table_free(&self->branches);
    free(self->entries);
    free(self->indirect);
    free(self);
}

static uint64_t *indirect_target(const basic_btb *self, const lp_target_question *question)
{
    uint64_t outcomes =
        question->history->outcomes & (lp_floor_power_of_two(self->indirect_entries) - 1);
    return &self->indirect[(question->site->pc >> self->shift ^ outcomes) % self->indirect_entries];
}

static lp_target_guess predict(void *context, const lp_target_question *question)
{
    basic_btb *self = context;
    size_t slot = lp_lru_table_find(&self->branches, question->site->pc >> self->shift);
    if (slot == LP_NO_SLOT) return (lp_target_guess){question->taken, 0};
    const entry *found = &self->entries[slot];
    if (found->kind == LP_BRANCH_RETURN) return (lp_target_guess){true, question->return_pc};
    if (lp_branch_is_indirect(found->kind) && self->indirect_entries)
        return (lp_target_guess){true, *indirect_target(self, question)};
    return (lp_target_guess){question->taken || found->kind != LP_BRANCH_CONDITIONAL,
                             found->target};
}

static void train(void *context, const lp_target_question *question,
                  const lp_plugin_branch *outcome, bool redirected)
{
    (void)redirected;
    basic_btb *self = context;
    const lp_branch_site *site = question->site;
    if (lp_branch_is_indirect(site->kind) && self->indirect_entries)
        *indirect_target(self, question) = outcome->next_pc;
    size_t slot = lp_lru_table_find(&self->branches, site->pc >> self->shift);
    if (slot != LP_NO_SLOT) lp_lru_table_touch(&self->branches, slot);
    if (!outcome->taken) return;
    if (slot == LP_NO_SLOT) slot = lp_lru_table_insert(&self->branches, site->pc >> self->shift);
    self->entries[slot] = (entry){outcome->next_pc, site->kind};
}

static void record(lp_target_history *history, const lp_plugin_branch *branch)
{
    if (branch->kind == LP_PLUGIN_CONDITIONAL)
        history->outcomes = history->outcomes << 1 | branch->taken;
}

const lp_foreign_targets lp_basic_btb = {create, destroy, predict,     train,
                                         record, true,    CALL_LENGTHS};
