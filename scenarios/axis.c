/* The values of one line of a sweep: lists and ranges, as people type them. */
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/advice.h"
#include "scenarios/edits.h"
#include "scenarios/keys.h"
#include "scenarios/sweep.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

/* How the numbers of one range are read and written. */
typedef struct {
    const lp_key *key; /* NULL for a plug-in's key or an edge's scale. */
    bool multiples;
    double gigahertz;
} number_form;

typedef struct {
    double first, last, step;
    bool geometric;
} range;

static bool read_number(const number_form *form, const char *text, double *out)
{
    if (form->multiples) return lp_parse_multiple(text, out) || lp_parse_real(text, out);
    if (form->key) return lp_key_parse_number(form->key, text, form->gigahertz, out);
    uint64_t whole;
    if (lp_parse_share(text, out)) return true;
    if (!lp_parse_count(text, &whole) && !lp_parse_size(text, &whole)) return false;
    *out = (double)whole;
    return true;
}

static char *write_number(const number_form *form, double value)
{
    if (form->multiples || !form->key)
        return lp_format("%s%s", lp_real_text(value).text, form->multiples ? "x" : "");
    if (lp_key_is_whole(form->key)) value = round(value);
    return lp_strdup(lp_key_number_text(form->key, value).text);
}

/* What follows the digits of a number: its unit, or "". */
static const char *unit_of(const char *number)
{
    number += strspn(number, " +");
    if (strncasecmp(number, "0x", 2) == 0 && isxdigit((unsigned char)number[2])) return "";
    number += strspn(number, "0123456789._");
    bool has_exponent = tolower((unsigned char)*number) == 'e';
    return has_exponent ? "" : number + strspn(number, " ");
}

static double numeral_of(const char *number)
{
    char *digits = lp_format("%.*s", (int)(unit_of(number) - number), number);
    double numeral = 0;
    lp_parse_real(digits, &numeral);
    free(digits);
    return numeral;
}

/* Whether the bare numbers from `first` on are of a kind with the numeral of `last`. They are if
 * they rise to it. Above it, each must be near the next: "1024, 512, 256 KiB", and not "65536, 1
 * MiB". */
static bool lead_to(char *const *first, char *const *last, bool must_be_sure)
{
    const double steepest_fall = 8;
    bool rises = true, falls = true, is_near = true, is_zero = true;
    for (char *const *at = first; at < last; at++) {
        const double numeral = numeral_of(*at), next = numeral_of(at[1]);
        rises &= numeral < numeral_of(*last);
        falls &= numeral > next;
        is_near &= numeral <= steepest_fall * LP_MAX(next, numeral_of(*last));
        is_zero &= numeral == 0;
    }
    return !is_zero && (rises || (is_near && (!must_be_sure || (falls && last - first > 1))));
}

/* People write a unit once, as in "256, 512, 1024 KiB". So the bare numbers from `first` on may
 * take that of `last`. Where the unit is k or x, as in "16, 64k", they may mean what they say. */
static lp_status share_unit(const number_form *form, lp_ini_list *numbers, size_t first,
                            size_t last, lp_error *err)
{
    const char *unit = unit_of(numbers->items[last]);
    double numeral = numeral_of(numbers->items[last]), value;
    bool is_multiple = lp_parse_multiple(numbers->items[last], &value);
    if (!is_multiple && (!read_number(form, numbers->items[last], &value) || value == numeral))
        return LP_OK;
    const bool is_factor =
        form->key &&
        (is_multiple || (lp_key_is_whole(form->key) && form->key->type != LP_KEY_SIZE));
    if (!lead_to(numbers->items + first, numbers->items + last, is_factor)) return LP_OK;
    if (is_factor)
        return lp_fail(
            err, LP_BAD_INPUT,
            "it is ambiguous whether the %s of %s holds for %s too; write all the values "
            "in one form",
            unit, numbers->items[last], numbers->items[last - 1]);
    for (size_t i = first; i < last; i++) {
        char *whole = lp_format("%s%s", numbers->items[i], unit);
        free(numbers->items[i]);
        numbers->items[i] = whole;
    }
    return LP_OK;
}

static lp_status share_units(const number_form *form, lp_ini_list *numbers, lp_error *err)
{
    lp_status status = LP_OK;
    for (size_t first = 0, last = 0; status == LP_OK && last < numbers->count; last++) {
        if (!*unit_of(numbers->items[last])) continue;
        if (first < last) status = share_unit(form, numbers, first, last, err);
        first = last + 1;
    }
    return status;
}

