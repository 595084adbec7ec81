/* scenarios/form_keys.h: the keys `form.PATTERN.FIELD`, which time single instruction forms. */
#ifndef LP_SCENARIOS_FORM_KEYS_H
#define LP_SCENARIOS_FORM_KEYS_H
#include "scenarios/keys.h"

#define LP_FORM_SECTION "form"

bool lp_is_form_key(const char *key);
lp_status lp_form_key_set(lp_machine *machine, const char *key, const char *value, lp_error *err);

/* Its name within the section, as in "pmulld.latency", and its value. */
lp_value_text lp_form_key_name(const lp_form_key *key);
lp_value_text lp_form_key_text(const lp_form_key *key);
#endif
