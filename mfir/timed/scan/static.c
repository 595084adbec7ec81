/* The tables of the software layer. Each is small, and is built whole when first scanned. */
#include "mfir/timed/scan/state.h"
#include <string.h>

typedef struct {
    const lp_code *code;
    const lp_software *software; /* NULL for instructions without their counts. */
    lp_static_rows *rows;
    lp_map rows_by_key;
} builder;

/* The row with this key. A new one is all zeros. */
static lp_cell *row_of(builder *self, uint64_t key, bool *is_new)
{
    uint64_t *number = lp_map_at(&self->rows_by_key, key);
    if ((*is_new = !*number)) {
        LP_PUSH(*self->rows, (lp_static_row){0});
        *number = self->rows->count;
    }
    return self->rows->items[*number - 1].cells;
}

static bool is_continuation(const builder *self, uint32_t id)
{
    return lp_code_at(self->code, id)->flags & LP_INSTRUCTION_CONTINUATION;
}

static int64_t committed(const builder *self, uint32_t id)
{
    return is_continuation(self, id) ? 0 : self->software->sites[id].executions;
}

static void set_source(lp_cell *file, lp_cell *line, const lp_place *place, uint32_t frame)
{
    bool known = frame < place->frame_count;
    file->text = known ? place->frames[frame].file : NULL;
    line->number = known && place->frames[frame].line ? place->frames[frame].line : LP_ABSENT;
}

/* Continuations and stand-ins have no row, so that a join on the PC finds one instruction. */
static void add_instruction(builder *self, uint32_t id)
{
    const lp_instruction *instruction = lp_code_at(self->code, id);
    if (instruction->flags & (LP_INSTRUCTION_CONTINUATION | LP_INSTRUCTION_STAND_IN)) return;
    const lp_place *place = lp_code_place(self->code, id);
    bool is_new;
    lp_cell *row = row_of(self, id, &is_new);
    row[LP_instructions_pc].number = (int64_t)instruction->pc;
    row[LP_instructions_text].text = instruction->text;
    row[LP_instructions_function].text = lp_place_function(place);
    set_source(&row[LP_instructions_file], &row[LP_instructions_line], place, 0);
    row[LP_instructions_id].number = id;
    row[LP_instructions_inlined].text = place->frame_count > 1 ? place->frames[0].function : NULL;
    row[LP_instructions_module].text = place->module;
    row[LP_instructions_file_address].number =
        place->file_address ? (int64_t)place->file_address : LP_ABSENT;
    row[LP_instructions_loop] = lp_loop_cell(self->code, id);
    row[LP_instructions_branch].text =
        instruction->branch ? lp_branch_kind_name(instruction->branch) : NULL;
    row[LP_instructions_micro_ops].number = instruction->uop_count;
    if (!self->software) return;
    const lp_software_site *site = &self->software->sites[id];
    row[LP_instructions_block] = lp_pc_cell(self->code, site->block);
    row[LP_instructions_executions].number = site->executions;
    row[LP_instructions_wrong_path_executions].number = site->wrong_path_executions;
}

/* NULL outside any function. */
static lp_cell *function_row(builder *self, uint32_t id)
{
    const lp_place *place = lp_code_place(self->code, id);
    if (!place->frame_count) return NULL;
    bool is_new;
    lp_cell *row = row_of(self, (uintptr_t)lp_place_function(place) ^ place->function_pc, &is_new);
    lp_cell file, line, *lowest = &row[LP_functions_line];
    set_source(&file, &line, place, place->frame_count - 1);
    row[LP_functions_name].text = lp_place_function(place);
    row[LP_functions_pc].number = place->function_pc ? (int64_t)place->function_pc : LP_ABSENT;
    row[LP_functions_module].text = place->module;
    if (is_new || (lp_present(line.number) &&
                   (!lp_present(lowest->number) || line.number < lowest->number))) {
        row[LP_functions_file] = file;
        *lowest = line;
    }
    return row;
}

static void add_to_function(builder *self, uint32_t id)
{
    lp_cell *row = committed(self, id) ? function_row(self, id) : NULL;
    if (row) row[LP_functions_instructions].number += committed(self, id);
}

static void add_to_loops(builder *self, uint32_t id)
{
    const lp_place *place = lp_code_place(self->code, id);
    for (uint32_t i = 0; committed(self, id) && i < place->loop_count; i++) {
        bool is_new, is_header = place->loops[i] == lp_code_at(self->code, id)->pc;
        lp_cell *row = row_of(self, place->loops[i], &is_new);
        row[LP_loops_id].number = (int64_t)place->loops[i];
        row[LP_loops_function].text = lp_place_function(place);
        row[LP_loops_parent].number =
            i + 1 < place->loop_count ? (int64_t)place->loops[i + 1] : LP_ABSENT;
        row[LP_loops_depth].number = place->loop_count - i;
        row[LP_loops_instructions].number += committed(self, id);
        if (is_new || is_header) set_source(&row[LP_loops_file], &row[LP_loops_line], place, 0);
        if (!is_header) continue;
        row[LP_loops_entries].number += self->software->sites[id].loop_entries;
        row[LP_loops_iterations].number += committed(self, id);
    }
}

