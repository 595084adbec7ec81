#include "tracer/host/profile.h"

#define FIRST_SLICE_SECONDS 0.05

lp_profile *lp_profile_new(const char *command)
{
    lp_profile *profile = LP_NEW(lp_profile);
    profile->command = lp_strdup(command);
    profile->slice_seconds = FIRST_SLICE_SECONDS;
    LP_PUSH(profile->nodes, (lp_call_node){.name = lp_names_number(&profile->names, "all")});
    return profile;
}

void lp_profile_free(lp_profile *profile)
{
    if (!profile) return;
    for (size_t i = 0; i < LP_PROFILE_SLICES; i++) lp_map_free(&profile->slices[i]);
    lp_map_free(&profile->children);
    lp_names_free(&profile->names);
    lp_names_free(&profile->alarm_texts);
    free(profile->alarms.items);
    free(profile->nodes.items);
    free(profile->command);
    free(profile);
}

uint32_t lp_profile_child(lp_profile *profile, uint32_t parent, const char *name)
{
    uint32_t number = lp_names_number(&profile->names, name);
    uint64_t *child = lp_map_at(&profile->children, (uint64_t)parent << 32 | number);
    if (!*child) {
        *child = profile->nodes.count;
        LP_PUSH(profile->nodes, (lp_call_node){.parent = parent, .name = number});
    }
    return (uint32_t)*child;
}

static void halve_timeline(lp_profile *profile)
{
    for (size_t i = 1; i < LP_PROFILE_SLICES; i++) {
        lp_map slice = profile->slices[i];
        profile->slices[i] = (lp_map){0};
        for (const lp_map_entry *at = slice.entries;
             slice.count && at < slice.entries + slice.capacity; at++)
            if (at->used) *lp_map_at(&profile->slices[i / 2], at->key) += at->value;
        lp_map_free(&slice);
    }
    profile->slice_seconds *= 2;
}

void lp_profile_add_sample(lp_profile *profile, uint32_t node, double at_seconds)
{
    while (at_seconds / profile->slice_seconds >= LP_PROFILE_SLICES) halve_timeline(profile);
    size_t slice = at_seconds > 0 ? (size_t)(at_seconds / profile->slice_seconds) : 0;
    ++*lp_map_at(&profile->slices[slice], node);
    profile->nodes.items[node].self++;
}

void lp_profile_add_alarm(lp_profile *profile, lp_alarm alarm)
{
    alarm.what = lp_names_intern(&profile->alarm_texts, alarm.what);
    alarm.function = lp_names_intern(&profile->alarm_texts, alarm.function);
    LP_PUSH(profile->alarms, alarm);
}

size_t lp_profile_stack(const lp_profile *profile, uint32_t node,
                        const char *names[LP_MAX_STACK_DEPTH])
{
    size_t depth = 0;
    for (uint32_t at = node; at != LP_PROFILE_ROOT && depth < LP_MAX_STACK_DEPTH; depth++)
        at = profile->nodes.items[at].parent;
    for (size_t i = depth; i-- > 0; node = profile->nodes.items[node].parent)
        names[i] = lp_profile_name(profile, node);
    return depth;
}

uint64_t *lp_profile_totals(const lp_profile *profile)
{
    uint64_t *totals = LP_NEW_ARRAY(uint64_t, profile->nodes.count);
    for (size_t node = profile->nodes.count; node-- > 0;) {
        totals[node] += profile->nodes.items[node].self;
        if (node != LP_PROFILE_ROOT) totals[profile->nodes.items[node].parent] += totals[node];
    }
    return totals;
}

uint64_t lp_profile_samples(const lp_profile *profile)
{
    uint64_t samples = 0;
    for (size_t node = 0; node < profile->nodes.count; node++)
        samples += profile->nodes.items[node].self;
    return samples;
}
