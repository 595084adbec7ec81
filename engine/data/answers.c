/* The answers for programs to read: JSON and CSV. */
#include "engine/data/answers.h"
#include "engine/recorded_cycles.h"
#include "engine/sample/margins.h"
#include "engine/study/curves.h"
#include <math.h>

#define INTERVALS "confidence_95"
enum { JSON_PLACES = 20 };

const char *const lp_cache_names[LP_CACHE_COUNT] = {"l1i", "l1d", "l2", "llc"};

json_t *lp_settings_json(const lp_scenario *scenario)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < scenario->setting_count; i++)
        json_object_set_new(settings, scenario->settings[i].key,
                            lp_json_text(scenario->settings[i].value));
    return settings;
}

static json_t *kinds_json(const uint64_t counts[LP_EDGE_KIND_COUNT])
{
    json_t *kinds = json_object();
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (counts[kind])
            json_object_set_new(kinds, lp_edge_kind_name(kind), lp_json_count(counts[kind]));
    return kinds;
}

json_t *lp_critical_path_json(const lp_lane_result *figures)
{
    return kinds_json(figures->by_kind);
}

static void set_mpki(json_t *object, const char *name, uint64_t misses, uint64_t instructions)
{
    json_object_set_new(object, name, lp_json_real(lp_per_thousand(misses, instructions)));
}

static void add_mpki(json_t *row, const lp_lane_result *figures, uint64_t instructions)
{
    const lp_cost_counts *counts = &figures->counts;
    json_t *mpki = json_object(), *of_tags = json_object();
    set_mpki(mpki, "branch", counts->mispredictions, instructions);
    set_mpki(mpki, "btb", counts->btb_misses, instructions);
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++) {
        set_mpki(mpki, lp_cache_names[cache], lp_misses_of(figures, cache), instructions);
        set_mpki(of_tags, lp_cache_names[cache], counts->caches[cache].misses, instructions);
    }
    set_mpki(mpki, "itlb", counts->itlb_misses, instructions);
    set_mpki(mpki, "dtlb", counts->dtlb_misses, instructions);
    json_object_set_new(row, "mpki", mpki);
    json_object_set_new(row, "tag_mpki", of_tags);
}

static json_t *prefetchers_json(const lp_lane_result *figures)
{
    json_t *prefetchers = json_object();
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++) {
        uint64_t issued = figures->counts.caches[cache].prefetches;
        if (!issued) continue;
        lp_prefetch_quality quality = lp_prefetch_quality_of(figures, cache);
        json_object_set_new(
            prefetchers, lp_cache_names[cache],
            json_pack("{so so so so so}", "issued", lp_json_count(issued), "useful",
                      lp_json_count(figures->counts.caches[cache].useful_prefetches), "accuracy",
                      lp_json_real(quality.accuracy), "coverage", lp_json_real(quality.coverage),
                      "lateness", lp_json_real(quality.lateness)));
    }
    return prefetchers;
}

static json_t *wrong_path_json(const lp_lane_result *figures)
{
    return json_pack("{so so so so ss?}", "slots", lp_json_count(figures->wrong_path_slots),
                     "l1d_misses", lp_json_count(figures->wrong_path_misses), "useful_l1d_misses",
                     lp_json_count(figures->useful_wrong_path_misses),
                     "mispredictions_without_path",
                     lp_json_count(figures->mispredictions_without_path), "assumed",
                     figures->mispredictions_without_path ? LP_PATHLESS_ASSUMPTION : NULL);
}

