#include "sim/guest/capture.h"
#include "sim/guest/state.h"
#include "sim/sample/collector.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BATCH_FLOWS = 1 << 15 };

typedef struct {
    const lp_capture_job *job;
    lp_guest *guest;
    lp_ledger *ledger;
    lp_collector *collector;
    lp_speculator speculator;
    /* By strand, since each thread has a core of its own; NULL until needed, and after its end. */
    LP_ARRAY(lp_branch_unit *) predictors;
    lp_branch_unit *first_predictor; /* It keeps a plug-in loaded, wherever the program moves. */
    lp_strand *strand;               /* Of the current thread; NULL at first. */
    bool may_fuse;                   /* Its last flow, with the next. */
    size_t known_modules, known_ranges;
    bool is_own_failure; /* And not the program's. */
} capture;

void lp_parcel_capture_job(lp_parcel *parcel, lp_capture_job *job)
{
    LP_PARCEL_VALUE(parcel, *job);
    job->folder = lp_parcel_string(parcel, job->folder);
}

static uint32_t strand_number(const capture *self)
{
    return lp_roi_takes_all(&self->guest->roi) ? self->guest->kernel.task.current : 0;
}

static lp_status settle(capture *self, uint32_t number, lp_error *err)
{
    const lp_linux *kernel = &self->guest->kernel;
    lp_strand *strand = lp_collector_strand(self->collector, number);
    if (number < kernel->threads.count)
        memcpy(strand->name, kernel->threads.items[number].name, sizeof strand->name);
    return lp_collector_settle(self->collector, strand, err);
}

static lp_status change_strand(capture *self, lp_error *err)
{
    const lp_linux *kernel = &self->guest->kernel;
    const uint32_t number = strand_number(self), former = self->strand ? self->strand->thread : 0;
    lp_status status = LP_OK;
    if (self->strand && kernel->threads.items[former].exited) {
        status = settle(self, former, err);
        lp_branch_unit_free(self->predictors.items[former]);
        self->predictors.items[former] = NULL;
    }
    while (self->predictors.count <= number) LP_PUSH(self->predictors, NULL);
    self->strand = lp_collector_strand(self->collector, number);
    self->strand->batch.columns = lp_guest_columns(self->guest->options);
    self->speculator.batch = &self->strand->batch;
    lp_branch_unit **predictor = &self->predictors.items[number];
    if (status == LP_OK && self->job->speculation.predicts && !*predictor)
        status = lp_branch_unit_from_config(&self->job->speculation.predictor, predictor, err);
    self->speculator.predictor = *predictor;
    return status;
}

static lp_status notice_mappings(capture *self, lp_error *err)
{
    const lp_linux *kernel = &self->guest->kernel;
    while (self->known_modules < kernel->modules.count) {
        const lp_area *area = &kernel->modules.items[self->known_modules++];
        lp_collector_add_module(
            self->collector,
            (lp_segment_module){area->start, area->end - area->start, area->offset}, area->path);
    }
    lp_status status = LP_OK;
    while (status == LP_OK && self->known_ranges < kernel->pages.huge.count)
        status = lp_collector_write(self->collector, LP_SEGMENT_HUGE_PAGES,
                                    &kernel->pages.huge.items[self->known_ranges++],
                                    sizeof(lp_address_range), err);
    return status;
}

/* An exact run may leave its flows to a replay only while it has a log, which it then needs. */
static lp_status plan_leg(capture *self, lp_error *err)
{
    lp_log *log = &self->guest->kernel.log;
    if (log->write_error) self->ledger->may_give_up = false;
    lp_status status = lp_collector_next_leg(self->collector, self->strand, err);
    if (self->ledger->has_given_up) log->most_bytes = 0;
    return status;
}

static lp_status next_leg(capture *self, lp_error *err)
{
    lp_strand *strand = self->strand;
    const lp_linux *kernel = &self->guest->kernel;
    const bool had_flows = strand->leg >= LP_LEG_LEAD_IN;
    memcpy(strand->name, lp_current_thread(kernel)->name, sizeof strand->name);
    lp_status status = plan_leg(self, err);
    if (status != LP_OK || had_flows || strand->leg < LP_LEG_LEAD_IN) return status;
    lp_touch_list *list = lp_touches_list(lp_guest_touches(self->guest, kernel->task.current));
    for (size_t i = 0; self->speculator.scout && i < list->count; i++)
        if (!(list->items[i] & LP_TOUCH_CODE))
            lp_scout_touch(self->speculator.scout, list->items[i]);
    return lp_collector_add_touches(self->collector, strand, list, err);
}