/* The same for an end or the step of a range, which `last` ends. */
static bool read_part(const number_form *form, const char *text, const char *last, double *out)
{
    bool is_count = form->key && lp_key_is_whole(form->key) && form->key->type != LP_KEY_SIZE;
    bool shares = !is_count && !*unit_of(text) && numeral_of(text) <= numeral_of(last);
    char *whole = lp_format("%s%s", text, shares ? unit_of(last) : "");
    /* "512..2MiB" starts at 512 of something else than bytes. */
    bool valid = read_number(form, whole, out) &&
                 (form->multiples || !form->key ||
                  lp_check_meaning(&(lp_assignment){.key = form->key->name, .value = whole},
                                   &(lp_error){0}) == LP_OK);
    free(whole);
    return valid;
}

static bool read_range(char *text, number_form *form, range *out)
{
    char *step = lp_cut_at(text, "step"), *times = lp_cut_at(text, "times"),
         *last = lp_cut_at(text, "..");
    if (!last || (step && times)) return false;
    form->multiples = lp_parse_multiple(last, &out->last);
    out->geometric = times != NULL;
    out->step = 1;
    /* A step of one byte, or of a whole share, is never what was meant. */
    bool needs_step =
        form->key && (form->key->type == LP_KEY_SIZE || form->key->type == LP_KEY_SHARE);
    if (needs_step && !step && !times) return false;
    char *unit = lp_ini_unquote(unit_of(text));
    bool has_one_unit = strncasecmp(unit, unit_of(last), strlen(unit)) == 0;
    free(unit);
    if (step && !read_part(form, step, has_one_unit ? last : step, &out->step)) return false;
    if (times && !lp_parse_real(times, &out->step)) return false;
    return read_part(form, text, last, &out->first) && read_part(form, last, last, &out->last);
}

static void add_value(lp_axis *axis, char *value)
{
    if (axis->values.count && strcmp(axis->values.items[axis->values.count - 1], value) == 0)
        free(value);
    else
        LP_PUSH(axis->values, value);
}

static lp_status fail_too_many(const lp_axis *axis, double count, lp_error *err)
{
    return lp_fail(err, LP_BAD_INPUT,
                   "%.200s has %.0f values, and the limit is %d lanes; use fewer, or a larger step",
                   axis->label, count, LP_MAX_LANES);
}

static lp_status add_range(lp_axis *axis, const char *text, number_form form, lp_error *err)
{
    char *pieces = lp_strdup(text);
    range span;
    bool valid = read_range(pieces, &form, &span);
    free(pieces);
    if (!valid)
        return lp_fail(err, LP_BAD_INPUT,
                       "%.80s is not a range of %s; write FIRST..LAST step N, or FIRST..LAST times "
                       "N, with a unit on each size",
                       text, axis->label);
    if (span.first > span.last)
        return lp_fail(err, LP_BAD_INPUT, "%.80s is empty; put the smaller end first", text);
    if (span.geometric ? span.step <= 1 || span.first == 0 : span.step == 0)
        return lp_fail(err, LP_BAD_INPUT, "%.80s never reaches its end; use %s", text,
                       span.geometric ? "a start above 0 and a factor above 1" : "a step above 0");

    const double rounding_slack = 1e-9;
    double steps = span.geometric ? log(span.last / span.first) / log(span.step)
                                  : (span.last - span.first) / span.step;
    double count = floor(steps + rounding_slack) + 1;
    if (count + (double)axis->values.count > LP_MAX_LANES)
        return fail_too_many(axis, count + (double)axis->values.count, err);
    for (int i = 0; i < (int)count; i++)
        add_value(axis, write_number(&form, span.geometric ? span.first * pow(span.step, i)
                                                           : span.first + span.step * i));
    return LP_OK;
}

/* A value that is itself a list keeps its commas, so its alternatives are set apart by `|`.
 * But `none` combines with nothing, and so shows that the commas are meant as alternatives. */
static const char *separators_for(const char *name, const char *value)
{
    const lp_key *key = lp_key_find(name);
    if (lp_is_selector_key(name) || (key && key->type == LP_KEY_PORTS) ||
        lp_ends_with(name, ".ports"))
        return "|";
    bool is_list = lp_same_name(name, "edit") || lp_same_name(name, "remove");
    return is_list && (strchr(value, '|') || !strcasestr(value, "none")) ? "|" : ",|";
}

/* Whether a run of digits and commas, such as 8,192 or 0,5, makes sense as one number. */
static bool may_be_one_number(const number_form *form, const char *run)
{
    char *joined = lp_strdup(run), *comma = strchr(joined, ',');
    bool is_one = false;
    if (comma && lp_number_doubt(run)) {
        size_t decimals = strspn(comma + 1, "0123456789");
        double value, min = 0, max = INFINITY;
        if (form->key) lp_key_range(form->key, &min, &max);
        bool is_grouped = decimals == 3 && *run != '0';
        /* Nobody writes a fraction with a last 0, or two commas in it. */
        bool is_fraction = !is_grouped && comma[decimals] != '0' && !strchr(comma + 1, ',') &&
                           (!form->key || !lp_key_is_whole(form->key) || *unit_of(comma + 1));
        if (is_fraction) *comma = '.';
        for (char *at = joined; (at = strchr(at, ','));) *at = '_';
        bool is_multiple = lp_parse_multiple(joined, &value);
        is_one = (is_grouped || is_fraction) &&
                 (is_multiple || (read_number(form, joined, &value) && value <= max));
        /* No list of numbers has 1,024 in it. */
        is_one |= comma[1] == '0' && decimals > 1;
    }
    free(joined);
    return is_one;
}

