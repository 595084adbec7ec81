/* cli/character.h: a workload's characterization, for a person or a script. */
#ifndef LP_CLI_CHARACTER_H
#define LP_CLI_CHARACTER_H
#include "cli/report.h"
#include "engine/characterize/characterize.h"

json_t *lp_character_json(const lp_character *character, const lp_source *source);
/* CSV gets the single figures alone, one to a row. */
void lp_report_character(lp_report *report, const lp_character *character,
                         const lp_machine *machine, const lp_source *source);
#endif
