#include "engine/correlate/pairing.h"
#include "base/text.h"
#include <ctype.h>
#include <string.h>

enum { NAMES_SHOWN = 4 };

typedef struct {
    const lp_runs *runs;
    bool any_workload; /* Each side has one, so their names do not matter. */
    lp_names keys;     /* Numbered as the runs are. */
    lp_names workloads;
} side;

/* "window: core.rob=64 l1d.mshrs=8" is also "core.rob=64,l1d.mshrs=8", as a file may be named. */
static char *key_of(const side *own, const lp_measured_run *run)
{
    const char *settings = strstr(run->scenario, ": ");
    const char *name = settings && strchr(settings, '=') ? settings + 2 : run->scenario;
    lp_text key = {0};
    lp_text_printf(&key, "%s\n", own->any_workload ? "" : run->workload);
    for (; *name; name++)
        lp_text_printf(&key, "%c", strchr(",_-", *name) ? ' ' : tolower((unsigned char)*name));
    return lp_text_take(&key);
}

static void list_workloads(side *own)
{
    for (size_t i = 0; i < own->runs->runs.count; i++)
        lp_names_intern(&own->workloads, own->runs->runs.items[i].workload);
}

static lp_status index_runs(side *own, lp_error *err)
{
    const lp_measured_run *runs = own->runs->runs.items;
    for (size_t i = 0; i < own->runs->runs.count; i++) {
        char *key = key_of(own, &runs[i]);
        uint32_t number = lp_names_number(&own->keys, key);
        free(key);
        if (number != i)
            return lp_fail(err, LP_BAD_INPUT, "%s, %s is given twice: in %s and in %s",
                           runs[i].workload, runs[i].scenario, runs[number].path, runs[i].path);
    }
    return LP_OK;
}

static void add_some(lp_text *text, const lp_names *names)
{
    size_t count = names->texts.count;
    for (size_t i = 0; i < LP_MIN(count, NAMES_SHOWN); i++)
        lp_text_printf(text, "%s%s", i ? "; " : "", names->texts.items[i]);
    if (count > NAMES_SHOWN) lp_text_printf(text, " and %zu more", count - NAMES_SHOWN);
}

/* The names of the runs that the other side lacks. */
static char *left_over(const side *own, const side *other)
{
    lp_names names = {0};
    for (size_t i = 0; i < own->runs->runs.count; i++) {
        const lp_measured_run *run = &own->runs->runs.items[i];
        if (lp_names_find(&other->keys, own->keys.texts.items[i]) >= 0) continue;
        bool shared = own->any_workload || lp_names_find(&other->workloads, run->workload) >= 0;
        char *name =
            shared ? lp_format("%s, %s", run->workload, run->scenario) : lp_strdup(run->workload);
        lp_names_intern(&names, name);
        free(name);
    }
    lp_text text = {0};
    add_some(&text, &names);
    lp_names_free(&names);
    return lp_text_take(&text);
}

static lp_status report_left_over(const side *ours, const side *reference,
                                  lp_correlation *correlation, lp_error *err)
{
    bool shares_workload = ours->any_workload;
    for (size_t i = 0; i < ours->workloads.texts.count; i++)
        shares_workload |=
            lp_names_find(&reference->workloads, ours->workloads.texts.items[i]) >= 0;
    char *only_ours = left_over(ours, reference), *only_theirs = left_over(reference, ours);
    lp_status status = LP_OK;
    if (correlation->pairs.count) {
        if (*only_ours)
            lp_names_printf(&correlation->warnings, "the reference has no run of %s", only_ours);
        if (*only_theirs)
            lp_names_printf(&correlation->warnings, "only the reference has %s", only_theirs);
    } else {
        status = lp_fail(err, LP_BAD_INPUT,
                         "the reference has no %s in common with ours: it has %s, and we have %s. "
                         "Runs are named by their files, as WORKLOAD or WORKLOAD/SCENARIO",
                         shares_workload ? "scenario" : "workload", only_theirs, only_ours);
    }
    free(only_ours);
    free(only_theirs);
    return status;
}

static int by_workload(const void *left, const void *right, void *workloads)
{
    const lp_measured_run *a = ((const lp_run_pair *)left)->ours,
                          *b = ((const lp_run_pair *)right)->ours;
    int64_t order = lp_names_find(workloads, a->workload) - lp_names_find(workloads, b->workload);
    return (order ? order < 0 : a < b) ? -1 : 1;
}

lp_status lp_pair_runs(const lp_runs *our_runs, const lp_runs *reference_runs,
                       lp_correlation *correlation, lp_error *err)
{
    side ours = {.runs = our_runs}, reference = {.runs = reference_runs};
    list_workloads(&ours);
    list_workloads(&reference);
    ours.any_workload = reference.any_workload =
        our_runs->named_by_file && reference_runs->named_by_file;
    lp_status status = index_runs(&ours, err);
    if (status == LP_OK) status = index_runs(&reference, err);
    for (size_t i = 0; status == LP_OK && i < our_runs->runs.count; i++) {
        int64_t match = lp_names_find(&reference.keys, ours.keys.texts.items[i]);
        if (match >= 0)
            LP_PUSH(correlation->pairs,
                    (lp_run_pair){.ours = &our_runs->runs.items[i],
                                  .reference = &reference_runs->runs.items[match]});
    }
    if (status == LP_OK) status = report_left_over(&ours, &reference, correlation, err);
    if (status == LP_OK)
        qsort_r(correlation->pairs.items, correlation->pairs.count, sizeof(lp_run_pair),
                by_workload, &ours.workloads);
    lp_names_free(&ours.keys);
    lp_names_free(&ours.workloads);
    lp_names_free(&reference.keys);
    lp_names_free(&reference.workloads);
    return status;
}
