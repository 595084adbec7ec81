#include "cli/view/fields.h"
#include "base/number.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const size_t group_columns[LP_FIELD_GROUP_COUNT] = {
    LP_FLOW_FIELD(id),      LP_FLOW_FIELD(op_class),   LP_FLOW_FIELD(marks),
    LP_FLOW_FIELD(address), LP_FLOW_FIELD(served),     LP_FLOW_FIELD(port),
    LP_FLOW_FIELD(stall),   LP_FLOW_FIELD(instruction)};

static const struct {
    int64_t mark;
    const char *name, *word;
} mark_fields[] = {{LP_MARK_WRONG_PATH, "path", "wrong"},
                   {LP_MARK_TAKEN, "branch", "taken"},
                   {LP_MARK_MISPREDICTED, "prediction", "mispredicted"},
                   {LP_MARK_BTB_MISS, "btb", "missed"},
                   {LP_MARK_FUSED, "slot", "fused"}};

int64_t lp_group_cell(lp_view_trace *trace, lp_field_group group, int64_t flow)
{
    if (group == LP_FIELDS_OF_ID) return flow;
    return lp_cell_at(trace->flows, (uint64_t)flow - 1, group_columns[group]);
}

static void add_word(lp_fields *fields, const char *name, const char *word)
{
    if (word && *word) fields->items[fields->count++] = (lp_field){.name = name, .word = word};
}

static void add_number(lp_fields *fields, const char *name, uint64_t number, bool is_address)
{
    fields->items[fields->count++] = (lp_field){name, NULL, number, is_address};
}

static void add_instruction(lp_fields *fields, lp_spot spot)
{
    add_number(fields, "pc", spot.pc, true);
    add_word(fields, "asm", spot.text);
    add_word(fields, "function", spot.function);
    add_word(fields, "file", spot.file);
    if (spot.line) add_number(fields, "line", spot.line, false);
}

void lp_fields_add_group(lp_fields *fields, const lp_view_trace *trace, lp_field_group group,
                         int64_t cell)
{
    if (!lp_present(cell)) return;
    switch (group) {
    case LP_FIELDS_OF_ID: add_number(fields, "flow", (uint64_t)cell, false); break;
    case LP_FIELDS_OF_CLASS: add_word(fields, "class", lp_op_class_name((lp_op_class)cell)); break;
    case LP_FIELDS_OF_ADDRESS: add_number(fields, "address", (uint64_t)cell, true); break;
    case LP_FIELDS_OF_SERVED: add_word(fields, "served", lp_word_at(lp_served_words, cell)); break;
    case LP_FIELDS_OF_PORT: add_number(fields, "port", (uint64_t)cell, false); break;
    case LP_FIELDS_OF_STALL: add_word(fields, "stall", lp_word_at(lp_stall_words, cell)); break;
    case LP_FIELDS_OF_MARKS:
        for (size_t i = 0; i < LP_COUNT_OF(mark_fields); i++)
            if (cell & mark_fields[i].mark)
                add_word(fields, mark_fields[i].name, mark_fields[i].word);
        break;
    default: add_instruction(fields, lp_spot_of(trace->facts->code, cell));
    }
}

static void add_parameters(lp_fields *fields, lp_view_trace *trace, uint64_t row)
{
    lp_timed_event stored;
    lp_columns_row(trace->events, row, &stored, sizeof stored);
    lp_timed_event_detail(trace->timed, &stored, fields->text, sizeof fields->text);
    char *rest = fields->text;
    for (int i = 0; i < LP_EVENT_VALUES && rest; i++) {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        uint64_t number;
        if (value && lp_parse_count(value, &number))
            add_number(fields, name, number, lp_starts_with(value, "0x"));
        else
            add_word(fields, name, value);
    }
}

void lp_fields_add_own(lp_fields *fields, lp_view_trace *trace, const lp_view_event *event)
{
    lp_row_kind kind = trace->rows.items[event->row].kind;
    if (lp_present(event->stored)) add_parameters(fields, trace, (uint64_t)event->stored);
    if (kind == LP_ROW_PATH) add_word(fields, "cause", lp_cause_terms[event->cause].name);
    if (kind != LP_ROW_RECORDED) add_number(fields, "cycles", (uint64_t)event->cycles, false);
}

