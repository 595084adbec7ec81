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
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Raise it when a probe changes, or what is made of one, so that computers are timed again. */
enum { CALIBRATOR_VERSION = 2 };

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

/* Of the file's first line that starts so, if there is one. */
static uint64_t digest_of_line(uint64_t digest, const char *path, const char *start)
{
    FILE *file = fopen(path, "re");
    if (!file) return digest;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, file) > 0)
        found = strncmp(line, start, strlen(start)) == 0;
    if (found) digest = digest_of(digest, line);
    free(line);
    fclose(file);
    return digest;
}

/* What changes the timings of one and the same CPU. */
static uint64_t digest_of_software(void)
{
    struct utsname system;
    uint64_t digest = digest_of(CALIBRATOR_VERSION, uname(&system) == 0 ? system.release : "");
    digest = digest_of_line(digest, "/proc/cpuinfo", "microcode");
    return digest_of_line(digest, "/sys/kernel/mm/transparent_hugepage/enabled", "");
}

/* Computers may share a home, and an update may change the base or the timings, so the name depends
 * on all of these. NULL if there is no place for it. */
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
                           has_root ? "" : "/.cache",
                           digest_of(digest_of(digest_of_software(), keys), identity));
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

/* Each of its warnings tells of something that was not measured. */
static bool is_complete(const lp_calibration *calibration)
{
    return !calibration->warnings.texts.count;
}

static lp_status keep_text(const char *path, const char *text, lp_error *err)
{
    if (!path)
        return lp_fail(err, LP_SYSTEM,
                       "neither XDG_CACHE_HOME nor HOME names a folder to keep it in");
    return lp_write_file(path, text, strlen(text), err);
}

lp_status lp_host_machine_keep(const lp_calibration *calibration, lp_names *warnings, lp_error *err)
{
    if (!is_complete(calibration)) {
        lp_names_intern(warnings, "this calibration is incomplete, so it is not kept for -c host");
        return LP_OK;
    }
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
        for (size_t i = 0; i < found.warnings.texts.count; i++)
            lp_names_printf(warnings, "-c host: %s", found.warnings.texts.items[i]);
        if (lp_host_machine_keep(&found, warnings, &reason) != LP_OK)
            lp_names_printf(warnings, "this computer will be timed again in each run: %s",
                            reason.message);
        else if (is_complete(&found))
            lp_names_printf(notes, "this computer has been timed, and its machine is kept in %s",
                            path);
    }
    lp_calibration_free(&found);
    return status;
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
        status = lp_machine_parse(LP_HOST_MACHINE, text, false, out, err);
        if (status != LP_OK && path)
            lp_fail_at(err, status, "%s, which `longpole calibrate -c host` writes anew", path);
    }
    free(text);
    free(path);
    return status;
}
