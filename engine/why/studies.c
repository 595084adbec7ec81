/* Each study takes its rows as one pass over the flows comes to them, so that a chunk of flows is
 * decoded once. */
#include "engine/why/studies.h"
#include "engine/continuation.h"
#include "mfir/timed/columns.h"
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { LEAST_WINDOW_BITS = 9, MAX_WINDOWS = 1024 };

#define AT(flow, moment) LP_FLOW_AT(self->flows, flow, moment)
#define FIELD(flow, field) LP_FLOW(self->flows, flow, field)

typedef struct {
    int64_t wrong_path_entry_cycles, instructions, dispatched, dispatch_delay;
} window_sums;

typedef struct {
    int64_t all, wrong_path;
} entry_cycles;

/* Mispredictions that follow each other closely. */
typedef struct {
    int64_t length, cycle;
    const char *function;
    bool across_functions;
} burst;

typedef struct {
    lp_studies *studies;
    lp_timed *timed;
    const lp_timed_facts *facts;
    lp_columns *flows;

    int window_bits;
    window_sums *windows;
    int64_t queue_bit; /* In `holds`; 0 when the recording declares no issue queue. */
    int64_t last_dispatch, wrong_path_left;

    uint64_t tenancy_row, request_row, squash_row;
    entry_cycles *held; /* By resource. */
    int64_t waits_apart;
    double iterations_apart;

    uint32_t *branch_numbers; /* By instruction: its record, from 1. */
    burst burst;
    int64_t cascade_length;
    uint32_t latest_branch, spoiler; /* Records. */
} surveyor;

static bool is_measured(const surveyor *self, int64_t cycle)
{
    return cycle >= self->facts->first_cycle && cycle <= self->facts->end_cycle;
}

static window_sums *window_at(const surveyor *self, int64_t cycle)
{
    return &self->windows[(cycle - self->facts->first_cycle) >> self->window_bits];
}

static void add_wrong_path_entry(surveyor *self, int64_t from, int64_t to)
{
    const int64_t mask = (INT64_C(1) << self->window_bits) - 1;
    self->studies->issue_queue.wrong_path_entry_cycles += to - from;
    self->wrong_path_left = LP_MAX(self->wrong_path_left, to);
    for (int64_t part; from < to; from += part) {
        part = LP_MIN(to - from, mask + 1 - ((from - self->facts->first_cycle) & mask));
        window_at(self, from)->wrong_path_entry_cycles += part;
    }
}

static void survey_dispatch(surveyor *self, int64_t flow, int64_t dispatch, bool wrong_path)
{
    lp_queue_study *queue = &self->studies->issue_queue;
    int64_t left = AT(flow, ISSUE);
    if (!lp_present(left) && wrong_path &&
        (!self->queue_bit || FIELD(flow, holds) & self->queue_bit))
        left = AT(flow, SQUASH);
    if (left > dispatch && is_measured(self, left)) {
        queue->entry_cycles += left - dispatch;
        if (wrong_path) add_wrong_path_entry(self, dispatch, left);
    }
    if (!wrong_path && self->wrong_path_left > self->last_dispatch &&
        dispatch > self->last_dispatch && FIELD(flow, stall) == LP_STALL_IQ)
        queue->stolen_cycles += LP_MIN(dispatch, self->wrong_path_left) - self->last_dispatch - 1;
    self->last_dispatch = dispatch;
    if (wrong_path || !lp_present(AT(flow, FETCH))) return;
    window_at(self, dispatch)->dispatched++;
    window_at(self, dispatch)->dispatch_delay += dispatch - AT(flow, FETCH);
}

