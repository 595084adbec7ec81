/* The keys `form.PATTERN.FIELD`. Each acts on the micro-op that does the instruction's own work. */
#include "model/form_timing.h"

static void drop_side_ops(lp_op_list *list)
{
    for (uint32_t i = list->count; i-- > 0;)
        if (list->count > 1 && lp_op_is_side(&list->ops[i])) lp_op_list_splice(list, i, 1, 0);
}

/* Copies of the main micro-op go before it. They take its ports, and write nothing. */
static void multiply_op(lp_op_list *list, uint32_t copies)
{
    lp_op *main = lp_main_op(list);
    if (!copies || lp_op_accesses(main)) return;
    uint32_t at = (uint32_t)(main - list->ops);
    lp_op_list_splice(list, at, 0, copies);
    for (uint32_t i = 0; i < copies; i++) {
        main[i] = main[copies];
        main[i].flags &= LP_ISSUES;
        main[i].dest_count = 0;
    }
    list->marks[at] = list->marks[at + copies] & LP_UOP_FUSIBLE;
    list->marks[at + copies] &= (uint8_t)~LP_UOP_FUSIBLE;
}

static void set_false_dependence(lp_op *op, bool has_one)
{
    if (has_one && op->flags & LP_ISSUES) lp_op_wait_for_dest(op, LP_EDGE_FALSE_DEPENDENCE);
    if (has_one || !op->false_source) return;
    op->sources[--op->source_count] = LP_NO_REG; /* It was the last to be added. */
    op->false_source = 0;
}

/* The table's further micro-ops of the same class go where the main one goes. */
static void set_ports(lp_op_list *list, const lp_op *main, uint8_t row)
{
    for (lp_op *op = list->ops; op < list->ops + list->count; op++)
        if (op == main || (lp_op_is_side(op) && op->op_class == main->op_class)) op->port_row = row;
}

void lp_apply_form_keys(const lp_decoding *decoding, const lp_form *form, lp_op_list *list)
{
    lp_op *main = lp_main_op(list);
    uint32_t uops = 0;
    for (unsigned i = 0; i < LP_MAX_FORM_KEYS; i++) {
        const lp_form_key *key = &decoding->form_keys[i];
        if (!*key->pattern || !lp_form_matches(form, key->pattern)) continue;
        if (key->field == LP_FORM_FALSE_DEPENDENCE) {
            set_false_dependence(main, key->value);
            continue;
        }
        if (main->op_class != LP_OP_NOP)
            main->flags = (main->flags | LP_ISSUES) & ~(uint32_t)LP_COPIES;
        if (key->field == LP_FORM_PORTS) set_ports(list, main, (uint8_t)(LP_FIRST_KEY_ROW + i));
        if (key->field == LP_FORM_UOPS) uops = key->value;
        if (key->field != LP_FORM_LATENCY) continue;
        main->latency_row = (uint8_t)(LP_FIRST_KEY_ROW + i);
        main->extra_latency = 0;
    }
    if (!uops) return;
    drop_side_ops(list);
    multiply_op(list, uops - 1);
}
