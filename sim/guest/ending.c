/* What is said of a guest when it ends, well or badly. */
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "sim/guest/linux/calls.h"
#include "sim/guest/stacks.h"
#include "sim/guest/state.h"
#include <inttypes.h>
#include <string.h>

enum { PLACE_BYTES = 512, MAX_FRAMES = 16, SHELL_SIGNAL_STATUS = 128, LISTED_THREADS = 6 };

static void add_place(const lp_guest *guest, uint64_t pc, size_t most_bytes, lp_text *text)
{
    char place[PLACE_BYTES];
    lp_modules_describe(guest->modules, pc, place, sizeof place);
    size_t length = strlen(place), half = most_bytes / 2;
    if (length <= most_bytes)
        lp_text_add(text, place);
    else /* A template's arguments are in the middle. */
        lp_text_printf(text, "%.*s...%s", (int)half, place, place + length - half);
}

static void add_current_place(const lp_guest *guest, lp_text *text)
{
    uint64_t pc = guest->kernel.engine->get(guest->kernel.engine, LP_ABI_PC);
    lp_text_printf(text, "at 0x%" PRIx64 ", ", pc);
    add_place(guest, pc, PLACE_BYTES, text);
}

typedef struct {
    size_t count; /* 0 for a thread that is not to be listed. */
    uint64_t pcs[MAX_FRAMES];
} stack;

lp_status lp_guest_fail_here(lp_guest *guest, lp_status status, lp_error *err)
{
    enum { SHOWN_FRAMES = 6 };
    guest->ended = true;
    if (status != LP_UNSUPPORTED) return status;
    lp_text text = {0};
    lp_text_printf(&text, "%s\n    ", err->message);
    add_current_place(guest, &text);
    uint64_t pcs[SHOWN_FRAMES];
    size_t count = lp_thread_stack(&guest->kernel, guest->modules, guest->kernel.task.current, pcs,
                                   SHOWN_FRAMES);
    for (size_t i = 1; i < count; i++) {
        lp_text_add(&text, "\n    called from ");
        add_place(guest, pcs[i], PLACE_BYTES, &text);
    }
    lp_fail(err, status, "%s", text.bytes);
    lp_text_free(&text);
    return status;
}

/* Lists every thread that has the stack of the first, and then that stack. */
static void add_threads_alike(const lp_guest *guest, stack *stacks, size_t first,
                              size_t frame_bytes, lp_text *text)
{
    const lp_linux *kernel = &guest->kernel;
    const lp_thread *thread = &kernel->threads.items[first];
    lp_text_printf(text, "\nthread %zu (%s)", first, thread->name);
    for (size_t i = first + 1; i < kernel->threads.count; i++) {
        if (memcmp(&stacks[i], &stacks[first], sizeof *stacks) != 0) continue;
        lp_text_printf(text, ", %zu", i);
        stacks[i].count = 0;
    }
    lp_text_printf(text, ", waiting in %s:", lp_linux_call_name(kernel, thread->call.number));
    for (size_t i = 0; i < stacks[first].count; i++) {
        lp_text_add(text, "\n    ");
        add_place(guest, stacks[first].pcs[i], frame_bytes, text);
    }
}

static lp_status explain_deadlock(lp_guest *guest, lp_error *err)
{
    enum { FRAME_BYTES = 110 };
    lp_linux *kernel = &guest->kernel;
    stack *stacks = LP_NEW_ARRAY(stack, kernel->threads.count);
    for (uint32_t i = 0; i < kernel->threads.count; i++)
        if (!kernel->threads.items[i].exited)
            stacks[i].count = lp_thread_stack(kernel, guest->modules, i, stacks[i].pcs, MAX_FRAMES);
    lp_text text = {0};
    for (size_t i = 0; i < kernel->threads.count; i++)
        if (stacks[i].count) add_threads_alike(guest, stacks, i, FRAME_BYTES, &text);
    lp_fail(err, LP_BAD_INPUT,
            "%s is deadlocked: every thread waits, and nothing is left to wake one%s",
            guest->program->argv[0], lp_text_string(&text));
    lp_text_free(&text);
    free(stacks);
    return LP_BAD_INPUT;
}

static void keep_text(lp_names *names, lp_text *text)
{
    if (text->length) lp_names_number(names, text->bytes);
    lp_text_free(text);
}

static void add_death(const lp_guest *guest, lp_text *text)
{
    const siginfo_t *info = &guest->kernel.end_info;
    const char *name = sigabbrev_np(info->si_signo);
    lp_text_printf(text, "the program was killed by signal %d", info->si_signo);
    if (name) lp_text_printf(text, " (SIG%s)", name);
    if ((info->si_signo == SIGSEGV || info->si_signo == SIGBUS) && info->si_code > 0)
        lp_text_printf(text, " for address 0x%" PRIxPTR, (uintptr_t)info->si_addr);
    lp_text_add(text, " ");
    add_current_place(guest, text);
}

