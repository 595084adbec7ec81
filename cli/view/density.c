#include "cli/view/density.h"
#include "base/map.h"
#include <math.h>

enum { TILE_BITS = 6, TILE_COLUMNS = 1 << TILE_BITS, MOST_BASE_TILES = 512, FINE_TILES = 256 };
#define FALLOFF 0.5F /* What is left of a colour's residue after an empty column. */

typedef struct {
    int level;
    int64_t index;
    int64_t counted_to; /* The first cycle that is not counted. */
    bool complete;
    lp_tally **rows; /* NULL for a row that has no event here. */
} tile;

struct lp_density {
    lp_view_trace *trace;
    lp_search *search;
    int base_level;
    lp_map tiles;
    tile *fine[FINE_TILES]; /* Those below the base level, of which the oldest makes room. */
    size_t fine_count;
    tile *counting;
    lp_range slice;
};

static const lp_tally nothing;

static uint64_t key_of(int level, int64_t index)
{
    return (uint64_t)index << 8 | (uint64_t)level;
}

static lp_range cycles_of(int level, int64_t index)
{
    int64_t size = INT64_C(1) << (level + TILE_BITS);
    return (lp_range){index * size, index * size + size - 1};
}

lp_density *lp_density_new(lp_view_trace *trace, lp_search *search)
{
    lp_density *density = LP_NEW(lp_density);
    density->trace = trace;
    density->search = search;
    int64_t span = trace->cycles.max - trace->cycles.min;
    int64_t least = LP_MAX(span / MOST_BASE_TILES, trace->slice_cycles / 2);
    while (cycles_of(density->base_level, 0).max < least) density->base_level++;
    return density;
}

static void free_tile(const lp_density *density, tile *gone)
{
    for (size_t row = 0; row < density->trace->rows.count; row++) free(gone->rows[row]);
    free(gone->rows);
    free(gone);
}

void lp_density_free(lp_density *density)
{
    if (!density) return;
    for (size_t i = 0; i < density->tiles.capacity; i++)
        if (density->tiles.entries[i].used)
            free_tile(density, (tile *)(uintptr_t)density->tiles.entries[i].value);
    lp_map_free(&density->tiles);
    free(density);
}

static tile *find_tile(const lp_density *density, int level, int64_t index)
{
    const uint64_t *found = lp_map_find(&density->tiles, key_of(level, index));
    return found ? (tile *)(uintptr_t)*found : NULL;
}

static tile *tile_at(lp_density *density, int level, int64_t index)
{
    tile *made = find_tile(density, level, index);
    if (made) return made;
    made = LP_NEW(tile);
    *made = (tile){level, index, LP_MAX(cycles_of(level, index).min, density->trace->cycles.min),
                   false, LP_NEW_ARRAY(lp_tally *, density->trace->rows.count)};
    if (level < density->base_level) {
        tile **slot = &density->fine[density->fine_count++ % FINE_TILES];
        if (*slot) {
            lp_map_remove(&density->tiles, key_of((*slot)->level, (*slot)->index));
            free_tile(density, *slot);
        }
        *slot = made;
    }
    *lp_map_at(&density->tiles, key_of(level, index)) = (uintptr_t)made;
    return made;
}

static lp_tally *tally_in(tile *in, int row, int64_t column)
{
    if (!in->rows[row]) in->rows[row] = LP_NEW_ARRAY(lp_tally, TILE_COLUMNS);
    return &in->rows[row][column & (TILE_COLUMNS - 1)];
}

static void count_event(void *context, const lp_view_event *event)
{
    lp_density *density = context;
    tile *in = density->counting;
    lp_shade shade = lp_event_shade(density->trace, event);
    for (lp_range left = lp_event_within(event, density->slice); left.min <= left.max;) {
        int64_t last = LP_MIN(left.max, left.min | ((INT64_C(1) << in->level) - 1));
        tally_in(in, event->row, left.min >> in->level)->by_shade[shade] +=
            (float)(last - left.min + 1);
        left.min = last + 1;
    }
}

