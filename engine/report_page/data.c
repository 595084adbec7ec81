/* A report's contents as JSON: each command's own, and the words that the page needs for their
 * keys. */
#include "engine/data/answers.h"
#include "engine/data/characterization.h"
#include "engine/data/function.h"
#include "engine/data/stacks.h"
#include "engine/data/tma.h"
#include "engine/data/why.h"
#include "engine/report_page/report_page.h"
#include "mfir/writer.h"
#include "scenarios/machine_text.h"
#include <string.h>

enum { SYMPTOM_LEADERS = 3, TOP_DOWN_FUNCTIONS = 10, STACKED_INSTRUCTIONS = 400 };

static json_t *terms_json(const lp_term *terms, size_t count)
{
    json_t *words = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(words, terms[i].name, json_string(terms[i].words));
    return words;
}

static void add_member(json_t *groups, lp_blame_group group, const char *list, const char *name)
{
    json_array_append_new(json_object_get(json_array_get(groups, group), list), json_string(name));
}

static json_t *groups_json(void)
{
    json_t *groups = json_array();
    for (lp_blame_group group = 0; group < LP_GROUP_COUNT; group++)
        json_array_append_new(
            groups, json_pack("{ss ss si s[] s[] s[]}", "key", lp_group_terms[group].name, "name",
                              lp_group_terms[group].words, "colour", (int)lp_group_colour(group),
                              "edges", "causes", "commit_parts"));
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        add_member(groups, lp_group_of_kind(kind), "edges", lp_edge_kind_name(kind));
    for (lp_cause cause = 0; cause < LP_CAUSE_COUNT; cause++)
        add_member(groups, lp_group_of_kind(lp_kind_of_cause(cause)), "causes",
                   lp_cause_terms[cause].name);
    for (lp_commit_part part = 0; part < LP_COMMIT_PART_COUNT; part++)
        add_member(groups, lp_group_of(lp_node_of_part(part)), "commit_parts",
                   lp_commit_part_terms[part].name);
    return groups;
}

static json_t *words_json(void)
{
    json_t *edges = json_object(), *topics = json_object();
    for (lp_edge_kind kind = 0; kind < LP_EDGE_KIND_COUNT; kind++)
        json_object_set_new(edges, lp_edge_kind_name(kind), json_string(lp_edge_kind_words(kind)));
    for (lp_cause cause = 0; cause < LP_CAUSE_COUNT; cause++)
        json_object_set_new(topics, lp_cause_terms[cause].name,
                            json_string(lp_time_terms[lp_topic_of(cause)].name));
    return json_pack("{so so so so so so so so}", "groups", groups_json(), "edges", edges,
                     "topic_of_cause", topics, "causes", terms_json(lp_cause_terms, LP_CAUSE_COUNT),
                     "symptoms", terms_json(lp_seen_terms, LP_SEEN_COUNT), "nodes",
                     terms_json(lp_tma_node_terms, LP_TMA_NODE_COUNT), "moves",
                     terms_json(lp_tma_move_terms, LP_MOVE_COUNT), "commit_parts",
                     terms_json(lp_commit_part_terms, LP_COMMIT_PART_COUNT));
}

/* Maps each function that `data` names to its brief name, where that is another. */
static void add_brief_names(json_t *names, json_t *data)
{
    const char *name = json_string_value(json_object_get(data, "function")), *key;
    char *brief = name && !json_object_get(names, name) ? lp_brief_function(name) : NULL;
    if (brief && strcmp(brief, name) != 0) json_object_set_new(names, name, lp_json_text(brief));
    free(brief);
    json_t *part;
    json_object_foreach(data, key, part) add_brief_names(names, part);
    for (size_t i = 0; i < json_array_size(data); i++)
        add_brief_names(names, json_array_get(data, i));
}

static json_t *answers_json(const lp_report_pass *pass)
{
    return pass->answers ? lp_answers_json(pass->answers) : json_null();
}

static json_t *places_json(const lp_tma *tma, lp_grouping by, lp_tma_rank rank, size_t rows)
{
    lp_tma_places places = lp_tma_places_of(tma, by, rank);
    json_t *list = lp_tma_places_json(&places, rows);
    lp_tma_places_free(&places);
    return list;
}