static void count_work(void *context, uint32_t id, uint64_t count)
{
    const capture *self = context;
    lp_strand_count_work(self->strand, id,
                         self->guest->callers ? self->guest->stack : LP_UNKNOWN_CALLERS, count);
}

static void count_run(capture *self, const lp_run *run)
{
    lp_strand *strand = self->strand;
    const lp_instruction *flow = NULL;
    for (uint32_t i = 0; i < run->count; i++) {
        flow = lp_code_at(self->guest->code, run->instructions[i]);
        bool continues = flow->flags & LP_INSTRUCTION_CONTINUATION;
        bool is_kernel = continues && lp_is_kernel_class(flow->uops->op_class);
        if (is_kernel) count_work(self, run->instructions[i], 1);
        strand->flows += !is_kernel;
        strand->instructions += !continues;
    }
    self->may_fuse = flow && flow->flags & LP_INSTRUCTION_FUSES_WITH_NEXT;
}

static lp_status step(capture *self, lp_error *err)
{
    lp_batch *batch = &self->strand->batch;
    lp_run run;
    lp_status status = lp_guest_take(self->guest, &run, err);
    if (status != LP_OK || !run.count) return status;
    if (run.warmup != batch->warmup || batch->count >= BATCH_FLOWS)
        self->is_own_failure = (status = lp_collector_flush(self->collector, self->strand, err));
    batch->warmup = run.warmup;
    if (!run.warmup) count_run(self, &run);
    run.warmup |= self->strand->leg == LP_LEG_LEAD_IN;
    lp_speculator_add(&self->speculator, &run);
    return status;
}

static void train(lp_branch_unit *predictor, lp_trail trail, uint64_t next_pc)
{
    uint64_t last = 0;
    lp_trail_branch branch;
    for (size_t i = 0; i <= trail.count; i++) {
        if (i < trail.count && !lp_trail_is_block(trail.words[i])) continue;
        if (!lp_trail_follow(&last, i < trail.count ? trail.words[i] : next_pc, &branch)) continue;
        lp_branch_site site = {branch.pc, 0, branch.kind, branch.length};
        lp_branch_unit_resolve(predictor, &site, branch.taken ? LP_FLOW_TAKEN : 0, branch.next_pc);
    }
}

static lp_status pass(capture *self, lp_error *err)
{
    lp_guest *guest = self->guest;
    lp_strand *strand = self->strand;
    uint64_t flows, before = guest->roi.measured;
    lp_status status =
        lp_guest_pass(guest, strand->end - strand->flows, count_work, self, &flows, err);
    strand->flows += flows;
    strand->instructions += guest->roi.measured - before;
    self->may_fuse = false;
    lp_engine *engine = guest->kernel.engine;
    if (strand->leg == LP_LEG_TRAIN && self->speculator.predictor)
        train(self->speculator.predictor, guest->warmth.trail, engine->get(engine, LP_ABI_PC));
    return status;
}

/* A window does not end in the middle of a pair that fuses, or of the guest's own flows. */
static bool leg_is_over(const capture *self)
{
    const lp_strand *strand = self->strand;
    if (strand->flows < strand->end) return false;
    return strand->leg < LP_LEG_LEAD_IN || (!self->may_fuse && lp_queue_is_empty(self->guest));
}

/* Until the region ends, or nothing more is wanted of a child. */
static lp_status follow_plan(capture *self, lp_error *err)
{
    lp_guest *guest = self->guest;
    lp_status status;
    while ((status = lp_guest_seek(guest, err)) == LP_OK && !guest->ended) {
        if (!self->strand || self->strand->thread != strand_number(self))
            status = change_strand(self, err);
        if (status == LP_OK) status = notice_mappings(self, err);
        if (status == LP_OK && leg_is_over(self)) status = next_leg(self, err);
        self->is_own_failure = status != LP_OK;
        guest->is_passing = self->strand->leg < LP_LEG_LEAD_IN;
        if (status == LP_OK)
            status = (self->strand->leg >= LP_LEG_LEAD_IN ? step : pass)(self, err);
        if (status != LP_OK || (self->ledger->is_closed && guest->kernel.is_child)) break;
        if (self->ledger->is_closed) lp_guest_interrupt(guest);
    }
    return status;
}

static lp_status settle_all(capture *self, lp_error *err)
{
    lp_status status = LP_OK;
    for (uint32_t i = 0; status == LP_OK && i < self->predictors.count; i++)
        status = settle(self, i, err);
    return status;
}

