#include "engine/sample/kept_windows.h"
#include "base/file.h"
#include "sim/sample/collector.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* False unless a capture of this version has written it. */
static bool read_ledger(const char *folder, lp_ledger *ledger)
{
    char *path = lp_path_in(folder, LP_LEDGER_NAME);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    free(path);
    if (fd < 0) return false;
    const bool is_whole = read(fd, ledger, sizeof *ledger) == sizeof *ledger;
    close(fd);
    return is_whole &&
           memcmp(ledger->signature, LP_LEDGER_SIGNATURE, sizeof LP_LEDGER_SIGNATURE) == 0;
}

static void remove_file(char *path)
{
    unlink(path);
    free(path);
}

void lp_remove_windows_folder(const char *path)
{
    lp_ledger ledger;
    if (!read_ledger(path, &ledger)) return;
    for (uint32_t i = 0; i < ledger.processes; i++) remove_file(lp_segments_path(path, i));
    remove_file(lp_path_in(path, LP_LEDGER_NAME));
    rmdir(path);
}

static lp_status check_sample(const lp_workload *workload, const char *path,
                              const lp_ledger *ledger, lp_error *err)
{
    if (ledger->is_exact == workload->exact &&
        ledger->plan.sampled_flows == lp_plan_for(workload->sample_size).sampled_flows)
        return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "%s was taken with another --exact or --sample-size, and child processes cannot "
                   "be replayed; give the same options, or run the program again",
                   path);
}

lp_status lp_find_windows_folder(const lp_workload *workload, char **path, lp_windows_folder *kind,
                                 lp_error *err)
{
    *kind = LP_WINDOWS_TEMPORARY;
    if (!workload->kept || workload->folder) return lp_temporary_folder(path, err);
    char *beside = lp_format("%s.windows", workload->kept);
    lp_ledger ledger;
    lp_status status = LP_OK;
    if (!workload->passes) lp_remove_windows_folder(beside);
    if (lp_workload_takes_all(workload) && !workload->passes) {
        *kind = LP_WINDOWS_TO_KEEP;
        if (mkdir(beside, LP_PRIVATE_FOLDER) != 0)
            status = lp_fail_errno(
                err, "give the log another name, since its windows cannot go in %s", beside);
    } else if (lp_workload_takes_all(workload) && read_ledger(beside, &ledger)) {
        *kind = LP_WINDOWS_KEPT;
        status = check_sample(workload, beside, &ledger, err);
    }
    if (status == LP_OK && *kind != LP_WINDOWS_TEMPORARY) {
        *path = beside;
        return LP_OK;
    }
    free(beside);
    return status == LP_OK ? lp_temporary_folder(path, err) : status;
}
