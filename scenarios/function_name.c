#include "scenarios/function_name.h"
#include "base/alloc.h"
#include "base/text.h"
#include <fnmatch.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)::"

/* The brackets of operator<< or operator() belong to the name. */
static size_t operator_length(const char *at)
{
    if (!lp_starts_with(at, "operator")) return 0;
    size_t word = strlen("operator");
    if (lp_starts_with(at + word, "()")) return word + 2;
    if (at[word] == ' ') return word + strcspn(at + word, "(<");
    size_t signs = strspn(at + word, "<>=!+-*/%^&|~[],");
    return word + signs + (signs && at[word + signs] == ' ');
}

/* Rust's older mangling ends a name with "::h" and 16 hexadecimal digits. */
static bool is_rust_hash(const char *at)
{
    enum { DIGITS = 16 };
    return lp_starts_with(at, "::h") && strspn(at + 3, "0123456789abcdef") == DIGITS;
}

static const char *past_brackets(const char *at)
{
    for (int depth = 0; *at; at++) {
        if (*at == '<' || *at == '(' || *at == '[') depth++;
        bool is_arrow = *at == '>' && at[-1] == '-';
        if ((*at == '>' || *at == ')' || *at == ']') && !is_arrow && --depth == 0) return at + 1;
    }
    return at;
}

char *lp_function_plain_name(const char *name)
{
    if (strstr(name, "+0x")) return lp_strdup(name); /* No symbol: a file and an offset. */
    lp_text plain = {0};
    bool had_parameters = false;
    for (const char *at = name; *at && !is_rust_hash(at);) {
        size_t length = operator_length(at);
        if (length) {
            lp_text_add_bytes(&plain, at, length - (at[length - 1] == ' '));
            at += length;
        } else if (lp_starts_with(at, ANONYMOUS)) {
            at += strlen(ANONYMOUS);
        } else if (*at == '<' && at == name) { /* Rust's <Type as Trait>::method */
            const char *end = past_brackets(at);
            lp_text_add_bytes(&plain, at, (size_t)(end - at));
            at = end;
        } else if (*at == '<' || *at == '(' || (*at == '[' && at > name)) {
            had_parameters |= *at == '(';
            at = past_brackets(at);
        } else if ((*at == ' ' && had_parameters) || ((*at == '.' || *at == '@') && at > name)) {
            break;
        } else if (*at == ' ') { /* What came before was the return type. */
            lp_text_clear(&plain);
            at++;
        } else {
            lp_text_add_bytes(&plain, at++, 1);
        }
    }
    if (!plain.length) lp_text_add(&plain, name);
    return lp_text_take(&plain);
}

static bool fits(const char *pattern, const char *name)
{
    return strcasecmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

bool lp_function_matches(const char *pattern, const char *name)
{
    if (fits(pattern, name)) return true;
    char *plain = lp_function_plain_name(name);
    bool matches = fits(pattern, plain);
    for (const char *scope = plain; !matches && (scope = strstr(scope, "::"));) {
        scope += strlen("::");
        matches = fits(pattern, scope);
    }
    free(plain);
    return matches;
}
