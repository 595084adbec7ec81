#include "engine/data/stored_answers.h"
#include <jansson.h>
#include <math.h>

const char *const lp_mpki_names[LP_MPKI_COUNT] = {"branch", "btb", "l1i",  "l1d",
                                                  "l2",     "llc", "itlb", "dtlb"};

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static uint64_t count_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

/* The low end is never below 0, so only the high one tells. */
static double margin_at(const json_t *row, const char *key)
{
    const json_t *high =
        json_array_get(json_object_get(json_object_get(row, "confidence_95"), key), 1);
    return json_is_number(high) ? json_number_value(high) / number_at(row, key) - 1 : NAN;
}

static lp_stored_answer answer_of(const json_t *row, bool is_sampled)
{
    lp_stored_answer answer = {
        .unanswerable = lp_strdup(json_string_value(json_object_get(row, "unanswerable"))),
        .has_path = json_is_object(json_object_get(row, "critical_path")),
        .figures.cycles = count_at(row, "cycles"),
        .cycles = number_at(row, "cycles"),
        .seconds = number_at(row, "seconds"),
        .cycles_margin = is_sampled ? margin_at(row, "cycles") : 0,
        .speedup_margin = is_sampled ? margin_at(row, "speedup") : 0,
        .simulated_cycles = number_at(json_object_get(row, "verified"), "cycles")};
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++) {
        const char *name = lp_edge_kind_name(kind);
        answer.figures.by_kind[kind] = count_at(json_object_get(row, "critical_path"), name);
        answer.figures.crossings[kind] = count_at(json_object_get(row, "critical_edges"), name);
    }
    for (size_t i = 0; i < LP_MPKI_COUNT; i++)
        answer.mpki[i] = number_at(json_object_get(row, "mpki"), lp_mpki_names[i]);
    return answer;
}

lp_stored_answers lp_stored_answers_load(const char *path)
{
    json_t *root = json_load_file(path, 0, NULL);
    const json_t *exit_status = json_object_get(root, "exit_status"),
                 *rows = json_object_get(root, "scenarios"),
                 *warnings = json_object_get(root, "warnings");
    lp_stored_answers stored = {
        .instructions = count_at(root, "instructions"),
        .sampled_instructions = count_at(root, "sampled_instructions"),
        .facts = {.format = "program",
                  .exited = json_is_integer(exit_status),
                  .exit_status = (int)json_integer_value(exit_status),
                  .ran_on = json_is_true(json_object_get(root, "ran_on")),
                  /* One that does not say is from when every run was repeatable. */
                  .repeatable = !json_is_false(json_object_get(root, "repeatable"))},
        .is_complete = !json_is_true(json_object_get(root, "interrupted")) &&
                       !json_is_true(json_object_get(root, "verification_interrupted"))};
    for (size_t i = 0; i < json_array_size(warnings); i++)
        lp_names_intern(&stored.facts.warnings, json_string_value(json_array_get(warnings, i)));
    for (size_t i = 0; i < json_array_size(rows); i++)
        LP_PUSH(stored.answers, answer_of(json_array_get(rows, i), stored.sampled_instructions));
    json_decref(root);
    return stored;
}

void lp_stored_answers_release(lp_stored_answers *stored)
{
    for (size_t i = 0; i < stored->answers.count; i++) free(stored->answers.items[i].unanswerable);
    free(stored->answers.items);
    lp_source_facts_free(&stored->facts);
    *stored = (lp_stored_answers){0};
}
