#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/ask.h"
#include "engine/data/stacks.h"

static void show_rows(lp_report *report, lp_table *table, const size_t *unlisted)
{
    lp_report_block(report, table);
    if (*unlisted) lp_report_line(report, LP_DIM, "%zu more; --top N lists them", *unlisted);
}

static void show_calls(lp_report *report, const lp_path_work *found, const lp_answer *answer)
{
    const bool by_stack = found->by == LP_PATH_BY_STACK;
    lp_call_tree tree =
        lp_call_tree_of(found->answers, answer, by_stack ? LP_NODE_PER_FUNCTION : LP_NODE_PER_LINE);
    size_t unlisted;
    show_rows(report,
              (by_stack ? lp_stack_outline : lp_callers_table)(&tree, found->rows, &unlisted),
              &unlisted);
    if (!by_stack)
        lp_report_block(report, lp_own_lines_table(&tree, found->rows, LP_VISIBLE_SHARE));
    lp_call_tree_free(&tree);
}

static void show_path(lp_report *report, const lp_path_work *found, const lp_answer *answer)
{
    size_t unlisted;
    if (found->by >= LP_PATH_BY_CALLER)
        show_calls(report, found, answer);
    else
        show_rows(report, lp_path_table(found, answer, &unlisted), &unlisted);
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
