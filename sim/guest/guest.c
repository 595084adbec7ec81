/* Drives the engine and the kernel through the region of interest. */
#include "base/number.h"
#include "sim/guest/checkpoint.h"
#include "sim/guest/state.h"
#include <assert.h>
#include <string.h>

/* Far more than a warm-up can add at once. */
enum { SPARE_STATIC_INSTRUCTIONS = 1 << 22 };
/* No cache remembers anything from before the last so many instructions of a --skip. */
enum { WATCHED_SKIP = 1 << 30 };
enum { PREDICTED_SKIP = 1 << 24 }; /* Nor does a predictor before these. */

static void warn_of_late_markers(lp_guest *guest, const lp_area *module)
{
    lp_names_printf(&guest->facts.warnings,
                    "%s instructions ran before %s and its region markers were loaded, and count "
                    "as part of the region; use --markers on to leave them out",
                    lp_grouped_text(guest->roi.state.position).text, module->path);
}

static void notice_modules(lp_guest *guest)
{
    lp_linux *kernel = &guest->kernel;
    lp_gate *gate = &guest->roi.gate;
    if (guest->pseudo_exec_count != kernel->task.exec_count) lp_map_free(&guest->pseudo.ids);
    guest->pseudo_exec_count = kernel->task.exec_count;
    bool has_run = guest->roi.state.position && !guest->options->load_checkpoints;
    if (*kernel->perf_map) lp_modules_use_perf_map(guest->modules, kernel->perf_map);
    for (; guest->known_modules < kernel->modules.count; guest->known_modules++) {
        const lp_area *module = &kernel->modules.items[guest->known_modules];
        lp_modules_map(guest->modules, module->path, module->start, module->end - module->start,
                       module->offset);
        bool could_close = lp_gate_can_close(gate);
        lp_gate_search(gate, &kernel->functions, guest->modules, module);
        if (!could_close && lp_gate_can_close(gate) && has_run) warn_of_late_markers(guest, module);
    }
}

static void notice_huge_pages(lp_guest *guest)
{
    const lp_address_ranges *huge = &guest->kernel.pages.huge;
    while (guest->facts.huge_pages.count < huge->count)
        LP_PUSH(guest->facts.huge_pages, huge->items[guest->facts.huge_pages.count]);
}

static lp_status open_log(lp_log *log, const lp_guest_options *options, lp_error *err)
{
    if (options->replay_log) return lp_log_replay(log, options->replay_log, err);
    log->may_be_lost = options->may_lose_log;
    log->most_bytes = options->may_lose_log ? LP_LARGEST_SPARE_LOG_BYTES : 0;
    return options->record_log ? lp_log_record(log, options->record_log, err) : LP_OK;
}

static void state_facts(lp_guest *guest)
{
    const lp_isa *isa = guest->kernel.isa;
    guest->facts = (lp_source_facts){.format = "program",
                                     .holds = LP_HOLDS_PROGRAM | LP_HOLDS_KERNEL |
                                              lp_guest_columns(guest->options),
                                     .int_registers = isa->int_registers,
                                     .fp_registers = isa->fp_registers,
                                     .starts_warm = guest->roi.region->warm_lines,
                                     .repeatable = guest->kernel.task.identity.repeatable};
    snprintf(guest->facts.isa, sizeof guest->facts.isa, "%s", isa->name);
}

lp_status lp_guest_open(const lp_program *program, const lp_region *region,
                        const lp_guest_options *options, lp_guest **out, lp_error *err)
{
    lp_guest *guest = LP_NEW(lp_guest);
    guest->program = program;
    guest->options = options;
    guest->warm_lines = region->warm_lines;
    guest->pseudo.code = guest->code = lp_code_new();
    guest->modules = lp_modules_new();
    lp_code_set_locator(guest->code, lp_modules_locator(guest->modules));
    lp_roi_open(&guest->roi, region, options);

    lp_linux *kernel = &guest->kernel;
    lp_linux_open(kernel);
    kernel->host.code = guest->code;
    kernel->host.stops = &guest->roi.gate.stops;
    kernel->host.values = options->values;
    lp_status status = open_log(&kernel->log, options, err);
    if (status == LP_OK) status = lp_linux_load(kernel, program, err);
    if (status != LP_OK) {
        guest->is_stuck = true;
        lp_guest_close(guest);
        return status;
    }
    state_facts(guest);
    if (options->has_perf_map) lp_linux_name_perf_map(kernel, kernel->perf_map);
    if (options->stacks) guest->callers = lp_guest_callers_new(kernel, guest->modules);
    *out = guest;
    return LP_OK;
}

