/* What one micro-op waited for, and how much of that a wrong path caused. */
#include "engine/tma/walk.h"

/* How far before a divide a wrong path's divide may be, and still hold it up. */
enum { DIVIDE_REACH_FLOWS = 1 << 12 };

typedef struct {
    int64_t cycles;
    lp_commit_part part;
    lp_tma_move move;
} delay;

int64_t lp_done_cycle(lp_tma_walk *walk, int64_t id)
{
    int64_t complete = LP_FLOW_AT(walk->flows, id, COMPLETE);
    if (lp_present(complete)) return complete;
    int64_t dispatch = lp_dispatch_cycle(walk, id);
    if (!lp_present(dispatch)) return LP_ABSENT;
    int64_t issue = LP_FLOW_AT(walk->flows, id, ISSUE);
    return LP_MAX(dispatch, issue) + 1;
}

static bool is_divide(int64_t op_class)
{
    return op_class == LP_OP_INT_DIV || op_class == LP_OP_FP_DIV;
}

static uint64_t port_bit(lp_tma_walk *walk, int64_t id)
{
    uint64_t port = (uint64_t)LP_FLOW(walk->flows, id, port);
    return port < 64 ? UINT64_C(1) << port : 0;
}

void lp_note_wrong_path_issue(lp_tma_walk *walk, int64_t id)
{
    int64_t cycle = LP_FLOW_AT(walk->flows, id, ISSUE);
    if (!lp_present(cycle) || LP_FLOW(walk->flows, id, marks) & LP_MARK_CLEARED) return;
    if (is_divide(LP_FLOW(walk->flows, id, op_class))) walk->last_wrong_path_divide = id;
    size_t at = (uint64_t)cycle % LP_PORT_HISTORY;
    if (walk->wrong_path_issues[at].cycle != cycle) walk->wrong_path_issues[at].ports = 0;
    walk->wrong_path_issues[at].cycle = cycle;
    walk->wrong_path_issues[at].ports |= port_bit(walk, id);
    walk->last_wrong_path_issue = LP_MAX(walk->last_wrong_path_issue, cycle);
}

/* A request is marked as its parent is, but for what cleared that. */
static bool is_mispredicted_work(lp_tma_walk *walk, int64_t id)
{
    if (!lp_present(id) || !(LP_FLOW(walk->flows, id, marks) & LP_MARK_WRONG_PATH)) return false;
    int64_t owner = lp_is_micro_op(walk, id) ? id : LP_FLOW(walk->flows, id, parent);
    return !lp_present(owner) || !(LP_FLOW(walk->flows, owner, marks) & LP_MARK_CLEARED);
}

static int64_t ready_cycle(lp_tma_walk *walk, int64_t id)
{
    int64_t ready = lp_dispatch_cycle(walk, id) + walk->issue_depth;
    for (size_t i = 0; i < LP_ROW_PRODUCERS; i++) {
        int64_t producer = lp_cell_at(walk->flows, (uint64_t)id - 1, LP_FLOW_FIELD(producers) + i);
        if (!lp_present(producer)) break;
        int64_t complete = LP_FLOW_AT(walk->flows, producer, COMPLETE);
        ready = LP_MAX(ready, complete);
    }
    return ready;
}

/* The cycles of its wait in which a wrong path issued on the port that it then got. */
static int64_t stolen_cycles(lp_tma_walk *walk, int64_t id, int64_t ready, int64_t issue)
{
    int64_t stolen = 0, end = LP_MIN(issue, walk->last_wrong_path_issue + 1);
    for (int64_t cycle = LP_MAX(ready, end - LP_PORT_HISTORY); cycle < end; cycle++) {
        size_t at = (uint64_t)cycle % LP_PORT_HISTORY;
        stolen += walk->wrong_path_issues[at].cycle == cycle &&
                  walk->wrong_path_issues[at].ports & port_bit(walk, id);
    }
    return stolen;
}

