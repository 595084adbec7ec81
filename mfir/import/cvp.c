/* The AArch64 traces of the Championship Value Prediction (CVP-1), and those of the Championship
 * Branch Prediction of 2025, which add to its records. CBP-NG has the same records after a magic
 * number, but fills in only the PCs and the branches: the rest all say `alu x0 <- x0`. */
#include "base/text.h"
#include "mfir/container/bytes.h"
#include "mfir/import/cracking.h"
#include "mfir/import/formats.h"
#include <xxhash.h>

typedef enum {
    ALU,
    LOAD,
    STORE,
    CONDITIONAL,
    JUMP,
    INDIRECT_JUMP,
    FLOATING_POINT,
    SLOW_ALU,
    UNDEFINED,
    CALL, /* This and the rest only in CBP2025. */
    INDIRECT_CALL,
    RETURN,
    CLASS_COUNT
} record_class;

static const struct {
    const char *name;
    lp_op_class op_class;
    lp_branch_kind branch;
} classes[CLASS_COUNT] = {
    [ALU] = {"alu", LP_OP_INT_ALU, LP_NOT_A_BRANCH},
    [LOAD] = {"load", LP_OP_LOAD, LP_NOT_A_BRANCH},
    [STORE] = {"store", LP_OP_STORE, LP_NOT_A_BRANCH},
    [CONDITIONAL] = {"conditional", LP_OP_BRANCH, LP_BRANCH_CONDITIONAL},
    [JUMP] = {"jump", LP_OP_BRANCH, LP_BRANCH_JUMP},
    [INDIRECT_JUMP] = {"jump", LP_OP_BRANCH, LP_BRANCH_INDIRECT_JUMP},
    [FLOATING_POINT] = {"fp", LP_OP_FP_ADD, LP_NOT_A_BRANCH},
    [SLOW_ALU] = {"slow_alu", LP_OP_INT_MUL, LP_NOT_A_BRANCH},
    [CALL] = {"call", LP_OP_BRANCH, LP_BRANCH_CALL},
    [INDIRECT_CALL] = {"call", LP_OP_BRANCH, LP_BRANCH_INDIRECT_CALL},
    [RETURN] = {"return", LP_OP_BRANCH, LP_BRANCH_RETURN},
};

/* As the traces number them. Ours are one more. */
enum { LINK = 30, SP = 31, FIRST_VECTOR = 32, LAST_VECTOR = 63, FLAGS = 64, ZERO = 65, NONE = 255 };
enum { INSTRUCTION_BYTES = 4, MOST_OPERANDS = LP_MAX_LISTED_REGISTERS, LONGEST_RECORD = 512 };

/* All that decides an instruction's micro-ops. It is hashed as it lies, so it has no padding. */
typedef struct {
    uint64_t pc;
    uint8_t class, access_bytes, has_offset, updated_base, input_count, output_count, unused[2];
    uint8_t inputs[MOST_OPERANDS], outputs[MOST_OPERANDS];
} shape;

typedef struct {
    shape shape;
    bool taken;
    uint64_t address, value, next_pc;
} record;

#define NG_MAGIC "CBPNGAmp"
enum { NG_MAGIC_BYTES = sizeof NG_MAGIC - 1 };

typedef struct {
    lp_importer importer;
    bool has_only_branches;
} cvp_importer;

static bool has_ng_magic(const uint8_t *prefix, size_t size)
{
    return size >= NG_MAGIC_BYTES && memcmp(prefix, NG_MAGIC, NG_MAGIC_BYTES) == 0;
}

static bool is_vector(uint8_t reg)
{
    return reg >= FIRST_VECTOR && reg <= LAST_VECTOR;
}

static bool take_registers(lp_byte_reader *in, bool cbp, uint8_t *count, uint8_t *registers)
{
    *count = lp_take_byte(in);
    if (*count > MOST_OPERANDS) return false;
    for (unsigned i = 0; i < *count; i++)
        if ((registers[i] = lp_take_byte(in)) > (cbp ? ZERO : FLAGS)) return false;
    return true;
}

/* Of a load's results, the base is one that was an input too and now points near the access, or
 * the only one that is not a vector. `ldp x0, x1, [x0]` has none. */