/* For each address, the cycles that commit spent on it, by what it waited for. */
static json_t *commit_stacks_json(const lp_tma *tma)
{
    json_t *stacks = json_object();
    json_t *places = places_json(tma, LP_BY_PC, LP_RANK_AT_COMMIT, STACKED_INSTRUCTIONS);
    for (size_t i = 0; i < json_array_size(places); i++) {
        const json_t *place = json_array_get(places, i);
        const char *pc = json_string_value(json_object_get(place, "pc"));
        if (pc)
            json_object_set(stacks, pc,
                            json_object_get(json_object_get(place, "stacks"), "commit"));
    }
    json_decref(places);
    return stacks;
}

static json_t *top_down_json(const lp_tma *tma, const lp_bottlenecks *found)
{
    if (!tma) return json_null();
    json_t *root = lp_tma_json(tma, found, SYMPTOM_LEADERS);
    json_object_set_new(root, "functions",
                        places_json(tma, LP_BY_FUNCTION, LP_RANK_BY_SLOTS, TOP_DOWN_FUNCTIONS));
    json_object_set_new(root, "commit_stacks", commit_stacks_json(tma));
    return root;
}

static lp_status add_timeline(json_t *chain_json, lp_timed *timed, const lp_chain *chain,
                              lp_error *err)
{
    if (json_is_null(chain_json)) return LP_OK;
    json_t *rows = json_array();
    json_object_set_new(chain_json, "timeline", rows);
    return lp_add_timeline(rows, timed, chain, err);
}

static double simulated_speedup(const lp_report_contents *contents, const lp_remedy *remedy)
{
    const lp_answers *fixes = contents->fixes.answers;
    return fixes && remedy->lane ? lp_simulated_speedup(&fixes->items[remedy->lane], fixes->items)
                                 : NAN;
}

static lp_status add_why(json_t *root, const lp_report_contents *contents, lp_error *err)
{
    const lp_why *why = contents->why;
    json_t *why_json = lp_why_json(why, &contents->bottlenecks),
           *stall = lp_chain_json(&contents->longest_stall, why->code);
    json_object_set_new(root, "why", why_json);
    json_object_set_new(why_json, "longest_stall", stall);
    lp_status status = add_timeline(stall, contents->timed, &contents->longest_stall, err);
    for (size_t i = 0; status == LP_OK && i < why->findings.count; i++) {
        const lp_finding *finding = &why->findings.items[i];
        json_t *row = json_array_get(json_object_get(why_json, "findings"), i);
        json_object_set_new(row, "simulated_speedup",
                            lp_json_real(simulated_speedup(contents, finding->remedies.items)));
        status = add_timeline(json_object_get(row, "chain"), contents->timed, &finding->chain, err);
    }
    return status;
}

static json_t *sources_json(const json_t *root, lp_quoting *quoting)
{
    json_t *excerpts = json_object();
    const json_t *listings = json_object_get(root, "listings");
    lp_add_excerpts(excerpts, quoting, json_object_get(json_object_get(root, "why"), "findings"));
    for (size_t i = 0; i < json_array_size(listings); i++)
        lp_add_excerpts(excerpts, quoting, json_object_get(json_array_get(listings, i), "lines"));
    return excerpts;
}

/* Frees the table. */
static json_t *csv_json(lp_table *table)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream) {
        lp_table_print_csv(table, true, stream);
        fclose(stream);
    }
    json_t *csv = lp_json_text(text);
    free(text);
    lp_table_free(table);
    return csv;
}

static lp_table *fixes_table(const lp_report_contents *contents)
{
    static const lp_table_column columns[] = {
        {.key = "finding"},          {.key = "kind"},     {.key = "by"},
        {.key = "action"},           {.key = "scenario"}, {.key = "speedup"},
        {.key = "simulated_speedup"}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < contents->why->findings.count; i++) {
        const lp_finding *finding = &contents->why->findings.items[i];
        for (size_t j = 0; j < finding->remedies.count; j++) {
            const lp_remedy *remedy = &finding->remedies.items[j];
            lp_cell_count(table, i + 1);
            lp_cell_text(table, lp_finding_terms[finding->kind].name);
            lp_cell_text(table, lp_fixer_terms[remedy->by].name);
            lp_cell_text(table, remedy->action);
            lp_cell_text(table, remedy->scenario);
            lp_cell_real(table, remedy->speedup);
            lp_cell_real(table, simulated_speedup(contents, remedy));
        }
    }
    return table;
}

