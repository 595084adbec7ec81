/* What a replay must know before it starts, though the recording knows it only at its end. */
#include "base/hash.h"
#include "sim/guest/linux/calls.h"
#include "sim/guest/linux/origin.h"
#include <fcntl.h>
#include <string.h>

/* A larger input is taken to have changed if its times have. */
enum { LARGEST_DIGESTED_BYTES = 256 << 20, NAMED_INPUTS = 3 };

typedef struct {
    int64_t bytes; /* -1 if it is not there. */
    struct timespec changed;
    uint64_t digest;
} input_state;

uint64_t lp_linux_digest(const lp_linux *kernel)
{
    lp_engine *engine = kernel->engine;
    uint64_t registers[LP_MAX_DWARF_REGISTERS];
    uint64_t digest = lp_mix(kernel->task.clock) + engine->get(engine, LP_ABI_PC);
    for (unsigned i = engine->dwarf_registers(engine, registers); i-- > 0;)
        if (!(kernel->isa->unsteady_registers >> i & 1)) digest = lp_mix(digest) + registers[i];
    return digest;
}

void lp_note_input(lp_linux *kernel, int host_fd)
{
    char path[PATH_MAX];
    if (!kernel->log.output) return;
    int flags = fcntl(host_fd, F_GETFL);
    struct stat status;
    if (flags & (O_WRONLY | O_PATH) || fstat(host_fd, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    bool is_output = flags & O_RDWR && !status.st_size;
    if (!is_output && lp_name_of_fd(host_fd, path)) lp_names_number(&kernel->inputs, path);
}

static input_state state_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return (input_state){.bytes = -1};
    return (input_state){status.st_size, status.st_ctim, 0};
}

/* A file that was only touched, or copied with the sample, has not. */
static bool has_changed(const char *path, input_state then)
{
    input_state now = state_of(path);
    if (then.bytes <= 0 || now.bytes != then.bytes)
        return then.bytes >= 0 && now.bytes != then.bytes;
    return memcmp(&now.changed, &then.changed, sizeof now.changed) != 0 &&
           (!then.digest || lp_file_digest(path) != then.digest);
}

/* Each is as the program left it, so that its own changes do not count. */
static void log_inputs(lp_linux *kernel)
{
    lp_log *log = &kernel->log;
    bool replays = lp_log_is_replaying(log);
    uint64_t count = kernel->inputs.texts.count, changed = 0;
    LP_LOG_VALUE(log, count);
    for (uint64_t i = 0; i < count && !log->diverged; i++) {
        char *path = lp_log_text(log, replays ? NULL : kernel->inputs.texts.items[i]);
        input_state state = replays ? (input_state){0} : state_of(path);
        if (state.bytes > 0 && state.bytes <= LARGEST_DIGESTED_BYTES)
            state.digest = lp_file_digest(path);
        LP_LOG_VALUE(log, state);
        if (replays && has_changed(path, state) && changed++ < NAMED_INPUTS)
            lp_names_printf(&kernel->warnings,
                            "%s has changed since the program read it, and these figures are for "
                            "what it held then; sample again to use what it holds now",
                            path);
        free(path);
    }
    if (changed > NAMED_INPUTS)
        lp_names_printf(&kernel->warnings, "%llu more of the files that it read have changed",
                        (unsigned long long)(changed - NAMED_INPUTS));
}

static void log_copied_files(lp_log *log, lp_map *copied)
{
    uint64_t count = copied->count;
    LP_LOG_VALUE(log, count);
    for (size_t i = 0, slot = 0; i < count && !log->diverged; i++) {
        uint64_t number = 0;
        if (log->output) {
            while (!copied->entries[slot].used) slot++;
            number = copied->entries[slot++].key;
        }
        LP_LOG_VALUE(log, number);
        if (log->input) lp_map_at(copied, number);
    }
}

static void log_bus_errors(lp_linux *kernel)
{
    uint64_t count = kernel->bus_errors.count;
    LP_LOG_VALUE(&kernel->log, count);
    for (size_t i = 0; i < count && !kernel->log.diverged; i++) {
        if (i == kernel->bus_errors.count) LP_PUSH(kernel->bus_errors, (lp_bus_error){0});
        LP_LOG_VALUE(&kernel->log, kernel->bus_errors.items[i]);
    }
}

void lp_log_summary(lp_linux *kernel)
{
    lp_log *log = &kernel->log;
    if (!lp_log_is_on(log) || log->is_version_2) return;
    uint64_t position = lp_log_begin_summary(log);
    LP_LOG_VALUE(log, kernel->ending);
    log_copied_files(log, &kernel->stand_ins.copied);
    log_bus_errors(kernel);
    log_inputs(kernel);
    if (lp_log_summary_goes_on(log)) lp_log_named_functions(log, &kernel->functions);
    lp_log_end_summary(log, position);
}
