/* scenarios/sweep.h: a [sweep] section as axes, whose product is a space of scenarios.
 * The space may be far larger than one pass holds, so its points are made one at a time. */
#ifndef LP_SCENARIOS_SWEEP_H
#define LP_SCENARIOS_SWEEP_H
#include "base/ini.h"
#include "scenarios/scenario.h"

enum { LP_MAX_AXES = 64 };

/* One line of the section. A line with one value holds for every point. */
typedef struct {
    char *label;      /* Its keys, joined by "+". */
    char *brief;      /* The same; of more than two, the first and "+...". */
    lp_ini_list keys; /* Several, when they move together. */
    lp_ini_list values;
    int line;
} lp_axis;

typedef struct {
    char *name, *origin;
    int line;
    LP_ARRAY(lp_axis) axes;
} lp_sweep;

/* For each axis, the index of a value. */
typedef struct {
    uint16_t at[LP_MAX_AXES];
} lp_point;

/* Checks every value against `parent`. On success the caller releases *out. */
lp_status lp_sweep_parse(const char *origin, const lp_ini_section *section,
                         const lp_scenario *parent, lp_sweep *out, lp_error *err);
void lp_sweep_release(lp_sweep *sweep);

double lp_sweep_size(const lp_sweep *sweep); /* It may not fit an integer. */
/* Points are numbered with the last axis changing fastest. */
lp_point lp_sweep_point(const lp_sweep *sweep, uint64_t index);
uint64_t lp_sweep_index(const lp_sweep *sweep, const lp_point *point);
/* Named as in "window: core.rob=64 l1d.mshrs=8". On success the caller releases *out. */
lp_status lp_sweep_scenario(const lp_sweep *sweep, const lp_scenario *parent, const lp_point *point,
                            lp_scenario *out, lp_error *err);

/* Fills the values of an axis that has its keys. Multiples are of `machine`. */
lp_status lp_axis_read(lp_axis *axis, const char *value, const lp_machine *machine, lp_error *err);
/* A value as a number, in its key's unit or as a multiple. False on an axis of words. */
bool lp_axis_number(const lp_axis *axis, size_t index, double *out);
#endif
