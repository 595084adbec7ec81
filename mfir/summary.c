#include "mfir/summary.h"
#include "mfir/import/formats.h"
#include "mfir/timed/columns.h"

const lp_holding lp_holdings[] = {{LP_HOLDS_PCS, "pcs"},
                                  {LP_HOLDS_CLASSES, "classes"},
                                  {LP_HOLDS_REGISTERS, "registers"},
                                  {LP_HOLDS_ADDRESSES, "addresses"},
                                  {LP_HOLDS_BRANCHES, "branches"},
                                  {LP_HOLDS_SYMBOLS, "symbols"},
                                  {LP_HOLDS_PREDICTIONS, "predictions"},
                                  {LP_HOLDS_WRONG_PATH, "wrong_paths"},
                                  {LP_COLUMN_VALUES, "load_values"},
                                  {LP_COLUMN_ACCESS_CYCLES, "access_latencies"},
                                  {LP_COLUMN_FETCH_CYCLES, "fetch_latencies"},
                                  {LP_COLUMN_STACKS, "call_stacks"},
                                  {LP_HOLDS_KERNEL, "kernel_work"},
                                  {0}};

/* Of one static instruction. */
typedef struct {
    uint64_t warmup, wrong_path, measured;
} executions;
typedef LP_ARRAY(executions) execution_table;

static void count_batch(const lp_batch *batch, executions *by_id, lp_summary *summary)
{
    for (size_t i = 0; i < batch->count; i++) {
        executions *counts = &by_id[batch->instructions[i]];
        if (batch->warmup) {
            counts->warmup += !(batch->flags[i] & LP_FLOW_WRONG_PATH);
        } else if (batch->flags[i] & LP_FLOW_WRONG_PATH) {
            counts->wrong_path++;
        } else {
            counts->measured++;
            summary->mispredictions += (batch->flags[i] & LP_FLOW_MISPREDICTED) != 0;
        }
    }
}

static void add_up(const lp_instruction *instruction, executions counts, lp_summary *summary)
{
    for (unsigned i = 0; i < instruction->uop_count; i++) {
        if (instruction->uops[i].op_class == LP_OP_LOAD) summary->loads += counts.measured;
        if (instruction->uops[i].op_class == LP_OP_STORE) summary->stores += counts.measured;
    }
    if (instruction->branch) summary->branches[instruction->branch] += counts.measured;
    if (instruction->flags & LP_INSTRUCTION_CONTINUATION) return;
    summary->instructions += counts.measured;
    summary->warmup_instructions += counts.warmup;
    summary->wrong_path_instructions += counts.wrong_path;
    summary->static_instructions += counts.measured || counts.warmup || counts.wrong_path;
}

static lp_status count_flows(lp_source *source, lp_summary *summary, lp_error *err)
{
    execution_table table = {0};
    const lp_batch *batch = NULL;
    lp_status status;
    while ((status = lp_source_next(source, &batch, err)) == LP_OK && batch) {
        table.count = source->code->count;
        LP_RESERVE(table, table.count);
        count_batch(batch, table.items, summary);
    }
    for (uint32_t id = 0; id < table.count; id++)
        add_up(lp_code_at(source->code, id), table.items[id], summary);
    free(table.items);
    return status;
}

/* The timed layer has just what the simulator fetched and threw away. The flows layer may have
 * longer wrong paths, and has none that no branch caused. */
static lp_status count_squashed(lp_summary *summary, lp_error *err)
{
    lp_timed *timed = NULL;
    lp_status status = lp_timed_open(summary->file, &timed, err);
    if (status != LP_OK) return status;
    lp_columns *flows = lp_timed_columns(timed, LP_STORED_FLOWS);
    const int64_t count = lp_timed_facts_of(timed)->flow_count;
    summary->wrong_path_instructions = 0;
    for (int64_t id = 1; id <= count && lp_timed_goes_on(timed, "counting", id, id); id++)
        summary->wrong_path_instructions += LP_FLOW(flows, id, marks) & LP_MARK_WRONG_PATH &&
                                            LP_FLOW(flows, id, kind) == LP_KIND_INSTRUCTION;
    status = lp_timed_status(timed, err);
    lp_timed_close(timed);
    return status;
}

/* Only what has more layers than flows needs to become a file. */
static lp_status open_input(const lp_input *input, lp_summary *summary, lp_source **source,
                            lp_error *err)
{
    lp_stream *stream = NULL;
    const lp_trace_format *format = NULL;
    lp_status status = lp_input_open_stream(input, &stream, err);
    if (status == LP_OK) status = lp_trace_format_choose(stream, input->format, &format, err);
    if (status != LP_OK) {
        lp_stream_close(stream);
        return status;
    }
    summary->format = format ? format->name : "mfir";
    summary->compression = stream->compression;
    if (format && !format->timed) return lp_importer_open(format, stream, NULL, source, err);
    status = lp_input_convert(stream, format, &summary->file, err);
    if (status != LP_OK || !lp_mfir_facts(summary->file)) return status;
    return lp_mfir_open_flows(summary->file, source, err);
}

lp_status lp_summarize(const lp_input *input, lp_summary *out, lp_error *err)
{
    lp_summary summary = {0};
    lp_source *source = NULL;
    lp_status status = open_input(input, &summary, &source, err);
    if (status == LP_OK && source) {
        status = count_flows(source, &summary, err);
        lp_facts_update(&summary.facts,
                        summary.file ? lp_mfir_facts(summary.file) : &source->facts);
    }
    summary.flow_instructions =
        summary.instructions + summary.warmup_instructions + summary.wrong_path_instructions;
    if (status == LP_OK && summary.file && lp_mfir_find_table(summary.file, "events"))
        status = count_squashed(&summary, err);
    lp_source_close(source);
    if (status == LP_OK)
        *out = summary;
    else
        lp_summary_free(&summary);
    return status;
}

void lp_summary_free(lp_summary *summary)
{
    lp_source_facts_free(&summary->facts);
    lp_mfir_close(summary->file);
}
