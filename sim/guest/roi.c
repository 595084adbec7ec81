#include "sim/guest/roi.h"
#include "base/number.h"
#include <fnmatch.h>

void lp_roi_open(lp_roi *roi, const lp_region *region, const lp_guest_options *options)
{
    uint64_t all_the_rest = UINT64_MAX - region->warmup;
    *roi = (lp_roi){.region = region,
                    .every_thread = options->every_thread,
                    .gate = {.region = region},
                    .spans = options->span_count ? options->spans : &roi->whole,
                    .span_count = LP_MAX(options->span_count, 1),
                    .whole = {region->warmup, region->warmup,
                              region->count ? LP_MIN(region->count, all_the_rest) : all_the_rest},
                    .state = {.thread = LP_ANY_THREAD, .started = !region->start_at}};
}

void lp_roi_close(lp_roi *roi)
{
    lp_gate_free(&roi->gate);
}

static bool is_named(const lp_linux *kernel, uint32_t thread, const char *name)
{
    uint64_t number;
    if (lp_parse_count(name, &number)) return number == thread;
    return fnmatch(name, kernel->threads.items[thread].name, 0) == 0;
}

/* Until one is chosen, every thread may be the first to reach the region. */
static bool may_be_measured(lp_roi *roi, const lp_linux *kernel)
{
    lp_roi_state *state = &roi->state;
    uint32_t current = kernel->task.current;
    if (lp_roi_takes_all(roi)) return true;
    if (state->thread != LP_ANY_THREAD)
        return state->thread == current || lp_gate_follows_thread(&roi->gate, kernel);
    const char *name = roi->region->thread;
    if (!name && (!state->started || lp_gate_can_close(&roi->gate))) return true;
    if (name ? is_named(kernel, current, name) : current == 0) state->thread = current;
    return state->thread == current;
}

static bool is_inside(lp_roi *roi, const lp_linux *kernel)
{
    lp_roi_state *state = &roi->state;
    lp_engine *engine = kernel->engine;
    if (!state->started) {
        if (!lp_gate_is_start(&roi->gate, engine->get(engine, LP_ABI_PC))) return false;
        state->started = true;
        state->thread = kernel->task.current;
    }
    if (lp_gate_can_close(&roi->gate) && !lp_gate_admits(&roi->gate, kernel)) return false;
    state->thread = kernel->task.current;
    return true;
}

static uint64_t end_of(const lp_span *span)
{
    return span->start + span->count;
}

bool lp_roi_find_span(lp_roi *roi)
{
    for (; roi->state.position >= end_of(&roi->spans[roi->span]); roi->span++)
        if (roi->span + 1 == roi->span_count) return false;
    return true;
}

uint64_t lp_roi_span_begin(const lp_roi *roi)
{
    const lp_span *span = &roi->spans[roi->span];
    uint64_t begin = span->start - LP_MIN(span->warmup, span->start);
    return roi->span ? LP_MAX(begin, end_of(span - 1)) : begin;
}

lp_roi_mode lp_roi_mode_now(lp_roi *roi, const lp_linux *kernel)
{
    static const lp_roi_mode outside = {LP_ROI_OUTSIDE, UINT64_MAX};
    const lp_roi_state *state = &roi->state;
    if (!may_be_measured(roi, kernel)) return outside;
    if (state->skipped < roi->region->skip)
        return (lp_roi_mode){LP_ROI_SKIP, roi->region->skip - state->skipped};
    if (!is_inside(roi, kernel)) return outside;

    const lp_span *span = &roi->spans[roi->span];
    uint64_t begin = lp_roi_span_begin(roi);
    if (state->position < begin) return (lp_roi_mode){LP_ROI_GAP, begin - state->position};
    if (state->position < span->start)
        return (lp_roi_mode){LP_ROI_WARMUP, span->start - state->position};
    return (lp_roi_mode){LP_ROI_MEASURE, end_of(span) - state->position};
}

static lp_status explain_function(const char *option, const char *name, bool found, lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT, "--%s %s: %s", option, name,
                   found ? "the program ended without calling that function"
                         : "neither the program nor its libraries have a function of that name; "
                           "check the spelling, and that the program is not stripped");
}

lp_status lp_roi_explain_nothing(const lp_roi *roi, const lp_linux *kernel, lp_error *err)
{
    const lp_region *region = roi->region;
    const lp_roi_state *state = &roi->state;
    if (region->thread && state->thread == LP_ANY_THREAD)
        return lp_fail(err, LP_BAD_INPUT,
                       "--thread %s: no such thread ran; give a thread's name, or a number from 0 "
                       "(the main thread) to %zu",
                       region->thread, kernel->threads.count - 1);
    if (state->skipped < region->skip ||
        (region->skip && !region->start_at && !state->position && !lp_gate_can_close(&roi->gate)))
        return lp_fail(err, LP_BAD_INPUT,
                       "--skip %s leaves nothing to measure: the program ended after %s "
                       "instructions%s",
                       lp_grouped_text(region->skip).text, lp_grouped_text(state->skipped).text,
                       kernel->threads.count > 1 ? " of that thread; see --thread" : "");
    if (!state->started)
        return explain_function("start-at", region->start_at, roi->gate.has_start, err);
    if (!state->position && region->only)
        return explain_function("only", region->only, roi->gate.has_function, err);
    if (!state->position && lp_gate_can_close(&roi->gate))
        return lp_fail(err, LP_BAD_INPUT,
                       "the program ended without reaching a LONGPOLE_BEGIN() marker; use "
                       "--markers off to measure all of it");
    return lp_fail(err, LP_BAD_INPUT,
                   "nothing is left to measure: the program ended after %s of the %s instructions "
                   "of the warm-up",
                   lp_grouped_text(state->position).text,
                   lp_grouped_text(roi->spans[0].start).text);
}
