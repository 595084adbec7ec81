#include "engine/sample/assembly.h"
#include "base/number.h"
#include "engine/sample/process_file.h"
#include "sim/sample/pseudo.h"
#include <signal.h>
#include <string.h>

enum { BATCH_FLOWS = 1 << 14 };

typedef struct {
    const char *folder;
    const lp_ledger *ledger;
    lp_windows *windows;
    LP_ARRAY(lp_process_file) processes;
    uint64_t flows, instructions; /* Of the whole run. */
    uint64_t threshold;
    double weight;
    bool is_plain; /* One thread, whole, so that every lane runs its own predictor. */

    lp_merged_code merged;
    lp_pseudo_code pseudo;
    lp_batch batch;
    lp_status status;
    lp_error *err;

    lp_process_file *process;
    size_t next_other; /* Of its segments, for the huge pages. */
    uint32_t row;      /* Of the thread, among the facts' threads. */
    uint32_t cluster, windows_in_tract;
    double kernel_share[LP_KERNEL_CLASSES]; /* Of a flow, that is owed to the sample. */
} assembler;

#define EACH_THREAD(self, process, thread) \
    for (lp_process_file *process = (self)->processes.items; \
         process < (self)->processes.items + (self)->processes.count; process++) \
        for (uint32_t thread = 0; thread < process->threads.count; thread++)

static bool is_whole(const assembler *self)
{
    return self->threshold == LP_EVERY_SLOT;
}

static const lp_segment *last_of(const lp_segment_list *list)
{
    static const lp_segment none;
    return list->count ? &list->items[list->count - 1].segment : &none;
}

/* What a threshold leaves. */
typedef struct {
    uint64_t windows, flows;
    uint64_t touches; /* At most. */
} extent;

static extent extent_at(const assembler *self, uint64_t threshold)
{
    extent sum = {0};
    EACH_THREAD(self, process, thread)
    {
        const lp_segment_list *list = &process->threads.items[thread].segments;
        uint64_t seed = lp_thread_seed(process->number, thread), flows = 0, lines = 0;
        for (size_t i = 0; i < list->count; flows = list->items[i++].segment.flows) {
            const lp_segment *segment = &list->items[i].segment;
            if (segment->kind != LP_SEGMENT_FLOWS ||
                !lp_is_window(seed, segment->slot, threshold)) {
                lines += segment->lines;
                continue;
            }
            sum.windows++;
            sum.flows += segment->flows - flows;
            sum.touches += LP_MIN(lines, self->windows->facts.warm_lines);
            lines = 0;
        }
    }
    return sum;
}

static void choose_threshold(assembler *self)
{
    const lp_ledger *ledger = self->ledger;
    lp_sampling_plan plan = ledger->plan;
    if (self->windows->facts.interrupted) plan.whole_flows = plan.sampled_flows;
    self->threshold = ledger->threshold;
    if (!ledger->is_exact)
        self->threshold = LP_MIN(self->threshold, lp_threshold_for(&plan, self->flows, 0));
    extent left = extent_at(self, self->threshold);
    while (!is_whole(self) && left.touches > lp_touch_budget(&plan, self->flows)) {
        uint64_t lower = self->threshold / 8 * 7;
        extent fewer = extent_at(self, lower);
        if (fewer.windows < LP_LEAST_WINDOWS) break;
        self->threshold = lower;
        left = fewer;
    }
    self->weight = is_whole(self) ? 1 : (double)self->flows / (double)left.flows;
}

static void flush(assembler *self)
{
    if (self->batch.count && self->status == LP_OK)
        self->status =
            lp_segment_write_batch(&self->windows->file, (lp_segment){0}, &self->batch, self->err);
    lp_batch_clear(&self->batch);
}

/* Call it wherever a batch may end. */
static lp_batch *batch_for(assembler *self, bool warmup)
{
    if (self->batch.warmup != warmup || self->batch.count >= BATCH_FLOWS) flush(self);
    self->batch.warmup = warmup;
    return &self->batch;
}

static const void *read_segment(assembler *self, const lp_listed_segment *listed)
{
    const void *bytes = NULL;
    if (self->status == LP_OK)
        self->status = lp_process_file_read(self->process, listed, &bytes, self->err);
    return self->status == LP_OK ? bytes : NULL;
}

static void add_huge_pages_before(assembler *self, uint64_t offset)
{
    const lp_segment_list *others = &self->process->others;
    for (; self->next_other < others->count && others->items[self->next_other].offset < offset;
         self->next_other++) {
        const lp_listed_segment *listed = &others->items[self->next_other];
        if (listed->segment.kind != LP_SEGMENT_HUGE_PAGES) continue;
        const struct iovec range = {(void *)read_segment(self, listed), sizeof(lp_address_range)};
        flush(self);
        if (self->status == LP_OK)
            self->status =
                lp_segment_write(&self->windows->file, listed->segment, &range, 1, self->err);
    }
}