static json_t *downloads_json(const lp_report_contents *contents)
{
    const lp_answers *answers = contents->scenarios.answers;
    json_t *files = json_object();
    if (contents->why) {
        json_object_set_new(files, "findings", csv_json(lp_findings_table(contents->why)));
        json_object_set_new(files, "fixes", csv_json(fixes_table(contents)));
    }
    if (contents->sweeps.answers)
        json_object_set_new(files, "sweeps", csv_json(lp_answers_csv(contents->sweeps.answers)));
    if (!answers) return files;
    lp_breakdown functions = lp_breakdown_of(answers, answers->items, LP_BY_FUNCTION);
    json_object_set_new(files, "scenarios", csv_json(lp_answers_csv(answers)));
    json_object_set_new(files, "functions",
                        csv_json(lp_places_table(&functions, LP_BY_FUNCTION,
                                                 answers->items->figures.cycles, SIZE_MAX)));
    lp_breakdown_free(&functions);
    return files;
}

static void add_stacks(json_t *root, const lp_report_contents *contents)
{
    enum { OWN_LINES = 100, CALLERS = 1000 };
    const lp_answers *answers = contents->scenarios.answers;
    json_object_set_new(root, "stacks", json_null());
    if (!contents->stacks.nodes.count) return;
    lp_call_tree lines = lp_call_tree_of(answers, answers->items, LP_NODE_PER_LINE);
    json_object_set_new(
        root, "stacks",
        json_pack("{so so}", "flame", lp_flame_json(&contents->stacks), "own_lines",
                  lp_rows_json(lp_own_lines_table(&lines, OWN_LINES, LP_VISIBLE_SHARE))));
    json_object_set_new(json_object_get(root, "csv"), "callers",
                        csv_json(lp_callers_table(&lines, CALLERS, NULL)));
    lp_call_tree_free(&lines);
}

static json_t *about_json(const lp_call *call, const lp_report_contents *contents)
{
    const lp_scenario *baseline = call->set->scenarios.items;
    const char *origin =
        contents->recording ? lp_mfir_property(contents->recording, LP_PROPERTY_ORIGIN) : NULL;
    char *machine = lp_machine_text(&baseline->machine, false);
    json_t *about =
        json_pack("{so so so so so}", "subject", lp_json_text(call->title), "origin",
                  lp_json_text(origin), "machine", lp_json_text(baseline->machine.name),
                  "machine_text", lp_json_text(machine), "settings", lp_settings_json(baseline));
    json_object_set_new(about, "is_input", json_boolean(!call->program));
    free(machine);
    return about;
}

lp_status lp_report_contents_json(const lp_call *call, const lp_report_contents *contents,
                                  lp_quoting *quoting, json_t **out, lp_error *err)
{
    const lp_answers *answers = contents->scenarios.answers;
    json_t *root = json_pack(
        "{so so sO so so so sn so so so so}", "about", about_json(call, contents), "warnings",
        lp_json_names(&call->warnings), "gaps", contents->gaps, "whatif",
        answers_json(&contents->scenarios), "usual_sweeps", answers_json(&contents->sweeps), "tma",
        top_down_json(contents->tma, &contents->bottlenecks), "why", "characterize",
        contents->characterized.characterization
            ? lp_characterization_json(&contents->characterized)
            : json_null(),
        "listings", answers ? lp_listings_json(answers) : json_array(), "csv",
        downloads_json(contents), "words", words_json());
    if (contents->characterized.characterization)
        lp_json_set_ending(json_object_get(root, "characterize"), &answers->ending);
    add_stacks(root, contents);
    lp_status status = contents->why ? add_why(root, contents, err) : LP_OK;
    if (status != LP_OK) {
        json_decref(root);
        return status;
    }
    json_t *brief_names = json_object();
    add_brief_names(brief_names, root);
    json_object_set_new(json_object_get(root, "words"), "functions", brief_names);
    json_object_set_new(root, "sources", quoting ? sources_json(root, quoting) : json_object());
    *out = root;
    return LP_OK;
}
