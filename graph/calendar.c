#include "graph/calendar.h"
#include <assert.h>
#include <string.h>

enum {
    FIRST_WORDS = 1024 + 16, /* Not a power of two, so that lanes fall in different cache sets. */
    MAX_WORDS = 1 << 26,
    SPARE_WORDS = 16,
    STRIDE = 8 /* Words that the compiler can handle as one vector. */
};

static void start_at(lp_calendar *calendar, unsigned lane, uint32_t cycle)
{
    calendar->shift[lane] = calendar->first_word[lane] - cycle;
    calendar->end[lane] = cycle + calendar->word_count[lane] - SPARE_WORDS;
}

void lp_calendar_init(lp_calendar *calendar, unsigned lanes)
{
    *calendar = (lp_calendar){.words = LP_NEW_ARRAY(uint32_t, 1 + (size_t)lanes * FIRST_WORDS),
                              .counts = LP_NEW_ARRAY(uint32_t, 1 + (size_t)lanes * FIRST_WORDS),
                              .lanes = lanes};
    for (unsigned lane = 0; lane < lanes; lane++) {
        calendar->first_word[lane] = 1 + lane * FIRST_WORDS;
        calendar->word_count[lane] = FIRST_WORDS;
        start_at(calendar, lane, 0);
    }
}

void lp_calendar_free(lp_calendar *calendar)
{
    free(calendar->words);
    free(calendar->counts);
}

/* The cycles after `counted` that may hold a booking. */
static uint32_t booked_ahead(const lp_calendar *calendar, unsigned lane)
{
    uint32_t last = calendar->end[lane] + 3;
    return last > calendar->counted[lane] ? last - calendar->counted[lane] : 0;
}

static size_t after_counted(const lp_calendar *calendar, unsigned lane)
{
    return (uint32_t)(calendar->counted[lane] + 1 + calendar->shift[lane]);
}

static uint32_t issues_in_stride(const uint32_t *counts, uint32_t cycles, unsigned half)
{
    uint32_t issues = 0;
    for (int i = 0; i < STRIDE; i++)
        issues += LP_SCHEDULER_BYTES(counts[i], half) & -(i < (int)cycles);
    return issues;
}

void lp_calendar_count(lp_calendar *calendar, unsigned lane, uint32_t now)
{
    if (now <= calendar->counted[lane]) return;
    uint32_t cycles = LP_MIN(now - calendar->counted[lane], booked_ahead(calendar, lane));
    for (uint32_t at = 0; at < cycles; at += STRIDE)
        for (unsigned half = 0; half < 2; half++)
            calendar->waiting[half][lane] -= issues_in_stride(
                calendar->counts + after_counted(calendar, lane) + at, cycles - at, half);
    assert(!LP_OVERFULL(calendar->waiting[0][lane], LP_MAX_WINDOW * 0x10001U));
    calendar->counted[lane] = now;
}

void lp_calendar_drain(lp_calendar *calendar, unsigned lane, const uint32_t room[2], uint32_t limit)
{
    uint32_t counted = calendar->counted[lane], even = calendar->waiting[0][lane],
             odd = calendar->waiting[1][lane];
    if (counted >= limit) return;
    uint32_t cycles = LP_MIN(limit - counted, booked_ahead(calendar, lane)), at = 0;
    const uint32_t *counts = cycles ? calendar->counts + after_counted(calendar, lane) : NULL;
    bool is_full = LP_OVERFULL(even, room[0]) | LP_OVERFULL(odd, room[1]);
    while (is_full && at + STRIDE <= cycles && !issues_in_stride(counts + at, STRIDE, 0))
        at += STRIDE;
    for (; is_full && at < cycles; at++) {
        even -= LP_SCHEDULER_BYTES(counts[at], 0);
        odd -= LP_SCHEDULER_BYTES(counts[at], 1);
        is_full = LP_OVERFULL(even, room[0]) | LP_OVERFULL(odd, room[1]);
    }
    calendar->waiting[0][lane] = even;
    calendar->waiting[1][lane] = odd;
    calendar->counted[lane] = is_full ? limit : counted + at;
}

static void enlarge(lp_calendar *calendar, unsigned lane, uint32_t word_count)
{
    uint32_t added = word_count - calendar->word_count[lane], last = calendar->lanes - 1;
    size_t total = (size_t)calendar->first_word[last] + calendar->word_count[last];
    size_t kept = (size_t)calendar->first_word[lane] + calendar->word_count[lane];
    uint32_t **planes[] = {&calendar->words, &calendar->counts};
    for (size_t i = 0; i < LP_COUNT_OF(planes); i++) {
        uint32_t *larger = LP_NEW_ARRAY(uint32_t, total + added);
        memcpy(larger, *planes[i], kept * sizeof *larger);
        memcpy(larger + kept + added, *planes[i] + kept, (total - kept) * sizeof *larger);
        free(*planes[i]);
        *planes[i] = larger;
    }
    calendar->word_count[lane] = word_count;
    for (unsigned later = lane + 1; later <= last; later++) {
        calendar->first_word[later] += added;
        calendar->shift[later] += added;
    }
}

bool lp_calendar_reach(lp_calendar *calendar, unsigned lane, uint32_t now, uint32_t cycle)
{
    lp_calendar_count(calendar, lane, now);
    uint32_t counted = calendar->counted[lane], live = booked_ahead(calendar, lane);
    /* Half is left free, so that the cost of sliding is spread over as many cycles. */
    uint32_t needed = 2 * (LP_MAX(cycle, counted) - counted + SPARE_WORDS);
    if (needed > MAX_WORDS) return false;
    if (needed > calendar->word_count[lane]) enlarge(calendar, lane, needed + needed / 4);
    uint32_t *planes[] = {calendar->words, calendar->counts};
    for (size_t i = 0; i < LP_COUNT_OF(planes); i++) {
        uint32_t *own = planes[i] + calendar->first_word[lane];
        if (live) memmove(own + 1, planes[i] + after_counted(calendar, lane), live * sizeof *own);
        memset(own + 1 + live, 0, (calendar->word_count[lane] - 1 - live) * sizeof *own);
    }
    start_at(calendar, lane, counted);
    return true;
}

void lp_calendar_rebase(lp_calendar *calendar, unsigned lane, uint32_t now, uint32_t cycles)
{
    lp_calendar_reach(calendar, lane, now, now);
    calendar->counted[lane] -= cycles;
    start_at(calendar, lane, calendar->counted[lane]);
}