static void add_warm_state(assembler *self, lp_touches *touches)
{
    lp_touch_list *list = lp_touches_list(touches);
    for (size_t i = 0; i < list->count; i++)
        lp_add_touch_flow(&self->pseudo, batch_for(self, true), list->items[i]);
    list->count = 0;
}

static const lp_code *own_code(const assembler *self)
{
    return self->process->code ? self->process->code : self->merged.code;
}

static lp_window *begin_window(assembler *self, uint32_t cluster)
{
    lp_source_facts *facts = &self->windows->facts;
    LP_PUSH(facts->windows,
            (lp_window){.weight = self->weight, .thread = self->row, .cluster = cluster});
    return &facts->windows.items[facts->windows.count - 1];
}

/* The graph ends a part only where an instruction begins. */
static void add_placeholder(assembler *self, lp_window *window, uint32_t id)
{
    const uint64_t pc = lp_code_at(self->merged.code, id)->pc;
    uint32_t known = self->merged.code->count;
    uint32_t added = lp_placeholder_instruction(&self->pseudo, pc);
    if (added == known && self->merged.modules)
        lp_modules_pin_like(self->merged.modules, lp_code_at(self->merged.code, added),
                            lp_code_at(self->merged.code, id));
    lp_add_plain_flow(batch_for(self, false), added);
    window->instructions++;
}

/* A sample leaves out the kernel's flows, which are counted in full instead. */
static bool is_wanted(const assembler *self, const lp_batch *flows, size_t index, bool warms)
{
    if (flows->flags[index] & LP_FLOW_WRONG_PATH) return !warms;
    const lp_instruction *flow = lp_code_at(own_code(self), flows->instructions[index]);
    return is_whole(self) || !lp_is_kernel_class(flow->uops->op_class);
}

/* As warm-up if `window` is NULL. */
static void add_flows(assembler *self, lp_batch *flows, lp_window *window)
{
    const lp_code *code = own_code(self);
    lp_batch *batch = batch_for(self, !window);
    lp_cursor begin = {0}, at = {0};
    while (at.flow < flows->count) {
        const size_t index = at.flow;
        const lp_instruction *flow = lp_code_at(code, flows->instructions[index]);
        const bool wanted = is_wanted(self, flows, index, !window);
        if (!wanted) lp_batch_append(batch, flows, begin, at);
        lp_cursor_step(&at, flow);
        if (!wanted) {
            begin = at;
            continue;
        }
        flows->instructions[index] =
            lp_merged_id(&self->merged, self->process, flows->instructions[index]);
        if (self->is_plain) flows->flags[index] &= (uint8_t)~LP_FLOW_DETAILS;
        if (flows->stacks && self->process->code)
            flows->stacks[index] = self->process->stacks.items[flows->stacks[index]];
        if (!window || flows->flags[index] & LP_FLOW_WRONG_PATH) continue;
        const bool continues = flow->flags & LP_INSTRUCTION_CONTINUATION;
        if (continues && !window->instructions && !is_whole(self))
            add_placeholder(self, window, flows->instructions[index]);
        window->instructions += !continues;
        window->flows++;
    }
    lp_batch_append(batch, flows, begin, at);
}

/* Neighbours tell how far a sample may be off. A tract gains and loses its windows a group at a
 * time, so a phase may have that many too few, and that many count as one. */
static uint32_t cluster_of(assembler *self, uint64_t slot, uint64_t last_slot)
{
    if (is_whole(self)) return 0;
    if (slot / LP_TRACT_SLOTS != last_slot / LP_TRACT_SLOTS) self->windows_in_tract = 0;
    self->cluster += self->windows_in_tract++ % (LP_TRACT_SLOTS / LP_TRACT_GROUPS) == 0;
    return self->cluster;
}

/* One past the last slot that has measured flows. */
static uint64_t slots_of(const lp_segment_list *list)
{
    size_t i = list->count;
    while (i && list->items[i - 1].segment.kind != LP_SEGMENT_FLOWS) i--;
    return i ? list->items[i - 1].segment.slot + 1 : 0;
}

/* The thread must not find the lines of those before it, which may even be of another process. */
static void take_new_core(assembler *self)
{
    if (!self->windows->facts.windows.count) return;
    flush(self);
    lp_add_new_core_flow(&self->pseudo, batch_for(self, true));
}

