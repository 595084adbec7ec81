#include "engine/call/likely_input.h"
#include "base/file.h"
#include "base/text.h"
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_SEARCHED_BYTES = 256 << 20, SHORTEST_NAME_IN_CODE = 4 };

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

static bool is_in_names(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '.' || letter == '-';
}

/* Not as a part of a longer name, since a short one is a part of almost any text. */
static bool holds_name(const char *text, size_t size, const char *name)
{
    const size_t length = strlen(name);
    const char *end = text + size;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), name, length)); at++)
        if ((at == text || !is_in_names(at[-1])) &&
            (at + length == end || !is_in_names(at[length])))
            return true;
    return false;
}

/* It may follow an option's letter, as in -fFILE. */
static bool is_in_word(const char *word, const char *name)
{
    return holds_name(word, strlen(word), name) ||
           (word[0] == '-' && word[1] && strcmp(word + 2, name) == 0);
}

/* As the name of a library, of a default input or of a script's file is. */
static bool is_named_within(const char *program, const char *name)
{
    char *bytes = NULL;
    size_t size = 0;
    lp_error unreadable;
    lp_read_file(program, LARGEST_SEARCHED_BYTES, &bytes, &size, &unreadable);
    const bool is_script = bytes && lp_starts_with(bytes, "#!");
    /* Machine code holds every short word by chance. */
    const bool is_named = bytes && (is_script || strlen(name) >= SHORTEST_NAME_IN_CODE) &&
                          holds_name(bytes, size, name);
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
        is_likely = is_in_word(*word, names[0]) || is_in_word(*word, names[1]) ||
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
