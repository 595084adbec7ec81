/* cli/screens/screens.h: what a person sees of each command. cli/commands.def says which is whose.
 */
#ifndef LP_CLI_SCREENS_SCREENS_H
#define LP_CLI_SCREENS_SCREENS_H
#include "cli/report.h"
#include "engine/bottlenecks.h"
#include "engine/call/call.h"

/* Each field may be NULL. */
typedef struct {
    const lp_command *command;
    void (*show)(lp_report *report, const lp_call *call);
    const char *page; /* As cli/html/page.h names it. */
    lp_status (*finish)(lp_call *call,
                        lp_error *err); /* In any format, once the answer is written. */
} lp_screen;

void lp_show_run(lp_report *report, const lp_call *call);
void lp_show_record(lp_report *report, const lp_call *call);
void lp_show_sim(lp_report *report, const lp_call *call);
void lp_show_path(lp_report *report, const lp_call *call);
void lp_show_tma(lp_report *report, const lp_call *call);
void lp_show_rank(lp_report *report, const lp_call *call);
void lp_show_interact(lp_report *report, const lp_call *call);
void lp_show_values(lp_report *report, const lp_call *call);
void lp_show_diff(lp_report *report, const lp_call *call);
void lp_show_explore(lp_report *report, const lp_call *call);
void lp_show_campaign(lp_report *report, const lp_call *call);
void lp_show_info(lp_report *report, const lp_call *call);
void lp_show_check(lp_report *report, const lp_call *call);
void lp_show_config(lp_report *report, const lp_call *call);
void lp_show_sample(lp_report *report, const lp_call *call);
void lp_show_characterize(lp_report *report, const lp_call *call);
void lp_show_correlate(lp_report *report, const lp_call *call);
void lp_show_calibrate(lp_report *report, const lp_call *call);
void lp_show_profile(lp_report *report, const lp_call *call);
void lp_show_why(lp_report *report, const lp_call *call);
void lp_show_sql(lp_report *report, const lp_call *call);

lp_status lp_finish_campaign(lp_call *call, lp_error *err);
lp_status lp_finish_config(lp_call *call, lp_error *err);
lp_status lp_finish_profile(lp_call *call, lp_error *err);
lp_status lp_finish_report(lp_call *call, lp_error *err);

/* parts.c: what several screens share. */
/* The first lines: what ran, on which machine, and how fast. */
void lp_introduce(lp_report *report, const lp_call *call, const lp_answers *answers);
/* A line about the structure that was most often full, if that is worth saying. */
void lp_show_window(lp_report *report, const lp_answer *answer, uint64_t instructions);
/* Appends a sparkline, with a gap for each NaN. */
void lp_cell_curve(lp_table *table, const lp_terminal *terminal, const double *speedups,
                   size_t count);

/* bottlenecks.c: what the cycles go to, or why that is not known. */
void lp_show_bottlenecks(lp_report *report, const lp_bottlenecks *found);

/* footnotes.c. The error of a verification, missing wrong paths, and why scenarios have no answer.
 */
void lp_show_footnotes(lp_report *report, const lp_answers *answers);
#endif
