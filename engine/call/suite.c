#include "engine/call/suite.h"
#include "base/file.h"
#include "engine/call/destination.h"
#include "engine/call/model.h"
#include <string.h>

/* A job on another node is beyond the reach of a watch on the file. */
static lp_status spare_workloads(const lp_call *call, const lp_campaign_file *file, lp_error *err)
{
    lp_status status = LP_OK;
    for (size_t w = 0; w < file->workloads.count; w++) {
        const lp_ini_list lists[] = {file->workloads.items[w].reads,
                                     file->workloads.items[w].traces};
        for (size_t l = 0; l < LP_COUNT_OF(lists); l++)
            for (size_t i = 0; status == LP_OK && i < lists[l].count; i++)
                status = lp_call_will_read(call, lists[l].items[i], err);
    }
    return status;
}

static bool is_same_text(const char *text, const char *other)
{
    return strcmp(text ? text : "", other ? other : "") == 0;
}

/* A campaign has one baseline. Where none is named, it is that of its recordings, which must then
 * agree. A trace that cannot be read is left for its job to tell of. */
static lp_status find_recording(const lp_campaign_file *file, const char **path, lp_error *err)
{
    lp_recorded_machine first = {0}, other;
    lp_status status = LP_OK;
    for (size_t w = 0; w < file->workloads.count; w++) {
        const lp_ini_list *traces = &file->workloads.items[w].traces;
        for (size_t i = 0; status == LP_OK && i < traces->count; i++) {
            struct stat trace;
            lp_error unreadable;
            if (stat(traces->items[i], &trace) != 0 || !S_ISREG(trace.st_mode)) continue;
            lp_input_peek(&(lp_input){.path = traces->items[i]}, &other, &unreadable);
            if (other.text && !first.text) {
                *path = traces->items[i];
                first = other;
                continue;
            }
            if (other.text &&
                !(is_same_text(first.text, other.text) && is_same_text(first.edits, other.edits)))
                status = lp_fail(err, LP_BAD_INPUT,
                                 "%s and %s were recorded on different machines; name the one to "
                                 "compare them on, with -c or with `machine` under [campaign]",
                                 first.origin, other.origin);
            lp_recorded_machine_release(&other);
        }
    }
    lp_recorded_machine_release(&first);
    return status;
}

static lp_status load_baseline(lp_call *call, const lp_campaign_file *file, lp_error *err)
{
    lp_input recording = {0};
    if (!call->machine) call->machine = file->machine;
    lp_status status = call->machine ? LP_OK : find_recording(file, &recording.path, err);
    return status == LP_OK ? lp_call_baseline_for(call, &recording, &call->baseline, err) : status;
}

/* Jobs run `longpole`. A program that links the library has it beside itself or on the PATH. */
static char *find_longpole(const lp_call *call)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (call->client || !self) return self;
    char *beside = lp_path_beside(self, "longpole"), *found = lp_program_in("/", beside);
    free(beside);
    free(self);
    return found ? found : lp_program_in("/", "longpole");
}

lp_status lp_suite_open(lp_call *call, const char *path, lp_suite_options options, lp_suite *suite,
                        lp_error *err)
{
    *suite = (lp_suite){.longpole = find_longpole(call)};
    if (!suite->longpole)
        return lp_fail(err, LP_SYSTEM,
                       "cannot find the executable longpole, which a campaign's jobs run");
    suite->campaign = (lp_campaign){
        .baseline = &call->baseline.scenario,
        .longpole = suite->longpole,
        .executor = options.executor,
        .site = {&suite->file, &suite->store, (unsigned)call->threads, lp_call_progress_of, call},
        .store = &suite->store,
        .quick = call->quick,
        .any_baseline = call->any_baseline};
    lp_status status = lp_campaign_file_load(path, &suite->file, err);
    for (size_t w = 0; w < suite->file.workloads.count; w++) {
        suite->file.workloads.items[w].repeatable |= call->repeatable;
        suite->file.workloads.items[w].stop |= call->stop;
    }
    if (status == LP_OK) status = spare_workloads(call, &suite->file, err);
    if (status == LP_OK) status = load_baseline(call, &suite->file, err);
    if (status == LP_OK) status = lp_call_check_outputs(call, err);
    if (status == LP_OK)
        status = lp_store_open(options.results ? options.results : suite->file.results,
                               &suite->store, err);
    call->ending = &suite->campaign.ending;
    call->title = lp_strdup(path);
    lp_call_begin_phase(call, "running", "jobs", 0);
    lp_call_interrupt(call);
    return status;
}

static void tell_outputs_of_programs(const lp_call *call, const lp_suite *suite)
{
    const lp_campaign *campaign = &suite->campaign;
    for (size_t i = 0; i < campaign->reads.texts.count; i++)
        lp_call_has_read(call, campaign->reads.texts.items[i]);
    const bool is_watched = !campaign->jobs_reused && campaign->executor == LP_EXECUTE_LOCALLY &&
                            campaign->ending.kind == LP_FINISHED;
    for (size_t w = 0; w < suite->file.workloads.count; w++) {
        const lp_campaign_workload *workload = &suite->file.workloads.items[w];
        if (!workload->program.count || (is_watched && !workload->is_sampled)) continue;
        char **argv = LP_NEW_ARRAY(char *, workload->program.count + 1);
        memcpy(argv, workload->program.items, workload->program.count * sizeof *argv);
        lp_call_doubt_outputs(call, workload->directory, argv);
        free(argv);
    }
}

void lp_suite_finished(lp_call *call, const lp_suite *suite)
{
    const lp_campaign *campaign = &suite->campaign;
    tell_outputs_of_programs(call, suite);
    lp_call_note(call, "%zu jobs run, %zu reused from %s", campaign->jobs_run,
                 campaign->jobs_reused, suite->store.folder);
    lp_call_warn_all(call, &campaign->warnings);
}

void lp_suite_close(lp_suite *suite)
{
    lp_campaign_release(&suite->campaign);
    lp_store_close(&suite->store);
    lp_campaign_file_release(&suite->file);
    free(suite->longpole);
}
