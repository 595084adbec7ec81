/* engine/data/campaign.h: a campaign's results for programs to read. Each returns a new one. */
#ifndef LP_ENGINE_DATA_CAMPAIGN_H
#define LP_ENGINE_DATA_CAMPAIGN_H
#include "engine/campaign/campaign.h"
#include "engine/data/table.h"

json_t *lp_campaign_json(const lp_campaign_result *result, const lp_names *warnings);
/* A row for each scenario on each workload, and one for each workload that failed. */
lp_table *lp_campaign_csv(const lp_campaign_result *result);
#endif
