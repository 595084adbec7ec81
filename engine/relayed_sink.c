#include "engine/relayed_sink.h"

enum { MESSAGE_BYTES = 64 << 10 };

/* Its edges follow it. */
typedef struct {
    lp_sink_uop uop;
    uint64_t pc;
} sent_uop;

/* If the parent has gone, the pass learns of that when it next tells of its progress. */
static void send_unsent(lp_uop_sender *sender)
{
    lp_error ignored;
    if (sender->unsent.length)
        lp_channel_send(sender->parent, sender->kind, sender->unsent.bytes, sender->unsent.length,
                        &ignored);
    lp_text_clear(&sender->unsent);
}

static void receive(void *context, const lp_sink_uop *uop)
{
    lp_uop_sender *sender = context;
    sent_uop sent = {*uop, lp_code_at(sender->code, uop->instruction)->pc};
    if (sender->ignores_edges) sent.uop.edge_count = 0;
    lp_text_add_bytes(&sender->unsent, &sent, sizeof sent);
    lp_text_add_bytes(&sender->unsent, uop->edges, sent.uop.edge_count * sizeof *uop->edges);
    if (sender->unsent.length >= MESSAGE_BYTES) send_unsent(sender);
}

lp_graph_sink lp_uop_sender_sink(lp_uop_sender *sender)
{
    return (lp_graph_sink){.receive = receive, .context = sender};
}

void lp_uop_sender_finish(lp_uop_sender *sender)
{
    send_unsent(sender);
    lp_text_free(&sender->unsent);
}

static uint32_t first_id(lp_uop_receiver *receiver, const sent_uop *sent)
{
    const lp_graph_result *first = receiver->first;
    const uint32_t own = sent->uop.instruction;
    if (own < first->static_count && lp_code_at(receiver->code, own)->pc == sent->pc &&
        first->executions[own])
        return own;
    if (!receiver->ids_by_pc.count)
        for (uint32_t id = (uint32_t)first->static_count; id--;)
            if (first->executions[id])
                *lp_map_at(&receiver->ids_by_pc, lp_code_at(receiver->code, id)->pc) = id;
    return (uint32_t)*lp_map_at(&receiver->ids_by_pc, sent->pc);
}

void lp_uop_receiver_take(lp_uop_receiver *receiver, const lp_message *message)
{
    const void *end = (const char *)message->bytes + message->size;
    for (const sent_uop *sent = message->bytes; (const void *)sent < end;) {
        lp_sink_uop uop = sent->uop;
        uop.instruction = first_id(receiver, sent);
        uop.edges = (const lp_sink_edge *)(sent + 1);
        receiver->sink->receive(receiver->sink->context, &uop);
        sent = (const sent_uop *)(uop.edges + uop.edge_count);
    }
}
