/* tests/support/browser.h: pages in headless Chromium, which is cut off from the network. */
#ifndef LP_TESTS_SUPPORT_BROWSER_H
#define LP_TESTS_SUPPORT_BROWSER_H
#include "tests/support/process.h"

/* Loads a page, then runs `script` in it as the body of an async function, and gives what that
 * returns. Fails on a console error or a request for anything, and skips without Chromium.
 * A call costs about two seconds, so ask many things at once:
 *     lp_test_page(path, "return {rows: document.querySelectorAll('tr').length}") */
json_t *lp_test_page(const char *path, const char *script);
/* The same without failing: {"value": ..., "faults": [...]}. */
json_t *lp_test_page_outcome(const char *path, const char *script);

/* Fails unless every figure in a section's tables, charts and findings is in a CSV file that the
 * same section offers, and every chart saves as an SVG file with all its marks and no need of a
 * style sheet. Returns how many figures it found. */
size_t lp_test_page_downloads(const char *path);
#endif
