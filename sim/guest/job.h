/* sim/guest/job.h: what the executable longpole-guest is asked to do. Each job runs one guest. */
#ifndef LP_SIM_GUEST_JOB_H
#define LP_SIM_GUEST_JOB_H
#include "scenarios/scenario.h"
#include "sim/guest/guest.h"
#include "sim/guest/parcel.h"

typedef enum {
    LP_JOB_FLOWS,        /* sim/guest/flows.h */
    LP_JOB_CAPTURE,      /* sim/guest/capture.h */
    LP_JOB_SIMULATION,   /* sim/core/execution.h */
    LP_JOB_ORDERED_LANE, /* engine/ordered_program.h */
    LP_JOB_KIND_COUNT
} lp_job_kind;

typedef struct {
    const lp_program *program;
    const lp_region *region;
    lp_guest_options guest;
} lp_execution;

void lp_parcel_execution(lp_parcel *parcel, lp_execution *execution);

/* Returns its argument, or the one that is unpacked. Free the `where` of that. */
lp_scenario *lp_parcel_scenario(lp_parcel *parcel, const lp_scenario *scenario);
#endif