static void survey_flow(surveyor *self, int64_t flow)
{
    int64_t dispatch = AT(flow, DISPATCH), commit = AT(flow, COMMIT);
    if (is_measured(self, dispatch))
        survey_dispatch(self, flow, dispatch, FIELD(flow, marks) & LP_MARK_WRONG_PATH);
    if (!is_measured(self, commit) || FIELD(flow, kind) != LP_KIND_INSTRUCTION) return;
    int64_t id = FIELD(flow, instruction);
    if (lp_present(id) && !self->studies->first_flows[id]) self->studies->first_flows[id] = flow;
    if (lp_is_continuation(self->facts->code, id)) return;
    self->studies->instructions++;
    window_at(self, commit)->instructions++;
}

static void finish_queue_study(surveyor *self)
{
    lp_queue_study *study = &self->studies->issue_queue;
    size_t count =
        (size_t)((self->facts->end_cycle - self->facts->first_cycle) >> self->window_bits);
    study->window_cycles = INT64_C(1) << self->window_bits;
    for (const window_sums *sums = self->windows; sums < self->windows + count; sums++)
        LP_PUSH(
            study->windows,
            (lp_queue_window){(double)sums->wrong_path_entry_cycles / (double)study->window_cycles,
                              (double)sums->instructions / (double)study->window_cycles,
                              (double)sums->dispatch_delay / (double)LP_MAX(sums->dispatched, 1)});
    study->ipc_correlation = study->delay_correlation = study->ipc_slope = study->ipc_intercept =
        NAN;
    if (count < 3) return;
    const size_t stride = sizeof(lp_queue_window) / sizeof(double);
    const lp_queue_window *first = study->windows.items;
    const double *entries = &first->wrong_path_entries;
    double unused[4];
    study->ipc_correlation = gsl_stats_correlation(entries, stride, &first->ipc, stride, count);
    study->delay_correlation =
        gsl_stats_correlation(entries, stride, &first->dispatch_delay, stride, count);
    gsl_fit_linear(entries, stride, &first->ipc, stride, count, &study->ipc_intercept,
                   &study->ipc_slope, unused, unused + 1, unused + 2, unused + 3);
}

static bool is_wrong_path(surveyor *self, int64_t flow)
{
    return FIELD(flow, marks) & LP_MARK_WRONG_PATH;
}

static void survey_tenancies(surveyor *self, int64_t last_flow)
{
    lp_columns *table = lp_timed_columns(self->timed, LP_STORED_TENANCIES);
#define CELL(field) lp_cell_at(table, self->tenancy_row, LP_FIELD(lp_timed_tenancy, field))
    for (; self->tenancy_row < table->row_count && CELL(flow) <= last_flow; self->tenancy_row++) {
        /* Requests that are under way at the last commit keep their entries beyond it. */
        int64_t from = LP_MAX(CELL(acquired), self->facts->first_cycle);
        int64_t to = LP_MIN(CELL(released), self->facts->end_cycle);
        if (!lp_present(CELL(resource)) || !lp_present(CELL(acquired)) || CELL(joined) ||
            to <= from)
            continue;
        entry_cycles *held = &self->held[CELL(resource)];
        held->all += to - from;
        if (lp_present(CELL(flow)) && is_wrong_path(self, CELL(flow)))
            held->wrong_path += to - from;
    }
#undef CELL
}

static uint64_t loop_of(surveyor *self, int64_t flow)
{
    int64_t id = FIELD(flow, instruction);
    if (!lp_present(id) || !lp_present(FIELD(flow, iteration))) return 0;
    const lp_place *place = lp_code_place(self->facts->code, (uint32_t)id);
    return place->loop_count ? place->loops[0] : 0;
}

static lp_holder classify_holder(surveyor *self, int64_t waiter, int64_t blocker)
{
    if (!lp_present(blocker)) return LP_HELD_BY_OTHER_CODE;
    if (is_wrong_path(self, blocker)) return LP_HELD_BY_WRONG_PATH;
    uint64_t loop = loop_of(self, waiter);
    if (!loop || loop != loop_of(self, blocker)) return LP_HELD_BY_OTHER_CODE;
    double apart = fabs((double)FIELD(waiter, iteration) - (double)FIELD(blocker, iteration));
    if (apart == 0) return LP_HELD_BY_SAME_ITERATION;
    self->waits_apart++;
    self->iterations_apart += apart;
    return LP_HELD_BY_OTHER_ITERATION;
}

