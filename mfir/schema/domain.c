#include "mfir/schema/domain.h"
#include "base/number.h"
#include "base/suggest.h"
#include "mfir/schema/instruction.h"
#include <ctype.h>
#include <string.h>

const char *const lp_rule_words[] = {"ALLOC",        "LOOKUP",      "LINK",        "FREE",
                                     "ALLOC_SHARED", "JOIN_SHARED", "FREE_SHARED", NULL};
static const char *const role_words[] = {
    "begin", "end",   "stall",      "detail",       "redirect",    "ras_push", "ras_pop",
    "miss",  "evict", "dram_queue", "dram_service", "dram_return", "warmup",   NULL};
#define AS_WORD(word) #word,
static const char *const meaning_words[] = {LP_MEANINGS(AS_WORD) NULL};
static const char *const resource_role_words[] = {"plain", "mshr", "divider", NULL};
static const char *const until_words[] = {"released", "issue", "commit", "end", NULL};

typedef struct {
    lp_domain *domain;
    int line; /* Of what is being read, for messages. */
    lp_error *err;
} parser;

/* Every kind of item starts with its name. */
static int find_named(const void *items, size_t count, size_t size, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (lp_same_name(*(char *const *)((const char *)items + i * size), name)) return (int)i;
    return -1;
}
#define FIND(array, name) find_named((array).items, (array).count, sizeof *(array).items, (name))

static bool is_name(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_.-", *at)) return false;
    return *text != '\0';
}

/* The moments come first among both roles and meanings. */
static int after_moments(const char *const *words, const char *word)
{
    int number = lp_word_number(words, word);
    return number >= 0 ? LP_AT_COUNT + number : lp_word_number(lp_moment_words, word);
}

int lp_meaning_number(lp_meaning meaning, const char *word)
{
    for (int i = 0; meaning == LP_MEANS_class && i < LP_OP_CLASS_COUNT; i++)
        if (lp_same_name(word, lp_op_class_name((lp_op_class)i))) return i;
    for (int i = 0; meaning == LP_MEANS_branch && i < LP_BRANCH_KIND_COUNT; i++)
        if (lp_same_name(word, lp_branch_kind_name((lp_branch_kind)i))) return i;
    switch (meaning) {
    case LP_MEANS_level: return lp_word_number(lp_served_words, word);
    case LP_MEANS_purpose: return lp_word_number(lp_purpose_words, word);
    case LP_MEANS_stall: return lp_word_number(lp_stall_words, word);
    case LP_MEANS_reason: return lp_word_number(lp_squash_reason_words, word);
    default: return -1;
    }
}

static lp_status choose(parser *p, const char *const *words, const char *word, int *out)
{
    if ((*out = lp_word_number(words, word)) >= 0) return LP_OK;
    lp_suggestion nearest = {.wanted = word};
    for (; *words; words++) lp_suggest(&nearest, *words);
    return lp_fail(p->err, LP_BAD_INPUT, "unknown word %s; did you mean %s?", word, nearest.name);
}

static lp_status read_count(parser *p, const lp_ini_entry *entry, int64_t *out)
{
    uint64_t count;
    if (!lp_parse_count(entry->bare, &count) || count < 1 || count > LP_MAX_CAPACITY)
        return lp_fail(p->err, LP_BAD_INPUT, "%s = %s is out of range; use 1 to %d", entry->key,
                       entry->bare, LP_MAX_CAPACITY);
    *out = (int64_t)count;
    return LP_OK;
}

static lp_status unknown_key(parser *p, const lp_ini_entry *entry, const char *valid)
{
    return lp_fail(p->err, LP_BAD_INPUT, "unknown key %s; this section takes %s", entry->key,
                   valid);
}

static lp_status domain_entry(parser *p, const lp_ini_entry *entry)
{
    if (strcmp(entry->key, "width") == 0) return read_count(p, entry, &p->domain->width);
    if (strcmp(entry->key, "name") != 0) return unknown_key(p, entry, "name and width");
    free(p->domain->name);
    p->domain->name = lp_ini_unquote(entry->bare);
    return LP_OK;
}

#define LAST(array) (&(array).items[(array).count - 1])

static lp_status flow_entry(parser *p, const lp_ini_entry *entry)
{
    if (strcmp(entry->key, "kind") != 0) return unknown_key(p, entry, "kind");
    int kind;
    lp_status status = choose(p, lp_flow_kind_words, entry->bare, &kind);
    if (status == LP_OK) LAST(p->domain->flows)->kind = (lp_flow_kind)kind;
    return status;
}

