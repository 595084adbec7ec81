/* The screens that are little more than their command's table. */
#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/ask.h"
#include "engine/commands/files.h"

void lp_show_rank(lp_report *report, const lp_call *call)
{
    lp_introduce(report, call, ((lp_rank_work *)call->own)->ranking.answers);
    lp_report_block(report, call->command->table(call));
    lp_report_line(
        report, LP_DIM,
        "A fixed branch is always predicted, a load always hits, a divide takes no time, and a "
        "chain waits for no operand. A fixed function has the first three, and no fetch misses.");
}

void lp_show_values(lp_report *report, const lp_call *call)
{
    const lp_value_curve *curve = call->own;
    lp_introduce(report, call, curve->answers);
    lp_report_block(report, call->command->table(call));
    lp_report_line(report, LP_DIM, "Right and wrong are shares of all the loads executed.");
    if (!curve->real.count)
        lp_report_line(report, LP_DIM, "Real predictors need an input from `record --values`.");
}

void lp_show_info(lp_report *report, const lp_call *call)
{
    const lp_names *assumptions = &((lp_summary *)call->own)->facts.assumptions;
    lp_report_table(report, lp_info_table(call, true));
    if (assumptions->texts.count) lp_report_heading(report, "Assumed");
    for (size_t i = 0; i < assumptions->texts.count; i++)
        lp_report_line(report, LP_PLAIN, "  %s", assumptions->texts.items[i]);
}

void lp_show_check(lp_report *report, const lp_call *call)
{
    lp_report_line(report, LP_GOOD, "%s: ok", call->input);
    lp_report_table(report, call->command->table(call));
}

/* Standard output belongs to the program or to the recording, so a person is told on the other. */
void lp_show_record(lp_report *report, const lp_call *call)
{
    (void)report;
    const lp_record_work *own = call->own;
    lp_note("%s holds %s instruction%s in %s bytes", call->output,
            lp_grouped_text(own->instructions).text, own->instructions == 1 ? "" : "s",
            lp_grouped_text(own->bytes).text);
    if (own->whole_instructions)
        lp_note("they are a sample of the run's %s; --exact records them all",
                lp_rounded_text(own->whole_instructions).text);
    char *ending = lp_ending_text(call->ending);
    if (ending) lp_note("%s", ending);
    free(ending);
}

lp_status lp_finish_report(lp_call *call, lp_error *err)
{
    (void)err;
    if (call->format == LP_FORMAT_PAGE && !lp_is_standard_output(call->output))
        lp_note("wrote %s; open it in a browser", call->output);
    return LP_OK;
}
