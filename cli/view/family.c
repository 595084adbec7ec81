#include "cli/view/family.h"

/* A parent begins before its child, which also rules out a cycle in a damaged file. */
int64_t lp_parent_of(lp_columns *flows, int64_t flow)
{
    int64_t parent = LP_FLOW(flows, flow, parent);
    return parent > 0 && parent < flow ? parent : 0;
}

int lp_depth_of(lp_columns *flows, int64_t flow, int most)
{
    int depth = 0;
    while (depth < most && (flow = lp_parent_of(flows, flow))) depth++;
    return depth;
}

static int64_t child_after(lp_columns *flows, int64_t parent, int64_t after)
{
    uint64_t row = (uint64_t)after;
    if (parent)
        row = lp_columns_find(flows, row, LP_FLOW_FIELD(parent), (lp_range){parent, parent});
    else
        while (row < flows->row_count && lp_parent_of(flows, (int64_t)row + 1)) row++;
    return row < flows->row_count ? (int64_t)row + 1 : 0;
}

static int64_t child_before(lp_columns *flows, int64_t parent, int64_t before)
{
    int64_t last = 0;
    if (!parent)
        for (last = before - 1; last && lp_parent_of(flows, last);) last--;
    else
        for (int64_t next = parent; (next = child_after(flows, parent, next)) && next < before;)
            last = next;
    return last;
}

int64_t lp_listed_after(lp_columns *flows, int64_t flow, int64_t root)
{
    int64_t next = child_after(flows, flow, flow);
    for (; !next && flow != root; flow = lp_parent_of(flows, flow))
        next = child_after(flows, lp_parent_of(flows, flow), flow);
    return next;
}

int64_t lp_listed_before(lp_columns *flows, int64_t flow)
{
    int64_t parent = lp_parent_of(flows, flow), before = child_before(flows, parent, flow);
    if (!before) return parent;
    for (int64_t last; (last = child_before(flows, before, INT64_MAX));) before = last;
    return before;
}
