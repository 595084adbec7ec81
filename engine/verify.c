#include "engine/verify.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/parallel.h"
#include "sim/core/execution.h"
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 16 };

struct lp_verifier {
    lp_program program;
    lp_input input;
    lp_region region;
    int kept_file;   /* The log, or the copy of the input. It has no name, so nothing is left. */
    char *kept_path; /* How this process and its children open it; NULL if there is none. */
};

typedef struct {
    const lp_verifier *verifier;
    const lp_scenario *const *scenarios;
    const lp_verify_options *options;
    lp_verdict *verdicts;
    pthread_mutex_t lock; /* Guards `done` and the progress callback. */
    size_t done;
} verification;

static lp_status make_kept_file(lp_verifier *verifier, lp_error *err)
{
    lp_status status = lp_temporary_file(&verifier->kept_file, err);
    if (status == LP_OK)
        verifier->kept_path = lp_format("/proc/%d/fd/%d", (int)getpid(), verifier->kept_file);
    return status;
}

static bool can_be_read_again(const char *path)
{
    struct stat file;
    if (strcmp(path, "-") == 0) return false;
    /* The reader explains a missing file or a folder. */
    return stat(path, &file) != 0 || S_ISREG(file.st_mode) || S_ISDIR(file.st_mode);
}

static lp_status copy_stream(FILE *from, const char *name, const char *copy_path, lp_error *err)
{
    FILE *copy = fopen(copy_path, "wbe");
    if (!copy) return lp_fail_errno(err, "cannot keep a copy of %s for --verify", name);
    char buffer[COPY_BYTES];
    size_t size = sizeof buffer;
    bool written = true;
    while (written && size == sizeof buffer) {
        size = fread(buffer, 1, sizeof buffer, from);
        written = fwrite(buffer, 1, size, copy) == size;
    }
    if (fclose(copy) != 0 || !written)
        return lp_fail_errno(err, "cannot keep a copy of %s in $TMPDIR for --verify", name);
    return ferror(from) ? lp_fail_errno(err, "cannot read %s", name) : LP_OK;
}

static lp_status keep_input(lp_verifier *verifier, lp_error *err)
{
    const char *path = verifier->input.path;
    lp_status status = make_kept_file(verifier, err);
    if (status != LP_OK) return status;
    verifier->input.path = verifier->kept_path;
    if (strcmp(path, "-") == 0)
        return copy_stream(stdin, "standard input", verifier->kept_path, err);
    FILE *from = fopen(path, "rbe");
    if (!from) return lp_fail_errno(err, "cannot open %s", path);
    status = copy_stream(from, path, verifier->kept_path, err);
    fclose(from);
    return status;
}

lp_status lp_verifier_new(const lp_program *program, const lp_input *input, const lp_region *region,
                          lp_verifier **out, lp_error *err)
{
    lp_verifier *verifier = LP_NEW(lp_verifier);
    lp_status status = LP_OK;
    verifier->region = *region;
    if (program) {
        verifier->program = *program;
        status = make_kept_file(verifier, err);
    } else {
        verifier->input = *input;
        if (!can_be_read_again(input->path)) status = keep_input(verifier, err);
    }
    if (status == LP_OK)
        *out = verifier;
    else
        lp_verifier_free(verifier);
    return status;
}

void lp_verifier_free(lp_verifier *verifier)
{
    if (!verifier) return;
    if (verifier->kept_path) close(verifier->kept_file);
    free(verifier->kept_path);
    free(verifier);
}

const lp_input *lp_verifier_input(const lp_verifier *verifier)
{
    return &verifier->input;
}

const char *lp_verifier_log(const lp_verifier *verifier)
{
    return verifier->program.argv ? verifier->kept_path : NULL;
}

static bool report_progress(verification *work, size_t newly_done)
{
    const lp_verify_options *options = work->options;
    pthread_mutex_lock(&work->lock);
    work->done += newly_done;
    bool goes_on = !options->progress || options->progress(options->progress_context, work->done);
    pthread_mutex_unlock(&work->lock);
    return goes_on;
}

static bool poll_progress(void *context, uint64_t instructions)
{
    (void)instructions;
    return report_progress(context, 0);
}

static lp_status simulate(verification *work, const lp_scenario *scenario, lp_verdict *verdict,
                          lp_error *err)
{
    const lp_verifier *verifier = work->verifier;
    lp_sim_options options = {.progress = poll_progress, .progress_context = work};
    if (verifier->program.argv) {
        lp_execution execution = {&verifier->program, &verifier->region, verifier->kept_path};
        verdict->mode = "execution";
        return lp_simulate_program(&execution, scenario, &options, &verdict->counters, NULL, err);
    }
    lp_source *source = NULL;
    verdict->mode = "trace";
    lp_status status = lp_input_open_flows(&verifier->input, &verifier->region, &source, err);
    if (status == LP_OK)
        status = lp_simulate_source(source, scenario, &options, &verdict->counters, err);
    lp_source_close(source);
    return status;
}

static lp_status verify_one(void *context, size_t index, lp_error *err)
{
    verification *work = context;
    const lp_scenario *scenario = work->scenarios[index];
    lp_verdict *verdict = &work->verdicts[index];
    *verdict = (lp_verdict){0};
    if (lp_sim_supports(scenario, &verdict->obstacle) == LP_OK) {
        lp_status status = simulate(work, scenario, verdict, err);
        uint64_t expected = work->options->instructions;
        if (status == LP_OK && expected && verdict->counters.instructions != expected)
            status = lp_fail(err, LP_BAD_INPUT,
                             "it committed %" PRIu64 " instructions where the graph saw %" PRIu64
                             "; did a file change in between?",
                             verdict->counters.instructions, expected);
        if (status != LP_OK) return lp_fail_at(err, status, "simulating '%s'", scenario->name);
        verdict->verified = true;
        verdict->cycles = verdict->counters.cycles;
    }
    if (report_progress(work, 1)) return LP_OK;
    return lp_fail(err, LP_INTERRUPTED, "verification was interrupted");
}

lp_status lp_verify(const lp_verifier *verifier, const lp_scenario *const *scenarios, size_t count,
                    const lp_verify_options *options, lp_verdict *verdicts, lp_error *err)
{
    verification work = {verifier, scenarios, options, verdicts, PTHREAD_MUTEX_INITIALIZER, 0};
    return lp_parallel_for(count, options->threads, verify_one, &work, err);
}
