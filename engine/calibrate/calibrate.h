/* engine/calibrate/calibrate.h: finds a core's latencies, widths, structures and habits by timing
 * alone. docs/silicon.md gives the method. */
#ifndef LP_ENGINE_CALIBRATE_CALIBRATE_H
#define LP_ENGINE_CALIBRATE_CALIBRATE_H
#include "base/number.h"
#include "scenarios/scenario.h"

typedef struct {
    char key[48];
    lp_number_text value; /* As a machine file has it. */
    double measured;      /* Before rounding; NAN for a value that was not timed. */
    const char *unit;     /* Of `measured`, or else where the value comes from. */
} lp_measured_key;

typedef struct {
    uint64_t bytes;
    double cycles; /* Of a load that depends on the one before. */
} lp_chase_point;

typedef struct {
    LP_ARRAY(lp_measured_key) keys; /* Those of one section are together, and [core] is first. */
    LP_ARRAY(lp_chase_point) chase; /* By size. */
    lp_names warnings;
} lp_calibration;

typedef struct {
    /* It gives what timing cannot tell apart, such as the depth of the front end. */
    const lp_scenario *base;
    bool simulate; /* Time the simulator, on that machine, and not the host. */
    /* Of the pointer chases: far more than any cache holds. 0 chooses it by the caches' sizes. */
    uint64_t largest_bytes;
    /* Called before each timing. False fails with LP_INTERRUPTED. May be NULL. */
    bool (*progress)(void *context, uint64_t timings);
    void *progress_context;
} lp_calibrate_options;

/* Free the result even after a failure. */
lp_status lp_calibrate(const lp_calibrate_options *options, lp_calibration *out, lp_error *err);
void lp_calibration_free(lp_calibration *calibration);

/* As a machine file on that base, with each measurement as a comment. The caller frees it. */
char *lp_calibration_text(const lp_calibration *calibration, const char *base);
#endif
