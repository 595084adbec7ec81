/* TAGE-SC-L, after André Seznec's entries to the branch prediction championships of 2014 and 2016:
 * TAGE, then a statistical corrector, then a loop predictor. */
#include "base/alloc.h"
#include "costs/modules/builtin.h"
#include "costs/modules/corrector.h"
#include "costs/modules/loop_predictor.h"

/* One part in so many of the storage. TAGE gets the rest. */
enum { CORRECTOR_SHARE = 8, LOOP_SHARE = 64 };
enum { TRUST_MIN = -64, TRUST_MAX = 63 };

typedef struct {
    lp_tage tage;
    lp_corrector corrector;
    lp_corrector_history saved_history;
    lp_loop *loops;
    uint32_t loop_count;
    int loop_trust;       /* From 0 up, a loop that is known overrides the rest. */
    bool corrected_taken; /* The last prediction, before the loop predictor's say. */
} tage_sc_l;

static void *create(const lp_plugin_setup *setup, lp_error *err)
{
    (void)err;
    tage_sc_l *self = LP_NEW(tage_sc_l);
    uint64_t corrector_bytes = setup->size_bytes / CORRECTOR_SHARE;
    self->loop_count = (uint32_t)LP_MAX(setup->size_bytes / LOOP_SHARE / sizeof(lp_loop), 1);
    self->loops = LP_NEW_ARRAY(lp_loop, self->loop_count);
    lp_corrector_init(&self->corrector, corrector_bytes);
    lp_tage_init(&self->tage,
                 setup->size_bytes - corrector_bytes - self->loop_count * sizeof(lp_loop));
    return self;
}

static void destroy(void *context)
{
    tage_sc_l *self = context;
    lp_tage_free(&self->tage);
    lp_corrector_free(&self->corrector);
    free(self->loops);
    free(self);
}

static lp_loop *loop_of(const tage_sc_l *self, uint64_t pc)
{
    return &self->loops[lp_index_of(lp_spread(pc), self->loop_count)];
}

static lp_plugin_guess predict(void *context, uint64_t pc)
{
    tage_sc_l *self = context;
    lp_plugin_guess guess =
        lp_corrector_predict(&self->corrector, pc, lp_tage_predict(&self->tage, pc));
    self->corrected_taken = guess.taken;
    const lp_loop *loop = loop_of(self, pc);
    if (lp_loop_knows(loop, pc) && self->loop_trust >= 0)
        return (lp_plugin_guess){.taken = lp_loop_predict(loop)};
    return guess;
}

static void train(void *context, uint64_t pc, bool taken)
{
    tage_sc_l *self = context;
    bool others_wrong = self->corrected_taken != taken;
    lp_loop *loop = loop_of(self, pc);
    if (lp_loop_knows(loop, pc) && lp_loop_predict(loop) != self->corrected_taken)
        self->loop_trust = lp_saturate(self->loop_trust, others_wrong, TRUST_MIN, TRUST_MAX);
    lp_loop_train(loop, pc, taken, others_wrong);
    lp_corrector_train(&self->corrector, taken);
    lp_tage_train(&self->tage, taken);
}

static void record(void *context, const lp_plugin_branch *branch)
{
    tage_sc_l *self = context;
    lp_path_add(&self->tage.history, branch->pc, branch->taken ? branch->next_pc : 0);
    lp_corrector_record(&self->corrector, branch);
}

static void save(void *context)
{
    tage_sc_l *self = context;
    lp_path_save(&self->tage.history);
    self->saved_history = self->corrector.history;
}

static void restore(void *context)
{
    tage_sc_l *self = context;
    lp_path_restore(&self->tage.history);
    self->corrector.history = self->saved_history;
}

static const lp_plugin_predictor predictor = {predict, train, record, save, restore};

const lp_plugin lp_tage_sc_l = {
    .version = LP_PLUGIN_VERSION, .create = create, .destroy = destroy, .predictor = &predictor};
