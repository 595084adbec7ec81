/* Calipers' configuration files (its src/common/main.cpp). Its latencies are fixed in
 * src/graph/inorder_core_graph.cpp and o3_core_graph.cpp. */
#include "base/number.h"
#include "scenarios/foreign/conversion.h"
#include <math.h>
#include <string.h>
#include <strings.h>

enum { GIGAHERTZ = 2, LOAD_UNIT_CYCLES = 1, MOST_FIELDS = 10, IN_ORDER_WINDOW = 64 };
enum { HIT_PERCENT, HIT_CYCLES, MISS_CYCLES, STATISTICAL_FIELDS = 6 };
enum { L1_BYTES, L1_WAYS, L2_BYTES, L2_WAYS, L1_CYCLES, L2_CYCLES, MEMORY_CYCLES };

typedef struct {
    lp_conversion *to;
    lp_foreign_object *file;
} converter;

static bool recognize(const char *text)
{
    for (const char *at = text; (at = strcasestr(at, "Core")); at++) {
        const char *value = at + 4 + strspn(at + 4, " \t");
        if (value > at + 4 && (at == text || strchr("\n \t", at[-1])) &&
            (strncasecmp(value, "InO", 3) == 0 || strncasecmp(value, "OoO", 3) == 0) &&
            strchr(" \t\r\n", value[3]))
            return strcasestr(text, "_Bandwidth");
    }
    return false;
}

/* Whatever follows the value is a comment. */
static void read_lines(const converter *self, const char *text)
{
    char *copy = lp_strdup(text), *rest = copy;
    for (int number = 1; rest; number++) {
        char *line = strsep(&rest, "\n"), *state;
        const char *key = strtok_r(line, " \t\r", &state),
                   *value = key ? strtok_r(NULL, " \t\r", &state) : NULL;
        if (key && *key != '#')
            lp_foreign_set(&self->to->objects, self->file, key, value ? value : "", number);
    }
    free(copy);
}

static double optional(const converter *self, const char *keys)
{
    return lp_foreign_number(self->to, self->file, keys, NAN);
}

/* Calipers has no defaults. */
static double number(const converter *self, const char *keys)
{
    const double value = optional(self, keys);
    if (isnan(value))
        lp_foreign_fail(self->to, 0, "%.*s is missing, and Calipers has no default for it",
                        (int)strcspn(keys, "|"), keys);
    return value;
}

static void read_fields(const converter *self, const char *key, size_t count, double *fields)
{
    const lp_foreign_value *value = lp_foreign_value_of(self->file, key);
    lp_ini_list items = lp_ini_split(value ? value->text : "", ":");
    bool valid = items.count == count;
    for (size_t i = 0; valid && i < count; i++) valid = lp_parse_real(items.items[i], &fields[i]);
    if (!valid)
        lp_foreign_fail(self->to, value ? value->line : 0,
                        "%s needs %zu numbers, with colons between them", key, count);
    lp_ini_list_free(&items);
}

/* The position of the key's value among `words`, which end with NULL. */
static int choice(const converter *self, const char *key, const char *const *words,
                  const char *choices)
{
    const lp_foreign_value *value = lp_foreign_value_of(self->file, key);
    for (int i = 0; value && words[i]; i++)
        if (strcasecmp(value->text, words[i]) == 0) return i;
    lp_foreign_fail(self->to, value ? value->line : 0, "%s must be %s", key, choices);
    return 0;
}

static void convert_predictor(const converter *self)
{
    const bool recorded =
        choice(self, "Branch_Predictor", (const char *const[]){"TraceB", "StatisticalB", NULL},
               "TraceB or StatisticalB") == 0;
    double fields[2] = {0};
    lp_put_text(self->to, "branch.predictor", recorded ? "recorded" : "statistical");
    if (!recorded) {
        read_fields(self, "Branch_Predictor_Config", 2, fields);
        lp_put_number(self->to, "branch.accuracy", fields[0] / 100);
    }
    lp_put_number(self->to, "branch.penalty",
                  number(self, "Misprediction_Penalty") +
                      (recorded ? number(self, "Prediction_Cycles") : fields[1]));
}

/* Calipers gives each level's whole time, and Longpole what each level adds. */
static void convert_real_levels(const converter *self, const double *fields)
{
    lp_put_text(self->to, "l2.model", "tags");
    lp_put_cache(self->to, "l2", fields[L2_BYTES], fields[L2_WAYS]);
    lp_put_number(self->to, "l2.latency", fields[L2_CYCLES] - fields[L1_CYCLES]);
    lp_put_number(self->to, "dram.latency",
                  (fields[MEMORY_CYCLES] - fields[L2_CYCLES]) / GIGAHERTZ);
}

static void convert_statistical_levels(const converter *self, const double *fields)
{
    lp_put_text(self->to, "l2.model", "statistical");
    lp_put_number(self->to, "l2.hit_rate", 1);
    lp_put_number(self->to, "l2.latency", fields[MISS_CYCLES] - fields[HIT_CYCLES]);
}

