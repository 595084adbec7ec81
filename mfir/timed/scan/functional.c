/* The table of flows in a recording that has no times. Warm-up flows are left out. */
#include "mfir/timed/iterations.h"
#include "mfir/timed/scan/state.h"

typedef struct {
    lp_scan scan;
    lp_source *source;
    const lp_batch *batch;
    lp_cursor at;
    lp_iterations *iterations; /* NULL unless that column is wanted. */
    int64_t id, last_correct;
} functional_scan;

static void give_flow(functional_scan *self)
{
    const lp_code *code = self->scan.tables->code;
    uint32_t id = self->batch->instructions[self->at.flow];
    uint8_t flags = self->batch->flags[self->at.flow];
    const lp_instruction *instruction = lp_code_at(code, id);
    bool wrong_path = flags & LP_FLOW_WRONG_PATH;
    bool continues = instruction->flags & LP_INSTRUCTION_CONTINUATION;
    uint64_t address = instruction->access_count ? self->batch->addresses[self->at.access] : 0;
    lp_cell *row = self->scan.row;
    row[LP_flows_id].number = self->scan.row_id = ++self->id;
    if (!wrong_path) self->last_correct = self->id;
    row[LP_flows_pc].number = (int64_t)instruction->pc;
    row[LP_flows_wrong_path].number = wrong_path;
    row[LP_flows_kind].text =
        lp_flow_kind_words[continues ? LP_KIND_MICRO_OP : LP_KIND_INSTRUCTION];
    row[LP_flows_instruction].number = id;
    row[LP_flows_class].text = lp_op_class_name((lp_op_class)instruction->uops[0].op_class);
    row[LP_flows_squashed_by].number = wrong_path ? self->last_correct : LP_ABSENT;
    row[LP_flows_taken].number = (flags & LP_FLOW_TAKEN) != 0;
    row[LP_flows_mispredicted].number =
        (flags & (LP_FLOW_MISPREDICTED | LP_FLOW_WRONG_PATH)) == LP_FLOW_MISPREDICTED;
    row[LP_flows_address].number = address ? (int64_t)address : LP_ABSENT;
    if (lp_scan_wants(&self->scan, LP_flows_function))
        row[LP_flows_function] = lp_function_cell(code, id);
    if (lp_scan_wants(&self->scan, LP_flows_loop)) row[LP_flows_loop] = lp_loop_cell(code, id);
    if (self->iterations)
        row[LP_flows_iteration].number = lp_iterations_step(self->iterations, id, wrong_path);
    lp_cursor_step(&self->at, instruction);
}

static lp_status next_row(lp_scan *scan, lp_error *err)
{
    functional_scan *self = (functional_scan *)scan;
    scan->ended =
        lp_scan_bounds(scan, LP_flows_id) && self->id >= scan->plan.bounds[LP_flows_id].max;
    while (!scan->ended &&
           (!self->batch || self->batch->warmup || self->at.flow == self->batch->count)) {
        lp_status status = lp_source_next(self->source, &self->batch, err);
        if (status != LP_OK) return status;
        self->at = (lp_cursor){0};
        scan->ended = !self->batch;
    }
    if (!scan->ended) give_flow(self);
    return LP_OK;
}

static void release(lp_scan *scan)
{
    functional_scan *self = (functional_scan *)scan;
    lp_iterations_free(self->iterations);
    lp_source_close(self->source);
}

lp_status lp_scan_functional(const lp_scan *common, lp_scan **out, lp_error *err)
{
    lp_source *source = NULL;
    lp_status status = lp_mfir_open_flows(common->tables->file, &source, err);
    if (status != LP_OK) return status;
    functional_scan *self = LP_NEW(functional_scan);
    self->scan = *common;
    self->scan.next = next_row;
    self->scan.release = release;
    self->source = source;
    self->last_correct = LP_ABSENT;
    if (lp_scan_wants(common, LP_flows_iteration))
        self->iterations = lp_iterations_new(common->tables->code);
    const lp_table_schema *schema = &lp_table_schemas[LP_TABLE_flows];
    for (size_t i = 0; i < schema->column_count; i++)
        self->scan.row[i] = schema->columns[i].type == LP_CELL_TEXT ? lp_text_cell(NULL)
                                                                    : lp_number_cell(LP_ABSENT);
    *out = &self->scan;
    return LP_OK;
}
