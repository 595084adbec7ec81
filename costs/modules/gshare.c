/* The bimodal and gshare predictors: two-bit counters, indexed by the PC alone or by the PC
 * exclusive-or the latest outcomes (McFarling, "Combining Branch Predictors", 1993). */
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/modules/builtin.h"

enum { COUNTERS_PER_BYTE = 4, COUNTER_MIN = -2, COUNTER_MAX = 1 };

typedef struct {
    uint64_t mask, history, saved_history;
    int8_t counters[]; /* Taken from 0 up. */
} gshare;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    uint64_t entries = lp_floor_power_of_two(setup->size_bytes * COUNTERS_PER_BYTE);
    gshare *self = lp_alloc(1, sizeof *self + entries);
    self->mask = entries - 1;
    return self;
}

static int8_t *counter_of(gshare *self, uint64_t pc)
{
    /* The shift fills the low bits where instructions are aligned. */
    return &self->counters[(pc ^ pc >> 2 ^ self->history) & self->mask];
}

static lp_plugin_guess predict(void *self, uint64_t pc)
{
    int8_t counter = *counter_of(self, pc);
    return (lp_plugin_guess){counter >= 0, counter != COUNTER_MIN && counter != COUNTER_MAX};
}

static void train(void *self, uint64_t pc, bool taken)
{
    int8_t *counter = counter_of(self, pc);
    *counter = (int8_t)lp_saturate(*counter, taken, COUNTER_MIN, COUNTER_MAX);
}

static void record(void *context, const lp_plugin_branch *branch)
{
    gshare *self = context;
    if (branch->kind == LP_PLUGIN_CONDITIONAL) self->history = self->history << 1 | branch->taken;
}

static void save(void *context)
{
    gshare *self = context;
    self->saved_history = self->history;
}

static void restore(void *context)
{
    gshare *self = context;
    self->history = self->saved_history;
}

static const lp_plugin_predictor with_history = {predict, train, record, save, restore};
static const lp_plugin_predictor without_history = {predict, train, NULL, save, restore};

const lp_plugin lp_gshare = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = free, .predictor = &with_history};
const lp_plugin lp_bimodal = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = free, .predictor = &without_history};
