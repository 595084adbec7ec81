/* base/file.h: whole files, temporary files and paths. The caller frees every returned string. */
#ifndef LP_BASE_FILE_H
#define LP_BASE_FILE_H
#include "base/error.h"
#include <stdbool.h>
#include <stddef.h>

/* Reads at most `limit_bytes`, and refuses more. "-" is standard input. *bytes ends with a NUL
 * that *size does not count; `size` may be NULL. */
lp_status lp_read_file(const char *path, size_t limit_bytes, char **bytes, size_t *size,
                       lp_error *err);

/* Opens a file in $TMPDIR that has no name, and so vanishes when closed. */
lp_status lp_temporary_file(int *fd, lp_error *err);
/* Makes a private folder in $TMPDIR, which the caller removes with lp_remove_tree(). */
lp_status lp_temporary_folder(char **path, lp_error *err);
/* The same anywhere: its path is `prefix` and some random letters. */
lp_status lp_temporary_folder_at(const char *prefix, char **path, lp_error *err);
void lp_remove_tree(const char *path); /* Does not follow links. Accepts NULL. */
/* Makes the folder unless it exists. Closing removes one that was made here and is still empty. */
lp_status lp_output_folder_open(const char *path, lp_error *err);
void lp_output_folder_close(const char *path); /* Accepts NULL. */
/* Tidies both kinds of folder, for a process about to die. A signal handler may call it. */
void lp_remove_temporary_folders(void);

/* `name` as seen from the folder that holds `file`. An absolute name stays as it is. */
char *lp_path_beside(const char *file, const char *name);
/* What follows the last slash, within `path`. */
const char *lp_path_name(const char *path);
/* True when both exist and are one file, by whatever names. */
bool lp_same_file(const char *path, const char *other);
/* A descriptor that is open on this file and that a program we start would inherit, or -1. */
int lp_inherited_descriptor(const char *path);
#endif
