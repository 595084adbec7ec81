/* scenarios/foreign/foreign.h: machines described for other simulators: gem5's config.ini,
 * ChampSim's JSON and Calipers' configuration files (docs/formats.md). */
#ifndef LP_SCENARIOS_FOREIGN_FOREIGN_H
#define LP_SCENARIOS_FOREIGN_FOREIGN_H
#include "base/ini.h"
#include "base/names.h"

/* Reads a machine file of any of those kinds, or of ours, as our keys. What could not be mapped is
 * added to `unmapped`, which may be NULL, a sentence at a time. The caller owns *out. */
lp_status lp_machine_file_read(const char *path, lp_names *unmapped, lp_ini **out, lp_error *err);
#endif