void lp_guest_close(lp_guest *guest)
{
    if (!guest) return;
    lp_error unreported; /* The caller has one of its own. */
    lp_guest_run_on(guest, &unreported);
    lp_linux_close(&guest->kernel);
    lp_roi_close(&guest->roi);
    lp_map_free(&guest->jumps);
    lp_guest_callers_free(guest->callers);
    lp_map_free(&guest->pseudo.ids);
    lp_batch_free(&guest->queue);
    lp_warmth_free(&guest->warmth);
    lp_modules_free(guest->modules);
    lp_code_free(guest->code);
    lp_source_facts_free(&guest->facts);
    free(guest);
}

lp_code *lp_guest_code(const lp_guest *guest)
{
    return guest->code;
}

const lp_source_facts *lp_guest_facts(const lp_guest *guest)
{
    return &guest->facts;
}

lp_status lp_guest_account(lp_guest *guest, lp_status status, const lp_stop *stop, lp_error *err)
{
    lp_linux_count(&guest->kernel, stop->instructions);
    lp_roi_count(&guest->roi, guest->mode.kind, stop->instructions);
    guest->slice -= stop->instructions;
    guest->mode.limit -= stop->instructions;
    guest->unfinished = stop->unfinished;
    guest->is_stuck = status != LP_OK;
    if (status == LP_OK && stop->kind != LP_STOP_PAUSE) {
        guest->slice = guest->mode.limit = 0;
        status = lp_linux_handle(&guest->kernel, stop, err);
    }
    return status == LP_OK ? LP_OK : lp_guest_fail_here(guest, status, err);
}

static void turn_return_into_jump(lp_guest *guest, lp_run *run)
{
    memcpy(guest->edited_run, run->instructions, run->count * sizeof *run->instructions);
    run->instructions = guest->edited_run;
    uint32_t *last = &guest->edited_run[run->count - 1];
    uint64_t *known = lp_map_at(&guest->jumps, *last);
    if (!*known) {
        lp_instruction jump = *lp_code_at(guest->code, *last);
        jump.branch = LP_BRANCH_JUMP;
        *known = lp_code_add(guest->code, &jump) + 1;
    }
    *last = (uint32_t)*known - 1;
}

/* A return stack that has not seen a call would mispredict its return, every time. */
void lp_guest_watch_gate(lp_guest *guest, lp_run *run)
{
    guest->mode.limit = 0;
    if (lp_gate_take_run(&guest->roi.gate, &guest->kernel, run)) turn_return_into_jump(guest, run);
}

static inline bool may_fault(const lp_guest *guest, const lp_run *run)
{
    const lp_pages *pages = &guest->kernel.pages;
    bool all_recent = lp_page_is_recent(pages, lp_code_at(guest->code, *run->instructions)->pc);
    for (uint32_t i = 0; i < run->access_count; i++)
        all_recent &= lp_page_is_recent(pages, run->addresses[i]);
    return !all_recent || guest->faults.faults;
}

static inline lp_status step_correct_path(lp_guest *guest, lp_run *run, lp_error *err)
{
    lp_engine *engine = guest->kernel.engine;
    lp_stop stop;
    lp_status status =
        guest->callers && guest->mode.kind >= LP_ROI_WARMUP
            ? lp_step_with_callers(guest->callers, guest->mode.kind == LP_ROI_MEASURE,
                                   guest->mode.limit, run, &stop, err)
            : engine->step(engine, guest->mode.limit, run, &stop, err);
    guest->stack = run->stack;
    run->warmup = guest->mode.kind == LP_ROI_WARMUP;
    status = lp_guest_account(guest, status, &stop, err);
    if (lp_gate_can_close(&guest->roi.gate)) lp_guest_watch_gate(guest, run);
    return status;
}