static void add_to_block(builder *self, uint32_t id)
{
    if (!committed(self, id) || !lp_present(self->software->sites[id].block)) return;
    uint32_t first = (uint32_t)self->software->sites[id].block;
    int64_t pc = lp_pc_cell(self->code, id).number;
    bool is_new;
    lp_cell *row = row_of(self, first, &is_new);
    row[LP_blocks_pc] = lp_pc_cell(self->code, first);
    if (is_new || pc > row[LP_blocks_last_pc].number) row[LP_blocks_last_pc].number = pc;
    row[LP_blocks_function] = lp_function_cell(self->code, first);
    row[LP_blocks_loop] = lp_loop_cell(self->code, first);
    row[LP_blocks_instructions].number++;
    row[LP_blocks_executions].number = committed(self, first);
}

static void add_call(builder *self, lp_table_id table, const lp_map_entry *call)
{
    uint32_t from = (uint32_t)(call->key >> 32), to = (uint32_t)call->key;
    bool is_new;
    lp_cell *row =
        table == LP_TABLE_calls ? row_of(self, call->key, &is_new) : function_row(self, to);
    if (table == LP_TABLE_functions) {
        if (row) row[LP_functions_calls].number += (int64_t)call->value;
        return;
    }
    row[LP_calls_caller] = lp_function_cell(self->code, from);
    row[LP_calls_callee] = lp_function_cell(self->code, to);
    row[LP_calls_pc] = lp_pc_cell(self->code, from);
    row[LP_calls_target] = lp_pc_cell(self->code, to);
    row[LP_calls_count].number = (int64_t)call->value;
}

static int by_key(const void *a, const void *b, void *key)
{
    int64_t left = ((const lp_static_row *)a)->cells[*(int *)key].number;
    int64_t right = ((const lp_static_row *)b)->cells[*(int *)key].number;
    return (left > right) - (left < right);
}

static void build(lp_tables *tables, lp_table_id table)
{
    static void (*const adders[LP_TABLE_COUNT])(builder *, uint32_t) = {
        [LP_TABLE_instructions] = add_instruction,
        [LP_TABLE_functions] = add_to_function,
        [LP_TABLE_loops] = add_to_loops,
        [LP_TABLE_blocks] = add_to_block};
    builder self = {tables->code, tables->software, &tables->statics[table].rows, {0}};
    self.rows->count = 0;
    for (uint32_t id = 0; adders[table] && id < self.code->count; id++) adders[table](&self, id);
    if (table == LP_TABLE_calls || table == LP_TABLE_functions)
        for (size_t i = 0; i < self.software->calls.capacity; i++)
            if (self.software->calls.entries[i].used)
                add_call(&self, table, &self.software->calls.entries[i]);
    lp_map_free(&self.rows_by_key);
    int key = lp_scan_key(tables, table);
    if (self.rows->count)
        qsort_r(self.rows->items, self.rows->count, sizeof *self.rows->items, by_key, &key);
    tables->statics[table].built = true;
}

typedef struct {
    lp_scan scan;
    size_t row, end_row;
} static_scan;

static lp_status next_row(lp_scan *scan, lp_error *err)
{
    (void)err;
    static_scan *self = (static_scan *)scan;
    const lp_static_rows *rows = &scan->tables->statics[scan->table].rows;
    scan->ended = self->row >= self->end_row;
    if (!scan->ended) memcpy(scan->row, &rows->items[self->row++], sizeof *rows->items);
    scan->row_id = (int64_t)self->row;
    return LP_OK;
}

static size_t rows_below(const lp_static_rows *rows, int key, int64_t value, bool or_equal)
{
    size_t low = 0;
    for (size_t high = rows->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int64_t found = rows->items[middle].cells[key].number;
        if (found < value || (or_equal && found == value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

lp_status lp_scan_static(const lp_scan *common, lp_scan **out, lp_error *err)
{
    lp_tables *tables = common->tables;
    bool needs_counts = common->table != LP_TABLE_instructions ||
                        lp_scan_wants(common, LP_instructions_block) ||
                        lp_scan_wants(common, LP_instructions_executions) ||
                        lp_scan_wants(common, LP_instructions_wrong_path_executions);
    if (needs_counts && !tables->software) {
        lp_status status = lp_software_read(tables->file, tables->code, &tables->software, err);
        if (status != LP_OK) return status;
        tables->statics[LP_TABLE_instructions].built = false;
    }
    if (!tables->statics[common->table].built) build(tables, common->table);

    const lp_static_rows *rows = &tables->statics[common->table].rows;
    int key = lp_scan_key(tables, common->table);
    static_scan *self = LP_NEW(static_scan);
    *self = (static_scan){*common, 0, rows->count};
    self->scan.next = next_row;
    if (lp_scan_bounds(common, key)) {
        self->row = rows_below(rows, key, common->plan.bounds[key].min, false);
        self->end_row = rows_below(rows, key, common->plan.bounds[key].max, true);
    }
    *out = &self->scan;
    return LP_OK;
}
