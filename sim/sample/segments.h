/* sim/sample/segments.h: a temporary file of compressed records, for this build alone to read. */
#ifndef LP_SIM_SAMPLE_SEGMENTS_H
#define LP_SIM_SAMPLE_SEGMENTS_H
#include "sim/sample/packing.h"

typedef enum {
    LP_SEGMENT_FLOWS,      /* A packed batch. */
    LP_SEGMENT_TOUCHES,    /* Of a thread, since its last flows. */
    LP_SEGMENT_TALLY,      /* The lp_kernel_tallies since the thread's last. */
    LP_SEGMENT_MODULE,     /* An lp_segment_module and its path. */
    LP_SEGMENT_CODE,       /* For each instruction, an int32_t module or -1, and itself, packed. */
    LP_SEGMENT_STACKS,     /* The next lp_stacks of the code table. */
    LP_SEGMENT_PERF_MAP,   /* Its path. */
    LP_SEGMENT_HUGE_PAGES, /* An lp_address_range. */
    LP_SEGMENT_FACTS,      /* Packed, when the process has ended. */
    LP_SEGMENT_EXEC        /* The path of a program that may have replaced it, natively. */
} lp_segment_kind;

typedef struct {
    uint32_t id, stack;
    uint64_t count;
} lp_kernel_tally;

typedef struct {
    uint64_t address, length, file_offset;
} lp_segment_module;

typedef struct {
    uint32_t kind, size, stored_size;
    int32_t pid;
    /* The rest is for the first three kinds. */
    uint32_t thread;
    uint32_t lines; /* At most so many are used in it. */
    uint64_t slot;
    uint64_t flows, instructions; /* Of the thread so far. */
    char name[16];
} lp_segment;

/* Set the descriptor and zero the rest. */
typedef struct {
    int fd;
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    LP_ARRAY(char) plain, stored;
} lp_segment_file;

void lp_segment_file_release(lp_segment_file *file); /* The descriptor stays open. */

lp_status lp_segment_write(lp_segment_file *file, lp_segment segment, const struct iovec *pieces,
                           size_t count, lp_error *err);
lp_status lp_segment_write_batch(lp_segment_file *file, lp_segment segment, const lp_batch *batch,
                                 lp_error *err);

/* False where the file ends before the whole of it, as that of a killed process may. The next one
 * is at lp_segment_end(). */
bool lp_segment_at(const lp_segment_file *file, uint64_t offset, lp_segment *out);
/* The bytes last until the next call. */
lp_status lp_segment_read(lp_segment_file *file, uint64_t offset, const lp_segment *segment,
                          const void **bytes, lp_error *err);

static inline uint64_t lp_segment_end(uint64_t offset, const lp_segment *segment)
{
    return offset + sizeof *segment + segment->stored_size;
}
#endif
