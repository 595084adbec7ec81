#include "engine/call/likely_input.h"
#include "base/file.h"
#include "base/text.h"
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_SEARCHED_BYTES = 256 << 20 };

static bool is_code(const char *path)
{
    return access(path, X_OK) == 0 || fnmatch("*.so?(.*)", path, FNM_EXTMATCH) == 0;
}

static bool lies_under(const char *real_path, const char *folder, const char *name)
{
    char *given = lp_path_in(folder, name), *real = *name ? realpath(given, NULL) : NULL;
    const bool is_under = real && lp_starts_with(real_path, real) &&
                          (real_path[strlen(real)] == '/' || strcmp(real, "/") == 0);
    free(real);
    free(given);
    return is_under;
}

/* As the name of a library, of a default input or of a script's file is. */
static bool is_named_within(const char *program, const char *name)
{
    char *bytes = NULL;
    size_t size = 0;
    lp_error unreadable;
    lp_read_file(program, LARGEST_SEARCHED_BYTES, &bytes, &size, &unreadable);
    const bool is_script = bytes && lp_starts_with(bytes, "#!");
    const bool is_named = bytes && memmem(bytes, size, name, strlen(name) + !is_script);
    free(bytes);
    return is_named;
}

bool lp_is_likely_input(const char *path, const char *folder, char *const *argv)
{
    char *real = realpath(path, NULL), *program = lp_program_in(folder, *argv);
    if (!real) real = lp_strdup(path);
    const char *const names[] = {lp_path_name(path), lp_path_name(real)};
    bool is_likely = is_code(real);
    for (char *const *word = argv + 1; *word && !is_likely; word++) {
        const char *equals = strchr(*word, '=');
        is_likely = strstr(*word, names[0]) || strstr(*word, names[1]) ||
                    lies_under(real, folder, equals ? equals + 1 : *word);
    }
    for (char **variable = environ; *variable && !is_likely; variable++) {
        const char *equals = strchr(*variable, '=');
        is_likely = equals && lp_same_file(equals + 1, path);
    }
    if (!is_likely && program) is_likely = is_named_within(program, names[1]);
    free(program);
    free(real);
    return is_likely;
}
