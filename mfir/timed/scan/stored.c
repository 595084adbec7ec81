/* The tables that have one row for each stored row. Only the wanted columns are decoded. */
#include "mfir/timed/scan/state.h"

typedef enum { AS_IT_IS, WORD, KIND, MARK, CLASS, PC, FUNCTION, LOOP, SINCE_PREVIOUS } conversion;

typedef struct {
    size_t stored;
    conversion conversion;
    const char *const *words;
    int64_t mark;
} column_origin;

#define FLOW(field) .stored = LP_FLOW_FIELD(field)
#define SQUASH(field) .stored = LP_FIELD(lp_timed_squash, field)
#define REQUEST(field) .stored = LP_FIELD(lp_timed_request, field)

static const column_origin flow_origins[] = {
    [LP_flows_id] = {FLOW(id)},
    [LP_flows_pc] = {FLOW(instruction), PC},
    [LP_flows_function] = {FLOW(instruction), FUNCTION},
    [LP_flows_wrong_path] = {FLOW(marks), MARK, .mark = LP_MARK_WRONG_PATH},
    [LP_flows_kind] = {FLOW(kind), KIND},
    [LP_flows_parent] = {FLOW(parent)},
    [LP_flows_instruction] = {FLOW(instruction)},
    [LP_flows_class] = {FLOW(op_class), CLASS},
    [LP_flows_loop] = {FLOW(instruction), LOOP},
    [LP_flows_iteration] = {FLOW(iteration)},
    [LP_flows_started] = {FLOW(start)},
    [LP_flows_ended] = {FLOW(end)},
    [LP_flows_predicted] = {FLOW(at[LP_AT_PREDICT])},
    [LP_flows_fetched] = {FLOW(at[LP_AT_FETCH])},
    [LP_flows_decoded] = {FLOW(at[LP_AT_DECODE])},
    [LP_flows_renamed] = {FLOW(at[LP_AT_RENAME])},
    [LP_flows_dispatched] = {FLOW(at[LP_AT_DISPATCH])},
    [LP_flows_issued] = {FLOW(at[LP_AT_ISSUE])},
    [LP_flows_completed] = {FLOW(at[LP_AT_COMPLETE])},
    [LP_flows_committed] = {FLOW(at[LP_AT_COMMIT])},
    [LP_flows_squashed] = {FLOW(at[LP_AT_SQUASH])},
    [LP_flows_squashed_by] = {FLOW(cause)},
    [LP_flows_stall] = {FLOW(stall), WORD, lp_stall_words},
    [LP_flows_fused] = {FLOW(marks), MARK, .mark = LP_MARK_FUSED},
    [LP_flows_taken] = {FLOW(marks), MARK, .mark = LP_MARK_TAKEN},
    [LP_flows_mispredicted] = {FLOW(marks), MARK, .mark = LP_MARK_MISPREDICTED},
    [LP_flows_port] = {FLOW(port)},
    [LP_flows_address] = {FLOW(address)},
    [LP_flows_level] = {FLOW(served), WORD, lp_served_words},
    [LP_flows_request] = {FLOW(request)}};

static const column_origin squash_origins[] = {
    [LP_squashes_flow] = {SQUASH(flow)},
    [LP_squashes_cycle] = {SQUASH(cycle)},
    [LP_squashes_reason] = {SQUASH(reason), WORD, lp_squash_reason_words},
    [LP_squashes_pc] = {SQUASH(instruction), PC},
    [LP_squashes_function] = {SQUASH(instruction), FUNCTION},
    [LP_squashes_wrong_path] = {SQUASH(wrong_path)},
    [LP_squashes_squashed] = {SQUASH(squashed)},
    [LP_squashes_ras_pushes] = {SQUASH(ras_pushes)},
    [LP_squashes_ras_pops] = {SQUASH(ras_pops)}};

static const column_origin request_origins[] = {
    [LP_requests_flow] = {REQUEST(flow)},
    [LP_requests_purpose] = {REQUEST(purpose), WORD, lp_purpose_words},
    [LP_requests_level] = {REQUEST(served), WORD, lp_served_words},
    [LP_requests_started] = {REQUEST(start)},
    [LP_requests_ended] = {REQUEST(end)},
    [LP_requests_mshr_wait] = {REQUEST(wait_end), SINCE_PREVIOUS},
    [LP_requests_blocker] = {REQUEST(blocker)},
    [LP_requests_dram_queue] = {REQUEST(dram_queue)},
    [LP_requests_dram_service] = {REQUEST(dram_service)},
    [LP_requests_dram_return] = {REQUEST(dram_return)},
    [LP_requests_evictor] = {REQUEST(evictor)}};

