#include "costs/value_predictor.h"
#include "base/alloc.h"
#include "costs/bits.h"
#include "costs/draw.h"

/* A wrong value costs a squash, so an entry speaks only after this many right guesses in a row. */
enum { CONFIDENT = 15 };

typedef struct {
    uint64_t key, value, stride;
    int confidence;
} entry;

struct lp_value_predictor {
    lp_value_predictor_kind kind;
    double share;
    uint64_t draw_key, loads;
    uint32_t entry_count;
    entry entries[];
};

lp_value_predictor *lp_value_predictor_new(const lp_machine *machine)
{
    uint32_t entries = machine->value_predict_entries;
    lp_value_predictor *predictor = lp_alloc(1, sizeof *predictor + entries * sizeof(entry));
    predictor->kind = machine->value_predict_predictor;
    predictor->share = machine->value_predict_share;
    predictor->draw_key = lp_draw_key(machine->model_seed, LP_DRAW_VALUES);
    predictor->entry_count = entries;
    return predictor;
}

void lp_value_predictor_free(lp_value_predictor *predictor)
{
    free(predictor);
}

static lp_value_outcome predict_and_train(lp_value_predictor *predictor, uint64_t key,
                                          uint64_t value)
{
    entry *found = &predictor->entries[lp_index_of(lp_spread(key), predictor->entry_count)];
    if (found->key != key) {
        *found = (entry){.key = key, .value = value};
        return LP_VALUE_NOT_PREDICTED;
    }
    bool spoke = found->confidence == CONFIDENT, right = value == found->value + found->stride;
    found->confidence = right ? LP_MIN(found->confidence + 1, CONFIDENT) : 0;
    if (predictor->kind == LP_VALUE_STRIDE) found->stride = value - found->value;
    found->value = value;
    if (!spoke) return LP_VALUE_NOT_PREDICTED;
    return right ? LP_VALUE_RIGHT : LP_VALUE_WRONG;
}

lp_value_outcome lp_value_predictor_load(lp_value_predictor *predictor, uint64_t pc,
                                         unsigned position, uint64_t value, bool selected)
{
    uint64_t number = predictor->loads++;
    if (!selected) return LP_VALUE_NOT_PREDICTED;
    lp_value_outcome outcome = LP_VALUE_RIGHT;
    if (predictor->kind != LP_VALUE_ORACLE)
        outcome = predict_and_train(predictor, pc * LP_MAX_UOPS + position + 1, value);
    return lp_draw(predictor->draw_key, number, predictor->share) ? outcome
                                                                  : LP_VALUE_NOT_PREDICTED;
}
