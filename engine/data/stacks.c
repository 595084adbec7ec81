#include "engine/data/stacks.h"
#include "base/file.h"
#include "engine/data/function.h"
#include <inttypes.h>
#include <string.h>

static double share_of(const lp_call_tree *tree, uint64_t cycles)
{
    return lp_share_of(cycles, tree->nodes.items->inclusive_cycles);
}

static void add_cycles_and_share(lp_table *table, const lp_call_tree *tree, uint64_t cycles)
{
    lp_cell_count(table, cycles);
    lp_cell_real(table, share_of(tree, cycles));
}

typedef LP_ARRAY(const lp_frame_node *) node_list;

static int in_tree_order(const void *a, const void *b)
{
    const lp_frame_node *first = *(const lp_frame_node *const *)a,
                        *second = *(const lp_frame_node *const *)b;
    return (first > second) - (first < second);
}

static int by_inclusive_cycles(const void *a, const void *b)
{
    const uint64_t first = (*(const lp_frame_node *const *)a)->inclusive_cycles,
                   second = (*(const lp_frame_node *const *)b)->inclusive_cycles;
    return first == second ? in_tree_order(a, b) : first > second ? -1 : 1;
}

static int by_own_cycles(const void *a, const void *b)
{
    const uint64_t first = (*(const lp_frame_node *const *)a)->cycles,
                   second = (*(const lp_frame_node *const *)b)->cycles;
    return first == second ? by_inclusive_cycles(a, b) : first > second ? -1 : 1;
}

/* Keeps the heaviest, and so the callers of any that it keeps, in the order given. */
static void keep_heaviest(node_list *list, size_t most, int (*order)(const void *, const void *))
{
    if (!list->count) return;
    qsort(list->items, list->count, sizeof *list->items, by_inclusive_cycles);
    list->count = LP_MIN(list->count, most);
    qsort(list->items, list->count, sizeof *list->items, order);
}

static node_list all_frames(const lp_call_tree *tree)
{
    node_list list = {0};
    for (size_t i = 1; i < tree->nodes.count; i++) LP_PUSH(list, &tree->nodes.items[i]);
    return list;
}

lp_table *lp_stacks_table(const lp_call_tree *tree, size_t rows)
{
    static const lp_table_column columns[] = {{.key = "name"},
                                              {.key = "cycles"},
                                              {.key = "share"},
                                              {.key = "inclusive_cycles"},
                                              {.key = "inclusive_share"},
                                              {.key = "function"},
                                              {.key = "depth"}};
    lp_table *table = LP_TABLE_OF(columns);
    node_list list = all_frames(tree);
    keep_heaviest(&list, rows, by_own_cycles);
    uint64_t rest = tree->nodes.items->inclusive_cycles;
    lp_text name = {0};
    for (size_t i = 0; i < list.count; i++) {
        const lp_frame_node *node = list.items[i];
        lp_text_clear(&name);
        lp_add_folded_stack(&name, tree, (uint32_t)(node - tree->nodes.items));
        lp_cell_text(table, lp_text_string(&name));
        add_cycles_and_share(table, tree, node->cycles);
        add_cycles_and_share(table, tree, node->inclusive_cycles);
        lp_cell_text(table, node->function);
        lp_cell_count(table, node->depth);
        rest -= node->cycles;
    }
    if (rest) {
        lp_cell_text(table, "[other stacks]");
        add_cycles_and_share(table, tree, rest);
        add_cycles_and_share(table, tree, rest);
        lp_cell_null(table);
        lp_cell_null(table);
    }
    lp_text_free(&name);
    free(list.items);
    return table;
}

/* A library's frame that only hands on to one callee, as most of a template's do. */
static bool passes_through(const lp_frame_node *node, uint64_t callee_cycles)
{
    const double nearly_all = 0.98;
    return node->is_library && lp_share_of(callee_cycles, node->inclusive_cycles) >= nearly_all;
}

static bool is_left_out(const lp_call_tree *tree, const lp_frame_node *node)
{
    const bool has_callees = node + 1 < tree->nodes.items + node->end;
    return has_callees && passes_through(node, node[1].inclusive_cycles);
}

