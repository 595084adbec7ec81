#include "sim/guest/reads.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* NULL if it has been removed. */
static char *folder_of(int fd)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return fd == AT_FDCWD ? getcwd(NULL, 0) : realpath(link, NULL);
}

void lp_reads_begin(lp_reads *reads, char *const *environment)
{
    reads->is_noting = true;
    if (!(reads->folder = folder_of(AT_FDCWD))) reads->folder = lp_strdup(".");
    clock_gettime(CLOCK_REALTIME, &reads->began);
    for (; *environment; environment++) lp_names_number(&reads->environment, *environment);
}

void lp_reads_free(lp_reads *reads)
{
    for (size_t i = 0; i < reads->streams.count; i++)
        XXH3_freeState(reads->streams.items[i].hasher);
    free(reads->streams.items);
    free(reads->folder);
    free(reads->states);
    lp_names_free(&reads->paths);
    lp_names_free(&reads->environment);
    lp_names_free(&reads->sought);
    *reads = (lp_reads){0};
}

/* The path as seen from the folder, if it lies within it. */
static const char *relative_to(const char *folder, const char *path)
{
    const size_t length = strlen(folder);
    if (!lp_starts_with(path, folder) || path[length] != '/') return path;
    return path[length + 1] ? path + length + 1 : "./";
}

void lp_reads_note(lp_reads *reads, int folder_fd, const char *name, bool was_read)
{
    if (!reads->is_noting) return;
    char *folder = *name == '/' ? NULL : folder_of(folder_fd);
    if (!folder && *name != '/') return;
    char *path = lp_path_in(folder, name);
    if (!lp_starts_with(path, "/proc/") && !lp_starts_with(path, "/sys/"))
        lp_names_number(was_read ? &reads->paths : &reads->sought,
                        folder ? relative_to(reads->folder, path) : path);
    free(path);
    free(folder);
}

/* A file is known in advance, however the program goes on to read it. */
static void take_file(lp_read_stream *stream, int fd, uint64_t file_bytes)
{
    const size_t size = LP_MIN(file_bytes, LP_MAX_STREAM_BYTES);
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (bytes == MAP_FAILED) return;
    stream->logged.is_whole = size == file_bytes;
    stream->logged.bytes = size;
    stream->logged.digest = XXH3_64bits(bytes, size);
    if (bytes) munmap(bytes, size);
}

uint32_t lp_reads_follow(lp_reads *reads, int fd)
{
    struct stat file;
    if (!reads->is_noting || fstat(fd, &file) != 0) return 0;
    lp_read_stream stream = {.logged.fd = fd};
    if (S_ISREG(file.st_mode)) {
        take_file(&stream, fd, (uint64_t)file.st_size);
    } else {
        if (!(stream.hasher = XXH3_createState())) lp_out_of_memory(0);
        XXH3_64bits_reset(stream.hasher);
    }
    LP_PUSH(reads->streams, stream);
    return stream.hasher ? (uint32_t)reads->streams.count : 0;
}

void lp_reads_take(lp_reads *reads, uint32_t number, const void *bytes, size_t size)
{
    lp_read_stream *stream = &reads->streams.items[number - 1];
    if (stream->logged.is_whole || stream->logged.bytes == LP_MAX_STREAM_BYTES) return;
    stream->logged.is_whole = !size;
    size = LP_MIN(size, LP_MAX_STREAM_BYTES - stream->logged.bytes);
    XXH3_64bits_update(stream->hasher, bytes, size);
    stream->logged.bytes += size;
}

static bool is_later(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec > other.tv_nsec;
}

void lp_reads_end(lp_reads *reads)
{
    for (size_t i = 0; i < reads->sought.texts.count; i++) {
        char *path = lp_path_in(reads->folder, reads->sought.texts.items[i]);
        struct stat file;
        /* One that it has made or changed since is an output. */
        if (stat(path, &file) != 0 || !is_later(file.st_ctim, reads->began))
            lp_names_number(&reads->paths, reads->sought.texts.items[i]);
        free(path);
    }
    for (size_t i = 0; i < reads->streams.count; i++) {
        lp_read_stream *stream = &reads->streams.items[i];
        if (stream->hasher) stream->logged.digest = XXH3_64bits_digest(stream->hasher);
    }
}

/* False if a replay has met the name twice, as no recording has it. */
static bool log_name(lp_log *log, lp_names *names, size_t index)
{
    char *text = lp_log_text(log, log->output ? names->texts.items[index] : NULL);
    log->diverged |= lp_names_number(names, text) != index;
    free(text);
    return !log->diverged;
}

void lp_log_read_files(lp_log *log, lp_reads *reads)
{
    uint64_t count = reads->paths.texts.count;
    LP_ARRAY(lp_file_state) states = {0};
    if (log->output) states.items = lp_file_states(reads->folder, &reads->paths);
    LP_LOG_VALUE(log, count);
    for (size_t i = 0; i < count && log_name(log, &reads->paths, i); i++) {
        if (!log->output) LP_PUSH(states, (lp_file_state){0});
        LP_LOG_VALUE(log, states.items[i]);
    }
    reads->states = states.items;
}

void lp_log_read_setting(lp_log *log, lp_reads *reads)
{
    char *folder = lp_log_text(log, reads->folder);
    free(reads->folder);
    reads->folder = folder;
    uint64_t variables = reads->environment.texts.count, streams = reads->streams.count;
    LP_LOG_VALUE(log, variables);
    for (size_t i = 0; i < variables && log_name(log, &reads->environment, i);) i++;
    LP_LOG_VALUE(log, streams);
    for (size_t i = 0; i < streams && !log->diverged; i++) {
        if (i == reads->streams.count) LP_PUSH(reads->streams, (lp_read_stream){0});
        LP_LOG_VALUE(log, reads->streams.items[i].logged);
    }
}

lp_status lp_reads_save_paths(const lp_reads *reads, const char *path, lp_error *err)
{
    lp_text list = {0};
    for (size_t i = 0; i < reads->paths.texts.count; i++) {
        char *whole = lp_path_in(reads->folder, reads->paths.texts.items[i]);
        lp_text_add_bytes(&list, whole, strlen(whole) + 1);
        free(whole);
    }
    lp_status status = lp_write_private_file(path, list.bytes, list.length, err);
    lp_text_free(&list);
    return status;
}

lp_names lp_reads_load_paths(const char *path)
{
    lp_names paths = {0};
    char *list = NULL;
    size_t size = 0;
    lp_error absent;
    lp_read_file(path, SIZE_MAX, &list, &size, &absent);
    for (size_t at = 0; at < size; at += strlen(list + at) + 1) lp_names_number(&paths, list + at);
    free(list);
    return paths;
}
