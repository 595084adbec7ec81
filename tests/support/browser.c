#include "tests/support/browser.h"
#include <string.h>
#include <unistd.h>

#define OUTCOME_MARK "data-outcome=\""

/* Goes before the page's own scripts. A request shows as a resource, an error or a violation. */
static const char watcher[] =
    "<script>var testFaults = [];"
    "console.error = console.warn = (...words) => testFaults.push('console: ' + words.join(' '));"
    "addEventListener('error', e => testFaults.push(e.message ? `${e.message} at line ${e.lineno}`"
    "  : 'request: ' + (e.target.src ?? e.target.href)), true);"
    "addEventListener('unhandledrejection', e => testFaults.push('rejected: ' + e.reason));"
    "addEventListener('securitypolicyviolation', e => testFaults.push('request: ' + e.blockedURI));"
    "</script>";

static const char *with_probes(const char *page, const char *script)
{
    const char *head = strstr(page, "<head>");
    assert_non_null(head);
    return lp_test_format(
        "%.*s%s%s<script>addEventListener('load', async () => {"
        "let value = null;"
        "try { value = await (async () => {%s\n})(); } catch (e) { testFaults.push(e.stack); }"
        "await new Promise(done => setTimeout(done, 50));"
        "for (const r of performance.getEntriesByType('resource')) testFaults.push('request: ' + "
        "r.name);"
        "document.documentElement.dataset.outcome ="
        "  encodeURIComponent(JSON.stringify({value, faults: testFaults}));"
        "});</script>",
        (int)(head - page), page, watcher, head, script);
}

static json_t *decode_outcome(const char *encoded)
{
    char *text = (char *)lp_test_format("%.*s", (int)strcspn(encoded, "\""), encoded), *to = text;
    for (const char *from = text; *from; to++) {
        bool escaped = *from == '%';
        *to = escaped ? (char)strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from;
        from += escaped ? 3 : 1;
    }
    *to = '\0';
    return lp_test_json(text);
}

json_t *lp_test_page_outcome(const char *path, const char *script)
{
    lp_test_need("chromium");
    const char *copy = lp_test_write("probed.html", with_probes(lp_test_read(path, NULL), script));
    /* Its sandbox cannot start as root. */
    lp_test_result result = assert_exits(
        LP_RUN("chromium", "--headless", geteuid() == 0 ? "--no-sandbox" : "--headless",
               "--no-first-run", "--disable-quic", "--disable-sync", "--disable-component-update",
               "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
               "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr",
               "--virtual-time-budget=5000", "--window-size=1280,900",
               lp_test_format("--user-data-dir=%s", lp_test_path("chromium")), "--dump-dom", copy),
        0);
    assert_contains(result.out, OUTCOME_MARK);
    json_t *outcome = decode_outcome(strstr(result.out, OUTCOME_MARK) + strlen(OUTCOME_MARK));
    /* The browser's own complaints, such as of a bad SVG attribute, pass by the page's console. */
    for (const char *at = result.err; (at = strstr(at, ":CONSOLE")); at++)
        json_array_append_new(lp_test_at(outcome, "faults"), json_stringn(at, strcspn(at, "\n")));
    return outcome;
}

json_t *lp_test_page(const char *path, const char *script)
{
    json_t *outcome = lp_test_page_outcome(path, script);
    if (json_array_size(lp_test_at(outcome, "faults")))
        fail_msg("%s: %s", path, lp_test_string(outcome, "faults.0"));
    return json_object_get(outcome, "value");
}

size_t lp_test_page_downloads(const char *path)
{
    json_t *seen =
        lp_test_page(path, lp_test_read(LP_SOURCE_DIR "/tests/support/downloads.js", NULL));
    if (json_array_size(lp_test_at(seen, "faults")))
        fail_msg("%s: %s", path, (char *)lp_test_keep(json_dumps(lp_test_at(seen, "faults"), 0)));
    assert_true(lp_test_number(seen, "charts") > 0);
    return (size_t)lp_test_number(seen, "figures");
}
