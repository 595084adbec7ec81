/* tracer/host/view.h: other ways to see a profile: a part of it, its components, or flattened. */
#ifndef LP_TRACER_HOST_VIEW_H
#define LP_TRACER_HOST_VIEW_H
#include "tracer/host/components.h"
#include "tracer/host/profile.h"

typedef LP_ARRAY(const char *) lp_patterns;

/* Applied in this order. Zeroed, it changes nothing. */
typedef struct {
    lp_patterns only;    /* Keeps the stacks that pass through one of these. */
    lp_patterns exclude; /* Drops the stacks that do. */
    const char *root;    /* Starts each stack at its outermost such frame, or drops it. */
    lp_patterns hide;    /* Gives these frames' own samples to their callers. */
    /* Replaces functions by components; the rest count for their callers. */
    lp_components components;
    uint64_t depth; /* Gives deeper frames' samples to the frame at this depth. */
} lp_view;

/* A new profile, which the caller owns. */
lp_profile *lp_profile_view(const lp_profile *profile, const lp_view *view);

typedef struct {
    const char *name;     /* The profile's. */
    uint64_t self, total; /* A recursive function counts once in each sample's total. */
} lp_flat_row;

typedef LP_ARRAY(lp_flat_row) lp_flat_profile;

/* A row for each function, with the most own samples first. The caller frees the items. */
lp_flat_profile lp_profile_flatten(const lp_profile *profile);

typedef struct {
    const char *name;
    lp_flat_row before, after;
    double change; /* Of its own share of all samples. */
} lp_flat_change;

typedef LP_ARRAY(lp_flat_change) lp_profile_changes;

/* A row for each function of either, with the largest change first. The caller frees the items. */
lp_profile_changes lp_profile_compare(const lp_profile *before, const lp_profile *after);
#endif
