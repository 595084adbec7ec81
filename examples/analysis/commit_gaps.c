/* An analysis module: each long pause between two commits, and the flow that ended it.
 *     longpole sql --module commit_gaps.so run.mfir 'SELECT * FROM commit_gaps' */
#include <longpole/analysis.h>

enum { LONG_PAUSE_CYCLES = 20 };
enum { ID, FUNCTION, COMMITTED };

typedef struct {
    lp_analysis_host *host;
    int64_t last_commit; /* -1 before the first. */
} commit_history;

static lp_status visit_flow(void *context, const lp_datum *flow, lp_error *err)
{
    commit_history *history = context;
    int64_t pause = history->last_commit < 0 ? 0 : flow[COMMITTED].integer - history->last_commit;
    history->last_commit = flow[COMMITTED].integer;
    if (pause < LONG_PAUSE_CYCLES) return LP_OK;
    const lp_datum row[] = {flow[ID], flow[FUNCTION], {.type = LP_DATUM_INTEGER, .integer = pause}};
    return history->host->emit(history->host, row, err);
}

static lp_status run(lp_analysis_host *host, lp_error *err)
{
    const lp_analysis_scan committed_flows = {
        .table = "flows",
        .columns = (const char *const[]){"id", "function", "committed", NULL},
        .bounded = "committed",
        .max = INT64_MAX};
    return host->scan(host, &committed_flows, visit_flow, &(commit_history){host, -1}, err);
}

const lp_analysis longpole_analysis = {
    .version = LP_ANALYSIS_VERSION,
    .table = "commit_gaps",
    .columns = (const char *const[]){"flow", "function", "cycles", NULL},
    .run = run};
