#include "engine/data/why.h"
#include "engine/data/bottlenecks.h"
#include <inttypes.h>

enum { LISTED_PATTERNS = 50, LISTED_BRANCHES = 20 };

#define TEXT(key) \
    { \
        key, key, LP_SHOW_TEXT, 0 \
    }
#define NUMBER(key) \
    { \
        key, key, LP_SHOW_NUMBER, 3 \
    }
#define SPOT_COLUMNS \
    TEXT("function"), TEXT("file"), NUMBER("line"), {"pc", "pc", LP_SHOW_HEX, 0}, \
        TEXT("instruction")

static void number_cell(lp_table *table, int64_t number)
{
    if (lp_present(number))
        lp_cell_integer(table, number);
    else
        lp_cell_null(table);
}

static void spot_cells(lp_table *table, const lp_code *code, int64_t instruction)
{
    lp_spot spot = lp_spot_of(code, instruction);
    lp_cell_text(table, spot.function);
    lp_cell_text(table, spot.file);
    number_cell(table, spot.line ? spot.line : LP_ABSENT);
    if (spot.text)
        lp_cell_count(table, spot.pc);
    else
        lp_cell_null(table);
    lp_cell_text(table, spot.text);
}

static void set_number(json_t *object, const char *key, int64_t number)
{
    json_object_set_new(object, key, lp_present(number) ? json_integer(number) : json_null());
}

/* A flow, with where it is in the source. */
static json_t *flow_json(const lp_code *code, int64_t flow, int64_t instruction)
{
    static const lp_table_column columns[] = {NUMBER("flow"), SPOT_COLUMNS};
    lp_table *table = LP_TABLE_OF(columns);
    lp_cell_integer(table, flow);
    spot_cells(table, code, instruction);
    json_t *rows = lp_rows_json(table), *row = json_incref(json_array_get(rows, 0));
    json_decref(rows);
    return row;
}

lp_table *lp_segments_table(const lp_chain *chain, const lp_code *code)
{
    static const lp_table_column columns[] = {NUMBER("begin"), NUMBER("end"),  NUMBER("cycles"),
                                              TEXT("cause"),   NUMBER("flow"), NUMBER("blocker"),
                                              SPOT_COLUMNS};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < chain->segments.count; i++) {
        const lp_segment *segment = &chain->segments.items[i];
        lp_cell_integer(table, segment->begin);
        lp_cell_integer(table, segment->end);
        lp_cell_integer(table, segment->end - segment->begin);
        lp_cell_text(table, lp_cause_terms[segment->cause].name);
        lp_cell_integer(table, segment->flow);
        number_cell(table, segment->blocker);
        spot_cells(table, code, segment->instruction);
    }
    return table;
}

json_t *lp_chain_json(const lp_chain *chain, const lp_code *code)
{
    if (!chain->flow) return json_null();
    json_t *object = flow_json(code, chain->flow, chain->instruction), *head = json_null();
    json_object_set_new(object, "symptom", json_string(lp_seen_terms[chain->symptom].name));
    set_number(object, "begin", chain->begin);
    set_number(object, "end", chain->end);
    set_number(object, "cycles", chain->end - chain->begin);
    if (lp_present(chain->head)) {
        head = flow_json(code, chain->head, chain->head_instruction);
        set_number(head, "cycles", chain->head_cycles);
    }
    json_object_set_new(object, "head", head);
    json_object_set_new(object, "segments", lp_rows_json(lp_segments_table(chain, code)));
    return object;
}

lp_table *lp_findings_table(const lp_why *why)
{
    static const lp_table_column columns[] = {
        TEXT("title"),       TEXT("kind"),          NUMBER("cycles"),     NUMBER("share"),
        SPOT_COLUMNS,        TEXT("scenario"),      NUMBER("speedup"),    TEXT("unanswerable"),
        TEXT("explanation"), NUMBER("path_cycles"), NUMBER("place_count")};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < why->findings.count; i++) {
        const lp_finding *finding = &why->findings.items[i];
        lp_cell_text(table, lp_finding_terms[finding->kind].words);
        lp_cell_text(table, lp_finding_terms[finding->kind].name);
        lp_cell_integer(table, finding->cycles);
        lp_cell_real(table, (double)finding->cycles / (double)why->cycles);
        spot_cells(table, why->code, finding->places.items[0]);
        lp_cell_text(table, finding->remedies.items->scenario);
        lp_cell_real(table, finding->remedies.items->speedup);
        lp_cell_text(table, finding->remedies.items->no_speedup);
        lp_cell_text(table, finding->explanation);
        lp_cell_integer(table, finding->path_cycles);
        lp_cell_count(table, finding->place_count);
    }
    return table;
}

static json_t *patterns_json(const lp_why *why)
{
    static const lp_table_column columns[] = {TEXT("topic"), NUMBER("cycles"), NUMBER("instances"),
                                              SPOT_COLUMNS};
    lp_table *table = LP_TABLE_OF(columns);
    const lp_pattern *patterns = why->patterns.items;
    size_t count = LP_MIN(why->patterns.count, LISTED_PATTERNS);
    for (size_t i = 0; i < count; i++) {
        lp_cell_text(table, lp_time_terms[patterns[i].topic].name);
        lp_cell_integer(table, patterns[i].cycles);
        lp_cell_integer(table, patterns[i].instances);
        spot_cells(table, why->code, patterns[i].instruction);
    }
    json_t *rows = lp_rows_json(table);
    for (size_t i = 0; i < count; i++) {
        json_t *causes = json_object();
        for (size_t cause = 0; cause < LP_CAUSE_COUNT; cause++)
            if (patterns[i].by_cause[cause])
                set_number(causes, lp_cause_terms[cause].name, patterns[i].by_cause[cause]);
        json_object_set_new(json_array_get(rows, i), "causes", causes);
    }
    return rows;
}

