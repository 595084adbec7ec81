/* gem5's stats.txt: which dump and which core to take, and that core's figures. */
#include "base/text.h"
#include "engine/correlate/gem5_dump.h"
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#define BEGIN "Begin Simulation Statistics"

/* A dump's figures, and what a user should know about them. */
typedef struct {
    lp_gem5_core core; /* No instructions if no core ran. */
    unsigned busy_cores;
    lp_measurement measured;
    bool ended, counts_wrong_paths, lacks_shared_cache;
} figures;

static bool recognize(const char *start)
{
    return strstr(start, BEGIN);
}

static void normalize(char *name)
{
    char *to = name;
    for (; *name; name++)
        if (*name != '_' && *name != '-') *to++ = (char)tolower((unsigned char)*name);
    *to = 0;
}

double lp_gem5_statistic(const lp_gem5_dump *dump, const char *object, const char *name)
{
    char *whole = lp_format("%s%s%s", object, *object ? "." : "", name);
    const int64_t number = lp_names_find(&dump->names, whole);
    free(whole);
    return number < 0 ? NAN : dump->values.items[number];
}

unsigned lp_gem5_number_in(const char *object)
{
    const char *end = object + strlen(object);
    while (end > object && !isdigit((unsigned char)end[-1])) end--;
    while (end > object && isdigit((unsigned char)end[-1])) end--;
    return (unsigned)strtoul(end, NULL, 10);
}

/* The first of `names`, which end with NULL, that the object has. */
static double first_of(const lp_gem5_dump *dump, const char *object, const char *const *names)
{
    double value = NAN;
    for (; *names && isnan(value); names++) value = lp_gem5_statistic(dump, object, *names);
    return value;
}
#define FIRST_OF(dump, object, ...) \
    first_of((dump), (object), (const char *const[]){__VA_ARGS__, NULL})

typedef LP_ARRAY(lp_gem5_core) core_list;

/* Reads up to the dump's end, or to the start of the next if it has none. */
static void read_dump(char *text, lp_gem5_dump *dump, core_list *cores)
{
    for (char *line; !dump->ended && (line = lp_cut_line(&text));) {
        dump->ended = strstr(line, "End Simulation Statistics");
        line += strspn(line, "\t");
        char *name = strsep(&line, " \t"), *end = line;
        const double value = line ? strtod(line, &end) : 0;
        if (end == line || !isfinite(value)) continue;
        lp_gem5_core core = {.cycles = value};
        const char *dot = strrchr(name, '.');
        if (dot && strcmp(dot, ".numCycles") == 0 && value > 0) {
            snprintf(core.written, sizeof core.written, "%.*s", (int)(dot - name), name);
            normalize(strcpy(core.name, core.written));
            LP_PUSH(*cores, core);
        }
        normalize(name);
        if (lp_names_number(&dump->names, name) == dump->values.count) LP_PUSH(dump->values, value);
    }
}

/* simInsts counts every core, and in some releases counts on through a reset. */
static void describe_core(const lp_gem5_dump *dump, lp_gem5_core *core, bool is_only)
{
    core->number = lp_gem5_number_in(core->name);
    core->instructions = FIRST_OF(dump, core->name, "commitstats0.numinsts",
                                  "committedinsts::total", "committedinststotal", "committedinsts",
                                  "committedinsts::0", "numinsts", "execcontext.thread0.numinsts");
    if (isnan(core->instructions) && is_only)
        core->instructions = lp_gem5_statistic(dump, "", "siminsts");
    const bool is_o3 = !isnan(FIRST_OF(dump, core->name, "commit.branchmispredicts",
                                       "iew.branchmispredicts", "rob.reads"));
    const bool predicts =
        !isnan(FIRST_OF(dump, core->name, "branchpred.lookups", "branchpred.lookups0::total",
                        "branchpred.mispredicted0::total"));
    core->detail = is_o3      ? 3
                   : predicts ? 2
                              : strstr(core->name, "switch") || strstr(core->name, "detailed");
}

static bool is_better(const lp_gem5_core *core, const lp_gem5_core *other)
{
    if (!(core->instructions > 0) || !(other->instructions > 0)) return core->instructions > 0;
    return core->detail != other->detail ? core->detail > other->detail
                                         : core->instructions > other->instructions;
}

/* Only since v23.1 does gem5 count the mispredicted branches that commit. Before that an O3 CPU has
 * the squashes that reach commit, some of which come from wrong paths. An in-order one resolves no
 * branch on a wrong path. */
static void add_mispredictions(const lp_gem5_dump *dump, figures *it)
{
    const char *core = it->core.name;
    double count = lp_gem5_statistic(dump, core, "branchpred.mispredicted0::total");
    if (isnan(count) && !isnan(lp_gem5_statistic(dump, core, "branchpred.committed0::total")))
        count = 0;
    if (isnan(count)) {
        count = lp_gem5_statistic(dump, core, "commit.branchmispredicts");
        it->counts_wrong_paths = !isnan(count);
    }
    if (isnan(count)) count = lp_gem5_statistic(dump, core, "branchpred.condincorrect");
    it->measured.values[LP_METRIC_BRANCH_MPKI] = count;
}

