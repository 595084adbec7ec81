/* A branch predictor plug-in: gshare. With its defaults it predicts as the built-in one does.
 *
 *   branch.predictor = plugin:gshare.so
 *   branch.plugin.entries = 4096   ; a power of two; by default what branch.size holds
 *   branch.plugin.history = 12     ; outcomes in the index; by default as many as fit
 */
#include <longpole/plugin.h>

enum { STRONGLY_NOT_TAKEN = -2, STRONGLY_TAKEN = 1, MAX_HISTORY = 63, MAX_ENTRIES = 1 << 28 };

typedef struct {
    uint64_t index_mask, history_mask;
    uint64_t history, saved_history;
    int8_t counters[];
} gshare;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    uint64_t entries = 1, history = MAX_HISTORY;
    while (2 * entries <= 4 * setup->size_bytes) entries *= 2; /* Four counters to a byte. */
    if (!lp_plugin_number(setup, "entries", 1, MAX_ENTRIES, &entries, err) ||
        !lp_plugin_number(setup, "history", 0, MAX_HISTORY, &history, err))
        return NULL;
    if (entries & (entries - 1)) {
        snprintf(err->message, sizeof err->message, "entries must be a power of two");
        return NULL;
    }
    gshare *self = calloc(1, sizeof *self + entries);
    if (!self) return NULL;
    self->index_mask = entries - 1;
    self->history_mask = ((uint64_t)1 << history) - 1;
    return self;
}

static int8_t *counter_of(gshare *self, uint64_t pc)
{
    return &self->counters[(pc ^ pc >> 2 ^ self->history) & self->index_mask];
}

static lp_plugin_guess predict(void *self, uint64_t pc)
{
    int8_t counter = *counter_of(self, pc);
    bool strong = counter == STRONGLY_TAKEN || counter == STRONGLY_NOT_TAKEN;
    return (lp_plugin_guess){.taken = counter >= 0, .low_confidence = !strong};
}

static void train(void *self, uint64_t pc, bool taken)
{
    int8_t *counter = counter_of(self, pc);
    if (taken && *counter < STRONGLY_TAKEN) ++*counter;
    if (!taken && *counter > STRONGLY_NOT_TAKEN) --*counter;
}

static void record(void *context, const lp_plugin_branch *branch)
{
    gshare *self = context;
    if (branch->kind == LP_PLUGIN_CONDITIONAL)
        self->history = (self->history << 1 | branch->taken) & self->history_mask;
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

static const char *const keys[] = {"entries", "history", NULL};
static const lp_plugin_predictor predictor = {predict, train, record, save, restore};

const lp_plugin longpole_plugin = {.version = LP_PLUGIN_VERSION,
                                   .keys = keys,
                                   .create = create,
                                   .destroy = free,
                                   .predictor = &predictor};
