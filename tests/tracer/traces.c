#include "tests/tracer/traces.h"
#include "base/text.h"
#include "mfir/compiler/compiler.h"
#include <string.h>

void lp_test_trace(const char *domain, mtrace_options options)
{
    lp_error err;
    options.domain_text = domain ? domain : lp_shipped_domain("longpole");
    if (!options.sink) options.path = lp_test_path("run.mtrace");
    assert_ok(mtrace_start(&options, &err), &err);
}

const char *lp_test_compile_trace(void)
{
    lp_error err;
    const char *recording = lp_test_path("run.mfir");
    assert_ok(mtrace_stop(&err), &err);
    assert_exits(LP_LONGPOLE("compile", "-o", recording, lp_test_path("run.mtrace")), 0);
    return recording;
}

const char *lp_test_rows(const char *recording, const char *query)
{
    const char *csv = assert_exits(LP_LONGPOLE("sql", "--format", "csv", recording, query), 0).out;
    lp_text rows = {0};
    lp_text_add(&rows, "");
    for (const char *at = csv + strcspn(csv, "\n") + (*csv != '\0'); *at; at++)
        if (*at != '\r') lp_text_add_bytes(&rows, *at == '\n' ? ";" : at, 1);
    return lp_test_keep(lp_text_take(&rows));
}
