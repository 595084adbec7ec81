/* The counts of `perf stat`. An event can have many rows, and only some of them add up:
 *
 *   intervals, and CPUs or threads   are parts of the whole, and add
 *   the summary after intervals      is their sum again, and is left out
 *   an event in several groups       is counted again, and gives a mean, as several runs do
 *   :u, :k and neither               are three measures, of which one is chosen for all events
 *   the two kinds of a hybrid CPU    are each scaled up to a task's whole time, so 2% of the time
 * at 6G and 98% at 20G make 19.72G */
#include "base/text.h"
#include "engine/correlate/perf_rows.h"
#include "engine/correlate/readers.h"
#include <math.h>

#define HEADING "Performance counter stats for "

typedef LP_ARRAY(lp_perf_row) row_list;

typedef struct {
    row_list rows;    /* Of the run being read. */
    double last_time; /* Of its intervals; 0 if it has none. */
    bool counts_cpus; /* It was run with -a or -C, and not on a task. */
    bool has_heading;
    const char *command; /* Of the first run. */
    unsigned runs;
    bool repeats_differ;
    /* Over all runs. */
    double sums[LP_PERF_SCOPE_COUNT][LP_PERF_EVENT_COUNT],
        counts[LP_PERF_SCOPE_COUNT][LP_PERF_EVENT_COUNT];
} report;

static bool recognize(const char *start)
{
    /* A number before the word "cycles" could be anyone's. */
    const bool may_be_plain = strstr(start, HEADING) || strstr(start, " per cycle");
    char *copy = lp_strdup(start), *text = copy;
    bool found = strstr(start, HEADING);
    lp_perf_row row;
    for (char *line; !found && (line = lp_cut_line(&text));)
        found = lp_perf_row_parse(line, &row) && (!row.is_plain || may_be_plain || row.time);
    free(copy);
    return found;
}

/* How many of these two rows share: event, scope, time, place and PMU. */
enum { SAME_EVENT = 2, SAME_PART = 4, SAME_COUNTER = 5 };

static int shared_fields(const lp_perf_row *a, const lp_perf_row *b, int *order)
{
    const int orders[] = {(int)a->event - (int)b->event, (int)a->scope - (int)b->scope,
                          (a->time > b->time) - (a->time < b->time), strcmp(a->place, b->place),
                          strcmp(a->pmu, b->pmu)};
    int shared = 0;
    while (shared < SAME_COUNTER && !(*order = orders[shared])) shared++;
    return shared;
}

static int by_counter(const void *a, const void *b)
{
    int order;
    shared_fields(a, b, &order);
    return order;
}

static const lp_perf_row *end_of_group(const lp_perf_row *first, const lp_perf_row *end, int fields)
{
    const lp_perf_row *row = first;
    for (int order; row < end && shared_fields(first, row, &order) >= fields;) row++;
    return row;
}

/* One counter's rows as one. A row that was counted for longer is the better estimate. */
static lp_perf_row mean_of(report *self, const lp_perf_row *first, const lp_perf_row *end)
{
    const double usual_spread = 0.1;
    lp_perf_row mean = {0};
    for (const lp_perf_row *row = first; row < end; row++) {
        mean.count += row->count * row->running;
        mean.running += row->running;
        self->repeats_differ |= fabs(row->count - first->count) > usual_spread * first->count;
    }
    mean.count /= mean.running;
    mean.running /= (double)(end - first);
    return mean;
}

static bool names_cpus(const char *place)
{
    return lp_starts_with(place, "CPU") ||
           (*place && strchr("SN", *place) && place[1] >= '0' && place[1] <= '9');
}

/* The count in one interval and place, over the kinds of core. A task's counters on each kind are
 * enabled all the time, but run only while it is there. What the shares lack of 100% was lost to
 * multiplexing. A CPU's counters have no such gaps. */
