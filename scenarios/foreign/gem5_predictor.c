/* The branch predictor of a gem5 CPU (its src/cpu/pred/BranchPredictor.py). */
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

enum { BITS_PER_KIB = 8 * 1024, USEFUL_BITS = 2, LONGEST_HISTORY = 1024, MOST_DELAY = 255 };
#define BIMODAL_BITS 1.25 /* Four entries share a bit of hysteresis. */

/* NaN unless the tables are listed one by one, as those of TAGE and LTAGE are. */
static double tage_bits(const lp_gem5 *self, lp_foreign_object *tage)
{
    lp_ini_list sizes = lp_ini_split(lp_foreign_text(tage, "logTagTableSizes"), " ");
    lp_ini_list tags = lp_ini_split(lp_foreign_text(tage, "tagTableTagWidths"), " ");
    const double state = lp_foreign_number(self->to, tage, "tagTableCounterBits", 3) + USEFUL_BITS;
    double bits = sizes.count > 1 && sizes.count == tags.count ? 0 : NAN;
    for (size_t i = 0; i < sizes.count && !isnan(bits); i++)
        bits += exp2((double)strtoul(sizes.items[i], NULL, 10)) *
                (i ? state + (double)strtoul(tags.items[i], NULL, 10) : BIMODAL_BITS);
    lp_ini_list_free(&sizes);
    lp_ini_list_free(&tags);
    return bits;
}

static void add_list(lp_text *name, const char *key, const char *list, const char *usual)
{
    if (strcmp(list, usual) == 0) return;
    lp_text_printf(name, LP_SETTING_SEPARATOR "%s=", key);
    for (; *list; list++) lp_text_printf(name, "%c", *list == ' ' ? '/' : *list);
}

/* gem5 trains at commit. Fetch passes a taken branch in each cycle, so in a short loop at least as
 * many are in flight as there are cycles from fetch to commit and back. */
static double branches_in_flight(const lp_gem5 *self)
{
    static const char *const stages[] = {"fetchToDecodeDelay", "decodeToRenameDelay",
                                         "renameToIEWDelay",   "issueToExecuteDelay",
                                         "iewToCommitDelay",   "commitToFetchDelay"};
    double cycles = 0;
    for (size_t i = 0; i < LP_COUNT_OF(stages); i++)
        cycles += lp_foreign_number(self->to, self->cpu, stages[i], 0);
    return fmin(cycles, MOST_DELAY);
}

/* Each of these adds its settings to `name`, and returns its bits. */
static double describe_tage(const lp_gem5 *self, lp_foreign_object *predictor, bool has_loops,
                            lp_text *name)
{
    lp_foreign_object *tage = lp_gem5_child(self, predictor, "tage");
    if (!tage) tage = predictor;
    double bits = tage_bits(self, tage);
    if (isnan(bits)) {
        bits = BITS_PER_KIB * (has_loops ? 32 : 8);
    } else {
        add_list(name, "tables", lp_foreign_text(tage, "logTagTableSizes"),
                 has_loops ? "14 10 10 11 11 11 11 10 10 10 10 9 9" : "13 9 9 9 9 9 9 9");
        add_list(name, "tags", lp_foreign_text(tage, "tagTableTagWidths"),
                 has_loops ? "0 7 7 8 8 9 10 11 12 12 13 14 15" : "0 9 9 10 10 11 11 12");
    }
    const double usual[] = {has_loops ? 4 : 5, has_loops ? 640 : 130};
    const double longest = lp_foreign_number(self->to, tage, "maxHist", usual[1]);
    const double history[] = {
        fmin(lp_foreign_number(self->to, tage, "minHist", usual[0]), LONGEST_HISTORY),
        fmin(longest, LONGEST_HISTORY)};
    if (longest > LONGEST_HISTORY)
        lp_note_unmapped(self->to, LP_RANK_STAND_IN, "branch.predictor",
                         "maxHist=%g: the longest history is %d", longest, LONGEST_HISTORY);
    lp_name_numbers(name, "history", history, usual, 2);
    lp_name_parameter(self->to, name, "bits", tage, "tagTableCounterBits", 3);
    lp_name_parameter(self->to, name, "aging", tage, "logUResetPeriod", has_loops ? 19 : 18);
    lp_foreign_object *loops = lp_gem5_child(self, predictor, "loop_predictor");
    const double entries =
        exp2(lp_foreign_number(self->to, loops ? loops : predictor, "logSizeLoopPred", 8));
    if (has_loops) lp_name_numbers(name, "loops", &entries, &(double){256}, 1);
    lp_name_numbers(name, "delay", &(double){branches_in_flight(self)}, &(double){0}, 1);
    return bits;
}

static double describe_tournament(const lp_gem5 *self, lp_foreign_object *predictor, lp_text *name)
{
    static const char *const keys[][2] = {{"localPredictorSize", "localCtrBits"},
                                          {"globalPredictorSize", "globalCtrBits"},
                                          {"choicePredictorSize", "choiceCtrBits"}};
    static const double usual_entries[] = {2048, 8192, 8192}, usual_bits[] = {2, 2, 2};
    double entries[LP_COUNT_OF(keys)], bits[LP_COUNT_OF(keys)], storage = 0;
    for (size_t i = 0; i < LP_COUNT_OF(keys); i++) {
        entries[i] = lp_foreign_number(self->to, predictor, keys[i][0], usual_entries[i]);
        bits[i] = lp_foreign_number(self->to, predictor, keys[i][1], usual_bits[i]);
        storage += entries[i] * bits[i];
    }
    lp_name_numbers(name, "entries", entries, usual_entries, LP_COUNT_OF(keys));
    lp_name_numbers(name, "bits", bits, usual_bits, LP_COUNT_OF(keys));
    return storage + log2(entries[0]) * lp_name_parameter(self->to, name, "histories", predictor,
                                                          "localHistoryTableSize", 2048);
}

