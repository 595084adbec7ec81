/* The single tables of counters that other simulators ship. They differ from our bimodal and gshare
 * in how they index, in starting at "not taken", and in ChampSim's training on every kind of
 * branch.
 */
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/modules/builtin.h"
#include "costs/modules/settings.h"

typedef enum { BY_SHIFTED_PC, BY_PC_MODULO_PRIME, BY_FOLDED_PC_AND_HISTORY } indexing;

typedef struct {
    indexing by;
    uint32_t entries, shift;
    int max, taken_from;
    uint64_t history, saved_history;
    bool on_wrong_path;
    uint8_t counters[];
} counter_table;

static counter_table *new_table(const lp_plugin_setup *setup, indexing by, uint32_t bits)
{
    uint32_t entries = (uint32_t)lp_floor_power_of_two(setup->size_bytes * 8 / bits);
    counter_table *self = lp_alloc(1, sizeof *self + entries);
    self->by = by;
    self->entries = entries;
    self->max = (1 << bits) - 1;
    self->taken_from = 1 << (bits - 1);
    return self;
}

static void *create_gem5_local(const lp_plugin_setup *setup, lp_error *err)
{
    uint32_t bits = 2, shift = 2;
    const lp_setting_form forms[] = {lp_one_number("bits", 1, 8, &bits),
                                     lp_one_number("shift", 0, 8, &shift)};
    if (!lp_read_settings(setup, forms, LP_COUNT_OF(forms), err)) return NULL;
    counter_table *self = new_table(setup, BY_SHIFTED_PC, bits);
    self->shift = shift;
    return self;
}

static bool is_prime(uint32_t number)
{
    for (uint32_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0) return false;
    return true;
}

static void *create_champsim_bimodal(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    counter_table *self = new_table(setup, BY_PC_MODULO_PRIME, 2);
    while (!is_prime(self->entries)) self->entries--;
    return self;
}

static void *create_champsim_gshare(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    counter_table *self = new_table(setup, BY_FOLDED_PC_AND_HISTORY, 2);
    self->shift = lp_floor_log2(self->entries);
    self->taken_from = 1; /* It compares with half of 3, rounded down. */
    return self;
}

static uint8_t *counter_of(counter_table *self, uint64_t pc)
{
    if (self->by == BY_PC_MODULO_PRIME) return &self->counters[pc % self->entries];
    uint64_t index = pc >> self->shift;
    if (self->by == BY_FOLDED_PC_AND_HISTORY) index ^= pc ^ index >> self->shift ^ self->history;
    return &self->counters[index & (self->entries - 1)];
}

static lp_plugin_guess predict(void *context, uint64_t pc)
{
    counter_table *self = context;
    int counter = *counter_of(self, pc);
    return (lp_plugin_guess){counter >= self->taken_from, counter != 0 && counter != self->max};
}

static void train(void *context, uint64_t pc, bool taken)
{
    counter_table *self = context;
    uint8_t *counter = counter_of(self, pc);
    *counter = (uint8_t)lp_saturate(*counter, taken, 0, self->max);
}

static void record(void *context, const lp_plugin_branch *branch)
{
    counter_table *self = context;
    if (branch->kind != LP_PLUGIN_CONDITIONAL && !self->on_wrong_path)
        train(self, branch->pc, true);
    self->history = self->history << 1 | branch->taken;
}

static void save(void *context)
{
    counter_table *self = context;
    self->on_wrong_path = true;
    self->saved_history = self->history;
}

static void restore(void *context)
{
    counter_table *self = context;
    self->on_wrong_path = false;
    self->history = self->saved_history;
}

static const lp_plugin_predictor of_conditionals = {predict, train, NULL, save, restore};
static const lp_plugin_predictor of_all_kinds = {predict, train, record, save, restore};

const lp_plugin lp_gem5_local = {.version = LP_PLUGIN_VERSION,
                                 .keys = (const char *const[]){"bits", "shift", NULL},
                                 .create = create_gem5_local,
                                 .destroy = free,
                                 .predictor = &of_conditionals};
const lp_plugin lp_champsim_bimodal = {.version = LP_PLUGIN_VERSION,
                                       .create = create_champsim_bimodal,
                                       .destroy = free,
                                       .predictor = &of_all_kinds};
const lp_plugin lp_champsim_gshare = {.version = LP_PLUGIN_VERSION,
                                      .create = create_champsim_gshare,
                                      .destroy = free,
                                      .predictor = &of_all_kinds};
