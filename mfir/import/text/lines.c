#include "mfir/import/text/lines.h"
#include "base/text.h"
#include <inttypes.h>

static char *trim(char *line, char *end, bool is_first)
{
    *end = '\0';
    while (end > line && end[-1] == '\r') *--end = '\0';
    if (is_first) line += lp_byte_order_mark_length(line, (size_t)(end - line));
    lp_take_blanks(&line);
    return line;
}

static lp_status fail_at_line(const lp_lines *lines, const char *problem, lp_error *err)
{
    return lp_fail(
        err, LP_BAD_INPUT, "%s:%" PRIu64 ": %s; the file is damaged, or is not %s (see --from)",
        lines->importer->stream->name, lines->number, problem, lines->importer->format->title);
}

lp_status lp_lines_next(lp_lines *lines, char **line, lp_error *err)
{
    lp_stream *stream = lines->importer->stream;
    char *end;
    for (bool drained = false;;) {
        const size_t held = lp_stream_available(stream);
        *stream->end = '\0';
        end = strchrnul((char *)stream->at, '\n');
        if (end != (char *)stream->end || drained || held > LP_MAX_LINE_BYTES) break;
        lp_status status = lp_stream_fill(stream, 2 * held + 1, err);
        if (status != LP_OK) return status;
        drained = lp_stream_available(stream) == held;
    }
    *line = NULL;
    if (!lp_stream_available(stream)) return LP_OK;
    lines->number++;
    lines->unended = end == (char *)stream->end;
    if (end - (char *)stream->at > LP_MAX_LINE_BYTES)
        return fail_at_line(lines, "the line is longer than 1 MiB", err);
    if (!*end && !lines->unended) return fail_at_line(lines, "the line holds a zero byte", err);
    *line = trim((char *)stream->at, end, lines->number == 1);
    stream->at = (uint8_t *)end + !lines->unended;
    return LP_OK;
}

void lp_lines_cut_short(lp_lines *lines)
{
    if (lines->warned) return;
    lines->warned = true;
    lp_facts_warn(&lines->importer->source.facts,
                  "%s:%" PRIu64 ": the last record is cut short, and was left out",
                  lines->importer->stream->name, lines->number);
}

lp_status lp_lines_damaged(lp_lines *lines, const char *problem, lp_error *err)
{
    if (!lines->unended) return fail_at_line(lines, problem, err);
    lp_lines_cut_short(lines);
    return LP_OK;
}

void lp_lines_finish(lp_lines *lines)
{
    if (lines->unended && !lines->warned)
        lp_facts_warn(&lines->importer->source.facts,
                      "%s:%" PRIu64 ": the last line has no end, so it may be cut short",
                      lines->importer->stream->name, lines->number);
}

/* How many of the lines `visit` says yes to. */
static size_t count_lines(const uint8_t *bytes, size_t size, lp_line_visitor *visit, void *context)
{
    char *copy = memcpy(lp_alloc(size + 1, 1), bytes, size);
    size_t count = 0;
    for (char *line = copy, *end; line < copy + size; line = end + 1) {
        end = strchrnul(line, '\n');
        count += visit(context, trim(line, end, line == copy));
    }
    free(copy);
    return count;
}

/* A prefix that is not the whole file may end within a line. */
static size_t whole_lines_size(const uint8_t *prefix, size_t size)
{
    if (size < LP_PREFIX_BYTES) return size;
    const uint8_t *last_end = memrchr(prefix, '\n', size);
    return last_end ? (size_t)(last_end + 1 - prefix) : 0;
}

bool lp_find_line(const uint8_t *prefix, size_t size, lp_line_visitor *visit, void *context)
{
    return count_lines(prefix, whole_lines_size(prefix, size), visit, context) > 0;
}

lp_status lp_survey_lines(const lp_importer *importer, lp_line_visitor *visit, void *context,
                          lp_error *err)
{
    enum { ENOUGH_RECORDS = 256 };
    lp_stream *stream = importer->stream;
    size_t surveyed = 0, records = 0;
    for (size_t size = LP_PREFIX_BYTES; size <= LP_LONGEST_PREFIX_BYTES && records < ENOUGH_RECORDS;
         size *= LP_PREFIX_GROWTH) {
        lp_status status = lp_stream_fill(stream, size, err);
        if (status != LP_OK) return status;
        const size_t end = whole_lines_size(stream->at, LP_MIN(lp_stream_available(stream), size));
        records += count_lines(stream->at + surveyed, end - surveyed, visit, context);
        surveyed = end;
    }
    return LP_OK;
}

static bool starts_with(void *start, char *line)
{
    return lp_starts_with(line, start);
}

bool lp_some_line_starts(const uint8_t *prefix, size_t size, const char *start)
{
    return memmem(prefix, size, start, strlen(start)) &&
           lp_find_line(prefix, size, starts_with, (void *)start);
}

bool lp_take_hex(char **at, uint64_t *out)
{
    char *digit = *at;
    if (digit[0] == '0' && (digit[1] | ' ') == 'x') digit += 2;
    const char *first = digit;
    uint64_t value = 0;
    for (; lp_is_digit(*digit) || (unsigned char)((*digit | ' ') - 'a') < 6; digit++)
        value = value << 4 | (uint64_t)((*digit & 0xf) + 9 * (*digit >> 6));
    if (digit == first || digit - first > 16) return false;
    *at = digit;
    *out = value;
    return true;
}

void lp_end_text(const char *start, char *end)
{
    while (end > start && lp_is_blank(end[-1])) end--;
    *end = '\0';
}