static void survey_waits(surveyor *self, int64_t last_flow)
{
    lp_columns *table = lp_timed_columns(self->timed, LP_STORED_REQUESTS);
#define CELL(field) lp_cell_at(table, self->request_row, LP_FIELD(lp_timed_request, field))
    for (; self->request_row < table->row_count && CELL(flow) <= last_flow; self->request_row++)
        if (lp_present(CELL(wait_start)) && CELL(wait_end) > CELL(wait_start) &&
            lp_present(CELL(flow)) && !is_wrong_path(self, CELL(flow)))
            self->studies->mshrs.wait_cycles[classify_holder(self, CELL(flow), CELL(blocker))] +=
                CELL(wait_end) - CELL(wait_start);
#undef CELL
}

static void finish_mshr_study(surveyor *self)
{
    lp_mshr_study *study = &self->studies->mshrs;
    double fullest = 0;
    for (size_t i = 0; i < self->facts->resource_count; i++) {
        const lp_timed_resource *resource = &self->facts->resources[i];
        double fullness = (double)self->held[i].all / (double)LP_MAX(resource->capacity, 1);
        if (resource->role != LP_RESOURCE_MSHR || fullness <= fullest) continue;
        fullest = fullness;
        study->resource = resource->name;
        study->capacity = resource->capacity;
        study->entry_cycles = self->held[i].all;
        study->wrong_path_entry_cycles = self->held[i].wrong_path;
    }
    if (self->waits_apart)
        study->iterations_apart = self->iterations_apart / (double)self->waits_apart;
}

static void end_burst(surveyor *self)
{
    lp_squash_study *study = &self->studies->squashes;
    if (self->burst.length > 1) {
        study->bursts++;
        study->in_bursts += self->burst.length;
        if (self->burst.across_functions) study->in_bursts_across_functions += self->burst.length;
        study->longest_burst = LP_MAX(study->longest_burst, self->burst.length);
    }
    self->burst = (burst){0};
}

static void note_burst(surveyor *self, const lp_timed_squash *squash, lp_branch_record *branch)
{
    const char *function =
        lp_place_function(lp_code_place(self->facts->code, (uint32_t)squash->instruction));
    if (self->burst.length && AT(squash->flow, FETCH) < self->burst.cycle + LP_BURST_GAP_CYCLES) {
        branch->in_burst++;
        self->burst.across_functions |= function != self->burst.function;
    } else {
        end_burst(self);
    }
    self->burst.length++;
    self->burst.cycle = squash->cycle;
    self->burst.function = function;
}

/* The damage is put down to the latest wrong path that moved the stack, unless that was itself the
 * wrong path of a spoilt return. */
static void note_return_stack(surveyor *self, const lp_timed_squash *squash)
{
    lp_squash_study *study = &self->studies->squashes;
    bool moved = squash->ras_pushes > 0 || squash->ras_pops > 0;
    study->stack_moving_squashes += moved;
    if (squash->reason != LP_SQUASH_RETURN_STACK) {
        self->cascade_length = 0;
        if (moved) self->spoiler = self->latest_branch;
        return;
    }
    study->spoilt_returns++;
    study->cascades += ++self->cascade_length == 2;
    study->longest_cascade = LP_MAX(study->longest_cascade, self->cascade_length);
    if (self->spoiler) study->branches.items[self->spoiler - 1].returns_spoilt++;
}

