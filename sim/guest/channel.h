/* sim/guest/channel.h: the child's end of process.h: taking a job, and sending messages back. Any
 * thread may send. */
#ifndef LP_SIM_GUEST_CHANNEL_H
#define LP_SIM_GUEST_CHANNEL_H
#include "sim/guest/job.h"
#include <sys/uio.h>

typedef struct lp_channel lp_channel;

/* Kinds below LP_MESSAGE_USER belong to this folder. */
enum {
    LP_MESSAGE_END,
    LP_MESSAGE_ERROR,
    LP_MESSAGE_RUNNING_ON,
    LP_MESSAGE_CODE,
    LP_MESSAGE_STACKS,
    LP_MESSAGE_MODULE,
    LP_MESSAGE_PERF_MAP,
    LP_MESSAGE_HUGE_PAGES,
    LP_MESSAGE_FACTS,
    LP_MESSAGE_FLOWS
};
enum { LP_MESSAGE_USER = 16 };

/* `details` holds what the parent packed for this kind of job. */
typedef lp_status lp_job_main(const lp_execution *execution, lp_parcel *details, lp_channel *parent,
                              lp_error *err);

/* All of longpole-guest's main(). `jobs` is by lp_job_kind. It returns, with an exit status, only
 * if it was not started by lp_process_start(). */
int lp_serve_job(int argc, char **argv, lp_job_main *const *jobs);

/* These wait while the parent is behind. The first joins its parts into one message, and the last
 * frees its parcel. */
lp_status lp_channel_send_parts(lp_channel *parent, uint32_t kind, const struct iovec *parts,
                                size_t count, lp_error *err);
lp_status lp_channel_send(lp_channel *parent, uint32_t kind, const void *bytes, size_t size,
                          lp_error *err);
lp_status lp_channel_send_parcel(lp_channel *parent, uint32_t kind, lp_parcel *parcel,
                                 lp_error *err);
#endif
