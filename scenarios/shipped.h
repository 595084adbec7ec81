/* scenarios/shipped.h: the INI files of configs/, which are built into the binary. */
#ifndef LP_SCENARIOS_SHIPPED_H
#define LP_SCENARIOS_SHIPPED_H
#include "base/ini.h"

typedef enum { LP_SHIPPED_MACHINES, LP_SHIPPED_SCENARIOS, LP_SHIPPED_STUDIES } lp_shipped_kind;

/* Without ".ini". The caller frees the list. */
lp_ini_list lp_shipped_names(lp_shipped_kind kind);
/* The text of a shipped file, or NULL when there is none of that name. */
const char *lp_shipped_text(lp_shipped_kind kind, const char *name);
/* Reads the shipped file of that name, or else the file at that path. `named_in` is the file that
 * gave the name, beside which a path is looked for first, or NULL. The caller owns *out. */
lp_status lp_shipped_open(lp_shipped_kind kind, const char *name, const char *named_in,
                          lp_ini **out, lp_error *err);
/* What lp_shipped_open() would read, as a name that needs no `named_in`. The caller frees it. */
char *lp_shipped_locate(lp_shipped_kind kind, const char *name, const char *named_in);
#endif