#define SET_FIELD(object, study, field) set_number(object, #field, (study)->field)
#define SET_REAL(object, study, field) \
    json_object_set_new(object, #field, lp_json_real((study)->field))

static json_t *mshrs_json(const lp_mshr_study *study)
{
    static const char *const holders[LP_HELD_BY_COUNT] = {"wrong_path", "same_iteration",
                                                          "other_iteration", "other_code"};
    if (!study->resource) return json_null();
    json_t *object = json_pack("{so}", "resource", lp_json_text(study->resource));
    SET_FIELD(object, study, capacity);
    SET_FIELD(object, study, entry_cycles);
    SET_FIELD(object, study, wrong_path_entry_cycles);
    SET_REAL(object, study, iterations_apart);
    json_t *waits = json_object();
    for (size_t i = 0; i < LP_HELD_BY_COUNT; i++)
        set_number(waits, holders[i], study->wait_cycles[i]);
    json_object_set_new(object, "wait_cycles_behind", waits);
    return object;
}

static json_t *queue_json(const lp_queue_study *study)
{
    json_t *object = json_object();
    SET_FIELD(object, study, entry_cycles);
    SET_FIELD(object, study, wrong_path_entry_cycles);
    SET_FIELD(object, study, stolen_cycles);
    SET_FIELD(object, study, window_cycles);
    SET_REAL(object, study, ipc_correlation);
    SET_REAL(object, study, delay_correlation);
    SET_REAL(object, study, ipc_slope);
    SET_REAL(object, study, ipc_intercept);
    return object;
}

static json_t *branches_json(const lp_why *why)
{
    static const lp_table_column columns[] = {NUMBER("squashed"), NUMBER("mispredictions"),
                                              NUMBER("in_burst"), NUMBER("returns_spoilt"),
                                              SPOT_COLUMNS};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < LP_MIN(why->studies.squashes.branches.count, LISTED_BRANCHES); i++) {
        const lp_branch_record *branch = &why->studies.squashes.branches.items[i];
        lp_cell_integer(table, branch->squashed);
        lp_cell_integer(table, branch->mispredictions);
        lp_cell_integer(table, branch->in_burst);
        lp_cell_integer(table, branch->returns_spoilt);
        spot_cells(table, why->code, branch->instruction);
    }
    return lp_rows_json(table);
}

static json_t *squashes_json(const lp_why *why)
{
    const lp_squash_study *study = &why->studies.squashes;
    json_t *object = json_object();
    SET_FIELD(object, study, mispredictions);
    SET_FIELD(object, study, squashed);
    SET_FIELD(object, study, bursts);
    SET_FIELD(object, study, longest_burst);
    SET_FIELD(object, study, in_bursts);
    SET_FIELD(object, study, in_bursts_across_functions);
    SET_FIELD(object, study, stack_moving_squashes);
    SET_FIELD(object, study, spoilt_returns);
    SET_FIELD(object, study, cascades);
    SET_FIELD(object, study, longest_cascade);
    json_object_set_new(object, "branches", branches_json(why));
    return object;
}

static json_t *remedies_json(const lp_finding *finding)
{
    static const lp_table_column columns[] = {TEXT("by"),           TEXT("action"),
                                              TEXT("scenario"),     NUMBER("speedup"),
                                              TEXT("unanswerable"), NUMBER("lines")};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < finding->remedies.count; i++) {
        const lp_remedy *remedy = &finding->remedies.items[i];
        lp_cell_text(table, lp_fixer_terms[remedy->by].name);
        lp_cell_text(table, remedy->action);
        lp_cell_text(table, remedy->scenario);
        lp_cell_real(table, remedy->speedup);
        lp_cell_text(table, remedy->no_speedup);
        number_cell(table, remedy->lines ? (int64_t)remedy->lines : LP_ABSENT);
    }
    return lp_rows_json(table);
}

static json_t *details_json(const lp_why *why, const lp_finding *finding)
{
    static const lp_table_column columns[] = {SPOT_COLUMNS};
    lp_table *places = LP_TABLE_OF(columns);
    for (size_t i = 0; i < finding->places.count; i++)
        spot_cells(places, why->code, finding->places.items[i]);
    json_t *merged = json_array();
    for (lp_finding_kind kind = 0; kind < LP_FOUND_COUNT; kind++)
        if (finding->merged >> kind & 1)
            json_array_append_new(merged, json_string(lp_finding_terms[kind].name));
    return json_pack("{so so so so}", "chain", lp_chain_json(&finding->chain, why->code), "fixes",
                     remedies_json(finding), "places", lp_rows_json(places), "merged", merged);
}

json_t *lp_why_json(const lp_why *why, const lp_bottlenecks *found)
{
    json_t *findings = lp_rows_json(lp_findings_table(why)), *topics = json_object();
    for (size_t i = 0; i < why->findings.count; i++)
        json_object_update_new(json_array_get(findings, i),
                               details_json(why, &why->findings.items[i]));
    for (size_t i = 0; i < LP_TIME_COUNT; i++)
        set_number(topics, lp_time_terms[i].name, why->by_topic[i]);
    json_t *root = json_pack(
        "{sI sI sI so so so s{so so so}}", "instructions", (json_int_t)why->studies.instructions,
        "cycles", (json_int_t)why->cycles, "cold_cycles", (json_int_t)why->cold_cycles, "findings",
        findings, "critical_path", topics, "patterns", patterns_json(why), "studies", "mshrs",
        mshrs_json(&why->studies.mshrs), "issue_queue", queue_json(&why->studies.issue_queue),
        "squashes", squashes_json(why));
    lp_json_set_bottlenecks(root, found);
    return root;
}
