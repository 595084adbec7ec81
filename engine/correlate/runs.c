#include "base/file.h"
#include "base/text.h"
#include "engine/correlate/readers.h"
#include "mfir/import/formats.h"
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_BYTES = 64 << 10, MAX_REPORT_BYTES = 256 << 20 };

#define AS_NAME(enumerator, name, heading) #name,
#define AS_HEADING(enumerator, name, heading) heading,

const char *lp_metric_name(lp_metric metric)
{
    return (const char *const[]){LP_METRICS(AS_NAME)}[metric];
}

const char *lp_metric_heading(lp_metric metric)
{
    return (const char *const[]){LP_METRICS(AS_HEADING)}[metric];
}

/* The stream's window as a string, without a byte-order mark. Text from a web page has no-break
 * spaces, which become plain ones. */
static char *text_of(lp_stream *stream, size_t most_bytes)
{
    const char *bytes = (const char *)stream->at;
    size_t size = LP_MIN(lp_stream_available(stream), most_bytes);
    size_t mark = lp_byte_order_mark_length(bytes, size);
    char *text = lp_format("%.*s", (int)(size - mark), bytes + mark), *to = text;
    for (const char *from = text; *from; from++) {
        const bool is_space = from[0] == '\xc2' && from[1] == '\xa0';
        *to++ = is_space ? ' ' : *from;
        from += is_space;
    }
    *to = '\0';
    return text;
}

static const lp_report_reader *reader_for(lp_stream *stream)
{
    static const lp_report_reader *const readers[] = {&lp_gem5_reader,          &lp_champsim_reader,
                                                      &lp_champsim_json_reader, &lp_perf_reader,
                                                      &lp_json_reader,          &lp_table_reader};
    char *start = text_of(stream, START_BYTES);
    const lp_report_reader *found = NULL;
    for (size_t i = 0; !found && i < LP_COUNT_OF(readers); i++)
        if (readers[i]->recognize(start)) found = readers[i];
    free(start);
    return found;
}

static lp_status read_report(lp_stream *stream, const lp_report_reader *reader, lp_reading *reading,
                             lp_error *err)
{
    lp_status status;
    for (size_t wanted = START_BYTES; lp_stream_available(stream) >= wanted;) {
        if (wanted >= MAX_REPORT_BYTES)
            return lp_fail(err, LP_BAD_INPUT, "%s: a report must be under %d MiB", stream->name,
                           MAX_REPORT_BYTES >> 20);
        if ((status = lp_stream_fill(stream, wanted *= 2, err)) != LP_OK) return status;
    }
    const uint8_t *zero = memchr(stream->at, 0, lp_stream_available(stream));
    if (zero)
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: offset %td: a report is text, and this is a zero byte", stream->name,
                       zero - stream->at);
    char *text = text_of(stream, MAX_REPORT_BYTES);
    reading->label.tool = reader->tool;
    status = reader->read(text, reading, err);
    free(text);
    return status;
}

static lp_status check_is_trace(lp_stream *stream, lp_error *err)
{
    const lp_trace_format *format;
    struct stat file;
    if (lp_trace_format_choose(stream, NULL, &format, err) == LP_OK) {
        if (stat(stream->name, &file) == 0 && S_ISREG(file.st_mode)) return LP_OK;
        return lp_fail(err, LP_BAD_INPUT,
                       "%s: a trace is read more than once, so it must be a file", stream->name);
    }
    return lp_fail(
        err, LP_BAD_INPUT,
        "%s is %s; expected a trace, gem5's stats.txt, ChampSim's output, that of `perf stat`,  "
        "Longpole's JSON, or CSV with a column such as ipc",
        stream->name, lp_stream_available(stream) ? "of no known kind" : "empty");
}

