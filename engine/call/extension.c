#include "engine/call/extension.h"
#include "base/text.h"
#include <string.h>
#include <strings.h>

/* Each list has a space on both sides of every word. */
static const struct {
    const char *extensions;
    const char *formats; /* Those that keep its promise. */
    const char *advice;
} promises[] = {
    {" txt ", " table json csv html ini folded kanata perfetto graphml dot ", NULL},
    {" json ", " json perfetto ", NULL},
    {" csv ", " csv ", NULL},
    {" html htm ", " html ", "`longpole report` makes a page"},
    {" ini ", " ini ", "`longpole config` writes a machine"},
    {" mfir ", " mfir ", "`longpole record` makes a recording"},
    {" folded ", " folded ", NULL},
    {" kanata ", " kanata ", NULL},
    {" champsim champsimtrace ", " champsim ", NULL},
    {" parquet ", " parquet ", NULL},
    {" db sqlite sqlite3 ", " sqlite ", NULL},
    {" graphml xml ", " graphml ", NULL},
    {" dot gv ", " dot ", NULL},
    {" svg png jpg jpeg gif webp bmp tif tiff eps ps pdf ", "",
     "Longpole writes no pictures; report, explore, campaign, correlate and profile draw theirs "
     "in FILE.html"},
    {" tsv xls xlsx ods ", "", "a spreadsheet opens FILE.csv"},
    {" gz tgz xz bz2 zst lz4 zip 7z tar ", "",
     "Longpole does not compress, so use a pipe, as in `-o - | xz > FILE.xz`"},
    {" yaml yml toml jsonl ndjson md rst tex rtf doc docx odt pptx xhtml ipynb h5 hdf5 npy npz pkl "
     "arrow feather duckdb mtrace ",
     "", NULL}};

static bool is_listed(const char *list, const char *word)
{
    char *spaced = lp_format(" %s ", word);
    const bool found = !strchr(word, ' ') && strcasestr(list, spaced) != NULL;
    free(spaced);
    return found;
}

bool lp_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static const char *usual_extension(const char *format)
{
    if (strcmp(format, "table") == 0) return "txt";
    return strcmp(format, "perfetto") == 0 ? "json" : format;
}

lp_status lp_check_extension(const char *path, const char *format, lp_error *err)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < LP_COUNT_OF(promises); i++) {
        if (!is_listed(promises[i].extensions, dot + 1) || is_listed(promises[i].formats, format))
            continue;
        const char *advice = promises[i].advice;
        return lp_fail(err, LP_BAD_USAGE,
                       "%s would be misnamed, since the format to be written is %s; choose another "
                       "name, such as %.*s.%s%s%s",
                       path, format, (int)(dot - path), path, usual_extension(format),
                       advice ? ". " : "", advice ? advice : "");
    }
    return LP_OK;
}

bool lp_is_page_name(const char *path)
{
    return lp_has_extension(path, ".html") || lp_has_extension(path, ".htm");
}

const char *lp_call_output_format(const lp_call *call)
{
    static const char *const names[LP_FORMAT_NONE + 1] = {"table", "json", "csv", "html"};
    if (call->output_format) return call->output_format;
    if (call->command->takes & LP_MAKES_FOLDER) return NULL;
    return lp_output_is_report(call->command) ? names[call->format] : "mfir";
}
