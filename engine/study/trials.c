#include "engine/study/trials.h"
#include "base/number.h"
#include "base/suggest.h"
#include <math.h>
#include <string.h>

/* Fewer than a pass can hold, since memory grows with the lanes. */
enum { LANES_PER_PASS = 1024 };

size_t lp_trials_price(lp_trials *trials, const lp_point *point)
{
    const double rounding_slack = 1e-9;
    uint64_t number = lp_sweep_index(trials->sweep, point);
    const uint64_t *known = lp_map_find(&trials->indexes, number);
    if (known) return *known;

    const lp_study_plan *plan = trials->plan;
    lp_trial trial = {
        .point = *point, .score.speedup = NAN, .score.simulated = NAN, .costs = {NAN, NAN}};
    lp_scenario scenario;
    lp_error unused;
    trial.valid = lp_study_plan_scenario(plan, trials->sweep, point, &scenario, &unused) == LP_OK;
    trial.affordable = trial.valid;
    for (lp_cost_kind kind = 0; trial.valid && kind < LP_COST_KIND_COUNT; kind++) {
        double budget = plan->costs[kind].budget;
        trial.costs[kind] = lp_cost_of(&plan->costs[kind], plan->baseline, &scenario);
        if (budget > 0 && trial.costs[kind] > budget * (1 + rounding_slack))
            trial.affordable = false;
    }
    if (trial.valid) lp_scenario_release(&scenario);
    *lp_map_at(&trials->indexes, number) = trials->all.count;
    LP_PUSH(trials->all, trial);
    return trials->all.count - 1;
}

bool lp_trials_queue(lp_trials *trials, size_t index)
{
    lp_trial *trial = &trials->all.items[index];
    if (!trial->valid || trial->state != LP_PRICED) return false;
    trial->state = LP_QUEUED;
    LP_PUSH(trials->queue, index);
    return true;
}

static lp_status add_with_dram(lp_scenario_set *set, const lp_scenario *scenario, double factor,
                               lp_error *err)
{
    const lp_key *key = lp_key_find("dram.latency");
    lp_value_text latency =
        lp_key_number_text(key, lp_key_multiple(key, &scenario->machine, factor));
    lp_assignments assignments = {0};
    lp_add_settings(&assignments, scenario);
    LP_PUSH(assignments, (lp_assignment){.key = key->name, .value = latency.text});
    char *name = lp_format("%s, dram.latency=%s", scenario->name, latency.text);
    lp_status status = lp_scenario_set_add(set, name, assignments.items, assignments.count, err);
    free(name);
    free(assignments.items);
    return status;
}

static lp_status add_trial(const lp_trials *trials, lp_scenario_set *set, size_t index,
                           const double *dram_factor, lp_error *err)
{
    lp_scenario scenario;
    lp_status status = lp_study_plan_scenario(trials->plan, trials->sweep,
                                              &trials->all.items[index].point, &scenario, err);
    if (status != LP_OK) return status;
    if (!dram_factor) {
        LP_PUSH(set->scenarios, scenario);
        return LP_OK;
    }
    status = add_with_dram(set, &scenario, *dram_factor, err);
    lp_scenario_release(&scenario);
    return status;
}

/* `factors` may be NULL. */
static lp_status evaluate(lp_trials *trials, const size_t *indexes, const double *factors,
                          size_t count, lp_score *scores, lp_error *err)
{
    lp_score *lane_scores = LP_NEW_ARRAY(lp_score, LANES_PER_PASS);
    lp_status status = LP_OK;
    for (size_t done = 0; status == LP_OK && done < count;) {
        size_t lanes = LP_MIN(count - done, LANES_PER_PASS - 1);
        lp_scenario_set *set = lp_scenario_set_new(trials->plan->baseline);
        for (size_t i = done; status == LP_OK && i < done + lanes; i++)
            status = add_trial(trials, set, indexes[i], factors ? &factors[i] : NULL, err);
        if (status == LP_OK)
            status =
                trials->evaluator.evaluate(trials->evaluator.context, set, false, lane_scores, err);
        memcpy(scores + done, lane_scores + 1, lanes * sizeof *scores);
        lp_scenario_set_free(set);
        done += lanes;
        trials->evaluations += lanes;
        trials->passes++;
    }
    free(lane_scores);
    return status;
}

