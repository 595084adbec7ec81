/* engine/sample/kept_windows.h: the folder in which a capture's processes leave their segments. A
 * replay has no children, so beside a log of the caller's it stays, as LOG.windows, for the next
 * command that is given that log. */
#ifndef LP_ENGINE_SAMPLE_KEPT_WINDOWS_H
#define LP_ENGINE_SAMPLE_KEPT_WINDOWS_H
#include "engine/workload.h"

#define LP_LEDGER_SIGNATURE "longpole windows 1\n"

typedef enum { LP_WINDOWS_TEMPORARY, LP_WINDOWS_TO_KEEP, LP_WINDOWS_KEPT } lp_windows_folder;

/* Makes an empty one, unless there are kept windows for the workload. Fails if those were taken in
 * another way than it asks for. The caller frees *path. */
lp_status lp_find_windows_folder(const lp_workload *workload, char **path, lp_windows_folder *kind,
                                 lp_error *err);
/* Removes the files of a capture, and the folder if it has no others. */
void lp_remove_windows_folder(const char *path);
#endif
