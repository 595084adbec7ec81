#include "mfir/schema/blame.h"
#include <stddef.h>
#include <stdint.h>

#define AS_NODE_TERM(enumerator, level, name, words) {#name, words},
#define AS_NAME(enumerator, name, ...) #name,
#define AS_LEVEL(enumerator, level, ...) level,
#define AS_GROUP(enumerator, name, words, node, colour) {LP_TMA_##node, colour},
#define AS_KIND(enumerator, name, freedom, words, node, stall) {LP_TMA_##node, LP_STALL_##stall},
#define AS_PART(enumerator, name, words, node) LP_TMA_##node,
#define AS_CAUSE(enumerator, name, words, kind, topic) {LP_EDGE_##kind, LP_TIME_##topic},

const lp_term lp_tma_node_terms[] = {LP_TMA_NODES(AS_NODE_TERM)};
const lp_term lp_group_terms[] = {LP_BLAME_GROUPS(LP_AS_TERM)};
const lp_term lp_commit_part_terms[] = {LP_COMMIT_PARTS(LP_AS_TERM)};
const lp_term lp_time_terms[] = {LP_TOPICS_OF_TIME(LP_AS_TERM)};
const lp_term lp_cause_terms[] = {LP_CAUSES(LP_AS_TERM)};
const char *const lp_stall_words[] = {LP_STALLS(AS_NAME) NULL};

static const struct {
    lp_tma_node node;
    unsigned colour;
} groups[] = {LP_BLAME_GROUPS(AS_GROUP)};

static const struct {
    lp_tma_node node;
    lp_stall stall;
} kinds[] = {LP_EDGE_KINDS(AS_KIND)};

static const struct {
    lp_edge_kind kind;
    lp_time_topic topic;
} causes[] = {LP_CAUSES(AS_CAUSE)};

unsigned lp_tma_level(lp_tma_node node)
{
    static const uint8_t levels[] = {LP_TMA_NODES(AS_LEVEL)};
    return levels[node];
}

lp_tma_node lp_tma_ancestor(lp_tma_node node, unsigned level)
{
    while (lp_tma_level(node) > level) node--;
    return node;
}

lp_blame_group lp_group_of(lp_tma_node node)
{
    lp_blame_group group = 0;
    while (group + 1 < LP_GROUP_COUNT &&
           lp_tma_ancestor(node, lp_tma_level(groups[group].node)) != groups[group].node)
        group++;
    return group;
}

unsigned lp_group_colour(lp_blame_group group)
{
    return groups[group].colour;
}

lp_tma_node lp_node_of_kind(lp_edge_kind kind)
{
    return kinds[kind].node;
}

lp_tma_node lp_node_of_part(lp_commit_part part)
{
    static const lp_tma_node nodes[] = {LP_COMMIT_PARTS(AS_PART)};
    return nodes[part];
}

lp_stall lp_stall_of_kind(lp_edge_kind kind)
{
    return kinds[kind].stall;
}

lp_edge_kind lp_kind_of_cause(lp_cause cause)
{
    return causes[cause].kind;
}

lp_time_topic lp_topic_of(lp_cause cause)
{
    return causes[cause].topic;
}
