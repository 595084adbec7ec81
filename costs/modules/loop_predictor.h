/* costs/modules/loop_predictor.h: the loop part of TAGE-SC-L. It counts the trips of loops too
 * long for any history, and speaks once a count has repeated. */
#ifndef LP_COSTS_MODULES_LOOP_PREDICTOR_H
#define LP_COSTS_MODULES_LOOP_PREDICTOR_H
#include "costs/bits.h"

enum { LP_LOOP_CONFIDENT = 3, LP_LOOP_MAX_AGE = 7, LP_LOOP_MIN_TRIPS = 8 };

typedef struct {
    uint16_t tag, trips, iteration;
    uint8_t confidence : 4, age : 3;
    bool body_taken : 1; /* The direction that stays in the loop. */
} lp_loop;

static inline uint16_t lp_loop_tag(uint64_t pc)
{
    return (uint16_t)(pc ^ pc >> 16);
}

static inline bool lp_loop_knows(const lp_loop *loop, uint64_t pc)
{
    return (loop->tag == lp_loop_tag(pc)) & (loop->confidence == LP_LOOP_CONFIDENT);
}

static inline bool lp_loop_predict(const lp_loop *loop)
{
    return loop->body_taken != (loop->iteration == loop->trips);
}

/* `others_wrong` is whether the rest of the predictor missed this branch. */
static inline void lp_loop_train(lp_loop *loop, uint64_t pc, bool taken, bool others_wrong)
{
    if (loop->tag != lp_loop_tag(pc)) {
        if (!others_wrong) return;
        /* A misprediction is taken for a loop's exit. */
        if (loop->age == 0)
            *loop = (lp_loop){.tag = lp_loop_tag(pc), .age = LP_LOOP_MAX_AGE, .body_taken = !taken};
        else
            loop->age--;
    } else if (taken == loop->body_taken) {
        if (loop->iteration++ == loop->trips) loop->confidence = 0;
    } else if (loop->iteration < LP_LOOP_MIN_TRIPS) {
        *loop = (lp_loop){0};
    } else {
        bool repeated = loop->iteration == loop->trips;
        if (repeated && others_wrong) loop->age = LP_LOOP_MAX_AGE;
        loop->confidence = repeated ? lp_saturate(loop->confidence, true, 0, LP_LOOP_CONFIDENT) : 0;
        loop->trips = loop->iteration;
        loop->iteration = 0;
    }
}
#endif
