/* Jobs as child processes, one for each core. */
#include "engine/campaign/executor.h"
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 10000, EXIT_NOT_STARTED = 127 };

static lp_status start(const char *script, const char *threads, pid_t *child, lp_error *err)
{
    pid_t parent = getpid(), forked = fork();
    if (forked < 0) return lp_fail_errno(err, "cannot start a job");
    *child = forked;
    if (forked) return LP_OK;
    /* A job dies with the campaign, so that a resumed one never races it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) execl("/bin/sh", "sh", script, threads, (char *)NULL);
    _exit(EXIT_NOT_STARTED);
}

static lp_status run(const lp_execution_site *site, const char *const *scripts, size_t count,
                     lp_error *err)
{
    size_t slots = LP_MIN(site->threads, count), started = 0, done = 0;
    pid_t *children = LP_NEW_ARRAY(pid_t, slots);
    char *threads = lp_format("%zu", site->threads / slots);
    lp_status status = LP_OK;
    while (status == LP_OK && done < count) {
        for (pid_t *child = children; status == LP_OK && child < children + slots; child++) {
            if (*child && waitpid(*child, NULL, WNOHANG) != 0) {
                *child = 0;
                done++;
            }
            if (!*child && started < count) status = start(scripts[started++], threads, child, err);
        }
        if (status == LP_OK) status = lp_site_progress(site, done, count, err);
        if (done < count) usleep(POLL_MICROSECONDS);
    }
    for (size_t i = 0; i < slots; i++)
        if (children[i] && kill(children[i], SIGTERM) == 0) waitpid(children[i], NULL, 0);
    free(threads);
    free(children);
    return status;
}

const lp_executor lp_local_executor = {.run = run};
