#include "base/function_name.h"
#include "base/alloc.h"
#include "base/text.h"
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)::"

bool lp_is_clone_suffix(const char *at)
{
    static const char *const suffixes[] = {".constprop", ".isra",     ".part",      ".cold",
                                           ".llvm",      ".lto_priv", ".localalias"};
    for (size_t i = 0; *at == '.' && i < LP_COUNT_OF(suffixes); i++)
        if (lp_starts_with(at, suffixes[i]) && !isalnum((unsigned char)at[strlen(suffixes[i])]) &&
            at[strlen(suffixes[i])] != '_')
            return true;
    return false;
}

/* Other dots are part of the name: Go, Zig and OCaml put one after a package. */
static bool starts_suffix(const char *at)
{
    return *at == '@' || lp_is_clone_suffix(at) || (*at == '.' && isdigit((unsigned char)at[1]));
}

/* Rust's <Type as Trait>::method, and Go's package.(*Type).method. */
static bool starts_receiver(const char *name, const char *at)
{
    return at == name ? *at == '<' : *at == '(' && at[-1] == '.';
}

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
        } else if (starts_receiver(name, at)) {
            const char *end = past_brackets(at);
            lp_text_add_bytes(&plain, at, (size_t)(end - at));
            at = end;
        } else if (*at == '<' || *at == '(' || (*at == '[' && at > name)) {
            had_parameters |= *at == '(';
            at = past_brackets(at);
        } else if ((*at == ' ' && had_parameters) || (starts_suffix(at) && at > name)) {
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

static bool fits(const char *pattern, const char *name, int flags)
{
    return (flags & FNM_CASEFOLD ? strcasecmp : strcmp)(pattern, name) == 0 ||
           fnmatch(pattern, name, flags) == 0;
}

/* Only the scopes that end before the first of `stops` may be left out. */
static bool fits_in_any_scope(const char *pattern, const char *name, const char *stops, int flags)
{
    const char *end = name + strcspn(name, stops);
    while (!fits(pattern, name, flags)) {
        const char *scope = strstr(name, "::");
        if (!scope || scope > end) return false;
        name = scope + strlen("::");
    }
    return true;
}

static bool matches(const char *pattern, const char *name, int flags)
{
    /* What follows one of these names other types, not this function's scopes. */
    static const char brackets[] = "<(";
    if (fits_in_any_scope(pattern, name, brackets, flags)) return true;
    char *head = lp_format("%.*s", (int)strcspn(name, "(."), name);
    char *plain = lp_function_plain_name(name);
    bool found = (*head && fits_in_any_scope(pattern, head, brackets, flags)) ||
                 fits_in_any_scope(pattern, plain, "", flags);
    free(head);
    free(plain);
    return found;
}

bool lp_function_matches(const char *pattern, const char *name)
{
    return matches(pattern, name, FNM_CASEFOLD);
}

bool lp_frame_matches(const char *pattern, const char *name)
{
    return matches(pattern, name, 0);
}
