/* The functional units of gem5's O3 and Minor CPUs. */
#include "base/text.h"
#include "scenarios/foreign/gem5.h"
#include "scenarios/ports.h"
#include <math.h>
#include <string.h>

/* What `count` like units do with some of gem5's classes. */
typedef struct {
    size_t unit;
    const char *classes; /* A pattern for lp_foreign_matches(). */
    double count, latency, interval;
} operation;

typedef LP_ARRAY(operation) pool;

/* clang-format off */
/* src/cpu/o3/FuncUnitConfig.py */
static const operation usual_o3_pool[] = {
    {0, "IntAlu", 6, 1, 1},
    {1, "IntMult", 2, 3, 1}, {1, "IntDiv", 2, 20, 20},
    {2, "Float@(Add|Cvt)", 4, 2, 1},
    {3, "FloatMult", 2, 4, 1}, {3, "FloatMultAcc", 2, 5, 1}, {3, "FloatMisc", 2, 3, 1}, {3, "FloatDiv", 2, 12, 12},
    {4, "Simd*", 4, 1, 1},
    {5, "Mem@(Read|Write)", 4, 1, 1}};

/* src/cpu/minor/BaseMinorCPU.py, less the cycles by which a source may be late. */
static const operation usual_minor_pool[] = {
    {0, "IntAlu", 2, 1, 1}, {1, "IntMult", 1, 3, 1}, {2, "IntDiv", 1, 9, 9},
    {3, "@(Float|Simd)*", 1, 4, 1}, {4, "Mem@(Read|Write)", 1, 1, 1}};
enum { USUAL_MINOR_STAGES = 29 };

/* gem5's class for each of ours. x86 does all of SSE, scalar or not, in the Simd classes, and keeps
 * Float for x87 (src/arch/x86/isa/microops/mediaop.isa). */
static const struct {
    lp_op_class ours;
    const char *usual, *x86, *arm; /* NULL where it is the usual one. */
} classes[] = {
    {LP_OP_INT_ALU, "IntAlu", NULL, NULL},
    {LP_OP_INT_MUL, "IntMult", NULL, NULL},
    {LP_OP_INT_DIV, "IntDiv", NULL, NULL},
    {LP_OP_LOAD, "MemRead", NULL, NULL},
    {LP_OP_STORE, "MemWrite", NULL, NULL},
    {LP_OP_FP_ADD, "FloatAdd", "SimdFloatAdd", NULL},
    {LP_OP_FP_MUL, "FloatMult", "SimdFloatMult", NULL},
    {LP_OP_FP_FMA, "FloatMultAcc", "SimdFloatMultAcc", NULL},
    {LP_OP_FP_DIV, "FloatDiv", "SimdFloatDiv", NULL},
    {LP_OP_FP_CONVERT, "FloatCvt", "SimdFloatCvt", NULL},
    {LP_OP_VEC_ALU, "SimdAlu", NULL, NULL},
    {LP_OP_VEC_SHIFT, "SimdShift", NULL, NULL},
    {LP_OP_VEC_SHUFFLE, "SimdMisc", NULL, NULL},
    {LP_OP_VEC_PERMUTE, "SimdMisc", NULL, NULL},
    {LP_OP_VEC_MUL, "SimdMult", NULL, NULL},
    {LP_OP_TRANSFER, "FloatCvt", "SimdMisc", "FloatMisc"}};
/* clang-format on */

/* A class's name becomes a pattern, so it must be a mere word. */
static void add_operation(pool *units, lp_foreign_object *description, operation found)
{
    found.classes = lp_foreign_text(description, "opClass");
    if (found.count && !strpbrk(found.classes, "*?[(\\")) LP_PUSH(*units, found);
}

static size_t next_unit(const pool *units)
{
    return units->count ? units->items[units->count - 1].unit + 1 : 0;
}

