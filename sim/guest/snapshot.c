#include "sim/guest/snapshot.h"
#include "sim/guest/backing.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_PAGES = 256, PIECE_BYTES = PIECE_PAGES * LP_PAGE_BYTES };

enum { SIGNATURE_BYTES = 24 };
static const char signatures[][SIGNATURE_BYTES] = {
    [1] = "longpole checkpoint 1\n", [2] = "longpole checkpoint 2\n"};

lp_snapshot lp_snapshot_create(const char *path, int version, lp_error *err)
{
    lp_snapshot snapshot = {.path = path, .compressor = ZSTD_createCCtx(), .err = err};
    if (!snapshot.compressor) lp_out_of_memory(0);
    ZSTD_CCtx_setParameter(snapshot.compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(snapshot.compressor, ZSTD_c_checksumFlag, 1);
    snapshot.status = lp_output_open(path, LP_OUTPUT_UNNAMED, &snapshot.output, err);
    if (snapshot.status != LP_OK) return snapshot;
    fchmod(fileno(lp_output_file(snapshot.output)), S_IRUSR | S_IWUSR);
    snapshot.status = lp_output_write(snapshot.output, signatures[version], SIGNATURE_BYTES, err);
    return snapshot;
}

lp_snapshot lp_snapshot_open(const char *path, int version, lp_error *err)
{
    lp_snapshot snapshot = {.path = path, .input = fopen(path, "re"), .err = err};
    char start[SIGNATURE_BYTES];
    if (!snapshot.input)
        snapshot.status = lp_fail_errno(err, "cannot read %s", path);
    else if (!fread(start, sizeof start, 1, snapshot.input) ||
             memcmp(start, signatures[version], sizeof start) != 0)
        snapshot.status =
            lp_fail(err, LP_BAD_INPUT,
                    "%s is not a checkpoint of this version of Longpole; sample again", path);
    return snapshot;
}

lp_status lp_snapshot_finish(lp_snapshot *snapshot)
{
    ZSTD_freeCCtx(snapshot->compressor);
    free(snapshot->frame.items);
    if (snapshot->input) fclose(snapshot->input);
    if (!snapshot->output) return snapshot->status;
    return lp_output_finish(snapshot->output, snapshot->status, snapshot->err);
}

bool lp_snapshot_has_ended(lp_snapshot *snapshot)
{
    return snapshot->input && ungetc(getc(snapshot->input), snapshot->input) == EOF;
}

bool lp_snapshot_require(lp_snapshot *snapshot, bool holds)
{
    if (!holds && snapshot->input && snapshot->status == LP_OK)
        snapshot->status = lp_fail(snapshot->err, LP_BAD_INPUT,
                                   "%s is damaged or cut short, before offset %ld; sample again",
                                   snapshot->path, ftell(snapshot->input));
    return snapshot->status == LP_OK;
}

static void write_block(lp_snapshot *snapshot, const void *bytes, size_t size)
{
    size_t written = ZSTD_compress2(snapshot->compressor, snapshot->frame.items,
                                    snapshot->frame.capacity, bytes, size);
    if (ZSTD_isError(written)) lp_out_of_memory(size);
    uint32_t stored = (uint32_t)written;
    snapshot->status = lp_output_write(snapshot->output, &stored, sizeof stored, snapshot->err);
    if (snapshot->status == LP_OK)
        snapshot->status =
            lp_output_write(snapshot->output, snapshot->frame.items, stored, snapshot->err);
}

static bool read_block(lp_snapshot *snapshot, void *bytes, size_t size)
{
    uint32_t stored;
    return fread(&stored, sizeof stored, 1, snapshot->input) &&
           stored <= snapshot->frame.capacity &&
           fread(snapshot->frame.items, stored, 1, snapshot->input) &&
           ZSTD_decompress(bytes, size, snapshot->frame.items, stored) == size;
}

void lp_snapshot_bytes(lp_snapshot *snapshot, void *bytes, size_t size)
{
    if (snapshot->status != LP_OK) return;
    LP_RESERVE(snapshot->frame, ZSTD_compressBound(size));
    if (snapshot->input)
        lp_snapshot_require(snapshot, read_block(snapshot, bytes, size));
    else
        write_block(snapshot, bytes, size);
}

void lp_snapshot_area(lp_snapshot *snapshot, lp_area *area, lp_names *paths)
{
    struct {
        uint64_t start, end, offset;
        int32_t protection;
        uint32_t shared : 1, file : 31;
        char path[PATH_MAX];
    } stored = {area->start, area->end, area->offset, area->protection, area->shared,
                area->file,  ""};
    if (area->path) snprintf(stored.path, sizeof stored.path, "%s", area->path);
    LP_SNAPSHOT_VALUE(snapshot, stored);
    stored.path[sizeof stored.path - 1] = '\0';
    *area = (lp_area){.start = stored.start,
                      .end = stored.end,
                      .protection = stored.protection,
                      .shared = stored.shared,
                      .path = *stored.path ? lp_names_intern(paths, stored.path) : NULL,
                      .offset = stored.offset,
                      .file = stored.file};
}

/* Reading through /proc gets at protected pages, and does not fault past the end of a file. */
typedef struct {
    int memory_fd, page_map_fd, backing;
    const lp_stand_ins *stand_ins;
    uint8_t *bytes;
} page_reader;

/* False only where it is sure that the pages are zeros. */
static bool may_be_in_use(const page_reader *reader, const lp_area *area, lp_address_range piece)
{
    if (lp_stand_ins_is_view(reader->stand_ins, area))
        return lp_stand_ins_have_data(reader->stand_ins, area, piece);
    if (area->shared || (area->path && !lp_stand_ins_copy(reader->stand_ins, area))) return true;
    if (reader->backing) return lp_backing_has_data(reader->backing, piece);
    const uint64_t present_or_swapped = UINT64_C(3) << 62;
    uint64_t entries[PIECE_PAGES];
    size_t count = (piece.end - piece.begin) / LP_PAGE_BYTES, size = count * sizeof *entries;
    off_t offset = (off_t)(piece.begin / LP_PAGE_BYTES * sizeof *entries);
    if (pread(reader->page_map_fd, entries, size, offset) != (ssize_t)size) return true;
    for (size_t i = 0; i < count; i++)
        if (entries[i] & present_or_swapped) return true;
    return false;
}

static void write_contents(lp_snapshot *snapshot, const page_reader *reader, const lp_area *area)
{
    for (uint64_t start = area->start; start < area->end; start += PIECE_BYTES) {
        lp_address_range piece = {start, LP_MIN(start + PIECE_BYTES, area->end)};
        if (!may_be_in_use(reader, area, piece)) continue;
        ssize_t size = pread(reader->memory_fd, reader->bytes, piece.end - start, (off_t)start);
        if (size <= 0 && !area->path && snapshot->status == LP_OK)
            snapshot->status = lp_fail_errno(snapshot->err, "cannot read the program's memory");
        if (size <= 0) break;
        piece.end = start + (uint64_t)size;
        LP_SNAPSHOT_VALUE(snapshot, piece);
        lp_snapshot_bytes(snapshot, reader->bytes, (size_t)size);
    }
    LP_SNAPSHOT_VALUE(snapshot, (lp_address_range){0});
}

static void write_areas(lp_snapshot *snapshot, lp_memory *memory, const lp_stand_ins *stand_ins)
{
    page_reader reader = {open("/proc/self/mem", O_RDONLY | O_CLOEXEC),
                          open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC), memory->backing,
                          stand_ins, lp_alloc(PIECE_BYTES, 1)};
    for (size_t i = 0; i < memory->areas.count; i++) {
        lp_snapshot_area(snapshot, &memory->areas.items[i], &memory->paths);
        write_contents(snapshot, &reader, &memory->areas.items[i]);
    }
    close(reader.memory_fd);
    close(reader.page_map_fd);
    free(reader.bytes);
}

