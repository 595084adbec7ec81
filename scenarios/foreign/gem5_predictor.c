/* The branch predictor of a gem5 CPU (its src/cpu/pred/BranchPredictor.py). */
#include "scenarios/foreign/gem5.h"
#include <math.h>
#include <string.h>

enum { BITS_PER_KIB = 8 * 1024 };

/* NaN unless the tables are listed one by one, as those of TAGE and LTAGE are. */
static double tage_bits(const lp_gem5 *self, lp_foreign_object *tage)
{
    lp_ini_list sizes = lp_ini_split(lp_foreign_text(tage, "logTagTableSizes"), " ");
    lp_ini_list tags = lp_ini_split(lp_foreign_text(tage, "tagTableTagWidths"), " ");
    const double state = lp_foreign_number(self->to, tage, "tagTableCounterBits", 3) +
                         lp_foreign_number(self->to, tage, "tagTableUBits", 2);
    const double bimodal =
        1 + exp2(-lp_foreign_number(self->to, tage, "logRatioBiModalHystEntries", 2));
    double bits = sizes.count > 1 && sizes.count == tags.count ? 0 : NAN;
    for (size_t i = 0; i < sizes.count && !isnan(bits); i++)
        bits += exp2((double)strtoul(sizes.items[i], NULL, 10)) *
                (i ? state + (double)strtoul(tags.items[i], NULL, 10) : bimodal);
    lp_ini_list_free(&sizes);
    lp_ini_list_free(&tags);
    return bits;
}

static double history_bits(const lp_gem5 *self, lp_foreign_object *predictor, const char *type)
{
    const double bits = tage_bits(self, lp_gem5_child(self, predictor, "tage"));
    const bool is_sized = lp_foreign_matches(type, "*KB");
    if (!is_sized && !isnan(bits)) return bits;
    return BITS_PER_KIB * (lp_foreign_matches(type, "@(*8KB|TAGE)") ? 8
                           : lp_foreign_matches(type, "LTAGE")      ? 32
                                                                    : 64);
}

static void convert_direction(const lp_gem5 *self, lp_foreign_object *predictor)
{
    lp_conversion *to = self->to;
    /* Until 2015 there was one type, with the kind as a parameter. */
    const char *type = predictor ? lp_foreign_text(predictor, "predType|type") : "TournamentBP";
#define NUMBER(key, usual) lp_foreign_number(to, predictor, (key), (usual))
    const char *ours = "gshare";
    double bits;
    if (lp_foreign_matches(type, "local?(BP)")) {
        ours = "bimodal";
        bits = NUMBER("localPredictorSize", 2048);
    } else if (lp_foreign_matches(type, "@(tournament|bi?(-)mode|gshare)?(BP)")) {
        const double directions = lp_foreign_matches(type, "bi*") ? 2 : 1;
        bits = directions * NUMBER("globalPredictorSize|global_predictor_size", 8192) *
               NUMBER("globalCtrBits|global_counter_bits", 2);
        if (!lp_foreign_matches(type, "gshare*"))
            bits += NUMBER("choicePredictorSize", 8192) * NUMBER("choiceCtrBits", 2);
    } else {
        ours = "tage_sc_l";
        bits = history_bits(self, predictor, type);
    }
#undef NUMBER
    lp_put_text(to, "branch.predictor", ours);
    lp_put_number(to, "branch.size", bits / 8);
    if (!lp_foreign_matches(type, "@(local?(BP)|TAGE_SC_L*|GshareBP)"))
        lp_note_unmapped(to, LP_RANK_STAND_IN, "branch.predictor", "%.60s: %s stands in for it",
                         type, ours);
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
    lp_put_number(to, "branch.btb", entries(self, unit, "btb", "BTBEntries", 4096));
    lp_put_number(to, "branch.ras", entries(self, unit, "ras", "RASSize", 16));
    lp_put_number(to, "branch.indirect", indirect_entries(self, unit));
}
