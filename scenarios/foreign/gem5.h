/* scenarios/foreign/gem5.h: the parts of the converter of gem5's machines. Names in its files are
 * the user's choice, so objects are found by their types and by following parameters. A number
 * after a parameter's name is gem5's default for it, at v24.0. Times are in ticks. */
#ifndef LP_SCENARIOS_FOREIGN_GEM5_H
#define LP_SCENARIOS_FOREIGN_GEM5_H
#include "scenarios/foreign/conversion.h"

typedef enum { LP_GEM5_OTHER_ISA, LP_GEM5_X86, LP_GEM5_ARM } lp_gem5_isa;

typedef struct {
    lp_conversion *to;
    lp_foreign_object *cpu;
    lp_gem5_isa isa;
    double ticks_per_ns, cpu_period;
} lp_gem5;

/* gem5_file.c */

bool lp_gem5_recognize(const char *text);
/* Reads config.ini or config.json into the same objects. */
void lp_gem5_read(lp_conversion *to, const char *text, size_t size);
/* The object that a parameter names, or the first of its list; NULL when there is none. */
lp_foreign_object *lp_gem5_child(const lp_gem5 *self, lp_foreign_object *object, const char *keys);
/* Every object of a parameter's list. The caller frees the items. */
typedef LP_ARRAY(lp_foreign_object *) lp_gem5_list;
lp_gem5_list lp_gem5_children(const lp_gem5 *self, lp_foreign_object *object, const char *keys);
/* The object whose name, and a dot, starts `name`: an object's parent, or a port's owner. */
lp_foreign_object *lp_gem5_owner(const lp_gem5 *self, const char *name);
/* `pattern` is for lp_foreign_matches(). */
bool lp_gem5_is(lp_foreign_object *object, const char *pattern);
/* Whether the object is in the CPU's own system, of which a file may have several. */
bool lp_gem5_is_local(const lp_gem5 *self, const lp_foreign_object *object);
/* One cycle of the object's clock, or of the CPU's if it has none. */
double lp_gem5_period(const lp_gem5 *self, lp_foreign_object *object);
/* The time of a parameter that is given in the object's cycles. */
double lp_gem5_time(const lp_gem5 *self, lp_foreign_object *object, const char *keys,
                    double usual_cycles);

/* gem5_units.c and gem5_predictor.c */

void lp_gem5_convert_o3_units(const lp_gem5 *self);
/* Returns the number of instructions that the units' pipelines hold. */
double lp_gem5_convert_minor_units(const lp_gem5 *self);
/* For a CPU that has no predictor, `usual` is whether gem5 would give it one. */
void lp_gem5_convert_predictor(const lp_gem5 *self, bool usual);

/* gem5_memory.c, with the caches of gem5_classic.c or gem5_ruby.c */

typedef struct {
    lp_foreign_object *cache; /* NULL when the level is left out. */
    double banks;             /* Caches like it that share the addresses among them. */
    double time;              /* That a hit here adds to a hit in the level above. */
    double mshrs;
    lp_foreign_object *prefetcher; /* NULL for none. */
    double line_time; /* For which a line from it holds the busiest crossbar on its way up, or 0. */
} lp_gem5_level;

typedef struct {
    lp_gem5_level code;
    LP_ARRAY(lp_gem5_level) data;
    double time_to_memory; /* From a hit in the last level to the memory's controller and back. */
    double line_time;      /* For which a line holds the narrowest bus on that way; or 0. */
} lp_gem5_hierarchy;

/* Each starts from the ports that the CPU's own are joined to. */
void lp_gem5_find_classic(const lp_gem5 *self, const char *code_port, const char *data_port,
                          lp_gem5_hierarchy *out);
void lp_gem5_find_ruby(const lp_gem5 *self, const char *code_port, const char *data_port,
                       lp_gem5_hierarchy *out);
/* The time of a message from one Ruby controller to another, and of one back, on an idle network.
 * With several `targets`, it is the mean. */
double lp_gem5_round_trip(const lp_gem5 *self, lp_foreign_object *source, lp_gem5_list targets);

void lp_gem5_convert_memory(const lp_gem5 *self);
void lp_gem5_convert_dram(const lp_gem5 *self, double time_to_memory);
#endif
