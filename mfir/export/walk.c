#include "mfir/export/walk.h"
#include "mfir/region.h"
#include "mfir/timed/columns.h"
#include <inttypes.h>

enum { WINDOW_FLOWS = 4096 };

/* The static instruction, if this flow is a committed instruction; otherwise absent. */
static int64_t committed_instruction(const lp_walk *walk, int64_t id)
{
    lp_columns *flows = lp_timed_columns(walk->timed, LP_STORED_FLOWS);
    const int64_t instruction = LP_FLOW(flows, id, instruction);
    const bool counts = LP_FLOW(flows, id, kind) == LP_KIND_INSTRUCTION &&
                        lp_present(instruction) && lp_present(LP_FLOW_AT(flows, id, COMMIT)) &&
                        !(lp_code_at(walk->facts->code, (uint32_t)instruction)->flags &
                          LP_INSTRUCTION_CONTINUATION);
    return counts ? instruction : LP_ABSENT;
}

/* The flow of the next committed instruction after `count` of them from `id`, or past the last. */
static int64_t pass(const lp_walk *walk, int64_t id, uint64_t count, uint64_t *passed)
{
    for (;
         count && id <= walk->facts->flow_count && lp_timed_goes_on(walk->timed, "seeking", id, id);
         id++) {
        if (!lp_present(committed_instruction(walk, id))) continue;
        if (*passed == count) break;
        ++*passed;
    }
    return id;
}

static int64_t seek_function(const lp_walk *walk, int64_t id, const char *function)
{
    for (; function && id <= walk->facts->flow_count &&
           lp_timed_goes_on(walk->timed, "seeking", id, id);
         id++) {
        const int64_t instruction = committed_instruction(walk, id);
        if (!lp_present(instruction)) continue;
        const lp_place *place = lp_code_place(walk->facts->code, (uint32_t)instruction);
        if (lp_names_function(lp_place_function(place), function)) break;
    }
    return id;
}

lp_status lp_walk_open(lp_mfir_file *file, const lp_region *region, lp_walk *walk, lp_error *err)
{
    *walk = (lp_walk){0};
    lp_status status = lp_timed_open(file, &walk->timed, err);
    if (status != LP_OK) return status;
    walk->facts = lp_timed_facts_of(walk->timed);
    uint64_t skipped = 0, warmed = 0, counted = 0;
    const int64_t last = walk->facts->flow_count;
    const int64_t start =
        seek_function(walk, pass(walk, 1, region->skip, &skipped), region->start_at);
    walk->ids.min = pass(walk, start, region->warmup, &warmed);
    walk->ids.max = region->count ? pass(walk, walk->ids.min, region->count, &counted) - 1 : last;
    walk->watch = lp_mfir_watch(file);
    walk->progress = (lp_work_done){"exporting", "flows", 0,
                                    (uint64_t)LP_MAX(walk->ids.max - walk->ids.min + 1, 0)};
    if ((status = lp_timed_status(walk->timed, err)) != LP_OK || walk->ids.min <= last || !last)
        return status;
    if (region->start_at && start > last)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: --start-at %s: no function of that name runs after the skip",
                       lp_mfir_name(file), region->start_at);
    return lp_fail(err, LP_BAD_INPUT,
                   "%s: passing over %" PRIu64
                   " instructions leaves nothing to export: the input holds %" PRIu64,
                   lp_mfir_name(file), region->skip + region->warmup, skipped + warmed);
}

lp_status lp_walk_next(lp_walk *walk, unsigned parts, lp_error *err)
{
    const int64_t first = walk->ids.min;
    const int64_t count = LP_MIN(walk->ids.max - first + 1, WINDOW_FLOWS);
    walk->window.flows.count = 0;
    if (count <= 0) return LP_OK;
    walk->ids.min += count;
    walk->progress.done += (uint64_t)count;
    lp_status status = lp_watch_report(walk->watch, walk->progress, err);
    if (status != LP_OK) return status;
    return lp_timed_load(walk->timed, first, (size_t)count, parts, &walk->window, err);
}

void lp_walk_close(lp_walk *walk)
{
    lp_timed_window_free(&walk->window);
    lp_timed_close(walk->timed);
}

lp_flow_events lp_walk_events(const lp_walk *walk, int64_t flow, size_t *cursor)
{
    const lp_timed_event *events = walk->window.events.items;
    const size_t count = walk->window.events.count;
    while (*cursor < count && events[*cursor].flow < flow) ++*cursor;
    const size_t first = *cursor;
    while (*cursor < count && events[*cursor].flow == flow) ++*cursor;
    return (lp_flow_events){count ? events + first : NULL, *cursor - first};
}

lp_moment lp_walk_moment(const lp_walk *walk, int64_t event_name)
{
    lp_moment moment = 0;
    while (moment < LP_AT_COUNT && walk->facts->moment_names[moment] != event_name) moment++;
    return moment;
}

const lp_instruction *lp_walk_instruction(const lp_walk *walk, const lp_timed_flow *flow)
{
    return lp_present(flow->instruction)
               ? lp_code_at(walk->facts->code, (uint32_t)flow->instruction)
               : NULL;
}

const char *lp_walk_function(const lp_walk *walk, const lp_timed_flow *flow)
{
    if (!lp_present(flow->instruction)) return NULL;
    return lp_place_function(lp_code_place(walk->facts->code, (uint32_t)flow->instruction));
}
