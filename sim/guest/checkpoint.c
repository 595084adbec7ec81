#include "sim/guest/checkpoint.h"
#include "base/text.h"
#include "sim/guest/linux/origin.h"
#include "sim/guest/state.h"
#include <dirent.h>
#include <inttypes.h>
#include <string.h>

#define SUFFIX ".checkpoint"

/* A thread is stored with the first of its registers. The rest, which only AVX-512 needs, end the
 * file. */
enum {
    FIRST_REGISTER_BYTES = 1024,
    MORE_REGISTER_BYTES = LP_MAX_REGISTER_BYTES - FIRST_REGISTER_BYTES
};

/* Positions mean the same only under the same options. */
static void describe_region(const lp_region *region, char *text, size_t size)
{
    static const char *const markers[] = {"", " --markers on", " --markers off"};
    const char *const options[][2] = {
        {"start-at", region->start_at}, {"thread", region->thread}, {"only", region->only}};
    lp_text words = {0};
    lp_text_printf(&words, "--skip %" PRIu64 "%s", region->skip, markers[region->markers]);
    for (size_t i = 0; i < LP_COUNT_OF(options); i++)
        if (options[i][1]) lp_text_printf(&words, " --%s %s", options[i][0], options[i][1]);
    snprintf(text, size, "%s", words.bytes);
    lp_text_free(&words);
}

static void transfer_origin(lp_snapshot *snapshot, const lp_log *log, const lp_region *region)
{
    struct {
        uint64_t log_id;
        char region[1024];
    } own = {log->id, ""}, stored;
    describe_region(region, own.region, sizeof own.region);
    stored = own;
    LP_SNAPSHOT_VALUE(snapshot, stored);
    stored.region[sizeof stored.region - 1] = '\0';
    if (snapshot->status != LP_OK) return;
    if (stored.log_id != own.log_id)
        snapshot->status = lp_fail(
            snapshot->err, LP_BAD_INPUT,
            "%s is a checkpoint of another binary or another run; sample again", snapshot->path);
    else if (strcmp(stored.region, own.region) != 0)
        snapshot->status = lp_fail(snapshot->err, LP_BAD_INPUT, "%s was made with `%s`, not `%s`",
                                   snapshot->path, stored.region, own.region);
}

/* A rebuilt library would get the figures of the old one. */
static void transfer_module(lp_snapshot *snapshot, lp_area *module, lp_names *paths)
{
    lp_snapshot_area(snapshot, module, paths);
    if (!lp_snapshot_require(snapshot, module->path)) return;
    uint64_t digest = lp_file_digest(module->path), stored = digest;
    LP_SNAPSHOT_VALUE(snapshot, stored);
    if (snapshot->status == LP_OK && digest && stored && digest != stored)
        snapshot->status =
            lp_fail(snapshot->err, LP_BAD_INPUT,
                    "%s is a checkpoint of another binary: %s has changed since; sample again",
                    snapshot->path, module->path);
}

/* The guest's list only grows, so those that it already has are the first of the file's. */
static void transfer_modules(lp_snapshot *snapshot, lp_linux *kernel)
{
    uint64_t count = kernel->modules.count;
    LP_SNAPSHOT_VALUE(snapshot, count);
    for (uint64_t i = 0; i < count && snapshot->status == LP_OK; i++) {
        if (i == kernel->modules.count) LP_PUSH(kernel->modules, (lp_area){0});
        transfer_module(snapshot, &kernel->modules.items[i], &kernel->memory.paths);
    }
}