static void read_area(lp_snapshot *snapshot, lp_memory *memory, lp_stand_ins *stand_ins,
                      uint8_t *bytes)
{
    lp_area area = {0};
    lp_snapshot_area(snapshot, &area, &memory->paths);
    if (snapshot->status != LP_OK) return;
    int result = lp_stand_ins_map(stand_ins, memory, &area);
    for (lp_address_range piece = {0}; result == 0;) {
        LP_SNAPSHOT_VALUE(snapshot, piece);
        uint64_t size = piece.end - piece.begin;
        bool fits = piece.begin >= area.start && piece.begin < piece.end && piece.end <= area.end;
        if (!piece.end || !lp_snapshot_require(snapshot, fits && size <= PIECE_BYTES)) break;
        lp_snapshot_bytes(snapshot, bytes, size);
        if (!lp_memory_poke(memory, piece.begin, bytes, size)) result = -ENOMEM;
    }
    errno = -result;
    if (result < 0)
        snapshot->status = lp_fail_errno(snapshot->err, "cannot load %s", snapshot->path);
}

void lp_snapshot_memory(lp_snapshot *snapshot, lp_memory *memory, lp_stand_ins *stand_ins)
{
    uint64_t count = memory->areas.count;
    LP_SNAPSHOT_VALUE(snapshot, count);
    LP_SNAPSHOT_VALUE(snapshot, memory->file_bytes);
    if (!snapshot->input) {
        write_areas(snapshot, memory, stand_ins);
        return;
    }
    lp_memory_clear(memory);
    uint8_t *bytes = lp_alloc(PIECE_BYTES, 1);
    for (uint64_t i = 0; i < count && snapshot->status == LP_OK; i++)
        read_area(snapshot, memory, stand_ins, bytes);
    free(bytes);
}
