/* cli/view/fields.h: the named values of an event: its own, its flow's and its instruction's. */
#ifndef LP_CLI_VIEW_FIELDS_H
#define LP_CLI_VIEW_FIELDS_H
#include "cli/view/canvas.h"
#include "cli/view/trace.h"

typedef struct {
    const char *name;
    const char *word; /* NULL for a number. */
    uint64_t number;
    bool is_address;
} lp_field;

/* The fields that come from one column of a flow's row, so that a search can skip the column. */
typedef enum {
    LP_FIELDS_OF_ID,
    LP_FIELDS_OF_CLASS,
    LP_FIELDS_OF_MARKS,
    LP_FIELDS_OF_ADDRESS,
    LP_FIELDS_OF_SERVED,
    LP_FIELDS_OF_PORT,
    LP_FIELDS_OF_STALL,
    LP_FIELDS_OF_INSTRUCTION,
    LP_FIELD_GROUP_COUNT
} lp_field_group;

/* Empty when zeroed. Its items may point into `text`, so it must not be copied. */
typedef struct {
    lp_field items[24];
    size_t count;
    char text[256];
} lp_fields;

int64_t lp_group_cell(lp_view_trace *trace, lp_field_group group, int64_t flow);
void lp_fields_add_group(lp_fields *fields, const lp_view_trace *trace, lp_field_group group,
                         int64_t cell);
void lp_fields_add_own(lp_fields *fields, lp_view_trace *trace, const lp_view_event *event);
void lp_fields_add_all(lp_fields *fields, lp_view_trace *trace, const lp_view_event *event);

typedef struct {
    char text[128];
} lp_short_text;

lp_short_text lp_field_text(const lp_field *field);
/* The word in its block: its first value that is a word, or else its instruction's mnemonic. */
lp_short_text lp_event_abbreviation(lp_view_trace *trace, const lp_view_event *event);
/* Its assembly, or what kind of flow it is. */
lp_short_text lp_flow_title(lp_view_trace *trace, int64_t flow);

/* What an event's colour says: its flow's class, or for the path what the cycles went to. */
typedef enum {
    LP_SHADE_COMPUTE,
    LP_SHADE_LOAD,
    LP_SHADE_STORE,
    LP_SHADE_BRANCH,
    LP_SHADE_OTHER,
    LP_SHADE_WRONG_PATH,
    LP_SHADE_COUNT
} lp_shade;

lp_shade lp_event_shade(lp_view_trace *trace, const lp_view_event *event);
lp_hue lp_shade_hue(lp_row_kind row, lp_shade shade);
#endif