static double count_of_part(report *self, const lp_perf_row *first, const lp_perf_row *end)
{
    double scaled = 0, counted = 0, running = 0;
    for (const lp_perf_row *row = first, *next; row < end; row = next) {
        const lp_perf_row mean = mean_of(self, row, next = end_of_group(row, end, SAME_COUNTER));
        /* On Arm, an event that names no PMU may have been counted on one kind of core alone. */
        if (!*row->pmu && (next == end || end_of_group(next, end, SAME_COUNTER) == end))
            return mean.count;
        if (!*row->pmu) continue;
        scaled += mean.count;
        counted += mean.count * mean.running;
        running += mean.running;
    }
    return self->counts_cpus || names_cpus(first->place) ? scaled : counted / fmin(running, 1);
}

/* As "cpu_atom", "armv8_cortex_a55" and "apple_icestorm_pmu" do, and "arm_dsu_0" does not. */
static bool names_a_core(const char *pmu)
{
    return lp_starts_with(pmu, "cpu") || lp_starts_with(pmu, "armv") ||
           lp_starts_with(pmu, "apple_");
}

/* Interconnects and shared caches have PMUs that count cycles too. */
static void keep_counts_of_cores(report *self)
{
    lp_names cores = {0};
    for (size_t i = 0; i < self->rows.count; i++)
        if (self->rows.items[i].event == LP_PERF_INSTRUCTIONS)
            lp_names_number(&cores, self->rows.items[i].pmu);
    size_t kept = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        const lp_perf_row *row = &self->rows.items[i];
        const bool is_core =
            !*row->pmu || names_a_core(row->pmu) || lp_names_find(&cores, row->pmu) >= 0;
        if (is_core && (row->time || !self->last_time)) self->rows.items[kept++] = *row;
    }
    self->rows.count = kept;
    lp_names_free(&cores);
}

static void end_run(report *self)
{
    keep_counts_of_cores(self);
    if (self->rows.count) {
        self->runs++;
        qsort(self->rows.items, self->rows.count, sizeof *self->rows.items, by_counter);
    }
    for (size_t i = 0; i < self->rows.count;) {
        const lp_perf_row *first = &self->rows.items[i],
                          *last =
                              end_of_group(first, self->rows.items + self->rows.count, SAME_EVENT);
        for (const lp_perf_row *row = first, *next; row < last; row = next)
            self->sums[first->scope][first->event] +=
                count_of_part(self, row, next = end_of_group(row, last, SAME_PART));
        self->counts[first->scope][first->event]++;
        i += (size_t)(last - first);
    }
    self->rows.count = 0;
    self->last_time = 0;
    self->counts_cpus = self->has_heading = false;
}

static void add_row(report *self, lp_perf_row row)
{
    const double least_share = 0.00005; /* Less is printed as 0.00%. */
    if (row.time && (row.time < self->last_time || self->has_heading)) end_run(self);
    self->last_time = fmax(self->last_time, row.time);
    if (row.count) row.running = fmax(row.running, least_share);
    if (row.running) LP_PUSH(self->rows, row);
}

static lp_status read_heading(report *self, char *command, lp_error *err)
{
    if (self->has_heading || !self->last_time) end_run(self); /* Else it heads the summary. */
    self->has_heading = true;
    char *close = strrchr(command, '\'');
    if (close) close[1] = '\0';
    self->counts_cpus =
        lp_starts_with(command, "'system wide'") || lp_starts_with(command, "'CPU(s) ");
    if (self->command && strcmp(self->command, command) != 0)
        return lp_fail(
            err, LP_BAD_INPUT,
            "this is a run of %.80s, and an earlier one is of %.80s; give each a file of its own",
            command, self->command);
    self->command = command;
    return LP_OK;
}

static lp_status read_rows(char *text, const char *path, report *self, lp_error *err)
{
    /* The program's own output may be in the file too. */
    const bool is_headed = strstr(text, HEADING);
    bool in_table = !is_headed;
    /* Without a heading, the clock tells: by default perf has one for CPUs and another for tasks.
     */
    const bool has_cpu_clock = strstr(text, "cpu-clock") && !strstr(text, "task-clock");
    char *line;
    for (size_t number = 1; (line = lp_cut_line(&text)); number++) {
        lp_status status = LP_OK;
        lp_perf_row row;
        if (strstr(line, HEADING)) {
            status = read_heading(self, strstr(line, HEADING) + strlen(HEADING), err);
            in_table = true;
        } else if (strstr(line, "seconds time elapsed")) {
            in_table = !is_headed;
        } else if (lp_starts_with(line, "# started on")) {
            end_run(self);
        } else if (lp_perf_row_parse(line, &row) && (!row.is_plain || row.time || in_table)) {
            if (isnan(row.count))
                status =
                    lp_fail(err, LP_BAD_INPUT, "this row's count or percentage is not a number");
            add_row(self, row);
            self->counts_cpus |= has_cpu_clock && !is_headed;
        }
        if (status != LP_OK) return lp_fail_at(err, status, "%s:%zu", path, number);
    }
    end_run(self);
    return LP_OK;
}

