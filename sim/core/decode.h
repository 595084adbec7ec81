/* sim/core/decode.h: static instructions as one machine sees them: fused into slots, with the
 * edits that apply to them. Everything that a decoder hands out lasts as long as it does. */
#ifndef LP_SIM_CORE_DECODE_H
#define LP_SIM_CORE_DECODE_H
#include "base/alloc.h"
#include "base/map.h"
#include "sim/core/rules.h"

/* A macro-fused micro-op has the registers of two. */
enum { LP_SLOT_OPS = 2, LP_OP_SOURCES = 2 * LP_MAX_SOURCES, LP_OP_DESTS = 2 * LP_MAX_DESTS };

typedef struct {
    uint8_t op_class, extra_latency, access_bytes;
    uint8_t access;       /* Its place among its instruction's loads and stores. */
    uint8_t latency_kind; /* lp_edge_kind */
    uint8_t source_count, dest_count;
    uint8_t merged_class; /* Of the first half of a macro-fused pair. */
    bool issues;
    bool prefetches;     /* A load that asks for its line, and does not wait for it. */
    bool copies;         /* An eliminated move. */
    bool merged;         /* Macro-fused: it belongs to the second instruction of its pair. */
    bool starts;         /* Its instruction's first; of the first instruction, when merged. */
    bool resolves;       /* The last micro-op of a branch. */
    bool finishes_store; /* The store's last micro-op. */
    lp_reg sources[LP_OP_SOURCES], dests[LP_OP_DESTS];
} lp_op;

/* The entries that a slot takes. */
typedef struct {
    uint8_t iq, lq, sq, int_regs, fp_regs;
} lp_needs;

typedef struct {
    lp_op ops[LP_SLOT_OPS];
    uint8_t op_count;
    lp_needs needs;
    bool serializes;
} lp_slot_plan;

/* The slots of one instruction, or of a macro-fused pair. */
typedef struct {
    uint32_t slot_count;
    lp_slot_plan slots[];
} lp_plan;

/* What the core knows and has learned of one static instruction. */
typedef struct {
    const lp_instruction *instruction;
    const lp_rules *rules;
    lp_plan *alone;
    const lp_plan *pair; /* With the instruction `pair_id` that last followed it. */
    uint32_t id, pair_id;
    uint32_t executions; /* On the correct path. */
    bool may_fuse;
    bool waits_for_stores; /* Since a warm-up or a memory-order squash. */
} lp_site;

typedef struct {
    const lp_scenario *scenario;
    const lp_code *code;
    lp_rules elsewhere, selected;
    LP_ARRAY(lp_site *) sites; /* By id; NULL until first met. */
    LP_ARRAY(lp_plan *) pairs;
    lp_map pair_numbers; /* From two ids to 1 + the index in `pairs`. */
} lp_decoder;

void lp_decoder_init(lp_decoder *decoder, const lp_scenario *scenario, const lp_code *code);
void lp_decoder_free(lp_decoder *decoder);

lp_site *lp_decode_new_site(lp_decoder *decoder, uint32_t id);

static inline lp_site *lp_decode(lp_decoder *decoder, uint32_t id)
{
    if (id < decoder->sites.capacity && decoder->sites.items[id]) return decoder->sites.items[id];
    return lp_decode_new_site(decoder, id);
}

/* NULL unless the two fuse. `first` must have may_fuse set. */
const lp_plan *lp_decode_pair(lp_decoder *decoder, lp_site *first, const lp_site *second);
#endif
