/* engine/call/likely_input.h: whether a program that was not seen to open a file looks as if it
 * would. The answer only chooses which of two files keeps a name, so a wrong one loses nothing. */
#ifndef LP_ENGINE_CALL_LIKELY_INPUT_H
#define LP_ENGINE_CALL_LIKELY_INPUT_H
#include <stdbool.h>

/* The program starts in `folder`. The file is not opened. */
bool lp_is_likely_input(const char *path, const char *folder, char *const *argv);
#endif
