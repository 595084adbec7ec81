#include "tracer/registry.h"
#include "mfir/schema/record.h"

enum { TRANSLATE = -1 };

lp_registries lp_registries_new(const lp_domain *domain)
{
    return (lp_registries){.flows = LP_NEW_ARRAY(lp_map, domain->flows.count),
                           .resources = LP_NEW_ARRAY(lp_map, domain->resources.count)};
}

void lp_registries_free(lp_registries *registries, const lp_domain *domain)
{
    for (size_t i = 0; i < domain->flows.count; i++) lp_map_free(&registries->flows[i]);
    for (size_t i = 0; i < domain->resources.count; i++) lp_map_free(&registries->resources[i]);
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
        lp_map *keys = rule.action >= LP_RULE_ALLOC_SHARED ? &registries->resources[key->resource]
                                                           : &registries->flows[key->flow];
        plan.steps[plan.step_count++] =
            (struct lp_registry_step){(int)rule.action, rule.parameter, rule.linked_to, keys};
    }
    return plan;
}

static inline uint64_t live_id(const lp_map *keys, uint64_t key)
{
    const uint64_t *id = key == MTRACE_NONE ? NULL : lp_map_find(keys, key);
    return id ? *id : 0;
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
        case LP_RULE_ALLOC: id = *lp_map_at(step->keys, key) = ++registries->last_flow; break;
        case LP_RULE_ALLOC_SHARED:
            id = *lp_map_at(step->keys, key) = ++registries->last_resource;
            break;
        case LP_RULE_LINK:
            if ((id = parameters[step->linked_to])) *lp_map_at(step->keys, key) = id;
            break;
        case LP_RULE_FREE:
        case LP_RULE_FREE_SHARED:
            id = live_id(step->keys, key);
            lp_map_remove(step->keys, key);
            break;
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
