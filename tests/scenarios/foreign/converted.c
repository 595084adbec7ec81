#include "tests/scenarios/foreign/converted.h"
#include "base/text.h"
#include "scenarios/keys.h"
#include <string.h>

static void assert_inherits_nothing(const char *path)
{
    lp_error err;
    lp_ini *ini;
    assert_ok(lp_machine_file_read(path, &(lp_foreign_use){0}, &ini, &err), &err);
    if (*ini->sections.items[0].kind) { /* One of ours, with another's as its base. */
        lp_ini_free(ini);
        return;
    }
    for (const lp_key *key = NULL; (key = lp_key_next(key));) {
        const bool is_shorthand = lp_key_is_shorthand(key) || key->type == LP_KEY_UNITS;
        if (is_shorthand != !lp_ini_find(&ini->sections.items[0], key->name))
            fail_msg("%s: %s", path, key->name);
    }
    lp_ini_free(ini);
}

converted convert(const char *path)
{
    lp_error err;
    lp_names unmapped = {0};
    lp_text all = {0}, warnings = {0};
    converted result;
    assert_ok(lp_machine_convert(path, false, &unmapped, &result.machine, &err), &err);
    for (size_t i = 0; i < unmapped.texts.count; i++) {
        const char *warning = lp_unmapped_warning(unmapped.texts.items[i]);
        lp_text_printf(&all, "%s\n", unmapped.texts.items[i]);
        if (!warning) continue;
        assert_true(i == 0 || lp_unmapped_warning(unmapped.texts.items[i - 1]));
        lp_text_printf(&warnings, "%s\n", warning);
    }
    result.unmapped = lp_test_format("%s", lp_text_string(&all));
    result.warnings = lp_test_format("%s", lp_text_string(&warnings));
    lp_text_free(&all);
    lp_text_free(&warnings);
    lp_names_free(&unmapped);
    assert_inherits_nothing(path);
    return result;
}

converted convert_text(const char *text)
{
    return convert(lp_test_write("machine", text));
}

const char *refusal(const char *path)
{
    lp_error err;
    lp_machine machine;
    assert_int_equal(lp_machine_load(path, &machine, &err), LP_BAD_INPUT);
    return lp_test_format("%s", err.message);
}

const char *gem5_file(const char *objects)
{
    char *text = lp_test_keep(lp_format("[root] type=Root %s\n", objects));
    for (char *at = text; *at; at++) *at = *at == ' ' ? '\n' : *at == ',' ? ' ' : *at;
    return lp_test_write("config.ini", text);
}
