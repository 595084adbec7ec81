#include "tests/engine/tma/analysis.h"
#include <string.h>

static void assert_tree_sums(const uint64_t *tree, uint64_t total)
{
    uint64_t children[LP_TMA_NODE_COUNT] = {0}, top = 0;
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) {
        unsigned level = lp_tma_level(node);
        *(level == 1 ? &top : &children[lp_tma_ancestor(node, level - 1)]) += tree[node];
    }
    assert_int_equal(top, total);
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        if (lp_tma_level(node) < LP_TMA_LEVELS) assert_int_equal(children[node], tree[node]);
}

static void subtract(lp_tma_slots *rest, const lp_tma_slots *part)
{
    assert_tree_sums(part->counted, part->total);
    assert_tree_sums(part->reattributed, part->total);
    rest->total -= part->total;
    rest->instructions -= part->instructions;
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) {
        rest->counted[node] -= part->counted[node];
        rest->reattributed[node] -= part->reattributed[node];
        for (lp_shadow shadow = 0; shadow < LP_SHADOW_COUNT; shadow++)
            rest->shadows[node][shadow] -= part->shadows[node][shadow];
    }
}

static void assert_places_sum(const lp_tma *tma, lp_grouping by)
{
    lp_tma_slots rest = tma->slots;
    double at_commit = 0, at_dispatch = 0;
    lp_tma_places places = lp_tma_places_of(tma, by, LP_RANK_BY_SLOTS);
    for (const lp_tma_place *place = places.items; place < places.items + places.count; place++) {
        subtract(&rest, &place->slots);
        at_commit += lp_tma_size_of(&place->slots, &place->stacks, LP_RANK_AT_COMMIT);
        at_dispatch += lp_tma_size_of(&place->slots, &place->stacks, LP_RANK_AT_DISPATCH);
    }
    assert_memory_equal(&rest, &(lp_tma_slots){0}, sizeof rest);
    assert_near(at_commit, tma->cycles, 1e-9);
    assert_near(at_dispatch, tma->cycles, 1e-9);
    lp_tma_places_free(&places);
}

static void assert_intervals_sum(const lp_tma *tma)
{
    lp_tma_slots rest = tma->slots;
    for (size_t i = 0; i < tma->intervals.count; i++) {
        const lp_tma_interval *interval = &tma->intervals.items[i];
        assert_int_equal(interval->slots.total,
                         (uint64_t)(interval->end_cycle - interval->first_cycle) * tma->width);
        subtract(&rest, &interval->slots);
    }
    assert_memory_equal(&rest, &(lp_tma_slots){0}, sizeof rest);
}

static void assert_matrix_sums(const lp_tma *tma)
{
    static const lp_tma_node top[] = {LP_TMA_RETIRING, LP_TMA_BAD_SPECULATION, LP_TMA_FRONTEND,
                                      LP_TMA_BACKEND};
    for (size_t i = 0; i < LP_COUNT_OF(top); i++) {
        uint64_t row = 0, column = 0;
        for (size_t j = 0; j < LP_COUNT_OF(top); j++) {
            row += tma->matrix[top[i]][top[j]];
            column += tma->matrix[top[j]][top[i]];
        }
        assert_int_equal(row, tma->slots.counted[top[i]]);
        assert_int_equal(column, tma->slots.reattributed[top[i]]);
    }
}

void assert_slots_sum(const lp_tma *tma)
{
    assert_int_equal(tma->slots.total, tma->cycles * tma->width);
    for (lp_grouping by = LP_BY_FUNCTION; by <= LP_BY_LOOP; by++) assert_places_sum(tma, by);
    assert_intervals_sum(tma);
    assert_matrix_sums(tma);
}

analysis analyse(const char *path)
{
    analysis result;
    lp_error err;
    assert_ok(lp_input_open_timed(&(lp_input){.path = path}, &result.file, &err), &err);
    assert_ok(lp_timed_open(result.file, &result.timed, &err), &err);
    assert_ok(lp_tma_run(result.timed, &(lp_tma_options){0}, &result.tma, &err), &err);
    assert_slots_sum(result.tma);
    return result;
}

void analysis_free(analysis *result)
{
    lp_tma_free(result->tma);
    lp_timed_close(result->timed);
    lp_mfir_close(result->file);
}
