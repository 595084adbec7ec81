#include "mfir/import/text/pipeline.h"
#include <string.h>

void lp_pipeline_name_moment(lp_pipeline *pipeline, lp_moment moment, const char *name)
{
    lp_timed_name_moment(pipeline->timed, moment, name);
    pipeline->moment_names[moment] = lp_timed_declare_event(pipeline->timed, name, NULL);
}

void lp_pipeline_add_event(const lp_pipeline *pipeline, int64_t flow, int64_t name, int64_t cycle,
                           int64_t value)
{
    lp_timed_add_event(
        pipeline->timed,
        &(lp_timed_event){flow, cycle, name, {value, LP_ABSENT, LP_ABSENT, LP_ABSENT}});
}

static void add_dependence(const lp_pipeline *self, const lp_timed_flow *row, int64_t producer)
{
    const int64_t cycle = row->at[LP_AT_ISSUE];
    lp_timed_add_edge(self->timed, &(lp_timed_edge){row->id, producer, LP_LINK_DEPENDENCE, cycle,
                                                    cycle, LP_ABSENT});
}

/* Fails when the times say that it did not wait. A full row keeps those that completed last, and
 * the other becomes an edge. */
static bool link_producer(const lp_pipeline *self, lp_timed_flow *row, int64_t producer)
{
    if (producer < 1 || producer >= row->id || row->id - producer >= LP_PIPELINE_MEMORY)
        return false;
    const int64_t *ready = self->completions;
    if (lp_present(row->at[LP_AT_ISSUE]) &&
        ready[producer % LP_PIPELINE_MEMORY] > row->at[LP_AT_ISSUE])
        return false;
    int64_t other = producer, *earliest = &other;
    for (int64_t *kept = row->producers; kept < row->producers + LP_ROW_PRODUCERS; kept++) {
        if (!lp_present(*kept)) *kept = producer;
        if (*kept == producer) return true;
        if (ready[*kept % LP_PIPELINE_MEMORY] < ready[*earliest % LP_PIPELINE_MEMORY])
            earliest = kept;
    }
    add_dependence(self, row, *earliest);
    *earliest = producer;
    return true;
}

void lp_pipeline_add_producer(const lp_pipeline *pipeline, lp_timed_flow *row, int64_t producer)
{
    if (!link_producer(pipeline, row, producer)) add_dependence(pipeline, row, producer);
}

static void follow_registers(const lp_pipeline *self, const lp_operation *operation,
                             int64_t *writers, lp_timed_flow *row)
{
    const lp_registers *read[] = {&operation->sources, &operation->data};
    for (size_t list = 0; list < LP_COUNT_OF(read); list++)
        for (unsigned i = 0; i < read[list]->count; i++)
            link_producer(self, row, writers[read[list]->items[i]]);
    for (unsigned i = 0; i < operation->dests.count; i++)
        writers[operation->dests.items[i]] = row->id;
}

static int64_t last_moment(const lp_timed_flow *row)
{
    int64_t last = row->start;
    for (size_t moment = 0; moment < LP_AT_COUNT; moment++) last = LP_MAX(last, row->at[moment]);
    return last;
}

/* Victims go when their cause completes, or at the latest when fetch starts again. */
static int64_t guess_squash(const lp_pipeline *self, const lp_timed_flow *cause)
{
    const int64_t resolved = cause ? cause->at[LP_AT_COMPLETE] : LP_ABSENT;
    if (!lp_present(resolved)) return self->next_start;
    return lp_present(self->next_start) ? LP_MIN(resolved, self->next_start) : resolved;
}

static void describe(const lp_step *step, const lp_operation *operation, lp_redirect redirect,
                     lp_timed_flow *row)
{
    const bool is_first = step->starts_flow && step->starts_instruction;
    row->kind = is_first ? LP_KIND_INSTRUCTION : LP_KIND_MICRO_OP;
    row->instruction = step->instruction;
    row->op_class = step->branch ? LP_OP_BRANCH : operation->op_class;
    row->marks = (is_first ? 0 : LP_MARK_MICRO_OP) | (step->taken ? LP_MARK_TAKEN : 0);
    if (step->address) row->address = (int64_t)step->address;
    if (step->fate == LP_STEP_SQUASHED && !redirect) row->marks |= LP_MARK_CLEARED;
    if (step->fate != LP_STEP_COMMITTED || !step->branch) return;
    if (step->mispredicted) row->marks |= LP_MARK_MISPREDICTED;
    if (redirect == LP_REDIRECT_AT_DECODE) row->marks |= LP_MARK_BTB_MISS;
}

