/* A top-down analysis as JSON. */
#include "engine/data/tma.h"
#include "engine/data/answers.h"
#include "engine/data/bottlenecks.h"
#include <inttypes.h>

static json_t *level_json(const uint64_t *tree, unsigned level)
{
    json_t *nodes = json_object();
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        if (lp_tma_level(node) == level)
            json_object_set_new(nodes, lp_tma_node_terms[node].name, lp_json_count(tree[node]));
    return nodes;
}

static json_t *slots_json(const lp_tma_slots *slots)
{
    return json_pack("{so so so so so so}", "slots", lp_json_count(slots->total), "instructions",
                     lp_json_count(slots->instructions), "level1", level_json(slots->counted, 1),
                     "level2", level_json(slots->counted, 2), "level3",
                     level_json(slots->counted, 3), "reattributed",
                     level_json(slots->reattributed, 1));
}

static json_t *stack_json(const double *cycles, const lp_term *names, size_t count)
{
    json_t *stack = json_object();
    for (size_t i = 0; i < count; i++)
        if (cycles[i] > 0) json_object_set_new(stack, names[i].name, lp_json_real(cycles[i]));
    return stack;
}

static json_t *stacks_json(const lp_cycle_stacks *stacks)
{
    return json_pack(
        "{so so}", "commit",
        stack_json(stacks->at_commit, lp_commit_part_terms, LP_COMMIT_PART_COUNT), "dispatch",
        stack_json(stacks->at_dispatch, lp_dispatch_part_terms, LP_DISPATCH_PART_COUNT));
}

static json_t *matrix_json(const lp_tma *tma)
{
    json_t *matrix = json_object();
    for (lp_tma_node from = 0; from < LP_TMA_NODE_COUNT; from++) {
        if (lp_tma_level(from) != 1) continue;
        json_object_set_new(matrix, lp_tma_node_terms[from].name, level_json(tma->matrix[from], 1));
    }
    return matrix;
}

static json_t *parents_json(void)
{
    json_t *parents = json_object();
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        if (lp_tma_level(node) > 1)
            json_object_set_new(
                parents, lp_tma_node_terms[node].name,
                json_string(lp_tma_node_terms[lp_tma_ancestor(node, lp_tma_level(node) - 1)].name));
    return parents;
}

static json_t *proximity_json(const lp_squash_proximity *proximity)
{
    return json_pack("{so so so so so}", "window_cycles", lp_json_count(proximity->window_cycles),
                     "slots", lp_json_count(proximity->slots), "share",
                     lp_json_real(proximity->share), "chance", lp_json_real(proximity->chance),
                     "bad_speculation", lp_json_count(proximity->bad_speculation));
}

static json_t *intervals_json(const lp_tma *tma)
{
    json_t *intervals = json_array();
    for (size_t i = 0; i < tma->intervals.count; i++) {
        const lp_tma_interval *interval = &tma->intervals.items[i];
        json_t *row = json_pack("{sI sI}", "first_cycle", (json_int_t)interval->first_cycle,
                                "end_cycle", (json_int_t)interval->end_cycle);
        json_object_update_new(row, slots_json(&interval->slots));
        json_array_append_new(intervals, row);
    }
    return intervals;
}

static json_t *speedups_json(const lp_bottlenecks *found)
{
    json_t *speedups = json_object();
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        if (found->speedup[node])
            json_object_set_new(speedups, lp_tma_node_terms[node].name,
                                lp_json_real(found->speedup[node]));
    return speedups;
}

json_t *lp_tma_json(const lp_tma *tma, const lp_bottlenecks *found, size_t leaders)
{
    json_t *root = slots_json(&tma->slots);
    json_object_update_new(
        root, json_pack("{so so so so so so so so so so so so}", "reattributed_level2",
                        level_json(tma->slots.reattributed, 2), "reattributed_level3",
                        level_json(tma->slots.reattributed, 3), "cycles",
                        lp_json_count(tma->cycles), "width", lp_json_count(tma->width), "parents",
                        parents_json(), "matrix", matrix_json(tma), "moves",
                        lp_rows_json(lp_tma_moves_table(tma)), "squash_proximity",
                        proximity_json(&tma->proximity), "stacks", stacks_json(&tma->stacks),
                        "symptoms", lp_rows_json(lp_tma_symptoms_table(tma, leaders)), "intervals",
                        intervals_json(tma), "assumptions", lp_json_names(&tma->assumptions)));
    json_object_set_new(root, "wrong_path_held", lp_json_count(tma->wrong_path_held));
    json_object_set_new(root, "speedups", speedups_json(found));
    lp_json_set_bottlenecks(root, found);
    return root;
}

static json_t *place_json(const lp_hot_place *place)
{
    json_t *row = json_pack("{so so so so}", "name", lp_json_text(place->name), "function",
                            lp_json_text(place->function), "file", lp_json_text(place->file),
                            "line", place->line ? lp_json_count(place->line) : json_null());
    if (place->instruction) {
        json_object_set_new(row, "pc", json_sprintf("0x%" PRIx64, place->instruction->pc));
        json_object_set_new(row, "text", lp_json_text(place->instruction->text));
    }
    return row;
}

json_t *lp_tma_places_json(const lp_tma_places *places, size_t rows)
{
    json_t *list = json_array();
    for (size_t i = 0; i < LP_MIN(rows, places->count); i++) {
        json_t *row = place_json(&places->items[i].place);
        json_object_update_new(row, slots_json(&places->items[i].slots));
        json_object_set_new(row, "stacks", stacks_json(&places->items[i].stacks));
        json_array_append_new(list, row);
    }
    return list;
}
