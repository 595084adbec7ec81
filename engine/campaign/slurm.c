/* Jobs as Slurm job arrays. All those of one results folder share a job name, by which a resumed
 * campaign finds them. It needs sbatch, squeue and scancel, and no accounting. */
#include "base/text.h"
#include "engine/campaign/executor.h"
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ARRAY_SIZE = 1000, /* Within Slurm's default MaxArraySize. */
    TICK_MICROSECONDS = 100000,
    MOST_TICKS_BETWEEN_POLLS = 150,
    FAILED_POLLS = 5 /* A busy controller times out now and then. */
};

static lp_text command_for(const lp_execution_site *site, const char *program, const char *option)
{
    lp_text command = {0};
    lp_text_printf(&command, "%s --%s=longpole-%.16s", program, option,
                   lp_digest_of(site->store->folder).text);
    return command;
}

/* A command about our jobs, on the clusters that sbatch sends them to. */
static lp_text command_on_clusters(const lp_execution_site *site, const char *program)
{
    const char *clusters = getenv("SBATCH_CLUSTERS");
    for (size_t i = 0; i < site->file->slurm.count; i++) {
        const char *option = site->file->slurm.items[i];
        if (lp_starts_with(option, "--clusters=") || lp_starts_with(option, "--cluster="))
            clusters = strchr(option, '=') + 1;
    }
    lp_text command = command_for(site, program, "name");
    if (clusters && *clusters) {
        lp_text_add(&command, " --clusters=");
        lp_text_add_shell(&command, clusters);
    }
    return command;
}

/* Frees the command, every outside word of which is quoted. *output has both of its streams. */
static lp_status call(lp_text *command, lp_text *output, lp_error *err)
{
    enum { EXIT_NOT_FOUND = 127 };
    char *program = lp_format("%.*s", (int)strcspn(command->bytes, " "), command->bytes);
    lp_text_add(command, " </dev/null 2>&1");
    FILE *stream = popen(command->bytes, "re"); // NOLINT(cert-env33-c)
    lp_status status = stream ? LP_OK : lp_fail_errno(err, "cannot run %s", program);
    char block[BUFSIZ];
    for (size_t size; stream && (size = fread(block, 1, sizeof block, stream));)
        lp_text_add_bytes(output, block, size);
    int ending = stream ? pclose(stream) : 0;
    const char *said = lp_text_string(output);
    if (ending && WIFEXITED(ending) && WEXITSTATUS(ending) == EXIT_NOT_FOUND)
        status = lp_fail(err, LP_SYSTEM,
                         "cannot find Slurm's %s; install it, or use --executor local", program);
    else if (ending)
        status =
            lp_fail(err, LP_SYSTEM, "%s failed: %.*s", program, (int)strcspn(said, "\n"), said);
    free(program);
    lp_text_free(command);
    return status;
}

static lp_status count_queued(const lp_execution_site *site, size_t *queued, lp_error *err)
{
    lp_text command =
        command_on_clusters(site, "squeue --me --all --noheader --array --format=task:%i");
    lp_text output = {0};
    lp_status status = call(&command, &output, err);
    *queued = 0;
    for (const char *at = lp_text_string(&output); (at = strstr(at, "task:")); at++) ++*queued;
    lp_text_free(&output);
    return status;
}

static void cancel(const lp_execution_site *site)
{
    lp_text command = command_on_clusters(site, "scancel"), output = {0};
    lp_error unused;
    call(&command, &output, &unused);
    lp_text_free(&output);
}

/* Polls less and less often, to spare a shared controller. */
static lp_status wait_for_queue(const lp_execution_site *site, size_t total,
                                unsigned failures_allowed, lp_error *err)
{
    lp_status status = LP_OK;
    for (unsigned ticks = 2, failures = 0; status == LP_OK;
         ticks = LP_MIN(ticks + 1, MOST_TICKS_BETWEEN_POLLS)) {
        size_t queued;
        status = count_queued(site, &queued, err);
        if (status == LP_OK && !queued) return LP_OK;
        failures = status == LP_OK ? 0 : failures + 1;
        if (failures > failures_allowed) return status;
        total = LP_MAX(total, queued);
        status = LP_OK;
        for (unsigned tick = 0; status == LP_OK && tick < ticks; tick++) {
            usleep(TICK_MICROSECONDS);
            status = lp_site_progress(site, failures ? 0 : total - queued, total, err);
        }
    }
    cancel(site);
    return status;
}

static lp_status drain(const lp_execution_site *site, lp_error *err)
{
    return wait_for_queue(site, 0, 0, err);
}

static lp_status store_array(const lp_store *store, const char *const *scripts, size_t count,
                             char **path, lp_error *err)
{
    lp_text text = {0};
    lp_text_add(&text, "#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n");
    for (size_t i = 0; i < count; i++) {
        lp_text_printf(&text, "%zu) job=", i);
        lp_text_add_shell(&text, scripts[i]);
        lp_text_add(&text, " ;;\n");
    }
    lp_text_add(&text, "esac\nexec /bin/sh \"$job\" \"${SLURM_CPUS_PER_TASK:-1}\"\n");
    lp_status status = lp_store_put(store, text.bytes, "array.sh", path, err);
    lp_text_free(&text);
    return status;
}

static lp_status submit(const lp_execution_site *site, const char *const *scripts, size_t count,
                        lp_error *err)
{
    char *array = NULL;
    lp_status status = store_array(site->store, scripts, count, &array, err);
    if (status == LP_OK) {
        /* Each job keeps its own log: sbatch would read % in the path of one as a pattern. */
        lp_text command = {0}, output = {0};
        lp_text_add(&command, "sbatch --output=/dev/null");
        for (size_t i = 0; i < site->file->slurm.count; i++) {
            lp_text_add(&command, " ");
            lp_text_add_shell(&command, site->file->slurm.items[i]);
        }
        lp_text named = command_for(site, command.bytes, "job-name");
        lp_text_printf(&named, " --array=0-%zu ", count - 1);
        lp_text_add_shell(&named, array);
        status = call(&named, &output, err);
        lp_text_free(&command);
        lp_text_free(&output);
    }
    free(array);
    return status;
}

static lp_status run(const lp_execution_site *site, const char *const *scripts, size_t count,
                     lp_error *err)
{
    lp_status status = LP_OK;
    for (size_t first = 0; status == LP_OK && first < count; first += ARRAY_SIZE)
        status = submit(site, scripts + first, LP_MIN(count - first, ARRAY_SIZE), err);
    return status == LP_OK ? wait_for_queue(site, count, FAILED_POLLS, err) : status;
}

const lp_executor lp_slurm_executor = {drain, run};
