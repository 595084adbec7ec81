/* tracer/registry.h: the shadow registries, from a simulator's handles to flow and resource IDs.
 * An ID is never given twice, so it is also its key's epoch: a key that is allocated again names a
 * new flow, and a key linked to the old flow goes on naming that one. */
#ifndef LP_TRACER_REGISTRY_H
#define LP_TRACER_REGISTRY_H
#include "base/map.h"
#include "mfir/schema/domain.h"

typedef struct {
    lp_map *flows, *resources; /* One for each [flow] and [resource] of the domain. */
    uint64_t last_flow, last_resource;
} lp_registries;

lp_registries lp_registries_new(const lp_domain *domain);
void lp_registries_free(lp_registries *registries, const lp_domain *domain);

/* An event's rules, and the keys that no rule names, in the order of applying them. */
typedef struct {
    size_t event, parameter_count, step_count;
    struct lp_registry_step {
        int action; /* lp_rule_action, or -1 for a key that is only translated. */
        int parameter, linked_to;
        lp_map *keys;
    } steps[MTRACE_MAX_PARAMETERS + LP_MAX_RULES];
} lp_event_rules;

lp_event_rules lp_registries_plan(const lp_registries *registries, const lp_domain *domain,
                                  size_t event);

/* Applies the rules to `keys`, and completes a record that holds a copy of them. Returns the step
 * whose key is not live, or NULL. */
const struct lp_registry_step *lp_registries_apply(lp_registries *registries,
                                                   const lp_event_rules *rules,
                                                   const uint64_t *keys, uint64_t *record);
#endif
