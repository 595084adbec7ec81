#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/ask.h"

static void show_path(lp_report *report, const lp_path_work *found, const lp_answer *answer)
{
    size_t unlisted;
    lp_report_block(report, lp_path_table(found, answer, &unlisted));
    if (unlisted) lp_report_line(report, LP_DIM, "%zu more; --top N lists them", unlisted);
    if (found->by == LP_PATH_BY_KIND) lp_show_window(report, answer, found->answers->instructions);
}

void lp_show_path(lp_report *report, const lp_call *call)
{
    const lp_path_work *found = call->own;
    const lp_answers *answers = found->answers;
    lp_introduce(report, call, answers);
    show_path(report, found, answers->items);
    if (found->paths.count) lp_report_block(report, lp_next_paths_table(&found->paths));
    if (found->slack.executions) {
        lp_report_heading(report, "Slack in cycles, over a sample of %s instructions",
                          lp_rounded_text(found->slack.executions).text);
        lp_report_table(report, lp_slack_table(found));
    }
    for (const lp_answer *answer = answers->items + 1; answer < answers->items + answers->count;
         answer++) {
        if (answer->unanswerable) {
            lp_report_heading(report, "%s: %s", answer->scenario->name, answer->unanswerable);
            continue;
        }
        lp_report_heading(report, "%s: IPC %.2f, %+.1f%%", answer->scenario->name, answer->ipc,
                          100 * (answer->speedup - 1));
        show_path(report, found, answer);
    }
}