/* Returns whether it describes the levels below too. */
static bool convert_cache(const converter *self, bool is_data)
{
    enum { TRACE, IDEAL, STATISTICAL, REAL };
    static const char *const models[] = {"recorded", "statistical", "statistical", "tags"};
    const char *level = is_data ? "l1d" : "l1i",
               *details = is_data ? "D_Cache_Config" : "I_Cache_Config";
    const int kind =
        choice(self, is_data ? "D_Cache" : "I_Cache",
               (const char *const[]){"TraceC", "IdealC", "StatisticalC", "RealC", NULL},
               "TraceC, IdealC, StatisticalC or RealC");
    double fields[MOST_FIELDS] = {[HIT_PERCENT] = 100};
    if (kind >= STATISTICAL)
        read_fields(self, details, kind == REAL ? MOST_FIELDS : STATISTICAL_FIELDS, fields);
    lp_put_text(self->to, is_data ? "l1d.model" : "l1i.model", models[kind]);
    lp_put_level(self->to, level, "latency",
                 fields[kind == REAL ? L1_CYCLES : HIT_CYCLES] + (is_data ? LOAD_UNIT_CYCLES : 0));
    if (kind == REAL) {
        lp_put_cache(self->to, level, fields[L1_BYTES], fields[L1_WAYS]);
        convert_real_levels(self, fields);
    }
    if (kind == IDEAL || kind == STATISTICAL)
        lp_put_level(self->to, level, "hit_rate", fields[HIT_PERCENT] / 100);
    if (kind == STATISTICAL) convert_statistical_levels(self, fields);
    if (kind >= STATISTICAL && is_data)
        lp_note_unmapped(self->to, LP_RANK_HABIT, NULL,
                         "D_Cache_Config: stores take the figures of loads");
    return kind >= STATISTICAL;
}

/* A cache that the file gives no geometry has that of Calipers' demo, for a scenario that wants
 * tags. */
static void convert_memory(const converter *self)
{
    static const double demo[] = {32768, 4, 524288, 16, 1, 13, 100};
    lp_put_cache(self->to, "l1i", demo[L1_BYTES], demo[L1_WAYS]);
    lp_put_cache(self->to, "l1d", demo[L1_BYTES], demo[L1_WAYS]);
    convert_real_levels(self, demo);
    lp_put_cache(self->to, "llc", 0, demo[L2_WAYS]);
    lp_put_number(self->to, "llc.latency", 0);
    const double outstanding = optional(self, "Max_Mem_Accesses|LQ_Size");
    lp_put_number(self->to, "l1d.mshrs", outstanding);
    const bool fetch_has_levels = convert_cache(self, false);
    if (convert_cache(self, true) && fetch_has_levels)
        lp_note_unmapped(
            self->to, LP_RANK_STAND_IN, NULL,
            "I_Cache_Config: an instruction miss goes to the levels that D_Cache_Config describes");
}

static void add_unit(const converter *self, const char *key, lp_op_class op_class, double latency)
{
    self->to->ports[op_class] =
        lp_new_units(self->to, op_class == LP_OP_INT_ALU ? number(self, key) : optional(self, key));
    self->to->latencies[op_class] = latency;
}

/* An in-order unit's latency is its depth, less the cycles in which it does not need its sources.
 */
static void convert_units(const converter *self, bool in_order)
{
    lp_conversion *to = self->to;
    add_unit(self, "Int_ALU_Count", LP_OP_INT_ALU, 1);
    add_unit(self, "Int_Mul_Div_Count|Int_Mul_Count", LP_OP_INT_MUL, 3);
    add_unit(self, "Int_Div_Count", LP_OP_INT_DIV, in_order ? 9 : 20);
    add_unit(self, "FP_ALU_Count|FPU_Count", LP_OP_FP_ADD, in_order ? 4 : 2);
    add_unit(self, "FP_Mul_Div_Count", LP_OP_FP_MUL, 4);
    add_unit(self, "LSU_Count", LP_OP_LOAD, 1);
    to->ports[LP_OP_STORE] = to->ports[LP_OP_LOAD];
    to->latencies[LP_OP_FP_DIV] = in_order ? 4 : 12;
    lp_put_units(to);
    lp_put_number(to, "interval.int_div", 0);
    lp_put_number(to, "interval.fp_div", in_order);
}

static void convert(lp_conversion *to, const char *text, size_t size)
{
    (void)size;
    const converter self = {to, lp_foreign_add(&to->objects, "")};
    self.file->listed = true;
    read_lines(&self, text);
    const bool in_order =
        choice(&self, "Core", (const char *const[]){"OoO", "InO", NULL}, "InO or OoO");
    lp_put_text(to, "core.kind", in_order ? "inorder" : "ooo");
    lp_put_number(to, "core.frequency", GIGAHERTZ);
    lp_put_number(to, "core.fetch_width", number(&self, "Fetch_Bandwidth"));
    lp_put_number(to, "core.taken_branches", number(&self, "Fetch_Bandwidth"));
    lp_put_number(to, "core.dispatch_width", number(&self, "Dispatch_Bandwidth"));
    lp_put_number(to, "core.issue_width", number(&self, "Issue_Bandwidth"));
    lp_put_number(to, "core.commit_width", number(&self, "Commit_Bandwidth"));
    /* Longpole issues a cycle after dispatch, and Calipers Dispatch_Cycles after. */
    lp_put_number(to, "core.decode_depth",
                  number(&self, "Decode_Cycles") + number(&self, "Dispatch_Cycles") - 1);
    lp_put_number(to, "core.rob", in_order ? IN_ORDER_WINDOW : number(&self, "Instr_Buffer_Size"));
    lp_put_number(to, "core.iq", optional(&self, "Instr_Queue_Size"));
    /* Max_Mem_Accesses limits the accesses under way, and not those that wait to start or commit.
     */
    lp_put_number(to, "core.lq", optional(&self, "LQ_Size"));
    lp_put_number(to, "core.sq", optional(&self, "SQ_Size"));
    lp_put_no_wrong_path(to);
    convert_units(&self, in_order);
    convert_predictor(&self);
    convert_memory(&self);
    /* A load that follows a store to its address goes to the cache as any other. */
    lp_put_number(to, "core.forward_latency", lp_number_put(to, "l1d.latency"));
}

const lp_converter lp_calipers_converter = {recognize, convert, "ISA"};
