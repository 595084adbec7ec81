/* mfir/import/text/stage_names.h: which moment a pipeline stage stands for. Each core names its
 * stages as it likes, so custom decides, unless the user says: --from kanata:Q=decode,IX=issue. */
#ifndef LP_MFIR_IMPORT_TEXT_STAGE_NAMES_H
#define LP_MFIR_IMPORT_TEXT_STAGE_NAMES_H
#include "base/error.h"
#include "mfir/schema/timed.h"

enum { LP_RANK_STATED = -1 };

typedef struct {
    int moment; /* lp_moment, or LP_AT_COUNT for none. */
    int rank;   /* Of several stages for one moment, the lowest is the likeliest. */
} lp_stage_meaning;

/* `stated` is the user's list, or NULL. */
lp_stage_meaning lp_meaning_of_stage(const char *name, const char *stated);
lp_status lp_check_stated_stages(const char *stated, lp_error *err);
#endif
