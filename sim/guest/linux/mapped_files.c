/* Mapped files in the log. It holds what a file had when it was mapped, and from then on each part
 * of a mapping that a call of the guest's has changed from below, as a write to the file does. */
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int64_t result;
    uint64_t content_bytes; /* What the file has of the range. */
    char path[PATH_MAX];
} mapping_record;

/* 0 if it has never been mapped. */
static uint32_t number_of(const lp_linux *kernel, dev_t device, ino_t inode)
{
    uint32_t number = (uint32_t)kernel->mapped_files.count;
    for (; number; number--) {
        const lp_mapped_file *known = &kernel->mapped_files.items[number - 1];
        if (known->device == device && known->inode == inode) break;
    }
    return number;
}

/* The addresses at which an area shows a part of its file. They may be none. */
static lp_address_range shown_part(const lp_area *area, uint64_t from, uint64_t to)
{
    uint64_t size = area->end - area->start;
    return (lp_address_range){area->start + LP_MIN(from - LP_MIN(from, area->offset), size),
                              area->start + LP_MIN(to - LP_MIN(to, area->offset), size)};
}

void lp_number_mapping(lp_linux *kernel, lp_area *area, lp_mapped_file file)
{
    if (!kernel->log.output) return;
    if (!(area->file = number_of(kernel, file.device, file.inode))) {
        LP_PUSH(kernel->mapped_files, file);
        area->file = (uint32_t)kernel->mapped_files.count;
    }
    lp_mapped_file *known = &kernel->mapped_files.items[area->file - 1];
    known->bytes = LP_MAX(known->bytes, file.bytes);
    if (!area->shared) return;
    uint64_t end = area->offset + area->end - area->start;
    bool needs_copy = end > lp_page_up(file.bytes);
    for (size_t i = 0; i < kernel->memory.areas.count && !needs_copy; i++) {
        const lp_area *other = &kernel->memory.areas.items[i];
        lp_address_range twice = shown_part(other, area->offset, end);
        needs_copy = other->file == area->file && other->shared && twice.begin < twice.end;
    }
    if (needs_copy) lp_map_at(&kernel->stand_ins.copied, area->file);
}

static void map_from_host(lp_linux *kernel, lp_area *area, int host_fd, mapping_record *record)
{
    struct stat status;
    if (fstat(host_fd, &status) != 0) {
        record->result = -errno;
        return;
    }
    uint64_t bytes = (uint64_t)status.st_size;
    if (!lp_name_of_fd(host_fd, record->path)) strcpy(record->path, "(file)");
    if (bytes > area->offset)
        record->content_bytes = LP_MIN(area->end - area->start, bytes - area->offset);
    /* Each mapping of /dev/zero is memory of its own. */
    if (!S_ISCHR(status.st_mode))
        lp_number_mapping(kernel, area, (lp_mapped_file){status.st_dev, status.st_ino, bytes});
    record->result = lp_memory_map(&kernel->memory, area, area->shared ? MAP_SHARED : MAP_PRIVATE,
                                   host_fd, area->offset);
}

static void record_contents(lp_log *log, const lp_area *area, int host_fd, uint64_t size)
{
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, host_fd, (off_t)area->offset);
    if (contents == MAP_FAILED) {
        lp_log_lose(log);
        return;
    }
    lp_log_pages(log, contents, size);
    munmap(contents, size);
}

static int64_t map_from_log(lp_linux *kernel, lp_area area, uint64_t content_bytes)
{
    lp_log *log = &kernel->log;
    log->diverged |= content_bytes > area.end - area.start;
    int result = lp_stand_ins_map(&kernel->stand_ins, &kernel->memory, &area);
    if (result < 0 || !content_bytes) return result;
    uint64_t offset = lp_log_pages(log, NULL, content_bytes);
    if (log->diverged) return -EIO;
    if (lp_stand_ins_copy(&kernel->stand_ins, &area)) {
        bool copied =
            lp_memory_poke(&kernel->memory, area.start, log->input + offset, content_bytes);
        return copied ? 0 : -ENOMEM;
    }
    area.end = area.start + lp_page_up(content_bytes);
    return lp_memory_map(&kernel->memory, &area, MAP_PRIVATE, log->input_fd, offset);
}

int64_t lp_map_file(lp_linux *kernel, lp_area area, int host_fd)
{
    lp_log *log = &kernel->log;
    mapping_record record = {0};
    area.path = record.path;
    if (!lp_log_is_replaying(log)) map_from_host(kernel, &area, host_fd, &record);
    LP_LOG_VALUE(log, record);
    record.path[sizeof record.path - 1] = '\0';
    if (record.result < 0) return record.result;
    if (!log->is_version_2) LP_LOG_VALUE(log, area.file);
    if (lp_log_is_replaying(log))
        record.result = map_from_log(kernel, area, record.content_bytes);
    else if (lp_log_is_on(log) && record.content_bytes)
        record_contents(log, &area, host_fd, record.content_bytes);
    lp_note_module(kernel, area.start, area.end);
    return record.result;
}

void lp_log_mapped_contents(lp_linux *kernel, lp_address_range part, lp_effect_kind kind)
{
    if (kernel->log.output) lp_syscall_effect(kernel, kind, part.begin, part.end - part.begin);
    lp_log_effects(kernel);
}

