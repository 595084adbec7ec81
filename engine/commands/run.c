/* longpole run, and longpole whatif: the same questions, of a program and of a file. */
#include "engine/call/model.h"
#include "engine/commands/ask.h"

static const lp_option whatif_options[] = {
    {LP_OPTION(
        "recorded", FLAG, lp_run_work, recorded, NULL,
        "take load latencies, fetch delays and predictions from the input, not from models")},
    {LP_OPTION("all", FLAG, lp_run_work, all, NULL, "list every scenario and thread in the table")},
    {LP_OPTION("record-log", TEXT, lp_run_work, record_log, "FILE", "keep the execution there"),
     .is_hidden = true},
    {LP_OPTION("replay-log", TEXT, lp_run_work, replay_log, "FILE", "repeat that execution"),
     .is_hidden = true},
    {LP_OPTION("read-list", TEXT, lp_run_work, read_list, "FILE", "list what it read there"),
     .is_hidden = true},
    {0}};
#define RUN_OPTIONS (whatif_options + 1) /* A live program has no recorded costs. */

/* A campaign keeps what its job found, and has no use for a part of it. */
static lp_status answer(lp_call *call, const lp_graph_options *graph, lp_error *err)
{
    lp_answers **out = &((lp_run_work *)call->own)->answers;
    if (!call->failure) return lp_answer_workload(&call->workload, call->set, graph, out, err);
    lp_status status = lp_answer_whole(&call->workload, call->set, graph, out, err);
    return status == LP_INTERRUPTED ? lp_fail(err, status, "its job was stopped before its end")
                                    : status;
}

static lp_status run(lp_call *call, lp_error *err)
{
    lp_run_work *own = call->own;
    const char *log = own->replay_log ? own->replay_log : own->record_log;
    lp_graph_options graph = lp_call_graph_options(call);
    call->workload.recorded_costs = own->recorded;
    call->workload.program.read_list = own->read_list;
    lp_status status = lp_call_begin_passes(call, call->scenarios, LP_ONE_PASS, err);
    if (status == LP_OK && log && call->program && !call->sample)
        status = lp_workload_use_log(&call->workload, log, own->replay_log != NULL, err);
    if (status == LP_OK) status = answer(call, &graph, err);
    if (own->answers) lp_call_take_answers(call, own->answers);
    return status == LP_OK ? lp_call_verify(call, call->verify, own->answers, err) : status;
}

static json_t *as_json(const lp_call *call)
{
    json_t *root = lp_answers_json(((lp_run_work *)call->own)->answers);
    if (call->verification_interrupted)
        json_object_set_new(root, "verification_interrupted", json_true());
    return root;
}

static lp_table *as_table(const lp_call *call)
{
    return lp_answers_csv(((lp_run_work *)call->own)->answers);
}

static void release(void *work)
{
    lp_answers_free(((lp_run_work *)work)->answers);
}

const lp_command lp_run_command = {
    .name = "run",
    .topic = LP_TOPIC_ASK,
    .summary = "run a program once, and answer what-if questions about it",
    .description =
        "Reports what the critical path is made of, where in the source it runs, and "
        "what each scenario would gain. A long run is answered from a sample, with a 95% interval "
        "for each figure. Ctrl-C reports what has been measured so far.",
    .examples = "longpole run -- gzip -c data.tar\n"
                "longpole run -s ideas.ini --skip 100M --warmup 5M --count 20M -- ./server",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_VERIFY | LP_TAKES_QUICK | LP_TAKES_MODEL |
             LP_TAKES_REGION | LP_TAKES_PROGRAM | LP_TAKES_REPORT,
    .options = RUN_OPTIONS,
    .size = sizeof(lp_run_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};

const lp_command lp_whatif_command = {
    .name = "whatif",
    .topic = LP_TOPIC_ASK,
    .summary = "answer what-if questions about a recording or a trace",
    .description = "The report is that of `longpole run`. A scenario that the input cannot inform "
                   "is marked unanswerable, with what it needs.",
    .examples = "longpole whatif -s ideas.ini gzip.mfir\n"
                "longpole whatif -c skylake --warmup 10M --count 50M mcf.champsimtrace.xz",
    .takes = LP_SAMPLES | LP_TAKES_SAMPLE | LP_TAKES_VERIFY | LP_TAKES_QUICK | LP_TAKES_MODEL |
             LP_TAKES_REGION | LP_TAKES_INPUT | LP_TAKES_REPORT,
    .options = whatif_options,
    .size = sizeof(lp_run_work),
    .run = run,
    .json = as_json,
    .table = as_table,
    .release = release,
};
