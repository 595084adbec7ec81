/* engine/call/suite.h: what a command that runs a campaign needs from its call. */
#ifndef LP_ENGINE_CALL_SUITE_H
#define LP_ENGINE_CALL_SUITE_H
#include "engine/call/call.h"
#include "engine/campaign/campaign.h"

typedef struct {
    lp_executor_kind executor;
    const char *results;
} lp_suite_options;

/* For a command whose options have an lp_suite_options named `where`. */
#define LP_SUITE_OPTIONS(owner) \
    {LP_OPTION("executor", CHOICE, owner, where.executor, LP_EXECUTORS, \
               "where a campaign's jobs run"), \
     .fallback = "local"}, \
    { \
        LP_OPTION("results", TEXT, owner, where.results, "DIR", \
                  "where it keeps them (default: FILE.results)") \
    }

/* It points into itself, so it must stay where it was opened. */
typedef struct {
    lp_campaign_file file;
    lp_store store;
    char *longpole;
    lp_campaign campaign; /* Gives progress, and stops its jobs at a cancel. */
} lp_suite;

/* Loads the call's baseline too. Close the suite even after a failure. */
lp_status lp_suite_open(lp_call *call, const char *path, lp_suite_options options, lp_suite *suite,
                        lp_error *err);
void lp_suite_close(lp_suite *suite); /* Accepts a zeroed one. */
/* Gives its warnings, and says how many jobs ran. */
void lp_suite_finished(lp_call *call, const lp_suite *suite);
#endif
