#include "sim/guest/course.h"
#include "base/number.h"
#include <fnmatch.h>

void lp_course_open(lp_course *course, const lp_region *region, const lp_guest_options *options)
{
    uint64_t all_the_rest = UINT64_MAX - region->warmup;
    *course =
        (lp_course){.region = region,
                    .gate = {.region = region},
                    .spans = options->span_count ? options->spans : &course->whole,
                    .span_count = LP_MAX(options->span_count, 1),
                    .whole = {region->warmup, region->warmup,
                              region->count ? LP_MIN(region->count, all_the_rest) : all_the_rest},
                    .state = {.thread = LP_ANY_THREAD, .started = !region->start_at}};
}

void lp_course_close(lp_course *course)
{
    lp_gate_free(&course->gate);
}

static bool is_named(const lp_linux *kernel, uint32_t thread, const char *name)
{
    uint64_t number;
    if (lp_parse_count(name, &number)) return number == thread;
    return fnmatch(name, kernel->threads.items[thread].name, 0) == 0;
}

/* Until one is chosen, every thread may be the first to reach the region. */
static bool may_be_measured(lp_course *course, const lp_linux *kernel)
{
    lp_course_state *state = &course->state;
    uint32_t current = kernel->task.current;
    if (state->thread != LP_ANY_THREAD)
        return state->thread == current || lp_gate_follows_thread(&course->gate, kernel);
    const char *name = course->region->thread;
    if (!name && (!state->started || lp_gate_can_close(&course->gate))) return true;
    if (name ? is_named(kernel, current, name) : current == 0) state->thread = current;
    return state->thread == current;
}

static bool is_inside(lp_course *course, const lp_linux *kernel)
{
    lp_course_state *state = &course->state;
    lp_engine *engine = kernel->engine;
    if (!state->started) {
        if (!lp_gate_is_start(&course->gate, engine->get(engine, LP_ROLE_PC))) return false;
        state->started = true;
        state->thread = kernel->task.current;
    }
    if (lp_gate_can_close(&course->gate) && !lp_gate_admits(&course->gate, kernel)) return false;
    state->thread = kernel->task.current;
    return true;
}

static uint64_t end_of(const lp_span *span)
{
    return span->start + span->count;
}

bool lp_course_find_span(lp_course *course)
{
    for (; course->state.position >= end_of(&course->spans[course->span]); course->span++)
        if (course->span + 1 == course->span_count) return false;
    return true;
}

uint64_t lp_course_span_begin(const lp_course *course)
{
    const lp_span *span = &course->spans[course->span];
    uint64_t begin = span->start - LP_MIN(span->warmup, span->start);
    return course->span ? LP_MAX(begin, end_of(span - 1)) : begin;
}

lp_leg lp_course_leg(lp_course *course, const lp_linux *kernel)
{
    static const lp_leg outside = {LP_LEG_OUTSIDE, UINT64_MAX};
    const lp_course_state *state = &course->state;
    if (!may_be_measured(course, kernel)) return outside;
    if (state->skipped < course->region->skip)
        return (lp_leg){LP_LEG_SKIP, course->region->skip - state->skipped};
    if (!is_inside(course, kernel)) return outside;

    const lp_span *span = &course->spans[course->span];
    uint64_t begin = lp_course_span_begin(course);
    if (state->position < begin) return (lp_leg){LP_LEG_GAP, begin - state->position};
    if (state->position < span->start)
        return (lp_leg){LP_LEG_WARMUP, span->start - state->position};
    return (lp_leg){LP_LEG_MEASURE, end_of(span) - state->position};
}

static lp_status explain_function(const char *option, const char *name, bool found, lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT, "--%s %s: %s", option, name,
                   found ? "the program ended without calling that function"
                         : "neither the program nor its libraries have a function of that name; "
                           "check the spelling, and that the program is not stripped");
}

lp_status lp_course_explain_nothing(const lp_course *course, const lp_linux *kernel, lp_error *err)
{
    const lp_region *region = course->region;
    const lp_course_state *state = &course->state;
    if (region->thread && state->thread == LP_ANY_THREAD)
        return lp_fail(err, LP_BAD_INPUT,
                       "--thread %s: no such thread ran; give a thread's name, or a number from 0 "
                       "(the main thread) to %zu",
                       region->thread, kernel->threads.count - 1);
    if (state->skipped < region->skip || (region->skip && !region->start_at && !state->position &&
                                          !lp_gate_can_close(&course->gate)))
        return lp_fail(err, LP_BAD_INPUT,
                       "--skip %s leaves nothing to measure: the program ended after %s "
                       "instructions%s",
                       lp_grouped_text(region->skip).text, lp_grouped_text(state->skipped).text,
                       kernel->threads.count > 1 ? " of that thread; see --thread" : "");
    if (!state->started)
        return explain_function("start-at", region->start_at, course->gate.has_start, err);
    if (!state->position && region->only)
        return explain_function("only", region->only, course->gate.has_function, err);
    if (!state->position && lp_gate_can_close(&course->gate))
        return lp_fail(err, LP_BAD_INPUT,
                       "the program ended without reaching a LONGPOLE_BEGIN() marker; use "
                       "--markers off to measure all of it");
    return lp_fail(err, LP_BAD_INPUT,
                   "nothing is left to measure: the program ended after %s of the %s instructions "
                   "of the warm-up",
                   lp_grouped_text(state->position).text,
                   lp_grouped_text(course->spans[0].start).text);
}
