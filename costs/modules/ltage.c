/* TAGE (Seznec and Michaud, JILP 2006) and L-TAGE (Seznec, JILP 2007), by the sizes of their
 * tables. The tagged entry that matches the longest history predicts. Unlike our tage_sc_l, a
 * history is one bit for each branch, and a branch may train some branches late, as it does at
 * commit in gem5. The hashes are our own. */
#include "base/alloc.h"
#include "base/error.h"
#include "costs/modules/builtin.h"
#include "costs/modules/settings.h"
#include "costs/modules/trip_counter.h"
#include "costs/path_history.h"
#include <math.h>

enum { MOST_TABLES = 32, MOST_INDEX_BITS = 26, MOST_DELAY = 255, PATH_BITS = 16 };
enum { SHARERS_OF_HYSTERESIS = 4, USEFUL_BITS = 2, MAX_USEFUL = (1 << USEFUL_BITS) - 1 };
enum { ALTERNATE_TRUST = 8, LOOP_TRUST = 64 };

/* Table 0 is the bimodal one, which has no tags. */
typedef struct {
    uint32_t count, index_bits[MOST_TABLES], tag_count, tag_bits[MOST_TABLES];
    uint32_t history[2]; /* The shortest and the longest. */
    uint32_t counter_bits, loops, aging_bits, shift, delay;
} geometry;

typedef struct {
    uint16_t tag;
    int8_t counter; /* Taken from 0 up. */
    uint8_t useful;
} entry;

/* A prediction, as training needs it. */
typedef struct {
    entry *entries[MOST_TABLES];
    uint16_t tags[MOST_TABLES];
    uint32_t base_index, provider, alternate;
    bool provider_taken, alternate_taken, is_weak, tage_taken, predicted, taken;
    lp_trip_lookup loop;
} lookup;

typedef struct {
    geometry sizes;
    entry *tables[MOST_TABLES];
    bool *base_taken, *base_hysteresis;
    lp_trip_count *loops;
    int alternate_trust, loop_trust; /* From 0 up, each overrides. */
    uint64_t trained;

    lp_path_history outcomes;
    lp_path_window windows[MOST_TABLES];
    uint32_t path, saved_path; /* A bit of each branch's PC. */

    lookup latest;
    lookup *waiting; /* A ring of `delay` + 1, by the number of the correct-path branch. */
    bool *is_waiting;
    uint32_t next;
} ltage;

static bool read_geometry(const lp_plugin_setup *setup, geometry *sizes, lp_error *err)
{
    const lp_setting_form forms[] = {
        {"tables", 1, MOST_INDEX_BITS, sizes->index_bits, 2, MOST_TABLES, &sizes->count},
        {"tags", 0, 16, sizes->tag_bits, 2, MOST_TABLES, &sizes->tag_count},
        {"history", 1, LP_PATH_MAX_LENGTH, sizes->history, 2, 2, NULL},
        lp_one_number("bits", 1, 8, &sizes->counter_bits),
        lp_one_number("loops", 0, 1 << 20, &sizes->loops),
        lp_one_number("aging", 1, 63, &sizes->aging_bits),
        lp_one_number("shift", 0, 8, &sizes->shift),
        lp_one_number("delay", 0, MOST_DELAY, &sizes->delay)};
    if (!lp_read_settings(setup, forms, LP_COUNT_OF(forms), err)) return false;
    if (sizes->tag_count != sizes->count) {
        lp_fail(err, LP_BAD_INPUT,
                "there are %u tables and %u tags; give a tag for each, and 0 first", sizes->count,
                sizes->tag_count);
        return false;
    }
    double storage = ldexp(1 + 1.0 / SHARERS_OF_HYSTERESIS, (int)sizes->index_bits[0]);
    for (uint32_t i = 1; i < sizes->count; i++)
        storage += ldexp(sizes->tag_bits[i] + sizes->counter_bits + USEFUL_BITS,
                         (int)sizes->index_bits[i]);
    int doublings = lp_doublings_to_fit(setup, storage);
    for (uint32_t i = 0; i < sizes->count; i++)
        sizes->index_bits[i] = (uint32_t)LP_MAX((int)sizes->index_bits[i] + doublings, 1);
    return true;
}

