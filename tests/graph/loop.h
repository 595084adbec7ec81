/* tests/graph/loop.h: loops and scenarios written as short texts. */
#ifndef LP_TESTS_GRAPH_LOOP_H
#define LP_TESTS_GRAPH_LOOP_H
#include "scenarios/scenario.h"
#include "tests/support/flows.h"

/* The first half of the iterations runs at PCs that this `where` matches, and the rest at others.
 */
#define FIRST_HALF "pc:0x1??????"

/* Instructions are separated by semicolons. Each is a class and any of these words:
 *   1<2,3      writes register 1, and reads 2 and 3
 *   @5         accesses line 5;  @+64 goes on by 64 bytes each time;  @+64%4096 within a circle
 *   split      its 8 bytes cross into the next line;  wide  it has 16
 *   beside     it is at byte 8 of its line
 *   *8         stands eight times
 *   taken  jumps (always)  calls  mispredicted  wrong (on the wrong path)
 *   fused      a second micro-op of the instruction before, which shares its slot
 *   fuses      merges with the instruction after it
 *   replaces   is an operation of the edit `replace`
 *   far        stands on a new line of code
 * With `straight`, each iteration has code of its own. A load's value changes now and then. */
lp_test_flows loop_flows(const char *body, unsigned iterations, bool straight);

/* `parent` with keys such as "core.rob=8; remove=iq". The caller releases *out. */
lp_status scenario_with(const lp_scenario *parent, const char *keys, lp_scenario *out,
                        lp_error *err);
#endif
