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
}

/* The cycles after `counted` that may hold a booking. */
static uint32_t booked_ahead(const lp_calendar *calendar, unsigned lane)
{
    uint32_t last = calendar->end[lane] + 3;
    return last > calendar->counted[lane] ? last - calendar->counted[lane] : 0;
}

static uint32_t *after_counted(const lp_calendar *calendar, unsigned lane)
{
    return calendar->words + (uint32_t)(calendar->counted[lane] + 1 + calendar->shift[lane]);
}

static uint32_t issues_in_stride(const uint32_t *words, uint32_t cycles)
{
    uint32_t issues = 0;
    for (int i = 0; i < STRIDE; i++) issues += (words[i] >> LP_MAX_PORTS) & -(i < (int)cycles);
    return issues;
}

void lp_calendar_count(lp_calendar *calendar, unsigned lane, uint32_t now)
{
    if (now <= calendar->counted[lane]) return;
    uint32_t cycles = LP_MIN(now - calendar->counted[lane], booked_ahead(calendar, lane));
    uint32_t issues = 0;
    for (uint32_t at = 0; at < cycles; at += STRIDE)
        issues += issues_in_stride(after_counted(calendar, lane) + at, cycles - at);
    assert(issues <= calendar->waiting[lane]);
    calendar->waiting[lane] -= issues;
    calendar->counted[lane] = now;
}

void lp_calendar_drain(lp_calendar *calendar, unsigned lane, uint32_t room, uint32_t limit)
{
    uint32_t counted = calendar->counted[lane], waiting = calendar->waiting[lane];
    if (waiting <= room || counted >= limit) return;
    uint32_t cycles = LP_MIN(limit - counted, booked_ahead(calendar, lane)), at = 0;
    const uint32_t *words = cycles ? after_counted(calendar, lane) : NULL;
    while (at + STRIDE <= cycles && !issues_in_stride(words + at, STRIDE)) at += STRIDE;
    while (at < cycles && waiting > room) waiting -= words[at++] >> LP_MAX_PORTS;
    calendar->waiting[lane] = waiting;
    calendar->counted[lane] = waiting > room ? limit : counted + at;
}

static void enlarge(lp_calendar *calendar, unsigned lane, uint32_t word_count)
{
    uint32_t added = word_count - calendar->word_count[lane], last = calendar->lanes - 1;
    size_t total = (size_t)calendar->first_word[last] + calendar->word_count[last];
    size_t next = (size_t)calendar->first_word[lane] + calendar->word_count[lane];
    calendar->words = lp_resize(calendar->words, total + added, sizeof(uint32_t));
    memmove(calendar->words + next + added, calendar->words + next,
            (total - next) * sizeof(uint32_t));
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
    uint32_t *words = calendar->words + calendar->first_word[lane];
    if (live) memmove(words + 1, after_counted(calendar, lane), live * sizeof *words);
    memset(words + 1 + live, 0, (calendar->word_count[lane] - 1 - live) * sizeof *words);
    start_at(calendar, lane, counted);
    return true;
}

void lp_calendar_rebase(lp_calendar *calendar, unsigned lane, uint32_t now, uint32_t cycles)
{
    lp_calendar_reach(calendar, lane, now, now);
    calendar->counted[lane] -= cycles;
    start_at(calendar, lane, calendar->counted[lane]);
}