void lp_fields_add_all(lp_fields *fields, lp_view_trace *trace, const lp_view_event *event)
{
    lp_fields_add_own(fields, trace, event);
    for (lp_field_group group = 0; lp_present(event->flow) && group < LP_FIELD_GROUP_COUNT; group++)
        lp_fields_add_group(fields, trace, group, lp_group_cell(trace, group, event->flow));
}

lp_short_text lp_field_text(const lp_field *field)
{
    lp_short_text out;
    if (field->word)
        snprintf(out.text, sizeof out.text, "%s", field->word);
    else if (field->is_address)
        snprintf(out.text, sizeof out.text, "0x%" PRIx64, field->number);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu64, field->number);
    return out;
}

lp_short_text lp_flow_title(lp_view_trace *trace, int64_t flow)
{
    int64_t kind = LP_FLOW(trace->flows, flow, kind), id = LP_FLOW(trace->flows, flow, instruction);
    lp_field title = {.word = kind == LP_KIND_REQUEST ? "request" : "flow"};
    const lp_instruction *instruction = lp_present(id) && kind <= LP_KIND_MICRO_OP
                                            ? lp_code_at(trace->facts->code, (uint32_t)id)
                                            : NULL;
    if (instruction && *instruction->text)
        title.word = instruction->text;
    else if (instruction)
        title = (lp_field){.number = instruction->pc, .is_address = true};
    return lp_field_text(&title);
}

lp_short_text lp_event_abbreviation(lp_view_trace *trace, const lp_view_event *event)
{
    lp_fields own;
    own.count = 0;
    lp_fields_add_own(&own, trace, event);
    for (size_t i = 0; i < own.count; i++)
        if (own.items[i].word) return lp_field_text(&own.items[i]);
    if (!lp_present(event->flow))
        return lp_field_text(&(lp_field){.word = trace->rows.items[event->row].name});
    lp_short_text title = lp_flow_title(trace, event->flow);
    title.text[strcspn(title.text, " \t")] = '\0';
    return title;
}

static lp_shade path_shade(lp_cause cause)
{
    static const lp_shade shades[LP_GROUP_COUNT] = {[LP_GROUP_SPECULATION] = LP_SHADE_BRANCH,
                                                    [LP_GROUP_FRONT_END] = LP_SHADE_STORE,
                                                    [LP_GROUP_MEMORY] = LP_SHADE_LOAD,
                                                    [LP_GROUP_EXECUTION] = LP_SHADE_COMPUTE,
                                                    [LP_GROUP_STAGES] = LP_SHADE_OTHER};
    return shades[lp_group_of_kind(lp_kind_of_cause(cause))];
}

lp_shade lp_event_shade(lp_view_trace *trace, const lp_view_event *event)
{
    if (event->row == trace->path_row) return path_shade((lp_cause)event->cause);
    if (!lp_present(event->flow)) return LP_SHADE_OTHER;
    if (lp_is_wrong_path(trace, event->flow)) return LP_SHADE_WRONG_PATH;
    switch (LP_FLOW(trace->flows, event->flow, op_class)) {
    case LP_ABSENT: return LP_SHADE_OTHER;
    case LP_OP_LOAD: return LP_SHADE_LOAD;
    case LP_OP_STORE:
    case LP_OP_STORE_DATA: return LP_SHADE_STORE;
    case LP_OP_BRANCH: return LP_SHADE_BRANCH;
    default: return LP_SHADE_COMPUTE;
    }
}

lp_hue lp_shade_hue(lp_row_kind row, lp_shade shade)
{
    static const lp_hue hues[LP_SHADE_COUNT] = {LP_HUE_GREEN,  LP_HUE_BLUE, LP_HUE_VIOLET,
                                                LP_HUE_ORANGE, LP_HUE_TEAL, LP_HUE_GREY};
    return row >= LP_ROW_EXCESS ? LP_HUE_RED : hues[shade];
}
