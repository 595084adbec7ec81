#include "engine/campaign/words.h"
#include "base/file.h"
#include "base/text.h"
#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t"

/* Leaves *at after the word. */
static lp_status read_word(const char **at, lp_text *word, lp_error *err)
{
    char quote = 0;
    const char *next = *at;
    for (; *next && (quote || !strchr(BLANKS, *next)); next++) {
        if (quote ? *next == quote : *next == '"' || *next == '\'') {
            quote = quote ? 0 : *next;
            continue;
        }
        if (!quote && strchr("<>|&", *next))
            return lp_fail(
                err, LP_BAD_INPUT,
                "no shell runs this command, so quote its %c, or give input with stdin = FILE",
                *next);
        bool escapes =
            *next == '\\' && next[1] && (!quote || (quote == '"' && strchr("\"\\$`", next[1])));
        next += escapes;
        lp_text_add_bytes(word, next, 1);
    }
    *at = next;
    return quote ? lp_fail(err, LP_BAD_INPUT, "a %c is never closed", quote) : LP_OK;
}

lp_status lp_split_command(const char *text, lp_ini_list *words, lp_error *err)
{
    lp_status status = LP_OK;
    while (status == LP_OK && *(text += strspn(text, BLANKS))) {
        lp_text word = {0};
        status = read_word(&text, &word, err);
        LP_PUSH(*words, lp_strdup(lp_text_string(&word)));
        lp_text_free(&word);
    }
    return status;
}

lp_status lp_check_comment(const lp_ini_section *section, const lp_ini_entry *command,
                           const char *directory, lp_error *err)
{
    const char *comment = section->comments.items[command - section->entries.items];
    const char *sign = comment + strspn(comment, BLANKS);
    if (*sign != ';') return LP_OK;
    const char *rest = sign + 1 + strspn(sign + 1, BLANKS);
    char *word = lp_format("%.*s", (int)strcspn(rest, BLANKS ";"), rest);
    char *program = lp_program_in(directory, word);
    const bool is_builtin = fnmatch("@(cd|exit|export|wait)", word, FNM_EXTMATCH) == 0;
    const bool is_doubtful = *rest && (sign == comment || program || is_builtin);
    free(program);
    free(word);
    if (!is_doubtful) return LP_OK;
    return lp_fail(err, LP_BAD_INPUT,
                   "`; %.60s` could be a comment or a further command; start a comment with a "
                   "space and #, or write sh -c 'FIRST; SECOND'",
                   rest);
}

static int in_natural_order(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static void add_matches(const char *directory, const char *pattern, lp_ini_list *paths)
{
    lp_text literal = {0};
    for (const char *at = directory; *at; at++)
        lp_text_printf(&literal, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    char *whole = lp_path_in(lp_text_string(&literal), pattern);
    glob_t found = {0};
    if (glob(whole, GLOB_NOSORT, NULL, &found) == 0) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, in_natural_order);
        for (size_t i = 0; i < found.gl_pathc; i++) LP_PUSH(*paths, lp_strdup(found.gl_pathv[i]));
    }
    globfree(&found);
    free(whole);
    lp_text_free(&literal);
}

lp_status lp_expand_paths(const char *directory, const char *list, lp_ini_list *paths,
                          lp_error *err)
{
    lp_ini_list items = lp_ini_split(list, ",");
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < items.count; i++) {
        size_t before = paths->count;
        char *path = lp_path_in(directory, items.items[i]);
        if (access(path, F_OK) == 0)
            LP_PUSH(*paths, lp_strdup(path));
        else
            add_matches(directory, items.items[i], paths);
        if (paths->count == before) status = lp_fail(err, LP_BAD_INPUT, "no file matches %s", path);
        free(path);
    }
    lp_ini_list_free(&items);
    return status;
}