static void choose_base(record *out, const uint64_t *values, bool known_to_update)
{
    enum { LONGEST_STEP = 1024 };
    shape *form = &out->shape;
    uint64_t least = known_to_update || is_vector(form->outputs[0]) ||
                             is_vector(form->outputs[form->output_count - 1])
                         ? UINT64_MAX
                         : lp_zigzag(LONGEST_STEP);
    for (unsigned i = 0; i < form->output_count; i++) {
        const uint8_t reg = form->outputs[i];
        const uint64_t distance = lp_zigzag(values[i] - out->address);
        if (reg > SP || distance > least || !memchr(form->inputs, reg, form->input_count)) continue;
        least = distance;
        form->updated_base = reg;
    }
}

static void take_values(lp_byte_reader *in, bool cbp, bool updates_base, record *out)
{
    shape *form = &out->shape;
    uint64_t values[MOST_OPERANDS];
    for (unsigned i = 0; i < form->output_count; i++) {
        values[i] = lp_take_fixed(in, 8);
        if (is_vector(form->outputs[i])) lp_take_fixed(in, 8);
    }
    if (form->class == STORE && form->output_count) form->updated_base = form->outputs[0];
    if (form->class != LOAD || !form->output_count) return;
    if (cbp ? updates_base : form->output_count > 1) choose_base(out, values, cbp);
    out->value = values[form->output_count > 1 && form->outputs[0] == form->updated_base];
}

/* Returns what is wrong, or NULL. A record that runs past the end sets `in->failed`. */
static const char *take_record(lp_byte_reader *in, bool cbp, record *out)
{
    *out = (record){.shape = {.pc = lp_take_fixed(in, 8), .updated_base = NONE}};
    shape *form = &out->shape;
    form->class = lp_take_byte(in);
    if (form->class == UNDEFINED || form->class >= (cbp ? CLASS_COUNT : UNDEFINED))
        return "the record's class is unknown";
    out->next_pc = form->pc + INSTRUCTION_BYTES;
    uint8_t updates_base = 0, taken = 0;
    if (form->class == LOAD || form->class == STORE) {
        out->address = lp_take_fixed(in, 8);
        form->access_bytes = lp_take_byte(in);
        if (cbp) updates_base = lp_take_byte(in);
        if (cbp && form->class == STORE) form->has_offset = lp_take_byte(in);
    } else if (classes[form->class].branch) {
        taken = lp_take_byte(in);
        out->taken = taken;
        if (taken) out->next_pc = lp_take_fixed(in, 8);
    }
    if ((updates_base | form->has_offset | taken) > 1) return "a flag is neither 0 nor 1";
    if (!take_registers(in, cbp, &form->input_count, form->inputs) ||
        !take_registers(in, cbp, &form->output_count, form->outputs))
        return "the record's registers are invalid";
    take_values(in, cbp, updates_base, out);
    return NULL;
}

/* How many of the first records follow from the one before, or 0 if too few do. One wrong byte
 * loses the framing, so the wrong dialect soon fails. */
static size_t score(const uint8_t *prefix, size_t size, bool cbp)
{
    enum { ENOUGH_RECORDS = 4096, ENOUGH_BEFORE_DAMAGE = 16 };
    lp_byte_reader in = {prefix, prefix + size, false};
    size_t count = 0, following = 0;
    uint64_t expected_pc = 0;
    for (record one; count < ENOUGH_RECORDS && in.at != in.end; count++) {
        bool valid =
            !take_record(&in, cbp, &one) && one.shape.pc && one.shape.pc % INSTRUCTION_BYTES == 0;
        if (in.failed) break;
        if (!valid && count < ENOUGH_BEFORE_DAMAGE) return 0;
        if (!valid) break;
        following += count == 0 || one.shape.pc == expected_pc;
        expected_pc = one.next_pc;
    }
    return 4 * following >= 3 * count && (count > 1 || !in.failed) ? following : 0;
}

static bool recognize_cbp(const uint8_t *prefix, size_t size)
{
    if (has_ng_magic(prefix, size)) return true;
    size_t cbp = score(prefix, size, true);
    return cbp && cbp >= score(prefix, size, false);
}

static bool recognize_cvp(const uint8_t *prefix, size_t size)
{
    return score(prefix, size, false) > 0;
}

