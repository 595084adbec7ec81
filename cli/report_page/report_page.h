/* cli/report_page/report_page.h: every analysis of one execution, gathered for `longpole report`.
 */
#ifndef LP_CLI_REPORT_PAGE_REPORT_PAGE_H
#define LP_CLI_REPORT_PAGE_REPORT_PAGE_H
#include "cli/question.h"
#include "engine/characterize/characterize.h"
#include "engine/sources.h"
#include "engine/tma/tma.h"
#include "engine/why/why.h"

/* One pass of the graph. */
typedef struct {
    lp_scenario_set *set;
    lp_answers *answers;
} lp_report_contents_pass;

/* A part that could not be had is NULL, and `gaps` says why. */
typedef struct {
    lp_question question; /* Its set holds the baseline alone. */
    lp_report_contents_pass scenarios, sweeps, fixes;
    lp_characterization *characterization;
    lp_source *characterization_source;

    lp_mfir_file *recording;
    lp_timed *timed;
    lp_tma *tma;
    lp_why *why;
    lp_chain longest_stall; /* For a run whose findings have no chain. */

    bool interrupted; /* While a program runs, Ctrl-C goes to it, and lp_interrupted() misses it. */
    json_t *gaps;     /* Reasons, by the name of the part: "timed", "sweeps" and so on. */
    lp_names warnings;
} lp_report_contents;

/* gather.c. `verify` is the value of --verify, or NULL. Close the contents even after a failure:
 * that keeps its question's report only if `status` is LP_OK, and returns the first failure. */
lp_status lp_report_contents_gather(const lp_call *call, const char *verify,
                                    lp_report_contents *contents, lp_error *err);
lp_status lp_report_contents_close(lp_report_contents *contents, lp_status status, lp_error *err);

typedef struct {
    lp_source_trust trust;
    lp_names withheld; /* The files that are there, and that the trust does not cover. */
} lp_quoting;

/* data.c. All that the page draws; with no source if `quoting` is NULL. On success the caller owns
 * *out. */
lp_status lp_report_contents_json(const lp_report_contents *contents, lp_quoting *quoting,
                                  json_t **out, lp_error *err);

/* listing.c. The functions with most of the baseline's critical path, with their instructions. */
json_t *lp_listings_json(const lp_answers *answers);

/* excerpts.c. Adds to `excerpts`, as {FILE: {LINE: text}}, the source around each of `spots` that
 * has a "file" and a "line". */
void lp_add_excerpts(json_t *excerpts, lp_quoting *quoting, const json_t *spots);

/* timeline.c. Appends to `rows` the flows of a chain and their neighbours, with their times. */
lp_status lp_add_timeline(json_t *rows, lp_timed *timed, const lp_chain *chain, lp_error *err);
#endif
