#include "engine/tma/tree.h"

#define AS_NAME(enumerator, key, label) {#key, label},
#define AS_NODE_NAME(enumerator, level, key, label) {#key, label},
#define AS_LEVEL(enumerator, level, ...) level,

const lp_tma_name lp_tma_node_names[] = {LP_TMA_NODES(AS_NODE_NAME)};
const lp_tma_name lp_tma_move_names[] = {LP_TMA_MOVES(AS_NAME)};
const lp_tma_name lp_commit_part_names[] = {LP_COMMIT_PARTS(AS_NAME)};
const lp_tma_name lp_tma_symptom_names[] = {LP_TMA_SYMPTOMS(AS_NAME)};
const lp_tma_name lp_dispatch_part_names[] = {
    [LP_STALL_FRONTEND] = {"frontend", "fetch"},
    [LP_STALL_RECOVERY] = {"recovery", "recovery"},
    [LP_STALL_ROB] = {"rob", "ROB"},
    [LP_STALL_IQ] = {"iq", "IQ"},
    [LP_STALL_LQ] = {"lq", "LQ"},
    [LP_STALL_SQ] = {"sq", "SQ"},
    [LP_STALL_REGISTERS] = {"registers", "registers"},
    [LP_STALL_SERIALIZE] = {"serialize", "serializing"},
    [LP_STALL_THROTTLE] = {"throttle", "throttle"},
    [LP_STALL_BACKEND] = {"backend", "back end"},
    [LP_PART_DISPATCHING] = {"dispatching", "dispatching"},
    [LP_PART_WRONG_PATH] = {"wrong_path", "wrong path"}};

unsigned lp_tma_level(lp_tma_node node)
{
    static const uint8_t levels[] = {LP_TMA_NODES(AS_LEVEL)};
    return levels[node];
}

lp_tma_node lp_tma_ancestor(lp_tma_node node, unsigned level)
{
    while (lp_tma_level(node) > level) node--;
    return node;
}
