/* costs/modules/builtin.h: the predictors, prefetchers and replacement policies that ship. */
#ifndef LP_COSTS_MODULES_BUILTIN_H
#define LP_COSTS_MODULES_BUILTIN_H
#include "longpole/plugin.h"

extern const lp_plugin lp_bimodal, lp_gshare, lp_tage_sc_l;
extern const lp_plugin lp_plain_tage, lp_ltage, lp_tournament, lp_hashed_perceptron;
extern const lp_plugin lp_gem5_local, lp_champsim_bimodal, lp_champsim_gshare;
extern const lp_plugin lp_next_line, lp_stride, lp_stream_prefetcher;
extern const lp_plugin lp_ip_stride, lp_gem5_stride, lp_ampm_lite;
extern const lp_plugin lp_lru;
#endif
