#include "base/number.h"
#include "cli/screens/screens.h"
#include "engine/commands/tools.h"

/* What was sampled, what was lost, and the alarms. */
static void show_facts(lp_report *report, const lp_profile *profile)
{
    const lp_profile_facts *facts = &profile->facts;
    lp_number_text samples = lp_grouped_text(lp_profile_samples(profile));
    lp_report_heading(report, "%s", profile->command);
    if (facts->rate)
        lp_report_line(report, facts->lost ? LP_CAUTION : LP_DIM,
                       "%s samples in %.2f s%s; %s lost, %s incomplete, %s busy-waiting",
                       samples.text, facts->seconds, facts->interrupted ? " until interrupted" : "",
                       lp_grouped_text(facts->lost).text, lp_grouped_text(facts->incomplete).text,
                       lp_grouped_text(facts->busy_waiting).text);
    else
        lp_report_line(report, LP_DIM, "%s samples", samples.text);
    for (size_t i = 0; i < profile->alarms.count; i++) {
        char *text = lp_alarm_text(&profile->alarms.items[i]);
        lp_report_line(report, LP_BAD, "%s", text);
        free(text);
    }
    lp_report_line(report, LP_PLAIN, "%s", "");
}

void lp_show_profile(lp_report *report, const lp_call *call)
{
    const lp_profile_work *own = call->own;
    if (own->before) show_facts(report, own->before);
    show_facts(report, own->profile);
    lp_report_table(report, call->command->table(call));
}

/* The files come first, since a reader such as head may end us while we print. */
lp_status lp_finish_profile(lp_call *call, lp_error *err)
{
    call->format = ((lp_profile_work *)call->own)->beside;
    if (call->format == LP_FORMAT_NONE) return LP_OK;
    lp_status status = lp_call_open_stream(call, &call->answer, err);
    if (status != LP_OK) return status;
    call->file = lp_output_file(call->answer);
    lp_call_write_answer(call);
    return lp_output_commit(call->answer, err);
}
