/* cli/html/page.h: one self-contained page, which works offline, in light and in dark.
 * The page NAME is made of the files in this folder: NAME.html is its body, and NAME.css and
 * NAME.js follow the shared page.css, page.js and charts.js. Each NAME_PART.js comes before
 * NAME.js. A script finds its data in `lp.data`. */
#ifndef LP_CLI_HTML_PAGE_H
#define LP_CLI_HTML_PAGE_H
#include <jansson.h>
#include <stdio.h>

/* Drops a reference to `data`. Any text in it, and in the title, stays text. */
void lp_page_write(FILE *file, const char *name, const char *title, json_t *data);
#endif
