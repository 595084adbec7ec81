/* scenarios/foreign/conversion.h: what the converters share. Each reads its file into objects with
 * named values, and then puts our keys. A value that it never asks for is listed as unmapped.
 * The first failure is kept, so that a converter need not check each step. */
#ifndef LP_SCENARIOS_FOREIGN_CONVERSION_H
#define LP_SCENARIOS_FOREIGN_CONVERSION_H
#include "base/ini.h"
#include "base/names.h"
#include "mfir/schema/instruction.h"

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

typedef struct {
    const char *origin;
    lp_names texts;
    LP_ARRAY(lp_foreign_object *) objects;
    lp_ini_section keys;
    lp_names *unmapped;
    uint32_t ports[LP_OP_CLASS_COUNT], port_count;
    double latencies[LP_OP_CLASS_COUNT]; /* 0 when not given. */
    lp_status status;
    lp_error *err;
} lp_conversion;

typedef struct {
    bool (*recognize)(const char *text);
    void (*convert)(lp_conversion *conversion, const char *text, size_t size);
    /* Keys that say nothing about timing, as a pattern of fnmatch() with FNM_EXTMATCH. */
    const char *idle_keys;
} lp_converter;

extern const lp_converter lp_gem5_converter, lp_champsim_converter, lp_calipers_converter;

/* Reading. Names ignore letter case, the last of two equal keys wins, and an object may be NULL. */

lp_foreign_object *lp_foreign_add(lp_conversion *conversion, const char *name);
void lp_foreign_set(lp_conversion *conversion, lp_foreign_object *object, const char *key,
                    const char *text, int line);
lp_foreign_object *lp_foreign_find(const lp_conversion *conversion, const char *name);
/* `keys` is one name, or several as "new|old". NULL when there is none. */
lp_foreign_value *lp_foreign_value_of(lp_foreign_object *object, const char *keys);
const char *lp_foreign_text(lp_foreign_object *object, const char *keys); /* "" when absent. */
/* Takes sizes such as 32kB too. Anything else fails the conversion. */
double lp_foreign_number(lp_conversion *conversion, lp_foreign_object *object, const char *keys,
                         double fallback);
void lp_foreign_fail(lp_conversion *conversion, int line, const char *format, ...) LP_PRINTF(3, 4);

/* Writing. */

void lp_put_text(lp_conversion *conversion, const char *key, const char *text);
/* In the key's unit. NaN puts nothing, and a number out of range is brought within it. */
void lp_put_number(lp_conversion *conversion, const char *key, double number);
/* The same for a key of the section `level`. */
void lp_put_level(lp_conversion *conversion, const char *level, const char *key, double number);
void lp_put_cache(lp_conversion *conversion, const char *level, double bytes, double ways);
/* Gives the ports of `count` new units, to be added to `ports` of each class that they run. */
uint32_t lp_new_units(lp_conversion *conversion, double count);
/* Puts `ports` and `latencies`. A class with none takes after its nearest kin. */
void lp_put_units(lp_conversion *conversion);
/* For a simulator that does nothing clever at decode or rename. */
void lp_put_plain_front_end(lp_conversion *conversion);
void lp_note_unmapped(lp_conversion *conversion, const char *format, ...) LP_PRINTF(2, 3);
#endif
