/* mfir/schema/tables.h: the tables that a user sees, in SQL and in exports. mfir/timed/scan.h reads
 * them. Many rows are not stored but follow from a flow's own row: its pipeline events, its queue
 * tenancies and most edges. */
#ifndef LP_MFIR_SCHEMA_TABLES_H
#define LP_MFIR_SCHEMA_TABLES_H
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    LP_CELL_NUMBER,
    LP_CELL_ADDRESS, /* A number that is best shown in hexadecimal. */
    LP_CELL_FLOW,    /* A flow's id. */
    LP_CELL_CYCLE,
    LP_CELL_TEXT
} lp_cell_type;

/* clang-format off */
/*    table, column, type, help */
#define LP_FLOWS_COLUMNS(X) \
    X(flows, id, FLOW, "from 1, in the order of starting") \
    X(flows, pc, ADDRESS, "of its instruction") \
    X(flows, function, TEXT, "of its instruction") \
    X(flows, wrong_path, NUMBER, "1 when it, or its parent, was squashed") \
    X(flows, kind, TEXT, "instruction, micro_op (a further one), request or other") \
    X(flows, parent, FLOW, "the flow that spawned it") \
    X(flows, instruction, NUMBER, "instructions.id") \
    X(flows, class, TEXT, "operation class") \
    X(flows, loop, ADDRESS, "loops.id of its innermost loop") \
    X(flows, iteration, NUMBER, "of that loop, from 0 at each entry") \
    X(flows, started, CYCLE, "its fetch, or its first event") \
    X(flows, ended, CYCLE, "null when the recording ended first") \
    X(flows, predicted, CYCLE, "its block entered the fetch target queue") \
    X(flows, fetched, CYCLE, "null for a stage that it did not reach") \
    X(flows, decoded, CYCLE, "where the simulator has this stage") \
    X(flows, renamed, CYCLE, "where the simulator has this stage") \
    X(flows, dispatched, CYCLE, "it entered the back end") \
    X(flows, issued, CYCLE, "it began to execute") \
    X(flows, completed, CYCLE, "its result was there") \
    X(flows, committed, CYCLE, "it retired") \
    X(flows, squashed, CYCLE, "it was thrown away") \
    X(flows, squashed_by, FLOW, "the cause of that") \
    X(flows, stall, TEXT, "why dispatch was idle just before it") \
    X(flows, fused, NUMBER, "1 when it shares the slot before it") \
    X(flows, taken, NUMBER, "1 for a taken branch") \
    X(flows, mispredicted, NUMBER, "1 for a mispredicted branch") \
    X(flows, port, NUMBER, "where it issued") \
    X(flows, address, ADDRESS, "of its data") \
    X(flows, level, TEXT, "what served it: l1, l2, llc, dram or store") \
    X(flows, request, FLOW, "the request that it waited for")

#define LP_EVENTS_COLUMNS(X) \
    X(events, flow, FLOW, "null for an event of the whole machine") \
    X(events, cycle, CYCLE, "when") \
    X(events, name, TEXT, "as the event domain calls it") \
    X(events, detail, TEXT, "its parameters, as name=value") \
    X(events, value1, NUMBER, "its first parameter, leaving out its own flow") \
    X(events, value2, NUMBER, "the second") \
    X(events, value3, NUMBER, "the third") \
    X(events, value4, NUMBER, "the fourth")

#define LP_EDGES_COLUMNS(X) \
    X(edges, source, FLOW, "null for an attribution, which starts at a static instruction") \
    X(edges, target, FLOW, "the same as the source, within a flow") \
    X(edges, kind, TEXT, "flow, spawn, acquire, release, wait, dependence, merge, rob_head, squash, eviction or attribution") \
    X(edges, source_cycle, CYCLE, "when the cause happened") \
    X(edges, target_cycle, CYCLE, "when the effect did") \
    X(edges, resource, TEXT, "of an acquire, release, wait or merge") \
    X(edges, pc, ADDRESS, "of an attribution")

#define LP_TENANCIES_COLUMNS(X) \
    X(tenancies, resource, TEXT, "rob, iq, lq, sq, l1d_mshr and so on") \
    X(tenancies, entry, NUMBER, "which one of them") \
    X(tenancies, flow, FLOW, "the tenant") \
    X(tenancies, acquired, CYCLE, "the first cycle held") \
    X(tenancies, released, CYCLE, "the first cycle free; null when the recording ended first") \
    X(tenancies, resource_id, NUMBER, "equal for flows that share one use of an entry") \
    X(tenancies, joined, NUMBER, "1 when it shares the entry of another flow") \
    X(tenancies, waited, NUMBER, "cycles spent waiting for the entry")

#define LP_SQUASHES_COLUMNS(X) \
    X(squashes, flow, FLOW, "the cause") \
    X(squashes, cycle, CYCLE, "when") \
    X(squashes, reason, TEXT, "branch, return_stack, memory_order, value or other") \
    X(squashes, pc, ADDRESS, "of the cause") \
    X(squashes, function, TEXT, "of the cause") \
    X(squashes, wrong_path, NUMBER, "1 when the cause was itself on a wrong path") \
    X(squashes, squashed, NUMBER, "micro-ops thrown away") \
    X(squashes, ras_pushes, NUMBER, "calls that the wrong path predicted") \
    X(squashes, ras_pops, NUMBER, "returns that the wrong path predicted")

