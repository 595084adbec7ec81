/* base/suggest.h: the valid name nearest to a misspelt one. Letter case does not count.
 *
 *     lp_suggestion nearest = {.wanted = key};
 *     for (each valid name) lp_suggest(&nearest, name);
 *     lp_fail(err, LP_BAD_INPUT, "unknown key %s; did you mean %s?", key, nearest.name); */
#ifndef LP_BASE_SUGGEST_H
#define LP_BASE_SUGGEST_H
#include "base/error.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *wanted;
    const char *name; /* The nearest so far, and the first of equals; NULL before any. Borrowed. */
    size_t distance;  /* Insertions, deletions, replacements and swaps of neighbours. */
} lp_suggestion;

void lp_suggest(lp_suggestion *nearest, const char *candidate); /* Ignores NULL. */
/* Whether the nearest name is near enough to pass for a slip of the fingers. */
bool lp_suggestion_is_close(const lp_suggestion *nearest);
/* Whether two names are equal but for letter case and `-` in place of `_`. */
bool lp_same_name(const char *a, const char *b);
char *lp_lower_case(char *text); /* In place. */
/* The nearest of `count` names. */
const char *lp_nearest_name(const char *wanted, const char *const *names, size_t count);
/* Fails with "unknown NOUN WANTED", and the nearest of the names if it is close, or else all. */
lp_status lp_fail_unknown(lp_error *err, const char *noun, const char *wanted,
                          const char *const *names, size_t count);
#endif
