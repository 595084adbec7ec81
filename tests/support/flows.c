#include "tests/support/flows.h"
#include "base/alloc.h"

lp_test_flows lp_test_flows_new(void)
{
    return (lp_test_flows){.code = lp_code_new()};
}

void lp_test_flows_free(lp_test_flows *flows)
{
    lp_batch_free(&flows->flows);
    lp_code_free(flows->code);
}

uint32_t lp_test_declare(lp_test_flows *flows, uint64_t pc, lp_op_class op_class, lp_reg dest,
                         lp_reg source, lp_reg other_source)
{
    bool accesses = op_class == LP_OP_LOAD || op_class == LP_OP_STORE;
    lp_uop uop = {.op_class = op_class,
                  .flags = dest != LP_NO_REG ? LP_UOP_WRITES_INT : 0,
                  .access_bytes = accesses ? 8 : 0,
                  .sources = {source, other_source},
                  .dests = {dest}};
    lp_instruction instruction = {.pc = pc,
                                  .length = 4,
                                  .branch = op_class == LP_OP_BRANCH ? LP_BRANCH_CONDITIONAL : 0,
                                  .uop_count = 1,
                                  .uops = &uop,
                                  .text = lp_op_class_name(op_class)};
    return lp_code_add(flows->code, &instruction);
}

void lp_test_execute(lp_test_flows *flows, uint32_t id, uint8_t flags, uint64_t operand)
{
    const lp_instruction *instruction = lp_code_at(flows->code, id);
    lp_batch_add_flow(&flows->flows, id, flags);
    for (unsigned i = 0; i < instruction->access_count; i++)
        lp_batch_add_access(&flows->flows, operand + 8 * (uint64_t)i);
    if (instruction->branch) lp_batch_add_target(&flows->flows, operand);
}

typedef struct {
    lp_source source;
    const lp_batch *all;
    size_t batch_size, warmup;
    lp_cursor cursor;
    lp_batch batch;
} test_source;

static lp_status next_batch(lp_source *source, const lp_batch **out, lp_error *err)
{
    (void)err;
    test_source *self = (test_source *)source;
    lp_cursor begin = self->cursor;
    bool warms = begin.flow < self->warmup;
    lp_cursor_skip(&self->cursor, self->all, source->code, warms ? self->warmup : self->batch_size);
    lp_batch_clear(&self->batch);
    lp_batch_append(&self->batch, self->all, begin, self->cursor);
    self->batch.warmup = warms;
    *out = self->batch.count ? &self->batch : NULL;
    return LP_OK;
}

static void close_source(lp_source *source)
{
    lp_batch_free(&((test_source *)source)->batch);
    free(source);
}

lp_source *lp_test_source(const lp_test_flows *flows, size_t batch_size)
{
    test_source *self = LP_NEW(test_source);
    self->source = (lp_source){
        .next = next_batch,
        .close = close_source,
        .code = flows->code,
        .facts = {.format = "test",
                  .isa = "test",
                  .holds = LP_HOLDS_PROGRAM | LP_HOLDS_WRONG_PATH | flows->flows.columns}};
    self->all = &flows->flows;
    self->batch_size = batch_size;
    self->warmup = flows->warmup;
    return &self->source;
}
