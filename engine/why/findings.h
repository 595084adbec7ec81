/* engine/why/findings.h: what the kinds of finding share: those about stalls, those about the work
 * itself, and those that come of the studies. */
#ifndef LP_ENGINE_WHY_FINDINGS_H
#define LP_ENGINE_WHY_FINDINGS_H
#include "base/text.h"
#include "engine/why/patterns.h"

enum { LP_NAMED_LINES = 8 }; /* The most that a finding names, and that a `where` of its lists. */

/* The patterns of some topics at one source line, or at one PC where there are no lines. */
typedef struct {
    lp_pattern sum;        /* Without the cycles of starting up. */
    const lp_pattern *top; /* Its pattern with the most cycles. */
    bool has_finding;
} lp_line_group;
typedef LP_ARRAY(lp_line_group) lp_line_groups;

/* lines.c. Bit n of `topics` is lp_time_topic n. The most cycles first; the caller frees the items.
 */
lp_line_groups lp_group_by_line(const lp_why *why, unsigned topics);
void lp_add_to_sum(lp_pattern *sum, const lp_pattern *added);
/* The lines that have no finding, as one. Its top is that of the first of them. */
lp_line_group lp_rest_of(const lp_line_groups *lines, size_t *count);
/* Those of the function with the most cycles. The caller frees the items. */
lp_line_groups lp_lines_of_worst_function(const lp_why *why, const lp_line_groups *lines);
/* Whether it recurs, and takes that part of the cycles that are not start-up. */
bool lp_costs(const lp_why *why, const lp_pattern *sum, int percent);
double lp_cause_percent(const lp_pattern *sum, lp_cause first, lp_cause last);
bool lp_on_same_line(const lp_why *why, int64_t instruction, int64_t other);

/* findings.c. Appends a finding at a static instruction, and takes the text. `example` may be NULL.
 * What it returns lasts until the next is added. */
lp_finding *lp_add_finding(lp_why *why, lp_causal_walk *walk, lp_finding_kind kind, int64_t cycles,
                           int64_t instruction, const lp_pattern *example, lp_text *explanation);
/* A further line that it is about. */
void lp_add_place(lp_finding *finding, int64_t instruction);
/* `action` must be static. The second limits the edit to the lines that the finding names, and the
 * third to the edges from one of them to another. */
void lp_add_remedy(lp_finding *finding, lp_fixer by, const char *action, const char *keys);
void lp_add_remedy_there(const lp_why *why, lp_finding *finding, lp_fixer by, const char *action,
                         const char *edit);
void lp_add_remedy_among(const lp_why *why, lp_finding *finding, lp_fixer by, const char *action,
                         const char *edit);
/* One that is offered only if no other gains. */
void lp_add_last_resort(lp_finding *finding, const char *action, const char *keys);
/* Appends "FUNCTION (FILE:LINE)". */
void lp_text_add_spot(lp_text *text, const lp_code *code, int64_t instruction);
void lp_finding_release(lp_finding *finding);

/* remedies.c: sorts the findings, and sets aside those that are too small to tell. */
void lp_settle_findings(lp_why *why, bool are_weighed);

static inline double lp_percent(int64_t part, int64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

void lp_add_stall_findings(lp_why *why, lp_causal_walk *walk);
void lp_add_penalty_findings(lp_why *why, lp_causal_walk *walk);
void lp_add_work_findings(lp_why *why, lp_causal_walk *walk);

/* study_findings.c */
void lp_add_wrong_path_findings(lp_why *why, lp_causal_walk *walk, int64_t mshr_cycles);
void lp_explain_mshr_tenancy(const lp_why *why, lp_text *text);
void lp_explain_cascades(const lp_why *why, lp_text *text);
#endif
