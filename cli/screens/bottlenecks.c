/* The one line with which `tma` and `why` both begin. */
#include "cli/screens/screens.h"

void lp_show_bottlenecks(lp_report *report, const lp_bottlenecks *found)
{
    if (found->refusal)
        lp_report_line(report, LP_CAUTION, "Causes are not weighed by their gain: %s.",
                       found->refusal);
    if (!found->is_known) return;
    lp_tma_node order[LP_TMA_NODE_COUNT];
    const size_t count = lp_bottlenecks_rank(found, order);
    lp_text causes = {0};
    for (size_t i = 0; i < count && found->share[order[i]] >= 0.01; i++)
        lp_text_printf(&causes, "%s%s %.0f%%", i ? ", " : "", lp_bottleneck_words(order[i]),
                       100 * found->share[order[i]]);
    lp_report_line(report, LP_PLAIN, "The cycles go to: %s.", lp_text_string(&causes));
    lp_text_free(&causes);
}
