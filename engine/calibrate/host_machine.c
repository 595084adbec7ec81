#include "engine/calibrate/host_machine.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/output.h"
#include "base/suggest.h"
#include "engine/calibrate/cpu.h"
#include "engine/calibrate/probes.h"
#include "scenarios/machine_text.h"
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool lp_names_host(const char *machine)
{
    return machine && lp_same_name(machine, LP_HOST_MACHINE);
}

const char *lp_host_base(lp_names *warnings)
{
    const lp_cpu cpu = lp_host_cpu();
    bool is_known;
    const char *name = lp_nearest_machine(&cpu, &is_known);
    if (is_known || !warnings) return name;
    if (*cpu.vendor)
        lp_names_printf(warnings,
                        "no shipped machine has the core of this CPU (family %" PRIu32
                        ", model %" PRIu32
                        "); what timing cannot find is taken from the nearest, %s",
                        cpu.family, cpu.model, name);
    else
        lp_names_printf(warnings, "only an x86-64 CPU can be recognized; %s stands in for this one",
                        name);
    return name;
}

static uint64_t digest_of(uint64_t digest, const char *text)
{
    while (*text) digest = lp_mix(digest + (uint8_t)*text++);
    return digest;
}

/* Computers may share a home, and a release may change the base, so the name depends on both. NULL
 * if there is no place for it. */
static char *cache_path(void)
{
    const char *root = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const bool has_root = root && *root == '/';
    lp_machine base;
    lp_error unused;
    if ((!has_root && !(home && *home)) ||
        lp_machine_load(lp_host_base(NULL), &base, &unused) != LP_OK)
        return NULL;
    const lp_cpu cpu = lp_host_cpu();
    char *keys = lp_machine_text(&base, false);
    char *identity = lp_format("%s %s %" PRIu32 " %" PRIu32 " %" PRIu32 " %d %" PRIu64, cpu.vendor,
                               cpu.brand, cpu.family, cpu.model, cpu.stepping, cpu.is_virtual,
                               cpu.caches[LP_LEVEL_LLC].bytes);
    char *path = lp_format("%s%s/longpole/host-%016" PRIx64 ".ini", has_root ? root : home,
                           has_root ? "" : "/.cache", digest_of(digest_of(0, keys), identity));
    free(identity);
    free(keys);
    return path;
}

/* Returns the folder that will hold the file, open, or -1. */
static int open_folder_of(char *path)
{
    int folder = -1;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, LP_PRIVATE_FOLDER);
        if (!strchr(slash + 1, '/')) folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        *slash = '/';
    }
    return folder;
}

static lp_status keep_text(const char *path, const char *text, lp_error *err)
{
    if (!path)
        return lp_fail(err, LP_SYSTEM,
                       "neither XDG_CACHE_HOME nor HOME names a folder to keep it in");
    return lp_write_file(path, text, strlen(text), err);
}

lp_status lp_host_machine_keep(const lp_calibration *calibration, lp_error *err)
{
    char *path = cache_path(), *text = lp_calibration_text(calibration, lp_host_base(NULL));
    int folder = path ? open_folder_of(path) : -1;
    lp_status status = keep_text(path, text, err);
    if (folder >= 0) close(folder);
    free(text);
    free(path);
    return status;
}

/* On success the caller frees *text. */
static lp_status calibrate_host(const lp_calibrate_options *options, const char *path, char **text,
                                lp_names *warnings, lp_names *notes, lp_error *err)
{
    lp_scenario base = {0};
    lp_calibration found = {0};
    lp_calibrate_options how = {.base = &base,
                                .progress = options->progress,
                                .progress_context = options->progress_context};
    lp_status status = lp_machine_load(lp_host_base(NULL), &base.machine, err);
    if (status == LP_OK) status = lp_calibrate(&how, &found, err);
    if (status == LP_OK) {
        lp_error reason;
        *text = lp_calibration_text(&found, base.machine.name);
        if (keep_text(path, *text, &reason) == LP_OK)
            lp_names_printf(notes, "this computer has been timed, and its machine is kept in %s",
                            path);
        else
            lp_names_printf(warnings, "this computer will be timed again in each run: %s",
                            reason.message);
    }
    lp_calibration_free(&found);
    return status;
}

/* A calibration that was cut short by noise says so for as long as it is used. */
static void repeat_warnings(const char *text, lp_names *warnings)
{
    static const char mark[] = "\n; Warning: ";
    for (const char *at = text; (at = strstr(at, mark));) {
        at += strlen(mark);
        lp_names_printf(warnings, "-c host: %.*s `longpole calibrate -c host` does that",
                        (int)strcspn(at, "\n"), at);
    }
}

lp_status lp_host_machine_load(const lp_calibrate_options *options, lp_machine *out,
                               lp_names *warnings, lp_names *notes, lp_error *err)
{
    enum { MOST_BYTES = 1 << 20 };
    const char *base = lp_host_base(warnings);
    if (lp_probes_check(err) != LP_OK) {
        lp_names_printf(warnings, "-c host is plain %s, since %s", base, err->message);
        return lp_machine_load(base, out, err);
    }
    char *path = cache_path(), *text = NULL;
    int folder = path ? open_folder_of(path) : -1;
    /* Jobs that start together would disturb each other's timing, and end with different machines.
     */
    if (folder >= 0 && access(path, F_OK) != 0) flock(folder, LOCK_EX);
    lp_status status = path && access(path, F_OK) == 0
                           ? lp_read_file(path, MOST_BYTES, &text, NULL, err)
                           : calibrate_host(options, path, &text, warnings, notes, err);
    if (folder >= 0) close(folder);
    if (status == LP_OK) {
        repeat_warnings(text, warnings);
        status = lp_machine_parse(LP_HOST_MACHINE, text, false, out, err);
        if (status != LP_OK && path)
            lp_fail_at(err, status, "%s, which `longpole calibrate -c host` writes anew", path);
    }
    free(text);
    free(path);
    return status;
}
