#include "sim/sample/segments.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { QUICK_LEVEL = -1 };

void lp_segment_file_release(lp_segment_file *file)
{
    ZSTD_freeCCtx(file->compressor);
    ZSTD_freeDCtx(file->decompressor);
    free(file->plain.items);
    free(file->stored.items);
    *file = (lp_segment_file){.fd = file->fd};
}

lp_status lp_segment_write(lp_segment_file *file, lp_segment segment, const struct iovec *pieces,
                           size_t count, lp_error *err)
{
    size_t size = 0;
    for (size_t i = 0; i < count; size += pieces[i++].iov_len) {
        LP_RESERVE(file->plain, size + pieces[i].iov_len);
        if (pieces[i].iov_len)
            memcpy(file->plain.items + size, pieces[i].iov_base, pieces[i].iov_len);
    }
    LP_RESERVE(file->stored, sizeof segment + ZSTD_compressBound(size));
    if (!file->compressor && !(file->compressor = ZSTD_createCCtx())) lp_out_of_memory(0);
    size_t stored_size =
        ZSTD_compressCCtx(file->compressor, file->stored.items + sizeof segment,
                          ZSTD_compressBound(size), file->plain.items, size, QUICK_LEVEL);
    if (ZSTD_isError(stored_size)) lp_out_of_memory(size);
    segment.size = (uint32_t)size;
    segment.stored_size = (uint32_t)stored_size;
    memcpy(file->stored.items, &segment, sizeof segment);
    for (size_t done = 0, all = sizeof segment + stored_size; done < all;) {
        ssize_t written = write(file->fd, file->stored.items + done, all - done);
        if (written < 0 && errno != EINTR)
            return lp_fail_errno(err, "cannot write a temporary file in $TMPDIR");
        done += (size_t)LP_MAX(written, 0);
    }
    return LP_OK;
}

lp_status lp_segment_write_batch(lp_segment_file *file, lp_segment segment, const lp_batch *batch,
                                 lp_error *err)
{
    lp_packed_batch packed;
    lp_pack_batch(batch, &packed);
    segment.kind = LP_SEGMENT_FLOWS;
    return lp_segment_write(file, segment, packed.pieces, LP_BATCH_PIECES, err);
}

bool lp_segment_at(const lp_segment_file *file, uint64_t offset, lp_segment *out)
{
    struct stat status;
    return pread(file->fd, out, sizeof *out, (off_t)offset) == sizeof *out &&
           fstat(file->fd, &status) == 0 && lp_segment_end(offset, out) <= (uint64_t)status.st_size;
}

lp_status lp_segment_read(lp_segment_file *file, uint64_t offset, const lp_segment *segment,
                          const void **bytes, lp_error *err)
{
    LP_RESERVE(file->stored, segment->stored_size);
    LP_RESERVE(file->plain, (size_t)segment->size + 1);
    if (!file->decompressor && !(file->decompressor = ZSTD_createDCtx())) lp_out_of_memory(0);
    *bytes = file->plain.items;
    bool is_sound = pread(file->fd, file->stored.items, segment->stored_size,
                          (off_t)(offset + sizeof *segment)) == segment->stored_size &&
                    ZSTD_decompressDCtx(file->decompressor, file->plain.items, segment->size,
                                        file->stored.items, segment->stored_size) == segment->size;
    return is_sound ? LP_OK : lp_fail(err, LP_SYSTEM, "a temporary file in $TMPDIR is damaged");
}
