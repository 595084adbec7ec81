#include "tests/mfir/import/imported.h"
#include "mfir/input.h"
#include <string.h>

static uint64_t count_committed(const lp_batch *batch, const lp_code *code)
{
    uint64_t count = 0;
    for (size_t i = 0; i < batch->count; i++)
        count += !(batch->flags[i] & LP_FLOW_WRONG_PATH) &&
                 !(lp_code_at(code, batch->instructions[i])->flags & LP_INSTRUCTION_CONTINUATION);
    return count;
}

const lp_imported *lp_test_try_import(const void *bytes, size_t size)
{
    static lp_imported last;
    lp_source_close(last.source);
    lp_batch_free(&last.flows);
    last = (lp_imported){.warning = ""};
    lp_stream *stream = NULL;
    const lp_batch *batch = NULL;
    last.status = lp_stream_from_bytes(bytes, size, "trace", &stream, &last.err);
    if (last.status == LP_OK)
        last.status = lp_input_read_stream(stream, &(lp_input){0}, NULL, &last.source, &last.err);
    while (last.status == LP_OK &&
           (last.status = lp_source_next(last.source, &batch, &last.err)) == LP_OK && batch)
        lp_batch_append(&last.flows, batch, (lp_cursor){0}, lp_batch_end(batch));
    if (last.status != LP_OK) return &last;
    last.instructions = count_committed(&last.flows, last.source->code);
    if (last.source->facts.warnings.texts.count)
        last.warning = last.source->facts.warnings.texts.items[0];
    return &last;
}

const lp_imported *lp_test_import(const char *text)
{
    const lp_imported *trace = lp_test_try_import(text, strlen(text));
    assert_ok(trace->status, &trace->err);
    return trace;
}

const lp_instruction *lp_test_flow(const lp_imported *trace, size_t flow)
{
    assert_in_range(flow, 0, trace->flows.count - 1);
    return lp_code_at(trace->source->code, trace->flows.instructions[flow]);
}

bool lp_test_feeds(const lp_imported *trace, size_t producer, size_t consumer)
{
    const lp_instruction *from = lp_test_flow(trace, producer), *to = lp_test_flow(trace, consumer);
    bool written[LP_REG_COUNT] = {0};
    for (size_t i = 0; i < (size_t)from->uop_count * LP_MAX_DESTS; i++)
        written[from->uops[i / LP_MAX_DESTS].dests[i % LP_MAX_DESTS]] = true;
    for (size_t i = 0; i < (size_t)to->uop_count * LP_MAX_SOURCES; i++) {
        const lp_reg reg = to->uops[i / LP_MAX_SOURCES].sources[i % LP_MAX_SOURCES];
        if (reg && reg < LP_FIRST_TEMPORARY && written[reg]) return true;
    }
    return false;
}

const char *lp_test_query(const char *path, const char *query)
{
    return strchr(assert_exits(LP_LONGPOLE("sql", "--format", "csv", path, query), 0).out, '\n') +
           1;
}
