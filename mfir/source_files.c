#include "mfir/source_files.h"
#include "base/file.h"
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

lp_source_file lp_source_file_load(const char *path)
{
    lp_source_file file = {.target = realpath(path, NULL)};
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

void lp_source_file_release(lp_source_file *file)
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
        lp_source_file file = lp_source_file_load(paths.texts.items[i]);
        if (file.note) lp_mfir_intern(writer, LP_DICTIONARY_SOURCES, file.note);
        lp_source_file_release(&file);
    }
    lp_names_free(&paths);
}

void lp_copy_source_notes(lp_mfir_writer *writer, const lp_mfir_file *from)
{
    const char *note;
    for (int64_t i = 0; (note = lp_mfir_text(from, LP_DICTIONARY_SOURCES, i)); i++)
        lp_mfir_intern(writer, LP_DICTIONARY_SOURCES, note);
}
