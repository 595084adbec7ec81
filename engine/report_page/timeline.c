/* The rows of a pipeline timeline: the flows of a chain, among those fetched around them. */
#include "engine/report_page/report_page.h"
#include <inttypes.h>

enum { DRAWN_SEGMENTS = 40, NEIGHBOURS = 5, FARTHEST_NEIGHBOUR = 64 };

typedef LP_ARRAY(int64_t) flow_ids;

static bool is_in_pipeline(const lp_timed_flow *flow)
{
    return flow->kind == LP_KIND_INSTRUCTION || flow->kind == LP_KIND_MICRO_OP;
}

static lp_status add_neighbours(flow_ids *ids, lp_timed *timed, int64_t centre, int64_t direction,
                                lp_error *err)
{
    int found = 0;
    for (int64_t distance = 1; distance <= FARTHEST_NEIGHBOUR && found < NEIGHBOURS; distance++) {
        int64_t id = centre + direction * distance;
        if (id < 1 || id > lp_timed_facts_of(timed)->flow_count) break;
        lp_timed_flow flow;
        lp_status status = lp_timed_flow_at(timed, id, &flow, err);
        if (status != LP_OK) return status;
        if (!is_in_pipeline(&flow)) continue;
        LP_PUSH(*ids, id);
        found++;
    }
    return LP_OK;
}

static lp_status add_with_neighbours(flow_ids *ids, lp_timed *timed, int64_t id, lp_error *err)
{
    if (id < 1) return LP_OK;
    LP_PUSH(*ids, id);
    lp_status status = add_neighbours(ids, timed, id, -1, err);
    return status == LP_OK ? add_neighbours(ids, timed, id, 1, err) : status;
}

static json_t *flow_json(const lp_timed_flow *flow, const lp_code *code)
{
    json_t *times = json_object();
    for (lp_moment moment = 0; moment < LP_AT_COUNT; moment++)
        if (lp_present(flow->at[moment]))
            json_object_set_new(times, lp_moment_words[moment], json_integer(flow->at[moment]));
    lp_spot spot = lp_spot_of(code, flow->instruction);
    return json_pack("{sI so so so so so sb sb so}", "flow", (json_int_t)flow->id, "pc",
                     spot.text ? json_sprintf("0x%" PRIx64, spot.pc) : json_null(), "instruction",
                     lp_json_text(spot.text), "function", lp_json_text(spot.function), "file",
                     lp_json_text(spot.file), "line",
                     spot.line ? json_integer(spot.line) : json_null(), "wrong_path",
                     (flow->marks & LP_MARK_WRONG_PATH) != 0, "further_micro_op",
                     flow->kind == LP_KIND_MICRO_OP, "at", times);
}

static int by_id(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

lp_status lp_add_timeline(json_t *rows, lp_timed *timed, const lp_chain *chain, lp_error *err)
{
    flow_ids ids = {0};
    lp_status status = add_with_neighbours(&ids, timed, chain->flow, err);
    for (size_t i = 0; status == LP_OK && i < LP_MIN(chain->segments.count, DRAWN_SEGMENTS); i++)
        status = add_with_neighbours(&ids, timed, chain->segments.items[i].flow, err);
    if (ids.count) qsort(ids.items, ids.count, sizeof *ids.items, by_id);
    for (size_t i = 0; status == LP_OK && i < ids.count; i++) {
        if (i && ids.items[i] == ids.items[i - 1]) continue;
        lp_timed_flow flow;
        status = lp_timed_flow_at(timed, ids.items[i], &flow, err);
        if (status == LP_OK)
            json_array_append_new(rows, flow_json(&flow, lp_timed_facts_of(timed)->code));
    }
    free(ids.items);
    return status;
}
