/* graph/stretches.h: one lane's critical path, stretch by stretch of a sample. How the stretches
 * differ tells how far the sum over all of them may be off, for each kind and each place. */
#ifndef LP_GRAPH_STRETCHES_H
#define LP_GRAPH_STRETCHES_H
#include "graph/places.h"
#include "mfir/schema/edge_kind.h"
#include "mfir/schema/source.h"

/* Critical-path cycles of a static instruction. Another execution may give it another id. */
typedef struct {
    uint64_t id, pc, cycles;
} lp_charge;

/* Its cycles are weighted. */
typedef struct {
    double by_kind[LP_EDGE_KIND_COUNT];
    size_t charge_end; /* Its charges begin where those of the one before end. */
} lp_path_stretch;

/* Empty when zeroed. */
typedef struct {
    LP_ARRAY(lp_path_stretch) all;
    LP_ARRAY(lp_charge) charges;
} lp_stretches;

lp_stretches lp_stretches_copy(const lp_stretches *stretches);
void lp_stretches_free(lp_stretches *stretches);

/* What the stretches so far have held. Empty when zeroed; the owner frees the items. */
typedef struct {
    double by_kind[LP_EDGE_KIND_COUNT];
    LP_ARRAY(uint64_t) by_id; /* Only the capacity is kept. */
} lp_stretch_totals;

/* Adds a stretch, of all that the lane has been charged beyond `before`, and brings that up to
 * date. */
void lp_end_stretch(lp_stretches *stretches, lp_stretch_totals *before,
                    const double by_kind[LP_EDGE_KIND_COUNT], const lp_place_table *places,
                    unsigned column, const lp_code *code);
#endif
