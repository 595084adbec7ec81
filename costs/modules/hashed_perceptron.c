/* The hashed perceptron (Tarjan and Skadron, TACO 2005), with the geometric histories and the
 * moving threshold of Seznec's O-GEHL (ISCA 2005). Each table gives one weight, and their sum
 * decides. The figures are those of the one in ChampSim, which also trains on every kind of branch.
 */
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/modules/builtin.h"

enum { TABLES = 16, HISTORY_WORDS = 4, FIRST_THRESHOLD = 10, THRESHOLD_PATIENCE = 18 };

static const uint8_t lengths[TABLES] = {0,  3,  4,  6,  8,  10,  14,  19,
                                        26, 36, 49, 67, 91, 125, 170, 232};

typedef struct {
    uint64_t outcomes[HISTORY_WORDS]; /* The latest is bit 0 of the first. */
    /* A table's outcomes, cut into pieces as wide as its index, and those joined by exclusive-or.
     */
    uint32_t folded[TABLES];
} history;

typedef struct {
    history now, saved;
    bool on_wrong_path;
    unsigned index_bits;
    uint8_t oldest_at[TABLES]; /* The bit of `folded` from which an outcome leaves. */
    int threshold, pressure;
    int8_t weights[];
} perceptron;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    unsigned index_bits = lp_floor_log2(LP_MAX(setup->size_bytes / TABLES, 2U));
    perceptron *self = lp_alloc(1, sizeof *self + ((size_t)TABLES << index_bits));
    self->index_bits = index_bits;
    self->threshold = FIRST_THRESHOLD;
    for (int i = 0; i < TABLES; i++) self->oldest_at[i] = (uint8_t)(lengths[i] % index_bits);
    return self;
}

static int8_t *weight_of(perceptron *self, size_t table, uint64_t pc)
{
    uint64_t index = (pc ^ self->now.folded[table]) & ((1U << self->index_bits) - 1);
    return &self->weights[table << self->index_bits | index];
}

static int sum_of(perceptron *self, uint64_t pc)
{
    int sum = 0;
    for (size_t table = 0; table < TABLES; table++) sum += *weight_of(self, table, pc);
    return sum;
}

static lp_plugin_guess predict(void *context, uint64_t pc)
{
    perceptron *self = context;
    int sum = sum_of(self, pc);
    return (lp_plugin_guess){sum > 0, abs(sum) < self->threshold};
}

static void train(void *context, uint64_t pc, bool taken)
{
    perceptron *self = context;
    lp_plugin_guess guess = predict(self, pc);
    if (guess.taken == taken && !guess.low_confidence) return;
    for (size_t table = 0; table < TABLES; table++) {
        int8_t *weight = weight_of(self, table, pc);
        *weight = (int8_t)lp_saturate(*weight, taken, INT8_MIN, INT8_MAX);
    }
    /* The threshold settles where as many updates come from errors as from weak sums. */
    self->pressure += guess.taken == taken ? -1 : 1;
    self->threshold += self->pressure / THRESHOLD_PATIENCE;
    self->pressure %= THRESHOLD_PATIENCE;
}

static void record(void *context, const lp_plugin_branch *branch)
{
    perceptron *self = context;
    if (branch->kind != LP_PLUGIN_CONDITIONAL && !self->on_wrong_path)
        train(self, branch->pc, true);
    uint64_t *outcomes = self->now.outcomes;
    for (int word = HISTORY_WORDS - 1; word > 0; word--)
        outcomes[word] = outcomes[word] << 1 | outcomes[word - 1] >> 63;
    outcomes[0] = outcomes[0] << 1 | branch->taken;
    for (int table = 1; table < TABLES; table++) {
        uint32_t leaving = outcomes[lengths[table] / 64] >> lengths[table] % 64 & 1;
        uint32_t folded =
            (self->now.folded[table] << 1 | branch->taken) ^ leaving << self->oldest_at[table];
        self->now.folded[table] =
            (folded ^ folded >> self->index_bits) & ((1U << self->index_bits) - 1);
    }
}

static void save(void *context)
{
    perceptron *self = context;
    self->on_wrong_path = true;
    self->saved = self->now;
}

static void restore(void *context)
{
    perceptron *self = context;
    self->on_wrong_path = false;
    self->now = self->saved;
}

static const lp_plugin_predictor predictor = {predict, train, record, save, restore};

const lp_plugin lp_hashed_perceptron = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = free, .predictor = &predictor};
