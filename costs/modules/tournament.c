/* The tournament predictor of the Alpha 21264 (Kessler, IEEE Micro, 1999). One table of counters is
 * indexed by the branch's own latest outcomes, and one by those of all branches. A third, indexed
 * as the second is, learns which to believe. As in gem5, jumps, calls and returns count as taken
 * branches in the global history and its table. */
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/modules/builtin.h"
#include "costs/modules/settings.h"

enum { LOCAL, GLOBAL, CHOICE, TABLES, MOST_ENTRIES = 1 << 26 };

typedef struct {
    uint8_t *counters;
    uint32_t mask;
    int max;
} table;

typedef struct {
    uint32_t *history, was;
} overwritten;

typedef struct {
    table tables[TABLES];
    uint32_t *local_histories, history_mask, shift;
    uint32_t global_history, saved_history;
    bool on_wrong_path;
    LP_ARRAY(overwritten) undo; /* The local histories that the wrong path has changed. */
} tournament;

static uint32_t scaled_mask(uint32_t entries, int doublings)
{
    return (1U << LP_MAX((int)lp_floor_log2(entries) + doublings, 0)) - 1;
}

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    uint32_t entries[TABLES] = {2048, 8192, 8192}, bits[TABLES] = {2, 2, 2};
    uint32_t histories = 2048, shift = 2;
    const lp_setting_form forms[] = {{"entries", 2, MOST_ENTRIES, entries, TABLES, TABLES, NULL},
                                     {"bits", 1, 8, bits, TABLES, TABLES, NULL},
                                     lp_one_number("histories", 1, MOST_ENTRIES, &histories),
                                     lp_one_number("shift", 0, 8, &shift)};
    if (!lp_read_settings(setup, forms, LP_COUNT_OF(forms), err)) return NULL;
    double storage = (double)histories * lp_floor_log2(entries[LOCAL]);
    for (int i = 0; i < TABLES; i++) storage += (double)entries[i] * bits[i];
    int doublings = lp_doublings_to_fit(setup, storage);

    tournament *self = LP_NEW(tournament);
    for (int i = 0; i < TABLES; i++) {
        uint32_t mask = scaled_mask(entries[i], doublings);
        self->tables[i] = (table){LP_NEW_ARRAY(uint8_t, mask + 1), mask, (1 << bits[i]) - 1};
    }
    self->history_mask = scaled_mask(histories, doublings);
    self->local_histories = LP_NEW_ARRAY(uint32_t, self->history_mask + 1);
    self->shift = shift;
    return self;
}

static void destroy(void *context)
{
    tournament *self = context;
    for (int i = 0; i < TABLES; i++) free(self->tables[i].counters);
    free(self->local_histories);
    free(self->undo.items);
    free(self);
}

static uint32_t *local_history(const tournament *self, uint64_t pc)
{
    return &self->local_histories[pc >> self->shift & self->history_mask];
}

static uint8_t *counter_of(const tournament *self, int which, uint64_t pc)
{
    uint32_t history = which == LOCAL ? *local_history(self, pc) : self->global_history;
    return &self->tables[which].counters[history & self->tables[which].mask];
}

static lp_plugin_guess ask(const tournament *self, int which, uint64_t pc)
{
    int counter = *counter_of(self, which, pc), max = self->tables[which].max;
    return (lp_plugin_guess){2 * counter > max, counter != 0 && counter != max};
}

static void teach(tournament *self, int which, uint64_t pc, bool up)
{
    uint8_t *counter = counter_of(self, which, pc);
    *counter = (uint8_t)lp_saturate(*counter, up, 0, self->tables[which].max);
}

static lp_plugin_guess predict(void *self, uint64_t pc)
{
    return ask(self, ask(self, CHOICE, pc).taken ? GLOBAL : LOCAL, pc);
}

static void train(void *self, uint64_t pc, bool taken)
{
    bool by_global = ask(self, GLOBAL, pc).taken;
    if (by_global != ask(self, LOCAL, pc).taken) teach(self, CHOICE, pc, by_global == taken);
    teach(self, GLOBAL, pc, taken);
    teach(self, LOCAL, pc, taken);
}

static void record(void *context, const lp_plugin_branch *branch)
{
    tournament *self = context;
    if (branch->kind == LP_PLUGIN_CONDITIONAL) {
        uint32_t *history = local_history(self, branch->pc);
        if (self->on_wrong_path) LP_PUSH(self->undo, (overwritten){history, *history});
        *history = *history << 1 | branch->taken;
    } else if (!self->on_wrong_path) {
        teach(self, GLOBAL, branch->pc, true);
    }
    self->global_history = self->global_history << 1 | branch->taken;
}

static void save(void *context)
{
    tournament *self = context;
    self->on_wrong_path = true;
    self->saved_history = self->global_history;
}

static void restore(void *context)
{
    tournament *self = context;
    while (self->undo.count) {
        const overwritten *latest = &self->undo.items[--self->undo.count];
        *latest->history = latest->was;
    }
    self->on_wrong_path = false;
    self->global_history = self->saved_history;
}

static const lp_plugin_predictor predictor = {predict, train, record, save, restore};

const lp_plugin lp_tournament = {
    .version = LP_PLUGIN_VERSION,
    .keys = (const char *const[]){"entries", "bits", "histories", "shift", NULL},
    .create = create,
    .destroy = destroy,
    .predictor = &predictor};
