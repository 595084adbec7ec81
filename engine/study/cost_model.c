#include "engine/study/cost_model.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_BASELINE = 100, MAX_EXPONENT = 8 };

const char *lp_cost_kind_name(lp_cost_kind kind)
{
    return kind == LP_AREA ? "area" : "power";
}

static bool read_signed(const char *text, double *out)
{
    bool negative = *text == '-';
    if (!lp_parse_real(text + negative, out)) return false;
    if (negative) *out = -*out;
    return true;
}

static bool read_numeric_price(char *text, lp_price *price)
{
    char *exponent = lp_cut_at(text, " power "), *per = lp_cut_at(text, " per ");
    return read_signed(text, &price->price) &&
           (!per || (lp_key_parse_number(price->key, per, 1, &price->per) && price->per > 0)) &&
           (!exponent ||
            (lp_parse_real(exponent, &price->exponent) && price->exponent <= MAX_EXPONENT));
}

/* The word must be one that the key takes. */
static lp_status read_word_price(const char *key, char *text, lp_price *price, lp_error *err)
{
    char *word = lp_cut_at(text, " with ");
    if (!word || !read_signed(text, &price->price))
        return lp_fail(err, LP_BAD_INPUT, "write %s = PRICE with WORD", key);
    lp_scenario blank = {0}, tried;
    lp_assignment assignment = {.key = key, .value = word};
    lp_status status = lp_machine_load(NULL, &blank.machine, err);
    if (status == LP_OK) status = lp_scenario_derive(&blank, "", &assignment, 1, &tried, err);
    if (status != LP_OK) return status;
    snprintf(price->with.text, sizeof price->with.text, "%s", tried.settings->value);
    lp_scenario_release(&tried);
    return LP_OK;
}

static lp_status read_price(lp_cost_model *model, const lp_ini_entry *entry, lp_error *err)
{
    lp_price price = {.per = 1, .exponent = 1};
    if (!lp_same_name(entry->key, "edit") && lp_key_require(entry->key, &price.key, err) != LP_OK)
        return LP_BAD_INPUT;
    char *text = lp_strdup(entry->bare);
    lp_status status = LP_OK;
    if (!price.key || !lp_key_is_numeric(price.key))
        status = read_word_price(entry->key, text, &price, err);
    else if (!read_numeric_price(text, &price))
        status = lp_fail(err, LP_BAD_INPUT,
                         "%s = %.80s is not a price; write PRICE per AMOUNT, and then `power N` "
                         "if it grows faster than the amount",
                         entry->key, entry->bare);
    free(text);
    if (status == LP_OK) LP_PUSH(model->prices, price);
    return status;
}

static lp_status read_total(const char *origin, const lp_ini_entry *entry, double whole,
                            double *out, lp_error *err)
{
    if (!entry) return LP_OK;
    if (!lp_parse_share(entry->bare, out) || *out == 0)
        return lp_fail(err, LP_BAD_INPUT, "%s:%d: %s = %.80s is not a number above 0", origin,
                       entry->line, entry->key, entry->bare);
    if (strchr(entry->bare, '%')) *out *= whole;
    return LP_OK;
}

lp_status lp_cost_model_read(lp_cost_model *model, const char *origin,
                             const lp_ini_section *section, lp_error *err)
{
    if (!model->given) model->baseline = DEFAULT_BASELINE;
    model->given = true;
    const lp_ini_entry *baseline = lp_ini_find(section, "baseline");
    lp_status status = read_total(origin, baseline, DEFAULT_BASELINE, &model->baseline, err);
    if (status == LP_OK)
        status = read_total(origin, lp_ini_find(section, "budget"), model->baseline, &model->budget,
                            err);
    for (size_t e = 0; status == LP_OK && e < section->entries.count; e++) {
        const lp_ini_entry *entry = &section->entries.items[e];
        lp_suggestion total = {.wanted = entry->key};
        lp_suggest(&total, "baseline");
        lp_suggest(&total, "budget");
        if (total.distance == 0) continue;
        status = lp_suggestion_is_close(&total)
                     ? lp_fail(err, LP_BAD_INPUT, "unknown key %s; did you mean %s?", entry->key,
                               total.name)
                     : read_price(model, entry, err);
        if (status != LP_OK) lp_fail_at(err, status, "%s:%d", origin, entry->line);
    }
    return status;
}

void lp_cost_model_release(lp_cost_model *model)
{
    free(model->prices.items);
    *model = (lp_cost_model){0};
}

static double amount_of(const lp_price *price, const lp_scenario *scenario)
{
    if (!price->key) {
        for (lp_edit edit = 0; edit < LP_EDIT_COUNT; edit++)
            if (lp_same_name(lp_edit_name(edit), price->with.text))
                return lp_scenario_has(scenario, edit);
        return 0;
    }
    if (!lp_key_is_numeric(price->key))
        return strcmp(lp_key_text(price->key, &scenario->machine).text, price->with.text) == 0;
    return pow(lp_key_number(price->key, &scenario->machine) / price->per, price->exponent);
}

double lp_cost_of(const lp_cost_model *model, const lp_scenario *baseline,
                  const lp_scenario *scenario)
{
    if (!model->given) return NAN;
    double cost = model->baseline;
    for (size_t i = 0; i < model->prices.count; i++) {
        const lp_price *price = &model->prices.items[i];
        cost += price->price * (amount_of(price, scenario) - amount_of(price, baseline));
    }
    return cost;
}
