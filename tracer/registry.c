#include "tracer/registry.h"
#include "mfir/schema/record.h"

enum { TRANSLATE = -1 };

lp_registries lp_registries_new(const lp_domain *domain)
{
    return (lp_registries){.flows = LP_NEW_ARRAY(lp_keys, domain->flows.count),
                           .resources = LP_NEW_ARRAY(lp_keys, domain->resources.count)};
}

void lp_registries_free(lp_registries *registries, const lp_domain *domain)
{
    for (size_t i = 0; i < domain->flows.count; i++) lp_map_free(&registries->flows[i].overflow);
    for (size_t i = 0; i < domain->resources.count; i++)
        lp_map_free(&registries->resources[i].overflow);
    free(registries->flows);
    free(registries->resources);
}

static bool has_rule(const lp_domain_event *event, int parameter)
{
    for (size_t i = 0; i < event->rule_count; i++)
        if (event->rules[i].parameter == parameter) return true;
    return false;
}

lp_event_rules lp_registries_plan(const lp_registries *registries, const lp_domain *domain,
                                  size_t event)
{
    const lp_domain_event *declared = &domain->events.items[event];
    lp_event_rules plan = {.event = event, .parameter_count = declared->parameter_count};
    for (int i = 0; i < (int)declared->parameter_count; i++)
        if (declared->parameters[i].flow >= 0 && !has_rule(declared, i))
            plan.steps[plan.step_count++] = (struct lp_registry_step){
                TRANSLATE, i, -1, &registries->flows[declared->parameters[i].flow]};
    for (size_t i = 0; i < declared->rule_count; i++) {
        lp_rule rule = declared->rules[i];
        const lp_domain_parameter *key = &declared->parameters[rule.parameter];
        lp_keys *keys = rule.action >= LP_RULE_ALLOC_SHARED ? &registries->resources[key->resource]
                                                            : &registries->flows[key->flow];
        plan.steps[plan.step_count++] =
            (struct lp_registry_step){(int)rule.action, rule.parameter, rule.linked_to, keys};
    }
    lp_rule_action first = declared->rules[0].action;
    plan.is_plain = declared->rule_count == 1 &&
                    (first == LP_RULE_ALLOC || first == LP_RULE_LOOKUP || first == LP_RULE_FREE);
    return plan;
}

static inline uint64_t live_id(lp_keys *keys, uint64_t key)
{
    const struct lp_key_slot *slot = lp_key_slot_of(keys, key);
    uint64_t id = slot->id & -(uint64_t)(slot->key == key);
    if (!keys->overflow.count || id) return id;
    const uint64_t *spilled = lp_map_find(&keys->overflow, key);
    return spilled ? *spilled : 0;
}

/* MTRACE_NONE is never live. */
static inline uint64_t assign(lp_keys *keys, uint64_t key, uint64_t id)
{
    struct lp_key_slot *slot = lp_key_slot_of(keys, key);
    if (key == MTRACE_NONE) return id;
    if (slot->id && slot->key != key) return *lp_map_at(&keys->overflow, key) = id;
    if (keys->overflow.count) lp_map_remove(&keys->overflow, key);
    *slot = (struct lp_key_slot){key, id};
    return id;
}

static inline uint64_t forget(lp_keys *keys, uint64_t key)
{
    uint64_t id = live_id(keys, key);
    struct lp_key_slot *slot = lp_key_slot_of(keys, key);
    if (slot->key == key && slot->id)
        slot->id = 0;
    else
        lp_map_remove(&keys->overflow, key);
    return id;
}

const struct lp_registry_step *lp_registries_apply(lp_registries *registries,
                                                   const lp_event_rules *rules,
                                                   const uint64_t *keys, uint64_t *record)
{
    uint64_t *parameters = record + LP_RECORD_PARAMETERS;
    uint64_t flow = 0, resource = 0;
    for (size_t i = 0; i < rules->step_count; i++) {
        const struct lp_registry_step *step = &rules->steps[i];
        uint64_t key = keys[step->parameter], id;
        switch (step->action) {
        case TRANSLATE: parameters[step->parameter] = live_id(step->keys, key); continue;
        case LP_RULE_ALLOC: id = assign(step->keys, key, ++registries->last_flow); break;
        case LP_RULE_ALLOC_SHARED: id = assign(step->keys, key, ++registries->last_resource); break;
        case LP_RULE_LINK:
            if ((id = parameters[step->linked_to])) assign(step->keys, key, id);
            break;
        case LP_RULE_FREE:
        case LP_RULE_FREE_SHARED: id = forget(step->keys, key); break;
        default: id = live_id(step->keys, key); break;
        }
        if (!id &&
            keys[step->action == LP_RULE_LINK ? step->linked_to : step->parameter] != MTRACE_NONE)
            return step;
        if (step->action >= LP_RULE_ALLOC_SHARED) {
            resource = id;
        } else {
            parameters[step->parameter] = id;
            if (!flow) flow = id;
        }
    }
    record[LP_RECORD_HEAD] = lp_record_head(rules->event, rules->parameter_count, resource);
    record[LP_RECORD_FLOW] = flow;
    return NULL;
}
