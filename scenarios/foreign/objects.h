/* scenarios/foreign/objects.h: another simulator's file as named objects with named values. A value
 * remembers whether it was asked for, so that the rest can be listed as unmapped. Names ignore
 * letter case, and the last of two equal keys wins. Wherever an object is read, it may be NULL. */
#ifndef LP_SCENARIOS_FOREIGN_OBJECTS_H
#define LP_SCENARIOS_FOREIGN_OBJECTS_H
#include "base/names.h"

typedef struct {
    const char *key, *text;
    int line; /* 0 when unknown. */
    bool used;
} lp_foreign_value;

typedef struct {
    const char *name;
    LP_ARRAY(lp_foreign_value) values;
    bool listed; /* Its unused values are to be listed as unmapped. */
} lp_foreign_object;

/* Empty when zeroed. */
typedef struct {
    LP_ARRAY(lp_foreign_object *) all; /* In the file's order. */
    lp_names names;                    /* In lower case, numbered as `all` is. */
    lp_names texts;
} lp_foreign_objects;

/* The object of that name, which is made if there is none. */
lp_foreign_object *lp_foreign_add(lp_foreign_objects *objects, const char *name);
void lp_foreign_set(lp_foreign_objects *objects, lp_foreign_object *object, const char *key,
                    const char *text, int line);
lp_foreign_object *lp_foreign_find(const lp_foreign_objects *objects, const char *name);
void lp_foreign_objects_free(lp_foreign_objects *objects);

/* `keys` is one name, or several as "new|old". NULL when there is none. */
lp_foreign_value *lp_foreign_value_of(lp_foreign_object *object, const char *keys);
const char *lp_foreign_text(lp_foreign_object *object, const char *keys); /* "" when absent. */
/* `pattern` is one of fnmatch() with FNM_EXTMATCH, in which letter case does not count. */
bool lp_foreign_matches(const char *text, const char *pattern);
/* The same for a value, as in lp_foreign_is(cache, "sequential_access", "true"). */
bool lp_foreign_is(lp_foreign_object *object, const char *keys, const char *pattern);
#endif
