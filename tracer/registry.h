/* tracer/registry.h: the shadow registries, from a simulator's handles to flow and resource IDs.
 * An ID is never given twice, so it is also its key's epoch: a key that is allocated again names a
 * new flow, and a key linked to the old flow goes on naming that one. */
#ifndef LP_TRACER_REGISTRY_H
#define LP_TRACER_REGISTRY_H
#include "base/map.h"
#include "mfir/schema/domain.h"
#include "mfir/schema/record.h"

enum { LP_KEY_SLOTS = 1 << 12 };

/* Most keys have a slot to themselves. The map takes those that find theirs in use. */
typedef struct {
    struct lp_key_slot {
        uint64_t key, id; /* The slot is free when `id` is 0. */
    } slots[LP_KEY_SLOTS];
    lp_map overflow;
} lp_keys;

/* Keys that count up stay side by side, and aligned pointers still use every slot. */
static inline struct lp_key_slot *lp_key_slot_of(lp_keys *keys, uint64_t key)
{
    return &keys->slots[(key + key / LP_KEY_SLOTS) % LP_KEY_SLOTS];
}

typedef struct {
    lp_keys *flows, *resources; /* One for each [flow] and [resource] of the domain. */
    uint64_t last_flow, last_resource;
} lp_registries;

lp_registries lp_registries_new(const lp_domain *domain);
void lp_registries_free(lp_registries *registries, const lp_domain *domain);

/* An event's rules, and the keys that no rule names, in the order of applying them. */
typedef struct {
    size_t event, parameter_count, step_count;
    bool is_plain; /* Its only rule is an ALLOC, a LOOKUP or a FREE. */
    struct lp_registry_step {
        int action; /* lp_rule_action, or -1 for a key that is only translated. */
        int parameter, linked_to;
        lp_keys *keys;
    } steps[MTRACE_MAX_PARAMETERS + LP_MAX_RULES];
} lp_event_rules;

lp_event_rules lp_registries_plan(const lp_registries *registries, const lp_domain *domain,
                                  size_t event);

/* Applies the rules to `keys`, and completes a record that holds a copy of them. Returns the step
 * whose key is not live, or NULL. */
const struct lp_registry_step *lp_registries_apply(lp_registries *registries,
                                                   const lp_event_rules *rules,
                                                   const uint64_t *keys, uint64_t *record);

/* The same for plain rules whose keys are in their slots, as nearly all are. Otherwise it returns
 * false, with the registries unchanged. */
static inline bool lp_registries_apply_plain(lp_registries *registries, const lp_event_rules *rules,
                                             const uint64_t *keys, uint64_t *record)
{
    const struct lp_registry_step *step = rules->steps;
    for (; step < rules->steps + rules->step_count - 1; step++) {
        const struct lp_key_slot *slot = lp_key_slot_of(step->keys, keys[step->parameter]);
        if (step->keys->overflow.count) return false;
        record[LP_RECORD_PARAMETERS + step->parameter] =
            slot->id & -(uint64_t)(slot->key == keys[step->parameter]);
    }
    uint64_t key = keys[step->parameter];
    struct lp_key_slot *slot = lp_key_slot_of(step->keys, key);
    if (step->action == LP_RULE_ALLOC) {
        if (slot->id || step->keys->overflow.count || key == MTRACE_NONE) return false;
        *slot = (struct lp_key_slot){key, ++registries->last_flow};
    }
    uint64_t id = slot->id;
    if (slot->key != key || !id) return false;
    if (step->action == LP_RULE_FREE) slot->id = 0;
    record[LP_RECORD_HEAD] = lp_record_head(rules->event, rules->parameter_count, 0);
    record[LP_RECORD_FLOW] = record[LP_RECORD_PARAMETERS + step->parameter] = id;
    return true;
}
#endif
