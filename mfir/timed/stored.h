/* mfir/timed/stored.h: how the rows of mfir/schema/timed.h lie in a file. A table's columns are
 * the fields of its struct, in order. A flow's row ends with its entry in each queue. */
#ifndef LP_MFIR_TIMED_STORED_H
#define LP_MFIR_TIMED_STORED_H
#include "mfir/schema/timed.h"
#include "mfir/table.h"

/* The column that holds a field. */
#define LP_FIELD(type, field) (offsetof(type, field) / sizeof(int64_t))
#define LP_FLOW_FIELD(field) LP_FIELD(lp_timed_flow, field)
#define LP_FIELD_COUNT_OF(type) (sizeof(type) / sizeof(int64_t))

#define LP_TIMED_VERSION "1"
#define LP_EVENT_NAMES "event_names" /* A dictionary. */

/* No cycle lies further from 0, so that slots can be counted in 64 bits. */
#define LP_MAX_CYCLE (INT64_C(1) << 48)
enum { LP_MAX_WIDTH = 1024 };

typedef enum {
    LP_STORED_FLOWS,
    LP_STORED_EVENTS,
    LP_STORED_EDGES,
    LP_STORED_TENANCIES,
    LP_STORED_SQUASHES,
    LP_STORED_REQUESTS,
    LP_STORED_STALLS,
    LP_STORED_COUNT
} lp_stored_id;

/* What a column's values must be; a positive number is the size of its enum. */
enum { LP_ANY = 0, LP_A_FLOW = -1, LP_A_CYCLE = -2, LP_AN_INSTRUCTION = -3, LP_A_RESOURCE = -4 };

typedef struct {
    lp_column column;
    int holds;
} lp_stored_column;

typedef struct {
    const char *name;
    const lp_stored_column *columns;
    size_t column_count;
} lp_stored_table;

extern const lp_stored_table lp_stored_tables[LP_STORED_COUNT];

/* When a flow that was dispatched gave up its entry in a queue. */
static inline int64_t lp_queue_release(const lp_timed_flow *flow, lp_held_until until)
{
    int64_t moment = until == LP_UNTIL_ISSUE    ? flow->at[LP_AT_ISSUE]
                     : until == LP_UNTIL_COMMIT ? flow->at[LP_AT_COMMIT]
                                                : LP_ABSENT;
    if (!lp_present(moment)) moment = flow->at[LP_AT_SQUASH];
    return lp_present(moment) ? moment : flow->end;
}
#endif
