#include "engine/correlate/perf_rows.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define BLANKS " \t"

/* perf's own names, and then Intel's and Arm's for the same counters. */
static const struct {
    const char *name;
    lp_perf_event event;
} events[] = {{"instructions", LP_PERF_INSTRUCTIONS},
              {"cycles", LP_PERF_CYCLES},
              {"cpu-cycles", LP_PERF_CYCLES},
              {"branch-misses", LP_PERF_BRANCH_MISSES},
              {"L1-icache-load-misses", LP_PERF_L1I_MISSES},
              {"L1-dcache-load-misses", LP_PERF_L1D_MISSES},
              {"LLC-load-misses", LP_PERF_LLC_LOAD_MISSES},
              {"LLC-store-misses", LP_PERF_LLC_STORE_MISSES},

              {"inst_retired.any", LP_PERF_INSTRUCTIONS},
              {"cpu_clk_unhalted.thread", LP_PERF_CYCLES},
              {"br_misp_retired.all_branches", LP_PERF_BRANCH_MISSES},
              {"l2_rqsts.all_demand_miss", LP_PERF_L2_MISSES},
              {"inst_retired", LP_PERF_INSTRUCTIONS},
              {"cpu_cycles", LP_PERF_CYCLES},
              {"br_mis_pred_retired", LP_PERF_BRANCH_MISSES}};

/* "cycles", "cycles:u", "cpu_core/cycles/u", "cpu_core/cycles:u/" or "cycles:u [cpu_core]". */
static bool parse_event(const char *text, lp_perf_row *row)
{
    const char *slash = strchr(text, '/'), *name = slash ? slash + 1 : text,
               *bracket = strstr(text, " [");
    const size_t length = strcspn(name, ":/ ");
    size_t i = 0;
    while (i < LP_COUNT_OF(events) &&
           (strlen(events[i].name) != length || strncasecmp(name, events[i].name, length) != 0))
        i++;
    if (i == LP_COUNT_OF(events) || (slash && !strchr(name, '/'))) return false;
    const char *modifiers = name + length;
    const size_t count = strcspn(modifiers, " ");
    if (strspn(modifiers, ":/ukhpPGHISDWebRX") != count ||
        (modifiers[count] && modifiers + count != bracket))
        return false;
#define HAS(letter) (memchr(modifiers, (letter), count) != NULL)
    if ((HAS('G') && !HAS('H')) || (HAS('h') && !HAS('u') && !HAS('k'))) return false;
    row->scope = HAS('u') == HAS('k') ? LP_PERF_ALL : HAS('u') ? LP_PERF_USER : LP_PERF_KERNEL;
#undef HAS
    row->event = events[i].event;
    const char *pmu = slash ? text : bracket ? bracket + 2 : "";
    snprintf(row->pmu, sizeof row->pmu, "%.*s", (int)strcspn(pmu, "/]"), pmu);
    if (strcmp(row->pmu, "cpu") == 0) row->pmu[0] = '\0';
    return true;
}

/* Digits with a decimal point or comma, as the locale has it. NaN for anything else. */
static double decimal(const char *text, size_t length)
{
    char *copy = lp_format("%.*s", (int)length, text), *comma = strchr(copy, ',');
    if (comma) *comma = '.';
    double value;
    if (!lp_parse_real(copy, &value)) value = NAN;
    free(copy);
    return value;
}

static void set_count(lp_perf_row *row, const char *text)
{
    text += strspn(text, BLANKS);
    row->count = decimal(text, strlen(text));
    if (lp_starts_with(text, "<not ")) row->count = row->running = 0;
}

static void add_to_place(lp_perf_row *row, const char *text, size_t length)
{
    const size_t used = strlen(row->place);
    snprintf(row->place + used, sizeof row->place - used, "%.*s", (int)length, text);
}

static bool parse_json(const char *line, lp_perf_row *row)
{
    static const char *const places[] = {"core",   "cache", "cluster", "die",
                                         "socket", "node",  "thread",  "cpu"};
    json_t *object = json_loads(line, 0, NULL);
    const char *event = json_string_value(json_object_get(object, "event"));
    const char *count = json_string_value(json_object_get(object, "counter-value"));
    const bool found = event && count && parse_event(event, row);
    if (found) {
        json_t *percent = json_object_get(object, "pcnt-running");
        if (json_is_number(percent)) row->running = json_number_value(percent) / 100;
        row->time = json_number_value(json_object_get(object, "interval"));
        set_count(row, count);
    }
    for (size_t i = 0; found && i < LP_COUNT_OF(places); i++) {
        const char *place = json_string_value(json_object_get(object, places[i]));
        if (place)
            snprintf(row->place, sizeof row->place, "%s%s",
                     strcmp(places[i], "cpu") == 0 ? "CPU" : "", place);
    }
    json_decref(object);
    return found;
}

/* After the event come its cgroup and its variance, if asked for, the time counted, and the share
 * counted. A decimal comma splits those last in two when the separator is a comma too. */
static double separated_share(char **fields, size_t count)
{
    size_t first = 0;
    for (size_t i = 0; i < LP_MIN(count, 3); i++)
        if (lp_ends_with(fields[i], "%") || (i == 0 && !strspn(fields[i], DIGITS))) first = i + 1;
    if (first + 1 >= count) return 1;
    const char *whole = fields[first + 1];
    double percent = decimal(whole, strlen(whole));
    if (!strpbrk(whole, ".,") && first + 2 < count && strlen(fields[first + 2]) == 2 &&
        strspn(fields[first + 2], DIGITS) == 2)
        percent += decimal(fields[first + 2], 2) / 100;
    return percent / 100;
}

