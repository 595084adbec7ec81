/* sim/isa/emulated/generic.h: the system calls and structures that Linux gives to every newer
 * architecture, from its headers under asm-generic/. */
#ifndef LP_SIM_ISA_EMULATED_GENERIC_H
#define LP_SIM_ISA_EMULATED_GENERIC_H
#include "sim/guest/engine.h"

enum { LP_GENERIC_CALL_COUNT = 512 };
extern const char *const lp_generic_call_names[LP_GENERIC_CALL_COUNT];
size_t lp_generic_stat(const struct stat *host, void *guest);

/* The fields of an lp_isa that has those. */
#define LP_GENERIC_ISA_FIELDS \
    .call_names = lp_generic_call_names, .call_count = LP_GENERIC_CALL_COUNT, .call_bytes = 4, \
    .clone_takes_tls_fourth = true, .convert_stat = lp_generic_stat, .pads_epoll_events = true
#endif
