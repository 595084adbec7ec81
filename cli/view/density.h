/* cli/view/density.h: how many events each column of a zoomed-out row stands for, and its bars.
 * At level L a column is 2^L cycles, and a tile is 64 aligned columns of every row. Tiles up to a
 * base level are counted from the file, a slice at a time, and a column above it is the sum of the
 * base columns beneath. So the file is read once however far one zooms out, and drawing never
 * waits: a column that is not counted yet says so. */
#ifndef LP_CLI_VIEW_DENSITY_H
#define LP_CLI_VIEW_DENSITY_H
#include "cli/view/fields.h"
#include "cli/view/search.h"

enum { LP_FARTHEST_LEVEL = 46 };

typedef struct {
    float by_shade[LP_SHADE_COUNT];
} lp_tally;

typedef struct lp_density lp_density;

/* Of what `search` finds, or of every event if that is NULL. Both must outlive it. */
lp_density *lp_density_new(lp_view_trace *trace, lp_search *search);
void lp_density_free(lp_density *density); /* Accepts NULL. */

/* Counts one more slice of what these cycles need at this level. False when nothing was left. */
bool lp_density_advance(lp_density *density, int level, lp_range cycles);
/* The column that starts at cycle `column` * 2^level. NULL while it is not counted. */
const lp_tally *lp_density_at(lp_density *density, int level, int64_t column, int row);
float lp_tally_total(const lp_tally *tally);

typedef struct {
    int height; /* -1 where there is no event; 0 where there are too few for the lowest bar. */
    lp_shade shade;
} lp_bar;

/* What rounding has left over so far. Zero it at the left of a row. */
typedef struct {
    float height;
    float shades[LP_SHADE_COUNT];
} lp_residue;

/* The next bar of a row by error diffusion, where `full` events make a bar of `steps`. */
lp_bar lp_diffuse(lp_residue *residue, const lp_tally *tally, float full, int steps);
#endif
