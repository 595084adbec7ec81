#include "tracer/host/view.h"
#include "base/function_name.h"
#include <math.h>
#include <string.h>

/* What a view makes of one function. */
typedef struct {
    bool wanted, excluded, is_root;
    const char *shown_as; /* NULL when it is hidden. */
} frame_verdict;

/* What a view makes of one stack, which follows from its caller's. */
typedef struct {
    bool wanted, excluded, rooted;
    uint32_t node, depth; /* In the new profile. */
} stack_verdict;

static bool any_matches(const lp_patterns *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (lp_frame_matches(patterns->items[i], name)) return true;
    return false;
}

static frame_verdict judge_frame(const lp_view *view, const char *name)
{
    const char *shown_as = view->components.count ? lp_component_of(&view->components, name) : name;
    return (frame_verdict){.wanted = any_matches(&view->only, name),
                           .excluded = any_matches(&view->exclude, name),
                           .is_root = view->root && lp_frame_matches(view->root, name),
                           .shown_as = any_matches(&view->hide, name) ? NULL : shown_as};
}

static stack_verdict push_frame(const lp_view *view, stack_verdict stack, frame_verdict frame,
                                lp_profile *shown)
{
    stack.wanted |= frame.wanted;
    stack.excluded |= frame.excluded;
    stack.rooted |= frame.is_root;
    if (!stack.rooted || !frame.shown_as || (view->depth && stack.depth == view->depth))
        return stack;
    bool same_component = view->components.count && stack.depth &&
                          strcmp(lp_profile_name(shown, stack.node), frame.shown_as) == 0;
    if (same_component) return stack;
    stack.node = lp_profile_child(shown, stack.node, frame.shown_as);
    stack.depth++;
    return stack;
}

/* Where a stack's samples go; the root if the view drops them. */
static uint32_t destination(const stack_verdict *stack, lp_profile *shown)
{
    if (!stack->wanted || stack->excluded || !stack->rooted) return LP_PROFILE_ROOT;
    return stack->depth ? stack->node : lp_profile_child(shown, LP_PROFILE_ROOT, LP_NO_COMPONENT);
}

static void move_samples(const lp_profile *profile, const stack_verdict *stacks, lp_profile *shown)
{
    for (size_t node = 1; node < profile->nodes.count; node++) {
        uint64_t samples = profile->nodes.items[node].self;
        uint32_t place = samples ? destination(&stacks[node], shown) : LP_PROFILE_ROOT;
        if (place != LP_PROFILE_ROOT) shown->nodes.items[place].self += samples;
    }
    for (size_t slice = 0; slice < LP_PROFILE_SLICES; slice++) {
        for (size_t i = 0; i < profile->slices[slice].capacity; i++) {
            const lp_map_entry *entry = &profile->slices[slice].entries[i];
            uint32_t place =
                entry->used ? destination(&stacks[entry->key], shown) : LP_PROFILE_ROOT;
            if (place != LP_PROFILE_ROOT) *lp_map_at(&shown->slices[slice], place) += entry->value;
        }
    }
}

lp_profile *lp_profile_view(const lp_profile *profile, const lp_view *view)
{
    lp_profile *shown = lp_profile_new(profile->command);
    shown->facts = profile->facts;
    shown->slice_seconds = profile->slice_seconds;
    for (size_t i = 0; i < profile->alarms.count; i++)
        lp_profile_add_alarm(shown, profile->alarms.items[i]);

    frame_verdict *frames = LP_NEW_ARRAY(frame_verdict, profile->names.texts.count);
    for (size_t i = 0; i < profile->names.texts.count; i++)
        frames[i] = judge_frame(view, profile->names.texts.items[i]);
    stack_verdict *stacks = LP_NEW_ARRAY(stack_verdict, profile->nodes.count);
    stacks[LP_PROFILE_ROOT] = (stack_verdict){.wanted = !view->only.count, .rooted = !view->root};
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const lp_call_node *node = &profile->nodes.items[i];
        stacks[i] = push_frame(view, stacks[node->parent], frames[node->name], shown);
    }
    move_samples(profile, stacks, shown);
    free(frames);
    free(stacks);
    return shown;
}

static bool has_itself_as_caller(const lp_profile *profile, const lp_call_node *node)
{
    for (uint32_t at = node->parent; at != LP_PROFILE_ROOT; at = profile->nodes.items[at].parent)
        if (profile->nodes.items[at].name == node->name) return true;
    return false;
}

static int by_own_samples(const void *left, const void *right)
{
    const lp_flat_row *a = left, *b = right;
    if (a->self != b->self) return a->self > b->self ? -1 : 1;
    if (a->total != b->total) return a->total > b->total ? -1 : 1;
    return strcmp(a->name, b->name);
}

lp_flat_profile lp_profile_flatten(const lp_profile *profile)
{
    size_t name_count = profile->names.texts.count;
    lp_flat_profile flat = {LP_NEW_ARRAY(lp_flat_row, name_count), 0, name_count};
    uint64_t *totals = lp_profile_totals(profile);
    for (uint32_t i = 1; i < profile->nodes.count; i++) {
        const lp_call_node *node = &profile->nodes.items[i];
        lp_flat_row *row = &flat.items[node->name];
        row->name = lp_profile_name(profile, i);
        row->self += node->self;
        if (!has_itself_as_caller(profile, node)) row->total += totals[i];
    }
    free(totals);
    for (size_t i = 0; i < name_count; i++)
        if (flat.items[i].total) flat.items[flat.count++] = flat.items[i];
    qsort(flat.items, flat.count, sizeof *flat.items, by_own_samples);
    return flat;
}

static int by_size_of_change(const void *left, const void *right)
{
    const lp_flat_change *a = left, *b = right;
    if (fabs(a->change) != fabs(b->change)) return fabs(a->change) > fabs(b->change) ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void add_side(lp_profile_changes *changes, lp_names *names, const lp_profile *profile,
                     bool is_after)
{
    lp_flat_profile flat = lp_profile_flatten(profile);
    double samples = (double)lp_profile_samples(profile);
    for (const lp_flat_row *row = flat.items; row < flat.items + flat.count; row++) {
        uint32_t number = lp_names_number(names, row->name);
        if (number == changes->count) LP_PUSH(*changes, (lp_flat_change){.name = row->name});
        lp_flat_change *change = &changes->items[number];
        *(is_after ? &change->after : &change->before) = *row;
        change->change += (is_after ? 1 : -1) * (double)row->self / samples;
    }
    free(flat.items);
}

lp_profile_changes lp_profile_compare(const lp_profile *before, const lp_profile *after)
{
    lp_profile_changes changes = {0};
    lp_names names = {0};
    add_side(&changes, &names, before, false);
    add_side(&changes, &names, after, true);
    lp_names_free(&names);
    if (changes.count)
        qsort(changes.items, changes.count, sizeof *changes.items, by_size_of_change);
    return changes;
}