static lp_status run_unwatched(lp_guest *guest, uint64_t limit, lp_error *err)
{
    guest->ran_unwatched = true;
    if (guest->mode.kind == LP_ROI_GAP && lp_gate_can_close(&guest->roi.gate))
        return step_correct_path(guest, &(lp_run){0}, err); /* Only steps show where it closes. */
    lp_engine *engine = guest->kernel.engine;
    lp_stop stop;
    lp_status status = engine->run(engine, limit, &stop, err);
    return lp_guest_account(guest, status, &stop, err);
}

static void assume_pages(lp_guest *guest)
{
    if (guest->ran_unwatched) lp_pages_assume(&guest->kernel.pages, &guest->kernel.memory);
    guest->ran_unwatched = false;
}

static lp_status fast_forward(lp_guest *guest, lp_error *err)
{
    const lp_roi *roi = &guest->roi;
    uint64_t to_skip = roi->region->skip - roi->state.skipped, flows = 0;
    uint64_t unwatched =
        roi->region->warm_lines ? to_skip - LP_MIN(to_skip, WATCHED_SKIP) : LP_NEVER;
    const bool keeps_branches =
        !unwatched && to_skip <= PREDICTED_SKIP &&
        (roi->state.thread == LP_ANY_THREAD || roi->state.thread == guest->kernel.task.current);
    if (!unwatched) assume_pages(guest);
    lp_status status;
    do {
        status = unwatched ? run_unwatched(guest, LP_MIN(guest->mode.limit, unwatched), err)
                           : lp_guest_pass(guest, LP_NEVER, NULL, NULL, &flows, err);
        if (!keeps_branches) continue;
        lp_warmth_keep_branches(&guest->warmth);
        guest->warmth.unseen_flows += flows;
    } while (status == LP_OK && guest->unfinished);
    lp_charge_work(guest, &guest->kernel.work, NULL, NULL);
    return status;
}

static lp_status jump_to_span(lp_guest *guest, lp_error *err)
{
    const char *folder = guest->options->load_checkpoints;
    lp_roi *roi = &guest->roi;
    if (!folder || guest->spans_sought > roi->span) return LP_OK;
    assert(guest->options->replay_log);
    guest->spans_sought = roi->span + 1;
    guest->slice = 0;
    char *path;
    lp_status status =
        lp_checkpoint_find(folder, lp_roi_span_begin(roi), &guest->kernel, roi, &path, err);
    if (path && roi->measured) status = lp_guest_confirm(guest, err);
    if (path && status == LP_OK) {
        guest->kernel.fate = LP_RUNNING; /* The check may have reached the program's end. */
        status = lp_checkpoint_load(path, guest, err);
    }
    free(path);
    return status;
}

static lp_status enter_region(lp_guest *guest, lp_error *err)
{
    assume_pages(guest);
    if (guest->warmth.warmed_spans > guest->roi.span) {
        lp_queue_warmth_again(guest);
        return LP_OK;
    }
    guest->warmth.warmed_spans = guest->roi.span + 1;
    const char *folder = guest->options->save_checkpoints;
    lp_status status = folder ? lp_checkpoint_save(folder, guest, err) : LP_OK;
    if (guest->roi.region->warm_lines) lp_queue_warmth(guest);
    return status;
}