static void add_figures(json_t *row, const lp_answers *answers, const lp_answer *answer)
{
    const bool traced = answers->graph->traced;
    const lp_lane_result *figures = &answer->figures;
    json_object_set_new(row, "cycles", lp_json_count(figures->cycles));
    json_object_set_new(row, "ipc", lp_json_real(answer->ipc));
    json_object_set_new(row, "seconds", lp_json_real(answer->seconds));
    json_object_set_new(row, "speedup", lp_json_real(answer->speedup));
    json_object_set_new(row, "in_order_of_time", json_boolean(answer->in_order_of_time));
    json_object_set_new(row, "critical_path",
                        traced ? lp_critical_path_json(figures) : json_null());
    json_object_set_new(row, "critical_edges",
                        traced ? kinds_json(figures->crossings) : json_null());
    json_object_set_new(row, "seams", lp_json_count_if(traced, figures->seams));
    json_object_set_new(row, "mispredictions", lp_json_count(figures->counts.mispredictions));
    add_mpki(row, figures, answers->instructions);
    json_object_set_new(row, "wrong_path", wrong_path_json(figures));
    json_object_set_new(row, "prefetchers", prefetchers_json(figures));
    if (lp_scenario_has(answer->scenario, LP_EDIT_VALUE_PREDICT))
        json_object_set_new(row, "value_prediction",
                            json_pack("{so so so}", "loads", lp_json_count(figures->counts.loads),
                                      "right", lp_json_count(figures->counts.values_right), "wrong",
                                      lp_json_count(figures->counts.values_wrong)));
}

static json_t *answer_json(const lp_answers *answers, const lp_answer *answer)
{
    json_t *row = json_pack("{so so}", "name", lp_json_text(answer->scenario->name), "settings",
                            lp_settings_json(answer->scenario));
    if (answer->unanswerable) {
        json_object_update_new(row, json_pack("{sn sn sn sn sn so}", "cycles", "ipc", "seconds",
                                              "speedup", "critical_path", "unanswerable",
                                              lp_json_text(answer->unanswerable)));
        return row;
    }
    add_figures(row, answers, answer);
    const lp_verdict *verdict = &answer->verified;
    if (verdict->done)
        json_object_set_new(row, "verified",
                            json_pack("{so so ss}", "cycles", lp_json_count(verdict->cycles),
                                      "error", lp_json_real(verdict->error), "mode",
                                      verdict->mode));
    if (verdict->refusal) json_object_set_new(row, "unverifiable", lp_json_text(verdict->refusal));
    return row;
}

json_t *lp_axis_json(const lp_axis *axis)
{
    json_t *values = json_array();
    for (size_t v = 0; v < axis->values.count; v++)
        json_array_append_new(values, lp_json_text(axis->values.items[v]));
    return json_pack("{so so}", "key", lp_json_text(axis->label), "values", values);
}

static json_t *sweep_json(const lp_answers *answers, const lp_set_sweep *placed)
{
    json_t *axes = json_array();
    for (size_t a = 0; a < placed->sweep.axes.count; a++) {
        const lp_axis *axis = &placed->sweep.axes.items[a];
        if (axis->values.count == 1) continue;
        lp_curve curve = lp_curve_of_answers(answers, placed, a);
        size_t knee = curve.knees[LP_DRAM_AS_IS];
        json_t *row = lp_axis_json(axis);
        json_object_set_new(row, "speedups",
                            lp_json_reals(curve.speedups[LP_DRAM_AS_IS], axis->values.count));
        json_object_set_new(row, "knee", lp_json_text(lp_curve_value(&curve, knee)));
        json_array_append_new(axes, row);
        lp_curve_release(&curve);
    }
    size_t best = lp_best_of_sweep(answers, placed);
    return json_pack("{so so so so so}", "name", lp_json_text(placed->sweep.name), "first",
                     lp_json_count(placed->first), "count", lp_json_count(placed->count), "best",
                     lp_json_count_if(best > 0, best), "axes", axes);
}

static json_t *places_json(const lp_answers *answers, lp_grouping by)
{
    if (!answers->graph->traced) return json_null();
    lp_breakdown places = lp_breakdown_of(answers, answers->items, by);
    lp_table *table = lp_places_table(&places, by, answers->items->figures.cycles, JSON_PLACES);
    lp_breakdown_free(&places);
    return lp_rows_json(table);
}

