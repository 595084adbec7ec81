#include "costs/branch/foreign_targets.h"
#include "costs/branch/indirect.h"
#include "costs/branch_unit.h"
#include "costs/draw.h"
#include "costs/lru_table.h"
#include "costs/return_stack.h"
#include "mfir/schema/batch.h"
#include "model/resources.h"
#include <assert.h>

static_assert((int)LP_PLUGIN_CONDITIONAL == LP_BRANCH_CONDITIONAL &&
                  (int)LP_PLUGIN_RETURN == LP_BRANCH_RETURN,
              "plug-ins number the kinds of branch as the schema does");

enum { CALL_LENGTHS = 4096, USUAL_CALL_LENGTH = 4 };
/* Marks a return-stack entry that holds the PC of a call whose length is unknown. */
#define CALL_PC_FLAG ((uint64_t)1 << 62)

typedef enum { BY_TABLES, ALWAYS_RIGHT, BY_DRAW, AS_RECORDED } verdict_source;

/* A branch on a wrong path, and the top of the return stack after it. */
typedef struct {
    lp_branch_site site;
    lp_plugin_branch went;
    uint64_t top_entry;
    uint32_t top;
} speculation;

struct lp_branch_unit {
    verdict_source verdicts;
    lp_module_instance direction;
    lp_module_instance stand_in; /* Steers wrong paths when `direction` cannot. */
    const lp_module_instance *wrong_path_direction;
    uint64_t draw_key, draws;
    double accuracy;

    lp_lru_table btb;
    uint64_t *btb_targets; /* By slot. */
    bool *changes_target;
    bool has_bubbles;
    lp_lru_table near_btbs[2]; /* One that is absent has no sets. */
    lp_indirect indirect;
    /* With another simulator's targets, the BTB above only says what a branch costs in bubbles. */
    const lp_foreign_targets *foreign;
    void *foreign_tables;
    lp_target_history foreign_history, saved_foreign_history;
    lp_return_stack returns;
    uint8_t call_lengths[CALL_LENGTHS];

    /* A mispredicted branch enters the history only at the next correct-path branch, so that a
     * wrong path in between can start from the history as it was predicted. */
    bool outcome_pending;
    lp_plugin_branch outcome, as_predicted;
    /* The wrong path so far. Its branches too enter the history only at the next one. */
    LP_ARRAY(speculation) path;
    size_t path_recorded;
};

static verdict_source verdict_source_of(const lp_module *predictor)
{
    if (strcmp(predictor->name, "perfect") == 0) return ALWAYS_RIGHT;
    if (strcmp(predictor->name, "statistical") == 0) return BY_DRAW;
    if (strcmp(predictor->name, "recorded") == 0) return AS_RECORDED;
    return BY_TABLES;
}

bool lp_branch_uses_tables(const lp_machine *machine)
{
    return verdict_source_of(&machine->branch_predictor) == BY_TABLES;
}

static lp_status start_predictors(lp_branch_unit *unit, const lp_branch_config *config,
                                  lp_error *err)
{
    static const lp_module_choice bimodal = {.module = {"bimodal"}, .section = "branch"};
    lp_plugin_setup setup = {.size_bytes = config->size_bytes, .seed = config->seed};
    const lp_module_choice *choice = unit->verdicts == BY_TABLES ? &config->predictor : &bimodal;
    lp_status status = lp_module_start(choice, LP_ROLE_PREDICTOR, setup, &unit->direction, err);
    if (status == LP_OK) status = lp_module_check_options(choice, &unit->direction, NULL, err);
    if (status != LP_OK) return status;
    unit->wrong_path_direction = &unit->direction;
    if (unit->direction.plugin->predictor->save) return LP_OK;
    unit->wrong_path_direction = &unit->stand_in;
    return lp_module_start(&bimodal, LP_ROLE_PREDICTOR, setup, &unit->stand_in, err);
}

