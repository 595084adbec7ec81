#include "engine/ending.h"
#include <string.h>

lp_run_ending lp_ending_of(const lp_source_facts *facts)
{
    lp_run_ending ending = {.is_live = strcmp(facts->format, "program") == 0,
                            .exited = facts->exited,
                            .exit_status = facts->exit_status,
                            .ran_on = facts->exited && facts->ran_on,
                            .interrupted = facts->interrupted,
                            .repeatable = facts->repeatable};
    if (ending.is_live && (facts->interrupted || !facts->exited))
        ending.kind = LP_STOPPED;
    else if (facts->exited)
        ending.kind = facts->exit_status ? LP_FAILED : LP_FINISHED;
    return ending;
}

void lp_ending_add(lp_run_ending *suite, const lp_run_ending *program)
{
    if (!program->is_live) return;
    if (program->kind > suite->kind) suite->kind = program->kind, suite->alike = 0;
    suite->alike += program->kind == suite->kind;
    suite->repeatable = program->repeatable && (suite->repeatable || !suite->programs);
    suite->programs++;
    suite->is_live = true;
    suite->ran_on |= program->ran_on;
}

const char *lp_ending_name(const lp_run_ending *ending)
{
    static const char *const names[] = {
        [LP_FINISHED] = "finished", [LP_STOPPED] = "stopped", [LP_FAILED] = "failed"};
    return names[ending->kind];
}

char *lp_ending_text(const lp_run_ending *ending)
{
    if (ending->programs)
        return lp_format("Programs that %s%s: %zu of %zu.",
                         ending->kind == LP_STOPPED ? "were " : "", lp_ending_name(ending),
                         ending->alike, ending->programs);
    const char *how = ending->ran_on ? "ran on unmeasured, and " : "";
    if (ending->kind == LP_FAILED)
        return lp_format("The program %sfailed. It exited with status %d.", how,
                         ending->exit_status);
    if (!ending->is_live) return NULL;
    if (ending->kind == LP_FINISHED) return lp_format("The program %sfinished.", how);
    return lp_format("The program was %sstopped before its end.",
                     ending->interrupted ? "interrupted, and " : "");
}
