/* Remembers the plans of instructions, of fused pairs and of basic blocks. */
#include "base/alloc.h"
#include "base/map.h"
#include "model/crack.h"
#include "model/marked.h"
#include "model/x86_rules.h"
#include <string.h>

enum { MAX_BLOCK_FLOWS = 32 };

/* One flow of a block, with the longest prefix up to it that is right whatever follows: the last
 * flow of a prefix must not be waiting to see whether it fuses. */
typedef struct {
    uint32_t id;
    uint16_t op_count;
    uint8_t flow_count, access_count;
} block_flow;

/* The instructions that followed one when it was first met. Any prefix of them can be run. */
typedef struct {
    uint32_t flow_count;
    bool may_grow; /* It ends only because no more were known. */
    block_flow *flows;
    lp_op ops[];
} basic_block;

struct lp_planner {
    lp_decoding decoding;
    lp_form_table table;
    const lp_code *code;
    LP_ARRAY(lp_plan) singles;      /* By id. */
    LP_ARRAY(basic_block *) blocks; /* By first id. */
    LP_ARRAY(lp_plan) pairs;
    lp_map pair_numbers; /* From two ids to 1 + the index in `pairs`. */
    LP_ARRAY(void *) owned;
};

static void set_x86_rules(const lp_machine *machine, lp_decoding *decoding)
{
    decoding->forms = (uint8_t)machine->x86_forms;
    decoding->memory_renaming = (uint8_t)machine->x86_memory_renaming;
    decoding->upper_halves = (uint8_t)machine->x86_upper_halves;
    decoding->keeps_int_moves = machine->x86_eliminated_moves == LP_ELIMINATES_VECTOR;
    decoding->move_fusion = machine->x86_move_fusion;
    decoding->unlamination = machine->x86_unlamination;
    decoding->transitions = machine->x86_transition_latency;
    decoding->denormals = machine->x86_denormal_latency;
    decoding->denormal_assist = machine->x86_denormal_assist;
}

lp_decoding lp_decoding_of(const lp_machine *machine, const lp_source_facts *facts)
{
    lp_decoding decoding = {.edge_blocks = true};
    if (machine->core_kind == LP_CORE_EDGE) return decoding;
    decoding = (lp_decoding){.cracking = machine->core_cracking,
                             .macro_fusion = machine->core_macro_fusion,
                             .micro_fusion = machine->core_micro_fusion,
                             .move_elimination = machine->core_move_elimination,
                             .zeroing_idioms = machine->core_zeroing_idioms,
                             .stack_engine = machine->core_stack_engine,
                             .grain = (uint8_t)machine->core_micro_ops,
                             .branch_chain = machine->core_branch_chain};
    if (strcmp(facts->isa, "x86-64") == 0) set_x86_rules(machine, &decoding);
    for (uint32_t i = 0; i < machine->form_key_count; i++) {
        lp_form_key *key = &decoding.form_keys[i];
        *key = machine->form_keys[i];
        if (key->field == LP_FORM_LATENCY || key->field == LP_FORM_PORTS) key->value = 0;
    }
    return decoding;
}

lp_planner *lp_planner_new(const lp_decoding *decoding, const lp_code *code)
{
    lp_planner *planner = LP_NEW(lp_planner);
    planner->decoding = *decoding;
    lp_form_table_open(decoding->forms, &planner->table);
    planner->code = code;
    return planner;
}

void lp_planner_free(lp_planner *planner)
{
    if (!planner) return;
    for (size_t i = 0; i < planner->owned.count; i++) free(planner->owned.items[i]);
    free(planner->owned.items);
    free(planner->singles.items);
    free(planner->blocks.items);
    free(planner->pairs.items);
    lp_map_free(&planner->pair_numbers);
    free(planner);
}

static bool is_in_new_line(const lp_planner *planner, uint32_t id, uint32_t previous)
{
    return lp_code_at(planner->code, id)->pc / LP_LINE_BYTES !=
           lp_code_at(planner->code, previous)->pc / LP_LINE_BYTES;
}

static bool fuse(const lp_planner *planner, const uint32_t *ids, lp_op_list *list)
{
    const lp_instruction *first = lp_code_at(planner->code, ids[0]);
    if (!(first->marks & LP_MARK_FUSES)) return lp_fuse(planner->code, ids[1], list);
    lp_op_list second;
    lp_list_ops(&planner->decoding, &planner->table, planner->code, ids[1], &second);
    return lp_merge_pair(list, first->access_count, &second);
}

