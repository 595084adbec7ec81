#include "costs/modules/tage.h"
#include "base/alloc.h"
#include "base/hash.h"
#include <string.h>

/* An entry is 16 bits: from the top, a tag, a useful bit and a three-bit counter. */
enum { COUNTER_MASK = 7, USEFUL = 8, TAG_MASK = 0xfff0, TAG_SHIFT_IN_HASH = 16 };
enum { WEAK_NOT_TAKEN = 3, WEAK_TAKEN = 4 };
enum { BASE_MIN = -2, BASE_MAX = 1, BASE_COUNTERS_PER_BYTE = 4, BASE_SHARE = 16 };
enum { DISTRUST_MIN = -8, DISTRUST_MAX = 7 };
enum { ALLOCATIONS = 2, PRESSURE_LIMIT = 1024 };

/* In branches of any kind. */
static const uint16_t history_lengths[LP_TAGE_TABLES] = {2,  4,  7,   11,  17,  27,
                                                         43, 70, 120, 220, 440, 1000};

static const uint8_t confidence_of_counter[COUNTER_MASK + 1] = {
    LP_TAGE_STRONG, LP_TAGE_MEDIUM, LP_TAGE_MEDIUM, LP_TAGE_WEAK,
    LP_TAGE_WEAK,   LP_TAGE_MEDIUM, LP_TAGE_MEDIUM, LP_TAGE_STRONG};

void lp_tage_init(lp_tage *tage, uint64_t size_bytes)
{
    uint64_t base_bytes = size_bytes / BASE_SHARE;
    tage->base_size = (uint32_t)(base_bytes * BASE_COUNTERS_PER_BYTE);
    tage->pool_size = (uint32_t)((size_bytes - base_bytes) / sizeof *tage->pool);
    tage->base = LP_NEW_ARRAY(int8_t, tage->base_size);
    memset(tage->base, -1, tage->base_size);
    tage->pool = LP_NEW_ARRAY(uint16_t, tage->pool_size);
    for (int table = 0; table < LP_TAGE_TABLES; table++)
        tage->windows[table] = lp_path_window_of(history_lengths[table]);
}

void lp_tage_free(lp_tage *tage)
{
    free(tage->base);
    free(tage->pool);
}

static uint16_t *entry_of(const lp_tage *tage, int table)
{
    return &tage->pool[lp_index_of(tage->hashes[table], tage->pool_size)];
}

static uint16_t tag_of(uint64_t hash)
{
    return hash >> TAG_SHIFT_IN_HASH & TAG_MASK;
}

/* Bit 0 stands for the base table, which always matches, and bit n + 1 for table n. */
static unsigned look_up(lp_tage *tage, uint64_t pc_hash)
{
    unsigned matches = 1;
    const lp_path_history *restrict history = &tage->history;
    uint64_t *restrict hashes = tage->hashes;
#pragma GCC unroll LP_TAGE_TABLES
    for (int table = 0; table < LP_TAGE_TABLES; table++) {
        uint64_t hash = hashes[table] = lp_path_hash(history, &tage->windows[table]) + pc_hash;
        uint16_t entry = tage->pool[lp_index_of(hash, tage->pool_size)];
        matches |= (unsigned)((entry & TAG_MASK) == tag_of(hash)) << (table + 1);
    }
    return matches;
}

/* A base counter reads as the three-bit counter of the same strength. */
static unsigned counter_at(const lp_tage *tage, int table)
{
    static const uint8_t widened[] = {0, WEAK_NOT_TAKEN, WEAK_TAKEN, COUNTER_MASK};
    unsigned base = widened[*tage->base_counter - BASE_MIN];
    unsigned tagged = *entry_of(tage, LP_MAX(table, 0)) & COUNTER_MASK;
    return table < 0 ? base : tagged;
}

lp_tage_guess lp_tage_predict(lp_tage *tage, uint64_t pc)
{
    uint64_t pc_hash = lp_spread(pc);
    unsigned matches = look_up(tage, pc_hash);
    tage->base_counter = &tage->base[lp_index_of(pc_hash, tage->base_size)];
    tage->provider = (int)lp_floor_log2(matches) - 1;
    tage->alternate = (int)lp_floor_log2(matches ^ 1U << (tage->provider + 1)) - 1;

    unsigned counter = counter_at(tage, tage->provider);
    lp_tage_confidence confidence = confidence_of_counter[counter];
    tage->provider_taken = counter >= WEAK_TAKEN;
    tage->alternate_taken = counter_at(tage, tage->alternate) >= WEAK_TAKEN;
    tage->provider_weak = (tage->provider >= 0) & (confidence == LP_TAGE_WEAK);
    bool yields = tage->provider_weak && tage->distrust_new[tage->provider] >= 0;
    tage->taken = yields ? tage->alternate_taken : tage->provider_taken;
    return (lp_tage_guess){tage->taken, confidence, tage->provider};
}

static void step_counter(uint16_t *entry, bool up)
{
    int counter = lp_saturate(*entry & COUNTER_MASK, up, 0, COUNTER_MASK);
    *entry = (uint16_t)((*entry & ~COUNTER_MASK) | counter);
}

static void train_table(lp_tage *tage, int table, bool taken)
{
    if (table >= 0)
        step_counter(entry_of(tage, table), taken);
    else
        *tage->base_counter = (int8_t)lp_saturate(*tage->base_counter, taken, BASE_MIN, BASE_MAX);
}

/* When useful entries keep blocking new ones, all must prove themselves again. */
static void age(lp_tage *tage, int blocked, int allocated)
{
    tage->allocation_pressure = LP_MAX(0, tage->allocation_pressure + blocked - 2 * allocated);
    if (tage->allocation_pressure < PRESSURE_LIMIT) return;
    tage->allocation_pressure = 0;
    for (uint32_t i = 0; i < tage->pool_size; i++) tage->pool[i] &= (uint16_t)~USEFUL;
}

static void allocate(lp_tage *tage, bool taken)
{
    int allocated = 0, blocked = 0;
    /* Skipping a table now and then keeps two branches from evicting each other for ever. */
    int table = tage->provider + 1 + (lp_mix(++tage->random) % 4 == 0);
    for (; table < LP_TAGE_TABLES && allocated < ALLOCATIONS; table++) {
        uint16_t *entry = entry_of(tage, table);
        unsigned counter = *entry & COUNTER_MASK;
        if (*entry & USEFUL) {
            blocked++;
        } else if (*entry && confidence_of_counter[counter] == LP_TAGE_STRONG) {
            step_counter(entry, counter < WEAK_TAKEN);
        } else {
            *entry = tag_of(tage->hashes[table]) | (taken ? WEAK_TAKEN : WEAK_NOT_TAKEN);
            allocated++;
        }
    }
    age(tage, blocked, allocated);
}

void lp_tage_train(lp_tage *tage, bool taken)
{
    bool provider_right = tage->provider_taken == taken;
    if (tage->provider_taken != tage->alternate_taken) {
        if (provider_right) *entry_of(tage, tage->provider) |= USEFUL;
        if (tage->provider_weak) {
            int8_t *distrust = &tage->distrust_new[tage->provider];
            *distrust = (int8_t)lp_saturate(*distrust, !provider_right, DISTRUST_MIN, DISTRUST_MAX);
        }
    }
    if (tage->provider_weak & !provider_right) train_table(tage, tage->alternate, taken);
    train_table(tage, tage->provider, taken);
    if ((tage->taken != taken) & !provider_right) allocate(tage, taken);
}