lp_status lp_trials_run(lp_trials *trials, lp_error *err)
{
    size_t count = trials->queue.count;
    lp_score *scores = LP_NEW_ARRAY(lp_score, count);
    lp_status status = evaluate(trials, trials->queue.items, NULL, count, scores, err);
    for (size_t i = 0; status == LP_OK && i < count; i++) {
        lp_trial *trial = &trials->all.items[trials->queue.items[i]];
        trial->score = scores[i];
        trial->state = LP_EVALUATED;
    }
    trials->queue.count = 0;
    free(scores);
    return status;
}

lp_status lp_trials_run_with_dram(lp_trials *trials, const size_t *indexes, const double *factors,
                                  size_t count, double *speedups, lp_error *err)
{
    lp_score *scores = LP_NEW_ARRAY(lp_score, count);
    lp_status status = evaluate(trials, indexes, factors, count, scores, err);
    for (size_t i = 0; i < count; i++) speedups[i] = scores[i].speedup;
    free(scores);
    return status;
}

lp_status lp_trials_simulate(lp_trials *trials, const size_t *indexes, size_t count, lp_error *err)
{
    lp_score *scores = LP_NEW_ARRAY(lp_score, 1 + count);
    lp_scenario_set *set = lp_scenario_set_new(trials->plan->baseline);
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < count; i++)
        status = add_trial(trials, set, indexes[i], NULL, err);
    if (status == LP_OK)
        status = trials->evaluator.evaluate(trials->evaluator.context, set, true, scores, err);
    for (size_t i = 0; status == LP_OK && i < count; i++)
        trials->all.items[indexes[i]].score.simulated = scores[1 + i].simulated;
    lp_scenario_set_free(set);
    free(scores);
    return status;
}

void lp_trials_release(lp_trials *trials)
{
    free(trials->all.items);
    free(trials->queue.items);
    lp_map_free(&trials->indexes);
    *trials = (lp_trials){0};
}

double lp_trial_cost(const lp_trial *trial)
{
    return isnan(trial->costs[LP_AREA]) ? trial->costs[LP_POWER] : trial->costs[LP_AREA];
}

bool lp_trial_beats(const lp_trial *trial, const lp_trial *other)
{
    if (trial->score.speedup != other->score.speedup)
        return trial->score.speedup > other->score.speedup;
    return lp_trial_cost(trial) < lp_trial_cost(other);
}

static double distance_from_baseline(const lp_axis *axis, size_t index, const lp_machine *machine)
{
    const lp_key *key = lp_key_find(axis->keys.items[0]);
    const char *value = axis->values.items[index];
    double number;
    if (lp_parse_multiple(value, &number)) return fabs(number - 1);
    if (!key) return !lp_same_name(value, "none");
    if (lp_axis_number(axis, index, &number)) return fabs(number - lp_key_number(key, machine));
    return !lp_same_name(value, lp_key_text(key, machine).text);
}

lp_point lp_point_of_baseline(const lp_sweep *sweep, const lp_scenario *baseline)
{
    lp_point point = {{0}};
    for (size_t a = 0; a < sweep->axes.count; a++) {
        const lp_axis *axis = &sweep->axes.items[a];
        for (size_t v = 1; v < axis->values.count; v++)
            if (distance_from_baseline(axis, v, &baseline->machine) <
                distance_from_baseline(axis, point.at[a], &baseline->machine))
                point.at[a] = (uint16_t)v;
    }
    return point;
}
