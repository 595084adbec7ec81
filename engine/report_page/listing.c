/* The hottest functions, instruction by instruction. */
#include "engine/report_page/report_page.h"
#include <inttypes.h>

/* Of a function past WHOLE_ROWS, only the notable instructions and their neighbours are listed. */
enum { LISTED_FUNCTIONS = 12, WHOLE_ROWS = 200, NEIGHBOURS = 6 };
static const double notable_share = 0.002;

typedef struct {
    const lp_instruction *instruction;
    const lp_place *place;
    uint64_t cycles, executions;
    bool listed;
} row;

typedef LP_ARRAY(row) listing;

static int by_address(const void *a, const void *b)
{
    uint64_t first = ((const row *)a)->instruction->pc, second = ((const row *)b)->instruction->pc;
    return (first > second) - (first < second);
}

/* Equal strings of places are one pointer. Code without a symbol is grouped by its module. */
static bool share_function(const lp_place *first, const lp_place *second)
{
    const char *function = lp_place_function(first);
    return function == lp_place_function(second) && (function || first->module == second->module);
}

/* The steps of a `rep` instruction have one address, and become one row. */
static void merge_steps(listing *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const row *next = &rows->items[i];
        if (kept && by_address(&rows->items[kept - 1], next) == 0) {
            rows->items[kept - 1].cycles += next->cycles;
            rows->items[kept - 1].executions += next->executions;
        } else {
            rows->items[kept++] = *next;
        }
    }
    rows->count = kept;
}

static listing rows_of(const lp_answers *answers, const lp_hot_place *function)
{
    const lp_code *code = answers->source->code;
    const lp_place *hottest = lp_code_place(code, function->id);
    listing rows = {0};
    for (uint32_t id = 0; id < answers->graph->static_count; id++) {
        row next = {.instruction = lp_code_at(code, id),
                    .cycles = lp_graph_cycles_at(answers->graph, answers->items->lane, id),
                    .executions = answers->graph->executions[id]};
        if (!next.cycles && !next.executions) continue;
        next.place = lp_code_place(code, id);
        if (share_function(next.place, hottest)) LP_PUSH(rows, next);
    }
    if (rows.count) qsort(rows.items, rows.count, sizeof *rows.items, by_address);
    merge_steps(&rows);
    return rows;
}

static void choose_rows(listing *rows, const lp_hot_place *function, uint64_t run_cycles)
{
    for (size_t i = 0; i < rows->count; i++) {
        const row *centre = &rows->items[i];
        if (rows->count > WHOLE_ROWS && centre->instruction->pc != function->instruction->pc &&
            lp_share_of(centre->cycles, run_cycles) < notable_share)
            continue;
        for (size_t near = i - LP_MIN(i, NEIGHBOURS); near < rows->count && near <= i + NEIGHBOURS;
             near++)
            rows->items[near].listed = true;
    }
}

static json_t *row_json(const row *one, size_t position)
{
    lp_frame frame = one->place->frame_count ? *one->place->frames : (lp_frame){0};
    return json_pack("{sI so so sI sI so so so}", "position", (json_int_t)position, "pc",
                     json_sprintf("0x%" PRIx64, one->instruction->pc), "text",
                     lp_json_text(one->instruction->text), "cycles", (json_int_t)one->cycles,
                     "executions", (json_int_t)one->executions, "file", lp_json_text(frame.file),
                     "line", frame.line ? json_integer(frame.line) : json_null(), "file_address",
                     one->place->file_address ? json_sprintf("0x%" PRIx64, one->place->file_address)
                                              : json_null());
}

/* Counts the unlisted instructions too. */
static json_t *lines_json(const listing *rows)
{
    json_t *lines = json_array();
    lp_names seen = {0};
    for (const row *one = rows->items; one < rows->items + rows->count; one++) {
        const lp_frame *frame = one->place->frames;
        if (!one->place->frame_count || !frame->file || !frame->line) continue;
        char *identity = lp_format("%s:%" PRIu32, frame->file, frame->line);
        size_t index = lp_names_number(&seen, identity);
        free(identity);
        if (index == json_array_size(lines))
            json_array_append_new(lines, json_pack("{so sI si}", "file", lp_json_text(frame->file),
                                                   "line", (json_int_t)frame->line, "cycles", 0));
        json_t *cycles = json_object_get(json_array_get(lines, index), "cycles");
        json_integer_set(cycles, json_integer_value(cycles) + (json_int_t)one->cycles);
    }
    lp_names_free(&seen);
    return lines;
}

static json_t *function_json(const lp_answers *answers, const lp_hot_place *function)
{
    listing rows = rows_of(answers, function);
    choose_rows(&rows, function, answers->items->figures.cycles);
    json_t *instructions = json_array();
    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].listed) json_array_append_new(instructions, row_json(&rows.items[i], i));
    json_t *object = json_pack("{so sI so so}", "name", lp_json_text(function->name), "cycles",
                               (json_int_t)function->cycles, "instructions", instructions, "lines",
                               lines_json(&rows));
    free(rows.items);
    return object;
}

json_t *lp_listings_json(const lp_answers *answers)
{
    json_t *listings = json_array();
    if (!(answers->source->facts.holds & LP_HOLDS_PCS)) return listings;
    lp_breakdown functions = lp_breakdown_of(answers, answers->items, LP_BY_FUNCTION);
    for (size_t i = 0; i < LP_MIN(functions.count, LISTED_FUNCTIONS); i++)
        json_array_append_new(listings, function_json(answers, &functions.items[i]));
    lp_breakdown_free(&functions);
    return listings;
}