static void *create(const lp_plugin_setup *setup, geometry sizes, lp_error *err)
{
    if (!read_geometry(setup, &sizes, err)) return NULL;
    ltage *self = LP_NEW(ltage);
    self->sizes = sizes;
    size_t base_entries = (size_t)1 << sizes.index_bits[0];
    self->base_taken = LP_NEW_ARRAY(bool, base_entries);
    self->base_hysteresis = memset(LP_NEW_ARRAY(bool, base_entries), true, base_entries);
    double ratio = (double)sizes.history[1] / sizes.history[0];
    for (uint32_t i = 1; i < sizes.count; i++) {
        self->tables[i] = LP_NEW_ARRAY(entry, (size_t)1 << sizes.index_bits[i]);
        double step = (i - 1.0) / LP_MAX(sizes.count - 2, 1U);
        self->windows[i] = lp_path_window_of((uint32_t)lround(sizes.history[0] * pow(ratio, step)));
    }
    if (sizes.loops >= LP_TRIP_WAYS) self->loops = LP_NEW_ARRAY(lp_trip_count, sizes.loops);
    self->loop_trust = -1;
    self->waiting = LP_NEW_ARRAY(lookup, sizes.delay + 1);
    self->is_waiting = LP_NEW_ARRAY(bool, sizes.delay + 1);
    return self;
}

/* The 64 Kbit predictor of the first paper. */
static void *create_tage(const lp_plugin_setup *setup, lp_error *err)
{
    return create(setup,
                  (geometry){8,
                             {13, 9, 9, 9, 9, 9, 9, 9},
                             8,
                             {0, 9, 9, 10, 10, 11, 11, 12},
                             {5, 130},
                             .counter_bits = 3,
                             .aging_bits = 18,
                             .shift = 2},
                  err);
}

/* The 256 Kbit predictor of the second. */
static void *create_ltage(const lp_plugin_setup *setup, lp_error *err)
{
    return create(setup,
                  (geometry){13,
                             {14, 10, 10, 11, 11, 11, 11, 10, 10, 10, 10, 9, 9},
                             13,
                             {0, 7, 7, 8, 8, 9, 10, 11, 12, 12, 13, 14, 15},
                             {4, 640},
                             .counter_bits = 3,
                             .loops = 256,
                             .aging_bits = 19,
                             .shift = 2},
                  err);
}

static void destroy(void *context)
{
    ltage *self = context;
    for (uint32_t i = 1; i < self->sizes.count; i++) free(self->tables[i]);
    free(self->base_taken);
    free(self->base_hysteresis);
    free(self->loops);
    free(self->waiting);
    free(self->is_waiting);
    free(self);
}

/* An index depends on the path too, and a tag on the outcomes alone. */
static void find_entries(const ltage *self, uint64_t word, lookup *found)
{
    const geometry *sizes = &self->sizes;
    found->base_index = word & ((1U << sizes->index_bits[0]) - 1);
    found->provider = found->alternate = 0;
    for (uint32_t i = 1; i < sizes->count; i++) {
        uint64_t hash = lp_mix(lp_path_hash(&self->outcomes, &self->windows[i]) + word);
        uint32_t path =
            self->path & ((1U << LP_MIN(self->windows[i].length, (uint32_t)PATH_BITS)) - 1);
        found->entries[i] = &self->tables[i][lp_spread_bits(hash + path, sizes->index_bits[i])];
        found->tags[i] = hash & ((1U << sizes->tag_bits[i]) - 1);
        if (found->entries[i]->tag != found->tags[i]) continue;
        found->alternate = found->provider;
        found->provider = i;
    }
}

static bool says_taken(const ltage *self, const lookup *found, uint32_t table)
{
    return table ? found->entries[table]->counter >= 0 : self->base_taken[found->base_index];
}

static lp_plugin_guess predict(void *context, uint64_t pc)
{
    ltage *self = context;
    lookup *found = &self->latest;
    uint64_t word = pc >> self->sizes.shift;
    find_entries(self, word, found);
    found->provider_taken = says_taken(self, found, found->provider);
    found->alternate_taken = says_taken(self, found, found->alternate);
    /* A weak entry is most likely a new one, which knows less than the one that it would replace.
     */
    found->is_weak = found->provider && abs(2 * found->entries[found->provider]->counter + 1) == 1;
    found->predicted = found->tage_taken = found->is_weak && self->alternate_trust >= 0
                                               ? found->alternate_taken
                                               : found->provider_taken;
    if (self->loops)
        found->loop = lp_trip_look_up(self->loops, self->sizes.loops / LP_TRIP_WAYS, word);
    if (found->loop.knows && self->loop_trust >= 0)
        return (lp_plugin_guess){.taken = found->predicted = found->loop.taken};
    return (lp_plugin_guess){found->predicted, found->is_weak};
}

