#include "engine/correlate/commits.h"
#include "engine/continuation.h"
#include "mfir/input.h"
#include "mfir/timed/columns.h"

lp_status lp_commits_open(const char *path, lp_commits *commits, lp_error *err)
{
    *commits = (lp_commits){0};
    lp_status status = lp_input_open_timed(&(lp_input){.path = path}, &commits->file, err);
    if (status == LP_UNSUPPORTED) return LP_OK;
    return status == LP_OK ? lp_timed_open(commits->file, &commits->timed, err) : status;
}

lp_status lp_commits_close(lp_commits *commits, lp_status status, lp_error *err)
{
    if (status == LP_OK && commits->timed) status = lp_timed_status(commits->timed, err);
    lp_timed_close(commits->timed);
    lp_mfir_close(commits->file);
    return status;
}

bool lp_commits_next(lp_commits *commits, lp_commit *out)
{
    lp_columns *flows = lp_timed_columns(commits->timed, LP_STORED_FLOWS);
    while (commits->id < lp_timed_facts_of(commits->timed)->flow_count) {
        int64_t id = ++commits->id, cycle = LP_FLOW_AT(flows, id, COMMIT);
        if (!lp_present(cycle) || LP_FLOW(flows, id, kind) != LP_KIND_INSTRUCTION) continue;
        int64_t instruction = LP_FLOW(flows, id, instruction);
        if (lp_is_continuation(lp_timed_facts_of(commits->timed)->code, instruction)) continue;
        *out = (lp_commit){cycle, instruction};
        return true;
    }
    return false;
}
