/* engine/calibrate/calibrate.h: finds a core's latencies, widths, caches and misprediction cost by
 * timing alone. docs/silicon.md gives the method. */
#ifndef LP_ENGINE_CALIBRATE_CALIBRATE_H
#define LP_ENGINE_CALIBRATE_CALIBRATE_H
#include "base/number.h"
#include "scenarios/scenario.h"

typedef struct {
    char key[32];
    lp_number_text value; /* As a machine file has it. */
    double measured;      /* Before rounding. */
    const char *unit;     /* Of `measured`. */
} lp_measured_key;

typedef struct {
    uint64_t bytes;
    double cycles; /* Of a load that depends on the one before. */
} lp_chase_point;

typedef struct {
    LP_ARRAY(lp_measured_key) keys; /* Those of one section are together. */
    LP_ARRAY(lp_chase_point) chase; /* By size. */
    lp_names warnings;
} lp_calibration;

typedef struct {
    /* It gives what timing cannot tell apart, such as the depth of the front end. */
    const lp_scenario *base;
    bool simulate;          /* Time the simulator, on that machine, and not the host. */
    uint64_t largest_bytes; /* Of the pointer chases. It must be far more than any cache holds. */
    /* Called before each timing. False fails with LP_INTERRUPTED. May be NULL. */
    bool (*progress)(void *context, uint64_t timings);
    void *progress_context;
} lp_calibrate_options;

enum { LP_SMALLEST_CHASE_BYTES = 2048 };

/* Free the result even after a failure. */
lp_status lp_calibrate(const lp_calibrate_options *options, lp_calibration *out, lp_error *err);
void lp_calibration_free(lp_calibration *calibration);
#endif