static double count_in(const report *self, lp_perf_scope scope, lp_perf_event event)
{
    if (self->counts[scope][event]) return self->sums[scope][event] / self->counts[scope][event];
    return scope == LP_PERF_ALL
               ? count_in(self, LP_PERF_USER, event) + count_in(self, LP_PERF_KERNEL, event)
               : NAN;
}

/* We see none of the kernel's instructions, so user mode comes first. */
static lp_perf_scope choose_scope(const report *self, lp_perf_event event)
{
    for (lp_perf_scope scope = LP_PERF_USER; scope < LP_PERF_KERNEL; scope++)
        if (count_in(self, scope, LP_PERF_INSTRUCTIONS) > 0 && !isnan(count_in(self, scope, event)))
            return scope;
    return LP_PERF_SCOPE_COUNT;
}

/* A rate is over the instructions of its own scope. */
static void add_rate(const report *self, lp_perf_scope scope, lp_perf_event event, double *mpki)
{
    if (isnan(count_in(self, scope, event))) scope = choose_scope(self, event);
    if (scope != LP_PERF_SCOPE_COUNT)
        lp_add_to_count(mpki, 1000 * count_in(self, scope, event) /
                                  count_in(self, scope, LP_PERF_INSTRUCTIONS));
}

static lp_status read_counts(char *text, lp_reading *reading, lp_error *err)
{
    report self = {0};
    const lp_status status = read_rows(text, reading->label.path, &self, err);
    free(self.rows.items);
    if (status != LP_OK) return status;
    lp_perf_scope scope = choose_scope(&self, LP_PERF_CYCLES);
    if (scope == LP_PERF_SCOPE_COUNT) scope = choose_scope(&self, LP_PERF_INSTRUCTIONS);
    if (scope == LP_PERF_SCOPE_COUNT)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: perf counted no instructions of the program; use `perf stat -e "
                       "instructions:u,cycles:u` on a host that has hardware counters",
                       reading->label.path);
    lp_measurement measured = lp_nothing_measured();
    measured.values[LP_METRIC_INSTRUCTIONS] = count_in(&self, scope, LP_PERF_INSTRUCTIONS);
    measured.values[LP_METRIC_CYCLES] = count_in(&self, scope, LP_PERF_CYCLES);
    for (lp_perf_event event = LP_PERF_CYCLES; event < LP_PERF_EVENT_COUNT; event++) {
        const lp_metric metric =
            event == LP_PERF_CYCLES
                ? LP_METRIC_CYCLES
                : LP_MIN(LP_METRIC_BRANCH_MPKI + (event - LP_PERF_BRANCH_MISSES),
                         LP_METRIC_LLC_MPKI);
        if (event != LP_PERF_CYCLES) add_rate(&self, scope, event, &measured.values[metric]);
        const bool is_counted = self.counts[LP_PERF_USER][event] ||
                                self.counts[LP_PERF_ALL][event] ||
                                self.counts[LP_PERF_KERNEL][event];
        if (is_counted && choose_scope(&self, event) == LP_PERF_SCOPE_COUNT)
            lp_reading_warn(
                reading,
                "%s is left out, since instructions were not counted with the same :u or :k",
                lp_metric_heading(metric));
    }
    if (self.runs > 1)
        lp_reading_warn(reading, "it holds %u runs, and their mean is used", self.runs);
    if (self.repeats_differ)
        lp_reading_warn(
            reading, "an event is given more than once, with counts far apart; their mean is used");
    lp_reading_add(reading, NULL, NULL, measured);
    return LP_OK;
}

const lp_report_reader lp_perf_reader = {"perf", recognize, read_counts};
