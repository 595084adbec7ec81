/* sim/guest/process.h: a child that runs the executable longpole-guest, and the messages that it
 * sends back. It shares no memory or lock with its parent, so a guest's crash cannot damage that,
 * and the parent may have threads. The child is abandoned (control.h) when the thread that started
 * it ends. One thread uses a process at a time; several may run at once.
 *
 * The requests of the program's `cancel` go to the child: the first ends its region, and the second
 * ends a program that goes on. With `takes_signals`, and unless it is a replay, so do SIGINT,
 * SIGTERM and SIGHUP, which are blocked meanwhile. Once the child has ended they cancel its caller
 * too. */
#ifndef LP_SIM_GUEST_PROCESS_H
#define LP_SIM_GUEST_PROCESS_H
#include "sim/guest/channel.h"

typedef struct lp_process lp_process;

typedef struct {
    uint32_t kind;
    size_t size;
    const void *bytes; /* Aligned for any type; lasts until the next message. */
} lp_message;

/* Frees `details`. No argument need outlive the call. */
lp_status lp_process_start(lp_job_kind kind, lp_execution execution, lp_parcel *details,
                           lp_process **out, lp_error *err);
/* Waits for the next message. Gives LP_MESSAGE_END once the job has returned LP_OK. Fails with the
 * job's own error, or with an account of its crash. */
lp_status lp_process_receive(lp_process *process, lp_message *message, lp_error *err);
/* Waits at most so long for a message, or for Ctrl-C. */
bool lp_process_has_news(const lp_process *process, int milliseconds);
/* Whether a request was passed on. A child that is about to end may not notice it. */
bool lp_process_interrupted(const lp_process *process);
/* Abandons a child that still runs, and waits for it. The thread that started it has any signals
 * blocked until it calls either of these itself. */
void lp_process_finish(lp_process *process);
void lp_process_free(lp_process *process); /* Finishes it first. Accepts NULL. */
#endif
