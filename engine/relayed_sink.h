/* engine/relayed_sink.h: a lane's micro-ops on their way from a program's process to a sink. */
#ifndef LP_ENGINE_RELAYED_SINK_H
#define LP_ENGINE_RELAYED_SINK_H
#include "base/map.h"
#include "base/text.h"
#include "graph/graph.h"
#include "sim/guest/process.h"

/* In the child. Fill the first group and zero the rest. */
typedef struct {
    lp_channel *parent;
    uint32_t kind; /* Of its messages. */
    const lp_code *code;
    bool ignores_edges;

    lp_text unsent;
} lp_uop_sender;

lp_graph_sink lp_uop_sender_sink(lp_uop_sender *sender);
void lp_uop_sender_finish(lp_uop_sender *sender); /* Sends the rest, and releases it. */

/* In the parent, likewise. Each execution numbers its code as it meets it, on wrong paths too, and
 * the sink is given the numbers of the first pass. The owner frees the map. */
typedef struct {
    const lp_graph_sink *sink;
    const lp_code *code;
    const lp_graph_result *first;

    lp_map ids_by_pc;
} lp_uop_receiver;

void lp_uop_receiver_take(lp_uop_receiver *receiver, const lp_message *message);
#endif