static lp_status read_classes(parser *p, const char *value, uint32_t *classes)
{
    lp_ini_list words = lp_ini_split(value, ", ");
    lp_status status = LP_OK;
    *classes = 0;
    for (size_t i = 0; i < words.count && status == LP_OK; i++) {
        int op_class = lp_meaning_number(LP_MEANS_class, words.items[i]);
        if (op_class >= 0)
            *classes |= 1u << op_class;
        else
            status = lp_fail(p->err, LP_BAD_INPUT, "%s is not an operation class, such as load",
                             words.items[i]);
    }
    lp_ini_list_free(&words);
    return status;
}

static lp_status resource_entry(parser *p, const lp_ini_entry *entry)
{
    lp_domain_resource *resource = LAST(p->domain->resources);
    if (strcmp(entry->key, "capacity") == 0)
        return read_count(p, entry, &resource->declared.capacity);
    if (strcmp(entry->key, "classes") == 0) return read_classes(p, entry->bare, &resource->classes);
    bool is_role = strcmp(entry->key, "role") == 0;
    if (!is_role && strcmp(entry->key, "until") != 0)
        return unknown_key(p, entry, "capacity, role, until and classes");
    int word;
    lp_status status = choose(p, is_role ? resource_role_words : until_words, entry->bare, &word);
    if (status != LP_OK) return status;
    if (is_role)
        resource->declared.role = (lp_resource_role)word;
    else
        resource->declared.until = (lp_held_until)word;
    size_t queues = 0;
    for (size_t i = 0; i < p->domain->resources.count; i++)
        queues += p->domain->resources.items[i].declared.until != LP_UNTIL_RELEASED;
    if (queues <= LP_MAX_QUEUES) return LP_OK;
    return lp_fail(p->err, LP_BAD_INPUT,
                   "at most %d resources may have `until`; give this one ALLOC_SHARED events",
                   LP_MAX_QUEUES);
}

static lp_status values_entry(parser *p, const lp_ini_entry *entry)
{
    if (strcmp(entry->key, "names") != 0) return unknown_key(p, entry, "names");
    lp_ini_list words = lp_ini_split(entry->bare, ", ");
    lp_status status = LP_OK;
    for (size_t i = 0; i < words.count; i++) {
        if (!is_name(words.items[i]))
            status = lp_fail(p->err, LP_BAD_INPUT, "%s is not a name; use letters, digits and _.-",
                             words.items[i]);
        LP_PUSH(LAST(p->domain->values)->words, lp_strdup(words.items[i]));
    }
    lp_ini_list_free(&words);
    return status;
}

/* NAME, or NAME:TYPE. Without a type, a section of the parameter's own name gives it one. */
static lp_status add_parameter(parser *p, lp_domain_event *event, char *text)
{
    char *colon = strchr(text, ':');
    const char *type = colon ? colon + 1 : text;
    if (colon) *colon = '\0';
    if (!is_name(text))
        return lp_fail(p->err, LP_BAD_INPUT, "'%s' is not a name; separate parameters by commas",
                       text);
    if (event->parameter_count == MTRACE_MAX_PARAMETERS)
        return lp_fail(p->err, LP_BAD_INPUT,
                       "an event takes at most %d parameters; split %s in two",
                       MTRACE_MAX_PARAMETERS, event->name);
    int meaning = after_moments(meaning_words, text);
    lp_domain_parameter *parameter = &event->parameters[event->parameter_count++];
    *parameter =
        (lp_domain_parameter){lp_strdup(text), meaning < 0 ? LP_MEANS_NOTHING : (lp_meaning)meaning,
                              FIND(p->domain->flows, type), FIND(p->domain->resources, type),
                              FIND(p->domain->values, type)};
    bool is_key = parameter->flow >= 0 || parameter->resource >= 0;
    if (colon && !is_key && parameter->values < 0)
        return lp_fail(p->err, LP_BAD_INPUT, "no [flow], [resource] or [values] is named %s", type);
    bool names_flow = meaning >= LP_MEANS_parent;
    if (names_flow && parameter->flow < 0)
        return lp_fail(p->err, LP_BAD_INPUT, "%s is a key; write %s:FLOW", text, text);
    if (is_key && !names_flow) parameter->meaning = LP_MEANS_NOTHING;
    return LP_OK;
}