lp_status lp_branch_unit_from_config(const lp_branch_config *config, lp_branch_unit **out,
                                     lp_error *err)
{
    lp_branch_unit *unit = LP_NEW(lp_branch_unit);
    unit->verdicts = verdict_source_of(&config->predictor.module);
    unit->draw_key = config->draw_key;
    unit->accuracy = config->accuracy;
    lp_lru_table_init(&unit->btb, config->btb);
    unit->btb_targets = LP_NEW_ARRAY(uint64_t, (size_t)unit->btb.keys.sets * unit->btb.keys.ways);
    unit->changes_target = LP_NEW_ARRAY(bool, (size_t)unit->btb.keys.sets * unit->btb.keys.ways);
    unit->has_bubbles = config->has_bubbles && unit->verdicts == BY_TABLES;
    for (size_t i = 0; i < LP_COUNT_OF(unit->near_btbs); i++)
        if (config->near_btbs[i]) lp_lru_table_init(&unit->near_btbs[i], config->near_btbs[i]);
    if (config->targets != LP_TARGETS_ITTAGE) {
        unit->foreign = config->targets == LP_TARGETS_GEM5 ? &lp_gem5_targets : &lp_basic_btb;
        unit->foreign_tables = unit->foreign->create(config);
    }
    lp_indirect_init(&unit->indirect, unit->foreign ? 0 : config->indirect);
    unit->returns = lp_return_stack_new(config->ras);
    memset(unit->call_lengths, USUAL_CALL_LENGTH, sizeof unit->call_lengths);

    lp_status status = start_predictors(unit, config, err);
    if (status == LP_OK)
        *out = unit;
    else
        lp_branch_unit_free(unit);
    return status;
}

void lp_branch_unit_free(lp_branch_unit *unit)
{
    if (!unit) return;
    lp_module_stop(&unit->direction);
    lp_module_stop(&unit->stand_in);
    lp_lru_table_free(&unit->btb);
    free(unit->btb_targets);
    free(unit->changes_target);
    for (size_t i = 0; i < LP_COUNT_OF(unit->near_btbs); i++)
        lp_lru_table_free(&unit->near_btbs[i]);
    free(unit->path.items);
    lp_indirect_free(&unit->indirect);
    if (unit->foreign) unit->foreign->destroy(unit->foreign_tables);
    lp_return_stack_free(&unit->returns);
    free(unit);
}

/* One key for each PC, whose low bits vary however instructions are aligned. */
static uint64_t btb_key(uint64_t pc)
{
    return pc ^ pc >> 2 ^ pc >> 11;
}

static uint8_t *call_length(lp_branch_unit *unit, uint64_t call_pc)
{
    if (unit->foreign && unit->foreign->call_lengths)
        return &unit->call_lengths[call_pc % unit->foreign->call_lengths];
    return &unit->call_lengths[lp_index_of(lp_spread(call_pc), CALL_LENGTHS)];
}

static uint64_t fall_through(const lp_branch_site *site)
{
    return site->length ? site->pc + site->length : 0;
}

static void push_call(lp_branch_unit *unit, const lp_branch_site *site)
{
    lp_return_stack_push(&unit->returns,
                         site->length ? fall_through(site) : site->pc ^ CALL_PC_FLAG);
}

/* The top two bits of a real address are equal. */
static bool is_call_pc(uint64_t entry)
{
    return (entry ^ entry >> 1) & CALL_PC_FLAG;
}

static uint64_t next_return(lp_branch_unit *unit)
{
    uint64_t entry = unit->returns.entries[unit->returns.top], call_pc = entry ^ CALL_PC_FLAG;
    return is_call_pc(entry) ? call_pc + *call_length(unit, call_pc) : entry;
}

/* `actual` teaches the call's length. It is 0 on a wrong path. */
static uint64_t pop_return(lp_branch_unit *unit, uint64_t actual)
{
    uint64_t predicted = next_return(unit), *top = &unit->returns.entries[unit->returns.top];
    uint64_t call_pc = *top ^ CALL_PC_FLAG;
    if (is_call_pc(*top) && actual > call_pc && actual - call_pc <= LP_MAX_INSTRUCTION_BYTES)
        *call_length(unit, call_pc) = (uint8_t)(actual - call_pc);
    if (unit->foreign && unit->foreign->returns_run_out) *top = 0;
    lp_return_stack_pop(&unit->returns);
    return predicted;
}

/* Of a taken branch that decode does not have to find. `learns` brings it into the nearer levels.
 */
static lp_target_source find_target(lp_branch_unit *unit, const lp_branch_site *site, bool learns)
{
    if (!unit->has_bubbles) return LP_FROM_BTB_L0;
    uint64_t key = btb_key(site->pc);
    lp_target_source source = LP_FROM_BTB_L0;
    for (; source < LP_FROM_LAST_BTB; source++) {
        lp_lru_table *level = &unit->near_btbs[source];
        if (level->keys.sets &&
            (learns ? lp_lru_table_use(level, key) : lp_lru_table_find(level, key) != LP_NO_SLOT))
            break;
    }
    size_t slot =
        lp_branch_is_indirect(site->kind) ? lp_lru_table_find(&unit->btb, key) : LP_NO_SLOT;
    return slot != LP_NO_SLOT && unit->changes_target[slot] ? LP_FROM_INDIRECT : source;
}

