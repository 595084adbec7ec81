/* engine/data/why.h: findings and chains, as JSON and as tables. */
#ifndef LP_ENGINE_DATA_WHY_H
#define LP_ENGINE_DATA_WHY_H
#include "engine/data/table.h"
#include "engine/why/why.h"

/* The caller owns what each returns. */
json_t *lp_why_json(const lp_why *why, const lp_bottlenecks *found);
json_t *lp_chain_json(const lp_chain *chain, const lp_code *code);
lp_table *lp_findings_table(const lp_why *why);
lp_table *lp_segments_table(const lp_chain *chain, const lp_code *code);
#endif