static void add_windows(assembler *self, uint32_t thread)
{
    const lp_segment_list *list = &self->process->threads.items[thread].segments;
    const uint64_t seed = lp_thread_seed(self->process->number, thread), slots = slots_of(list);
    lp_touches *touches = lp_touches_new(self->windows->facts.warm_lines);
    lp_window *window = NULL;
    uint64_t window_slot = UINT64_MAX;
    bool has_touches = false, has_core = false;
    for (const lp_listed_segment *at = list->items; at < list->items + list->count; at++) {
        const uint64_t slot = at->segment.slot;
        if (at->segment.kind == LP_SEGMENT_TALLY) continue;
        add_huge_pages_before(self, at->offset);
        const void *bytes = read_segment(self, at);
        if (!bytes) break;
        if (at->segment.kind == LP_SEGMENT_TOUCHES) {
            lp_touches_add_list(touches, bytes, at->segment.lines);
            has_touches = true;
            continue;
        }
        lp_batch flows = lp_unpack_batch(bytes);
        const bool is_window = lp_is_window(seed, slot, self->threshold);
        if (!is_window && !(slot + 1 < slots && lp_is_window(seed, slot + 1, self->threshold))) {
            lp_touches_add_flows(touches, own_code(self), &flows, (lp_cursor){0},
                                 lp_batch_end(&flows));
            has_touches = true;
            continue;
        }
        if (!has_core) take_new_core(self);
        has_core = true;
        if (has_touches) add_warm_state(self, touches);
        has_touches = false;
        flows.warmup |= !is_window;
        if (!flows.warmup && (!window || (slot != window_slot && !is_whole(self)))) {
            window = begin_window(self, cluster_of(self, slot, window_slot));
            window_slot = slot;
        }
        add_flows(self, &flows, flows.warmup ? NULL : window);
    }
    lp_touches_free(touches);
}

static void add_kernel_flow(assembler *self, uint32_t id, uint32_t stack)
{
    lp_batch *batch = batch_for(self, false);
    lp_add_plain_flow(batch, id);
    if (batch->columns & LP_COLUMN_STACKS)
        batch->stacks[batch->count - 1] =
            self->process->code ? self->process->stacks.items[stack] : stack;
}

/* Gives the kernel's work its exact share of the sample, and the thread's row its counts. */
static void add_kernel_work(assembler *self, uint32_t thread)
{
    const lp_segment_list *list = &self->process->threads.items[thread].segments;
    lp_source_facts *facts = &self->windows->facts;
    const bool has_row =
        self->ledger->has_company && self->row < facts->threads.count && list->count;
    lp_thread_facts *row = has_row ? &facts->threads.items[self->row] : &(lp_thread_facts){0};
    row->flows += last_of(list)->flows;
    lp_window *window = NULL;
    uint32_t id = 0;
    for (const lp_listed_segment *at = list->items; at < list->items + list->count; at++) {
        const lp_kernel_tally *tally =
            at->segment.kind == LP_SEGMENT_TALLY ? read_segment(self, at) : NULL;
        for (size_t i = 0; tally && i < at->segment.size / sizeof *tally; i++) {
            lp_op_class op_class = lp_code_at(own_code(self), tally[i].id)->uops->op_class;
            row->kernel_flows[op_class - LP_OP_KERNEL_CALL] += tally[i].count;
            double *share = &self->kernel_share[op_class - LP_OP_KERNEL_CALL];
            *share += (double)tally[i].count / self->weight;
            while (*share >= 0.5) {
                --*share;
                id = lp_merged_id(&self->merged, self->process, tally[i].id);
                if (!window) add_placeholder(self, window = begin_window(self, 0), id);
                add_kernel_flow(self, id, tally[i].stack);
            }
        }
    }
    if (window) add_placeholder(self, window, id); /* The part lasts until this one commits. */
}

/* The main process's rows are there already, and name threads that were not measured too. */
static uint32_t row_of(assembler *self, uint32_t thread)
{
    lp_source_facts *facts = &self->windows->facts;
    if (!self->process->number) {
        uint32_t row = thread;
        while (row + 1 < facts->threads.count && !facts->threads.items[row].measured) row++;
        return row;
    }
    const lp_segment *last = last_of(&self->process->threads.items[thread].segments);
    lp_thread_facts row = {.instructions = last->instructions,
                           .measured = true,
                           .process = self->process->number,
                           .number = thread};
    memcpy(row.name, last->name, sizeof row.name);
    LP_PUSH(facts->threads, row);
    return (uint32_t)facts->threads.count - 1;
}

static void add_process(assembler *self, lp_process_file *process)
{
    self->process = process;
    self->next_other = 0;
    self->status = lp_process_file_open(process, self->folder, &self->merged, self->err);
    for (uint32_t thread = 0; self->status == LP_OK && thread < process->threads.count; thread++) {
        self->row = row_of(self, thread);
        add_windows(self, thread);
        if (!is_whole(self)) add_kernel_work(self, thread);
    }
    add_huge_pages_before(self, UINT64_MAX);
    lp_process_file_close(process);
}

