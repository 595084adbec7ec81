/* Puts a table's steps in place of the micro-ops that the decoder gave an instruction's work. Its
 * loads and stores stay, since they carry its addresses.
 *
 * The steps that are no `side` make a chain. The first reads the work's sources and the last writes
 * its results, unless a mark moves some of them to another step. So `mul rbx` with the steps
 * "int_mul 3 low, int_alu 1" gives rax after 3 cycles and rdx after 4, and `cvtsi2sd xmm0, rax`
 * with "transfer 3, fp_convert 4 vector" takes 7 cycles from rax and 4 from xmm0. */
#include "base/alloc.h"
#include "model/form_timing.h"
#include <string.h>

enum { WRITES = LP_UOP_WRITES_INT | LP_UOP_WRITES_FP };

/* The micro-ops from `first` on, seen as one. */
typedef struct {
    uint32_t first, count;
    lp_op whole; /* Its registers. */
    uint8_t marks;
} work;

static bool is_work(const lp_op *op)
{
    return !lp_op_accesses(op) && !(op->flags & LP_RESOLVES);
}

static bool is_read_from(const lp_op_list *list, uint32_t first, lp_reg reg)
{
    for (const lp_op *op = list->ops + first; op < list->ops + list->count; op++)
        if (lp_holds_register(op->sources, op->source_count, reg)) return true;
    return false;
}

/* False if one micro-op could not hold them. */
static bool gather_registers(const lp_op_list *list, work *found)
{
    lp_reg written[LP_MAX_PLAN_OPS];
    uint8_t written_count = 0;
    lp_op *whole = &found->whole;
    bool fits = true;
    for (uint32_t i = found->first; i < found->first + found->count; i++) {
        const lp_op *op = &list->ops[i];
        for (const lp_reg *source = op->sources; source < op->sources + op->source_count; source++)
            if (!lp_holds_register(written, written_count, *source))
                fits &= lp_op_add_source(whole, *source);
        for (const lp_reg *dest = op->dests; dest < op->dests + op->dest_count; dest++) {
            fits &= lp_add_register(written, &written_count, LP_MAX_PLAN_OPS, *dest);
            if (*dest < LP_FIRST_TEMPORARY ||
                is_read_from(list, found->first + found->count, *dest))
                fits &= lp_add_register(whole->dests, &whole->dest_count, LP_MAX_OP_DESTS, *dest);
        }
        found->marks |= list->marks[i] & WRITES;
        fits &= is_work(op);
    }
    return fits && whole->source_count < LP_MAX_OP_SOURCES;
}

/* Moves beside other work are those of the x87 stack, and stay. */
static bool find_work(const lp_op_list *list, work *out)
{
    *out = (work){0};
    for (int takes_moves = 0; takes_moves < 2 && !out->count; takes_moves++) {
        for (uint32_t i = 0; i < list->count; i++) {
            if (!is_work(&list->ops[i]) || (list->marks[i] & LP_UOP_ELIMINABLE && !takes_moves))
                continue;
            if (!out->count) out->first = i;
            out->count = i + 1 - out->first;
        }
    }
    out->marks = list->marks[out->first] & LP_UOP_FUSIBLE;
    return out->count && gather_registers(list, out);
}

static bool is_flags(lp_reg reg)
{
    return reg >= LP_FIRST_STATUS_REG && reg < LP_FIRST_VECTOR_REG;
}

static bool claims(uint32_t marks, const lp_op *whole, unsigned source)
{
    bool has_several = whole->source_count > 1;
    return (marks & LP_STEP_VECTOR && lp_reg_is_vector(whole->sources[source])) ||
           (marks & LP_STEP_DATA && !is_flags(whole->sources[source])) ||
           (marks & LP_STEP_FIRST && has_several && source == 0) ||
           (marks & LP_STEP_LAST && has_several && source + 1 == whole->source_count);
}

/* The upper half of a product, or a remainder. */
static lp_reg second_int_result(const lp_op *whole)
{
    for (unsigned i = 0, seen = 0; i < whole->dest_count; i++)
        if (lp_reg_is_int(whole->dests[i]) && seen++) return whole->dests[i];
    return LP_NO_REG;
}

