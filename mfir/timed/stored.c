#include "mfir/timed/stored.h"
#include "base/alloc.h"
#include "mfir/schema/instruction.h"

/* clang-format off */
#define PLAIN(name, holds) {{name, LP_CODING_PLAIN, 0, NULL}, holds}
#define DELTA(name, holds) {{name, LP_CODING_DELTA, 0, NULL}, holds}
#define FROM(base, name, holds) {{name, LP_CODING_RELATIVE, base, NULL}, holds}
#define START LP_FLOW_FIELD(start)
#define AT(moment) LP_FLOW_FIELD(at[LP_AT_##moment])

static const lp_stored_column flows[] = {
    DELTA("id", LP_ANY), PLAIN("kind", LP_KIND_COUNT), PLAIN("marks", LP_ANY),
    FROM(0, "parent", LP_A_FLOW), DELTA("instruction", LP_AN_INSTRUCTION),
    PLAIN("class", LP_OP_CLASS_COUNT), DELTA("start", LP_A_CYCLE),
    DELTA("predict", LP_A_CYCLE), DELTA("line", LP_A_CYCLE), FROM(START, "fetch", LP_A_CYCLE),
    DELTA("decode", LP_A_CYCLE), DELTA("rename", LP_A_CYCLE), DELTA("dispatch", LP_A_CYCLE),
    FROM(AT(DISPATCH), "issue", LP_A_CYCLE), FROM(AT(ISSUE), "translated", LP_A_CYCLE),
    FROM(AT(ISSUE), "complete", LP_A_CYCLE), DELTA("commit", LP_A_CYCLE),
    DELTA("squash", LP_A_CYCLE), DELTA("end", LP_A_CYCLE),
    FROM(0, "producer1", LP_A_FLOW), FROM(0, "producer2", LP_A_FLOW),
    FROM(0, "producer3", LP_A_FLOW), PLAIN("stall", LP_STALL_COUNT), PLAIN("holds", LP_ANY),
    PLAIN("port", LP_ANY), DELTA("address", LP_ANY), PLAIN("served", LP_SERVED_COUNT),
    DELTA("request", LP_A_FLOW), DELTA("cause", LP_A_FLOW), DELTA("head", LP_A_FLOW),
    DELTA("iteration", LP_ANY),
    DELTA("entry1", LP_ANY), DELTA("entry2", LP_ANY), DELTA("entry3", LP_ANY),
    DELTA("entry4", LP_ANY)};

static const lp_stored_column events[] = {
    DELTA("flow", LP_A_FLOW), DELTA("cycle", LP_A_CYCLE),
    {{"name", LP_CODING_PLAIN, 0, LP_EVENT_NAMES}, LP_ANY},
    PLAIN("value1", LP_ANY), PLAIN("value2", LP_ANY), PLAIN("value3", LP_ANY),
    PLAIN("value4", LP_ANY)};

static const lp_stored_column edges[] = {
    DELTA("target", LP_A_FLOW), FROM(0, "source", LP_A_FLOW), PLAIN("kind", LP_LINK_COUNT),
    DELTA("target_cycle", LP_A_CYCLE), FROM(3, "source_cycle", LP_A_CYCLE),
    PLAIN("resource", LP_A_RESOURCE)};

static const lp_stored_column tenancies[] = {
    DELTA("flow", LP_A_FLOW), PLAIN("resource", LP_A_RESOURCE), PLAIN("entry", LP_ANY),
    DELTA("resource_id", LP_ANY), PLAIN("joined", 2), DELTA("acquired", LP_A_CYCLE),
    FROM(5, "released", LP_A_CYCLE), FROM(5, "since", LP_A_CYCLE)};

static const lp_stored_column squashes[] = {
    DELTA("flow", LP_A_FLOW), DELTA("cycle", LP_A_CYCLE), PLAIN("reason", LP_SQUASH_REASON_COUNT),
    PLAIN("instruction", LP_AN_INSTRUCTION), PLAIN("wrong_path", 2), PLAIN("squashed", INT32_MAX),
    PLAIN("ras_pushes", INT32_MAX), PLAIN("ras_pops", INT32_MAX)};

static const lp_stored_column requests[] = {
    DELTA("flow", LP_A_FLOW), PLAIN("purpose", LP_FOR_COUNT), PLAIN("served", LP_SERVED_COUNT),
    DELTA("start", LP_A_CYCLE), FROM(3, "end", LP_A_CYCLE), FROM(3, "wait_start", LP_A_CYCLE),
    FROM(3, "wait_end", LP_A_CYCLE), FROM(0, "blocker", LP_A_FLOW), FROM(0, "joined", LP_A_FLOW),
    FROM(3, "dram_queue", LP_A_CYCLE), FROM(9, "dram_service", LP_A_CYCLE),
    FROM(10, "dram_return", LP_A_CYCLE), FROM(0, "evictor", LP_A_FLOW)};

static const lp_stored_column stalls[] = {
    DELTA("cycle", LP_A_CYCLE), PLAIN("reason", LP_STALL_COUNT)};

#define TABLE(name, columns) {name, columns, LP_COUNT_OF(columns)}
const lp_stored_table lp_stored_tables[LP_STORED_COUNT] = {
    TABLE("lifecycles", flows), TABLE("events", events), TABLE("edges", edges),
    TABLE("tenancies", tenancies), TABLE("squashes", squashes), TABLE("requests", requests),
    TABLE("stalls", stalls)};
/* clang-format on */

#define MATCHES(columns, type, more) \
    _Static_assert(LP_COUNT_OF(columns) == LP_FIELD_COUNT_OF(type) + (more), #type)
MATCHES(flows, lp_timed_flow, LP_MAX_QUEUES);
MATCHES(events, lp_timed_event, 0);
MATCHES(edges, lp_timed_edge, 0);
MATCHES(tenancies, lp_timed_tenancy, 0);
MATCHES(squashes, lp_timed_squash, 0);
MATCHES(requests, lp_timed_request, 0);
MATCHES(stalls, lp_timed_stall, 0);