static void write_rows(void *context, const lp_step *steps, size_t count, lp_redirect redirect)
{
    lp_pipeline *self = context;
    const lp_timed_flow *cause = NULL;
    int64_t wrong_writers[LP_REG_COUNT], *writers = self->writers;
    for (size_t i = 0; i < count; i++) {
        const lp_step *step = &steps[i];
        const lp_operation *operation = &self->listing.operations.items[step->operation].operation;
        lp_timed_flow *row = &self->rows.items[i];
        describe(step, operation, redirect, row);
        if (step->fate == LP_STEP_COMMITTED) cause = row;
        if (step->fate == LP_STEP_SQUASHED) {
            if (writers == self->writers)
                writers = memcpy(wrong_writers, writers, sizeof wrong_writers);
            if (!lp_present(row->at[LP_AT_SQUASH]))
                row->at[LP_AT_SQUASH] = LP_MAX(last_moment(row), guess_squash(self, cause));
        }
        if (step->fate != LP_STEP_UNFINISHED) row->end = LP_MAX(row->end, last_moment(row));
        if (!self->lists_producers) follow_registers(self, operation, writers, row);
        lp_timed_add_flow(self->timed, row);
    }
    self->rows.count = 0;
}

void lp_pipeline_start(lp_pipeline *pipeline, lp_importer *importer, const lp_dialect *dialect)
{
    lp_listing_start(&pipeline->listing, importer, dialect);
    importer->source.facts.holds |= LP_HOLDS_FOREIGN_TIMES;
    lp_facts_assume(&importer->source.facts,
                    "no causes of squashes: the last instruction that retired before is blamed");
    if (!importer->timed_file) return;
    pipeline->timed =
        lp_timed_writer_new(importer->timed_file, importer->source.code, importer->format->name);
    pipeline->listing.observe = write_rows;
    pipeline->listing.context = pipeline;
}

void lp_pipeline_offer_load_latencies(lp_pipeline *pipeline)
{
    lp_importer *importer = pipeline->listing.importer;
    lp_source_facts *facts = &importer->source.facts;
    if (facts->holds & LP_HOLDS_CLASSES) {
        facts->holds |= LP_COLUMN_ACCESS_CYCLES;
        importer->batch.columns |= LP_COLUMN_ACCESS_CYCLES;
    }
    if (!(facts->holds & LP_HOLDS_ADDRESSES))
        lp_facts_assume(facts, "no data addresses: %s, and none waits for a store",
                        facts->holds & LP_HOLDS_CLASSES ? "each load takes the time that it took"
                                                        : "in the models every load hits");
}

void lp_pipeline_free(lp_pipeline *pipeline)
{
    lp_listing_free(&pipeline->listing);
    lp_timed_writer_free(pipeline->timed);
    free(pipeline->rows.items);
}

lp_timed_flow lp_pipeline_row(const lp_pipeline *pipeline)
{
    lp_timed_flow row;
    lp_timed_flow_clear(&row);
    row.id = pipeline->flow_count + 1;
    return row;
}

/* A row's moments never go back in time. One that does, after a replay, stays as a mere event. */
static void keep_in_order(const lp_pipeline *self, lp_timed_flow *row)
{
    int64_t latest = LP_ABSENT;
    for (size_t moment = 0; moment < LP_AT_COUNT; moment++) {
        const int64_t cycle = row->at[moment];
        if (!lp_present(cycle) || cycle >= latest) {
            latest = LP_MAX(latest, cycle);
            continue;
        }
        lp_pipeline_add_event(self, row->id, self->moment_names[moment], cycle, LP_ABSENT);
        row->at[moment] = moment >= LP_AT_COMMIT ? latest : LP_ABSENT;
    }
}

lp_status lp_pipeline_add(lp_pipeline *pipeline, const lp_step *step, lp_timed_flow *row,
                          lp_error *err)
{
    if (!pipeline->flow_count++) pipeline->first_start = row->start;
    pipeline->next_start = row->start;
    if (step->fate == LP_STEP_COMMITTED && row->at[LP_AT_COMMIT] >= pipeline->first_start)
        pipeline->elapsed_cycles =
            LP_MAX(pipeline->elapsed_cycles,
                   (uint64_t)(row->at[LP_AT_COMMIT] - pipeline->first_start) + 1);
    lp_step dated = *step;
    dated.elapsed_cycles = pipeline->elapsed_cycles;
    lp_status status = lp_listing_add(&pipeline->listing, &dated, err);
    if (status != LP_OK || !pipeline->timed) return status;
    keep_in_order(pipeline, row);
    pipeline->completions[row->id % LP_PIPELINE_MEMORY] = row->at[LP_AT_COMPLETE];
    LP_PUSH(pipeline->rows, *row);
    return LP_OK;
}

lp_status lp_pipeline_finish(lp_pipeline *pipeline, lp_error *err)
{
    pipeline->next_start = LP_ABSENT;
    lp_status status = lp_listing_finish(&pipeline->listing, err);
    if (status == LP_OK && pipeline->timed) lp_timed_writer_finish(pipeline->timed);
    return status;
}
