#include "mfir/compiler/micro_ops.h"
#include <string.h>

enum { LOADED = LP_FIRST_TEMPORARY, MERGED_SOURCES = LOADED + LP_MOST_ACCESSES, MERGED_INPUTS };

lp_op_class lp_class_of_flow(const lp_open_flow *flow)
{
    if (lp_present(flow->row.op_class))
        return flow->row.op_class == LP_OP_STORE_DATA ? LP_OP_INT_ALU
                                                      : (lp_op_class)flow->row.op_class;
    return lp_present(flow->row.address) ? LP_OP_LOAD
           : flow->described.branch      ? LP_OP_BRANCH
                                         : LP_OP_INT_ALU;
}

static void add_operation(lp_cracked_flows *out, lp_op_class op_class, lp_registers sources,
                          lp_registers dests)
{
    lp_uop *uop = lp_crack(&out->cracking, op_class, sources, dests);
    if (op_class >= LP_OP_FP_ADD && op_class <= LP_OP_VEC_MUL && uop->flags & LP_UOP_WRITES_INT)
        uop->flags ^= LP_UOP_WRITES_INT | LP_UOP_WRITES_FP;
}

static void add_access(lp_cracked_flows *out, const lp_described_access *access,
                       lp_registers sources, lp_registers dests)
{
    lp_crack(&out->cracking, access->op_class, sources, dests)->access_bytes =
        access->bytes ? access->bytes : LP_UNSIZED_ACCESS_BYTES;
    out->addresses[out->access_count++] =
        lp_present(access->address) ? (uint64_t)access->address : 0;
    out->has_issued_load |= access->op_class == LP_OP_LOAD && lp_present(access->address);
}

/* The loads go side by side. The stores and the result wait for all of them. */
static void add_with_accesses(lp_cracked_flows *out, const lp_described_access *accesses,
                              size_t count, lp_op_class op_class, lp_operands operands)
{
    const lp_registers none = {0}, address = lp_merge_registers(&out->cracking, operands.sources,
                                                                MERGED_SOURCES);
    lp_registers loaded = none;
    for (size_t i = 0; i < count; i++) {
        if (accesses[i].op_class != LP_OP_LOAD) continue;
        add_access(out, &accesses[i], address, lp_one_register((lp_reg)(LOADED + i)));
        lp_registers_add(&loaded, (lp_reg)(LOADED + i));
    }
    const lp_registers inputs =
        loaded.count ? lp_merge_registers(&out->cracking, loaded, MERGED_INPUTS) : address;
    for (size_t i = 0; i < count; i++) {
        if (accesses[i].op_class != LP_OP_STORE) continue;
        add_access(out, &accesses[i], address, none);
        lp_crack(&out->cracking, LP_OP_STORE_DATA, inputs, none);
    }
    const bool is_access = op_class == LP_OP_LOAD || op_class == LP_OP_STORE;
    if (!is_access || operands.dests.count)
        add_operation(out, is_access ? LP_OP_INT_ALU : op_class, inputs, operands.dests);
}

static void crack(lp_cracked_flows *out, const lp_open_flow *flow, lp_op_class op_class,
                  lp_operands operands)
{
    lp_described_access accesses[LP_MOST_ACCESSES];
    size_t count = 0;
    if (op_class == LP_OP_LOAD || op_class == LP_OP_STORE)
        accesses[count++] =
            (lp_described_access){flow->row.address, op_class, flow->described.access_bytes};
    for (size_t i = 0; i < flow->described.further_access_count; i++)
        accesses[count++] = flow->rare->accesses[i];
    out->cracking.first_vector = LP_REG_COUNT;
    if (flow->described.further_access_count)
        add_with_accesses(out, accesses, count, op_class, operands);
    else if (count)
        add_access(out, accesses, operands.sources, operands.dests);
    else
        add_operation(out, op_class, operands.sources, operands.dests);
}

bool lp_crack_flow(lp_cracked_flows *out, const lp_open_flow *flow, lp_op_class op_class,
                   lp_operands operands)
{
    lp_cracked_flows own;
    own.cracking.count = own.cracking.flags = own.cracking.last_vector = 0;
    own.access_count = own.has_issued_load = 0;
    crack(&own, flow, op_class, operands);
    if (out->cracking.count + own.cracking.count >= LP_MAX_UOPS) return false;
    memcpy(out->cracking.uops + out->cracking.count, own.cracking.uops,
           own.cracking.count * sizeof(lp_uop));
    memcpy(out->addresses + out->access_count, own.addresses,
           own.access_count * sizeof *own.addresses);
    out->cracking.count += own.cracking.count;
    out->access_count += own.access_count;
    out->has_issued_load |= own.has_issued_load;
    return true;
}