/* For the kinds that we have only a relative of. */
static void put_stand_in(const lp_gem5 *self, lp_foreign_object *predictor, const char *type)
{
    lp_conversion *to = self->to;
    const bool is_global = lp_foreign_matches(type, "@(bi?(-)mode|gshare)?(BP)");
    double bits = BITS_PER_KIB * (lp_foreign_matches(type, "*8KB") ? 8 : 64);
    if (is_global)
        bits = lp_foreign_number(to, predictor, "globalPredictorSize|global_predictor_size", 8192) *
               lp_foreign_number(to, predictor, "globalCtrBits|global_counter_bits", 2);
    if (lp_foreign_matches(type, "bi*"))
        bits = 2 * bits + lp_foreign_number(to, predictor, "choicePredictorSize", 8192) *
                              lp_foreign_number(to, predictor, "choiceCtrBits", 2);
    const char *ours = is_global ? "gshare" : "tage_sc_l";
    lp_put_text(to, "branch.predictor", ours);
    lp_put_number(to, "branch.size", bits / 8);
    if (!lp_foreign_matches(type, "@(TAGE_SC_L*|GshareBP)"))
        lp_note_unmapped(to, LP_RANK_STAND_IN, "branch.predictor", "%.60s: %s stands in for it",
                         type, ours);
}

static void convert_direction(const lp_gem5 *self, lp_foreign_object *predictor)
{
    lp_conversion *to = self->to;
    /* Until 2015 there was one type, with the kind as a parameter. */
    const char *type = predictor ? lp_foreign_text(predictor, "predType|type") : "TournamentBP";
    lp_text name = {0};
    double bits;
    if (lp_foreign_matches(type, "local?(BP)")) {
        lp_text_add(&name, "gem5_local");
        lp_name_parameter(to, &name, "bits", predictor, "localCtrBits", 2);
        bits = lp_foreign_number(to, predictor, "localPredictorSize", 2048);
    } else if (lp_foreign_matches(type, "tournament?(BP)")) {
        lp_text_add(&name, "tournament");
        bits = describe_tournament(self, predictor, &name);
    } else if (lp_foreign_matches(type, "?(L)TAGE")) {
        const bool has_loops = lp_foreign_matches(type, "L*");
        lp_text_add(&name, has_loops ? "ltage" : "tage");
        bits = describe_tage(self, predictor, has_loops, &name);
    } else {
        put_stand_in(self, predictor, type);
        return;
    }
    lp_name_parameter(to, &name, "shift", predictor, "instShiftAmt", 2);
    lp_put_text(to, "branch.predictor", name.bytes);
    lp_put_number(to, "branch.size", bits / 8);
    lp_text_free(&name);
}

/* A table is a child of the unit, or in older files a parameter of it. */
static double entries(const lp_gem5 *self, lp_foreign_object *unit, const char *child,
                      const char *old_key, double usual)
{
    return lp_foreign_number(
        self->to, unit, old_key,
        lp_foreign_number(self->to, lp_gem5_child(self, unit, child), "numEntries", usual));
}

static double indirect_entries(const lp_gem5 *self, lp_foreign_object *unit)
{
    lp_foreign_object *table = lp_gem5_child(self, unit, "indirectBranchPred");
    const bool predates_it =
        lp_foreign_value_of(unit, "BTBEntries") && !lp_foreign_value_of(unit, "indirectSets");
    if (!table &&
        (predates_it || lp_foreign_is(unit, "indirectBranchPred|useIndirect", "@(Null|false)")))
        return 0;
    if (!table) table = unit;
    return lp_foreign_number(self->to, table, "indirectSets", 256) *
           lp_foreign_number(self->to, table, "indirectWays", 2);
}

void lp_gem5_convert_predictor(const lp_gem5 *self, bool usual)
{
    lp_conversion *to = self->to;
    lp_foreign_object *unit = lp_foreign_value_of(self->cpu, "predType")
                                  ? self->cpu
                                  : lp_gem5_child(self, self->cpu, "branchPred");
    lp_foreign_object *direction = lp_gem5_child(self, unit, "conditionalBranchPred");
    if (unit) unit->listed = true;
    if (direction) direction->listed = true;
    if (unit || usual) {
        convert_direction(self, direction ? direction : unit);
    } else {
        lp_put_text(to, "branch.predictor", "perfect");
        lp_put_text(to, "branch.size", "4KiB"); /* TournamentBP's, should a user choose another. */
    }
    lp_put_text(to, "branch.targets", "gem5");
    lp_put_number(to, "branch.btb_shift",
                  lp_foreign_number(to, lp_gem5_child(self, unit, "btb"), "instShiftAmt",
                                    lp_foreign_number(to, unit, "instShiftAmt", 2)));
    lp_put_number(to, "branch.btb", entries(self, unit, "btb", "BTBEntries", 4096));
    lp_put_number(to, "branch.ras", entries(self, unit, "ras", "RASSize", 16));
    lp_put_number(to, "branch.indirect", indirect_entries(self, unit));
}
