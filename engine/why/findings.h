/* engine/why/findings.h: what the two kinds of finding share: those about source lines, and those
 * that come of the studies. */
#ifndef LP_ENGINE_WHY_FINDINGS_H
#define LP_ENGINE_WHY_FINDINGS_H
#include "base/text.h"
#include "engine/why/patterns.h"

/* The patterns of one topic at one source line, or at one PC where there are no lines. */
typedef struct {
    lp_pattern sum;        /* Without the cycles of starting up. */
    const lp_pattern *top; /* Its pattern with the most cycles. */
    bool has_finding;
} lp_line_group;
typedef LP_ARRAY(lp_line_group) lp_line_groups;

/* Appends a finding at a static instruction, and takes the two texts. `example` may be NULL. */
void lp_add_finding(lp_why *why, lp_causal_walk *walk, lp_finding_kind kind, int64_t cycles,
                    int64_t instruction, const lp_pattern *example, lp_text *explanation,
                    const char *scenario_keys);

/* Appends "FUNCTION (FILE:LINE)". */
void lp_text_add_spot(lp_text *text, const lp_code *code, int64_t instruction);

static inline double lp_percent(int64_t part, int64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* study_findings.c. The first returns the cycles that it takes from `lines`, which are branches. */
int64_t lp_add_burst_finding(lp_why *why, lp_causal_walk *walk, const lp_line_groups *lines);
void lp_add_wrong_path_findings(lp_why *why, lp_causal_walk *walk, int64_t mshr_cycles);
void lp_explain_mshr_tenancy(const lp_why *why, lp_text *text);
void lp_explain_cascades(const lp_why *why, lp_text *text);
#endif
