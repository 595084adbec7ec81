/* mfir/import/text/lines.h: a text trace line by line, and the numbers in a line. */
#ifndef LP_MFIR_IMPORT_TEXT_LINES_H
#define LP_MFIR_IMPORT_TEXT_LINES_H
#include "mfir/import/importer.h"
#include <string.h>

enum { LP_MAX_LINE_BYTES = 1 << 20 };

/* Zero all but `importer`. */
typedef struct {
    lp_importer *importer;
    uint64_t number; /* Of the line in hand, from 1. */
    bool unended;    /* It is the last, and has no line end, so it may be cut short. */
    bool warned;
} lp_lines;

/* Gives a line without its indentation and its end, or NULL after the last. The caller may change
 * it, until the next call. */
lp_status lp_lines_next(lp_lines *lines, char **line, lp_error *err);

/* Blames the line in hand. If that may have been cut short, it only warns, and returns LP_OK. */
lp_status lp_lines_damaged(lp_lines *lines, const char *problem, lp_error *err);
/* Warns that the last record is left out. */
void lp_lines_cut_short(lp_lines *lines);
/* After the last line: warns if it had no end. */
void lp_lines_finish(lp_lines *lines);

/* Is given a copy of a line, and says whether that is a record of its format. */
typedef bool lp_line_visitor(void *context, char *line);
/* Whether any line of a prefix is. */
bool lp_find_line(const uint8_t *prefix, size_t size, lp_line_visitor *visit, void *context);
/* For an importer that has read nothing yet: visits the prefix, and goes on while it has met too
 * few records to judge the trace by. */
lp_status lp_survey_lines(const lp_importer *importer, lp_line_visitor *visit, void *context,
                          lp_error *err);
bool lp_some_line_starts(const uint8_t *prefix, size_t size, const char *start);

/* Each of these moves *at past what it takes, and returns false if that is not there. */

static inline bool lp_take_char(char **at, char wanted)
{
    if (**at != wanted) return false;
    ++*at;
    return true;
}

static inline bool lp_take_text(char **at, const char *wanted)
{
    size_t length = 0;
    for (; wanted[length]; length++)
        if ((*at)[length] != wanted[length]) return false;
    *at += length;
    return true;
}

static inline bool lp_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool lp_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static inline bool lp_take_blanks(char **at)
{
    const char *start = *at;
    while (lp_is_blank(**at)) ++*at;
    return *at != start;
}

/* Takes blanks, and says whether the line ends there. */
static inline bool lp_take_end(char **at)
{
    lp_take_blanks(at);
    return !**at;
}

/* Up to 18 digits, so that the number is also a signed one. */
static inline bool lp_take_decimal(char **at, uint64_t *out)
{
    char *digit = *at;
    uint64_t value = 0;
    for (; lp_is_digit(*digit); digit++) value = value * 10 + (uint64_t)(*digit - '0');
    if (digit == *at || digit - *at > 18) return false;
    *at = digit;
    *out = value;
    return true;
}

/* Up to 16 digits, after an optional 0x. */
bool lp_take_hex(char **at, uint64_t *out);
/* Ends the text before `end` and any blanks there. */
void lp_end_text(const char *start, char *end);
#endif
