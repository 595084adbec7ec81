/* mfir/import/kanata_stages.h: the stages of a Kanata log. Their names say which is the fetch,
 * the issue and so on (text/stage_names.h), unless a label of the stage says it outright:
 *
 *     moment=issue event=NAME     this stage starts at that moment of mfir/schema/timed.h
 *     event=NAME                  this stage only marks an event, and its end means nothing */
#ifndef LP_MFIR_IMPORT_KANATA_STAGES_H
#define LP_MFIR_IMPORT_KANATA_STAGES_H
#include "mfir/import/text/pipeline.h"

/* The events that an R command gives, and what follows the name of one that an E gives. */
#define LP_KANATA_RETIRE "retire"
#define LP_KANATA_FLUSH "flush"
#define LP_KANATA_END " end"

enum { LP_MAX_KANATA_STAGES = 4096, LP_NO_STAGE = -1 };

typedef struct {
    char *name;
    int64_t lane; /* 0 is the pipeline. */
    int moment;   /* lp_moment, or LP_AT_COUNT for none. */
    int rank;     /* Of its claim to that moment; the lowest wins. */
    int like;     /* The moment that its name suggests, even if another stage has that. */
    bool only_marks;
    int64_t event, end_event; /* Absent until they are declared. */
} lp_kanata_stage;

/* Empty when zeroed. */
typedef struct {
    LP_ARRAY(lp_kanata_stage) all;
    lp_map numbers;
    lp_names lanes;
    const char *stated; /* As for lp_meaning_of_stage(). */
} lp_kanata_stages;

/* Takes "LANE\tSTAGE", and gives its number, or LP_NO_STAGE for a bad text or one stage too many.
 */
int lp_kanata_stage_take(lp_kanata_stages *stages, char *text);
/* Acts on a stage's label, if it is one of the above. */
void lp_kanata_stage_label(lp_kanata_stages *stages, int number, char *label);
/* The event that the start or the end of a stage shows as. */
int64_t lp_kanata_stage_event(lp_kanata_stage *stage, bool is_end, lp_pipeline *pipeline);
void lp_kanata_stages_free(lp_kanata_stages *stages);
#endif
