#include "scenarios/form_keys.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "scenarios/ports.h"
#include <stdio.h>
#include <string.h>

static const char *const field_names[LP_FORM_FIELD_COUNT] = {"latency", "ports", "uops",
                                                             "false_dependence"};

bool lp_is_form_key(const char *key)
{
    return strncasecmp(key, LP_FORM_SECTION ".", sizeof LP_FORM_SECTION) == 0;
}

static lp_status read_name(const char *name, lp_form_key *out, lp_error *err)
{
    const char *pattern = name + sizeof LP_FORM_SECTION, *dot = strrchr(pattern, '.');
    if (!dot || dot == pattern || (size_t)(dot - pattern) >= sizeof out->pattern)
        return lp_fail(
            err, LP_BAD_INPUT,
            "%.80s needs a form of up to %zu bytes and a field, as in form.pmulld.latency", name,
            sizeof out->pattern - 1);
    memcpy(out->pattern, pattern, (size_t)(dot - pattern));
    lp_lower_case(out->pattern);
    for (out->field = 0; out->field < LP_FORM_FIELD_COUNT; out->field++)
        if (lp_same_name(dot + 1, field_names[out->field])) return LP_OK;
    return lp_fail_unknown(err, "field of a form", dot + 1, field_names, LP_FORM_FIELD_COUNT);
}

static lp_status read_value(const char *name, const char *text, lp_form_key *out, lp_error *err)
{
    enum { MAX_LATENCY = 10000, MAX_UOPS = 32 };
    if (out->field == LP_FORM_PORTS)
        return lp_ports_parse(text, &out->value)
                   ? LP_OK
                   : lp_fail(err, LP_BAD_INPUT, "%s = %.80s is not a list of ports from 0 to %d",
                             name, text, LP_MAX_PORTS - 1);
    if (out->field == LP_FORM_FALSE_DEPENDENCE) {
        bool on = false;
        if (!lp_parse_switch(text, &on))
            return lp_fail(err, LP_BAD_INPUT, "%s = %.80s is not a choice; use on or off", name,
                           text);
        out->value = on;
        return LP_OK;
    }
    unsigned least = out->field == LP_FORM_UOPS, most = least ? MAX_UOPS : MAX_LATENCY;
    uint64_t count;
    if (!lp_parse_count(text, &count) || count < least || count > most)
        return lp_fail(err, LP_BAD_INPUT, "%s = %.80s is not a whole number from %u to %u", name,
                       text, least, most);
    out->value = (uint32_t)count;
    return LP_OK;
}

lp_status lp_form_key_set(lp_machine *machine, const char *key, const char *value, lp_error *err)
{
    lp_form_key added = {{0}, 0, 0};
    lp_status status = read_name(key, &added, err);
    if (status == LP_OK) status = read_value(key, value, &added, err);
    if (status != LP_OK) return status;
    uint32_t index = 0;
    while (index < machine->form_key_count &&
           memcmp(&machine->form_keys[index], &added, offsetof(lp_form_key, value)) != 0)
        index++;
    if (index == LP_MAX_FORM_KEYS)
        return lp_fail(err, LP_BAD_INPUT, "%s: a machine may have at most %d keys of forms", key,
                       LP_MAX_FORM_KEYS);
    machine->form_keys[index] = added;
    machine->form_key_count += index == machine->form_key_count;
    return LP_OK;
}

lp_value_text lp_form_key_name(const lp_form_key *key)
{
    lp_value_text out;
    snprintf(out.text, sizeof out.text, "%s.%s", key->pattern, field_names[key->field]);
    return out;
}

lp_value_text lp_form_key_text(const lp_form_key *key)
{
    lp_value_text out;
    if (key->field == LP_FORM_PORTS)
        lp_ports_format(key->value, out.text, sizeof out.text);
    else if (key->field == LP_FORM_FALSE_DEPENDENCE)
        snprintf(out.text, sizeof out.text, "%s", key->value ? "on" : "off");
    else
        snprintf(out.text, sizeof out.text, "%u", key->value);
    return out;
}
