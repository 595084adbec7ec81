#include "costs/modules/corrector.h"
#include "base/alloc.h"

enum { COUNTER_BITS = 6, COUNTER_MIN = -32, COUNTER_MAX = 31, LOCAL_SHARE = 12 };
enum { FIRST_THRESHOLD = 35, MIN_THRESHOLD = 6, MAX_THRESHOLD = 255, EIGHTHS = 8 };
enum { TABLE_BITS = 4 };

/* TAGE's vote in the sum, by its confidence. It stands until the counters have learned better. */
static const int tage_votes[] = {[LP_TAGE_WEAK] = 8, [LP_TAGE_MEDIUM] = 24, [LP_TAGE_STRONG] = 48};

void lp_corrector_init(lp_corrector *corrector, uint64_t size_bytes)
{
    uint64_t local_bytes = LP_MAX(size_bytes / LOCAL_SHARE, sizeof(uint16_t));
    corrector->local_count = (uint32_t)(local_bytes / sizeof(uint16_t));
    corrector->counter_count = (uint32_t)((size_bytes - local_bytes) * 8 / COUNTER_BITS);
    corrector->local_histories = LP_NEW_ARRAY(uint16_t, corrector->local_count);
    corrector->counters = LP_NEW_ARRAY(int8_t, corrector->counter_count);
    corrector->threshold_eighths = FIRST_THRESHOLD * EIGHTHS;
}

void lp_corrector_free(lp_corrector *corrector)
{
    free(corrector->local_histories);
    free(corrector->counters);
}

static uint64_t latest(uint64_t history, unsigned count)
{
    return history & (((uint64_t)1 << count) - 1);
}

lp_plugin_guess lp_corrector_predict(lp_corrector *corrector, uint64_t pc, lp_tage_guess tage)
{
    uint64_t pc_hash = lp_spread(pc);
    corrector->local_history =
        &corrector->local_histories[lp_index_of(pc_hash, corrector->local_count)];
    uint64_t local = *corrector->local_history, global = corrector->history.outcomes;
    const uint64_t features[LP_CORRECTOR_TABLES] = {tage.confidence << 1 | tage.taken,
                                                    (uint64_t)(tage.provider + 1) << 1 | tage.taken,
                                                    latest(global, 4) << 1 | tage.taken,
                                                    latest(global, 10),
                                                    latest(global, 20),
                                                    latest(local, 3),
                                                    latest(local, 6),
                                                    latest(local, 11),
                                                    latest(local, 16),
                                                    corrector->history.iterations};

    int sum = 0;
#pragma GCC unroll LP_CORRECTOR_TABLES
    for (unsigned table = 0; table < LP_CORRECTOR_TABLES; table++) {
        uint64_t hash = lp_spread(pc_hash ^ (features[table] << TABLE_BITS | table));
        corrector->indices[table] = lp_index_of(hash, corrector->counter_count);
        sum += corrector->counters[corrector->indices[table]];
    }
    sum = 2 * sum + (tage.taken ? tage_votes[tage.confidence] : -tage_votes[tage.confidence]);
    corrector->sum = sum;
    return (lp_plugin_guess){sum >= 0, abs(sum) < corrector->threshold_eighths / EIGHTHS};
}

void lp_corrector_train(lp_corrector *corrector, bool taken)
{
    *corrector->local_history = (uint16_t)(*corrector->local_history << 1 | taken);
    bool wrong = (corrector->sum >= 0) != taken;
    if (!wrong && abs(corrector->sum) >= corrector->threshold_eighths / EIGHTHS) return;
    /* The threshold settles where half of all updates follow a misprediction, as in O-GEHL. */
    corrector->threshold_eighths = lp_saturate(corrector->threshold_eighths, wrong,
                                               MIN_THRESHOLD * EIGHTHS, MAX_THRESHOLD * EIGHTHS);
    for (unsigned table = 0; table < LP_CORRECTOR_TABLES; table++) {
        int8_t *counter = &corrector->counters[corrector->indices[table]];
        *counter = (int8_t)lp_saturate(*counter, taken, COUNTER_MIN, COUNTER_MAX);
    }
}
