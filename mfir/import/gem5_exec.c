/* gem5's Exec debug trace: the committed instructions of one thread, with no times. */
#include "base/symbols/symbols.h"
#include "mfir/import/formats.h"
#include "mfir/import/gem5_exec_line.h"
#include "mfir/import/text/lines.h"
#include "mfir/import/text/listing.h"
#include <inttypes.h>
#include <xxhash.h>

/* Made-up functions lie an odd number of cache lines apart, so that they spread over the sets. */
#define FUNCTION_SPACING UINT64_C(0x100440)
/* gem5 names the nearest symbol below, so a shared library's code comes as @_end+140737350460437.
 */
#define LONGEST_FUNCTION_BYTES (UINT64_C(16) << 20)

typedef struct {
    lp_importer importer;
    lp_lines lines;
    lp_listing listing;
    char *cpu;
    uint64_t thread;
    bool has_threads;
    lp_names symbols, texts;
    LP_ARRAY(const char *) functions; /* By the number of their symbol. */
    lp_step heading;                  /* Waits to see whether micro-ops follow. */
    bool has_heading, retries;
} exec_importer;

static bool is_telling_record(void *context, char *line)
{
    (void)context;
    lp_exec_line in;
    return lp_exec_line_read(line, &in) == LP_EXEC_RECORD && !in.is_faulting &&
           (in.has_thread || in.class_name);
}

static bool recognize(const uint8_t *prefix, size_t size)
{
    return lp_find_line(prefix, size, is_telling_record, NULL);
}

static void locate(exec_importer *self, const lp_exec_line *in, lp_step *step)
{
    step->pc = in->pc;
    if (!in->symbol) return;
    const uint32_t number = lp_names_number(&self->symbols, in->symbol);
    if (number == self->functions.count) {
        char *name = lp_demangle(in->symbol);
        LP_PUSH(self->functions, lp_names_intern(&self->texts, name));
        free(name);
    }
    if (!in->has_pc) step->pc = (number + 1) * FUNCTION_SPACING + in->offset;
    if (in->offset >= LONGEST_FUNCTION_BYTES) return;
    step->function = self->functions.items[number];
    step->function_pc = step->pc - in->offset;
}

/* gem5 writes AArch64's `ldr w0` as `ldr x0`. */
static bool states_sizes(const lp_dialect *dialect)
{
    return dialect && dialect != &lp_aarch64_dialect;
}

static uint32_t find_operation(exec_importer *self, const lp_exec_line *in)
{
    const char *class_name = in->class_name ? in->class_name : "";
    const uint64_t key = XXH3_64bits_withSeed(
        in->text, strlen(in->text), XXH3_64bits(class_name, strlen(class_name)) + in->is_vector);
    uint32_t number;
    if (lp_listing_knows(&self->listing, key, &number)) return number;
    const lp_dialect *dialect = self->listing.dialect;
    lp_operation operation = in->is_vector ? lp_read_vector_operation(dialect, in->text)
                                           : lp_read_operation(dialect, in->text);
    if (!states_sizes(dialect)) operation.access_bytes = 0;
    lp_op_class stated;
    const bool is_divide_step =
        dialect == &lp_gem5_x86_dialect && strcmp(class_name, "IntDiv") == 0;
    if (!is_divide_step && lp_gem5_class(class_name, &stated))
        lp_operation_set_class(&operation, stated);
    return lp_listing_define(&self->listing, key, &operation, in->text);
}

/* With micro-ops switched off, the heading is all that there is of its instruction. */
static lp_status add_lone_heading(exec_importer *self, lp_error *err)
{
    if (!self->has_heading) return LP_OK;
    self->has_heading = false;
    self->heading.operation = lp_listing_read(&self->listing, self->heading.heading);
    return lp_listing_add(&self->listing, &self->heading, err);
}

static lp_status add_record(exec_importer *self, const lp_exec_line *in, lp_error *err)
{
    if (in->is_faulting) {
        self->retries = in->micro_pc > 0;
        self->has_heading &= !in->is_micro_op;
        return LP_OK;
    }
    if (self->retries && !in->micro_pc) lp_listing_retract(&self->listing);
    self->retries = false;
    lp_step step = {.address = in->address, .value = in->value, .micro_pc = (uint32_t)in->micro_pc};
    locate(self, in, &step);
    if (self->has_heading && in->is_micro_op && step.pc == self->heading.pc) {
        step.heading = self->heading.heading;
        self->has_heading = false;
    }
    lp_status status = add_lone_heading(self, err);
    if (status != LP_OK) return status;
    if (in->is_heading) {
        step.heading = lp_names_intern(&self->texts, in->text);
        self->heading = step;
        self->has_heading = true;
        return LP_OK;
    }
    step.operation = find_operation(self, in);
    return lp_listing_add(&self->listing, &step, err);
}