#define LP_REQUESTS_COLUMNS(X) \
    X(requests, flow, FLOW, "the request") \
    X(requests, purpose, TEXT, "load, store, fetch, prefetch or write_back") \
    X(requests, level, TEXT, "where the line was") \
    X(requests, started, CYCLE, "it missed") \
    X(requests, ended, CYCLE, "its line arrived") \
    X(requests, mshr_wait, NUMBER, "cycles of its longest wait for an MSHR") \
    X(requests, blocker, FLOW, "the request that then freed one") \
    X(requests, dram_queue, CYCLE, "it reached the memory controller") \
    X(requests, dram_service, CYCLE, "its bank started on it") \
    X(requests, dram_return, CYCLE, "its data was ready") \
    X(requests, evictor, FLOW, "the request that had displaced its line")

#define LP_INSTRUCTIONS_COLUMNS(X) \
    X(instructions, pc, ADDRESS, "its address") \
    X(instructions, text, TEXT, "disassembly") \
    X(instructions, function, TEXT, "the real function") \
    X(instructions, file, TEXT, "source file") \
    X(instructions, line, NUMBER, "source line") \
    X(instructions, id, NUMBER, "from 0") \
    X(instructions, inlined, TEXT, "the innermost inlined function") \
    X(instructions, module, TEXT, "ELF file") \
    X(instructions, block, ADDRESS, "blocks.pc") \
    X(instructions, loop, ADDRESS, "loops.id of its innermost loop") \
    X(instructions, branch, TEXT, "kind of branch") \
    X(instructions, micro_ops, NUMBER, "before fusion") \
    X(instructions, executions, NUMBER, "on the correct path") \
    X(instructions, wrong_path_executions, NUMBER, "on wrong paths") \
    X(instructions, file_address, ADDRESS, "its address in the module, as objdump gives it")

#define LP_FUNCTIONS_COLUMNS(X) \
    X(functions, name, TEXT, "demangled") \
    X(functions, pc, ADDRESS, "its entry") \
    X(functions, module, TEXT, "ELF file") \
    X(functions, file, TEXT, "source file") \
    X(functions, line, NUMBER, "its lowest line that ran") \
    X(functions, calls, NUMBER, "times that it was called") \
    X(functions, instructions, NUMBER, "committed in it, without its callees")

#define LP_LOOPS_COLUMNS(X) \
    X(loops, id, ADDRESS, "its header's PC") \
    X(loops, function, TEXT, "where it is") \
    X(loops, file, TEXT, "of its header") \
    X(loops, line, NUMBER, "of its header") \
    X(loops, parent, ADDRESS, "the loop around it") \
    X(loops, depth, NUMBER, "1 for an outermost loop") \
    X(loops, entries, NUMBER, "times that it was entered") \
    X(loops, iterations, NUMBER, "over all entries") \
    X(loops, instructions, NUMBER, "committed in it, with its inner loops")

#define LP_BLOCKS_COLUMNS(X) \
    X(blocks, pc, ADDRESS, "its first instruction") \
    X(blocks, last_pc, ADDRESS, "its last instruction") \
    X(blocks, function, TEXT, "where it is") \
    X(blocks, loop, ADDRESS, "loops.id of its innermost loop") \
    X(blocks, instructions, NUMBER, "its length") \
    X(blocks, executions, NUMBER, "on the correct path")

#define LP_CALLS_COLUMNS(X) \
    X(calls, caller, TEXT, "a function") \
    X(calls, callee, TEXT, "a function") \
    X(calls, pc, ADDRESS, "of the call") \
    X(calls, target, ADDRESS, "where it went") \
    X(calls, count, NUMBER, "on the correct path")

/*    table, its columns, needs the timed layer, help */
#define LP_TABLES(X) \
    X(flows, LP_FLOWS_COLUMNS, false, "each dynamic instruction, further micro-op and memory request") \
    X(events, LP_EVENTS_COLUMNS, true, "what happened to each flow, and when") \
    X(edges, LP_EDGES_COLUMNS, true, "causes and their effects") \
    X(tenancies, LP_TENANCIES_COLUMNS, true, "who held each entry of each resource") \
    X(squashes, LP_SQUASHES_COLUMNS, true, "each time that fetched work was thrown away") \
    X(requests, LP_REQUESTS_COLUMNS, true, "the way of each miss through memory") \
    X(instructions, LP_INSTRUCTIONS_COLUMNS, false, "static instructions") \
    X(functions, LP_FUNCTIONS_COLUMNS, false, "functions that ran") \
    X(loops, LP_LOOPS_COLUMNS, false, "natural loops that ran") \
    X(blocks, LP_BLOCKS_COLUMNS, false, "basic blocks that ran") \
    X(calls, LP_CALLS_COLUMNS, false, "the call graph")
/* clang-format on */

/* LP_TABLE_flows, ... and, as indexes of columns, LP_flows_id, LP_flows_pc, ... */
#define LP_AS_TABLE_ID(table, ...) LP_TABLE_##table,
typedef enum { LP_TABLES(LP_AS_TABLE_ID) LP_TABLE_COUNT } lp_table_id;
#define LP_AS_COLUMN_ID(table, column, ...) LP_##table##_##column,
#define LP_AS_COLUMN_IDS(table, COLUMNS, ...) enum { COLUMNS(LP_AS_COLUMN_ID) };
LP_TABLES(LP_AS_COLUMN_IDS)

enum { LP_MAX_VIEW_COLUMNS = 32 };

typedef struct {
    const char *name;
    lp_cell_type type;
    const char *help;
} lp_column_schema;

typedef struct {
    const char *name, *help;
    const lp_column_schema *columns;
    size_t column_count;
    bool timed; /* Only a recording with the timed layer has rows in it. */
} lp_table_schema;

extern const lp_table_schema lp_table_schemas[LP_TABLE_COUNT];
#endif