typedef struct {
    const lp_decoding *decoding;
    const lp_form *form;
    const lp_op *whole;
    uint32_t all_marks;    /* Of every step. */
    const lp_step *ending; /* The last of the chain. */
    const lp_op *previous; /* In the chain. */
} chain;

static void give_sources(const chain *self, const lp_step *step, lp_op *op)
{
    const lp_op *whole = self->whole;
    bool is_idiom = self->all_marks & LP_STEP_IDIOM && self->decoding->zeroing_idioms;
    if (self->previous) lp_op_add_source(op, self->previous->dests[0]);
    for (unsigned i = 0; i < whole->source_count; i++) {
        bool is_due =
            self->previous ? claims(step->marks, whole, i) : !claims(self->all_marks, whole, i);
        if (is_due && (!is_idiom || is_flags(whole->sources[i])))
            lp_op_add_source(op, whole->sources[i]);
    }
}

static void give_dests(const chain *self, const lp_step *step, lp_op *op)
{
    const lp_op *whole = self->whole;
    lp_reg late = self->all_marks & LP_STEP_LOW ? second_int_result(whole) : LP_NO_REG;
    for (unsigned i = 0; i < whole->dest_count; i++) {
        bool is_early = self->all_marks & LP_STEP_LOW && whole->dests[i] != late;
        if (is_early ? step->marks & LP_STEP_LOW : step == self->ending)
            op->dests[op->dest_count++] = whole->dests[i];
    }
    if (!op->dest_count && step != self->ending) op->dests[op->dest_count++] = LP_LINK_REG;
}

/* A move within one register is a zero-extension, unless the table names that very case. */
static bool rename_does_it(const chain *self, const lp_step *step)
{
    const lp_op *whole = self->whole;
    const lp_form *form = self->form;
    bool extends = whole->sources[0] == whole->dests[0] && !*form->variant && !form->has_constant &&
                   form->operand_count > 1;
    return step->marks & LP_STEP_COPIES && self->decoding->move_elimination &&
           !(self->decoding->keeps_int_moves && step->op_class == LP_OP_INT_ALU) &&
           !form->has_large_constant && !extends;
}

static void link_step(chain *self, const lp_step *step, lp_op *op)
{
    give_sources(self, step, op);
    give_dests(self, step, op);
    if (step->marks & LP_STEP_FALSE) lp_op_wait_for_dest(op, LP_EDGE_FALSE_DEPENDENCE);
    if (rename_does_it(self, step)) op->flags = (op->flags & ~(uint32_t)LP_ISSUES) | LP_COPIES;
    /* What finishes a multiply or a divide is blamed with it. */
    if (self->previous && step->op_class == LP_OP_INT_ALU) op->kind = self->previous->kind;
    self->previous = op;
}

/* It comes after the chain, so it cannot read what the chain has overwritten. */
static void put_aside(const lp_op *whole, lp_op *op)
{
    for (unsigned i = 0; op->flags & LP_ISSUES && i < whole->source_count; i++)
        if (!lp_holds_register(whole->dests, whole->dest_count, whole->sources[i]))
            lp_op_add_source(op, whole->sources[i]);
}

static bool is_in_chain(const lp_step *step)
{
    return !(step->marks & LP_STEP_SIDE) && step->op_class != LP_OP_NOP;
}

static uint8_t marks_of(const chain *self, const work *old, const lp_step *step, bool is_first)
{
    bool shares = is_first ? old->marks & LP_UOP_FUSIBLE && !(step->marks & LP_STEP_APART)
                           : step->marks & LP_STEP_JOINS;
    bool writes = step == self->ending || step->marks & LP_STEP_LOW;
    return (uint8_t)((shares ? LP_UOP_FUSIBLE : 0) | (writes ? old->marks & WRITES : 0));
}