static json_t *threads_json(const lp_answers *answers)
{
    const lp_source_facts *facts = &answers->source->facts;
    json_t *threads = json_array();
    for (size_t i = 0; i < facts->threads.count; i++) {
        const lp_thread_facts *thread = &facts->threads.items[i];
        uint64_t cycles = lp_thread_cycles(answers, answers->items, i);
        json_array_append_new(
            threads,
            json_pack("{so so so so sb so}", "process", lp_json_count(thread->process), "thread",
                      lp_json_count(thread->number), "name", lp_json_text(thread->name),
                      "instructions", lp_json_count(thread->instructions), "measured",
                      thread->measured, "cycles", lp_json_count_if(cycles > 0, cycles)));
    }
    return threads;
}

static json_t *interval_json(double value, double margin)
{
    return json_pack("[oo]", lp_json_real(fmax(value - margin, 0)), lp_json_real(value + margin));
}

void lp_json_add_interval(json_t *row, const char *key, double value, double margin)
{
    if (isnan(margin)) return;
    if (!json_object_get(row, INTERVALS)) json_object_set_new(row, INTERVALS, json_object());
    json_object_set_new(json_object_get(row, INTERVALS), key, interval_json(value, margin));
}

static json_t *path_intervals_json(const lp_answers *answers, const lp_answer *answer)
{
    json_t *kinds = json_object();
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (answer->figures.by_kind[kind])
            json_object_set_new(kinds, lp_edge_kind_name(kind),
                                interval_json((double)answer->figures.by_kind[kind],
                                              lp_kind_margin(answers, answer, kind)));
    return kinds;
}

void lp_json_set_confidence(json_t *row, const lp_answers *answers, const lp_answer *answer)
{
    if (!answers->has_margins || answer->unanswerable) return;
    const double cycles = (double)answer->figures.cycles;
    lp_json_add_interval(row, "cycles", cycles, cycles * answer->cycles_margin);
    lp_json_add_interval(row, "speedup", answer->speedup, answer->speedup * answer->speedup_margin);
    if (lp_has_path_margins(answers, answer))
        json_object_set_new(json_object_get(row, INTERVALS), "critical_path",
                            path_intervals_json(answers, answer));
}

json_t *lp_pass_json(const lp_answers *answers)
{
    const lp_source_facts *facts = &answers->source->facts;
    json_t *root = json_pack("{so}", "instructions", lp_json_count(answers->instructions));
    lp_json_set_ending(root, &answers->ending);
    json_object_update_new(
        root,
        json_pack("{so so so sb so so}", "machine",
                  lp_json_text(answers->items->scenario->machine.name), "warmup_instructions",
                  lp_json_count(answers->graph->warmup_instructions), "wrong_path_instructions",
                  lp_json_count(answers->graph->wrong_path_instructions), "interrupted",
                  answers->interrupted, "warnings", lp_json_names(&answers->warnings),
                  "assumptions", lp_json_names(&facts->assumptions)));
    if (lp_recorded_cycles(answers))
        lp_json_set_count(root, "recorded_cycles", lp_recorded_cycles(answers));
    if (lp_answers_are_sampled(answers))
        lp_json_set_count(root, "sampled_instructions", answers->graph->modelled_instructions);
    return root;
}

json_t *lp_answers_json(const lp_answers *answers)
{
    json_t *root = lp_pass_json(answers), *scenarios = json_array(), *sweeps = json_array();
    for (size_t i = 0; i < answers->count; i++)
        json_array_append_new(scenarios, answer_json(answers, &answers->items[i]));
    for (size_t i = 0; i < answers->set->sweeps.count; i++)
        json_array_append_new(sweeps, sweep_json(answers, &answers->set->sweeps.items[i]));
    for (size_t i = 0; i < answers->count; i++)
        lp_json_set_confidence(json_array_get(scenarios, i), answers, &answers->items[i]);
    json_object_set_new(root, "scenarios", scenarios);
    json_object_set_new(root, "sweeps", sweeps);
    json_object_set_new(root, "threads", threads_json(answers));
    json_object_set_new(root, "functions", places_json(answers, LP_BY_FUNCTION));
    json_object_set_new(root, "lines", places_json(answers, LP_BY_LINE));
    return root;
}

static const char *const csv_figures[] = {
    "cycles",   "ipc",     "seconds",  "speedup",         "branch_mpki",   "l1i_mpki",
    "l1d_mpki", "l2_mpki", "llc_mpki", "verified_cycles", "verified_error"};

