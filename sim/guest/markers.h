/* sim/guest/markers.h: where a mapped ELF file has the markers of longpole/region.h. */
#ifndef LP_SIM_GUEST_MARKERS_H
#define LP_SIM_GUEST_MARKERS_H
#include "sim/guest/memory.h"

typedef struct {
    uint64_t pc;
    bool begins;
} lp_marker;
typedef LP_ARRAY(lp_marker) lp_marker_list;

/* Appends those that lie in an executable mapping of a file. */
void lp_find_markers(const lp_area *module, lp_marker_list *markers);
#endif
