/* engine/calibrate/host_machine.h: `-c host`, the machine that Longpole runs on. It is the shipped
 * machine nearest to the CPU, as a calibration changes it. The first that is complete is kept in
 * the user's cache. */
#ifndef LP_ENGINE_CALIBRATE_HOST_MACHINE_H
#define LP_ENGINE_CALIBRATE_HOST_MACHINE_H
#include "engine/calibrate/calibrate.h"

#define LP_HOST_MACHINE "host"

bool lp_names_host(const char *machine); /* Accepts NULL. */

/* The shipped machine to calibrate from. Warns if the CPU's core is none of them. */
const char *lp_host_base(lp_names *warnings);

/* Of the options, only the progress counts. It is called only if the host has to be timed. */
lp_status lp_host_machine_load(const lp_calibrate_options *options, lp_machine *out,
                               lp_names *warnings, lp_names *notes, lp_error *err);
/* Makes a calibration from lp_host_base() the one that is kept. If it is incomplete, this only
 * warns. */
lp_status lp_host_machine_keep(const lp_calibration *calibration, lp_names *warnings,
                               lp_error *err);
#endif
