/* Drives the engine and the kernel through the region of interest. */
#include "base/number.h"
#include "sim/guest/checkpoint.h"
#include "sim/guest/state.h"
#include <assert.h>
#include <string.h>

/* Far more than one run can add. */
enum { SPARE_STATIC_INSTRUCTIONS = 1 << 12 };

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

static lp_status open_log(lp_log *log, const lp_guest_options *options, lp_error *err)
{
    if (options->replay_log) return lp_log_replay(log, options->replay_log, err);
    log->may_be_lost = options->may_lose_log;
    return options->record_log ? lp_log_record(log, options->record_log, err) : LP_OK;
}

static void state_facts(lp_guest *guest)
{
    const lp_isa *isa = guest->kernel.isa;
    guest->facts = (lp_source_facts){.format = "program",
                                     .holds = LP_HOLDS_PROGRAM |
                                              (guest->options->values ? LP_COLUMN_VALUES : 0) |
                                              (guest->options->stacks ? LP_COLUMN_STACKS : 0),
                                     .int_registers = isa->int_registers,
                                     .fp_registers = isa->fp_registers,
                                     .repeatable = guest->kernel.task.identity.repeatable};
    snprintf(guest->facts.isa, sizeof guest->facts.isa, "%s", isa->name);
}

lp_status lp_guest_open(const lp_program *program, const lp_region *region,
                        const lp_guest_options *options, lp_guest **out, lp_error *err)
{
    lp_guest *guest = LP_NEW(lp_guest);
    guest->program = program;
    guest->options = options;
    guest->code = lp_code_new();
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

static inline lp_status account(lp_guest *guest, lp_status status, const lp_stop *stop,
                                lp_error *err)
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
static void watch_gate(lp_guest *guest, lp_run *run)
{
    guest->mode.limit = 0;
    if (lp_gate_take_run(&guest->roi.gate, &guest->kernel, run)) turn_return_into_jump(guest, run);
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
    status = account(guest, status, &stop, err);
    if (lp_gate_can_close(&guest->roi.gate)) watch_gate(guest, run);
    return status;
}

static lp_status fast_forward(lp_guest *guest, lp_error *err)
{
    lp_status status;
    if (guest->mode.kind == LP_ROI_GAP && lp_gate_can_close(&guest->roi.gate)) {
        lp_run unseen; /* Only steps show where the gate closes. */
        do status = step_correct_path(guest, &unseen, err);
        while (status == LP_OK && guest->unfinished);
        return status;
    }
    lp_engine *engine = guest->kernel.engine;
    lp_stop stop;
    status = engine->run(engine, guest->mode.limit, &stop, err);
    return account(guest, status, &stop, err);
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
        status = lp_checkpoint_load(path, &guest->kernel, roi, err);
    }
    free(path);
    return status;
}

static lp_status save_span(lp_guest *guest, lp_error *err)
{
    const char *folder = guest->options->save_checkpoints;
    if (!folder || guest->spans_saved > guest->roi.span) return LP_OK;
    guest->spans_saved = guest->roi.span + 1;
    return lp_checkpoint_save(folder, &guest->kernel, &guest->roi, err);
}

static lp_status choose_mode(lp_guest *guest, lp_error *err)
{
    lp_linux *kernel = &guest->kernel;
    if (guest->code->count > LP_MAX_STATIC_INSTRUCTIONS - SPARE_STATIC_INSTRUCTIONS)
        return lp_fail(
            err, LP_UNSUPPORTED,
            "the region runs more than %s distinct instructions; shorten it with --count",
            lp_grouped_text(LP_MAX_STATIC_INSTRUCTIONS).text);
    guest->mode = (lp_roi_mode){LP_ROI_END, 0};
    if (!lp_roi_find_span(&guest->roi)) return LP_OK;
    lp_status status = jump_to_span(guest, err);
    if (status != LP_OK) return status;
    if (!guest->slice) {
        status = lp_linux_schedule(kernel, &guest->slice, err);
        if (status != LP_OK) return lp_guest_fail_here(guest, status, err);
        notice_modules(guest);
    }
    if (kernel->fate != LP_RUNNING) return LP_OK;
    if (guest->roi.gate.has_new_stops) kernel->engine->forget_code(kernel->engine);
    guest->roi.gate.has_new_stops = false;
    guest->mode = lp_roi_mode_now(&guest->roi, kernel);
    guest->mode.limit = LP_MIN(guest->mode.limit, guest->slice);
    return guest->mode.kind >= LP_ROI_WARMUP ? save_span(guest, err) : LP_OK;
}

/* Runs on to the next instruction whose flow is wanted, or to the end. */
static lp_status advance(lp_guest *guest, lp_error *err)
{
    lp_status status;
    while ((status = choose_mode(guest, err)) == LP_OK && guest->mode.kind < LP_ROI_WARMUP)
        if ((status = fast_forward(guest, err)) != LP_OK) break;
    guest->ended = status != LP_OK || guest->mode.kind == LP_ROI_END;
    return status == LP_OK && guest->ended ? lp_guest_end(guest, err) : status;
}

static lp_status next_run(lp_guest *guest, lp_run *run, lp_error *err)
{
    if (guest->depth) {
        lp_stop stop;
        return guest->kernel.engine->step(guest->kernel.engine, UINT64_MAX, run, &stop, err);
    }
    lp_status status = LP_OK;
    run->count = 0;
    while (status == LP_OK && !run->count && !guest->ended)
        status = guest->mode.limit || guest->unfinished ? step_correct_path(guest, run, err)
                                                        : advance(guest, err);
    return status;
}

lp_status lp_guest_step(lp_guest *guest, lp_run *run, lp_error *err)
{
    lp_status status = next_run(guest, run, err);
    run->warmup = guest->mode.kind == LP_ROI_WARMUP;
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
