/* :summarize, a histogram of the abbreviations or the fields of the events in a range. */
#include "base/number.h"
#include "cli/view/state.h"
#include <inttypes.h>
#include <string.h>

enum { MOST_VALUES = 100000, MOST_LINES = 500 };

typedef struct {
    const char *value;
    uint64_t count;
} bucket;

typedef struct {
    lp_view_job job;
    lp_view_trace *trace;
    bool *rows;
    char *rows_name, *fields;
    lp_range cycles, slice;
    lp_names values, names;
    lp_map wanted; /* By row and name of field: 1 for no, 2 for yes. */
    LP_ARRAY(bucket) buckets;
    uint64_t total;
} summarizer;

static void count_value(summarizer *self, const char *value, uint64_t weight)
{
    if (self->buckets.count >= MOST_VALUES && lp_names_find(&self->values, value) < 0)
        value = "(further values)";
    uint32_t number = lp_names_number(&self->values, value);
    if (number == self->buckets.count)
        LP_PUSH(self->buckets, (bucket){self->values.texts.items[number], 0});
    self->buckets.items[number].count += weight;
    self->total += weight;
}

static bool wants_field(summarizer *self, int row, const char *name)
{
    uint64_t *known =
        lp_map_at(&self->wanted, (uint64_t)row << 32 | lp_names_number(&self->names, name));
    if (!*known) *known = 1 + lp_globs_match(self->fields, self->trace->rows.items[row].name, name);
    return *known == 2;
}

static void count_event(void *context, const lp_view_event *event)
{
    summarizer *self = context;
    lp_range part = lp_event_within(event, self->slice);
    uint64_t weight = (uint64_t)(part.max - part.min + 1);
    if (!self->fields) {
        count_value(self, lp_event_abbreviation(self->trace, event).text, weight);
        return;
    }
    lp_fields fields;
    fields.count = 0;
    lp_fields_add_all(&fields, self->trace, event);
    for (size_t i = 0; i < fields.count; i++)
        if (wants_field(self, event->row, fields.items[i].name))
            count_value(self, lp_field_text(&fields.items[i]).text, weight);
}

static int by_count(const void *a, const void *b)
{
    const bucket *first = a, *second = b;
    if (first->count != second->count) return first->count > second->count ? -1 : 1;
    return strcmp(first->value, second->value);
}

static void show(lp_viewer *view, summarizer *self)
{
    lp_range cycles = self->cycles;
    qsort(self->buckets.items, self->buckets.count, sizeof(bucket), by_count);
    lp_sheet_open(view,
                  lp_format("%s%s%s: %s in cycles %" PRId64 " to %" PRId64 " (%s apart)",
                            self->fields ? self->fields : "", self->fields ? " of " : "",
                            self->rows_name, lp_grouped_text(self->total).text, cycles.min,
                            cycles.max, lp_grouped_text((uint64_t)(cycles.max - cycles.min)).text));
    for (size_t i = 0; i < LP_MIN(self->buckets.count, (size_t)MOST_LINES); i++) {
        const bucket *next = &self->buckets.items[i];
        double share = (double)next->count / (double)self->total;
        lp_sheet_add(view, lp_strdup(next->value),
                     lp_format("%11s %5.1f%%", lp_grouped_text(next->count).text, 100 * share),
                     share);
    }
    if (self->buckets.count > MOST_LINES)
        lp_sheet_add(view, NULL, lp_format("and %zu more", self->buckets.count - MOST_LINES), 0);
}

static bool step(lp_viewer *view, lp_view_job *job)
{
    summarizer *self = (summarizer *)job;
    lp_range all = self->cycles;
    int64_t first = self->slice.max + 1;
    self->slice = (lp_range){first, LP_MIN(first + self->trace->slice_cycles / 4, all.max)};
    lp_trace_visit(self->trace, self->slice, self->rows, (lp_event_visitor){count_event, self});
    job->share = (double)(self->slice.max - all.min) / (double)(all.max - all.min + 1);
    if (self->slice.max < all.max) return true;
    if (self->total)
        show(view, self);
    else
        lp_view_refuse(view, "nothing to count in %s from cycle %" PRId64 " to %" PRId64,
                       self->rows_name, all.min, all.max);
    return false;
}

static void release(lp_view_job *job)
{
    summarizer *self = (summarizer *)job;
    lp_names_free(&self->values);
    lp_names_free(&self->names);
    lp_map_free(&self->wanted);
    free(self->buckets.items);
    free(self->rows_name);
    free(self->fields);
    free(self->rows);
}

lp_status lp_view_summarize(lp_viewer *view, lp_range cycles, const char *rows, const char *fields,
                            lp_error *err)
{
    lp_pane *pane = view->focus;
    bool *chosen = rows ? NULL : lp_rows_only(pane->trace, pane->caret.row);
    lp_status status = rows ? lp_rows_matching(pane->trace, rows, &chosen, err) : LP_OK;
    if (status != LP_OK) return status;
    summarizer *self = LP_NEW(summarizer);
    *self = (summarizer){.job = {.verb = "summarizing", .step = step, .release = release},
                         .trace = pane->trace,
                         .rows = chosen,
                         .rows_name =
                             lp_strdup(rows ? rows : pane->trace->rows.items[pane->caret.row].name),
                         .fields = lp_strdup(fields),
                         .cycles = cycles,
                         .slice = {.max = cycles.min - 1}};
    lp_view_start(view, &self->job);
    return LP_OK;
}
