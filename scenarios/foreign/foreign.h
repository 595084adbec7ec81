/* scenarios/foreign/foreign.h: machines described for other simulators: gem5's config.ini,
 * ChampSim's JSON and Calipers' configuration files (docs/formats.md). */
#ifndef LP_SCENARIOS_FOREIGN_FOREIGN_H
#define LP_SCENARIOS_FOREIGN_FOREIGN_H
#include "base/ini.h"
#include "scenarios/machine.h"

typedef struct {
    /* Gains a sentence for each thing that could not be mapped, the most important first. May be
     * NULL. */
    lp_names *unmapped;
    /* The keys of the machine file whose `base` this file is. */
    const lp_assignment *overrides;
    size_t override_count;
} lp_foreign_use;

/* Reads a machine file of any of those kinds, or of ours, as our keys. The caller owns *out. */
lp_status lp_machine_file_read(const char *path, const lp_foreign_use *use, lp_ini **out,
                               lp_error *err);
/* The same, from a file's bytes, which a NUL follows. */
lp_status lp_machine_text_read(const char *origin, const char *bytes, size_t size,
                               const lp_foreign_use *use, lp_ini **out, lp_error *err);
/* As lp_machine_convert(), from a file's text. */
lp_status lp_machine_convert_text(const char *name, const char *text, bool allow_plugins,
                                  lp_names *notes, lp_machine *out, lp_error *err);

/* Starts each entry of `unmapped` that can change an answer by much. */
#define LP_UNMAPPED_MAJOR "major: "
/* The rest of such an entry, which a user should be warned of; NULL for any other entry. */
const char *lp_unmapped_warning(const char *entry);
#endif
