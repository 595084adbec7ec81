#include "engine/breakdown.h"
#include "base/file.h"
#include "engine/sample/margins.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What tells this instruction's place from all others; NULL when it has no such place. */
static char *identity_of(const lp_instruction *instruction, const lp_place *place, lp_grouping by)
{
    switch (by) {
    case LP_BY_FUNCTION: return lp_strdup(lp_place_function(place));
    case LP_BY_LINE:
        if (!place->frame_count || !place->frames->file || !place->frames->line) return NULL;
        return lp_format("%s:%" PRIu32, place->frames->file, place->frames->line);
    case LP_BY_LOOP: return place->loop_count ? lp_format("0x%" PRIx64, place->loops[0]) : NULL;
    default: return lp_format("0x%" PRIx64, instruction->pc);
    }
}

static char *name_of_rest(const lp_place *place, lp_grouping by)
{
    if (by == LP_BY_LOOP) return lp_strdup("[outside loops]");
    const char *what = by == LP_BY_LINE ? "no line" : "no symbol";
    return place->module ? lp_format("[%s in %s]", what, lp_path_name(place->module))
                         : lp_format("[%s]", what);
}

void lp_hot_place_describe(lp_hot_place *row, const lp_code *code, uint32_t id, lp_grouping by)
{
    const lp_place *place = lp_code_place(code, id);
    row->id = id;
    row->instruction = lp_code_at(code, id);
    row->module = place->module;
    row->file_address = place->file_address;
    if (!place->frame_count || (!row->known && by != LP_BY_LINE)) return;
    const lp_frame *frame = &place->frames[by == LP_BY_FUNCTION ? place->frame_count - 1 : 0];
    row->function = frame->function;
    row->file = frame->file;
    row->line = frame->line;
}

lp_hot_place *lp_breakdown_row(lp_breakdown *rows, lp_names *identities, const lp_code *code,
                               uint32_t id, lp_grouping by)
{
    const lp_place *place = lp_code_place(code, id);
    char *identity = identity_of(lp_code_at(code, id), place, by);
    bool known = identity != NULL;
    if (!known) identity = name_of_rest(place, by);
    uint32_t index = lp_names_number(identities, identity);
    if (index == rows->count) {
        const char *name = known && by == LP_BY_LINE ? lp_path_name(identity) : identity;
        LP_PUSH(*rows, (lp_hot_place){.name = lp_strdup(name), .known = known, .margin = NAN});
    }
    free(identity);
    return &rows->items[index];
}

static int by_cycles(const void *a, const void *b)
{
    const lp_hot_place *first = a, *second = b;
    if (first->cycles != second->cycles) return first->cycles > second->cycles ? -1 : 1;
    return strcmp(first->name, second->name);
}

lp_breakdown lp_breakdown_of(const lp_answers *answers, const lp_answer *answer, lp_grouping by)
{
    const lp_graph_result *graph = answers->graph;
    const lp_code *code = answers->source->code;
    lp_breakdown rows = {0};
    lp_names identities = {0};
    uint32_t *row_of = LP_NEW_ARRAY(uint32_t, graph->static_count);
    for (uint32_t id = 0; id < graph->static_count; id++) {
        uint64_t cycles = lp_graph_cycles_at(graph, answer->lane, id);
        if (!cycles && (!graph->executions[id] || by == LP_BY_PC)) continue;
        lp_hot_place *row = lp_breakdown_row(&rows, &identities, code, id, by);
        if (!row->instruction || cycles > lp_graph_cycles_at(graph, answer->lane, row->id))
            lp_hot_place_describe(row, code, id, by);
        row->cycles += cycles;
        row->executions += graph->executions[id];
        row_of[id] = (uint32_t)(row - rows.items);
    }
    if (rows.count && lp_has_path_margins(answers, answer)) {
        double *margins = lp_place_margins(answers, row_of, rows.count);
        for (size_t i = 0; i < rows.count; i++) rows.items[i].margin = margins[i];
        free(margins);
    }
    free(row_of);
    lp_names_free(&identities);
    if (rows.count) qsort(rows.items, rows.count, sizeof *rows.items, by_cycles);
    while (rows.count && !rows.items[rows.count - 1].cycles) free(rows.items[--rows.count].name);
    return rows;
}

void lp_breakdown_free(lp_breakdown *breakdown)
{
    for (size_t i = 0; i < breakdown->count; i++) free(breakdown->items[i].name);
    free(breakdown->items);
    *breakdown = (lp_breakdown){0};
}

char *lp_hot_place_where(const lp_hot_place *place, lp_grouping by)
{
    static const char *const selectors[] = {"function", "pc", "line", "loop"};
    const char *quote = strpbrk(place->name, ",;#|'") ? "\"" : "";
    return lp_format("%s:%s%s%s", selectors[by], quote, place->name, quote);
}