static lp_status rule_key(parser *p, const lp_domain_event *event, const char *name, bool shared,
                          int *out)
{
    *out = find_named(event->parameters, event->parameter_count, sizeof *event->parameters, name);
    if (*out < 0)
        return lp_fail(p->err, LP_BAD_INPUT, "%s has no parameter %s; list parameters before rules",
                       event->name, name);
    if ((shared ? event->parameters[*out].resource : event->parameters[*out].flow) >= 0)
        return LP_OK;
    return lp_fail(p->err, LP_BAD_INPUT, "%s is not a key; declare [%s %s]", name,
                   shared ? "resource" : "flow", name);
}

static lp_status add_rule(parser *p, lp_domain_event *event, const lp_ini_list *words)
{
    int action;
    lp_status status = choose(p, lp_rule_words, words->count ? words->items[0] : "", &action);
    if (status != LP_OK) return status;
    bool links = action == LP_RULE_LINK, shared = action >= LP_RULE_ALLOC_SHARED;
    if (words->count != (links ? 3u : 2u))
        return lp_fail(p->err, LP_BAD_INPUT, "write rule = %s %s", lp_rule_words[action],
                       links ? "NEW_KEY KEY" : "KEY");
    if (event->rule_count == LP_MAX_RULES)
        return lp_fail(p->err, LP_BAD_INPUT, "an event takes at most %d rules", LP_MAX_RULES);
    for (size_t i = 0; shared && i < event->rule_count; i++)
        if (event->rules[i].action >= LP_RULE_ALLOC_SHARED)
            return lp_fail(p->err, LP_BAD_INPUT, "an event has one resource; split %s in two",
                           event->name);
    lp_rule rule = {(lp_rule_action)action, -1, -1};
    if ((status = rule_key(p, event, words->items[1], shared, &rule.parameter)) != LP_OK)
        return status;
    if (links && (status = rule_key(p, event, words->items[2], false, &rule.linked_to)) != LP_OK)
        return status;
    event->rules[event->rule_count++] = rule;
    return LP_OK;
}

static lp_status read_role(parser *p, lp_domain_event *event, const char *word)
{
    int role = after_moments(role_words, word);
    if (role >= 0) {
        event->role = (lp_role)role;
        return LP_OK;
    }
    lp_suggestion nearest = {.wanted = word};
    for (size_t i = 0; lp_moment_words[i]; i++) lp_suggest(&nearest, lp_moment_words[i]);
    for (size_t i = 0; role_words[i]; i++) lp_suggest(&nearest, role_words[i]);
    return lp_fail(p->err, LP_BAD_INPUT, "unknown role %s; did you mean %s?", word, nearest.name);
}

static lp_status event_entry(parser *p, const lp_ini_entry *entry)
{
    lp_domain_event *event = LAST(p->domain->events);
    if (strcmp(entry->key, "role") == 0) return read_role(p, event, entry->bare);
    bool is_rule = strcmp(entry->key, "rule") == 0;
    if (!is_rule && strcmp(entry->key, "parameters") != 0)
        return unknown_key(p, entry, "parameters, rule and role");
    lp_ini_list words = lp_ini_split(entry->bare, is_rule ? " \t" : ",");
    lp_status status = is_rule ? add_rule(p, event, &words) : LP_OK;
    for (size_t i = 0; !is_rule && i < words.count && status == LP_OK; i++)
        status = add_parameter(p, event, words.items[i]);
    lp_ini_list_free(&words);
    return status;
}

typedef lp_status entry_reader(parser *p, const lp_ini_entry *entry);

/* Adds the item that the section declares, and says what reads its entries. */
static lp_status open_section(parser *p, const lp_ini_section *section, entry_reader **reader)
{
    enum { DOMAIN, FLOW, RESOURCE, VALUES, EVENT };
    static const char *const kinds[] = {"domain", "flow", "resource", "values", "event", NULL};
    static entry_reader *const readers[] = {domain_entry, flow_entry, resource_entry, values_entry,
                                            event_entry};
    lp_domain *domain = p->domain;
    const char *name = section->name;
    int kind;
    lp_status status = choose(p, kinds, section->kind, &kind);
    if (status != LP_OK) return lp_fail_at(p->err, status, "section header");
    *reader = readers[kind];
    if (kind == DOMAIN) return LP_OK;
    if (!is_name(name))
        return lp_fail(p->err, LP_BAD_INPUT, "write [%s NAME], with letters, digits and _.-",
                       section->kind);
    if (kind == EVENT ? FIND(domain->events, name) >= 0
                      : FIND(domain->flows, name) >= 0 || FIND(domain->resources, name) >= 0 ||
                            FIND(domain->values, name) >= 0)
        return lp_fail(p->err, LP_BAD_INPUT, "%s is declared twice", name);
    char *copy = lp_strdup(name);
    if (kind == FLOW) LP_PUSH(domain->flows, (lp_domain_flow){copy, LP_KIND_OTHER});
    if (kind == RESOURCE)
        LP_PUSH(domain->resources,
                (lp_domain_resource){{.name = copy, .capacity = LP_ABSENT}, UINT32_MAX});
    if (kind == VALUES) LP_PUSH(domain->values, (lp_domain_values){.name = copy});
    if (kind == EVENT)
        LP_PUSH(domain->events, (lp_domain_event){.name = copy, .role = LP_ROLE_NONE});
    return LP_OK;
}

