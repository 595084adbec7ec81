/* sim/core/trace.h: the stages' hooks for a recorded run. They turn the core's state into the
 * events of configs/domains/longpole.ini, through Microtracer's public interface, and change
 * nothing that decides a cycle. */
#ifndef LP_SIM_CORE_TRACE_H
#define LP_SIM_CORE_TRACE_H
#include "sim/core/core.h"

#define LP_TRACE(core, hook) (MTRACE_IS_ON((core)->trace) ? (hook) : (void)0)

typedef enum { LP_LOAD_HIT, LP_LOAD_WAITED, LP_LOAD_FORWARDED } lp_load_source;

/* trace.c. The close returns the first failure, and finishes the trace only if there is none. */
lp_status lp_trace_open(lp_core *core, const lp_recorder *recorder, lp_error *err);
lp_status lp_trace_close(lp_core *core, lp_status status, lp_error *err);
void lp_trace_cycle(lp_core *core); /* At the end of each that is not skipped. */

/* trace_pipeline.c */
void lp_trace_prediction(void *context, const lp_flow *branch, const lp_prediction *prediction);
void lp_trace_line(lp_core *core, const lp_flow *flow, uint64_t delay);
void lp_trace_fetch(lp_core *core, const lp_fetch_block *block); /* Of the next slot. */
void lp_trace_stall(lp_core *core, lp_stall stall);
void lp_trace_dispatch(lp_core *core, uint64_t slot);
void lp_trace_divider_wait(lp_core *core, const lp_dynamic_uop *uop);
void lp_trace_divide(lp_core *core, const lp_dynamic_uop *uop, uint32_t divider, uint64_t until);
void lp_trace_issue(lp_core *core, const lp_dynamic_uop *uop, unsigned port);
void lp_trace_completion(lp_core *core, const lp_dynamic_uop *uop); /* If its issue did not say. */
void lp_trace_load(lp_core *core, const lp_dynamic_uop *load, const lp_reply *reply,
                   lp_load_source source, uint64_t complete);
void lp_trace_commit(lp_core *core); /* Of the oldest slot. */
void lp_trace_store(lp_core *core, const lp_sq_entry *store, const lp_reply *reply);
void lp_trace_squash(lp_core *core, uint64_t cause, lp_squash_reason reason);
void lp_trace_victims(lp_core *core, uint64_t first_slot);
#endif