static void replace_work(const lp_decoding *decoding, const lp_form_table *table,
                         const lp_form *form, const lp_steps *steps, lp_op_list *list)
{
    work old;
    if (!find_work(list, &old)) return;
    chain self = {decoding, form, &old.whole, 0, NULL, NULL};
    uint32_t count = 0;
    for (const lp_step *step = steps->items; step < steps->items + steps->count; step++) {
        self.all_marks |= step->marks;
        count += step->repeats;
        if (is_in_chain(step)) self.ending = step;
    }
    /* A recording may hold any micro-ops under any text. */
    if (list->count - old.count + count > LP_MAX_UOPS || (!self.ending && old.whole.dest_count))
        return;
    lp_op *const first = lp_op_list_splice(list, old.first, old.count, count), *op = first;
    for (const lp_step *step = steps->items; step < steps->items + steps->count; step++) {
        for (uint32_t i = 0; i < step->repeats; i++, op++) {
            lp_op_set_class(op, step->op_class);
            lp_form_table_set_latency(table, step, op);
            lp_form_table_set_ports(table, step, op);
            if (!step->interval) op->flags &= ~(uint32_t)LP_DIVIDES;
            if (is_in_chain(step))
                link_step(&self, step, op);
            else
                put_aside(&old.whole, op);
            *lp_marks_of(list, op) = marks_of(&self, &old, step, op == first);
        }
    }
}

static bool is_access(const lp_step *step)
{
    return step->op_class == LP_OP_LOAD || step->op_class == LP_OP_STORE ||
           step->op_class == LP_OP_STORE_DATA;
}

/* The cycles that the steps have beyond their class's add up. */
static void adjust_access(const lp_form_table *table, const lp_steps *steps, lp_op *op)
{
    for (const lp_step *step = steps->items; step < steps->items + steps->count; step++) {
        if (step->op_class != op->op_class) continue;
        const lp_step *plain = &table->plain[step->op_class];
        op->extra_latency += (uint8_t)(step->latency - plain->latency);
        if (step->ports != plain->ports) lp_form_table_set_ports(table, step, op);
    }
}

static const char *access_kind(const lp_form *form, const lp_op *op)
{
    enum { XMM_BYTES = 16, YMM_BYTES = 32 };
    if (!form->has_vector &&
        !lp_reg_is_vector(op->flags & LP_LOADS ? op->dests[0] : op->sources[0]))
        return "r";
    return op->access_bytes <= XMM_BYTES ? "xmm" : op->access_bytes <= YMM_BYTES ? "ymm" : "zmm";
}

/* The lines `access` and `address` time every load and store, by its size and by its address. */
static void time_accesses(const lp_form_table *table, const lp_form *form, const lp_steps *own,
                          lp_op_list *list)
{
    lp_steps steps;
    for (lp_op *op = list->ops; op < list->ops + list->count; op++) {
        if (!lp_op_accesses(op)) continue;
        op->extra_latency = 0;
        if (lp_form_table_find(table, "access", access_kind(form, op), &steps))
            adjust_access(table, &steps, op);
        if (*form->address && lp_form_table_find(table, "address", form->address, &steps))
            adjust_access(table, &steps, op);
        adjust_access(table, own, op);
    }
}

/* What rename does anyway is left to it, unless the table names that very variant. */
static bool find_steps(const lp_form_table *table, const lp_form *form, const lp_op_list *list,
                       lp_steps *out)
{
    char name[sizeof form->name + sizeof form->variant];
    char *end = stpcpy(name, form->name), *operands = name + form->mnemonic_length + 1;
    if (!form->operand_count) return lp_form_table_find(table, name, "-", out);
    operands[-1] = '\0';
    stpcpy(stpcpy(end, "_"), form->variant);
    if (*form->variant && lp_form_table_find(table, name, operands, out)) return true;
    *end = '\0';
    bool is_zeroing = list->marks[0] & LP_UOP_ZEROING && !(list->ops->flags & LP_ISSUES);
    bool is_move = list->count == 1 && list->ops->flags & LP_COPIES;
    return !is_zeroing && !is_move && lp_form_table_find(table, name, operands, out);
}

void lp_apply_form_table(const lp_decoding *decoding, const lp_form_table *table,
                         const lp_form *form, lp_op_list *list)
{
    if (!decoding->forms) return;
    lp_steps steps;
    if (!find_steps(table, form, list, &steps)) steps.count = 0;
    time_accesses(table, form, &steps, list);
    if (steps.count && !is_access(steps.items)) replace_work(decoding, table, form, &steps, list);
}
