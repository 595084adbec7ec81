/* longpole run, and longpole whatif: the same questions, of a program and of a file. */
#include "cli/answers/answers.h"

/* Few enough for the whole report to fit 24 lines, and many enough for a file of one's own. */
enum { USUAL_ROWS = 6, OWN_ROWS = 16 };

typedef struct {
    bool quick, all, recorded;
    const char *verify, *sample, *record_log, *replay_log;
} run_options;

static const lp_option whatif_options[] = {
    {LP_OPTION(
        "recorded", FLAG, run_options, recorded, NULL,
        "take load latencies, fetch delays and predictions from the input, not from models")},
    LP_VERIFY_OPTION(run_options),
    LP_SAMPLE_OPTION(run_options),
    {LP_OPTION("all", FLAG, run_options, all, NULL, "list every scenario in the table")},
    LP_QUICK_OPTION(run_options),
    {LP_OPTION("record-log", TEXT, run_options, record_log, "FILE", "keep the execution there"),
     .is_hidden = true},
    {LP_OPTION("replay-log", TEXT, run_options, replay_log, "FILE", "repeat that execution"),
     .is_hidden = true},
    {0}};
#define RUN_OPTIONS (whatif_options + 1) /* A live program has no recorded costs. */

static void write_answers(const lp_call *call, lp_question *question, const lp_answers *answers)
{
    const run_options *own = call->options;
    size_t rows = own->all ? answers->count : call->scenarios ? OWN_ROWS : USUAL_ROWS;
    switch (call->format) {
    case LP_FORMAT_JSON: lp_report_json(&question->report, lp_answers_json(answers)); break;
    case LP_FORMAT_CSV: lp_report_table(&question->report, lp_answers_csv(answers)); break;
    case LP_FORMAT_TABLE: lp_answers_show(question, answers, rows); break;
    }
}

static lp_status run(lp_call *call, lp_error *err)
{
    const run_options *own = call->options;
    lp_question question;
    lp_answers *answers = NULL;
    lp_question_options asked = {.scenarios = call->scenarios,
                                 .quick = own->quick,
                                 .verify = own->verify,
                                 .sample = own->sample,
                                 .record_log = own->record_log,
                                 .replay_log = own->replay_log};
    lp_status status = lp_question_open(call, asked, &question, err);
    question.workload.recorded_costs = own->recorded;
    if (status == LP_OK)
        status =
            lp_answer_workload(&question.workload, question.set, &question.graph, &answers, err);
    if (status == LP_OK && own->sample)
        status = lp_estimate_complete(&question.estimate, answers, err);
    lp_question_answered(&question, answers);
    if (status == LP_OK) status = lp_question_verify(&question, answers, err);
    if (status == LP_OK) write_answers(call, &question, answers);
    lp_answers_free(answers);
    return lp_question_close(&question, status, err);
}

const lp_command lp_run_command = {
    .name = "run",
    .topic = LP_TOPIC_ASK,
    .summary = "run a program once, and answer what-if questions about it",
    .description = "Reports what the critical path is made of, where in the source it runs, and "
                   "what each scenario would gain. Ctrl-C reports what has been measured so far.",
    .examples = "longpole run -- gzip -c data.tar\n"
                "longpole run -s ideas.ini --skip 100M --warmup 5M --count 20M -- ./server",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_PROGRAM | LP_TAKES_REPORT,
    .options = RUN_OPTIONS,
    .options_size = sizeof(run_options),
    .run = run,
};

const lp_command lp_whatif_command = {
    .name = "whatif",
    .topic = LP_TOPIC_ASK,
    .summary = "answer what-if questions about a recording or a trace",
    .description = "The report is that of `longpole run`. A scenario that the input cannot inform "
                   "is marked unanswerable, with what it needs.",
    .examples = "longpole whatif -s ideas.ini gzip.mfir\n"
                "longpole whatif -c skylake --warmup 10M --count 50M mcf.champsimtrace.xz",
    .takes = LP_TAKES_MODEL | LP_TAKES_REGION | LP_TAKES_INPUT | LP_TAKES_REPORT,
    .options = whatif_options,
    .options_size = sizeof(run_options),
    .run = run,
};
