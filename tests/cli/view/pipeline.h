/* tests/cli/view/pipeline.h: a recording whose every time is known.
 * Instruction i, from 0, is flow i + 1, and one of ld, add, mul and bne in turn. It is fetched at
 * cycle i, dispatched at i + 2 and issued at i + 3, takes a cycle, and commits at i + 5. Each needs
 * the one before it. A load reads address 0x8000 + 4i.
 * After them come a request by flow 41, from cycle 43 to 50; a child of that request, from 45 to
 * 48; and a wrong-path flow, fetched at cycle 60, whose text holds escape sequences. The cache is
 * probed once at cycles 30 and 90, and three times at 70. */
#ifndef LP_TESTS_CLI_VIEW_PIPELINE_H
#define LP_TESTS_CLI_VIEW_PIPELINE_H
#include "cli/view/view.h"

typedef struct {
    int64_t instructions;
    int64_t slow, delay; /* Instruction `slow` takes `delay` more cycles. */
    bool jitters;        /* Every odd instruction commits a cycle late. */
} lp_test_plan;

/* Writes lp_test_path(name), and returns it. */
const char *lp_test_pipeline(const char *name, lp_test_plan plan);

/* As `longpole view` opens them, with a clock of 2 GHz. `second` may be NULL. */
lp_view_trace *lp_test_open_trace(const char *path, bool paired);
lp_viewer *lp_test_open_view(const char *first, const char *second);
/* Types the keys, finishes all work and draws. The canvas says how, and keeps the cells. */
const char *lp_test_screen(lp_viewer *view, const char *keys, lp_canvas *canvas);
#endif
