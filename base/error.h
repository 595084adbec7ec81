/* base/error.h: building the error value that every fallible function returns. */
#ifndef LP_BASE_ERROR_H
#define LP_BASE_ERROR_H
#include "longpole/status.h"

#define LP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Each fills *err and returns the status, so that a failure is one `return`. */
lp_status lp_fail(lp_error *err, lp_status status, const char *format, ...) LP_PRINTF(3, 4);
/* Appends ": " and the text of errno, and returns LP_SYSTEM. */
lp_status lp_fail_errno(lp_error *err, const char *format, ...) LP_PRINTF(2, 3);
/* Puts "PLACE: " before the message that *err already holds. */
lp_status lp_fail_at(lp_error *err, lp_status status, const char *format, ...) LP_PRINTF(3, 4);
#endif