static lp_status read_section(parser *p, const lp_ini_section *section)
{
    entry_reader *reader = NULL;
    p->line = section->line;
    lp_status status = open_section(p, section, &reader);
    for (size_t i = 0; i < section->entries.count && status == LP_OK; i++) {
        p->line = section->entries.items[i].line;
        status = reader(p, &section->entries.items[i]);
    }
    return status;
}

/* Events come last, so that they may name what is declared below them. */
static lp_status read_sections(parser *p, const lp_ini *ini)
{
    if (ini->sections.count > LP_MAX_DOMAIN_ITEMS)
        return lp_fail(p->err, LP_BAD_INPUT, "%s: a domain has at most %d sections", ini->origin,
                       LP_MAX_DOMAIN_ITEMS);
    for (int events = 0; events <= 1; events++)
        for (size_t i = 0; i < ini->sections.count; i++) {
            const lp_ini_section *section = &ini->sections.items[i];
            if ((strcmp(section->kind, "event") == 0) != events) continue;
            lp_status status = read_section(p, section);
            if (status != LP_OK) return lp_fail_at(p->err, status, "%s:%d", ini->origin, p->line);
        }
    if (p->domain->events.count) return LP_OK;
    return lp_fail(p->err, LP_BAD_INPUT, "%s: the domain has no [event NAME] section", ini->origin);
}

static lp_status apply_setting(lp_domain *domain, const mtrace_setting *setting, lp_error *err)
{
    int resource = FIND(domain->resources, setting->key);
    if (resource < 0 && !lp_same_name(setting->key, "width"))
        return lp_fail(err, LP_BAD_INPUT, "the setting %s is neither width nor a resource of %s",
                       setting->key, domain->name);
    if (setting->value > LP_MAX_CAPACITY)
        return lp_fail(err, LP_BAD_INPUT, "the setting %s is out of range; use at most %d",
                       setting->key, LP_MAX_CAPACITY);
    int64_t value = setting->value ? (int64_t)setting->value : LP_ABSENT;
    *(resource < 0 ? &domain->width : &domain->resources.items[resource].declared.capacity) = value;
    return LP_OK;
}

lp_status lp_domain_parse(const char *origin, const char *text, const mtrace_setting *settings,
                          size_t setting_count, lp_domain **out, lp_error *err)
{
    lp_ini *ini = NULL;
    lp_status status = lp_ini_parse(origin, text, strlen(text), &ini, err);
    if (status != LP_OK) return status;
    lp_domain *domain = LP_NEW(lp_domain);
    domain->name = lp_strdup("unnamed");
    domain->width = LP_ABSENT;
    status = read_sections(&(parser){.domain = domain, .err = err}, ini);
    lp_ini_free(ini);
    for (size_t i = 0; i < setting_count && status == LP_OK; i++)
        status = apply_setting(domain, &settings[i], err);
    if (status == LP_OK)
        *out = domain;
    else
        lp_domain_free(domain);
    return status;
}

void lp_domain_free(lp_domain *domain)
{
    if (!domain) return;
    for (size_t i = 0; i < domain->flows.count; i++) free(domain->flows.items[i].name);
    for (size_t i = 0; i < domain->resources.count; i++)
        free((char *)domain->resources.items[i].declared.name);
    for (size_t i = 0; i < domain->values.count; i++) {
        free(domain->values.items[i].name);
        lp_ini_list_free(&domain->values.items[i].words);
    }
    for (size_t i = 0; i < domain->events.count; i++) {
        lp_domain_event *event = &domain->events.items[i];
        for (size_t j = 0; j < event->parameter_count; j++) free(event->parameters[j].name);
        free(event->name);
    }
    free(domain->flows.items);
    free(domain->resources.items);
    free(domain->values.items);
    free(domain->events.items);
    free(domain->name);
    free(domain);
}
