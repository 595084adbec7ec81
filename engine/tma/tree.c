#include "engine/tma/tree.h"

const lp_term lp_tma_move_terms[] = {LP_TMA_MOVES(LP_AS_TERM)};
const lp_term lp_tma_symptom_terms[] = {LP_TMA_SYMPTOMS(LP_AS_TERM)};
const lp_term lp_dispatch_part_terms[] = {LP_STALLS(LP_AS_TERM){"dispatching", "dispatching"},
                                          {"wrong_path", "wrong path"}};
