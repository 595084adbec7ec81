/* cli/why/why.h: findings and chains, as data and for a person. */
#ifndef LP_CLI_WHY_WHY_H
#define LP_CLI_WHY_WHY_H
#include "cli/report.h"
#include "engine/why/why.h"

/* data.c. The caller owns what each returns. */
json_t *lp_why_json(const lp_why *why);
json_t *lp_chain_json(const lp_chain *chain, const lp_code *code);
lp_table *lp_findings_table(const lp_why *why);
lp_table *lp_segments_table(const lp_chain *chain, const lp_code *code);

/* screen.c. Without `all`, only the largest findings are told in full, and long chains are cut. */
void lp_why_show(lp_report *report, const lp_why *why, bool all);
void lp_chain_show(lp_report *report, const lp_chain *chain, const lp_code *code, bool all);
#endif
