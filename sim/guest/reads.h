/* sim/guest/reads.h: what one execution of a program has depended on: its files, its standard input
 * and its environment. A log keeps it, so that a later command can tell whether those have changed,
 * and can keep its outputs off them. The reads of child processes are not among them. */
#ifndef LP_SIM_GUEST_READS_H
#define LP_SIM_GUEST_READS_H
#include "sim/guest/file_state.h"
#include "sim/guest/log.h"
#include <time.h>

/* The start of what came through a descriptor that the program inherited. */
typedef struct {
    struct {
        int32_t fd;
        uint32_t is_whole; /* Its end was seen. */
        uint64_t bytes, digest;
    } logged;
    void *hasher; /* While it is being read. */
} lp_read_stream;

/* Empty when zeroed, and then nothing is noted. */
typedef struct {
    char *folder; /* Where the program started. NULL for a log that does not say. */
    /* As the program named them, so that a link or a relative name can be followed again. */
    lp_names paths;
    lp_file_state *states; /* One for each, as the program left it. */
    lp_names environment;
    LP_ARRAY(lp_read_stream) streams;

    bool is_noting;
    struct timespec began;
    lp_names sought; /* Paths that it has only examined, or did not find. */
} lp_reads;

void lp_reads_begin(lp_reads *reads, char *const *environment);
void lp_reads_free(lp_reads *reads);

/* `folder_fd` is the host's, or AT_FDCWD. An empty name is for the listing of that folder. */
void lp_reads_note(lp_reads *reads, int folder_fd, const char *name, bool was_read);
/* Gives the number of a new stream, counted from 1; or 0 if it needs no following. */
uint32_t lp_reads_follow(lp_reads *reads, int fd);
/* A size of 0 is the stream's end. */
void lp_reads_take(lp_reads *reads, uint32_t stream, const void *bytes, size_t size);
void lp_reads_end(lp_reads *reads);

/* Two parts of a log's summary. */
void lp_log_read_files(lp_log *log, lp_reads *reads);
void lp_log_read_setting(lp_log *log, lp_reads *reads);
/* From a log, in linux/summary.c. One of version 2 has none. Free *reads even after a failure. */
lp_status lp_reads_load(const char *log_path, lp_reads *reads, lp_error *err);

/* The absolute paths, each ended by a NUL, in a private file. */
lp_status lp_reads_save_paths(const lp_reads *reads, const char *path, lp_error *err);
lp_names lp_reads_load_paths(const char *path); /* None if it cannot be read. */

/* reads_compare.c: warns of all that the program would find different if this process ran it now.
 * It consumes as much of a piped input as the program did. */
void lp_reads_compare(const lp_reads *reads, lp_names *warnings);

enum { LP_MAX_STREAM_BYTES = 256 << 20 }; /* No more of a stream is compared. */
#endif