/* "[TIME,][PLACE,[CPUS,]]VALUE,UNIT,EVENT,..." */
static bool parse_separated(char *line, const char *separator, lp_perf_row *row)
{
    enum { MOST_FIELDS = 16, VALUE_TO_EVENT = 2 };

    char *fields[MOST_FIELDS];
    size_t count = 0;
    while (count < MOST_FIELDS && line) {
        char *field = strsep(&line, separator);
        field += strspn(field, " \"");
        for (char *end = field + strlen(field); end > field && strchr(" \"", end[-1]);)
            *--end = '\0';
        fields[count++] = field;
    }
    size_t at = VALUE_TO_EVENT;
    while (at < count && (*fields[at - 1] || !parse_event(fields[at], row))) at++;
    if (at >= count) return false;
    for (size_t i = 0; i < at - VALUE_TO_EVENT; i++) {
        const double time = decimal(fields[i], strlen(fields[i]));
        if (i == 0 && !isnan(time))
            row->time = time;
        else if (isnan(time) && strcmp(fields[i], "summary") != 0)
            add_to_place(row, fields[i], strlen(fields[i]));
    }
    row->running = separated_share(fields + at + 1, count - at - 1);
    set_count(row, fields[at - VALUE_TO_EVENT]);
    /* The share matters only where it weighs one kind of core against another. */
    if (isnan(row->running) && *row->pmu) row->count = NAN;
    if (isnan(row->running)) row->running = 1;
    return true;
}

/* The start of the count that ends at `end`. It is whole, so whatever is between its digits groups
 * them: a comma, a point, an apostrophe, or a space of any width. */
static char *start_of_count(char *line, char *end)
{
    char *at = end;
    for (;;) {
        char *group_end = at;
        while (at > line && !strchr(BLANKS, at[-1])) at--;
        const bool is_group = group_end - at == 3 && strspn(at, DIGITS) == 3;
        if (!is_group || at - line < 2 || !strchr(DIGITS, at[-2])) return at;
        /* Nothing longer than a group, such as a time or CPU12, comes before a blank in a count. */
        char *before = at - 1;
        while (before > line && !strchr(BLANKS, before[-1])) before--;
        if (at - 1 - before > 3 || strspn(before, DIGITS) != (size_t)(at - 1 - before)) return at;
        at--;
    }
}

static double plain_count(const char *start, const char *end)
{
    double count = strspn(start, DIGITS) ? 0 : NAN;
    for (const char *at = start; at < end; at++) {
        if (strchr(DIGITS, *at))
            count = 10 * count + (*at - '0');
        else if (!strchr(",.' ", *at) && (unsigned char)*at < 0x80)
            return NAN;
    }
    return count;
}

/* "(49.98%)" ends the line. "( +- 0.70% )" is the spread of several runs. */
static double plain_share(const char *rest)
{
    const char *open = strrchr(rest, '(');
    if (!open) open = strrchr(rest, '[');
    const double percent = open && strchr(open, '%') && !strchr(open, '+')
                               ? decimal(open + 1, strcspn(open + 1, "%"))
                               : NAN;
    return isnan(percent) ? 1 : percent / 100;
}

/* "[TIME] [PLACE [CPUS]] COUNT EVENT [# COMMENT] [(SHARE)]" */
static bool parse_plain(char *line, lp_perf_row *row)
{
    enum { NANOSECOND_DIGITS = 9 };
    char *event = line;
    for (bool found = false; !found;) {
        event += strcspn(event, BLANKS);
        event += strspn(event, BLANKS);
        if (!*event || *event == '#') return false;
        size_t length = strcspn(event, BLANKS);
        if (lp_starts_with(event + length, " [")) length += 1 + strcspn(event + length + 1, BLANKS);
        char *name = lp_format("%.*s", (int)length, event);
        found = parse_event(name, row);
        free(name);
    }
    row->is_plain = true;
    row->running = plain_share(event);
    char *end = event;
    while (end > line && strchr(BLANKS, end[-1])) end--;
    *end = '\0';
    char *count = strstr(line, "<not ");
    if (count)
        row->running = 0;
    else
        row->count = plain_count(count = start_of_count(line, end), end);
    const size_t whole = strspn(line, DIGITS);
    if (line < count && whole && line[whole] == '.' &&
        strspn(line + whole + 1, DIGITS) == NANOSECOND_DIGITS) {
        row->time = decimal(line, whole + 1 + NANOSECOND_DIGITS);
        line += whole + 1 + NANOSECOND_DIGITS;
    }
    for (; line < count; line++)
        if (!strchr(BLANKS, *line)) add_to_place(row, line, 1);
    return true;
}

bool lp_perf_row_parse(char *line, lp_perf_row *out)
{
    *out = (lp_perf_row){.running = 1};
    line += strspn(line, BLANKS);
    if (*line == '#') return false;
    if (*line == '{') return parse_json(line, out);
    /* Where numbers have a decimal comma, the separator is usually one of the others. */
    static const char *const separators[] = {";", "\t", "|", ","};
    bool found = false;
    for (size_t i = 0; i < LP_COUNT_OF(separators) && !found; i++) {
        char *copy = lp_strdup(line);
        found = parse_separated(copy, separators[i], out);
        free(copy);
    }
    return found || parse_plain(line, out);
}
