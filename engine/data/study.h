/* engine/data/study.h: a study's decision as JSON and CSV. */
#ifndef LP_ENGINE_DATA_STUDY_H
#define LP_ENGINE_DATA_STUDY_H
#include "engine/data/table.h"
#include "engine/study/study.h"

json_t *lp_study_json(const lp_study *study);
/* The same, with the machines that were evaluated: all, or a few thousand spread evenly. */
json_t *lp_study_page_json(const lp_study *study);
/* A row for each machine that any of the studies evaluated. */
lp_table *lp_studies_csv(const lp_study *studies, size_t count);
#endif
