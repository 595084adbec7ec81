#include "costs/branch/indirect.h"
#include "base/alloc.h"

enum { MAX_CONFIDENCE = 3, TAG_SHIFT_IN_HASH = 16 };

static const uint16_t history_lengths[LP_INDIRECT_TABLES] = {1, 3, 7, 16, 40, 100};

void lp_indirect_init(lp_indirect *indirect, uint32_t entries)
{
    indirect->pool = LP_NEW_ARRAY(lp_indirect_entry, entries);
    indirect->pool_size = entries;
    for (int table = 0; table < LP_INDIRECT_TABLES; table++)
        indirect->windows[table] = lp_path_window_of(history_lengths[table]);
}

void lp_indirect_free(lp_indirect *indirect)
{
    free(indirect->pool);
}

static lp_indirect_entry *entry_of(const lp_indirect *indirect, int table)
{
    return &indirect->pool[lp_index_of(indirect->hashes[table], indirect->pool_size)];
}

static uint16_t tag_of(const lp_indirect *indirect, int table)
{
    return (uint16_t)(indirect->hashes[table] >> TAG_SHIFT_IN_HASH);
}

lp_indirect_guess lp_indirect_predict(lp_indirect *indirect, uint64_t pc, uint64_t last_target)
{
    lp_indirect_guess guess = {last_target, last_target == 0};
    indirect->provider = -1;
    indirect->alternate_target = last_target;
    for (int table = 0; table < LP_INDIRECT_TABLES && indirect->pool_size; table++) {
        indirect->hashes[table] =
            lp_path_hash(&indirect->history, &indirect->windows[table]) + lp_spread(pc);
        const lp_indirect_entry *entry = entry_of(indirect, table);
        if (entry->tag != tag_of(indirect, table) || !entry->target) continue;
        indirect->provider = table;
        indirect->alternate_target = guess.target;
        guess = (lp_indirect_guess){entry->target, entry->confidence < MAX_CONFIDENCE};
    }
    return guess;
}

static void allocate(lp_indirect *indirect, uint64_t target)
{
    for (int table = indirect->provider + 1; table < LP_INDIRECT_TABLES; table++) {
        lp_indirect_entry *entry = entry_of(indirect, table);
        if (!entry->useful) {
            *entry = (lp_indirect_entry){.target = target, .tag = tag_of(indirect, table)};
            return;
        }
        entry->useful = false;
    }
}

void lp_indirect_train(lp_indirect *indirect, uint64_t target)
{
    if (!indirect->pool_size) return;
    if (indirect->provider < 0) {
        /* A branch's first target goes to the BTB alone: most never have a second. */
        if (indirect->alternate_target && indirect->alternate_target != target)
            allocate(indirect, target);
        return;
    }
    lp_indirect_entry *entry = entry_of(indirect, indirect->provider);
    bool right = entry->target == target;
    if (right && indirect->alternate_target != target) entry->useful = true;
    if (!right && entry->confidence == 0) entry->target = target;
    entry->confidence = (uint8_t)lp_saturate(entry->confidence, right, 0, MAX_CONFIDENCE);
    if (!right) allocate(indirect, target);
}