static lp_status read_file(const lp_trace_model *model, lp_reading *reading, lp_error *err)
{
    lp_stream *stream;
    lp_status status = lp_stream_open(reading->label.path, &stream, err);
    if (status != LP_OK) return status;
    status = lp_stream_fill(stream, START_BYTES, err);
    const lp_report_reader *reader = status == LP_OK ? reader_for(stream) : NULL;
    if (status == LP_OK)
        status = reader ? read_report(stream, reader, reading, err) : check_is_trace(stream, err);
    lp_stream_close(stream);
    return status == LP_OK && !reader ? lp_read_trace(model, reading, err) : status;
}

/* Names such as "core.rob=64" and "605.mcf" hold dots, so only known endings are taken off. */
static char *stem_of(const char *path)
{
    static const char *const endings[] = {".gz",   ".xz",       ".bz2",           ".zst",
                                          ".txt",  ".out",      ".log",           ".csv",
                                          ".json", ".mfir",     ".trace",         ".perf",
                                          ".gem5", ".champsim", ".champsimtrace", ".stats",
                                          ".cvp",  ".kanata",   ".o3pipeview",    ".cbp2025"};
    char *stem = lp_strdup(lp_path_name(path));
    for (size_t i = 0; i < LP_COUNT_OF(endings);) {
        bool cut = lp_ends_with(stem, endings[i]) && strlen(stem) > strlen(endings[i]);
        if (cut) stem[strlen(stem) - strlen(endings[i])] = 0;
        i = cut ? 0 : i + 1;
    }
    return stem;
}

static bool is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* `depth` folders down from the path that was given: 1 names a workload, and 2 a scenario. */
static lp_status read_path(const char *path, unsigned depth, const char *workload,
                           const lp_trace_model *model, lp_runs *runs, lp_error *err);

static lp_status read_folder(const char *path, unsigned depth, const char *workload,
                             const lp_trace_model *model, lp_runs *runs, lp_error *err)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0) return lp_fail_errno(err, "cannot list %s", path);
    lp_status status = LP_OK;
    for (int i = 0; i < count; i++) {
        char *inner =
            lp_format("%s%s%s", path, lp_ends_with(path, "/") ? "" : "/", entries[i]->d_name);
        if (status == LP_OK) status = read_path(inner, depth + 1, workload, model, runs, err);
        /* One failed run, or a stray file, spoils no other. */
        if (status == LP_BAD_INPUT) {
            lp_names_printf(&runs->warnings, "left out: %s", err->message);
            status = LP_OK;
        }
        free(inner);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static lp_status read_path(const char *path, unsigned depth, const char *workload,
                           const lp_trace_model *model, lp_runs *runs, lp_error *err)
{
    char *stem = stem_of(path), *stats = lp_format("%s/stats.txt", path);
    bool is_gem5_folder = access(stats, F_OK) == 0;
    lp_reading reading = {.runs = runs,
                          .label = {.workload = depth < 2 ? stem : workload,
                                    .scenario = depth < 2 ? LP_BASELINE : stem,
                                    .path = is_gem5_folder ? stats : path}};
    lp_status status;
    if (is_gem5_folder || !is_folder(path)) {
        status = read_file(model, &reading, err);
        runs->named_by_file = depth == 0 && !reading.names_workloads;
    } else if (depth < 2) {
        status = read_folder(path, depth, stem, model, runs, err);
    } else {
        status = lp_fail(err, LP_BAD_INPUT, "%s is a folder without stats.txt", path);
    }
    free(stem);
    free(stats);
    return status;
}

lp_status lp_runs_load(const char *path, const lp_trace_model *model, lp_runs *runs, lp_error *err)
{
    lp_status status = read_path(path, 0, NULL, model, runs, err);
    if (status == LP_OK && !runs->runs.count)
        return lp_fail(err, LP_BAD_INPUT, "%s holds no run to compare", path);
    return status;
}

void lp_runs_free(lp_runs *runs)
{
    free(runs->runs.items);
    lp_names_free(&runs->names);
    lp_names_free(&runs->warnings);
    *runs = (lp_runs){0};
}