static void add_o3_pool(const lp_gem5 *self, lp_foreign_object *owner, pool *units)
{
    lp_gem5_list kinds = lp_gem5_children(self, lp_gem5_child(self, owner, "fuPool"), "FUList");
    for (size_t k = 0; k < kinds.count; k++) {
        operation found = {.unit = next_unit(units),
                           .count = lp_foreign_number(self->to, kinds.items[k], "count", 0)};
        lp_gem5_list list = lp_gem5_children(self, kinds.items[k], "opList");
        for (size_t i = 0; i < list.count; i++) {
            found.latency = lp_foreign_number(self->to, list.items[i], "opLat", 1);
            found.interval = lp_foreign_is(list.items[i], "pipelined", "false")
                                 ? found.latency
                                 : lp_foreign_number(self->to, list.items[i], "issueLat", 1);
            add_operation(units, list.items[i], found);
        }
        free(list.items);
    }
    free(kinds.items);
}

/* Returns whether any unit runs `theirs`. Of units that differ, the fastest gives the latency. */
static bool map_class(lp_conversion *to, const pool *units, const char *theirs, lp_op_class ours,
                      uint32_t *unit_ports, double *interval)
{
    for (const operation *it = units->items; it < units->items + units->count; it++) {
        if (!lp_foreign_matches(theirs, it->classes)) continue;
        if (!to->ports[ours] || it->latency < to->latencies[ours]) {
            to->latencies[ours] = it->latency;
            *interval = it->interval;
        }
        if (!unit_ports[it->unit]) unit_ports[it->unit] = lp_new_units(to, it->count);
        to->ports[ours] |= unit_ports[it->unit];
    }
    return to->ports[ours];
}

/* x86's divide is microcode: a first step, a loop of steps, and a move of the result. */
static void unroll_x86_divide(const lp_gem5 *self, double *interval)
{
    lp_conversion *to = self->to;
    enum { QUOTIENT_BITS = 64 };
    /* The steps were IntAlu until 2013, when a CPU still had a clock of its own. */
    const double step =
        to->latencies[lp_foreign_value_of(self->cpu, "clock") ? LP_OP_INT_ALU : LP_OP_INT_DIV];
    to->latencies[LP_OP_INT_DIV] = (1 + QUOTIENT_BITS) * step + to->latencies[LP_OP_INT_ALU];
    *interval *= 1 + QUOTIENT_BITS;
    lp_note_unmapped(
        to, step > 1 ? LP_RANK_STAND_IN : LP_RANK_HABIT, "latency.int_div",
        "an x86 divide is a loop of IntDiv steps with opLat=%g, up to one for each bit of the "
        "quotient; latency.int_div is that of %d bits",
        step, QUOTIENT_BITS);
}

static void put_pool(const lp_gem5 *self, const pool *units)
{
    lp_conversion *to = self->to;
    uint32_t *unit_ports = LP_NEW_ARRAY(uint32_t, next_unit(units) + 1);
    double intervals[LP_OP_CLASS_COUNT] = {0};
    for (size_t i = 0; i < LP_COUNT_OF(classes); i++) {
        const lp_op_class ours = classes[i].ours;
        const char *own = self->isa == LP_GEM5_X86   ? classes[i].x86
                          : self->isa == LP_GEM5_ARM ? classes[i].arm
                                                     : NULL;
        if (!own || !map_class(to, units, own, ours, unit_ports, &intervals[ours]))
            map_class(to, units, classes[i].usual, ours, unit_ports, &intervals[ours]);
    }
    free(unit_ports);
    if (self->isa == LP_GEM5_X86 && to->ports[LP_OP_INT_DIV])
        unroll_x86_divide(self, &intervals[LP_OP_INT_DIV]);
    /* A result wakes its readers only after it has executed, so each further stage delays them. */
    const double stages = lp_foreign_number(to, self->cpu, "issueToExecuteDelay", 1) - 1;
    for (lp_op_class op_class = 0; op_class < LP_OP_CLASS_COUNT; op_class++)
        if (to->ports[op_class]) to->latencies[op_class] += fmax(stages, 0);
    for (uint32_t *loads = &to->ports[LP_OP_LOAD];
         lp_port_count(*loads) >
         fmax(lp_foreign_number(to, self->cpu, "cacheLoadPorts", INFINITY), 1);)
        *loads &= *loads - 1;
    lp_put_units(to);

    static const lp_op_class dividers[] = {LP_OP_INT_DIV, LP_OP_FP_DIV};
    for (size_t i = 0; i < LP_COUNT_OF(dividers); i++) {
        const char *name = lp_op_class_name(dividers[i]);
        const bool is_whole =
            intervals[dividers[i]] >= lp_number_put(to, lp_key_in("latency", name).text);
        lp_put_level(to, "interval", name, is_whole ? 0 : intervals[dividers[i]]);
    }
    for (size_t i = 0; i < LP_COUNT_OF(classes); i++) {
        const lp_op_class ours = classes[i].ours;
        if (intervals[ours] > 1 && ours != LP_OP_INT_DIV && ours != LP_OP_FP_DIV)
            lp_note_unmapped(
                to, LP_RANK_STAND_IN, NULL,
                "%s holds its unit for %g cycles, but only a divide can, so it is pipelined",
                lp_op_class_name(ours), intervals[ours]);
    }
}

