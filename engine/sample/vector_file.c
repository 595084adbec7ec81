/* SimPoint's .bb: a line "T:BLOCK:INSTRUCTIONS :BLOCK:INSTRUCTIONS " for each interval. */
#include "engine/sample/vectors.h"
#include "mfir/container/stream.h"
#include <ctype.h>
#include <gsl/gsl_statistics_double.h>
#include <inttypes.h>
#include <string.h>

void lp_vectors_write(const lp_block_vectors *vectors, FILE *file)
{
    for (size_t interval = 0, at = 0; interval < vectors->ends.count; interval++) {
        fputc('T', file);
        for (; at < vectors->ends.items[interval]; at++)
            fprintf(file, ":%" PRIu32 ":%" PRIu32 " ", vectors->counts.items[at].block,
                    vectors->counts.items[at].instructions);
        fputc('\n', file);
    }
}

static bool read_field(char **text, uint32_t *out)
{
    if (**text != ':' || !isdigit((unsigned char)(*text)[1])) return false;
    unsigned long long value = strtoull(*text + 1, text, 10);
    *out = (uint32_t)value;
    return value <= UINT32_MAX;
}

static lp_status read_vector(char *text, lp_block_vectors *vectors, double *sum, lp_error *err)
{
    if (vectors->ends.count == LP_MAX_VECTORS)
        return lp_fail(err, LP_BAD_INPUT, "there are more than %d intervals", LP_MAX_VECTORS);
    while (*(text += strspn(text, " \t\r"))) {
        const char *start = text;
        lp_block_count count;
        if (!read_field(&text, &count.block) || !read_field(&text, &count.instructions))
            return lp_fail(err, LP_BAD_INPUT, "expected :BLOCK:COUNT, each below 2^32, at '%.20s'",
                           start);
        LP_PUSH(vectors->counts, count);
        *sum += count.instructions;
    }
    LP_PUSH(vectors->ends, vectors->counts.count);
    return *sum > 0 ? LP_OK : lp_fail(err, LP_BAD_INPUT, "the interval has no instructions");
}

/* The line lasts until the next call, and is NULL at the end. */
static lp_status next_line(lp_stream *stream, char **line, lp_error *err)
{
    enum { MAX_LINE_BYTES = 64 << 20 };
    uint8_t *end;
    while (!(end = memchr(stream->at, '\n', lp_stream_available(stream)))) {
        size_t had = lp_stream_available(stream);
        if (had > MAX_LINE_BYTES) return lp_fail(err, LP_BAD_INPUT, "the line is over 64 MiB long");
        lp_status status = lp_stream_fill(stream, 2 * had + 1, err);
        if (status != LP_OK) return status;
        if (lp_stream_available(stream) == had) break;
    }
    *line = lp_stream_available(stream) ? (char *)stream->at : NULL;
    *(end ? end : stream->end) = 0;
    stream->at = end ? end + 1 : stream->end;
    return LP_OK;
}

lp_status lp_vectors_read(const char *path, uint64_t interval, lp_block_vectors *vectors,
                          lp_error *err)
{
    lp_stream *stream;
    lp_status status = lp_stream_open(path, &stream, err);
    if (status != LP_OK) return status;
    LP_ARRAY(double) sums = {0};
    size_t number = 1;
    for (char *line = NULL; (status = next_line(stream, &line, err)) == LP_OK && line; number++) {
        if (*line != 'T') continue;
        LP_PUSH(sums, 0);
        if ((status = read_vector(line + 1, vectors, &sums.items[sums.count - 1], err)) != LP_OK)
            break;
    }
    if (status != LP_OK)
        lp_fail_at(err, status, "%s:%zu", path, number);
    else if (stream->cut_short)
        status = lp_fail(err, LP_BAD_INPUT, "%s: its compressed data is cut short", path);
    else if (!sums.count)
        status = lp_fail(err, LP_BAD_INPUT,
                         "%s has no basic-block vector, as no line starts with T; was the run "
                         "shorter than one interval?",
                         path);
    else
        vectors->interval =
            interval ? interval : (uint64_t)gsl_stats_median(sums.items, 1, sums.count);
    vectors->instructions = vectors->ends.count * vectors->interval;
    free(sums.items);
    lp_stream_close(stream);
    return status;
}
