/* engine/data/json.h: JSON values from what Jansson's own constructors would refuse. Each is new.
 */
#ifndef LP_ENGINE_DATA_JSON_H
#define LP_ENGINE_DATA_JSON_H
#include "base/names.h"
#include "engine/ending.h"
#include <jansson.h>

json_t *lp_json_text(const char *text); /* Mends invalid UTF-8; NULL gives null. */
json_t *lp_json_names(const lp_names *names);
json_t *lp_json_real(double real); /* NaN and infinity give null. */
json_t *lp_json_reals(const double *reals, size_t count);
json_t *lp_json_count(uint64_t count);
json_t *lp_json_count_if(bool known, uint64_t count); /* Or else null. */
void lp_json_set_count(json_t *object, const char *key, uint64_t count);
/* Sets `exit_status`, `ending`, `ran_on` and `repeatable`. */
void lp_json_set_ending(json_t *object, const lp_run_ending *ending);
#endif