static void patch_mappings(lp_linux *kernel, uint32_t number, lp_effect_kind kind, uint64_t from,
                           uint64_t to)
{
    for (size_t i = 0; i < kernel->memory.areas.count; i++) {
        const lp_area *area = &kernel->memory.areas.items[i];
        lp_address_range part = shown_part(area, from, to);
        if (area->file == number && part.begin < part.end)
            lp_syscall_effect(kernel, kind, part.begin, part.end - part.begin);
    }
}

static uint32_t number_of_fd(const lp_linux *kernel, int host_fd, struct stat *status)
{
    if (!kernel->log.output || fstat(host_fd, status) != 0) return 0;
    return number_of(kernel, status->st_dev, status->st_ino);
}

void lp_file_was_written(lp_linux *kernel, const lp_file *file, int64_t offset, int64_t size)
{
    if (size <= 0 || (file->kind != LP_FILE_PLAIN && file->kind != LP_FILE_OUTPUT)) return;
    lp_change_note_file(kernel, file);
    struct stat status;
    uint32_t number = number_of_fd(kernel, file->host_fd, &status);
    if (!number) return;
    if (fcntl(file->host_fd, F_GETFL) & O_APPEND) offset = status.st_size - size;
    if (offset < 0) offset = lseek(file->host_fd, 0, SEEK_CUR) - size;
    lp_mapped_file *known = &kernel->mapped_files.items[number - 1];
    known->bytes = LP_MAX(known->bytes, (uint64_t)status.st_size);
    patch_mappings(kernel, number, LP_EFFECT_PATCHED, (uint64_t)offset, (uint64_t)(offset + size));
}

void lp_file_was_resized(lp_linux *kernel, const struct stat *status)
{
    uint32_t number = kernel->log.output ? number_of(kernel, status->st_dev, status->st_ino) : 0;
    if (!number) return;
    lp_mapped_file *known = &kernel->mapped_files.items[number - 1];
    patch_mappings(kernel, number, LP_EFFECT_CUT, (uint64_t)status->st_size, known->bytes);
    known->bytes = (uint64_t)status->st_size;
}

void lp_note_bus_error(lp_linux *kernel, uint64_t address)
{
    const lp_area *area = lp_memory_area(&kernel->memory, address);
    if (!area || !area->file) return;
    kernel->task.bus_error_count++;
    if (kernel->log.output)
        LP_PUSH(kernel->bus_errors, (lp_bus_error){kernel->task.clock, address});
}

const lp_bus_error *lp_next_bus_error(const lp_linux *kernel)
{
    uint32_t next = kernel->task.bus_error_count;
    bool is_ahead = lp_log_is_replaying(&kernel->log) && next < kernel->bus_errors.count &&
                    kernel->bus_errors.items[next].clock >= kernel->task.clock;
    return is_ahead ? &kernel->bus_errors.items[next] : NULL;
}

static int64_t call_ftruncate(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    lp_change_begin(kernel);
    struct stat status;
    if (ftruncate(file->host_fd, (off_t)arguments[1]) != 0) return -errno;
    lp_change_note_file(kernel, file);
    if (fstat(file->host_fd, &status) == 0) lp_file_was_resized(kernel, &status);
    return 0;
}

static int64_t call_truncate(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const char *name = lp_syscall_string(kernel, arguments[0]);
    if (!name) return -EFAULT;
    lp_path path;
    lp_path_resolve(kernel, (uint64_t)AT_FDCWD, name, &path);
    lp_change_begin(kernel);
    struct stat status;
    if (truncate(path.host, (off_t)arguments[1]) != 0) return -errno;
    lp_change_note(kernel, name);
    if (stat(path.host, &status) == 0) lp_file_was_resized(kernel, &status);
    return 0;
}

static int64_t call_fallocate(lp_linux *kernel, lp_thread *thread, const uint64_t *arguments)
{
    const lp_file *file = lp_file_at(kernel, arguments[0]);
    if (!file) return -EBADF;
    int mode = (int)arguments[1];
    lp_change_begin(kernel);
    if (fallocate(file->host_fd, mode, (off_t)arguments[2], (off_t)arguments[3]) != 0)
        return -errno;
    lp_change_note_file(kernel, file);
    struct stat status;
    uint32_t number = number_of_fd(kernel, file->host_fd, &status);
    if (!number) return 0;
    lp_file_was_resized(kernel, &status);
    bool shifts = mode & (FALLOC_FL_COLLAPSE_RANGE | FALLOC_FL_INSERT_RANGE);
    if (mode & ~FALLOC_FL_KEEP_SIZE)
        patch_mappings(kernel, number, LP_EFFECT_PATCHED, arguments[2],
                       shifts ? (uint64_t)status.st_size : arguments[2] + arguments[3]);
    return 0;
}

const lp_syscall_rule lp_mapped_file_calls[] = {LP_EXTERNAL(fallocate, call_fallocate),
                                                LP_EXTERNAL(ftruncate, call_ftruncate),
                                                LP_EXTERNAL(truncate, call_truncate),
                                                {0}};
