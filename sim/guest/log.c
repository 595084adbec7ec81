#include "sim/guest/log.h"
#include "sim/guest/memory.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { SIGNATURE_BYTES = 16, CHUNK_BYTES = 64 << 10 };

static const char signature[SIGNATURE_BYTES] = "longpole log 3\n";
static const char signature_2[SIGNATURE_BYTES] = "longpole log 2\n";

void lp_log_lose(lp_log *log)
{
    log->write_error = errno;
    /* The program may need the room. */
    __fpurge(log->output);
    log->may_be_lost &= ftruncate(fileno(log->output), 0) == 0;
}

static void write_file(lp_log *log, const void *bytes, size_t size)
{
    if (!log->write_error && log->most_bytes && log->position > log->most_bytes) {
        errno = EFBIG;
        lp_log_lose(log);
    }
    if (!log->write_error && (fwrite(bytes, 1, size, log->output) != size || fflush(log->output)))
        lp_log_lose(log);
}

static void write_chunk(lp_log *log, size_t size)
{
    LP_PUSH(log->checksums, XXH3_64bits(log->chunk, size));
    write_file(log, log->chunk, size);
}

static void put(lp_log *log, const void *bytes, uint64_t size)
{
    for (uint64_t done = 0, piece; done < size && !log->write_error; done += piece) {
        uint64_t used = log->position % CHUNK_BYTES;
        piece = LP_MIN(size - done, CHUNK_BYTES - used);
        memcpy(log->chunk + used, (const uint8_t *)bytes + done, piece);
        log->position += piece;
        if (used + piece == CHUNK_BYTES) write_chunk(log, CHUNK_BYTES);
    }
}

lp_status lp_log_record(lp_log *log, const char *path, lp_error *err)
{
    log->path = path;
    /* It holds the program's environment and input, so it is private even if it was not before. */
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0 || !(log->output = fdopen(fd, "w")))
        return lp_fail_errno(err, "cannot write %s", path);
    fchmod(fd, S_IRUSR | S_IWUSR);
    log->chunk = lp_alloc(CHUNK_BYTES, 1);
    put(log, signature, sizeof signature);
    if (getentropy(&log->id, sizeof log->id) != 0) log->id = (uint64_t)getpid();
    LP_LOG_VALUE(log, log->id);
    return LP_OK;
}

static uint64_t word_at(const lp_log *log, uint64_t offset)
{
    uint64_t word;
    memcpy(&word, log->input + offset, sizeof word);
    return word;
}

/* False unless the file is as long as its last word says. */
static bool find_body(lp_log *log)
{
    uint64_t bytes = word_at(log, log->file_bytes - sizeof bytes);
    uint64_t chunks = (bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
    log->body_bytes = LP_MIN(bytes, log->file_bytes);
    return log->file_bytes - log->body_bytes == (chunks + 1) * sizeof(uint64_t);
}

lp_status lp_log_replay(lp_log *log, const char *path, lp_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return lp_fail_errno(err, "cannot read %s", path);
    struct stat file;
    void *bytes = MAP_FAILED;
    if (fstat(fd, &file) == 0 && file.st_size >= SIGNATURE_BYTES)
        bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        close(fd);
    else
        *log = (lp_log){.path = path,
                        .position = SIGNATURE_BYTES,
                        .input = bytes,
                        .input_fd = fd,
                        .file_bytes = (uint64_t)file.st_size,
                        .body_bytes = (uint64_t)file.st_size,
                        .is_version_2 = memcmp(bytes, signature_2, SIGNATURE_BYTES) == 0};
    if (!log->input || (!log->is_version_2 && memcmp(bytes, signature, SIGNATURE_BYTES) != 0))
        return lp_fail(err, LP_BAD_INPUT,
                       "%s is not a system-call log of this version of Longpole; sample again",
                       path);
    if (!find_body(log))
        return lp_fail(err, LP_BAD_INPUT, "%s is cut short, or its end is damaged; sample again",
                       path);
    LP_LOG_VALUE(log, log->id);
    return lp_log_check(log, err);
}

lp_status lp_log_check(const lp_log *log, lp_error *err)
{
    if (log->damaged)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s is damaged in the 64 KiB from offset %" PRIu64 "; sample again",
                       log->path, log->checked_end - CHUNK_BYTES);
    if (log->diverged)
        return lp_fail(err, LP_BAD_INPUT,
                       "the program did not repeat its first execution, so this pass has no "
                       "answer: most likely its shared memory was changed by another process, "
                       "which cannot be replayed; `record --functional` it, and ask the recording");
    if (!log->write_error || log->may_be_lost) return LP_OK;
    errno = log->write_error;
    return lp_fail_errno(err, "cannot write the system-call log");
}

