/* base/names.h: a set of strings, each stored once and numbered from 0. Empty when zeroed. */
#ifndef LP_BASE_NAMES_H
#define LP_BASE_NAMES_H
#include "base/alloc.h"
#include "base/map.h"

typedef struct {
    LP_ARRAY(char *) texts; /* By number. A string never moves. */
    lp_map numbers;
} lp_names;

uint32_t lp_names_number(lp_names *names, const char *text);    /* Adds it when new. */
const char *lp_names_intern(lp_names *names, const char *text); /* NULL stays NULL. */
int64_t lp_names_find(const lp_names *names, const char *text); /* -1 when absent. */
/* Interns the formatted text. */
const char *lp_names_printf(lp_names *names, const char *format, ...) LP_PRINTF(2, 3);
void lp_names_add_all(lp_names *names, const lp_names *others);
void lp_names_free(lp_names *names);
#endif
