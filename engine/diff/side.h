/* engine/diff/side.h: one side of a difference: the baseline of an answer, as its JSON has it. */
#ifndef LP_ENGINE_DIFF_SIDE_H
#define LP_ENGINE_DIFF_SIDE_H
#include "base/names.h"
#include <jansson.h>

/* The aspects of a path, in the order in which they are shown.
 *    enumerator, name of one, name of its list */
#define LP_DIFF_ASPECTS(X) \
    X(CAUSES, cause, causes) X(FUNCTIONS, function, functions) X(LINES, line, lines)
#define LP_AS_ASPECT(enumerator, ...) LP_DIFF_##enumerator,
typedef enum { LP_DIFF_ASPECTS(LP_AS_ASPECT) LP_DIFF_ASPECT_COUNT } lp_diff_aspect;

typedef struct {
    double value;
    double margin; /* Half of its 95% interval; 0 when it has none. */
} lp_figure;

typedef struct {
    const char *name;
    lp_figure cycles;
    /* Of a line; NULL and 0 when unknown. The file has no folder, which may differ between builds.
     */
    const char *file, *function, *text;
    int64_t line;
} lp_path_part;

typedef struct {
    bool is_known;
    LP_ARRAY(lp_path_part) parts;
    double most_unlisted; /* The cycles that a part which is not listed may have. */
} lp_path_parts;

/* Empty when zeroed. Its texts are NULL when unknown. */
typedef struct {
    const char *name, *machine, *ending;
    const char *settings;         /* As JSON. */
    double instructions, seconds; /* NaN when unknown. */
    lp_figure cycles;
    bool is_sampled, exited, was_interrupted;
    bool is_repeatable, is_unrepeatable; /* Neither, if it does not say. */
    int exit_status;
    lp_path_parts aspects[LP_DIFF_ASPECT_COUNT];
    lp_names texts;
} lp_diff_side;

/* Takes the JSON of run, whatif, path, report or sim. Release *side even after a failure. */
lp_status lp_diff_side_read(const char *name, json_t *root, lp_diff_side *side, lp_error *err);
void lp_diff_side_release(lp_diff_side *side);
#endif
