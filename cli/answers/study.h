/* cli/answers/study.h: a study's decision, for a person and for programs. */
#ifndef LP_CLI_ANSWERS_STUDY_H
#define LP_CLI_ANSWERS_STUDY_H
#include "cli/report.h"
#include "engine/study/study.h"

void lp_study_show(lp_report *report, const lp_study *study);
json_t *lp_study_json(const lp_study *study);
/* The same, with the machines that were evaluated: all, or a few thousand spread evenly. */
json_t *lp_study_page_json(const lp_study *study);
/* A row for each machine that any of the studies evaluated. */
lp_table *lp_studies_csv(const lp_study *studies, size_t count);
#endif
