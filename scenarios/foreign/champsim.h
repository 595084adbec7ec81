/* scenarios/foreign/champsim.h: the parts of the converter of ChampSim's JSON (its
 * config/parse.py). The machine is the first core of the first configuration. A key that is left
 * out has the value that ChampSim gives it (inc/defaults.hpp and inc/cache_builder.h). */
#ifndef LP_SCENARIOS_FOREIGN_CHAMPSIM_H
#define LP_SCENARIOS_FOREIGN_CHAMPSIM_H
#include "scenarios/foreign/conversion.h"
#include <jansson.h>

typedef struct {
    lp_conversion *to;
    json_t *root, *core_json;
    lp_foreign_object *core; /* With the top level's keys. */
    double megahertz, block_bytes, cores;
    double fill_cycles; /* Of the lowest cache that has been converted: a miss there pays them. */
    bool is_old; /* Written for a ChampSim from before September 2024, which has other defaults. */
} lp_champsim;

/* A cache, or any other object, with all that the file says of it. `name` may be a role, such as
 * L1D, for which the core may name one of `caches`. */
lp_foreign_object *lp_champsim_part(const lp_champsim *self, const char *name);
/* The names of the modules that a key of the part gives, without their folders. */
lp_ini_list lp_champsim_modules(lp_foreign_object *part, const char *key);

/* After the caches and DRAM. */
void lp_champsim_convert_walks(const lp_champsim *self);
/* Returns how many loads the L1D takes in a cycle. */
double lp_champsim_convert_caches(lp_champsim *self);
bool lp_champsim_is_old(const lp_champsim *self);
void lp_champsim_convert_dram(const lp_champsim *self);
#endif
