/* engine/report_page/report_page.h: every analysis of one execution, gathered for `longpole
 * report`.
 */
#ifndef LP_ENGINE_REPORT_PAGE_REPORT_PAGE_H
#define LP_ENGINE_REPORT_PAGE_REPORT_PAGE_H
#include "engine/call/call.h"
#include "engine/data/characterization.h"
#include "engine/sources.h"
#include "engine/stacks/call_tree.h"
#include "engine/tma/tma.h"
#include "engine/why/why.h"

/* One pass of the graph. */
typedef struct {
    lp_scenario_set *set; /* NULL if it is that of the call. */
    lp_answers *answers;
} lp_report_pass;

/* A part that could not be had is NULL, and `gaps` says why. */
typedef struct {
    lp_report_pass scenarios, sweeps, fixes;
    lp_call_tree stacks; /* The baseline's; without nodes if the input has none. */
    lp_characterized characterized;

    lp_mfir_file *recording;
    lp_timed *timed;
    lp_tma *tma;
    lp_why *why;
    lp_bottlenecks bottlenecks;
    lp_chain longest_stall; /* For a run whose findings have no chain. */

    bool interrupted;
    json_t *gaps; /* Reasons, by the name of the part: "timed", "sweeps" and so on. */
} lp_report_contents;

/* gather.c. Release the contents even after a failure. */
lp_status lp_report_contents_gather(lp_call *call, lp_report_contents *contents, lp_error *err);
void lp_report_contents_release(lp_report_contents *contents);

typedef struct {
    lp_source_trust trust;
    lp_names withheld; /* The files that are there, and that the trust does not cover. */
} lp_quoting;

/* data.c. All that the page draws; with no source if `quoting` is NULL. On success the caller owns
 * *out. */
lp_status lp_report_contents_json(const lp_call *call, const lp_report_contents *contents,
                                  lp_quoting *quoting, json_t **out, lp_error *err);

/* listing.c. The functions with most of the baseline's critical path, with their instructions. */
json_t *lp_listings_json(const lp_answers *answers);

/* excerpts.c. Adds to `excerpts`, as {FILE: {LINE: text}}, the source around each of `spots` that
 * has a "file" and a "line". */
void lp_add_excerpts(json_t *excerpts, lp_quoting *quoting, const json_t *spots);

/* timeline.c. Appends to `rows` the flows of a chain and their neighbours, with their times. */
lp_status lp_add_timeline(json_t *rows, lp_timed *timed, const lp_chain *chain, lp_error *err);
#endif
