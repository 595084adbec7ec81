#include "sim/guest/batch_message.h"
#include "sim/sample/packing.h"

lp_status lp_send_batch(lp_channel *parent, const lp_batch *batch, lp_error *err)
{
    lp_packed_batch packed;
    lp_pack_batch(batch, &packed);
    return lp_channel_send_parts(parent, LP_MESSAGE_FLOWS, packed.pieces, LP_BATCH_PIECES, err);
}

lp_batch lp_flows_of_message(const lp_message *message)
{
    return lp_unpack_batch(message->bytes);
}
