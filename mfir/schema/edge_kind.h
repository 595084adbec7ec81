/* mfir/schema/edge_kind.h: the kinds of edge in the what-if graph, which are also the causes that
 * a critical path is broken down by. */
#ifndef LP_MFIR_SCHEMA_EDGE_KIND_H
#define LP_MFIR_SCHEMA_EDGE_KIND_H

/* What a scenario may do to a kind. One that stands for a capacity, a width or a dependence has no
 * time of its own to scale. */
typedef enum { LP_EDGE_FIXED, LP_EDGE_REMOVABLE, LP_EDGE_SCALABLE } lp_edge_freedom;

/*    enumerator, name, lp_edge_freedom, the cause in plain words */
#define LP_EDGE_KINDS(X) \
    X(ORDER, order, FIXED, "program order") \
    X(FETCH_WIDTH, fetch_width, REMOVABLE, "fetch width") \
    X(TAKEN_BRANCH, taken_branch, REMOVABLE, "taken-branch limit") \
    X(ICACHE, icache, SCALABLE, "instruction-cache misses") \
    X(BTB, btb, SCALABLE, "BTB misses") \
    X(FETCH_QUEUE, fetch_queue, REMOVABLE, "fetch queue full") \
    X(MISPREDICT, mispredict, SCALABLE, "branch mispredictions") \
    X(RECOVERY, recovery, SCALABLE, "squash recovery") \
    X(VALUE_SQUASH, value_squash, SCALABLE, "value mispredictions") \
    X(MEMORY_ORDER, memory_order, SCALABLE, "memory-order squashes") \
    X(DECODE, decode, SCALABLE, "front-end refill") \
    X(DISPATCH_WIDTH, dispatch_width, REMOVABLE, "dispatch width") \
    X(ROB, rob, REMOVABLE, "ROB full") \
    X(IQ, iq, REMOVABLE, "issue queue full") \
    X(LQ, lq, REMOVABLE, "load queue full") \
    X(SQ, sq, REMOVABLE, "store queue full") \
    X(REGISTERS, registers, REMOVABLE, "no free physical register") \
    X(SERIALIZE, serialize, REMOVABLE, "serializing instructions") \
    X(THROTTLE, throttle, REMOVABLE, "wrong-path throttling") \
    X(PIPELINE, pipeline, FIXED, "issue and commit stages") \
    X(DATA, data, REMOVABLE, "register dependences") \
    X(STORE_FORWARD, store_forward, SCALABLE, "store-to-load forwarding") \
    X(IN_ORDER, in_order, REMOVABLE, "in-order issue") \
    X(PORT, port, REMOVABLE, "ports and issue width") \
    X(DIVIDER, divider, SCALABLE, "divider busy") \
    X(INT_ALU, int_alu, SCALABLE, "integer latency") \
    X(INT_MUL, int_mul, SCALABLE, "multiply latency") \
    X(INT_DIV, int_div, SCALABLE, "divide latency") \
    X(FP, fp, SCALABLE, "floating-point and vector latency") \
    X(FP_DIV, fp_div, SCALABLE, "floating-point divide latency") \
    X(L1D, l1d, SCALABLE, "L1 hit latency") \
    X(L2, l2, SCALABLE, "loads from L2") \
    X(LLC, llc, SCALABLE, "loads from the LLC") \
    X(DRAM, dram, SCALABLE, "loads from DRAM") \
    X(DRAM_QUEUE, dram_queue, SCALABLE, "DRAM bandwidth and banks") \
    X(MSHR, mshr, REMOVABLE, "MSHRs full") \
    X(TLB, tlb, SCALABLE, "data TLB misses") \
    X(STORE_DRAIN, store_drain, REMOVABLE, "stores waiting for their line") \
    X(COMMIT_WIDTH, commit_width, REMOVABLE, "commit width") \
    X(BLOCK_FORMAT, block_format, SCALABLE, "waiting for bytes of a block") \
    X(BLOCK_READ, block_read, SCALABLE, "READ latency") \
    X(BLOCK_MOV, block_mov, SCALABLE, "MOV latency") \
    X(BLOCK_NULL, block_null, SCALABLE, "NULL latency") \
    X(SEAM, seam, FIXED, "untraced seams")

#define LP_AS_EDGE_KIND(enumerator, ...) LP_EDGE_##enumerator,
typedef enum { LP_EDGE_KINDS(LP_AS_EDGE_KIND) LP_EDGE_KIND_COUNT } lp_edge_kind;

const char *lp_edge_kind_name(lp_edge_kind kind);
const char *lp_edge_kind_words(lp_edge_kind kind);
lp_edge_freedom lp_edge_kind_freedom(lp_edge_kind kind);
#endif