static lp_registers listed(const uint8_t *registers, unsigned first, unsigned end, uint8_t except)
{
    lp_registers list = {0};
    for (unsigned i = first; i < end; i++)
        if (registers[i] != ZERO && registers[i] != except)
            lp_registers_add(&list, registers[i] + 1);
    return list;
}

/* CVP-1 has no classes for calls and returns, but the link register shows them. */
static lp_branch_kind branch_kind(const shape *form, bool cbp)
{
    const bool links = memchr(form->outputs, LINK, form->output_count);
    if (cbp || (form->class != JUMP && form->class != INDIRECT_JUMP))
        return classes[form->class].branch;
    if (form->class == JUMP) return links ? LP_BRANCH_CALL : LP_BRANCH_JUMP;
    if (links) return LP_BRANCH_INDIRECT_CALL;
    return memchr(form->inputs, LINK, form->input_count) ? LP_BRANCH_RETURN
                                                         : LP_BRANCH_INDIRECT_JUMP;
}

static void crack(const shape *form, bool cbp, lp_cracking *out)
{
    lp_registers sources = listed(form->inputs, 0, form->input_count, NONE);
    lp_registers dests = listed(form->outputs, 0, form->output_count, form->updated_base);
    /* CVP-1 leaves the flags out. */
    if (!cbp && form->class == ALU && !dests.count) lp_registers_add(&dests, FLAGS + 1);
    if (!cbp && form->class == CONDITIONAL && !sources.count) lp_registers_add(&sources, FLAGS + 1);

    if (form->class == LOAD) {
        /* CVP-1's size is that of one register, and a store does not show how many it writes. So a
         * pair's load stays as narrow as its store, or it would seem to overlap that only in part.
         */
        lp_crack(out, LP_OP_LOAD, sources, dests)->access_bytes = form->access_bytes;
    } else if (form->class == STORE) {
        unsigned address_count = LP_MIN(form->input_count, 1U + form->has_offset);
        lp_crack_store(out, listed(form->inputs, 0, address_count, NONE),
                       listed(form->inputs, address_count, form->input_count, NONE),
                       form->access_bytes);
    } else {
        lp_crack(out, classes[form->class].op_class, sources, dests);
    }
    if (form->updated_base < ZERO) {
        const lp_registers base = lp_one_register(form->updated_base + 1);
        lp_crack(out, LP_OP_INT_ALU, base, base);
    }
}

static void name_registers(lp_text *text, const uint8_t *registers, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const unsigned reg = registers[i];
        if (reg == SP || reg >= FLAGS)
            lp_text_add(text, reg == SP ? " sp" : reg == FLAGS ? " flags" : " xzr");
        else
            lp_text_printf(text, " %c%u", is_vector(registers[i]) ? 'v' : 'x', reg % FIRST_VECTOR);
    }
}

static lp_status declare(lp_importer *importer, const record *in, uint64_t key, uint32_t *id,
                         lp_error *err)
{
    const bool cbp = importer->format == &lp_cbp_format;
    const shape *form = &in->shape;
    lp_cracking cracking = {
        .first_vector = FIRST_VECTOR + 1, .last_vector = LAST_VECTOR + 1, .flags = FLAGS + 1};
    crack(form, cbp, &cracking);
    lp_text text = {0};
    lp_text_add(&text, classes[form->class].name);
    name_registers(&text, form->outputs, form->output_count);
    if (form->input_count) lp_text_add(&text, " <-");
    name_registers(&text, form->inputs, form->input_count);
    const bool direct = form->class == CONDITIONAL || form->class == JUMP || form->class == CALL;
    const lp_instruction instruction = {.pc = form->pc,
                                        .direct_target = direct && in->taken ? in->next_pc : 0,
                                        .uops = cracking.uops,
                                        .uop_count = cracking.count,
                                        .text = text.bytes,
                                        .branch = branch_kind(form, cbp),
                                        .length = INSTRUCTION_BYTES};
    lp_status status = lp_importer_declare(importer, key, &instruction, id, err);
    lp_text_free(&text);
    return status;
}