static void add_usual(pool *units, const operation *usual, size_t count)
{
    for (size_t i = 0; i < count; i++) LP_PUSH(*units, usual[i]);
}

void lp_gem5_convert_o3_units(const lp_gem5 *self)
{
    pool units = {0};
    add_o3_pool(self, self->cpu, &units);
    lp_gem5_list queues = lp_gem5_children(self, self->cpu, "instQueues");
    for (size_t i = 0; i < queues.count; i++) add_o3_pool(self, queues.items[i], &units);
    if (queues.count > 1)
        lp_note_unmapped(self->to, LP_RANK_HABIT, NULL,
                         "one issue queue stands for all %zu of instQueues", queues.count);
    free(queues.items);
    if (!units.count) {
        add_usual(&units, usual_o3_pool, LP_COUNT_OF(usual_o3_pool));
        /* src/arch/x86/X86CPU.py */
        for (size_t i = 0; i < units.count && self->isa == LP_GEM5_X86; i++)
            if (strcmp(units.items[i].classes, "IntDiv") == 0)
                units.items[i].latency = units.items[i].interval = 1;
    }
    put_pool(self, &units);
    free(units.items);
}

double lp_gem5_convert_minor_units(const lp_gem5 *self)
{
    lp_conversion *to = self->to;
    pool units = {0};
    double stages = 0;
    lp_gem5_list all =
        lp_gem5_children(self, lp_gem5_child(self, self->cpu, "executeFuncUnits"), "funcUnits");
    for (size_t u = 0; u < all.count; u++) {
        lp_foreign_object *unit = all.items[u];
        const double depth = lp_foreign_number(to, unit, "opLat", 1);
        /* A result can be used some cycles before its producer leaves the pipeline. */
        const double early = (double)strtoul(
            lp_foreign_text(lp_gem5_child(self, unit, "timings"), "srcRegsRelativeLats"), NULL, 10);
        const operation found = {.unit = next_unit(&units),
                                 .count = 1,
                                 .latency = fmax(depth - early, 1),
                                 .interval = lp_foreign_number(to, unit, "issueLat", 1)};
        lp_gem5_list list =
            lp_gem5_children(self, lp_gem5_child(self, unit, "opClasses"), "opClasses");
        for (size_t i = 0; i < list.count; i++) add_operation(&units, list.items[i], found);
        free(list.items);
        stages += depth;
    }
    free(all.items);
    if (!units.count) {
        add_usual(&units, usual_minor_pool, LP_COUNT_OF(usual_minor_pool));
        stages = USUAL_MINOR_STAGES;
    }
    put_pool(self, &units);
    free(units.items);
    return stages;
}
