/* base/ini.h: an INI file as sections and entries, in the file's order and with line numbers.
 * CRLF, a byte-order mark, indentation, long lines, long section names, and empty or repeated
 * sections all read as written. `;` and `#` start a comment, except inside quotes or braces. */
#ifndef LP_BASE_INI_H
#define LP_BASE_INI_H
#include "base/alloc.h"

enum { LP_INI_MAX_BYTES = 16 << 20 };

typedef struct {
    char *key; /* In lower case. */
    /* As written, quotes included; may be empty. A command or a path needs the signs within its
     * words, as in `echo C#x`, and `value` keeps them. `bare` ends at the first, as in `8;note`. */
    char *value, *bare;
    int line;
} lp_ini_entry;

typedef struct {
    char *kind; /* The header's first word, in lower case; empty before the first header. */
    char *name; /* The rest of the header, as written; may be empty. */
    int line;
    LP_ARRAY(lp_ini_entry) entries;
    /* By entry, in a section that was read: all that follows its value, blanks included. */
    LP_ARRAY(char *) comments;
} lp_ini_section;

typedef struct {
    char *origin; /* What messages call the file. */
    LP_ARRAY(lp_ini_section) sections;
} lp_ini;

/* On success the caller owns *out. */
lp_status lp_ini_parse(const char *origin, const char *bytes, size_t size, lp_ini **out,
                       lp_error *err);
lp_status lp_ini_load(const char *path, lp_ini **out, lp_error *err);
void lp_ini_free(lp_ini *ini); /* Accepts NULL. */

/* The last entry with this lower-case key, or NULL. */
const lp_ini_entry *lp_ini_find(const lp_ini_section *section, const char *key);

/* The items of a value, trimmed and without their quotes. Empty items are left out. */
typedef LP_ARRAY(char *) lp_ini_list;
/* Splits at each of the `separators` that is outside quotes. */
lp_ini_list lp_ini_split(const char *value, const char *separators);
/* The same, but the quotes stay, for items that will be split again. */
lp_ini_list lp_ini_split_quoted(const char *value, const char *separators);
void lp_ini_list_free(lp_ini_list *list);
/* The whole value as one item. The caller frees it. */
char *lp_ini_unquote(const char *value);
#endif