static void add_tally(lp_tally *sum, const lp_tally *more)
{
    for (size_t shade = 0; shade < LP_SHADE_COUNT; shade++)
        sum->by_shade[shade] += more->by_shade[shade];
}

/* A finished base tile goes into every level above it. */
static void add_upwards(lp_density *density, const tile *base)
{
    for (int level = base->level + 1; level <= LP_FARTHEST_LEVEL; level++) {
        tile *above = tile_at(density, level, base->index >> (level - base->level));
        for (int row = 0; row < (int)density->trace->rows.count; row++)
            for (int64_t i = 0; base->rows[row] && i < TILE_COLUMNS; i++)
                add_tally(
                    tally_in(above, row, (base->index * TILE_COLUMNS + i) >> (level - base->level)),
                    &base->rows[row][i]);
    }
}

static void count_slice(lp_density *density, tile *in)
{
    lp_view_trace *trace = density->trace;
    int64_t last = LP_MIN(cycles_of(in->level, in->index).max, trace->cycles.max);
    lp_event_visitor counter = {count_event, density};
    density->counting = in;
    density->slice =
        (lp_range){in->counted_to, LP_MIN(last, in->counted_to + trace->slice_cycles - 1)};
    if (density->search)
        lp_search_visit(density->search, density->slice, counter);
    else
        lp_trace_visit(trace, density->slice, NULL, counter);
    in->counted_to = density->slice.max + 1;
    in->complete = in->counted_to > last;
    if (in->complete && in->level == density->base_level) add_upwards(density, in);
}

/* The first tile, of those that are counted from the file, that these cycles still need. */
static bool find_missing(const lp_density *density, int level, lp_range cycles, int64_t *index)
{
    int64_t last = LP_MIN(cycles.max, density->trace->cycles.max) >> (level + TILE_BITS);
    *index = LP_MAX(cycles.min, density->trace->cycles.min) >> (level + TILE_BITS);
    for (; *index <= last; ++*index) {
        const tile *found = find_tile(density, level, *index);
        if (!found || !found->complete) return true;
    }
    return false;
}

bool lp_density_advance(lp_density *density, int level, lp_range cycles)
{
    int64_t index;
    level = LP_MIN(level, density->base_level);
    if (!find_missing(density, level, cycles, &index)) return false;
    count_slice(density, tile_at(density, level, index));
    return true;
}

const lp_tally *lp_density_at(lp_density *density, int level, int64_t column, int row)
{
    int64_t size = INT64_C(1) << level, missing;
    lp_range cycles = {column * size, column * size + size - 1};
    if (find_missing(density, LP_MIN(level, density->base_level), cycles, &missing)) return NULL;
    const tile *in = find_tile(density, level, column >> TILE_BITS);
    return in && in->rows[row] ? &in->rows[row][column & (TILE_COLUMNS - 1)] : &nothing;
}

float lp_tally_total(const lp_tally *tally)
{
    float total = 0;
    for (size_t shade = 0; shade < LP_SHADE_COUNT; shade++) total += tally->by_shade[shade];
    return total;
}

lp_bar lp_diffuse(lp_residue *residue, const lp_tally *tally, float full, int steps)
{
    float total = lp_tally_total(tally);
    if (total <= 0) {
        for (size_t shade = 0; shade < LP_SHADE_COUNT; shade++) residue->shades[shade] *= FALLOFF;
        return (lp_bar){.height = -1};
    }
    residue->height += total / full * (float)steps;
    lp_bar bar = {LP_MIN((int)lroundf(LP_MAX(residue->height, 0)), steps), LP_SHADE_COUNT};
    residue->height -= (float)bar.height;
    /* Only a shade that the column has can be chosen. */
    for (lp_shade shade = 0; shade < LP_SHADE_COUNT; shade++) {
        residue->shades[shade] += tally->by_shade[shade];
        if (tally->by_shade[shade] > 0 &&
            (bar.shade == LP_SHADE_COUNT || residue->shades[shade] > residue->shades[bar.shade]))
            bar.shade = shade;
    }
    residue->shades[bar.shade] -= total;
    return bar;
}
