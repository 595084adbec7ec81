/* mfir/schema/edge_kind.h: the kinds of edge in the what-if graph, which are also the causes that
 * a critical path is broken down by. */
#ifndef LP_MFIR_SCHEMA_EDGE_KIND_H
#define LP_MFIR_SCHEMA_EDGE_KIND_H

/*    enumerator, name, the cause in plain words */
#define LP_EDGE_KINDS(X) \
    X(ORDER, order, "program order") \
    X(FETCH_WIDTH, fetch_width, "fetch width") \
    X(TAKEN_BRANCH, taken_branch, "taken-branch limit") \
    X(ICACHE, icache, "instruction-cache misses") \
    X(BTB, btb, "BTB misses") \
    X(FETCH_QUEUE, fetch_queue, "fetch queue full") \
    X(MISPREDICT, mispredict, "branch mispredictions") \
    X(RECOVERY, recovery, "squash recovery") \
    X(VALUE_SQUASH, value_squash, "value mispredictions") \
    X(MEMORY_ORDER, memory_order, "memory-order squashes") \
    X(DECODE, decode, "front-end refill") \
    X(DISPATCH_WIDTH, dispatch_width, "dispatch width") \
    X(ROB, rob, "ROB full") \
    X(IQ, iq, "issue queue full") \
    X(LQ, lq, "load queue full") \
    X(SQ, sq, "store queue full") \
    X(REGISTERS, registers, "no free physical register") \
    X(SERIALIZE, serialize, "serializing instructions") \
    X(THROTTLE, throttle, "wrong-path throttling") \
    X(PIPELINE, pipeline, "issue and commit stages") \
    X(DATA, data, "register dependences") \
    X(STORE_FORWARD, store_forward, "store-to-load forwarding") \
    X(IN_ORDER, in_order, "in-order issue") \
    X(PORT, port, "ports and issue width") \
    X(DIVIDER, divider, "divider busy") \
    X(INT_ALU, int_alu, "integer latency") \
    X(INT_MUL, int_mul, "multiply latency") \
    X(INT_DIV, int_div, "divide latency") \
    X(FP, fp, "floating-point and vector latency") \
    X(FP_DIV, fp_div, "floating-point divide latency") \
    X(L1D, l1d, "L1 hit latency") \
    X(L2, l2, "loads from L2") \
    X(LLC, llc, "loads from the LLC") \
    X(DRAM, dram, "loads from DRAM") \
    X(DRAM_QUEUE, dram_queue, "DRAM bandwidth and banks") \
    X(MSHR, mshr, "MSHRs full") \
    X(TLB, tlb, "data TLB misses") \
    X(STORE_DRAIN, store_drain, "stores waiting for their line") \
    X(COMMIT_WIDTH, commit_width, "commit width") \
    X(BLOCK_FORMAT, block_format, "waiting for bytes of a block") \
    X(BLOCK_READ, block_read, "READ latency") \
    X(BLOCK_MOV, block_mov, "MOV latency") \
    X(BLOCK_NULL, block_null, "NULL latency") \
    X(SEAM, seam, "untraced seams")

#define LP_AS_EDGE_KIND(enumerator, ...) LP_EDGE_##enumerator,
typedef enum { LP_EDGE_KINDS(LP_AS_EDGE_KIND) LP_EDGE_KIND_COUNT } lp_edge_kind;

const char *lp_edge_kind_name(lp_edge_kind kind);
const char *lp_edge_kind_words(lp_edge_kind kind);
#endif
