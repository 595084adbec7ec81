/* engine/calibrate/stopwatch.h: times a trial, on the host or in the simulator. */
#ifndef LP_ENGINE_CALIBRATE_STOPWATCH_H
#define LP_ENGINE_CALIBRATE_STOPWATCH_H
#include "engine/calibrate/probes.h"
#include "engine/calibrate/timer.h"
#include "scenarios/scenario.h"

/* Each gives the cycles of one operation. */
lp_status lp_time_on_host(lp_timer *timer, const lp_probe_trial *trial, double patience_seconds,
                          lp_timing *out, lp_error *err);
/* The trial runs as a program. */
lp_status lp_time_in_simulator(const lp_scenario *scenario, const lp_probe_trial *trial,
                               double *out, lp_error *err);
#endif