static figures figures_of(char *text, const lp_run_choice *wanted)
{
    lp_gem5_dump dump = {0};
    core_list cores = {0};
    read_dump(text, &dump, &cores);
    figures it = {.measured = lp_nothing_measured(), .ended = dump.ended};
    for (size_t i = 0; i < cores.count; i++) {
        lp_gem5_core *core = &cores.items[i];
        describe_core(&dump, core, cores.count == 1);
        it.busy_cores += core->instructions > 0;
        if ((!wanted->has_cpu || core->number == wanted->cpu) && is_better(core, &it.core))
            it.core = *core;
    }
    /* A CPU that only fast-forwards for this one takes no MSHR. */
    bool is_alone = true;
    for (size_t i = 0; i < cores.count; i++)
        is_alone &= !(cores.items[i].instructions > 0) || cores.items[i].number == it.core.number;
    it.measured.values[LP_METRIC_INSTRUCTIONS] = it.core.instructions;
    it.measured.values[LP_METRIC_CYCLES] = it.core.cycles;
    if (it.busy_cores == 1)
        it.measured.seconds =
            lp_gem5_statistic(&dump, "", "simticks") / lp_gem5_statistic(&dump, "", "simfreq");
    add_mispredictions(&dump, &it);
    it.lacks_shared_cache = !lp_gem5_add_misses(&dump, &it.core, is_alone, &it.measured);
    lp_misses_to_mpki(&it.measured);
    lp_names_free(&dump.names);
    free(dump.values.items);
    free(cores.items);
    return it;
}

/* A file often has a dump for the start, one for the region of interest, and one for the exit. The
 * region is the one as long as the other side's run, or else the longest on the most detailed CPU.
 */
static size_t choose_dump(const figures *dumps, size_t count, double other_instructions)
{
    const double near_enough = 0.1;
    size_t best = 0, nearest = count;
    double least_gap = near_enough * other_instructions;
    for (size_t i = 0; i < count; i++) {
        if (is_better(&dumps[i].core, &dumps[best].core)) best = i;
        const double gap = fabs(dumps[i].core.instructions - other_instructions);
        if (gap <= least_gap) {
            nearest = i;
            least_gap = gap;
        }
    }
    return nearest < count ? nearest : best;
}

static void warn_of(lp_reading *reading, const figures *it)
{
    if (!it->ended) lp_reading_warn(reading, "the dump is cut short");
    if (it->busy_cores > 1 && !reading->runs->wanted.has_cpu)
        lp_reading_warn(reading, "%u CPUs ran; %s is used, and --cpu picks another by its number",
                        it->busy_cores, it->core.written);
    if (it->counts_wrong_paths)
        lp_reading_warn(reading, "this gem5 has no count of committed mispredictions, so "
                                 "commit.branchMispredicts stands in, with some from wrong paths");
    if (it->lacks_shared_cache)
        lp_reading_warn(reading,
                        "a shared cache is left out, since its misses are not given for each core");
}

static lp_status add_dump(const figures *dumps, size_t count, lp_reading *reading, lp_error *err)
{
    const lp_run_choice *wanted = &reading->runs->wanted;
    const char *path = reading->label.path;
    if (wanted->dump > count)
        return lp_fail(err, LP_BAD_INPUT, "%s has no dump %u; its last is %zu", path, wanted->dump,
                       count);
    const size_t index = wanted->dump
                             ? wanted->dump - 1
                             : choose_dump(dumps, count, lp_reading_other_instructions(reading));
    const figures *it = &dumps[index];
    if (!(it->core.instructions > 0) && it->busy_cores)
        return lp_fail(err, LP_BAD_INPUT, "%s: no CPU numbered %u ran in dump %zu", path,
                       wanted->cpu, index + 1);
    if (!(it->core.instructions > 0))
        return lp_fail(err, LP_BAD_INPUT, "%s: dump %zu has no simInsts, or no core's numCycles",
                       path, index + 1);
    if (count > 1 && !wanted->dump) {
        reading->runs->had_choices = true;
        lp_reading_warn(
            reading,
            "of its %zu dumps, number %zu is used, with %.0f instructions; --dump picks another",
            count, index + 1, it->core.instructions);
    }
    warn_of(reading, it);
    lp_reading_add(reading, NULL, NULL, it->measured);
    return LP_OK;
}

static lp_status read_stats(char *text, lp_reading *reading, lp_error *err)
{
    LP_ARRAY(figures) dumps = {0};
    for (char *start = strstr(text, BEGIN), *next; start; start = next) {
        start += strlen(BEGIN);
        if ((next = strstr(start, BEGIN))) *next = '\0';
        LP_PUSH(dumps, figures_of(start, &reading->runs->wanted));
    }
    const lp_status status = add_dump(dumps.items, dumps.count, reading, err);
    free(dumps.items);
    return status;
}

const lp_report_reader lp_gem5_reader = {"gem5", recognize, read_stats};