static lp_status add_flow(lp_importer *importer, const record *in, lp_error *err)
{
    lp_batch *batch = &importer->batch;
    const uint64_t key = XXH3_64bits(&in->shape, sizeof in->shape);
    uint32_t id;
    if (!lp_importer_knows(importer, key, &id)) {
        lp_status status = declare(importer, in, key, &id, err);
        if (status != LP_OK) return status;
    }
    lp_batch_add_flow(batch, id, in->taken ? LP_FLOW_TAKEN : 0);
    if (classes[in->shape.class].branch) lp_batch_add_target(batch, in->next_pc);
    if (in->shape.class == LOAD || in->shape.class == STORE) {
        lp_batch_add_access(batch, in->address);
        batch->values[batch->access_count - 1] = in->value;
    }
    return LP_OK;
}

static void keep_only_branch(shape *form)
{
    *form = (shape){.pc = form->pc,
                    .class = classes[form->class].branch ? form->class : ALU,
                    .updated_base = NONE};
}

static lp_status read_records(lp_importer *importer, lp_error *err)
{
    const bool has_only_branches = ((cvp_importer *)importer)->has_only_branches;
    lp_stream *stream = importer->stream;
    if (has_only_branches && !lp_stream_offset(stream)) stream->at += NG_MAGIC_BYTES;
    while (lp_importer_wants_more(importer)) {
        lp_status status = LP_OK;
        if (lp_stream_available(stream) < LONGEST_RECORD)
            status = lp_stream_fill(stream, LONGEST_RECORD, err);
        if (status != LP_OK) return status;
        lp_byte_reader in = {stream->at, stream->end, false};
        record one;
        const char *problem = take_record(&in, importer->format == &lp_cbp_format, &one);
        if (problem) return lp_importer_damaged(importer, problem, err);
        if (in.failed) {
            lp_importer_finish_records(importer);
            break;
        }
        if (!one.shape.pc) return lp_importer_damaged(importer, "the record's PC is 0", err);
        if (has_only_branches) keep_only_branch(&one.shape);
        if ((status = add_flow(importer, &one, err)) != LP_OK) return status;
        stream->at += in.at - stream->at;
    }
    return LP_OK;
}

static void start_ng(cvp_importer *self)
{
    lp_source_facts *facts = &self->importer.source.facts;
    self->has_only_branches = true;
    facts->holds = LP_HOLDS_PCS | LP_HOLDS_BRANCHES;
    lp_facts_assume(facts, "only the branches are real in a CBP-NG trace: the rest are integer "
                           "operations that wait for nothing");
    lp_facts_warn(facts,
                  "%s: a CBP-NG trace holds only branches, so its mispredictions are the "
                  "program's, but its cycles are not",
                  self->importer.stream->name);
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    (void)err;
    lp_source_facts *facts = &importer->source.facts;
    strcpy(facts->isa, "aarch64");
    if (importer->format == &lp_cbp_format &&
        has_ng_magic(importer->stream->at, lp_stream_available(importer->stream))) {
        start_ng((cvp_importer *)importer);
        return LP_OK;
    }
    importer->batch.columns = LP_COLUMN_VALUES;
    facts->holds = (LP_HOLDS_PROGRAM & ~LP_HOLDS_SYMBOLS) | LP_COLUMN_VALUES;
    facts->int_registers = facts->fp_registers = 32;
    lp_facts_assume(facts, "coarse classes: all floating point takes latency.fp_add, and all slow "
                           "integer operations latency.int_mul");
    if (importer->format == &lp_cbp_format) return LP_OK;
    lp_facts_assume(facts, "no flags: an operation without a result sets them, and a conditional "
                           "branch without an input reads them");
    lp_facts_assume(facts, "calls, returns and updated base registers are inferred from registers");
    return LP_OK;
}

const lp_trace_format lp_cbp_format = {.name = "cbp",
                                       .title = "a CBP2025 trace",
                                       .state_bytes = sizeof(cvp_importer),
                                       .recognize = recognize_cbp,
                                       .start = start,
                                       .read = read_records};

const lp_trace_format lp_cvp_format = {.name = "cvp",
                                       .title = "a CVP-1 trace",
                                       .state_bytes = sizeof(cvp_importer),
                                       .recognize = recognize_cvp,
                                       .start = start,
                                       .read = read_records};