static bool waited_for_wrong_path(lp_tma_walk *walk, int64_t id)
{
    if (!walk->last_wrong_path_divide || walk->last_wrong_path_divide < id - DIVIDE_REACH_FLOWS)
        return false;
    lp_columns *edges = lp_timed_columns(walk->timed, LP_STORED_EDGES);
    lp_range target = {id, id};
    for (uint64_t row = 0; (row = lp_columns_find(edges, row, LP_FIELD(lp_timed_edge, target),
                                                  target)) < edges->row_count;
         row++)
        if (lp_cell_at(edges, row, LP_FIELD(lp_timed_edge, kind)) == LP_LINK_WAIT)
            return is_mispredicted_work(walk,
                                        lp_cell_at(edges, row, LP_FIELD(lp_timed_edge, source)));
    return false;
}

static size_t list_issue_delays(lp_tma_walk *walk, int64_t id, int64_t op_class, delay *delays)
{
    int64_t issue = LP_FLOW_AT(walk->flows, id, ISSUE);
    if (!lp_present(issue) || !lp_present(lp_dispatch_cycle(walk, id)) || !walk->knows_producers)
        return 0;
    int64_t ready = ready_cycle(walk, id);
    if (issue <= ready) return 0;
    if (is_divide(op_class)) {
        delays[0] = (delay){issue - ready, LP_PART_DIVIDER,
                            waited_for_wrong_path(walk, id) ? LP_MOVE_DIVIDER : LP_STAYS};
        return 1;
    }
    int64_t stolen = stolen_cycles(walk, id, ready, issue);
    delays[0] = (delay){issue - ready - stolen, LP_PART_PORTS, LP_STAYS};
    delays[1] = (delay){stolen, LP_PART_PORTS, LP_MOVE_PORT};
    return 2;
}

static size_t list_load_delays(lp_tma_walk *walk, int64_t id, bool missed, delay *delays)
{
    int64_t issue = LP_FLOW_AT(walk->flows, id, ISSUE);
    int64_t translated = LP_FLOW_AT(walk->flows, id, TRANSLATED);
    size_t count = 0;
    if (!lp_present(issue)) return 0;
    if (translated > issue) delays[count++] = (delay){translated - issue, LP_PART_DTLB, LP_STAYS};
    lp_timed_request request;
    if (missed && lp_timed_request_of(walk->timed, LP_FLOW(walk->flows, id, request), &request) &&
        lp_present(request.wait_start) && lp_present(request.wait_end))
        delays[count++] =
            (delay){request.wait_end - LP_MAX(request.wait_start, issue), LP_PART_MSHRS,
                    is_mispredicted_work(walk, request.blocker) ? LP_MOVE_MSHR : LP_STAYS};
    return count;
}

static lp_commit_part service_of(int64_t op_class, int64_t served)
{
    switch (served) {
    case LP_SERVED_L1:
    case LP_SERVED_STORE: return LP_PART_L1;
    case LP_SERVED_L2: return LP_PART_L2;
    case LP_SERVED_LLC: return LP_PART_LLC;
    case LP_SERVED_DRAM: return LP_PART_DRAM;
    default: break;
    }
    if (op_class == LP_OP_LOAD) return LP_PART_LOAD;
    if (op_class >= 0 && lp_is_kernel_class((lp_op_class)op_class)) return LP_PART_KERNEL;
    return is_divide(op_class) ? LP_PART_DIVIDER : LP_PART_EXECUTION;
}

void lp_waits_of(lp_tma_walk *walk, int64_t id, lp_waits *out)
{
    int64_t op_class = LP_FLOW(walk->flows, id, op_class);
    lp_commit_part service = service_of(
        op_class, op_class == LP_OP_STORE ? LP_ABSENT : LP_FLOW(walk->flows, id, served));
    delay delays[LP_MAX_WAITS] = {{0, service, LP_STAYS}};
    size_t count = 1;
    if (service >= LP_PART_L1)
        count += list_load_delays(walk, id, service != LP_PART_L1, delays + count);
    count += list_issue_delays(walk, id, op_class, delays + count);

    int64_t end = lp_done_cycle(walk, id) + 1; /* Its entries are held for one cycle more. */
    out->count = count;
    while (count--) {
        out->spans[count] = (struct lp_wait){end, delays[count].part, delays[count].move};
        end -= LP_MAX(delays[count].cycles, 0);
    }
}
