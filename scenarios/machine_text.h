/* scenarios/machine_text.h: a machine as an INI file that loads to the same machine. */
#ifndef LP_SCENARIOS_MACHINE_TEXT_H
#define LP_SCENARIOS_MACHINE_TEXT_H
#include "scenarios/machine.h"

/* Every key, with its help as a comment when `explained`. The caller frees it. */
char *lp_machine_text(const lp_machine *machine, bool explained);
#endif