static bool is_direct(lp_branch_kind kind)
{
    return kind != LP_BRANCH_RETURN && !lp_branch_is_indirect(kind);
}

static lp_target_question question_about(lp_branch_unit *unit, const lp_branch_site *site,
                                         bool taken)
{
    return (lp_target_question){site, &unit->foreign_history, taken, next_return(unit)};
}

/* Whether decode has to find a direct branch's target. `went_to` stands in where that is unknown.
 */
static bool misses_target(lp_target_guess guess, const lp_branch_site *site, uint64_t went_to)
{
    uint64_t target = site->direct_target ? site->direct_target : went_to;
    return is_direct(site->kind) && (!guess.target || (target && guess.target != target));
}

static lp_prediction predict_foreign(lp_branch_unit *unit, const lp_module_instance *direction,
                                     const lp_branch_site *site, uint64_t actual_next_pc)
{
    const bool is_conditional = site->kind == LP_BRANCH_CONDITIONAL;
    lp_plugin_guess way = {.taken = true};
    if (is_conditional) way = direction->plugin->predictor->predict(direction->self, site->pc);
    const lp_target_question question = question_about(unit, site, way.taken);
    lp_target_guess guess = unit->foreign->predict(unit->foreign_tables, &question);
    lp_prediction prediction = {.next_pc = guess.taken ? guess.target : fall_through(site),
                                .taken = guess.taken || !is_conditional,
                                .low_confidence = way.low_confidence};
    if (prediction.taken && is_direct(site->kind)) {
        prediction.btb_miss = misses_target(guess, site, actual_next_pc);
        prediction.next_pc = site->direct_target ? site->direct_target : guess.target;
    }
    if (site->kind == LP_BRANCH_RETURN) pop_return(unit, actual_next_pc);
    if (lp_branch_is_call(site->kind)) push_call(unit, site);
    return prediction;
}

/* Everything but the verdict. It moves the return stack, and trains nothing else. */
static inline lp_prediction predict(lp_branch_unit *unit, const lp_module_instance *direction,
                                    const lp_branch_site *site, uint64_t actual_next_pc)
{
    if (unit->foreign) return predict_foreign(unit, direction, site, actual_next_pc);
    lp_prediction prediction = {.taken = true};
    if (site->kind == LP_BRANCH_RETURN) {
        prediction.next_pc = pop_return(unit, actual_next_pc);
        return prediction;
    }
    if (site->kind == LP_BRANCH_CONDITIONAL) {
        lp_plugin_guess guess = direction->plugin->predictor->predict(direction->self, site->pc);
        prediction.low_confidence = guess.low_confidence;
        if (!guess.taken) {
            prediction.taken = false;
            prediction.next_pc = fall_through(site);
            return prediction;
        }
    }
    size_t slot = lp_lru_table_find(&unit->btb, btb_key(site->pc));
    uint64_t last_target = slot == LP_NO_SLOT ? 0 : unit->btb_targets[slot];
    if (lp_branch_is_indirect(site->kind)) {
        lp_indirect_guess guess = lp_indirect_predict(&unit->indirect, site->pc, last_target);
        prediction.next_pc = guess.target;
        prediction.low_confidence = guess.low_confidence;
    } else {
        prediction.next_pc = site->direct_target ? site->direct_target : last_target;
        prediction.btb_miss = slot == LP_NO_SLOT;
    }
    if (lp_branch_is_call(site->kind)) push_call(unit, site);
    return prediction;
}

static inline void record(lp_branch_unit *unit, const lp_module_instance *direction,
                          const lp_plugin_branch *branch)
{
    const lp_plugin_predictor *predictor = direction->plugin->predictor;
    if (predictor->record) predictor->record(direction->self, branch);
    if (unit->foreign)
        unit->foreign->record(&unit->foreign_history, branch);
    else if (branch->taken)
        lp_path_add(&unit->indirect.history, branch->pc, branch->next_pc);
}

static void train_direction(const lp_module_instance *direction, uint64_t pc, bool taken)
{
    if (direction->plugin) direction->plugin->predictor->train(direction->self, pc, taken);
}

