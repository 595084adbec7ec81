/* cli/question.h: what every command that asks the graph needs from its command line. */
#ifndef LP_CLI_QUESTION_H
#define LP_CLI_QUESTION_H
#include "cli/report.h"
#include "engine/sample/estimate.h"
#include "engine/verify.h"

#define LP_QUICK_OPTION(owner) \
    { \
        LP_OPTION("quick", FLAG, owner, quick, NULL, \
                  "be faster and less exact, by an approximate schedule") \
    }

#define LP_VERIFY_OPTION(owner) \
    { \
        LP_OPTION("verify", TEXT, owner, verify, "all|top:N", \
                  "simulate the scenarios too, and give the graph's error"), \
            .implied = "all" \
    }

#define LP_SAMPLE_OPTION(owner) \
    { \
        LP_OPTION("sample", TEXT, owner, sample, "DIR", \
                  "model only the regions that `longpole sample` chose") \
    }

/* It points into itself, so it must stay where it was opened. */
typedef struct {
    lp_workload workload;
    char *workload_name;
    lp_scenario_set *set;
    lp_graph_options graph; /* Shows progress, and ends a pass at Ctrl-C. */
    lp_estimate estimate;   /* Empty without a sample. */
    bool verifies;
    lp_verify_options verify;
    lp_report report;
    lp_progress progress;
} lp_question;

typedef struct {
    const char *scenarios; /* The set to load, as -s names one; NULL for the default. */
    const char *verify;    /* The value of --verify, or NULL. */
    const char *sample;    /* The value of --sample, or NULL. */
    /* A log of the program's system calls to write, or one to replay; or NULL. */
    const char *record_log, *replay_log;
    bool quick;
    bool several_passes;
} lp_question_options;

/* Close it even after a failure. */
lp_status lp_question_open(const lp_call *call, lp_question_options options, lp_question *question,
                           lp_error *err);
/* Keeps the report only if `status` is LP_OK, and returns the first failure. */
lp_status lp_question_close(lp_question *question, lp_status status, lp_error *err);

/* Ends the progress line, and prints the warnings of a pass, which may be NULL. */
void lp_question_answered(lp_question *question, const lp_answers *answers);
/* Does what --verify asks, if it was given. Ctrl-C keeps the verdicts reached so far. */
lp_status lp_question_verify(lp_question *question, lp_answers *answers, lp_error *err);
/* The first lines of a report for a person: what ran, on which machine, and how fast. */
void lp_question_introduce(lp_question *question, const lp_answers *answers);
#endif
