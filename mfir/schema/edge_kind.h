/* mfir/schema/edge_kind.h: the kinds of edge in the what-if graph, which are also the causes that
 * a critical path is broken down by. */
#ifndef LP_MFIR_SCHEMA_EDGE_KIND_H
#define LP_MFIR_SCHEMA_EDGE_KIND_H

/* What a scenario may do to a kind. One that stands for a capacity, a width or a dependence has no
 * time of its own to scale. */
typedef enum { LP_EDGE_FIXED, LP_EDGE_REMOVABLE, LP_EDGE_SCALABLE } lp_edge_freedom;

/* A new kind is one row here: every report, the viewer, the page and docs/keys.md follow. The last
 * two columns are from blame.h. They are the top-down node that it belongs to, which also gives its
 * group and colour; and the stall that a recording shows while such an edge holds up dispatch.
 *    enumerator, name, lp_edge_freedom, the cause in plain words, lp_tma_node, lp_stall or NONE */
#define LP_EDGE_KINDS(X) \
    X(ORDER, order, FIXED, "program order", RETIRING, NONE) \
    X(FETCH_WIDTH, fetch_width, REMOVABLE, "fetch width", FETCH_WIDTH, NONE) \
    X(FETCH_BLOCK, fetch_block, REMOVABLE, "fetch blocks a cycle", FETCH_WIDTH, NONE) \
    X(DECODERS, decoders, REMOVABLE, "micro-op cache misses", FETCH_WIDTH, NONE) \
    X(TAKEN_BRANCH, taken_branch, REMOVABLE, "taken-branch limit", TAKEN_BRANCHES, NONE) \
    X(ICACHE, icache, SCALABLE, "instruction-cache misses", ICACHE, NONE) \
    X(BTB, btb, SCALABLE, "BTB misses", BTB, NONE) \
    X(BUBBLE, bubble, SCALABLE, "predictor bubbles", TAKEN_BRANCHES, NONE) \
    X(FETCH_QUEUE, fetch_queue, REMOVABLE, "fetch queue full", FETCH_BANDWIDTH, NONE) \
    X(MISPREDICT, mispredict, SCALABLE, "branch mispredictions", MISPREDICTS, NONE) \
    X(RECOVERY, recovery, SCALABLE, "squash recovery", MISPREDICTS, RECOVERY) \
    X(VALUE_SQUASH, value_squash, SCALABLE, "value mispredictions", VALUES, NONE) \
    X(MEMORY_ORDER, memory_order, SCALABLE, "memory-order squashes", MEMORY_ORDER, NONE) \
    X(DECODE, decode, SCALABLE, "front-end refill", FETCH_LATENCY, FRONTEND) \
    X(DISPATCH_WIDTH, dispatch_width, REMOVABLE, "dispatch width", RETIRING, NONE) \
    X(ROB, rob, REMOVABLE, "ROB full", BACKEND, ROB) \
    X(IQ, iq, REMOVABLE, "issue queue full", BACKEND, IQ) \
    X(LQ, lq, REMOVABLE, "load queue full", BACKEND, LQ) \
    X(SQ, sq, REMOVABLE, "store queue full", STORES, SQ) \
    X(REGISTERS, registers, REMOVABLE, "no free physical register", BACKEND, REGISTERS) \
    X(SERIALIZE, serialize, REMOVABLE, "serializing instructions", SERIALIZING, SERIALIZE) \
    X(THROTTLE, throttle, REMOVABLE, "wrong-path throttling", SIDE_EFFECTS, THROTTLE) \
    X(PIPELINE, pipeline, FIXED, "issue and commit stages", RETIRING, NONE) \
    X(DATA, data, REMOVABLE, "register dependences", EXECUTION, NONE) \
    X(STORE_FORWARD, store_forward, SCALABLE, "store-to-load forwarding", LOAD_LATENCY, NONE) \
    X(STORE_WAIT, store_wait, REMOVABLE, "loads waiting for all older stores", LOAD_LATENCY, NONE) \
    X(ALIAS, alias, SCALABLE, "4K aliasing", L1, NONE) \
    X(SPLIT, split, SCALABLE, "accesses across lines or pages", L1, NONE) \
    X(IN_ORDER, in_order, REMOVABLE, "in-order issue", OTHER_CORE, NONE) \
    X(PORT, port, REMOVABLE, "ports and issue width", PORTS, NONE) \
    X(WRITEBACK, writeback, REMOVABLE, "write-back width", PORTS, NONE) \
    X(DIVIDER, divider, SCALABLE, "divider busy", DIVIDER, NONE) \
    X(INT_ALU, int_alu, SCALABLE, "integer latency", EXECUTION, NONE) \
    X(INT_MUL, int_mul, SCALABLE, "multiply latency", EXECUTION, NONE) \
    X(INT_DIV, int_div, SCALABLE, "divide latency", DIVIDER, NONE) \
    X(FP, fp, SCALABLE, "floating-point and vector latency", EXECUTION, NONE) \
    X(FP_DIV, fp_div, SCALABLE, "floating-point divide latency", DIVIDER, NONE) \
    X(FALSE_DEPENDENCE, false_dependence, FIXED, "false dependences", EXECUTION, NONE) \
    X(UPPER_HALVES, upper_halves, FIXED, "SSE code with dirty upper halves", EXECUTION, NONE) \
    X(DENORMAL, denormal, SCALABLE, "denormal numbers", SERIALIZING, NONE) \
    X(L1D, l1d, SCALABLE, "L1 hit latency", LOAD_LATENCY, NONE) \
    X(L2, l2, SCALABLE, "loads from L2", L2, NONE) \
    X(LLC, llc, SCALABLE, "loads from the LLC", LLC, NONE) \
    X(DRAM, dram, SCALABLE, "loads from DRAM", DRAM, NONE) \
    X(DRAM_QUEUE, dram_queue, SCALABLE, "DRAM bandwidth and banks", DRAM, NONE) \
    X(BANDWIDTH, bandwidth, SCALABLE, "bandwidth between caches", L2, NONE) \
    X(MSHR, mshr, REMOVABLE, "MSHRs full", MSHRS, NONE) \
    X(TLB, tlb, SCALABLE, "data TLB misses", DTLB, NONE) \
    X(STORE_DRAIN, store_drain, REMOVABLE, "stores waiting for their line", STORES, SQ) \
    X(STORE_RATE, store_rate, REMOVABLE, "stores leaving one at a time", PORTS, SQ) \
    X(COMMIT_WIDTH, commit_width, REMOVABLE, "commit width", RETIRING, NONE) \
    X(REPLACED, replaced, SCALABLE, "the operation that replaces code", EXECUTION, NONE) \
    X(BLOCK_FORMAT, block_format, SCALABLE, "waiting for bytes of a block", FETCH_BANDWIDTH, NONE) \
    X(BLOCK_READ, block_read, SCALABLE, "READ latency", EXECUTION, NONE) \
    X(BLOCK_MOV, block_mov, SCALABLE, "MOV latency", EXECUTION, NONE) \
    X(BLOCK_NULL, block_null, SCALABLE, "NULL latency", EXECUTION, NONE) \
    X(KERNEL, kernel, SCALABLE, "system calls and page faults", KERNEL, NONE) \
    X(SEAM, seam, FIXED, "untraced seams", BACKEND, NONE)

#define LP_AS_EDGE_KIND(enumerator, ...) LP_EDGE_##enumerator,
typedef enum { LP_EDGE_KINDS(LP_AS_EDGE_KIND) LP_EDGE_KIND_COUNT } lp_edge_kind;
_Static_assert(LP_EDGE_KIND_COUNT <= 64, "a set of kinds is a uint64_t");

const char *lp_edge_kind_name(lp_edge_kind kind);
const char *lp_edge_kind_words(lp_edge_kind kind);
lp_edge_freedom lp_edge_kind_freedom(lp_edge_kind kind);
#endif
