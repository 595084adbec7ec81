#include "engine/data/bottlenecks.h"
#include <math.h>

void lp_json_set_bottlenecks(json_t *object, const lp_bottlenecks *found)
{
    json_t *causes = found->is_known ? json_array() : json_null();
    lp_tma_node order[LP_TMA_NODE_COUNT];
    const size_t count = lp_bottlenecks_rank(found, order);
    for (const lp_tma_node *node = order; node < order + count; node++)
        json_array_append_new(
            causes,
            json_pack("{ss ss ss so so}", "name", lp_tma_node_terms[*node].name, "words",
                      lp_bottleneck_words(*node), "group", lp_group_terms[lp_group_of(*node)].name,
                      "share", lp_json_real(found->share[*node]), "speedup",
                      lp_json_real(found->speedup[*node] ? found->speedup[*node] : NAN)));
    json_object_set_new(object, "causes", causes);
    json_object_set_new(object, "causes_unknown", lp_json_text(found->refusal));
}