static void transfer_threads(lp_snapshot *snapshot, lp_linux *kernel)
{
    lp_engine *engine = kernel->engine;
    engine->save(engine, lp_current_thread(kernel)->registers);
    bool is_old = kernel->log.is_version_2;
    uint64_t count = kernel->threads.count;
    lp_snapshot_bytes(snapshot, &kernel->task, is_old ? LP_VERSION_2_TASK_BYTES : sizeof(lp_task));
    LP_SNAPSHOT_VALUE(snapshot, count);
    if (!lp_snapshot_require(snapshot, kernel->task.current < count &&
                                           kernel->task.leader < count &&
                                           count <= LP_MAX_GUEST_THREADS))
        return;
    LP_RESERVE(kernel->threads, count);
    kernel->threads.count = count;
    size_t rest = (is_old ? LP_VERSION_2_THREAD_BYTES : sizeof(lp_thread)) - LP_MAX_REGISTER_BYTES;
    size_t size = FIRST_REGISTER_BYTES + rest;
    char *packed = lp_alloc(count, size);
    for (size_t i = 0; i < count; i++) {
        const char *thread = (char *)&kernel->threads.items[i];
        memcpy(mempcpy(packed + i * size, thread, FIRST_REGISTER_BYTES),
               thread + LP_MAX_REGISTER_BYTES, rest);
    }
    lp_snapshot_bytes(snapshot, packed, count * size);
    for (size_t i = 0; i < count && snapshot->input; i++) {
        char *thread = (char *)&kernel->threads.items[i];
        memset(mempcpy(thread, packed + i * size, FIRST_REGISTER_BYTES), 0, MORE_REGISTER_BYTES);
        memcpy(thread + LP_MAX_REGISTER_BYTES, packed + i * size + FIRST_REGISTER_BYTES, rest);
        kernel->threads.items[i].held_fd = 0; /* It was the recording's. */
    }
    free(packed);
    engine->restore(engine, lp_current_thread(kernel)->registers);
}

static void transfer_more_registers(lp_snapshot *snapshot, lp_linux *kernel)
{
    if (snapshot->status != LP_OK || lp_snapshot_has_ended(snapshot)) return;
    for (size_t i = 0; i < kernel->threads.count; i++)
        lp_snapshot_bytes(snapshot, kernel->threads.items[i].registers + FIRST_REGISTER_BYTES,
                          MORE_REGISTER_BYTES);
    kernel->engine->restore(kernel->engine, lp_current_thread(kernel)->registers);
}

static lp_status transfer(lp_snapshot snapshot, lp_guest *guest)
{
    lp_linux *kernel = &guest->kernel;
    lp_roi *roi = &guest->roi;
    transfer_origin(&snapshot, &kernel->log, roi->region);
    transfer_modules(&snapshot, kernel);
    transfer_threads(&snapshot, kernel);
    if (!kernel->log.is_version_2)
        LP_SNAPSHOT_ARRAY(&snapshot, kernel->queued_signals, LP_MAX_QUEUED_SIGNALS);
    LP_SNAPSHOT_VALUE(&snapshot, kernel->log.position);
    LP_SNAPSHOT_VALUE(&snapshot, roi->state);
    lp_gate_transfer(&roi->gate, &snapshot, kernel, roi->state.thread, roi->state.after_call);
    lp_snapshot_memory(&snapshot, &kernel->memory, &kernel->stand_ins);
    lp_warmth_transfer(guest, &snapshot);
    transfer_more_registers(&snapshot, kernel);
    return lp_snapshot_finish(&snapshot);
}

static int version_for(const lp_log *log)
{
    return log->is_version_2 ? 1 : 2;
}

static char *path_of(const char *folder, uint64_t position)
{
    return lp_format("%s/%" PRIu64 SUFFIX, folder, position);
}

lp_status lp_checkpoint_save(const char *folder, lp_guest *guest, lp_error *err)
{
    char *path = path_of(folder, guest->roi.state.position);
    lp_status status =
        transfer(lp_snapshot_create(path, version_for(&guest->kernel.log), err), guest);
    free(path);
    return status;
}

/* One more than the position of the last checkpoint at or before `limit`, or 0 if there is none. */
static lp_status find_last(const char *folder, uint64_t limit, uint64_t *past, lp_error *err)
{
    *past = 0;
    DIR *entries = opendir(folder);
    if (!entries) return lp_fail_errno(err, "cannot read the checkpoints in %s", folder);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        char *rest;
        uint64_t position = strtoull(entry->d_name, &rest, 10);
        if (rest > entry->d_name && strcmp(rest, SUFFIX) == 0 && position <= limit)
            *past = LP_MAX(*past, position + 1);
    }
    closedir(entries);
    return LP_OK;
}

lp_status lp_checkpoint_find(const char *folder, uint64_t position, const lp_linux *kernel,
                             const lp_roi *roi, char **path, lp_error *err)
{
    uint64_t past;
    lp_status status = find_last(folder, position, &past, err);
    bool has_run = kernel->threads.items[0].instructions;
    *path = past > roi->state.position + has_run ? path_of(folder, past - 1) : NULL;
    return status;
}

lp_status lp_checkpoint_load(const char *path, lp_guest *guest, lp_error *err)
{
    return transfer(lp_snapshot_open(path, version_for(&guest->kernel.log), err), guest);
}
