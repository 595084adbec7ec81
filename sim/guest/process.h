/* sim/guest/process.h: a forked child to host a guest, so that a crash cannot damage its parent,
 * and the messages that it sends back. The child is abandoned (control.h) when the thread that
 * started it ends. Meanwhile SIGINT, SIGTERM and SIGHUP go to the child as requests. One thread
 * uses a process at a time; several may run at once. */
#ifndef LP_SIM_GUEST_PROCESS_H
#define LP_SIM_GUEST_PROCESS_H
#include "base/error.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

typedef struct lp_process lp_process; /* The parent's end. */
typedef struct lp_channel lp_channel; /* The child's end. */

/* Kinds below LP_MESSAGE_USER belong to this folder. */
enum {
    LP_MESSAGE_END,
    LP_MESSAGE_ERROR,
    LP_MESSAGE_CODE,
    LP_MESSAGE_MODULE,
    LP_MESSAGE_FACTS,
    LP_MESSAGE_FLOWS
};
enum { LP_MESSAGE_USER = 16 };

typedef struct {
    uint32_t kind;
    size_t size;
    const void *bytes; /* Aligned for any type; lasts until the next message. */
} lp_message;

/* Runs in the child, on a copy of the parent's memory. */
typedef lp_status lp_process_main(void *context, lp_channel *parent, lp_error *err);

lp_status lp_process_start(lp_process_main *child_main, void *context, lp_process **out,
                           lp_error *err);
/* Waits for the next message. Gives LP_MESSAGE_END once the child has returned LP_OK. Fails with
 * the child's own error, or with an account of its crash. */
lp_status lp_process_receive(lp_process *process, lp_message *message, lp_error *err);
/* Whether Ctrl-C was passed on. A child that is about to end may not notice it. */
bool lp_process_interrupted(const lp_process *process);
/* Abandons a child that still runs, and waits for it. The thread that started it has those signals
 * blocked until it calls either of these itself. */
void lp_process_finish(lp_process *process);
void lp_process_free(lp_process *process); /* Finishes it first. Accepts NULL. */

/* These wait while the parent is behind. The first joins its parts into one message. */
lp_status lp_channel_send_parts(lp_channel *parent, uint32_t kind, const struct iovec *parts,
                                size_t count, lp_error *err);
lp_status lp_channel_send(lp_channel *parent, uint32_t kind, const void *bytes, size_t size,
                          lp_error *err);
#endif