typedef struct {
    lp_scan scan;
    const column_origin *origins;
    lp_columns *columns;
    uint64_t row, end_row;
} stored_scan;

/* A piece of a `rep` string or of the kernel's work is stored as an instruction, and is none. */
static int64_t kind_of(const stored_scan *self, int64_t stored)
{
    if (stored != LP_KIND_INSTRUCTION) return stored;
    const int64_t id = lp_cell_at(self->columns, self->row, LP_FLOW_FIELD(instruction));
    const bool continues =
        lp_present(id) &&
        lp_code_at(self->scan.tables->code, (uint32_t)id)->flags & LP_INSTRUCTION_CONTINUATION;
    return continues ? LP_KIND_MICRO_OP : stored;
}

static lp_cell cell_of(const stored_scan *self, const column_origin *origin)
{
    const lp_code *code = self->scan.tables->code;
    int64_t value = lp_cell_at(self->columns, self->row, origin->stored);
    switch (origin->conversion) {
    case WORD: return lp_text_cell(lp_word_at(origin->words, value));
    case KIND: return lp_text_cell(lp_word_at(lp_flow_kind_words, kind_of(self, value)));
    case MARK: return lp_number_cell((value & origin->mark) != 0);
    case CLASS:
        return lp_text_cell(lp_present(value) ? lp_op_class_name((lp_op_class)value) : NULL);
    case PC: return lp_pc_cell(code, value);
    case FUNCTION: return lp_function_cell(code, value);
    case LOOP: return lp_loop_cell(code, value);
    case SINCE_PREVIOUS: {
        int64_t since = lp_cell_at(self->columns, self->row, origin->stored - 1);
        return lp_number_cell(lp_present(value) && lp_present(since) ? value - since : 0);
    }
    default: return lp_number_cell(value);
    }
}

/* Each bound in turn moves the row on, until all agree. */
static void seek_bounded_row(stored_scan *self)
{
    for (uint64_t before = UINT64_MAX; self->row != before && self->row < self->end_row;) {
        before = self->row;
        for (uint64_t left = self->scan.plan.bounded; left; left &= left - 1) {
            int column = __builtin_ctzll(left);
            self->row = lp_columns_find(self->columns, self->row, self->origins[column].stored,
                                        self->scan.plan.bounds[column]);
        }
    }
}

static lp_status next_row(lp_scan *scan, lp_error *err)
{
    stored_scan *self = (stored_scan *)scan;
    seek_bounded_row(self);
    scan->ended = self->row >= self->end_row;
    for (uint64_t left = scan->ended ? 0 : scan->plan.columns; left; left &= left - 1) {
        int column = __builtin_ctzll(left);
        scan->row[column] = cell_of(self, &self->origins[column]);
    }
    scan->row_id = (int64_t)++self->row;
    return self->columns->status == LP_OK ? LP_OK : lp_timed_status(scan->tables->timed, err);
}

/* A flow's id gives its row, and requests lie in the order of their flows. */
static void seek_key(stored_scan *self, lp_range keys)
{
    if (self->scan.table == LP_TABLE_flows) {
        self->row = (uint64_t)LP_MAX(keys.min, 1) - 1;
        self->end_row = LP_MIN((uint64_t)LP_MAX(keys.max, 0), self->end_row);
    } else {
        self->row = lp_columns_search(self->columns, 0, keys.min);
        if (keys.max < INT64_MAX) self->end_row = lp_columns_search(self->columns, 0, keys.max + 1);
    }
    self->scan.plan.bounded &= ~UINT64_C(1);
}

lp_scan *lp_scan_stored(const lp_scan *common)
{
    bool flows = common->table == LP_TABLE_flows, squashes = common->table == LP_TABLE_squashes;
    stored_scan *self = LP_NEW(stored_scan);
    self->scan = *common;
    self->scan.next = next_row;
    self->origins = flows ? flow_origins : squashes ? squash_origins : request_origins;
    self->columns = lp_timed_columns(common->tables->timed, flows      ? LP_STORED_FLOWS
                                                            : squashes ? LP_STORED_SQUASHES
                                                                       : LP_STORED_REQUESTS);
    self->end_row = self->columns->row_count;
    self->scan.plan.bounded = 0;
    for (int i = 0; i < (int)lp_table_schemas[common->table].column_count; i++)
        if (lp_scan_bounds(common, i) && self->origins[i].conversion == AS_IT_IS)
            self->scan.plan.bounded |= UINT64_C(1) << i;
    if (lp_scan_bounds(common, 0) && !squashes) seek_key(self, common->plan.bounds[0]);
    return &self->scan;
}
