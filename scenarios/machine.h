/* scenarios/machine.h: one machine, as plain data that can be copied by assignment. */
#ifndef LP_SCENARIOS_MACHINE_H
#define LP_SCENARIOS_MACHINE_H
#include "base/ini.h"
#include "base/names.h"
#include "mfir/schema/instruction.h"
#include "scenarios/parameters.h"
#include <stddef.h>
#include <strings.h>

enum { LP_LINE_BYTES = 64, LP_MAX_PORTS = 24, LP_MAX_PLUGIN_OPTIONS = 8, LP_MAX_FORM_KEYS = 16 };

typedef enum { LP_CORE_OOO, LP_CORE_INORDER, LP_CORE_EDGE } lp_core_kind;
typedef enum { LP_REPAIR_NONE, LP_REPAIR_TOP, LP_REPAIR_FULL } lp_ras_repair;
typedef enum { LP_TARGETS_ITTAGE, LP_TARGETS_GEM5, LP_TARGETS_BASIC_BTB } lp_target_model;
typedef enum { LP_MODEL_TAGS, LP_MODEL_STATISTICAL, LP_MODEL_RECORDED } lp_cache_model;
typedef enum { LP_SPLIT_OPS, LP_WHOLE_STORES, LP_WHOLE_INSTRUCTIONS } lp_op_grain;
typedef enum { LP_DRAIN_UNLIMITED, LP_DRAIN_SINGLE, LP_DRAIN_PAIRED } lp_store_drain;
typedef enum { LP_PLACE_AS_VIRTUAL, LP_PLACE_AT_RANDOM } lp_page_placement;
typedef enum { LP_DRAM_FCFS, LP_DRAM_OPEN_ROW_FIRST } lp_dram_scheduling;
typedef enum { LP_GATE_ORACLE, LP_GATE_CONFIDENCE, LP_GATE_OCCUPANCY } lp_throttle_gate;
typedef enum { LP_GATE_AT_DISPATCH, LP_GATE_AT_FETCH } lp_throttle_stage;
typedef enum { LP_VALUE_ORACLE, LP_VALUE_LAST, LP_VALUE_STRIDE } lp_value_predictor_kind;
typedef enum { LP_AVX512_ABSENT, LP_AVX512_HIDDEN, LP_AVX512_ANNOUNCED } lp_avx512;
typedef enum { LP_ELIMINATES_ALL, LP_ELIMINATES_VECTOR } lp_eliminated_moves;
typedef enum {
    LP_RENAMES_NONE,
    LP_RENAMES_STACK,
    LP_RENAMES_MOVES,
    LP_RENAMES_UPDATES,
    LP_RENAMES_ALL
} lp_memory_renaming;
typedef enum { LP_HALVES_SEPARATE, LP_HALVES_MERGE, LP_HALVES_BLEND } lp_upper_halves;

typedef struct {
    /* "plugin:FILE.so", or a built-in's name with any ":KEY=VALUE" after it. Padded with zeros. */
    char name[256];
} lp_module;

#define LP_PLUGIN_PREFIX "plugin:"
#define LP_SETTING_SEPARATOR ":"

/* The FILE of a value "plugin:FILE", or NULL for any other value. */
static inline const char *lp_plugin_path(const char *value)
{
    const size_t length = sizeof LP_PLUGIN_PREFIX - 1;
    return strncasecmp(value, LP_PLUGIN_PREFIX, length) == 0 ? value + length : NULL;
}

/* A plug-in's own parameter, such as `branch.plugin.entries = 4096`. */
typedef struct {
    char section[8], key[32], value[56];
} lp_plugin_option;

typedef enum {
    LP_FORM_LATENCY,
    LP_FORM_PORTS,
    LP_FORM_UOPS,
    LP_FORM_FALSE_DEPENDENCE,
    LP_FORM_FIELD_COUNT
} lp_form_field;

/* One figure of the instruction forms that a pattern matches, such as `form.pmulld.latency = 10`.
 */
typedef struct {
    char pattern[40]; /* Padded with zeros. */
    uint32_t field;   /* lp_form_field */
    uint32_t value;
} lp_form_key;