lp_status lp_log_finish(lp_log *log, lp_error *err)
{
    if (log->output) {
        if (log->position % CHUNK_BYTES) write_chunk(log, log->position % CHUNK_BYTES);
        write_file(log, log->checksums.items, log->checksums.count * sizeof(uint64_t));
        write_file(log, &log->position, sizeof log->position);
        if (fclose(log->output) != 0) log->write_error = errno;
        log->output = NULL;
    }
    return lp_log_check(log, err);
}

void lp_log_close(lp_log *log)
{
    if (log->output) fclose(log->output);
    if (log->input) {
        munmap((void *)log->input, log->file_bytes);
        close(log->input_fd);
    }
    free(log->chunk);
    free(log->checksums.items);
    *log = (lp_log){0};
}

static void check_next_chunk(lp_log *log)
{
    uint64_t index = LP_MAX(log->checked_end, log->position) / CHUNK_BYTES;
    uint64_t start = index * CHUNK_BYTES, size = LP_MIN(log->body_bytes - start, CHUNK_BYTES);
    log->checked_end = start + CHUNK_BYTES;
    log->diverged = log->damaged = XXH3_64bits(log->input + start, size) !=
                                   word_at(log, log->body_bytes + index * sizeof(uint64_t));
}

/* Whether the next `size` bytes are there, and sound. */
static bool holds(lp_log *log, uint64_t size)
{
    log->diverged |= log->position > log->body_bytes || size > log->body_bytes - log->position;
    while (!log->diverged && size && log->checked_end < log->position + size) check_next_chunk(log);
    return !log->diverged;
}

void lp_log_bytes(lp_log *log, void *bytes, uint64_t size)
{
    if (log->output) put(log, bytes, size);
    if (!log->input || !size) return;
    if (!holds(log, size)) {
        memset(bytes, 0, size);
        return;
    }
    memcpy(bytes, log->input + log->position, size);
    log->position += size;
}

char *lp_log_text(lp_log *log, const char *text)
{
    uint64_t length = text ? strlen(text) : 0;
    LP_LOG_VALUE(log, length);
    if (log->input && !holds(log, length)) length = 0;
    char *logged = log->input ? lp_alloc(length + 1, 1) : lp_strdup(text);
    lp_log_bytes(log, logged, length);
    return logged;
}

void lp_log_expect(lp_log *log, uint64_t value)
{
    uint64_t logged = value;
    LP_LOG_VALUE(log, logged);
    log->diverged |= logged != value;
    log->checks++;
}

static void seek(lp_log *log, uint64_t position)
{
    log->position = position;
    log->checked_end = 0;
}

uint64_t lp_log_begin_summary(lp_log *log)
{
    uint64_t position = log->summary_offset = log->position;
    if (!log->input) return position;
    seek(log, log->body_bytes - sizeof log->summary_offset);
    LP_LOG_VALUE(log, log->summary_offset);
    if (!log->diverged) seek(log, log->summary_offset);
    return position;
}

bool lp_log_summary_goes_on(const lp_log *log)
{
    return log->output || log->position + sizeof log->summary_offset < log->body_bytes;
}

void lp_log_end_summary(lp_log *log, uint64_t position)
{
    if (log->output) LP_LOG_VALUE(log, log->summary_offset);
    if (log->input && !log->diverged) seek(log, position);
}

static void pad_to_page(lp_log *log)
{
    static const uint8_t zeros[LP_PAGE_BYTES];
    if (log->output) put(log, zeros, lp_page_up(log->position) - log->position);
    log->position = lp_page_up(log->position);
}

uint64_t lp_log_pages(lp_log *log, const void *bytes, uint64_t size)
{
    pad_to_page(log);
    uint64_t offset = log->position;
    if (log->output) put(log, bytes, size);
    if (log->input && holds(log, size)) log->position += size;
    pad_to_page(log);
    return offset;
}
