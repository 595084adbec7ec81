#include "engine/workload.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "engine/sample/captures.h"
#include "engine/sample/spans.h"
#include "engine/wrong_paths/completion.h"
#include "mfir/region.h"
#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool lp_repeatable_by_default(void)
{
    const char *variable = getenv("LONGPOLE_REPEATABLE");
    return variable && strcmp(variable, "1") == 0;
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool can_be_read_once(const char *path)
{
    struct stat file;
    if (is_standard_input(path)) return true;
    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

static lp_status copy_pipe(const char *path, const char *copy_path, lp_error *err)
{
    FILE *from = is_standard_input(path) ? stdin : fopen(path, "rbe");
    if (!from) return lp_fail_errno(err, "cannot open %s", path);
    lp_output *copy = NULL;
    lp_status status = lp_output_open(copy_path, LP_OUTPUT_PRIVATE, &copy, err);
    char block[1 << 16];
    while (status == LP_OK && !feof(from)) {
        size_t size = fread(block, 1, sizeof block, from);
        status = ferror(from) ? lp_fail_errno(err, "cannot read %s", path)
                              : lp_output_write(copy, block, size, err);
    }
    if (from != stdin) fclose(from);
    return lp_output_finish(copy, status, err);
}

/* The guest writes into it, and so keeps its mode. */
static lp_status create_log(const lp_workload *workload, lp_error *err)
{
    return lp_write_private_file(workload->kept, "", 0, err);
}

lp_status lp_workload_keep(lp_workload *workload, lp_error *err)
{
    if (workload->kept) return LP_OK;
    assert(workload->passes == 0);
    bool is_program = workload->program.argv != NULL;
    if (!is_program && !can_be_read_once(workload->input.path)) return LP_OK;
    lp_status status = lp_temporary_folder(&workload->folder, err);
    if (status != LP_OK) return status;
    workload->kept = lp_path_in(workload->folder, is_program ? "system-calls" : "piped-input");
    return is_program ? create_log(workload, err)
                      : copy_pipe(workload->input.path, workload->kept, err);
}

void lp_workload_try_to_keep(lp_workload *workload)
{
    if (!workload->program.argv || workload->kept || workload->passes) return;
    lp_error unreported;
    workload->guest.may_lose_log = true;
    if (lp_workload_keep(workload, &unreported) == LP_OK) return;
    workload->log_error = errno;
    lp_workload_release(workload);
}

lp_status lp_workload_check_log(const lp_workload *workload, lp_error *err)
{
    if (!workload->log_error) return LP_OK;
    if (workload->log_error == EFBIG)
        return lp_fail(err, LP_UNSUPPORTED,
                       "a replay needs the log of the program's system calls in $TMPDIR, which "
                       "outgrew 1 GiB or the limit on a file's size; give the program less input, "
                       "or `record` it and ask the recording");
    return lp_fail(err, LP_SYSTEM,
                   "a replay needs the log of the program's system calls, which could not be "
                   "written in %s: %s; set TMPDIR to a folder with room",
                   workload->folder ? workload->folder : "any temporary folder",
                   strerror(workload->log_error));
}

lp_status lp_workload_use_log(lp_workload *workload, const char *path, bool is_recorded,
                              lp_error *err)
{
    lp_workload_release(workload);
    workload->kept = lp_strdup(path);
    workload->passes = is_recorded;
    return is_recorded ? LP_OK : create_log(workload, err);
}

void lp_workload_give_stacks(lp_workload *workload, bool gives)
{
    workload->guest.stacks = gives;
    workload->input.stacks = gives ? LP_STACKS_ANY : LP_STACKS_OFF;
}

bool lp_workload_can_reopen(const lp_workload *workload)
{
    if (workload->captures && workload->captures->spool) return true;
    return workload->kept || workload->recording ||
           (!workload->program.argv && workload->input.path &&
            !can_be_read_once(workload->input.path));
}

void lp_workload_release(lp_workload *workload)
{
    lp_captures_free(workload->captures);
    workload->captures = NULL;
    lp_remove_tree(workload->folder);
    free(workload->folder);
    free(workload->kept);
    workload->folder = workload->kept = NULL;
}

void lp_workload_set_baseline(lp_workload *workload, const lp_machine *baseline)
{
    workload->program.announces_avx512 = baseline->x86_avx512 == LP_AVX512_ANNOUNCED;
    workload->program.lacks_avx512 = baseline->x86_avx512 == LP_AVX512_ABSENT;
}

void lp_workload_warm_for(lp_workload *workload, const lp_machine *machine)
{
    /* Lines do not spread evenly over the sets, so a quarter more are needed to fill them all. */
    uint64_t lines = (machine->l2_size + machine->llc_size) / LP_LINE_BYTES * 5 / 4;
    workload->window_lines = LP_MAX(workload->window_lines, lines);
    if (workload->region.warm_lines)
        workload->region.warm_lines = LP_MAX(workload->region.warm_lines, lines);
}

lp_input lp_workload_input(const lp_workload *workload)
{
    lp_input input = workload->input;
    if (input.path && workload->kept) input.path = workload->kept;
    return input;
}

static lp_status open_recording(const lp_workload *workload, lp_source **out, lp_error *err)
{
    lp_source *whole;
    lp_status status = lp_mfir_open_flows(workload->recording, &whole, err);
    if (status == LP_OK)
        *out = lp_region_source(whole, lp_mfir_name(workload->recording), &workload->region, 0);
    return status;
}

bool lp_workload_takes_all(const lp_workload *workload)
{
    const lp_region *region = &workload->region;
    return !region->skip && !region->start_at && !region->warmup && !region->count &&
           !region->thread && !region->only && region->markers != LP_MARKERS_ON;
}

bool lp_workload_may_have_windows(const lp_workload *workload)
{
    if (workload->region.count || workload->guest.span_count) return false;
    if (workload->program.argv) return !workload->exact || lp_workload_takes_all(workload);
    return !workload->exact && !workload->recorded_costs && !workload->recording;
}

bool lp_workload_replays(const lp_workload *workload)
{
    return workload->program.argv && !lp_captured_for(workload->captures, NULL);
}

bool lp_workload_reads_input(const lp_workload *workload)
{
    const lp_captures *captures = workload->captures;
    return !workload->program.argv && !(captures && (captures->spool || captures->all.count));
}

bool lp_workload_can_capture_again(const lp_workload *workload)
{
    const lp_windows *windows = lp_captured_for(workload->captures, NULL);
    return windows && windows->can_be_repeated && !windows->facts.interrupted &&
           lp_workload_can_reopen(workload);
}

static void describe_spans(const lp_workload *workload, lp_source_facts *facts)
{
    const lp_source_facts *sample = workload->sample;
    for (size_t i = 0; sample && i < sample->windows.count; i++)
        LP_PUSH(facts->windows, sample->windows.items[i]);
    if (sample) facts->whole_instructions = sample->whole_instructions;
}

lp_status lp_workload_open_input(const lp_workload *workload, lp_source **out, lp_error *err)
{
    if (workload->recording) return open_recording(workload, out, err);
    const lp_captures *captures = workload->captures;
    if (captures && captures->spool) return lp_spool_reopen(captures->spool, out, err);
    lp_input input = lp_workload_input(workload);
    lp_status status = lp_input_open_flows(&input, &workload->region, out, err);
    if (status != LP_OK || !workload->guest.span_count) return status;
    *out = lp_spans_source(*out, workload->guest.spans, workload->guest.span_count);
    describe_spans(workload, &(*out)->facts);
    return LP_OK;
}

static lp_status open_input_for(const lp_workload *workload, const lp_machine *machine,
                                lp_source **out, lp_error *err)
{
    lp_status status = lp_workload_open_input(workload, out, err);
    return status == LP_OK ? lp_complete_wrong_paths(out, machine, err) : status;
}

static lp_status open_program(const lp_workload *workload, const lp_machine *machine, bool values,
                              bool is_first, lp_source **out, lp_error *err)
{
    lp_status status = is_first ? LP_OK : lp_workload_check_log(workload, err);
    if (status != LP_OK) return status;
    assert(is_first || workload->kept);
    lp_program_options options = {.wrong_paths = machine, .guest = workload->guest};
    options.guest.values |= values;
    options.guest.record_log = is_first ? workload->kept : NULL;
    options.guest.replay_log = is_first ? NULL : workload->kept;
    status = lp_program_open(&workload->program, machine, &workload->region, &options, out, err);
    if (status == LP_OK) describe_spans(workload, &(*out)->facts);
    return status;
}

lp_status lp_workload_reopen(const lp_workload *workload, const lp_machine *machine,
                             lp_source **out, lp_error *err)
{
    if (lp_workload_replays(workload))
        return open_program(workload, machine, false, false, out, err);
    lp_windows *windows = lp_captured_for(workload->captures, machine);
    if (!windows) return open_input_for(workload, machine, out, err);
    *out = lp_windows_open(windows);
    return LP_OK;
}

lp_status lp_workload_open(lp_workload *workload, const lp_machine *machine, bool values,
                           lp_source **out, lp_error *err)
{
    lp_source *captured = NULL;
    lp_status status = lp_workload_may_have_windows(workload)
                           ? lp_open_captured(workload, machine, values, &captured, err)
                           : LP_OK;
    workload->is_running = workload->program.argv && !captured;
    if (captured) *out = captured;
    if (captured || status != LP_OK) return status;
    bool is_first = workload->passes++ == 0;
    if (!workload->program.argv) return open_input_for(workload, machine, out, err);
    return open_program(workload, machine, values, is_first, out, err);
}

char *lp_workload_name(const lp_workload *workload)
{
    if (!workload->program.argv)
        return lp_strdup(is_standard_input(workload->input.path) ? "standard input"
                                                                 : workload->input.path);
    lp_text name = {0};
    for (char *const *word = workload->program.argv; *word; word++) {
        if (name.length) lp_text_add(&name, " ");
        lp_text_add_shell(&name, *word);
    }
    return lp_text_take(&name);
}