static void add_outline_name(lp_table *table, const lp_call_tree *tree, const lp_frame_node *node)
{
    const lp_frame_node *nodes = tree->nodes.items;
    int indent = 0;
    for (uint32_t at = node->parent; at; at = nodes[at].parent)
        indent += !is_left_out(tree, &nodes[at]);
    char *brief = lp_brief_function(node->function);
    lp_cell_printf(table, "%*s%s%s%s", indent, "",
                   is_left_out(tree, &nodes[node->parent]) ? "... " : "", brief,
                   node->inlined ? " (inlined)" : "");
    lp_cell_style(table, node->is_library ? LP_DIM : LP_PLAIN);
    free(brief);
}

lp_table *lp_stack_outline(const lp_call_tree *tree, size_t rows, size_t *unlisted)
{
    static const lp_table_column columns[] = {{NULL, "inclusive", LP_SHOW_PERCENT, 1},
                                              {NULL, "self", LP_SHOW_PERCENT, 1},
                                              {NULL, "Call stack", LP_SHOW_TEXT, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    node_list list = {0};
    for (const lp_frame_node *node = tree->nodes.items + 1;
         node < tree->nodes.items + tree->nodes.count; node++)
        if (!is_left_out(tree, node) && share_of(tree, node->inclusive_cycles) >= LP_VISIBLE_SHARE)
            LP_PUSH(list, node);
    *unlisted = list.count - LP_MIN(list.count, rows);
    keep_heaviest(&list, rows, in_tree_order);
    for (size_t i = 0; i < list.count; i++) {
        lp_cell_real(table, share_of(tree, list.items[i]->inclusive_cycles));
        lp_cell_real(table, share_of(tree, list.items[i]->cycles));
        add_outline_name(table, tree, list.items[i]);
    }
    free(list.items);
    return table;
}

json_t *lp_flame_json(const lp_call_tree *tree)
{
    enum { MOST_FRAMES = 8000 };
    node_list list = all_frames(tree);
    keep_heaviest(&list, MOST_FRAMES, in_tree_order);
    lp_names names = {0};
    json_t *frames = json_array(), *functions = json_array();
    for (size_t i = 0; i < list.count; i++) {
        const lp_frame_node *node = list.items[i];
        const uint32_t number = lp_names_number(&names, node->function);
        if (number == json_array_size(functions))
            json_array_append_new(functions,
                                  json_pack("{so}", "function", lp_json_text(node->function)));
        json_array_append_new(frames,
                              json_pack("{si si so so sb sb}", "name", (int)number, "depth",
                                        (int)node->depth, "cycles", lp_json_count(node->cycles),
                                        "inclusive_cycles", lp_json_count(node->inclusive_cycles),
                                        "inlined", node->inlined, "library", node->is_library));
    }
    lp_names_free(&names);
    free(list.items);
    return json_pack("{so so}", "names", functions, "frames", frames);
}

static void add_line_number(lp_table *table, const lp_frame_node *frame)
{
    if (frame && frame->file)
        lp_cell_count(table, frame->line);
    else
        lp_cell_null(table);
}

/* "75% sort.c:88 in partition" */
static void add_largest_part(lp_table *table, const lp_caller_row *row, bool with_line)
{
    if (!row->parts.count) {
        lp_cell_text(table, "");
        return;
    }
    const lp_frame_node *frame = row->parts.items->frame;
    char *brief = lp_brief_function(frame->function);
    lp_text text = {0};
    lp_text_printf(&text, "%3.0f%% ",
                   100 * lp_share_of(row->parts.items->cycles, row->total.cycles));
    if (with_line && frame->file)
        lp_text_printf(&text, "%s:%" PRIu32 " in ", lp_path_name(frame->file), frame->line);
    lp_text_add(&text, brief);
    lp_cell_text(table, text.bytes);
    lp_cell_style(table, LP_DIM);
    lp_text_free(&text);
    free(brief);
}

static lp_table *table_of_functions(const lp_call_tree *tree, const lp_caller_rows *functions,
                                    size_t rows)
{
    static const lp_table_column columns[] = {{"name", "Function", LP_SHOW_FUNCTION, 0},
                                              {"inclusive_cycles", NULL, LP_SHOW_NUMBER, 0},
                                              {"inclusive_share", "inclusive", LP_SHOW_PERCENT, 1},
                                              {"cycles", NULL, LP_SHOW_NUMBER, 0},
                                              {"share", "self", LP_SHOW_PERCENT, 1},
                                              {NULL, "called from", LP_SHOW_TEXT, 0},
                                              {"caller", NULL, LP_SHOW_TEXT, 0},
                                              {"caller_file", NULL, LP_SHOW_TEXT, 0},
                                              {"caller_line", NULL, LP_SHOW_PLAIN, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < LP_MIN(rows, functions->count); i++) {
        const lp_caller_row *row = &functions->items[i];
        const lp_frame_node *caller = row->parts.count ? row->parts.items->frame : NULL;
        lp_cell_text(table, row->total.frame->function);
        add_cycles_and_share(table, tree, row->total.cycles);
        add_cycles_and_share(table, tree, row->own_cycles);
        add_largest_part(table, row, true);
        lp_cell_text(table, caller ? caller->function : NULL);
        lp_cell_text(table, caller ? caller->file : NULL);
        add_line_number(table, caller);
    }
    return table;
}

/* Of a library, a person wants the functions that do the work, and not all that lead to them. */
static void drop_go_betweens(lp_caller_rows *functions)
{
    const double least_own_share = 0.02;
    size_t kept = 0;
    for (size_t i = 0; i < functions->count; i++) {
        const lp_caller_row row = functions->items[i];
        const bool is_called_by_program =
            row.parts.count && row.parts.items->frame->file && !row.parts.items->frame->is_library;
        if (row.total.frame->is_library && !is_called_by_program &&
            lp_share_of(row.own_cycles, row.total.cycles) < least_own_share)
            free(row.parts.items);
        else
            functions->items[kept++] = row;
    }
    functions->count = kept;
}

lp_table *lp_callers_table(const lp_call_tree *tree, size_t rows, size_t *unlisted)
{
    lp_caller_rows functions = lp_functions_with_callers(tree);
    const size_t count = functions.count;
    if (unlisted && rows < count) drop_go_betweens(&functions);
    lp_table *table = table_of_functions(tree, &functions, rows);
    if (unlisted) *unlisted = count - lp_table_rows(table);
    lp_caller_rows_free(&functions);
    return table;
}

static json_t *call_sites_json(const lp_call_tree *tree, const lp_frame_totals *sites)
{
    static const lp_table_column columns[] = {
        {.key = "function"}, {.key = "file"}, {.key = "line"}, {.key = "cycles"}, {.key = "share"}};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < sites->count; i++) {
        const lp_frame_node *caller = sites->items[i].frame;
        lp_cell_text(table, caller->function);
        lp_cell_text(table, caller->file);
        add_line_number(table, caller);
        add_cycles_and_share(table, tree, sites->items[i].cycles);
    }
    return lp_rows_json(table);
}

json_t *lp_callers_json(const lp_call_tree *tree, size_t rows)
{
    lp_caller_rows functions = lp_functions_with_callers(tree);
    json_t *list = lp_rows_json(table_of_functions(tree, &functions, rows));
    for (size_t i = 0; i < json_array_size(list); i++)
        json_object_set_new(json_array_get(list, i), "callers",
                            call_sites_json(tree, &functions.items[i].parts));
    lp_caller_rows_free(&functions);
    return list;
}

lp_table *lp_own_lines_table(const lp_call_tree *tree, size_t rows, double least_share)
{
    static const lp_table_column columns[] = {{"name", "Your line", LP_SHOW_NAME, 0},
                                              {"cycles", NULL, LP_SHOW_NUMBER, 0},
                                              {"share", "share", LP_SHOW_PERCENT, 1},
                                              {"function", "function", LP_SHOW_FUNCTION, 0},
                                              {"file", NULL, LP_SHOW_TEXT, 0},
                                              {"line", NULL, LP_SHOW_PLAIN, 0},
                                              {NULL, "spent in", LP_SHOW_TEXT, 0},
                                              {"spent_in", NULL, LP_SHOW_TEXT, 0},
                                              {"library_cycles", NULL, LP_SHOW_NUMBER, 0}};
    lp_caller_rows lines = lp_own_lines(tree);
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < LP_MIN(rows, lines.count); i++) {
        const lp_caller_row *row = &lines.items[i];
        const lp_frame_node *frame = row->total.frame;
        if (share_of(tree, row->total.cycles) < least_share) break;
        lp_cell_printf(table, "%s:%" PRIu32, lp_path_name(frame->file), frame->line);
        add_cycles_and_share(table, tree, row->total.cycles);
        lp_cell_text(table, frame->function);
        lp_cell_text(table, frame->file);
        add_line_number(table, frame);
        add_largest_part(table, row, false);
        lp_cell_text(table, row->parts.count ? row->parts.items->frame->function : NULL);
        lp_cell_count(table, row->total.cycles - row->own_cycles);
    }
    lp_caller_rows_free(&lines);
    return table;
}