/* The default action of a signal by which someone outside asks a program to stop. */
static bool was_stopped_by_signal(const lp_linux *kernel)
{
    const siginfo_t *info = &kernel->end_info;
    return kernel->fate == LP_KILLED && lp_asks_to_stop(info->si_signo) &&
           !lp_log_is_replaying(&kernel->log) && !lp_is_relative(kernel, info->si_pid);
}

static void conclude(lp_linux *kernel)
{
    lp_log_ending *ending = &kernel->ending;
    bool was_stopped = was_stopped_by_signal(kernel);
    ending->exited = kernel->fate == LP_EXITED || (kernel->fate == LP_KILLED && !was_stopped);
    ending->exit_status = kernel->fate == LP_EXITED ? kernel->exit_status
                          : ending->exited ? SHELL_SIGNAL_STATUS + kernel->end_info.si_signo
                                           : 0;
    ending->ran_on = ending->exited && kernel->runs_on;
    ending->interrupted = was_stopped || kernel->interrupter || kernel->fate == LP_STOPPED;
}

/* A replay ends as its recording did, if it goes as far. */
static lp_log_ending ending_of(lp_guest *guest, bool reaches_end_of_log)
{
    lp_linux *kernel = &guest->kernel;
    if (!lp_log_is_replaying(&kernel->log) || kernel->log.is_version_2)
        conclude(kernel);
    else if (!reaches_end_of_log)
        return (lp_log_ending){0};
    return kernel->ending;
}

static void note_interruption(lp_guest *guest)
{
    if (!lp_roi_takes_all(&guest->roi) || !guest->kernel.task.child_count)
        lp_names_printf(&guest->facts.warnings,
                        "interrupted: the figures cover the first %s instructions",
                        lp_grouped_text(guest->roi.measured).text);
}

static void note_fate(lp_guest *guest, lp_fate region_fate, lp_log_ending ending)
{
    const lp_linux *kernel = &guest->kernel;
    lp_source_facts *facts = &guest->facts;
    const lp_roi *roi = &guest->roi;
    facts->exited = ending.exited;
    facts->exit_status = ending.exit_status;
    facts->ran_on = ending.ran_on;
    facts->interrupted = ending.interrupted;
    lp_text death = {0};
    if (kernel->fate == LP_KILLED && ending.exited && !ending.interrupted) add_death(guest, &death);
    keep_text(&facts->warnings, &death);
    if (region_fate != LP_RUNNING && ending.interrupted)
        note_interruption(guest);
    else if (region_fate == LP_EXITED && roi->measured < roi->region->count &&
             !guest->options->span_count)
        lp_names_printf(
            &facts->warnings, "the program ended after %s of the %s instructions of --count",
            lp_grouped_text(roi->measured).text, lp_grouped_text(roi->region->count).text);
    if (!ending.exited && kernel->changed)
        lp_names_printf(&facts->warnings,
                        "the program was stopped after it had begun to change %s, which may be "
                        "incomplete",
                        kernel->changed);
}

/* The figures are sound whatever becomes of the program now, so a failure is only a warning. */
static void run_on(lp_guest *guest)
{
    lp_error failure;
    guest->kernel.owes_output = lp_has_awaited_output(&guest->kernel);
    lp_status status = lp_guest_run_on(guest, &failure);
    if (status != LP_OK)
        lp_guest_fail_here(guest, status, &failure);
    else if (guest->kernel.fate == LP_DEADLOCKED)
        status = explain_deadlock(guest, &failure);
    if (status != LP_OK)
        lp_names_printf(&guest->facts.warnings, "the program could not run on to its end: %s",
                        failure.message);
}

static void note_other_threads(lp_guest *guest)
{
    const lp_source_facts *facts = &guest->facts;
    uint32_t measured = guest->roi.state.thread;
    lp_text text = {0};
    lp_text_printf(&text,
                   "thread %u has the core to itself: contention with the other threads is not "
                   "modelled. Their instructions:",
                   measured);
    size_t listed = 0;
    for (size_t i = 0; i < facts->threads.count && listed < LISTED_THREADS; i++)
        if (i != measured)
            lp_text_printf(&text, "%s thread %zu (%s) %s", listed++ ? "," : "", i,
                           facts->threads.items[i].name,
                           lp_rounded_text(facts->threads.items[i].instructions).text);
    if (listed + 1 < facts->threads.count)
        lp_text_printf(&text, ", and %zu more", facts->threads.count - listed - 1);
    keep_text(&guest->facts.assumptions, &text);
}

