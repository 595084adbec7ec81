/* engine/calibrate/stopwatch.h: times a probe, on the host or in the simulator. */
#ifndef LP_ENGINE_CALIBRATE_STOPWATCH_H
#define LP_ENGINE_CALIBRATE_STOPWATCH_H
#include "engine/calibrate/probes.h"
#include "scenarios/scenario.h"

typedef struct {
    lp_probe probe;
    uint64_t state;
    uint64_t circle_bytes; /* If not 0, the state is the start of a circle of lines this large. */
    uint64_t iterations;   /* Enough to hide the start and the end. */
} lp_probe_trial;

/* Of one operation. */
typedef struct {
    double cycles, nanoseconds;
} lp_probe_time;

/* A cycle is the time of a dependent add, taken in turns with the probe. */
lp_status lp_time_on_host(const lp_probes *probes, const lp_probe_trial *trial, lp_probe_time *out,
                          lp_error *err);
/* The probe runs as a program, with huge pages as on the host. */
lp_status lp_time_in_simulator(const lp_probes *probes, const lp_probe_trial *trial,
                               const lp_scenario *scenario, lp_probe_time *out, lp_error *err);

enum { LP_HUGE_PAGE_BYTES = 2 << 20 };
#endif
