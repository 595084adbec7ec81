#include "engine/study/search.h"
#include "engine/study/designs.h"
#include "engine/study/steering.h"

enum {
    SEED_POINTS = 63, /* With the baseline, a whole number of vectors. */
    PASS_POINTS = 63,
    LEADERS = 6,
    NO_AXIS = LP_MAX_AXES
};

typedef struct {
    lp_trials *trials;
    size_t limit;
    size_t axis_count;
    lp_steering steering[LP_MAX_AXES];
} search;

/* The leader whose neighbours are being tried. */
typedef struct {
    lp_point point;
    double pressure[LP_MAX_AXES];
    size_t by_pressure[LP_MAX_AXES]; /* Axes, the most pressed first. */
} centre;

static const lp_trial *priced(search *state, const lp_point *point)
{
    size_t index = lp_trials_price(state->trials, point);
    return &state->trials->all.items[index];
}

/* Moves one value towards a stronger (+1) or a weaker (-1) machine, if the axis goes on. */
static bool step(const search *state, lp_point *point, size_t axis, int way)
{
    int next = point->at[axis] + way * state->steering[axis].stronger;
    if (next < 0 || (size_t)next >= state->trials->sweep->axes.items[axis].values.count)
        return false;
    point->at[axis] = (uint16_t)next;
    return true;
}

static bool has_room(const search *state)
{
    const lp_trials *trials = state->trials;
    return trials->queue.count < PASS_POINTS &&
           trials->evaluations + trials->queue.count < state->limit;
}

static void propose(search *state, const lp_point *point)
{
    if (has_room(state) && priced(state, point)->affordable)
        lp_trials_queue(state->trials, lp_trials_price(state->trials, point));
}

/* Weakens the axes in turn, from the least pressed, until the point is affordable. */
static void pay_evenly(search *state, lp_point *point, const size_t *by_pressure, size_t spared)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t rank = state->axis_count; rank-- > 0;) {
            if (priced(state, point)->affordable) return;
            if (by_pressure[rank] != spared) moved |= step(state, point, by_pressure[rank], -1);
        }
    }
}

/* Strengthens the axes in turn, from the most pressed, for as long as the budget lasts. */
static void spend_the_rest(search *state, lp_point *point, const size_t *by_pressure, size_t spared)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t rank = 0; rank < state->axis_count; rank++) {
            lp_point stronger = *point;
            if (by_pressure[rank] == spared || !step(state, &stronger, by_pressure[rank], +1))
                continue;
            if (!priced(state, &stronger)->affordable) continue;
            *point = stronger;
            moved = true;
        }
    }
}

static void propose_seeds(search *state)
{
    const lp_trials *trials = state->trials;
    lp_point *seeds = lp_sobol_design(trials->sweep, SEED_POINTS);
    seeds[0] = lp_point_of_baseline(trials->sweep, trials->plan->baseline);
    /* No path is known yet, so each seed favours other axes. */
    for (size_t i = 0; i < SEED_POINTS && trials->queue.count <= state->limit / 4; i++) {
        size_t order[LP_MAX_AXES] = {0};
        for (size_t a = 0; a < state->axis_count; a++) order[a] = (a + i) % state->axis_count;
        pay_evenly(state, &seeds[i], order, NO_AXIS);
        spend_the_rest(state, &seeds[i], order, NO_AXIS);
        propose(state, &seeds[i]);
    }
    free(seeds);
}

static centre centre_of(const search *state, const lp_trial *leader)
{
    centre here = {.point = leader->point};
    for (size_t axis = 0; axis < state->axis_count; axis++) {
        here.pressure[axis] = lp_pressure_on(&state->steering[axis], &leader->score);
        size_t at = axis;
        for (; at && here.pressure[here.by_pressure[at - 1]] < here.pressure[axis]; at--)
            here.by_pressure[at] = here.by_pressure[at - 1];
        here.by_pressure[at] = axis;
    }
    return here;
}

/* One more of `gains`, paid for by `pays` as far as it goes, and then by all the others. */
static void propose_trade(search *state, const centre *here, size_t gains, size_t pays)
{
    lp_point point = here->point;
    if (!has_room(state) || !step(state, &point, gains, +1)) return;
    if (pays != NO_AXIS && !step(state, &point, pays, -1)) return;
    if (pays != NO_AXIS && !priced(state, &point)->affordable) step(state, &point, pays, -1);
    pay_evenly(state, &point, here->by_pressure, gains);
    spend_the_rest(state, &point, here->by_pressure, pays);
    propose(state, &point);
}

/* Gives up one or more of an axis, to spend on the others or to save. */
static void propose_sales(search *state, const centre *here, size_t axis)
{
    enum { MOST_STEPS = 3 };
    lp_point point = here->point;
    for (int steps = 0; steps < MOST_STEPS && step(state, &point, axis, -1); steps++) {
        lp_point spent = point;
        spend_the_rest(state, &spent, here->by_pressure, axis);
        propose(state, &spent);
        if (!steps) propose(state, &point);
    }
}

/* The most promising come first: those that move the furthest down the ranking by pressure. */
static void propose_around(search *state, const centre *here)
{
    size_t count = state->axis_count;
    const size_t *axes = here->by_pressure;
    for (size_t rank = 0; rank < count; rank++) {
        propose_trade(state, here, axes[rank], NO_AXIS);
        propose_sales(state, here, axes[count - 1 - rank]);
    }
    for (size_t apart = count - 1; apart > 0; apart--)
        for (size_t rank = 0; rank + apart < count; rank++)
            propose_trade(state, here, axes[rank], axes[rank + apart]);
    for (size_t apart = 1; apart < count; apart++)
        for (size_t rank = 0; rank + apart < count; rank++)
            propose_trade(state, here, axes[rank + apart], axes[rank]);
}

static size_t find_leaders(const lp_trials *trials, size_t leaders[LEADERS])
{
    size_t count = 0;
    for (size_t i = 0; i < trials->all.count; i++) {
        const lp_trial *trial = &trials->all.items[i];
        if (trial->state != LP_EVALUATED || !trial->affordable) continue;
        size_t at = count < LEADERS ? count++ : LEADERS;
        for (; at && lp_trial_beats(trial, &trials->all.items[leaders[at - 1]]); at--)
            if (at < LEADERS) leaders[at] = leaders[at - 1];
        if (at < LEADERS) leaders[at] = i;
    }
    return count;
}

lp_status lp_search(lp_trials *trials, size_t limit, lp_error *err)
{
    search state = {trials, limit, trials->sweep->axes.count, {{0}}};
    for (size_t a = 0; a < state.axis_count; a++)
        state.steering[a] = lp_steering_of(&trials->sweep->axes.items[a]);
    propose_seeds(&state);
    lp_status status = LP_OK;
    while (trials->queue.count && (status = lp_trials_run(trials, err)) == LP_OK) {
        size_t leaders[LEADERS], count = find_leaders(trials, leaders);
        for (size_t i = 0; i < count && has_room(&state); i++) {
            centre here = centre_of(&state, &trials->all.items[leaders[i]]);
            propose_around(&state, &here);
        }
    }
    return status;
}
