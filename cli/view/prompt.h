/* cli/view/prompt.h: the line that `:` and `/` open, with its history and completion. */
#ifndef LP_CLI_VIEW_PROMPT_H
#define LP_CLI_VIEW_PROMPT_H
#include "base/names.h"

enum { LP_PROMPT_BYTES = 512 };

/* Adds every word that may follow the text `before`. */
typedef void lp_completer(void *context, const char *before, lp_names *candidates);

/* Closed when zeroed. */
typedef struct {
    char sign; /* ':' or '/' while it is open. */
    char line[LP_PROMPT_BYTES];
    size_t at;
    LP_ARRAY(char *) history; /* Each begins with its sign. */
    size_t recalled;
    lp_names choices; /* While Tab goes round them. */
    size_t choice, word_start;
} lp_prompt;

void lp_prompt_open(lp_prompt *prompt, char sign);
/* True when the key enters the line, which stays in `line`. The prompt is then closed. */
bool lp_prompt_press(lp_prompt *prompt, int key, lp_completer *complete, void *context);
void lp_prompt_release(lp_prompt *prompt);
#endif
