/* Lines of source for a page. A recording may come from anyone and the page may go to anyone, so
 * only regular files that are named like source code are read. */
#include "base/file.h"
#include "cli/dossier/dossier.h"
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { CONTEXT_LINES = 3, MAX_SOURCE_BYTES = 16 << 20, MAX_LINE_BYTES = 240 };

static bool is_source_file(const char *path)
{
    static const char *const endings[] = {
        ".c",   ".h",   ".cc", ".hh",  ".cpp", ".hpp", ".cxx", ".hxx", ".c++", ".tcc",  ".inc",
        ".inl", ".ipp", ".s",  ".asm", ".rs",  ".go",  ".zig", ".d",   ".f",   ".for",  ".f90",
        ".f95", ".f03", ".m",  ".adb", ".ml",  ".hs",  ".nim", ".y",   ".l",   ".swift"};
    char *target = realpath(path, NULL);
    const char *ending = target ? strrchr(lp_path_name(target), '.') : NULL;
    bool named_so = false;
    for (size_t i = 0; ending && i < LP_COUNT_OF(endings); i++)
        named_so |= strcasecmp(ending, endings[i]) == 0;
    struct stat file;
    bool is_regular = named_so && stat(target, &file) == 0 && S_ISREG(file.st_mode);
    free(target);
    return is_regular;
}

/* Empty when the file cannot be read. */
static json_t *read_lines(const char *path)
{
    json_t *lines = json_array();
    char *text = NULL;
    lp_error ignored;
    if (!is_source_file(path) ||
        lp_read_file(path, MAX_SOURCE_BYTES, &text, NULL, &ignored) != LP_OK)
        return lines;
    for (char *rest = text; rest && *rest;) {
        char *line = strsep(&rest, "\n");
        line[LP_MIN(strcspn(line, "\r"), MAX_LINE_BYTES)] = '\0';
        json_array_append_new(lines, lp_json_text(line));
    }
    free(text);
    return lines;
}

static void add_context(json_t *excerpts, const char *path, const json_t *lines, json_int_t centre)
{
    json_int_t last = LP_MIN(centre + CONTEXT_LINES, (json_int_t)json_array_size(lines));
    for (json_int_t line = LP_MAX(centre - CONTEXT_LINES, 1); line <= last; line++) {
        if (!json_object_get(excerpts, path)) json_object_set_new(excerpts, path, json_object());
        char key[24];
        snprintf(key, sizeof key, "%" JSON_INTEGER_FORMAT, line);
        json_object_set(json_object_get(excerpts, path), key,
                        json_array_get(lines, (size_t)line - 1));
    }
}

void lp_add_excerpts(json_t *excerpts, const json_t *spots)
{
    json_t *files = json_object();
    for (size_t i = 0; i < json_array_size(spots); i++) {
        const json_t *spot = json_array_get(spots, i);
        const char *path = json_string_value(json_object_get(spot, "file"));
        json_int_t line = json_integer_value(json_object_get(spot, "line"));
        if (!path || !line) continue;
        if (!json_object_get(files, path)) json_object_set_new(files, path, read_lines(path));
        add_context(excerpts, path, json_object_get(files, path), line);
    }
    json_decref(files);
}
