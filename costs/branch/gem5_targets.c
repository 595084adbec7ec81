/* gem5's targets. Its BTB is direct-mapped, and a branch that has no target there is predicted not
 * taken. Indirect branches have a two-way table of their own, indexed by the latest outcomes and
 * the last three indirect targets. */
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/branch/foreign_targets.h"

enum { INDIRECT_WAYS = 2, OUTCOME_MASK = (1 << 13) - 1 };

typedef struct {
    uint64_t target; /* 0 while empty. */
    uint16_t tag;
} entry;

typedef struct {
    entry *btb, *indirect;
    uint32_t btb_entries, indirect_sets, shift;
    uint64_t evictions;
} gem5_targets;

static void *create(const lp_branch_config *config)
{
    gem5_targets *self = LP_NEW(gem5_targets);
    self->btb_entries = config->btb;
    self->indirect_sets = (config->indirect + INDIRECT_WAYS - 1) / INDIRECT_WAYS;
    self->shift = config->btb_shift;
    self->btb = LP_NEW_ARRAY(entry, self->btb_entries);
    self->indirect = LP_NEW_ARRAY(entry, (size_t)self->indirect_sets * INDIRECT_WAYS);
    return self;
}

static void destroy(void *context)
{
    gem5_targets *self = context;
    free(self->btb);
    free(self->indirect);
    free(self);
}

static entry *btb_entry(const gem5_targets *self, uint64_t pc, uint16_t *tag)
{
    *tag = (uint16_t)((pc >> self->shift) / self->btb_entries);
    return &self->btb[(pc >> self->shift) % self->btb_entries];
}

/* The way that holds the branch, or else NULL. */
static entry *indirect_entry(const gem5_targets *self, const lp_target_question *question,
                             entry **set)
{
    const lp_target_history *history = question->history;
    const size_t depth = LP_COUNT_OF(history->indirect_targets);
    uint64_t word = question->site->pc >> self->shift,
             hash = word ^ (history->outcomes & OUTCOME_MASK);
    for (size_t age = 0; age < depth; age++)
        hash ^= history->indirect_targets[age] >>
                (self->shift + lp_floor_log2(self->indirect_sets) / depth * age);
    *set = &self->indirect[hash % self->indirect_sets * INDIRECT_WAYS];
    for (entry *way = *set; way < *set + INDIRECT_WAYS; way++)
        if (way->target && way->tag == (uint16_t)word) return way;
    return NULL;
}

static lp_target_guess predict(void *context, const lp_target_question *question)
{
    const gem5_targets *self = context;
    const lp_branch_site *site = question->site;
    uint16_t tag;
    const entry *direct = btb_entry(self, site->pc, &tag);
    uint64_t target = question->taken && direct->tag == tag ? direct->target : 0;
    if (site->kind == LP_BRANCH_RETURN) target = question->return_pc;
    if (lp_branch_is_indirect(site->kind) && self->indirect_sets) {
        entry *set, *found = indirect_entry(self, question, &set);
        if (found) target = found->target;
    }
    return (lp_target_guess){target != 0, target};
}

static void train(void *context, const lp_target_question *question,
                  const lp_plugin_branch *outcome, bool redirected)
{
    gem5_targets *self = context;
    const lp_branch_site *site = question->site;
    uint64_t target = outcome->taken ? outcome->next_pc : redirected ? site->direct_target : 0;
    if (!target || site->kind == LP_BRANCH_RETURN) return;
    if (lp_branch_is_indirect(site->kind) && self->indirect_sets) {
        entry *set, *found = indirect_entry(self, question, &set);
        if (!found) found = &set[lp_mix(++self->evictions) % INDIRECT_WAYS];
        *found = (entry){target, (uint16_t)(site->pc >> self->shift)};
        return;
    }
    uint16_t tag;
    entry *direct = btb_entry(self, site->pc, &tag);
    *direct = (entry){target, tag};
}

static void record(lp_target_history *history, const lp_plugin_branch *branch)
{
    history->outcomes = history->outcomes << 1 | branch->taken;
    if (!lp_branch_is_indirect((lp_branch_kind)branch->kind)) return;
    uint64_t *targets = history->indirect_targets;
    memmove(targets + 1, targets, sizeof history->indirect_targets - sizeof *targets);
    targets[0] = branch->next_pc;
}

const lp_foreign_targets lp_gem5_targets = {create, destroy, predict, train, record, false, 0};