static bool is_ours(exec_importer *self, const lp_exec_line *in)
{
    if (self->has_threads && !in->has_thread) return false;
    if (!self->cpu && !in->has_thread && !in->class_name && !in->is_heading) return false;
    if (!self->cpu) {
        self->cpu = lp_strdup(in->cpu);
        self->thread = in->thread;
    }
    if (in->thread == self->thread && strcmp(in->cpu, self->cpu) == 0) return true;
    if (in->has_thread || in->class_name)
        lp_facts_warn(&self->importer.source.facts,
                      "%s: only thread %" PRIu64
                      " of %s is read; to read another, pick its lines with grep",
                      self->importer.stream->name, self->thread, self->cpu);
    return false;
}

static lp_status read_line(exec_importer *self, char *line, lp_error *err)
{
    lp_exec_line in;
    const lp_exec_line_kind kind = lp_exec_line_read(line, &in);
    if (kind == LP_EXEC_DAMAGED || (kind == LP_EXEC_RECORD && in.is_heading && self->lines.unended))
        return lp_lines_damaged(&self->lines,
                                "an instruction's PC, text or data address cannot be read", err);
    if (kind == LP_EXEC_OTHER || in.is_misspeculated || !is_ours(self, &in)) return LP_OK;
    return add_record(self, &in, err);
}

static lp_status finish(exec_importer *self, lp_error *err)
{
    lp_status status = self->lines.warned ? LP_OK : add_lone_heading(self, err);
    lp_lines_finish(&self->lines);
    return status == LP_OK ? lp_listing_finish(&self->listing, err) : status;
}

static lp_status read_lines(lp_importer *importer, lp_error *err)
{
    exec_importer *self = (exec_importer *)importer;
    lp_status status = LP_OK;
    for (char *line; status == LP_OK && lp_importer_wants_more(importer);)
        if ((status = lp_lines_next(&self->lines, &line, err)) == LP_OK)
            status = line ? read_line(self, line, err) : finish(self, err);
    return status;
}

/* Nearly every field has a debug flag of its own. */
typedef struct {
    lp_dialect_poll poll;
    unsigned holds;
    bool lacks_pcs, has_threads, has_accesses;
} survey;

static bool survey_line(void *context, char *line)
{
    survey *found = context;
    lp_exec_line in;
    if (lp_exec_line_read(line, &in) != LP_EXEC_RECORD || in.is_faulting) return false;
    if (!in.has_thread && !in.class_name && !in.is_micro_op && found->has_threads) return false;
    if (!in.is_heading) lp_dialect_vote(&found->poll, in.text);
    found->lacks_pcs |= !in.has_pc;
    found->has_threads |= in.has_thread;
    found->has_accesses |= in.class_name && strstr(in.class_name, "Mem");
    found->holds |= (in.symbol ? LP_HOLDS_SYMBOLS : 0) | (in.class_name ? LP_HOLDS_CLASSES : 0) |
                    (in.has_address ? LP_HOLDS_ADDRESSES : 0) |
                    (in.has_value ? LP_COLUMN_VALUES : 0);
    return true;
}

static lp_status start(lp_importer *importer, lp_error *err)
{
    exec_importer *self = (exec_importer *)importer;
    lp_source_facts *facts = &importer->source.facts;
    survey found = {.holds = LP_HOLDS_PCS | LP_HOLDS_BRANCHES};
    lp_status status = lp_survey_lines(importer, survey_line, &found, err);
    if (status != LP_OK) return status;
    /* A trace that starts with no access at all is taken to have addresses, as is usual. */
    if (!found.has_accesses && found.holds & LP_HOLDS_CLASSES) found.holds |= LP_HOLDS_ADDRESSES;
    self->lines.importer = importer;
    self->has_threads = found.has_threads;
    self->listing.lengths_are_sure = true;
    facts->holds = found.holds;
    importer->batch.columns = found.holds & LP_COLUMN_VALUES;
    lp_listing_start(&self->listing, importer, lp_dialect_winner(&found.poll));
    if (!self->listing.dialect) lp_facts_assume(facts, LP_UNKNOWN_DIALECT);
    lp_facts_assume(facts, "no memory latencies: loads take those of the machine's caches, and "
                           "gem5's ticks are not used");
    lp_facts_assume(facts, "no branch outcomes: they follow from the next PC");
    if (!states_sizes(self->listing.dialect)) lp_facts_assume(facts, LP_NO_ACCESS_SIZES);
    if (found.lacks_pcs)
        lp_facts_assume(facts,
                        "symbols stand in for PCs: each function is given a made-up address");
    return LP_OK;
}

static void release(lp_importer *importer)
{
    exec_importer *self = (exec_importer *)importer;
    lp_listing_free(&self->listing);
    lp_names_free(&self->symbols);
    lp_names_free(&self->texts);
    free(self->functions.items);
    free(self->cpu);
}

const lp_trace_format lp_gem5_exec_format = {.name = "gem5-exec",
                                             .title = "a gem5 Exec trace",
                                             .state_bytes = sizeof(exec_importer),
                                             .recognize = recognize,
                                             .start = start,
                                             .read = read_lines,
                                             .release = release};