/* Plans the first instruction into `list`, with the second if `count` is 2 and they fuse. */
static lp_plan draft(const lp_planner *planner, const uint32_t *ids, size_t count, lp_op_list *list)
{
    lp_list_ops(&planner->decoding, &planner->table, planner->code, ids[0], list);
    bool tries = count > 1 && lp_may_fuse(planner, ids[0]);
    bool fuses = tries && fuse(planner, ids, list);
    if (tries && !fuses)
        lp_list_ops(&planner->decoding, &planner->table, planner->code, ids[0], list);
    lp_fill_slots(&planner->decoding, list);
    lp_plan plan = {list->ops, (uint16_t)list->count, 1 + fuses, 0};
    for (unsigned i = 0; i < plan.flow_count; i++)
        plan.access_count += lp_code_at(planner->code, ids[i])->access_count;
    lp_op *last = &list->ops[list->count - 1];
    if (fuses && is_in_new_line(planner, ids[1], ids[0]))
        last[-!(last->flags & LP_OPENS_SLOT)].flags |= LP_FUSED_OPENS_LINE;
    return plan;
}

static lp_plan plan_and_keep(lp_planner *planner, const uint32_t *ids, size_t count)
{
    lp_op_list list;
    lp_plan plan = draft(planner, ids, count, &list);
    LP_PUSH(planner->owned, lp_duplicate(plan.ops, plan.op_count * sizeof *plan.ops));
    plan.ops = planner->owned.items[planner->owned.count - 1];
    return plan;
}

lp_plan lp_plan_instruction(lp_planner *planner, uint32_t id)
{
    LP_RESERVE(planner->singles, (size_t)id + 1);
    lp_plan *plan = &planner->singles.items[id];
    if (!plan->ops) *plan = plan_and_keep(planner, &id, 1);
    return *plan;
}

bool lp_may_fuse(const lp_planner *planner, uint32_t id)
{
    const lp_instruction *instruction = lp_code_at(planner->code, id);
    if (instruction->marks & LP_MARK_FUSES) return true;
    if (planner->decoding.move_fusion && lp_is_int_move(instruction)) return true;
    return planner->decoding.macro_fusion && !instruction->branch &&
           instruction->flags & LP_INSTRUCTION_FUSES_WITH_NEXT;
}

lp_plan lp_plan_pair(lp_planner *planner, uint32_t first, uint32_t second)
{
    uint64_t *number = lp_map_at(&planner->pair_numbers, (uint64_t)first << 32 | second);
    if (!*number) {
        LP_PUSH(planner->pairs, plan_and_keep(planner, (uint32_t[]){first, second}, 2));
        *number = planner->pairs.count;
    }
    return planner->pairs.items[*number - 1];
}

static basic_block *build_block(lp_planner *planner, const uint32_t *ids, size_t count)
{
    lp_op ops[LP_MAX_BLOCK_OPS];
    block_flow flows[MAX_BLOCK_FLOWS + 1], whole = {0};
    bool ends = false;
    while (whole.flow_count < count && !ends) {
        lp_op_list list;
        const uint32_t *next = ids + whole.flow_count;
        lp_plan plan = draft(planner, next, count - whole.flow_count, &list);
        if (next > ids && is_in_new_line(planner, *next, next[-1]))
            list.ops->flags |= LP_OPENS_LINE;
        flows[whole.flow_count] = whole;
        for (lp_op *op = list.ops; op < list.ops + plan.op_count; op++) {
            op->flow = whole.flow_count;
            op->access += whole.access_count;
            ops[whole.op_count++] = *op;
        }
        whole.flow_count += plan.flow_count;
        whole.access_count += plan.access_count;
        if (plan.flow_count == 2 || !lp_may_fuse(planner, *next))
            flows[whole.flow_count - 1] = whole;
        ends = ops[whole.op_count - 1].flags & LP_RESOLVES || whole.flow_count >= MAX_BLOCK_FLOWS ||
               whole.op_count >= LP_MAX_BLOCK_OPS - LP_MAX_PLAN_OPS;
    }
    basic_block *block =
        lp_alloc(1, sizeof *block + whole.op_count * sizeof *ops + whole.flow_count * sizeof whole);
    *block = (basic_block){whole.flow_count, !ends, (void *)(block->ops + whole.op_count)};
    memcpy(block->ops, ops, whole.op_count * sizeof *ops);
    memcpy(block->flows, flows, whole.flow_count * sizeof whole);
    for (uint32_t i = 0; i < block->flow_count; i++) block->flows[i].id = ids[i];
    LP_PUSH(planner->owned, block);
    return block;
}

lp_plan lp_plan_block(lp_planner *planner, const uint32_t *ids, size_t count)
{
    LP_RESERVE(planner->blocks, (size_t)*ids + 1);
    basic_block **known = &planner->blocks.items[*ids];
    if (!*known || ((*known)->may_grow && count > (*known)->flow_count))
        *known = build_block(planner, ids, count);
    const basic_block *block = *known;
    size_t same = 1, most = LP_MIN(count, block->flow_count);
    while (same < most && block->flows[same].id == ids[same]) same++;
    block_flow last = block->flows[same - 1];
    if (last.flow_count)
        return (lp_plan){block->ops, last.op_count, last.flow_count, last.access_count};
    return count > 1 ? lp_plan_pair(planner, ids[0], ids[1]) : lp_plan_instruction(planner, *ids);
}
