/* scenarios/foreign/conversion.h: what the converters share. Each reads its file into objects, and
 * then puts our keys: from the file, or else from its simulator's own defaults. A key that it does
 * not put takes its value from neutral.c, and never from a shipped machine.
 * The first failure is kept, so that a converter need not check each step. */
#ifndef LP_SCENARIOS_FOREIGN_CONVERSION_H
#define LP_SCENARIOS_FOREIGN_CONVERSION_H
#include "base/text.h"
#include "scenarios/foreign/foreign.h"
#include "scenarios/foreign/objects.h"

/* How much a thing that was not mapped can change an answer. Users are warned of the first two. */
typedef enum {
    LP_RANK_PART,     /* A part of the machine is missing, or of another kind. */
    LP_RANK_STAND_IN, /* Another predictor, prefetcher, policy or size takes the file's place. */
    LP_RANK_HABIT,    /* The simulator times something in a way that our model does not. */
    LP_RANK_SMALL,    /* A rounding, a near relative, or a choice among equals. */
    LP_RANK_KEYS,     /* Keys that were not read, and keys that were left neutral. */
    LP_RANK_COUNT
} lp_unmapped_rank;

typedef struct {
    const char *origin;
    const lp_foreign_use *use;
    lp_foreign_objects objects;
    lp_ini_section keys;
    lp_names unmapped[LP_RANK_COUNT];
    uint32_t ports[LP_OP_CLASS_COUNT], port_count;
    double latencies[LP_OP_CLASS_COUNT]; /* 0 when not given. */
    lp_status status;
    lp_error *err;
} lp_conversion;

typedef struct {
    bool (*recognize)(const char *text);
    void (*convert)(lp_conversion *conversion, const char *text, size_t size);
    /* Keys that say nothing about timing, as a pattern for lp_foreign_matches(). */
    const char *idle_keys;
} lp_converter;

extern const lp_converter lp_gem5_converter, lp_champsim_converter, lp_calipers_converter;

/* Takes sizes such as 32kB too. Anything else fails the conversion. */
double lp_foreign_number(lp_conversion *conversion, lp_foreign_object *object, const char *keys,
                         double fallback);
void lp_foreign_fail(lp_conversion *conversion, int line, const char *format, ...) LP_PRINTF(3, 4);

/* Whether the machine whose base this is sets the key, so that ours will not count. */
bool lp_is_overridden(const lp_conversion *conversion, const char *key);
/* `key`, which may be NULL, is the one of ours that a user would set to settle the matter. */
void lp_note_unmapped(lp_conversion *conversion, lp_unmapped_rank rank, const char *key,
                      const char *format, ...) LP_PRINTF(4, 5);

/* Putting a key again replaces its value. */
void lp_put_text(lp_conversion *conversion, const char *key, const char *text);
/* In the key's unit. Infinity stands for no limit. NaN puts nothing, and any other number out of
 * range is brought within it, with a note. */
void lp_put_number(lp_conversion *conversion, const char *key, double number);
/* The number that was put for the key, or 0. */
double lp_number_put(const lp_conversion *conversion, const char *key);

typedef struct {
    char text[48];
} lp_key_name;

/* "l2.size" from "l2" and "size". */
lp_key_name lp_key_in(const char *section, const char *key);
/* lp_put_number() for a key of the section `level`. */
void lp_put_level(lp_conversion *conversion, const char *level, const char *key, double number);
/* Puts a size and ways that make whole sets. 0 bytes leave the level out. */
void lp_put_cache(lp_conversion *conversion, const char *level, double bytes, double ways);
/* `distance` is the number of steps from an access to the first line that it asks for. */
void lp_put_prefetcher(lp_conversion *conversion, const char *level, const char *prefetcher,
                       double degree, double distance);
/* Adds a setting to a built-in module's name, unless its numbers are the usual ones. */
void lp_name_numbers(lp_text *name, const char *key, const double *numbers, const double *usual,
                     size_t count);
/* The same for one parameter of the object. Returns its value. */
double lp_name_parameter(lp_conversion *conversion, lp_text *name, const char *key,
                         lp_foreign_object *object, const char *their_keys, double usual);
/* Puts the nearest power of two. */
void lp_put_power_of_two(lp_conversion *conversion, const char *key, double bytes);
/* Notes a line size that is not ours. */
void lp_check_line_size(lp_conversion *conversion, const char *their_key, double bytes);
/* For a simulator that fetches nothing behind a mispredicted branch. */
void lp_put_no_wrong_path(lp_conversion *conversion);

/* Gives the ports of `count` new units, to be added to `ports` of each class that they run. */
uint32_t lp_new_units(lp_conversion *conversion, double count);
/* Puts `ports` and `latencies`. A class with none takes after its nearest kin. */
void lp_put_units(lp_conversion *conversion);

/* Puts every key that is still unset, and fails if one of them has no neutral value. */
void lp_put_neutral_values(lp_conversion *conversion);
#endif