static void train(lp_branch_unit *unit, const lp_plugin_branch *outcome)
{
    if (outcome->kind == LP_PLUGIN_CONDITIONAL) {
        train_direction(&unit->direction, outcome->pc, outcome->taken);
        train_direction(&unit->stand_in, outcome->pc, outcome->taken);
    } else if (lp_branch_is_indirect((lp_branch_kind)outcome->kind)) {
        lp_indirect_train(&unit->indirect, outcome->next_pc);
    }
    if (!outcome->taken || outcome->kind == LP_PLUGIN_RETURN) return;
    size_t slot = lp_lru_table_find(&unit->btb, btb_key(outcome->pc));
    bool changes = slot != LP_NO_SLOT &&
                   (unit->changes_target[slot] || unit->btb_targets[slot] != outcome->next_pc);
    if (slot == LP_NO_SLOT) slot = lp_lru_table_insert(&unit->btb, btb_key(outcome->pc));
    unit->changes_target[slot] = changes;
    lp_lru_table_touch(&unit->btb, slot);
    unit->btb_targets[slot] = outcome->next_pc;
}

static bool tables_were_wrong(const lp_prediction *prediction, const lp_plugin_branch *outcome)
{
    if (outcome->kind == LP_PLUGIN_CONDITIONAL) return prediction->taken != outcome->taken;
    /* Decode finds a direct branch's target, so only its direction can be wrong. */
    if (outcome->kind == LP_PLUGIN_JUMP || outcome->kind == LP_PLUGIN_CALL) return false;
    return prediction->next_pc != outcome->next_pc;
}

/* The prediction of a model that is told whether to be right. */
static lp_prediction decree(lp_branch_unit *unit, const lp_branch_site *site, unsigned flow_flags,
                            const lp_plugin_branch *outcome)
{
    bool conditional = site->kind == LP_BRANCH_CONDITIONAL;
    bool wrong = unit->verdicts == AS_RECORDED && flow_flags & LP_FLOW_MISPREDICTED;
    if (unit->verdicts == BY_DRAW && conditional)
        wrong = !lp_draw(unit->draw_key, unit->draws++, unit->accuracy);
    lp_prediction prediction = {.taken = true, .mispredicted = wrong, .low_confidence = wrong};
    if (unit->verdicts == AS_RECORDED) {
        prediction.low_confidence ^= (flow_flags & LP_FLOW_MISJUDGED) != 0;
        unsigned source = (flow_flags & LP_FLOW_TARGET) >> LP_FLOW_TARGET_SHIFT;
        prediction.btb_miss = source == LP_FROM_INDIRECT && !lp_branch_is_indirect(site->kind);
        prediction.target_source = prediction.btb_miss ? LP_FROM_BTB_L0 : (uint8_t)source;
    }
    if (conditional) {
        prediction.taken = outcome->taken != wrong;
        prediction.next_pc = prediction.taken ? site->direct_target : fall_through(site);
    }
    return prediction;
}

uint8_t lp_prediction_details(lp_prediction prediction)
{
    unsigned source = prediction.btb_miss ? LP_FROM_INDIRECT : prediction.target_source;
    return (
        uint8_t)(source << LP_FLOW_TARGET_SHIFT |
                 (prediction.low_confidence != prediction.mispredicted ? LP_FLOW_MISJUDGED : 0));
}

lp_prediction lp_branch_unit_resolve(lp_branch_unit *unit, const lp_branch_site *site,
                                     unsigned flow_flags, uint64_t next_pc)
{
    if (unit->outcome_pending) record(unit, &unit->direction, &unit->outcome);
    lp_plugin_branch outcome = {site->pc, next_pc, site->kind,
                                site->kind != LP_BRANCH_CONDITIONAL || flow_flags & LP_FLOW_TAKEN};
    lp_prediction prediction = predict(unit, &unit->direction, site, next_pc);
    prediction.mispredicted = tables_were_wrong(&prediction, &outcome);
    lp_target_source source = outcome.taken ? find_target(unit, site, true) : LP_FROM_BTB_L0;
    if (!prediction.mispredicted && !prediction.btb_miss) prediction.target_source = source;
    train(unit, &outcome);
    if (unit->foreign) {
        const lp_target_question question = question_about(unit, site, prediction.taken);
        unit->foreign->train(unit->foreign_tables, &question, &outcome, prediction.btb_miss);
    }
    if (unit->verdicts != BY_TABLES) prediction = decree(unit, site, flow_flags, &outcome);

    unit->outcome_pending = prediction.mispredicted;
    if (prediction.mispredicted) {
        prediction.btb_miss = false;
        unit->outcome = outcome;
        unit->as_predicted =
            (lp_plugin_branch){site->pc, prediction.next_pc, site->kind, prediction.taken};
    } else {
        prediction.next_pc = next_pc;
        record(unit, &unit->direction, &outcome);
    }
    return prediction;
}

