/* engine/correlate/gem5_dump.h: one dump of gem5's stats.txt, which is "NAME VALUE # description"
 * lines. Names are kept in lower case and without `_` and `-`, since sim_insts became simInsts.
 * Objects' names are the user's choice, so cores and caches are told by their statistics and by
 * their usual names. */
#ifndef LP_ENGINE_CORRELATE_GEM5_DUMP_H
#define LP_ENGINE_CORRELATE_GEM5_DUMP_H
#include "engine/correlate/readers.h"

typedef struct {
    lp_names names;
    LP_ARRAY(double) values; /* Numbered as the names are. */
    bool ended;
} lp_gem5_dump;

typedef struct {
    char name[128];    /* As in the dump's names. */
    char written[128]; /* As in the file. */
    unsigned number;   /* The last one in its name, or 0. */
    int detail;        /* More for a pipelined model than for one that fast-forwards. */
    double instructions, cycles;
} lp_gem5_core;

/* The statistic whose name is `object`, a dot and `name`; NaN if there is none. `object` may be "".
 */
double lp_gem5_statistic(const lp_gem5_dump *dump, const char *object, const char *name);
unsigned lp_gem5_number_in(const char *object);
/* Adds the core's demand misses at each level. `is_alone` says that no other core ran beside it.
 * Returns false if a cache was left out because its misses cannot be told from other cores'. */
bool lp_gem5_add_misses(const lp_gem5_dump *dump, const lp_gem5_core *core, bool is_alone,
                        lp_measurement *measured);
#endif
