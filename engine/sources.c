#include "engine/sources.h"
#include "base/file.h"
#include "base/text.h"
#include "mfir/flows/source.h"
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { MAX_SOURCE_BYTES = 16 << 20 };

static bool is_named_like_source(const char *path)
{
    static const char *const endings[] = {
        ".c",   ".h",   ".cc",  ".hh",  ".cpp", ".hpp", ".cxx",  ".hxx", ".c++",  ".tcc",
        ".inc", ".inl", ".ipp", ".tpp", ".def", ".cu",  ".cppm", ".s",   ".asm",  ".rs",
        ".go",  ".zig", ".d",   ".f",   ".for", ".f90", ".f95",  ".f03", ".m",    ".mm",
        ".adb", ".ads", ".pas", ".ml",  ".hs",  ".nim", ".y",    ".l",   ".swift"};
    const char *ending = strrchr(lp_path_name(path), '.');
    for (size_t i = 0; ending && i < LP_COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0) return true;
    return false;
}

typedef struct {
    char *target; /* Its path, with every link followed. */
    char *text;   /* NULL unless it is source code that could be read. */
    char *note;   /* CHECKSUM PATH, with the path as the code names it. */
} source_file;

static source_file load(const char *path)
{
    source_file file = {.target = realpath(path, NULL)};
    struct stat facts;
    size_t size;
    lp_error unreadable;
    if (!file.target || !is_named_like_source(file.target) || stat(file.target, &facts) != 0 ||
        !S_ISREG(facts.st_mode) ||
        lp_read_file(file.target, MAX_SOURCE_BYTES, &file.text, &size, &unreadable) != LP_OK)
        return file;
    const XXH128_hash_t hash = XXH3_128bits(file.text, size);
    file.note = lp_format("%016" PRIx64 "%016" PRIx64 " %s", hash.high64, hash.low64, path);
    return file;
}

static void release(source_file *file)
{
    free(file->target);
    free(file->text);
    free(file->note);
}

void lp_note_sources(lp_mfir_writer *writer, const lp_code *code)
{
    lp_names paths = {0};
    for (uint32_t id = 0; id < code->count; id++) {
        const lp_place *place = lp_code_place(code, id);
        for (uint32_t i = 0; i < place->frame_count; i++)
            lp_names_intern(&paths, place->frames[i].file);
    }
    for (size_t i = 0; i < paths.texts.count; i++) {
        source_file file = load(paths.texts.items[i]);
        if (file.note) lp_mfir_intern(writer, LP_DICTIONARY_SOURCES, file.note);
        release(&file);
    }
    lp_names_free(&paths);
}

void lp_note_written_sources(lp_mfir_writer *writer, int descriptor)
{
    lp_stream *stream;
    lp_source *flows;
    uint64_t skipped;
    lp_error unfinished; /* The file has no index yet, so reading it ends in a failure. */
    lp_mfir_writer_flush(writer);
    if (lp_stream_from_descriptor(descriptor, "", &stream, &unfinished) != LP_OK ||
        lp_mfir_source_open(stream, &flows, &unfinished) != LP_OK)
        return;
    lp_mfir_source_skip(flows, UINT64_MAX, &skipped, &unfinished);
    lp_note_sources(writer, flows->code);
    lp_source_close(flows);
}

void lp_copy_source_notes(lp_mfir_writer *writer, const lp_mfir_file *from)
{
    const char *note;
    for (int64_t i = 0; (note = lp_mfir_text(from, LP_DICTIONARY_SOURCES, i)); i++)
        lp_mfir_intern(writer, LP_DICTIONARY_SOURCES, note);
}

static bool lies_under(const char *target, const char *folder)
{
    char *root = realpath(folder, NULL);
    const bool is_under =
        root && lp_starts_with(target, root) && (!root[1] || target[strlen(root)] == '/');
    free(root);
    return is_under;
}

static bool is_trusted(const lp_source_trust *trust, const source_file *file)
{
    for (size_t i = 0; i < trust->folder_count; i++)
        if (lies_under(file->target, trust->folders[i])) return true;
    return trust->is_live ||
           (trust->recording &&
            lp_mfir_number(trust->recording, LP_DICTIONARY_SOURCES, file->note) >= 0);
}

char *lp_read_source(const lp_source_trust *trust, const char *path, bool *withheld)
{
    source_file file = load(path);
    *withheld = file.text && !is_trusted(trust, &file);
    char *text = *withheld ? NULL : lp_strdup(file.text);
    release(&file);
    return text;
}
