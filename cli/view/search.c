#include "cli/view/search.h"
#include "base/names.h"
#include "base/number.h"
#include "cli/view/fields.h"
#include <regex.h>
#include <string.h>

enum { UNTRIED, PASSES, FAILS, REMEMBERED_CELLS = 256 };

/* Verdicts on the small cells of a group, which are all that a column of words holds. */
typedef struct {
    uint8_t *cells;
    size_t count;
    bool hopeless;
} verdicts;

typedef struct {
    verdicts groups[LP_FIELD_GROUP_COUNT];
    lp_names names;
    LP_ARRAY(bool) wanted; /* By name of field. */
} row_memory;

struct lp_search {
    lp_view_trace *trace;
    bool *rows;
    char *fields;
    bool has_regex, has_number;
    regex_t regex;
    uint64_t number, mask, min;
    row_memory *memories; /* By row, since `fields` may tell rows apart. */
};

static lp_status read_number(const char *key, const char *text, uint64_t *out, lp_error *err)
{
    if (!text || lp_parse_count(text, out)) return LP_OK;
    return lp_fail(err, LP_BAD_USAGE, "%s=%s is not a number such as 4 or 0xffc0", key, text);
}

static lp_status read_pattern(lp_search *search, lp_search_terms terms, lp_error *err)
{
    search->has_number = terms.pattern && lp_parse_count(terms.pattern, &search->number);
    if (terms.mask && !search->has_number)
        return lp_fail(err, LP_BAD_USAGE, "mask= needs a number to look for, such as 0x45a80");
    if (!terms.pattern || search->has_number) return LP_OK;
    int flags = strpbrk(terms.pattern, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") ? 0 : REG_ICASE;
    int failure = regcomp(&search->regex, terms.pattern, flags | REG_EXTENDED | REG_NOSUB);
    if ((search->has_regex = !failure)) return LP_OK;
    char why[128];
    regerror(failure, &search->regex, why, sizeof why);
    return lp_fail(err, LP_BAD_USAGE, "%s is not a regular expression: %s", terms.pattern, why);
}

lp_status lp_search_new(lp_view_trace *trace, lp_search_terms terms, lp_search **out, lp_error *err)
{
    lp_search *search = LP_NEW(lp_search);
    *search = (lp_search){.trace = trace,
                          .fields = lp_strdup(terms.fields),
                          .mask = UINT64_MAX,
                          .memories = LP_NEW_ARRAY(row_memory, trace->rows.count)};
    lp_status status = lp_rows_matching(trace, terms.rows ? terms.rows : "*", &search->rows, err);
    if (status == LP_OK) status = read_number("mask", terms.mask, &search->mask, err);
    if (status == LP_OK) status = read_number("min", terms.min, &search->min, err);
    if (status == LP_OK) status = read_pattern(search, terms, err);
    if (status != LP_OK) {
        lp_search_free(search);
        return status;
    }
    for (size_t i = 0; !terms.rows && i < trace->rows.count; i++)
        search->rows[i] = trace->rows.items[i].kind == LP_ROW_RECORDED;
    *out = search;
    return LP_OK;
}

void lp_search_free(lp_search *search)
{
    if (!search) return;
    for (size_t row = 0; row < search->trace->rows.count; row++) {
        row_memory *memory = &search->memories[row];
        for (size_t i = 0; i < LP_FIELD_GROUP_COUNT; i++) free(memory->groups[i].cells);
        lp_names_free(&memory->names);
        free(memory->wanted.items);
    }
    if (search->has_regex) regfree(&search->regex);
    free(search->memories);
    free(search->fields);
    free(search->rows);
    free(search);
}

static bool wants_field(lp_search *search, int row, const char *name)
{
    if (!search->fields) return true;
    row_memory *memory = &search->memories[row];
    uint32_t number = lp_names_number(&memory->names, name);
    if (number == memory->wanted.count)
        LP_PUSH(memory->wanted,
                lp_globs_match(search->fields, search->trace->rows.items[row].name, name));
    return memory->wanted.items[number];
}

static bool value_passes(const lp_search *search, const lp_field *field)
{
    if (search->has_number)
        return !field->word && !((field->number ^ search->number) & search->mask);
    return !search->has_regex || (field->word && !regexec(&search->regex, field->word, 0, NULL, 0));
}

static bool any_passes(lp_search *search, int row, const lp_fields *fields)
{
    for (const lp_field *field = fields->items; field < fields->items + fields->count; field++)
        if (value_passes(search, field) && wants_field(search, row, field->name)) return true;
    return false;
}

static bool cell_passes(lp_search *search, int row, lp_field_group group, int64_t cell)
{
    lp_fields fields;
    fields.count = 0;
    lp_fields_add_group(&fields, search->trace, group, cell);
    return any_passes(search, row, &fields);
}

/* A group that cannot pass spares the decoding of its column. */
static bool is_hopeless(lp_search *search, int row, lp_field_group group)
{
    int64_t words = group == LP_FIELDS_OF_CLASS    ? LP_OP_CLASS_COUNT
                    : group == LP_FIELDS_OF_MARKS  ? 2 * LP_MARK_CLEARED
                    : group == LP_FIELDS_OF_SERVED ? LP_SERVED_COUNT
                    : group == LP_FIELDS_OF_STALL  ? LP_STALL_COUNT
                                                   : 0;
    if (group == LP_FIELDS_OF_INSTRUCTION) return false;
    for (int64_t cell = 0; cell < words; cell++)
        if (cell_passes(search, row, group, cell)) return false;
    return words || !cell_passes(search, row, group, (int64_t)(search->number & INT64_MAX));
}

static bool group_passes(lp_search *search, const lp_view_event *event, lp_field_group group)
{
    verdicts *known = &search->memories[event->row].groups[group];
    if (!known->cells) {
        known->count = group == LP_FIELDS_OF_INSTRUCTION ? search->trace->facts->code->count
                                                         : REMEMBERED_CELLS;
        known->cells = LP_NEW_ARRAY(uint8_t, known->count + 1);
        known->hopeless = search->number <= INT64_MAX && is_hopeless(search, event->row, group);
    }
    if (known->hopeless) return false;
    int64_t cell = lp_group_cell(search->trace, group, event->flow);
    if ((uint64_t)cell >= known->count) return cell_passes(search, event->row, group, cell);
    if (known->cells[cell] == UNTRIED)
        known->cells[cell] = cell_passes(search, event->row, group, cell) ? PASSES : FAILS;
    return known->cells[cell] == PASSES;
}

static bool event_passes(lp_search *search, const lp_view_event *event)
{
    if (!search->has_number && !search->has_regex && !search->fields) return true;
    for (lp_field_group group = 0; lp_present(event->flow) && group < LP_FIELD_GROUP_COUNT; group++)
        if (group_passes(search, event, group)) return true;
    lp_fields own;
    own.count = 0;
    lp_fields_add_own(&own, search->trace, event);
    return any_passes(search, event->row, &own);
}

typedef struct {
    lp_search *search;
    lp_event_visitor to;
} filter;

static void pass_on(void *context, const lp_view_event *event)
{
    const filter *self = context;
    if (event_passes(self->search, event)) self->to.receive(self->to.context, event);
}

static void visit_rows(lp_search *search, lp_range cycles, const bool *rows, lp_event_visitor to)
{
    lp_view_events found = {0};
    filter passing = {search, search->min > 1 ? lp_event_collector(&found) : to};
    lp_trace_visit(search->trace, cycles, rows, (lp_event_visitor){pass_on, &passing});
    lp_events_sort(&found);
    for (size_t begin = 0, end = 0; begin < found.count; begin = end) {
        const lp_view_event *first = &found.items[begin];
        while (end < found.count && found.items[end].cycle == first->cycle &&
               found.items[end].row == first->row)
            end++;
        for (size_t i = begin; end - begin >= search->min && i < end; i++)
            to.receive(to.context, &found.items[i]);
    }
    free(found.items);
}

void lp_search_visit(lp_search *search, lp_range cycles, lp_event_visitor to)
{
    visit_rows(search, cycles, search->rows, to);
}

static void note_any(void *context, const lp_view_event *event)
{
    (void)event;
    *(bool *)context = true;
}

bool lp_search_finds(lp_search *search, const lp_view_event *event)
{
    if (!search->rows[event->row] || !event_passes(search, event)) return false;
    if (search->min <= 1) return true;
    bool enough = false, *row = lp_rows_only(search->trace, event->row);
    visit_rows(search, (lp_range){event->cycle, event->cycle}, row,
               (lp_event_visitor){note_any, &enough});
    free(row);
    return enough;
}
