/* The tables of a top-down analysis. People get shares, and programs whole slots. */
#include "engine/data/answers.h"
#include "engine/data/tma.h"
#include <inttypes.h>
#include <math.h>

/* A smaller share of the whole is not worth a person's row or column. */
#define NOTABLE_SHARE 0.005

static const struct {
    lp_tma_node node;
    const char *heading;
} level1[] = {{LP_TMA_RETIRING, "retiring"},
              {LP_TMA_BAD_SPECULATION, "bad spec"},
              {LP_TMA_FRONTEND, "front end"},
              {LP_TMA_BACKEND, "back end"}};

static void add_column(lp_table *table, const char *key, const char *heading, lp_show show,
                       int decimals)
{
    lp_table_add_column(table, (lp_table_column){key, heading, show, decimals});
}

static bool is_worth_showing(const lp_tma_slots *slots, lp_tma_node node)
{
    if (lp_tma_level(node) == 1) return true;
    if (lp_tma_ancestor(node, 1) == LP_TMA_RETIRING) return false;
    return lp_share_of(LP_MAX(slots->counted[node], slots->reattributed[node]), slots->total) >=
           NOTABLE_SHARE;
}

lp_table *lp_tma_tree_table(const lp_tma_slots *slots, const lp_bottlenecks *found, unsigned levels,
                            bool for_person)
{
    const lp_table_column columns[] = {
        {"level", NULL, LP_SHOW_PLAIN, 0},
        {"name", NULL, LP_SHOW_TEXT, 0},
        {"parent", NULL, LP_SHOW_TEXT, 0},
        {NULL, "Slots", LP_SHOW_TEXT, 0},
        {"slots", NULL, LP_SHOW_NUMBER, 0},
        {"share", "counted", LP_SHOW_PERCENT, 1},
        {"reattributed", NULL, LP_SHOW_NUMBER, 0},
        {NULL, "reattributed", LP_SHOW_PERCENT, 1},
        {"speedup", NULL, LP_SHOW_NUMBER, 0},
        {NULL, found->is_known ? "gain if fixed" : NULL, LP_SHOW_CHANGE, 1},
        {NULL, "", LP_SHOW_BAR, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++) {
        unsigned level = lp_tma_level(node);
        if (level > levels || (for_person && !is_worth_showing(slots, node))) continue;
        lp_cell_count(table, level);
        lp_cell_text(table, lp_tma_node_terms[node].name);
        lp_cell_text(table,
                     level > 1 ? lp_tma_node_terms[lp_tma_ancestor(node, level - 1)].name : NULL);
        lp_cell_printf(table, "%*s%s", 2 * ((int)level - 1), "", lp_tma_node_terms[node].words);
        lp_cell_style(table, level == 1 ? LP_BOLD : LP_PLAIN);
        lp_cell_count(table, slots->counted[node]);
        lp_cell_real(table, lp_share_of(slots->counted[node], slots->total));
        lp_cell_count(table, slots->reattributed[node]);
        lp_cell_real(table, lp_share_of(slots->reattributed[node], slots->total));
        lp_cell_real(table, found->speedup[node] ? found->speedup[node] : NAN);
        if (found->speedup[node])
            lp_cell_gain(table, found->speedup[node]);
        else
            lp_cell_text(table, "");
        lp_cell_real(table, lp_share_of(slots->reattributed[node], slots->total));
        lp_cell_style(table, level == 1 ? LP_ACCENT : LP_DIM);
    }
    return table;
}

lp_table *lp_tma_matrix_table(const lp_tma *tma)
{
    lp_table *table = lp_table_new(NULL, 0);
    add_column(table, NULL, "Counted as, and is", LP_SHOW_TEXT, 0);
    for (size_t to = 0; to < LP_COUNT_OF(level1); to++)
        add_column(table, NULL, level1[to].heading, LP_SHOW_PERCENT, 1);
    for (size_t from = 0; from < LP_COUNT_OF(level1); from++) {
        lp_cell_text(table, lp_tma_node_terms[level1[from].node].words);
        for (size_t to = 0; to < LP_COUNT_OF(level1); to++) {
            uint64_t slots = tma->matrix[level1[from].node][level1[to].node];
            lp_cell_real(table, slots ? lp_share_of(slots, tma->slots.total) : NAN);
        }
    }
    return table;
}

lp_table *lp_tma_moves_table(const lp_tma *tma)
{
    static const lp_table_column columns[] = {
        {"cause", NULL, LP_SHOW_TEXT, 0},   {NULL, "Lost while", LP_SHOW_TEXT, 0},
        {"from", NULL, LP_SHOW_TEXT, 0},    {NULL, "counted as", LP_SHOW_TEXT, 0},
        {"held", NULL, LP_SHOW_NUMBER, 0},  {NULL, "share", LP_SHOW_PERCENT, 1},
        {"slots", NULL, LP_SHOW_NUMBER, 0}, {NULL, "moved to bad spec", LP_SHOW_PERCENT, 1}};
    lp_table *table = LP_TABLE_OF(columns);
    for (lp_tma_move move = 0; move < LP_MOVE_COUNT; move++)
        for (size_t from = 0; from < LP_COUNT_OF(level1); from++) {
            const uint64_t moved = tma->moves[level1[from].node][move],
                           held = move == LP_STAYS ? moved : tma->held[level1[from].node][move];
            if (!held) continue;
            lp_cell_text(table, lp_tma_move_terms[move].name);
            lp_cell_text(table, lp_tma_move_terms[move].words);
            lp_cell_text(table, lp_tma_node_terms[level1[from].node].name);
            lp_cell_text(table, level1[from].heading);
            lp_cell_count(table, held);
            lp_cell_real(table, lp_share_of(held, tma->slots.total));
            lp_cell_count(table, moved);
            lp_cell_real(table, lp_share_of(moved, tma->slots.total));
        }
    return table;
}

static void add_slot_columns(lp_table *table)
{
    add_column(table, "slots", NULL, LP_SHOW_NUMBER, 0);
    add_column(table, "instructions", NULL, LP_SHOW_NUMBER, 0);
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        add_column(table, lp_tma_node_terms[node].name, NULL, LP_SHOW_NUMBER, 0);
    for (size_t i = 0; i < LP_COUNT_OF(level1); i++) {
        char *key = lp_format("reattributed_%s", lp_tma_node_terms[level1[i].node].name);
        add_column(table, key, NULL, LP_SHOW_NUMBER, 0);
        add_column(table, NULL, level1[i].heading, LP_SHOW_PERCENT, 0);
        free(key);
    }
    add_column(table, NULL, "most lost to", LP_SHOW_TEXT, 0);
}

static const char *largest_loss(const lp_tma_slots *slots)
{
    lp_tma_node largest = LP_TMA_CONDITIONAL;
    for (lp_tma_node node = largest; node < LP_TMA_NODE_COUNT; node++)
        if (lp_tma_level(node) == LP_TMA_LEVELS &&
            slots->reattributed[node] > slots->reattributed[largest])
            largest = node;
    return slots->reattributed[largest] ? lp_tma_node_terms[largest].name : NULL;
}

static void add_slot_cells(lp_table *table, const lp_tma_slots *slots)
{
    lp_cell_count(table, slots->total);
    lp_cell_count(table, slots->instructions);
    for (lp_tma_node node = 0; node < LP_TMA_NODE_COUNT; node++)
        lp_cell_count(table, slots->counted[node]);
    for (size_t i = 0; i < LP_COUNT_OF(level1); i++) {
        lp_cell_count(table, slots->reattributed[level1[i].node]);
        lp_cell_real(table, lp_share_of(slots->reattributed[level1[i].node], slots->total));
    }
    lp_cell_text(table, largest_loss(slots));
}

lp_table *lp_tma_intervals_table(const lp_tma *tma)
{
    static const lp_table_column columns[] = {{"first_cycle", "From cycle", LP_SHOW_NUMBER, 0},
                                              {"end_cycle", NULL, LP_SHOW_NUMBER, 0},
                                              {"ipc", "IPC", LP_SHOW_NUMBER, 2}};
    lp_table *table = LP_TABLE_OF(columns);
    add_slot_columns(table);
    for (size_t i = 0; i < tma->intervals.count; i++) {
        const lp_tma_interval *interval = &tma->intervals.items[i];
        lp_cell_integer(table, interval->first_cycle);
        lp_cell_integer(table, interval->end_cycle);
        lp_cell_real(table, lp_share_of(interval->slots.instructions,
                                        (uint64_t)(interval->end_cycle - interval->first_cycle)));
        add_slot_cells(table, &interval->slots);
    }
    return table;
}

static lp_table *new_places_table(lp_grouping by)
{
    static const char *const headings[] = {"Function", "Address", "Line", "Loop"};
    const lp_table_column columns[] = {
        {"name", headings[by], lp_show_of_places(by), 0},
        {"text", by == LP_BY_PC ? "instruction" : NULL, LP_SHOW_TEXT, 0},
        {"function", by == LP_BY_LOOP ? "in" : NULL, LP_SHOW_FUNCTION, 0},
        {"file", NULL, LP_SHOW_TEXT, 0},
        {"line", NULL, LP_SHOW_PLAIN, 0}};
    return LP_TABLE_OF(columns);
}

static void add_place_cells(lp_table *table, const lp_hot_place *place)
{
    lp_cell_text(table, place->name);
    lp_cell_text(table, place->instruction ? place->instruction->text : NULL);
    lp_cell_text(table, place->function);
    lp_cell_text(table, place->file);
    lp_cell_line_number(table, place);
}

lp_table *lp_tma_places_table(const lp_tma *tma, const lp_tma_places *places, lp_grouping by,
                              size_t rows)
{
    lp_table *table = new_places_table(by);
    add_column(table, "share", "share", LP_SHOW_PERCENT, 1);
    add_slot_columns(table);
    for (size_t i = 0; i < LP_MIN(rows, places->count); i++) {
        add_place_cells(table, &places->items[i].place);
        lp_cell_real(table, lp_share_of(places->items[i].slots.total, tma->slots.total));
        add_slot_cells(table, &places->items[i].slots);
    }
    return table;
}

static const double *stack_at(const lp_cycle_stacks *stacks, lp_tma_rank anchor)
{
    return anchor == LP_RANK_AT_COMMIT ? stacks->at_commit : stacks->at_dispatch;
}

lp_table *lp_tma_stacks_table(const lp_tma *tma, const lp_tma_places *places, lp_grouping by,
                              lp_tma_rank anchor, size_t rows)
{
    const lp_term *names =
        anchor == LP_RANK_AT_COMMIT ? lp_commit_part_terms : lp_dispatch_part_terms;
    size_t part_count = anchor == LP_RANK_AT_COMMIT ? LP_COMMIT_PART_COUNT : LP_DISPATCH_PART_COUNT;
    lp_table *table = new_places_table(by);
    add_column(table, "share", "share", LP_SHOW_PERCENT, 1);
    add_column(table, "cycles", "cycles", LP_SHOW_NUMBER, 0);
    for (size_t part = 0; part < part_count; part++) {
        bool is_notable =
            stack_at(&tma->stacks, anchor)[part] >= 4 * NOTABLE_SHARE * (double)tma->cycles;
        add_column(table, names[part].name, is_notable ? names[part].words : NULL, LP_SHOW_NUMBER,
                   0);
    }
    for (size_t i = 0; i < LP_MIN(rows, places->count); i++) {
        const lp_tma_place *place = &places->items[i];
        double cycles = lp_tma_size_of(&place->slots, &place->stacks, anchor);
        add_place_cells(table, &place->place);
        lp_cell_real(table, cycles / (double)tma->cycles);
        lp_cell_real(table, cycles);
        for (size_t part = 0; part < part_count; part++)
            lp_cell_real(table, stack_at(&place->stacks, anchor)[part]);
    }
    return table;
}

static void add_leader(lp_table *table, const lp_code *code, const lp_tma_leader *leader)
{
    lp_hot_place place = {.known = true};
    lp_hot_place_describe(&place, code, leader->instruction, LP_BY_PC);
    lp_cell_count(table, place.instruction->pc);
    lp_cell_text(table, place.instruction->text);
    lp_cell_text(table, place.function);
    lp_cell_text(table, place.file);
    lp_cell_line_number(table, &place);
    if (place.file || place.function)
        lp_cell_source(table, &place, !place.file);
    else
        lp_cell_printf(table, "0x%" PRIx64, place.instruction->pc);
    lp_cell_count(table, leader->tally.cycles);
    lp_cell_count(table, leader->tally.instances);
    lp_cell_count(table, leader->tally.worst_cycles);
    lp_cell_integer(table, leader->tally.worst_flow);
    lp_cell_integer(table, leader->tally.worst_cycle);
}

lp_table *lp_tma_symptoms_table(const lp_tma *tma, size_t rows_each)
{
    static const lp_table_column columns[] = {{"symptom", NULL, LP_SHOW_TEXT, 0},
                                              {NULL, "Symptom", LP_SHOW_TEXT, 0},
                                              {"symptom_cycles", NULL, LP_SHOW_NUMBER, 0},
                                              {"pc", NULL, LP_SHOW_HEX, 0},
                                              {"text", "most at", LP_SHOW_TEXT, 0},
                                              {"function", NULL, LP_SHOW_TEXT, 0},
                                              {"file", NULL, LP_SHOW_TEXT, 0},
                                              {"line", NULL, LP_SHOW_PLAIN, 0},
                                              {NULL, "in", LP_SHOW_NAME, 0},
                                              {"cycles", "cycles", LP_SHOW_NUMBER, 0},
                                              {"instances", NULL, LP_SHOW_NUMBER, 0},
                                              {"worst_cycles", "worst", LP_SHOW_NUMBER, 0},
                                              {"worst_flow", "flow", LP_SHOW_PLAIN, 0},
                                              {"worst_cycle", NULL, LP_SHOW_PLAIN, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    rows_each = LP_MIN(rows_each, tma->accounts.count);
    lp_tma_leader *leaders = LP_NEW_ARRAY(lp_tma_leader, rows_each);
    for (lp_tma_symptom symptom = 0; symptom < LP_TMA_SYMPTOM_COUNT; symptom++) {
        lp_symptom_tally all;
        size_t count = lp_tma_leaders(tma, symptom, leaders, rows_each, &all);
        for (size_t i = 0; i < count; i++) {
            lp_cell_text(table, lp_tma_symptom_terms[symptom].name);
            lp_cell_text(table, i ? "" : lp_tma_symptom_terms[symptom].words);
            lp_cell_count(table, all.cycles);
            add_leader(table, tma->code, &leaders[i]);
        }
    }
    free(leaders);
    return table;
}
