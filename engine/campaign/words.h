/* engine/campaign/words.h: the commands and paths that a campaign file names. */
#ifndef LP_ENGINE_CAMPAIGN_WORDS_H
#define LP_ENGINE_CAMPAIGN_WORDS_H
#include "base/ini.h"

/* Splits at blanks, with a shell's quotes and backslashes, and expands nothing. Free the words even
 * after a failure. */
lp_status lp_split_command(const char *text, lp_ini_list *words, lp_error *err);

/* Fails if what follows a `;` in the entry of a command may be meant as a further command, and not
 * as a comment: the sign ends a word, as in a shell, or the path of a program follows it. */
lp_status lp_check_comment(const lp_ini_section *section, const lp_ini_entry *command,
                           const char *directory, lp_error *err);

/* Appends the files of a list of names and globs; those of a glob in natural order, 9 before 10.
 * Fails on an item that matches nothing. */
lp_status lp_expand_paths(const char *directory, const char *list, lp_ini_list *paths,
                          lp_error *err);
#endif