static lp_status check_commas(const lp_axis *axis, const number_form *form, const char *value,
                              lp_error *err)
{
    char *spaced = lp_strdup(value);
    for (char *at = spaced; *at; at++) {
        bool joins = at > spaced && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]);
        if (*at == ',' && !joins) *at = '|';
        if (at[0] == '.' && at[1] == '.') at[0] = at[1] = '|';
    }
    lp_ini_list runs = lp_ini_split(spaced, "|");
    lp_status status = LP_OK;
    for (size_t i = 0; status == LP_OK && i < runs.count; i++)
        if (may_be_one_number(form, runs.items[i]))
            status = lp_fail(err, LP_BAD_INPUT,
                             "%s = %.80s is ambiguous: a comma separates values, so put a space "
                             "after it or, for one number, %s",
                             axis->label, runs.items[i], lp_number_doubt(runs.items[i]));
    lp_ini_list_free(&runs);
    free(spaced);
    return status;
}

static lp_status add_item(lp_axis *axis, const char *item, const number_form *form, lp_error *err)
{
    const lp_key *key = form->key;
    double number;
    if (strstr(item, "..") && !strstr(item, "../")) return add_range(axis, item, *form, err);
    if (key && lp_check_meaning(&(lp_assignment){.key = key->name, .value = item}, err) != LP_OK)
        return LP_BAD_INPUT;
    if (key && read_number(form, item, &number))
        add_value(axis, write_number(form, number));
    else if (key && *item != '-' && !lp_parse_multiple(item, &number) && !lp_number_doubt(item))
        return lp_fail(err, LP_BAD_INPUT,
                       "%.80s is not a value of %s; use %s, in a list with commas or as "
                       "FIRST..LAST step N",
                       item, axis->label, lp_key_range_text(key).text);
    else
        add_value(axis, lp_strdup(item));
    return LP_OK;
}

/* A curve must not show a point at 100x that was timed at 16x. */
static void limit_multiples(lp_axis *axis, const lp_key *key, const lp_machine *machine)
{
    lp_ini_list asked = axis->values;
    axis->values = (lp_ini_list){0};
    for (size_t i = 0; i < asked.count; i++) {
        double multiple, own = lp_key_number(key, machine);
        if (lp_parse_multiple(asked.items[i], &multiple) && own > 0 &&
            lp_key_limits_multiple(key, machine, multiple))
            add_value(axis, write_number(&(number_form){.multiples = true},
                                         lp_key_multiple(key, machine, multiple) / own));
        else
            add_value(axis, lp_strdup(asked.items[i]));
    }
    lp_ini_list_free(&asked);
}

lp_status lp_axis_read(lp_axis *axis, const char *value, const lp_machine *machine, lp_error *err)
{
    const char *name = axis->keys.items[0];
    const lp_key *key = lp_key_find(name);
    number_form form = {.key = key, .gigahertz = machine->core_frequency};
    bool is_numeric =
        key ? lp_key_is_numeric(key) : strchr(name, '.') && !lp_ends_with(name, ".ports");
    /* Among numbers, quotes protect nothing. */
    char *plain = key && is_numeric ? lp_ini_unquote(value) : lp_strdup(value);
    lp_ini_list items = lp_ini_split_quoted(plain, separators_for(name, value));
    lp_status status = LP_OK;
    if (!items.count) status = lp_fail(err, LP_BAD_INPUT, "%s has no values", axis->label);
    if (items.count > LP_MAX_LANES) status = fail_too_many(axis, (double)items.count, err);
    /* A plug-in's own keys have no known range or unit. */
    bool has_units = is_numeric && !lp_machine_is_plugin_key(name);
    if (status == LP_OK && has_units) status = check_commas(axis, &form, plain, err);
    if (status == LP_OK && has_units) status = share_units(&form, &items, err);
    for (size_t i = 0; status == LP_OK && i < items.count; i++) {
        if (is_numeric)
            status = add_item(axis, items.items[i], &form, err);
        else
            add_value(axis, lp_strdup(items.items[i]));
    }
    if (key && is_numeric && axis->keys.count == 1) limit_multiples(axis, key, machine);
    lp_ini_list_free(&items);
    free(plain);
    return status;
}

bool lp_axis_number(const lp_axis *axis, size_t index, double *out)
{
    const char *value = axis->values.items[index];
    number_form form = {.key = lp_key_find(axis->keys.items[0]), .gigahertz = 1};
    return lp_parse_multiple(value, out) || read_number(&form, value, out);
}