static lp_status choose_mode(lp_guest *guest, lp_error *err)
{
    lp_linux *kernel = &guest->kernel;
    if (guest->code->count > LP_MAX_STATIC_INSTRUCTIONS - SPARE_STATIC_INSTRUCTIONS)
        return lp_fail(
            err, LP_UNSUPPORTED,
            "the region runs more than %s distinct instructions; shorten it with --count",
            lp_grouped_text(LP_MAX_STATIC_INSTRUCTIONS - SPARE_STATIC_INSTRUCTIONS).text);
    guest->mode = (lp_roi_mode){LP_ROI_END, 0};
    if (!lp_roi_find_span(&guest->roi)) return LP_OK;
    lp_status status = jump_to_span(guest, err);
    if (status != LP_OK) return status;
    if (!guest->slice) {
        status = lp_linux_schedule(kernel, &guest->slice, err);
        if (status != LP_OK) return lp_guest_fail_here(guest, status, err);
        notice_modules(guest);
    }
    notice_huge_pages(guest);
    if (kernel->fate != LP_RUNNING) return LP_OK;
    if (guest->roi.gate.has_new_stops) kernel->engine->forget_code(kernel->engine);
    guest->roi.gate.has_new_stops = false;
    guest->mode = lp_roi_mode_now(&guest->roi, kernel);
    guest->mode.limit = LP_MIN(guest->mode.limit, guest->slice);
    return guest->mode.kind >= LP_ROI_WARMUP ? enter_region(guest, err) : LP_OK;
}

/* Runs on to the next instruction whose flow is wanted, or to the end. */
static lp_status advance(lp_guest *guest, lp_error *err)
{
    lp_status status;
    while ((status = choose_mode(guest, err)) == LP_OK && guest->mode.kind < LP_ROI_WARMUP)
        if ((status = fast_forward(guest, err)) != LP_OK) break;
    guest->ended = status != LP_OK || guest->mode.kind == LP_ROI_END;
    if (status == LP_INTERRUPTED && guest->roi.measured) return lp_guest_end_replay(guest);
    return status == LP_OK && guest->ended && !guest->kernel.is_child ? lp_guest_end(guest, err)
                                                                      : status;
}

void lp_guest_interrupt(lp_guest *guest)
{
    if (guest->kernel.fate == LP_RUNNING) guest->kernel.fate = LP_STOPPED;
    guest->slice = guest->mode.limit = 0;
}

static bool owes_flows(const lp_guest *guest)
{
    return guest->kernel.work.calls && guest->mode.kind >= LP_ROI_WARMUP;
}

lp_status lp_guest_seek(lp_guest *guest, lp_error *err)
{
    bool has_more = guest->mode.limit || guest->unfinished || !lp_queue_is_empty(guest);
    return has_more || owes_flows(guest) || guest->ended ? LP_OK : advance(guest, err);
}

lp_status lp_guest_take(lp_guest *guest, lp_run *run, lp_error *err)
{
    if (lp_queue_is_empty(guest) && owes_flows(guest)) lp_queue_call(guest);
    if (!lp_queue_is_empty(guest)) {
        lp_queue_take(guest, run);
        return LP_OK;
    }
    lp_status status = step_correct_path(guest, run, err);
    if (run->count && may_fault(guest, run)) lp_queue_with_faults(guest, run);
    return status;
}

lp_status lp_guest_step(lp_guest *guest, lp_run *run, lp_error *err)
{
    lp_engine *engine = guest->kernel.engine;
    lp_status status = LP_OK;
    run->count = 0;
    if (guest->depth)
        status = engine->step(engine, UINT64_MAX, run, &(lp_stop){0}, err);
    else
        while (status == LP_OK && !run->count && (status = lp_guest_seek(guest, err)) == LP_OK &&
               !guest->ended)
            status = lp_guest_take(guest, run, err);
    run->span = (uint32_t)guest->roi.span;
    return status;
}

void lp_guest_fork(lp_guest *guest, uint64_t pc)
{
    guest->kernel.engine->fork(guest->kernel.engine);
    guest->depth++;
    lp_guest_redirect(guest, pc);
}

void lp_guest_redirect(lp_guest *guest, uint64_t pc)
{
    guest->kernel.engine->set(guest->kernel.engine, LP_ABI_PC, pc);
}

void lp_guest_undo(lp_guest *guest, uint32_t depth)
{
    guest->kernel.engine->undo(guest->kernel.engine, depth);
    guest->depth = LP_MIN(guest->depth, depth);
}
