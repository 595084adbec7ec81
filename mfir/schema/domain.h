/* mfir/schema/domain.h: an event domain: a simulator's events, the rules that correlate them and
 * the roles that give them a meaning (docs/microtracer.md). It does not change once parsed. */
#ifndef LP_MFIR_SCHEMA_DOMAIN_H
#define LP_MFIR_SCHEMA_DOMAIN_H
#include "base/ini.h"
#include "longpole/microtracer.h"
#include "mfir/schema/timed.h"

enum { LP_MAX_DOMAIN_ITEMS = 1024, LP_MAX_RULES = 4, LP_MAX_CAPACITY = 1 << 20 };

/* The first LP_AT_COUNT roles are the moments of a flow. */
typedef enum {
    LP_ROLE_BEGIN = LP_AT_COUNT,
    LP_ROLE_END,
    LP_ROLE_STALL,
    LP_ROLE_DETAIL,
    LP_ROLE_REDIRECT,
    LP_ROLE_RAS_PUSH,
    LP_ROLE_RAS_POP,
    LP_ROLE_MISS,
    LP_ROLE_EVICT,
    LP_ROLE_DRAM_QUEUE,
    LP_ROLE_DRAM_SERVICE,
    LP_ROLE_DRAM_RETURN,
    LP_ROLE_WARMUP,
    LP_ROLE_NONE
} lp_role;

/* A parameter means what its name says. The first LP_AT_COUNT meanings are moments too. */
/* clang-format off */
#define LP_MEANINGS(X) \
    X(instruction) X(pc) X(length) X(class) X(branch) X(target) X(source) X(dest) X(marks) \
    X(micro_op) X(taken) X(mispredicted) X(holds) X(port) X(address) X(size) X(level) X(purpose) \
    X(cache) X(stall) X(reason) X(wrong_path) X(since) X(until) X(parent) X(producer) X(awaited)
/* clang-format on */
#define LP_AS_MEANING(word) LP_MEANS_##word,
typedef enum {
    LP_MEANS_LAST_MOMENT = LP_AT_COUNT - 1,
    LP_MEANINGS(LP_AS_MEANING) LP_MEANS_NOTHING
} lp_meaning;

typedef enum {
    LP_RULE_ALLOC,
    LP_RULE_LOOKUP,
    LP_RULE_LINK,
    LP_RULE_FREE,
    LP_RULE_ALLOC_SHARED,
    LP_RULE_JOIN_SHARED,
    LP_RULE_FREE_SHARED
} lp_rule_action;
extern const char *const lp_rule_words[];

typedef struct {
    char *name;
    lp_meaning meaning;
    int flow;     /* It is a key of this [flow] section, */
    int resource; /* or of this [resource], */
    int values;   /* or a number that this [values] section names. Each is -1 otherwise. */
} lp_domain_parameter;

typedef struct {
    lp_rule_action action;
    int parameter;
    int linked_to; /* The parameter whose flow LINK extends to a new key. */
} lp_rule;

typedef struct {
    char *name;
    lp_role role;
    lp_domain_parameter parameters[MTRACE_MAX_PARAMETERS];
    size_t parameter_count;
    lp_rule rules[LP_MAX_RULES];
    size_t rule_count;
} lp_domain_event;

typedef struct {
    char *name;
    lp_flow_kind kind;
} lp_domain_flow;

typedef struct {
    lp_timed_resource declared;
    uint32_t classes; /* Of a queue: bit n is set when lp_op_class n takes an entry. */
} lp_domain_resource;

typedef struct {
    char *name;
    lp_ini_list words;
} lp_domain_values;

typedef struct {
    char *name;
    int64_t width; /* Absent when not stated. */
    LP_ARRAY(lp_domain_flow) flows;
    LP_ARRAY(lp_domain_resource) resources;
    LP_ARRAY(lp_domain_values) values;
    LP_ARRAY(lp_domain_event) events;
} lp_domain;

/* On success the caller owns *out. `origin` is for messages. */
lp_status lp_domain_parse(const char *origin, const char *text, const mtrace_setting *settings,
                          size_t setting_count, lp_domain **out, lp_error *err);
void lp_domain_free(lp_domain *domain); /* Accepts NULL. */

/* The standard number of a word of a parameter with this meaning, such as "load" for a class; -1
 * when the word has none. */
int lp_meaning_number(lp_meaning meaning, const char *word);
#endif