static lp_status finish(capture *self, lp_error *err)
{
    lp_source_facts *facts = &self->guest->facts;
    facts->holds |= lp_speculation_holds(&self->job->speculation);
    lp_names_add_all(&facts->warnings, &self->guest->kernel.warnings);
    lp_text bytes = {0};
    lp_pack_facts(facts, &bytes);
    const char *perf_map = self->guest->kernel.perf_map;
    if (*perf_map && !self->guest->kernel.is_child) self->ledger->has_perf_map = true;
    lp_status status = settle_all(self, err);
    if (status == LP_OK && *perf_map)
        status = lp_collector_write(self->collector, LP_SEGMENT_PERF_MAP, perf_map,
                                    strlen(perf_map) + 1, err);
    if (status == LP_OK)
        status =
            lp_collector_write(self->collector, LP_SEGMENT_FACTS, bytes.bytes, bytes.length, err);
    lp_text_free(&bytes);
    return status;
}

static void free_predictors(capture *self)
{
    while (self->predictors.count)
        lp_branch_unit_free(self->predictors.items[--self->predictors.count]);
}

/* A child does its work whatever becomes of the figures. */
static void give_up_child(capture *self)
{
    self->ledger->lost_errno = errno ? errno : EIO;
    self->guest->kernel.follower = NULL;
}

static void on_fork(void *context)
{
    capture *self = context;
    lp_guest *guest = self->guest;
    lp_error unsaid;
    if (!lp_roi_takes_all(&guest->roi) || self->ledger->is_closed || guest->kernel.runs_on) {
        guest->kernel.follower = NULL;
        return;
    }
    free_predictors(self);
    self->strand = NULL;
    lp_warmth_free(&guest->warmth);
    guest->warmth.warmed_spans = 1;
    lp_names_free(&guest->facts.warnings);
    lp_names_free(&guest->kernel.warnings);
    if (lp_collector_fork(self->collector, &unsaid) != LP_OK) give_up_child(self);
}

static lp_status follow_child(void *context, lp_error *err)
{
    capture *self = context;
    self->guest->kernel.work = self->guest->faults = (lp_kernel_work){0};
    lp_status status = follow_plan(self, err);
    lp_error unsaid;
    if (self->is_own_failure || finish(self, &unsaid) != LP_OK) give_up_child(self);
    self->guest->kernel.follower = NULL;
    return self->is_own_failure ? LP_OK : status;
}

static void on_native_exec(void *context, const char *path)
{
    capture *self = context;
    lp_error unsaid;
    if (settle_all(self, &unsaid) != LP_OK ||
        lp_collector_write(self->collector, LP_SEGMENT_EXEC, path, strlen(path) + 1, &unsaid) !=
            LP_OK)
        self->ledger->lost_errno = errno;
}

lp_status lp_capture_guest(const lp_execution *execution, lp_parcel *details, lp_channel *parent,
                           lp_error *err)
{
    (void)parent;
    lp_capture_job job;
    lp_parcel_capture_job(details, &job);
    const lp_speculation *speculation = &job.speculation;
    capture self = {.job = &job,
                    .speculator = {.ras_repair = speculation->ras_repair, .keeps_details = true}};
    const lp_follower follower = {on_fork, follow_child, on_native_exec, &self};
    if (speculation->scout.least_depth) self.speculator.scout = lp_scout_new(&speculation->scout);
    lp_status status = lp_ledger_open(job.folder, NULL, &self.ledger, err);
    if (status == LP_OK && speculation->predicts)
        status = lp_branch_unit_from_config(&speculation->predictor, &self.first_predictor, err);
    if (status == LP_OK)
        status = lp_guest_open(execution->program, execution->region, &execution->guest,
                               &self.guest, err);
    if (status == LP_OK) {
        self.speculator.guest = self.guest;
        self.speculator.code = self.guest->code;
        self.guest->kernel.follower = &follower;
        self.guest->warm_lines = job.warm_lines;
        status = lp_collector_open(job.folder, 0, self.ledger, self.guest->code, true,
                                   &self.collector, err);
    }
    if (status == LP_OK) status = follow_plan(&self, err);
    if (status == LP_OK) status = finish(&self, err);
    if (self.ledger) self.ledger->is_closed = true;
    lp_guest_close(self.guest);
    lp_collector_free(self.collector);
    free_predictors(&self);
    free(self.predictors.items);
    lp_branch_unit_free(self.first_predictor);
    lp_scout_free(self.speculator.scout);
    lp_ledger_close(self.ledger);
    return status;
}
