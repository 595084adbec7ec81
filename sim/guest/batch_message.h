/* sim/guest/batch_message.h: a batch of flows as an LP_MESSAGE_FLOWS, which is read in place. */
#ifndef LP_SIM_GUEST_BATCH_MESSAGE_H
#define LP_SIM_GUEST_BATCH_MESSAGE_H
#include "mfir/schema/batch.h"
#include "sim/guest/process.h"

/* In the child, once the code that the batch names has been sent. */
lp_status lp_send_batch(lp_channel *parent, const lp_batch *batch, lp_error *err);
/* In the parent: a batch that points into the message. */
lp_batch lp_flows_of_message(const lp_message *message);
#endif
