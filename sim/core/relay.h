/* sim/core/relay.h: carries a simulation's messages out of the guest's process. A recording is
 * compiled and written by the parent, so that a guest that crashes cannot damage it. */
#ifndef LP_SIM_CORE_RELAY_H
#define LP_SIM_CORE_RELAY_H
#include "sim/core/recorder.h"
#include "sim/guest/guest.h"
#include "sim/guest/process.h"

enum {
    LP_MESSAGE_PROGRESS = LP_MESSAGE_USER,
    LP_MESSAGE_COUNTERS,
    LP_MESSAGE_TRACE_HEADER,
    LP_MESSAGE_EVENTS
};

/* In the child. */
typedef struct {
    lp_guest *guest;
    lp_channel *parent;
} lp_relay_sender;

lp_recorder lp_relay_recorder(lp_relay_sender *sender);

typedef struct lp_relay lp_relay;

/* In the parent. `recording` may be NULL. `program` is the mirror of the guest. */
lp_relay *lp_relay_new(lp_mfir_writer *recording, lp_source *program);
void lp_relay_free(lp_relay *relay); /* Accepts NULL. */

/* For each of the recorder's messages, and once the child has ended well. */
lp_status lp_relay_take(lp_relay *relay, const lp_message *message, lp_error *err);
lp_status lp_relay_finish(lp_relay *relay, lp_error *err);
#endif