static void survey_squash(surveyor *self, const lp_timed_squash *squash)
{
    lp_squash_study *study = &self->studies->squashes;
    if (!lp_present(squash->flow) || !lp_present(squash->instruction) ||
        !lp_present(squash->cycle) || squash->reason > LP_SQUASH_RETURN_STACK)
        return;
    /* Rows are in the order of their flows, so a nested squash follows the one that it is in. */
    if (squash->wrong_path != 1) {
        uint32_t *number = &self->branch_numbers[squash->instruction];
        if (!*number) {
            LP_PUSH(study->branches, (lp_branch_record){.instruction = squash->instruction});
            *number = (uint32_t)study->branches.count;
        }
        self->latest_branch = *number;
        study->mispredictions++;
        study->branches.items[*number - 1].mispredictions++;
        note_burst(self, squash, &study->branches.items[*number - 1]);
        note_return_stack(self, squash);
    }
    if (!self->latest_branch || squash->squashed <= 0) return;
    study->squashed += squash->squashed;
    study->branches.items[self->latest_branch - 1].squashed += squash->squashed;
}

static void survey_squashes(surveyor *self, int64_t last_flow)
{
    lp_columns *table = lp_timed_columns(self->timed, LP_STORED_SQUASHES);
    for (; self->squash_row < table->row_count; self->squash_row++) {
        lp_timed_squash squash;
        lp_columns_row(table, self->squash_row, &squash, sizeof squash);
        if (squash.flow > last_flow) return;
        survey_squash(self, &squash);
    }
}

static int by_squashed(const void *a, const void *b)
{
    const lp_branch_record *first = a, *second = b;
    if (first->squashed != second->squashed) return first->squashed > second->squashed ? -1 : 1;
    return first->instruction < second->instruction ? -1 : 1;
}

static int64_t issue_queue_bit(const lp_timed_facts *facts)
{
    int64_t bit = 1;
    for (size_t i = 0; i < facts->resource_count; i++) {
        if (facts->resources[i].until == LP_UNTIL_ISSUE) return bit;
        if (facts->resources[i].until != LP_UNTIL_RELEASED) bit <<= 1;
    }
    return 0;
}

lp_status lp_studies_make(lp_timed *timed, lp_studies *studies, lp_error *err)
{
    const lp_timed_facts *facts = lp_timed_facts_of(timed);
    *studies = (lp_studies){.first_flows = LP_NEW_ARRAY(int64_t, facts->code->count)};
    surveyor self = {.studies = studies,
                     .timed = timed,
                     .facts = facts,
                     .flows = lp_timed_columns(timed, LP_STORED_FLOWS),
                     .window_bits = LEAST_WINDOW_BITS,
                     .windows = LP_NEW_ARRAY(window_sums, MAX_WINDOWS),
                     .queue_bit = issue_queue_bit(facts),
                     .held = LP_NEW_ARRAY(entry_cycles, facts->resource_count),
                     .branch_numbers = LP_NEW_ARRAY(uint32_t, facts->code->count)};
    while ((facts->end_cycle - facts->first_cycle) >> self.window_bits >= MAX_WINDOWS)
        self.window_bits++;
    for (int64_t flow = 1; flow <= facts->flow_count && lp_timed_goes_on(timed, NULL, flow, flow);
         flow++) {
        survey_flow(&self, flow);
        if (flow % LP_TABLE_CHUNK_ROWS && flow < facts->flow_count) continue;
        survey_tenancies(&self, flow);
        survey_waits(&self, flow);
        survey_squashes(&self, flow);
    }
    finish_queue_study(&self);
    finish_mshr_study(&self);
    end_burst(&self);
    if (studies->squashes.branches.count)
        qsort(studies->squashes.branches.items, studies->squashes.branches.count,
              sizeof(lp_branch_record), by_squashed);
    free(self.windows);
    free(self.held);
    free(self.branch_numbers);
    return lp_timed_status(timed, err);
}

void lp_studies_release(lp_studies *studies)
{
    free(studies->first_flows);
    free(studies->issue_queue.windows.items);
    free(studies->squashes.branches.items);
    *studies = (lp_studies){0};
}