/* From the last thing that each process wrote. */
static void take_endings(assembler *self)
{
    lp_source_facts *facts = &self->windows->facts;
    size_t running = 0;
    for (size_t i = 0; i < self->processes.count && self->status == LP_OK; i++) {
        lp_process_file *process = self->process = &self->processes.items[i];
        if (!process->others.count) continue;
        const lp_listed_segment *last = &process->others.items[process->others.count - 1];
        if (last->segment.kind != LP_SEGMENT_FACTS && last->segment.kind != LP_SEGMENT_EXEC) {
            running += i && kill(process->others.items->segment.pid, 0) == 0;
            continue;
        }
        lp_process_file_open(process, self->folder, &(lp_merged_code){0}, self->err);
        const char *bytes = read_segment(self, last);
        lp_source_facts child = {0};
        const bool was_interrupted = facts->interrupted;
        if (bytes && last->segment.kind == LP_SEGMENT_FACTS)
            lp_unpack_facts(bytes, i ? &child : facts);
        else if (bytes)
            lp_names_printf(&facts->warnings,
                            "%s ran natively, and its work is not measured: it is privileged, or "
                            "of another instruction set",
                            bytes);
        facts->interrupted |= was_interrupted;
        lp_names_add_all(&facts->warnings, &child.warnings);
        lp_source_facts_free(&child);
        lp_process_file_close(process);
    }
    if (running && !facts->interrupted)
        lp_names_printf(&facts->warnings,
                        "%zu of the program's processes outlived it; their later work is not "
                        "measured",
                        running);
    if (self->ledger->lost_errno)
        lp_names_printf(&facts->warnings,
                        "some of the work of child processes is not measured, since they could not "
                        "write to $TMPDIR: %s",
                        strerror(self->ledger->lost_errno));
}

static void conclude(assembler *self)
{
    lp_source_facts *facts = &self->windows->facts;
    size_t kept = 0;
    for (size_t i = 0; i < facts->windows.count; i++)
        if (facts->windows.items[i].instructions)
            facts->windows.items[kept++] = facts->windows.items[i];
    facts->windows.count = is_whole(self) && kept == 1 ? 0 : kept;
    if (!facts->windows.count && !self->windows->trace) facts->predictor = 0;
    facts->whole_instructions = is_whole(self) ? 0 : self->instructions;
    size_t measured = 0;
    EACH_THREAD(self, process, thread)
    measured += process->threads.items[thread].segments.count > 0;
    if (measured > 1)
        lp_names_printf(&facts->assumptions,
                        "each of %zu threads has a core to itself: contention between them is not "
                        "modelled, and cycles and seconds are the sum of their work",
                        measured);
}

lp_status lp_assemble_windows(const char *folder, const lp_ledger *ledger, lp_windows *windows,
                              lp_error *err)
{
    assembler self = {
        folder,    ledger, windows, .merged.code = windows->code, .pseudo.code = windows->code,
        .err = err};
    if (!windows->trace) {
        self.merged.modules = lp_modules_new();
        lp_code_set_locator(windows->code, lp_modules_locator(self.merged.modules));
    }
    for (uint32_t i = 0, count = ledger->processes; i < count; i++) {
        LP_PUSH(self.processes, (lp_process_file){0});
        lp_process_file_list(folder, i, &self.processes.items[i]);
    }
    EACH_THREAD(&self, process, thread)
    {
        self.flows += last_of(&process->threads.items[thread].segments)->flows;
        self.instructions += last_of(&process->threads.items[thread].segments)->instructions;
    }
    take_endings(&self);
    self.batch.columns = windows->facts.holds & (LP_COLUMN_STACKS | LP_COLUMN_VALUES |
                                                 LP_COLUMN_ACCESS_CYCLES | LP_COLUMN_FETCH_CYCLES);
    choose_threshold(&self);
    self.is_plain = is_whole(&self) && !ledger->has_company && !windows->trace;
    for (size_t i = 0; i < self.processes.count && self.status == LP_OK; i++)
        add_process(&self, &self.processes.items[i]);
    flush(&self);
    conclude(&self);

    for (size_t i = 0; i < self.processes.count; i++)
        lp_process_file_release(&self.processes.items[i]);
    free(self.processes.items);
    lp_modules_free(self.merged.modules);
    lp_map_free(&self.merged.mappings);
    lp_map_free(&self.merged.ids);
    lp_map_free(&self.merged.stacks);
    lp_map_free(&self.pseudo.ids);
    lp_batch_free(&self.batch);
    lp_segment_file_release(&windows->file);
    return self.status;
}