static void add_csv_figures(lp_table *table, const lp_answer *answer, uint64_t instructions)
{
    if (answer->unanswerable) {
        for (size_t i = 0; i < LP_COUNT_OF(csv_figures); i++) lp_cell_null(table);
        return;
    }
    const lp_cost_counts *counts = &answer->figures.counts;
    lp_cell_count(table, answer->figures.cycles);
    lp_cell_real(table, answer->ipc);
    lp_cell_real(table, answer->seconds);
    lp_cell_real(table, answer->speedup);
    lp_cell_real(table, lp_per_thousand(counts->mispredictions, instructions));
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++)
        lp_cell_real(table, lp_per_thousand(lp_misses_of(&answer->figures, cache), instructions));
    if (answer->verified.done) {
        lp_cell_count(table, answer->verified.cycles);
        lp_cell_real(table, answer->verified.error);
    } else {
        lp_cell_null(table);
        lp_cell_null(table);
    }
}

static const char *const csv_sample[] = {"cycles_low", "cycles_high", "speedup_low", "speedup_high",
                                         "sampled_instructions"};

static void add_csv_sample(lp_table *table, const lp_answers *answers, const lp_answer *answer)
{
    const bool has_margins = answers->has_margins && !answer->unanswerable;
    const double cycles = (double)answer->figures.cycles;
    lp_cell_interval(table, cycles, has_margins ? cycles * answer->cycles_margin : NAN);
    lp_cell_interval(table, answer->speedup,
                     has_margins ? answer->speedup * answer->speedup_margin : NAN);
    lp_cell_sampled(table, lp_sampled_of(answers));
}

static void add_csv_row(lp_table *table, const lp_answers *answers, const lp_answer *answer,
                        const lp_names *keys)
{
    const uint64_t instructions = answers->instructions;
    lp_cell_text(table, answer->scenario->name);
    add_csv_figures(table, answer, instructions);
    lp_cell_count(table, instructions);
    lp_cell_text(table, answer->unanswerable);
    for (size_t k = 0; k < keys->texts.count; k++)
        lp_cell_text(table, lp_scenario_setting(answer->scenario, keys->texts.items[k]));
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        if (answer->unanswerable || !answers->graph->traced)
            lp_cell_null(table);
        else
            lp_cell_count(table, answer->figures.by_kind[kind]);
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++)
        lp_cell_real(table, answer->unanswerable
                                ? NAN
                                : lp_per_thousand(answer->figures.counts.caches[cache].misses,
                                                  instructions));
    add_csv_sample(table, answers, answer);
}

static void add_csv_column(lp_table *table, const char *prefix, const char *name)
{
    char *key = lp_format("%s%s", prefix, name);
    lp_table_add_column(table, (lp_table_column){.key = key});
    free(key);
}

lp_table *lp_answers_csv(const lp_answers *answers)
{
    lp_names keys = {0};
    for (size_t i = 0; i < answers->count; i++)
        for (size_t s = 0; s < answers->items[i].scenario->setting_count; s++)
            lp_names_intern(&keys, answers->items[i].scenario->settings[s].key);

    lp_table *table = lp_table_new(NULL, 0);
    add_csv_column(table, "", "name");
    for (size_t i = 0; i < LP_COUNT_OF(csv_figures); i++) add_csv_column(table, "", csv_figures[i]);
    add_csv_column(table, "", "instructions");
    add_csv_column(table, "", "unanswerable");
    for (size_t k = 0; k < keys.texts.count; k++) add_csv_column(table, "", keys.texts.items[k]);
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        add_csv_column(table, "path.", lp_edge_kind_name(kind));
    for (lp_cache_id cache = 0; cache < LP_CACHE_COUNT; cache++)
        add_csv_column(table, "tag_mpki.", lp_cache_names[cache]);
    for (size_t i = 0; i < LP_COUNT_OF(csv_sample); i++) add_csv_column(table, "", csv_sample[i]);
    for (size_t i = 0; i < answers->count; i++)
        add_csv_row(table, answers, &answers->items[i], &keys);
    lp_names_free(&keys);
    return table;
}
