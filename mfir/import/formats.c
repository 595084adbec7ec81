#include "mfir/import/formats.h"
#include "base/suggest.h"
#include "base/text.h"
#include "mfir/container/chunk.h"
#include "mfir/import/text/stage_names.h"
#include <elf.h>

/* Those with the surest signs come first. */
static const lp_trace_format *const formats[] = {
    &lp_edge_format,     &lp_kanata_format,    &lp_o3pipeview_format,
    &lp_calipers_format, &lp_gem5_exec_format, &lp_cbp_format,
    &lp_cvp_format,      &lp_champsim_format,  &lp_cloudsuite_format};

const lp_trace_format *lp_trace_format_at(size_t index)
{
    return index < LP_COUNT_OF(formats) ? formats[index] : NULL;
}

static lp_status fail_with_names(lp_error *err, lp_status status, const char *subject,
                                 const char *problem)
{
    lp_text names = {0};
    lp_text_add(&names, "mfir");
    for (size_t i = 0; i < LP_COUNT_OF(formats); i++)
        lp_text_printf(&names, ", %s", formats[i]->name);
    lp_fail(err, status, "%s: %s; --from takes %s", subject, problem, names.bytes);
    lp_text_free(&names);
    return status;
}

static lp_status find_by_name(const char *name, const lp_trace_format **out, lp_error *err)
{
    *out = NULL;
    for (size_t i = 0; i < LP_COUNT_OF(formats); i++)
        if (lp_same_name(name, formats[i]->name)) *out = formats[i];
    if (*out || lp_same_name(name, "mfir")) return LP_OK;
    return fail_with_names(err, LP_BAD_USAGE, name, "no format has this name");
}

/* As in "kanata:IX=issue". */
static lp_status find_with_stages(lp_stream *stream, const char *text, const lp_trace_format **out,
                                  lp_error *err)
{
    const char *colon = strchr(text, ':');
    char *name = lp_format("%.*s", (int)strcspn(text, ":"), text);
    lp_status status = find_by_name(name, out, err);
    if (status == LP_OK && colon && !(*out && (*out)->timed))
        status = lp_fail(err, LP_BAD_USAGE, "--from %s has no stages to name", name);
    if (status == LP_OK && colon) status = lp_check_stated_stages(colon + 1, err);
    free(name);
    free(stream->stated_stages);
    stream->stated_stages = colon ? lp_strdup(colon + 1) : NULL;
    return status;
}

/* Ways of saving a text that no simulator has, but that an editor or a shell may. */
static const char *text_oddity(const uint8_t *prefix, size_t size)
{
    if (memchr(prefix, '\0', size))
        return size > 4 && memcmp(prefix, "\xff\xfe", 2) == 0 && prefix[2] && !prefix[3]
                   ? "it is text in UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`"
                   : NULL;
    return memchr(prefix, '\r', size - 1) && !memchr(prefix, '\n', size)
               ? "its lines end with a bare carriage return; convert it with `tr '\\r' '\\n'`"
               : NULL;
}

static lp_status find_in_prefix(const lp_stream *stream, size_t size, const lp_trace_format **out,
                                lp_error *err)
{
    if (size >= SELFMAG && memcmp(stream->at, ELFMAG, SELFMAG) == 0)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s is a program, not a trace; put `--` before it, as in "
                       "`longpole run -- %s`",
                       stream->name, stream->name);
    const char *oddity = text_oddity(stream->at, size);
    if (oddity) return lp_fail(err, LP_BAD_INPUT, "%s: unknown format: %s", stream->name, oddity);
    for (size_t i = 0; i < LP_COUNT_OF(formats) && !*out; i++)
        if (formats[i]->recognize(stream->at, size)) *out = formats[i];
    return LP_OK;
}

static lp_status find_by_content(lp_stream *stream, const lp_trace_format **out, lp_error *err)
{
    *out = NULL;
    if (lp_is_mfir(stream->at, lp_stream_available(stream))) return LP_OK;
    for (size_t wanted = LP_PREFIX_BYTES; wanted <= LP_LONGEST_PREFIX_BYTES;
         wanted *= LP_PREFIX_GROWTH) {
        lp_status status = lp_stream_fill(stream, wanted, err);
        const size_t size = LP_MIN(lp_stream_available(stream), wanted);
        if (status == LP_OK) status = find_in_prefix(stream, size, out, err);
        if (status != LP_OK || *out) return status;
        if (size < wanted || memchr(stream->at, '\0', size)) break;
    }
    return fail_with_names(err, LP_BAD_INPUT, stream->name,
                           "unknown format: nothing at offset 0 or soon after is a trace record");
}

lp_status lp_trace_format_choose(lp_stream *stream, const char *name, const lp_trace_format **out,
                                 lp_error *err)
{
    lp_status status = name ? find_with_stages(stream, name, out, err) : LP_OK;
    if (status == LP_OK) status = lp_stream_fill(stream, sizeof(lp_preamble), err);
    if (status != LP_OK) return status;
    if (!lp_stream_available(stream) && stream->cut_short)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: the %s data is truncated before any of it can be read", stream->name,
                       stream->compression);
    if (!lp_stream_available(stream))
        return lp_fail(err, LP_BAD_INPUT, "%s is empty", stream->name);
    return name ? LP_OK : find_by_content(stream, out, err);
}
