/* base/file.h: whole files, temporary files and paths. The caller frees every returned string. */
#ifndef LP_BASE_FILE_H
#define LP_BASE_FILE_H
#include "base/names.h"
#include <stdbool.h>
#include <stddef.h>

/* The modes of all that holds a program's data. */
enum { LP_PRIVATE_FILE = 0600, LP_PRIVATE_FOLDER = 0700 };

/* Reads at most `limit_bytes`, and refuses more. "-" is standard input. *bytes ends with a NUL
 * that *size does not count; `size` may be NULL. */
lp_status lp_read_file(const char *path, size_t limit_bytes, char **bytes, size_t *size,
                       lp_error *err);

/* Whether it is a regular file, and no link to one, that starts with this text. */
bool lp_file_starts_with(const char *path, const char *start);

/* Opens a file in $TMPDIR that has no name, and so vanishes when closed. If $TMPDIR will not do,
 * this and the next try /tmp and /dev/shm. */
lp_status lp_temporary_file(int *fd, lp_error *err);
/* Makes a private folder in $TMPDIR, which the caller removes with lp_remove_tree(). */
lp_status lp_temporary_folder(char **path, lp_error *err);
/* The same anywhere: its path is `prefix` and some random letters. */
lp_status lp_temporary_folder_at(const char *prefix, char **path, lp_error *err);
void lp_remove_tree(const char *path); /* Does not follow links. Accepts NULL. */
/* Makes the folder unless it exists. Closing removes one that was made here and is still empty. */
lp_status lp_output_folder_open(const char *path, bool is_private, lp_error *err);
void lp_output_folder_close(const char *path); /* Accepts NULL. */
/* Makes a folder private if all in it is ours. One that holds other files is left as it is, and so
 * is another user's. */
void lp_make_folder_private(const char *path, bool (*is_ours)(const char *path));
/* Tidies both kinds of folder, for a process about to die. A signal handler may call it. */
void lp_remove_temporary_folders(void);

/* `name` as seen from `directory`. An absolute name stays as it is. */
char *lp_path_in(const char *directory, const char *name);
/* `name` as seen from the folder that holds `file`. An absolute name stays as it is. */
char *lp_path_beside(const char *file, const char *name);
/* What follows the last slash, within `path`. */
const char *lp_path_name(const char *path);
/* The first of PATH, PATH2, PATH3, ... that nothing has. */
char *lp_unused_name(const char *path);
/* The file that `name` runs from `directory`: by $PATH, unless it has a slash. NULL if none. */
char *lp_program_in(const char *directory, const char *name);
/* The paths of all that a folder holds; none if it cannot be read. */
lp_names lp_folder_entries(const char *folder);
/* True when both exist and are one file, by whatever names. */
bool lp_same_file(const char *path, const char *other);
/* A descriptor that is open on this file and that a program we start would inherit, or -1. */
int lp_inherited_descriptor(const char *path);
#endif
