/* sim/guest/linux/origin.h: which run a system-call log is of. */
#ifndef LP_SIM_GUEST_LINUX_ORIGIN_H
#define LP_SIM_GUEST_LINUX_ORIGIN_H
#include "base/alloc.h"
#include "sim/guest/file_state.h"
#include "sim/guest/log.h"

typedef LP_ARRAY(char *) lp_word_list; /* It owns the words. */

void lp_word_list_add_all(lp_word_list *list, char *const *words);
void lp_word_list_free(lp_word_list *list);

/* Records the program's file, its arguments and its environment. A replay fails unless the first
 * two are as recorded, and replaces the environment, and the program's name in the arguments. */
lp_status lp_log_origin(lp_log *log, const char *path, lp_word_list *arguments,
                        lp_word_list *environment, lp_error *err);
#endif
