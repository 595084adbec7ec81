#include "sim/guest/log.h"
#include "sim/guest/memory.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char signature[16] = "longpole log 1\n";

lp_status lp_log_record(lp_log *log, const char *path, lp_error *err)
{
    if (!(log->output = fopen(path, "we"))) return lp_fail_errno(err, "cannot write %s", path);
    log->position = fwrite(signature, 1, sizeof signature, log->output);
    if (getentropy(&log->id, sizeof log->id) != 0) log->id = (uint64_t)getpid();
    LP_LOG_VALUE(log, log->id);
    return LP_OK;
}

lp_status lp_log_replay(lp_log *log, const char *path, lp_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return lp_fail_errno(err, "cannot read %s", path);
    struct stat file;
    void *bytes = MAP_FAILED;
    if (fstat(fd, &file) == 0 && (size_t)file.st_size >= sizeof signature)
        bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED) {
        close(fd);
    } else {
        *log = (lp_log){.input = bytes,
                        .input_fd = fd,
                        .size = (uint64_t)file.st_size,
                        .position = sizeof signature};
        LP_LOG_VALUE(log, log->id);
        if (memcmp(bytes, signature, sizeof signature) == 0) return LP_OK;
    }
    return lp_fail(err, LP_BAD_INPUT, "%s is not a system-call log of this version of Longpole",
                   path);
}

lp_status lp_log_check(const lp_log *log, lp_error *err)
{
    if (log->diverged)
        return lp_fail(err, LP_BAD_INPUT,
                       "the program did not repeat its recorded run: the system-call log is "
                       "damaged or cut short, or another process shares the program's memory");
    if (!log->write_error) return LP_OK;
    errno = log->write_error;
    return lp_fail_errno(err, "cannot write the system-call log");
}

lp_status lp_log_flush(lp_log *log, lp_error *err)
{
    if (log->output && fflush(log->output) != 0) log->write_error = errno;
    return lp_log_check(log, err);
}

void lp_log_close(lp_log *log)
{
    if (log->output) fclose(log->output);
    if (log->input) {
        munmap((void *)log->input, log->size);
        close(log->input_fd);
    }
    *log = (lp_log){0};
}

static void put(lp_log *log, const void *bytes, uint64_t size)
{
    if (size && fwrite(bytes, 1, size, log->output) != size) log->write_error = errno;
    log->position += size;
}

static bool holds(lp_log *log, uint64_t size)
{
    log->diverged |= log->position > log->size || size > log->size - log->position;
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
