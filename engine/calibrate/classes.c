/* The latency and the units of each class, as its plain form has them. */
#include "engine/calibrate/calibrator.h"
#include "scenarios/ports.h"
#include <stdio.h>

enum { CHAIN_ITERATIONS = 20, PARALLEL_ITERATIONS = 100 };

static const struct {
    lp_op_class op_class;
    lp_probe chain, parallel; /* Either may be missing. */
    unsigned helpers;         /* The cycles of other operations in a link of the chain. */
} classes[] = {
    {LP_OP_INT_ALU, LP_PROBE_NOTHING, LP_PROBE_ALUS, 0},
    {LP_OP_INT_SHIFT, LP_PROBE_SHIFT_CHAIN, LP_PROBE_SHIFTS, 0},
    {LP_OP_INT_LEA, LP_PROBE_LEA_CHAIN, LP_PROBE_NOTHING, 0},
    {LP_OP_INT_BIT, LP_PROBE_BIT_CHAIN, LP_PROBE_BITS, 0},
    {LP_OP_INT_MUL, LP_PROBE_MUL_CHAIN, LP_PROBE_MULS, 0},
    {LP_OP_INT_DIV, LP_PROBE_DIV_CHAIN, LP_PROBE_DIVS, 1},
    {LP_OP_LOAD, LP_PROBE_NOTHING, LP_PROBE_LOADS, 0},
    {LP_OP_STORE, LP_PROBE_NOTHING, LP_PROBE_STORES, 0},
    {LP_OP_FP_ADD, LP_PROBE_FADD_CHAIN, LP_PROBE_FADDS, 0},
    {LP_OP_FP_MUL, LP_PROBE_FMUL_CHAIN, LP_PROBE_FMULS, 0},
    {LP_OP_FP_FMA, LP_PROBE_FMA_CHAIN, LP_PROBE_NOTHING, 0},
    {LP_OP_FP_DIV, LP_PROBE_FDIV_CHAIN, LP_PROBE_FDIVS, 0},
    {LP_OP_FP_CONVERT, LP_PROBE_CONVERT_CHAIN, LP_PROBE_CONVERTS, 0},
    {LP_OP_VEC_ALU, LP_PROBE_VALU_CHAIN, LP_PROBE_VALUS, 0},
    {LP_OP_VEC_SHIFT, LP_PROBE_VSHIFT_CHAIN, LP_PROBE_VSHIFTS, 0},
    {LP_OP_VEC_SHUFFLE, LP_PROBE_SHUFFLE_CHAIN, LP_PROBE_SHUFFLES, 0},
    {LP_OP_VEC_PERMUTE, LP_PROBE_PERMUTE_CHAIN, LP_PROBE_PERMUTES, 0},
    {LP_OP_VEC_MUL, LP_PROBE_VMUL_CHAIN, LP_PROBE_VMULS, 0},
};

static lp_number_text key_of(const char *section, lp_op_class op_class)
{
    lp_number_text key;
    snprintf(key.text, sizeof key.text, "%s.%s", section, lp_op_class_name(op_class));
    return key;
}

/* No scheduler keeps every unit busy. So the base's units stay if the rate is not far below them,
 * and a rate that is well past a whole number needs one more. */
static void note_units(lp_calibrator *calibrator, lp_op_class op_class, double rate)
{
    double units = lp_port_count(calibrator->found.machine.ports[op_class]);
    if (rate > units + 0.25 || rate < 0.76 * units) units = fmax(1, ceil(rate - 0.25));
    lp_calibrator_note(calibrator, key_of("units", op_class).text, lp_real_text(units).text, rate,
                       "a cycle");
}

void lp_survey_classes(lp_calibrator *calibrator)
{
    for (size_t i = 0; i < LP_COUNT_OF(classes); i++) {
        lp_op_class op_class = classes[i].op_class;
        if (classes[i].chain)
            lp_calibrator_note_whole(
                calibrator, key_of("latency", op_class).text,
                lp_calibrator_time(calibrator, lp_chain_of(classes[i].chain, CHAIN_ITERATIONS)) -
                    classes[i].helpers,
                "cycles");
        if (!classes[i].parallel) continue;
        bool divides = op_class == LP_OP_INT_DIV || op_class == LP_OP_FP_DIV;
        double cycles = lp_calibrator_time(
            calibrator,
            lp_trial_of(classes[i].parallel, divides ? CHAIN_ITERATIONS : PARALLEL_ITERATIONS));
        if (divides)
            lp_calibrator_note_whole(calibrator, key_of("interval", op_class).text, cycles,
                                     "cycles apart");
        else
            note_units(calibrator, op_class, 1 / cycles);
    }
    /* The way there and the way back are two forms, whose difference is the table's. */
    const lp_probe_trial transfers = lp_chain_of(LP_PROBE_TRANSFER_CHAIN, CHAIN_ITERATIONS);
    lp_calibrator_solve(calibrator, "latency.transfer", transfers,
                        lp_calibrator_time(calibrator, transfers), 4, 8);
}
