/* cli/suite.h: what a command that runs a campaign needs from its command line. */
#ifndef LP_CLI_SUITE_H
#define LP_CLI_SUITE_H
#include "cli/report.h"
#include "engine/campaign/campaign.h"

typedef struct {
    lp_executor_kind executor;
    const char *results;
} lp_suite_options;

/* For a command whose options have an lp_suite_options named `suite`. */
#define LP_SUITE_OPTIONS(owner) \
    {LP_OPTION("executor", CHOICE, owner, suite.executor, LP_EXECUTORS, \
               "where a campaign's jobs run"), \
     .fallback = "local"}, \
    { \
        LP_OPTION("results", TEXT, owner, suite.results, "DIR", \
                  "where it keeps them (default: FILE.results)") \
    }

/* It points into itself, so it must stay where it was opened. */
typedef struct {
    lp_campaign_file file;
    lp_scenario baseline;
    lp_store store;
    char *longpole;
    lp_campaign campaign; /* Shows progress, and stops its jobs at Ctrl-C. */
    lp_progress progress;
    lp_report report;
} lp_suite;

/* Close it even after a failure. */
lp_status lp_suite_open(const lp_call *call, const char *path, lp_suite_options options,
                        lp_suite *suite, lp_error *err);
/* Keeps the report only if `status` is LP_OK, and returns the first failure. */
lp_status lp_suite_close(lp_suite *suite, lp_status status, lp_error *err);
/* Ends the progress line, and says how many jobs ran. */
void lp_suite_finished(lp_suite *suite);
#endif
