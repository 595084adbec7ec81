/* `perf stat -x SEPARATOR`: "VALUE,UNIT,EVENT,..." lines. -I, -A and --per-core put fields before
 * the value and give several lines for an event, which add up. */
#include "base/number.h"
#include "base/text.h"
#include "engine/correlate/readers.h"
#include <math.h>
#include <strings.h>

enum { MAX_FIELDS = 8, VALUE_TO_EVENT = 2 };

static const struct {
    const char *name;
    lp_metric metric;
} events[] = {{"instructions", LP_METRIC_INSTRUCTIONS},
              {"cycles", LP_METRIC_CYCLES},
              {"cpu-cycles", LP_METRIC_CYCLES},
              {"branch-misses", LP_METRIC_BRANCH_MPKI},
              {"L1-icache-load-misses", LP_METRIC_L1I_MPKI},
              {"L1-dcache-load-misses", LP_METRIC_L1D_MPKI},
              {"l2_rqsts.all_demand_miss", LP_METRIC_L2_MPKI},
              {"LLC-load-misses", LP_METRIC_LLC_MPKI},
              {"LLC-store-misses", LP_METRIC_LLC_MPKI}};

/* From "cycles", "cycles:u" or "cpu_core/cycles/u"; LP_METRIC_COUNT for any other event. */
static lp_metric metric_of(const char *event)
{
    const char *slash = strchr(event, '/'), *name = slash ? slash + 1 : event;
    size_t length = strcspn(name, ":/");
    for (size_t i = 0; i < LP_COUNT_OF(events); i++)
        if (strlen(events[i].name) == length && strncasecmp(name, events[i].name, length) == 0)
            return events[i].metric;
    return LP_METRIC_COUNT;
}

/* Returns the line's metric, if it has one, with the text of its value. */
static lp_metric parse_line(char *line, const char **value)
{
    /* Where numbers have a decimal comma, the separator is one of the others. */
    const char *separator = strchr(line, ';') ? ";" : strchr(line, '\t') ? "\t" : ",";
    char *fields[MAX_FIELDS];
    for (size_t i = 0; i < MAX_FIELDS && line && *line != '#'; i++) {
        fields[i] = strsep(&line, separator);
        if (i < VALUE_TO_EVENT || *fields[i - 1] || metric_of(fields[i]) == LP_METRIC_COUNT)
            continue;
        *value = fields[i - VALUE_TO_EVENT];
        return metric_of(fields[i]);
    }
    return LP_METRIC_COUNT;
}

static bool recognize(const char *start)
{
    char *copy = lp_strdup(start), *text = copy;
    const char *value;
    bool found = false;
    for (char *line; !found && (line = lp_cut_line(&text));)
        found = parse_line(line, &value) != LP_METRIC_COUNT;
    free(copy);
    return found;
}

static lp_status read_counts(char *text, lp_reading *reading, lp_error *err)
{
    lp_measurement measured = lp_nothing_measured();
    const char *path = reading->label.path, *value;
    char *line;
    for (size_t number = 1; (line = lp_cut_line(&text)); number++) {
        lp_metric metric = parse_line(line, &value);
        double count;
        if (metric == LP_METRIC_COUNT || lp_starts_with(value, "<not ")) continue;
        if (!lp_parse_real(value, &count))
            return lp_fail(err, LP_BAD_INPUT, "%s:%zu: '%.40s' is not a count", path, number,
                           value);
        lp_add_to_count(&measured.values[metric], count);
    }
    if (!(measured.values[LP_METRIC_INSTRUCTIONS] > 0))
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: perf counted no instructions; use `perf stat -x, -e "
                       "instructions:u,cycles:u` on a host that has hardware counters",
                       path);
    lp_misses_to_mpki(&measured);
    lp_reading_add(reading, NULL, NULL, measured);
    return LP_OK;
}

const lp_report_reader lp_perf_reader = {"perf", recognize, read_counts};
