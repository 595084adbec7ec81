/* base/text.h: a growable string, and ways to keep a user's text mere text wherever it goes. */
#ifndef LP_BASE_TEXT_H
#define LP_BASE_TEXT_H
#include "base/error.h"
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Empty when zeroed. */
typedef struct {
    char *bytes; /* Ends with a NUL, but is NULL until something is added. */
    size_t length, capacity;
} lp_text;

void lp_text_add(lp_text *text, const char *string);
void lp_text_add_bytes(lp_text *text, const void *bytes, size_t size);
void lp_text_repeat(lp_text *text, const char *string, size_t times);
/* As in "a, b or c". */
void lp_text_add_choices(lp_text *text, const char *const *words, size_t count);
void lp_text_printf(lp_text *text, const char *format, ...) LP_PRINTF(2, 3);
void lp_text_vprintf(lp_text *text, const char *format, va_list arguments) LP_PRINTF(2, 0);
const char *lp_text_string(const lp_text *text); /* Never NULL. */
void lp_text_clear(lp_text *text);
char *lp_text_take(lp_text *text); /* The caller frees the string; the text is empty again. */
void lp_text_free(lp_text *text);

/* Control characters, direction overrides and invalid bytes become \xNN. */
void lp_text_add_terminal(lp_text *text, const char *string);
/* One field, quoted if need be. A leading = + - @, which a spreadsheet would run, gets a '. */
void lp_text_add_csv(lp_text *text, const char *string);
/* For the content of an element or a quoted attribute, in HTML or XML. */
void lp_text_add_html(lp_text *text, const char *string);
/* One word of a POSIX shell command. */
void lp_text_add_shell(lp_text *text, const char *string);
/* Invalid bytes become U+FFFD, as JSON requires. */
void lp_text_add_utf8(lp_text *text, const char *string);
/* A JSON string with its quotes, for writers that stream. */
void lp_text_add_json(lp_text *text, const char *string);

/* The frames of a folded stack, outermost first: "main;sort;compare". */
void lp_text_add_folded(lp_text *text, const char *const *frames, size_t count);

/* Terminal columns. Wide characters count as two only under a UTF-8 LC_CTYPE. */
size_t lp_display_width(const char *string);
/* The length in bytes of the longest start of `string` that fits in `columns`. */
size_t lp_display_prefix(const char *string, size_t columns);

/* Ends `string` at the first `word`, in any letter case, and returns what follows; or NULL. */
char *lp_cut_at(char *string, const char *word);
bool lp_starts_with(const char *string, const char *start);
bool lp_ends_with(const char *string, const char *end);
/* The length of the UTF-8 byte-order mark that some editors start a file with, or 0 without one. */
size_t lp_byte_order_mark_length(const char *bytes, size_t size);
#endif