/* A main thread that only hands out work is seldom what the user meant to measure. */
static void warn_of_busier_thread(lp_guest *guest)
{
    const lp_thread_facts *threads = guest->facts.threads.items;
    const lp_region *region = guest->roi.region;
    if (region->thread || region->start_at || lp_gate_can_close(&guest->roi.gate)) return;
    size_t busiest = 0;
    for (size_t i = 1; i < guest->facts.threads.count; i++)
        if (threads[i].instructions > threads[busiest].instructions) busiest = i;
    lp_text text = {0};
    if (busiest)
        lp_text_printf(&text,
                       "the main thread was measured, but thread %zu did more; use --thread %zu "
                       "to measure that one",
                       busiest, busiest);
    keep_text(&guest->facts.warnings, &text);
}

static void note_threads(lp_guest *guest)
{
    const lp_linux *kernel = &guest->kernel;
    const lp_gate *gate = &guest->roi.gate;
    for (size_t i = 0; i < kernel->threads.count; i++) {
        lp_thread_facts thread = {
            .instructions = kernel->threads.items[i].instructions,
            .number = (uint32_t)i,
            .measured = lp_roi_takes_all(&guest->roi) || i == guest->roi.state.thread ||
                        (i < gate->threads.count && gate->threads.items[i].has_been_open)};
        memcpy(thread.name, kernel->threads.items[i].name, sizeof thread.name);
        LP_PUSH(guest->facts.threads, thread);
    }
    if (kernel->threads.count == 1 || lp_roi_takes_all(&guest->roi)) return;
    if (gate->roams && !guest->roi.region->thread)
        lp_names_number(&guest->facts.assumptions,
                        "the function's calls move between threads: those of every thread are "
                        "measured, as if they took turns on one core");
    else
        note_other_threads(guest);
    warn_of_busier_thread(guest);
}

static void note_children(lp_guest *guest)
{
    uint32_t count = guest->kernel.task.child_count;
    lp_text text = {0};
    if (count && !lp_roi_takes_all(&guest->roi))
        lp_text_printf(&text,
                       "%s started %u child process%s, whose work is not measured: a region is of "
                       "one thread, and follows a launcher script only through `exec`",
                       lp_path_name(guest->program->argv[0]), count, count == 1 ? "" : "es");
    keep_text(&guest->facts.warnings, &text);
}

static lp_status explain_nothing(const lp_guest *guest, lp_error *err)
{
    const lp_linux *kernel = &guest->kernel;
    if (kernel->fate == LP_STOPPED || was_stopped_by_signal(kernel))
        return lp_fail(err, LP_INTERRUPTED, "interrupted before the measured region began");
    lp_status status = lp_roi_explain_nothing(&guest->roi, kernel, err);
    lp_text cause = {0};
    if (kernel->fate == LP_KILLED) add_death(guest, &cause);
    if (kernel->exit_status) lp_text_printf(&cause, "exit status %d", kernel->exit_status);
    if (cause.length) {
        lp_error plain = *err;
        lp_fail(err, status, "%s (%s)", plain.message, cause.bytes);
    }
    lp_text_free(&cause);
    return status;
}

lp_status lp_guest_end_replay(lp_guest *guest)
{
    guest->facts.interrupted = true;
    note_threads(guest);
    note_interruption(guest);
    return LP_OK;
}

lp_status lp_guest_end(lp_guest *guest, lp_error *err)
{
    lp_linux *kernel = &guest->kernel;
    const lp_fate region_fate = kernel->fate;
    if (region_fate == LP_DEADLOCKED) return explain_deadlock(guest, err);
    if (!guest->roi.measured) return explain_nothing(guest, err);
    note_threads(guest);
    note_children(guest);
    if (!lp_log_is_replaying(&kernel->log))
        kernel->ending =
            (lp_log_ending){.clock = kernel->task.clock, .digest = lp_linux_digest(kernel)};
    bool reaches_end_of_log = kernel->task.clock == kernel->ending.clock;
    lp_status status = lp_guest_confirm(guest, err);
    if (status != LP_OK) return status;
    run_on(guest);
    note_fate(guest, region_fate, ending_of(guest, reaches_end_of_log));
    lp_names_add_all(&guest->facts.warnings, &kernel->warnings);
    lp_reads_end(&kernel->reads);
    if (kernel->log.output) lp_log_summary(kernel);
    status = lp_log_finish(&kernel->log, err);
    guest->facts.log_error = kernel->log.write_error;
    const char *list = guest->program->read_list;
    return status == LP_OK && list ? lp_reads_save_paths(&kernel->reads, list, err) : status;
}
