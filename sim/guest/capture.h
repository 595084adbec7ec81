/* sim/guest/capture.h: the job that runs a program once, at nearly full speed, and steps through
 * only the windows that sim/sample/plan.h asks for. It goes on in each child of the program. All
 * that it finds goes to a folder, and it sends no message of its own. */
#ifndef LP_SIM_GUEST_CAPTURE_H
#define LP_SIM_GUEST_CAPTURE_H
#include "sim/guest/channel.h"
#include "sim/guest/speculator.h"

typedef struct {
    lp_speculation speculation;
    uint64_t warm_lines; /* Of each window. */
    const char *folder;  /* An absolute path. It holds a ledger. */
} lp_capture_job;

void lp_parcel_capture_job(lp_parcel *parcel, lp_capture_job *job);
lp_job_main lp_capture_guest;
#endif