lp_prediction lp_branch_unit_look_up(lp_branch_unit *unit, const lp_branch_site *site)
{
    bool misses = unit->verdicts == BY_TABLES && is_direct(site->kind);
    if (misses && unit->foreign) {
        const lp_target_question question = question_about(unit, site, true);
        misses = misses_target(unit->foreign->predict(unit->foreign_tables, &question), site, 0);
    } else if (misses) {
        misses = lp_lru_table_find(&unit->btb, btb_key(site->pc)) == LP_NO_SLOT;
    }
    return (lp_prediction){.btb_miss = misses,
                           .target_source =
                               misses ? LP_FROM_BTB_L0 : find_target(unit, site, false)};
}

static void start_wrong_history(lp_branch_unit *unit)
{
    const lp_module_instance *direction = unit->wrong_path_direction;
    direction->plugin->predictor->save(direction->self);
    lp_path_save(&unit->indirect.history);
    unit->saved_foreign_history = unit->foreign_history;
    if (unit->outcome_pending) record(unit, direction, &unit->as_predicted);
    unit->path_recorded = 0;
}

static void drop_wrong_history(lp_branch_unit *unit)
{
    const lp_module_instance *direction = unit->wrong_path_direction;
    direction->plugin->predictor->restore(direction->self);
    lp_path_restore(&unit->indirect.history);
    unit->foreign_history = unit->saved_foreign_history;
}

void lp_branch_unit_enter_wrong_path(lp_branch_unit *unit)
{
    start_wrong_history(unit);
    lp_return_stack_checkpoint(&unit->returns);
    unit->path.count = 0;
}

lp_prediction lp_branch_unit_speculate(lp_branch_unit *unit, const lp_branch_site *site)
{
    while (unit->path_recorded < unit->path.count)
        record(unit, unit->wrong_path_direction, &unit->path.items[unit->path_recorded++].went);
    lp_prediction prediction = predict(unit, unit->wrong_path_direction, site, 0);
    if (unit->verdicts != BY_TABLES) prediction.btb_miss = false;
    if (prediction.taken && !prediction.btb_miss)
        prediction.target_source = find_target(unit, site, false);
    LP_PUSH(unit->path, (speculation){*site,
                                      {site->pc, prediction.next_pc, site->kind, prediction.taken},
                                      unit->returns.entries[unit->returns.top],
                                      unit->returns.top});
    return prediction;
}

uint32_t lp_branch_unit_speculated(const lp_branch_unit *unit)
{
    return (uint32_t)unit->path.count;
}

/* Puts the return stack back to the end of the wrong path as it now stands. */
static void repair_within_path(lp_branch_unit *unit, lp_ras_repair repair)
{
    const speculation *last = &unit->path.items[unit->path.count - 1];
    if (repair == LP_REPAIR_TOP) {
        unit->returns.top = last->top;
        unit->returns.entries[last->top] = last->top_entry;
    } else if (repair == LP_REPAIR_FULL) {
        lp_return_stack_repair(&unit->returns, repair);
        for (const speculation *branch = unit->path.items; branch <= last; branch++) {
            if (lp_branch_is_call(branch->site.kind)) push_call(unit, &branch->site);
            if (branch->site.kind == LP_BRANCH_RETURN) pop_return(unit, 0);
        }
    }
}

void lp_branch_unit_correct(lp_branch_unit *unit, uint32_t speculated, bool taken, uint64_t next_pc,
                            lp_ras_repair repair)
{
    lp_plugin_branch *went = &unit->path.items[speculated - 1].went;
    went->taken = taken;
    went->next_pc = next_pc;
    if (speculated == unit->path.count && unit->path_recorded < speculated) return;
    unit->path.count = speculated;
    drop_wrong_history(unit);
    start_wrong_history(unit);
    repair_within_path(unit, repair);
}

void lp_branch_unit_leave_wrong_path(lp_branch_unit *unit, lp_ras_repair repair)
{
    drop_wrong_history(unit);
    lp_return_stack_repair(&unit->returns, repair);
}