#define LP_FIELD_COUNT uint32_t
#define LP_FIELD_CHOICE uint32_t
#define LP_FIELD_SWITCH bool
#define LP_FIELD_SIZE uint64_t
#define LP_FIELD_SHARE double /* 0 to 1 */
#define LP_FIELD_GIGAHERTZ double
#define LP_FIELD_NANOSECONDS double
#define LP_FIELD_BANDWIDTH double /* GB/s */
#define LP_FIELD_MODULE lp_module
#define LP_AS_FIELD(section, key, type, ...) LP_FIELD_##type section##_##key;

typedef struct {
    char name[64];
    LP_PARAMETERS(LP_AS_FIELD)
    /* By lp_op_class. A load's latency is l1d_latency, and its entry here is unused. */
    uint32_t latency[LP_OP_CLASS_COUNT];
    /* Bit n: port n runs the class. Never 0, but for LP_OP_NOP and the kernel's. The lowest free
     * one is used. */
    uint32_t ports[LP_OP_CLASS_COUNT];
    uint32_t form_key_count;
    lp_form_key form_keys[LP_MAX_FORM_KEYS]; /* A later one overrides an earlier one. */
    uint32_t plugin_option_count;
    lp_plugin_option plugin_options[LP_MAX_PLUGIN_OPTIONS];
    /* A plug-in is code, so a file may name one only with the user's leave. Every machine made
     * from this one keeps it. */
    bool allows_plugins;
} lp_machine;

/* Where data can be. An access that L1 serves is at LP_LEVEL_L1, whichever L1 that is. */
typedef enum { LP_LEVEL_L1, LP_LEVEL_L2, LP_LEVEL_LLC, LP_LEVEL_DRAM, LP_LEVEL_COUNT } lp_level;

enum { LP_ANY_WIDTH = 128 }; /* The largest value of a width's key, which may stand for no limit. */

#define LP_DEFAULT_MACHINE "golden-cove"

/* One key and its value, with where it was written. `origin` may be NULL and `line` 0. */
typedef struct {
    const char *key, *value;
    const char *origin;
    int line;
    bool by_caller; /* Its origin is the command line or a library caller, and not a file. */
} lp_assignment;

/* The entry as an assignment to `key`. */
lp_assignment lp_entry_assignment(const char *origin, const char *key, const lp_ini_entry *entry);

/* Puts the assignment's file and line before the message in *err. */
lp_status lp_assignment_fail(const lp_assignment *assignment, lp_status status, lp_error *err);

/* Loads a shipped machine by name, or an INI file. NULL stands for the default. */
lp_status lp_machine_load(const char *name_or_path, lp_machine *out, lp_error *err);
/* The same. What another simulator's file could not map is added to `notes`, which may be NULL. */
lp_status lp_machine_convert(const char *name_or_path, bool allow_plugins, lp_names *notes,
                             lp_machine *out, lp_error *err);
/* The same from the text of a machine file. */
lp_status lp_machine_parse(const char *name, const char *text, bool allow_plugins, lp_machine *out,
                           lp_error *err);
/* Sets "section.key", which may also be core.width, units.CLASS, ports.CLASS or latency.CLASS. */
lp_status lp_machine_set(lp_machine *machine, const char *key, const char *value, lp_error *err);
/* Sets the keys of one file, scenario or command line, and checks the result. Whatever their
 * order, a specific key overrides a general one, as core.fetch_width does core.width. */
lp_status lp_machine_apply(lp_machine *machine, const lp_assignment *assignments, size_t count,
                           lp_names *notes, lp_error *err);
/* Checks what single keys cannot, after the last of them has been set. */
lp_status lp_machine_check(const lp_machine *machine, lp_error *err);

/* Whether the key is a plug-in's own, as branch.plugin.entries is. */
bool lp_machine_is_plugin_key(const char *key);

static inline uint32_t lp_machine_cycles(const lp_machine *machine, double nanoseconds)
{
    return (uint32_t)(nanoseconds * machine->core_frequency + 0.5);
}
#endif