static void train_counter(ltage *self, const lookup *found, uint32_t table)
{
    if (table) {
        int8_t *counter = &found->entries[table]->counter;
        int half = 1 << (self->sizes.counter_bits - 1);
        *counter = (int8_t)lp_saturate(*counter, found->taken, -half, half - 1);
        return;
    }
    bool *taken = &self->base_taken[found->base_index];
    bool *hysteresis = &self->base_hysteresis[found->base_index / SHARERS_OF_HYSTERESIS];
    int counter = lp_saturate(2 * *taken + *hysteresis, found->taken, 0, 3);
    *taken = counter / 2;
    *hysteresis = counter % 2;
}

/* The search starts one, two or three tables up, with odds of 2 to 1 to 1, so that two branches do
 * not keep taking one entry from each other. If all are useful, it takes the first regardless. */
static void allocate(const ltage *self, const lookup *found, uint64_t draw)
{
    uint32_t last = self->sizes.count - 1;
    uint32_t table = LP_MIN(found->provider + 1 + (draw & 1) + ((draw & 3) == 3), last);
    bool all_useful = true;
    for (uint32_t i = found->provider + 1; i <= last; i++)
        all_useful &= found->entries[i]->useful > 0;
    while (!all_useful && table <= last && found->entries[table]->useful) table++;
    if (table <= last)
        *found->entries[table] = (entry){found->tags[table], (int8_t)(found->taken - 1), 0};
}

static void halve_usefulness(ltage *self)
{
    for (uint32_t table = 1; table < self->sizes.count; table++)
        for (size_t i = 0; i < (size_t)1 << self->sizes.index_bits[table]; i++)
            self->tables[table][i].useful /= 2;
}

static void learn(ltage *self, const lookup *found)
{
    const bool taken = found->taken;
    const uint64_t draw = lp_mix(++self->trained);
    if (found->loop.knows && found->loop.taken != found->predicted)
        self->loop_trust =
            lp_saturate(self->loop_trust, found->loop.taken == taken, -LOOP_TRUST, LOOP_TRUST - 1);
    if (self->loops) lp_trip_train(&found->loop, taken, found->tage_taken, draw >> 2);

    if (found->is_weak && found->provider_taken != found->alternate_taken)
        self->alternate_trust = lp_saturate(self->alternate_trust, found->alternate_taken == taken,
                                            -ALTERNATE_TRUST, ALTERNATE_TRUST - 1);
    if (found->tage_taken != taken && found->provider_taken != taken &&
        found->provider + 1 < self->sizes.count)
        allocate(self, found, draw);
    if (self->trained % ((uint64_t)1 << self->sizes.aging_bits) == 0) halve_usefulness(self);

    train_counter(self, found, found->provider);
    if (!found->provider) return;
    entry *provider = found->entries[found->provider];
    if (!provider->useful) train_counter(self, found, found->alternate);
    if (found->tage_taken != found->alternate_taken)
        provider->useful =
            (uint8_t)lp_saturate(provider->useful, found->tage_taken == taken, 0, MAX_USEFUL);
}

static void train(void *context, uint64_t pc, bool taken)
{
    (void)pc;
    ltage *self = context;
    self->latest.taken = taken;
    self->waiting[self->next] = self->latest;
    self->is_waiting[self->next] = true;
}

static void record(void *context, const lp_plugin_branch *branch)
{
    ltage *self = context;
    lp_path_add(&self->outcomes, 0, branch->taken);
    self->path = self->path << 1 | (branch->pc >> self->sizes.shift & 1);
    if (self->outcomes.saved) return;
    self->next = self->next == self->sizes.delay ? 0 : self->next + 1;
    if (self->is_waiting[self->next]) learn(self, &self->waiting[self->next]);
    self->is_waiting[self->next] = false;
}

static void save(void *context)
{
    ltage *self = context;
    lp_path_save(&self->outcomes);
    self->saved_path = self->path;
}

static void restore(void *context)
{
    ltage *self = context;
    lp_path_restore(&self->outcomes);
    self->path = self->saved_path;
}

static const lp_plugin_predictor predictor = {predict, train, record, save, restore};
static const char *const keys[] = {"tables", "tags",  "history", "bits", "loops",
                                   "aging",  "shift", "delay",   NULL};

const lp_plugin lp_plain_tage = {.version = LP_PLUGIN_VERSION,
                                 .keys = keys,
                                 .create = create_tage,
                                 .destroy = destroy,
                                 .predictor = &predictor};
const lp_plugin lp_ltage = {.version = LP_PLUGIN_VERSION,
                            .keys = keys,
                            .create = create_ltage,
                            .destroy = destroy,
                            .predictor = &predictor};
