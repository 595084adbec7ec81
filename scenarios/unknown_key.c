/* lp_key_require() of keys.h: what to say of a key that does not exist. A wrong suggestion is worse
 * than none, since it may be taken, so a name that is near to no key gets a list instead. */
#include "base/alloc.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/keys.h"
#include <string.h>

typedef struct {
    char *section; /* Empty when the name has none. */
    char *short_name, *whole;
} wanted_key;

/* From the likeliest. */
typedef enum { SAME, ONE_SLIP, OTHER_SECTION, PART_OF_NAME, TWO_SLIPS, UNLIKE } likeness;

/* What other tools and papers call our sections and keys. */
static char *our_word(const char *word, size_t length)
{
    static const char *const words[][2] = {
        {"cpu", "core"},   {"l1", "l1d"},          {"dcache", "l1d"},        {"icache", "l1i"},
        {"l3", "llc"},     {"memory", "dram"},     {"mem", "dram"},          {"assoc", "ways"},
        {"window", "rob"}, {"clock", "frequency"}, {"associativity", "ways"}};
    char *copy = lp_format("%.*s", (int)length, word);
    for (size_t i = 0; i < LP_COUNT_OF(words); i++) {
        if (!lp_same_name(copy, words[i][0])) continue;
        free(copy);
        return lp_strdup(words[i][1]);
    }
    return lp_lower_case(copy);
}

static wanted_key take_apart(const char *name)
{
    if (lp_same_name(name, "latency.load")) name = "l1d.latency";
    const char *dot = strchr(name, '.'), *rest = dot ? dot + 1 : name;
    wanted_key wanted = {our_word(name, dot ? (size_t)(dot - name) : 0),
                         our_word(rest, strlen(rest)), NULL};
    wanted.whole = lp_format("%s%s%s", wanted.section, dot ? "." : "", wanted.short_name);
    return wanted;
}

static likeness likeness_of(const wanted_key *wanted, const lp_key *key)
{
    enum { SHORTEST_PART = 3, SHORTEST_WITH_TWO_SLIPS = 6 };
    const char *ours = lp_key_short_name(key), *theirs = wanted->short_name;
    lp_suggestion slips = {.wanted = wanted->whole};
    lp_suggest(&slips, *wanted->section ? key->name : ours);
    if (slips.distance <= 1) return slips.distance ? ONE_SLIP : SAME;
    if (lp_same_name(ours, theirs)) return OTHER_SECTION;
    /* As in core.rob_size and core.freq. */
    bool overlaps =
        lp_starts_with(theirs, ours) || (strlen(theirs) >= SHORTEST_PART && strstr(ours, theirs));
    if (overlaps && (!*wanted->section || lp_is_in_section(key->name, wanted->section)))
        return PART_OF_NAME;
    return slips.distance == 2 && strlen(theirs) >= SHORTEST_WITH_TWO_SLIPS ? TWO_SLIPS : UNLIKE;
}

static void add_likeliest(lp_names *names, const wanted_key *wanted)
{
    likeness best = UNLIKE;
    for (const lp_key *key = NULL; (key = lp_key_next(key));) {
        likeness found = likeness_of(wanted, key);
        if (found < best) lp_names_free(names);
        if (found <= best && found != UNLIKE) lp_names_intern(names, key->name);
        best = LP_MIN(best, found);
    }
}

static void add_keys_of(lp_names *names, const char *section)
{
    for (const lp_key *key = NULL; (key = lp_key_next(key));)
        if (lp_is_in_section(key->name, section)) lp_names_intern(names, lp_key_short_name(key));
}

static void add_sections(lp_names *names)
{
    for (const lp_key *key = NULL; (key = lp_key_next(key));)
        lp_names_printf(names, "%.*s", (int)strcspn(key->name, "."), key->name);
}

/* Empties the names. */
static void add_choices(lp_text *text, const char *before, lp_names *names, const char *after)
{
    lp_text_add(text, before);
    lp_text_add_choices(text, (const char *const *)names->texts.items, names->texts.count);
    lp_text_add(text, after);
    lp_names_free(names);
}

static void add_way_out(lp_text *text, const wanted_key *wanted)
{
    lp_names names = {0};
    add_likeliest(&names, wanted);
    if (names.texts.count) {
        add_choices(text, "did you mean ", &names, "?");
        return;
    }
    add_keys_of(&names, wanted->section);
    if (names.texts.count) {
        lp_text_printf(text, "a key of %s is ", wanted->section);
        add_choices(text, "", &names, "");
        return;
    }
    add_sections(&names);
    add_choices(text, "write SECTION.KEY, where the section is ", &names,
                "; `longpole config` lists the keys");
}

lp_status lp_key_require(const char *name, const lp_key **out, lp_error *err)
{
    if ((*out = lp_key_find(name))) return LP_OK;
    wanted_key wanted = take_apart(name);
    lp_text way_out = {0};
    add_way_out(&way_out, &wanted);
    lp_fail(err, LP_BAD_INPUT, "unknown key %.80s; %s", name, lp_text_string(&way_out));
    lp_text_free(&way_out);
    free(wanted.section);
    free(wanted.short_name);
    free(wanted.whole);
    return LP_BAD_INPUT;
}
